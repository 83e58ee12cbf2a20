"""Paper B's experiment, from settings to a row for each method, run and episode."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from rlsupport._utils.arrays import FloatArray
from rlsupport.experiments.transfer.dictionaries import (
    TARGET_NUMBER,
    build_dictionaries,
    create_maze,
    mix_q,
    read_signals,
)
from rlsupport.experiments.transfer.settings import TransferExperiment
from rlsupport.study.parallel import run_grid
from rlsupport.tasks.exact import optimal_cost
from rlsupport.tasks.task import Task
from rlsupport.transfer.q_learning import QLearning
from rlsupport.transfer.receiving import Transfer


def run_transfer_experiment(settings: TransferExperiment) -> pd.DataFrame:
    """Run each method on each target.

    Parameters
    ----------
    settings : TransferExperiment
        The methods, seeds and reading.

    Returns
    -------
    pandas.DataFrame
        A row per method, run and episode, with the columns `method`, `group`, `seed`, `episode`, `steps`, `success`,
        `cost` and `excess_cost`. The last is the cost above the cheapest route's. In it, a timeout is charged at
        least the mean cell's cost for every step, so that an agent cannot save by staying on free cells.
    """
    results = map_groups(run_group, settings)
    return results[["method", "group", "seed", "episode", "steps", "success", "cost", "excess_cost"]]


def map_groups(
    trial: Callable[[TransferExperiment, range], pd.DataFrame], settings: TransferExperiment
) -> pd.DataFrame:
    """Concatenate ``trial(settings, seeds)`` over the groups. A group is identified by its first seed."""
    seeds = range(settings.first_seed, settings.first_seed + settings.run_count)
    results = run_grid(
        lambda seed: trial(settings, range(seed, min(seed + settings.group_size, seeds.stop))),
        seeds=seeds[:: settings.group_size],
        thread_safe=True,
    )
    return results.rename(columns={"seed": "group", "run_seed": "seed"})


def run_group(settings: TransferExperiment, seeds: range) -> pd.DataFrame:
    """Run the targets that share one set of sources."""
    dictionaries, _ = build_dictionaries(settings, seeds[0])
    frames = []
    for seed in seeds:
        target = create_maze(settings, (seed, TARGET_NUMBER))
        task, signals = target.task(goal_reward=settings.goal_reward), read_signals(settings, target)
        cheapest_cost = optimal_cost(task)
        for method in settings.methods:
            table = None
            if dictionary := dictionaries.get(method):
                table = mix_q(settings, dictionary, dictionary.code(signals, settings.lam, settings.positive), target)
            frames.append(
                pd.DataFrame(
                    {"method": method, "run_seed": seed} | train_agent(settings, table, task, cheapest_cost, seed)
                )
            )
    return pd.concat(frames, ignore_index=True)


def train_agent(
    settings: TransferExperiment, table: FloatArray | None, task: Task, cheapest_cost: float, seed: int
) -> dict[str, np.ndarray]:
    """Train with a transferred `table`, or from scratch if it is None, and return each measure by episode."""
    learner_type = QLearning if table is None else partial(Transfer, table, overwrite=settings.overwrite)
    learner = learner_type(alpha=settings.alpha, epsilon=settings.epsilon, gamma=settings.gamma)
    run = learner.train(task, episodes=settings.episodes, seed=seed)
    charged_cost = np.where(run.success, run.cost, np.maximum(run.cost, run.steps * task.cost.mean()))
    return {
        "episode": np.arange(1, settings.episodes + 1),
        "steps": run.steps,
        "success": run.success,
        "cost": run.cost,
        "excess_cost": charged_cost - cheapest_cost,
    }
