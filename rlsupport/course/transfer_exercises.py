"""The exercises on paper B: reference solutions, test cases and common mistakes. This file contains the answers."""

import numpy as np

from rlsupport._utils.arrays import FloatArray
from rlsupport.course.checker import Exercise
from rlsupport.course.draws import Case, Draw
from rlsupport.transfer.equations import q_update, soft_threshold


def update_value(value: float, reward: float, next_q: FloatArray, ended: bool, alpha: float, gamma: float) -> float:
    return q_update(value, reward, next_q.max(), ended, alpha, gamma)


def ignore_discount(value: float, reward: float, next_q: FloatArray, ended: bool, alpha: float, _: float) -> float:
    return update_value(value, reward, next_q, ended, alpha, gamma=1.0)


def draw_update_case(draw: Draw) -> Case:
    return draw.numbers(), draw.numbers(), draw.numbers(draw.size), draw.share() > 0.6, draw.share(), draw.share()


def draw_code_case(draw: Draw) -> Case:
    code = draw.numbers(draw.size)
    if abs(code.sum()) < 1e-9:  # the solution divides by this sum
        code += draw.scale
    return code, draw.numbers(draw.size, draw.whole(2, 5))


EXERCISES = {
    "learned_value": Exercise(
        right=update_value,
        case=draw_update_case,
        mistakes={
            "you bootstrap at the goal, where nothing follows.": (
                lambda value, reward, next_q, ended, *rates: update_value(value, reward, next_q, False, *rates)
            ),
            "the discount is missing.": ignore_discount,
            "the sign is flipped: Q moves away from its target.": (
                lambda value, *arguments: 2 * value - update_value(value, *arguments)
            ),
            "you add the target, not the gap to it.": lambda value, *arguments: value + update_value(0.0, *arguments),
            "use the best action's value, not the mean.": (
                lambda value, reward, next_q, *arguments: q_update(value, reward, next_q.mean(), *arguments)
            ),
        },
    ),
    "shrink": Exercise(
        right=soft_threshold,
        case=lambda draw: (draw.numbers(), abs(draw.numbers())),
        mistakes={
            "that is a hard threshold: what survives must also shrink.": (
                lambda correlation, lam: correlation * (abs(correlation) > lam)
            ),
            "negative correlations lose their sign.": lambda correlation, lam: abs(soft_threshold(correlation, lam)),
            "negative correlations can earn a weight too.": lambda correlation, lam: max(correlation - lam, 0),
            "small correlations overshoot zero.": lambda correlation, lam: correlation - lam * np.sign(correlation),
            "the threshold is half of what eq. B3 gives.": (
                lambda correlation, lam: soft_threshold(correlation, lam / 2)
            ),
        },
    ),
    "transferred_q": Exercise(
        right=lambda code, atom_q: code @ atom_q / code.sum(),
        case=draw_code_case,
        mistakes={
            "the weights do not sum to 1, so Q grows with the code.": lambda code, atom_q: code @ atom_q,
            "a negative weight should keep its sign in the total.": (
                lambda code, atom_q: code @ atom_q / np.abs(code).sum()
            ),
            "every atom in use counts alike, whatever its weight.": lambda code, atom_q: atom_q[code != 0].mean(axis=0),
            "you mix across actions, not across atoms.": lambda code, atom_q: atom_q @ code / code.sum(),
        },
    ),
}
