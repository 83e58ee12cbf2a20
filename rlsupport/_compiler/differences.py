"""Where Numba differs from Python. Users' code that meets a difference raises, and is then run uncompiled."""

import dis
import math
import operator
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from types import CodeType
from typing import Any

import numpy as np
from numba.core import types
from numba.core.rewrites import Rewrite, register_rewrite
from numba.extending import register_jitable

from rlsupport._compiler.decorators import is_from_package


class DifferenceError(Exception):
    """The code would give another result, or skip a bounds check, if it were compiled."""


@cache
def find_unsafe_construct(code: CodeType) -> str:
    """Name the first construct in `code` that Numba accepts, but does not run as Python does."""
    for previous, instruction in pairwise(dis.get_instructions(code)):
        name, operation = instruction.argval, instruction.opname
        is_unchecked = operation == "LOAD_ATTR" and name in ("flat", "as_strided", "ctypes")
        is_global_random = name == "random" and (operation == "LOAD_GLOBAL" or previous.argval in ("np", "numpy"))
        if is_unchecked or is_global_random or (operation == "STORE_DEREF" and name in code.co_freevars):
            line = instruction.line_number
            return f"{code.co_name} uses {name} in line {line}; use plain indices, `rng` and tables instead"
    return ""


def _register(function: Callable[..., Any], operation: Callable[..., Any]) -> Callable[..., Any]:
    function.__qualname__ += f"_{operation.__module__}_{operation.__name__}"
    return register_jitable(forceinline=True, no_cfunc_wrapper=True)(function)


def _check_integer(operation: Callable[..., Any], on_floats: Callable[..., Any]) -> Callable[..., Any]:
    def apply_to_integers(left: int, right: int) -> int:
        result, expected = operation(left, right), on_floats(float(left), float(right))
        if not abs(result - expected) <= 1e-9 * (abs(float(result)) + abs(float(left))) * (result != 0):
            raise OverflowError("an integer operation overflowed 64 bits, or had a negative exponent")
        return result

    return _register(apply_to_integers, operation)


def _check_finite(operation: Callable[..., Any]) -> Callable[..., Any]:
    def apply_to_floats(*arguments: float) -> float:
        result = operation(*arguments)
        if not math.isfinite(result):
            raise OverflowError("a power or a function of `math` gave NaN or infinity")
        return result

    return _register(apply_to_floats, operation)


def _check_shapes(operation: Callable[..., Any]) -> Callable[..., Any]:
    def apply_in_place(left: Any, right: Any) -> Any:
        return operation(left, np.broadcast_to(right, left.shape))

    return _register(apply_in_place, operation)


CHECKED_MATH = {
    f: _check_finite(f) for f in (math.sqrt, math.exp, math.log, math.log2, math.log10, math.log1p, math.pow)
}
_power = _check_finite(operator.pow)  # an operator needs a fixed number of parameters
CHECKED_OPERATORS: dict[tuple[type, Any], Any] = {  # by the type of the result
    **{(types.Integer, f): _check_integer(f, f) for f in (operator.add, operator.sub, operator.mul, operator.pow)},
    (types.Integer, operator.lshift): _check_integer(operator.lshift, register_jitable(lambda a, b: a * 2.0**b)),
    (types.Float, operator.pow): _register(lambda base, exponent: _power(base, exponent), operator.pow),
    **{(types.Array, f): _check_shapes(f) for f in (operator.iadd, operator.isub, operator.imul, operator.itruediv)},
}


@register_rewrite("after-inference")
class CheckOperators(Rewrite):
    def match(self, function_ir: Any, block: Any, type_map: Any, call_types: Any) -> bool:
        function = function_ir.func_id.func
        if function.__globals__.get("CHECK_INDICES") and not is_from_package(function):
            for expression in (each for each in block.find_exprs() if each.op in ("binop", "inplace_binop")):
                result_type = type(call_types[expression].return_type)
                for field in "fn", "immutable_fn":
                    if checked := CHECKED_OPERATORS.get((result_type, expression._kws.get(field))):
                        setattr(expression, field, checked)
        return False  # the block was edited in place
