"""Work in JupyterLab as a student does, starting from `make lab`."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest

from rlsupport.course import find_notebook
from rlsupport.course.saving import SLIDER_MESSAGE

ROOT = Path(__file__).parents[2]
OPTIONS = [
    "--no-browser --allow-root --ip 127.0.0.1 --port 0 --expose-app-in-browser",
    "--LabApp.news_url=None --LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
OUTPUT = ".jp-Notebook .jp-Cell-outputArea"
SLIDER = f"{OUTPUT} .widget-interact"
STUDY = """import time
import rlsupport as rl
sums = rl.sweep(lambda size, seed: time.sleep(0.5) or size + seed, [10, 20], seeds=range(3))
print(sums[20].sum())"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("my course")
    (directory / "rooms.txt").write_text("S.1G\n")
    return directory


@pytest.fixture(scope="module")
def address(course, tmp_path_factory):
    """Run `make lab` with none of this user's Jupyter settings, and wait for its server."""
    home = tmp_path_factory.mktemp("jupyter")
    settings = home / "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # draw the cells that are out of view too
    env = {name: value for name, value in os.environ.items() if name not in ("TQDM_DISABLE", "MAKEFLAGS")}
    env |= {f"JUPYTER_{name}_DIR": str(home) for name in ("CONFIG", "DATA", "RUNTIME")}
    command = [
        "make",
        f"--old-file=.venv/.runtime-{(ROOT / '.python-version').read_text().strip()}",
        "lab",
        f"COURSE={course}",
        "LAB_OPTIONS=" + " ".join(OPTIONS),
    ]
    with subprocess.Popen(command, cwd=ROOT, env=env, stdin=subprocess.DEVNULL, start_new_session=True) as make:
        try:
            for _ in range(1200):
                with suppress(StopIteration, json.JSONDecodeError):
                    server = json.loads(next(home.glob("jpserver-*.json")).read_bytes())
                    break
                assert make.poll() is None, "make lab stopped"
                time.sleep(0.1)
            else:
                pytest.fail("JupyterLab did not start")
            yield f"{server['url']}lab/{{}}?reset&token={server['token']}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(make.pid, signal.SIGTERM)


def execute_command(page, command):
    page.evaluate("async command => { await jupyterapp.commands.execute(command) }", command)


def wait_for_kernel(page):
    """Wait until the notebook is open and its kernel answers."""
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'")


def prepare_lesson(course):
    """The first notebook with a slider and a prediction, and at its end a study slow enough to show its progress."""
    for path in sorted(course.glob("*.ipynb")):
        text = path.read_text(encoding="utf-8")
        if "interact(" in text and '"predict"' in text:
            notebook = nbformat.reads(text, as_version=4)
            notebook.cells.append(nbformat.v4.new_code_cell(STUDY))
            nbformat.write(notebook, path)
            return path
    pytest.fail("no notebook has a slider and a prediction")


def read_outputs(page):
    """The images and the text that each cell shows."""
    assert not page.get_by_text("Error displaying widget").count()
    script = """all => all.map(output => [...output.querySelectorAll("img, pre, table, summary, .jupyter-widgets")]
        .map(part => part.src ?? part.textContent.trim()))"""
    return page.locator(OUTPUT).evaluate_all(script)


def wait_for_outputs(page, expected):
    for _ in range(240):
        if read_outputs(page) == expected:
            break
        page.wait_for_timeout(500)
    assert read_outputs(page) == expected


def move_slider(page):
    image = page.locator(f"{SLIDER} img").first
    before = image.get_attribute("src")
    page.locator(f"{SLIDER} [role=slider]").first.press("PageDown")
    page.wait_for_function(
        "([selector, old]) => (document.querySelector(selector)?.src ?? old) != old", arg=[f"{SLIDER} img", before]
    )
    wait_for_kernel(page)


def assert_prediction_collapsed(page):
    result = page.locator(OUTPUT, has=page.locator("details")).first
    before = result.inner_text().strip()
    assert before == result.locator("summary").inner_text()
    result.locator("summary").click()
    assert len(result.inner_text().strip()) > len(before)


def test_saved_notebook_reopens_with_same_outputs(open_page, address, course):
    page, path = open_page(), prepare_lesson(course)
    page.goto(address.format(f"tree/{path.name}"))
    wait_for_kernel(page)
    assert not any(page.locator(OUTPUT).all_text_contents()), "a student's copy starts with no results"
    execute_command(page, "notebook:run-all-cells")
    assert not page.locator(f"{OUTPUT} [data-mime-type$=stderr], {OUTPUT} [data-mime-type$=error]").all_inner_texts()
    move_slider(page)
    assert_prediction_collapsed(page)
    expected = read_outputs(page)
    assert expected[-1] == ["63"], "the study leaves its result and nothing else"
    for index, output in enumerate(page.locator(OUTPUT).all()):
        if output.locator(".widget-interact").count():
            expected[index] = [SLIDER_MESSAGE]
    execute_command(page, "docmanager:save")

    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")  # as on the next day
    page.close()
    page = open_page()
    page.goto(address.format(f"tree/{path.name}"))
    wait_for_kernel(page)
    wait_for_outputs(page, expected)
    assert_prediction_collapsed(page)

    execute_command(page, "docmanager:save")
    page.reload()
    wait_for_kernel(page)
    wait_for_outputs(page, expected)


def test_opening_and_saving_full_edition_changes_nothing(open_page, address, course):
    (course / "full").mkdir()
    source = find_notebook("07")
    copy = source.copy_into(course / "full")
    modification_time = copy.stat().st_mtime_ns
    page = open_page()
    page.goto(address.format(f"tree/full/{source.name}"))
    wait_for_kernel(page)
    page.wait_for_function("jupyterapp.shell.currentWidget.model.getMetadata('language_info').version")
    execute_command(page, "docmanager:save")
    assert copy.stat().st_mtime_ns > modification_time and copy.read_text("utf-8") == source.read_text("utf-8")


def test_command_runs_in_terminal_and_cell(open_page, address, course):
    page = open_page()
    page.goto(address.format("tree/00_start_here.ipynb"))
    wait_for_kernel(page)
    page.evaluate(
        "jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute("
        "{code: '!rlsupport --help > cell.txt 2>&1'}).done"
    )
    execute_command(page, "terminal:create-new")
    page.wait_for_function("jupyterapp.shell.currentWidget?.content.session?.connectionStatus == 'connected'")
    page.locator(".xterm-screen").click()
    page.keyboard.type("rlsupport --help > part 2>&1; mv part terminal.txt\n")
    for _ in range(240):
        if (course / "terminal.txt").exists():
            break
        page.wait_for_timeout(500)
    for name in "cell.txt", "terminal.txt":
        assert "--version" in (course / name).read_text()


def test_existing_files_are_kept(address, course):
    assert (course / "rooms.txt").read_text() == "S.1G\n"
    assert (course / "field.csv").exists()
