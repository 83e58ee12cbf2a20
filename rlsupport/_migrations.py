"""Migrations that plain `pickle.load` follows for format version 2, which release 0.2.0 wrote."""

import sys
from types import ModuleType
from typing import Any

lazy import numpy as np

lazy from rlsupport._compiler import reductions

RENAMED_TABLES = {  # by the class that made them, since a user's own table may have the same name
    "Actor": {"trail": "trajectory"},
    "Transfer": {"trail": "trajectory"},
    "ProfitSharing": {"best": "shortest_trajectory", "shortest": "shortest_length"},
    "Reinforce": {"choices": "action_counts"},
    "SelfImitation": {"trail": "trajectory", "typical": "typical_length", "tally": "restart_counters"},
    "TemperedTransfer": {"recent": "recent_costs"},
}
RENAMED_FUNCTIONS = {
    "walk": "sample_episode",
    "follow": "update_policy",
    "follow_q": "update_visited_policy",
    "climb": "apply_gradient",
    "ascend": "ascend_likelihood",
    "cool": "anneal_temperatures",
    "estimate": "estimate_shares",
    "replay": "replay_backward",
    "reward_as_read": "reward_by_reading",
    "boltzmann_choice": "choose_by_boltzmann",
}


class DiscardedValue(tuple[object, ...]):
    """Stands for a task's cached arrays, which are rebuilt, and for a function that no longer exists."""

    def __new__(cls, *values: object) -> DiscardedValue:
        return super().__new__(cls)


def _get_moved_name(name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    return DiscardedValue if name in ("Rules", "plain_spin") else getattr(reductions, name)


def register_removed_modules() -> None:
    for name in "rlsupport.quick", "rlsupport.tasks.rules":
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["__getattr__"] = _get_moved_name


def migrate_learner(state: dict[str, Any]) -> dict[str, Any]:
    if (swaps := state.pop("swaps", None)) is not None:
        state["replacements"] = tuple((RENAMED_FUNCTIONS.get(name, name), f) for name, f in swaps if name != "spin")
    return state


def migrate_agent(state: dict[str, Any]) -> dict[str, Any]:
    if "episodes" in state:
        bases = [base.__name__ for base in type(state["learner"]).__mro__ if base.__module__.startswith("rlsupport.")]
        renamed = {old: new for base in bases for old, new in RENAMED_TABLES.get(base, {}).items()}
        state["tables"] = {renamed.get(name, name): table for name, table in state["tables"].items()}
        if "TemperedTransfer" in bases:
            del state["tables"]["randomness"]  # a second name for `temperature`
        episode_count = np.array([state.pop("episodes")])
        state.update(_episode_count=episode_count, _pending=None, _task=None, _checked_learner=state["learner"])
    return state
