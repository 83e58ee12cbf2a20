"""Checks that the rows make one whole maze, and only one."""

import re

import numpy as np

from rlsupport.tasks.costs import COLOURS
from rlsupport.tasks.grid import format_position
from rlsupport.tasks.maze_io.borders import has_remark
from rlsupport.tasks.maze_io.form import COST, DATE, PACKED, SYMBOL, Form, Rows

# A pattern in a line that has an invalid cell, and the likely cause.
CAUSES = {
    r'^(?=.*F)[SFHG\s,"]+$': "this looks like a FrozenLake map: use rl.from_gymnasium, or write . for F and # for H",
    DATE.pattern: "the row holds a date: format the cell as a number, and type it again",
    r"[\s,]\.\.\.[\s,]": "NumPy and pandas print ... for omitted cells: save the array with np.savetxt",
}


def check_cells(rows: Rows, lines: list[str], form: Form, margin: int) -> None:
    """Refuse the first cell that is not of the form's kind."""
    for i, j in ((i, j) for i, row in rows.items() for j, cell in enumerate(row) if not form.kind.fullmatch(cell)):
        cell, advice = rows[i][j], [cause for pattern, cause in CAUSES.items() if re.search(pattern, lines[i][:2000])]
        if not advice and has_remark(lines[i], form):
            cell = "".join(rows[i][j:]).strip() if form.separator == PACKED else cell
            advice = ["move a remark to a line of its own, or reword a title that looks like a row"]
        expected = f"a number or one of {', '.join(COLOURS)}" if form.kind is COST else "one of S, G, 1-9, # or ."
        found = repr(cell[:40]) if cell.strip() else "a blank"
        raise ValueError("; ".join([f"{format_position(i, margin + j)}: found {found}, not {expected}", *advice]))


def check_blocks(rows: Rows) -> None:
    """Refuse empty lines among costs that set apart a legend, or several mazes of one size."""
    gaps = np.diff(list(rows))
    blocks = np.split(list(rows), np.flatnonzero(gaps > min(gaps, default=1)) + 1)
    advice = "if so, move it to another file or sheet; if it is part of this maze, close the gap"
    for block in (blocks[-1], blocks[0]) if len(blocks) > 1 else ():
        cells = [cell.lower() for i in block for cell in rows[i]]
        names = [cell for cell in cells if cell in COLOURS]
        if len(set(names)) == len(names) == len(cells) / 2:  # colours, each named once, and as many numbers
            raise ValueError(f"the block from row {block[0] + 1} is set apart and may be a legend: {advice}")
    if len(blocks) > 1 and len(set(map(len, blocks))) == 1 and len(rows) != len(rows[min(rows)]):
        raise ValueError(f"the block from row {blocks[1][0] + 1} is set apart and may be a second maze: {advice}")


def check_rectangle(rows: Rows, lines: list[str], form: Form) -> None:
    """Refuse ragged rows, and a blank row or an indent that may stand for floor in a maze that shows none."""
    top, cells = min(rows), {cell.lower() for row in rows.values() for cell in row}
    has_floor = any(re.fullmatch(r"white|[-+0.,]+", cell) for cell in cells) or (form.kind is COST and len(cells) >= 5)
    is_indented = form.kind is SYMBOL and len({len(lines[i]) - len(lines[i].lstrip(" ")) for i in rows}) > 1
    for i in range(top, max(rows) + 1):
        if i in rows and len(rows[i]) != len(rows[top]):
            counts = f"row {i + 1} has {len(rows[i])} cells, but row {top + 1} has {len(rows[top])}"
            raise ValueError(f"{counts}; none may be blank")
        if not has_floor and (is_indented if i in rows else form.separator.strip(" ") in set(lines[i])):
            raise ValueError(f"row {i + 1}: its blanks may be floor; write floor as . and a free cell as 0")


def check_digits(grid: list[str], form: Form) -> None:
    """Refuse digits that make a maze in two ways. `grid` has the joined cells of each row."""
    text = "\n".join(grid) + "\n"
    if form.kind is SYMBOL and len(grid) > 1 and re.fullmatch(r"(?i)(?=[sg\n]*\d)([sg\d]{2,}\n)+", text):
        raise ValueError("the digits are ambiguous: if they are costs, write S (top left) and G (bottom right) as 0; "
                         "if they are waypoints, put a wall of # along one edge")  # fmt: skip
    if form.separator == PACKED and re.fullmatch(r"([1-9]\d\n){2,}|([1-9]\d\d?0\n){2,}", text):
        raise ValueError(f"the digits are ambiguous: if each line is one cost, write {grid[0]} as {grid[0]}.0; "
                         "if each digit is a cost, put commas between them")  # fmt: skip
