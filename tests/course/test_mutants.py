"""The checker must reject every mutant of a solution whose results differ on independent inputs."""

import signal
import warnings
from copy import deepcopy
from functools import cache

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.course.checker import CORRECT, Exercise
from rlsupport.course.draws import Draw
from tests.course.answers import ANSWERS, define_answer, generate_mutants, get_exercise


def draw_size(rng):
    return int(rng.integers(2, 12))


def draw_values(rng, *shape):
    return rng.normal(rng.normal(0, 3), 2, shape or None) * rng.choice([0.01, 1, 50])


def draw_waypoint_task(rng):
    return rl.WaypointMaze(["S..", ".1.", "G.."]).task(cap=int(rng.integers(4, 40)))


def draw_trajectory(rng):
    return [(int(rng.integers(6)), int(rng.integers(4))) for _ in range(2 * draw_size(rng))]


def draw_atoms(rng, count):
    alike = np.eye(count, 9) + rng.uniform(0.2, 0.4, (count, 9))
    return alike / np.linalg.norm(alike, axis=1)[:, None]


def draw_cost_maze(rng):
    return rl.CostMaze.random(int(rng.integers(999)), (draw_size(rng), 4))


INPUTS = {  # drawn with none of the checker's code
    "next_stage": lambda rng: (
        int(rng.integers((n := draw_size(rng)) + 1)),
        int(rng.integers(13)),
        rng.permutation(13)[:n].tolist(),
    ),
    "softmax": lambda rng: (draw_values(rng, draw_size(rng)), rng.choice([0.01, 0.3, 7.0])),
    "log_slopes": lambda rng: (rng.normal(size=draw_size(rng)), rng.uniform(0.2, 9)),
    "next_temperature": lambda rng: (
        rng.uniform(0.01, 0.1),
        (s := rng.normal(size=draw_size(rng))) - s.mean(),
        draw_values(rng),
    ),
    "credits": lambda rng: (draw_size(rng) ** 2 - 3, rng.uniform(0, 5), rng.random()),
    "steps_to_success": lambda rng: (rng.integers(1, 999, 9), np.append(rng.random(8) < 0.5, True)),
    "learned_value": lambda rng: (
        draw_values(rng),
        draw_values(rng),
        draw_values(rng, 4),
        rng.random() < 0.3,
        rng.random(),
        rng.random(),
    ),
    "shrink": lambda rng: (draw_values(rng), abs(draw_values(rng))),
    "transferred_q": lambda rng: (draw_values(rng, n := draw_size(rng)), draw_values(rng, n, 4)),
    "imitated": lambda rng: (rng.dirichlet(np.ones(4)), rng.integers(1, 30, 4) * 1.0, rng.random()),
    "make_policy": lambda rng: (draw_values(rng, 6, draw_size(rng)), rng.uniform(0.01, 2, 6)),
    "play_episode": lambda rng: (draw_waypoint_task(rng), rng.dirichlet(np.ones(4), 9), rng),
    "count_choices": lambda rng: ([(draw_trajectory(rng), rng.random() < 0.5) for _ in range(draw_size(rng))], (7, 4)),
    "slope_table": lambda rng: (rng.normal(size=(6, 4)), rng.uniform(0.1, 3, 6)),
    "new_temperatures": lambda rng: (
        rng.normal(size=(6, 4)) * rng.integers(2, size=(6, 1)),
        rng.uniform(0.3, 2, 6),
        *rng.poisson(rng.choice([0.02, 0.3, 5]), (2, 6, 4)),
    ),
    "share_profit": lambda rng: (
        rng.normal(0, 3, (6, 4)),
        rng.uniform(0.5, 2.5, 6),
        draw_trajectory(rng),
        rng.random(),
        rng.random(),
    ),
    "train": lambda rng: (
        draw_waypoint_task(rng),
        int(rng.integers(50, 700)),
        rng.random(),
        rng.random() < 0.8,
        rng,
        2,
        4,
    ),
    "choose": lambda rng: (rng.integers(-2, 2, draw_size(rng)) * 1.5, rng.random(), rng.random()),
    "q_episode": lambda rng: (
        (t := draw_cost_maze(rng).task(cap=60)),
        rng.normal(size=t.shape),
        rng.random(),
        rng.random(),
        rng,
    ),
    "patches": lambda rng: (draw_cost_maze(rng).costs,),
    "best_weights": lambda rng: (
        draw_values(rng, 5, 9),
        draw_atoms(rng, 1)[0],
        draw_values(rng, 5),
        abs(draw_values(rng)),
    ),
    "lasso": lambda rng: (rng.normal(1, 2, (3, 9)), draw_atoms(rng, 3), rng.uniform(0.1, 2), int(rng.integers(1, 9))),
    "mix": lambda rng: (draw_values(rng, 5, 3) * rng.integers(2, size=(5, 3)), draw_values(rng, 3, 4)),
    "transfer": lambda rng: (
        [rng.uniform(0, 9, (3, 4))],
        [draw_values(rng, 12, 4)],
        draw_cost_maze(rng).costs,
        rng.uniform(1, 5),
    ),
}


@cache
def get_inputs(name):
    """An exercise that is not listed above gets its own kind of case, from seeds that the checker never uses."""
    if name in INPUTS:
        return [INPUTS[name](np.random.default_rng(seed)) for seed in range(min(get_exercise(name).trials, 100))]
    return [get_exercise(name).case(Draw(10**6 + seed)) for seed in range(get_exercise(name).trials)]


def compute_results(function, name):
    for case in get_inputs(name):
        try:
            result = function(*deepcopy(case))
            yield [np.array(part, dtype=float) for part in (result if isinstance(result, tuple) else [result])]
        except Exception:
            yield []


def has_different_result(name, mutant, right):
    for actual, expected in zip(compute_results(mutant, name), right):
        same = [a.shape == b.shape and np.allclose(a, b, 1e-5, 1e-8, equal_nan=True) for a, b in zip(actual, expected)]
        if len(actual) != len(expected) or not all(same):
            return True
    return False


class MutantTimeout(BaseException):
    """A mutant exceeded its CPU time limit, which counts as a rejection."""


def is_accepted(name, function):
    """Try a few cases one at a time first, since one failure rejects the mutant."""

    def raise_timeout(*_):
        raise MutantTimeout

    exercise, previous_handler = get_exercise(name), signal.signal(signal.SIGVTALRM, raise_timeout)
    signal.setitimer(signal.ITIMER_VIRTUAL, 5)
    try:
        singles = [
            Exercise(exercise.right, lambda _, k=k: exercise.case(Draw(k % exercise.trials)), {}, 1)
            for k in range(7, 20)
        ]
        return all(stage.judge(function)[0] == CORRECT for stage in [*singles, exercise._replace(mistakes={})])
    except MutantTimeout:
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)


@pytest.mark.parametrize("name", ANSWERS)
def test_check_rejects_every_mutant_with_different_results(name):
    with warnings.catch_warnings(action="ignore"):
        right = list(compute_results(define_answer(name), name))
        assert all(right) and get_exercise(name).judge(define_answer(name))[0] == CORRECT
        sources = sorted(set(generate_mutants(ANSWERS[name].source)))
        survivors = [source for source in sources if is_accepted(name, define_answer(name, source))]
        print(f"{name}: {len(sources)} mutants, {len(survivors)} accepted")
        assert len(survivors) < len(sources) / 4
        assert [source for source in survivors if has_different_result(name, define_answer(name, source), right)] == []
