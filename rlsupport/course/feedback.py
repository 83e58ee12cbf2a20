"""Compare a student's result with the expected one, and describe the difference."""

import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from rlsupport._compiler.linking import get_referenced_globals
from rlsupport.course.draws import Case


class ContractError(Exception):
    """A function modified an argument or returned the wrong container type, whatever its values."""


def is_close(actual: Any, expected: Any) -> bool:
    """Compare numbers, arrays or tuples of them to a relative tolerance of 1e-6, and exceptions by type."""
    if isinstance(expected, BaseException) or expected is None or actual is None:
        return type(actual) is type(expected)
    try:
        if isinstance(expected, tuple) or isinstance(actual, list):
            return len(actual) == len(expected) and all(map(is_close, actual, expected))
        values = np.asarray(actual, dtype=float)
    except TypeError, ValueError, OverflowError:
        return False
    return values.shape == np.shape(expected) and np.allclose(values, expected, rtol=1e-6, atol=1e-9, equal_nan=True)


def has_nan(value: object) -> bool:
    return isinstance(value, float | np.ndarray) and bool(np.any(value != value))


def describe_sympy_symbol(attempt: Callable[..., object]) -> str:
    """Return a hint if `attempt` reads a global SymPy object, and otherwise an empty string."""
    for name, value in get_referenced_globals(attempt).items():
        if type(value).__module__.startswith("sympy"):
            return f"{name} is this notebook's SymPy symbol. Use the names of your function's arguments."
    return ""


def describe_failure(actual: object, expected: object) -> str:
    """Return a hint for a result that matches none of the exercise's known mistakes."""
    if actual is None or actual is ...:
        return "your function can end without returning its answer. Is a `return` missing?"
    if isinstance(actual, BaseException):
        return str(actual) if isinstance(actual, ContractError) else "your function raised an error."
    if has_nan(actual) and not has_nan(expected):
        return "your result contains nan. Does something overflow, or divide by zero?"
    if _is_sequence(expected):
        return _describe_first_difference(actual, expected, "result")
    return "work the case below by hand."


def _is_sequence(value: object) -> bool:
    return isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0


def _describe_first_difference(actual: Any, expected: Any, expression: str) -> str:
    if not (_is_sequence(actual) and _is_sequence(expected)):
        return f"{expression} should be {format_value(expected)}."
    if getattr(actual, "shape", None) and getattr(expected, "shape", actual.shape) != actual.shape:
        return f"{expression} has shape {actual.shape}, but should have {expected.shape}."
    if len(actual) == len(expected) or not isinstance(expected, tuple):
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected)):
            if not is_close(actual_item, expected_item):
                return _describe_first_difference(actual_item, expected_item, f"{expression}[{index}]")
    return f"{expression} has length {len(actual)}, but should have {len(expected)}."


@np.printoptions(legacy="1.25")  # a list shows 3, not np.int64(3)
def format_case(attempt: Callable[..., object], case: Case, expected: object, actual: object) -> str:
    """List the arguments, both results and, for an exception, the student's line that raised it."""
    code = getattr(attempt, "__code__", None)
    names = [*(code.co_varnames[: code.co_argcount] if code else ()), *["argument"] * len(case)]
    lines = [f"{name} = {format_value(value)}" for name, value in zip(names, case)]
    lines += [f"should give {format_value(expected)}", f"yours gives {format_value(actual)}"]
    frames = traceback.extract_tb(getattr(actual, "__traceback__", None))
    student_frames = [frame for frame in frames if code and frame.filename == code.co_filename]
    lines += [f"in line {frame.lineno}: {frame.line}" for frame in student_frames[-1:]]
    return "\n".join(f"    {line}" for line in lines)


def format_value(value: object) -> str:
    """Format a value on one line, with no memory address."""
    if isinstance(value, tuple):
        return ", ".join(map(format_value, value))
    if isinstance(value, np.ndarray) and value.ndim:
        return f"[{format_value(tuple(value))}]"
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    return f"{value:.8g}" if isinstance(value, float) else str(value).split(" at 0x")[0]
