import numpy as np
import pytest

import rlsupport as rl
from rlsupport.beyond.tempered import count_cheap_as_success
from rlsupport.runs import Outcome


def make_fork_task(costs):
    """One cell, whose two actions both succeed, at these costs."""
    table = np.array([costs] * 2, float)
    return rl.Task(
        next_state=[[1, 1]] * 2, reward=-table, cost=table, ending=[0, 1], observation=[0, 0], start=0, cap=1
    )


def test_cheap_episode_costs_at_most_recent_median():
    counts, totals, recent, labels = np.zeros((1, 2, 1), int), np.zeros(2), np.full(3, np.inf), []
    for number, (cost, success) in enumerate([(5, 1), (7, 1), (6, 1), (8, 1), (8, 1), (9, 1), (1, 0)], 1):
        counts[:] = 0
        count_cheap_as_success(Outcome(number, 1, success, cost), np.zeros((1, 2), int), counts, totals, recent, 3, 1)
        labels.append(counts[0, 0, 0])
    assert labels == [1, 0, 1, 0, 1, 0, 0]


@pytest.mark.parametrize("learn_q", [False, True])
def test_tempered_transfer_chooses_by_eq_a1(learn_q):
    # The table is already Q*, so learning leaves it alone. A lead of 1 at T = 1 / ln 3 gives odds of 3 to 1.
    learner = rl.TemperedTransfer([[0.0, -1]], learn_q=learn_q, learn_temperature=False, temperature=1 / np.log(3))
    assert learner.train(make_fork_task([0, 1]), episodes=10_000).cost.mean() == pytest.approx(0.25, abs=0.015)


def test_cold_learner_equals_greedy_replay():
    task, table = rl.CostMaze.random(0, (6, 6)).task(), np.random.default_rng(0).normal(size=(36, 4))
    cold = rl.TemperedTransfer(table, learn_q=True, learn_temperature=False, temperature=1e-9).train(task, episodes=9)
    np.testing.assert_allclose(cold.q, rl.ReplayTransfer(table, epsilon=0).train(task, episodes=9).q)
    assert (cold.policy.argmax(axis=1) == cold.q.argmax(axis=1)).all()


def test_temperature_rises_on_bad_advice_and_falls_on_good():
    learner = rl.TemperedTransfer([[0.0, -0.3]], temperature=0.6, rate=0.1)
    good, bad = (learner.train(make_fork_task(costs), episodes=200).temperature[0] for costs in ([0, 1], [1, 0]))
    assert good < 0.5 and bad > 0.7


def test_rate_multiplies_step():
    runs = [
        rl.TemperedTransfer([[0.0, -0.3]], rate=rate, batch=50).train(make_fork_task([0, 1]), episodes=50)
        for rate in (0.01, 0.03)
    ]
    small, large = (run.temperature[0] - 0.6 for run in runs)
    assert small < 0 and large == pytest.approx(3 * small)
