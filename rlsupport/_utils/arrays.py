"""Array types for annotations, and read-only arrays."""

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool_]


def make_read_only[Array: np.ndarray](array: Array) -> Array:
    array.flags.writeable = False
    return array
