"""The examples in docs/usage.md, executed as written."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rlsupport as rl

PAGE = (Path(__file__).parents[1] / "docs/usage.md").read_text(encoding="utf-8")


@pytest.fixture
def write_example(tmp_path, monkeypatch):
    """Return a function that writes the code under a heading to a script in the working directory."""
    monkeypatch.chdir(tmp_path)

    def write_script(heading):
        section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        Path("example.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", section, re.S)), encoding="utf-8")
        return "example.py"

    return write_script


def test_experiment_example_writes_figure(write_example):
    assert runpy.run_path(write_example("The papers' experiments"))["results"].seed.nunique() == 10
    assert Path("fig_b3.pdf").read_bytes().startswith(b"%PDF")


def test_agent_example_plays_episode(write_example):
    assert len(runpy.run_path(write_example("Training an agent"))["episode"].actions) > 0


def test_project_example_saves_results_figure_and_table(write_example):
    names = runpy.run_path(write_example("A project of your own"))
    task, results = names["task"], pd.read_csv("results.csv")
    assert list(results) == ["method", "alpha", "epsilon", "seed", "episode", "return"]
    assert len(results) == 2 * 2 * 2 * 100 * 30

    saved = results.query("method == 'Double Q-learning' and alpha == 0.5 and epsilon == 0.2 and seed == 99")
    run = names["DoubleQLearning"](alpha=0.5, epsilon=0.2).train(task, episodes=3000, seed=99)
    assert saved["return"].tolist() == pytest.approx(run.success.reshape(30, 100).mean(axis=1))  # the goal pays 1

    final_returns = results.query("episode == 3000").groupby(["method", "alpha", "epsilon"])["return"].mean()
    random_policy, best_policy = np.full(task.shape, 0.25), rl.greedy_policy(rl.value_iteration(task, 0.99))
    assert final_returns.between(
        2 * rl.success_probability(task, random_policy), rl.success_probability(task, best_policy)
    ).all()
    assert Path("returns.pdf").read_bytes().startswith(b"%PDF")
    assert len(re.findall(r"[\d.]+ \[[\d.]+, [\d.]+\]", Path("returns.tex").read_text(encoding="utf-8"))) == 8


def test_cluster_example_equals_local_sweep(write_example):
    script = write_example("On a cluster")
    successes = rl.sweep(runpy.run_path(script)["trial"], [True, False], seeds=range(200), thread_safe=True)
    expected = f"{rl.ratio(successes[True], successes[False])}\n"
    assert subprocess.check_output([sys.executable, script], text=True) == expected
