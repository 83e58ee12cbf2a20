import pickle
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, sem

import rlsupport as rl


@pytest.mark.parametrize("shape", [(100, 5), (100,)])
def test_mean_covers_lognormal_population_mean(shape):
    rng, covered_count = np.random.default_rng(0), 0
    for _ in range(300):
        shared = rng.lognormal(size=shape[:1] + (1,) * (len(shape) - 1))  # runs of one unit are not independent
        effect = rl.mean(shared + rng.normal(size=shape))
        covered_count += effect.low < np.exp(0.5) < effect.high
    assert 0.92 < covered_count / 300 < 0.99


def test_intervals_on_normal_data_match_normal_theory():
    a, b = np.random.default_rng(0).normal(10, 1, (2, 400))
    ratio = a.mean() / b.mean()
    for effect, error in (rl.mean(a), sem(a)), (rl.ratio(a, b), sem(a - ratio * b) / b.mean()):
        half_widths = effect.estimate - effect.low, effect.high - effect.estimate
        assert half_widths == pytest.approx((1.97 * error,) * 2, rel=0.1)


def test_studentised_interval_extends_past_exact_limit_for_rare_extreme_runs():
    effect = rl.mean([10.0] * 98 + [500] * 2)
    assert 10 <= effect.low < effect.estimate < 10 + 490 * binomtest(2, 100).proportion_ci().high < effect.high < 60


@pytest.mark.parametrize("shape", [(1,), (99,), (50, 20)])
def test_interval_is_withheld_below_100_units(shape):
    values = np.random.default_rng(0).uniform(2, 3, shape)
    for effect in rl.mean(values), rl.ratio(values, values / 2), rl.Effect(np.sqrt, values), rl.curve(values):
        assert np.isfinite(effect.estimate).all() and np.isnan([effect.low, effect.high]).all()
        assert "needs 100 independent runs" in repr(effect) and "median" in str(effect)
    assert rl.MORE.judge(rl.mean(values)) == "unsettled"


def test_approximate_gives_interval_on_few_units():
    for effect in rl.mean([2, 4], approximate=True), rl.ratio([2, 4], [1, 1], approximate=True):
        assert effect.interval == (3, 2, 4)
    assert np.array(rl.curve([[2], [4]], approximate=True)).tolist() == [[3], [2], [4]]


def test_geometric_ratio_needs_ten_units():
    assert np.isnan(rl.geometric_ratio(range(1, 10), [1] * 9).low)
    assert 1 < rl.geometric_ratio(range(1, 11), [1] * 10).low < 10


@pytest.mark.parametrize(("success_count", "run_count"), [(0, 60), (3, 10), (1, 1), (150, 200)])
def test_share_has_exact_binomial_interval(success_count, run_count):
    successes, expected = np.arange(run_count) < success_count, binomtest(success_count, run_count).proportion_ci()
    for interval in rl.mean(successes), rl.mean(1.0 * successes), rl.curve(successes[:, None]):
        assert np.ravel([interval.low, interval.high]) == pytest.approx(tuple(expected))


def test_masked_units_are_left_out_in_pairs():
    values = np.ma.masked_equal([10, 12, -1, 11], -1)
    assert rl.mean(values).estimate == rl.median(values).estimate == rl.ratio(values, [1, 1, 99, 1]).estimate == 11
    with pytest.raises(ValueError, match="1 masked"):
        rl.curve(values.reshape(2, 2))


def test_pandas_objects_are_paired_by_label():
    series = pd.Series(np.random.default_rng(0).lognormal(size=100))
    assert rl.ratio(series, (2 * series)[::-1]).interval == pytest.approx((0.5, 0.5, 0.5))
    frame = pd.DataFrame([[1, 2], [3, 4]])
    assert rl.curve(frame, per=frame.iloc[::-1, ::-1]).estimate.tolist() == [1, 1]
    with pytest.raises(ValueError, match="labels differ"):
        rl.ratio(series[:50], series[50:])


def test_median_matches_hand_calculation():
    """Of 20 fair coins, 5 or fewer fall heads with probability 21,700 / 2**20, and 6 or fewer with 0.058."""
    twenty = rl.median(np.arange(20, 0, -1) ** 2)
    assert twenty.interval == (110.5, 6**2, 15**2) and twenty.level == pytest.approx(1 - 2 * 21_700 / 2**20)
    assert "%" not in str(twenty)
    assert str(rl.median([9, 1, 3, 2, 4])) == "3.00 [1.00, 9.00] (93.8%)"
    assert rl.median([[0, 0, 9], [1, 1, 1], [5, 5, 5]]).estimate == 3  # runs are averaged within their unit


@pytest.mark.parametrize("runs", [2, 5, 6, 9, 12])
def test_median_coverage_equals_level_by_enumeration(runs):
    sides = np.array(list(product([-1, 1000], repeat=runs))).T  # below or above a true median of 0
    band = rl.median_curve(sides)
    assert np.mean((band.low < 0) & (band.high > 0)) == pytest.approx(rl.median(sides[:, 0]).level)
    assert (rl.median(sides[:, 0]).level >= 0.95) == (runs >= 6)


def test_ratios_are_paired():
    baseline = np.random.default_rng(0).lognormal(size=100)
    assert rl.ratio(2 * baseline, baseline).interval == pytest.approx((2, 2, 2))
    assert rl.geometric_ratio([1, 8], [1, 2]).estimate == pytest.approx(2)
    assert rl.ratio([1, 8], [1, 2]).estimate == 3


def test_curve_divides_totals():
    assert rl.curve([[10, 0], [20, 9]], per=[[1, 0], [4, 3]]).estimate.tolist() == [6, 3]


def test_long_curve_equals_pointwise_mean_in_bounded_memory():
    values = np.random.default_rng(0).random((100, 1001))
    tracemalloc.start()
    band = rl.curve(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # all resamples at once would take 16 MB for each intermediate array
    for time in 0, 500, 1000:
        assert np.array(band)[:, time] == pytest.approx(rl.mean(values[:, time]).interval)


def test_undefined_interval_is_unsettled():
    for effect in (
        rl.mean([*range(100), np.nan]),
        rl.median([3.0]),
        rl.ratio([0] * 100, [0] * 100),
        rl.median([*range(2, 30), np.nan]),
    ):
        assert "n/a" in str(effect) and rl.MORE.judge(effect) == "unsettled"


@pytest.mark.parametrize("estimate", [rl.mean, rl.median, rl.curve, rl.median_curve])
@pytest.mark.parametrize(("values", "message"), [([], "empty"), ([[1], [1, 2]], "rectangular"), (3, "shapes")])
def test_invalid_values_are_rejected(estimate, values, message):
    with pytest.raises(ValueError, match=message):
        estimate(values)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.0011, 0.0012, 0.0014], "0.0012 [0.0011, 0.0014]"),
        ([1000.1, 1000.4, 1000.9], "1,000.4 [1,000.1, 1,000.9]"),
        ([-0.02, 0.00003, 0.03], "0.000 [-0.020, 0.030]"),
        ([1e-9, 2e-9, 4e-9], "2.0e-09 [1.0e-09, 4.0e-09]"),
        ([2, 2, 2 + 1e-15], "2.00 [2.00, 2.00]"),
        ([1, 2, np.inf], "2.00 [1.00, inf]"),
    ],
)
def test_interval_prints_enough_digits(values, expected):
    assert str(rl.median(values).interval) == expected


def test_effects_can_be_pickled():
    for effect in (
        rl.mean([0, 1]),
        rl.geometric_ratio([1, 8], [1, 2]),
        rl.median([1, 2]),
        rl.Effect(lambda a: 2 * a, [1, 5]),
    ):
        copy = pickle.loads(pickle.dumps(effect))
        assert str(copy) == str(effect) and np.array_equal(copy.simulate_studies(2), effect.simulate_studies(2))


def test_effects_pickled_by_0_2_0_open_whole():
    effects = pickle.loads((Path(__file__).parents[1] / "stored" / "effects_0.2.0.pickle").read_bytes())
    assert str(effects["median"]) == "3.00 [1.00, 9.00] (93.8%)"
    assert effects["mean"].interval == (3, 1, 6) and effects["geometric"].high == pytest.approx(4)
    assert set(effects["ratio"].simulate_studies(2).estimate) == {3}
    assert effects["curve"].high.tolist() == [3, 6]


def test_simulate_studies_draws_distinct_runs_from_one_group():
    values = 100 * np.arange(4)[:, None] + [1, 2, 4]  # the total of two runs tells which they were
    totals = np.round(2 * rl.mean(values).simulate_studies(2).estimate)
    assert set(totals) == {200 * group + pair for group in range(4) for pair in (3, 5, 6)}
    assert rl.ratio(3 * values, values).simulate_studies(2).estimate == pytest.approx(3)
