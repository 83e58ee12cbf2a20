import numpy as np
import pytest

import rlsupport as rl
from rlsupport.transfer.equations import q_update


def make_one_move_task(ending):
    """Action 0 pays 1 and leads to state 1. Action 1 leads to the goal, so that the task is solvable."""
    zeros = np.zeros((3, 2))
    return rl.Task(
        next_state=[[1, 2]] * 3,
        reward=zeros + 1,
        cost=zeros,
        ending=[0, ending, 1],
        observation=[0, 1, 2],
        start=0,
        cap=1,
    )


@pytest.mark.parametrize(("ending", "expected"), [(0, 6), (1, 1.5)], ids=["at the step cap", "entering the goal"])
def test_only_ending_stops_bootstrap(ending, expected):
    learner = rl.Transfer([[2, 0], [10, 3], [0, 0]], overwrite=False, alpha=0.5, gamma=0.9, epsilon=0)
    assert learner.train(make_one_move_task(ending), episodes=1).q[0, 0] == expected
    assert q_update(2.0, 1.0, 10.0, bool(ending), 0.5, 0.9) == expected


@pytest.mark.parametrize(("epsilon", "expected"), [(0, [0.5, 0, 0.5, 0]), (0.4, [0.4, 0.1, 0.4, 0.1])])
def test_ties_are_broken_evenly(epsilon, expected):
    task = rl.Task(
        next_state=np.ones((2, 4)),
        reward=np.zeros((2, 4)),
        cost=[range(4)] * 2,
        ending=[0, 1],
        observation=[0, 1],
        start=0,
        cap=1,
    )
    actions = rl.Transfer([[1, 0, 1, 0]] * 2, epsilon=epsilon).train(task, episodes=20_000).cost.astype(int)
    assert np.bincount(actions, minlength=4) / 20_000 == pytest.approx(expected, abs=0.015)


def test_learn_source_reaches_q_star(sources):
    costly_goal = rl.CostMaze.random(0, (10, 10)).costs + np.diag([0] * 9 + [1e4])
    edge_cases = [rl.learn_source(maze) for maze in (rl.CostMaze(costly_goal), rl.CostMaze.random(0, (1, 300)))]
    for maze, q in sources + edge_cases:
        np.testing.assert_allclose(q, rl.value_iteration(maze.task()), atol=1e-6)
