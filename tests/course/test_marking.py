"""The notebooks as nbgrader sources, and a whole round that follows docs/marking.md."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from rlsupport.course import list_notebooks
from rlsupport.course.execution import read_notebook

MetadataValidator = pytest.importorskip("nbgrader.nbgraderformat").MetadataValidator

GUIDE = (Path(__file__).parents[2] / "docs/marking.md").read_text(encoding="utf-8")
CONFIG, ANSWER, TEST = re.findall(r"```python\n(.*?)```", GUIDE, re.S)
RELEASE_COMMANDS, GRADE_COMMANDS = re.findall(r"```sh\n(.*?)```", GUIDE, re.S)
LAB = "lab_a_temperature_learning.ipynb"
ROLES = {"exercise": (True, False), "check": (False, True), "solution": (True, True)}  # is an answer, is marked


def get_role(cell):
    return next((name for name in cell.metadata.get("tags", []) if name in ROLES), None)


@pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.stem)
def test_notebook_is_valid_nbgrader_source(path):
    notebook = read_notebook(path)
    MetadataValidator().validate_nb(notebook)
    for cell, after in zip(notebook.cells, [*notebook.cells[1:], None]):
        marks = cell.metadata.get("nbgrader", {})
        assert (marks.get("solution"), marks.get("grade")) == ROLES.get(get_role(cell), (None, None)), cell.source
        assert ("BEGIN SOLUTION" in cell.source) == (get_role(cell) == "exercise")
        assert ("<summary>Solution" in cell.source) == (get_role(cell) == "solution")
        assert get_role(cell) != "exercise" or (get_role(after) == "check" and after.metadata.nbgrader.points > 0)


def run_shell(commands, directory):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", commands], cwd=directory, env=os.environ | {"PATH": path}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def create_graded_cell(source, name, **marks):
    marks = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": name} | marks
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": marks})


def test_autograde_scores_each_step_independently(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(CONFIG)
    *copy, generate = RELEASE_COMMANDS.splitlines()
    run_shell("\n".join(copy), tmp_path)
    source = read_notebook(tmp_path / "source/week3" / LAB)
    last = max(k for k, cell in enumerate(source.cells) if get_role(cell) == "check")
    source.cells[last + 1 :] = [  # in place of the figures, which earn no marks, the guide's own exercise
        create_graded_cell(ANSWER, "entropy", solution=True),
        create_graded_cell(f"# BEGIN HIDDEN TESTS\n{TEST}# END HIDDEN TESTS", "entropy_check", grade=True, points=2),
    ]
    nbformat.write(source, tmp_path / "source/week3" / LAB)
    run_shell(generate, tmp_path)

    released = tmp_path / "release/week3" / LAB
    assert not re.search("SOLUTION|<summary>Solution|source_hidden|scipy|np.maximum\\(", released.read_text("utf-8"))
    answers = [cell for cell in source.cells if "BEGIN SOLUTION" in cell.source]
    right = {cell.id: cell.source for cell in answers}
    half = {cell.id: cell.source for cell in answers[:4]}
    half[answers[1].id] = answers[1].source.replace("return steps, False", "return steps, True")
    right[answers[0].id] = "from tqdm import tqdm\n" + answers[0].source.replace(
        "    weights =", "    list(tqdm(q, disable=False))\n    weights ="
    )
    half[answers[4].id] = "def new_temperatures(:\n"
    half[answers[2].id] = "def count_choices(episodes, shape):\n    exit()"
    half[answers[6].id] = "exit()"
    half[answers[7].id] = answers[7].source
    half[answers[5].id] = answers[5].source  # still counts, after three steps that fail
    for student, work in {"right": right, "half": half, "blank": {}}.items():
        notebook = read_notebook(released)
        for cell in notebook.cells:
            cell.source = (
                "" if get_role(cell) == "check" else work.get(cell.id, cell.source)
            )  # emptied checks come back
        (tmp_path / "submitted" / student / "week3").mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "submitted" / student / "week3" / LAB)
    run_shell(GRADE_COMMANDS, tmp_path)

    rows = list(csv.DictReader((tmp_path / "grades.csv").read_text().splitlines()))
    assert {row["student_id"]: float(row["score"]) for row in rows} == {"right": 9, "half": 5, "blank": 0}
    assert {float(row["max_score"]) for row in rows} == {10}  # one more, for a written answer
