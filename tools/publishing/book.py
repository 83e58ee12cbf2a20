"""`make book`: build the HTML book in build/book with Sphinx. docs/conf.py has the configuration."""

import shutil
import sys
from pathlib import Path

from sphinx.cmd.build import build_main

ROOT = Path(__file__).parents[2]


def build_book(output_directory: Path) -> int:
    """Replace `output_directory` with the book, and return Sphinx's exit status. A warning is a failure."""
    shutil.rmtree(output_directory, ignore_errors=True)
    paths = ["-c", ROOT / "docs", "-d", ROOT / "build/doctrees", ROOT, output_directory]
    status = build_main(["--quiet", "--fail-on-warning", "--fresh-env", *map(str, paths)])
    if (output_directory / "README.html").exists():
        shutil.copy(output_directory / "README.html", output_directory / "index.html")
    return status


if __name__ == "__main__":
    sys.exit(build_book(ROOT / "build/book"))
