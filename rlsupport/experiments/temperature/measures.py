"""The effects on which paper A's claims are judged.

With `control=True`, each function makes the same measurement where the claim is known to be false.
"""

from functools import lru_cache

import numpy as np

from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.random_streams import create_generator
from rlsupport.experiments.temperature.runs import (
    collect_runs,
    count_steps_to_success,
    find_blocked_moves,
    list_checkpoints,
    select_maze,
)
from rlsupport.experiments.temperature.settings import PAPER_STEPS, TemperatureExperiment
from rlsupport.study.effects import Effect, geometric_ratio, mean, ratio
from rlsupport.study.parallel import repeat
from rlsupport.tasks.exact import greedy_policy, likeliest_route, success_probability
from rlsupport.tasks.waypoints import WaypointMaze
from rlsupport.temperature.actor import boltzmann
from rlsupport.transfer.q_learning import QLearning

EARLY_WINDOW = 10_000, 20_000


def pair_runs(values: FloatArray, baseline: FloatArray, control: bool) -> tuple[FloatArray, FloatArray]:
    """Return the two arrays to compare. A control compares the two halves of `baseline`."""
    half = len(baseline) // 2
    return (baseline[:half], baseline[half : 2 * half]) if control else (values, baseline)


def measure_gain(
    settings: TemperatureExperiment, control: bool, task: str, decay: float, methods: tuple[str, str] = ("PS+TL", "PS")
) -> Effect:
    """Return the ratio of the mean successes of two methods."""
    values, baseline = (collect_runs(settings, method, task, decay)["successes"][:, -1] for method in methods)
    return ratio(*pair_runs(values, baseline, control))


def measure_early_steps(settings: TemperatureExperiment, control: bool, decay: float, baseline: str = "PS") -> Effect:
    """Return the steps to success in `EARLY_WINDOW` with temperature learning, over those of `baseline`."""
    totals = []
    for method in "PS+TL", baseline:
        # A longer run starts with the same episodes, so the runs of the other claims are reused.
        steps = EARLY_WINDOW[1] if method == "no cooling" else max(EARLY_WINDOW[1], settings.get_steps("1wp"))
        runs = collect_runs(settings, method, "1wp", decay, steps)
        cumulative = np.stack([count_steps_to_success(settings, runs), runs["successes"]], axis=1)
        totals.append(np.diff(cumulative[..., list_checkpoints(steps).searchsorted(EARLY_WINDOW) + 1])[..., 0])
    return Effect(
        lambda steps, successes, baseline_steps, baseline_successes: (
            (steps / successes) / (baseline_steps / baseline_successes)
        ),
        *np.hstack(pair_runs(totals[0], totals[1], control)).T,
    )


def measure_early_cooling(settings: TemperatureExperiment, control: bool) -> Effect:
    """Return the cells below the initial temperature over those above it, at the end of `EARLY_WINDOW` at R = 1."""
    runs = collect_runs(settings, "no cooling" if control else "PS+TL", "1wp", 1.0, EARLY_WINDOW[1])
    change = runs["temperature"] - settings.temperature
    return ratio((change < 0).sum(axis=1), (change > 0).sum(axis=1))


def measure_heating(settings: TemperatureExperiment, control: bool) -> Effect:
    """Return the share of runs at R = 0.7 whose mean final temperature is above the initial one."""
    runs = collect_runs(settings, "no heating" if control else "PS+TL", "1wp", 0.7)
    return mean((runs["temperature"] - settings.temperature).mean(axis=1) > 0)


@lru_cache(maxsize=2)  # both criteria of TA4 use the same routes
def measure_route(settings: TemperatureExperiment, control: bool) -> tuple[Effect, Effect]:
    """Return the median temperature on each run's likeliest route over the initial one, and over that off the route.

    A control shuffles the temperatures among the cells before it finds the route.
    """
    runs = collect_runs(settings, "PS+TL", "2wp", 1.0, min(PAPER_STEPS, settings.get_steps("2wp")))
    task, rng, medians = settings.maze.task(), create_generator(settings.first_seed, "shuffle"), []
    for q, learned in zip(runs["q"], runs["temperature"]):
        temperature = rng.permutation(learned) if control else learned
        route = likeliest_route(task, boltzmann(q, temperature))
        off_route = np.setdiff1d(np.flatnonzero(~settings.maze.walls), route[:-1])  # the last step chooses no action
        medians.append((np.median(temperature[route[:-1]]), np.median(temperature[off_route])))
    on, off = np.transpose(medians)
    return geometric_ratio(on, np.full_like(on, settings.temperature)), geometric_ratio(on, off)


def measure_q_learning(settings: TemperatureExperiment, control: bool, sees_stage: bool, initial_q: float) -> Effect:
    """Return the share of Q-learning runs whose final greedy policy succeeds with probability above one half.

    A control inverts `sees_stage`.
    """
    steps = min(PAPER_STEPS, settings.get_steps("2wp"))
    return _run_q_learning(settings.maze, sees_stage != control, initial_q, steps, settings.seeds)


@lru_cache(maxsize=256)  # it does not depend on the reading, so the survey runs it once for each maze
def _run_q_learning(maze: WaypointMaze, sees_stage: bool, initial_q: float, steps: int, seeds: range) -> Effect:
    task, learner = maze.task().fully_observed() if sees_stage else maze.task(), QLearning(initial_q=initial_q)

    def evaluate_run(seed: int) -> bool:
        return success_probability(task, greedy_policy(learner.train(task, steps=steps, seed=seed).q)) > 0.5

    return mean(repeat(evaluate_run, seeds, thread_safe=True))


def find_stuck_runs(settings: TemperatureExperiment, method: str, task: str, decay: float) -> FloatArray:
    """Return 1 for each run that, in its last tenth, succeeds at under half of a random walk's rate, and otherwise 0.

    Runs longer than 400,000 steps are judged at that step.
    """
    runs, steps = collect_runs(settings, method, task, decay), min(PAPER_STEPS, settings.get_steps(task))
    window = list_checkpoints(settings.get_steps(task)).searchsorted([0.9 * steps, steps], side="right")
    successes, episodes = (np.diff(runs[name][:, window])[:, 0] for name in ("successes", "episodes"))
    maze_task = select_maze(settings, task).task()
    available = ~(find_blocked_moves(maze_task) & settings.mask_walls)
    random_rate = success_probability(maze_task, available / available.sum(axis=1, keepdims=True))
    return (successes < episodes * random_rate / 2).astype(float)


def measure_stuck(
    settings: TemperatureExperiment, control: bool, task: str, conditions: tuple[tuple[str, float], ...]
) -> Effect:
    """Return the share of stuck runs under the first (method, decay) less that under the second."""
    values, baseline = (find_stuck_runs(settings, method, task, decay) for method, decay in conditions)
    return mean(np.subtract(*pair_runs(values, baseline, control)))
