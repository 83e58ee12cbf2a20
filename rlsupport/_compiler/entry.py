"""Merging a learner's frozen functions into one compiled loop."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numba import njit, typeof
from numba.core import cgutils, types
from numba.extending import intrinsic

from rlsupport._compiler.cache import compute_digest
from rlsupport._compiler.decorators import kernel
from rlsupport._compiler.loop import build_loop
from rlsupport._compiler.merging import merge_before_optimising

_dispatchers: list[Any] = []  # each owns its machine code


def compile_loop(parts: Sequence[Any], indices: Sequence[Sequence[int]], arguments: tuple[Any, ...]) -> Any:
    """Compile the loop over `parts` for `arguments`, whose layout every later call must share."""
    layout = describe_layout(arguments)

    def borrow(typing_context: Any, value: Any) -> Any:
        return value(value), lambda context, builder, _, given: _borrow(context, builder, value, given[0], layout)

    loop = build_loop(parts, indices, njit(inline="always"), intrinsic(borrow))
    loop.__qualname__ += compute_digest([part.__qualname__ for part in parts], indices, layout)
    dispatcher: Any = kernel(loop)
    _dispatchers.append(dispatcher)
    with merge_before_optimising():
        return dispatcher.compile((typeof(arguments),))  # calling this directly skips a slow check of the types


def describe_layout(value: Any) -> Any:
    """Return what compiled code treats as constant about an argument: its type, and the shape of an array's rows."""
    if isinstance(value, np.ndarray):
        return (
            value.dtype,
            value.shape[1:],
            value.ndim,
            value.flags.num & 0x503,
            type(value),
        )  # C, F, aligned, writeable
    if isinstance(value, tuple):
        return (type(value), getattr(value, "_fields", None)), *map(describe_layout, value)
    return type(value)


def _borrow(context: Any, builder: Any, value_type: Any, value: Any, layout: Any) -> Any:
    """Emit the same value, with no reference count and with row lengths that are compile-time constants.

    Python holds the arguments throughout the call, so they need no counting, which makes a step four times slower.
    """
    if isinstance(value_type, types.BaseTuple):
        members = zip(cast(Any, value_type), cgutils.unpack_tuple(builder, value), layout[1:])
        return context.make_tuple(builder, value_type, [_borrow(context, builder, *member) for member in members])
    if not isinstance(value_type, types.Array | types.NumPyRandomGeneratorType):
        context.nrt.incref(builder, value_type, value)  # anything else, such as a string, is counted as usual
        return value
    struct = cgutils.create_struct_proxy(value_type)(context, builder, value=value)
    struct.meminfo = struct.meminfo.type(None)
    if isinstance(value_type, types.Array) and value_type.layout == "C":
        stride = layout[0].itemsize
        for axis in reversed(range(value_type.ndim)):
            struct.strides = builder.insert_value(struct.strides, cgutils.intp_t(stride), axis)
            if axis:
                struct.shape = builder.insert_value(struct.shape, cgutils.intp_t(layout[1][axis - 1]), axis)
                stride *= layout[1][axis - 1]
    return struct._getvalue()
