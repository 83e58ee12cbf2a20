"""A survey: a paper's claims measured under jointly sampled settings, stored as a CSV file with a row each."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
lazy from scipy.stats import kruskal

from rlsupport.study.claims import VERDICTS, Claim
from rlsupport.study.effects import Effect
from rlsupport.study.intervals import Interval

type Setting = Mapping[str, str | float]

BOUND_SUFFIXES = ("", " low", " high")
SIGNIFICANCE_LEVEL = 0.001


@dataclass(frozen=True, kw_only=True, eq=False)
class SurveyDesign:
    """How a paper's survey is sampled, measured and read.

    A setting is a dict of plain values with a unique `setting` number, a `stage` ("survey" or "confirmation"),
    its seeds and its choices. An effect fills three columns: "<claim id>: <name>", then with " low" and " high".

    Parameters
    ----------
    path : pathlib.Path
        The CSV file, which `make survey` writes.
    claims : dict of str to Claim
        The surveyed claims, by id.
    choices : dict of str to sequence of str
        For each claim id, the columns that can affect the claim.
    sample_settings : callable
        ``sample_settings()`` returns the settings of the "survey" stage, the same ones on every call.
    select_confirmations : callable
        ``select_confirmations(table)`` returns the settings of the "confirmation" stage, given the first stage's rows.
    measure : callable
        ``measure(setting, claim_id)`` returns a dict with an effect for each criterion, and any other effects to store.
    """

    path: Path
    claims: Mapping[str, Claim]
    choices: Mapping[str, Sequence[str]]
    sample_settings: Callable[[], Sequence[Setting]]
    select_confirmations: Callable[[pd.DataFrame], Sequence[Setting]]
    measure: Callable[[Setting, str], Mapping[str, Effect]]

    def read_table(self, stage: str = "survey") -> pd.DataFrame:
        """Read the stored rows of one stage.

        Parameters
        ----------
        stage : {"survey", "confirmation"}, default="survey"
            The stage to read.

        Returns
        -------
        pandas.DataFrame
            A row per setting, indexed by its number.
        """
        table = pd.read_csv(self.path, index_col="setting", keep_default_na=False, na_values=[""])
        return table[table["stage"] == stage]

    def compute_effects(self, setting: Setting, claim_ids: Iterable[str]) -> dict[str, float]:
        """Run one setting.

        Parameters
        ----------
        setting : dict
            The choices and seeds.
        claim_ids : iterable of str
            The claims to measure.

        Returns
        -------
        dict of str to float
            The effect columns of the setting's row, to four significant digits.
        """
        return {
            f"{claim_id}: {name}{suffix}": float(f"{value:.4g}")
            for claim_id in claim_ids
            for name, effect in self.measure(setting, claim_id).items()
            for suffix, value in zip(BOUND_SUFFIXES, (effect.estimate, effect.low, effect.high))
        }

    def verify_row(self, row: pd.Series, claim_ids: Iterable[str]) -> None:
        """Recompute a stored row, and raise ValueError if it differs.

        Parameters
        ----------
        row : pandas.Series
            A row of `read_table`.
        claim_ids : iterable of str
            The claims to recompute.
        """
        for column, value in self.compute_effects(row.to_dict(), claim_ids).items():
            if not np.isclose(value, row[column], rtol=2e-3, atol=1e-9, equal_nan=True):
                raise ValueError(
                    f"{self.path.name} is stale: setting {row.name} has {column!r} = {row[column]}, "
                    f"but recomputing it gives {value}; delete the file and run `make survey`"
                )

    def judge_rows(self, table: pd.DataFrame, claim_id: str) -> pd.DataFrame:
        """Apply a claim's criteria to each row.

        Parameters
        ----------
        table : pandas.DataFrame
            Rows of `read_table`.
        claim_id : str
            The claim to judge.

        Returns
        -------
        pandas.DataFrame
            With the index of `table`: "verdict", "observation", "explanation", and each criterion's outcome.
        """
        claim = self.claims[claim_id]
        effects_by_row = [
            {name: Interval(*(row[f"{claim_id}: {name}{end}"] for end in BOUND_SUFFIXES)) for name in claim.criteria}
            for row in table.to_dict("records")
        ]
        return pd.DataFrame([claim.get_verdicts(row) | claim.outcomes(row) for row in effects_by_row], table.index)

    def judge_distinct(self, claim_id: str) -> pd.DataFrame:
        """Judge a claim once for each distinct combination of the choices that can affect it.

        Parameters
        ----------
        claim_id : str
            The claim to judge.

        Returns
        -------
        pandas.DataFrame
            The columns of `judge_rows`, then those choices.
        """
        choices = list(self.choices[claim_id])
        table = self.read_table().drop_duplicates(choices)
        return self.judge_rows(table, claim_id).join(table[choices])

    def find_deciding_choices(self, claim_id: str, criteria: Collection[str] = ()) -> list[str]:
        """Find the choices that change how many criteria hold, by a Kruskal-Wallis test at p < 0.001.

        Parameters
        ----------
        claim_id : str
            The claim to judge.
        criteria : collection of str, default=()
            The criteria to count. By default, all of the claim's.

        Returns
        -------
        list of str
            Column names, by increasing p-value.
        """
        judged = self.judge_distinct(claim_id)
        held_count = (judged[list(criteria or self.claims[claim_id].criteria)] == "holds").sum(axis=1)
        p_values = {
            choice: kruskal(*(group for _, group in held_count.groupby(judged[choice], dropna=False))).pvalue
            for choice in self.choices[claim_id]
            if held_count.nunique() > 1 and judged[choice].nunique() > 1
        }
        return [
            choice for choice in sorted(p_values, key=p_values.__getitem__) if p_values[choice] < SIGNIFICANCE_LEVEL
        ]

    def count_verdicts(self, claim_id: str) -> dict[str, dict[str, int]]:
        """Count the distinct settings with each verdict.

        Parameters
        ----------
        claim_id : str
            The claim to judge.

        Returns
        -------
        dict
            ``counts[part][verdict]``, for those of "observation" and "explanation" that have criteria.
        """
        judged = self.judge_distinct(claim_id)
        return {
            part: {verdict: int((judged[part] == verdict).sum()) for verdict in VERDICTS}
            for part in ("observation", "explanation")
            if judged[part].isin(VERDICTS).any()
        }

    def describe_scope(self, claim_id: str) -> str:
        """Summarise the survey of a claim, for the `scope` of `Claim.judge`.

        Parameters
        ----------
        claim_id : str
            The claim to judge.

        Returns
        -------
        str
            In how many distinct settings each part is replicated, and up to three choices that decide it.
        """
        clauses = []
        for part, counts in self.count_verdicts(claim_id).items():
            deciding = self.find_deciding_choices(claim_id, self.claims[claim_id]._get_parts()[part])[:3]
            suffix = f", depending most on {', '.join(deciding)}" if deciding else ""
            clauses.append(f"{part} replicated in {counts['replicated']} of {sum(counts.values())} settings{suffix}")
        return "; ".join(clauses)
