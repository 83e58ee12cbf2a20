"""Transfer in two parts: a cell's value from its position, and each action's advantage from its patch."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.validation import Positive, check_type, check_values
from rlsupport.tasks.costs import CostMaze
from rlsupport.transfer.dictionary import Dictionary, Source, check_sources, patches, round_to_float32

type Coder = Callable[[FloatArray, FloatArray], csr_array | FloatArray]


def advantage_transfer(
    sources: Sequence[Source], target: CostMaze, sharpen: float = 4.0, focus: float = 1.5, lam: float = 1.0,
    coder: Coder | None = None,
) -> FloatArray:  # fmt: skip
    """Transfer Q as `position_value` plus a multiple of `coded_advantage`.

    Parameters
    ----------
    sources : sequence of tuple
        Results of `learn_source`.
    target : CostMaze
        The maze that receives the values.
    sharpen : float, default=4.0
        The factor on the advantage.
    focus : float, default=1.5
        The standard deviation, in cells, of a Gaussian that weights each patch toward the cells just ahead.
        It peaks half a cell down and right of the agent.
    lam : float, default=1.0
        The lambda of eq. B3, which is solved with positive weights.
    coder : callable, default=None
        `coder(signals, patches)` replaces the sparse code, for a control.

    Returns
    -------
    ndarray of shape (cell_count, 4)
        The table for `ReplayTransfer` or `TemperedTransfer`.
    """
    check_values(Positive, sharpen=sharpen)
    return position_value(sources, target)[:, None] + sharpen * coded_advantage(sources, target, focus, lam, coder)


def position_value(sources: Sequence[Source], target: CostMaze) -> FloatArray:
    """Fit the sources' state values, by least squares, as a smooth function of the offset to the goal.

    Parameters
    ----------
    sources : sequence of tuple
        Results of `learn_source`.
    target : CostMaze
        The maze that receives the values.

    Returns
    -------
    ndarray of shape (cell_count,)
        The fitted value of each cell of `target`.
    """
    check_type(CostMaze, target)
    check_sources(sources)

    def compute_features(maze: CostMaze) -> FloatArray:
        down, right = np.indices(maze.shape)[:, ::-1, ::-1].reshape(2, -1)
        discount = (1 - 1 / maze.horizon) ** (down + right)
        asymmetry = (down - right) ** 2 / np.maximum(down + right, 1) / maze.horizon
        return np.column_stack([np.ones_like(discount), discount, discount * asymmetry])

    features = np.concatenate([compute_features(maze)[:-1] for maze, _ in sources])  # the goal, last, has no value
    values = np.concatenate([q[:-1].max(axis=1) / maze.rewards.goal_reward for maze, q in sources])
    coefficients = np.linalg.lstsq(features, values)[0]
    return round_to_float32(compute_features(target) @ coefficients * target.rewards.goal_reward)


def coded_advantage(
    sources: Sequence[Source],
    target: CostMaze,
    focus: float = 1.5,
    lam: float = 1.0,
    coder: Coder | None = None,
) -> FloatArray:
    """Do paper B's steps 1 to 3 for Q - max Q, with each source and its transpose in turn, and average them.

    Parameters
    ----------
    sources : sequence of tuple
        Results of `learn_source`.
    target : CostMaze
        The maze that receives the values.
    focus : float, default=1.5
        The standard deviation, in cells, of a Gaussian that weights each patch toward the cells just ahead.
        It peaks half a cell down and right of the agent.
    lam : float, default=1.0
        The lambda of eq. B3, which is solved with positive weights.
    coder : callable, default=None
        `coder(signals, patches)` replaces the sparse code, for a control.

    Returns
    -------
    ndarray of shape (cell_count, 4)
        Each action's advantage. The largest in each row is 0.
    """
    check_type(CostMaze, target)
    check_sources(sources)
    check_values(Positive, focus=focus)
    weights = np.exp(-((np.indices((5, 5)) - 2.5) ** 2).sum(axis=0).ravel() / (2 * focus**2))
    weights /= np.sqrt(np.mean(weights**2))
    signals, advantages = patches(target) * weights, []
    for source in sources:
        unweighted = Dictionary.from_sources([source, transpose_source(source)])
        dictionary = Dictionary(unweighted.patches * weights, unweighted.q - unweighted.q.max(axis=1, keepdims=True))
        codes = coder(signals, dictionary.patches) if coder else dictionary.code(signals, lam, positive=True)
        advantages.append(np.nan_to_num(dictionary.mix(codes)))  # an empty code favours no action
    advantage = np.mean(advantages, axis=0) * target.rewards.step_charge
    return advantage - advantage.max(axis=1, keepdims=True)


def transpose_source(source: Source) -> Source:
    """Swap rows with columns, and so up with left and down with right, which gives another solved maze."""
    maze, q = source
    return CostMaze(maze.costs.T), q.reshape(*maze.shape, 4).transpose(1, 0, 2)[..., [2, 3, 0, 1]].reshape(-1, 4)
