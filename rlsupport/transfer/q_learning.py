"""Q-learning from scratch."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rlsupport._compiler.decorators import compiled
from rlsupport._compiler.reductions import largest, place_of_largest
from rlsupport._utils.arrays import FloatArray, make_read_only
from rlsupport._utils.validation import Finite, Probability, Rate, check_array
from rlsupport.learner import Learner, Part, Tables
from rlsupport.tasks.moves import first_state, observe, step
from rlsupport.tasks.task import ONGOING, Task
from rlsupport.tasks.task_arrays import TaskArrays
from rlsupport.transfer.equations import q_update


@compiled
def q_episode(
    task: TaskArrays, rng: Generator, limit: int, q: FloatArray, alpha: float, gamma: float, epsilon: float
) -> tuple[int, int, float, float]:
    """Play one episode, learning at each step. Returns its length, last state, cost and total reward."""
    state, cost, total_reward = first_state(task, rng), 0.0, 0.0
    for t in range(limit):
        cell = observe(task, state)
        action = epsilon_greedy(q[cell], epsilon, rng.random())  # act
        state, reward, step_cost = step(task, state, action, rng)  # step
        ended, best_next = task.ending[state] != ONGOING, largest(q[observe(task, state)])
        q[cell, action] = q_update(q[cell, action], reward, best_next, ended, alpha, gamma)  # update
        cost, total_reward = cost + step_cost, total_reward + reward
        if ended:
            break
    return t + 1, state, cost, total_reward


@compiled
def epsilon_greedy(values: FloatArray, epsilon: float, draw: float) -> int:
    """Any action with probability epsilon, and otherwise one of the best. `draw` is uniform in [0, 1).

    Parameters
    ----------
    values : ndarray of shape (n_actions,)
        One state's Q.
    epsilon : float
        The probability of a random action.
    draw : float
        A uniform random number in [0, 1), such as `rng.random()`. It also breaks ties.

    Returns
    -------
    int
        The action.
    """
    if draw < epsilon:
        return int(draw / epsilon * len(values))  # draw / epsilon is itself uniform
    best, ties = largest(values), 0
    for action in range(len(values)):
        ties += values[action] == best
    if ties > 1:
        skip = int((draw - epsilon) / (1 - epsilon) * ties)  # and so is the rest of its range
        for action in range(len(values)):
            skip -= values[action] == best
            if skip < 0:
                return action
    return place_of_largest(values)


@dataclass(frozen=True, kw_only=True)
class QLearning(Learner):
    """Eq. B1 with epsilon-greedy choices.

    Parameters
    ----------
    alpha : float, default=0.1
        The learning rate, above 0 and at most 1.
    gamma : float, default=None
        The discount. None means the task's own.
    epsilon : float, default=0.1
        The probability of a random action.
    initial_q : float, default=0.0
        The initial value of every Q.
    random_starts : bool, default=False
        Start each episode in a uniformly random state, in place of the task's start.
    """

    alpha: Rate = 0.1
    gamma: Probability | None = None
    epsilon: Probability = 0.1
    initial_q: Finite = 0.0
    random_starts: bool = False

    def parts(self) -> list[Part]:
        return [q_episode]

    def tables(self, task: Task, rng: Generator) -> Tables:
        return {"q": np.full(task.shape, self.initial_q)}

    def _get_arguments(self, task: Task, tables: Tables) -> dict[str, object]:
        arrays, gamma = task.arrays, float(task.discount if self.gamma is None else self.gamma)
        if self.random_starts:
            starts = np.flatnonzero(task.ending == ONGOING).astype(np.uint32)
            arrays = arrays._replace(starts=make_read_only(starts), start_odds=make_read_only(np.ones(len(starts))))
        return {"task": arrays, "gamma": gamma}

    def _check_tables(self, tables: Tables) -> None:
        if "q" in tables:  # a subclass may name its tables otherwise
            check_array("q", tables["q"], copy=None)
