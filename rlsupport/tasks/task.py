"""One table for every task."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rlsupport._utils.arrays import FloatArray, IntArray, make_read_only
from rlsupport._utils.validation import Count, Index, Probability, check_array, check_probabilities, check_values
from rlsupport.tasks.routes import cheapest_route
from rlsupport.tasks.task_arrays import TaskArrays, build_task_arrays

ONGOING, SUCCESS, FAILURE = 0, 1, 2
MAX_CAP = 10_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Task:
    """An episodic task as tables. It is immutable, and its goal can be reached within its cap.

    Parameters
    ----------
    next_state : array-like of shape (n_states, n_actions) or (n_states, n_actions, n_outcomes)
        The state after each move. The last axis is there only with `chance`. In a maze, actions 0 to 3 are up, down,
        left and right.
    reward : array-like, of the shape of `next_state`
        What a learner receives for each move.
    cost : array-like, of the shape of `next_state`
        What a run reports for each move, 0 or more.
    ending : array-like of shape (n_states,)
        0 (`ONGOING`), or 1 or 2 if entering the state ends the episode in success or failure.
    observation : array-like of shape (n_states,)
        What the agent sees in each state.
    start : int or array-like of shape (n_states,)
        The first state, or the probability of each.
    cap : int
        The maximum number of steps in an episode, at most 10,000,000.
    discount : float, default=0.99
        Gamma, for learners and solvers that are given none.
    chance : array-like of shape (n_states, n_actions, n_outcomes), default=None
        The probability of each outcome, if moves have several.
    picture : sequence of str, default=()
        Rows of one character per observation, for Gymnasium's `render`.
    """

    next_state: IntArray
    reward: FloatArray
    cost: FloatArray
    ending: IntArray
    observation: IntArray
    start: int | FloatArray
    cap: int
    discount: float = 0.99
    chance: FloatArray | None = None
    picture: Sequence[str] = ()

    def __post_init__(self) -> None:
        shape = check_array("next_state", self.next_state, *[None] * (2 if self.chance is None else 3)).shape
        arrays = {
            "next_state": _check_indices("next_state", self.next_state, shape[0], *shape),
            "reward": check_array("reward", self.reward, *shape),
            "cost": check_array("cost", self.cost, *shape),
            "ending": _check_indices("ending", self.ending, 3, shape[0]),
            "observation": _check_indices("observation", self.observation, shape[0], shape[0]),
        }
        if self.chance is not None:
            arrays["chance"] = check_probabilities("chance", self.chance, *shape)
        if np.ndim(self.start):
            arrays["start"] = check_probabilities("start", self.start, shape[0])
        else:
            check_values(Index, start=self.start)
        for name, array in arrays.items():
            object.__setattr__(self, name, make_read_only(array))
        check_values(Count, cap=self.cap)
        check_values(Probability, discount=self.discount)
        if not self.start_chance.any() or self.start_chance @ self.ending > 0:
            raise ValueError("start must be a state in which the episode goes on")
        if (self.cost < 0).any():
            raise ValueError("cost must be 0 or more everywhere")
        if self.cap > MAX_CAP:
            raise ValueError(f"the step cap can be at most {MAX_CAP:,}, not {self.cap:,}")
        if self.cap < (fewest := self.route(np.ones_like(self.cost))[0]):
            raise ValueError(f"the cap of {self.cap} steps is shorter than the shortest route ({fewest:.0f})")

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Take only the fields: format version 2 also holds cached values, which are computed again."""
        for name in (field.name for field in fields(self)):
            vars(self)[name] = make_read_only(state[name]) if isinstance(state[name], np.ndarray) else state[name]

    def __repr__(self) -> str:
        return f"Task({len(self.ending)} states, {self.shape[0]} observations, {self.shape[1]} actions, cap {self.cap})"

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The shape of a policy or a learned table: (observations, actions)."""
        return int(self.observation.max()) + 1, self.next_state.shape[1]

    @cached_property
    def start_chance(self) -> FloatArray:
        """The probability of starting in each state, of shape (n_states,)."""
        is_fixed = not isinstance(self.start, np.ndarray)
        return make_read_only(1.0 * (np.arange(len(self.ending)) == self.start) if is_fixed else np.asarray(self.start))

    @cached_property
    def chances(self) -> FloatArray:
        """chance[state, action, outcome], also where each move has one outcome."""
        return make_read_only(np.ones((*self.next_state.shape, 1))) if self.chance is None else self.chance

    @cached_property
    def starts(self) -> IntArray:
        """The states in which an episode may start."""
        return make_read_only(np.flatnonzero(self.start_chance))

    @cached_property
    def arrays(self) -> TaskArrays:
        """The form that a learner's parts receive as `task`, and that `first_state`, `step` and `observe` take."""
        return build_task_arrays(self)

    @cached_property
    def digest(self) -> bytes:
        """A hash of the task's contents, which is the same for equal tasks."""
        return sha256(
            b"".join(np.asarray(value).tobytes() for value in self.__getstate__().values() if value is not None)
        ).digest()

    def fully_observed(self) -> Self:
        """Return the same task for an agent that sees the whole state.

        Returns
        -------
        Task
            A task in which each state is its own observation.
        """
        return replace(self, observation=np.arange(len(self.ending)), picture=())

    def slippery(self, slip: float) -> Self:
        """Return the same task with uncertain moves.

        Parameters
        ----------
        slip : float
            The probability that a move is replaced by one of all the moves at random.

        Returns
        -------
        Task
            The slippery task.
        """
        check_values(Probability, slip=slip)
        if slip == 0:
            return self
        states, actions = len(self.ending), self.shape[1]
        taken = (np.arange(actions)[:, None] + np.arange(actions)) % actions  # by action; the intended one first
        share = slip / actions + (1 - slip) * (np.arange(actions) == 0)
        tables = {name: getattr(self, name)[:, taken] for name in ("next_state", "reward", "cost")}
        tables["chance"] = self.chances[:, taken] * share[:, None]
        return replace(self, **{name: table.reshape(states, actions, -1) for name, table in tables.items()})

    def route(self, price: FloatArray) -> tuple[float, list[int]]:
        """Find the cheapest route from a start to a success, taking the most favourable outcome of each move.

        Parameters
        ----------
        price : ndarray, of the shape of `cost`
            The price of each move, 0 or more.

        Returns
        -------
        tuple of (float, list of int)
            The total price, and the states on the route.
        """
        possible = (self.chances > 0) & (self.ending == ONGOING)[:, None, None]
        moves = np.where(possible, np.reshape(price, possible.shape), np.inf)
        return cheapest_route(self.next_state, moves, self.starts, self.ending == SUCCESS)


def _check_indices(name: str, values: ArrayLike, limit: int, *shape: int) -> IntArray:
    array = check_array(name, values, *shape)
    is_invalid = (array < 0) | (array >= limit) | (array != array.round())
    if is_invalid.any():
        index = np.argwhere(is_invalid)[0].tolist()
        raise ValueError(f"{name}{index} is {array[is_invalid][0]:g}, but must be an integer, 0 to {limit - 1}")
    return array.astype(int)
