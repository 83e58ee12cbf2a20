"""Release 0.2.0, from git, for side-by-side measurements."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

ROOT, COMMIT = Path(__file__).parents[1], "5a783f5"


@cache
def extract_release() -> str:
    """Return a directory to put on PYTHONPATH."""
    directory = ROOT / "build" / COMMIT
    if not directory.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT, "rlsupport", "notebooks"], cwd=ROOT)
        directory.mkdir(parents=True)
        subprocess.run(["tar", "x", "-C", directory], input=archive, check=True)
    return str(directory)


def call_in_release[Result](function: Callable[[], Result]) -> Result:
    """Call a module-level function of the benchmark in a process that imports the release."""
    script = (
        f"import pickle, sys; sys.path[:0] = {[extract_release(), str(ROOT)]!r}; "
        "sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)()))"
    )
    return pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(function)))
