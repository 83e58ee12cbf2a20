from types import ModuleType

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.transfer.equations import q_update
from tests.learners import TASK, CustomLearner, train_uncompiled

NOTEBOOK = """
import numpy as np
import rlsupport as rl
from collections import namedtuple

SCALAR, ARRAY, NESTED, HIDDEN = 1, np.ones(3), (1, (2.0, np.ones(2))), 1.0
POINT = namedtuple("Other", "x y")(1, 2)

@rl.compiled
def helper(x, default=1):
    return x + default

@rl.compiled
def read_hidden():
    return HIDDEN

def make_episode(enclosed, enclosed_array):
    @rl.compiled
    def episode(task, rng, limit, default_helper=None):
        values = SCALAR, ARRAY[1], NESTED[1][1][0], POINT.y, package.config.RATE, package.config.scale(2.0)
        total = values[0] + 2 * values[1] + 3 * values[2] + 5 * values[3] + 7 * values[4] + 11 * values[5]
        return limit, 0, total + 13 * helper(enclosed) + 17 * enclosed_array[0] + 19 * call_default() + rng.random()
    return episode

@rl.compiled
def call_default(function=read_hidden):
    return function()

ENCLOSED_ARRAY = np.ones(2)
episode = make_episode(1, ENCLOSED_ARRAY)
"""
EDITS = [
    "SCALAR = {}",
    "ARRAY[1] = {}",
    "NESTED[1][1][0] = {}",
    "POINT = POINT._replace(y={})",
    "HIDDEN = {}.5",
    "package.config.RATE = {}",
    "package.config.scale = rl.compiled(lambda x: x * {})",
    "package.config.scale.__code__ = (lambda x: x - {}).__code__",  # as %autoreload does
    "helper.__defaults__ = ({},)",
    "@rl.compiled\ndef helper(x, default=1): return x * default + {}",
    "episode = make_episode({}, ENCLOSED_ARRAY)",
    "ENCLOSED_ARRAY[0] = {}",
]


@pytest.mark.filterwarnings("error")  # a fallback to plain Python would hide stale code
def test_compiled_run_equals_uncompiled_after_random_edits():
    package, rng = ModuleType("package"), np.random.default_rng(0)
    package.config = ModuleType("package.config")
    vars(package.config).update(RATE=1, scale=rl.compiled(lambda x: x))
    namespace, costs = {"__name__": "__main__", "package": package}, set()
    exec(NOTEBOOK, namespace)
    for edit in ["", *rng.permutation(EDITS)]:
        exec(edit.format(rng.integers(2, 1000)), namespace)
        learner = CustomLearner(namespace["episode"])
        actual, expected = learner.train(TASK, episodes=2), train_uncompiled(learner, TASK, episodes=2)
        assert np.array_equal(actual.cost, expected.cost), edit
        costs.add(actual.cost[0])
    assert len(costs) == len(EDITS) + 1


def test_equal_closures_compile_once(monkeypatch):
    def train(value):
        def constant_update(old, reward, best_next, ended, alpha, gamma):
            return value

        return rl.QLearning().using(q_update=constant_update).train(TASK, episodes=1).q.max()

    assert [train(1.0), train(2.0)] == [1, 2]
    monkeypatch.delattr("rlsupport._compiler.training.compile_loop")
    assert [train(float(k)) for k in (2, 1, 2)] == [2, 1, 2]


def test_edit_to_package_function_takes_effect(monkeypatch):
    task = rl.WaypointMaze(["SG"]).task()
    assert rl.QLearning().train(task, episodes=1).q.max() == 0.1
    monkeypatch.setattr(q_update, "__code__", (lambda value, reward, best_next, ended, alpha, gamma: 7.0).__code__)
    assert rl.QLearning().train(task, episodes=1).q.max() == 7


def test_table_used_as_constant_is_rejected():
    agent = rl.QLearning().start(TASK)
    q = agent.q
    agent.learner = agent.learner.using(largest=lambda values: q[0, 0])
    with pytest.raises(ValueError, match="as arguments"):
        agent.train(TASK, episodes=1)
