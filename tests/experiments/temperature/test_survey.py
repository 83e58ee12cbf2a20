import pandas as pd
import pytest

from rlsupport.experiments.temperature import SURVEY
from rlsupport.experiments.temperature.survey import LEVELS


def test_committed_table_holds_the_designed_settings():
    table = SURVEY.read_table()
    for stage, settings in ("survey", SURVEY.sample_settings()), ("confirmation", SURVEY.select_confirmations(table)):
        expected = pd.DataFrame(settings).set_index("setting")
        pd.testing.assert_frame_equal(SURVEY.read_table(stage)[expected.columns], expected)


@pytest.mark.parametrize("claim_id", ["TA1", "TA4", "TA5", "TA6"])
def test_unlisted_choices_do_not_affect_the_claim(claim_id):
    setting = SURVEY.read_table().query("family == 'easy' and guard == 'standard'").iloc[0].to_dict() | {"run_count": 2}
    unlisted = set(LEVELS) - set(SURVEY.choices[claim_id])
    changes = {name: next(value for value in LEVELS[name] if value != setting[name]) for name in unlisted}
    assert changes
    expected = SURVEY.compute_effects(setting, [claim_id])
    assert SURVEY.compute_effects(setting | changes, [claim_id]) == pytest.approx(expected, nan_ok=True)


def test_committed_q_learning_row_is_current():
    """Notebook 07 recomputes rows of the other claims."""
    SURVEY.verify_row(SURVEY.read_table().iloc[0], ["TA5"])
