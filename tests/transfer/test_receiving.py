import numpy as np
import pytest

import rlsupport as rl


def test_transfer_learns_only_without_overwrite(target):
    task, table = target.task(), np.random.default_rng(0).random((144, 4))
    slow, fast = (rl.Transfer(table, alpha=alpha).train(task, episodes=5) for alpha in (0.1, 1))
    assert np.array_equal(slow.steps, fast.steps)
    learned = rl.Transfer(table, overwrite=False, alpha=1).train(task, episodes=500)
    assert learned.steps[-20:].mean() < 40 < slow.steps.mean()


def test_rows_of_nan_transfer_nothing(target):
    blank = rl.Transfer(np.full((144, 4), np.nan)).train(target.task(), episodes=5)
    assert np.array_equal(blank.q, rl.QLearning().train(target.task(), episodes=5).q)


@pytest.mark.parametrize(
    "table", [np.zeros((143, 4)), np.zeros(4), np.full((144, 4), np.inf), [[np.nan, 0, 0, 0]] * 144]
)
def test_transfer_validates_table(table, target):
    with pytest.raises(ValueError, match="transferred"):
        rl.Transfer(table).train(target.task(), episodes=1)
