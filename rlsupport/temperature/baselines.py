"""What paper A's method is compared with. Both see the cell alone and act by eq. A1."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import Count, Positive, Rate
from rlsupport.learner import Part, Tables
from rlsupport.runs import Outcome
from rlsupport.tasks.task import Task
from rlsupport.temperature.actor import Actor, create_actor_tables, sample_episode
from rlsupport.temperature.equations import boltzmann, outcome_weight
from rlsupport.temperature.exponential import exp
from rlsupport.temperature.learning import FAILED, SUCCEEDED, clear_counts, count_steps, estimate_shares


@compiled
def apply_gradient(q: FloatArray, temperature: float, policy: FloatArray, weights: FloatArray, rate: float) -> None:
    """Move one cell's q along the gradient of sum_a weights[a] ln P(a|s)."""
    total = weights.sum()
    for action in range(len(q)):
        q[action] += rate * (weights[action] - total * policy[action]) / temperature
    boltzmann(q, temperature, policy)


@compiled
def ascend_likelihood(
    episode: Outcome,
    q: FloatArray,
    temperature: FloatArray,
    policy: FloatArray,
    counts: IntArray,
    totals: IntArray,
    batch: int,
    rate: float,
) -> None:
    if episode.number % batch == 0 and totals[SUCCEEDED] > 0:
        shares, weights = np.empty(counts[0].shape), np.empty(q.shape[1])
        for cell in range(len(q)):
            if counts[cell].sum() > 0:
                failure = estimate_shares(counts[cell], totals, shares)
                for action in range(len(weights)):
                    weights[action] = outcome_weight(shares[SUCCEEDED, action], shares[FAILED, action], failure)
                apply_gradient(q[cell], temperature[cell], policy[cell], weights, rate)


@dataclass(frozen=True, kw_only=True)
class LikelihoodAscent(Actor):
    """Eq. A7's gradient taken for q instead of T: our reconstruction of the paper's reference 2.

    Parameters
    ----------
    rate : float, default=1.0
        The step size.
    batch : int, default=5
        The number of episodes between steps.
    """

    rate: Positive = 1.0
    batch: Count = 5

    def parts(self) -> list[Part]:
        return [sample_episode, count_steps, ascend_likelihood, clear_counts]

    def tables(self, task: Task, rng: Generator) -> Tables:
        return create_actor_tables(task, 0.3)


@compiled
def reinforce(
    episode: Outcome,
    q: FloatArray,
    temperature: FloatArray,
    policy: FloatArray,
    trajectory: IntArray,
    action_counts: FloatArray,
    baseline: FloatArray,
    rate: float,
    discount: float,
    baseline_rate: float,
) -> None:
    advantage = episode.success * exp(episode.length * math.log(discount)) - baseline[0]
    baseline[0] += baseline_rate * advantage
    if abs(advantage) > 1e-12:  # once every episode is the same there is nothing to learn
        for cell, action in trajectory[: episode.length]:
            action_counts[cell, action] += 1
        for cell, _ in trajectory[: episode.length]:
            if action_counts[cell].sum() > 0:
                apply_gradient(q[cell], temperature[cell], policy[cell], action_counts[cell], rate * advantage)
                action_counts[cell] = 0


@dataclass(frozen=True, kw_only=True)
class Reinforce(Actor):
    """Tabular REINFORCE at T = 1.

    Parameters
    ----------
    rate : float, default=1.0
        The step size.
    discount : float, default=1.0
        The return is `discount ** length` for a success, and 0 for a failure.
    baseline_rate : float, default=0.1
        How fast the baseline, a running mean of the return, follows each episode.
    """

    rate: Positive = 1.0
    discount: Rate = 1.0
    baseline_rate: Rate = 0.1

    def parts(self) -> list[Part]:
        return [sample_episode, reinforce]

    def tables(self, task: Task, rng: Generator) -> Tables:
        return create_actor_tables(task, 1.0) | {"action_counts": np.zeros(task.shape), "baseline": np.zeros(1)}
