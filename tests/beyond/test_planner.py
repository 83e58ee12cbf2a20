"""The planner, against a route worked by hand and against value iteration."""

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.beyond import Planner

MAZE = rl.CostMaze.random(0, (14, 17))


def test_planner_takes_cheapest_route_when_all_cells_are_visible():
    maze = rl.CostMaze([[0, 1, 9], [9, 3, 9], [9, 1, 2]])
    assert Planner(maze, epsilon=0).train(maze.task(), episodes=1).cost[0] == 1 + 3 + 1 + 2


def test_plan_equals_value_iteration_on_cost_map():
    agent = Planner(MAZE).start(MAZE.task())
    agent.train(MAZE.task(), episodes=1)
    task = rl.CostMaze(agent.cost_map.reshape(MAZE.shape)).task(step_charge=MAZE.rewards.step_charge, goal_reward=0)
    np.testing.assert_allclose(agent.q[:-1], rl.value_iteration(task, gamma=1)[:-1])


def test_planner_reads_only_visible_costs():
    agent = Planner(MAZE, unseen_cost=1.5, epsilon=0).start(MAZE.task())
    step_count = agent.train(MAZE.task(), episodes=1).steps[0]
    observed_count = np.sum(agent.cost_map != 1.5 * MAZE.unit)
    assert 9 < observed_count <= 9 + 5 * (step_count - 1) < MAZE.costs.size  # a step reveals at most 5 cells


def test_planner_is_invariant_to_cost_scale():
    scaled = rl.CostMaze(8 * MAZE.costs)
    costs = [Planner(maze).train(maze.task(), episodes=5).cost for maze in (MAZE, scaled)]
    np.testing.assert_allclose(costs[1], 8 * costs[0])


@pytest.mark.parametrize("other", [rl.CostMaze.random(1, MAZE.shape), rl.CostMaze.random(0, (20, 20))])
def test_planner_rejects_task_of_other_maze(other):
    with pytest.raises(ValueError, match="task of maze"):
        Planner(MAZE).train(other.task(), episodes=1)
