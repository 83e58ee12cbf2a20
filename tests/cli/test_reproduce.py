import csv
import json
import os
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import count
from pathlib import Path

import nbformat
import pytest
from filelock import FileLock
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rlsupport.cli import main, reproduce
from rlsupport.course import find_notebook, list_notebooks, results
from rlsupport.course.execution import execute_notebooks, read_notebook

VALID_SOURCE = """
import rlsupport as rl
rl.plots.show(rl.plots.panels()[0], "Empty axes.", "fig_x")
rl.Claim("TX1", "=more, much more", {"it": rl.MORE}).judge({"it": rl.median(range(2, 50))}, paper_runs=20)
"""


def write_notebook(path, *sources):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Title"), *map(new_code_cell, sources)]), path)
    return str(path)


@pytest.fixture
def create_executed(tmp_path, monkeypatch):
    """Return a factory of notebooks with a figure and a verdict. `reproduce` is patched to start no kernel."""
    monkeypatch.setattr(reproduce, "execute_notebooks", lambda paths, **_: (read_notebook(path) for path in paths))

    def create_executed(name, figure, image="AAAA", **record):
        metadata = {"figure": figure, "pdf": image, "verdict": {"id": name} | record}
        cell = new_code_cell(outputs=[new_output("display_data", {"image/png": image}, metadata=metadata)])
        nbformat.write(new_notebook(cells=[cell]), tmp_path / f"{name}.ipynb")
        return str(tmp_path / f"{name}.ipynb")

    return create_executed


def read_rows(out):
    return list(csv.DictReader((out / "verdicts.csv").read_text().splitlines()))


def test_reproduce_writes_deterministic_results_and_keeps_edited_files(tmp_path, capsys):
    source, out = tmp_path / "mine.ipynb", tmp_path / "out"
    command = ["reproduce", write_notebook(source, VALID_SOURCE), "--out", str(out)]
    before, written = source.read_bytes(), []
    for _ in range(2):
        assert main(command) == 0
        written.append({path: path.read_bytes() for path in out.rglob("*.*")})
    assert written[0] == written[1] and source.read_bytes() == before
    assert (out / "figures/fig_x.png").read_bytes().startswith(b"\x89PNG")
    pdf = (out / "figures/fig_x.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf
    assert '"pdf"' not in (out / "notebooks/mine.ipynb").read_text(encoding="utf-8")
    (row,) = read_rows(out)
    columns = "id,claim,verdict,criteria_held,criteria,effects,paper_runs,paper_size_agreement,observation,explanation"
    assert ",".join(row) == columns
    assert (row["id"], row["claim"], row["verdict"]) == ("TX1", "'=more, much more", "replicated")

    (out / "notebooks/mine.ipynb").write_text("my notes")
    assert main(command) == 1
    assert (out / "notebooks/mine.ipynb").read_text() == "my notes" and "is kept" in capsys.readouterr().err


def test_reproduce_does_not_overwrite_source(tmp_path):
    source = tmp_path / "notebooks/mine.ipynb"
    assert main(["reproduce", write_notebook(source, "1"), "--out", str(tmp_path)]) == 1
    assert read_notebook(source).cells[1].outputs == []


def test_edited_file_blocks_only_runs_that_write_it(tmp_path, create_executed, capsys):
    out = tmp_path / "out"
    reproduce.reproduce([create_executed("a", "fig_a"), create_executed("b", "fig_b")], out)
    (out / "notebooks/a.ipynb").write_text("my notes")
    reproduce.reproduce([create_executed("b", "fig_b")], out)
    assert "a.ipynb does not match the manifest" in capsys.readouterr().out and len(read_rows(out)) == 1
    (out / "figures/fig_b.pdf").write_text("my drawing")
    with pytest.raises(ValueError, match="fig_b.pdf does not match the manifest"):
        reproduce.reproduce([create_executed("b", "fig_b")], out)
    assert (out / "figures/fig_b.pdf").read_text() == "my drawing"


def test_interrupt_at_any_write_leaves_valid_directory(tmp_path, create_executed, monkeypatch):
    rename = os.replace
    for stop in count():
        out, calls = tmp_path / f"out{stop}", count()
        reproduce.reproduce([create_executed("a", "fig", "AAAA")], out)

        def interrupt_rename(*paths, calls=calls, stop=stop):
            if next(calls) >= stop:
                raise KeyboardInterrupt
            rename(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", interrupt_rename)
            status = main(
                ["reproduce", create_executed("a", "fig", "AQEB"), create_executed("b", "new"), "--out", str(out)]
            )
        assert (out / "figures/fig.png").read_bytes() in (b"\0\0\0", b"\1\1\1")
        reproduce.reproduce([create_executed("a", "fig", "AgIC"), create_executed("b", "new", "AgIC")], out)
        assert (out / "figures/fig.png").read_bytes() == b"\2\2\2" and len(read_rows(out)) == 2
        if status == 0:
            break
    assert stop > 8


def test_concurrent_commands_share_output_directory(tmp_path, create_executed):
    out, paths = tmp_path / "out", [create_executed(name, f"fig_{name}") for name in "abcdef"]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: reproduce.reproduce([path], out), paths))
    assert [row["id"] for row in read_rows(out)] == list("abcdef") and len(results.verify_manifest(out)) == 3 * 6 + 1


def test_reproduce_accepts_0_1_0_manifest(tmp_path, create_executed):
    old = {"notebooks/a.ipynb": b"{}", "notebooks/b.ipynb": Path(create_executed("b", "fig_b")).read_bytes()}
    old |= {"figures/fig_a.png": b"old", "verdicts.csv": b"id\n"}
    out = tmp_path / "out"
    for name, content in old.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    (out / ".rlsupport.json").write_text(json.dumps({n: sha256(c).hexdigest() for n, c in old.items()}, indent=1))
    reproduce.reproduce([create_executed("a", "fig_a")], out)
    assert (out / "figures/fig_a.png").read_bytes() == bytes(3) and [row["id"] for row in read_rows(out)] == ["a", "b"]


@pytest.mark.parametrize("name", ["FIG_A", "../fig", "more/fig", "more\\fig", "C:fig"])
def test_reproduce_rejects_duplicate_or_path_figure_name(tmp_path, create_executed, name):
    with pytest.raises(ValueError, match="b.ipynb: the figure name"):
        reproduce.reproduce([create_executed("a", "fig_a"), create_executed("b", name)], tmp_path / "out")
    assert [path.name for path in tmp_path.rglob("*.png")] == ["fig_a.png"]


def test_error_names_notebook_and_cell(tmp_path, capsys):
    assert (
        main(["reproduce", write_notebook(tmp_path / "bad.ipynb", "x = 0", "1 / x"), "--out", str(tmp_path / "out")])
        == 1
    )
    expected = "rlsupport: bad.ipynb failed in cell 3 (1 / x): ZeroDivisionError: division by zero\n"
    assert capsys.readouterr().err == expected


def test_reproduce_rejects_duplicate_file_names(tmp_path, capsys):
    paths = [write_notebook(tmp_path / student / "work.ipynb", "1") for student in ("a", "b")]
    assert main(["reproduce", *paths, "--out", str(tmp_path)]) == 1
    assert "same file name" in capsys.readouterr().err


def test_find_notebook_resolves_number_and_name(monkeypatch):
    paths = [*list_notebooks()[:10], Path("lab_a_one.ipynb"), Path("lab_b_two.ipynb"), Path("appendix_x.ipynb")]
    monkeypatch.setattr("rlsupport.course.list_notebooks", lambda: paths)
    for name, index in {"6": 6, "06": 6, paths[3].stem: 3, "lab_a": 10, "lab_b": 11, "appendix": 12}.items():
        assert find_notebook(name) == paths[index]
    for name in "77", "la", "lab":
        with pytest.raises(ValueError, match=f"no notebook '{name}'"):
            find_notebook(name)


def test_execute_notebooks_keeps_output_order_and_ignores_widgets(tmp_path):
    prints = "import sys\nprint(1, flush=True); print('!', file=sys.stderr, flush=True); print(2); display(3); print(4)"
    widget = "from ipywidgets import Output\nbox = Output()", "with box:\n    print('inside')", "box.outputs"
    (notebook,) = execute_notebooks([Path(write_notebook(tmp_path / "mine.ipynb", prints, *widget))])
    assert [output.get("text") for output in notebook.cells[1].outputs] == ["1\n2\n", None, "4\n"]
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "()"  # a reply can hang the run


def test_verdict_that_moved_between_notebooks_is_listed_once(tmp_path, create_executed):
    out = tmp_path / "out"
    reproduce.reproduce([create_executed("06", "old", id="TA1", verdict="partly"), create_executed("10", "b")], out)
    for path in (
        create_executed("07", "new", id="TA1", verdict="replicated", observation="yes"),
        create_executed("01", "c"),
    ):
        reproduce.reproduce([path], out)
        rows = {row["id"]: (row["verdict"], row["observation"]) for row in read_rows(out)}
        assert rows["TA1"] == ("replicated", "yes") and rows["10"] == ("", "") and len(rows) == len(read_rows(out))


def test_skipped_cell_loses_stored_output(tmp_path):
    outputs, metadata = [new_output("stream", text="stale")], {"tags": ["skip-execution"]}
    cell = new_code_cell("print(1)", outputs=outputs, execution_count=7, metadata=metadata)
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "mine.ipynb")
    (notebook,) = execute_notebooks([tmp_path / "mine.ipynb"])
    assert notebook.cells[0].outputs == [] and notebook.cells[0].execution_count is None


START_WORKER = """
import os, pathlib, subprocess, sys, time
script = "import filelock, time; lock = filelock.FileLock('worker.lock'); lock.acquire(); print(); time.sleep(60)"
subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE).stdout.readline()
pathlib.Path("started").touch()
"""
FAIL_AFTER_START = "import os, time\nwhile not os.path.exists('started'): time.sleep(0.05)\n1 / 0"


@pytest.mark.parametrize("kernel_dies", [True, False], ids=["kernel dies", "other notebook fails"])
def test_worker_processes_end_with_kernel(tmp_path, kernel_dies):
    paths = [] if kernel_dies else [write_notebook(tmp_path / "first.ipynb", FAIL_AFTER_START)]
    paths += [write_notebook(tmp_path / "mine.ipynb", START_WORKER, "os._exit(1)" if kernel_dies else "time.sleep(60)")]
    with pytest.raises(ValueError, match="the kernel died" if kernel_dies else "ZeroDivisionError"):
        list(execute_notebooks([Path(path) for path in paths]))
    with FileLock(tmp_path / "worker.lock", timeout=20):  # the worker holds this lock for as long as it runs
        assert (tmp_path / "started").exists()
