"""Clocks for the benchmark."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter, process_time
from typing import NamedTuple

import psutil
from threadpoolctl import threadpool_limits


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process

    def __str__(self) -> str:
        return f"{self.wall_seconds:.2f} s ({self.cpu_seconds:.1f} of CPU), {self.megabytes:.0f} MB"


def time_call[Result](
    function: Callable[[], Result], repeat_count: int = 5, clock: Callable[[], float] = process_time
) -> tuple[float, Result]:
    """Return the least time of several calls, of which the first takes any compilation, and the result."""
    times = []
    for _ in range(repeat_count):
        start = clock()
        result = function()
        times.append(clock() - start)
    return min(times), result


@contextmanager
def pin_to_one_core() -> Iterator[None]:
    """Restrict every thread of this process to one core, which JAX has no setting for."""

    def set_affinity(cores: set[int]) -> None:
        for thread in psutil.Process().threads():
            os.sched_setaffinity(thread.id, cores)

    all_cores = os.sched_getaffinity(0)
    set_affinity({min(all_cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        set_affinity(all_cores)


def time_command(*command: str | Path, **environment: str) -> Usage:
    """Run a command in a temporary directory. The CPU time includes descendants that are killed or orphaned."""
    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile() as output:
        start, start_cpu, peak, cpu_by_process = perf_counter(), sum(os.times()[2:4]), 0, {}
        child = psutil.Popen(command, cwd=directory, stdout=output, env=os.environ | environment)
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in child, *child.children(recursive=True):
                    peak, cpu_by_process[process.pid] = (
                        max(peak, process.memory_info().rss),
                        sum(process.cpu_times()[:2]),
                    )
            with suppress(psutil.TimeoutExpired):
                assert child.wait(0.1) == 0, command
        assert not child.returncode, command
        cpu_seconds = max(sum(os.times()[2:4]) - start_cpu, sum(cpu_by_process.values()))
        return Usage(perf_counter() - start, cpu_seconds, peak / 1e6)
