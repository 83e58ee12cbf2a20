from rlsupport.experiments.transfer import SURVEY
from rlsupport.experiments.transfer.survey import LEVELS


def test_stored_settings_equal_sampled_settings():
    table = SURVEY.read_table()
    confirmations = SURVEY.select_confirmations(table)
    for stored, expected in (table, SURVEY.sample_settings()), (SURVEY.read_table("confirmation"), confirmations):
        assert stored.reset_index()[list(expected[0])].to_dict("records") == expected


def test_survey_has_100_distinct_settings_with_disjoint_seeds():
    assert len(SURVEY.read_table().drop_duplicates(list(LEVELS))) >= 100
    settings = [*SURVEY.sample_settings(), *SURVEY.select_confirmations(SURVEY.read_table())]
    seeds = [setting["first_seed"] + run for setting in settings for run in range(setting["run_count"])]
    assert len(seeds) == len(set(seeds))


def test_every_stored_effect_has_an_interval():
    assert SURVEY.read_table().notna().all(axis=None)
