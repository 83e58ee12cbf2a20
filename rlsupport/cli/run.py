"""`rlsupport run`: run a comparison, print its tables, and save its figure and its runs.

Intervals are on medians. On an unknown maze a few runs may be extreme, and then no interval on a mean can be trusted.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

import rlsupport as rl
from rlsupport import plots
from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.files import lock_directory, write_numbered_files
from rlsupport._utils.validation import Count, check_values
from rlsupport.cli.comparisons import DESCRIPTIONS, Comparison, build_cost_comparison, build_waypoint_comparison

CSV_COLUMNS = ["episodes", "successes", "steps_in_successes", "total_cost"]
MAX_RANDOM_WALK_WORK = 5 * 10**8  # states times the step cap: about two seconds
type Results = dict[str, dict[str, Any]]  # method -> key of `summarize_run` -> an array with a row per seed


def run_comparison(
    maze: Path, out: Path, seeds: int | None = None, cap: int | None = None, better: bool = False, **options: Any
) -> None:
    """Run the command. The parameters are its arguments."""
    layout = rl.read_maze(maze)
    kind, other_kind = ("waypoint", "cost") if isinstance(layout, rl.WaypointMaze) else ("cost", "waypoint")
    print("Read a {} maze of {} x {} cells".format(kind, *layout.shape), flush=True)
    if invalid := [name for name in options if (name in ("steps", "decay", "temperature")) != (kind == "waypoint")]:
        raise ValueError(f"--{invalid[0]} is for {other_kind} mazes; {maze} is not one")
    if isinstance(layout, rl.WaypointMaze):
        comparison = build_waypoint_comparison(layout, cap, better, **options)
    else:
        print(f"Rewards: {layout.rewards}", flush=True)
        sources = [_read_source(path) for path in options.pop("sources", [])]
        comparison = build_cost_comparison(layout, cap, better, sources=sources, **options)
    seeds = int(np.clip(200 / comparison.relative_work, 10, 200)) if seeds is None else seeds
    check_values(Count, seeds=seeds)
    with lock_directory(out):  # an unwritable directory should fail before the runs
        print(f"Exact optimum: {comparison.optimum}", flush=True)
    results = rl.repeat(comparison.trial, range(seeds), thread_safe=True)

    print("\nMethods", *(f"  {name}: {DESCRIPTIONS[name]}" for name in results), sep="\n")
    medians = tabulate_medians(results, comparison.measure, comparison.rate_name)
    print(f"\n{medians}\n\n{_tabulate_runs(results, comparison)}\n")
    _print_rate_remarks(results, comparison)
    frames = {name: pd.DataFrame({key: runs[key] for key in CSV_COLUMNS}) for name, runs in results.items()}
    csv = pd.concat(frames, names=["method", "seed"]).to_csv().encode()
    png = plots.png(_draw_results(layout, comparison, results))
    stem = write_numbered_files(out, f"{maze.stem}-runs", {".csv": csv, ".png": png})
    print(f"Wrote {stem}.png and {stem}.csv")


def _read_source(path: Path) -> rl.CostMaze:
    if not isinstance(source := rl.read_maze(path), rl.CostMaze):
        raise ValueError(f"{path}: a source must be a cost maze")
    return source


@np.errstate(divide="ignore", invalid="ignore")
def _divide_scores(scores: ArrayLike, baseline: ArrayLike) -> FloatArray:
    """Return the ratio, which is 1 where both are 0 or both are infinite."""
    return np.where(np.equal(scores, baseline), 1.0, np.divide(scores, baseline))[()]


def _describe_level(scores: FloatArray) -> str:
    return f"{100 * min(rl.median(scores).level, 0.95):.3g}% intervals" if len(scores) > 1 else "no intervals"


def tabulate_medians(results: Results, measure: str, rate_name: str = "success rate") -> rl.Table:
    """Return each method's medians, with exact intervals."""
    (baseline_name, baseline), rows = next(iter(results.items())), {}
    for name, runs in results.items():
        lengths = (runs["steps_in_successes"] / runs["successes"].clip(min=1))[runs["successes"] > 0]
        ratios = _divide_scores(runs["score"], baseline["score"])
        rows[name] = {
            measure: rl.median(runs["score"]),
            "ratio to baseline": "" if runs is baseline else rl.median(ratios),
            rate_name: rl.median(runs["successes"] / runs["episodes"].clip(min=1)),
            "steps to success": rl.median(lengths) if lengths.size else "n/a",
        }
    return rl.Table(
        rows,
        f"Medians, with {_describe_level(baseline['score'])}. Runs of each method: {len(baseline['score'])}\n"
        f"The ratio divides a run's {measure} by that of {baseline_name} with the same seed.",
    )


def _tabulate_runs(results: Results, comparison: Comparison) -> rl.Table:
    """Return each method's range, mean, wins and losses. More successes win; with equal successes, less cost does."""
    baseline, rows = next(iter(results.values())), {}
    for name, runs in results.items():
        scores = runs["score"].astype(float)
        rows[name] = {"lowest run": scores.min(), "mean": scores.mean(), "highest run": scores.max()}
        savings = (baseline["total_cost"] - runs["total_cost"]) * (runs["successes"] > 0)
        gains = np.where(runs["successes"] == baseline["successes"], savings, runs["successes"] - baseline["successes"])
        if runs is not baseline:
            rows[name] |= {
                "mean / baseline's mean": _divide_scores(scores.mean(), baseline["score"].mean()),
                "wins": np.sum(gains > 0),
                "losses": np.sum(gains < 0),
            }
    return rl.Table(rows, f"{comparison.measure.capitalize()} in those runs\n{comparison.win_rule}")


def _print_rate_remarks(results: Results, comparison: Comparison) -> None:
    """Print a random walk's exact rate of success, and name the methods that fall below it or never succeed."""
    task, random_rate = comparison.task, 0.0
    if len(task.ending) * task.cap <= MAX_RANDOM_WALK_WORK:
        random_rate = rl.success_probability(task, np.full(task.shape, 0.25))
        print(f"A random walk's exact {comparison.rate_name} is {random_rate:.3g}.")
    else:
        print(f"A random walk's exact {comparison.rate_name} would take too long to compute at this size.")
    for name, runs in results.items():
        if not runs["successes"].any():
            print(f"{name!r} never succeeded. {comparison.advice}")
        elif (rate := runs["successes"].sum() / runs["episodes"].sum()) < random_rate - 1e-9:
            print(f"{name!r} is below the random walk, at {rate:.3g} over all its episodes.")


def _draw_results(layout: rl.WaypointMaze | rl.CostMaze, comparison: Comparison, results: Results) -> Figure:
    """Draw the maze, the median curves, and the distribution of the scores."""
    figure, (left, middle, right) = plots.panels(1, 3, size=(13, 4))
    plots.maze(layout, left)
    for (name, runs), hue in zip(results.items(), ["blue", "red", "orange", "green", "purple"]):
        plots.band(middle, comparison.x, rl.median_curve(runs["curve"]), name, hue)
        right.ecdf(runs["score"], color=plots.HUES[hue][0], linestyle=plots.HUES[hue][1], orientation="horizontal")
    middle.set(
        title=f"Medians, with {_describe_level(runs['score'])}", xlim=(0, comparison.x[-1]), **comparison.axis_labels
    )
    right.set(title="Every run", xlim=(0, 1), xlabel="share of runs, from least to greatest", ylabel=comparison.measure)
    for ax in middle, right:
        if 0 < ax.dataLim.ymin < ax.dataLim.ymax / 10:
            plots.log_axis(ax, "y")
    figure.legend(loc="outside lower center", ncols=len(results))
    return figure
