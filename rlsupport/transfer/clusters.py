"""k-means, for paper B's smaller dictionary."""

import numpy as np
from scipy.sparse import csc_array

from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.random_streams import Seed, create_generator
from rlsupport._utils.validation import Count, check_array, check_values


def kmeans_clusters(points: FloatArray, count: int, seed: Seed = 0) -> IntArray:
    """Cluster points by k-means, started from random points.

    Points and centres are rounded to a 2,000th of the points' radius. Single precision then sums their products
    exactly, so every machine finds the same clusters.

    Parameters
    ----------
    points : array-like of shape (point_count, length)
        The points, such as `Dictionary.atoms`.
    count : int
        The number of clusters. One that ends empty is dropped.
    seed : int or tuple of int, default=0
        Selects the initial centres.

    Returns
    -------
    ndarray of int, of shape (point_count,)
        Each point's cluster, numbered from 0, for `Dictionary.merged`.
    """
    check_values(Count, count=count)
    points = check_array("points", points, None, None)
    if count > len(points):
        raise ValueError(f"count must be at most the number of points, {len(points)}, got {count}")
    points -= points.mean(axis=0)
    points = np.rint(points * (2000 / (np.linalg.norm(points, axis=1).max() or 1)))
    centres = create_generator(seed, "k-means").choice(points, count, replace=False)
    points = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
    cluster, distance, moved = np.zeros(len(points), int), np.full(len(points), -np.inf), np.arange(count)
    while len(moved):
        augmented = np.column_stack([-2 * centres, np.sum(centres**2, axis=1)]).astype(np.float32)
        # Squared distances, less the point's squared norm, are products with the augmented centres.
        previous, distance = distance, np.einsum("ij,ij->i", points, augmented[cluster])
        # A point whose distance has not grown can only be reassigned to a centre that has moved.
        for rows, candidates in (distance > previous, np.arange(count)), (distance <= previous, moved):
            table = augmented[candidates].T.copy()
            for batch in np.array_split(np.flatnonzero(rows), 1 + rows.sum() * len(candidates) // 2**18):
                distances = points[batch] @ table
                nearest = distances.argmin(axis=1)
                minima = distances[np.arange(len(batch)), nearest]
                is_closer = minima < distance[batch]
                cluster[batch[is_closer]] = candidates[nearest[is_closer]]
                distance[batch[is_closer]] = minima[is_closer]
        sums = csc_array((np.ones(len(points)), cluster, np.arange(len(points) + 1)), (count, len(points))) @ points
        means = np.where(sums[:, -1:] > 0, np.rint(sums[:, :-1] / sums[:, -1:].clip(1)), centres)
        centres, moved = means, np.flatnonzero((means != centres).any(axis=1))
    return np.unique(cluster, return_inverse=True)[1]
