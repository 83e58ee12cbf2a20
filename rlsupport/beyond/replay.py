"""Learning from a transferred table, with each episode replayed from its end."""

from dataclasses import dataclass

from rlsupport._compiler.decorators import compiled
from rlsupport._compiler.reductions import largest
from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray
from rlsupport._utils.validation import Rate
from rlsupport.learner import Part
from rlsupport.runs import Outcome
from rlsupport.transfer.equations import q_update
from rlsupport.transfer.receiving import Transfer, transfer_episode


@compiled
def replay_backward(
    episode: Outcome,
    q: FloatArray,
    overwritten: BoolArray,
    trajectory: IntArray,
    rewards: FloatArray,
    alpha: float,
    gamma: float,
) -> None:
    """Eq. B1 again for each step, latest first, so that values propagate along the whole route."""
    for t in range(episode.length - 2, -1, -1):
        cell, action = trajectory[t]
        if not overwritten[cell]:
            q[cell, action] = q_update(
                q[cell, action], rewards[t], largest(q[trajectory[t + 1, 0]]), False, alpha, gamma
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class ReplayTransfer(Transfer):
    """First-visit transfer with backward replay. It takes Transfer's settings, with two other defaults.

    Parameters
    ----------
    overwrite : bool, default=False
        Transfer at every visit. It is off so that the agent learns.
    alpha : float, default=1.0
        The learning rate. 1 suits a maze without chance.
    """

    overwrite: bool = False
    alpha: Rate = 1.0

    def parts(self) -> list[Part]:
        return [transfer_episode, replay_backward]
