"""The maximum of a row and its index, without NumPy's check for NaN and without branches."""

from typing import Any

from numba import boolean, int64
from numba.extending import lower_builtin, type_callable

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray


@compiled
def largest(values: FloatArray) -> float:
    """Return `values.max()`, faster in compiled code.

    Parameters
    ----------
    values : ndarray of shape (n_actions,)
        A row with no NaN.

    Returns
    -------
    float
        The maximum.
    """
    maximum = values[0]
    for i in range(1, len(values)):
        maximum = values[i] if values[i] > maximum else maximum
    return maximum


@compiled
def place_of_largest(values: FloatArray) -> int:
    """Return `values.argmax()`, faster in compiled code.

    Parameters
    ----------
    values : ndarray of shape (n_actions,)
        A row with no NaN.

    Returns
    -------
    int
        The index of the first maximum.
    """
    maximum, index = values[0], 0
    for i in range(1, len(values)):
        index = _select(values[i] > maximum, i, index)
        maximum = values[i] if values[i] > maximum else maximum
    return index


def _select(condition: bool, if_true: int, if_false: int) -> int:
    """Compiled, this never becomes a branch, whose mispredictions would slow Q-learning by 30%."""
    return if_true if condition else if_false


type_callable(_select)(lambda _: lambda condition, if_true, if_false: int64(boolean, int64, int64))


@lower_builtin(_select, boolean, int64, int64)
def _emit_select(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    selected = builder.select(*arguments)
    selected.set_metadata("unpredictable", builder.module.add_metadata([]))
    return selected
