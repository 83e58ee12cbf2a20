import numpy as np
import pytest

import rlsupport as rl
from tests.learners import find_run, make_choice_task


def test_reinforce_discounts_by_length():
    # Stay, stay, succeed pays 1/8. The choices (2, 1) less 3 * (1/2, 1/2) give (1/2, -1/2).
    run = find_run(rl.Reinforce(rate=2, discount=0.5), make_choice_task([0, 1], cap=9), [3], [True])
    assert run.q[0] == pytest.approx([0.125, -0.125])


def test_reinforce_subtracts_baseline():
    # The success gives q = (1/2, -1/2) and a baseline of 1/4. The failure is then 1/4 worse than expected.
    run = find_run(rl.Reinforce(baseline_rate=0.25), make_choice_task([1, 2]), [1, 1], [True, False])
    lead = 0.5 + 0.25 / (1 + np.exp(-1))
    assert run.q[0] == pytest.approx([lead, -lead])


def test_likelihood_ascent_penalises_failures():
    # The votes are (1, -2, 0), which sum to -1. Taking away -1 * 1/3 leaves (4/3, -5/3, 1/3), over T = 0.3.
    runs = (
        rl.LikelihoodAscent(rate=0.3, batch=3).train(make_choice_task([1, 2, 2]), episodes=3, seed=k)
        for k in range(999)
    )
    run = next(run for run in runs if run.cost.sum() == 2001)
    assert run.q[0] == pytest.approx([4 / 3, -5 / 3, 1 / 3])


@pytest.mark.parametrize(
    "learner", [rl.Reinforce(rate=0.2), rl.LikelihoodAscent(rate=0.02, batch=100), rl.SelfImitation(selectivity=1)]
)
def test_learner_finds_best_stochastic_policy(learner):
    """In this corridor no policy can succeed more than a quarter of the time, and a uniform one gets 1/64."""
    task = rl.WaypointMaze(["GS1"]).task(cap=3)
    assert rl.success_probability(task, learner.train(task, episodes=100_000).policy) > 0.22
