from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl

RIGHT = np.eye(4)[[3, 3, 3]]


@pytest.mark.parametrize("seed", range(5))
def test_value_iteration_satisfies_bellman_and_matches_dijkstra(seed):
    maze = rl.CostMaze.random(seed, (6, 9))
    task = maze.task()
    q = rl.value_iteration(task, gamma=0.9)
    np.testing.assert_allclose(q[:-1], (task.reward + 0.9 * q.max(axis=1)[task.next_state])[:-1], atol=1e-9)
    plain = rl.value_iteration(maze.task(step_charge=0, goal_reward=0), gamma=1)
    assert -plain[0].max() == rl.optimal_cost(task)


def test_value_iteration_rejects_unbounded_values():
    with pytest.raises(ValueError, match="did not converge"):
        rl.value_iteration(rl.CostMaze([[0, 0, 0]]).task(step_charge=-1), gamma=1)


@pytest.mark.parametrize("cap", [1, 2, 49, 50, 51, 101])
def test_success_probability_counts_capped_steps(cap):
    policy = [[0.99, 0, 0, 0.01]] * 2
    assert rl.success_probability(rl.WaypointMaze(["SG"]).task(cap), policy) == pytest.approx(1 - 0.99**cap)


@pytest.mark.parametrize("policy", [np.ones((2, 4)), np.full((3, 4), 0.25), [[2, -1, 0, 0]] * 2])
def test_success_probability_rejects_invalid_policy(policy):
    with pytest.raises(ValueError, match="policy"):
        rl.success_probability(rl.WaypointMaze(["SG"]).task(), policy)


def test_greedy_policy_keeps_ties_under_rounding():
    assert rl.greedy_policy([0.3, 0.1 + 0.2, 0.2]).tolist() == [0.5, 0.5, 0]


def test_likeliest_route_follows_policy():
    policy = np.full((6, 4), 0.01)
    policy[[0, 3, 4, 5, 1, 2], [1, 3, 3, 0, 0, 0]] = 0.97
    assert rl.likeliest_route(rl.WaypointMaze(["S.G", "..."]).task(), policy) == [0, 3, 4, 5, 2]


def test_slippery_step_matches_hand_calculation():
    # "Right" works unless it slips (0.2) into one of the three other moves (3/4): 0.85.
    task = rl.CostMaze([[2, 0]]).task(cap=2).slippery(0.2)
    assert rl.success_probability(task, RIGHT[:2]) == pytest.approx(1 - 0.15**2)
    assert rl.optimal_steps(task) == pytest.approx(1 / 0.85)
    assert rl.optimal_cost(task) == pytest.approx(2 * 0.15 / 0.85)
    waypoint_task = rl.WaypointMaze(["SG"]).task(slip=0.2)
    assert rl.value_iteration(waypoint_task, gamma=0.5)[0, 3] == pytest.approx(0.85 / (1 - 0.5 * 0.15))


def test_repeated_slip_compounds():
    twice, once = rl.WaypointMaze(["S1G"]).task(4, 0.5).slippery(0.5), rl.WaypointMaze(["S1G"]).task(4, 0.75)
    assert rl.success_probability(twice, RIGHT) == pytest.approx(rl.success_probability(once, RIGHT))


def test_random_start_matches_hand_calculation():
    task = replace(rl.WaypointMaze(["S.G"]).task(), start=[0.25, 0.75, 0], cap=1)
    assert (rl.success_probability(task, RIGHT), rl.optimal_steps(task)) == (0.75, 1.25)
    assert rl.Transfer(RIGHT, epsilon=0).train(task, episodes=10_000).success.mean() == pytest.approx(0.75, abs=0.02)
    with pytest.raises(ValueError, match="task has 2 starts"):
        rl.likeliest_route(task, RIGHT)


def test_simulation_matches_success_probability():
    task = rl.WaypointMaze(["S1G"]).task(cap=3, slip=0.4)
    exact = rl.success_probability(task, RIGHT)
    assert exact == pytest.approx(0.7**2 * (1 + 0.3 + 0.2))  # straight there, or after a bump at S or at 1
    assert rl.Transfer(RIGHT, epsilon=0).train(task, episodes=20_000).success.mean() == pytest.approx(exact, abs=0.01)
    assert np.mean([rl.play(task, RIGHT, seed).success for seed in range(1000)]) == pytest.approx(exact, abs=0.05)
    assert rl.likeliest_route(task, RIGHT) == [0, 1, 2]


def test_optimal_steps_avoids_risk_of_failure():
    # Action 0 ends at once, but fails one time in a hundred. Action 1 is safe, and takes four steps on average.
    task = rl.Task(
        next_state=[[[1, 2], [1, 0]]] * 3,
        chance=[[[0.99, 0.01], [0.25, 0.75]]] * 3,
        reward=np.zeros((3, 2, 2)),
        cost=np.zeros((3, 2, 2)),
        ending=[0, 1, 2],
        observation=[0, 1, 2],
        start=0,
        cap=10,
    )
    assert rl.optimal_steps(task) == pytest.approx(4)


def test_optimal_cost_ignores_free_loop():
    task = rl.Task(
        next_state=[[[1, 0], [0, 0]]] * 2,
        chance=[[[2e-4, 1 - 2e-4], [1, 0]]] * 2,
        reward=np.zeros((2, 2, 2)),
        cost=[[[1, 1], [0, 0]]] * 2,
        ending=[0, 1],
        observation=[0, 1],
        start=0,
        cap=10,
    )
    assert rl.optimal_cost(task) == pytest.approx(5000)


@pytest.mark.parametrize("solver", [rl.optimal_steps, rl.optimal_cost, rl.value_iteration, rl.to_gymnasium])
def test_solver_rejects_maze_as_task(solver, target):
    with pytest.raises(ValueError, match=r"use maze.task\(\)"):
        solver(target)


@pytest.mark.parametrize("slip", [0, 0.2])
@pytest.mark.parametrize("gamma", [0.99, 0.9999])
def test_value_iteration_satisfies_bellman_when_optimal_policy_cycles(slip, gamma):
    task = rl.CostMaze.random(0, (12, 12)).task(goal_reward=-(10**5), slip=slip)
    q = rl.value_iteration(task, gamma)
    targets = (task.reward + gamma * q.max(axis=1)[task.next_state]).reshape(task.chances.shape)
    np.testing.assert_allclose(q[:-1], (task.chances * targets).sum(axis=2)[:-1], rtol=1e-12)


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ([[0, 0, 1, 0], [0, 0, 0.75, 0.25], [0, 0, 0, 1]], 0.25),  # the left cell loops for ever
        ([[0, 0, 1, 0], [0, 0, 1, 1e-200], [0, 0, 0, 1]], 1e-200),
        ([[0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]], 0),
    ],
)
def test_success_probability_stops_early_despite_loops(policy, expected, monkeypatch):
    checks = []
    monkeypatch.setattr("rlsupport.tasks.exact.raise_if_cancelled", lambda: checks.append(None))
    task = rl.WaypointMaze([".SG"]).task(cap=10**7)
    assert rl.success_probability(task, policy) == pytest.approx(expected, rel=1e-14, abs=0)
    assert len(checks) == 1


def test_success_probability_accumulates_tiny_probability_until_cap():
    task = rl.WaypointMaze(["SG"]).task(cap=5000)
    assert rl.success_probability(task, [[1, 0, 0, 1e-30]] * 2) == pytest.approx(5e-27, rel=1e-11, abs=0)
