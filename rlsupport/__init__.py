"""The public API. Each name is imported on first use."""

from rlsupport import _migrations
lazy import rlsupport.plots as plots
lazy from rlsupport._compiler.decorators import compiled
lazy from rlsupport._compiler.reductions import largest, place_of_largest
lazy from rlsupport.agent import Agent
lazy from rlsupport.beyond.advantage import advantage_transfer, coded_advantage, position_value
lazy from rlsupport.beyond.replay import ReplayTransfer
lazy from rlsupport.beyond.self_imitation import SelfImitation, imitate
lazy from rlsupport.beyond.tempered import TemperedTransfer
lazy from rlsupport.course.checker import Exercise
lazy from rlsupport.course.exercises import check
lazy from rlsupport.course.labs import Lab
lazy from rlsupport.course.source import reveal, show_source
lazy from rlsupport.experiments.api import draw_figure, run_experiment
lazy from rlsupport.experiments.temperature.settings import TemperatureExperiment
lazy from rlsupport.experiments.transfer.settings import TransferExperiment
lazy from rlsupport.learner import Learner
lazy from rlsupport.runs import Episode, Run
lazy from rlsupport.study.claims import LESS, MORE, MUCH_LESS, MUCH_MORE, NO_WORSE, SAME, Claim, Criterion, Survey
lazy from rlsupport.study.effects import Effect, curve, geometric_ratio, mean, median, median_curve, ratio
lazy from rlsupport.study.parallel import repeat, run_grid, sweep
lazy from rlsupport.study.tables import Table
lazy from rlsupport.tasks.costs import CostMaze
lazy from rlsupport.tasks.environments import to_gymnasium
lazy from rlsupport.tasks.exact import (
    greedy_policy,
    likeliest_route,
    optimal_cost,
    optimal_steps,
    success_probability,
    value_iteration,
)
lazy from rlsupport.tasks.maze_io.reader import EXAMPLES, read_maze
lazy from rlsupport.tasks.mountain_car import mountain_car
lazy from rlsupport.tasks.moves import first_state, observe, pick, play, step
lazy from rlsupport.tasks.task import ONGOING, Task
lazy from rlsupport.tasks.toy_text import from_gymnasium
lazy from rlsupport.tasks.waypoints import WaypointMaze
lazy from rlsupport.temperature.actor import boltzmann
lazy from rlsupport.temperature.baselines import LikelihoodAscent, Reinforce
lazy from rlsupport.temperature.profit_sharing import ProfitSharing
lazy from rlsupport.transfer.active_set import admit
lazy from rlsupport.transfer.clusters import kmeans_clusters
lazy from rlsupport.transfer.dictionary import Dictionary, learn_source, patches
lazy from rlsupport.transfer.lasso import sparse_code
lazy from rlsupport.transfer.neighbours import nearest_codes
lazy from rlsupport.transfer.q_learning import QLearning, epsilon_greedy
lazy from rlsupport.transfer.receiving import Transfer

__all__ = [
    "Agent",
    "Claim",
    "CostMaze",
    "Criterion",
    "Dictionary",
    "EXAMPLES",
    "Effect",
    "Episode",
    "Exercise",
    "LESS",
    "Lab",
    "Learner",
    "LikelihoodAscent",
    "MORE",
    "MUCH_LESS",
    "MUCH_MORE",
    "NO_WORSE",
    "ONGOING",
    "ProfitSharing",
    "QLearning",
    "Reinforce",
    "ReplayTransfer",
    "Run",
    "SAME",
    "SelfImitation",
    "Survey",
    "Table",
    "Task",
    "TemperedTransfer",
    "TemperatureExperiment",
    "Transfer",
    "TransferExperiment",
    "WaypointMaze",
    "admit",
    "advantage_transfer",
    "boltzmann",
    "check",
    "coded_advantage",
    "compiled",
    "curve",
    "draw_figure",
    "epsilon_greedy",
    "first_state",
    "from_gymnasium",
    "geometric_ratio",
    "greedy_policy",
    "imitate",
    "kmeans_clusters",
    "largest",
    "learn_source",
    "likeliest_route",
    "mean",
    "median",
    "median_curve",
    "mountain_car",
    "nearest_codes",
    "observe",
    "optimal_cost",
    "optimal_steps",
    "patches",
    "pick",
    "place_of_largest",
    "play",
    "plots",
    "position_value",
    "ratio",
    "read_maze",
    "repeat",
    "reveal",
    "run_experiment",
    "run_grid",
    "show_source",
    "sparse_code",
    "step",
    "success_probability",
    "sweep",
    "to_gymnasium",
    "value_iteration",
]

_migrations.register_removed_modules()
