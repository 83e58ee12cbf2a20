"""The settings of paper A's experiment."""

from dataclasses import dataclass, field, fields
from typing import Literal

lazy import numpy as np

from rlsupport._utils.validation import Count, Index, NonNegative, Positive, Probability, check_values
lazy from rlsupport.tasks.maze_io.reader import EXAMPLES, read_maze
lazy from rlsupport.tasks.waypoints import WaypointMaze

PAPER_STEPS = 400_000  # the only run length that the paper gives, for its Fig. 4

type Maze = WaypointMaze  # evaluated on first use, so that `rlsupport figure --help` does not import Numba


@dataclass(frozen=True, kw_only=True)
class TemperatureExperiment:
    """Paper A's experiment: Profit Sharing without (PS) and with (PS+TL) temperature learning.

    The defaults are the paper's values, or our reading where it gives none.

    Parameters
    ----------
    maze : WaypointMaze, default=the example open.txt
        The maze of the two-waypoint task.
        The one-waypoint task is the same maze with only its first waypoint.
    decays : tuple of float, default=(0.7, 0.9, 1.0)
        The values of R in eq. A11.
        Fig. A4 uses the largest.
    run_count : int, default=20
        The number of runs of each method.
    first_seed : int, default=0
        The seed of the first run; the others follow consecutively.
    steps : int or tuple of int, default=(400_000, 1_600_000)
        The run length: one for all figures, or one for A2 and A4 and then one for A3.
        The first applies to the one-waypoint task, and the second to the two-waypoint task.
    temperature : float, default=0.3
        The initial temperature of every cell.
    reward : float, default=0.1
        f_0, the credit of an episode's last step.
    batch : int, default=5
        M, the number of episodes between temperature updates.
    block : int, default=50
        The number of episodes between Profit Sharing updates.
    initial_spread : float, default=0.0
        The upper bound of the uniform distribution of the initial q.
    floor : float, default=0.01
        The lower bound on a learned temperature.
    gate : {"stops", "skips", "off"}, default="stops"
        Whether eq. A11's condition stops the credit, skips one step, or is off.
    credit : {"every visit", "first visit", "last exit"}, default="every visit"
        The visits that earn credit: 'every visit', 'first visit' or 'last exit'.
    keep_counts : bool, default=False
        Estimate eqs. A8 and A9 from all episodes so far, not from the last batch.
    keep_best : bool, default=False
        Reward the shortest success so far, not the shortest of the last block.
    guard : {"minimal", "standard", "strict"}, default="standard"
        Skip a cell whose eq. A10 denominator is below 1e-60 (minimal), 1e-12 (standard) or 1e-3 (strict).
    mask_walls : bool, default=False
        Make moves into a wall or off the grid unavailable, so that they use no step.
    count_failed_steps : bool, default=False
        Include the steps of failed episodes in the steps to success.
    """

    maze: Maze = field(default_factory=lambda: read_maze(EXAMPLES / "open.txt"))  # type: ignore[assignment]
    decays: tuple[float, ...] = (0.7, 0.9, 1.0)
    run_count: Count = 20
    first_seed: Index = 0
    steps: int | tuple[int, ...] = (PAPER_STEPS, 4 * PAPER_STEPS)
    temperature: Positive = 0.3
    reward: Positive = 0.1
    batch: Count = 5
    block: Count = 50
    initial_spread: NonNegative = 0.0
    floor: Positive = 0.01
    gate: Literal["stops", "skips", "off"] = "stops"
    credit: Literal["every visit", "first visit", "last exit"] = "every visit"
    keep_counts: bool = False
    keep_best: bool = False
    guard: Literal["minimal", "standard", "strict"] = "standard"
    mask_walls: bool = False
    count_failed_steps: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.maze, WaypointMaze):
            raise ValueError(
                f"maze must be a WaypointMaze (a grid of S, G and waypoints, as rl.read_maze returns), "
                f"got {type(self.maze).__name__}"
            )
        for setting in fields(self)[1:]:
            if setting.name not in ("decays", "steps"):
                check_values(setting.type, **{setting.name: getattr(self, setting.name)})
        decays, lengths = _check_tuple("decays", self.decays, Probability), _check_tuple("steps", self.steps, Count)
        if len(set(decays)) < len(decays):
            raise ValueError(f"decays must be distinct, got {decays}")
        if len(lengths) > 2:
            raise ValueError(f"steps must be one or two run lengths, got {lengths}")
        if self.floor > self.temperature:
            raise ValueError(f"floor ({self.floor}) must not exceed temperature ({self.temperature})")
        vars(self).update(decays=tuple(map(float, decays)), steps=lengths if len(lengths) == 2 else lengths[0])

    @property
    def seeds(self) -> range:
        """The seeds of the runs.

        Returns
        -------
        range
            `run_count` consecutive seeds from `first_seed`.
        """
        return range(self.first_seed, self.first_seed + self.run_count)

    def get_steps(self, task: str) -> int:
        """Return the run length of a task.

        Parameters
        ----------
        task : {"1wp", "2wp"}
            The one-waypoint or the two-waypoint task.

        Returns
        -------
        int
            The number of steps in each run.
        """
        return self.steps[("1wp", "2wp").index(task)] if isinstance(self.steps, tuple) else self.steps


def _check_tuple(name: str, values: object, kind: object) -> tuple:
    """Return one value or a non-empty sequence of values as a tuple, after checking each against `kind`."""
    items = tuple(np.ravel(np.array(values, dtype=object)).tolist())
    for item in items or [values]:
        check_values(kind, **{name: item})
    return items
