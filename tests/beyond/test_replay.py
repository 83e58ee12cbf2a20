import numpy as np
import pytest

import rlsupport as rl


@pytest.mark.parametrize(("overwrite", "expected"), [(False, [11.375, 24.25, 50]), (True, [0, 0, 0])])
def test_replay_runs_backward_and_spares_overwritten_cells(overwrite, expected):
    # Going forward at alpha = 1/2 leaves (-1/2, -1/2, 50). Then -1/4 + (-1 + 50) / 2 = 24.25, and so on back.
    task = rl.CostMaze([[0, 0, 0, 0]]).task(step_charge=1, goal_reward=101)
    learner = rl.ReplayTransfer(np.tile([-9.0, -9, -9, 0], (4, 1)), overwrite=overwrite, alpha=0.5, gamma=1, epsilon=0)
    assert learner.train(task, episodes=1).q[:3, 3] == pytest.approx(expected)
