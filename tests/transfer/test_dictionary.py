import numpy as np
import pytest
from scipy.sparse import csr_array

import rlsupport as rl


def test_patch_is_centred_and_padded():
    patch = rl.patches(rl.CostMaze([[0, 2, 3], [5, 10, 0]]))[1].reshape(5, 5)
    assert patch[2:4, 1:4].tolist() == [[0, -2, -3], [-5, -10, 0]]
    assert np.sum(patch == -10) == 20


def test_mix_averages_and_marks_empty_code():
    dictionary = rl.Dictionary(np.eye(2), [[4, 0], [0, 8]])
    mixed = dictionary.mix(csr_array([[3.0, 1.0], [0, 0]]))
    assert mixed[0].tolist() == [3, 2] and np.isnan(mixed[1]).all()


def test_maze_transfers_own_q(sources):
    maze, q = sources[0]
    np.testing.assert_allclose(rl.Dictionary.from_sources(sources).transfer(maze), q, atol=1e-4)


def test_transfer_scales_with_costs(sources, target):
    table = rl.Dictionary.from_sources(sources).transfer(target)
    cheaper = [rl.learn_source(rl.CostMaze(maze.costs / 8), k) for k, (maze, _) in enumerate(sources)]
    np.testing.assert_allclose(rl.Dictionary.from_sources(cheaper).transfer(rl.CostMaze(target.costs * 64)), table * 64)


def test_dictionary_rejects_mismatched_q():
    with pytest.raises(ValueError, match="shape"):
        rl.Dictionary(np.eye(3), np.zeros((2, 4)))


WALLED_IN = np.pad(np.pad([[3.0, 3.0]], 1, constant_values=1e6), 2, constant_values=2)


SNAKE = [[0] * 7, [1000] * 6 + [0], [0] * 7, [0] + [1000] * 6, [0] * 7]


@pytest.mark.parametrize("costs", [rl.CostMaze.random(3).costs, SNAKE, WALLED_IN, [[0, 0]], np.ones((200, 1))])
def test_learn_source_matches_value_iteration(costs):
    maze = rl.CostMaze(costs)
    for seed in range(3):
        np.testing.assert_allclose(rl.learn_source(maze, seed)[1], rl.value_iteration(maze.task()), 1e-7, 1e-7)


@pytest.mark.parametrize("shape", [(50, 50), (51, 50), (120, 90), (2, 3000)])
def test_large_source_is_subsampled_with_corners(shape):
    maze, (rows, columns) = rl.CostMaze.random(0, shape), np.indices(shape).reshape(2, -1)
    cells = np.arange(maze.costs.size)
    dictionary = rl.Dictionary.from_sources([(maze, cells[:, None] * maze.rewards.step_charge)])  # Q names the cell
    kept = dictionary.q.ravel().round().astype(int)
    assert len(kept) == 2500 if shape == (50, 50) else 625 < len(kept) <= 2500
    assert np.array_equal(dictionary.patches, rl.patches(maze)[kept])
    near_a_corner = (np.minimum(rows, shape[0] - 1 - rows) < 3) & (np.minimum(columns, shape[1] - 1 - columns) < 3)
    assert set(cells[near_a_corner]) <= set(kept)


def test_transfer_ignores_rounding_among_tied_atoms():
    dictionary = rl.Dictionary.from_sources([rl.learn_source(rl.CostMaze.random(k, smooth=3)) for k in range(2)])
    noise = 1 + 2e-16 * np.random.default_rng(0).normal(size=dictionary.patches.shape)
    target, noisy = rl.CostMaze.random(9, smooth=3), rl.Dictionary(dictionary.patches * noise, dictionary.q)
    np.testing.assert_allclose(noisy.transfer(target), dictionary.transfer(target), atol=1e-4)


def test_transfer_scales_by_step_charge():
    plain, snake = rl.CostMaze.random(0, (5, 7)), rl.CostMaze(SNAKE)
    assert snake.rewards.step_charge != snake.unit
    for source, target in (plain, snake), (snake, plain):
        q = np.full((35, 4), -7 * source.rewards.step_charge)
        table = rl.Dictionary.from_sources([(source, q)]).transfer(target)
        np.testing.assert_allclose(table, -7 * target.rewards.step_charge, rtol=1e-6)
