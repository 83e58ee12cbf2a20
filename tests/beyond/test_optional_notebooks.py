"""The settings of notebooks 12 to 15: each takes effect, and the package's defaults are the tuned ones."""

import ast

import numpy as np
import pytest

import rlsupport as rl
from rlsupport.beyond import Planner, ShortcutReplay, regress_advantage
from rlsupport.course import find_notebook
from rlsupport.course.execution import read_notebook
from tools.tuning.searches import load_setup

# For each notebook and result: the small value of each setting that it depends on, and a changed value.
SETTINGS = {
    "12": {
        "successes": dict(FIRST_SEED=(0, 1), RUN_COUNT=(1, 2), STEPS=(20_000, 30_000)),
        "curves": dict(FIRST_SEED=(0, 1), MAZE_COUNT=(1, 2), EPISODES=(2, 3), EPSILON=(0.1, 0.2), LAM=(3, 9)),
    },
    "13": {
        "results": dict(
            FIRST_SEED=(0, 1), MAZE_COUNT=(1, 2), LAM=(3, 9), EPISODES=(dict(short=2, long=3), dict(short=2, long=4))
        ),
    },
    "14": {
        "moves": dict(FIRST_SEED=(0, 1), STEPS=(20_000, 30_000), MOVE_LAYOUT_COUNT=(1, 2)),
        "slips": dict(FIRST_SEED=(0, 1), STEPS=(20_000, 30_000), SLIP_LAYOUT_COUNT=(1, 2), SLIP=(0.2, 0.5)),
        "drives": dict(CAR_RUN_COUNT=(1, 2), CAR_STEPS=(100_000, 200_000), BINS=(10, 6)),
    },
    "15": {
        "transfers": dict(FIRST_SEED=(500, 501), MAZE_COUNT=(1, 2), EPISODES=(2, 3), LAM=(3, 9)),
        "islands": dict(ISLAND_COUNT=(1, 2), SMOOTH=(dict(noise=0, regions=2), dict(noise=0, regions=3))),
        "costs": dict(DICTIONARY_COUNT=(1, 2), ATOM_COUNT=(9, 12), EPISODES=(2, 3)),
    },
}
CHEAP_METHODS = {  # replacements for the methods that take seconds to compile or to fit
    "14": {"unguarded": rl.ProfitSharing(), "TUNED_CAR": {}},
    "15": {"TUNED": {"k-means": dict(lam=3, positive=False)}},
}


def list_cells(number, tag=None):
    cells = [cell for cell in read_notebook(find_notebook(number)).cells if cell.cell_type == "code"]
    return [cell.source for cell in cells if tag is None or tag in cell.metadata.get("tags", [])]


def list_assigned_names(source):
    targets = [target for node in ast.parse(source).body if isinstance(node, ast.Assign) for target in node.targets]
    return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}


@pytest.mark.parametrize("number", SETTINGS)
def test_every_setting_in_first_cell_is_covered(number):
    assert list_assigned_names(list_cells(number)[0]) == {name for names in SETTINGS[number].values() for name in names}


@pytest.mark.parametrize(("number", "result"), [(number, result) for number in SETTINGS for result in SETTINGS[number]])
def test_setting_changes_result_when_only_experiment_is_rerun(number, result):
    [experiment] = [source for source in list_cells(number, "experiment") if result in list_assigned_names(source)]
    namespace, settings = {}, SETTINGS[number][result]
    for source in [list_cells(number)[0], *list_cells(number, "setup")]:
        exec(source, namespace)
    namespace |= CHEAP_METHODS.get(number, {})

    def run_experiment(**changes):
        namespace.update({name: small for name, (small, _) in settings.items()} | changes)
        exec(experiment, namespace)
        return flatten_result(namespace[result])

    baseline = run_experiment()
    assert run_experiment() == baseline
    assert [name for name, (_, changed) in settings.items() if run_experiment(**{name: changed}) == baseline] == []


def flatten_result(result):
    return [flatten_result(value) for value in result.values()] if isinstance(result, dict) else result.tolist()


def test_baseline_defaults_are_tuned_settings():
    notebook, maze = load_setup("12"), rl.CostMaze.random(0, (6, 6))
    assert ShortcutReplay(**notebook.TUNED_A["shortcut replay"]["2wp"]) == ShortcutReplay()
    assert Planner(maze, **notebook.TUNED_B["planner"]) == Planner(maze)


def test_transfer_defaults_are_tuned_settings():
    notebook, target = load_setup("12"), rl.CostMaze.random(0, (6, 6))
    sources = [rl.learn_source(rl.CostMaze.random(1, (6, 6)))]
    tuned = notebook.create_learner("ours", sources, target, 0.1, **notebook.TUNED_B["ours"])
    default = rl.ReplayTransfer(rl.advantage_transfer(sources, target))
    assert tuned.alpha == default.alpha
    np.testing.assert_array_equal(tuned.transferred, default.transferred)
    ridge = load_setup("13").TUNED_TABLE["ridge"]
    np.testing.assert_array_equal(regress_advantage(sources, target, ridge), regress_advantage(sources, target))
