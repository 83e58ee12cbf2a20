"""Inject one fault at a time into a copy of the package (`make mutations`). The notebook or test named must fail.

A notebook must fail an assertion: its outputs are not compared, so a changed source listing detects nothing here.
Give words to run only the faults whose name, check or file contains one of them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.mutations.faults import MUTATIONS

ROOT = Path(__file__).parents[2]


def is_detected(mutation: tuple[str, str, str, str, str]) -> bool:
    name, check, file, original, faulty = mutation
    with tempfile.TemporaryDirectory() as directory:
        for part in "rlsupport", "notebooks", "tests":
            shutil.copytree(ROOT / part, Path(directory, part), ignore=shutil.ignore_patterns("__pycache__"))
        path = Path(directory, "rlsupport", file)
        path.write_text(path.read_text(encoding="utf-8").replace(original, faulty), encoding="utf-8")
        target, _, keyword = check.partition(" ")
        test_file = Path("tests", target).with_name(f"test_{Path(target).name}.py")
        program, *arguments = (
            ("pytest", "-qx", test_file, "-k", keyword) if keyword else ("rlsupport", "reproduce", target)
        )
        command = [Path(sys.executable).with_name(program), *arguments]
        environment = os.environ | {"PYTHONPATH": directory, "NUMBA_CACHE_DIR": directory}
        result = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    # A memory fault ends pytest by a signal.
    has_failed = (
        ("1 failed" in result.stdout or result.returncode < 0) if keyword else "AssertionError" in result.stderr
    )
    print(f"{'detected' if has_failed else 'MISSED  '}  {name:20} {check:36} {original} -> {faulty}", flush=True)
    return has_failed


if __name__ == "__main__":
    selected = [fault for fault in MUTATIONS if any(word in " ".join(fault[:3]) for word in sys.argv[1:] or [""])]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(is_detected, selected))
    print(f"{sum(results)} of {len(results)} detected")
    sys.exit(not all(results))
