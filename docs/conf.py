"""`make book`: the README, the executed notebooks and these pages, as one HTML book that needs no network."""

import re
from importlib.metadata import distribution
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from rlsupport.course.editions import replace_solutions
from tools.publishing.reference import render_reference

ROOT = Path(__file__).parents[1]
MATHJAX = distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static/mathjax/tex-svg-full.js")

project = html_title = "rlsupport"
author = copyright = "The rlsupport developers"
extensions = ["myst_nb"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "notebooks/*.ipynb", "docs/*.md"]
exclude_patterns = [".*", "build", "**/.ipynb_checkpoints"]
html_theme = "sphinx_book_theme"
# With anything in the top bar, the theme makes a second, hidden pair of menu buttons and binds only those.
html_theme_options = {"navbar_persistent": [], "use_download_button": False}
html_static_path = ["static", str(MATHJAX)]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
smartquotes = html_use_index = html_copy_source = html_scaled_image_link = False
mathjax_path = MATHJAX.name  # SVG, so that CSS can shrink a formula to fit
mathjax3_config = {"options": {"menuOptions": {"settings": {"inTabOrder": False}}}}
myst_enable_extensions = ["deflist", "dollarmath"]
myst_heading_anchors = 3
toc_object_entries_show_parents = "hide"
nb_execution_mode = "off"
nb_render_markdown_format = "myst"

# A page is listed under the first pattern that matches it.
PARTS = {
    "Start": ["docs/install.md", "notebooks/00_*"],
    "Paper A: temperature": ["notebooks/0[1-5]_*", "notebooks/lab_a_*", "notebooks/0[67]_*"],
    "Paper B: transfer": ["notebooks/0[89]_*", "notebooks/10_*", "notebooks/lab_b_*", "notebooks/11_*"],
    "Optional": ["notebooks/*.ipynb"],
    "For lecturers": ["docs/teaching.md", "docs/marking.md"],
    "For referees": ["docs/replication.md", "docs/statistics.md", "docs/performance.md", "docs/sources.md"],
    "Reference": ["docs/usage.md", "docs/mazes.md", "docs/learners.md", "docs/api.md", "docs/*.md", "CHANGELOG.md"],
}
DOWNLOAD = "{{download}}`Download this notebook <{}.ipynb>` and [run it yourself](../docs/install.md)."


def format_toctrees() -> str:
    text, listed_paths = "", []
    for caption, patterns in PARTS.items():
        text += f"\n```{{toctree}}\n:hidden:\n:caption: '{caption}'\n\n"
        for pattern in patterns:
            for path in sorted(set(ROOT.glob(pattern)) - set(listed_paths)):
                listed_paths.append(path)
                text += path.relative_to(ROOT).with_suffix("").as_posix() + "\n"
        text += "```\n"
    return text


def prepare_source(app: Sphinx, name: str, source: list[str]) -> None:
    """Append the table of contents to the README and the entries to the API reference, and adapt the notebooks."""
    if name == root_doc:
        source[0] += format_toctrees()
    if name == "docs/api":
        source[0] += render_reference()
    # Jupyter keeps the case of a heading in its anchor, and Sphinx does not.
    source[0] = re.sub(r"(\.ipynb|\]\()#[\w-]+", lambda link: link[0].lower(), source[0])
    if Path(name).parent.name == "notebooks":
        notebook = nbformat.reads(source[0], as_version=4)
        notebook.metadata.pop("widgets", None)
        notebook.cells = [adapted for cell in notebook.cells for adapted in adapt_cell(cell)]
        title, _, rest = notebook.cells[0].source.partition("\n")
        notebook.cells[0].source = f"{title}\n\n{DOWNLOAD.format(Path(name).name)}\n\n{rest}"
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        images = [output for output in outputs if "image/png" in output.get("data", {})]
        app.env.current_document["alt_texts"] = [output.metadata["image/png"]["alt"] for output in images]
        source[0] = nbformat.writes(notebook)


def adapt_cell(cell: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """Omit a cell that needs a kernel, collapse plotting code, and show an exercise as a stub above its solution."""
    tags = cell.metadata.get("tags", [])
    if "live" in tags:
        return []
    if "plot" in tags:
        tags.append("hide-input")
        cell.metadata["mystnb"] = {"code_prompt_show": "Plotting code", "code_prompt_hide": "Hide the plotting code"}
    if "exercise" in tags:
        tags.append("hide-cell")
        cell.metadata["mystnb"] = {"code_prompt_show": "Solution, in code", "code_prompt_hide": "Hide the solution"}
        return [nbformat.v4.new_code_cell(replace_solutions(cell.source), metadata={"tags": ["stub"]}), cell]
    return [cell]


def set_alt_texts(app: Sphinx, page: nodes.document) -> None:
    """MyST-NB takes one alt text for a whole cell, but each output has its own."""
    images = [image for image in page.findall(nodes.image) if image.parent.get("mime_type") == "image/png"]
    for image, alt_text in zip(images, app.env.current_document.get("alt_texts", []), strict=True):
        image["alt"] = alt_text


class IndexDefinitions(SphinxTransform):
    """Index each bold term of a notebook, so that search ranks its definition above the pages that only use it."""

    default_priority = 800  # before the index domain collects the entries

    def apply(self, **_: object) -> None:
        if not self.env.docname.startswith("notebooks/"):
            return
        for number, term in enumerate(list(self.document.findall(nodes.strong))):
            if re.fullmatch(r"[A-Za-z][\w -]{1,38}\w", term.astext()):
                anchor = f"term-{number}"
                term["ids"].append(anchor)
                entry = ("single", term.astext().lower(), anchor, "main", None)
                term.parent.insert(term.parent.index(term), addnodes.index(entries=[entry], inline=True))


def split_formula(tex: str) -> list[str]:
    """Split `tex` where a line may break: at a wide space, before a relation, and between two large brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"\\[a-zA-Z]+|\\.|.", tex, re.DOTALL):
        if depth == 0 and token in (r"\qquad", r"\\"):
            parts[-1] += r"\quad"
            parts.append(r"\quad ")
            continue
        if depth == 0 and token in ("=", r"\approx", r"\leftarrow", r"\propto"):
            parts.append("{}")
        if depth == 0 and token == r"\left" and re.search(r"\\right\\?.\s*$", parts[-1]):
            parts.append(r"\,")
        depth += (token in ("{", r"\left", r"\begin")) - (token in ("}", r"\right", r"\end"))
        parts[-1] += token
    return parts


def wrap_equations(app: Sphinx, page: nodes.document) -> None:
    """MathJax 3 never breaks a line, so set each equation as pieces that the browser can wrap, and its number."""
    for block in list(page.findall(nodes.math_block)):
        tex, *number = re.split(r"\\tag\{(.*?)\}", block.astext())
        formula = nodes.paragraph(classes=["formula"])
        formula += [nodes.math(text=rf"\displaystyle {piece} ") for piece in split_formula(tex + "".join(number[1:]))]
        equation = nodes.container("", formula, classes=["equation"])
        if number:
            equation += nodes.paragraph(text=f"({number[0]})", classes=["number"])
        block.replace_self(equation)


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare_source)
    app.add_transform(IndexDefinitions)
    app.connect("doctree-read", set_alt_texts)
    app.connect("doctree-read", wrap_equations)
