import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.learners import run_script

STORED = Path(__file__).with_name("stored")


def load_stored(commit):
    with (STORED / f"{commit}.pickle").open("rb") as file:
        return pickle.load(file)


@pytest.mark.parametrize("index", range(10))
def test_version_2_agent_continues_as_it_did_in_that_release(index):
    """Each case holds a learner, its agent after 53 episodes from seed 3, that run, and the next 47 episodes."""
    stored = load_stored("5a783f5")
    task, case = stored["task"], stored["cases"][index]
    assert case["agent"].episodes == 53 and case["run"].total_reward is None
    runs = case["learner"].train(task, episodes=53, seed=3), case["agent"].train(task, episodes=47)
    for actual, expected in zip(runs, (case["run"], case["later_run"])):
        for name in "steps", "success", "cost", "q", "temperature", "policy":
            assert np.array_equal(getattr(actual, name), getattr(expected, name))


def test_version_2_pickle_loads_before_package_is_imported():
    script = f"import pickle; print(pickle.load(open({str(STORED / '5a783f5.pickle')!r}, 'rb'))['task'])"
    assert run_script(script) == "Task(12 states, 6 observations, 4 actions, cap 12)\n"
