import numpy as np
import pytest

import rlsupport as rl


def build_serpentine(height, width, wall, floor):
    costs = np.full((height, width), float(floor))
    costs[1::2] = wall
    costs[1::4, -1] = costs[3::4, 0] = floor
    return costs


def compute_q_star_cost(task):
    """By value iteration, which shares no code with the choice of rewards."""
    q, state, total_cost = rl.value_iteration(task), 0, 0.0
    for _ in q:
        action = q[state].argmax()
        total_cost, state = total_cost + task.cost[state, action].item(), task.next_state[state, action].item()
        if task.ending[state]:
            return total_cost
    return np.inf


@pytest.mark.parametrize("wall", [1e-6, 1, 1000, 1e6, 1e15])
@pytest.mark.parametrize("shape", [(5, 7), (41, 41)])
def test_q_star_takes_free_route_at_any_wall_cost(shape, wall):
    assert compute_q_star_cost(rl.CostMaze(build_serpentine(*shape, wall, 0)).task()) == 0


DISTRIBUTIONS = {
    "colours": lambda rng, shape: rng.choice([0, 2, 3, 5, 10], shape),
    "lognormal": lambda rng, shape: rng.lognormal(0, rng.uniform(0.1, 3.5), shape),
    "partly free": lambda rng, shape: rng.lognormal(0, 3, shape) * (rng.random(shape) < rng.random()),
    "walls": lambda rng, shape: np.where(rng.random(shape) < rng.random(), 10 ** rng.uniform(1, 8), rng.integers(2)),
    "serpentine": lambda rng, shape: build_serpentine(*shape, 10 ** rng.uniform(0, 6), rng.integers(2)),
    "expensive goal": lambda rng, shape: np.pad([[1e6]], [(n - 1, 0) for n in shape]) + rng.integers(5, size=shape),
    "free to stay": lambda rng, shape: 10 - np.pad([[10]], [(0, n - 1) for n in shape]),
    "all free": lambda rng, shape: np.zeros(shape),
}


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_q_star_costs_within_15_percent_of_optimum(distribution):
    rng = np.random.default_rng(0)
    for _ in range(40):
        shape = int(rng.integers(1, 30)), int(rng.integers(2, 30))
        task = rl.CostMaze(DISTRIBUTIONS[distribution](rng, shape) * 10 ** rng.uniform(-3, 3)).task()
        assert compute_q_star_cost(task) <= 1.15 * rl.optimal_cost(task) * (1 + 1e-12)


def test_paper_mazes_have_default_rewards():
    assert {rl.CostMaze.random(seed).rewards for seed in range(200)} == {(1, 100)}
    assert str(rl.CostMaze.random(0).rewards) == "step charge 1, goal reward 100, discount 0.99"


def test_paper_mazes_have_default_settings():
    for seed in range(30):
        maze = rl.CostMaze.random(seed)
        assert (maze.unit, maze.horizon, maze.task().discount, maze.task().cap) == (1, 100, 0.99, 10_000)


@pytest.mark.parametrize("expensive", [np.s_[-1, -1], np.s_[4, :]], ids=["goal", "a wall with no gap"])
def test_q_learning_enters_unavoidable_expensive_cell(expensive):
    costs = rl.CostMaze.random(0, (9, 9)).costs.copy()
    costs[expensive] = 1e6
    run = rl.QLearning().train(rl.CostMaze(costs).task(), episodes=1000, seed=0)
    assert run.steps[-50:].mean() < 2 * 16


def test_q_learning_finds_free_route():
    task = rl.CostMaze(build_serpentine(5, 7, 1000, 0)).task()
    q = rl.QLearning().train(task, episodes=3000, seed=0).q
    assert rl.Transfer(q, epsilon=0).train(task, episodes=1).cost[0] == 0


def test_smooth_maze_has_regions_in_equal_shares():
    plain, smooth = (rl.CostMaze.random(0, smooth=smooth).costs for smooth in (0, 2))
    assert np.abs(np.unique(smooth, return_counts=True)[1] - 180).max() <= 2  # the start and the goal are made white
    assert (plain[1:] == plain[:-1]).mean() < 0.25 and (smooth[1:] == smooth[:-1]).mean() > 0.5
    with pytest.raises(ValueError, match="smooth must be"):
        rl.CostMaze.random(0, smooth=-1)


def test_slip_replaces_move_uniformly():
    task = rl.CostMaze([[0, 0]]).task(1, slip=0.2)
    assert rl.success_probability(task, [[0, 0, 0, 1]] * 2) == pytest.approx(0.8 + 0.2 / 4)


@pytest.mark.parametrize("shape", [(1, 2), (5, 5), (7, 60), (60, 1), (50, 50), (100, 100)])
def test_q_star_reaches_goal_at_any_size_and_scale(shape):
    rng = np.random.default_rng(0)
    colour_costs = rl.CostMaze.random(1, shape).costs
    trap = np.full(shape, 10.0)
    trap[0, 0] = 0  # free to stay, expensive to leave
    for costs in (
        colour_costs,
        colour_costs * 1000,
        colour_costs / 1000,
        trap,
        np.zeros(shape),
        rng.lognormal(0, 3, shape),
    ):
        task = rl.CostMaze(costs).task()
        assert task.ending[follow_greedy_policy(task, rl.value_iteration(task))]


def follow_greedy_policy(task, q):
    state = task.start
    for _ in range(len(q)):
        state = state if task.ending[state] else task.next_state[state, q[state].argmax()]
    return state


def test_shuffled_permutes_inner_cells():
    maze = rl.CostMaze(np.arange(12).reshape(3, 4))
    cells = maze.shuffled(0).costs.ravel().tolist()
    assert sorted(cells) == list(range(12)) != cells
    assert (cells[0], cells[-1]) == (0, 11)


def test_wall_costs_do_not_set_step_charge():
    wall = 9999
    task = rl.CostMaze([[0, wall, 1, 1, 1], [1, wall, 1, wall, 1], [1, 1, 1, wall, 1], [50, 50, 50, 50, 0]]).task()
    assert rl.Transfer(rl.value_iteration(task), epsilon=0).train(task, episodes=1).cost[0] == rl.optimal_cost(task)


def test_move_off_grid_keeps_cell_and_pays_its_cost():
    task = rl.CostMaze([[3, 5], [2, 0]]).task()
    assert (task.next_state[0, 0], task.cost[0, 0], task.reward[0, 0]) == (0, 3, -3.5)
