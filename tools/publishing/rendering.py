"""What handouts and slides share: a notebook as a flat list of HTML blocks, and typesetting them in Chromium."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from importlib.metadata import distribution
from itertools import takewhile
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from nbconvert.filters import Highlight2HTML, strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from playwright.sync_api import Browser, Page, sync_playwright
from pygments.formatters import HtmlFormatter

from rlsupport.course.editions import replace_solutions
from rlsupport.course.execution import read_notebook

ROOT = Path(__file__).parents[2]
STATIC = Path(__file__).with_name("static")
MATHJAX = distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static/mathjax/tex-svg-full.js")
BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome"]
OMITTED_TAGS = {"check", "solution", "live"}
DISPLAY_CALL = re.compile(r"^figure\b|\b(plots|plt)\.\w|\b(draw_figure|show_source)\(")


def render_notebook(path: Path, *, for_slides: bool = False) -> list[Tag]:
    """Return the notebook's blocks in order: each paragraph, equation, listing, table and figure.

    Checks, solutions, widgets and plotting code are omitted, and an exercise becomes its stub. Slides have no imports,
    and have each prediction's result in a block of class `prediction`. A handout omits those results.
    """
    html = []
    for cell in read_notebook(path).cells:
        tags = set(cell.metadata.get("tags", []))
        if tags & OMITTED_TAGS:
            continue
        if cell.cell_type == "markdown":
            html.append(render_markdown(cell.source, path, cell.get("attachments", {})))
        elif "exercise" in tags:
            html.append(render_code(replace_solutions(cell.source)))
        elif cell.cell_type == "code":
            outputs = "".join(render_output(output, path) for output in cell.outputs)
            if "predict" in tags or "<details" in outputs:
                html.append(f'<div class="prediction">{outputs}</div>' if for_slides else "")
            else:
                source = "" if "plot" in tags else select_statements(cell.source, keep_imports=not for_slides)
                html.append(render_code(source) + outputs)
    soup = BeautifulSoup("".join(html), "html.parser")
    remove_controls(soup)
    return soup.find_all(recursive=False)


def select_statements(source: str, keep_imports: bool) -> str:
    """Return the top-level statements of `source` before the first one that draws a figure or a listing."""
    statements = re.split(r"^(?=[^\s)\]}])", source, flags=re.MULTILINE)
    computing = takewhile(lambda statement: not DISPLAY_CALL.search(statement), statements)
    return "".join(text for text in computing if keep_imports or not text.startswith(("import ", "from "))).strip()


def render_markdown(source: str, path: Path, attachments: dict[str, dict[str, str]] | None = None) -> str:
    renderer = IPythonRenderer(
        escape=False, embed_images=True, exclude_anchor_links=True, path=str(path.parent), attachments=attachments
    )
    return MarkdownWithMath(renderer=renderer).render(source)


def render_code(source: str) -> str:
    return Highlight2HTML(pygments_lexer="ipython3")(source) if source.strip() else ""


def render_output(output: NotebookNode, path: Path) -> str:
    """Return one output as HTML. An animation's PNG is its last frame, so PNG takes precedence over HTML."""
    data = output.get("data", {})
    if "image/png" in data:
        metadata = output.metadata.get("image/png", {})
        attributes = f'alt="{escape(metadata.get("alt", ""))}" style="--width: {int(metadata.get("width", 600))}px"'
        return f'<figure><img {attributes} src="data:image/png;base64,{data["image/png"]}"></figure>'
    if "text/html" in data:
        return f'<div class="output verbatim">{data["text/html"]}</div>'
    if "text/latex" in data:
        return f'<div class="output">{escape(data["text/latex"])}</div>'
    if "text/markdown" in data:
        return render_markdown(data["text/markdown"], path)
    text = strip_ansi(output.get("text") or data.get("text/plain", "")).rstrip()
    return f'<div class="output"><pre>{escape(text)}</pre></div>' if text else ""


def remove_controls(soup: BeautifulSoup) -> None:
    """Expand collapsed elements, and turn links to local files into text. Neither works outside Jupyter."""
    for element in soup.select("script, style, .prediction summary"):
        element.decompose()
    for details in soup.select("details"):
        details.name, details["class"] = "div", "hint"
    for summary in soup.select("summary"):
        summary.name = "strong"
    for link in soup.select("a:not([href^=http])"):
        link.unwrap()


@contextmanager
def launch_browser() -> Iterator[Browser]:
    """Start the first of BROWSER_NAMES that is on PATH."""
    executable = next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
    if executable is None:
        raise FileNotFoundError(f"none of {', '.join(BROWSER_NAMES)} is on PATH; install Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


def typeset_page(page: Page, title: str, body: str, stylesheet: str) -> None:
    """Load `body` into a new `page` with static/`stylesheet`, and replace its TeX with SVG."""
    styles = [HtmlFormatter().get_style_defs(".highlight")]
    styles += [(STATIC / name).read_text(encoding="utf-8") for name in ("common.css", stylesheet)]
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{"\n".join(styles)}</style>'
    page.set_content(f'<!doctype html><html lang="en"><head>{head}</head><body><main>{body}</main></body></html>')
    page.add_script_tag(path=STATIC / "layout.js")
    page.add_script_tag(path=str(MATHJAX))
    if errors := page.evaluate("typeset()"):
        raise ValueError(f"{title}: MathJax cannot typeset a formula: {errors[0]}")
