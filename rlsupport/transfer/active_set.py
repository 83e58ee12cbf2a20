"""The lasso's inner loop: a dual active-set method, derived in notebook 09.

Each active atom, multiplied by its sign, has a positive weight and a correlation of exactly lam with the
residual. An atom whose correlation exceeds lam is admitted, until the KKT conditions hold.

Numba compiles a function again inside each of its callers. To keep the first call short, the call tree is shallow,
and all vectors are padded to a multiple of `VECTOR_BLOCK`, so that their loops need no remainder.
"""

from typing import NamedTuple

import numpy as np

from rlsupport._compiler.decorators import compiled, vectorised
from rlsupport._utils.arrays import FloatArray, IntArray

VECTOR_BLOCK = 32


class Code(NamedTuple):
    """The solver's state for one signal. The first `size` rows are the active atoms; the next is the entering atom."""

    indices: IntArray  # in the dictionary
    signs: FloatArray
    weights: FloatArray
    coefficients: FloatArray  # u: the least-squares fit of the entering atom by the active atoms
    right_hand_side: FloatArray  # of the triangular system that gives the coefficients
    coordinates: FloatArray  # row j: signed atom j in `basis`, a lower triangular matrix
    basis: FloatArray  # orthonormal rows that span the active atoms
    entering_atom: FloatArray  # multiplied by its sign
    orthogonal: FloatArray  # z: the entering atom's component orthogonal to the active atoms
    residual: FloatArray


def allocate_code(max_size: int, length: int) -> Code:
    """Allocate a Code for `max_size` active atoms of `length` coordinates, and an entering atom."""
    row_count, width = (n + -n % VECTOR_BLOCK for n in (max_size + 1, length))
    shapes = [*[(row_count,)] * 4, (row_count, row_count), (max_size + 1, width), *[(width,)] * 3]
    return Code(np.zeros(row_count, int), *map(np.zeros, shapes))


@compiled
def admit(code: Code, size: int, excess: float) -> int:
    """Raise the entering atom's weight until its excess is 0, removing any active atom whose weight reaches 0.

    Parameters
    ----------
    code : rlsupport.transfer.active_set.Code
        The solver's state, which is updated in place.
    size : int
        The number of active atoms.
    excess : float
        The entering atom's correlation with the residual, less lambda.

    Returns
    -------
    int
        The new number of active atoms, or -1 if precision was lost.
    """
    weights, coefficients = code.weights, code.coefficients  # `size` active atoms, then the entering atom
    while True:
        orthogonal_norm_squared = decompose_atom(code, size)  # sets `coefficients` and `orthogonal`
        step, leaving = excess / orthogonal_norm_squared, -1
        for j in range(size):
            if coefficients[j] > 0 and weights[j] < step * coefficients[j]:
                step, leaving = weights[j] / coefficients[j], j
        subtract_scaled(weights, step, coefficients)
        weights[size] += step
        excess -= step * orthogonal_norm_squared
        subtract_scaled(code.residual, step, code.orthogonal)
        if leaving < 0:
            return activate_atom(code, size, orthogonal_norm_squared)
        size = remove_atom(code, size, leaving)


@vectorised
def decompose_atom(code: Code, size: int) -> float:
    """Write the entering atom as sum_j coefficients[j] * (active atom j) + orthogonal. Returns |orthogonal|^2."""
    coordinates, coefficients, orthogonal = code.coordinates[size], code.coefficients, code.orthogonal
    copy_scaled(orthogonal, 1.0, code.entering_atom)
    is_second_pass = False
    while True:  # Gram-Schmidt, repeated if the first pass cancelled many digits
        for j in range(size):
            coefficients[j] = dot(code.basis[j], orthogonal)
        norm_squared = 0.0
        for j in range(size):
            subtract_scaled(orthogonal, coefficients[j], code.basis[j])
            code.right_hand_side[j] = coordinates[j] = coefficients[j] + is_second_pass * coordinates[j]
            norm_squared += coordinates[j] * coordinates[j]
        orthogonal_norm_squared = dot(orthogonal, orthogonal)
        if is_second_pass or orthogonal_norm_squared > 1e-3 * norm_squared:
            break
        is_second_pass = True
    coefficients[size] = 0
    for j in range(size - 1, -1, -1):  # back substitution
        coefficients[j] = code.right_hand_side[j] / code.coordinates[j, j]
        subtract_scaled(code.right_hand_side, coefficients[j], code.coordinates[j])
    return orthogonal_norm_squared if orthogonal_norm_squared > 1e-28 * norm_squared else 0.0


@vectorised
def activate_atom(code: Code, size: int, orthogonal_norm_squared: float) -> int:
    """Append the entering atom's orthogonal component to the basis. Returns the new size, or -1 on lost precision."""
    if orthogonal_norm_squared == 0 or size + 1 == len(code.basis):
        return -1
    code.coordinates[size, size] = np.sqrt(orthogonal_norm_squared)
    copy_scaled(code.basis[size], 1 / code.coordinates[size, size], code.orthogonal)
    return size + 1


@vectorised
def remove_atom(code: Code, size: int, leaving: int) -> int:
    """Delete row `leaving`, and apply Givens rotations until the coordinates are triangular again."""
    coordinates, basis = code.coordinates, code.basis
    for j in range(leaving, size):
        code.indices[j], code.signs[j], code.weights[j] = code.indices[j + 1], code.signs[j + 1], code.weights[j + 1]
        copy_scaled(coordinates[j], 1.0, coordinates[j + 1])
    for j in range(leaving, size - 1):
        a, b = coordinates[j, j], coordinates[j, j + 1]
        cos, sin = a / np.sqrt(a * a + b * b), b / np.sqrt(a * a + b * b)
        for i in range(j, size - 1):
            a, b = coordinates[i, j], coordinates[i, j + 1]
            coordinates[i, j], coordinates[i, j + 1] = cos * a + sin * b, cos * b - sin * a
        for i in range(basis.shape[1] & -VECTOR_BLOCK):
            a, b = basis[j, i], basis[j + 1, i]
            basis[j, i], basis[j + 1, i] = cos * a + sin * b, cos * b - sin * a
    return size - 1


@vectorised
def dot(a: FloatArray, b: FloatArray) -> float:
    """Return the dot product of two padded vectors. The mask tells the compiler that no remainder is left."""
    total = 0.0
    for i in range(len(a) & -VECTOR_BLOCK):
        total += a[i] * b[i]
    return total


@vectorised
def subtract_scaled(a: FloatArray, factor: float, b: FloatArray) -> None:
    """Do a -= factor * b, for padded vectors."""
    for i in range(len(a) & -VECTOR_BLOCK):
        a[i] -= factor * b[i]


@vectorised
def copy_scaled(a: FloatArray, factor: float, b: FloatArray) -> None:
    """Do a[:] = factor * b, for padded vectors."""
    for i in range(len(a) & -VECTOR_BLOCK):
        a[i] = factor * b[i]
