"""`make slides`: build an HTML and a PDF deck for each class of docs/teaching.md, from the notebooks that it lists."""

import argparse
import re
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page

from rlsupport.course import find_notebook
from tools.publishing.rendering import ROOT, STATIC, launch_browser, render_markdown, render_notebook, typeset_page

GUIDE = ROOT / "docs/teaching.md"


class Lesson(NamedTuple):
    """One class of the teaching guide."""

    title: str
    objectives: str
    notebook_paths: list[Path]


def read_lessons() -> dict[str, Lesson]:
    """Map each class's number to its section of the guide. The notebooks are the second column of its timetable."""
    lessons = {}
    guide = GUIDE.read_text(encoding="utf-8")
    for title, number, section in re.findall(r"^## (Class (\d+)[^\n]*)\n+(.*?)(?=^## |\Z)", guide, re.M | re.S):
        names = dict.fromkeys(re.findall(r"^\| \d+ \| (\w+) \|", section, re.M))
        lessons[number] = Lesson(title, section.split("\n\n")[0], [find_notebook(name) for name in names])
    return lessons


def write_deck(page: Page, lesson: Lesson, html_path: Path) -> int:
    """Lay the lesson out in a new `page`, write `html_path` and a PDF beside it, and return the number of slides."""
    body = render_markdown(f"# {lesson.title}\n\n{lesson.objectives}", GUIDE)
    for path in lesson.notebook_paths:
        blocks = takewhile(
            lambda block: not (block.name == "h2" and block.get_text().startswith("Sources")),
            render_notebook(path, for_slides=True),
        )
        body += "".join(map(str, blocks))
    typeset_page(page, lesson.title, body, "slides.css")
    page.add_script_tag(path=STATIC / "paginate.js")
    slide_count = page.evaluate("paginate()")
    page.evaluate("document.querySelectorAll('script').forEach(script => script.remove())")
    page.pdf(path=html_path.with_suffix(".pdf"), prefer_css_page_size=True, print_background=True, tagged=True)
    navigation = f"<script>{(STATIC / 'navigation.js').read_text(encoding='utf-8')}</script>"
    html_path.write_text(page.content().replace("</body>", f"{navigation}</body>"), encoding="utf-8")
    return slide_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    lessons = read_lessons()
    parser.add_argument("numbers", nargs="*", choices=lessons, metavar="CLASS", help="a class's number (default: all)")
    parser.add_argument("--out", type=Path, default=ROOT / "build/slides", metavar="DIR")
    arguments = parser.parse_args()
    try:
        with launch_browser() as browser:
            for number in arguments.numbers or lessons:
                html_path = arguments.out / f"class_{number}.html"
                with browser.new_page(offline=True) as page:
                    slide_count = write_deck(page, lessons[number], html_path)
                print(f"Wrote {html_path} and its PDF: {slide_count} slides", flush=True)
    except (ValueError, OSError) as error:
        parser.exit(1, f"slides: {error}\n")


if __name__ == "__main__":
    main()
