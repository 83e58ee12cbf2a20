"""Tables of results for the screen, LaTeX and spreadsheets. They look the same on every machine."""

import re
from collections.abc import Hashable, Mapping
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlsupport.study.effects import Effect
from rlsupport.study.intervals import ADVICE, Interval, format_number
from rlsupport.study.latex import format_latex_table


class Table:
    """A table of results, displayed whole and rounded.

    Parameters
    ----------
    rows : dict
        ``rows[row name][column name]`` is an effect, a number or text. A row that is a single value, as in
        ``{name: effect}``, fills the column "value". A tuple names a row by several labels.
    title : str, default=""
        A heading, and notes on any further lines.
    record : dict, default=None
        Stored in the metadata of the table's output in a notebook.
    """

    kind = "verdict"  # the key of `record` in the output's metadata

    def __init__(self, rows: Mapping[Any, object], title: str = "", record: Mapping[str, Any] | None = None) -> None:
        if not isinstance(rows, Mapping):
            raise ValueError(f"rows must be a dict, such as frame.to_dict('index'), got a {type(rows).__name__}")
        self.rows = {
            name: row if isinstance(row, Mapping | pd.Series) else {"value": row} for name, row in rows.items()
        }
        self.title, self.record = title, record or {}

    def frame(self) -> pd.DataFrame:
        """Return the unrounded numbers.

        Returns
        -------
        DataFrame
            An effect in the column "x" fills the columns "x", "x low" and "x high".
        """
        rows = [
            {k: v for name, value in row.items() for k, v in _split_cell(name, value)} for row in self.rows.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(list(self.rows)))

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """Format `frame` as CSV. Text that a spreadsheet would evaluate gets a leading apostrophe.

        Parameters
        ----------
        path : path-like, default=None
            A file to write as well, in UTF-8.

        Returns
        -------
        str
            The CSV text.
        """
        return _write_text(path, format_csv(self.frame(), index=True))

    def to_latex(self, path: str | PathLike[str] | None = None) -> str:
        """Format the table as it is displayed, title and intervals included, as a LaTeX ``table`` environment.

        It needs no package. A character that pdfLaTeX lacks, such as a kanji, is set as its code point by pdfLaTeX,
        and as itself by XeLaTeX and LuaLaTeX.

        Parameters
        ----------
        path : path-like, default=None
            A file to write as well, in UTF-8.

        Returns
        -------
        str
            The LaTeX source.
        """
        return _write_text(path, format_latex_table(*self._format_text()))

    def _format_text(self) -> tuple[str, pd.DataFrame]:
        """Return the displayed title and cells. The advice on withheld intervals appears once, in the title."""
        rows = [{str(name): _format_cell(value) for name, value in row.items()} for row in self.rows.values()]
        names = [", ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in self.rows]
        cells = pd.DataFrame(rows, index=names, dtype=object).fillna("")
        short_cells = cells.map(lambda text: text.removesuffix(f" {ADVICE}"))
        return self.title if (short_cells == cells).all(axis=None) else f"{self.title}\n{ADVICE}", short_cells

    def __repr__(self) -> str:
        title, cells = self._format_text()
        return f"{title}\n{cells.to_string() if self.rows else ''}".strip("\n")

    def _repr_html_(self) -> tuple[str, dict[str, Any]]:
        title, cells = self._format_text()
        heading, *notes = escape(title).split("\n")
        html = "<p>" + "<br>".join([f"<strong>{heading}</strong>"] * bool(heading) + notes) + "</p>\n" if title else ""
        # These classes stop MathJax from typesetting text between two dollar signs.
        html = f'<div class="tex2jax_ignore mathjax_ignore">{html}{cells.to_html(border=0) if self.rows else ""}</div>'
        return html, {self.kind: self.record} if self.record else {}


def format_csv(frame: pd.DataFrame, index: bool = False) -> str:
    """Format a DataFrame as CSV, with an apostrophe before any text that a spreadsheet would evaluate as a formula."""
    quoted = frame.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(_quote_formula))
    quoted = quoted.rename(index=_quote_formula, columns=_quote_formula).rename_axis(index=_quote_formula)
    return quoted.to_csv(index=index, lineterminator="\n")


def _quote_formula(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and re.match(r"[\t\r]|\s*[-+=@]", value) else value


def _split_cell(name: Hashable, value: object) -> list[tuple[str, object]]:
    if isinstance(value, Effect | Interval):
        return [(str(name), value.estimate), (f"{name} low", value.low), (f"{name} high", value.high)]
    return [(str(name), np.nan if isinstance(value, str) and not value else value)]


def _format_cell(value: object) -> str:
    return format_number(float(value), float(value)) if isinstance(value, float | np.floating) else str(value)


def _write_text(path: str | PathLike[str] | None, text: str) -> str:
    if path is not None:
        Path(path).write_text(text, encoding="utf-8")
    return text
