"""The regression baseline, against the normal equations."""

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.beyond import regress_advantage

SOURCE, TARGET = rl.learn_source(rl.CostMaze.random(0)), rl.CostMaze.random(1)


@pytest.mark.parametrize("ridge", [0, 10_000])
def test_regress_advantage_solves_normal_equations(ridge):
    maze, q = SOURCE
    mean_patch, advantage = rl.patches(maze).mean(axis=0), q - q.max(axis=1, keepdims=True)
    centred = rl.patches(maze) - mean_patch
    weights = np.linalg.solve(centred.T @ centred + ridge * np.eye(25), centred.T @ advantage)
    expected = advantage.mean(axis=0) + (rl.patches(TARGET) - mean_patch) @ weights
    expected -= expected.max(axis=1, keepdims=True)
    np.testing.assert_allclose(regress_advantage([SOURCE], TARGET, ridge), expected, atol=2e-6)


def test_regress_advantage_follows_cost_scale():
    scaled = regress_advantage([SOURCE], rl.CostMaze(8 * TARGET.costs))
    np.testing.assert_allclose(scaled, 8 * regress_advantage([SOURCE], TARGET))


@pytest.mark.parametrize("ridge", [-1, np.nan])
def test_regress_advantage_rejects_invalid_ridge(ridge):
    with pytest.raises(ValueError, match="ridge"):
        regress_advantage([SOURCE], TARGET, ridge)
