"""Every deck is complete, has nothing cut off, and can be presented offline."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.publishing.rendering import render_notebook
from tools.publishing.slides import Lesson, read_lessons, write_deck

# The text of each element that extends beyond its slide, or over the footer.
FIND_CLIPPED = """slides => slides.flatMap(slide => {
    const right = slide.getBoundingClientRect().right;
    const bottom = slide.querySelector("footer").getBoundingClientRect().top;
    const elements = slide.querySelectorAll(".content :is(p, li, td, th, img, pre, pre span, mjx-container)");
    return [...elements].filter(element => {
        const box = element.getBoundingClientRect();
        return box.right > right || box.bottom > bottom + 1;
    }).map(element => element.textContent);
})"""
FIND_SMALL = "blocks => blocks.filter(block => block.currentCSSZoom < 0.55).map(block => block.textContent)"


@pytest.mark.parametrize(("number", "lesson"), read_lessons().items(), ids=list(read_lessons()))
def test_deck_has_every_figure_and_nothing_clipped(open_page, tmp_path, number, lesson):
    page = open_page()
    write_deck(page, lesson, tmp_path / "deck.html")
    assert not page.errors and not page.locator("section").evaluate_all(FIND_CLIPPED)
    assert not page.locator(".content > *").evaluate_all(FIND_SMALL)
    assert not page.locator("section:not(.title) > .content:empty, .content > figure ~ figure").count()
    blocks = [block for path in lesson.notebook_paths for block in render_notebook(path)]
    assert page.locator(".content > figure").count() == sum(block.name == "figure" for block in blocks) > 0
    assert (tmp_path / "deck.pdf").read_bytes().startswith(b"%PDF")


def test_long_blocks_are_split_without_loss_and_keys_change_slide(open_page, tmp_path):
    rows = [f"row{index}" for index in range(50)]
    table = "| name |\n|---|\n" + "\n".join(f"| {row} |" for row in rows)
    cells = [new_markdown_cell(f"# Title\n\n## Part\n\n{table}"), new_code_cell("\n".join(rows))]
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    page = open_page()
    slide_count = write_deck(page, Lesson("Class 9", "Goals.", [tmp_path / "mine.ipynb"]), tmp_path / "deck.html")
    assert page.locator("td").all_inner_texts() == rows == " ".join(page.locator("pre").all_inner_texts()).split()
    assert not page.locator("section").evaluate_all(FIND_CLIPPED)

    page = open_page(800)
    page.goto((tmp_path / "deck.html").as_uri())
    for key, number in ("ArrowLeft", 1), ("ArrowRight", 2), ("End", slide_count), ("Space", slide_count):
        page.keyboard.press(key)
        assert page.locator("section:visible footer").inner_text().endswith(f"{number} / {slide_count}")
    assert page.locator("section:visible").bounding_box()["width"] == pytest.approx(800) and not page.errors
