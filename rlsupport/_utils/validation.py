"""Checks on users' input. Compiled code does not validate its arguments, so these run first."""

from math import inf
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from rlsupport._utils.arrays import FloatArray

type Number = Annotated[float, "a number", lambda x: -inf <= x <= inf]
type Finite = Annotated[float, "a finite number", lambda x: -inf < x < inf]
type Positive = Annotated[float, "a finite number above 0", lambda x: 0 < x < inf]
type NonNegative = Annotated[float, "a finite number, 0 or more", lambda x: 0 <= x < inf]
type Limit = Annotated[float, "a number above 0", lambda x: x > 0]
type Probability = Annotated[float, "a number from 0 to 1", lambda x: 0 <= x <= 1]
type Rate = Annotated[float, "a number above 0 and at most 1", lambda x: 0 < x <= 1]
type Count = Annotated[int, "an integer, 1 or more", lambda x: 1 <= x < 2**62]
type Index = Annotated[int, "an integer, 0 or more", lambda x: x >= 0]


def resolve_annotation(annotation: Any) -> Any:
    """Return the range or Literal that `annotation` stands for, without its alias and without `| None`."""
    if get_origin(annotation) is Union and get_args(annotation)[1:] == (NoneType,):
        annotation = get_args(annotation)[0]
    annotation = Literal[True, False] if annotation is bool else Number if annotation is float else annotation
    return getattr(annotation, "__value__", annotation)


def check_values(annotation: Any, /, **values: object) -> None:
    """Raise ValueError unless each value fits `annotation`: a range above, a Literal, bool or float. Others pass."""
    constraint = resolve_annotation(annotation)
    for name, value in values.items():
        if get_origin(constraint) is Annotated and callable(get_args(constraint)[-1]):
            base, expected, is_in_range = get_args(constraint)
            is_valid = isinstance(value, Integral if base is int else Real) and is_in_range(value)
        else:
            is_valid = get_origin(constraint) is not Literal or value in get_args(constraint)
            expected = " or ".join(map(repr, get_args(constraint)))
        if not is_valid and not (value is None and NoneType in get_args(annotation)):
            raise ValueError(f"{name} must be {expected}, not {value!r}")


def check_type(expected: type, value: object) -> None:
    if not isinstance(value, expected):
        hint = "; use maze.task() or rl.from_gymnasium(env)" if expected.__name__ == "Task" else ""
        raise ValueError(f"expected a {expected.__name__}, not a {type(value).__name__}{hint}")


def check_array(name: str, values: ArrayLike, *shape: int | None, copy: bool | None = True) -> FloatArray:
    """Return an array of finite floats, of `shape` if one is given. None allows any length."""
    try:
        array = np.array(values, dtype=float, order="C", copy=copy)
    except TypeError, ValueError:
        raise ValueError(f"{name} must be a rectangular array of numbers") from None
    if shape and (array.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, array.shape))):
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}".replace("None", "any"))
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity")
    return array


def check_probabilities(name: str, values: ArrayLike, *shape: int) -> FloatArray:
    """Return an array of `shape` that sums to 1 along its last axis."""
    array = check_array(name, values, *shape)
    totals = array.sum(axis=-1, keepdims=True)
    if array.min() < 0 or np.abs(totals - 1).max() > 1e-5:
        raise ValueError(f"{name} must hold probabilities that sum to 1{' in each row' * (array.ndim > 1)}")
    return array / totals
