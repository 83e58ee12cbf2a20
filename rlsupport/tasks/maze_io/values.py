"""From cells to costs, where commas, points and signs are unambiguous."""

import re

import numpy as np

from rlsupport._utils.arrays import FloatArray
from rlsupport.tasks.costs import COLOURS
from rlsupport.tasks.grid import format_position
from rlsupport.tasks.maze_io.form import Rows

GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,250 may be 1250 or 1.25


def parse_costs(rows: Rows, lines: list[str], margin: int) -> FloatArray:
    """Return the rows' absolute costs. Refuses thousands separators, mixed signs, and a row or column of totals."""
    for i in rows:
        for between, inside in (r"\d, +\d", r"\d,\d{3}\b|, +\d+,\d+, "), (r"\S\t+\S", r"\d \d{3}\b"):
            if re.search(between, lines[i]) and re.search(inside, lines[i]):
                raise ValueError(f"row {i + 1}: commas or spaces seem to stand both between cells and inside numbers")
    cells = {format_position(i, j): cell.lower() for i, row in rows.items() for j, cell in enumerate(row, margin)}
    ungrouped = "".join(cell for cell in cells.values() if not GROUPED.fullmatch(cell))
    decimal_marks = [mark for mark in ".," if mark in ungrouped] or ["."]
    costs: list[float] = []
    signs: dict[int, str] = {}  # the first position of a number with each sign
    for position, cell in cells.items():
        if GROUPED.fullmatch(cell) and cell[-4] not in decimal_marks:
            raise ValueError(f"{position}: {cell!r} may mark thousands; write {cell[:-4]}{cell[-3:]} or {cell}0")
        costs.append(COLOURS[cell] if cell in COLOURS else float(cell.replace(",", ".")))
        signs.setdefault(0 if cell in COLOURS else (costs[-1] > 0) - (costs[-1] < 0), position)
    if 1 in signs and -1 in signs:
        raise ValueError(f"mixed signs: {signs[1]} is positive and {signs[-1]} is negative")
    table = np.abs(costs).reshape(len(rows), -1)
    for name, vectors in ("row", table), ("column", table.T):
        is_sum = np.allclose(vectors[-1], vectors[:-1].sum(axis=0), atol=0)
        if is_sum and np.sum(np.count_nonzero(vectors[:-1], axis=0) > 1) > 2:  # fewer sums could be a coincidence
            raise ValueError(f"the last {name} is ambiguous: if it is totals, save without them; "
                             "if it is costs, pass the table to rl.CostMaze")  # fmt: skip
    return table
