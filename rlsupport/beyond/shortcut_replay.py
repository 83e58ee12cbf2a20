"""A baseline for paper A: repeat the shortest success so far, and try shortcuts in it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rlsupport._compiler.decorators import compiled
from rlsupport._utils.arrays import IntArray
from rlsupport._utils.validation import Count
from rlsupport.learner import Learner, Part, Tables
from rlsupport.runs import Outcome
from rlsupport.tasks.moves import first_state, observe, step
from rlsupport.tasks.task import ONGOING, Task
from rlsupport.tasks.task_arrays import TaskArrays


@compiled
def insert_shortcut(route: IntArray, first: int, last: int, successors: IntArray) -> IntArray:
    """Return the route's actions, with steps `first` to `last` replaced by the shortest known path between their ends.

    `route` has a row (cell, action, next cell) for each step. `successors[cell, action]` is -1 where unknown.
    """
    start, end = route[first, 0], route[last, 2]
    predecessors = np.full((len(successors), 2), -1)  # the cell and action by which the search reached each cell
    queue = [start]
    while queue and end != start and predecessors[end, 0] < 0:  # breadth-first search
        cell = queue.pop(0)
        for action, successor in enumerate(successors[cell]):
            if successor >= 0 and predecessors[successor, 0] < 0:
                predecessors[successor, 0], predecessors[successor, 1] = cell, action
                queue.append(successor)
    actions = list(route[:first, 1]) + list(route[last + 1 :, 1])
    while end != start and predecessors[end, 0] >= 0:
        end, action = predecessors[end]
        actions.insert(first, action)
    return np.array(actions)


@compiled
def shortcut_episode(
    task: TaskArrays, rng: Generator, limit: int, successors: IntArray, trajectory: IntArray,
    best_route: IntArray, best_length: IntArray, attempt_count: IntArray, max_span: int, max_attempts: int,
) -> tuple[int, int, float, float]:  # fmt: skip
    """Replay the best route with one random shortcut, and act at random once its actions are used up."""
    route, actions = best_route[: best_length[0]], best_route[: best_length[0], 1]
    if len(route) > 0 and attempt_count[0] < max_attempts:
        first = int(rng.random() * len(route))
        actions = insert_shortcut(route, first, min(first + int(rng.random() * max_span), len(route) - 1), successors)
    state, cost, total_reward = first_state(task, rng), 0.0, 0.0
    for t in range(limit):
        cell = observe(task, state)
        action = actions[t] if t < len(actions) else int(rng.random() * successors.shape[1])
        state, reward, step_cost = step(task, state, action, rng)
        cost, total_reward = cost + step_cost, total_reward + reward
        successors[cell, action] = observe(task, state)
        trajectory[t, 0], trajectory[t, 1], trajectory[t, 2] = cell, action, successors[cell, action]
        if task.ending[state] != ONGOING:
            break
    return t + 1, state, cost, total_reward


@compiled
def update_best_route(
    episode: Outcome, trajectory: IntArray, best_route: IntArray, best_length: IntArray,
    attempt_count: IntArray, max_attempts: int,
) -> None:  # fmt: skip
    """Store a shorter success. Discard the route if a replay with no shortcut failed or took longer."""
    if attempt_count[0] >= max_attempts and (episode.length > best_length[0] or not episode.success):
        best_length[0] = 0
    attempt_count[0] += 1
    if episode.success and (best_length[0] == 0 or episode.length < best_length[0]):
        for t in range(episode.length):  # a slice assignment would take seconds longer to compile
            best_route[t, 0], best_route[t, 1], best_route[t, 2] = trajectory[t]
        best_length[0], attempt_count[0] = episode.length, 0


@dataclass(frozen=True, kw_only=True)
class ShortcutReplay(Learner):
    """Act at random until an episode succeeds, then replay the shortest success and try one shortcut per episode.

    Like paper A's learner, it observes only the cell, and success or failure. It assumes deterministic moves,
    and has a list of actions in place of a policy.

    Parameters
    ----------
    max_span : int, default=20
        The most steps of the route that one shortcut replaces.
    max_attempts : int, default=50
        The number of episodes without a shorter route after which it stops trying shortcuts.
    """

    max_span: Count = 20
    max_attempts: Count = 50

    def parts(self) -> list[Part]:
        return [shortcut_episode, update_best_route]

    def tables(self, task: Task, rng: Generator) -> Tables:
        return {
            "successors": np.full(task.shape, -1),
            "trajectory": np.zeros((task.cap, 3), int),
            "best_route": np.zeros((task.cap, 3), int),
            "best_length": np.zeros(1, int),
            "attempt_count": np.zeros(1, int),
        }

    def _check_tables(self, tables: Tables) -> None:
        cells = np.append(tables["successors"], tables["best_route"][:, ::2])  # compiled code indexes by these
        if not -1 <= cells.min() <= cells.max() < len(tables["successors"]):
            raise ValueError(f"successors and best_route must hold cell indices, got {cells.min()} to {cells.max()}")
