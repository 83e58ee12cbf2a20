"""Finding the table or setting that each parameter of a learner's part names."""

from functools import lru_cache
from inspect import Parameter, signature
from typing import Any

from rlsupport._compiler.errors import locate_error


def bind_arguments(
    part: Any, leading: list[str], learner: object, values: dict[str, Any], is_compiled: bool
) -> dict[Any, Any]:
    """Return the values for the parameters of `part` that follow the `leading` ones, each under a key of its own."""
    parameters, problem, arguments = _list_parameters(part, part.__code__, part.__defaults__ and object()), "", {}
    if len(parameters) < len(leading) or parameters[len(leading) - 1].name in values.keys() - leading:
        problem = f"its parameters must start with ({', '.join(leading)})"
    for parameter in parameters[len(leading) :]:
        name = parameter.name
        value = values[name] if name in values else getattr(learner, name, parameter.default)
        if value is Parameter.empty or parameter.kind != Parameter.POSITIONAL_OR_KEYWORD:
            problem = f"it asks for {parameter}, which is not the plain name of a table or setting"
        elif is_compiled and (callable(value) or isinstance(value, list | dict | set)):
            problem = f"{name} is a {type(value).__name__}; compiled code takes numbers, text, tuples and arrays"
        arguments[name if name in values else (part, name)] = value
    if problem:
        raise locate_error(ValueError(f"{part.__name__}: {problem}"), [part])
    return arguments


@lru_cache
def _list_parameters(function: Any, *cache_key: object) -> list[Parameter]:
    """`cache_key` changes whenever the function may have been edited in place."""
    return list(signature(function).parameters.values())
