"""The decorators that mark functions for compilation."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit
from numba.extending import register_jitable

from rlsupport._compiler.cache import DiskCache


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Allow a learner to compile a function. Called from Python, it stays a plain function.

    Parameters
    ----------
    function : callable
        A learner's part, or a helper that a part calls.

    Returns
    -------
    callable
        The same function.
    """
    cast(Any, function).compilable = True
    return register_callee(function, is_checked=False) if is_from_package(function) else function


def register_callee[Function: Callable[..., Any]](function: Function, is_checked: bool) -> Function:
    """Make `function` callable from compiled code. With `is_checked`, a bad index or a division by zero raises."""
    error_model = "python" if is_checked and not is_from_package(function) else "numpy"
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, boundscheck=is_checked, error_model=error_model)(
        function
    )


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a kernel's helper whose sums may be reordered. Its last digits depend on the CPU, so no learner uses it."""
    return register_jitable(no_cfunc_wrapper=True, fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)(
        function
    )


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop for Python to call, and cache it on disk under its name. It releases the GIL."""
    dispatcher = cast(Any, njit)(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = DiskCache(f"{function.__module__}.{function.__qualname__}")
    return dispatcher


def is_from_package(definition: Callable[..., Any]) -> bool:
    """`functools.wraps` copies a function's `__module__`, so its globals decide."""
    return str(getattr(definition, "__globals__", {}).get("__name__", definition.__module__)).startswith("rlsupport.")
