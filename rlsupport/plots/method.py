"""Paper B's method for one cell, drawn from real data (Fig. B1)."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rlsupport._utils.arrays import FloatArray
from rlsupport.plots.figures import panels
from rlsupport.plots.mazes import cost_maze, patch
from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.grid import ACTIONS


def transfer_steps(
    maze: CostMaze,
    cell: int,
    signal: FloatArray,
    patches: FloatArray,
    code: FloatArray,
    transferred: FloatArray,
    exact: FloatArray,
) -> Figure:
    """Draw a cell's patch, the atoms with the largest weights, its code, and its transferred and exact Q.

    Parameters
    ----------
    maze : CostMaze
        The target maze.
    cell : int
        The cell's index.
    signal : ndarray of shape (25,)
        The cell's patch.
    patches : ndarray of shape (atom_count, 25)
        The dictionary's atoms.
    code : ndarray of shape (atom_count,)
        The patch's sparse code.
    transferred : ndarray of shape (4,)
        The transferred Q of each action; NaN if nothing is transferred.
    exact : ndarray of shape (4,)
        The optimal Q of each action.

    Returns
    -------
    Figure
        Fig. B1.
    """
    figure, ax = panels(size=(9.5, 5))
    figure.set_layout_engine("none")  # fixed positions are fast enough for a slider
    ax.set(position=(0.06, 0.1, 0.26, 0.5), title="The target maze")
    cost_maze(ax, maze)
    row, column = divmod(cell, maze.shape[1])
    ax.add_patch(Rectangle((column - 2.5, row - 2.5), 5, 5, fill=False, edgecolor="gold", linewidth=3))
    patch(figure.add_subplot(position=(0.12, 0.69, 0.14, 0.23)), signal, "Step 1: the patch y")
    used = sorted(np.flatnonzero(code), key=lambda atom: -abs(code[atom]))
    for index, atom in enumerate(used[:5]):
        patch(
            figure.add_subplot(position=(0.38 + 0.122 * index, 0.69, 0.11, 0.19)),
            patches[atom],
            f"x = {code[atom]:.1f}",
        )
    heading = f"the heaviest atoms, of {len(used)} used" if used else "the code is empty, so nothing is transferred"
    figure.text(0.68, 0.95, f"Step 2: {heading}", ha="center")
    ax = figure.add_subplot(position=(0.4, 0.1, 0.23, 0.48), title="The whole code x", xlabel="atom", ylabel="weight")
    ax.vlines(used, 0, code[used], color="0.3")
    ax.axhline(0, color="0.6", linestyle="-", linewidth=0.8)
    ax.set_xlim(0, len(code))
    ax = figure.add_subplot(
        position=(0.72, 0.1, 0.26, 0.48), title="Steps 3 and 4: Q for this cell\n", ylabel="Q less the best Q"
    )
    if cell == maze.costs.size - 1:
        ax.set_axis_off()
        ax.text(0.5, 0.5, "The goal ends the episode,\nso it has no action.", ha="center", va="center")
        return figure
    for shift, q, name, colour in (-0.2, transferred, "transferred", "#d62728"), (0.2, exact, "exact", "0.75"):
        note = f"best {q.max():.0f}" if np.isfinite(q).all() else "weights cancel" if used else "empty code"
        ax.bar(np.arange(4) + shift, q - q.max(), 0.4, color=colour, label=f"{name} ({note})")
        best = np.flatnonzero(q == q.max())
        ax.plot(best + shift, 0 * best, "*", color=colour, markeredgecolor="black", markersize=11, clip_on=False)
    ax.set(xticks=range(4), xticklabels=ACTIONS, xlim=(-0.6, 3.6), ylim=(1.4 * ax.get_ylim()[0], 0))
    ax.legend(loc="lower center", handlelength=1)
    return figure
