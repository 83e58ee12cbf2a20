"""Shortest paths through a table of next states."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray


def build_graph(next_state: IntArray, weights: FloatArray) -> csr_array:
    """Return the matrix [state, next state] with an entry for each move. Zeros and duplicates are kept."""
    indptr = np.arange(0, next_state.size + 1, next_state[0].size, dtype=np.int32)
    return csr_array((weights.ravel(), next_state.ravel().astype(np.int32), indptr), shape=(len(next_state),) * 2)


def compute_distances(next_state: IntArray, cost: FloatArray, starts: ArrayLike) -> tuple[FloatArray, IntArray]:
    """Return the least total cost of reaching each state (infinite if unreachable), and the state's predecessor."""
    return dijkstra(build_graph(next_state, cost), indices=starts, return_predecessors=True, min_only=True)[:2]


def cheapest_route(
    next_state: IntArray, cost: FloatArray, starts: ArrayLike, goals: BoolArray
) -> tuple[float, list[int]]:
    """Return the least total cost from any start to any goal, and the states on that route."""
    distances, predecessors = compute_distances(next_state, cost, starts)
    distances[~goals] = np.inf
    route = [int(distances.argmin())]
    if distances[route[0]] == np.inf:
        raise ValueError("the goal cannot be reached")
    while predecessors[route[-1]] >= 0:
        route.append(int(predecessors[route[-1]]))
    return float(distances.min()), route[::-1]
