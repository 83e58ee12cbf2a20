"""Course support: source listings, exercise checks, and executing and copying the notebooks."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel has the notebooks inside the package directory. A checkout has them beside it.
NOTEBOOKS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def list_notebooks() -> list[Path]:
    """Return the paths of the numbered notebooks, then the labs, then the appendices."""
    patterns = "[0-9][0-9]_*.ipynb", "lab_*.ipynb", "appendix_*.ipynb"
    return [path for pattern in patterns for path in sorted(NOTEBOOKS.glob(pattern))]


def find_notebook(name: str) -> Path:
    """Resolve `name`: a file path, or a course notebook's number, prefix (`lab_a`, `appendix`), stem or file name."""
    if Path(name).is_file():
        return Path(name)
    for path in list_notebooks():
        if name.zfill(2) in (re.sub(r"(\d\d|lab_.|appendix).*", r"\1", path.name), path.stem, path.name):
            return path
    raise ValueError(f"no notebook {name!r}; expected a file, a number such as 06, lab_a, lab_b or appendix")
