"""What nbval cannot see."""

import ast
import re

import pytest

import rlsupport as rl
from rlsupport.cli.reproduce import find_outputs
from rlsupport.course import NOTEBOOKS, list_notebooks
from rlsupport.course.execution import read_notebook
from tools.publishing import reference

every_notebook = pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.stem)
LESSONS = [path for path in list_notebooks()[1:] if not path.name.startswith("lab")]


def list_code_cells(path):
    return [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]


@every_notebook
def test_cells_were_executed_in_order(path):
    """nbval compares nothing in a cell that has no execution count."""
    counts = [cell.execution_count for cell in list_code_cells(path)]
    assert counts == list(range(1, len(counts) + 1))


@every_notebook
def test_figures_have_alt_text_and_no_stray_repr(path):
    for output in (output for cell in list_code_cells(path) for output in cell.outputs):
        data = output.get("data", {})
        assert not re.search(r"Text\(|<matplotlib|<Figure|<Axes|at 0x", data.get("text/plain", ""))
        assert "image/png" not in data or len(output.metadata["image/png"]["alt"]) > 20


@every_notebook
def test_notebook_uses_only_public_names(path):
    source = "\n".join(cell.source for cell in list_code_cells(path))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rlsupport"):
            for name in (alias.name for alias in node.names if f"{node.module}.{alias.name}" not in reference.MODULES):
                assert node.module in reference.MODULES and name in reference.list_public_names(node.module)
    assert set(re.findall(r"\brl\.(\w+)", source)) <= set(rl.__all__)
    assert set(re.findall(r"\bplots\.(\w+)", source)) <= set(rl.plots.__all__)


@every_notebook
def test_prediction_output_is_folded(path):
    cells = read_notebook(path).cells
    for question, cell in zip(cells, cells[1:]):
        if re.search(r"^\*\*\d\. Predict", question.source, re.M):
            assert [output.data["text/html"][:9] for output in cell.outputs] == ["<details>"]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_lesson_has_two_to_four_exercises_with_solutions(path):
    cells = read_notebook(path).cells
    exercise_count = sum(bool(re.search(r"^\*\*\d\. (By hand|In code|Predict)", cell.source, re.M)) for cell in cells)
    assert 2 <= exercise_count == sum("solution" in cell.metadata.get("tags", []) for cell in cells) <= 4


@every_notebook
def test_cited_works_are_in_bibliography(path):
    bibliography = (NOTEBOOKS.parent / "docs/sources.md").read_text(encoding="utf-8").lower()
    (cell,) = (cell for cell in read_notebook(path).cells if "## Sources and further reading" in cell.source)
    titles = re.findall(r"\*([^*\n]{8,})\*", cell.source.split("## Sources")[1])
    assert titles and not [title for title in titles if f"*{title.lower()}*" not in bibliography]


def test_nine_figures_are_named_and_committed():
    names = [name for path in list_notebooks() for name, _ in find_outputs(read_notebook(path), "figure")]
    committed = sorted(path.stem for path in (NOTEBOOKS / "figures").glob("*.png"))
    assert sorted(names) == committed
    assert {f"fig_a{n}" for n in range(1, 5)} | {f"fig_b{n}" for n in range(1, 6)} <= set(names)


@pytest.mark.parametrize(("number", "max_cells"), [(6, 35), (7, 60), (10, 35), (11, 60)])
def test_main_path_stays_short(number, max_cells):
    assert len(read_notebook(list_notebooks()[number]).cells) <= max_cells
