"""An agent: a learner's tables and the state of its training."""

from copy import copy, deepcopy
from dataclasses import fields
from inspect import signature
from operator import eq
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np

from rlsupport._compiler.decorators import is_from_package
from rlsupport._compiler.linking import replace_callees
from rlsupport._compiler.loop import COST, IS_SUCCESS, LENGTH, REWARD
from rlsupport._compiler.training import Trainer
from rlsupport._migrations import migrate_agent
from rlsupport._utils.arrays import FloatArray
from rlsupport._utils.cancellation import raise_if_cancelled
from rlsupport._utils.random_streams import Seed, create_generator
from rlsupport._utils.validation import Count, check_array, check_type, check_values
from rlsupport.runs import Episode, Run
from rlsupport.tasks.exact import greedy_policy
from rlsupport.tasks.moves import play
from rlsupport.tasks.task import Task
lazy from rlsupport.learner import Learner, Tables

UNLIMITED, MAX_LOG_ROWS = 2**62, 2**12


class PendingEpisode(NamedTuple):
    """An episode that was played, but that ended after the `steps` of its call."""

    log_row: FloatArray
    steps_spent: int
    learner: Learner
    fingerprints: tuple[object, object]


class Agent:
    """A learner with its tables. Create one with `learner.start`.

    Each table is an attribute, such as `agent.q` or `agent.temperature`: an array that training changes in place, and
    that you may edit. A table that follows from the others, such as `policy`, is read-only. To change a setting, assign
    `agent.learner = dataclasses.replace(agent.learner, epsilon=0)`. A setting that only initialises a table is refused.

    Parameters
    ----------
    learner : Learner
        The settings and functions to train with.
    task : Task
        The task that sets the shapes of the tables.
    seed : int or tuple of int
        The seed of all the agent's training.
    """

    def __init__(self, learner: Learner, task: Task, seed: Seed) -> None:
        check_type(Task, task)
        rng = create_generator(seed, "run")
        tables = learner.tables(task, rng)
        if (dtype := np.asarray(tables.get("q", 0.0)).dtype).kind in "iub":
            raise ValueError(f"q must have a floating dtype, got {dtype}")
        tables = tables if is_from_package(learner.tables) else deepcopy(tables)  # or two agents might share an array
        vars(self).update(learner=learner, tables=tables, _rng=rng, _shape=task.shape, _cap=task.cap, _task=task)
        vars(self).update(_episode_count=np.zeros(1, int), _pending=None, _layouts=_get_layouts(tables))
        vars(self).update(_checked_learner=learner)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"this agent has no table called {name}")
        if name != self.learner._derived_table:
            return self.tables[name]
        self._refresh_tables()
        return np.broadcast_to(self.tables[name], self.tables[name].shape)  # a read-only view

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "learner" and type(value) is type(self.learner):
            if self._task is not None:
                self._check_learner(value, self._task)
            value._check_tables(self.tables)
            vars(self)["learner"] = value
        elif name == self.learner._derived_table:
            raise ValueError(f"{name} follows from this agent's other tables; set those instead")
        elif name in self._layouts:
            table, expected = self.tables[name].copy(), check_array(name, value)
            try:
                table[...] = expected
            except ValueError:
                raise ValueError(f"{name} must have shape {table.shape}, got {expected.shape}") from None
            if table.dtype.kind != "f" and (table != expected).any():
                raise ValueError(f"{name} has dtype {table.dtype}, which cannot hold these values")
            self.learner._check_tables(self.tables | {name: table})
            self.tables[name][...] = table
        else:
            raise ValueError(
                f"you can set {', '.join(self._layouts)}, or learner to one of the class that the agent started with"
            )

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables})

    def __copy__(self) -> Self:
        return deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_task": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migrate_agent(state))
        vars(self).setdefault("_layouts", _get_layouts(self.tables))

    @property
    def episodes(self) -> int:
        """The number of episodes recorded so far."""
        return int(self._episode_count[0])

    @property
    def policy(self) -> FloatArray:
        """P(action | observation), of shape (n_observations, n_actions): the table `policy`, or else greedy in `q`."""
        if not {"policy", "q"} & set(self.tables):
            raise ValueError("an agent needs a table called policy or q to play by; or use rl.play(task, policy)")
        if "policy" in self.tables:
            return self.__getattr__("policy")
        return np.broadcast_to(greedy_policy(self.q), self.q.shape)

    def play(self, task: Task, seed: Seed = 0) -> Episode:
        """Play one episode under `policy`, with no learning. Functions replaced through `using` stay replaced.

        Parameters
        ----------
        task : Task
            Any task of the agent's shape.
        seed : int or tuple of int, default=0
            The seed of this episode. Playing does not affect later training.

        Returns
        -------
        Episode
            The episode, step by step.
        """
        return replace_callees(play, dict(self.learner.replacements))(task, self.policy, seed)

    def train(self, task: Task, *, steps: int | None = None, episodes: int | None = None) -> Run:
        """Continue training. Several calls give the same episodes as one call of their total length.

        An episode that outlasts `steps` is played to its end, and recorded by the call whose steps reach that end. It
        is discarded if the task changes first, or if a call by `episodes` follows a change to a setting or a table.

        Parameters
        ----------
        task : Task
            Any task of the agent's shape.
        steps : int, default=None
            The number of further steps.
        episodes : int, default=None
            The number of further episodes. Give either `steps` or `episodes`.

        Returns
        -------
        Run
            The episodes that this call recorded, and copies of the tables.
        """
        return self._train(task, steps, episodes, is_last_call=False)

    def _train(self, task: Task, steps: int | None, episodes: int | None, is_last_call: bool) -> Run:
        check_type(Task, task)
        if (steps is None) == (episodes is None):
            raise ValueError("give either steps or episodes")
        check_values(Count | None, steps=steps, episodes=episodes)
        self._prepare_tables(task)
        trainer = Trainer(self.learner, task, self.tables, self._rng, self._episode_count, is_last_call)
        steps_left, episodes_left, first_row, logs = int(steps or UNLIMITED), episodes or UNLIMITED, np.zeros(4), []
        if pending := self._pending:
            is_valid, is_unedited = map(eq, pending.fingerprints, self._compute_fingerprints(task, pending.log_row))
            if is_valid and (steps or (is_unedited and self.learner is pending.learner)):
                first_row, steps_left = pending.log_row, steps_left + pending.steps_spent
        vars(self)["_pending"] = None
        while steps_left > 0 and episodes_left > 0:
            raise_if_cancelled()
            log = np.zeros((min(episodes_left, MAX_LOG_ROWS), 4))
            log[0], first_row = first_row, np.zeros(4)
            count, steps_left = trainer.run(steps_left, log)
            logs.append(log[:count])
            episodes_left -= count
            if count < len(log) and log[count, LENGTH]:
                if not is_last_call:
                    fingerprints = self._compute_fingerprints(task, log[count])
                    vars(self)["_pending"] = PendingEpisode(log[count].copy(), steps_left, self.learner, fingerprints)
                break
        if trainer.is_checked or not self.learner._learns_between_episodes:
            self._refresh_tables()
        else:  # its callbacks keep the derived table current
            self.learner._check_tables(self.tables)
        lengths, is_success, costs, rewards = (
            np.concatenate([log[:, column] for log in logs], dtype=dtype, casting="unsafe")
            for column, dtype in ((LENGTH, int), (IS_SUCCESS, bool), (COST, float), (REWARD, float))
        )
        tables: dict[str, Any] = {name: copy(self.tables.get(name)) for name in ("q", "temperature", "policy")}
        return Run(lengths, is_success, costs, total_reward=None if np.isnan(rewards).any() else rewards, **tables)

    def _refresh_tables(self) -> None:
        """Validate the tables, which a user may have edited or replaced, and recompute the derived one."""
        layouts = _get_layouts(self.tables)
        for name, expected in self._layouts.items():
            if layouts.get(name) != expected:
                raise ValueError(
                    f"the table {name} must have (shape, dtype, writeable) {expected}, got {layouts.get(name)}"
                )
        self.learner._check_tables(self.tables)
        self.learner._refresh_tables(self.tables)

    def _prepare_tables(self, task: Task) -> None:
        if task.shape != self._shape:
            raise ValueError(f"the agent's tables are for {self._shape} observations and actions, not {task.shape}")
        self._check_learner(self.learner, task)
        self._refresh_tables()
        if task.cap > self._cap:  # tables with a row per step must grow
            for name, table in self.learner.tables(task, create_generator(0, "template")).items():
                if isinstance(table, np.ndarray) and table.ndim and len(table) > len(self.tables[name]):
                    self.tables[name] = np.concatenate([self.tables[name], table[len(self.tables[name]) :]])
            vars(self).update(_cap=task.cap, _layouts=_get_layouts(self.tables))
        vars(self).update(_task=task, _checked_learner=self.learner)

    def _check_learner(self, learner: Learner, task: Task) -> None:
        """Raise ValueError if a changed setting needs other tables, or could only have acted through initial values."""
        if learner is (previous := self._checked_learner):
            return
        changed = [f.name for f in fields(learner) if getattr(learner, f.name) is not getattr(previous, f.name)]
        used = {name for part in learner.parts() for name in signature(part).parameters} - set(self.tables)
        old, new = (each.tables(task, create_generator(0, "template")) for each in (previous, learner))
        for name, layout in _get_layouts(new).items():
            is_same = used.issuperset(changed) or np.array_equal(
                old.get(name, ()), new[name], new[name].dtype.kind == "f"
            )
            if layout != _get_layouts(old).get(name) or not is_same:
                raise ValueError(
                    f"changing {', '.join(changed)} needs a new table {name}; start a new agent, or edit agent.{name}"
                )

    def _compute_fingerprints(self, task: Task, log_row: FloatArray) -> tuple[object, object]:
        """Identify the task and the integer tables, then the float tables. Rows past the episode do not count."""
        row_count = max(task.shape[0], int(log_row[LENGTH]))
        checksums: tuple[list[object], list[object]] = [task.digest], []
        for table in (self.tables[name] for name in self._layouts if name != self.learner._derived_table):
            checksums[table.dtype.kind == "f"].append(crc32(np.atleast_1d(table)[:row_count].ravel()))
        return checksums


def _get_layouts(tables: Tables) -> dict[str, tuple[object, ...]]:
    return {name: (t.shape, t.dtype, t.flags.writeable) for name, t in tables.items() if isinstance(t, np.ndarray)}
