import numba
import numpy as np
import pytest

import rlsupport as rl


@pytest.mark.parametrize("decorate", [numba.njit, lambda function: function], ids=["compiled", "plain"])
def test_reductions_match_numpy(decorate):
    rng, largest, place_of_largest = np.random.default_rng(0), decorate(rl.largest), decorate(rl.place_of_largest)
    for _ in range(300):
        values = rng.integers(-3, 3, rng.integers(1, 7)) / 2
        assert (largest(values), place_of_largest(values)) == (values.max(), values.argmax())
