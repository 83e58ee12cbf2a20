from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import rlsupport as rl

SETTINGS = rl.TransferExperiment(maze=rl.CostMaze.random(7, (9, 9)), run_count=3, episodes=6)


@pytest.fixture(scope="module")
def results():
    return rl.run_experiment(SETTINGS)


def get_curves(figure):
    return {line.get_label(): line.get_ydata().tolist() for line in figure.axes[0].lines}


@pytest.mark.parametrize(
    "name, quantity, hues",
    [
        ("B2", "steps", {"Q-learning": "blue", "4 sources": "red"}),
        ("B3", "cost", {"Q-learning": "blue", "4 sources": "red"}),
        ("B4", "steps", {"4 sources": "red", "10 sources": "orange", "k-means": "green"}),
        ("B5", "cost", {"4 sources": "red", "10 sources": "orange", "k-means": "green"}),
    ],
)
def test_figure_plots_means_in_paper_colours_on_linear_axes(results, name, quantity, hues):
    [ax] = rl.draw_figure(name, results).axes
    assert ax.get_yscale() == "linear"
    assert {line.get_label(): line.get_color() for line in ax.lines} == {m: rl.plots.HUES[hues[m]][0] for m in hues}
    for line in ax.lines:
        runs = results.loc[results["method"] == line.get_label(), quantity].to_numpy().reshape(3, 6)
        np.testing.assert_allclose(line.get_ydata(), runs.mean(axis=0))


def test_spread_draws_every_run(results):
    assert [len(ax.lines) for ax in rl.draw_figure("B5", results, spread=True).axes] == [3 + 1] * 3


def test_figure_is_equal_from_results_csv_and_settings(results):
    restored = pd.read_csv(StringIO(results.to_csv(index=False)))
    expected = get_curves(rl.draw_figure("B3", results))
    assert get_curves(rl.draw_figure("b3", restored)) == get_curves(rl.draw_figure("B3", SETTINGS)) == expected


def test_figure_accepts_filtered_results(results):
    figure = rl.draw_figure("B5", results.query("method == 'k-means' and episode <= 2 and seed == 1"))
    assert {method: len(curve) for method, curve in get_curves(figure).items()} == {"k-means": 2}


@pytest.mark.parametrize("cell, lam", [((0, 0), 3), ((8, 8), 3), ((4, 4), 1000)])
def test_method_figure_draws_start_goal_and_empty_code(cell, lam):
    assert rl.plots.png(rl.draw_figure("B1", replace(SETTINGS, cell=cell, lam=lam))).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "name, transform, message",
    [
        ("B6", lambda results: results, "one of A1"),
        ("A2", lambda results: results, "TemperatureExperiment"),
        ("A1", lambda results: SETTINGS, "got TransferExperiment"),
        ("B3", lambda results: results.drop(columns="cost"), r"lacks the columns \['cost'\]"),
        ("B3", lambda results: results.query("method == 'k-means'"), "needs a method"),
        ("B3", lambda results: results[:0], "needs a method"),
        ("B3", lambda results: pd.concat([results, results]), "several rows"),
        ("B1", lambda results: pd.read_csv(StringIO(results.to_csv())), "CSV file does not store"),
    ],
)
def test_draw_figure_rejects_unusable_results(results, name, transform, message):
    with pytest.raises(ValueError, match=message):
        rl.draw_figure(name, transform(results))


def test_draw_figure_rejects_spread_without_runs(results):
    with pytest.raises(ValueError, match="spread"):
        rl.draw_figure("B1", results, spread=True)


def test_run_experiment_rejects_settings_class():
    with pytest.raises(ValueError, match="settings must be"):
        rl.run_experiment(rl.TransferExperiment)
