"""Detecting the kind of cell that a file holds, and the separator between its cells."""

import csv
import re
from statistics import mode
from typing import NamedTuple

from rlsupport.tasks.costs import COLOURS

COST = re.compile("|".join(COLOURS) + r"|[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
SYMBOL = re.compile(r"[.#sg1-9]", re.IGNORECASE)
WORD = re.compile(r'[^\s,;"|]+')
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d/\d\d?/\d|\d-[A-Z][a-z]{2}\b")
PACKED = ""  # the separator when each character is a cell
type Rows = dict[int, list[str]]  # 0-based line number: the cells on that line


class Form(NamedTuple):
    """How a file writes its cells."""

    kind: re.Pattern[str]  # COST or SYMBOL
    separator: str
    width: int  # the most common number of cells on a line
    filled_width: int  # the same, without blank cells such as a margin


def split_cells(line: str, separator: str) -> list[str]:
    """Return a line's cells, without trailing blank ones."""
    if separator == PACKED:
        return list(line.strip().strip(' \t,;"'))
    line = " ".join(line.split()) if separator == " " else line
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def detect_form(lines: list[str]) -> Form:
    """Return the form that leaves the fewest characters unparsed. In a tie costs win, and then the most cells."""
    # One letter that belongs to no cell may be a typing error. Two different ones suggest a title.
    letters = [set(re.findall(r"[^\W\dsg]", COST.sub("", DATE.sub("date", line).lower()))) for line in lines]
    lines = [line for line, foreign in zip(lines, letters) if len(foreign) < 2] or lines

    def rank_form(candidate: tuple[re.Pattern[str], str]) -> tuple[int, bool, int]:
        kind, separator = candidate
        cells = [cell for line in lines for cell in split_cells(line[:1000], separator)]
        return sum(len(cell) for cell in cells if not kind.fullmatch(cell)), kind is SYMBOL, -len(cells)

    candidates = [(kind, separator) for kind in (COST, SYMBOL) for separator in (PACKED, ",", ";", "\t", " ", "|")]
    # 5 over 12 is a column of numbers, but 116 over 138 is a grid of digits, and so is anything with a row like 012.
    if any(re.fullmatch(r"\W*\d\W*", line) for line in lines) and not any(re.match(r"\W*0\d", line) for line in lines):
        candidates.remove((COST, PACKED))
    kind, separator = min(candidates, key=rank_form)
    rows = [split_cells(line, separator) for line in reversed(lines)]
    return Form(kind, separator, mode(map(len, rows)), mode(sum(bool(cell.strip()) for cell in row) for row in rows))
