"""Removing row and column labels where they cannot be cells, and refusing them where they may be."""

import re

from rlsupport.tasks.maze_io.form import PACKED, SYMBOL, Form, Rows


def is_numbering(cells: list[str], min_count: int = 2) -> bool:
    """Return whether cells run 0, 1, ... or V1, V2, ... From a start above 1, as in a table's slice, it takes three."""
    labels = [match for cell in cells if (match := re.fullmatch(r"(?i)([a-z]\D*|)(\d{1,9})", cell))]
    if len(labels) != len(cells) or len({label[1] for label in labels}) != 1:
        return False
    first, *_ = numbers = [int(label[2]) for label in labels]
    return len(numbers) >= (min_count if first <= 1 else 3) and numbers == list(range(first, first + len(numbers)))


def remove_labels(rows: Rows, form: Form, margin: int) -> tuple[Rows, int]:
    """Return two or more rows without their size line and labels, and the number of columns to their left."""
    first, *later = rows
    size, width = re.fullmatch(r"(# +)?(\d{1,6}) +(\d{1,6})", " ".join(rows[first])), len(rows[later[0]])
    is_drawn = len(rows[first]) == width and (form.kind is SYMBOL or form.separator == PACKED or len(later) == 1)
    if size and not is_drawn and sorted([int(size[2]), int(size[3])]) == sorted([len(later), width]):
        if not size[1]:
            raise ValueError(f"row {first + 1} is ambiguous: if it is the size, put # and a space before it; "
                             f"if it is costs, write its {size[2]} as {size[2]}.0")  # fmt: skip
        return {i: rows[i] for i in later}, margin
    if _has_both_labels(list(rows.values()), form):
        return {i: rows[i][1:] for i in later}, margin + 1
    # A packed ruler may also stand below the grid, or under a line of its tens.
    for index in dict.fromkeys([first, *later[: form.width > 10], later[-1]] if form.separator == PACKED else [first]):
        others = {i: row for i, row in rows.items() if i != index}
        rows = others if _are_labels(rows[index], others, form, f"row {index + 1}") else rows
    others = {i: row[1:] for i, row in rows.items()}
    has_labels = _are_labels([row[0] for row in rows.values()], others, form, f"column {margin + 1}")
    return others if has_labels else rows, margin + has_labels


def _has_both_labels(grid: list[list[str]], form: Form) -> bool:
    """Return whether there are labels down the side, and along the top beside a corner that is no cell."""
    corner, *top = grid[0]
    may_label_side, may_label_top = (
        (all(cells) and not any(map(form.kind.fullmatch, cells))) or is_numbering(cells, min_count=1)
        for cells in ([row[0] for row in grid[1:]], top)
    )
    if corner and is_numbering(grid[0]):  # R's write.table leaves the corner out
        return may_label_side and len(grid[0]) < len(grid[1])
    return may_label_side and (is_numbering(top) and not form.kind.fullmatch(corner) if corner else may_label_top)


def _are_labels(cells: list[str], others: Rows, form: Form, position: str) -> bool:
    """Return whether one row or column must be labels. Raises ValueError if it only may be."""
    rulers = [[str((start + j) % 10) for j in range(max(len(cells), 3))] for start in (0, 1)]
    other_cells = [cell for row in others.values() for cell in row]
    if not other_cells or not (cells in rulers if form.separator == PACKED else is_numbering(cells)):
        return False
    must_be_labels = not all(map(form.kind.fullmatch, cells)) or (
        form.kind is SYMBOL and bool({*cells} & {*other_cells})
    )
    if must_be_labels or len(other_cells) <= 2:  # labels around two cells are not plausible
        return must_be_labels
    as_costs = f"costs, write its {cells[0]} as {cells[0]}.0" + ", with commas between all cells" * (not form.separator)
    remedy = "waypoints, put a wall of # along that edge" if form.kind is SYMBOL else as_costs
    raise ValueError(f"{position} is ambiguous: if it is labels, save without them; if it is {remedy}")
