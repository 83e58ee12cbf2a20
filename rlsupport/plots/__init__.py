"""Drawing. These functions work on results and know no learner."""

from rlsupport.plots.charts import band, forest, log_axis, runs, specification_curve, verdict_grid
from rlsupport.plots.episodes import episode, replay
from rlsupport.plots.figures import HUES, animate, panels, png, show
from rlsupport.plots.mazes import arrows, cost_maze, heat, maze, patch, route, temperature_map, waypoint_maze
from rlsupport.plots.method import transfer_steps

__all__ = [
    "HUES",
    "animate",
    "arrows",
    "band",
    "cost_maze",
    "episode",
    "forest",
    "heat",
    "log_axis",
    "maze",
    "panels",
    "patch",
    "png",
    "replay",
    "route",
    "runs",
    "show",
    "specification_curve",
    "temperature_map",
    "transfer_steps",
    "verdict_grid",
    "waypoint_maze",
]
