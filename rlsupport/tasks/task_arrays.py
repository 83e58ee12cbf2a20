"""A Task in the form that compiled code can take."""

from typing import NamedTuple

import numpy as np

from rlsupport._utils.arrays import FloatArray, IntArray, make_read_only
lazy from rlsupport.tasks.task import Task


class TaskArrays(NamedTuple):
    """What a learner's functions get as `task`. The first nine fields are the Task's own.

    The others are for `first_state`, `step` and `observe`. Their states are unsigned, which makes indexing faster.
    """

    next_state: IntArray
    reward: FloatArray
    cost: FloatArray
    ending: IntArray
    observation: IntArray
    start: int | FloatArray
    cap: int
    discount: float
    shape: tuple[int, int]
    starts: IntArray  # the states in which an episode may start
    start_odds: FloatArray  # their probabilities, divided by the largest
    chance: FloatArray  # one row if all moves share it, so that a draw does not depend on the action
    transitions: tuple[IntArray, FloatArray]  # by [state, column]: the next state, and (reward, cost) in one cache line
    observations: IntArray  # empty if each state is its own observation


def build_task_arrays(task: Task) -> TaskArrays:
    start = task.start if isinstance(task.start, np.ndarray) else int(task.start)
    chance, is_partial = task.chances, (task.observation != np.arange(len(task.ending))).any()
    is_shared = task.shape[1] > 1 and (chance == chance[0, 0]).all()
    tables: list[np.ndarray] = [
        table.reshape(chance.shape) for table in (task.next_state.astype(np.uint32), task.reward, task.cost)
    ]
    # There is a column for each action and outcome. With slips only their sum matters, which saves over half.
    if all((table[:, 1:, :-1] == table[:, :-1, 1:]).all() for table in tables):
        tables = [np.hstack([table[:, 0], table[:, 1:, -1]]) for table in tables]
    next_state, reward, cost = (table.reshape(len(table), -1) for table in tables)
    return TaskArrays(
        *(task.next_state, task.reward, task.cost, task.ending, task.observation),
        *(start, int(task.cap), float(task.discount), task.shape),
        starts=make_read_only(task.starts.astype(np.uint32)),
        start_odds=make_read_only(task.start_chance[task.starts] / task.start_chance.max()),
        chance=make_read_only(chance[:1, :1].copy()) if is_shared else chance,
        transitions=(make_read_only(next_state), make_read_only(np.stack([reward, cost], axis=-1))),
        observations=make_read_only(np.array(task.observation if is_partial else [], np.uint32)),
    )
