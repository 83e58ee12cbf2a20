"""Paper B's claims TB1 to TB5: the criteria, and the comparison and the control behind each."""

from typing import NamedTuple

import pandas as pd

from rlsupport.study.claims import LESS, MORE, NO_WORSE, Claim, Criterion
from rlsupport.study.effects import Effect, geometric_ratio, median

SOME = Criterion(low=0.01)
PREDICTS = Criterion(low=0.6)


class Comparison(NamedTuple):
    """A criterion on a column of `collect_evidence`: two methods give a geometric ratio, and one gives a median."""

    criterion: Criterion
    column: str
    methods: tuple[str, ...]
    control_methods: tuple[str, ...] = ()


COMPARISONS = {
    "TB1": {
        "excess cost, transfer / Q-learning": Comparison(
            LESS, "excess_cost", ("4 sources", "Q-learning"), ("4 sources, random Q", "Q-learning")
        ),
        "steps, transfer / Q-learning": Comparison(
            LESS, "steps", ("4 sources", "Q-learning"), ("4 sources, random Q", "Q-learning")
        ),
        "first episode's cost, transfer / Q-learning": Comparison(
            LESS, "first_cost", ("4 sources", "Q-learning"), ("4 sources, random Q", "Q-learning")
        ),
        "excess cost, matched Q / scrambled Q": Comparison(
            LESS,
            "excess_cost",
            ("4 sources", "4 sources, scrambled"),
            ("4 sources, rescrambled", "4 sources, scrambled"),
        ),
    },
    "TB2": {"share of cells harmed": Comparison(SOME, "harmed_share", ("4 sources",), ("probes of planted atoms",))},
    "TB3": {
        "harm, dissimilar sources / similar": Comparison(
            MORE,
            "harmed_count",
            ("probes of smooth sources", "probes of 4 sources"),
            ("probes of other sources", "probes of 4 sources"),
        ),
        "harm, with an identical atom / without": Comparison(
            LESS,
            "harmed_count",
            ("probes of identical atoms", "probes of 4 sources"),
            ("probes of other sources", "probes of 4 sources"),
        ),
        "AUC of the reconstruction error": Comparison(PREDICTS, "AUC of the reconstruction error", ("4 sources",)),
        "AUC of the distance to the nearest atom": Comparison(
            PREDICTS, "AUC of the distance to the nearest atom", ("4 sources",)
        ),
    },
    "TB4": {
        "excess cost, ten / four": Comparison(
            LESS, "excess_cost", ("10 sources", "4 sources"), ("10 sources, six scrambled", "4 sources")
        ),
        "harm, ten / four": Comparison(
            LESS, "harmed_count", ("10 sources", "4 sources"), ("10 sources, six scrambled", "4 sources")
        ),
        "steps, ten / four": Comparison(
            LESS, "steps", ("10 sources", "4 sources"), ("10 sources, six scrambled", "4 sources")
        ),
    },
    "TB5": {
        "excess cost, k-means / ten": Comparison(
            NO_WORSE, "excess_cost", ("k-means", "10 sources"), ("k-means, scrambled", "10 sources")
        ),
        "share of episodes in which four beats k-means": Comparison(
            SOME, "below_kmeans_share", ("4 sources",), ("Q-learning",)
        ),
        "harm in the most averaged cells, k-means / four": Comparison(
            MORE, "averaged_harmed_count", ("k-means", "4 sources"), ("10 sources", "4 sources")
        ),
        "excess cost, averaged Q / one member's Q": Comparison(
            MORE, "excess_cost", ("k-means", "k-means, one member"), ("k-means", "k-means, scrambled")
        ),
    },
}


def define_claim(claim_id: str, statement: str, observation: slice, explanation: slice) -> Claim:
    """Return a claim whose two parts are these slices of its criteria in `COMPARISONS`."""
    criteria = {name: comparison.criterion for name, comparison in COMPARISONS[claim_id].items()}
    return Claim(claim_id, statement, criteria, list(criteria)[observation], list(criteria)[explanation])


CLAIMS = {
    claim.id: claim
    for claim in (
        define_claim(
            "TB1",
            "Transfer beats Q-learning from scratch. With four sources the agent explores well from the start, and "
            "reaches the goal in fewer steps and at a lower cost; the sparse code selects the knowledge to transfer",
            observation=slice(3),
            explanation=slice(3, 4),
        ),
        define_claim(
            "TB2",
            "Transfer misleads in some cells. In some cells of the target, negative transfer occurs",
            observation=slice(1),
            explanation=slice(0),
        ),
        define_claim(
            "TB3",
            "Those cells lack a similar atom. Negative transfer occurs where the dictionary has no similar patch",
            observation=slice(0),
            explanation=slice(2),
        ),
        define_claim(
            "TB4",
            "Ten sources transfer better than four. More atoms improve the accuracy of transfer",
            observation=slice(2),
            explanation=slice(0),
        ),
        define_claim(
            "TB5",
            "k-means shrinks the dictionary without overall loss. It keeps the accuracy of ten sources overall, but is "
            "in parts worse than four, possibly because it averages Q-values",
            observation=slice(2),
            explanation=slice(2, 4),
        ),
    )
}


def measure_claim(evidence: pd.DataFrame, claim_id: str, *, overwrite: bool = True) -> dict[str, Effect]:
    """Compute the effect for each criterion of a claim.

    Parameters
    ----------
    evidence : pandas.DataFrame
        The result of `collect_evidence`.
    claim_id : {"TB1", "TB2", "TB3", "TB4", "TB5"}
        The claim.
    overwrite : bool, default=True
        The mode: transfer at every visit, or only at the first.

    Returns
    -------
    dict of str to Effect
        The effects by criterion name. The independent unit is the group.
    """
    rows = evidence[evidence["overwrite"] == overwrite]
    return {name: compare_methods(rows, c.column, c.methods) for name, c in COMPARISONS[claim_id].items()}


def measure_controls(evidence: pd.DataFrame, claim_id: str) -> dict[str, Effect]:
    """Compute each criterion's control: the same measurement in a case where the claim is false.

    Parameters
    ----------
    evidence : pandas.DataFrame
        The result of `collect_evidence`, with its controls.
    claim_id : {"TB1", "TB2", "TB3", "TB4", "TB5"}
        The claim.

    Returns
    -------
    dict of str to Effect
        The controls by criterion name, for an agent that overwrites.
    """
    rows, comparisons = evidence[evidence["overwrite"]], COMPARISONS[claim_id].items()
    return {name: compare_methods(rows, c.column, c.control_methods) for name, c in comparisons if c.control_methods}


def compare_methods(rows: pd.DataFrame, column: str, methods: tuple[str, ...]) -> Effect:
    """Estimate over the targets that all `methods` ran on. A count is increased by 1, since it can be 0."""
    if not set(methods) <= set(rows["method"]):
        raise ValueError(f"evidence has no rows for {methods} in this mode; use collect_evidence(..., controls=True)")
    values = rows.pivot(index=["group", "seed"], columns="method", values=column)[list(methods)].dropna()
    by_group = values.to_numpy().T.reshape(len(methods), rows["group"].nunique(), -1) + column.endswith("count")
    return geometric_ratio(*by_group) if len(methods) == 2 else median(*by_group)
