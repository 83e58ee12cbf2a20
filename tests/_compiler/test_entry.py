from collections import namedtuple

import numpy as np
import pytest

import rlsupport as rl
from tests.learners import TASK, CustomLearner


@pytest.mark.filterwarnings("error")
def test_array_setting_of_any_memory_layout_reads_correctly():
    episode = rl.compiled(lambda task, rng, limit, extra: (limit, 0, extra[0, 1] + 100 * extra[1, 0]))
    grid = np.arange(30.0).reshape(6, 5)
    for array in np.arange(24.0).reshape(4, 6).T, grid[:, 1:], grid[:, 1:].copy(), grid[::-1, :4]:
        assert CustomLearner(episode, extra=array).train(TASK, episodes=1).cost[0] == array[0, 1] + 100 * array[1, 0]


def test_string_setting_default_argument_and_state_difference():
    @rl.compiled
    def episode(task, rng, limit, extra, offset=0.5):
        below = rl.step(task, 0, 1, rng)[0]
        return limit, below, len(extra) + offset + (rl.first_state(task, rng) - below)

    for _ in range(50):  # a string that lost a reference each time would crash the process
        assert CustomLearner(episode, extra="".join(["sl", "ow"])).train(TASK, episodes=1).cost[0] == 4 + 0.5 - 3


@pytest.mark.filterwarnings("error")
def test_redefined_namedtuple_setting_reads_named_field():
    episode = rl.compiled(lambda task, rng, limit, extra: (limit, 0, extra.low))
    for fields in "low high", "high low":
        bounds = namedtuple("Bounds", fields)(low=1.0, high=9.0)
        assert CustomLearner(episode, extra=bounds).train(TASK, episodes=1).cost[0] == 1
