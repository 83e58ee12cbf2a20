"""Both papers in one agent: eq. A1 over a transferred Q, with a temperature learned for each cell."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from rlsupport._compiler.decorators import compiled
from rlsupport._compiler.linking import replace_callees
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import Count, Positive
from rlsupport.beyond.replay import ReplayTransfer, replay_backward
from rlsupport.learner import Part, Tables
from rlsupport.runs import Outcome
from rlsupport.tasks.moves import pick
from rlsupport.tasks.task import Task
from rlsupport.temperature.actor import Actor, create_actor_tables, sample_episode
from rlsupport.temperature.equations import boltzmann
from rlsupport.temperature.learning import check_temperature_bounds, clear_counts, count_steps, learn_temperatures
from rlsupport.transfer.receiving import transfer_episode


@compiled
def count_cheap_as_success(
    episode: Outcome,
    trajectory: IntArray,
    counts: IntArray,
    totals: np.ndarray,
    recent_costs: FloatArray,
    batch: int,
    rate: float,
) -> None:
    """Count as paper A does, where a success is an episode no costlier than the recent median."""
    recent_costs[episode.number % batch] = episode.cost
    is_cheap = episode.success and 2 * (recent_costs < episode.cost).sum() < min(episode.number, batch)
    count_steps(Outcome(episode.number, episode.length, bool(is_cheap), episode.cost), trajectory, counts, totals)
    if episode.number % batch == 0:
        totals /= rate  # eq. A8 divides by these, so this multiplies the step


@compiled
def choose_by_boltzmann(values: FloatArray, temperature: float, draw: float) -> int:
    policy = np.empty(len(values))
    boltzmann(values, temperature, policy)
    return pick(policy, draw)


@compiled
def update_visited_policy(
    episode: Outcome, q: FloatArray, temperature: FloatArray, policy: FloatArray, trajectory: IntArray
) -> None:
    for cell, _ in trajectory[: episode.length]:
        boltzmann(q[cell], temperature[cell], policy[cell])


tempered_episode = replace_callees(transfer_episode, {"epsilon_greedy": choose_by_boltzmann})


@dataclass(frozen=True, eq=False)
class TemperedTransfer(Actor):
    """Eq. A1 over a transferred table.

    Parameters
    ----------
    transferred : array-like of shape (n_observations, n_actions)
        The Q-values to transfer.
    learn_q : bool, default=False
        Learn Q as `ReplayTransfer` does. Otherwise it stays as transferred, as in paper B.
    learn_temperature : bool, default=True
        Whether each cell learns its T.
    temperature : float, default=0.6
        The initial T, in the units of Q.
    rate : float, default=1.0
        A factor on eq. A10's step.
    floor : float, default=0.1
        The lower bound on a learned T.
    ceiling : float, default=10.0
        The upper bound on a learned T.
    batch : int, default=5
        The number of episodes between updates of T.
    """

    transferred: FloatArray = field(repr=False)
    _: KW_ONLY
    learn_q: bool = False
    learn_temperature: bool = True
    temperature: Positive = 0.6
    rate: Positive = 1.0
    floor: Positive = 0.1
    ceiling: Positive = 10.0
    batch: Count = 5

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.learn_temperature:
            check_temperature_bounds(self.temperature, self.floor, self.ceiling)

    def parts(self) -> list[Part]:
        acting: list[Part] = (
            [tempered_episode, replay_backward, update_visited_policy] if self.learn_q else [sample_episode]
        )
        return acting + [count_cheap_as_success, learn_temperatures, clear_counts] * self.learn_temperature

    def tables(self, task: Task, rng: np.random.Generator) -> Tables:
        tables = create_actor_tables(task, self.temperature) | ReplayTransfer(self.transferred).tables(task, rng)
        return tables | {"totals": np.zeros(2), "recent_costs": np.full(self.batch, np.inf)}

    def _get_arguments(self, task: Task, tables: Tables) -> dict[str, object]:
        return {"task": task.arrays, "exploration": tables["temperature"], "alpha": 1.0, "gamma": float(task.discount)}

    def _check_tables(self, tables: Tables) -> None:
        super()._check_tables(tables)
        if len(tables["recent_costs"]) != self.batch:
            raise ValueError(f"the agent was started with batch={len(tables['recent_costs'])}, not {self.batch}")
