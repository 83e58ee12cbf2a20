"""Moving through a task, with or without chance."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.random_streams import Seed, create_generator
from rlsupport._utils.validation import check_probabilities, check_type
from rlsupport.runs import Episode
from rlsupport.tasks.task import ONGOING, SUCCESS, Task
from rlsupport.tasks.task_arrays import TaskArrays

CHECK_INDICES = True  # the compiler turns this off in a learner that has no code of a user's
to_signed: Any = np.int64  # states are returned signed, so that a difference of two may be negative


@compiled
def pick(chances: FloatArray, draw: float) -> int:
    """Sample an index from a row of probabilities.

    Parameters
    ----------
    chances : ndarray of shape (n_actions,)
        Probabilities that sum to 1.
    draw : float
        A uniform random number in [0, 1), such as `rng.random()`.

    Returns
    -------
    int
        The first index at which the cumulative probability exceeds `draw`.
    """
    index, total = 0, chances[0]
    for i in range(1, len(chances)):
        index += draw >= total
        total += chances[i]
    return index


_pick_outcome = pick  # `using` cannot replace a private name, so replacing `pick` leaves the task as it is


@compiled
def first_state(task: TaskArrays, rng: Generator) -> int:
    """Sample the state in which an episode starts.

    Parameters
    ----------
    task : TaskArrays
        The `task` that a learner's part receives.
    rng : numpy.random.Generator
        The `rng` that it receives.

    Returns
    -------
    int
        The state.
    """
    while len(task.starts) > 1:  # rejection sampling
        i = int(rng.random() * len(task.starts))
        if rng.random() < task.start_odds[i]:
            return to_signed(task.starts[i])
    return to_signed(task.starts[0])


@compiled
def step(task: TaskArrays, state: int, action: int, rng: Generator) -> tuple[int, float, float]:
    """Take an action.

    Parameters
    ----------
    task : TaskArrays
        The `task` that a learner's part receives.
    state : int
        A state in which the episode goes on.
    action : int
        The action, from 0.
    rng : numpy.random.Generator
        Samples the outcome, if the move has several.

    Returns
    -------
    tuple of (int, float, float)
        The next state, the reward and the cost.
    """
    action_count, outcome_count = task.next_state.shape[1], task.chance.shape[2]
    if CHECK_INDICES and not (0 <= action < action_count and 0 <= state < len(task.ending)):
        raise IndexError("the task has no such state or action")
    if CHECK_INDICES and task.ending[state] != ONGOING:
        raise ValueError("step was called past an ending; an episode must return once task.ending[state] is not 0")
    chances = task.chance[state, action] if task.chance.shape[1] == action_count else task.chance[0, 0]
    outcome = _pick_outcome(chances, rng.random()) if outcome_count > 1 else 0
    next_state, payoffs = task.transitions
    is_compact = next_state.shape[1] < action_count * outcome_count
    column = action + outcome if is_compact else action * outcome_count + outcome
    return to_signed(next_state[state, column]), payoffs[state, column, 0], payoffs[state, column, 1]


@compiled
def observe(task: TaskArrays, state: int) -> int:
    """Return what the agent sees in a state.

    Parameters
    ----------
    task : TaskArrays
        The `task` that a learner's part receives.
    state : int
        The state.

    Returns
    -------
    int
        `task.observation[state]`.
    """
    if CHECK_INDICES and not 0 <= state < len(task.ending):
        raise IndexError("the task has no such state")
    return to_signed(task.observations[state]) if len(task.observations) else state


def play(task: Task, policy: ArrayLike, seed: Seed = 0) -> Episode:
    """Play one episode, sampling each action from a policy.

    Parameters
    ----------
    task : Task
        The task.
    policy : array-like of shape (n_observations, n_actions)
        The probability of each action for each observation.
    seed : int or tuple of int, default=0
        The same seed gives the same episode.

    Returns
    -------
    Episode
        The episode, step by step.
    """
    check_type(Task, task)
    policy, rng = check_probabilities("policy", policy, *task.shape), create_generator(seed, "play")
    states, actions, rewards, cost = [first_state(task.arrays, rng)], list[int](), [], 0.0
    observations = [observe(task.arrays, states[0])]
    while task.ending[states[-1]] == ONGOING and len(actions) < task.cap:
        actions.append(int(pick(policy[observations[-1]], rng.random())))
        state, reward, step_cost = step(task.arrays, states[-1], actions[-1], rng)
        states.append(state)
        observations.append(observe(task.arrays, state))
        rewards.append(reward)
        cost += float(step_cost)
    is_success = bool(task.ending[states[-1]] == SUCCESS)
    return Episode(np.array(states), np.array(observations), np.array(actions), np.array(rewards), cost, is_success)
