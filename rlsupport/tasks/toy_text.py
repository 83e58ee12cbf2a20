"""Gymnasium's toy-text environments as Tasks."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np

from rlsupport._utils.arrays import BoolArray, FloatArray, IntArray
from rlsupport._utils.validation import check_array, check_probabilities, check_type
from rlsupport.tasks.routes import compute_distances
from rlsupport.tasks.task import FAILURE, ONGOING, SUCCESS, Task

# These leave transitions, rewards and observations as they are.
NEUTRAL_WRAPPERS = {
    "TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics",
    "RecordVideo", "RenderCollection", "HumanRendering",
}  # fmt: skip


def from_gymnasium(env: gymnasium.Env, cap: int | None = None, successes: Iterable[int] | None = None) -> Task:
    """Convert a toy-text environment to a task with the same state numbers. Negative rewards count as costs.

    FrozenLake, Taxi and both CliffWalking environments load as they come.

    Parameters
    ----------
    env : gymnasium.Env
        An environment with `initial_state_distrib`, and with a transition table `P[state][action]` of dicts or lists.
        Each entry lists (probability, next state, reward, terminated). A terminal state may have no entries.
    cap : int, default=None
        The most steps in an episode. None means the environment's tightest time limit, or else 1,000.
    successes : iterable of int, default=None
        The terminal states that count as successes. None means a lake's G, or else those with the largest reward.

    Returns
    -------
    Task
        The task. Its other terminal states are failures.

    Raises
    ------
    ValueError
        If a wrapper, an option, or a subclass's `step` or `reset` may act outside the table, or if `P` is malformed.
    """
    check_type(gymnasium.Env, env)
    base, time_limits = _unwrap_environment(env)
    table, is_empty = _read_table(base.P)
    chance, next_state, reward, ends = table[..., 0], table[..., 1].astype(int), table[..., 2], table[..., 3] > 0
    ends |= is_empty[next_state]
    starts = np.flatnonzero(check_probabilities("initial_state_distrib", base.initial_state_distrib, len(table)))
    is_ongoing = np.isfinite(compute_distances(next_state, np.where((chance > 0) & ~ends, 1, np.inf), starts)[0])
    arrivals = is_ongoing[:, None, None] & (chance > 0) & ends
    if not arrivals.any() or is_ongoing[next_state[arrivals]].any():
        raise ValueError("P must have states that terminate an episode whenever they are entered")
    ending = np.full(len(table), ONGOING)
    ending[next_state[(chance > 0) & ends & ~is_ongoing[next_state]]] = FAILURE
    chosen = _infer_successes(base, next_state[arrivals], reward[arrivals]) if successes is None else list(successes)
    if invalid := set(chosen) - set(np.flatnonzero(ending)):
        raise ValueError(f"successes must be terminal states, but state {min(invalid)} does not end an episode")
    ending[chosen] = SUCCESS
    is_deterministic = ((next_state == next_state[..., :1]) & (reward == reward[..., :1]) | (chance == 0)).all()
    outcomes = 0 if is_deterministic else slice(None)
    return Task(
        next_state=next_state[..., outcomes],
        reward=reward[..., outcomes],
        cost=np.maximum(0.0 - reward, 0)[..., outcomes],
        chance=None if is_deterministic else chance,
        ending=ending,
        observation=np.arange(len(table)),
        start=int(starts[0]) if len(starts) == 1 else base.initial_state_distrib,
        cap=min(time_limits, default=1000) if cap is None else cap,
    )


def _unwrap_environment(env: Any) -> tuple[Any, list[int]]:
    """Return the base environment and the time limits around it. Refuses whatever may act outside its table."""
    time_limits = []
    while isinstance(env, gymnasium.Wrapper):
        if type(env).__name__ not in NEUTRAL_WRAPPERS:
            raise ValueError(f"the wrapper {type(env).__name__} acts outside the transition table P; remove it")
        time_limits += [env._max_episode_steps] if isinstance(env, gymnasium.wrappers.TimeLimit) else []
        env = env.env
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise ValueError(f"{type(env).__name__} needs P and initial_state_distrib, as toy-text environments have")
    if getattr(env, "fickle_passenger", False):
        raise ValueError("fickle_passenger acts outside the transition table P; turn it off")
    for name in "step", "reset":  # the first definition, after gymnasium.Env's own, is taken to follow P
        owners = [owner for owner in (env, *type(env).__mro__) if name in vars(owner) and owner is not gymnasium.Env]
        if len(owners) > 1:
            raise ValueError(f"{type(env).__name__} overrides {name}, which may act outside P; edit P instead")
    return env, time_limits


def _read_table(transitions: Any) -> tuple[FloatArray, BoolArray]:
    """Return P as an array [state, action, outcome, 4], likeliest outcome first, and which states have no entries."""
    states = [
        [_list_entries(outcomes, f"P[{i}][{j}]") for j, outcomes in enumerate(_list_entries(actions, f"P[{i}]"))]
        for i, actions in enumerate(_list_entries(transitions, "P"))
    ]
    is_empty = np.array([not any(map(len, actions)) for actions in states])
    outcome_count = max((len(outcomes) for actions in states for outcomes in actions), default=0)
    table = np.zeros((len(states), max(map(len, states), default=0), outcome_count, 4))
    for state, action in np.ndindex(table.shape[:2]):
        actions = [[(1, state, 0, True)]] * table.shape[1] if is_empty[state] else states[state]
        if len(actions) == 1 and all(np.array_equal(np.ravel(outcome)[1::2], (state, 1)) for outcome in actions[0]):
            actions = actions * table.shape[1]  # a terminal state with a single self-transition
        if len(actions) != table.shape[1]:
            raise ValueError(f"P[{state}] has {len(actions)} actions, but every state must have {table.shape[1]}")
        outcomes = check_array(f"P[{state}][{action}]", actions[action], None, 4)
        if abs(outcomes[:, 0].sum() - 1) > 1e-5 or not all(k in range(len(states)) for k in outcomes[:, 1].tolist()):
            expected = f"probabilities that sum to 1 and next states from 0 to {len(states) - 1}"
            raise ValueError(f"P[{state}][{action}] must have {expected}, got {actions[action]}")
        table[state, action, : len(outcomes)] = outcomes[np.argsort(-outcomes[:, 0], kind="stable")]
    return table, is_empty


def _list_entries(entries: Any, name: str) -> list[Any]:
    """Return the values of a list, or of a dict whose keys count from 0."""
    try:
        return [entries[key] for key in range(len(entries))]
    except KeyError, TypeError:
        raise ValueError(f"{name} must be a list, or a dict with keys 0, 1, 2, ..., got {entries!r:.60}") from None


def _infer_successes(env: Any, terminals: IntArray, rewards: FloatArray) -> IntArray:
    """Return a lake's goals, or else those of `terminals` whose reward on arrival is the largest."""
    if np.size(getattr(env, "desc", ())) == len(env.P):
        return np.flatnonzero(env.desc == b"G")
    if len(set(terminals)) > 1 and rewards.min() == rewards.max() <= 0:
        raise ValueError(f"the terminal states {np.unique(terminals).tolist()} have equal rewards; pass successes=")
    return terminals[rewards == rewards.max()]
