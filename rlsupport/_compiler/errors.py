"""Error messages that give the user's own line and the cause."""

import linecache
import re
import sysconfig
from collections.abc import Sequence
from os.path import abspath
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numba
import numpy as np

LIBRARY_DIRECTORIES = [Path(abspath(path)).parent for path in (Path(__file__).parent, numba.__file__, np.__file__)]
LIBRARY_DIRECTORIES.append(Path(sysconfig.get_path("stdlib")))
HINTS = {
    ", none)": "Is a `return` missing?",
    "setitem(readonly": "Global arrays are constants; write to a table.",
    "RecursionError": "A compiled function cannot call itself.",
}


def locate_error(error: Exception, user_functions: Sequence[Any]) -> Exception:
    """Return an error that names the innermost line of user code, or else the definitions of `user_functions`."""
    cause = f"{type(error).__name__}: {error}"
    locations: list[tuple[str, Any]] = [
        (frame.filename, frame.lineno) for frame in reversed(extract_tb(error.__traceback__))
    ]
    if isinstance(error, numba.core.errors.NumbaError):
        text = re.sub(r"\x1b\[\d+m", "", str(error))
        cause = re.split(r'\n\s*(?:File "|During:|There are)', re.split(r"\(step: .*\)", text)[-1])[0].strip()
        cause = re.sub(r"Untyped global name ('\w+'):.*'function'>", r"\1 needs @rl.compiled", cause)
        cause = re.sub(r"Untyped global name ('\w+'):.*UndefinedName'>", r"name \1 is not defined", cause)
        cause = f"Numba cannot compile this: {cause}"
        locations = re.findall(r'File "(.*)", line (\d+):', text)
    locations += re.findall(r"Raised from (.*) \((\d+)\)", str(error))
    cause = " ".join([cause, *(hint for text, hint in HINTS.items() if text in cause)])
    definitions = [(function.__code__.co_filename, function.__code__.co_firstlineno) for function in user_functions]
    locations = [(file if file.startswith("<") else abspath(file), line) for file, line in locations]
    locations = [(file, line) for file, line in locations if not set(Path(file).parents) & set(LIBRARY_DIRECTORIES)]
    lines = [
        f'File "{file}", line {line}: {linecache.getline(file, int(line)).strip()}'
        for file, line in locations[:1] or definitions
    ]
    return (IndexError if isinstance(error, IndexError) else ValueError)("\n".join([cause, *lines]))
