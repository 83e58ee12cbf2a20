"""Learning steps a second, beside release 0.2.0, JAX and a Gymnasium loop."""

from collections.abc import Callable
from functools import partial

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

import rlsupport as rl
from benchmarks.release import call_in_release
from benchmarks.timing import pin_to_one_core, time_call
lazy from benchmarks import jax_peers

SEED_COUNT, STEP_COUNT = 20, 400_000
type Rate = tuple[float, np.ndarray]  # million steps a second, and each seed's successes


def list_cases() -> dict[str, tuple[rl.Learner, rl.CostMaze | rl.WaypointMaze, float]]:
    """Return each case's learner, maze and slip."""
    paper = rl.read_maze(rl.EXAMPLES / "open.txt")
    waypoint_mazes = {
        "5 x 5": rl.WaypointMaze.random(0, 1, 5),
        "one waypoint": paper.without(2),
        "two waypoints": paper,
        "100 x 100": rl.WaypointMaze.random(0, 2, 100),
    }
    cases = {f"Q-learning, {n} x {n}": (rl.QLearning(), rl.CostMaze.random(0, (n, n))) for n in (5, 30, 100)} | {
        f"Paper A, {name}, R = {decay}": (rl.ProfitSharing(decay=decay), maze)
        for name, maze in waypoint_mazes.items()
        for decay in (0.7, 1)
    }
    return {f"{name}, slip {slip}": (*case, slip) for slip in (0, 0.2) for name, case in cases.items()}


def measure_rate(train_seeds: Callable[[], ArrayLike]) -> Rate:
    with pin_to_one_core():
        seconds, successes = time_call(train_seeds, 4)
    return SEED_COUNT * STEP_COUNT / seconds / 1e6, np.array(successes)


def count_successes(learner: rl.Learner, task: rl.Task) -> list[int]:
    return [learner.train(task, steps=STEP_COUNT, seed=seed).successes for seed in range(SEED_COUNT)]


def measure_package() -> dict[str, Rate]:
    return {
        name: measure_rate(partial(count_successes, learner, maze.task(slip=slip)))
        for name, (learner, maze, slip) in list_cases().items()
    }


def measure_jax(learner: rl.Learner, task: rl.Task, slip: float) -> Rate:
    """Return the rate of the faster JAX form."""
    with pin_to_one_core():  # JAX sizes its thread pool on first use
        if isinstance(learner, rl.ProfitSharing):
            forms = [partial(jax_peers.build_profit_sharing(task, slip, STEP_COUNT), learner.decay, SEED_COUNT)]
        else:
            forms = [jax_peers.build_q_learning(task, slip, SEED_COUNT, STEP_COUNT, form) for form in ("vmap", "map")]
    return max(map(measure_rate, forms), key=lambda rate: rate[0])


def assert_means_agree(actual: np.ndarray, expected: np.ndarray) -> None:
    standard_error = np.sqrt((actual.var() + expected.var()) / SEED_COUNT)
    assert abs(actual.mean() - expected.mean()) <= 0.05 * actual.mean() + 4 * standard_error + 1


def measure_learners() -> None:
    print(f"\nMillion steps a second on one core: {SEED_COUNT} single runs of {STEP_COUNT:,} steps")
    released = call_in_release(measure_package)
    for name, (learner, maze, slip) in list_cases().items():
        rate, successes = measure_rate(partial(count_successes, learner, maze.task(slip=slip)))
        jax_rate, jax_successes = measure_jax(learner, maze.task(), slip)
        assert np.array_equal(successes, released[name][1])
        assert_means_agree(successes, jax_successes)
        print(
            f"  {name}: {rate:.0f}; 0.2.0 {released[name][0]:.0f}; JAX {jax_rate:.0f}: {rate / jax_rate:.2f}x",
            flush=True,
        )
    task = rl.CostMaze.random(0).task()
    seconds, success_count = time_call(partial(train_in_gymnasium, task), 1)
    assert_means_agree(np.array(count_successes(rl.QLearning(), task)), np.array([success_count]))
    print(f"  Q-learning, 30 x 30, in a Gymnasium loop: {STEP_COUNT / seconds / 1e6:.2f}")


def train_in_gymnasium(task: rl.Task, alpha: float = 0.1, epsilon: float = 0.1) -> int:
    """Q-learning in Python over Gymnasium's own table-driven environment, loaded with our maze."""
    env = gymnasium.make("FrozenLake-v1", desc=["S" + "F" * (len(task.ending) - 2) + "G"], is_slippery=False)
    env = env.unwrapped
    for state, (moves, rewards) in enumerate(zip(task.next_state.tolist(), task.reward.tolist())):
        env.P[state] = {a: [(1.0, moves[a], rewards[a], bool(task.ending[moves[a]]))] for a in range(4)}
    q, rng = [[0.0] * 4 for _ in task.ending], np.random.default_rng(0)
    state, step_count, success_count = env.reset(seed=0)[0], 0, 0
    for explore, draw in rng.random((STEP_COUNT, 2)).tolist():
        row, best = q[state], max(q[state])
        options = range(4) if explore < epsilon else [a for a in range(4) if row[a] == best]
        action = options[int(draw * len(options))]
        state, reward, ended, _, _ = env.step(action)
        row[action] += alpha * (reward + (0 if ended else task.discount * max(q[state])) - row[action])
        step_count, success_count = step_count + 1, success_count + ended
        if ended or step_count == task.cap:
            state, step_count = env.reset()[0], 0
    return success_count
