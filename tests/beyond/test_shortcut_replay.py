"""Shortcut replay, against routes worked by hand and the exact solver."""

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.beyond import ShortcutReplay
from rlsupport.beyond.shortcut_replay import insert_shortcut

LEFT, RIGHT = 2, 3
ROOM = ["1....", ".....", "S...G", ".....", "....."]


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [(0, 4, [RIGHT, RIGHT]), (2, 3, [LEFT, RIGHT, RIGHT]), (1, 1, [LEFT, RIGHT, LEFT, RIGHT, RIGHT])],
)
def test_insert_shortcut_uses_shortest_known_path(first, last, expected):
    # In a corridor of cells 0, 1, 2: hit the left wall, go right, return, and go right twice.
    route = np.array([[0, LEFT, 0], [0, RIGHT, 1], [1, LEFT, 0], [0, RIGHT, 1], [1, RIGHT, 2]])
    successors = np.full((3, 4), -1)
    successors[route[:, 0], route[:, 1]] = route[:, 2]
    assert insert_shortcut(route, first, last, successors).tolist() == expected


def test_shortcut_replay_converges_to_optimal_steps():
    task = rl.read_maze(rl.EXAMPLES / "open.txt").task()
    run = ShortcutReplay(max_span=30, max_attempts=1000).train(task, episodes=3000)
    assert run.steps[run.success][0] > run.steps[-1] == rl.optimal_steps(task)


def test_shortcut_replay_discards_route_after_waypoint_moves():
    agent = ShortcutReplay(max_attempts=200).start(rl.WaypointMaze(ROOM).task())
    for rows in ROOM, ROOM[::-1]:
        run = agent.train(rl.WaypointMaze(rows).task(), episodes=2000)
        assert run.success[-1] and run.steps[-1] == 8  # 2 to the waypoint, and 6 from there to the goal


@pytest.mark.parametrize("name", ["max_span", "max_attempts"])
def test_shortcut_replay_rejects_zero_setting(name):
    with pytest.raises(ValueError, match=name):
        ShortcutReplay(**{name: 0})


def test_shortcut_replay_rejects_out_of_range_successor():
    task = rl.WaypointMaze(ROOM).task()
    agent = ShortcutReplay().start(task)
    agent.successors[0, 0] = 25
    with pytest.raises(ValueError, match="successors"):
        agent.train(task, episodes=1)
