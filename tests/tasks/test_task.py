from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"next_state": np.full((3, 4), 3)}, r"next_state\[0, 0\] is 3"),
        ({"next_state": np.full((3, 4), -1)}, "is -1"),
        ({"next_state": np.full((3, 4), 0.5)}, "an integer"),
        ({"next_state": np.zeros((3, 4))}, "cannot be reached"),
        ({"reward": np.zeros((3, 3))}, "reward must have shape"),
        ({"reward": np.full((3, 4), np.nan)}, "NaN"),
        ({"cost": -np.ones((3, 4))}, "0 or more"),
        ({"observation": [0, 1, 9]}, r"observation\[2\]"),
        ({"ending": [0, 0, 7]}, "ending"),
        ({"start": 3}, "start"),
        ({"start": 2}, "start"),
        ({"cap": 1}, r"shorter than the shortest route \(2\)"),
        ({"cap": 10**9}, "at most"),
    ],
)
def test_task_rejects_invalid_tables(change, message):
    with pytest.raises(ValueError, match=message):
        replace(rl.WaypointMaze(["S.G"]).task(), **change)


def test_task_tables_are_read_only():
    with pytest.raises(ValueError, match="read-only"):
        rl.WaypointMaze(["S.G"]).task().next_state[0, 0] = 99


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"chance": np.full((3, 4, 4), 0.3)}, "sum to 1"),
        ({"chance": None}, "shape"),
        ({"start": [0.5, 0, 0.5]}, "goes on"),
        ({"start": [0.5, 0.4, 0]}, "sum to 1"),
    ],
)
def test_task_rejects_invalid_probabilities(change, message):
    with pytest.raises(ValueError, match=message):
        replace(rl.WaypointMaze(["S.G"]).task(slip=0.1), **change)
