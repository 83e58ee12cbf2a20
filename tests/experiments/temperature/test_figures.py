from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.experiments.temperature import FIGURES

SMALL = rl.TemperatureExperiment(run_count=3, decays=(0.8, 1.0), steps=(40_000, 410_000))


@pytest.fixture(scope="module")
def results():
    return rl.run_experiment(SMALL)


@pytest.mark.parametrize("name, task, panel", [("A2", "1wp", 1), ("A3", "2wp", 0)])
def test_curves_are_means_on_linear_axes(results, name, task, panel):
    ax = rl.draw_figure(name, results).axes[panel]
    (line,) = (line for line in ax.lines if line.get_label() == "PS+TL, R = 1")
    maze, steps = SMALL.maze.without(2) if task == "1wp" else SMALL.maze, SMALL.get_steps(task)
    expected = np.mean([rl.ProfitSharing().train(maze.task(), steps=steps, seed=seed).successes for seed in range(3)])
    assert line.get_xydata()[-1] == pytest.approx([steps, expected])
    assert ax.get_yscale() == "linear"


def test_a2_has_inset_of_early_steps(results):
    (inset,) = rl.draw_figure("A2", results).axes[0].child_axes
    assert {line.get_xdata().max() for line in inset.lines} == {30_000}


def test_a3_marks_the_papers_run_length(results):
    assert list(rl.draw_figure("A3", results).axes[0].lines[-1].get_xdata()) == [400_000, 400_000]


def test_a4_rows_hold_the_temperatures_of_a_direct_run(results):
    rows = FIGURES["A4"].select_rows(results).query("seed == 2 and step == 40_000")
    expected = rl.ProfitSharing().train(SMALL.maze.task(), steps=40_000, seed=2).temperature
    assert (expected != 0.3).any()
    assert np.array_equal(rows["temperature"], expected[10 * rows["row"] + rows["column"]])


def test_figure_names_the_missing_task(results):
    with pytest.raises(ValueError, match="task='2wp'"):
        rl.draw_figure("A3", results.query("task == '1wp'"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name, spread", [("A1", False), ("A2", False), ("A3", True), ("A4", False), ("A4", True)])
def test_figures_draw_a_run_without_successes(name, spread):
    settings = replace(SMALL, maze=rl.WaypointMaze("#S1..G"), run_count=1, steps=2)
    figure = rl.draw_figure(name, settings, spread=spread)
    figure.draw_without_rendering()
    assert figure.axes[0].has_data()
