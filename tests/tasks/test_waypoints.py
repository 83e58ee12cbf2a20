import numpy as np
import pytest

import rlsupport as rl

UP, DOWN, LEFT, RIGHT = range(4)


def apply_actions(task, actions):
    state = task.start
    for action in actions:
        state = task.next_state[state, action]
    return state


def test_paper_mazes_have_known_caps_and_solutions(two_waypoints):
    for maze, cap, chance in (two_waypoints.without(2), 300, 0.23441), (two_waypoints, 1000, 0.73516):
        task = maze.task()
        assert (task.cap, rl.optimal_steps(task)) == (cap, 18)
        assert rl.success_probability(task, np.full(task.shape, 0.25)) == pytest.approx(chance, abs=1e-5)


def test_marks_out_of_order_have_no_effect():
    task = rl.WaypointMaze(["SG21"]).task()
    assert not task.ending[apply_actions(task, [RIGHT])]
    assert not task.ending[apply_actions(task, [RIGHT, RIGHT, LEFT])]
    assert task.ending[apply_actions(task, [RIGHT] * 3 + [LEFT] * 2)]
    assert rl.optimal_steps(task) == 5


def test_maze_rejects_unreachable_goal():
    with pytest.raises(ValueError, match="the goal cannot be reached"):
        rl.WaypointMaze(["S#G"])


def test_random_maze_separates_marks():
    for seed in range(20):
        positions = [divmod(cell, 10) for cell in rl.WaypointMaze.random(seed).marks.values()]
        assert min(abs(a - c) + abs(b - d) for i, (a, b) in enumerate(positions) for c, d in positions[:i]) >= 4


def test_move_into_wall_keeps_state():
    task = rl.WaypointMaze(["S#", ".G"]).task()
    assert apply_actions(task, [RIGHT, UP, LEFT]) == task.start
