import copy
import pickle

import numpy as np
import pytest

import rlsupport as rl


def make_irregular_task():
    rng = np.random.default_rng(0)
    return rl.Task(
        next_state=rng.integers(6, size=(6, 4, 4)),
        reward=rng.random((6, 4, 4)),
        cost=rng.random((6, 4, 4)),
        chance=rng.dirichlet(np.ones(4), (6, 4)),
        ending=[0, 0, 0, 0, 0, 1],
        observation=[0, 1, 1, 2, 2, 0],
        start=0,
        cap=9,
    )


FIELD = rl.CostMaze.random(0, (3, 4))


@pytest.mark.parametrize(
    "task",
    [FIELD.task(slip=0.9), FIELD.task(slip=0.9).slippery(0.9), make_irregular_task()],
    ids=["slippery", "slippery twice", "irregular"],
)
def test_step_returns_entry_of_task_tables(task):
    rng, same_rng = np.random.default_rng(0), np.random.default_rng(0)
    for _, state, action in np.ndindex(20, len(task.ending) - 1, 4):
        move = state, action, np.searchsorted(task.chance[state, action].cumsum(), same_rng.random())
        assert rl.step(task.arrays, state, action, rng) == (task.next_state[move], task.reward[move], task.cost[move])
        assert rl.observe(task.arrays, state) == task.observation[state]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda task: pickle.loads(pickle.dumps(task))])
def test_copied_task_is_read_only(duplicate):
    task = duplicate(FIELD.task(slip=0.1))
    arrays = [value for value in (*task.arrays, *task.arrays.transitions, task.starts) if isinstance(value, np.ndarray)]
    assert len(arrays) > 10 and not any(array.flags.writeable for array in arrays)
