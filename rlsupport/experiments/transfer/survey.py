"""Paper B's survey: the five claims under jointly sampled readings and mazes."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from rlsupport._utils.random_streams import create_generator
from rlsupport.experiments.survey import Setting, SurveyDesign
from rlsupport.experiments.transfer.claims import CLAIMS, compare_methods, measure_claim
from rlsupport.experiments.transfer.evidence import collect_evidence
from rlsupport.experiments.transfer.settings import TransferExperiment
from rlsupport.study.effects import Effect

TABLE_LEVELS: dict[str, list[float]] = {  # the choices that change the transferred tables
    "smooth": [0.0, 1.0],
    "extra_white": [0.0, 0.2, 0.4],
    "padding": [-10.0, 0.0],
    "centred": [False, True],
    "lam": [1.0, 3.0, 10.0],
    "positive": [False, True],
    "divide_weights": [True, False],
    "gamma": [0.95, 0.99, 0.999],
    "goal_reward": [0.0, 100.0],
    "source_episodes": [0, 100, 500],  # 0 stands for None: the sources are solved exactly
}
AGENT_LEVELS: dict[str, list[float]] = {
    "overwrite": [True, False],
    "alpha": [0.1, 0.3, 1.0],
    "epsilon": [0.05, 0.1, 0.2],
}
LEVELS = TABLE_LEVELS | AGENT_LEVELS
SETTING_COUNT = 102
CONFIRMATION_COUNT = 3


def create_setting(number: int, stage: str, group_count: int, choices: Setting) -> Setting:
    """Return a setting with seeds that no other setting uses."""
    sizes = {"first_seed": 100_000 + 1000 * number, "run_count": 2 * group_count, "group_size": 2}
    return {"setting": number, "stage": stage, **sizes, **{name: choices[name] for name in LEVELS}}


def sample_settings() -> list[Setting]:
    """Sample a Latin hypercube: each choice takes its levels equally often, independently of the others."""
    rng = create_generator(0, "survey B")
    samples = pd.DataFrame({name: rng.permutation(np.resize(levels, SETTING_COUNT)) for name, levels in LEVELS.items()})
    return [create_setting(number, "survey", 12, row) for number, row in enumerate(samples.to_dict("records"))]


def count_outcomes(table: pd.DataFrame) -> pd.DataFrame:
    """Count, for each row, the outcomes of the criteria that the paper claims.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of ``SURVEY.read_table``.

    Returns
    -------
    pandas.DataFrame
        The columns "holds", "unsettled" and "fails", with the closest fit first: most held, then fewest failed.
    """
    outcomes = pd.concat(
        [
            SURVEY.judge_rows(table, claim.id)[[*(claim.observation or ()), *claim.explanation]]
            for claim in CLAIMS.values()
        ],
        axis=1,
    )
    counts = pd.DataFrame({word: (outcomes == word).sum(axis=1) for word in ("holds", "unsettled", "fails")})
    return counts.sort_values(["holds", "fails"], ascending=[False, True], kind="stable")


def select_confirmations(table: pd.DataFrame) -> list[Setting]:
    """Repeat the closest fits on fresh seeds, with more groups."""
    closest = table.loc[count_outcomes(table).index[:CONFIRMATION_COUNT]].to_dict("records")
    return [create_setting(number, "confirmation", 50, row) for number, row in enumerate(closest, SETTING_COUNT)]


@lru_cache(maxsize=1)
def collect_survey_evidence(settings: TransferExperiment) -> pd.DataFrame:
    """Run a setting once for its five claims."""
    return collect_evidence(settings, controls=False)


def measure_setting(setting: Setting, claim_id: str) -> dict[str, Effect]:
    """Return the effects of one claim under one setting. TB1 also stores how often the transfer agent arrives."""
    values: dict = {name: setting[name] for name in [*LEVELS, "first_seed", "run_count", "group_size"]}
    values["source_episodes"] = values["source_episodes"] or None
    settings = TransferExperiment(**values)
    evidence = collect_survey_evidence(settings)
    effects = measure_claim(evidence, claim_id, overwrite=settings.overwrite)
    return effects | (
        {"arrival rate": compare_methods(evidence, "success", ("4 sources",))} if claim_id == "TB1" else {}
    )


SURVEY = SurveyDesign(
    path=Path(__file__).with_name("survey.csv"),
    claims=CLAIMS,
    choices={claim_id: list(TABLE_LEVELS if claim_id in ("TB2", "TB3") else LEVELS) for claim_id in CLAIMS},
    sample_settings=sample_settings,
    select_confirmations=select_confirmations,
    measure=measure_setting,
)
