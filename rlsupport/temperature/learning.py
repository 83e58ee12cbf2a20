"""Temperature learning: count a batch of episodes, then ascend the likelihood (eqs. A6-A10)."""

import numpy as np

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport.runs import Outcome
from rlsupport.temperature.equations import (
    boltzmann,
    choice_share,
    failure_share,
    step_size,
    temperature_gradient,
    temperature_update,
)

SUCCEEDED, FAILED = 0, 1  # the paper's g and u


@compiled
def count_steps(episode: Outcome, trajectory: IntArray, counts: IntArray, totals: IntArray) -> None:
    outcome = SUCCEEDED if episode.success else FAILED
    totals[outcome] += episode.length
    for cell, action in trajectory[: episode.length]:
        counts[cell, outcome, action] += 1


@compiled
def learn_temperatures(
    episode: Outcome,
    q: FloatArray,
    temperature: FloatArray,
    policy: FloatArray,
    counts: IntArray,
    totals: IntArray,
    batch: int,
    floor: float,
    ceiling: float,
) -> None:
    if episode.number % batch == 0 and totals[SUCCEEDED] > 0:
        shares = np.empty(counts[0].shape)
        for cell in range(len(q)):
            eta = step_size(q[cell], policy[cell], temperature[cell]) if counts[cell].sum() > 0 else 0  # eq. A10
            if eta > 0:
                old, failure = temperature[cell], estimate_shares(counts[cell], totals, shares)  # A8, A9
                gradient = temperature_gradient(
                    q[cell], policy[cell], old, shares[SUCCEEDED], shares[FAILED], failure
                )  # A7
                temperature[cell] = temperature_update(old, eta, gradient, floor, ceiling)  # A6
                if temperature[cell] != old:
                    boltzmann(q[cell], temperature[cell], policy[cell])  # A1


@compiled
def clear_counts(episode: Outcome, counts: IntArray, totals: IntArray, batch: int) -> None:
    if episode.number % batch == 0:
        counts.fill(0)
        totals.fill(0)


@compiled
def estimate_shares(counts: IntArray, totals: IntArray, shares: FloatArray) -> float:
    """From one cell's counts, fill shares[outcome, action] by eq. A8, and return eq. A9's P(u)."""
    for outcome in range(2):
        for action in range(counts.shape[1]):
            shares[outcome, action] = choice_share(counts[outcome, action], totals[outcome])
    return failure_share(totals[SUCCEEDED], totals[FAILED])


@compiled
def update_policy(episode: Outcome | None, q: FloatArray, temperature: FloatArray, policy: FloatArray) -> None:
    """Recompute every cell's policy."""
    for cell in range(len(q)):
        boltzmann(q[cell], temperature[cell], policy[cell])


def check_temperature_bounds(temperature: float, floor: float, ceiling: float) -> None:
    if not floor <= temperature <= ceiling:
        raise ValueError(f"temperature must lie between floor={floor} and ceiling={ceiling}, not {temperature}")
