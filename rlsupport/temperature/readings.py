"""Other ways to read paper A, and a control. `ProfitSharing` uses these only when a setting asks for them."""

import numpy as np

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport.runs import Outcome
from rlsupport.temperature.equations import boltzmann, gated
from rlsupport.temperature.exponential import exp


@compiled
def reward_by_reading(
    episode: Outcome,
    q: FloatArray,
    temperature: FloatArray,
    policy: FloatArray,
    shortest_trajectory: IntArray,
    shortest_length: IntArray,
    block: int,
    reward: float,
    decay: float,
    reading: tuple[bool, ...],
) -> None:
    """Eq. A11 with a choice of what the gate does, which visits earn credit, and whether the best episode is kept."""
    gate_stops, gate_skips, first_visit, last_exit, keep_best = reading
    if episode.number % block == 0:
        steps, first, last = (
            shortest_trajectory[: shortest_length[0]],
            np.full(q.shape, shortest_length[0]),
            np.zeros(len(q), np.int64),
        )
        for t, (cell, action) in enumerate(steps):
            first[cell, action], last[cell] = min(first[cell, action], t), t
        for t in range(len(steps) - 1, -1, -1):
            cell, action = steps[t]
            is_gated = t < len(steps) - 1 and gated(policy[cell, action], temperature[cell])
            if is_gated and gate_stops:
                break
            if not (is_gated and gate_skips or first_visit and t > first[cell, action] or last_exit and t < last[cell]):
                q[cell, action] += reward
            reward *= decay
        for cell, _ in steps:
            boltzmann(q[cell], temperature[cell], policy[cell])
        shortest_length[0] *= keep_best


@compiled
def anneal_temperatures(
    episode: Outcome, q: FloatArray, temperature: FloatArray, policy: FloatArray, cooling: float, floor: float
) -> None:
    """Lower every temperature exponentially with the number of steps."""
    for cell in range(len(q)):
        if temperature[cell] > floor:
            temperature[cell] = max(temperature[cell] * exp(-episode.length / cooling), floor)
            boltzmann(q[cell], temperature[cell], policy[cell])
