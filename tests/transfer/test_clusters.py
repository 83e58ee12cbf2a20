import numpy as np
import pytest
from scipy.spatial.distance import cdist

import rlsupport as rl


def test_kmeans_merges_neighbours_and_averages_q():
    dictionary = rl.Dictionary([[1, 0], [1, 0.01], [0, 1], [0.01, 1]], [[0], [2], [10], [30]])
    merged = dictionary.merged(rl.kmeans_clusters(dictionary.atoms, 2))
    assert sorted(merged.q.ravel()) == [1, 20]


@pytest.mark.parametrize("count", [1, 20, 150])
def test_kmeans_assigns_points_to_nearest_mean(sources, count):
    dictionary = rl.Dictionary.from_sources(sources)
    clusters = rl.kmeans_clusters(dictionary.atoms, count)
    distance = cdist(dictionary.atoms, dictionary.merged(clusters).patches)
    assert distance.shape[1] == count
    assert np.max(distance[np.arange(len(clusters)), clusters] - distance.min(axis=1)) < 2e-3


def test_kmeans_on_equal_points_gives_one_cluster():
    assert rl.kmeans_clusters(np.ones((5, 2)), 3).tolist() == [0] * 5


def test_kmeans_ignores_rounding_noise(sources):
    points = rl.Dictionary.from_sources(sources).patches
    noisy = points * (1 + 1e-15 * np.random.default_rng(0).normal(size=points.shape))
    assert np.array_equal(rl.kmeans_clusters(points, 150), rl.kmeans_clusters(noisy, 150))
