import numpy as np
import pytest

import rlsupport as rl
from rlsupport.transfer.equations import lasso_objective


def test_sparse_code_resolves_tie():
    code = rl.sparse_code([3, 3], np.eye(2), lam=1)
    assert code == pytest.approx([2, 2])
    assert lasso_objective(np.array([3, 3]), np.eye(2), code, 1) == pytest.approx(5)


def test_lam_is_not_divided_by_length():
    assert rl.sparse_code([[3, 0.5]], np.eye(2), lam=1).tolist() == [[2, 0]]


def test_sparse_code_handles_disparate_norms():
    assert rl.sparse_code([1e3, 0.01], np.diag([1e8, 1]), 0.005) == pytest.approx([1e-5, 0.005])


DICTIONARIES = {
    "normal": lambda rng, n, m: rng.normal(size=(n, m)),
    "small integers": lambda rng, n, m: rng.integers(-1, 2, (n, m)),
    "all one sign": lambda rng, n, m: rng.choice([0, 2, 3, 5, 10], (n, m)),
    "duplicates and opposites": lambda rng, n, m: (
        rng.normal(size=(3, m))[rng.integers(3, size=n)] * rng.choice([-1, 1], (n, 1))
    ),
    "near duplicates": lambda rng, n, m: rng.normal(size=m) + 10.0 ** rng.integers(-14, -2) * rng.normal(size=(n, m)),
    "low rank": lambda rng, n, m: rng.normal(size=(n, 2)) @ rng.normal(size=(2, m)),
    "zero atoms": lambda rng, n, m: rng.normal(size=(n, m)) * (rng.random((n, 1)) < 0.5),
    "all zero": lambda rng, n, m: np.zeros((n, m)),
    "unequal lengths": lambda rng, n, m: rng.normal(size=(n, m)) * 10.0 ** rng.integers(-4, 3, (n, 1)),
}


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("kind", DICTIONARIES)
def test_kkt_conditions_hold(kind, positive):
    rng = np.random.default_rng(0)
    for _ in range(60):
        n, m = rng.choice([1, 2, 7, 40, 1500]), rng.choice([1, 2, 5, 25, 32])
        atoms, lam = DICTIONARIES[kind](rng, n, m), 10.0 ** rng.integers(-4, 2)
        signals = np.vstack([rng.integers(-3, 4, (3, m)), 5 * rng.normal(size=(3, m)), atoms[:2], np.zeros(m)])
        codes = rl.sparse_code(signals, atoms, lam, positive=positive)
        correlations = (signals - codes @ atoms) @ atoms.T
        free = (correlations if positive else np.abs(correlations)) - lam
        error = np.where(codes != 0, np.abs(correlations - lam * np.sign(codes)), free)
        scale = np.abs(atoms).max() * max(np.abs(signals).max(), (np.abs(codes) @ np.abs(atoms)).max())
        assert error.max() <= 1e-10 * scale
        assert not positive or codes.min() >= 0


def test_sparse_code_handles_long_signals_and_extreme_scales():
    rng = np.random.default_rng(1)
    signals, atoms = rng.normal(size=(70, 40)), rng.normal(size=(90, 40))
    codes = rl.sparse_code(signals, atoms, 1)
    assert np.abs((signals - codes @ atoms) @ atoms.T).max() == pytest.approx(1)
    for scale in 1e-60, 1e60:
        scaled = rl.sparse_code(signals * scale, atoms * scale, scale**2, sparse=True)
        np.testing.assert_allclose(scaled.toarray(), codes, atol=1e-9)


@pytest.mark.parametrize(
    ("signals", "atoms", "lam"),
    [
        ([1, 2, 3], np.eye(2), 1),
        ([1, np.nan], np.eye(2), 1),
        ([1, 2], [1, 2], 1),
        ([1, 2], np.eye(2), 0),
        ([1, 2], np.eye(2), np.nan),
    ],
)
def test_sparse_code_rejects_invalid_input(signals, atoms, lam):
    with pytest.raises(ValueError):
        rl.sparse_code(signals, atoms, lam)


def test_violator_below_quantization_error_is_found():
    # Atoms 0, 64, 128... share a group, and round to the same bytes. The best of them comes in the middle.
    atoms = np.zeros((640, 2))
    atoms[::64, 0], atoms[320, 0] = 1, 1.001
    code = rl.sparse_code([5, 0], atoms, 1)
    assert np.flatnonzero(code).tolist() == [320] and code[320] == pytest.approx((5 * 1.001 - 1) / 1.001**2)


@pytest.mark.parametrize("smooth", [0, 2])
def test_kkt_conditions_hold_across_batches(smooth):
    atoms = rl.Dictionary(rl.patches(rl.CostMaze.random(0, smooth=smooth)), np.zeros((900, 4))).atoms
    signals = rl.patches(rl.CostMaze.random(1, (35, 35), smooth=smooth))
    codes = rl.sparse_code(signals, atoms, 3)
    correlations = (signals - codes @ atoms) @ atoms.T
    assert np.abs(correlations).max() < 3 + 1e-10
    np.testing.assert_allclose(correlations[codes != 0], 3 * np.sign(codes[codes != 0]))
