"""Self-imitation: after an unusually short success, behave a little more like that episode."""

from dataclasses import dataclass

import numpy as np

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import Limit, Rate, check_probabilities
from rlsupport.learner import Learner, Part, Tables
from rlsupport.runs import Outcome
from rlsupport.tasks.task import Task
from rlsupport.temperature.actor import create_actor_tables, sample_episode


@compiled
def imitate(policy: FloatArray, choices: FloatArray, rate: float) -> None:
    """Move one cell's policy toward the frequencies with which the episode chose each action there.

    Parameters
    ----------
    policy : ndarray of shape (n_actions,)
        One cell's policy, which is updated in place.
    choices : ndarray of shape (n_actions,)
        How often the episode chose each action there. At least one is above 0.
    rate : float
        The share of the way to move, from 0 to 1.
    """
    for action in range(len(policy)):
        policy[action] += rate * (choices[action] / choices.sum() - policy[action])


@compiled
def imitate_if_short(
    episode: Outcome,
    policy: FloatArray,
    trajectory: IntArray,
    typical_length: FloatArray,
    rate: float,
    selectivity: float,
    tracking: float,
) -> None:
    if episode.success and episode.length <= selectivity * typical_length[0]:
        choices = np.zeros(policy.shape)
        for cell, action in trajectory[: episode.length]:
            choices[cell, action] += 1
        for cell in range(len(policy)):
            if choices[cell].sum() > 0:
                imitate(policy[cell], choices[cell], rate)
    typical_length[0] += tracking * (episode.length - typical_length[0])


@compiled
def restart_if_lost(episode: Outcome, policy: FloatArray, restart_counters: IntArray, patience: float) -> None:
    episodes, steps, long_streak = restart_counters  # since the last restart
    long_streak = long_streak + 1 if episode.length * episodes > 2 * steps else 0  # over twice the mean length
    restart_counters[0], restart_counters[1], restart_counters[2] = episodes + 1, steps + episode.length, long_streak
    if long_streak >= patience:
        policy[:], restart_counters[:] = 1 / policy.shape[1], 0


@dataclass(frozen=True, kw_only=True)
class SelfImitation(Learner):
    """Imitation of one's own short successes. Like paper A's learner, it is told only of success or failure.

    Its table `policy` may be edited, and its `q` follows from that.

    Parameters
    ----------
    rate : float, default=0.1
        How far a cell's policy moves toward the episode's choices.
    selectivity : float, default=0.9
        Imitate a success no longer than this share of the typical length.
    tracking : float, default=0.3
        How fast the typical length follows the latest episodes.
    patience : float, default=10
        Restart after this many episodes in a row of over twice the mean length. `math.inf` never restarts.
    """

    _derived_table = "q"

    rate: Rate = 0.1
    selectivity: Rate = 0.9
    tracking: Rate = 0.3
    patience: Limit = 10

    def parts(self) -> list[Part]:
        return [sample_episode, imitate_if_short, restart_if_lost]

    def tables(self, task: Task, rng: np.random.Generator) -> Tables:
        return create_actor_tables(task, 1.0) | {
            "typical_length": np.array([float(task.cap)]),
            "restart_counters": np.zeros(3, int),
        }

    def _check_tables(self, tables: Tables) -> None:
        check_probabilities("policy", tables["policy"])

    def _refresh_tables(self, tables: Tables) -> None:
        tables["q"][:] = np.log(np.maximum(tables["policy"], 1e-300))  # the q that gives this policy at T = 1
