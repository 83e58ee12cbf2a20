"""A Task as a Gymnasium environment."""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rlsupport._utils.validation import check_type
from rlsupport.tasks.moves import first_state, step
from rlsupport.tasks.task import ONGOING, SUCCESS, Task

ENVIRONMENT_ID = "rlsupport/Task-v0"
RGB_COLOURS = {"@": (214, 39, 40), "#": (40, 40, 40), ".": (255, 255, 255), "S": (200, 200, 200), "G": (42, 138, 60)}


class TaskEnv(gymnasium.Env):
    """A Task as a Gymnasium environment. `to_gymnasium` describes its parameters."""

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}

    def __init__(self, task: Task, render_mode: str | None = None) -> None:
        check_type(Task, task)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be one of {self.metadata['render_modes']}, got {render_mode!r}")
        self.task, self.render_mode, self.state, self.step_count = task, render_mode, task.starts[0], 0
        self.observation_space, self.action_space = map(gymnasium.spaces.Discrete, task.shape)
        self.spec = replace(gymnasium.spec(ENVIRONMENT_ID), kwargs={"task": task, "render_mode": render_mode})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        """Start an episode. Returns the observation and an empty info dict."""
        super().reset(seed=seed)
        self.state, self.step_count = first_state(self.task.arrays, self.np_random), 0
        return self._get_observation(), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Take an action. Returns the observation, reward, terminated, truncated, and `cost` and `is_success`."""
        task = self.task
        if not self.action_space.contains(action):
            raise ValueError(f"action must be an integer from 0 to {task.shape[1] - 1}, got {action!r}")
        if task.ending[self.state] != ONGOING or self.step_count == task.cap:
            raise gymnasium.error.ResetNeeded("the episode is over; call reset")
        self.state, reward, cost = step(task.arrays, self.state, int(action), self.np_random)
        self.step_count += 1
        terminated = bool(task.ending[self.state] != ONGOING)
        info = {"cost": float(cost), "is_success": bool(task.ending[self.state] == SUCCESS)}
        return self._get_observation(), float(reward), terminated, not terminated and self.step_count == task.cap, info

    def render(self) -> str | NDArray[np.uint8] | None:
        """Draw the task's picture, or else a row of its observations, with the agent as @ or a red square."""
        grid = np.array([list(row) for row in self.task.picture or ["." * self.task.shape[0]]])
        grid.flat[self.task.observation[self.state]] = "@"
        if self.render_mode == "rgb_array":
            colours = [[RGB_COLOURS.get(symbol, (120, 170, 230)) for symbol in row] for row in grid]
            return np.array(colours, np.uint8).repeat(16, axis=0).repeat(16, axis=1)
        text = "".join("".join(row) + "\n" for row in grid)
        return print(text) if self.render_mode == "human" else text if self.render_mode else None

    def _get_observation(self) -> int:
        if self.render_mode == "human":
            self.render()
        return int(self.task.observation[self.state])


gymnasium.register(ENVIRONMENT_ID, f"{__name__}:TaskEnv")


def to_gymnasium(task: Task, render_mode: str | None = None) -> TaskEnv:
    """Convert a task to a Gymnasium environment.

    `gymnasium.make("rlsupport.tasks.environments:rlsupport/Task-v0", task=task)` makes one too.

    Parameters
    ----------
    task : Task
        For example `maze.task()`.
    render_mode : {None, "ansi", "human", "rgb_array"}, default=None
        Whether `render` returns text, prints it, or returns an image.

    Returns
    -------
    gymnasium.Env
        An environment with discrete observations and actions. An ending terminates an episode, and the step cap
        truncates it. The info dict of a step has `cost` and `is_success`.
    """
    return TaskEnv(task, render_mode)
