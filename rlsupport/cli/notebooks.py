"""`rlsupport notebooks`: copy the notebooks and the example mazes into a directory, without replacing any file."""

import json
from hashlib import sha256
from pathlib import Path

lazy import nbformat

lazy from rlsupport._utils.files import lock_directory, write_atomically
lazy from rlsupport.course import list_notebooks
lazy from rlsupport.course.editions import create_student_edition
lazy from rlsupport.course.execution import read_notebook
lazy from rlsupport.tasks.maze_io.reader import EXAMPLES

VERSIONS_FILE = ".rlsupport-copy.json"  # maps a copy's file name to the SHA-256 of its source
OUTDATED = "A NEWER VERSION EXISTS. To get it, rename your file and copy again"


def copy_course(output_directory: Path, student: bool) -> None:
    """Copy the full edition, or the `student` edition. Existing files are kept, and their status is printed."""
    written_count = 0
    versions_path = output_directory / VERSIONS_FILE
    with lock_directory(output_directory):
        versions = json.loads(versions_path.read_bytes()) if versions_path.exists() else {}
        for source in [*list_notebooks(), *sorted(EXAMPLES.iterdir())]:
            copy = output_directory / source.name
            full_content = student_content = source.read_bytes()
            if source.suffix == ".ipynb":
                student_content = f"{nbformat.writes(create_student_edition(source))}\n".encode()
            version = sha256(full_content).hexdigest()
            if write_atomically(copy, student_content if student else full_content):
                written_count += 1
            elif copy.read_bytes() in (full_content, student_content):
                print(f"Kept {copy.name}: current")
            else:
                is_current = versions[copy.name] == version if copy.name in versions else _has_markdown(copy, source)
                print(f"Kept {copy.name}: {'current, with your changes' if is_current else OUTDATED}")
                continue
            versions[copy.name] = version
            write_atomically(versions_path, json.dumps(versions).encode(), replace=True)
    print(f"Wrote {written_count} files to {output_directory}")


def _has_markdown(copy: Path, source: Path) -> bool:
    """Return whether `copy` has every Markdown cell of `source`, which identifies a copy with no recorded version."""
    if source.suffix != ".ipynb":
        return True  # the mazes have only one version
    try:
        copied_sources = {cell.source for cell in read_notebook(copy).cells}
    except ValueError:  # a truncated file
        return False
    cells = create_student_edition(source).cells
    return all(cell.source in copied_sources for cell in cells if cell.cell_type == "markdown")
