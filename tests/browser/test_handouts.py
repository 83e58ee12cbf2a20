"""Handouts have a notebook's prose, equations, figures and exercises, and none of its answers."""

import re
from base64 import b64encode
from io import BytesIO

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from rlsupport.course import find_notebook, list_notebooks
from rlsupport.course.execution import read_notebook
from tools.publishing.handouts import write_handout
from tools.publishing.rendering import render_notebook


@pytest.mark.parametrize("path", list_notebooks(), ids=lambda path: path.stem)
def test_blocks_have_figures_and_stubs_but_no_answers(path):
    html = "".join(map(str, render_notebook(path)))
    text = re.sub(r"<[^>]*>", "", html)
    assert not re.findall(
        r"Correct\.|SOLUTION|Make your guess|\.check\(|plots\.show\(|plots\.panels\(|interact\(", text
    )
    assert not re.findall(r"<details|<summary|>Solution<|\.ipynb|image/gif", re.sub(r"<code>.*?</code>", "", html))
    cells = [cell for cell in read_notebook(path).cells if not {"live", "predict"} & set(cell.metadata.get("tags", []))]
    images = [output for cell in cells for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]
    assert html.count("<figure>") == len(images)
    assert text.count("# your code here") == sum("BEGIN SOLUTION" in cell.source for cell in cells)


@pytest.mark.parametrize("name", ["05", "11"])
def test_handout_is_typeset_offline_within_page_width(open_page, tmp_path, name):
    page = open_page()
    assert write_handout(page, find_notebook(name), tmp_path).read_bytes().startswith(b"%PDF") and not page.errors
    assert page.locator("mjx-container").count() and not page.locator("p", has_text="$").count()
    script = "blocks => blocks.filter(block => block.scrollWidth > block.clientWidth + 1).length"
    assert page.locator("main, main > *").evaluate_all(script) == 0


def test_animation_prints_last_frame_and_output_stays_text(open_page, tmp_path):
    buffer = BytesIO()
    Image.new("RGB", (7, 5)).save(buffer, "png")
    animation = {"text/html": '<img src="first.gif">', "image/png": b64encode(buffer.getvalue()).decode()}
    outputs = [new_output("display_data", animation), new_output("stream", text="<b>$5 or $10</b>")]
    cells = [new_markdown_cell("# <Title> & more"), new_code_cell("plots.replay(maze, episode)", outputs=outputs)]
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    page = open_page()
    write_handout(page, tmp_path / "mine.ipynb", tmp_path)
    assert page.locator("img").evaluate("image => image.naturalWidth") == 7
    assert page.locator("pre").all_inner_texts() == ["<b>$5 or $10</b>"]
