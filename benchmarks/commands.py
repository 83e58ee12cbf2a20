"""What a user waits for, each in a new process."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import rlsupport as rl
from benchmarks.release import extract_release
from benchmarks.timing import time_command

COMMAND = Path(sys.executable).with_name("rlsupport")
FIRST_RESULTS = {
    "Profit Sharing": "rl.ProfitSharing().train(rl.read_maze(rl.EXAMPLES / 'rooms.txt').task(), steps=400_000)",
    "Q-learning": "rl.QLearning().train(rl.CostMaze.random(0).task(), episodes=100)",
    "transfer": "m = rl.CostMaze.random(0); d = rl.Dictionary.from_sources([rl.learn_source(rl.CostMaze.random(1))]); "
    "rl.Transfer(d.transfer(m)).train(m.task(), episodes=100)",
}


def time_both_starts(label: str, *command: str | Path, **environment: str) -> None:
    """Print the usage of a command with an empty compile cache, and then with the cache that it left."""
    with tempfile.TemporaryDirectory() as cache:
        first, second = (time_command(*command, NUMBA_CACHE_DIR=cache, **environment) for _ in range(2))
    print(f"  {label}: first start {first}; once compiled {second}", flush=True)


def measure_first_results() -> None:
    print("\nThe first result in a new process")
    print("  rlsupport --help:", time_command(COMMAND, "--help"))
    for name, code in FIRST_RESULTS.items():
        command = sys.executable, "-c", f"import rlsupport as rl; {code}"
        time_both_starts(f"{name}, 0.2.0", *command, PYTHONPATH=extract_release())
        time_both_starts(name, *command)


def measure_figures() -> None:
    print("\nAll nine figures")
    time_both_starts("0.2.0, reproduce 01 06 10", COMMAND, "reproduce", "01", "06", "10", PYTHONPATH=extract_release())
    time_both_starts("figure all", COMMAND, "figure", "all")
    for name, run_count in ("A2", 20), ("A2", 200), ("B3", 5), ("B3", 50):
        print(f"  figure {name} --runs {run_count}:", time_command(COMMAND, "figure", name, "--runs", str(run_count)))


def measure_run_command() -> None:
    print("\nrlsupport run")
    for name in "rooms.txt", "field.csv":
        time_both_starts(name, COMMAND, "run", rl.EXAMPLES / name)
    with tempfile.TemporaryDirectory() as directory:
        for size in 10, 95, 300:  # the smallest takes any compilation
            np.savetxt(path := Path(directory, "maze.csv"), rl.CostMaze.random(0, (size, size)).costs, "%g", ",")
            print(f"  {size} x {size} costs, two seeds:", time_command(COMMAND, "run", path, "--seeds", "2"))


def measure_course() -> None:
    print("\nrlsupport reproduce, the whole course, with an empty compile cache")
    for label, environment in ("0.2.0", {"PYTHONPATH": extract_release()}), ("now", {}):
        with tempfile.TemporaryDirectory() as cache:
            print(f"  {label}:", time_command(COMMAND, "reproduce", NUMBA_CACHE_DIR=cache, **environment), flush=True)
