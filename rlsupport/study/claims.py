"""A claim's criteria are fixed first; its verdicts are then computed from the data."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

from rlsupport.study.effects import Effect
from rlsupport.study.intervals import Interval
from rlsupport.study.tables import Table

VERDICTS = ("replicated", "partly", "inconclusive", "not replicated")
UNJUDGED_PARTS = ("hope", "remark")
type Effects = Mapping[str, Effect | Interval]
type Part = Collection[str] | Literal["hope", "remark"]


class Criterion(NamedTuple):
    """The open range in which the whole of a 95% interval must lie.

    ``MORE`` and ``LESS`` are above and below 1, ``MUCH_MORE`` and ``MUCH_LESS`` beyond a factor of 1.2, ``SAME`` within
    0.9 to 1.1, and ``NO_WORSE``, which is for costs, below 1.1.

    Parameters
    ----------
    low : float, default=-inf
        The lower limit.
    high : float, default=inf
        The upper limit.
    """

    low: float = -inf
    high: float = inf

    def __str__(self) -> str:
        if self.low == -inf or self.high == inf:
            return f"above {self.low:.3g}" if self.high == inf else f"below {self.high:.3g}"
        return f"within {self.low:.3g} to {self.high:.3g}"

    def judge(self, effect: Effect | Interval, control: Effect | Interval | None = None) -> str:
        """Compare an effect's interval with the range.

        Parameters
        ----------
        effect : Effect or Interval
            Any object with ``low`` and ``high``.
        control : Effect or Interval, default=None
            The same measurement where the claim is known to be false.

        Returns
        -------
        str
            "holds", "fails", "unsettled" (also without an interval), or "void: the control holds too".
        """
        is_above = self.low < effect.low or self.low == effect.low == -inf
        if is_above and (effect.high < self.high or effect.high == self.high == inf):
            return "void: the control holds too" if control and self.judge(control) == "holds" else "holds"
        return "fails" if effect.high <= self.low or effect.low >= self.high else "unsettled"


MORE, LESS = Criterion(low=1), Criterion(high=1)
MUCH_MORE, MUCH_LESS = Criterion(low=1.2), Criterion(high=1 / 1.2)
SAME, NO_WORSE = Criterion(0.9, 1.1), Criterion(high=1.1)


def combine_outcomes(outcomes: Collection[str]) -> str:
    """Return the verdict that follows from the outcomes of some criteria."""
    if "fails" in outcomes:
        return "partly" if "holds" in outcomes else "not replicated"
    return "replicated" if set(outcomes) == {"holds"} else "inconclusive"


@dataclass(frozen=True)
class Claim:
    """One of a paper's claims, with a named criterion for each thing that it asserts.

    What the authors observed and how they explain it get separate verdicts. A criterion in neither part is shown as
    our own check, and affects no verdict.

    Parameters
    ----------
    id : str
        A short identifier, such as "TA1".
    statement : str
        The claim, no stronger than the paper states it.
    criteria : dict of str to Criterion
        The criteria, by name.
    observation : list of str, "hope" or "remark", default=None
        The names of the criteria that test the observation. None selects all that `explanation` does not list.
        A hope, or a remark on other work, is reported as that. An empty list is reported as "not claimed".
    explanation : list of str, "hope" or "remark", default=()
        The same for the explanation.
    """

    id: str
    statement: str
    criteria: Mapping[str, Criterion]
    observation: Part | None = None
    explanation: Part = ()

    def __post_init__(self) -> None:
        for name, part in ("explanation", self.explanation), ("observation", self.observation or ()):
            if not (part in UNJUDGED_PARTS if isinstance(part, str) else set(part) <= set(self.criteria)):
                raise ValueError(f"{name} must be 'hope', 'remark' or a list from {list(self.criteria)}, got {part!r}")

    def outcomes(self, effects: Effects, controls: Effects | None = None) -> dict[str, str]:
        """Judge each criterion.

        Parameters
        ----------
        effects : dict of str to Effect or Interval
            An effect for each criterion's name.
        controls : dict of str to Effect or Interval, default=None
            For any of the criteria, an effect on which it must not hold.

        Returns
        -------
        dict of str to str
            The result of `Criterion.judge` for each name.
        """
        controls = controls or {}
        if not (isinstance(effects, Mapping) and isinstance(controls, Mapping)):
            raise ValueError(f"{self.id} takes dicts of effects, with the keys {list(self.criteria)}")
        for name, effect in *effects.items(), *controls.items():
            if name not in self.criteria:
                raise ValueError(f"{self.id} has no criterion {name!r}; it has {list(self.criteria)}")
            if not isinstance(effect, Effect | Interval):
                raise ValueError(f"{self.id} needs an effect, such as rl.mean(values), for {name!r}, got {effect!r}")
        if missing := [name for name in self.criteria if name not in effects]:
            raise ValueError(f"{self.id} got no effect for {missing}")
        return {name: criterion.judge(effects[name], controls.get(name)) for name, criterion in self.criteria.items()}

    def get_verdicts(self, effects: Effects, controls: Effects | None = None) -> dict[str, str]:
        """Judge the observation, the explanation, and both together.

        Parameters
        ----------
        effects : dict of str to Effect or Interval
            As in `outcomes`.
        controls : dict of str to Effect or Interval, default=None
            As in `outcomes`.

        Returns
        -------
        dict of str to str
            "verdict" is as in `verdict`. "observation" and "explanation" are each one of the four verdicts, "hope",
            "remark" or "not claimed".
        """
        outcomes, verdicts, judged = self.outcomes(effects, controls), {}, []
        for name, part in self._get_parts().items():
            part_outcomes = [] if isinstance(part, str) else [outcomes[criterion] for criterion in part]
            verdicts[name] = combine_outcomes(part_outcomes) if part_outcomes else str(part or "not claimed")
            judged += part_outcomes
        return {"verdict": combine_outcomes(judged) if judged else "not judged"} | verdicts

    def verdict(self, effects: Effects, controls: Effects | None = None) -> str:
        """Judge the criteria of the observation and the explanation together.

        Parameters
        ----------
        effects : dict of str to Effect or Interval
            As in `outcomes`.
        controls : dict of str to Effect or Interval, default=None
            As in `outcomes`.

        Returns
        -------
        str
            "replicated", "partly", "inconclusive" or "not replicated"; "not judged" if neither part has a criterion.
        """
        return self.get_verdicts(effects, controls)["verdict"]

    def judge(
        self, effects: Mapping[str, Effect], *, paper_runs: int, controls: Effects | None = None, scope: str = ""
    ) -> Table:
        """Tabulate the verdicts, their evidence, and how often studies of the paper's size would agree.

        Parameters
        ----------
        effects : dict of str to Effect
            An effect for each criterion's name.
        paper_runs : int
            The number of runs in each of the studies that `Effect.simulate_studies` draws.
        controls : dict of str to Effect or Interval, default=None
            As in `outcomes`.
        scope : str, default=""
            What the verdict depends on.

        Returns
        -------
        Table
            A row for each criterion. Its ``record`` is the row that ``rlsupport reproduce`` writes to verdicts.csv.
        """
        outcomes, verdicts = self.outcomes(effects, controls), self.get_verdicts(effects, controls)
        parts = {name: key for key, part in self._get_parts().items() if not isinstance(part, str) for name in part}
        studies = {name: [*map(Interval, *effects[name].simulate_studies(paper_runs))] for name in outcomes}
        rows, evidence = {}, []
        for name, outcome in outcomes.items():
            criterion, control = self.criteria[name], (controls or {}).get(name)
            rows[name] = {
                "tests": parts.get(name, "our check"),
                "effect [95% interval]": effects[name],
                "must lie": str(criterion),
                "outcome": outcome,
                f"same with {paper_runs} runs": _format_share(
                    [criterion.judge(s, control) for s in studies[name]], outcome
                ),
            } | ({"control": control, "on the control": criterion.judge(control)} if control else {})
            suffix = f" (control: {control} {criterion.judge(control)})" if control else ""
            evidence.append(f"{name}: {effects[name]} {outcome}{suffix}")
        study_verdicts = [self.verdict(dict(zip(studies, study)), controls) for study in zip(*studies.values())]
        agreement = _format_share(study_verdicts, verdicts["verdict"]) if parts else ""
        record = {
            "id": self.id,
            "claim": self.statement,
            "verdict": verdicts["verdict"],
            "scope": scope,
            "criteria_held": f"{[outcomes[name] for name in parts].count('holds')} of {len(parts)}",
            "paper_runs": paper_runs,
            "paper_size_agreement": agreement,
            "criteria": " | ".join(f"{name}: {criterion}" for name, criterion in self.criteria.items()),
            "effects": " | ".join([*evidence, f"scope: {scope}"] if scope else evidence),
        } | verdicts
        title = [
            f"{self.id}: {self.statement}",
            f"Verdict: {verdicts['verdict']}" + (f" ({scope})" if scope else ""),
            "Observation: {observation}. Explanation: {explanation}.".format_map(verdicts),
            f"Of studies with {paper_runs} runs, {agreement} reach this verdict." if parts else "",
        ]
        return Table(rows, "\n".join(title).rstrip(), record)

    def _get_parts(self) -> dict[str, Part]:
        remaining = [
            name for name in self.criteria if isinstance(self.explanation, str) or name not in self.explanation
        ]
        return {
            "observation": remaining if self.observation is None else self.observation,
            "explanation": self.explanation,
        }


def _format_share(results: list[str], expected: str) -> str:
    return f"{results.count(expected) / len(results):.0%}"


class Survey(Table):
    """A table that counts each claim's verdicts over many settings.

    Parameters
    ----------
    verdicts : dict
        ``verdicts[claim id][reading][maze or mode]`` is one of the four verdicts.

    Attributes
    ----------
    record : dict
        For each claim, its ``counts``, and the settings in which it is ``replicated``.
    """

    kind = "survey"

    def __init__(self, verdicts: Mapping[str, Mapping[str, Mapping[str, str]]]) -> None:
        self.verdicts, record = verdicts, {}
        for claim, rows in verdicts.items():
            settings = {(row, column): verdict for row in rows for column, verdict in rows[row].items()}
            counts = Counter(map(str, settings.values()))
            if unknown := sorted(set(counts) - set(VERDICTS)):
                raise ValueError(f"{claim}: a verdict is one of {VERDICTS}, not {unknown[0]!r}")
            record[claim] = {
                "counts": {verdict: counts[verdict] for verdict in VERDICTS},
                "replicated": [[*map(str, key)] for key, verdict in settings.items() if verdict == "replicated"],
            }
        super().__init__({claim: record[claim]["counts"] for claim in record}, "Settings with each verdict", record)

    def all_replicated(self, *claims: str) -> list[tuple[str, str]]:
        """List the settings in which some claims are replicated together.

        Parameters
        ----------
        *claims : str
            The claims' ids. By default, all of them.

        Returns
        -------
        list of tuple of str
            Each (reading, maze or mode).
        """
        first, *others = (self.record[claim]["replicated"] for claim in claims or self.verdicts)
        return [tuple(setting) for setting in first if all(setting in settings for settings in others)]
