"""Measure how often each kind of 95% interval contains the true value. Exit with an error if any is below 90%.

A large pool of paired runs on each maze is the population. Studies are drawn from it with replacement.
"""

import sys
from collections.abc import Iterator

import numpy as np

import rlsupport as rl
from rlsupport._utils.arrays import FloatArray
from rlsupport.study.intervals import MIN_GEOMETRIC_UNITS, Interval, compute_bootstrap_interval

POOL_SIZE, STUDY_COUNT, GROUP_COUNT, GROUP_SIZE = 2000, 1000, 300, 5
SIZES = (5, 10, 20, 50, 100, 200)
MIN_COVERAGE = 0.9
# About 1% of the baseline's runs learn here, so many studies hold none. No interval for a mean can allow for them.
RARE_EVENT_MAZE = "wide rooms"


def create_mazes() -> dict[str, rl.WaypointMaze | rl.CostMaze]:
    """Return the examples, a wider rooms.txt, and a cost maze in which a quarter of the cells cost 1,000."""
    mazes = {name: rl.read_maze(rl.EXAMPLES / name) for name in ("open.txt", "rooms.txt", "field.csv")}
    wide_rows = [row[:8] + 2 * row[7] + row[8:] for row in (rl.EXAMPLES / "rooms.txt").read_text().split()]
    rng = np.random.default_rng(1)
    costs = np.where(rng.random((8, 8)) < 0.25, 1000, rng.integers(0, 4, (8, 8)))
    costs[0, 0] = costs[-1, -1] = 0
    return mazes | {"high costs": rl.CostMaze(costs), RARE_EVENT_MAZE: rl.WaypointMaze(wide_rows)}


def run_transfer_pool(maze: rl.CostMaze | None, group_count: int, group_size: int) -> FloatArray:
    """Return the mean cost of Q-learning and of transfer in each group, with shape (2, group_count)."""
    methods, run_count = ("Q-learning", "4 sources"), group_count * group_size
    results = rl.run_experiment(
        rl.TransferExperiment(maze=maze, methods=methods, run_count=run_count, group_size=group_size)
    )
    costs = results.pivot_table("cost", "method", "seed", sort=False).loc[list(methods)]
    return costs.to_numpy().reshape(2, group_count, group_size).mean(axis=2)


def run_pool(maze: rl.WaypointMaze | rl.CostMaze) -> FloatArray:
    """Return the baseline's and the method's score in each run, with shape (2, POOL_SIZE)."""
    if isinstance(maze, rl.CostMaze):
        return run_transfer_pool(maze, POOL_SIZE, 1)
    task, learners = maze.task(), [rl.ProfitSharing(learn_temperature=False), rl.ProfitSharing()]

    def trial(seed: int) -> list[int]:
        return [learner.train(task, steps=400_000, seed=seed).successes for learner in learners]

    return rl.repeat(trial, range(POOL_SIZE), thread_safe=True).T


def compute_intervals(baseline: FloatArray, method: FloatArray) -> Iterator[tuple[str, Interval]]:
    """Yield each kind of interval for scores[unit, study]. A curve treats each study as one time."""
    for scores in baseline, method, method / baseline.clip(min=1):
        yield "median", rl.median_curve(scores)
    yield "share", rl.curve(method > baseline)
    for kind, approximate in ("mean, ratio", False), ("approximate=True", True):
        for columns in (baseline,), (method,), (method, baseline):
            yield kind, rl.curve(*columns, approximate=approximate)
    log_ratios = np.log(method.clip(min=1) / baseline.clip(min=1))  # `geometric_ratio` for all studies at once
    yield "geometric_ratio", compute_bootstrap_interval(np.positive, [log_ratios], False, MIN_GEOMETRIC_UNITS)


def measure_coverage(pool: FloatArray, size: int) -> dict[str, float]:
    """Return each kind's lowest coverage in studies of `size` units, or NaN if its interval is withheld."""
    indices = np.random.default_rng(size).integers(pool.shape[1], size=(size, STUDY_COUNT))
    coverage: dict[str, float] = {}
    for (kind, studies), (_, population) in zip(
        compute_intervals(*pool[:, indices]), compute_intervals(*pool[..., None])
    ):
        is_covered = (studies.low <= population.estimate) & (population.estimate <= studies.high)
        share = np.nan if np.isnan(studies.low).all() else is_covered.mean()
        coverage[kind] = min(share, coverage.get(kind, 1))
    return coverage


def main() -> str | None:
    pools = {name: run_pool(maze) for name, maze in create_mazes().items()}
    pools[f"groups of {GROUP_SIZE}"] = run_transfer_pool(None, GROUP_COUNT, GROUP_SIZE)
    rows: dict[tuple[str, str], dict[int, str]] = {}
    failures = []
    for name, pool in pools.items():
        for size in SIZES:
            for kind, share in measure_coverage(pool, size).items():
                rows.setdefault((kind, name), {})[size] = "none" if np.isnan(share) else f"{share:.0%}"
                is_exempt = kind == "approximate=True" or (kind, name) == ("mean, ratio", RARE_EVENT_MAZE)
                if share < MIN_COVERAGE and not is_exempt:
                    failures.append(f"{kind} on {name} with {size} units ({share:.1%})")
    print(rl.Table(dict(sorted(rows.items())), f"Lowest coverage in {STUDY_COUNT:,} studies, by number of units"))
    return f"Coverage below {MIN_COVERAGE:.0%}: {'; '.join(failures)}" if failures else None


if __name__ == "__main__":
    sys.exit(main())
