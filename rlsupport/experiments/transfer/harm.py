"""Negative transfer, cell by cell: where a table does harm, and whether a poor fit predicts it."""

import numpy as np
from scipy.sparse import csr_array

from rlsupport._utils.arrays import BoolArray, FloatArray
from rlsupport.tasks.exact import greedy_policy
from rlsupport.transfer.dictionary import Dictionary


def find_harmed_cells(table: FloatArray, q_star: FloatArray) -> BoolArray:
    """Find the cells where the table's best action is worse, by Q*, than a random action.

    Parameters
    ----------
    table : ndarray of shape (n_cells, 4)
        The transferred Q. A row of NaN favours no action, so it does no harm.
    q_star : ndarray of shape (n_cells, 4)
        The target's exact Q.

    Returns
    -------
    ndarray of bool of shape (n_cells - 1,)
        An entry for each cell but the goal.
    """
    chosen_value = (greedy_policy(np.nan_to_num(table)) * q_star).sum(axis=1)
    return (chosen_value < q_star.mean(axis=1) - 1e-9)[:-1]


def score_misfit(dictionary: Dictionary, signals: FloatArray, codes: csr_array) -> dict[str, FloatArray]:
    """Score how poorly the dictionary fits each patch.

    Parameters
    ----------
    dictionary : Dictionary
        The atoms.
    signals : ndarray of shape (n_cells, 25)
        The target's patches.
    codes : sparse array of shape (n_cells, n_atoms)
        Their sparse codes.

    Returns
    -------
    dict of str to ndarray of shape (n_cells - 1,)
        "reconstruction error" and "distance to the nearest atom" (squared, between unit vectors), for each cell but
        the goal. They are rounded, so that ties are the same on every CPU.
    """
    atoms = dictionary.atoms
    directions = signals / np.linalg.norm(signals, axis=1, keepdims=True).clip(1e-12)
    error = np.linalg.norm(signals - codes @ atoms, axis=1)
    similarity = np.concatenate([(block @ atoms.T).max(axis=1, initial=-1) for block in np.array_split(directions, 30)])
    return {
        "reconstruction error": error[:-1].round(6),
        "distance to the nearest atom": (2 - 2 * similarity)[:-1].round(6),
    }


def compute_auc(score: FloatArray, harmed: BoolArray) -> float:
    """Compute the probability that a harmed cell scores higher than an unharmed one. A tie counts half.

    Parameters
    ----------
    score : ndarray of shape (n_cells,)
        A score for each cell.
    harmed : ndarray of bool of shape (n_cells,)
        Which cells are harmed.

    Returns
    -------
    float
        The area under the ROC curve; 0.5 if all cells are of one class.
    """
    differences = score[harmed, None] - score[~harmed]
    return float(np.sign(differences).mean() + 1) / 2 if differences.size else 0.5
