"""Test a student's function against a reference implementation on seeded cases."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from rlsupport.course import feedback
from rlsupport.course.draws import Case, Draw
from rlsupport.course.feedback import ContractError, is_close

CORRECT = "Correct."


class Exercise(NamedTuple):
    """A function that a student must write, with the means to test it.

    Parameters
    ----------
    right : callable
        The reference implementation. It returns a number, an array, or a tuple of them. An answer must match it to a
        relative tolerance of 1e-6, plus 1e-9.
    case : callable
        `case(draw)` returns one tuple of arguments. `draw` has `size`, `rng`, `numbers(*shape)`, `positive(*shape)`,
        `share(*shape)` and `whole(low, high, *shape)`, which the marking guide describes.
    mistakes : dict of str to callable, default={}
        Maps a hint to a function that makes that mistake. The hint is given only if the answer agrees with the function
        in every case that does not give NaN.
    trials : int, default=300
        The number of cases. They are seeded, so a mark is reproducible.
    strict : bool, default=False
        Whether to also reject an answer that modifies its arguments or returns a list.
    """

    right: Callable[..., object]
    case: Callable[[Draw], Case]
    mistakes: Mapping[str, Callable[..., object]] = {}
    trials: int = 300
    strict: bool = False

    def judge(self, attempt: Callable[..., object]) -> tuple[str, Case]:
        """Test `attempt` on every case, discarding whatever it prints.

        Parameters
        ----------
        attempt : callable
            The student's function.

        Returns
        -------
        message : str
            "Correct.", or the feedback for the student.
        case : tuple
            The arguments of the smallest failing case. It is empty if there is none.
        """
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),  # nbgrader gives no marks to a cell that writes to stderr
            _replace_exit(getattr(attempt, "__globals__", {})),
        ):
            return self._test_cases(attempt, [self.case(Draw(seed)) for seed in range(self.trials)])

    def _test_cases(self, attempt: Callable[..., object], cases: list[Case]) -> tuple[str, Case]:
        results = []
        for case in cases:
            try:
                results.append(_call_on_copy(attempt, case, self.strict))
            except KeyboardInterrupt as interrupt:
                report = feedback.format_case(attempt, case, self.right(*deepcopy(case)), interrupt)
                return f"Not yet: the check was stopped in this case. Does a loop never end?\n{report}", case
        if all(result is ... or isinstance(result, NotImplementedError) for result in results):
            return "Not solved yet: the function should return its answer.", ()
        expected = [self.right(*deepcopy(case)) for case in cases]
        failures = [index for index, result in enumerate(results) if not is_close(result, expected[index])]
        if not failures:
            return CORRECT, ()
        smallest = min(failures, key=lambda index: len(feedback.format_value((*cases[index], expected[index]))))
        hint = (
            feedback.describe_sympy_symbol(attempt)
            or self._find_hint(cases, results, failures)
            or feedback.describe_failure(results[smallest], expected[smallest])
        )
        report = feedback.format_case(attempt, cases[smallest], expected[smallest], results[smallest])
        summary = f"Of {len(cases)} cases, {len(failures)} failed. The smallest:"
        return f"Not yet: {hint}\n{summary}\n{report}", cases[smallest]

    def _find_hint(self, cases: list[Case], results: list[object], failures: list[int]) -> str:
        """Return the hint of the first mistake that reproduces every result without NaN, including a failing one."""
        for hint, mistake in self.mistakes.items():
            matches = [is_close(result, _call_on_copy(mistake, case)) for result, case in zip(results, cases)]
            is_consistent = all(match or feedback.has_nan(result) for match, result in zip(matches, results))
            if is_consistent and any(matches[index] for index in failures):
                return hint
        return ""


@contextmanager
def _replace_exit(namespace: dict[str, object]) -> Iterator[None]:
    """Make IPython's `exit` and `quit` raise SystemExit. They would otherwise shut the kernel down."""
    originals: dict[str, object] = {name: namespace[name] for name in ("exit", "quit") if name in namespace}
    namespace.update(dict.fromkeys(originals, sys.exit))
    try:
        yield
    finally:
        namespace.update(originals)


def _call_on_copy(function: Callable[..., object], case: Case, strict: bool = False) -> object:
    """Call `function` on a copy of `case`, and return its result or the exception that it raised."""
    arguments = deepcopy(case)
    try:
        result = function(*arguments)
    except (Exception, SystemExit) as error:
        return error
    mutable_pairs = [(after, before) for after, before in zip(arguments, case) if isinstance(before, np.ndarray | list)]
    if strict and not all(is_close(after, before) for after, before in mutable_pairs):
        return ContractError("your function changes an argument, which its caller still needs. Work on a copy.")
    if strict and type(result) is list:
        return ContractError("return a NumPy array (or a tuple of results), not a list.")
    return result
