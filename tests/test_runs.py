import numpy as np
import pytest

import rlsupport as rl
from tests.learners import TABLE, TASK, CustomLearner


def test_tally_counts_episode_where_it_ends():
    run = rl.Run(np.array([4, 6, 3, 9]), np.array([True, False, True, True]), np.zeros(4), np.zeros((1, 4)))
    tally = {name: values.tolist() for name, values in run.tally([0, 10, 20, 30]).items()}
    assert tally == {"episodes": [2, 1, 1], "successes": [1, 1, 1], "steps_to_success": [4, 3, 9]}


@pytest.mark.parametrize("learner", [rl.QLearning(), rl.ProfitSharing(), rl.ReplayTransfer(TABLE)], ids=repr)
def test_total_reward_is_goal_reward_less_costs_and_charges(learner):
    run = learner.train(rl.CostMaze.random(1, (3, 3)).task(cap=12, step_charge=2, goal_reward=50), episodes=200)
    assert 0 < run.successes < 200
    assert np.array_equal(run.total_reward, 50 * run.success - run.cost - 2 * run.steps)


def test_total_reward_is_none_unless_reported():
    assert CustomLearner(lambda task, rng, limit: (limit, 0, 0.0)).train(TASK, episodes=2).total_reward is None
