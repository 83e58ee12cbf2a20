"""Binding a learner's functions to the helpers and constants that they name, as those are at this moment."""

import builtins
import dis
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from hashlib import sha256
from inspect import iscode, isfunction
from numbers import Number
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np
from numba.core.dispatcher import Dispatcher

from rlsupport._compiler.cache import compute_digest
from rlsupport._compiler.decorators import is_from_package, register_callee
from rlsupport._compiler.differences import CHECKED_MATH, DifferenceError, find_unsafe_construct

type Replacements = Mapping[str, Callable[..., Any]]
LIBRARIES = {"builtins", "cmath", "itertools", "math", "numba", "numpy", "operator"}  # Numba implements these itself
_snapshots: dict[str, Any] = {}


def get_referenced_globals(function: Any) -> dict[str, Any]:
    """Return the names that `function` takes from its module or notebook, with their values."""
    names = _list_names(function.__code__, "LOAD_GLOBAL") if isfunction(function) else []
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def get_callees(function: Any) -> dict[str, Any]:
    """Return the compilable functions that `function` calls by their bare names, except private ones."""
    return {
        name: value
        for name, value in get_referenced_globals(function).items()
        if is_compilable(value) and name[0] != "_"
    }


def is_compilable(value: object) -> bool:
    return isfunction(value) and hasattr(value, "compilable")


def replace_callees(function: Any, replacements: Replacements) -> Any:
    """Return `function`, or a copy in which each name in `replacements` means its replacement, at any depth."""
    callees = get_callees(function) if replacements else {}
    linked = {
        name: replace_callees(replacements.get(name, callee), {k: v for k, v in replacements.items() if k != name})
        for name, callee in callees.items()
        if callee is not function
    }
    is_unchanged = linked.items() <= callees.items()
    if is_unchanged and is_compilable(function):
        return function
    namespace = function.__globals__ if is_unchanged else function.__globals__ | linked
    copy: Any = FunctionType(
        function.__code__, namespace, None, function.__defaults__, function.__closure__, function.__kwdefaults__
    )
    copy.compilable = True
    return copy


class UndefinedName:
    """Stands for a global that does not exist, so that Numba reports the line that uses it."""


class Linker:
    """Takes snapshots of functions for Numba, which treats all that a function can reach as constant.

    A snapshot's name ends in a digest of its code and of every value that it can reach, so equal names mean equal
    behaviour. `bindings` records each global that was read, and `arrays` each array that was copied.
    """

    def __init__(self, is_checked: bool) -> None:
        self.is_checked, self.has_user_code = is_checked, False
        self.bindings: list[tuple[Any, str, Any]] = []
        self.arrays: list[np.ndarray] = []

    def is_current(self) -> bool:
        """Return whether every function still has the same code and globals."""
        return all(lookup(name) is value for lookup, name, value in self.bindings)

    def freeze_function(self, function: Any) -> Any:
        code, attributes = function.__code__, _list_names(function.__code__, "LOAD_ATTR")
        referenced, module_name = get_referenced_globals(function), function.__globals__.get("__name__")
        if not is_from_package(function):
            self.has_user_code = True
            if construct := find_unsafe_construct(code):
                raise DifferenceError(construct)
        self.bindings += [(function.__globals__.get, *item) for item in referenced.items()]
        self.bindings.append((function.__getattribute__, "__code__", code))
        enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
        inputs = tuple(referenced.values()), enclosed, function.__defaults__
        (values, enclosed, defaults), key = self._freeze(inputs, attributes)
        digest = compute_digest(module_name, _describe_code(code), list(referenced), key, self.is_checked)
        if digest not in _snapshots:
            undefined = dict.fromkeys(set(_list_names(code, "LOAD_GLOBAL")) - set(dir(builtins)), UndefinedName())
            namespace = undefined | dict(zip(referenced, values), __name__=module_name, CHECK_INDICES=self.is_checked)
            snapshot = FunctionType(code, namespace, None, defaults, tuple(map(CellType, enclosed)))
            snapshot.__qualname__ = f"{function.__name__}_{digest}"
            _snapshots[digest] = register_callee(snapshot, self.is_checked)
        return _snapshots[digest]

    def _freeze(self, value: Any, attributes: list[str]) -> tuple[Any, object]:
        """Return a copy of `value` that later edits cannot reach, and a key whose repr identifies it."""
        match value:
            case FunctionType() | Dispatcher() if is_compilable(value) or isinstance(value, Dispatcher):
                snapshot = self.freeze_function(getattr(value, "py_func", value))
                return snapshot, snapshot.__qualname__
            case BuiltinFunctionType() if self.is_checked and value in CHECKED_MATH:
                return CHECKED_MATH[value], value
            case ModuleType() if value.__name__.split(".")[0] not in LIBRARIES - {"math"}:
                module, keys = ModuleType(value.__name__), {}
                for name in (name for name in attributes if hasattr(value, name)):
                    vars(module)[name], keys[name] = self._freeze(
                        getattr(value, name), [a for a in attributes if a != name]
                    )
                return module, keys
            case np.ndarray():
                self.arrays.append(value)
                return value.copy(), (value.dtype, value.shape, sha256(value.tobytes()).digest())
            case tuple():
                pairs = [self._freeze(item, attributes) for item in value]
                copy = tuple.__new__(type(value), [item for item, _ in pairs])
                return copy, (getattr(value, "_fields", None), [key for _, key in pairs])
            case type() if issubclass(value, tuple | Enum):
                return value, (
                    value,
                    *(getattr(value, name, None) for name in ("_fields", "_field_defaults", "__members__")),
                )
            case ModuleType() | Number() | np.generic() | np.dtype() | Enum() | str() | bytes() | None:
                return value, (type(value), value.tobytes() if isinstance(value, np.generic) else value)
        if str(getattr(value, "__module__", "")).split(".")[0] in LIBRARIES | {"rlsupport"} and hasattr(
            value, "__name__"
        ):
            return value, (value.__module__, value.__name__)
        return value, uuid4()  # it has no fingerprint, so code that reaches it is never reused


@cache
def _list_names(code: CodeType, operation: str) -> list[str]:
    names = [instruction.argval for instruction in dis.get_instructions(code) if instruction.opname == operation]
    return names + [name for inner in filter(iscode, code.co_consts) for name in _list_names(inner, operation)]


@cache
def _describe_code(code: CodeType) -> str:
    """Return a digest of what `code` does, whatever its file and line numbers."""
    constants = [_describe_code(constant) if iscode(constant) else constant for constant in code.co_consts]
    signature = code.co_varnames, code.co_argcount, code.co_freevars, code.co_flags
    return compute_digest(code.co_code, code.co_exceptiontable, code.co_names, signature, constants)
