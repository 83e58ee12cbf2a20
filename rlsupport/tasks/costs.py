"""Paper B's maze: cross from the top left to the bottom right, with a cost for each cell entered."""

from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

import numpy as np
import scipy

from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.random_streams import Seed, create_generator
from rlsupport._utils.validation import Count, Finite, NonNegative, check_array, check_values
from rlsupport.tasks.grid import build_moves, check_size
from rlsupport.tasks.routes import compute_distances
from rlsupport.tasks.task import MAX_CAP, SUCCESS, Task

COLOURS = {"white": 0.0, "blue": 2.0, "green": 3.0, "red": 5.0, "black": 10.0}


class Rewards(NamedTuple):
    """The rewards that a cost maze adds to its costs.

    Parameters
    ----------
    step_charge : float
        Subtracted from the reward of every move.
    horizon : float
        1 / (1 - gamma), where gamma is the discount.
    """

    step_charge: float
    horizon: float

    @property
    def goal_reward(self) -> float:
        """The reward for entering the goal: `horizon` times `step_charge`."""
        return self.horizon * self.step_charge

    def __str__(self) -> str:
        discount = 1 - 1 / self.horizon
        return f"step charge {self.step_charge:g}, goal reward {self.goal_reward:g}, discount {discount:.8g}"


@dataclass(frozen=True, eq=False)
class CostMaze:
    """Paper B's maze: the agent crosses from the top left to the bottom right, with a cost for each cell entered.

    Parameters
    ----------
    costs : array-like of shape (height, width)
        The cost of entering each cell, all positive or all negative. They are stored positive and read-only.
    """

    costs: FloatArray

    def __post_init__(self) -> None:
        costs = check_array("costs", self.costs, None, None)
        check_size(*costs.shape)
        if costs.size < 2:
            raise ValueError(f"costs must have at least two cells, a start and a goal, got shape {costs.shape}")
        if costs.min() < 0 < costs.max():
            raise ValueError(f"costs must not have mixed signs, got {costs.min():g} and {costs.max():g}")
        costs = np.abs(costs)
        costs.flags.writeable = False
        object.__setattr__(self, "costs", costs)
        if not 1e-20 < self.unit < 1e20 or costs.max() > 1e9 * self.unit:
            raise ValueError(f"costs from {costs[costs > 0].min():g} to {costs.max():g} are too extreme")

    @classmethod
    def random(cls, seed: Seed, shape: tuple[int, int] = (30, 30), smooth: float = 0.0) -> CostMaze:
        """Generate a maze of the five colours, equally likely, with a white start and goal.

        Parameters
        ----------
        seed : int or tuple of int
            Selects the random stream.
        shape : tuple of int, default=(30, 30)
            The height and the width.
        smooth : float, default=0.0
            At 0 the cells are independent. Otherwise the colours form regions: noise is blurred by a Gaussian with
            this standard deviation in cells, and cut at its quintiles.

        Returns
        -------
        CostMaze
            The maze.
        """
        check_values(Count, height=shape[0], width=shape[1])
        check_values(NonNegative, smooth=smooth)
        check_size(*shape)
        rng, colours = create_generator(seed, "colours"), np.array(list(COLOURS.values()))
        if smooth:
            field = scipy.ndimage.gaussian_filter(rng.normal(size=shape), np.minimum(smooth, shape))
            costs = colours[np.digitize(field, np.quantile(field, [0.2, 0.4, 0.6, 0.8]))]
        else:
            costs = rng.choice(colours, size=shape)
        costs[0, 0] = costs[-1, -1] = 0
        return cls(costs)

    def shuffled(self, seed: Seed) -> CostMaze:
        """Permute the cells at random, except for the start and the goal.

        Parameters
        ----------
        seed : int or tuple of int
            Selects the random stream.

        Returns
        -------
        CostMaze
            A new maze of the same shape.
        """
        cells = self.costs.flatten()
        create_generator(seed, "shuffle").shuffle(cells[1:-1])
        return CostMaze(cells.reshape(self.shape))

    @property
    def shape(self) -> tuple[int, int]:
        """The height and the width, in cells."""
        return self.costs.shape[0], self.costs.shape[1]

    @cached_property
    def unit(self) -> float:
        """The scale of the costs, which is 1 for the five colours.

        Of the nonzero costs, the 90th percentile is at least 10 units and the 37th at least 3. Taking the smaller
        scale keeps huge costs that stand for walls from setting it.
        """
        nonzero = self.costs[self.costs > 0]
        return float(min(np.quantile(nonzero, [0.9, 0.37], method="higher") / [10, 3])) if nonzero.size else 1.0

    @cached_property
    def rewards(self) -> Rewards:
        """The default `step_charge`, `horizon` and `goal_reward`: 1, 100 and 100 on the paper's mazes.

        The horizon grows until going to the goal is optimal from every cell that is not walled in. The charge, and
        with it the goal reward, shrinks until Q*'s route costs at most 15% more than the cheapest.
        """
        moves, costs = build_moves(np.zeros(self.shape, dtype=bool)), self.costs.ravel()
        cheapest, successors = compute_distances(moves, costs[:, None].repeat(4, axis=1), len(costs) - 1)  # to the goal
        cell, charge, horizon = 0, self.unit, 100 * max(1, sum(self.shape) / 60)
        while (cell := successors[cell]) >= 0:  # a learner avoids a necessary cell whose cost far exceeds the charge
            charge = max(charge, float(costs[cell]) / 10)
        while True:
            route_costs = _compute_optimal_route_costs(costs.tolist(), moves.tolist(), Rewards(charge, horizon))
            if np.isinf(route_costs[cheapest <= 2 * cheapest[0]]).any():
                horizon *= 1.5
            elif route_costs[0] > 1.15 * cheapest[0]:
                charge /= 2
            else:
                return Rewards(charge, horizon)

    @property
    def horizon(self) -> float:
        """The default horizon, 1 / (1 - gamma): 100 on the paper's mazes."""
        return self.rewards.horizon

    def task(
        self,
        cap: int | None = None,
        step_charge: float | None = None,
        goal_reward: float | None = None,
        slip: float = 0,
    ) -> Task:
        """Build the task, in which the state and the observation are the cell, numbered row by row.

        A move's reward is minus the cost of the cell entered, minus the step charge, plus the goal reward at the goal.

        Parameters
        ----------
        cap : int, default=None
            The most steps in an episode. None means 10,000 * ((height + width) / 60)**2, and at least 1,000.
        step_charge : float, default=None
            None means that of `rewards`.
        goal_reward : float, default=None
            None means that of `rewards`.
        slip : float, default=0
            The probability that a move is replaced by one of the four at random.

        Returns
        -------
        Task
            A task of shape (height * width, 4). Actions 0 to 3 are up, down, left and right.
        """
        step_charge = self.rewards.step_charge if step_charge is None else step_charge
        goal_reward = self.rewards.goal_reward if goal_reward is None else goal_reward
        check_values(Finite, step_charge=step_charge, goal_reward=goal_reward)
        if cap is None:
            cap = min(max(10_000 * sum(self.shape) ** 2 // 60**2, 1_000), MAX_CAP)
        next_state = build_moves(np.zeros(self.shape, dtype=bool))
        cells, cost = np.arange(self.costs.size), self.costs.ravel()[next_state]
        symbols = np.select([self.costs == 0, self.costs < 10 * self.unit], [".", "+"], "#")
        return Task(
            next_state=next_state,
            reward=-cost - step_charge + goal_reward * (next_state == cells[-1]),
            cost=cost,
            ending=SUCCESS * (cells == cells[-1]),
            observation=cells,
            start=0,
            cap=cap,
            discount=1 - 1 / self.horizon,
            picture=["".join(row) for row in symbols.tolist()],
        ).slippery(slip)


def _compute_optimal_route_costs(costs: list[float], moves: list[list[int]], rewards: Rewards) -> FloatArray:
    """Return the cost of Q*'s route from each cell, or infinity where arriving is hardly better than never arriving.

    A cell's gain is the value of entering it, less that of paying the step charge for ever. Gains only fall on the way
    back from the goal, so Dijkstra's algorithm finds them. The queue holds them negated, to yield the largest first.
    """
    gamma, route_costs = 1 - 1 / rewards.horizon, [inf] * (len(costs) - 1) + [0.0]
    queue = [(costs[-1] - (1 + gamma) * rewards.goal_reward, len(costs) - 1)]
    while queue and queue[0][0] < -rewards.step_charge:
        loss, cell = heappop(queue)
        for neighbour in moves[cell]:
            if route_costs[neighbour] == inf:
                route_costs[neighbour] = costs[cell] + route_costs[cell]
                heappush(queue, (costs[neighbour] + gamma * loss, neighbour))
    return np.array(route_costs)
