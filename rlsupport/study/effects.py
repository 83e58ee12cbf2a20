"""Estimates with 95% confidence intervals. An interval that the number of runs cannot support is withheld.

The first axis of the data is the independent unit. A second axis holds runs that share something, such as
targets with the same sources; they are averaged within their unit.
"""

from typing import Any

import numpy as np
import pandas as pd
from joblib import wrap_non_picklable_objects
from numpy.typing import ArrayLike

from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.random_streams import create_generator
from rlsupport.study.intervals import (
    MIN_GEOMETRIC_UNITS,
    Interval,
    Statistic,
    compute_binomial_interval,
    compute_bootstrap_interval,
    compute_median_interval,
    find_median_rank,
)


class Effect:
    """A function of the means of paired columns of data, with a 95% bootstrap interval. It can be pickled.

    Parameters
    ----------
    statistic : callable
        A smooth function of one mean for each column. It must work elementwise on arrays.
    *columns : array-like of shape (unit_count,) or (unit_count, run_count)
        Paired by position, or by index if they are pandas objects. Units masked in any 1-D column are left out.
    approximate : bool, default=False
        Give a percentile interval below 100 units. On skewed data it can miss the true value half of the time.

    Attributes
    ----------
    estimate, low, high : float
        The statistic and its bounds. Below 100 units the bounds are NaN, unless `approximate` is set.
    interval : Interval
        The same three numbers as a named tuple.
    """

    def __init__(self, statistic: Statistic, *columns: ArrayLike, approximate: bool = False) -> None:
        self.statistic, self.columns = wrap_non_picklable_objects(statistic), _pair_columns(*columns)
        unit_means = [column.reshape(len(column), -1).mean(axis=1) for column in self.columns]
        self.interval = self._compute_interval(unit_means, approximate)
        self.estimate, self.low, self.high = map(float, self.interval)

    def __repr__(self) -> str:
        return str(self.interval)

    def _compute_interval(self, columns: list[FloatArray], approximate: bool) -> Interval:
        return compute_bootstrap_interval(self.statistic, columns, approximate)

    def simulate_studies(self, run_count: int, study_count: int = 200) -> Interval:
        """Compute what smaller studies would report, with the approximate interval where the valid one is withheld.

        Parameters
        ----------
        run_count : int
            The runs in each study, drawn without replacement. If runs are grouped, all come from one unit.
        study_count : int, default=200
            The number of studies.

        Returns
        -------
        Interval
            Arrays of shape (study_count,).
        """
        rng, columns = create_generator(0, "small studies"), [np.atleast_2d(column) for column in self.columns]
        group_count, available = columns[0].shape
        if not 1 <= run_count <= available:
            raise ValueError(f"cannot draw {run_count} runs from {available}{' in each group' * (group_count > 1)}")
        groups = rng.integers(group_count, size=study_count)
        runs = rng.random((available, study_count)).argsort(axis=0)[:run_count]
        return self._compute_interval([column[groups, runs] for column in columns], approximate=True)


class Median(Effect):
    """A median. Its interval has the exact confidence `level`, which is printed when it is below 95%."""

    @property
    def level(self) -> float:
        """The probability that the interval holds the true median."""
        return find_median_rank(len(self.columns[0]))[1]

    def __repr__(self) -> str:
        return f"{self.interval} ({self.level:.1%})" if 0 < self.level < 0.95 else str(self.interval)

    def _compute_interval(self, columns: list[FloatArray], approximate: bool) -> Interval:
        return compute_median_interval(*columns)


class Share(Effect):
    """The share of ones among zeros and ones, with an exact binomial interval."""

    def _compute_interval(self, columns: list[FloatArray], approximate: bool) -> Interval:
        return compute_binomial_interval(*columns)


class GeometricMean(Effect):
    """The exponential of a mean of logarithms. They are less skewed than the values, so fewer units suffice."""

    def _compute_interval(self, columns: list[FloatArray], approximate: bool) -> Interval:
        interval = compute_bootstrap_interval(np.positive, columns, approximate, MIN_GEOMETRIC_UNITS)
        return type(interval)(*np.exp(interval))


def mean(values: ArrayLike, *, approximate: bool = False) -> Effect:
    """Estimate a mean. Its interval needs 100 units, unless it is a share.

    Parameters
    ----------
    values : array-like of shape (unit_count,) or (unit_count, run_count)
        If 1-D and all 0 or 1, the mean is a share, and has an exact binomial interval at any size.
    approximate : bool, default=False
        As in `Effect`.

    Returns
    -------
    Effect
        The mean and its 95% interval.
    """
    (column,) = _pair_columns(values)
    is_share = column.ndim == 1 and np.isin(column, (0, 1)).all()
    return (Share if is_share else Effect)(np.positive, column, approximate=approximate)


def median(values: ArrayLike) -> Median:
    """Estimate a median, with an interval that is exact for any distribution and number of units.

    Parameters
    ----------
    values : array-like of shape (unit_count,) or (unit_count, run_count)
        One value for each run.

    Returns
    -------
    Effect
        The median and its interval. The attribute ``level`` is its confidence level: 95% or more from six units.
    """
    return Median(np.median, values)


def ratio(values: ArrayLike, baseline: ArrayLike, *, approximate: bool = False) -> Effect:
    """Estimate the ratio of two means. Its interval needs 100 units.

    Parameters
    ----------
    values, baseline : array-like of shape (unit_count,) or (unit_count, run_count)
        The numerator's and the denominator's runs, paired as in `Effect`.
    approximate : bool, default=False
        As in `Effect`.

    Returns
    -------
    Effect
        The ratio and its 95% interval.
    """
    return Effect(np.divide, values, baseline, approximate=approximate)


def geometric_ratio(values: ArrayLike, baseline: ArrayLike) -> Effect:
    """Estimate the geometric mean of paired ratios, which weights all pairs equally. Its interval needs 10 units.

    Parameters
    ----------
    values, baseline : array-like of shape (unit_count,) or (unit_count, run_count)
        Positive numerators and denominators, paired as in `Effect`.

    Returns
    -------
    Effect
        The geometric mean and its 95% interval.
    """
    numerators, denominators = _pair_columns(values, baseline)
    if (minimum := min(numerators.min(), denominators.min())) <= 0:
        raise ValueError(f"values and baseline must be above 0 for a geometric mean, got {minimum:g}")
    return GeometricMean(np.exp, np.log(numerators / denominators))


def curve(values: ArrayLike, per: ArrayLike | None = None, *, approximate: bool = False) -> Interval:
    """Estimate the mean at each time. Its band needs 100 units, unless it is a share, and holds pointwise.

    Parameters
    ----------
    values : array-like of shape (unit_count, time_count)
        One curve for each run. If all are 0 or 1, the band is exact binomial at any size.
    per : array-like of shape (unit_count, time_count), default=None
        If given, the curve is the total of `values` divided by the total of `per`.
    approximate : bool, default=False
        As in `Effect`.

    Returns
    -------
    Interval
        The arrays ``estimate``, ``low`` and ``high``, of shape (time_count,).
    """
    columns, statistic = (
        (_pair_columns(values), np.positive) if per is None else (_pair_columns(values, per), np.divide)
    )
    if per is None and np.isin(columns[0], (0, 1)).all():
        return compute_binomial_interval(*columns)
    chunks = (np.array_split(column, 1 + column[0].size // 250, axis=-1) for column in columns)  # bounds the memory
    intervals = [compute_bootstrap_interval(statistic, chunk, approximate) for chunk in zip(*chunks)]
    return type(intervals[0])(*map(np.hstack, zip(*intervals)))


def median_curve(values: ArrayLike) -> Interval:
    """Estimate the median at each time, with the exact interval of `median`, pointwise.

    Parameters
    ----------
    values : array-like of shape (unit_count, time_count)
        One curve for each run. Up to eight units, the band spans the minimum to the maximum.

    Returns
    -------
    Interval
        The arrays ``estimate``, ``low`` and ``high``, of shape (time_count,).
    """
    return compute_median_interval(*_pair_columns(values))


def _pair_columns(*columns: Any) -> list[FloatArray]:
    """Convert to float arrays of one shape, aligning pandas objects by their labels and dropping masked units."""
    labelled = [column for column in columns if isinstance(column, pd.Series | pd.DataFrame)]
    if any([*map(set, column.axes)] != [*map(set, labelled[0].axes)] for column in labelled):
        raise ValueError("pandas objects are paired by index, but their labels differ; use .set_index('seed')")
    aligned = [column.reindex_like(labelled[0]) if hasattr(column, "reindex_like") else column for column in columns]
    try:
        arrays = [np.ma.array(column, dtype=float, copy=True) for column in aligned]
    except TypeError, ValueError:
        raise ValueError("values must be a rectangular array of numbers, with a row for each run") from None
    shapes = [array.shape for array in arrays]
    if len(set(shapes)) != 1 or len(shapes[0]) not in (1, 2):
        raise ValueError(f"values must be paired arrays indexed by [run] or [unit, run], got the shapes {shapes}")
    mask = np.any([np.ma.getmaskarray(array) for array in arrays], axis=0)
    if mask.all() or (mask.ndim == 2 and mask.any()):
        raise ValueError(
            f"values must not be empty, nor masked if 2-D, got shape {mask.shape} with {mask.sum()} masked"
        )
    return [array.data[~mask] if mask.ndim == 1 else array.data for array in arrays]
