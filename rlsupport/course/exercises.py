"""Check the notebooks' coding exercises."""

import os
from collections.abc import Callable

from rlsupport.course import temperature_exercises, transfer_exercises
from rlsupport.course.checker import CORRECT, Exercise

EXERCISES = temperature_exercises.EXERCISES | transfer_exercises.EXERCISES


def check(name: str | Exercise, attempt: Callable[..., object]) -> None:
    """Test a function on an exercise's cases, and print "Correct." or the smallest failing case with a hint.

    A failure raises AssertionError only under nbgrader, so that Run All reaches the end of an unsolved notebook.

    Parameters
    ----------
    name : str or Exercise
        The name of one of the course's exercises, or an exercise of your own.
    attempt : callable
        The function to test.
    """
    if not isinstance(name, Exercise) and name not in EXERCISES:
        raise ValueError(f"name must be an Exercise or one of {', '.join(EXERCISES)}, got {name!r}")
    exercise = name if isinstance(name, Exercise) else EXERCISES[name]
    message, _ = exercise.judge(attempt)
    report_result(message)


def report_result(message: str) -> None:
    """Print `message`. Under nbgrader a failure raises instead, which scores 0."""
    if message != CORRECT and "NBGRADER_EXECUTION" in os.environ:
        raise AssertionError(message)
    print(message)
