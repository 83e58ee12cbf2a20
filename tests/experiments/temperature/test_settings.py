import pickle

import numpy as np
import pytest

import rlsupport as rl


@pytest.mark.parametrize(
    "name, value",
    [
        ("maze", "open.txt"),
        ("maze", rl.CostMaze.random(0, (4, 4))),
        ("decays", ()),
        ("decays", (0.5, 1.5)),
        ("decays", (0.9, 0.9)),
        ("decays", "0.9"),
        ("steps", 0),
        ("steps", 2.5),
        ("steps", (10, 20, 30)),
        ("run_count", 0),
        ("first_seed", -1),
        ("floor", 0.5),
        ("guard", "off"),
        ("mask_walls", "yes"),
    ],
)
def test_settings_reject_invalid_value_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        rl.TemperatureExperiment(**{name: value})


def test_settings_normalize_sequences():
    settings = rl.TemperatureExperiment(decays=np.array([0.5, 1]), steps=[300])
    expected = rl.TemperatureExperiment(decays=(0.5, 1.0), steps=300)
    assert {settings, pickle.loads(pickle.dumps(settings))} == {expected}


@pytest.mark.parametrize("steps, expected", [(300, [300, 300]), ((300, 700), [300, 700])])
def test_get_steps_returns_length_of_each_task(steps, expected):
    assert [rl.TemperatureExperiment(steps=steps).get_steps(task) for task in ("1wp", "2wp")] == expected
