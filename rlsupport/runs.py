"""The results of training and of playing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray


class Outcome(NamedTuple):
    """What a learner's callbacks are told of the episode that has just finished."""

    number: int  # counted from 1, over all of the agent's training
    length: int
    success: bool
    cost: float


@dataclass(frozen=True, eq=False)
class Episode:
    """One episode, step by step.

    Parameters
    ----------
    states : ndarray of shape (n_steps + 1,)
        The task's state before each step, and the last state.
    observations : ndarray of shape (n_steps + 1,)
        What the agent observed in each of those states.
    actions : ndarray of shape (n_steps,)
        The action of each step.
    rewards : ndarray of shape (n_steps,)
        The reward of each step.
    cost : float
        The total cost.
    success : bool
        Whether the episode ended in success.
    """

    states: IntArray
    observations: IntArray
    actions: IntArray
    rewards: FloatArray
    cost: float
    success: bool


@dataclass(frozen=True, eq=False)
class Run:
    """The episodes that one call of `train` finished, timeouts included, and copies of the final tables.

    Parameters
    ----------
    steps : ndarray of shape (n_episodes,)
        Each episode's length.
    success : ndarray of shape (n_episodes,)
        Whether each episode ended in success.
    cost : ndarray of shape (n_episodes,)
        Each episode's total cost.
    q : ndarray of shape (n_observations, n_actions) or None
        The final table `q`, if the learner has one.
    temperature : ndarray of shape (n_observations,), default=None
        The final temperatures, for learners that choose by eq. A1.
    policy : ndarray of shape (n_observations, n_actions), default=None
        The final policy, for the same learners.
    total_reward : ndarray of shape (n_episodes,), default=None
        Each episode's undiscounted return. None if the learner's episode function does not report it.
    """

    steps: IntArray
    success: BoolArray
    cost: FloatArray
    q: FloatArray
    temperature: FloatArray | None = None
    policy: FloatArray | None = None
    total_reward: FloatArray | None = None

    @property
    def successes(self) -> int:
        """The number of successful episodes."""
        return int(self.success.sum())

    def tally(self, edges: ArrayLike) -> dict[str, IntArray]:
        """Total the episodes that ended between each pair of step counts.

        Parameters
        ----------
        edges : array-like of shape (n_bins + 1,)
            Increasing step counts, from the start of this run. A bin includes its upper edge.

        Returns
        -------
        dict of ndarray of shape (n_bins,)
            The keys are "episodes", "successes" and "steps_to_success", the steps in successful episodes.
        """
        ended = np.searchsorted(self.steps.cumsum(), edges, side="right")
        totals = {"successes": self.success, "steps_to_success": self.steps * self.success}
        return {"episodes": np.diff(ended)} | {
            name: np.diff(np.append(0, values.cumsum())[ended]) for name, values in totals.items()
        }
