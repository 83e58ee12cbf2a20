"""A progress bar that leaves no output behind, in a terminal or in a saved notebook."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm
lazy from IPython.display import display

from rlsupport._utils.cancellation import current_study


class _CellOutput:
    """A file for tqdm that rewrites one output of the running cell. Unlike a widget, it can be emptied."""

    handle: Any = None

    def write(self, text: str) -> None:
        self.handle = self.handle or display(display_id=True)
        self.handle.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)


def track_progress[T](items: Iterable[T], total: int) -> Iterable[T]:
    """Iterate over `items` with a progress bar, unless TQDM_DISABLE is set or the caller is inside a trial."""
    disabled = bool(os.getenv("TQDM_DISABLE") or current_study.get())
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    options = {"file": _CellOutput(), "delay": 0.5, "ncols": 80, "ascii": False} if in_notebook else {}
    return tqdm(items, total=total, unit="trial", leave=False, disable=disabled, **options)
