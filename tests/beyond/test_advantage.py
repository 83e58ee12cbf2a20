import numpy as np
import pytest

import rlsupport as rl

MAZE = rl.CostMaze.random(0, (6, 6))


def test_position_value_recovers_function_of_its_form():
    def compute_value(rows, columns):
        offsets = [(i, j) for i in reversed(range(rows)) for j in reversed(range(columns))]
        return np.array([-40 + 0.99 ** (i + j) * (90 - 2 * (i - j) ** 2 / max(i + j, 1)) for i, j in offsets])

    source = MAZE, compute_value(6, 6)[:, None] - np.arange(4)
    np.testing.assert_allclose(
        rl.position_value([source], rl.CostMaze.random(1, (4, 9))), compute_value(4, 9), rtol=1e-6
    )


def test_advantage_transfer_scales_with_costs():
    sources, target = [rl.learn_source(rl.CostMaze.random(1))], rl.CostMaze.random(2)
    scaled = rl.advantage_transfer(sources, rl.CostMaze(8 * target.costs))
    np.testing.assert_allclose(scaled, 8 * rl.advantage_transfer(sources, target), atol=1e-3)


@pytest.mark.parametrize("function", [rl.advantage_transfer, rl.position_value, rl.coded_advantage])
def test_advantage_functions_reject_invalid_mazes(function):
    for sources in [], [MAZE]:
        with pytest.raises(ValueError, match="learn_source"):
            function(sources, MAZE)
    with pytest.raises(ValueError, match="CostMaze"):
        function([rl.learn_source(MAZE)], MAZE.task())


def test_advantage_transfer_multiplies_advantage():
    # A maze's own patches code as themselves, so its advantages come back, times the factor.
    maze = rl.CostMaze.random(0, (6, 6))
    q = rl.value_iteration(maze.task())
    table = rl.advantage_transfer([(maze, q)], maze, sharpen=3, focus=2)
    np.testing.assert_allclose(table - table.max(axis=1)[:, None], 3 * (q - q.max(axis=1)[:, None]), atol=0.01)


def test_advantage_transfer_uses_transposed_source():
    maze = rl.CostMaze.random(0, (6, 6))
    transposed = rl.CostMaze(maze.costs.T)
    table = rl.advantage_transfer([(maze, rl.value_iteration(maze.task()))], transposed, sharpen=1, focus=2)
    q = rl.value_iteration(transposed.task())
    np.testing.assert_allclose(table - table.max(axis=1)[:, None], q - q.max(axis=1)[:, None], atol=0.01)
