"""Paper A's learner."""

from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np
from numpy.random import Generator

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import Count, Limit, NonNegative, Positive, Probability
from rlsupport.learner import Part, Tables
from rlsupport.runs import Outcome
from rlsupport.tasks.task import Task
from rlsupport.temperature.actor import Actor, create_actor_tables, sample_episode
from rlsupport.temperature.equations import boltzmann, share_profit
from rlsupport.temperature.learning import check_temperature_bounds, clear_counts, count_steps, learn_temperatures
from rlsupport.temperature.readings import anneal_temperatures, reward_by_reading


@compiled
def keep_shortest(
    episode: Outcome, trajectory: IntArray, shortest_trajectory: IntArray, shortest_length: IntArray
) -> None:
    if episode.success and (shortest_length[0] == 0 or episode.length < shortest_length[0]):
        shortest_length[0] = episode.length
        for t in range(episode.length):
            shortest_trajectory[t, 0], shortest_trajectory[t, 1] = trajectory[t]


@compiled
def reward_shortest(
    episode: Outcome,
    q: FloatArray,
    temperature: FloatArray,
    policy: FloatArray,
    shortest_trajectory: IntArray,
    shortest_length: IntArray,
    block: int,
    reward: float,
    decay: float,
) -> None:
    if episode.number % block == 0:
        steps = shortest_trajectory[: shortest_length[0]]
        share_profit(q, policy, temperature, steps, reward, decay)  # A11
        for cell, _ in steps:
            boltzmann(q[cell], temperature[cell], policy[cell])  # A1
        shortest_length[0] = 0


@dataclass(frozen=True, kw_only=True)
class ProfitSharing(Actor):
    """Profit Sharing (eq. A11), with or without temperature learning (eqs. A6-A10).

    The settings from `floor` on are readings of what the paper leaves open.

    Parameters
    ----------
    decay : float, default=1.0
        R, from 0 to 1: the factor by which credit shrinks with each step back from the goal.
    learn_temperature : bool, default=True
        Whether each cell learns its T.
    temperature : float, default=0.3
        The initial T.
    reward : float, default=0.1
        f_0, the credit of an episode's last step.
    batch : int, default=5
        M, the number of episodes between updates of T.
    block : int, default=50
        The number of episodes between rounds of Profit Sharing.
    floor : float, default=0.01
        The lower bound on a learned T.
    ceiling : float, default=inf
        The upper bound on a learned T.
    gate : {"stops", "skips", "off"}, default="stops"
        Whether eq. A11's condition stops the credit, skips that one step, or is ignored.
    credit : {"every visit", "first visit", "last exit"}, default="every visit"
        Which steps earn credit: all, the first use of each action in a cell, or the last step out of each cell.
    keep_counts : bool, default=False
        Count all episodes so far, and not only this batch.
    keep_best : bool, default=False
        Reward the shortest success so far, and not only this block's.
    initial_spread : float, default=0.0
        q starts uniform between 0 and this.
    cooling : float, default=inf
        For a control without temperature learning: the steps in which every T falls by a factor e, down to `floor`.
    """

    _learns_between_episodes = True

    decay: Probability = 1.0
    learn_temperature: bool = True
    temperature: Positive = 0.3
    reward: Positive = 0.1
    batch: Count = 5
    block: Count = 50
    floor: Positive = 0.01
    ceiling: Limit = inf
    gate: Literal["stops", "skips", "off"] = "stops"
    credit: Literal["every visit", "first visit", "last exit"] = "every visit"
    keep_counts: bool = False
    keep_best: bool = False
    initial_spread: NonNegative = 0.0
    cooling: Limit = inf

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.learn_temperature:
            check_temperature_bounds(self.temperature, self.floor, self.ceiling)
        if self.learn_temperature and self.cooling < inf:
            raise ValueError("cooling replaces temperature learning, so it needs learn_temperature=False")

    def parts(self) -> list[Part]:
        parts: list[Part] = [sample_episode]
        if self.learn_temperature:
            parts += [count_steps, learn_temperatures]
            parts += [] if self.keep_counts else [clear_counts]
        as_printed = (self.gate, self.credit, self.keep_best) == ("stops", "every visit", False)
        parts += [keep_shortest, reward_shortest if as_printed else reward_by_reading]
        return [*parts, anneal_temperatures] if self.cooling < inf else parts

    def tables(self, task: Task, rng: Generator) -> Tables:
        return create_actor_tables(task, self.temperature) | {
            "q": self.initial_spread * rng.random(task.shape),
            "shortest_trajectory": np.zeros((task.cap, 2), int),  # of the block's successes
            "shortest_length": np.zeros(1, int),  # its length, 0 until there is one
        }

    def _get_arguments(self, task: Task, tables: Tables) -> dict[str, object]:
        choices = self.gate == "stops", self.gate == "skips", self.credit == "first visit", self.credit == "last exit"
        return {"task": task.arrays, "reading": (*choices, self.keep_best)}

    def _check_tables(self, tables: Tables) -> None:
        super()._check_tables(tables)
        steps = tables["shortest_trajectory"][: tables["shortest_length"][0]]
        if ((steps < 0) | (steps >= tables["q"].shape)).any():
            raise ValueError("shortest_trajectory must hold the task's cells and actions")
