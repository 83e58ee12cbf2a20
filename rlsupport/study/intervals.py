"""Methods for 95% confidence intervals on data whose first axis is the independent unit, and their formatting."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from math import ceil, floor, inf, isnan, log10
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betaincinv, ndtr, stdtrit

from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.random_streams import create_generator

type Statistic = Callable[..., FloatArray]

RESAMPLE_COUNT = 2000
# A resample that lacks the few extreme units has almost no variance, so its t value is unbounded. The exact Poisson
# limit for a single extreme unit is 4.6 standard errors above the estimate, and for more of them it is less.
MAX_T = 5
MIN_MEAN_UNITS = 100
MIN_GEOMETRIC_UNITS = 10
ADVICE = (
    f"An interval on a mean or a ratio needs {MIN_MEAN_UNITS} independent runs. Add runs, or use median, "
    f"median_curve or (from {MIN_GEOMETRIC_UNITS} runs) geometric_ratio."
)


class Interval(NamedTuple):
    """An estimate and the bounds of its 95% confidence interval.

    Parameters
    ----------
    estimate, low, high : float or ndarray of shape (time_count,)
        The bounds are NaN where there is no interval.
    """

    estimate: Any
    low: Any
    high: Any

    def __str__(self) -> str:
        if np.ndim(self.estimate):
            return repr(self)
        width = float(self.high) - float(self.low)
        return "{} [{}, {}]".format(*(format_number(value, self.estimate, width) for value in self))


class WithheldInterval(Interval):
    """An estimate from too few units for a valid interval. Its bounds are NaN, and it prints the alternatives."""

    def __repr__(self) -> str:
        estimate = self.estimate if np.ndim(self.estimate) else format_number(self.estimate, self.estimate)
        return f"{estimate} [no interval] {ADVICE}"

    __str__ = __repr__


def format_number(value: float, reference: float, width: float = 0) -> str:
    """Format `value` with the decimals that give `reference` two or three digits, or that resolve `width`."""
    width = width if 1e-9 * abs(reference) < width < inf else 0  # anything narrower is rounding error
    size = max(abs(reference), width / 2)
    power = floor(log10(size)) if 0 < size < inf else 0
    decimals = max(0, 2 - power if power >= 0 else 1 - power, ceil(log10(2 / width)) if width else 0)
    return "n/a" if isnan(value) else f"{value:z,.{decimals}f}" if power > -6 else f"{value:.{decimals + power}e}"


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def compute_bootstrap_interval(
    statistic: Statistic, columns: Sequence[FloatArray], approximate: bool, min_units: int = MIN_MEAN_UNITS
) -> Interval:
    """Bootstrap a function of the columns' means.

    From `min_units` units the interval is studentised. Below, it is withheld, or if `approximate` is set, it is a
    percentile interval. The tail probability of both is reduced as Student's t widens a normal interval.
    """
    unit_count, estimate = len(columns[0]), statistic(*(column.mean(axis=0) for column in columns))
    if unit_count < (2 if approximate else min_units):
        return WithheldInterval(estimate, estimate * np.nan, estimate * np.nan)
    tail = int(RESAMPLE_COUNT * ndtr(stdtrit(unit_count - 1, 0.025) * np.sqrt(unit_count / (unit_count - 1))))
    batches = [_evaluate_resamples(statistic, columns, counts) for counts in _draw_resample_counts(unit_count)]
    resampled, errors = np.concatenate(batches, axis=1)
    bounds = np.sort(resampled, axis=0)[[tail, -1 - tail]]
    if unit_count >= min_units:
        error = _evaluate_resamples(statistic, columns, np.ones((1, unit_count)))[1][0]
        t_values = np.sort(np.nan_to_num((resampled - estimate) / errors).clip(-MAX_T, MAX_T), axis=0)
        attained = np.concatenate([resampled, statistic(*columns)])  # keeps a mean of positive values positive
        studentised = np.clip(
            estimate - error * t_values[[-1 - tail, tail]], np.fmin.reduce(attained), np.fmax.reduce(attained)
        )
        bounds = np.where(np.isfinite(bounds + studentised).all(axis=0), studentised, bounds)
    return Interval(estimate, *np.where(np.isnan(bounds[1]), np.nan, bounds))  # NaN: too many resamples gave 0 / 0


def _evaluate_resamples(statistic: Statistic, columns: Sequence[FloatArray], counts: NDArray[Any]) -> FloatArray:
    """Return each resample's statistic, and its standard error by the delta method."""
    weights, centred = counts / counts.shape[1], [column - column.mean(axis=0) for column in columns]
    means, gradient = np.array([weights @ column for column in columns]), []
    for index, column in enumerate(columns):
        step = np.zeros_like(means)
        step[index] = np.fmax(column.std(axis=0) / len(column), 1e-300)
        gradient.append((statistic(*(means + step)) - statistic(*(means - step))) / (2 * step[index]))
    variance = sum(
        slope_a * slope_b * (weights @ (a * b) - (weights @ a) * (weights @ b))
        for (slope_a, a), (slope_b, b) in product(zip(gradient, centred), repeat=2)
    )
    return np.array([statistic(*means), np.sqrt(np.maximum(variance, 0) / counts.shape[1])])


@lru_cache(maxsize=4)
def _draw_resample_counts(unit_count: int) -> list[NDArray[np.uint8]]:
    """Count how often each resample draws each unit. Bytes, in batches, so that 100,000 units fit in memory."""
    rng = create_generator(unit_count, "bootstrap")
    draws = (rng.integers(unit_count, size=unit_count) for _ in range(RESAMPLE_COUNT))
    return np.split(np.array([np.bincount(draw, minlength=unit_count).astype(np.uint8) for draw in draws]), 10)


def compute_binomial_interval(values: FloatArray) -> Interval:
    """Return the share of ones among zeros and ones, with the exact (Clopper-Pearson) interval."""
    ones, zeros = values.sum(axis=0), (1 - values).sum(axis=0)
    low, high = betaincinv(ones, zeros + 1, 0.025), betaincinv(ones + 1, zeros, 0.975)
    return Interval(values.mean(axis=0), np.where(ones, low, 0)[()], np.where(zeros, high, 1)[()])


def find_median_rank(unit_count: int) -> tuple[int, float]:
    """Return how many values the median's interval excludes at each end, and its level: 95% or more from six units.

    The number of values below the true median is binomial with probability 1/2, whatever the distribution.
    """
    levels = 1 - 2 * bdtr(np.arange(unit_count), unit_count, 0.5)
    excluded_count = max(int(np.sum(levels >= 0.95)) - 1, 0)
    return excluded_count, float(levels[excluded_count])


def compute_median_interval(values: FloatArray) -> Interval:
    """Return the median, between the two order statistics that `find_median_rank` selects."""
    ordered, (excluded_count, level) = np.sort(values, axis=0), find_median_rank(len(values))
    estimate = np.median(ordered, axis=0)
    bounds = ordered[[excluded_count, -1 - excluded_count]]
    return Interval(estimate, *np.where(np.isnan(estimate) | (level == 0), np.nan, bounds))
