from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.experiments.temperature import CLAIMS, measure_claim, measure_controls
from rlsupport.experiments.temperature.measures import find_stuck_runs

SMALL = rl.TemperatureExperiment(run_count=4, steps=60_000)


def train_all(task, steps, **options):
    return [rl.ProfitSharing(**options).train(task, steps=steps, seed=seed) for seed in SMALL.seeds]


@pytest.mark.parametrize("claim_id", CLAIMS)
def test_every_criterion_has_an_effect_and_a_control(claim_id):
    expected = list(CLAIMS[claim_id].criteria)
    assert list(measure_claim(SMALL, claim_id)) == list(measure_controls(SMALL, claim_id)) == expected


def test_measure_claim_rejects_unknown_id():
    with pytest.raises(ValueError, match="claim_id.*'TA8'"):
        measure_claim(SMALL, "TA8")


def test_early_steps_equal_direct_runs():
    means = []
    for learn_temperature in True, False:
        runs = train_all(SMALL.maze.without(2).task(), 20_000, initial_spread=0.3, learn_temperature=learn_temperature)
        means.append(np.concatenate([run.steps[run.success & (run.steps.cumsum() > 10_000)] for run in runs]).mean())
    effect = measure_claim(replace(SMALL, initial_spread=0.3), "TA1")["steps to success, TL / PS, R = 1.0"]
    assert means[0] != means[1]
    assert effect.estimate == pytest.approx(means[0] / means[1])


def test_gain_and_its_control_equal_direct_runs():
    task, name = SMALL.maze.task(), "successes, TL / PS, 2wp, R = 0.9"
    learned = [run.successes for run in train_all(task, 60_000, decay=0.9)]
    fixed = [run.successes for run in train_all(task, 60_000, decay=0.9, learn_temperature=False)]
    assert measure_claim(SMALL, "TA3")[name].estimate == pytest.approx(sum(learned) / sum(fixed))
    assert measure_controls(SMALL, "TA3")[name].estimate == pytest.approx(sum(fixed[:2]) / sum(fixed[2:]))


def test_stuck_runs_equal_direct_runs_at_the_papers_length():
    task = SMALL.maze.without(2).task()
    threshold = rl.success_probability(task, np.full(task.shape, 0.25)) / 2
    runs = train_all(task, 400_000, learn_temperature=False)
    expected = [run.success[run.steps.cumsum() > 360_000].mean() < threshold for run in runs]
    assert set(expected) == {False, True}
    assert find_stuck_runs(replace(SMALL, steps=500_000), "PS", "1wp", 1.0).tolist() == expected


def test_route_ratio_is_one_before_any_learning():
    assert [effect.estimate for effect in measure_claim(replace(SMALL, steps=1_000), "TA4").values()] == [1, 1]
