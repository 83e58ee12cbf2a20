import numpy as np
import pytest

import rlsupport as rl
from rlsupport.temperature.exponential import exp


def test_boltzmann_does_not_overflow():
    assert rl.boltzmann([300, 299.7], 0.3) == pytest.approx([0.731059, 0.268941], abs=1e-6)


@pytest.mark.parametrize(("q", "temperature"), [([1, 2], 0), ([1, 2], -1), ([1, np.nan], 1), ([], 1), ([1, 2], [1, 1])])
def test_boltzmann_validates_input(q, temperature):
    with pytest.raises(ValueError):
        rl.boltzmann(q, temperature)


def test_exponential_matches_numpy_with_fixed_digits():
    gaps = np.append(np.geomspace(1e-12, 690, 500), [701, 1e300])
    policy = rl.boltzmann(np.column_stack([np.zeros_like(gaps), -gaps]), 1)
    np.testing.assert_allclose(policy[:, 1] / policy[:, 0], np.exp(-gaps), rtol=2e-13, atol=1e-300)
    # Python's own floats do the same arithmetic, so compiled code has fused or reordered none of it.
    assert policy[:, 1].tolist() == [exp(-gap) / (1 + exp(-gap)) for gap in gaps.tolist()]
