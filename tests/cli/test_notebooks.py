"""`rlsupport notebooks`, and the student edition that it writes."""

import json
import re
import resource
import shutil
import subprocess
import sys

import nbformat
import pytest

import rlsupport as rl
from rlsupport import course
from rlsupport.cli.notebooks import VERSIONS_FILE, copy_course
from rlsupport.course import list_notebooks
from rlsupport.course.execution import execute_notebooks, read_notebook

every_notebook = pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.stem)


def append_line(path, cell_type, text):
    """Append `text` to the first cell of `cell_type`."""
    notebook = read_notebook(path)
    next(cell for cell in notebook.cells if cell.cell_type == cell_type).source += f"\n{text}"
    nbformat.write(notebook, path)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A course of four notebooks, which a test may revise."""
    directory = tmp_path / "release"
    directory.mkdir()
    for number in range(4):
        shutil.copy(list_notebooks()[1], directory / f"0{number}_x.ipynb")
    monkeypatch.setattr(course, "NOTEBOOKS", directory)
    return directory


def copy_and_get_statuses(directory, student, capsys):
    """Copy into `directory`, assert that no file changes, and return the status printed for each."""
    before = {path: path.read_bytes() for path in directory.glob("[!.]*")}
    capsys.readouterr()
    copy_course(directory, student)
    assert before == {path: path.read_bytes() for path in before}
    return dict(re.findall(r"Kept (\S+): ([^.\n]*)", capsys.readouterr().out))


def test_full_edition_is_byte_identical(tmp_path, capsys):
    copy_course(tmp_path, student=False)
    sources = [*list_notebooks(), *rl.EXAMPLES.iterdir()]
    assert all((tmp_path / path.name).read_bytes() == path.read_bytes() for path in sources)
    assert capsys.readouterr().out == f"Wrote {len(sources)} files to {tmp_path}\n"


@pytest.mark.parametrize("student", [True, False])
@pytest.mark.parametrize("recorded", [True, False], ids=["with a record", "as 0.1.0 left it"])
def test_second_copy_reports_current_edited_and_outdated(release, tmp_path, student, recorded, capsys):
    copy = tmp_path / "copy"
    copy_course(copy, student)
    if not recorded:
        (copy / VERSIONS_FILE).unlink()
    for name in "01_x.ipynb", "03_x.ipynb":
        append_line(copy / name, "code", "my_work = 1")
    for name in "02_x.ipynb", "03_x.ipynb":
        append_line(release / name, "markdown", "A correction.")
    (copy / "rooms.txt").write_text("S.G")
    for _ in range(2):
        statuses = copy_and_get_statuses(copy, student, capsys)
        assert statuses["00_x.ipynb"] == statuses["open.txt"] == "current"
        assert statuses["01_x.ipynb"] == statuses["rooms.txt"] == "current, with your changes"
        assert statuses["02_x.ipynb"] == statuses["03_x.ipynb"] == "A NEWER VERSION EXISTS"

    (copy / "03_x.ipynb").rename(copy / "old.ipynb")
    assert "03_x.ipynb" not in copy_and_get_statuses(copy, student, capsys)
    append_line(copy / "03_x.ipynb", "markdown", "My note.")
    assert copy_and_get_statuses(copy, student, capsys)["03_x.ipynb"] == "current, with your changes"


def test_code_only_change_marks_copy_outdated(release, tmp_path, capsys):
    copy_course(tmp_path / "copy", True)
    append_line(release / "00_x.ipynb", "code", "fixed = True")
    assert copy_and_get_statuses(tmp_path / "copy", True, capsys)["00_x.ipynb"] == "A NEWER VERSION EXISTS"


def test_truncated_copy_is_kept_and_marked_outdated(release, tmp_path, capsys):
    (copy := tmp_path / "copy").mkdir()
    (copy / "00_x.ipynb").write_bytes((release / "00_x.ipynb").read_bytes()[:999])
    assert copy_and_get_statuses(copy, False, capsys) == {"00_x.ipynb": "A NEWER VERSION EXISTS"}


def test_full_disk_leaves_no_partial_file(tmp_path):
    script = "import sys; from rlsupport.cli import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, "notebooks", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    too_large = next(path for path in list_notebooks() if path.stat().st_size > 20_000)
    assert done.returncode == 1 and too_large.name in done.stderr and not (tmp_path / too_large.name).exists()
    copy_course(tmp_path, student=False)
    assert all((tmp_path / path.name).read_bytes() == path.read_bytes() for path in list_notebooks())


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    directory = tmp_path_factory.mktemp("student")
    copy_course(directory, student=True)
    return directory


def filter_by_tag(cells, tag):
    return [cell for cell in cells if tag in cell.metadata.get("tags", [])]


@every_notebook
def test_student_edition_neither_has_nor_calls_solutions(path, student):
    cells = read_notebook(student / path.name).cells
    assert not re.search("SOLUTION|<summary>Solution", json.dumps(cells))
    assert not any(cell.get("outputs") or "jupyter" in cell.metadata for cell in cells)
    # Every other code cell is the full edition's, which nbval runs, and none of them calls an exercise's function.
    stubs = filter_by_tag(cells, "exercise")
    others = "\n".join(cell.source for cell in cells if cell.cell_type == "code" and cell not in stubs)
    for stub in stubs:
        name = re.search(r"def (\w+)", stub.source)[1]
        assert "return ..." in stub.source and not re.search(rf"(?<![\w.]){name}\(", others)


@every_notebook
def test_student_edition_has_no_broken_references(path, student):
    cells = read_notebook(student / path.name).cells
    text = "\n".join(cell.source for cell in cells)
    # `make survey` is named only as the origin of a stored table, which the package includes.
    assert not re.findall(r"`make (?!survey)[\w-]+|\bmake (?:tune|test|book|bench|refresh|mutations)\b", text)
    assert not re.findall(r"(?i)solutions? (?:to|of) (?:its )?exercise.*|exercise \d's solution|see the solution", text)
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = student / (name or path.name)
        assert target.is_file() and target.resolve().parent == student.resolve(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", "\n".join(cell.source for cell in read_notebook(target).cells), re.M)
            assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_student_notebook_runs_unsolved(student):
    (notebook,) = execute_notebooks([student / list_notebooks()[1].name])
    (check,) = filter_by_tag(notebook.cells, "check")
    assert check.outputs[0].text.startswith("Not solved yet")
