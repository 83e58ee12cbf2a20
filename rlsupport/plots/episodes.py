"""One episode on its maze, as a still image or an animation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.quiver import Quiver
from matplotlib.ticker import MaxNLocator

from rlsupport.plots import mazes
from rlsupport.plots.figures import animate
from rlsupport.runs import Episode
from rlsupport.tasks.grid import MOVES

STEP_COLORMAP = LinearSegmentedColormap.from_list("steps", ["#f5a300", "#d6247a", "#2b0a6b"])


def episode(ax: Axes, maze: mazes.Maze, episode: Episode) -> Quiver:
    """Draw an arrow for each step, darker the later it came. A move into a wall is a short arrow.

    Parameters
    ----------
    ax : Axes
        Axes that show the maze.
    maze : WaypointMaze or CostMaze
        The maze.
    episode : Episode
        An episode whose observations are the maze's cells.

    Returns
    -------
    Quiver
        The arrows.
    """
    for image in ax.images:  # fade the background, for contrast with the arrows
        image.set_alpha(0.3)
        image.changed()
    positions = np.column_stack(np.unravel_index(episode.observations, maze.shape))
    moves, steps = np.diff(positions, axis=0), np.arange(1, len(positions))
    moves = np.where(moves.any(axis=1, keepdims=True), 0.85 * moves, 0.4 * MOVES[episode.actions])
    # Each arrow is offset to its right, later ones further, so that repeated visits do not overlap.
    tails = positions[:-1] + np.sign(moves[:, ::-1]) * (1, -1) * np.linspace(0.08, 0.32, len(steps))[:, None]
    style = mazes.ARROW_OPTIONS | {
        "width": np.clip(max(maze.shape) / 110, 0.06, 0.2),
        "cmap": STEP_COLORMAP,
        "zorder": 3,
    }
    quiver = ax.quiver(*tails.T[::-1], *moves.T[::-1], steps, clim=(0, len(steps)), **style)
    ax.figure.colorbar(quiver, ax=ax, shrink=0.8, label="step", ticks=MaxNLocator(5, integer=True))
    return quiver


def replay(maze: mazes.Maze, played: Episode, alt: str = "An episode, step by step.") -> None:
    """Animate an episode. Above 40 steps, each frame advances by several steps.

    Parameters
    ----------
    maze : WaypointMaze or CostMaze
        The maze.
    played : Episode
        An episode whose observations are the maze's cells.
    alt : str, default="An episode, step by step."
        A description for readers who cannot see the animation.
    """
    figure, length = mazes.maze(maze, key=False), len(played.actions)
    ax = figure.axes[0]
    quiver = episode(ax, maze, played)
    (agent,) = ax.plot([], [], "o", color="black", markeredgecolor="white", markersize=10, zorder=6)

    def draw_step(step: int) -> None:
        quiver.set_alpha([1.0] * step + [0.0] * (length - step))
        agent.set_data(*np.unravel_index([played.observations[step]], maze.shape)[::-1])
        ending = "" if step < length else ": success" if played.success else ": failure"
        ax.set_title(f"step {step:,} of {length:,}{ending}")

    frame_count = min(length, 40) if length <= 1000 else 12  # dense frames make a large file
    animate(figure, draw_step, np.linspace(0, length, frame_count + 1).round().astype(int), alt)
