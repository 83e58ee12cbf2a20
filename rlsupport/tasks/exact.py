"""Exact solutions, against which learning is measured."""

from math import isqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import diags_array, eye_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve

from rlsupport._compiler.decorators import kernel
from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray
from rlsupport._utils.cancellation import raise_if_cancelled
from rlsupport._utils.validation import Probability, check_array, check_probabilities, check_type, check_values
from rlsupport.tasks.routes import build_graph
from rlsupport.tasks.task import ONGOING, SUCCESS, Task

CONVERGENCE_CHECK_STEPS = 32


def optimal_steps(task: Task) -> float:
    """Return the fewest steps to success.

    Parameters
    ----------
    task : Task
        The task to solve. Its step cap is ignored.

    Returns
    -------
    int or float
        With random moves or starts, the least mean of any policy that is sure to succeed.

    Raises
    ------
    ValueError
        If no policy is sure to succeed.
    """
    check_type(Task, task)
    steps = _minimize_cost(task, np.ones_like(task.cost))
    return int(steps) if steps.is_integer() else steps


def optimal_cost(task: Task) -> float:
    """Return the least total cost of a successful episode.

    Parameters
    ----------
    task : Task
        The task to solve. Its step cap is ignored.

    Returns
    -------
    float
        With random moves or starts, the least mean of any policy that is sure to succeed.

    Raises
    ------
    ValueError
        If no policy is sure to succeed.
    """
    check_type(Task, task)
    return _minimize_cost(task, task.cost)


def likeliest_route(task: Task, policy: ArrayLike) -> list[int]:
    """Return the successful episode that a policy makes most likely.

    There always is one: the step cap is ignored, and an action with probability 0 counts as very unlikely.

    Parameters
    ----------
    task : Task
        A task with a single start state.
    policy : array-like of shape (observation_count, action_count)
        The probability of each action.

    Returns
    -------
    list of int
        The observations along the episode: in a maze, its cells.
    """
    likelihood = _compute_move_probabilities(task, policy)
    if len(task.starts) > 1:
        raise ValueError(f"task has {len(task.starts)} starts; choose one with dataclasses.replace(task, start=state)")
    surprisal = -np.log(np.maximum(likelihood, 1e-300))
    # Rounding, and a small cost per step, break ties in the same way on every machine.
    return task.observation[task.route(np.round(surprisal * 2**20) + 1)[1]].tolist()


def success_probability(task: Task, policy: ArrayLike) -> float:
    """Return the probability that a policy succeeds within the step cap.

    The distribution over states is advanced a step at a time. That stops before the cap once the probability of the
    states that can still lead to success is too small to change the result's last digit.

    Parameters
    ----------
    task : Task
        The task, with its step cap.
    policy : array-like of shape (observation_count, action_count)
        The probability of each action.

    Returns
    -------
    float
        The probability, exact up to rounding.
    """
    moves = _compute_move_probabilities(task, policy) * (task.ending == ONGOING)[:, None, None]
    is_success, distribution = task.ending == SUCCESS, task.start_chance
    incoming = (build_graph(task.next_state, moves).T + diags_array(is_success, dtype=float)).tocsr()  # drops zeros
    can_succeed = np.isfinite(dijkstra(incoming, indices=np.flatnonzero(is_success), min_only=True)) & ~is_success
    for step in range(1, task.cap + 1):
        distribution = incoming @ distribution
        if step % CONVERGENCE_CHECK_STEPS == 0:
            raise_if_cancelled()
            if distribution[can_succeed].sum() <= 1e-17 * distribution[is_success].sum():
                break
    return min(float(distribution[is_success].sum()), 1.0)


def value_iteration(task: Task, gamma: float | None = None) -> FloatArray:
    """Return the optimal action values Q*.

    Parameters
    ----------
    task : Task
        The task to solve. Its step cap is ignored.
    gamma : float, default=None
        The discount, from 0 to 1. None means `task.discount`. At 1, only policies that end the episode count.

    Returns
    -------
    ndarray of shape (state_count, action_count)
        The expected discounted return. It is 0 in the states that end an episode.
    """
    check_type(Task, task)
    gamma = task.discount if gamma is None else gamma
    check_values(Probability, gamma=gamma)
    return _solve_bellman(task, _average_outcomes(task, task.reward), float(gamma), task.ending == ONGOING)


def _solve_bellman(task: Task, reward: FloatArray, gamma: float, ongoing: BoolArray) -> FloatArray:
    """Return Q* for reward[state, action], which is -inf for a forbidden action."""
    chance, finite, state_count = task.chances, reward[np.isfinite(reward)], len(ongoing)
    next_state, is_shortest_path = (
        task.next_state.reshape(chance.shape).astype(np.uint32),
        gamma == 1 and task.chance is None,
    )
    # From a lower bound the values converge in a few sweeps, where from above they would take thousands.
    horizon = 1 / (1 - gamma) if gamma < 1 else state_count if is_shortest_path else 1e9
    values, tolerance = ongoing * min(finite.min(), 0.0) * horizon, 1e-14 * np.abs(finite).max()
    sweep_limit, evaluation_period = 2 * state_count + (2 if is_shortest_path else 10**6), 32 + isqrt(state_count)
    for sweep in range(1, sweep_limit + 1):
        raise_if_cancelled()
        is_converged = sweep_states(next_state, chance, reward, ongoing, values, gamma, sweep % 2 == 1) <= tolerance
        if is_converged or (0.98 < gamma < 1 and sweep % evaluation_period == 0):
            q = np.where(ongoing[:, None], reward + gamma * _average_outcomes(task, values[next_state]), 0.0)
            if is_converged:
                return q
            # Values on a cycle converge only as gamma ** sweep, which is slow near 1. Solve for the greedy policy's.
            greedy = np.arange(state_count), q.argmax(axis=1)
            transitions = build_graph(next_state[greedy], chance[greedy] * ongoing[:, None])
            values = spsolve(eye_array(state_count) - gamma * transitions, reward[greedy] * ongoing) * ongoing
            tolerance = max(tolerance, 1e-15 * np.abs(values).max())
    raise ValueError(f"value iteration did not converge in {sweep_limit:,} sweeps (gamma={gamma}); use a smaller gamma")


@kernel
def sweep_states(
    next_state: IntArray,
    chance: FloatArray,
    reward: FloatArray,
    ongoing: BoolArray,
    values: FloatArray,
    gamma: float,
    is_reversed: bool,
) -> float:
    """Replace each state's value by that of its best action. Returns the largest change."""
    change = 0.0
    for i in range(len(values)):
        state = len(values) - 1 - i if is_reversed else i
        if ongoing[state]:
            best = -np.inf
            for action in range(chance.shape[1]):
                next_value = 0.0
                for outcome in range(chance.shape[2]):
                    next_value += chance[state, action, outcome] * values[next_state[state, action, outcome]]
                best = max(best, reward[state, action] + gamma * next_value)
            change = max(change, abs(best - values[state]))
            values[state] = best
    return change


def greedy_policy(q: ArrayLike) -> FloatArray:
    """Return the policy that gives equal probability to the best actions.

    Parameters
    ----------
    q : array-like of shape (..., action_count)
        Action values. Those within a relative 1e-9 of their row's maximum count as tied.

    Returns
    -------
    ndarray of the same shape as `q`
        The probability of each action.
    """
    values = check_array("q", q)
    is_best = np.isclose(values, values.max(axis=-1, keepdims=True), rtol=1e-9, atol=0)
    return is_best / is_best.sum(axis=-1, keepdims=True)


def _minimize_cost(task: Task, cost: FloatArray) -> float:
    """Return the least expected total of `cost`, among the policies that are sure to succeed."""
    if task.chance is None and len(task.starts) == 1:
        return task.route(cost)[0]
    arrival = _average_outcomes(task, task.ending[task.next_state] == SUCCESS)
    success = _solve_bellman(task, arrival, 1.0, task.ending == ONGOING)
    is_safe = success > 1 - 1e-9  # the actions after which success can still be made sure
    if not is_safe[task.starts].any(axis=1).all():
        best = task.start_chance @ success.max(axis=1)
        raise ValueError(f"there is no least mean: even the best policy succeeds with probability {best:.3g}, not 1")
    q = _solve_bellman(task, np.where(is_safe, -_average_outcomes(task, cost), -np.inf), 1.0, is_safe.sum(axis=1) > 0)
    return float(0.0 - task.start_chance @ q.max(axis=1))


def _average_outcomes(task: Task, values: FloatArray) -> FloatArray:
    """Return the expectation of `values` over each move's outcomes, by [state, action]."""
    return (task.chances * values.reshape(task.chances.shape)).sum(axis=2)


def _compute_move_probabilities(task: Task, policy: ArrayLike) -> FloatArray:
    """Return the probability of each [state, action, outcome], given the state."""
    check_type(Task, task)
    return check_probabilities("policy", policy, *task.shape)[task.observation, :, None] * task.chances
