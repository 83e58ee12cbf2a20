"""Paper A's maze: pass the waypoints in order, then reach the goal."""

import re
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field

import numpy as np

from rlsupport._utils.arrays import BoolArray, IntArray
from rlsupport._utils.random_streams import Seed, create_generator
from rlsupport._utils.validation import Count, Index, check_values
from rlsupport.tasks.grid import build_moves, check_size, format_position
from rlsupport.tasks.routes import compute_distances
from rlsupport.tasks.task import MAX_CAP, SUCCESS, Task

MARKS = {"S": "start (S)", "G": "goal"} | {digit: f"waypoint {digit}" for digit in "123456789"}


@dataclass(frozen=True)
class WaypointMaze:
    """Paper A's maze: the agent passes the waypoints in order, then reaches the goal.

    Parameters
    ----------
    rows : sequence of str, or str
        A string per row, or one string with a line per row, of `S`, `G`, waypoints `1` to `9`, walls `#` and floor `.`.
    lines : sequence of int, default=None
        Each row's 0-based line in a file, for error messages.

    Attributes
    ----------
    marks : dict of str to int
        The cell of `S`, of each waypoint in order, and of `G`. Cells are numbered row by row.
    """

    rows: Sequence[str]
    lines: InitVar[Sequence[int] | None] = None
    marks: dict[str, int] = field(init=False, repr=False, compare=False)  # S, the waypoints, G: their cells

    def __post_init__(self, lines: Sequence[int] | None) -> None:
        rows = tuple(map(str.strip, self.rows.strip().splitlines()) if isinstance(self.rows, str) else self.rows)
        object.__setattr__(self, "rows", rows)
        if not rows:
            raise ValueError("rows is empty")
        check_size(*self.shape)
        lines, width = lines or range(len(rows)), len(rows[0])
        cells: dict[str, int] = {}
        positions: dict[str, str] = {}
        for i, row in enumerate(rows):
            for match in re.finditer("[^.#]", "".join(row)):
                symbol, position = match[0], format_position(lines[i], match.start())
                if symbol not in MARKS:
                    raise ValueError(f"{position}: unknown symbol {symbol!r}; use S, G, 1-9, # or .")
                if symbol in cells:
                    raise ValueError(f"{position}: a second {MARKS[symbol]}; the first is at {positions[symbol]}")
                cells[symbol], positions[symbol] = i * width + match.start(), position
            if len(row) != width:
                raise ValueError(f"row {lines[i] + 1} has {len(row)} cells, but row {lines[0] + 1} has {width}")
        last = max(filter(str.isdigit, cells), default="0")
        order = ["S", *"123456789"[: int(last)], "G"]
        for symbol in order:
            if symbol not in cells:
                detail = f", though waypoint {last} is at {positions[last]}" if symbol.isdigit() else ""
                raise ValueError(f"the maze has no {MARKS[symbol]}{detail}")
        moves = build_moves(self.walls)
        distances, _ = compute_distances(moves, np.ones(moves.shape), cells["S"])
        for symbol in order:
            if distances[cells[symbol]] == np.inf:
                raise ValueError(f"{positions[symbol]}: the {MARKS[symbol]} cannot be reached")
        object.__setattr__(self, "marks", {symbol: cells[symbol] for symbol in order})

    @classmethod
    def random(cls, seed: Seed, waypoints: int = 2, size: int = 10) -> WaypointMaze:
        """Generate an open square whose start, waypoints and goal are all at least 4 steps apart.

        Parameters
        ----------
        seed : int or tuple of int
            Selects the random stream.
        waypoints : int, default=2
            The number of waypoints, from 0 to 9.
        size : int, default=10
            The height and the width.

        Returns
        -------
        WaypointMaze
            The maze.
        """
        check_values(Index, waypoints=waypoints)
        check_values(Count, size=size)
        check_size(size, size)
        rng, symbols = create_generator(seed, "layout"), ["S", *map(str, range(1, waypoints + 1)), "G"]
        for _ in range(10_000 if waypoints <= 9 else 0):
            positions: IntArray = rng.integers(size, size=(len(symbols), 2))
            if np.abs(positions[:, None] - positions).sum(axis=2)[np.triu_indices(len(symbols), 1)].min() >= 4:
                grid = np.full((size, size), ".")
                grid[tuple(positions.T)] = symbols
                return cls(["".join(row) for row in grid])
        raise ValueError(f"waypoints={waypoints} do not fit in size={size}; use a larger size, and at most 9 waypoints")

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width, in cells."""
        return len(self.rows), len(self.rows[0])

    @property
    def walls(self) -> BoolArray:
        """A boolean array of shape (height, width), true at the walls."""
        return np.array([list(row) for row in self.rows]) == "#"

    def without(self, waypoint: int) -> WaypointMaze:
        """Replace the last waypoint by floor.

        Parameters
        ----------
        waypoint : int
            The number of the last waypoint.

        Returns
        -------
        WaypointMaze
            A new maze.
        """
        if str(waypoint) not in self.marks:
            raise ValueError(f"the maze has no waypoint {waypoint}")
        return WaypointMaze([row.replace(str(waypoint), ".") for row in self.rows])

    def task(self, cap: int | None = None, slip: float = 0.0) -> Task:
        """Build the task. The observation is the cell, and the state is stage * cell count + cell.

        The stage counts the waypoints passed. Entering the goal after all of them has reward 1.

        Parameters
        ----------
        cap : int, default=None
            The most steps in an episode. None means 3 per cell for up to one waypoint, and otherwise 5 per cell and
            waypoint: the paper's 300 and 1,000 on 10 x 10. A long thin maze counts as a square of the same perimeter,
            because a random walk needs that long to cross it.
        slip : float, default=0.0
            The probability that a move is replaced by one of the four at random.

        Returns
        -------
        Task
            A task of shape (height * width, 4). Actions 0 to 3 are up, down, left and right.
        """
        _, *targets = self.marks.values()
        moves = build_moves(self.walls)
        cell_count, waypoint_count = len(moves), len(targets) - 1
        stages = [moves + cell_count * stage for stage in range(len(targets))]
        for stage, waypoint in enumerate(targets[:-1]):
            stages[stage][moves == waypoint] += cell_count
        next_state = np.concatenate(stages)
        goal = cell_count * waypoint_count + targets[-1]
        if cap is None:
            area = max(sum(self.shape) ** 2 // 4, 25)
            cap = min(area * (5 * waypoint_count if waypoint_count > 1 else 3), MAX_CAP)
        states = np.arange(len(next_state))
        return Task(
            next_state=next_state,
            reward=1.0 * (next_state == goal),
            cost=np.zeros(next_state.shape),
            ending=SUCCESS * (states == goal),
            observation=states % cell_count,
            start=self.marks["S"],
            cap=cap,
            picture=self.rows,
        ).slippery(slip)
