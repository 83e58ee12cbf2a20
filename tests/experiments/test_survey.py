from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.experiments.survey import SurveyDesign
from tools.survey import run_survey

CLAIM = rl.Claim("T1", "A gain, for a reason", {"gain": rl.MORE, "reason": rl.MORE}, explanation=["reason"])


def sample_settings():
    """Forty distinct (size, noise) pairs, each listed twice with a `colour` that cannot affect the claim."""
    rows = product([0.5, 2.0], range(20), ["red", "None"])
    return [
        {"setting": index, "stage": "survey", "size": size, "noise": noise, "colour": colour}
        for index, (size, noise, colour) in enumerate(rows)
    ]


def measure_setting(setting, claim_id):
    return {
        "gain": rl.median(setting["size"] + np.linspace(-0.1, 0.1, 7)),
        "reason": rl.median(np.linspace(0, 2, 7)),
    }


@pytest.fixture
def design(tmp_path):
    return SurveyDesign(
        path=tmp_path / "survey.csv",
        claims={"T1": CLAIM},
        choices={"T1": ["size", "noise"]},
        sample_settings=sample_settings,
        select_confirmations=lambda table: [sample_settings()[table["size"].idxmax()] | CONFIRMATION],
        measure=measure_setting,
    )


CONFIRMATION = {"setting": 100, "stage": "confirmation"}


def test_counts_and_scope_use_distinct_settings(design):
    run_survey(design)
    assert len(design.read_table()) == 80
    assert design.read_table("confirmation")["T1: gain"].to_dict() == {100: 2.0}
    assert design.count_verdicts("T1") == {
        "observation": {"replicated": 20, "partly": 0, "inconclusive": 0, "not replicated": 20},
        "explanation": {"replicated": 0, "partly": 0, "inconclusive": 40, "not replicated": 0},
    }
    assert design.describe_scope("T1") == (
        "observation replicated in 20 of 40 settings, depending most on size; "
        "explanation replicated in 0 of 40 settings"
    )
    assert design.find_deciding_choices("T1", ["reason"]) == []


def test_verify_row_rejects_edited_value(design):
    run_survey(design)
    row = design.read_table().loc[3].copy()
    design.verify_row(row, ["T1"])
    row["T1: gain high"] *= 1.01
    with pytest.raises(ValueError, match="setting 3 has 'T1: gain high'"):
        design.verify_row(row, ["T1"])


def test_interrupted_survey_resumes_to_the_same_file(design):
    measured = []

    def measure_until_interrupted(setting, claim_id):
        measured.append(setting["setting"])
        if len(measured) == 6:
            raise KeyboardInterrupt
        return measure_setting(setting, claim_id)

    resumed = replace(design, path=design.path.with_name("resumed.csv"), measure=measure_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_survey(resumed)
    run_survey(resumed)
    run_survey(design)
    assert measured == [*range(6), *range(5, 80), 100]
    assert resumed.path.read_bytes() == design.path.read_bytes()


def test_survey_refuses_a_file_of_other_settings(design):
    run_survey(design)
    changed = replace(design, sample_settings=lambda: [sample_settings()[0] | {"size": 3.0}])
    with pytest.raises(ValueError, match=r"setting 0 .* differs in \['size'\]"):
        run_survey(changed)
