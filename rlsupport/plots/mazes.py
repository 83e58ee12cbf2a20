"""Mazes, and overlays on them."""

from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from rlsupport._utils.arrays import FloatArray
from rlsupport.plots.figures import panels
from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.grid import MOVES
from rlsupport.tasks.waypoints import WaypointMaze

Maze = CostMaze | WaypointMaze
WHITE_OUTLINE: Any = [withStroke(linewidth=3, foreground="white")]
ROUTE_OPTIONS: Any = {"color": "black", "linestyle": "-", "linewidth": 1.5, "path_effects": WHITE_OUTLINE}
ARROW_OPTIONS: Any = dict(
    angles="xy", scale_units="xy", scale=1, units="xy", headwidth=4, headlength=3, headaxislength=3
)
# The paper's five costs and colours, in shades that darken with cost so that they are legible in greyscale.
PAPER_COSTS = np.array([0, 2, 3, 5, 10])
COLOURS = [(0, "white"), (0.225, "#b5d4f4"), (0.4, "#66b56e"), (0.625, "#c0392b"), (1, "#111111")]
COST_IMAGE_OPTIONS: Any = {"cmap": LinearSegmentedColormap.from_list("costs", COLOURS), "vmin": 0, "vmax": 1}


def maze(maze: Maze, ax: Axes | None = None, key: bool = True) -> Figure:
    """Draw either kind of maze, with its size as the title.

    Parameters
    ----------
    maze : WaypointMaze or CostMaze
        The maze.
    ax : Axes, default=None
        The axes to draw on. None creates a figure.
    key : bool, default=True
        Add a colour bar to a cost maze.

    Returns
    -------
    Figure
        The figure that holds the axes.
    """
    _check_maze(maze, WaypointMaze, CostMaze)
    ax = ax or panels(size=(5, 4))[1]
    cost_maze(ax, maze, key) if isinstance(maze, CostMaze) else waypoint_maze(ax, maze)
    ax.set_title("{:,} x {:,} cells".format(*maze.shape))
    return cast(Figure, ax.get_figure(root=True))


def waypoint_maze(ax: Axes, maze: WaypointMaze) -> None:
    """Draw a waypoint maze's walls, start, waypoints and goal.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    maze : WaypointMaze
        The maze.
    """
    _check_maze(maze, WaypointMaze)
    edges = [np.arange(length + 1) - 0.5 for length in maze.shape[::-1]]
    grid_colour = "0.85" if max(maze.shape) <= 60 else "none"
    ax.pcolormesh(*edges, maze.walls, cmap="Greys", vmin=0, vmax=1.3, edgecolors=grid_colour, linewidth=0.5)
    _format_axes(ax, maze)


def cost_maze(ax: Axes, maze: CostMaze, key: bool = False) -> None:
    """Draw a cost maze. Free cells are white, and higher costs are darker.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    maze : CostMaze
        The maze.
    key : bool, default=False
        Add a colour bar with up to seven of the costs, from the minimum to the maximum.
    """
    _check_maze(maze, CostMaze)
    levels = PAPER_COSTS if np.isin(maze.costs, PAPER_COSTS).all() else np.union1d(maze.costs, 0)
    scale = PAPER_COSTS if _is_on_paper_scale(maze.costs) else levels
    image = heat(ax, maze, _normalize_costs(maze.costs, scale), **COST_IMAGE_OPTIONS)
    if key:
        key_costs = np.unique(np.quantile(levels, np.linspace(0, 1, 7), method="nearest"))
        swatches: Any = {
            "values": _normalize_costs(key_costs, scale),
            "boundaries": np.arange(len(key_costs) + 1) - 0.5,
        }
        bar = ax.figure.colorbar(image, ax=ax, shrink=0.8, label="cost of entering", **swatches)
        bar.set_ticks(range(len(key_costs)), labels=[f"{cost:,.4g}" for cost in key_costs])


def patch(ax: Axes, cells: ArrayLike, title: str) -> None:
    """Draw one 5 x 5 patch of costs, with a dot on its centre.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    cells : array-like of shape (25,) or (5, 5)
        The patch. Signs are ignored.
    title : str
        The title, shown as typed.
    """
    ax.imshow(_normalize_costs(np.abs(np.reshape(cells, (5, 5))), PAPER_COSTS), **COST_IMAGE_OPTIONS)
    ax.plot(2, 2, marker="o", color="black", markeredgecolor="white")
    ax.set(xticks=[], yticks=[])
    ax.set_title(title, parse_math=False)
    ax.spines[:].set_visible(True)


def heat(ax: Axes, maze: Maze, values: ArrayLike, label: str | None = None, **options: object) -> AxesImage:
    """Draw one number for each cell as a heat map.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    maze : WaypointMaze or CostMaze
        The maze.
    values : array-like of shape (cell_count,) or (row_count, column_count)
        The numbers.
    label : str, default=None
        If given, the label of a colour bar.
    **options : dict
        Passed to `Axes.imshow`.

    Returns
    -------
    AxesImage
        The heat map.
    """
    _check_maze(maze, WaypointMaze, CostMaze)
    image = ax.imshow(np.reshape(values, maze.shape), **cast(Any, options))
    _format_axes(ax, maze)
    if label:
        ax.figure.colorbar(image, ax=ax, shrink=0.8, format="{x:g}").set_label(label, parse_math=False)
    return image


def temperature_map(
    ax: Axes,
    maze: Maze,
    temperature: ArrayLike,
    key: bool = True,
    limits: tuple[float, float] = (0.01, 1),
    start: float = 0.3,
) -> AxesImage:
    """Draw temperatures: grey at `start`, blue below and yellow above. Lightness rises with log T.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    maze : WaypointMaze or CostMaze
        The maze.
    temperature : array-like of shape (cell_count,)
        Each cell's temperature.
    key : bool, default=True
        Add a colour bar.
    limits : tuple of float, default=(0.01, 1)
        The range of the colours, widened to at least a factor of 2 on each side of `start`.
    start : float, default=0.3
        The initial temperature.

    Returns
    -------
    AxesImage
        The heat map.
    """
    norm = LogNorm(min(limits[0], start / 2), max(limits[1], start * 2))
    stops = np.interp([-1, -0.5, -0.15, 0, 0.3, 1], [-1, 0, 1], [0, norm(start), 1])
    colours = list(zip(stops, ["#06143c", "#1450a3", "#4f9ad6", "#b4b4b4", "#ffbe4d", "#fff9a8"]))
    label = f"temperature T (initially {start:g})" if key else None
    return heat(ax, maze, temperature, label, cmap=LinearSegmentedColormap.from_list("T", colours), norm=norm)


def route(ax: Axes, maze: Maze, cells: ArrayLike, **options: object) -> None:
    """Draw a line through a sequence of cells.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    maze : WaypointMaze or CostMaze
        The maze.
    cells : array-like of shape (cell_count,)
        The cells' indices, in order.
    **options : dict
        Passed to `Axes.plot`.
    """
    rows, columns = np.divmod(np.asarray(cells), maze.shape[1])
    ax.plot(columns, rows, **ROUTE_OPTIONS | options)


def arrows(ax: Axes, maze: Maze, policy: ArrayLike) -> None:
    """Draw an arrow for each action that has a positive probability.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    maze : WaypointMaze or CostMaze
        The maze.
    policy : array-like of shape (cell_count, 4)
        The probability of each action in each cell.
    """
    cells, actions = np.nonzero(np.asarray(policy) > 0)
    rows, columns = np.divmod(cells, maze.shape[1])
    ax.quiver(columns, rows, MOVES[actions, 1] / 2, MOVES[actions, 0] / 2, width=0.08, **ARROW_OPTIONS)


def _check_maze(maze: object, *kinds: type) -> None:
    if not isinstance(maze, kinds):
        raise ValueError(
            f"maze must be a {' or a '.join(kind.__name__ for kind in kinds)}, got a {type(maze).__name__}"
        )


def _is_on_paper_scale(costs: FloatArray) -> bool:
    """Check that no cost exceeds the paper's maximum, and that most positive costs are among the paper's."""
    positive_costs = costs[costs > 0]
    return bool(
        costs.max() <= PAPER_COSTS[-1] and np.isin(positive_costs, PAPER_COSTS).sum() >= positive_costs.size / 2
    )


def _normalize_costs(costs: FloatArray, levels: FloatArray) -> FloatArray:
    """Map to [0, 1]: half by rank, which separates small costs, and half by magnitude, which separates huge ones."""
    return (np.interp(costs, levels, np.linspace(0, 1, len(levels))) + costs / levels[-1]) / 2


def _format_axes(ax: Axes, maze: Maze) -> None:
    height, width = maze.shape
    marks = maze.marks if isinstance(maze, WaypointMaze) else {"S": 0, "G": height * width - 1}
    for symbol, cell in marks.items():
        row, column = divmod(cell, width)
        ax.text(
            column,
            row,
            symbol,
            ha="center",
            va="center",
            weight="bold",
            color="black",
            path_effects=WHITE_OUTLINE,
            zorder=5,
        )
    aspect = "equal" if max(height, width) <= 20 * min(height, width) else "auto"  # keeps a corridor visible
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5), aspect=aspect, xlabel="column", ylabel="row")
    ax.spines[:].set_visible(True)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 3, 5, 10], min_n_ticks=1))
