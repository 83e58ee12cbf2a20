"""`make handouts`: print notebooks to A4 PDFs, with exercises as stubs and no plotting code, checks or solutions."""

import argparse
from html import escape
from pathlib import Path

from playwright.sync_api import Page

from rlsupport.course import find_notebook, list_notebooks
from tools.publishing.rendering import ROOT, launch_browser, render_notebook, typeset_page

FOOTER = '<div style="margin: auto; font: 8pt sans-serif">{title}, page <span class="pageNumber"></span></div>'


def write_handout(page: Page, notebook_path: Path, output_directory: Path) -> Path:
    """Lay the notebook out in a new `page`, and return the path of its PDF."""
    blocks = render_notebook(notebook_path)
    title = next((block.get_text() for block in blocks if block.name == "h1"), notebook_path.stem)
    typeset_page(page, title, "".join(map(str, blocks)), "handout.css")
    page.evaluate("document.querySelectorAll('main > *').forEach(fitWidth)")
    pdf_path = output_directory / f"{notebook_path.stem}.pdf"
    page.pdf(
        path=pdf_path,
        prefer_css_page_size=True,
        print_background=True,
        display_header_footer=True,
        header_template="<span></span>",
        footer_template=FOOTER.format(title=escape(title)),
        tagged=True,
        outline=True,
    )
    return pdf_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NOTEBOOK", help="a number, a name or a file (default: all)")
    parser.add_argument("--out", type=Path, default=ROOT / "build/handouts", metavar="DIR")
    arguments = parser.parse_args()
    try:
        paths = [find_notebook(name) for name in arguments.names] or list_notebooks()
        if len({path.stem for path in paths}) < len(paths):
            raise ValueError("two of the notebooks have the same file name; give each its own --out")
        with launch_browser() as browser:
            for path in paths:
                with browser.new_page(offline=True) as page:
                    print(f"Wrote {write_handout(page, path, arguments.out)}", flush=True)
    except (ValueError, OSError) as error:
        parser.exit(1, f"handouts: {error}\n")


if __name__ == "__main__":
    main()
