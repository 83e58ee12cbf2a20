"""The exercises on paper A: reference solutions, test cases and common mistakes. This file contains the answers."""

import numpy as np

from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport.course.checker import Exercise
from rlsupport.course.draws import Case, Draw
from rlsupport.temperature.actor import boltzmann
from rlsupport.temperature.equations import log_slope


def advance_stage(stage: int, cell: int, waypoints: list[int]) -> int:
    return stage + 1 if stage < len(waypoints) and cell == waypoints[stage] else stage


def draw_stage_case(draw: Draw) -> Case:
    cells = draw.rng.permutation(10 if draw.is_round else 100)[: draw.size].tolist()  # the last is not a waypoint
    stage = draw.whole(0, draw.size - 1)
    entered_index = draw.whole(0, draw.size - 1) if draw.whole(0, 2) else stage
    return stage, cells[entered_index], cells[:-1]


def draw_softmax_case(draw: Draw) -> Case:
    """Half of the temperatures are low enough to overflow an unshifted exponential."""
    return draw.numbers(draw.size), draw.positive() / 1000 ** draw.whole(0, 1)


def compute_log_slopes(q: FloatArray, temperature: float) -> FloatArray:
    policy = boltzmann(q, temperature)
    return np.array([log_slope(q, policy, temperature, action) for action in range(len(q))])


def step_temperature(temperature: float, slopes: FloatArray | float, gradient: float, floor: float = 0.01) -> float:
    return max(temperature + gradient / np.abs(slopes).sum(), floor)


def draw_temperature_step_case(draw: Draw) -> Case:
    """The slopes sum to 0, and about half of the steps end below the floor."""
    free_slopes = np.append(draw.whole(1, 8), draw.whole(-8, 8, draw.size - 1)) / 2.0 ** draw.whole(0, 6)
    slopes = draw.rng.permutation(np.append(free_slopes, -free_slopes.sum()))
    temperature = draw.positive() + 0.01
    return temperature, slopes, (draw.numbers() - temperature) * np.abs(slopes).sum()


def compute_credits(length: int, reward: float, decay: float) -> FloatArray:
    return reward * decay ** np.arange(length)[::-1]


def draw_episodes_case(draw: Draw) -> Case:
    """At least one episode succeeds, and some successes end exactly at the cap."""
    cap = 3 * 10 ** draw.whole(0, 3)
    success = draw.rng.permutation(np.append(True, draw.share(draw.size - 1) > 0.4))
    success_steps = np.minimum(draw.whole(1, cap + cap // 3, draw.size), cap)
    return np.where(success, success_steps, cap), success


def imitate_counts(policy: FloatArray, counts: IntArray, rate: float) -> FloatArray:
    return policy + rate * (counts / counts.sum() - policy)


def draw_imitation_case(draw: Draw) -> Case:
    weights = np.append(draw.share(draw.size), 1)
    counts = np.append(draw.whole(0, 4, draw.size), draw.whole(1, 9))
    return draw.rng.permutation(weights) / weights.sum(), draw.rng.permutation(counts).astype(float), draw.share()


EXERCISES = {
    "next_stage": Exercise(
        right=advance_stage,
        case=draw_stage_case,
        mistakes={
            "any waypoint advances your stage, but only the next one in order should.": (
                lambda stage, cell, waypoints: stage + (cell in waypoints)
            ),
            "a waypoint out of turn should do nothing.": (
                lambda stage, cell, waypoints: waypoints.index(cell) + 1 if cell in waypoints else stage
            ),
        },
    ),
    "softmax": Exercise(
        right=boltzmann,
        case=draw_softmax_case,
        mistakes={
            "the sign is flipped, so the worst action is the likeliest.": (
                lambda q, temperature: boltzmann(-q, temperature)
            ),
            "a higher T makes your choice sharper, but it should make it flatter.": (
                lambda q, temperature: boltzmann(q, 1 / temperature)
            ),
            "the temperature has no effect.": lambda q, temperature: boltzmann(q, 1),
            "the probabilities do not sum to 1.": lambda q, temperature: np.exp((q - q.max()) / temperature),
        },
    ),
    "log_slopes": Exercise(
        right=compute_log_slopes,
        case=lambda draw: (draw.numbers(draw.size), draw.positive()),
        mistakes={
            "the sign is flipped. Should heating make the best action more likely?": (
                lambda q, temperature: -compute_log_slopes(q, temperature)
            ),
            "a factor 1/T^2 is missing. What is the derivative of q/T?": (
                lambda q, temperature: compute_log_slopes(q, temperature) * temperature**2
            ),
            "the power of T is off by one. What is the derivative of q/T?": (
                lambda q, temperature: compute_log_slopes(q, temperature) * temperature
            ),
            "your mean of q treats all actions alike, but the policy does not.": (
                lambda q, temperature: (q.mean() - q) / temperature**2
            ),
            "that is the slope of P, not of ln P.": (
                lambda q, temperature: compute_log_slopes(q, temperature) * boltzmann(q, temperature)
            ),
        },
    ),
    "next_temperature": Exercise(
        right=step_temperature,
        case=draw_temperature_step_case,
        mistakes={
            "the slopes always sum to 0, so add up their absolute values.": (
                lambda temperature, slopes, gradient: step_temperature(temperature, slopes.sum(), gradient)
            ),
            "the sign is flipped: the step should increase the likelihood.": (
                lambda temperature, slopes, gradient: step_temperature(temperature, slopes, -gradient)
            ),
            "T can go below the floor.": (
                lambda temperature, slopes, gradient: step_temperature(temperature, slopes, gradient, floor=-np.inf)
            ),
            "the step size is missing.": (
                lambda temperature, slopes, gradient: step_temperature(temperature, 1, gradient)
            ),
            "steep cells should get the smallest steps.": (
                lambda temperature, slopes, gradient: step_temperature(temperature, 1, gradient * np.abs(slopes).sum())
            ),
        },
    ),
    "credits": Exercise(
        right=compute_credits,
        case=lambda draw: (draw.size**2 // 2 + 1, draw.positive(), draw.share() or 1.0),
        mistakes={
            "the first step gets the most, but credit flows back from the goal.": (
                lambda length, reward, decay: compute_credits(length, reward, decay)[::-1]
            ),
            "even the last step is discounted, but it should get f0.": (
                lambda length, reward, decay: compute_credits(length, reward * decay, decay)
            ),
            "the credit does not decay.": lambda length, reward, decay: np.full(length, reward),
        },
    ),
    "steps_to_success": Exercise(
        right=lambda steps, success: steps[success].mean(),
        case=draw_episodes_case,
        mistakes={
            "the time-outs are in your mean, but they never reached success.": lambda steps, success: steps.mean(),
            "you divide by all episodes, not by the successful ones.": lambda steps, success: (steps * success).mean(),
        },
    ),
    "imitated": Exercise(
        right=imitate_counts,
        case=draw_imitation_case,
        mistakes={
            "the counts need turning into frequencies.": lambda policy, counts, rate: policy + rate * (counts - policy),
            "the old policy must give way, or the sum exceeds 1.": (
                lambda policy, counts, rate: policy + rate * counts / counts.sum()
            ),
            "the rate is on the wrong term.": lambda policy, counts, rate: imitate_counts(policy, counts, 1 - rate),
            "the sign is flipped: you move away from the episode.": (
                lambda policy, counts, rate: imitate_counts(policy, counts, -rate)
            ),
        },
    ),
}
