"""Execute a study's trials with the results of a serial loop.

By default, trials run in this process. If much work remains, batches run speculatively in worker processes, each
from a snapshot of all state that the trial can reach. A batch that leaves the snapshot unchanged cannot affect a later
one, so its results equal the serial results. From the first batch that changes it or raises, execution is serial.
"""

import io
import pickle
import random
import site
import sys
import sysconfig
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from dataclasses import is_dataclass
from functools import cached_property, partial
from itertools import batched
from math import ceil
from time import perf_counter
from types import ModuleType
from typing import Any
from uuid import uuid4

import cloudpickle
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs, parallel_config, wrap_non_picklable_objects
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from rlsupport._utils.cancellation import abandoned_studies, current_study
from rlsupport.study.progress import track_progress

type Call = Callable[[], Any]

MIN_PARALLEL_SECONDS = 4.0  # with less work remaining, starting workers costs more than it saves
LIBRARY_DIRECTORIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
SERIAL_STUDY = "serial"  # `current_study` in a trial that runs alone, whose nested studies may use all cores


def execute_calls(calls: Sequence[Call], thread_safe: bool) -> list[Any]:
    """Return the result of each call, in order, using the joblib backend that the caller configured, if any."""
    study, backend = uuid4().hex, get_active_backend()[0]
    with parallel_config() as config:  # an unset option is a sentinel object that holds its default
        prefer, job_count = (getattr(config[name], "default_value", config[name]) for name in ("prefer", "n_jobs"))
    if current_study.get() not in (None, SERIAL_STUDY):  # the enclosing study already occupies the cores
        return [call() for call in calls]
    if thread_safe or prefer or config["backend"] is backend or config["require"] == "sharedmem":
        return_as = "generator" if backend.supports_return_generator else "list"
        jobs = (delayed(wrap_non_picklable_objects(partial(_call_in_study, study, call)))() for call in calls)
        execute = partial(Parallel(job_count or -1, prefer=prefer or "threads", return_as=return_as), jobs)
    else:
        execute = partial(_execute_as_serial, calls, effective_n_jobs(job_count or -1))
    try:
        with threadpool_limits(1):  # the trials occupy the cores, so BLAS should not
            return list(track_progress(execute(), len(calls)))
    except BaseException:
        abandoned_studies.add(study)
        raise


def _call_in_study(study: str, call: Call) -> Any:
    with current_study.set(study):
        return call()


def _execute_as_serial(calls: Sequence[Call], worker_count: int) -> Iterator[Any]:
    """Yield each result. Workers start after two consecutive slow trials, since one may be slow by compiling."""
    index, snapshot = 0, None
    while index < len(calls):
        start_time = perf_counter()
        result = _call_in_study(SERIAL_STUDY, calls[index])
        index += 1
        is_slow = worker_count > 1 and (perf_counter() - start_time) * (len(calls) - index) > MIN_PARALLEL_SECONDS
        yield result
        previous_snapshot, snapshot = snapshot, _take_snapshot(calls) if is_slow else None
        if snapshot and previous_snapshot:
            if snapshot == previous_snapshot:
                index += yield from _execute_in_workers(snapshot, range(index, len(calls)), worker_count)
            worker_count = 1


def _execute_in_workers(snapshot: bytes, indices: range, worker_count: int) -> Generator[Any, None, int]:
    """Yield results in order until a batch fails or changes shared state, and return their count."""
    # A unique initializer argument makes joblib start new workers, which hold no state from an earlier study.
    options = {"initializer": str, "initargs": (uuid4(),), "idle_worker_timeout": 10, "return_as": "generator"}
    parallel, result_count = Parallel(max(2, min(worker_count, len(indices))), "loky", batch_size=1, **options), 0
    batches = batched(indices, ceil(len(indices) / (16 * worker_count)), strict=False)
    with suppress(Exception):  # the caller repeats the batch, which raises any real error with its traceback
        for results, output in parallel(delayed(_execute_batch)(snapshot, batch) for batch in batches):
            sys.stdout.write(output)
            yield from results
            result_count += len(results)
    return result_count


def _execute_batch(snapshot: bytes, indices: Sequence[int]) -> tuple[list[Any], str]:
    """In a worker, return the results and the printed output of some calls. Raise if they depend on other calls."""
    calls, numpy_state, python_state, error_handling = pickle.loads(snapshot)
    np.seterr(**error_handling)
    np.random.set_state(numpy_state)  # noqa: NPY002
    random.setstate(python_state)
    initial_snapshot = _take_snapshot(calls)
    with threadpool_limits(1), redirect_stdout(io.StringIO()) as output:
        results = [_call_in_study("worker", calls[index]) for index in indices]
    if not initial_snapshot or _take_snapshot(calls) != initial_snapshot or _find_user_modules():
        raise RuntimeError("the trial changed shared state, or imported a module whose state the snapshot lacks")
    return results, output.getvalue()


class _SnapshotPickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        # A module's copy would not be its functions' globals, and EzPickle stores only an environment's arguments.
        if (kind is ModuleType and value in _find_user_modules()) or "EzPickle" in (
            base.__name__ for base in kind.__mro__
        ):
            raise pickle.PicklingError(f"cannot copy the state of {value!r}")
        if str(kind.__module__).startswith("rlsupport.tasks.") and is_dataclass(kind):
            cached = {name for name in vars(value) if isinstance(getattr(kind, name, None), cached_property)}
            return object.__new__, (kind,), {name: item for name, item in vars(value).items() if name not in cached}
        return super().reducer_override(value)


def _take_snapshot(calls: Sequence[Call]) -> bytes | None:
    """Pickle the calls and the global random states, with users' code by value. Return None if that is impossible."""
    with ExitStack() as stack, suppress(Exception):
        for module in _find_user_modules():
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        _SnapshotPickler(file := io.BytesIO()).dump((calls, np.random.get_state(), random.getstate(), np.geterr()))  # noqa: NPY002
        return file.getvalue()
    return None


def _find_user_modules() -> list[ModuleType]:
    """List the imported modules that belong neither to an installed library, nor to this package, nor to __main__."""
    return [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("rlsupport", "__main__", "__mp_main__", "sitecustomize")
        and isinstance(module, ModuleType)
        and not (vars(module).get("__file__") or LIBRARY_DIRECTORIES[0]).startswith(LIBRARY_DIRECTORIES)
    ]
