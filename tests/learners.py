"""Tasks, learners and helpers that the tests of several modules share."""

import os
import subprocess
import sys
from dataclasses import dataclass
from unittest.mock import patch

import numba
import numpy as np
import pytest

import rlsupport as rl

MAZE = rl.WaypointMaze(["S..", ".#1", "G.."])
TASK, TABLE = MAZE.task(), np.random.default_rng(0).random((9, 4))
LEARNERS = [
    rl.ProfitSharing(block=7),
    rl.QLearning(),
    rl.Reinforce(discount=0.9),
    rl.LikelihoodAscent(),
    rl.SelfImitation(),
    rl.ReplayTransfer(TABLE),
    rl.TemperedTransfer(TABLE, learn_q=True),
]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)


@dataclass(frozen=True)
class CustomLearner(rl.Learner):
    function: object
    bonus: float = 0.1
    extra: object = None
    callbacks: tuple = ()

    def parts(self):
        return [self.function, *self.callbacks]


def train_uncompiled(learner, task, **length):
    with patch.object(numba.config, "DISABLE_JIT", True):
        return learner.train(task, **length)


def run_script(script, directory=None, preexec_fn=None, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    return subprocess.check_output(
        [sys.executable, "-c", script], cwd=directory, env=environment, text=True, preexec_fn=preexec_fn
    )


def make_choice_task(endings, cap=1):
    """One cell. Each action ends in success (1) or failure (2), or stays (0), and its cost tells which it was."""
    return rl.Task(
        next_state=[endings] * 3,
        reward=np.zeros((3, len(endings))),
        cost=[1000.0 ** np.arange(len(endings))] * 3,
        ending=[0, 1, 2],
        observation=[0, 0, 0],
        start=0,
        cap=cap,
    )


def find_run(learner, task, steps, success):
    """The run of the first seed whose episodes have these lengths and outcomes."""
    runs = (learner.train(task, episodes=len(steps), seed=seed) for seed in range(5000))
    return next(run for run in runs if run.steps.tolist() == steps and run.success.tolist() == success)
