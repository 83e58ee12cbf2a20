"""What the server extension does to a notebook as it is saved. tests/browser tries it in JupyterLab."""

from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rlsupport.course import list_notebooks
from rlsupport.course.execution import read_notebook
from rlsupport.course.saving import SLIDER_MESSAGE, strip_kernel_state

SLIDER = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": "interactive()"}


def create_cell(*tags):
    outputs = [new_output("stream", text="3 ms"), new_output("display_data", dict(SLIDER))]
    return new_code_cell("draw()", outputs=outputs, metadata={"tags": list(tags)})


def test_only_widgets_of_live_cells_are_replaced():
    notebook = new_notebook(
        cells=[create_cell("live"), create_cell(), new_markdown_cell("Move it.", metadata={"tags": ["live"]})]
    )
    expected = deepcopy(notebook)
    expected.cells[0].outputs[1].data = {"text/plain": SLIDER_MESSAGE}
    strip_kernel_state(model={"type": "notebook", "content": notebook}, path="a.ipynb")
    assert notebook == expected
    nbformat.validate(notebook)


@pytest.mark.parametrize("model", [{"type": "file", "content": "S.1G"}, {"type": "directory"}])
def test_other_file_types_are_unchanged(model):
    saved = deepcopy(model)
    strip_kernel_state(model=saved, path="a")
    assert saved == model


@pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.stem)
def test_kernel_version_is_dropped_only_from_course_notebooks(path):
    opened = read_notebook(path)
    opened.metadata.language_info["version"] = "3.15.9"
    strip_kernel_state(model={"type": "notebook", "content": opened}, path="mine.ipynb")
    assert "version" in opened.metadata.language_info
    strip_kernel_state(model={"type": "notebook", "content": opened}, path=f"/course/{path.name}")
    assert opened == read_notebook(path)
