"""The settings of paper B's experiment."""

from dataclasses import dataclass, fields
from typing import Union, get_args, get_origin

from rlsupport._utils.validation import Count, Finite, Index, NonNegative, Positive, Probability, Rate, check_values
lazy from rlsupport.tasks.costs import CostMaze

METHODS = ("Q-learning", "4 sources", "10 sources", "k-means")

type Maze = CostMaze  # evaluated on first use, so that `rlsupport figure --help` does not import Numba


@dataclass(frozen=True, kw_only=True)
class TransferExperiment:
    """Paper B's experiment: Q-learning from scratch, and transfer from three dictionaries.

    The defaults are the paper's values, or our reading where it gives none.

    Parameters
    ----------
    maze : CostMaze or None, default=None
        The target of every run, whose rearrangements are the sources.
        With None, every source and every target is a random 30 x 30 maze of five colours.
    methods : tuple of str, default=("Q-learning", "4 sources", "10 sources", "k-means")
        The methods to run.
    run_count : int, default=5
        The number of runs of each method.
    first_seed : int, default=0
        The seed of the first run; the others follow consecutively.
    group_size : int, default=5
        The number of consecutive runs that share their source mazes.
        Groups are independent, and the runs within a group are not.
    episodes : int, default=100
        The number of episodes in a run.
    lam : float, default=3.0
        Lambda in eq. B3, for atoms of unit length.
    positive : bool, default=False
        Forbid negative weights in the sparse code.
    padding : float, default=-10.0
        The value of a patch beyond the edge: -10 is black and 0 is white.
    centred : bool, default=False
        Subtract each patch's mean from it.
    divide_weights : bool, default=True
        Divide the weights by their sum in step 3.
    overwrite : bool, default=True
        Transfer Q at every visit to a cell, not only at the first.
    alpha : float, default=0.1
        The learning rate on the target.
    epsilon : float, default=0.1
        The probability of a random move on the target.
    gamma : float or None, default=None
        The discount, if not the maze's own (0.99 on the paper's mazes).
    goal_reward : float or None, default=None
        The reward at the goal, if not the maze's own (100 on the paper's mazes).
    source_episodes : int or None, default=None
        Train each source for this many episodes, instead of solving it exactly.
        The sources use the default `QLearning` with `gamma`.
    smooth : float, default=0.0
        The blur, in cells, that gathers a random maze's colours into regions.
    extra_white : float, default=0.0
        The probability that a cell of a random maze is repainted white.
    cell : tuple of int or None, default=None
        The row and column that Fig. B1 shows, if not the centre.
    """

    maze: Maze | None = None
    methods: tuple[str, ...] = METHODS
    run_count: Count = 5
    first_seed: Index = 0
    group_size: Count = 5
    episodes: Count = 100
    lam: Positive = 3.0
    positive: bool = False
    padding: Finite = -10.0
    centred: bool = False
    divide_weights: bool = True
    overwrite: bool = True
    alpha: Rate = 0.1
    epsilon: Probability = 0.1
    gamma: Probability | None = None
    goal_reward: Finite | None = None
    source_episodes: Count | None = None
    smooth: NonNegative = 0.0
    extra_white: Probability = 0.0
    cell: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, is_optional = getattr(self, setting.name), get_origin(setting.type) is Union
            if value is not None or not is_optional:
                check_values(get_args(setting.type)[0] if is_optional else setting.type, **{setting.name: value})
        if not isinstance(self.maze, CostMaze | None):
            raise ValueError(f"maze must be a CostMaze (a table of costs or colours), got {type(self.maze).__name__}")
        if self.maze is not None and (self.smooth or self.extra_white):
            raise ValueError("smooth and extra_white apply to random mazes, so they must be 0 when maze is given")
        if not (isinstance(self.methods, tuple | list) and self.methods and all(m in METHODS for m in self.methods)):
            raise ValueError(f"methods must be a tuple with one or more of {METHODS}, got {self.methods!r}")
        height, width = (30, 30) if self.maze is None else self.maze.shape
        match self.cell:
            case None:
                pass
            case (row, column) if row in range(height) and column in range(width):
                vars(self).update(cell=(int(row), int(column)))
            case _:
                raise ValueError(f"cell must be a (row, column) pair below ({height}, {width}), got {self.cell!r}")
        vars(self).update(methods=tuple(method for method in METHODS if method in self.methods))
