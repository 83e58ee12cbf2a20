"""The runs of paper A's experiment, from which its figures and its claims are computed."""

from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rlsupport._compiler.linking import Linker
from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray
from rlsupport._utils.validation import check_values
from rlsupport.experiments.temperature.guards import STEP_SIZE_BY_GUARD
from rlsupport.experiments.temperature.settings import PAPER_STEPS, TemperatureExperiment
from rlsupport.learner import Learner
from rlsupport.study.parallel import repeat
from rlsupport.tasks.task import Task
from rlsupport.tasks.waypoints import WaypointMaze
from rlsupport.temperature.baselines import LikelihoodAscent
from rlsupport.temperature.profit_sharing import ProfitSharing

TASKS = ("1wp", "2wp")
METHODS = ("PS", "PS+TL")
LEARNER_SETTINGS = "temperature", "reward", "batch", "block", "initial_spread", "credit", "keep_best"
ASCENT_RATE = 5  # the best of ten rates on both tasks of the default maze; see `make tune`
MASKED_Q = -1e100  # eq. A1 gives this preference a probability of exactly 0, and eq. A7 stays finite
EARLY_STEPS = 30_000

type Runs = dict[str, np.ndarray]


class Condition(NamedTuple):
    """Everything that determines a set of runs."""

    learner: Learner
    maze: WaypointMaze
    steps: int
    seeds: range
    initial_spread: float
    mask_walls: bool
    keep_tables: bool
    code: tuple[str, ...]  # so that an edit to an equation is not served from the cache


def create_learner(settings: TemperatureExperiment, method: str, decay: float) -> Learner:
    """Create one of the experiment's learners.

    Parameters
    ----------
    settings : TemperatureExperiment
        The reading. `mask_walls` has no effect here, since it edits an agent's q.
    method : {"PS", "PS+TL", "no heating", "no cooling", "ascent in q"}
        "no heating" and "no cooling" are PS+TL with the initial temperature as the ceiling or as the floor.
    decay : float
        R in eq. A11.

    Returns
    -------
    Learner
        A `ProfitSharing`, or a `LikelihoodAscent` for "ascent in q".
    """
    check_values(Literal["PS", "PS+TL", "no heating", "no cooling", "ascent in q"], method=method)
    if method == "ascent in q":
        return LikelihoodAscent(rate=ASCENT_RATE, batch=settings.batch)
    bounds = {"no heating": {"ceiling": settings.temperature}, "no cooling": {"floor": settings.temperature}}
    options: dict[str, Any] = {name: getattr(settings, name) for name in LEARNER_SETTINGS} | bounds.get(method, {})
    if method == "PS":  # without the options that cannot affect it, so that more settings share its runs
        gate = settings.gate if settings.temperature > 1 else "stops"  # eq. A11's condition needs T > 1
        return ProfitSharing(decay=decay, learn_temperature=False, gate=gate, **options)
    options = {"floor": settings.floor, "gate": settings.gate, "keep_counts": settings.keep_counts} | options
    learner = ProfitSharing(decay=decay, **options)
    return learner if settings.guard == "standard" else learner.using(step_size=STEP_SIZE_BY_GUARD[settings.guard])


def select_maze(settings: TemperatureExperiment, task: str) -> WaypointMaze:
    """Return `settings.maze`, with waypoints 2 to 9 turned into floor for the task "1wp"."""
    floor = str.maketrans("23456789", "." * 8)
    return WaypointMaze([row.translate(floor) for row in settings.maze.rows]) if task == "1wp" else settings.maze


def find_blocked_moves(task: Task) -> BoolArray:
    """Return blocked[cell, action]: the move stays in its cell, and the cell has a move that does not."""
    cells = np.arange(task.shape[0])
    stays = task.observation[task.next_state[cells]] == cells[:, None]
    return stays & ~stays.all(axis=1, keepdims=True)


def list_checkpoints(steps: int) -> IntArray:
    """List the steps at which a run is measured: every 2,500 at first, then every 10,000 (more in very long runs)."""
    interval = 10_000 * max(1, steps // 2_000_000)
    candidates = np.r_[2_500:EARLY_STEPS:2_500, EARLY_STEPS:steps:interval, PAPER_STEPS, steps]
    return np.unique(candidates[candidates <= steps])


def run_trial(condition: Condition, task: Task, seed: int) -> Runs:
    """Train one agent. Return its cumulative counts at step 0 and at each checkpoint, and any final tables."""
    agent = condition.learner.start(task, seed)
    if isinstance(condition.learner, LikelihoodAscent):  # it starts from the same q as the paper's learner
        agent.q = ProfitSharing(initial_spread=condition.initial_spread).start(task, seed).q
    if condition.mask_walls:
        agent.q = np.where(find_blocked_moves(task), MASKED_Q, agent.q)
    run = agent.train(task, steps=condition.steps)
    tally = run.tally(np.r_[0, 0, list_checkpoints(condition.steps)])
    tally["steps_in_failures"] = (tally["episodes"] - tally["successes"]) * task.cap
    tables = {"q": agent.q, "temperature": agent.temperature} if condition.keep_tables else {}
    return {name: counts.cumsum() for name, counts in tally.items()} | tables


@lru_cache(maxsize=32)  # the claims share their runs
def run_condition(condition: Condition) -> Runs:
    """Return the arrays of `run_trial`, with a row per seed."""
    return repeat(partial(run_trial, condition, condition.maze.task()), condition.seeds, thread_safe=True)


def collect_runs(
    settings: TemperatureExperiment, method: str, task: str, decay: float, steps: int = 0, *, keep_tables: bool = True
) -> Runs:
    """Run one method on one task, for `steps` steps if that is given, and otherwise for the task's run length."""
    learner, maze = create_learner(settings, method, decay), select_maze(settings, task)
    steps = steps or settings.get_steps(task)
    code = tuple(Linker(is_checked=False).freeze_function(part).__qualname__ for part in learner.parts())
    return run_condition(
        Condition(learner, maze, steps, settings.seeds, settings.initial_spread, settings.mask_walls, keep_tables, code)
    )


def count_steps_to_success(settings: TemperatureExperiment, runs: Runs) -> FloatArray:
    """Return the cumulative steps that the numerator of "steps to success" includes."""
    return runs["steps_to_success"] + settings.count_failed_steps * runs["steps_in_failures"]


def run_temperature_experiment(settings: TemperatureExperiment, tasks: Iterable[str] = TASKS) -> pd.DataFrame:
    """Run Profit Sharing without and with temperature learning, for each task, decay and seed.

    Parameters
    ----------
    settings : TemperatureExperiment
        The experiment's settings.
    tasks : iterable of {"1wp", "2wp"}, default=("1wp", "2wp")
        The tasks to run: the maze with its first waypoint only, and with all of them.

    Returns
    -------
    pandas.DataFrame
        A row for each `task`, `decay`, `method`, `seed` and `step`. `successes` and `episodes` are cumulative.
        `steps` is the mean steps to success since the run's previous row, or NaN if there was no success.
    """
    frames = []
    for task, decay, method in product(tasks, settings.decays, METHODS):
        runs = collect_runs(settings, method, task, decay, keep_tables=False)  # a large maze's would fill the memory
        levels = [task], [decay], [method], settings.seeds, list_checkpoints(settings.get_steps(task))
        new_successes = np.diff(runs["successes"])
        steps = np.diff(count_steps_to_success(settings, runs)) / np.where(new_successes, new_successes, np.nan)
        columns = {"steps": steps, "successes": runs["successes"][:, 1:], "episodes": runs["episodes"][:, 1:]}
        index = pd.MultiIndex.from_product(levels, names=["task", "decay", "method", "seed", "step"])
        frames.append(pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index))
    return pd.concat(frames).reset_index()
