"""A baseline for paper B: plan on the costs observed so far, with no source mazes."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import NonNegative, Probability
from rlsupport.learner import Learner, Part, Tables
from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.moves import first_state, step
from rlsupport.tasks.task import ONGOING, Task
from rlsupport.tasks.task_arrays import TaskArrays
from rlsupport.transfer.q_learning import epsilon_greedy

NEIGHBOURS = [7, 17, 11, 13]  # the indices of up, down, left and right in a 5 x 5 patch


@compiled
def solve_cost_map(q: FloatArray, cost_map: FloatArray, successors: IntArray, charge: float) -> None:
    """Fill q by undiscounted value iteration on `cost_map`, whose last cell is the goal."""
    values = np.full(len(q), -np.inf)
    values[-1], improved = 0.0, True
    while improved and values[0] <= 0:  # a negative cost, written by a user, would otherwise never converge
        improved = False
        for cell in range(len(q) - 2, -1, -1):  # backward from the goal, which converges in fewer sweeps
            for action in range(4):
                q[cell, action] = values[successors[cell, action]] - cost_map[successors[cell, action]] - charge
                if q[cell, action] > values[cell]:
                    values[cell], improved = q[cell, action], True


@compiled
def planner_episode(
    task: TaskArrays, rng: Generator, limit: int, q: FloatArray, cost_map: FloatArray, costs: FloatArray,
    visible: IntArray, successors: IntArray, charge: float, epsilon: float,
) -> tuple[int, int, float, float]:  # fmt: skip
    """Copy the visible costs to `cost_map` at each step, and plan again whenever that changes it."""
    state, cost, total_reward = first_state(task, rng), 0.0, 0.0
    for t in range(limit):
        outdated = not q[0].any()  # q is 0 until the first plan
        for cell in visible[state]:
            outdated, cost_map[cell] = outdated or cost_map[cell] != costs[cell], costs[cell]
        if outdated:
            solve_cost_map(q, cost_map, successors, charge)
        state, reward, step_cost = step(task, state, epsilon_greedy(q[state], epsilon, rng.random()), rng)
        cost, total_reward = cost + step_cost, total_reward + reward
        if task.ending[state] != ONGOING:
            return t + 1, state, cost, total_reward
    return limit, state, cost, total_reward


@dataclass(frozen=True)
class Planner(Learner):
    """Record the costs in each 5 x 5 patch, and follow the best route on the resulting map.

    It is given the grid: where each move leads, and where the goal is. An agent's table `cost_map`
    holds the observed cost of each cell, or `unseen_cost`.

    Parameters
    ----------
    maze : CostMaze
        The maze whose task it is trained on. Only the costs in the current patch are read.
    unseen_cost : float, default=1.75
        The cost assumed for a cell that has not been observed, in units of `maze.unit`.
    epsilon : float, default=0.1
        The probability of a random action.
    """

    maze: CostMaze
    _: KW_ONLY
    unseen_cost: NonNegative = 1.75
    epsilon: Probability = 0.1

    def parts(self) -> list[Part]:
        return [planner_episode]

    def tables(self, task: Task, rng: Generator) -> Tables:
        return {"q": np.zeros(task.shape), "cost_map": np.full(task.shape[0], self.unseen_cost * self.maze.unit)}

    def _get_arguments(self, task: Task, tables: Tables) -> dict[str, object]:
        costs = self.maze.costs.flatten()
        if not task.shape == task.cost.shape[:2] == (len(costs), 4) or (costs[task.next_state] != task.cost).any():
            raise ValueError(f"task must be the task of maze, which has shape {self.maze.shape}; got {task}")
        cells = np.pad(np.arange(len(costs)).reshape(self.maze.shape), 2, mode="edge")
        visible = sliding_window_view(cells, (5, 5)).reshape(-1, 25)
        grid = {"costs": costs, "visible": visible, "successors": visible[:, NEIGHBOURS]}
        return super()._get_arguments(task, tables) | grid | {"charge": self.maze.rewards.step_charge}
