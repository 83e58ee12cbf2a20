from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rlsupport as rl
from rlsupport.experiments.transfer import create_targets, solve_sources

SMALL = rl.TransferExperiment(maze=rl.CostMaze.random(7, (9, 9)), run_count=2, episodes=20, overwrite=False)


@pytest.mark.parametrize("overwrite", [True, False])
def test_precomputed_table_equals_literal_per_step_procedure(overwrite):
    """The paper's four steps and eq. B1 at every move, with no table, give the experiment's episodes."""
    dictionary = rl.Dictionary.from_sources(solve_sources(0))
    [target] = create_targets(0, 1).values()
    task, atoms, padded = target.task(), dictionary.atoms, np.pad(-target.costs, 2, constant_values=-10)
    rng = rl.QLearning().start(task, seed=0)._rng
    q, visited, expected = np.zeros((900, 4)), set(), []

    def transfer_to(cell):
        if cell != 899 and (overwrite or cell not in visited):
            row, column = divmod(cell, 30)
            x = rl.sparse_code(padded[row : row + 5, column : column + 5].ravel(), atoms, 3.0)
            q[cell] = x @ dictionary.q / x.sum()
            visited.add(cell)

    for _ in range(4):
        cell, steps, cost = 0, 0, 0.0
        transfer_to(cell)
        while cell != 899:
            action = rl.epsilon_greedy(q[cell], 0.1, rng.random())
            next_cell = task.next_state[cell, action]
            if next_cell not in visited:
                transfer_to(next_cell)
            q[cell, action] += 0.1 * (task.reward[cell, action] + 0.99 * q[next_cell].max() - q[cell, action])
            cell, steps, cost = next_cell, steps + 1, cost + target.costs.flat[next_cell]
            transfer_to(cell)
        expected.append([steps, cost])

    settings = rl.TransferExperiment(methods=("4 sources",), run_count=1, episodes=4, overwrite=overwrite)
    assert rl.run_experiment(settings)[["steps", "cost"]].to_numpy().tolist() == expected


def test_results_have_one_row_per_method_run_and_episode():
    results = rl.run_experiment(replace(SMALL, run_count=3, group_size=2, first_seed=10))
    assert len(results) == len(results.drop_duplicates(["method", "seed", "episode"])) == 4 * 3 * 20
    assert results.groupby("seed")["group"].first().to_dict() == {10: 10, 11: 10, 12: 12}


def test_run_is_independent_of_other_methods_and_runs():
    alone = rl.run_experiment(replace(SMALL, methods=("4 sources",), run_count=1))
    together = rl.run_experiment(SMALL).query("method == '4 sources' and seed == 0")
    pd.testing.assert_frame_equal(alone, together.reset_index(drop=True))


def test_baseline_equals_direct_q_learning():
    results = rl.run_experiment(replace(SMALL, methods=("Q-learning",), run_count=1, first_seed=3, alpha=0.5))
    run = rl.QLearning(alpha=0.5).train(SMALL.maze.task(), episodes=20, seed=3)
    assert results["cost"].tolist() == run.cost.tolist()
    assert results["excess_cost"].tolist() == (run.cost - rl.optimal_cost(SMALL.maze.task())).tolist()


@pytest.mark.parametrize(
    "name, value",
    {
        "lam": 15,
        "positive": True,
        "padding": 0,
        "centred": True,
        "divide_weights": False,
        "overwrite": True,
        "alpha": 1,
        "epsilon": 0.3,
        "gamma": 0.9,
        "goal_reward": 0,
        "source_episodes": 10,
        "group_size": 1,
        "first_seed": 1,
    }.items(),
)
def test_setting_changes_results(name, value):
    changed = rl.run_experiment(replace(SMALL, **{name: value}))
    assert changed["cost"].tolist() != rl.run_experiment(SMALL)["cost"].tolist()


@pytest.mark.parametrize("name", ["smooth", "extra_white"])
def test_maze_setting_changes_results(name):
    settings = rl.TransferExperiment(methods=("Q-learning",), run_count=1, episodes=2)
    assert not rl.run_experiment(replace(settings, **{name: 0.5})).equals(rl.run_experiment(settings))


def test_timeout_on_free_cells_is_charged_mean_cost_per_step():
    costs = np.zeros((12, 12))
    costs[-5:, -5:] = 10
    results = rl.run_experiment(replace(SMALL, maze=rl.CostMaze(costs), overwrite=True, run_count=5))
    cheapest_timeout = results[~results["success"]].nsmallest(1, "cost").iloc[0]
    assert cheapest_timeout["cost"] < 50  # the cheapest route crosses five cells of cost 10
    assert cheapest_timeout["excess_cost"] == pytest.approx(1600 * 250 / 144 - 50)
