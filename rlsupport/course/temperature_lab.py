"""Lab A's steps: the package's implementation of each, with the stub's signature, and its test cases."""

from functools import partial

import numpy as np
from numpy.random import Generator

from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport.course.checker import Exercise
from rlsupport.course.draws import Case, Draw
from rlsupport.course.temperature_exercises import compute_log_slopes
from rlsupport.runs import Outcome
from rlsupport.tasks.task import Task
from rlsupport.tasks.waypoints import WaypointMaze
from rlsupport.temperature import equations
from rlsupport.temperature.actor import boltzmann, sample_episode
from rlsupport.temperature.learning import count_steps, learn_temperatures
from rlsupport.temperature.profit_sharing import ProfitSharing

type Steps = list[tuple[int, int]]  # (cell, action) pairs

MAZES = [["2S.", "1#G"], ["S", "G"], ["GS1"], ["G.", "1S"]]


def play_episode(task: Task, policy: FloatArray, rng: Generator) -> tuple[Steps, bool]:
    trajectory = np.zeros((task.cap, 2), int)
    length, state, *_ = sample_episode(task.arrays, rng, task.cap, policy, trajectory)
    return [(cell, action) for cell, action in trajectory[:length].tolist()], bool(task.ending[state])


def count_choices(episodes: list[tuple[Steps, bool]], shape: tuple[int, int]) -> tuple[IntArray, IntArray]:
    counts = np.zeros((shape[0], 2, shape[1]), int)
    for steps, success in episodes:
        count_steps(Outcome(1, len(steps), success, 0), np.array(steps), counts, np.zeros(2, int))
    return counts[:, 0], counts[:, 1]


def compute_slope_table(q: FloatArray, temperature: FloatArray) -> FloatArray:
    return np.array(list(map(compute_log_slopes, q, temperature)))


def update_temperatures(
    q: FloatArray, temperature: FloatArray, good: IntArray, bad: IntArray, floor: float = 0.01
) -> FloatArray:
    updated = np.array(temperature, float)
    counts = np.stack([good, bad], axis=1)
    totals = counts.sum(axis=(0, 2))
    learn_temperatures(Outcome(1, 1, True, 0), q, updated, boltzmann(q, temperature), counts, totals, 1, floor, np.inf)
    return updated


def share_profit(q: FloatArray, temperature: FloatArray, steps: Steps, reward: float, decay: float) -> FloatArray:
    updated = np.array(q, float)
    equations.share_profit(updated, boltzmann(q, temperature), temperature, np.array(steps), reward, decay)
    return updated


def train(
    task: Task, budget: int, decay: float, learn_temperature: bool, rng: Generator, batch: int, block: int
) -> tuple[object, ...]:
    agent = ProfitSharing(decay=decay, learn_temperature=learn_temperature, batch=batch, block=block).start(task)
    vars(agent)["_rng"] = rng
    run = agent.train(task, steps=budget)
    return run.steps, run.success, run.q, run.temperature


def draw_task(draw: Draw) -> Task:
    return WaypointMaze(MAZES[draw.size % len(MAZES)]).task(cap=draw.whole(6, 20))


def draw_tables(draw: Draw) -> tuple[FloatArray, FloatArray]:
    """Draw q and the temperatures, so that some cells have a uniform policy and some a nearly deterministic one."""
    q = draw.numbers(draw.size, 4) * draw.rng.choice([0, 1, 1, 3, 30], (draw.size, 1))
    return q, draw.positive(draw.size) + (0.01 if draw.scale < 1 else 0)


def draw_steps(draw: Draw) -> Steps:
    return [(draw.whole(0, draw.size - 1), draw.whole(0, 3)) for _ in range(draw.whole(1, 2 * draw.size))]


def draw_policy_case(draw: Draw) -> Case:
    q, _ = draw_tables(draw)
    return q, draw.positive(draw.size) / 1000 ** draw.whole(0, 1)


def draw_episode_case(draw: Draw) -> Case:
    task = draw_task(draw)
    return task, boltzmann(draw.share(*task.shape), 0.5), draw.rng


def draw_batch_case(draw: Draw) -> Case:
    return [(draw_steps(draw), draw.share() > 0.5) for _ in range(draw.size)], (draw.size, 4)


def draw_counts_case(draw: Draw) -> Case:
    """Either table of counts is all zero in a quarter of the cases."""
    q, temperature = draw_tables(draw)
    good, bad = draw.whole(0, 3, 2, draw.size, 4) * draw.whole(0, 3, 2, 1, 1)
    return q, temperature, good, bad


def draw_credit_case(draw: Draw) -> Case:
    return draw.numbers(draw.size, 4), draw.positive(draw.size), draw_steps(draw), draw.positive(), draw.share()


def draw_training_case(draw: Draw) -> Case:
    """In case 0, eq. A11's gate closes, and at step 228 it depends on the temperature update of the same episode."""
    if draw.seed == 0:
        return WaypointMaze(["GS1"]).task(cap=16), 228, 1.0, True, draw.rng, 1, 1
    return draw_task(draw), draw.size**3, draw.share(), draw.share() > 0.3, draw.rng, draw.whole(1, 3), draw.whole(2, 6)


STEPS = {
    "make_policy": Exercise(boltzmann, draw_policy_case, strict=True),
    "play_episode": Exercise(play_episode, draw_episode_case, trials=60, strict=True),
    "count_choices": Exercise(count_choices, draw_batch_case, strict=True),
    "slope_table": Exercise(compute_slope_table, draw_tables, trials=100, strict=True),
    "new_temperatures": Exercise(
        update_temperatures,
        draw_counts_case,
        mistakes={"T can go below the floor.": partial(update_temperatures, floor=-np.inf)},
        trials=100,
        strict=True,
    ),
    "share_profit": Exercise(
        share_profit,
        draw_credit_case,
        mistakes={
            "the gate never closes.": lambda q, temperature, *rest: share_profit(q, np.ones_like(temperature), *rest),
            "credit should flow back from the last step.": (
                lambda q, temperature, steps, *rest: share_profit(q, temperature, steps[::-1], *rest)
            ),
        },
        strict=True,
    ),
    "train": Exercise(train, draw_training_case, trials=34, strict=True),
}
