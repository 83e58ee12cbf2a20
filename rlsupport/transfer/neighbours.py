"""Matching patches by Euclidean distance: a control for the sparse code."""

from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import ThreadpoolController

from rlsupport._utils.random_streams import create_generator
from rlsupport._utils.validation import Count, check_array, check_values

THREAD_POOLS = ThreadpoolController()


def nearest_codes(signals: ArrayLike, points: ArrayLike, count: int) -> csr_array:
    """Encode each signal by its nearest neighbours, as a control for the sparse code.

    Parameters
    ----------
    signals : array-like of shape (signal_count, length)
        The vectors to encode.
    points : array-like of shape (point_count, length)
        The candidates, such as `Dictionary.patches`. Each coordinate is moved by up to 1e-4 to break ties.
    count : int
        The number of neighbours.

    Returns
    -------
    scipy.sparse.csr_array of shape (signal_count, point_count)
        Codes for `Dictionary.mix`, with weight 1 on each neighbour.
    """
    check_values(Count, count=count)
    points = check_array("points", points, None, None)
    signals = check_array("signals", signals, None, points.shape[1])
    if count > len(points):
        raise ValueError(f"count must be at most the number of points, {len(points)}, got {count}")
    # Five colours give many equal distances. A seeded jitter breaks those ties in the same way on every machine.
    points += create_generator(0, "ties").uniform(-1e-4, 1e-4, points.shape)
    neighbours = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(points)
    # Studies already use every core. For many neighbours, a partition is faster than scikit-learn's heap.
    with THREAD_POOLS.limit(limits=1, user_api="openmp"), config_context(enable_cython_pairwise_dist=count < 150):
        return csr_array(neighbours.kneighbors_graph(signals)).sorted_indices()
