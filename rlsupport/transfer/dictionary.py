"""From solved mazes to a dictionary of patches, and from a new maze's patches to Q-values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from rlsupport._compiler.decorators import kernel
from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray
from rlsupport._utils.random_streams import Seed, create_generator
from rlsupport._utils.validation import Finite, check_array, check_type, check_values
from rlsupport.tasks.costs import CostMaze
from rlsupport.transfer.equations import q_update
from rlsupport.transfer.lasso import sparse_code

Source = tuple[CostMaze, FloatArray]  # a maze, and the Q[cell, action] learned on it
MAX_ATOMS = 2_500  # from one source, which keeps the time to code a maze in proportion to its cells


def learn_source(maze: CostMaze, seed: Seed = 0) -> Source:
    """Learn a source maze's Q by eq. B1 with alpha = 1, trying every move until Q has converged to Q*.

    Parameters
    ----------
    maze : CostMaze
        The source maze.
    seed : int or tuple of int, default=0
        Selects the order of the sweeps.

    Returns
    -------
    maze : CostMaze
        The same maze. The pair is one of the `sources` that other functions take.
    q : ndarray of shape (cell_count, 4)
        The learned action values.
    """
    check_type(CostMaze, maze)
    task, cells = maze.task(), np.arange(maze.costs.size).reshape(maze.shape)
    orders = np.stack([cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]).reshape(4, -1)
    q = np.full(task.shape, task.reward.min() / (1 - task.discount))  # a lower bound, from which Q converges soonest
    q[-1] = 0  # the goal is terminal
    orders, is_pending = create_generator(seed, "source").permutation(orders), np.ones(len(q), bool)
    update_until_converged(q, task.next_state, task.reward, task.discount, orders, q[:, 0].copy(), is_pending)
    return maze, q


@kernel
def update_until_converged(
    q: FloatArray, next_state: IntArray, reward: FloatArray, gamma: float, orders: IntArray,
    values: FloatArray, is_pending: BoolArray,
) -> None:  # fmt: skip
    """Sweep the cells in each of `orders` in turn, skipping those whose neighbours' `values` have not changed."""
    goal, sweep, is_changed = len(q) - 1, 0, True
    while is_changed:
        is_changed = False
        for position in range(len(q)):
            cell = orders[sweep % 4, position]
            if is_pending[cell] and cell != goal:
                best = -np.inf
                for action in range(q.shape[1]):
                    after = next_state[cell, action]
                    updated = q_update(q[cell, action], reward[cell, action], values[after], after == goal, 1.0, gamma)
                    q[cell, action], best = updated, updated if updated > best else best
                is_pending[cell], values[cell] = abs(best - values[cell]) > 1e-12 * abs(values[cell]), best
                is_changed |= is_pending[cell]
                for action in range(q.shape[1]):
                    is_pending[next_state[cell, action]] |= is_pending[cell]
        sweep += 1


def check_sources(sources: Sequence[Source]) -> None:
    """Raise ValueError unless `sources` holds results of `learn_source`."""
    if not sources or not all(isinstance(source, tuple) for source in sources):
        raise ValueError("sources must be a list of one or more results of learn_source(maze)")


def subsample_cells(maze: CostMaze) -> IntArray:
    """Return the cells that give atoms: all of them or, above MAX_ATOMS, those of every nth row and column.

    The outer three rows and columns are always kept, so that every patch of a corner is there.
    """
    cells = kept = np.arange(maze.costs.size).reshape(maze.shape)
    stride = 1
    while kept.size > MAX_ATOMS:
        stride += 1
        lines = [[i for i in range(size) if i % stride == 0 or not 3 <= i < size - 3] for size in maze.shape]
        kept = cells[np.ix_(*lines)]
    return kept.ravel()


def patches(maze: CostMaze, padding: float = -10.0) -> FloatArray:
    """Extract the 5 x 5 cells around each cell, with the paper's negative sign.

    Costs are divided by `maze.unit`, so that `padding` and lambda follow their scale.

    Parameters
    ----------
    maze : CostMaze
        The maze.
    padding : float, default=-10.0
        The value of cells beyond the edge. The default is black.

    Returns
    -------
    ndarray of shape (cell_count, 25)
        A row per cell.
    """
    check_type(CostMaze, maze)
    check_values(Finite, padding=padding)
    padded = np.pad(0.0 - maze.costs / maze.unit, 2, constant_values=padding)
    return sliding_window_view(padded, (5, 5)).reshape(-1, 25)


def round_to_float32(values: FloatArray) -> FloatArray:
    """Drop the last digits, which depend on the CPU, so that a run from these values is the same everywhere."""
    return values.astype(np.float32).astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class Dictionary:
    """Patches of the source mazes, each with the Q-values that were learned at its centre.

    Parameters
    ----------
    patches : array-like of shape (atom_count, length)
        A row per atom, before normalization. A maze's patches have length 25.
    q : array-like of shape (atom_count, action_count)
        Each atom's Q-values. `from_sources` measures them in step charges of their maze.
    """

    patches: FloatArray
    q: FloatArray

    def __post_init__(self) -> None:
        object.__setattr__(self, "patches", check_array("patches", self.patches, None, None))
        object.__setattr__(self, "q", check_array("q", self.q, len(self.patches), None))

    def __repr__(self) -> str:
        return f"Dictionary({len(self.q):,} atoms)"

    @classmethod
    def from_sources(cls, sources: Sequence[Source], padding: float = -10.0) -> Dictionary:
        """Build the dictionary of solved mazes. A source of over 2,500 cells is subsampled to at most that many atoms.

        Parameters
        ----------
        sources : sequence of tuple
            Results of `learn_source`.
        padding : float, default=-10.0
            As in `patches`.

        Returns
        -------
        Dictionary
            The sources' atoms, in order.
        """
        check_sources(sources)
        rows = np.concatenate([patches(maze, padding)[subsample_cells(maze)] for maze, _ in sources])
        return cls(rows, np.concatenate([q[subsample_cells(maze)] / maze.rewards.step_charge for maze, q in sources]))

    @property
    def atoms(self) -> FloatArray:
        """The patches scaled to unit length: eq. B2's D, with a row per atom."""
        norms = np.sqrt(np.einsum("ij,ij->i", self.patches, self.patches))
        return self.patches / np.where(norms > 0, norms, 1)[:, None]

    def code(self, signals: FloatArray, lam: float = 3.0, positive: bool = False) -> csr_array:
        """Compute the sparse code of each patch: step 2 of paper B.

        Parameters
        ----------
        signals : array-like of shape (signal_count, length)
            The patches to encode.
        lam : float, default=3.0
            The lambda of eq. B3.
        positive : bool, default=False
            Whether to forbid negative weights.

        Returns
        -------
        scipy.sparse.csr_array of shape (signal_count, atom_count)
            The codes.
        """
        return sparse_code(signals, self.atoms, lam, positive=positive, sparse=True)

    def mix(self, codes: csr_array | FloatArray) -> FloatArray:
        """Average the atoms' Q with the weights x / sum(x): step 3 of paper B.

        Parameters
        ----------
        codes : scipy.sparse.csr_array or ndarray of shape (signal_count, atom_count)
            A code x in each row.

        Returns
        -------
        ndarray of shape (signal_count, action_count)
            The transferred Q, rounded to single precision. A code that sums to 0 gives a row of NaN.
        """
        total = codes.sum(axis=1)[:, None]
        mixed = codes @ self.q / np.where(np.abs(total) > 1e-9, total, np.nan)
        return round_to_float32(mixed)  # rounded, so that every machine gets the same table

    def transfer(self, target: CostMaze, lam: float = 3.0) -> FloatArray:
        """Do steps 1 to 3 of paper B for every cell of a maze.

        Parameters
        ----------
        target : CostMaze
            The maze that receives the Q-values.
        lam : float, default=3.0
            The lambda of eq. B3.

        Returns
        -------
        ndarray of shape (cell_count, action_count)
            The table for `Transfer`. A cell whose code is empty has a row of NaN.
        """
        return self.mix(self.code(patches(target), lam)) * target.rewards.step_charge

    def merged(self, clusters: IntArray) -> Dictionary:
        """Merge each cluster of atoms into one: the mean of its atoms, with the mean of their Q.

        Parameters
        ----------
        clusters : ndarray of int, of shape (atom_count,)
            Each atom's cluster, as `kmeans_clusters` returns it.

        Returns
        -------
        Dictionary
            An atom per cluster.
        """
        members = csr_array((1 / np.bincount(clusters)[clusters], (clusters, np.arange(len(clusters)))))
        return Dictionary(members @ self.atoms, members @ self.q)
