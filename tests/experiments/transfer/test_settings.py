from dataclasses import FrozenInstanceError

import pytest

import rlsupport as rl


@pytest.mark.parametrize(
    "name, value",
    [
        ("run_count", 0),
        ("run_count", 2.5),
        ("run_count", None),
        ("first_seed", -1),
        ("lam", 0),
        ("lam", "big"),
        ("gamma", 1.5),
        ("source_episodes", 0),
        ("overwrite", "no"),
        ("methods", ()),
        ("methods", "k-means"),
        ("methods", ("SARSA",)),
        ("cell", (30, 0)),
        ("cell", (1, 2, 3)),
        ("maze", "field.csv"),
    ],
)
def test_settings_reject_invalid_value(name, value):
    with pytest.raises(ValueError, match=name):
        rl.TransferExperiment(**{name: value})


def test_settings_reject_waypoint_maze(two_waypoints):
    with pytest.raises(ValueError, match="CostMaze.*got WaypointMaze"):
        rl.TransferExperiment(maze=two_waypoints)


def test_settings_reject_random_maze_options_with_fixed_maze(target):
    with pytest.raises(ValueError, match="smooth"):
        rl.TransferExperiment(maze=target, smooth=1)


def test_settings_are_frozen_and_hashable():
    settings = rl.TransferExperiment(methods=["k-means", "Q-learning"], cell=[1, 2])
    assert settings in {rl.TransferExperiment(methods=("Q-learning", "k-means"), cell=(1, 2))}
    with pytest.raises(FrozenInstanceError):
        settings.lam = 1
