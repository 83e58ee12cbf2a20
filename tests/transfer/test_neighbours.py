import numpy as np
import pytest
from scipy.spatial.distance import cdist

import rlsupport as rl


def test_nearest_codes_match_hand_calculation():
    codes = rl.nearest_codes(np.array([[0.0, 0], [9, 0]]), np.array([[10.0, 0], [1, 0], [0, 2], [6, 0]]), 2)
    assert codes.toarray().tolist() == [[0, 1, 1, 0], [1, 0, 0, 1]]


def test_nearest_codes_match_cdist():
    signals, points = np.random.default_rng(0).normal(size=(2, 500, 3)) * 100
    distance = cdist(signals, points)
    assert np.array_equal(rl.nearest_codes(signals, points, 7).toarray(), distance <= np.sort(distance)[:, 6:7])
    with pytest.raises(ValueError, match="500, got 501"):
        rl.nearest_codes(signals, points, 501)


def test_nearest_codes_ignore_rounding_noise(sources):
    points = rl.Dictionary.from_sources(sources).patches
    noisy = points * (1 + 1e-15 * np.random.default_rng(0).normal(size=points.shape))
    assert (rl.nearest_codes(points, points, 15) != rl.nearest_codes(noisy, noisy, 15)).nnz == 0
