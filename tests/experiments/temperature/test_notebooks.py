import re

import pytest

import rlsupport as rl
from rlsupport.course import find_notebook
from rlsupport.course.execution import read_notebook
from tools.fresh_seeds import write_reseeded_copy

# For each notebook, each setting's small value and its changed value.
VALUES = {
    "06": {"DECAYS": ((0.7,), (0.8,)), "RUN_COUNT": (2, 3), "STEPS": (5_000, (5_000, 6_000)), "FIRST_SEED": (0, 1)},
    "07": {
        "RUN_COUNT": (20, 21),
        "STEPS": (30_000, 35_000),
        "FIRST_SEED": (0, 1),
        "Q_RUN_COUNT": (20, 21),
        "CURVE_RUN_COUNT": (2, 3),
        "CURVE_STEPS": (30_000, 40_000),
    },
}


def list_sources(path):
    return [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]


def find_source(notebook, text):
    return next(source for source in list_sources(find_notebook(notebook)) if text in source)


def run_experiment_cells(notebook, values, namespace):
    """Run the settings cell with `values` typed into it, then the experiment. Return the results as text."""
    source = find_source(notebook, "FIRST_SEED = ")
    assert re.findall(r"^([A-Z_]+) = ", source, re.MULTILINE) == list(values)
    for name, value in values.items():
        source = re.sub(rf"^{name} = .*", f"{name} = {value}", source, flags=re.MULTILINE)
    for cell in source, find_source(notebook, "settings = rl."), find_source(notebook, "results = rl."):
        exec(cell, namespace)
    cells = [find_source("07", f', "{claim_id}")') for claim_id in ("TA2", "TA5")] if notebook == "07" else []
    return f"{namespace['results'].to_csv()}{[eval(cell, namespace) for cell in cells]}"


@pytest.mark.parametrize("notebook", VALUES)
def test_each_setting_takes_effect_on_rerun(notebook):
    namespace, values = {}, {name: small for name, (small, _) in VALUES[notebook].items()}
    previous = run_experiment_cells(notebook, values, namespace)
    for name, (_, changed) in VALUES[notebook].items():
        values[name] = changed
        current = run_experiment_cells(notebook, values, namespace)
        assert current != previous, name
        previous = current


@pytest.mark.parametrize("text, cause", [("0,2\n3,0\n", "maze must be a WaypointMaze"), ("S#G\n", "cannot be reached")])
def test_own_maze_cell_names_the_cause(tmp_path, text, cause):
    path = tmp_path / "maze.txt"
    path.write_text(text, encoding="utf-8")
    namespace = {"settings": rl.TemperatureExperiment()}
    exec(find_source("06", "FIRST_SEED = "), namespace)
    with pytest.raises(ValueError, match=cause):
        exec(find_source("06", "MY_FILE = ").replace('rl.EXAMPLES / "rooms.txt"', repr(str(path))), namespace)


def test_reseeded_copy_ends_at_the_last_verdict(tmp_path):
    sources = list_sources(write_reseeded_copy(find_notebook("07"), 500, tmp_path))
    assert "\nFIRST_SEED = 500\n" in sources[0]
    assert sources[-1] == 'judge_claim(settings, "TA7")'
