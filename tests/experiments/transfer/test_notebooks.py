"""Notebooks 10 and 11, with their cells edited and rerun as a reader would."""

import re

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.course import find_notebook
from rlsupport.course.execution import read_notebook


def find_cell(notebook, text):
    cells = read_notebook(find_notebook(notebook)).cells
    return next(cell.source for cell in cells if cell.cell_type == "code" and text in cell.source)


def run_cells(notebook, experiment_text, namespace, values):
    source = find_cell(notebook, "FIRST_SEED = 0")
    assert set(re.findall(r"(?m)^([A-Z_]+) = ", source)) == set(values)
    for name, value in values.items():
        source = re.sub(rf"(?m)^{name} = \S+", f"{name} = {value}", source)
    exec(source + "\n" + find_cell(notebook, experiment_text), namespace)


@pytest.mark.parametrize(
    "notebook, result_name, values",
    [
        ("10", "results", {"RUN_COUNT": 1, "EPISODES": 2, "LAM": 15, "FIRST_SEED": 0}),
        ("11", "evidence", {"GROUP_COUNT": 1, "GROUP_SIZE": 1, "EPISODES": 2, "LAM": 15, "FIRST_SEED": 0}),
    ],
)
def test_each_setting_takes_effect_on_rerun(notebook, result_name, values):
    namespace = {}
    run_cells(notebook, f"{result_name} = ", namespace, values)
    for name in list(values):
        previous = namespace[result_name]
        values = values | {name: values[name] + 1}
        run_cells(notebook, f"{result_name} = ", namespace, values)
        assert not namespace[result_name].equals(previous), name


@pytest.fixture
def run_own_maze(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(find_cell("10", "FIRST_SEED = 0"), namespace)

    def run(text):
        (tmp_path / "field.csv").write_text(text, encoding="utf-8")
        exec(find_cell("10", "field.csv"), namespace)
        return namespace["rows"]

    return run


def test_own_maze_names_wrong_kind_of_maze(run_own_maze):
    with pytest.raises(ValueError, match="must be a CostMaze"):
        run_own_maze((rl.EXAMPLES / "open.txt").read_text(encoding="utf-8"))


def test_own_maze_does_not_rank_non_arrival_first(run_own_maze):
    costs = np.zeros((12, 12), int)
    costs[-5:, -5:] = 10
    rows = run_own_maze("\n".join(",".join(map(str, row)) for row in costs)).values()
    worst = min(rows, key=lambda row: row["arrival rate"])
    assert worst["arrival rate"] < 0.9
    assert worst is max(rows, key=lambda row: row["median excess cost per arrival"].estimate)


def test_slider_cell_runs_in_empty_namespace():
    namespace = {}
    exec(find_cell("10", "@interact"), namespace)
    namespace["show_cell"](29, 29, 20.0)
    assert len(namespace["show_cell"].widget.kwargs_widgets) == 3
