"""Eq. A10 with other thresholds on its denominator, as replacements for `equations.step_size`."""

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray
from rlsupport.temperature.equations import log_slope


@compiled
def compute_step_size(q: FloatArray, policy: FloatArray, temperature: float, threshold: float) -> float:
    """Eq. A10: eta, or 0 if its denominator is below `threshold`."""
    sensitivity = 0.0
    for action in range(len(q)):
        sensitivity += abs(policy[action] * log_slope(q, policy, temperature, action))
    return 1 / sensitivity if sensitivity >= threshold else 0.0


@compiled
def compute_minimal_step_size(q: FloatArray, policy: FloatArray, temperature: float) -> float:
    """Eq. A10 with a threshold that only prevents overflow."""
    return compute_step_size(q, policy, temperature, 1e-60)


@compiled
def compute_strict_step_size(q: FloatArray, policy: FloatArray, temperature: float) -> float:
    """Eq. A10 with a threshold that also skips nearly uniform and nearly deterministic cells."""
    return compute_step_size(q, policy, temperature, 1e-3)


STEP_SIZE_BY_GUARD = {"minimal": compute_minimal_step_size, "strict": compute_strict_step_size}
