"""Run a trial for many seeds and settings, and collect the results as arrays or as a DataFrame."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import batched, product
from typing import Any

import numpy as np
lazy import pandas as pd

from rlsupport.runs import Run
from rlsupport.study.execution import execute_calls

type Factor = Iterable[Hashable] | Mapping[Hashable, object]
# An array, or a nested dict of arrays: the trial's return value decides, so no static type is narrower.
type Stacked = Any

RUN_COLUMNS = ("steps", "success", "cost", "total_reward")


def repeat(trial: Callable[..., object], seeds: Iterable[object], *, thread_safe: bool = False) -> Stacked:
    """Call ``trial(seed)`` for each seed, and stack the results.

    The results equal those of a serial loop. Trials run in this process until about four seconds of work are seen to
    remain; the rest then run on all cores, unless the trial changes shared state. A backend or preference set with
    `joblib.parallel_config` replaces this behaviour, and its ``n_jobs`` limits the number of workers.

    Parameters
    ----------
    trial : callable
        Returns a number, an array, or dicts and lists of them, with the same keys and shapes for each seed.
    seeds : iterable
        The seeds, such as ``range(200)``.
    thread_safe : bool, default=False
        Declares that trials share no mutable state, so that they can run in threads, which have no start-up cost.

    Returns
    -------
    ndarray of shape (seed_count, ...), or dict of such arrays
        A dict if the trial returns one.
    """
    return sweep(trial, seeds=seeds, thread_safe=thread_safe)[()]


def sweep(
    trial: Callable[..., object], *factors: Factor, seeds: Iterable[object], thread_safe: bool = False
) -> dict[Hashable, Stacked]:
    """Apply `repeat` to each combination of the factors' levels.

    Parameters
    ----------
    trial : callable
        Called as ``trial(*levels, seed)``. It returns what `repeat` accepts.
    *factors : list or dict
        Each is a list of distinct, hashable levels, or a dict whose keys name its levels.
    seeds : iterable
        The seeds, which every combination shares.
    thread_safe : bool, default=False
        As in `repeat`.

    Returns
    -------
    dict
        ``result[a, b]`` stacks ``trial(a, b, seed)`` over the seeds. With one factor, the key is its level.
    """
    levels = [_label_levels(f"factor {index}", factor) for index, factor in enumerate(factors)]
    seeds = _list_seeds(seeds)
    calls = [partial(trial, *arguments) for arguments in product(*(level.values() for level in levels), seeds)]
    return {
        labels[0] if len(labels) == 1 else labels: _stack_results(results, "result")
        for labels, results in zip(
            product(*levels), batched(execute_calls(calls, thread_safe), len(seeds), strict=True)
        )
    }


def run_grid(
    trial: Callable[..., object], /, seeds: Iterable[object], *, thread_safe: bool = False, **factors: Factor
) -> pd.DataFrame:
    """Run a trial for each seed and each combination of named factors, and return a long-form DataFrame.

    Trials are executed as in `repeat`, and may differ in their number of rows:

    - A scalar gives one row, with the column `value`. A dict of scalars gives one row, with a column for each key.
    - A 1-D array, or a dict with such arrays of one length, gives a row for each entry, with scalars repeated.
      `episode` counts the entries from 1, unless the dict has the key `episode` or `step`.
    - A `Run` gives a row for each episode: `episode`, `steps`, `success`, `cost` and, if the learner reports it,
      `total_reward`.
    - A DataFrame or a list of dicts gives its own rows. Named index levels, and a Series' labels, become columns.

    Parameters
    ----------
    trial : callable
        Called with one keyword argument for each factor, and ``seed``.
    seeds : iterable
        The seeds, which every combination shares.
    thread_safe : bool, default=False
        As in `repeat`.
    **factors : list or dict
        Each is a list of distinct, hashable levels, or a dict whose keys name its levels in the result.

    Returns
    -------
    DataFrame
        A column for each factor, then ``seed``, then the trial's columns. The seed varies fastest.
    """
    if "seed" in factors:
        raise ValueError("seed cannot be a factor; pass the seeds as seeds=")
    levels = {name: _label_levels(name, factor).items() for name, factor in factors.items()}
    levels["seed"] = [(seed, seed) for seed in _list_seeds(seeds)]  # type: ignore[assignment]
    cases = [dict(zip(levels, case)) for case in product(*levels.values())]
    calls = [partial(trial, **{name: value for name, (_, value) in case.items()}) for case in cases]
    frames = [_convert_to_frame(result) for result in execute_calls(calls, thread_safe)]
    results = pd.concat(frames, ignore_index=True)
    if duplicates := [name for name in levels if name in results]:
        raise ValueError(f"trial returned the columns {duplicates}, which run_grid adds itself; rename or omit them")
    labels = pd.DataFrame([{name: label for name, (label, _) in case.items()} for case in cases])
    return labels.loc[labels.index.repeat([len(frame) for frame in frames])].reset_index(drop=True).join(results)


def _label_levels(name: str, factor: Factor) -> Mapping[Hashable, object]:
    """Map each level's label to its value."""
    values = list(factor) if isinstance(factor, Iterable) and not isinstance(factor, str) else []
    if not values or not all(isinstance(value, Hashable) for value in values) or len(set(values)) < len(values):
        raise ValueError(f"{name} must be a list of distinct values, or a dict that names each value, got {factor!r}")
    return factor if isinstance(factor, Mapping) else dict(zip(values, values))


def _list_seeds(seeds: Iterable[object]) -> list[object]:
    if not (seed_list := list(seeds) if isinstance(seeds, Iterable) else []):
        raise ValueError(f"seeds must be a non-empty list of seeds, such as range(20), got {seeds!r}")
    return seed_list


def _convert_to_frame(result: Any) -> pd.DataFrame:
    """Convert one trial's result to rows, as `run_grid` documents."""
    if isinstance(result, pd.Series):
        result = result.to_frame(result.name or "value").rename_axis([name or "index" for name in result.index.names])
    if isinstance(result, pd.DataFrame) or _is_dict_list(result):
        frame = pd.DataFrame(result)
        return frame.reset_index([name for name in frame.index.names if name is not None])
    if isinstance(result, Run):
        result = {name: column for name in RUN_COLUMNS if (column := getattr(result, name, None)) is not None}
    columns = dict(result) if isinstance(result, Mapping) else {"value": result}
    shapes = {name: np.shape(value) for name, value in columns.items()}
    array_shapes = set(shapes.values()) - {()}
    is_nested = any(isinstance(value, Mapping | Run) for value in columns.values())
    if is_nested or len(array_shapes) > 1 or any(len(shape) > 1 for shape in array_shapes):
        raise ValueError(f"trial must return scalars or 1-D arrays of one length, not nested; got the shapes {shapes}")
    (row_count,) = min(array_shapes, default=(1,))
    episodes = {"episode": range(1, row_count + 1)} if array_shapes and "step" not in columns else {}
    return pd.DataFrame(episodes | {name: np.broadcast_to(value, row_count) for name, value in columns.items()})


def _is_dict_list(result: object) -> bool:
    return isinstance(result, list | tuple) and bool(result) and isinstance(result[0], Mapping)


def _stack_results(results: Sequence[Any], path: str) -> Stacked:
    """Stack the results along a new first axis, key by key. `path` locates them in error messages."""
    results = [_stack_results(result, path) if _is_dict_list(result) else result for result in results]
    stacked = {}
    for key in dict.fromkeys(key for result in results if isinstance(result, Mapping) for key in result):
        if not all(isinstance(result, Mapping) and key in result for result in results):
            raise ValueError(f"only some trials returned {path}[{key!r}]; every trial must return the same keys")
        stacked[key] = _stack_results([result[key] for result in results], f"{path}[{key!r}]")
    try:
        return stacked if isinstance(results[0], Mapping) else np.array(results)
    except ValueError:
        raise ValueError(f"{path} differs in shape between trials; return a fixed size, or use run_grid") from None
