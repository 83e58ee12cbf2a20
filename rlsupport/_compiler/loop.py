"""The loop over episodes that all learners share, compiled or not."""

from collections.abc import Sequence
from math import nan
from types import FunctionType
from typing import Any, cast

from rlsupport.runs import Outcome
from rlsupport.tasks.task import ONGOING, SUCCESS

INTERRUPT_CHECK_STEPS = 250_000  # the loop returns to Python after this many steps, so that Ctrl-C works
LENGTH, IS_SUCCESS, COST, REWARD = range(4)  # the columns of the episode log
borrow = play_episode = run_callbacks = cast(Any, None)  # each copy of the loop has its own


def run_episodes(arguments: Any) -> tuple[int, int]:
    """Fill the log, and return the number of episodes recorded and the steps left. `build_loop` binds the parts.

    An episode that outlasts `steps_left` stays in the next row of the log, with its callbacks not yet run. A later
    call that finds it in the first row records it without playing it again. With `max_overrun` at 0, it
    is cut short instead.
    """
    task, rng, values, episode_count, max_overrun, steps_left, log = borrow(arguments)
    pause = steps_left - INTERRUPT_CHECK_STEPS
    for i in range(len(log)):
        if log[i, LENGTH] == 0:
            limit = min(task.cap, steps_left + max_overrun)
            length, state, cost, reward = (play_episode(task, rng, limit, values) + (nan,))[:4]
            if not (0 < length <= limit and 0 <= state < len(task.ending)):
                raise ValueError("an episode must return its length (1 to limit), its last state and its cost")
            if task.ending[state] == ONGOING and length < limit:
                raise ValueError("an episode stopped early, but not at an ending; return the state, not the cell")
            log[i, LENGTH] = length if task.ending[state] != ONGOING else task.cap
            log[i, IS_SUCCESS] = task.ending[state] == SUCCESS
            log[i, COST], log[i, REWARD] = cost, reward
        step_count = int(log[i, LENGTH])
        if step_count > steps_left:
            return i, steps_left
        steps_left -= step_count
        episode_count[0] += 1
        run_callbacks(Outcome(int(episode_count[0]), step_count, bool(log[i, IS_SUCCESS]), log[i, COST]), values)
        if steps_left == 0 or steps_left <= pause:
            return i + 1, steps_left
    return len(log), steps_left


def build_loop(
    parts: Sequence[Any], indices: Sequence[Sequence[int]], inline: Any = lambda f: f, borrow: Any = tuple
) -> Any:
    """Return a copy of `run_episodes` in which part k gets the `values` at indices[k].

    Numba cannot loop over functions, so the calls are written out as source.
    """
    first, *others = (", ".join(f"values[{index}]" for index in part_indices) for part_indices in indices)
    calls = "".join(f"part_{k}(outcome, {arguments}); " for k, arguments in enumerate(others, 1))
    namespace = globals() | {f"part_{k}": part for k, part in enumerate(parts)} | {"borrow": borrow}
    source = f"def play_episode(task, rng, limit, values): return part_0(task, rng, limit, {first})\n"
    exec(compile(f"{source}def run_callbacks(outcome, values): {calls}pass", __file__, "exec"), namespace)
    namespace |= {name: inline(namespace[name]) for name in ("play_episode", "run_callbacks")}
    return FunctionType(run_episodes.__code__, namespace)
