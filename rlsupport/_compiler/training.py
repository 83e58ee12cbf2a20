"""Running a learner's loop so that compiling changes only the speed.

Users' code is compared with plain Python before it is trusted. Whenever it raises, the same steps are repeated in
plain Python, which then gives either its own error or the right result.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from inspect import isfunction
from io import StringIO
from threading import RLock
from typing import Any

import numba
import numpy as np

from rlsupport._compiler.arguments import bind_arguments
from rlsupport._compiler.decorators import is_from_package
from rlsupport._compiler.differences import DifferenceError
from rlsupport._compiler.entry import compile_loop, describe_layout
from rlsupport._compiler.errors import locate_error
from rlsupport._compiler.linking import Linker, is_compilable, replace_callees
from rlsupport._compiler.loop import build_loop

TRIAL_CAP, TRIAL_STEPS, TRIAL_EPISODES = 1_000, 10_000, 100  # the size of the comparison with plain Python
_lock = RLock()
_linked_parts: dict[Any, tuple[Linker, list[Any]]] = {}
_compiled_loops: dict[Any, tuple[Callable[..., tuple[int, int]], str]] = {}  # with how each differs from Python


class Trainer:
    """The loop of one learner, bound to a task, tables and random generator."""

    def __init__(
        self, learner: Any, task: Any, tables: dict[str, Any], rng: Any, episode_count: np.ndarray, is_last_call: bool
    ) -> None:
        parts, replacements = learner.parts(), dict(learner.replacements)
        if not (isinstance(parts, list | tuple) and parts and all(map(isfunction, parts))):
            raise ValueError("`parts` must return a list of functions, each defined outside the class")
        self.is_compiled = all(map(is_compilable, parts)) and not vars(numba.config)["DISABLE_JIT"]
        parts = [replacements.get(part.__name__, part) for part in parts]
        parts += learner._get_closing_parts(has_user_parts=not all(map(is_from_package, parts)))
        self.user_functions = [f for f in dict.fromkeys([*parts, *replacements.values()]) if not is_from_package(f)]
        self.is_checked = bool(self.user_functions) or not is_from_package(type(learner))
        self.check_tables, self.difference = learner._check_tables, ""
        self.parts, self.replacements, self.tables, self.rng = parts, replacements, tables, rng
        values = vars(learner) | tables | learner._get_arguments(task, tables) | {"rng": rng}
        leading = [["task", "rng", "limit"], *[["outcome"]] * len(parts)]
        arguments = [bind_arguments(*pair, learner, values, self.is_compiled) for pair in zip(parts, leading)]
        merged = {**each for each in arguments}  # each value crosses into compiled code once
        self.indices = tuple(tuple(map(list(merged).index, each)) for each in arguments)
        max_overrun = 0 if is_last_call and learner._learns_between_episodes and not self.is_checked else task.cap
        self.arguments = values["task"], rng, tuple(merged.values()), episode_count, max_overrun
        self.compiled_loop = (
            self._get_compiled_loop((*self.arguments, 0, np.zeros((1, 4)))) if self.is_compiled else None
        )

    def run(self, steps_left: int, log: np.ndarray) -> tuple[int, int]:
        """Fill the first rows of `log`. Return the number of episodes recorded, and the steps left."""
        arguments = (*self.arguments, steps_left, log)
        if self.compiled_loop and not self.is_checked:
            return self.compiled_loop(arguments)
        restore = self._save_state(arguments)
        if self.compiled_loop:
            try:
                return self._run_finite(self.compiled_loop, arguments, restore)
            except Exception as error:
                self.difference = str(error)
                restore()
        result = self._run_finite(self._run_plain, arguments, restore)
        if self.is_compiled:
            self.is_compiled, self.compiled_loop = False, None
            warnings.warn(f"this learner runs uncompiled, since Numba would differ: {self.difference}", stacklevel=4)
        return result

    def _get_compiled_loop(self, arguments: tuple[Any, ...]) -> Callable[..., tuple[int, int]] | None:
        """Return the loop compiled for the code and constants of this moment, or None if it differs from Python."""
        with _lock:
            try:
                key = tuple(self._link_parts()), self.indices, describe_layout(arguments)
                if key not in _compiled_loops:
                    loop = compile_loop(key[0], self.indices, arguments)
                    _compiled_loops[key] = loop, self._compare_with_python(loop, arguments) if self.is_checked else ""
                loop, self.difference = _compiled_loops[key]
            except DifferenceError as error:
                self.difference = str(error)
            except Exception as error:
                python_error = self._run_trial(self._run_plain, arguments)[0]
                raise python_error or locate_error(error, self.user_functions) from None
            return None if self.difference else loop

    def _link_parts(self) -> list[Any]:
        key = (*self.parts, *self.replacements.items())
        linker, snapshots = _linked_parts.get(key, (None, []))
        if self.is_checked or self.replacements or not linker or not linker.is_current():
            linker = Linker(self.is_checked)
            snapshots = [linker.freeze_function(replace_callees(part, self.replacements)) for part in self.parts]
            if any(np.shares_memory(array, table) for array in linker.arrays for table in self.tables.values()):
                raise ValueError("compiled code must take the agent's tables as arguments, not as constants")
            if linker.has_user_code and not self.is_checked:  # a user's function was assigned into the package
                self.is_checked = True
                return self._link_parts()
            if not self.is_checked:
                _linked_parts[key] = linker, snapshots
        return snapshots

    def _run_plain(self, arguments: tuple[Any, ...]) -> tuple[int, int]:
        play_episode, *callbacks = (replace_callees(part, self.replacements) for part in self.parts)

        def play_checked_episode(*values: Any) -> tuple[Any, ...]:
            if not isinstance(result := play_episode(*values), tuple | list) or len(result) not in (3, 4):
                raise ValueError(f"an episode must return (length, last state, cost), got {result!r}")
            return tuple(result)

        try:
            return build_loop([play_checked_episode, *callbacks], self.indices)(arguments)
        except Exception as error:
            if not self.is_compiled:
                raise
            raise locate_error(error, self.user_functions) from error

    def _run_finite(self, loop: Any, arguments: tuple[Any, ...], restore: Callable[[], None]) -> tuple[int, int]:
        """Run `loop`, but undo it and raise if it leaves a table invalid, with a new NaN, or `q` with an infinity."""
        before, result = self._count_invalid(), loop(arguments)
        try:
            for name in (name for name, count in self._count_invalid().items() if count > before.get(name, 0)):
                raise ValueError(f"training put NaN or infinity into the table {name}; the learner diverges")
            self.check_tables(self.tables)
        except ValueError:
            restore()
            raise
        return result

    def _count_invalid(self) -> dict[str, int]:
        tables = {name: t for name, t in self.tables.items() if isinstance(t, np.ndarray) and t.dtype.kind == "f"}
        return {name: np.isnan(t).sum() + (name == "q" and (~np.isfinite(t)).sum()) for name, t in tables.items()}

    def _compare_with_python(self, loop: Any, arguments: tuple[Any, ...]) -> str:
        """Describe how the first episodes of `loop` differ from plain Python's, if they do."""
        python_error, expected = self._run_trial(self._run_plain, arguments)
        if python_error:  # `run` meets it in plain Python, if it trains that far
            raise DifferenceError(str(python_error))
        for a, b in zip(self._run_trial(loop, arguments)[1], expected):  # `run` handles an error of `loop`
            tolerance = 1e-9 if a.itemsize == 8 else 1e-4
            if not (np.allclose(a, b, tolerance, 1e-12, True) if a.dtype.kind == "f" else np.array_equal(a, b)):
                return f"its first episodes gave other values in a {a.dtype} array of shape {a.shape}"
        return ""

    def _run_trial(self, loop: Any, arguments: tuple[Any, ...]) -> tuple[Exception | None, list[np.ndarray]]:
        """Run a few episodes and undo them. Return any error, and the arrays as those episodes left them."""
        task = arguments[0]._replace(cap=min(arguments[0].cap, TRIAL_CAP))
        trial = task, *self.arguments[1:], TRIAL_STEPS, np.zeros((TRIAL_EPISODES, 4))
        restore = self._save_state(trial)
        try:
            with redirect_stdout(StringIO()), np.errstate(all="ignore"):
                loop(trial)
            return None, [array.copy() for array in _find_writeable_arrays(trial)]
        except Exception as error:
            return error, []
        finally:
            restore()

    def _save_state(self, arguments: tuple[Any, ...]) -> Callable[[], None]:
        """Return a function that restores the arrays in `arguments`, and the random generator."""
        backups = [(array, array.copy()) for array in _find_writeable_arrays(arguments)]
        rng_state = self.rng.bit_generator.state

        def restore_state() -> None:
            self.rng.bit_generator.state = rng_state
            for array, backup in backups:
                array[...] = backup

        return restore_state


def _find_writeable_arrays(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray) and value.flags.writeable:
        yield value
    for item in value if isinstance(value, tuple) else ():
        yield from _find_writeable_arrays(item)
