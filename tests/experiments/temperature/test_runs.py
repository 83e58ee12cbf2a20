from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.experiments.temperature import guards
from rlsupport.experiments.temperature.runs import collect_runs, create_learner, list_checkpoints
from rlsupport.temperature.equations import step_size

SMALL = rl.TemperatureExperiment(run_count=2, first_seed=3, decays=(0.9,), steps=45_000)


@pytest.mark.parametrize("count_failed_steps", [False, True])
def test_results_equal_a_direct_run(count_failed_steps):
    results = rl.run_experiment(replace(SMALL, count_failed_steps=count_failed_steps))
    row = results.query("task == '1wp' and method == 'PS+TL' and seed == 4 and step == 40_000").squeeze()
    run = rl.ProfitSharing(decay=0.9).train(SMALL.maze.without(2).task(), steps=40_000, seed=4)
    recent = run.steps.cumsum() > 30_000
    counted = recent if count_failed_steps else recent & run.success
    assert (row["successes"], row["episodes"]) == (run.successes, len(run.steps))
    assert row["steps"] == pytest.approx(run.steps[counted].sum() / run.success[recent].sum())


@pytest.mark.parametrize("steps", [1, 2_500, 31_000, 400_000, 10**8 + 1])
def test_checkpoints_increase_to_the_last_step(steps):
    checkpoints = list_checkpoints(steps)
    assert checkpoints[-1] == steps
    assert (np.diff(checkpoints, prepend=0) > 0).all()
    assert len(checkpoints) < 420


def test_mask_walls_removes_blocked_moves():
    """In the corridor "SG" the only available move succeeds, so every step is a success."""
    settings = replace(SMALL, maze=rl.WaypointMaze("SG"), steps=2_000, mask_walls=True, initial_spread=1)
    assert rl.run_experiment(settings)["successes"].eq(2_000).all()
    assert rl.run_experiment(replace(settings, mask_walls=False))["successes"].lt(2_000).all()


def test_masked_moves_stay_unavailable_during_learning():
    runs = collect_runs(replace(SMALL, mask_walls=True), "PS+TL", "1wp", 1.0)
    policy = rl.boltzmann(runs["q"], runs["temperature"]).reshape(2, 10, 10, 4)
    assert (runs["temperature"] != 0.3).any()
    assert not policy[:, 0, :, 0].any()  # "up" in the top row
    assert (policy == 0).sum() == 2 * 40


def test_guards_differ_from_the_equation_only_below_their_thresholds():
    def compute_step_sizes(gap):
        q = np.array([gap, 0, 0, 0.0])
        functions = guards.compute_minimal_step_size, step_size, guards.compute_strict_step_size
        return [function(q, rl.boltzmann(q, 0.3), 0.3) for function in functions]

    assert len(set(compute_step_sizes(0.1))) == 1
    assert np.sign(compute_step_sizes(1e-6)).tolist() == [1, 1, 0]
    assert np.sign(compute_step_sizes(1e-15)).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "name, value",
    {"temperature": 2, "reward": 1, "batch": 3, "block": 9, "initial_spread": 1, "floor": 0.1, "gate": "off",
     "credit": "last exit", "keep_counts": True, "keep_best": True}.items(),
)  # fmt: skip
def test_create_learner_passes_each_setting(name, value):
    assert create_learner(replace(SMALL, **{name: value}), "PS+TL", 0.8) == rl.ProfitSharing(decay=0.8, **{name: value})


def test_one_waypoint_task_keeps_only_the_first_waypoint():
    settings = replace(SMALL, maze=rl.WaypointMaze("3S1G2"), steps=3_000)
    run = create_learner(settings, "PS", 0.9).train(rl.WaypointMaze(".S1G.").task(), steps=3_000, seed=3)
    assert collect_runs(settings, "PS", "1wp", 0.9)["successes"][0, -1] == run.successes


def test_experiment_reflects_edit_to_equation(monkeypatch):
    settings = rl.TemperatureExperiment(run_count=1, steps=100_000, decays=(1.0,))

    def count_successes():
        return rl.run_experiment(settings).query("task == '1wp'").groupby("method")["successes"].last().nunique()

    assert count_successes() == 2
    frozen = (lambda temperature, eta, gradient, floor, ceiling: temperature).__code__
    monkeypatch.setattr("rlsupport.temperature.equations.temperature_update.__code__", frozen)
    assert count_successes() == 1
