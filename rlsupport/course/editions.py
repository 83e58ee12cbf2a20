"""Derive the student edition of a notebook from the full edition."""

import re
from pathlib import Path

from nbformat import NotebookNode

from rlsupport.course.execution import read_notebook

SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n.*?# END SOLUTION$", re.MULTILINE | re.DOTALL)


def replace_solutions(source: str) -> str:
    """Replace each BEGIN SOLUTION to END SOLUTION region of `source` with a stub."""
    return SOLUTION.sub(r"\1return ...  # your code here", source)


def create_student_edition(path: Path) -> NotebookNode:
    """Return the notebook at `path` with no solution cells, stubs for the exercises, and no outputs."""
    notebook = read_notebook(path)
    notebook.cells = [cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(source=replace_solutions(cell.source), outputs=[], execution_count=None)
            cell.metadata.pop("jupyter", None)  # expands a collapsed exercise
    return notebook
