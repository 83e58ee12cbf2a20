import json

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.study.claims import combine_outcomes


def create_effect(centre):
    return rl.mean(centre + np.linspace(-0.1, 0.1, 100))


@pytest.mark.parametrize(
    ("centre", "outcomes"),
    [(1.0, ["unsettled", "fails", "holds"]), (1.2, ["holds", "unsettled", "fails"]), (2, ["holds", "holds", "fails"])],
)
def test_criterion_judges_whole_interval(centre, outcomes):
    assert [criterion.judge(create_effect(centre)) for criterion in (rl.MORE, rl.MUCH_MORE, rl.SAME)] == outcomes


def test_combine_outcomes():
    assert combine_outcomes(["holds", "holds"]) == "replicated"
    assert combine_outcomes(["holds", "fails"]) == "partly"
    assert combine_outcomes(["unsettled", "fails"]) == "not replicated"
    assert combine_outcomes(["holds", "unsettled"]) == "inconclusive"


CLAIM = rl.Claim("T", "One rises and one falls", {"up": rl.MORE, "down": rl.LESS})
TRUE_EFFECTS = {"down": create_effect(0.5), "up": create_effect(2)}


def test_effects_pair_with_criteria_by_name():
    table = CLAIM.judge(TRUE_EFFECTS, paper_runs=5, scope="on our maze")
    assert CLAIM.verdict(TRUE_EFFECTS) == table.record["verdict"] == "replicated"
    assert str(table).startswith("T: One rises and one falls\nVerdict: replicated (on our maze)\n")
    assert table.record["scope"] == "on our maze" and table.record["effects"].endswith("| scope: on our maze")
    assert table._repr_html_()[1] == {"verdict": table.record}


@pytest.mark.parametrize(
    ("effects", "controls", "message"),
    [
        ({"up": create_effect(2)}, None, r"no effect for \['down'\]"),
        (TRUE_EFFECTS | {"dwon": create_effect(2)}, None, "no criterion 'dwon'"),
        (TRUE_EFFECTS, {"pu": create_effect(2)}, "no criterion 'pu'"),
        (TRUE_EFFECTS | {"up": 2.0}, None, "needs an effect.*'up'"),
        (create_effect(2), None, "dicts of effects"),
    ],
)
def test_judge_names_mismatched_effect(effects, controls, message):
    with pytest.raises(ValueError, match=message):
        CLAIM.judge(effects, controls=controls, paper_runs=5)


def test_criterion_is_void_if_control_holds():
    assert CLAIM.verdict(TRUE_EFFECTS, {"up": create_effect(1), "down": create_effect(2)}) == "replicated"
    assert CLAIM.verdict(TRUE_EFFECTS | {"up": create_effect(0.5)}, {"up": create_effect(3)}) == "partly"
    table = CLAIM.judge(TRUE_EFFECTS, controls={"up": create_effect(3)}, paper_runs=5)
    assert (table.record["verdict"], table.record["criteria_held"]) == ("inconclusive", "1 of 2")
    assert table.record["paper_size_agreement"] == "100%"
    for text in str(table), table.record["effects"]:
        assert "the control holds too" in text and str(create_effect(3)) in text


def test_paper_size_agreement_is_low_for_small_effect():
    values = 1.3 + np.random.default_rng(0).normal(size=400)
    record = rl.Claim("T", "it is more", {"it": rl.MORE}).judge({"it": rl.mean(values)}, paper_runs=5).record
    assert record["verdict"] == "replicated" and int(record["paper_size_agreement"][:-1]) < 30


def test_judge_rejects_paper_runs_above_group_size():
    with pytest.raises(ValueError, match="20 runs from 10 in each group"):
        CLAIM.judge(TRUE_EFFECTS | {"up": rl.mean(np.ones((30, 10)))}, paper_runs=20)


def test_survey_records_replicated_settings():
    a = {"ours": {"easy": "replicated", "hard": "partly"}, "other": {"easy": "replicated"}}
    b = {"ours": {"easy": "inconclusive", "hard": "replicated"}, "other": {"easy": "replicated"}}
    survey = rl.Survey({"A": a, "B": b})
    record = json.loads(json.dumps(survey._repr_html_()[1]))["survey"]
    assert record["A"]["counts"] == {"replicated": 2, "partly": 1, "inconclusive": 0, "not replicated": 0}
    assert record["B"]["replicated"] == [["ours", "hard"], ["other", "easy"]]
    assert survey.all_replicated() == [("other", "easy")] and len(survey.all_replicated("A")) == 2
    with pytest.raises(ValueError, match="not 'holds'"):
        rl.Survey({"A": {"ours": {"easy": "holds"}}})


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({}, ("partly", "partly", "not claimed")),
        ({"explanation": ["down"]}, ("partly", "replicated", "not replicated")),
        ({"explanation": ["up", "down"]}, ("partly", "not claimed", "partly")),
        ({"observation": ["up"], "explanation": "hope"}, ("replicated", "replicated", "hope")),
        ({"observation": "remark", "explanation": "hope"}, ("not judged", "remark", "hope")),
    ],
)
def test_observation_and_explanation_get_separate_verdicts(parts, expected):
    claim, effects = rl.Claim("T", "text", CLAIM.criteria, **parts), {"up": create_effect(2), "down": create_effect(2)}
    verdicts = dict(zip(("verdict", "observation", "explanation"), expected))
    assert claim.get_verdicts(effects) == verdicts
    record = claim.judge(effects, paper_runs=5).record
    assert record.items() >= verdicts.items() and list(record)[-2:] == ["observation", "explanation"]


def test_claim_without_criteria_is_reported_unjudged():
    table = rl.Claim("T", "text", {}, explanation="hope").judge({}, paper_runs=5)
    assert str(table) == "T: text\nVerdict: not judged\nObservation: not claimed. Explanation: hope."


@pytest.mark.parametrize("explanation", ["up", ["sideways"]])
def test_claim_rejects_unknown_criterion_in_part(explanation):
    with pytest.raises(ValueError, match="explanation must be"):
        rl.Claim("T", "text", CLAIM.criteria, explanation=explanation)
