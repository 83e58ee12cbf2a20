"""A baseline for paper B: advantages as a linear function of the patch."""

from collections.abc import Sequence

from sklearn.linear_model import Ridge

from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.validation import NonNegative, check_values
from rlsupport.tasks.costs import CostMaze
from rlsupport.transfer.dictionary import Dictionary, Source, patches


def regress_advantage(sources: Sequence[Source], target: CostMaze, ridge: float = 10_000.0) -> FloatArray:
    """Predict each action's advantage, Q - max Q, from the 25 costs of the patch by ridge regression.

    Parameters
    ----------
    sources : sequence of (CostMaze, ndarray of shape (cell_count, 4))
        Solved mazes, as `learn_source` returns them.
    target : CostMaze
        The maze to predict advantages for.
    ridge : float, default=10_000.0
        The penalty on the squared weights, 0 or more. The intercept is not penalised.

    Returns
    -------
    ndarray of shape (cell_count, 4)
        The advantages, in the target's reward units. The maximum of each row is 0.
    """
    check_values(NonNegative, ridge=ridge)
    dictionary = Dictionary.from_sources(sources)
    model = Ridge(alpha=ridge).fit(dictionary.patches, dictionary.q - dictionary.q.max(axis=1, keepdims=True))
    predicted = model.predict(patches(target)).round(6)  # the last digits depend on the CPU
    return (predicted - predicted.max(axis=1, keepdims=True)) * target.rewards.step_charge
