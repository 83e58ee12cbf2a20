import numpy as np
import pandas as pd
import pytest

import rlsupport as rl


def test_sweep_labels_and_stacks_results():
    results = rl.sweep(lambda a, b, seed: [{"sum": a + b + seed}] * 2, [10, 20], {"one": 1}, seeds=range(3))
    assert list(results) == [(10, "one"), (20, "one")]
    assert results[20, "one"]["sum"].tolist() == [[21, 21], [22, 22], [23, 23]]


@pytest.mark.parametrize(
    ("trial", "message"),
    [
        (lambda seed: {"a": 1} | ({"late": 2} if seed else {}), "'late'"),
        (lambda seed: {"a": {} if seed else {"early": 2}}, r"\['a'\]\['early'\]"),
        (lambda seed: [{"a": 1}, {"a": 1, "b": 2}], "'b'"),
        (lambda seed: {"a": 1} if seed else None, "'a'"),
        (lambda seed: {"costs": np.zeros(seed)}, "'costs'.* differs in shape"),
    ],
)
def test_repeat_names_unstackable_result(trial, message):
    with pytest.raises(ValueError, match=message):
        rl.repeat(trial, range(3))


@pytest.mark.parametrize("factor", [[[1, 2], [3]], 0.5, "greedy", [], {}, [1, 1.0]])
def test_invalid_factor_is_rejected(factor):
    with pytest.raises(ValueError, match="factor 0 must be .* a dict that names each value"):
        rl.sweep(lambda value, seed: seed, factor, seeds=[0])
    with pytest.raises(ValueError, match="alpha must be"):
        rl.run_grid(lambda alpha, seed: seed, seeds=[0], alpha=factor)


@pytest.mark.parametrize("seeds", [20, []])
def test_invalid_seeds_are_rejected(seeds):
    with pytest.raises(ValueError, match="seeds must be"):
        rl.repeat(abs, seeds)


def test_run_grid_passes_levels_by_name_and_labels_rows():
    results = rl.run_grid(lambda seed, f, x: f(x) + seed, seeds=[0, 10], x=[-1, 2], f={"abs": abs})
    assert results.to_dict("list") == {
        "x": [-1, -1, 2, 2],
        "f": ["abs"] * 4,
        "seed": [0, 10, 0, 10],
        "value": [1, 11, 2, 12],
    }


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"a": 1, "b": "text"}, {"a": [1], "b": ["text"]}),
        (np.array([5, 6]), {"episode": [1, 2], "value": [5, 6]}),
        ({"a": [5, 6], "b": 0.5}, {"episode": [1, 2], "a": [5, 6], "b": [0.5, 0.5]}),
        ({"step": [10, 20], "a": [5, 6]}, {"step": [10, 20], "a": [5, 6]}),
        ({"episode": [10, 20], "a": [5, 6]}, {"episode": [10, 20], "a": [5, 6]}),
        (pd.Series({"a": 5, "b": 6}), {"index": ["a", "b"], "value": [5, 6]}),
        ([{"a": 5}, {"a": 6}], {"a": [5, 6]}),
        (pd.DataFrame({"a": [5, 6]}, index=[3, 3]), {"a": [5, 6]}),
        (pd.DataFrame({"a": [5, 6]}, index=pd.Index([7, 9], name="cell")), {"cell": [7, 9], "a": [5, 6]}),
    ],
)
def test_run_grid_converts_result_to_rows(result, expected):
    results = rl.run_grid(lambda seed: result, seeds=[(4, 2)])
    assert results.pop("seed").tolist() == [(4, 2)] * len(results)
    assert results.to_dict("list") == expected


def test_run_grid_accepts_different_row_counts():
    results = rl.run_grid(lambda seed: np.arange(seed), seeds=[2, 0, 1])
    assert results.to_dict("list") == {"seed": [2, 2, 1], "episode": [1, 2, 1], "value": [0, 1, 0]}


def test_run_grid_gives_one_row_per_episode_of_run(target):
    def trial(alpha, seed):
        return rl.QLearning(alpha=alpha).train(target.task(), episodes=3, seed=seed)

    rows, run = rl.run_grid(trial, seeds=range(2), alpha=[0.1, 0.5]).query("alpha == 0.5 and seed == 1"), trial(0.5, 1)
    assert rows.episode.tolist() == [1, 2, 3]
    for name in "steps", "success", "cost":
        assert rows[name].tolist() == getattr(run, name).tolist()


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"a": [1], "b": [1, 2]}, "one length"),
        (np.zeros((2, 2)), r"\(2, 2\)"),
        ({"a": {"b": 1}}, "not nested"),
        ({"alpha": 1}, r"\['alpha'\]"),
    ],
)
def test_run_grid_rejects_result_without_row_form(result, message):
    with pytest.raises(ValueError, match=message):
        rl.run_grid(lambda alpha, seed: result, seeds=[0], alpha=[1])
