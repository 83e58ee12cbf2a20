"""Paper A's claims. Each criterion names a range, and the function that measures its effect or its control."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import product

from rlsupport.experiments.temperature import measures
from rlsupport.experiments.temperature.runs import TASKS
from rlsupport.experiments.temperature.settings import TemperatureExperiment
from rlsupport.study.claims import MORE, MUCH_LESS, MUCH_MORE, SAME, Claim, Criterion
from rlsupport.study.effects import Effect

type Tests = Mapping[str, tuple[Criterion, Callable[[TemperatureExperiment, bool], Effect]]]

STATEMENTS = {  # the first sentence is the short form
    "TA1": "Steps to success drop early. With temperature learning they fall by about step 10,000, at every R, "
    "because temperatures fall and make moves toward the goal more likely",
    "TA2": "No gain at R = 0.7. Temperature learning then does no better than Profit Sharing alone, "
    "because failures raise the temperatures",
    "TA3": "Large gains at R = 0.9 and 1. Temperature learning then gives considerably more successes, "
    "because temperatures can rise",
    "TA4": "The route through both waypoints cools. After 400,000 steps at R = 1, its temperatures have fallen",
    "TA5": "Q-learning cannot solve two waypoints. The task is not Markov in the cell that the agent sees",
    "TA6": "Temperature learning escapes detours. A large R traps Profit Sharing in them, "
    "and the agent escapes because temperatures rise",
    "TA7": "Learning T should beat learning q. The authors expect it to be faster than earlier work that climbs "
    "the same likelihood in q, whose updates they say shrink as the agent moves more randomly",
}
OBSERVATIONS: dict[str, Tests] = {
    "TA1": {
        f"steps to success, TL / PS, R = {decay}": (MUCH_LESS, partial(measures.measure_early_steps, decay=decay))
        for decay in (0.7, 0.9, 1.0)
    },
    "TA2": {  # the control is the gain at R = 1
        f"successes, TL / PS, {task}, R = 0.7": (
            SAME,
            lambda settings, control, task=task: measures.measure_gain(settings, False, task, 1.0 if control else 0.7),
        )
        for task in TASKS
    },
    "TA3": {
        f"successes, TL / PS, {task}, R = {decay}": (MUCH_MORE, partial(measures.measure_gain, task=task, decay=decay))
        for task, decay in product(TASKS, (0.9, 1.0))
    },
    "TA4": {
        "T on the route / initial T": (MUCH_LESS, lambda *arguments: measures.measure_route(*arguments)[0]),
        "T on the route / off it": (MUCH_LESS, lambda *arguments: measures.measure_route(*arguments)[1]),
    },
    "TA5": {  # the control sees the stage
        f"solved, seeing the cell, Q from {initial_q}": (
            Criterion(high=0.1),
            partial(measures.measure_q_learning, sees_stage=False, initial_q=initial_q),
        )
        for initial_q in (0, 1)
    },
    "TA6": {
        f"stuck, {contrast}, {task}": (Criterion(high=0), partial(measures.measure_stuck, task=task, conditions=pair))
        for task in TASKS
        for contrast, pair in {
            "R = 0.7 less R = 1": (("PS", 0.7), ("PS", 1.0)),
            "TL less PS": (("PS+TL", 1.0), ("PS", 1.0)),
        }.items()
    },
}
EXPLANATIONS: dict[str, Tests] = {
    "TA1": {
        "cells that cooled / heated": (MUCH_MORE, measures.measure_early_cooling),
        "steps to success, TL / no cooling": (
            MUCH_LESS,
            partial(measures.measure_early_steps, decay=1.0, baseline="no cooling"),
        ),
    },
    "TA2": {
        "share of runs whose mean T rose": (Criterion(low=0.5), measures.measure_heating),
        "successes, no heating / TL": (
            MUCH_MORE,
            partial(measures.measure_gain, task="1wp", decay=0.7, methods=("no heating", "PS+TL")),
        ),
    },
    "TA3": {
        f"successes, TL / no heating, 1wp, R = {decay}": (
            MORE,
            partial(measures.measure_gain, task="1wp", decay=decay, methods=("PS+TL", "no heating")),
        )
        for decay in (0.9, 1.0)
    },
    "TA5": {
        f"solved, seeing the stage too, Q from {initial_q}": (
            Criterion(low=0.9),
            partial(measures.measure_q_learning, sees_stage=True, initial_q=initial_q),
        )
        for initial_q in (0, 1)
    },
    "TA6": {
        "stuck, TL less no heating, 1wp": (
            Criterion(high=0),
            partial(measures.measure_stuck, task="1wp", conditions=(("PS+TL", 1.0), ("no heating", 1.0))),
        )
    },
}
CHECKS: dict[str, Tests] = {  # our own checks, which affect no verdict
    "TA7": {
        f"successes, PS+TL / ascent in q, {task}": (
            MORE,
            partial(measures.measure_gain, task=task, decay=1.0, methods=("PS+TL", "ascent in q")),
        )
        for task in TASKS
    },
}
TESTS = {
    claim_id: {
        name: test for part in (OBSERVATIONS, EXPLANATIONS, CHECKS) for name, test in part.get(claim_id, {}).items()
    }
    for claim_id in STATEMENTS
}
CLAIMS = {
    claim_id: Claim(
        claim_id,
        statement,
        {name: criterion for name, (criterion, _) in TESTS[claim_id].items()},
        observation="hope" if claim_id == "TA7" else list(OBSERVATIONS[claim_id]),
        explanation="remark" if claim_id == "TA7" else list(EXPLANATIONS.get(claim_id, ())),
    )
    for claim_id, statement in STATEMENTS.items()
}


def measure_claim(settings: TemperatureExperiment, claim_id: str) -> dict[str, Effect]:
    """Measure the effect of each of a claim's criteria.

    Parameters
    ----------
    settings : TemperatureExperiment
        The maze, reading, run lengths and seeds. `decays` has no effect, since each claim names its values of R.
    claim_id : str
        A key of `CLAIMS`, from "TA1" to "TA7".

    Returns
    -------
    dict of str to Effect
        The effects by criterion name, for `Claim.judge`.
    """
    return _measure(settings, claim_id, control=False)


def measure_controls(settings: TemperatureExperiment, claim_id: str) -> dict[str, Effect]:
    """Make each measurement of `measure_claim` where the claim is known to be false.

    Parameters
    ----------
    settings : TemperatureExperiment
        The maze, reading, run lengths and seeds. A control that compares two halves of the runs needs 200 runs.
    claim_id : str
        A key of `CLAIMS`, from "TA1" to "TA7".

    Returns
    -------
    dict of str to Effect
        The controls by criterion name, for `Claim.judge`.
    """
    return _measure(settings, claim_id, control=True)


def _measure(settings: TemperatureExperiment, claim_id: str, control: bool) -> dict[str, Effect]:
    if claim_id not in TESTS:
        raise ValueError(f"claim_id must be one of {', '.join(TESTS)}, got {claim_id!r}")
    return {name: measure(settings, control) for name, (_, measure) in TESTS[claim_id].items()}
