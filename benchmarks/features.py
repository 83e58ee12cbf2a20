"""The rest of the API, at the usual size and at ten times that."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np

import rlsupport as rl
from benchmarks.release import call_in_release
from benchmarks.timing import pin_to_one_core, time_call
lazy from rlsupport.experiments import temperature, transfer

TASK = rl.read_maze(rl.EXAMPLES / "open.txt").without(2).task()


def time_success_probability(sizes: tuple[int, ...] = (30, 95)) -> list[float]:
    seconds = []
    for size in sizes:
        task = rl.CostMaze.random(0, (size, size)).task()
        policy = rl.greedy_policy(rl.value_iteration(task))
        seconds.append(time_call(partial(rl.success_probability, task, policy), 2)[0])
    return seconds


def measure_solvers() -> None:
    print("\nsuccess_probability of the best policy: CPU seconds at 30 x 30, 95 x 95 and 300 x 300")
    print("  0.2.0:", np.round(call_in_release(time_success_probability), 4))
    print("  now:", np.round(time_success_probability((30, 95, 300)), 4))


def update_halfway(value: float, reward: float, best_next: float, ended: bool, alpha: float, gamma: float) -> float:
    """A user's replacement, which makes the learner bounds-checked."""
    return (value + reward + (0.0 if ended else gamma * best_next)) / 2


def train_in_pieces(call_count: int) -> list[rl.Run]:
    agent = rl.ProfitSharing().start(TASK)
    return [agent.train(TASK, steps=4_000) for _ in range(call_count)]


def count_successes(decay: float, seed: int) -> int:
    return rl.ProfitSharing(decay=decay).train(TASK, steps=400_000, seed=seed).successes


def list_serial_jobs(scale: int) -> dict[str, Callable[[], object]]:
    agent, size, steps = rl.ProfitSharing().start(TASK), round(30 * scale**0.5), 400_000 * scale
    agent.train(TASK, steps=400_000)
    maze = rl.CostMaze.random(0, (size, size))
    sources = [rl.learn_source(rl.CostMaze.random(k, (size, size))) for k in range(1, 5)]
    own_learner = rl.QLearning().using(q_update=update_halfway)
    return {
        f"Profit Sharing, {steps:,} steps in one call": lambda: rl.ProfitSharing().train(TASK, steps=steps),
        f"the same in {100 * scale} calls": lambda: train_in_pieces(100 * scale),
        f"Q-learning, {steps:,} steps": lambda: rl.QLearning().train(TASK, steps=steps),
        "the same with a user's own update": lambda: own_learner.train(TASK, steps=steps),
        f"play {100 * scale} episodes": lambda: [agent.play(TASK, seed) for seed in range(100 * scale)],
        f"learn a {size} x {size} source": lambda: rl.learn_source(rl.CostMaze(maze.costs)),
        f"transfer from four to {size} x {size}": lambda: rl.Dictionary.from_sources(sources).transfer(maze),
    }


def list_parallel_jobs(scale: int) -> dict[str, Callable[[], object]]:
    grid = partial(rl.run_grid, count_successes, range(100 * scale), decay=[0.7, 1.0])
    jobs: dict[str, Callable[[], object]] = {
        f"run_grid, {200 * scale} runs of paper A": grid,
        "the same with thread_safe=True": partial(grid, thread_safe=True),
        f"paper A's experiment, {20 * scale} runs": partial(
            rl.run_experiment, rl.TemperatureExperiment(run_count=20 * scale)
        ),
        f"paper B's experiment, {5 * scale} runs": partial(
            rl.run_experiment, rl.TransferExperiment(run_count=5 * scale)
        ),
    }
    for paper, survey in ("A", temperature.SURVEY), ("B", transfer.SURVEY):
        rows = survey.read_table().iloc[scale : 2 * scale]  # each scale has its own, so that none is cached
        jobs[f"survey {paper}, {scale} settings"] = lambda survey=survey, rows=rows: [
            survey.verify_row(row, survey.claims) for _, row in rows.iterrows()
        ]
    return jobs


def measure_features() -> None:
    rl.run_experiment(rl.TemperatureExperiment(run_count=1))
    rl.run_experiment(rl.TransferExperiment(run_count=1))
    for scale in 1, 10:
        print(f"\nAt {scale} times the usual size. CPU milliseconds on one core:")
        with pin_to_one_core():
            for name, job in list_serial_jobs(scale).items():
                print(f"  {name}: {1000 * time_call(job, 3)[0]:.1f}")
        print("Wall seconds on all cores:")
        for name, job in list_parallel_jobs(scale).items():
            print(f"  {name}: {time_call(job, 1, perf_counter)[0]:.2f}", flush=True)
