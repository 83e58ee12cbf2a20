"""Eq. B3 for many signals and a large dictionary.

Only a few dozen atoms matter to any one signal. A scan of an int8 copy of the dictionary finds the candidates,
the exact method of `active_set` works on those, and the two alternate until the KKT conditions hold.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from rlsupport._compiler.decorators import kernel, vectorised
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.cancellation import raise_if_cancelled
from rlsupport._utils.validation import Positive, check_array, check_values
from rlsupport.transfer.active_set import Code, admit, allocate_code

SCAN_BLOCK = 25  # coordinates in one pass of the scan
GROUP_BLOCK = 64  # the number of groups is a multiple of this. Atom j belongs to group j % group_count
BATCH_SIZE = 1000  # signals between two checks for Ctrl-C


class Scanner(NamedTuple):
    """The dictionary, its quantized copy, and the buffers of a scan."""

    atoms: FloatArray
    norms: FloatArray
    quantized: IntArray  # [coordinate, atom]: the atoms, multiplied by `scale` and rounded to int8
    scale: float
    direction: IntArray  # the residual, scaled and rounded to int16
    scores: IntArray  # each atom's approximate correlation
    group_maxima: IntArray  # each group's best score in the upper 16 bits, and its index in the group in the lower 16
    candidates: IntArray


def sparse_code(
    signals: ArrayLike, dictionary: ArrayLike, lam: float = 3.0, *, positive: bool = False, sparse: bool = False
) -> FloatArray | csr_array:
    """Solve eq. B3, the lasso, for each signal.

    Parameters
    ----------
    signals : array-like of shape (signal_count, length) or (length,)
        The vectors to encode.
    dictionary : array-like of shape (atom_count, length)
        A row per atom. The atoms are used as they are, without normalization.
    lam : float, default=3.0
        The weight of the L1 penalty, above 0. The squared error is not divided by `length`.
    positive : bool, default=False
        Whether to forbid negative weights.
    sparse : bool, default=False
        Whether to return a SciPy CSR array, which always has two dimensions.

    Returns
    -------
    ndarray or scipy.sparse.csr_array of shape (signal_count, atom_count)
        The codes. A single signal gives an ndarray of shape (atom_count,).
    """
    check_values(Positive, lam=lam)
    check_values(bool, positive=positive)
    atoms, y = check_array("dictionary", dictionary, None, None, copy=None), check_array("signals", signals)
    atom_count, length = atoms.shape
    if y.ndim not in (1, 2) or y.shape[-1] != length:
        raise ValueError(f"signals must have rows of length {length}, as dictionary has, got shape {y.shape}")
    rows, scanner, code = y.reshape(-1, length), build_scanner(atoms), allocate_code(min(atom_count, length), length)
    indices, weights = np.zeros(rows.shape, np.int32), np.zeros(rows.shape)
    for first in range(0, len(rows), BATCH_SIZE):
        raise_if_cancelled()
        batch = slice(first, first + BATCH_SIZE)
        solve_signals(rows[batch], float(lam), 1 if positive else -1, scanner, code, indices[batch], weights[batch])
    used = weights != 0
    codes = csr_array((weights[used], indices[used], np.append(0, used.sum(axis=1).cumsum())), (len(rows), atom_count))
    return codes if sparse else codes.toarray().reshape(*y.shape[:-1], -1)


def build_scanner(atoms: FloatArray) -> Scanner:
    """Quantize the atoms, and allocate the buffers."""
    atom_count, length = atoms.shape
    group_count = GROUP_BLOCK * (1 + atom_count // 2**16)
    height, width = length + -length % SCAN_BLOCK, atom_count + -atom_count % group_count
    norms, quantized = np.empty(atom_count), np.zeros((height, width), np.int8)
    scale = quantize_atoms(atoms, atoms.ravel(), np.empty(atoms.size, np.int8), norms, quantized)
    buffers = np.zeros(height, np.int16), np.zeros(width, np.int16), np.zeros(group_count, np.int32)
    return Scanner(atoms, norms, quantized, scale, *buffers, np.zeros(atom_count + 1, np.uint32))


@kernel
def quantize_atoms(
    atoms: FloatArray, flat_atoms: FloatArray, flat_buffer: IntArray, norms: FloatArray, quantized: IntArray
) -> float:
    """Fill `norms` and `quantized`. Returns the scale, which gives the longest atom a norm of 127."""
    (atom_count, length), max_norm = atoms.shape, 1e-150
    for j in range(atom_count):
        norms[j] = compute_norm(atoms[j])
        max_norm = np.fmax(max_norm, norms[j])
    scale = 127 / max_norm
    for i in range(len(flat_atoms)):
        flat_buffer[i] = np.int32(np.rint(flat_atoms[i] * scale))
    for k in range(length):
        for j in range(atom_count):
            quantized[k, j] = flat_buffer[np.uint64(j * length + k)]
    return scale


@vectorised
def compute_norm(vector: FloatArray) -> float:
    """Return the Euclidean norm of a vector of any length."""
    total = 0.0
    for k in range(len(vector)):
        total += vector[k] * vector[k]
    return np.sqrt(total)


@kernel
def solve_signals(
    signals: FloatArray, lam: float, flip: int, scanner: Scanner, code: Code, indices: IntArray, weights: FloatArray
) -> None:
    """Solve each signal. `flip` is -1 if an atom may be negated, and 1 if weights must be positive.

    The first attempt after a scan tries the best atom of each group. If none is admitted, the second tries every atom
    that might violate the KKT conditions.
    """
    for i in range(len(signals)):
        for k in range(signals.shape[1]):
            code.residual[k] = signals[i, k]
        size, attempt, admission_count, noise = 0, 0, 0, 1e-13 * compute_norm(code.residual)
        while attempt < 2:
            if attempt == 0:
                threshold = scan_atoms(scanner, code, size, lam, flip)
            candidate_count, attempt = select_candidates(scanner, threshold, attempt == 1), attempt + 1
            while candidate_count:
                excess, candidate_count = find_violator(scanner, candidate_count, code, size, lam, flip, noise)
                if excess == 0:
                    break
                size, attempt, admission_count = admit(code, size, excess), 0, admission_count + 1
                if size < 0 or admission_count > 1000 * len(code.residual) + 100 * len(scanner.atoms):
                    raise ValueError("the lasso did not converge: dictionary is too ill-conditioned for this lam")
        for j in range(size):
            if code.weights[j] > 0:
                indices[i, j], weights[i, j] = code.indices[j], code.signs[j] * code.weights[j]


@vectorised
def scan_atoms(scanner: Scanner, code: Code, size: int, lam: float, flip: int) -> int:
    """Score the inactive atoms. Returns a score that any atom whose correlation exceeds lam is sure to reach."""
    length, scores, maxima = scanner.atoms.shape[1], scanner.scores, scanner.group_maxima
    error = np.sqrt(length) / 2  # rounding moves a vector by no more than this
    norm = 32767 / (127 + error) - error if error < 128 else 0.0  # of the direction, such that scores fit in int16
    scale = norm / (compute_norm(code.residual) + 1e-300)
    for k in range(length):
        scanner.direction[k] = np.int32(np.rint(code.residual[k] * scale))
    for j in range(len(scores)):
        scores[j] = 0
    for first in range(0, length, SCAN_BLOCK):
        quantized, direction = scanner.quantized[first:], scanner.direction[first:]
        for j in range(len(scores) & -GROUP_BLOCK):
            score = scores[j]
            for k in range(SCAN_BLOCK):
                score = np.int16(score + quantized[k, j] * direction[k])
            scores[j] = score
    for j in range(size):
        scores[code.indices[j]] = 0
    for group in range(len(maxima)):
        maxima[group] = 0
    for index in range(len(scores) // len(maxima)):
        row = scores[index * len(maxima) :]
        for group in range(len(maxima) & -GROUP_BLOCK):
            row[group] = np.maximum(row[group], np.int16(flip * row[group]))
            maxima[group] = np.maximum(maxima[group], np.int32(row[group] * 65536 + index))
    return int(np.minimum(lam * scale * scanner.scale - error * (norm + 127 + error), 32768.0)) - 1


@vectorised
def select_candidates(scanner: Scanner, threshold: int, is_exhaustive: bool) -> int:
    """List each group's best atom, or else every atom, that reaches `threshold`. Returns their number."""
    count, group_count = 0, len(scanner.group_maxima)
    for group in range(group_count):
        score, index = scanner.group_maxima[group] >> 16, scanner.group_maxima[group] & 65535
        if not is_exhaustive:  # written and then counted, which is quicker than a branch
            scanner.candidates[count] = j = index * group_count + group
            count += (score >= threshold) & (j < len(scanner.atoms))
        elif score >= threshold:
            for j in range(group, len(scanner.atoms), group_count):
                scanner.candidates[count] = j
                count += scanner.scores[j] >= threshold
    return count


@vectorised
def find_violator(
    scanner: Scanner, candidate_count: int, code: Code, size: int, lam: float, flip: int, noise: float
) -> tuple[float, int]:
    """Make the worst violator the entering atom, and drop the candidates that are no violators.

    Returns its excess over lam, or 0, and the number of candidates left. Rounding `noise` breaks no tie.
    """
    worst, sign, excess, kept_count = 0, 0.0, 0.0, 0
    for position in range(candidate_count):
        j, correlation = scanner.candidates[position], 0.0
        for k in range(scanner.atoms.shape[1]):
            correlation += scanner.atoms[j, k] * code.residual[k]
        violation = (correlation if correlation > flip * correlation else flip * correlation) - lam
        scanner.candidates[kept_count], kept_count = j, kept_count + (violation > 1e-9 * lam)
        if violation > excess + noise * scanner.norms[j]:
            worst, sign, excess = j, 1.0 if correlation > 0 else -1.0, violation
    code.indices[size], code.signs[size], code.weights[size] = worst, sign, 0.0
    for k in range(scanner.atoms.shape[1]):
        code.entering_atom[k] = sign * scanner.atoms[worst, k]
    return excess, kept_count
