import math

import numpy as np
import pytest

import rlsupport as rl
from tests.learners import find_run, make_choice_task


@pytest.mark.parametrize(("selectivity", "expected"), [(0.7, [0.5, 0.5]), (0.8, [0.55, 0.45])])
def test_self_imitation_copies_only_short_episodes(selectivity, expected):
    # Three steps against a typical length of 4. If copied, the policy goes 0.3 of the way to (2/3, 1/3).
    run = find_run(rl.SelfImitation(rate=0.3, selectivity=selectivity), make_choice_task([0, 1], cap=4), [3], [True])
    assert run.policy[0] == pytest.approx(expected)


def make_fixed_length_task(steps):
    """One cell, in which every episode succeeds after this many steps, whatever the agent does."""
    states = np.arange(steps + 1)
    after = np.minimum(states + 1, steps)[:, None].repeat(2, axis=1)
    zeros = np.zeros(after.shape)
    return rl.Task(
        next_state=after, reward=zeros, cost=zeros, ending=states == steps, observation=0 * states, start=0, cap=99
    )


@pytest.mark.parametrize(
    ("lengths", "patience", "restarted"),
    [
        ([1, 1, 3, 4], 2, True),  # 3 is over twice 1, and 4 is over twice 5/3
        ([1, 1, 3, 4], 3, False),
        ([1, 1, 3, 4], math.inf, False),
        ([1, 1, 3, 3], 2, False),  # the second 3 is under twice 5/3
        ([1, 1, 2, 4], 2, False),  # exactly twice the mean is no long episode
        ([1, 1, 3, 1, 4], 2, False),  # two long episodes, but not in a row
        ([1, 1, 3, 4, 9, 19], 2, False),  # after the restart the mean begins again, so only 19 is a long episode
    ],
)
def test_self_imitation_restarts_after_long_streak(lengths, patience, restarted):
    agent = rl.SelfImitation(patience=patience).start(make_fixed_length_task(1))
    for length in lengths:
        agent.policy = [[0.9, 0.1]]
        agent.train(make_fixed_length_task(length), episodes=1)
    assert (agent.policy.tolist() == [[0.5, 0.5]]) == restarted


def test_restart_helps_only_after_waypoint_moves():
    rooms = ["1....", ".....", "S...G", ".....", "....."]
    before, after = rl.WaypointMaze(rooms).task(), rl.WaypointMaze(rooms[::-1]).task()

    def trial(patience, seed):
        agent = rl.SelfImitation(patience=patience).start(before, seed)
        return [agent.train(task, steps=100_000).successes for task in (before, after)]

    restarting, plain = rl.sweep(trial, [rl.SelfImitation().patience, math.inf], seeds=range(15)).values()
    assert np.median(restarting[:, 0]) == np.median(plain[:, 0]) > 5000
    assert np.median(restarting[:, 1]) > 2 * np.median(plain[:, 1])
