"""Collect the public API and its numpydoc docstrings, and render them as the book's reference page."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from textwrap import indent
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter

MODULES = [
    "rlsupport",
    "rlsupport.plots",
    "rlsupport.experiments",
    "rlsupport.experiments.temperature",
    "rlsupport.experiments.transfer",
    "rlsupport.beyond",
    "rlsupport.temperature.equations",
    "rlsupport.transfer.equations",
]
# The root's names are grouped by the subpackage that defines them. Any other is listed under CORE_TITLE.
CORE_TITLE = "Agents and learners"
TITLES = {
    "experiments": "Experiments",
    "tasks": "Tasks and mazes",
    "agent": CORE_TITLE,
    "temperature": "Paper A: temperature learning",
    "transfer": "Paper B: transfer",
    "beyond": "Other methods",
    "study": "Studies and statistics",
    "course": "Exercises and labs",
}


def list_public_names(module_name: str) -> list[str]:
    """Return the module's `__all__`, or else the functions that it defines without a leading underscore."""
    module = import_module(module_name)
    if hasattr(module, "__all__"):
        return list(module.__all__)
    members = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return [name for name, value in members.items() if getattr(value, "__module__", None) == module_name]


def is_constant(value: object) -> bool:
    return not callable(value) and not inspect.ismodule(value)


def list_members(owner: type) -> Iterator[tuple[str, Any]]:
    """Yield the public methods and properties that `owner` defines or inherits from a class of the package."""
    members: dict[str, Any] = {}
    for base in reversed(owner.__mro__):
        if base.__module__.startswith("rlsupport"):
            members |= vars(base)
    fields = inspect.signature(owner).parameters
    for name in members:
        if not name.startswith("_") and name not in fields:
            member = getattr(owner, name)
            if is_property(member) or inspect.isfunction(member) or inspect.ismethod(member):
                yield name, member


def is_property(value: object) -> bool:
    return isinstance(value, property | cached_property)


def get_signature(value: Any) -> inspect.Signature:
    """Return the signature without `self`. A compiled function gives that of its Python function."""
    signature = inspect.signature(getattr(value, "py_func", value))
    return signature.replace(parameters=[entry for entry in signature.parameters.values() if entry.name != "self"])


def parse_docstring(value: Any) -> NumpyDocString:
    """Parse the docstring. A class inherits no summary, and the signature that `dataclass` generates is ignored."""
    text = (value.__doc__ if inspect.isclass(value) else inspect.getdoc(value)) or ""
    if inspect.isclass(value) and text.startswith(f"{value.__name__}("):
        text = ""
    return NumpyDocString(inspect.cleandoc(text))


def get_parameter_entries(value: Any) -> dict[str, Parameter]:
    """Map each documented parameter to its entry. A class inherits the entries of its bases that it accepts."""
    accepted = get_signature(value).parameters
    entries: dict[str, Parameter] = {}
    for owner in reversed(value.__mro__) if inspect.isclass(value) else [value]:
        if owner is value or owner.__module__.startswith("rlsupport"):
            docstring = parse_docstring(owner)
            for entry in docstring["Parameters"] + docstring["Other Parameters"]:
                names = [name.strip("\\* ") for name in entry.name.split(",")]
                entries |= {name: entry for name in names if owner is value or name in accepted}
    return entries


def render_reference() -> str:
    """Return MyST Markdown with an entry for every public function and class."""
    sections: dict[str, list[str]] = {title: [] for title in TITLES.values()}
    for module_name in MODULES:
        for name in list_public_names(module_name):
            value = getattr(import_module(module_name), name)
            if callable(value):
                subpackage = value.__module__.split(".")[1]
                title = TITLES.get(subpackage, CORE_TITLE) if module_name == "rlsupport" else module_name
                prefix = "rl" if module_name == "rlsupport" else module_name.removeprefix("rlsupport.")
                sections.setdefault(title, []).append(render_entry(f"{prefix}.{name}", value))
    return "".join(f"\n## {title}\n\n" + "\n".join(entries) for title, entries in sections.items())


def render_entry(name: str, value: Any, is_member: bool = False) -> str:
    """Return a Sphinx directive for one function, class, method or property."""
    docstring = parse_docstring(value)
    blocks = ["\n".join(docstring["Summary"]), "\n".join(docstring["Extended Summary"])]
    if is_property(value):
        kind, arguments = "property", ""
    else:
        kind = "class" if inspect.isclass(value) else "method" if is_member else "function"
        arguments = format_arguments(value)
        entries = get_parameter_entries(value)
        ordered = [entries[parameter] for parameter in get_signature(value).parameters if parameter in entries]
        blocks.append(render_entries("Parameters", list({entry.name: entry for entry in ordered}.values())))
    blocks += [render_entries(title, docstring[title]) for title in ("Attributes", "Returns", "Yields", "Raises")]
    blocks.append("\n".join(docstring["Notes"]))
    if docstring["Examples"]:
        blocks.append("```pycon\n" + "\n".join(docstring["Examples"]) + "\n```")
    if inspect.isclass(value):
        blocks += [render_entry(member_name, member, is_member=True) for member_name, member in list_members(value)]
    fence = "`" * (4 if is_member else 5)
    options = ":no-contents-entry:\n" if is_member else ""
    body = "\n\n".join(filter(None, blocks))
    return f"{fence}{{py:{kind}}} {name}{arguments}\n{options}\n{body}\n{fence}\n"


def format_arguments(value: Any) -> str:
    """Format the signature without annotations, which the Parameters section gives."""
    parameters = [entry.replace(annotation=entry.empty) for entry in get_signature(value).parameters.values()]
    text = str(inspect.Signature(parameters, __validate_parameters__=False))
    return re.sub(r"=(\w+\()?<[^=]*>\)?(?=, |\)$)", "=...", text)


def render_entries(title: str, entries: list[Parameter]) -> str:
    """Return a definition list with a term for each entry of one docstring section."""
    items = []
    for entry in entries:
        type_text = re.sub(r"([*_<\[$])", r"\\\1", entry.type.replace("`", ""))
        term = f"`{entry.name.replace('\\', '')}` : {type_text}" if entry.name else type_text
        items.append(f"{term}\n: {indent('\n'.join(entry.desc), '  ').lstrip()}")
    return f"**{title}**\n\n" + "\n\n".join(items) if items else ""
