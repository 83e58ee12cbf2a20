"""Reading mazes from files as people save them, and refusing ambiguous ones. docs/mazes.md describes the forms."""

import csv
from pathlib import Path

from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.grid import check_size
from rlsupport.tasks.maze_io.borders import find_rows
from rlsupport.tasks.maze_io.checks import check_blocks, check_cells, check_digits, check_rectangle
from rlsupport.tasks.maze_io.form import COST, WORD, detect_form
from rlsupport.tasks.maze_io.labels import remove_labels
from rlsupport.tasks.maze_io.notation import expand_list, normalize_symbols
from rlsupport.tasks.maze_io.text import read_text
from rlsupport.tasks.maze_io.values import parse_costs
from rlsupport.tasks.waypoints import WaypointMaze

EXAMPLES = Path(__file__).parents[2] / "examples"


def read_maze(path: str | Path) -> WaypointMaze | CostMaze:
    """Read a maze from a text, CSV or .xlsx file.

    Parameters
    ----------
    path : str or pathlib.Path
        The file. Its contents, not its extension, decide the format and the kind of maze.

    Returns
    -------
    WaypointMaze or CostMaze
        The maze.

    Raises
    ------
    ValueError
        If the file cannot be read, or is malformed or ambiguous. The message gives the position and the cause.
    """
    try:
        text, is_workbook = read_text(path)
        path = f"{path} (the sheet that was left open)" if is_workbook else path
        return parse_maze(text)
    except (OSError, ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', error)}") from None


def parse_maze(text: str) -> WaypointMaze | CostMaze:
    """Return the maze that `text` describes."""
    list_rows = expand_list(text)
    lines = normalize_symbols(list_rows or text)
    nonblank = {i: line for i, line in enumerate(lines) if WORD.search(line)}
    if not nonblank:
        raise ValueError("the file holds no maze as text, CSV or .xlsx")
    form = detect_form(list(nonblank.values())[-50:])
    rows, margin = find_rows(nonblank, form)
    if len(rows) > 1 and not list_rows:  # a list has no labels
        rows, margin = remove_labels(rows, form, margin)
    check_size(len(rows), form.width - margin)
    check_cells(rows, lines, form, margin)
    if form.kind is COST:  # a second waypoint maze is detected by its second S
        check_blocks(rows)
    check_rectangle(rows, lines, form)
    grid = ["".join(row).upper() for row in rows.values()]
    check_digits(grid, form)
    return CostMaze(parse_costs(rows, lines, margin)) if form.kind is COST else WaypointMaze(grid, list(rows))
