"""A learner is a set of settings, the tables that it starts with, and the functions that change them."""

from collections.abc import Callable
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from inspect import isfunction, signature
from typing import Any, ClassVar, Self, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rlsupport._compiler.linking import get_callees
from rlsupport._migrations import migrate_learner
from rlsupport._utils.random_streams import Seed
from rlsupport._utils.validation import check_values, resolve_annotation
from rlsupport.agent import Agent
from rlsupport.runs import Run
from rlsupport.tasks.task import Task

type Part = Callable[..., object]
type Tables = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True)
class Learner:
    """The base of all learners. Subclass it as a frozen dataclass whose fields are the settings, and define `parts`.

    Parameters
    ----------
    replacements : tuple of (str, callable), default=()
        The replaced functions, by name. Set it through `using`.
    """

    replacements: tuple[tuple[str, Part], ...] = field(default=(), repr=False)
    _derived_table: ClassVar[str | None] = None  # the name of the table that `_refresh_tables` computes
    _learns_between_episodes: ClassVar[bool] = False  # if so, a run need not finish an episode that it will not record

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if _is_default_overridden(self, setting):
                raise ValueError(f"a new default for {setting.name} needs a type, and @dataclass(frozen=True) above")
            check_values(setting.type, **{setting.name: value})
            if value is not None and get_args(resolve_annotation(setting.type))[:1] == (float,):
                object.__setattr__(self, setting.name, float(value))  # or 0 and 0.1 would be compiled separately

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migrate_learner(state))

    def parts(self) -> list[Part]:
        """Return the function that plays an episode, followed by those that learn from the finished episode.

        Returns
        -------
        list of callable
            The first takes (task, rng, limit), and returns the episode's length, last state, cost and, optionally,
            total reward. The others take the episode's outcome. Each names the tables and settings that it needs as
            further parameters.
        """
        raise ValueError(f"{type(self).__name__} needs a method `parts` that lists its functions")

    def tables(self, task: Task, rng: Generator) -> Tables:
        """Create the tables of an untrained agent.

        Parameters
        ----------
        task : Task
            The task that sets their shapes.
        rng : numpy.random.Generator
            The source of any random initial values.

        Returns
        -------
        dict of ndarray
            The tables by name. By default, a `q` of zeros, of shape (n_observations, n_actions).
        """
        return {"q": np.zeros(task.shape)}

    def using(self, **replacements: Part) -> Self:
        """Return the same learner with some of its functions replaced. The task is never affected.

        Parameters
        ----------
        **replacements : callable
            For the name of any function that the learner calls, a function with the same parameters.

        Returns
        -------
        Learner
            A new learner.
        """
        known: dict[str, Any] = {part.__name__: part for part in self.parts()}
        for function in (queue := list(known.values())):
            queue += [callee for name, callee in get_callees(function).items() if name not in known]
            known |= get_callees(function)
        for name, function in replacements.items():
            if name not in known:
                raise ValueError(f"this learner calls no {name} by that bare name; it calls {', '.join(sorted(known))}")
            if not isfunction(function) or function.__code__.co_kwonlyargcount:
                raise ValueError(f"a replacement for {name} must be a plain function with no keyword-only arguments")
            expected, actual = signature(known[name]).parameters, signature(function).parameters
            required_count = sum(parameter.default is parameter.empty for parameter in actual.values())
            if known[name] not in self.parts() and not required_count <= len(expected) <= len(actual):
                raise ValueError(f"a replacement for {name} must take ({', '.join(expected)})")
        return replace(self, replacements=tuple((dict(self.replacements) | replacements).items()))

    def start(self, task: Task, seed: Seed = 0) -> Agent:
        """Create an untrained agent, which can be trained in several calls.

        Parameters
        ----------
        task : Task
            The task that sets the shapes of its tables.
        seed : int or tuple of int, default=0
            The seed of all the agent's training.

        Returns
        -------
        Agent
            The agent.
        """
        return Agent(self, task, seed)

    def train(self, task: Task, *, steps: int | None = None, episodes: int | None = None, seed: Seed = 0) -> Run:
        """Start an agent and train it once.

        Parameters
        ----------
        task : Task
            The task to learn.
        steps : int, default=None
            The run records the episodes that end within this many steps.
        episodes : int, default=None
            The number of episodes. Give either `steps` or `episodes`.
        seed : int or tuple of int, default=0
            The same seed gives the same run.

        Returns
        -------
        Run
            The episodes and the final tables.
        """
        return self.start(task, seed)._train(task, steps, episodes, is_last_call=True)

    def _get_arguments(self, task: Task, tables: Tables) -> dict[str, object]:
        """Return the values that parts can name besides the settings and tables."""
        return {"task": task.arrays}

    def _get_closing_parts(self, has_user_parts: bool) -> list[Part]:
        """Return the parts that run last, to update the derived table after users' code."""
        return []

    def _check_tables(self, tables: Tables) -> None:
        """Raise ValueError if the tables, which a user may have edited, hold values that the parts cannot use."""

    def _refresh_tables(self, tables: Tables) -> None:
        """Recompute the derived table from the others."""


def _is_default_overridden(learner: Learner, setting: Field[object]) -> bool:
    """Return whether a subclass gave `setting` a new default that the dataclass does not know of."""
    default = getattr(type(learner), setting.name, MISSING)
    if default is setting.default or repr(default) == repr(setting.default):  # pickling copies a default
        return False
    owner = next(base for base in type(learner).__mro__ if setting.name in vars(base))  # %autoreload edits a default
    return "__dataclass_fields__" not in vars(owner) or setting.name not in owner.__annotations__
