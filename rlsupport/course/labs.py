"""The state of a lab. A reference implementation checks each step, and substitutes for it until it passes."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from rlsupport._compiler.linking import get_referenced_globals
from rlsupport.course import temperature_lab, transfer_lab
from rlsupport.course.checker import CORRECT
from rlsupport.course.draws import Case
from rlsupport.course.exercises import report_result

LABS = {"A": temperature_lab.STEPS, "B": transfer_lab.STEPS}


class Lab:
    """The steps of a lab. `lab.<step>` is your function once it has passed `lab.check`, and until then the package's.

    Parameters
    ----------
    letter : {"A", "B"}
        "A" is temperature learning, and "B" is the transfer.

    Attributes
    ----------
    steps : dict of str to Exercise
        The steps by name, in order.
    yours : dict of str to callable
        The functions that have passed. Assign an entry to use a function without checking it.
    """

    def __init__(self, letter: str) -> None:
        if letter not in LABS:
            raise ValueError(f"letter must be 'A' or 'B', got {letter!r}")
        self.steps = LABS[letter]
        self.yours: dict[str, Callable[..., object]] = {}
        self._failing_case: Case = ()

    @property
    def case(self) -> Case:
        """A new copy of the arguments on which the last check failed."""
        return deepcopy(self._failing_case)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in vars(self).get("steps", ()):
            raise AttributeError(f"this lab has no step {name!r}")
        return self.yours.get(name, self.steps[name].right)

    def __repr__(self) -> str:
        return "\n".join(f"lab.{name}: {'yours' if name in self.yours else "the package's"}" for name in self.steps)

    def describe_author(self, name: str, *dependencies: str) -> str:
        """Describe whose code a call to a step would run now.

        Parameters
        ----------
        name : str
            The step that is called. The package's version calls none of your steps.
        *dependencies : str
            The steps that your version of it calls.

        Returns
        -------
        {"your code", "partly your code", "the package"}
        """
        if name not in self.yours:
            return "the package"
        return "your code" if self.yours.keys() >= set(dependencies) else "partly your code"

    def check(self, name: str, attempt: Callable[..., object]) -> None:
        """Test one step, with the package's version of all the others, and print the result.

        Parameters
        ----------
        name : str
            The step, a key of `steps`.
        attempt : callable
            Your function. It becomes `lab.<name>` if it passes.
        """
        if name not in self.steps:
            raise ValueError(f"name must be one of {', '.join(self.steps)}, got {name!r}")
        other_steps = {step: function for step, function in self.yours.items() if step != name}
        self.yours = {}
        try:
            message, self._failing_case = self.steps[name].judge(attempt)
        finally:
            self.yours = other_steps
        direct_calls = [step for step in get_referenced_globals(attempt) if step in self.steps and step != name]
        if message == CORRECT:
            self.yours[name] = attempt
        elif direct_calls:
            step = direct_calls[0]
            message += f"\nYou call {step} directly. Call lab.{step}, so that this step is judged alone."
        report_result(message)
        print(f"lab.{name} is {'yours' if name in self.yours else "the package's for now, so you can go on"}.")
