"""Paper B's equations, one function each."""

import numpy as np
lazy from scipy.sparse import csr_array

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray


@compiled
def q_update(value: float, reward: float, best_next: float, ended: bool, alpha: float, gamma: float) -> float:
    """Eq. B1: the new Q(s, a). `ended` means that the task is over, which a timeout does not.

    Parameters
    ----------
    value : float
        Q(s, a).
    reward : float
        The step's reward.
    best_next : float
        The maximum of the next state's Q.
    ended : bool
        Whether the next state ends the episode.
    alpha : float
        The learning rate.
    gamma : float
        The discount.

    Returns
    -------
    float
        The new Q(s, a).
    """
    target = reward if ended else reward + gamma * best_next
    return value + alpha * (target - value)


def reconstruct(codes: FloatArray | csr_array, dictionary: FloatArray) -> FloatArray:
    """Eq. B2: y = D x. Signals and atoms are rows here, so the product is written the other way round.

    Parameters
    ----------
    codes : ndarray of shape (n_signals, n_atoms) or (n_atoms,)
        x.
    dictionary : ndarray of shape (n_atoms, n_features)
        D, with a row per atom.

    Returns
    -------
    ndarray of shape (n_signals, n_features) or (n_features,)
        y.
    """
    return codes @ dictionary


def lasso_objective(signals: FloatArray, dictionary: FloatArray, codes: FloatArray, lam: float) -> FloatArray:
    """Eq. B3: what the code of each signal minimises.

    Parameters
    ----------
    signals : ndarray of shape (n_signals, n_features) or (n_features,)
        y.
    dictionary : ndarray of shape (n_atoms, n_features)
        D, with a row per atom.
    codes : ndarray of shape (n_signals, n_atoms) or (n_atoms,)
        x.
    lam : float
        Lambda, the penalty on the weights.

    Returns
    -------
    ndarray of shape (n_signals,), or float
        Half the squared error, plus the penalty.
    """
    residual = signals - reconstruct(codes, dictionary)
    return 0.5 * np.sum(residual**2, axis=-1) + lam * np.sum(np.abs(codes), axis=-1)


@compiled
def soft_threshold(correlation: float, lam: float) -> float:
    """Eq. B3's solution for a single atom of unit length: the correlation, moved lam toward zero.

    Parameters
    ----------
    correlation : float
        The atom's inner product with the signal.
    lam : float
        Lambda, the penalty on the weights.

    Returns
    -------
    float
        The atom's weight.
    """
    return max(correlation - lam, 0.0) + min(correlation + lam, 0.0)
