"""From a text file or a workbook to plain text."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import ZipFile

from bs4.dammit import UnicodeDammit
lazy from openpyxl import load_workbook

from rlsupport.tasks.grid import MAX_CELLS, format_position
from rlsupport.tasks.maze_io.form import WORD

MAX_BYTES = 40 * MAX_CELLS
TOO_LARGE = f"the file is too large; the limit is {MAX_CELLS:,} cells and {MAX_BYTES // 10**6} MB"
LOOKALIKES = str.maketrans("\u2212\u2013\u3001\uf8f0", "--, ", "\ufeff\u200b")  # minus, dash, comma and hard space


def read_text(path: str | Path) -> tuple[str, bool]:
    """Return the file's text with normalized characters and line endings, and whether it is a workbook."""
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1) or b"\n"
    if is_workbook := data.startswith(b"PK\3\4") and len(data) <= MAX_BYTES:
        text = "".join(_format_sheet(data))
    else:
        text = UnicodeDammit(data, user_encodings=["utf-8", "cp932", "cp1252", "latin-1"]).unicode_markup or ""
    text = normalize("NFKC", text).translate(LOOKALIKES)
    if len(data) > MAX_BYTES or len(WORD.findall(text)) > 4 * MAX_CELLS:
        raise ValueError(TOO_LARGE)
    return "" if "\0" in text else "\n".join(text.splitlines()), is_workbook


def _format_sheet(data: bytes) -> Iterator[str]:
    """Yield the lines of the active sheet, with a tab after each cell."""
    size = 0
    for i, (typed_row, saved_row) in enumerate(zip(_read_rows(data, False), _read_rows(data, True))):
        for j, (typed, saved) in enumerate(zip(typed_row, saved_row)):
            if typed.data_type == "f" and saved.value is None and saved.data_type != "str":  # "str": it gave ""
                raise ValueError(f"{format_position(i, j)}: a formula has no saved value; open and save it in Excel")
        line = "\t".join("" if cell.value is None else " ".join(str(cell.value).split()) for cell in saved_row)
        if (size := size + len(line) + 2) > MAX_BYTES:
            raise ValueError(TOO_LARGE)
        yield line + "\t\n"


def _read_rows(data: bytes, data_only: bool) -> Iterator[Any]:
    """Yield the active sheet's rows, with their formulas or, if `data_only`, with the values saved for them."""
    try:
        is_too_large = sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > 3 * MAX_BYTES
        sheet = None if is_too_large else load_workbook(BytesIO(data), read_only=True, data_only=data_only).active
        if sheet is not None and hasattr(sheet, "rows"):
            sheet.reset_dimensions()  # a sheet may misstate its size
            return (yield from sheet.rows)
    except Exception:  # a damaged workbook can raise almost any error
        raise ValueError("this is not a valid .xlsx workbook; save it as .xlsx or CSV") from None
    raise ValueError(TOO_LARGE if is_too_large else "a chart sheet was left open; select the maze's sheet and save")
