"""Eq. B3 against SPAMS and scikit-learn."""

import warnings
from collections.abc import Callable

import numpy as np
import spams
from scipy.sparse import csr_array, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

import rlsupport as rl
from benchmarks.timing import pin_to_one_core, time_call
from rlsupport.transfer.equations import lasso_objective

type Solver = Callable[[np.ndarray], object]
LAM = 3.0
# Blur of the mazes, patches in a call, calls, atoms. Single patches are spread over the maze, and their times averaged.
CASES = [(0, 900, 1, 3600), (0, 900, 1, 9000), (2, 900, 1, 3600), (2, 900, 1, 9000), (0, 1, 53, 3600), (2, 1, 53, 3600)]
CASES += [(0, 100, 1, 90_000)]


def build_solvers(atoms: np.ndarray) -> dict[str, Solver]:
    """With "Gram given", the atoms' inner products are not timed: a dictionary is used many times."""
    columns, options = np.asfortranarray(atoms.T), {"lambda1": LAM, "mode": 2, "numThreads": 1}
    lars = {"alpha_min": LAM / atoms.shape[1], "method": "lasso", "return_path": False}  # its alpha is per row
    solvers = {"scikit-learn": lambda y: np.array([lars_path(columns, signal, **lars)[2] for signal in y])}
    if len(atoms) < 10_000:  # at 90,000 atoms SPAMS's Gram matrix would take 65 GB
        gram = (atoms @ atoms.T).T
        solvers["SPAMS"] = lambda y: spams.lasso(y.T, D=columns, **options).T
        solvers["SPAMS, Gram given"] = lambda y: spams.lasso(y.T, Q=gram, q=(y @ atoms.T).T, **options).T
    return solvers


def compare_solvers(smooth: float, count: int, calls: int, size: int) -> None:
    mazes = [rl.CostMaze.random(seed, smooth=smooth) for seed in range(size // 900 + 1)]
    patches = np.concatenate([rl.patches(maze) for maze in mazes[1:]])
    atoms = rl.Dictionary(patches, np.zeros((size, 4))).atoms
    signals = rl.patches(mazes[0])[np.linspace(0, 899, count * calls).astype(int)]

    def measure_solver(solve: Solver, repeats: int) -> tuple[float, np.ndarray]:
        seconds, codes = time_call(lambda: [solve(batch) for batch in np.split(signals, calls)], repeats)
        codes = vstack([csr_array(code) for code in codes]).toarray()
        return 1000 * seconds / calls, lasso_objective(signals, atoms, codes, LAM)

    milliseconds, best = measure_solver(lambda y: rl.sparse_code(y, atoms, LAM, sparse=True), 7)
    print(f"  {count} x {size:,} atoms, {'regions' if smooth else 'noise'}: {milliseconds:.3g}")
    for name, solve in build_solvers(atoms).items():
        peer_milliseconds, objective = measure_solver(solve, 5 if count == 1 else 1 if name == "scikit-learn" else 2)
        gaps = np.nan_to_num((objective - best) / np.maximum(best, 1), nan=np.inf)  # tied atoms can give SPAMS a NaN
        assert gaps.min() > -1e-9, f"{name} found a better code"
        assert np.median(gaps) < 1e-9, f"{name} solved another problem"
        speedup, suboptimal_count = peer_milliseconds / milliseconds, np.sum(gaps > 1e-9)
        print(f"    {name}: {peer_milliseconds:.3g}: {speedup:.1f}x; {suboptimal_count} of its codes are not optimal")


def measure_lasso() -> None:
    print("\nEq. B3 at lambda = 3: milliseconds a call on one core. Regions are CostMaze.random(seed, smooth=2)")
    warnings.simplefilter("ignore", ConvergenceWarning)  # its wrong codes are counted instead
    with pin_to_one_core():
        for case in CASES:
            compare_solvers(*case)
