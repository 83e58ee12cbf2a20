"""Q-learning with Q-values supplied from elsewhere: step 4 of paper B's method."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.random import Generator

from rlsupport._compiler.decorators import compiled
from rlsupport._compiler.reductions import largest
from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray
from rlsupport._utils.validation import check_array
from rlsupport.learner import Part, Tables
from rlsupport.tasks.moves import first_state, observe, step
from rlsupport.tasks.task import ONGOING, Task
from rlsupport.tasks.task_arrays import TaskArrays
from rlsupport.transfer.equations import q_update
from rlsupport.transfer.q_learning import QLearning, epsilon_greedy


@compiled
def transfer_episode(
    task: TaskArrays,
    rng: Generator,
    limit: int,
    q: FloatArray,
    overwritten: BoolArray,
    exploration: FloatArray,
    trajectory: IntArray,
    rewards: FloatArray,
    alpha: float,
    gamma: float,
) -> tuple[int, int, float, float]:
    """Q-learning's episode, with a trajectory. A cell whose Q each visit would overwrite need not learn."""
    state, cost, total_reward = first_state(task, rng), 0.0, 0.0
    for t in range(limit):
        cell = observe(task, state)
        action = epsilon_greedy(q[cell], exploration[cell], rng.random())
        state, rewards[t], step_cost = step(task, state, action, rng)
        trajectory[t, 0], trajectory[t, 1] = cell, action
        cost, total_reward = cost + step_cost, total_reward + rewards[t]
        ended = task.ending[state] != ONGOING
        if not overwritten[cell]:
            best_next = largest(q[observe(task, state)])
            q[cell, action] = q_update(q[cell, action], rewards[t], best_next, ended, alpha, gamma)
        if ended:
            break
    return t + 1, state, cost, total_reward


@dataclass(frozen=True, eq=False)
class Transfer(QLearning):
    """Q-learning that receives a row of Q on arriving in a cell. It takes the settings of `QLearning` too.

    Parameters
    ----------
    transferred : array-like of shape (n_observations, n_actions)
        The Q-values to transfer. A row of NaN transfers nothing.
    overwrite : bool, default=True
        Transfer at every visit, as the paper says, or else only at the first.
    """

    transferred: FloatArray = field(repr=False)
    _: KW_ONLY
    overwrite: bool = True

    __eq__, __hash__ = object.__eq__, object.__hash__

    def parts(self) -> list[Part]:
        return [transfer_episode]

    def tables(self, task: Task, rng: Generator) -> Tables:
        table = np.asarray(self.transferred, dtype=float)
        is_missing = np.isnan(table).all(axis=-1, keepdims=True)
        return {
            "q": check_array("the transferred table", np.where(is_missing, self.initial_q, table), *task.shape),
            "overwritten": ~is_missing[:, 0] & self.overwrite,
            "trajectory": np.zeros((task.cap, 2), int),
            "rewards": np.zeros(task.cap),
        }

    def _get_arguments(self, task: Task, tables: Tables) -> dict[str, object]:
        return super()._get_arguments(task, tables) | {"exploration": np.full(task.shape[0], self.epsilon)}
