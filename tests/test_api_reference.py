"""Every public name, method and parameter is documented, with its type, shape and actual default."""

import inspect
import re
from dataclasses import dataclass
from importlib import import_module
from math import inf
from pathlib import Path

import numpy as np
import pytest

from tools.publishing import reference

PAGE = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
PUBLIC_NAMES = [(module, name) for module in reference.MODULES for name in reference.list_public_names(module)]


def is_literal(value):
    if isinstance(value, tuple):
        return all(map(is_literal, value))
    return value is None or isinstance(value, int | float | str)


def matches_default(text, default, value):
    """A literal default must be written as an expression. Any other, such as a factory, may be described."""
    try:
        documented = eval(text, {"inf": inf, "np": np} | vars(import_module(value.__module__)))
    except SyntaxError, NameError:
        return not is_literal(default)
    if is_literal(default):
        return documented == default and isinstance(documented, bool) == isinstance(default, bool)
    return not is_literal(documented)


def find_parameter_errors(value):
    signature, entries = reference.get_signature(value), reference.get_parameter_entries(value)
    yield from (f"{name} is documented but is not a parameter" for name in entries if name not in signature.parameters)
    for name, parameter in signature.parameters.items():
        entry = entries.get(name)
        if not (entry and entry.type and entry.desc):
            yield f"parameter {name} needs an entry with a type and a description"
            continue
        if re.search(r"\b(nd)?array\b", entry.type) and "shape" not in entry.type:
            yield f"parameter {name} needs a shape"
        documented = re.search(r"default=(.*)", entry.type)
        if parameter.default is parameter.empty:
            if documented:
                yield f"parameter {name} has no default, but one is documented"
        elif not (documented and matches_default(documented[1], parameter.default, value)):
            yield f"parameter {name} must end its type with default={parameter.default!r}, got {entry.type!r}"


def find_errors(value):
    docstring = reference.parse_docstring(value)
    if not any(docstring["Summary"]):
        yield "no docstring"
    if reference.is_property(value):
        return
    yield from find_parameter_errors(value)
    if inspect.isclass(value):
        for name, member in reference.list_members(value):
            yield from (f"{name}: {error}" for error in find_errors(member))
    elif (
        reference.get_signature(value).return_annotation is not None and not docstring["Returns"] + docstring["Yields"]
    ):
        yield "no Returns section"


@pytest.mark.parametrize(("module", "name"), PUBLIC_NAMES)
def test_public_name_is_documented(module, name):
    value = getattr(import_module(module), name)
    if reference.is_constant(value):
        assert re.search(rf"`(\w+\.)*{name}`", PAGE), f"the table of constants in docs/api.md lacks {name}"
    elif not inspect.ismodule(value):
        errors = "; ".join(find_errors(value))
        assert len(errors) == 0, f"{value.__module__}.{name}: {errors}"


@dataclass
class Base:
    """A base class.

    Parameters
    ----------
    rate : float, default=0.1
        The learning rate.
    """

    __module__ = "rlsupport"
    rate: float = 0.1


@dataclass
class Derived(Base):
    """A subclass that changes a default, and adds an undocumented field and method."""

    __module__ = "rlsupport"
    rate: float = 0.5
    size: int = 3

    def get_size(self) -> int:
        return self.size


def test_find_errors_reports_stale_default_and_missing_entries():
    assert list(find_errors(Base)) == []
    assert list(find_errors(Derived)) == [
        "parameter rate must end its type with default=0.5, got 'float, default=0.1'",
        "parameter size needs an entry with a type and a description",
        "get_size: no docstring",
        "get_size: no Returns section",
    ]


def test_render_entry_lists_inherited_parameters():
    entry = reference.render_entry("rl.Derived", Derived)
    assert "rl.Derived(rate=0.5, size=3)" in entry and "`rate` : float, default=0.1\n: The learning rate." in entry
