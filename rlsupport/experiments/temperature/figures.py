"""Figs. A1 to A4 as the paper's text describes them, and a second picture of the spread between runs."""

import math
from dataclasses import fields
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.contour import QuadContourSet
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, StrMethodFormatter

from rlsupport import plots
from rlsupport.experiments.figure_spec import FigureSpec, get_settings
from rlsupport.experiments.temperature.runs import EARLY_STEPS, collect_runs, run_temperature_experiment
from rlsupport.experiments.temperature.settings import PAPER_STEPS, TemperatureExperiment

SETTING_NAMES = {setting.name for setting in fields(TemperatureExperiment)}
RUN_COLUMNS = ["task", "decay", "method", "seed", "step"]
LABELS = {"steps": "mean steps to success", "successes": "successes so far"}
TASK_NAMES = {"1wp": "One waypoint", "2wp": "All waypoints"}
ISOTHERMS = np.array([1 / 20, 1 / 10, 1 / 5, 1 / 2, 0.8, 1.25, 2, 3])  # multiples of the initial temperature


def select_curves(results: pd.DataFrame, task: str, quantities: list[str]) -> pd.DataFrame:
    """Select one task's rows, with the plotted `quantities`."""
    rows = results.loc[results["task"] == task, RUN_COLUMNS + quantities]
    if rows.empty:
        raise ValueError(
            f"this figure needs rows with task={task!r}, but results has {results['task'].unique().tolist()}"
        )
    return rows


def plot_means(ax: Axes, rows: pd.DataFrame, quantity: str) -> None:
    """Plot the mean over the runs, with a colour and marker for each R, and dashes for Profit Sharing alone."""
    styles = zip(cycle(plots.HUES[hue][0] for hue in ("green", "blue", "red", "orange", "purple")), cycle("^soDv<>"))
    for (decay, decay_rows), (colour, marker) in zip(rows.groupby("decay"), styles):
        for method, means in decay_rows.groupby(["step", "method"])[quantity].mean().unstack().items():
            dashes, face = ("--", "white") if method == "PS" else ("-", colour)
            marked = slice(None, None, -max(1, len(means) // 6))  # counted from the end, so that one point is visible
            ax.plot(
                means,
                color=colour,
                linestyle=dashes,
                marker=marker,
                markersize=4,
                markerfacecolor=face,
                markevery=marked,
                label=f"{method}, R = {decay:g}",
            )
    ax.set(xlim=(0, None), ylim=(0, None))
    ax.xaxis.set(major_locator=MaxNLocator(4, steps=[1, 2, 4, 5, 10]), major_formatter=StrMethodFormatter("{x:,.0f}"))


def draw_means(results: pd.DataFrame, task: str, quantities: list[str]) -> Figure:
    """Draw Fig. A2 or A3: a panel for each of `quantities`, on linear axes."""
    rows = select_curves(results, task, quantities)
    figure, axes = plots.panels(len(quantities), size=(8.5, 0.8 + 3.1 * len(quantities)), squeeze=False)
    for ax, quantity in zip(axes.flat, quantities):
        plot_means(ax, rows, quantity)
        ax.set(xlabel="step", ylabel=LABELS[quantity])
    top = axes[0, 0]
    top.set_title(f"{TASK_NAMES[task]}: mean of {rows['seed'].nunique()} runs", loc="left")
    figure.legend(*top.get_legend_handles_labels(), loc="outside right upper")
    if "steps" in quantities and rows["step"].max() > EARLY_STEPS:
        top.set_ylim(0, 1.75 * top.get_ylim()[1])  # headroom, so that the inset covers no curve
        inset = top.inset_axes((0.58, 0.65, 0.38, 0.26))
        inset.set_title(f"the first {EARLY_STEPS:,} steps", fontsize="medium")
        plot_means(inset, rows[rows["step"] <= EARLY_STEPS], "steps")
        inset.set_ylim(0, 1.15 * inset.get_ylim()[1])
    if task == "2wp" and rows["step"].max() > PAPER_STEPS:
        top.axvline(PAPER_STEPS, color="black", linestyle=":", linewidth=1)
        note = " step 400,000: the only run length\n that the paper gives (for its Fig. 4)"
        top.text(PAPER_STEPS, 0.97, note, transform=top.get_xaxis_transform(), verticalalignment="top")
    return figure


def draw_runs(results: pd.DataFrame, task: str) -> Figure:
    """Draw each run's successes and their median, with a panel for each R, on a logarithmic axis."""
    rows = select_curves(results, task, ["successes"])
    count = rows["decay"].nunique()
    figure, axes = plots.panels(1, count, size=(1 + 2.9 * count, 3.3), sharey=True, squeeze=False)
    for ax, (decay, decay_rows) in zip(axes.flat, rows.groupby("decay")):
        for (method, method_rows), hue in zip(decay_rows.groupby("method"), cycle(["blue", "red"])):
            curves = method_rows.pivot(index="seed", columns="step", values="successes")
            plots.runs(ax, curves.columns / 1000, curves.to_numpy(float), str(method), hue)
        ax.set(title=f"R = {decay:g}", xlabel="thousands of steps", ylim=(1, 1.5 * rows["successes"].max() + 10))
        plots.log_axis(ax, "y")
    axes[0, 0].set_ylabel(f"{LABELS['successes']} (logarithmic)")
    axes[0, 0].legend(title="thin: runs; thick: median")
    return figure


def tabulate_maze(results: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each cell of the maze, with its symbol."""
    maze = get_settings(results, TemperatureExperiment).maze
    cells = [(row, column, symbol) for row, text in enumerate(maze.rows) for column, symbol in enumerate(text)]
    return pd.DataFrame(cells, columns=["row", "column", "symbol"])


def tabulate_temperatures(results: pd.DataFrame) -> pd.DataFrame:
    """Return each cell's temperature in each run, at four equally spaced steps, with the run's successes so far."""
    settings, frames = get_settings(results, TemperatureExperiment), []
    for step in np.unique(np.ceil(np.arange(1, 5) * settings.get_steps("1wp") / 4)).astype(int).tolist():
        runs = collect_runs(settings, "PS+TL", "2wp", max(settings.decays), step)
        levels = ["PS+TL"], settings.seeds, [step], *map(range, settings.maze.shape)
        index = pd.MultiIndex.from_product(levels, names=["method", "seed", "step", "row", "column"])
        successes = runs["successes"][:, -1].repeat(settings.maze.walls.size)
        frames.append(pd.DataFrame({"temperature": runs["temperature"].ravel(), "successes": successes}, index))
    return pd.concat(frames).reset_index()


def plot_isotherms(ax: Axes, settings: TemperatureExperiment, cells: pd.DataFrame) -> QuadContourSet:
    """Fill the isotherms of the geometric mean of each cell's temperatures, interpolated on a logarithmic scale."""
    maze, levels = settings.maze, settings.temperature * ISOTHERMS
    grid = np.log(cells["temperature"]).groupby([cells["row"], cells["column"]]).mean().unstack().to_numpy()
    image = plots.temperature_map(ax, maze, np.exp(grid), False, (levels[0], levels[-1]), settings.temperature)
    colours = image.to_rgba(np.r_[levels[0], np.sqrt(levels[1:] * levels[:-1]), levels[-1]])
    x, y = (np.arange(-1, length + 1) for length in maze.shape[::-1])  # padded, so that the isotherms reach the border
    ax.imshow(np.ma.masked_equal(maze.walls, 0), cmap="binary", vmin=0, vmax=1, zorder=2, aspect=ax.get_aspect())
    return ax.contourf(x, y, np.pad(grid, 1, "edge"), np.log(levels), colors=colours, extend="both")


def draw_temperatures(results: pd.DataFrame, spread: bool) -> Figure:
    """Draw isotherms over time for the best run and the mean, or with `spread` the final ones of up to 20 runs."""
    settings, rows = get_settings(results, TemperatureExperiment), tabulate_temperatures(results)
    successes = rows.groupby("seed")["successes"].max()
    if spread:
        final = rows[(rows["step"] == rows["step"].max()) & rows["seed"].isin(settings.seeds[:20])]
        maps = {f"seed {seed}: {successes[seed]:,} successes": cells for seed, cells in final.groupby("seed")}
    else:
        groups = {"best run": rows[rows["seed"] == successes.idxmax()], f"all {len(successes)} runs": rows}
        maps = {f"{name}, step {step:,}": cells for name in groups for step, cells in groups[name].groupby("step")}
    column_count = min(len(maps), 5) if spread else len(maps) // 2
    row_count = math.ceil(len(maps) / column_count)
    size = 1.4 + 2.15 * column_count, 0.5 + 2.2 * row_count
    figure, axes = plots.panels(row_count, column_count, size=size, sharex=True, sharey=True, squeeze=False)
    for ax, (title, cells) in zip(axes.flat, maps.items()):
        isotherms = plot_isotherms(ax, settings, cells)
        ax.set_title(title)
        ax.label_outer()
    for ax in axes.flat[len(maps) :]:
        ax.set_axis_off()
    tick_labels = FuncFormatter(lambda value, position: f"{math.exp(value):.3g}")
    figure.colorbar(isotherms, ax=axes, label="temperature T", format=tick_labels, shrink=min(1, 2 / row_count))
    return figure


def create_curve_spec(task: str, quantities: list[str], setting_names: set[str]) -> FigureSpec:
    """Describe Fig. A2 or A3."""
    return FigureSpec(
        settings_type=TemperatureExperiment,
        setting_names=setting_names,
        run=partial(run_temperature_experiment, tasks=[task]),
        columns=RUN_COLUMNS + quantities,
        select_rows=partial(select_curves, task=task, quantities=quantities),
        draw=partial(draw_means, task=task, quantities=quantities),
        draw_spread=partial(draw_runs, task=task),
    )


FIGURES = {
    "A1": FigureSpec(
        settings_type=TemperatureExperiment,
        setting_names={"maze"},
        run=lambda settings: pd.DataFrame(),
        columns=(),
        select_rows=tabulate_maze,
        draw=lambda results: plots.maze(get_settings(results, TemperatureExperiment).maze),
    ),
    "A2": create_curve_spec("1wp", ["steps", "successes"], SETTING_NAMES),
    "A3": create_curve_spec("2wp", ["successes"], SETTING_NAMES - {"count_failed_steps"}),
    "A4": FigureSpec(
        settings_type=TemperatureExperiment,
        setting_names=SETTING_NAMES - {"count_failed_steps"},
        run=lambda settings: pd.DataFrame(),
        columns=(),
        select_rows=tabulate_temperatures,
        draw=partial(draw_temperatures, spread=False),
        draw_spread=partial(draw_temperatures, spread=True),
    ),
}
