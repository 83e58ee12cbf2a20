"""What both kinds of maze share: cells numbered row by row, and four moves."""

import numpy as np

from rlsupport._utils.arrays import BoolArray, IntArray

ACTIONS = ("up", "down", "left", "right")
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
MAX_CELLS = 100_000


def check_size(height: int, width: int) -> None:
    """Raise ValueError if a maze has over MAX_CELLS cells."""
    if height * width > MAX_CELLS:
        raise ValueError(f"the maze has {height:,} x {width:,} cells; the limit is {MAX_CELLS:,} cells")


def build_moves(walls: BoolArray) -> IntArray:
    """Return next_cell[cell, action]. A move into a wall or off the grid stays in its cell."""
    height, width = walls.shape
    cells = np.arange(walls.size)[:, None]
    rows = np.clip(cells // width + MOVES[:, 0], 0, height - 1)
    columns = np.clip(cells % width + MOVES[:, 1], 0, width - 1)
    return np.where(walls[rows, columns], cells, rows * width + columns)


def format_position(row: int, column: int) -> str:
    """Format 0-based indices as an editor shows them, counted from 1."""
    return f"row {row + 1}, column {column + 1}"
