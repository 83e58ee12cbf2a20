"""Lab B's steps: the package's implementation of each, with the stub's signature, and its test cases."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rlsupport._utils.arrays import FloatArray
from rlsupport.course.checker import Exercise
from rlsupport.course.draws import Case, Draw
from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.task import Task
from rlsupport.transfer.dictionary import Dictionary, patches
from rlsupport.transfer.equations import soft_threshold
from rlsupport.transfer.lasso import sparse_code
from rlsupport.transfer.q_learning import epsilon_greedy, q_episode


def run_episode(task: Task, q: FloatArray, alpha: float, epsilon: float, rng: Generator) -> tuple[object, ...]:
    length, _, cost, *_ = q_episode(task.arrays, rng, task.cap, q, alpha, task.discount, epsilon)
    return q, length, cost


def extract_patches(costs: FloatArray, padding: float = -10) -> FloatArray:
    maze = CostMaze(costs)
    return patches(maze, padding / maze.unit) * maze.unit


def update_weights(residuals: FloatArray, atom: FloatArray, weights: FloatArray, lam: float) -> FloatArray:
    return np.array([soft_threshold(correlation, lam) for correlation in (residuals @ atom + weights).tolist()])


def solve_lasso(signals: FloatArray, atoms: FloatArray, lam: float, sweeps: int = 100) -> FloatArray:
    """Run coordinate descent. From 100 sweeps on, return the exact solution to which it converges."""
    if sweeps >= 100:
        return sparse_code(signals, atoms, lam)
    codes = np.zeros((len(signals), len(atoms)))
    for _, index in np.ndindex(sweeps, len(atoms)):
        codes[:, index] = update_weights(signals - codes @ atoms, atoms[index], codes[:, index], lam)
    return codes


def mix_values(codes: FloatArray, atom_q: FloatArray) -> FloatArray:
    return Dictionary(atom_q, atom_q).mix(codes)  # mix does not read the patches


def transfer_values(
    source_costs: list[FloatArray], source_tables: list[FloatArray], target_costs: FloatArray, lam: float
) -> FloatArray:
    dictionary = Dictionary(np.vstack([extract_patches(costs) for costs in source_costs]), np.vstack(source_tables))
    return dictionary.mix(dictionary.code(extract_patches(target_costs), lam))


def draw_costs(draw: Draw) -> FloatArray:
    shape = draw.rng.permutation([draw.whole(1, draw.size), draw.whole(2, draw.size + 1)])
    return draw.rng.uniform(0, 10, tuple(shape)).round(2)


def draw_choice_case(draw: Draw) -> Case:
    """The uniform number is exactly 0 in some cases."""
    return draw.numbers(draw.size), draw.share(), draw.rng.random() * (draw.share() > 0)


def draw_episode_case(draw: Draw) -> Case:
    task = replace(CostMaze(draw_costs(draw)).task(cap=draw.whole(16, 30)), discount=draw.whole(5, 9) / 10)
    return task, draw.rng.normal(0, 9, task.shape), draw.rng.random(), draw.share(), draw.rng


def draw_weights_case(draw: Draw) -> Case:
    return draw.numbers(draw.size, 3), draw.rng.permutation([0.6, -0.8, 0]), draw.numbers(draw.size), draw.positive()


def draw_lasso_case(draw: Draw) -> Case:
    """The atoms are strongly correlated, as patches are. Some cases omit `sweeps`, to test its default."""
    atom_count = draw.size // 2 + 1
    atoms = np.eye(atom_count, atom_count + 1) + 0.4 + 0.2 * draw.share(atom_count, atom_count + 1)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    sweeps = [] if atom_count <= 2 and not draw.is_round else [(1, 2, 3, 200)[draw.whole(0, 3)]]
    return draw.numbers(draw.whole(1, 4), atom_count + 1), atoms, draw.positive() / 4, *sweeps


def draw_mix_case(draw: Draw) -> Case:
    return draw.numbers(draw.whole(1, 5), draw.size) / 10, draw.numbers(draw.size, 4)


def draw_transfer_case(draw: Draw) -> Case:
    source_costs = [draw_costs(draw) for _ in range(draw.whole(1, 3))]
    source_tables = [draw.numbers(costs.size, 4) for costs in source_costs]
    return source_costs, source_tables, draw_costs(draw), draw.whole(1, 8) ** 2


STEPS = {
    "choose": Exercise(epsilon_greedy, draw_choice_case, strict=True),
    "q_episode": Exercise(run_episode, draw_episode_case, trials=40),  # not strict, since it updates q in place
    "patches": Exercise(
        extract_patches,
        lambda draw: (draw_costs(draw),),
        mistakes={
            "the paper's costs are negative.": lambda costs: -extract_patches(costs),
            "cells beyond the edge should be black, which is -10.": lambda costs: extract_patches(costs, padding=0),
        },
        trials=40,
        strict=True,
    ),
    "best_weights": Exercise(update_weights, draw_weights_case, strict=True),
    "lasso": Exercise(solve_lasso, draw_lasso_case, trials=40, strict=True),
    "mix": Exercise(
        mix_values,
        draw_mix_case,
        mistakes={
            "a code whose sum is negative still gives advice.": (
                lambda codes, atom_q: mix_values(codes * (codes.sum(axis=1, keepdims=True) > 0), atom_q)
            )
        },
        strict=True,
    ),
    "transfer": Exercise(transfer_values, draw_transfer_case, trials=24, strict=True),
}
