"""`make bench`: rlsupport beside release 0.2.0 and its peers, in one run. docs/performance.md has the figures."""

import argparse
import os
import platform
from importlib.metadata import version

lazy from benchmarks import commands, features, lasso, learners

SECTIONS = {
    "first_result": lambda: commands.measure_first_results(),
    "figures": lambda: commands.measure_figures(),
    "run": lambda: commands.measure_run_command(),
    "learners": lambda: learners.measure_learners(),
    "lasso": lambda: lasso.measure_lasso(),
    "solvers": lambda: features.measure_solvers(),
    "features": lambda: features.measure_features(),
    "course": lambda: commands.measure_course(),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=list(SECTIONS), help="default: all")
    sections = parser.parse_args().sections or SECTIONS
    os.environ["TQDM_DISABLE"] = "1"
    packages = "numba", "numpy", "jax", "gymnasium", "spams-bin", "scikit-learn"
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores;", *(f"{p} {version(p)}" for p in packages))
    for section in sections:
        SECTIONS[section]()
