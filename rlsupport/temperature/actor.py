"""Acting by eq. A1: the tables, and the one episode function that paper A's learners share."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from rlsupport._compiler.decorators import compiled, kernel
from rlsupport._compiler.linking import replace_callees
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import check_array
from rlsupport.learner import Learner, Part, Tables
from rlsupport.tasks.moves import first_state, observe, pick, step
from rlsupport.tasks.task import ONGOING, Task
from rlsupport.tasks.task_arrays import TaskArrays
from rlsupport.temperature.learning import update_policy


@compiled
def sample_episode(
    task: TaskArrays, rng: Generator, limit: int, policy: FloatArray, trajectory: IntArray
) -> tuple[int, int, float, float]:
    """Play one episode, and record each step's cell and action in `trajectory`."""
    state, cost, total_reward = first_state(task, rng), 0.0, 0.0
    for t in range(limit):
        cell = observe(task, state)
        action = pick(policy[cell], rng.random())
        trajectory[t, 0], trajectory[t, 1] = cell, action
        state, reward, step_cost = step(task, state, action, rng)
        cost, total_reward = cost + step_cost, total_reward + reward
        if task.ending[state] != ONGOING:
            break
    return t + 1, state, cost, total_reward


class Actor(Learner):
    """A learner whose policy follows from its q and its temperatures."""

    _derived_table = "policy"

    def _check_tables(self, tables: Tables) -> None:
        check_array("q", tables["q"], copy=None)
        if (minimum := check_array("temperature", tables["temperature"], copy=None).min()) <= 0:
            raise ValueError(f"temperature must be above 0, not {minimum:g}")

    def _refresh_tables(self, tables: Tables) -> None:
        function = replace_callees(update_policy, dict(self.replacements))
        is_kernel_valid = function is update_policy and tables["policy"].shape == tables["q"].shape == (
            len(tables["temperature"]),
            tables["q"].shape[-1],
        )
        (_update_policy_kernel if is_kernel_valid else function)(
            None, tables["q"], tables["temperature"], tables["policy"]
        )

    def _get_closing_parts(self, has_user_parts: bool) -> list[Part]:
        return [update_policy] if has_user_parts or "share_profit" in dict(self.replacements) else []


def create_actor_tables(task: Task, temperature: float) -> Tables:
    cell_count, action_count = task.shape
    return {
        "q": np.zeros(task.shape),
        "temperature": np.full(cell_count, temperature),
        "policy": np.full(task.shape, 1 / action_count),
        "trajectory": np.zeros((task.cap, 2), int),
        "counts": np.zeros((cell_count, 2, action_count), int),  # N(a, s, g) and N(a, s, u)
        "totals": np.zeros(2, int),  # N(g) and N(u)
    }


def boltzmann(q: ArrayLike, temperature: ArrayLike) -> FloatArray:
    """Eq. A1 for one state's q, or for a table with a row per state.

    Parameters
    ----------
    q : array-like of shape (n_actions,) or (n_observations, n_actions)
        The preferences.
    temperature : float or array-like of shape (n_observations,)
        One T, or one for each row. Above 0.

    Returns
    -------
    ndarray, of the shape of `q`
        P(a|s).
    """
    values, temperatures = check_array("q", q), check_array("temperature", temperature)
    if values.ndim == 0 or temperatures.shape not in ((), values.shape[:-1]):
        raise ValueError(f"q of shape {values.shape} does not go with a temperature of shape {temperatures.shape}")
    if (temperatures <= 0).any():
        raise ValueError(f"temperature must be above 0, not {temperatures.min():g}")
    policy = np.empty_like(values)
    row_shape = -1, values.shape[-1]
    _update_policy_kernel(
        None, values.reshape(row_shape), np.full(values.shape[:-1], temperatures).ravel(), policy.reshape(row_shape)
    )
    return policy


_update_policy_kernel = kernel(update_policy)
