"""The labs' worked solutions are a second version of each method. They must agree with the compiled learners."""

from functools import partial
from inspect import signature

import numpy as np
import pytest

import rlsupport as rl
from rlsupport._utils.random_streams import create_generator
from rlsupport.cli.notebooks import copy_course
from rlsupport.course import NOTEBOOKS
from rlsupport.course.execution import execute_notebooks
from tests.course.answers import ANSWERS, define_answer, get_exercise, read_sources

A, B = sorted(NOTEBOOKS.glob("lab_*.ipynb"))


def create_solved_lab(path):
    """A lab in which every step is the worked solution, and none is the package's."""
    names = {}
    exec("\n".join([read_sources(path)[0], *read_sources(path, "exercise")]), names)
    names["lab"].yours = {step: names[step] for step in names["lab"].steps}
    return names["lab"]


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize(("decay", "seed"), [(0.7, 0), (0.9, 1), (1.0, 2)])
def test_lab_a_solution_equals_profit_sharing(decay, seed, learn):
    """Temperature learning magnifies the last digit of exp, so with it only the first 20 batches are compared."""
    task = rl.WaypointMaze(["S....", ".....", "...1.", ".....", "G...."]).task()
    budget, rng = 7_000 if learn else 30_000, create_generator(seed, "run")
    rng.random(task.shape)  # the package first draws the starting preferences
    lengths, successes, q, temperature = create_solved_lab(A).train(task, budget, decay, learn, rng, 5, 10)
    run = rl.ProfitSharing(decay=decay, learn_temperature=learn, block=10).train(task, steps=budget, seed=seed)
    assert lengths == run.steps.tolist() and successes == run.success.tolist()
    assert q.any() and (np.ptp(temperature) > 0.1) == learn
    np.testing.assert_allclose(q, run.q)
    np.testing.assert_allclose(temperature, run.temperature, rtol=1e-5)


def run_episodes(lab, task, q, alpha, seed):
    rng, q = create_generator(seed, "run"), q.copy()
    _, steps, costs = zip(*[lab.q_episode(task, q, alpha, 0.1, rng) for _ in range(60)])
    return q, steps, costs


def test_lab_b_solution_equals_transfer():
    lab, original = create_solved_lab(B), rl.CostMaze.random(1, (10, 10))
    sources, target = [rl.learn_source(original.shuffled(seed)) for seed in range(2)], original.shuffled(9)
    table = rl.Dictionary.from_sources(sources).transfer(target)
    lab.yours["lasso"] = partial(lab.lasso, sweeps=500)
    lab_table = lab.transfer([maze.costs for maze, _ in sources], [q for _, q in sources], target.costs, 3.0)
    np.testing.assert_allclose(lab_table, table, atol=0.01)

    for learner, start, alpha in [
        (rl.QLearning(), np.zeros_like(table), 0.1),
        (rl.Transfer(table), table, 0.0),
        (rl.Transfer(table, overwrite=False), table, 0.1),
    ]:
        run = learner.train(target.task(), episodes=60, seed=3)
        for actual, expected in zip(run_episodes(lab, target.task(), start, alpha, 3), (run.q, run.steps, run.cost)):
            np.testing.assert_allclose(actual, expected)


def test_failed_check_restores_reference_step(capsys):
    lab, right = rl.Lab("B"), create_solved_lab(B).mix
    lab.check("mix", right)
    assert lab.mix is right and "lab.mix: yours" in repr(lab) and "lab.lasso: the package's" in repr(lab)

    lab.check("mix", np.matmul)
    assert "lab.mix is the package's" in capsys.readouterr().out and "yours" not in repr(lab)
    assert lab.mix(np.array([[3.0, 1.0]]), np.array([[4.0], [8.0]])) == 5
    assert not np.allclose(np.matmul(*lab.case), right(*lab.case))


def test_check_isolates_step_and_keeps_others(capsys):
    lab = create_solved_lab(A)
    broken = lab.yours["make_policy"] = lambda q, temperature: 0 * q
    lab.check("slope_table", lab.slope_table)
    assert capsys.readouterr().out.startswith("Correct.") and lab.make_policy is broken


def test_lab_rejects_unknown_letter_and_step():
    with pytest.raises(ValueError, match="got 'C'"):
        rl.Lab("C")
    with pytest.raises(ValueError, match="got 'mix'"):
        rl.Lab("A").check("mix", abs)


@pytest.mark.parametrize("path", [A, B], ids=["A", "B"])
def test_unsolved_lab_runs_to_last_figure(path, tmp_path):
    copy_course(tmp_path, student=True)
    (notebook,) = execute_notebooks([tmp_path / path.name])
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    messages = [cell.outputs[0].text for cell in cells if "check" in cell.metadata.get("tags", [])]
    assert len(messages) == 7 and all(
        text.startswith("Not solved yet") and "the package's" in text for text in messages
    )
    assert "image/png" in cells[-1].outputs[0].data


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("make_policy", "q.max(axis=1, keepdims=True)", "q.max()"),
        ("play_episode", "cumulative[cell]", "cumulative[state]"),
        ("new_temperatures", "/ good.sum()", "/ good.sum(axis=1)"),
        ("share_profit", "policy[cell, action] >", "lab.make_policy(new_q, temperature)[cell, action] >"),
        ("train", "len(steps) < len(shortest)", "len(steps) <= len(shortest)"),
        ("train", "lab.share_profit(q, temperature,", "lab.share_profit(q, np.ones(len(q)),"),  # the gate never closes
        ("train", "lab.share_profit(q, temperature,", "lab.share_profit(q, np.full(len(q), 0.3),"),
        ("choose", "np.flatnonzero(values == values.max())", "[values.argmax()]"),
        ("patches", "np.ndindex(costs.shape)", "np.ndindex(len(costs), len(costs))"),
        ("lasso", "best_weights(residuals,", "best_weights(stale := residuals.copy() if j == 0 else stale,"),
        (
            "transfer",
            "lab.patches(target_costs)",
            "(y := lab.patches(target_costs)) / np.linalg.norm(y, axis=1)[:, None]",
        ),
    ],
)
def test_check_rejects_mistakes_from_teaching_guide(name, right, wrong):
    assert right in ANSWERS[name].source
    assert (
        get_exercise(name)
        .judge(define_answer(name, ANSWERS[name].source.replace(right, wrong)))[0]
        .startswith("Not yet")
    )


@pytest.mark.parametrize(
    ("name", "right", "other"),
    [
        ("play_episode", "cumulative[cell].searchsorted(rng.random())", "rng.choice(4, p=policy[cell])"),
        ("play_episode", "return steps, True", "return np.array(steps), task.ending[state]"),
        ("count_choices", "return good, bad", "return np.array([good, bad], int)"),
        ("slope_table", "q = q - q.max(axis=1, keepdims=True)", "pass"),
        ("lasso", "lab.best_weights(residuals,", "lab.best_weights(signals - codes @ atoms,"),
        (
            "transfer",
            "lab.patches(target_costs), atoms, lam",
            "signals=lab.patches(target_costs), atoms=atoms, lam=lam",
        ),
    ],
)
def test_check_accepts_equivalent_step(name, right, other):
    assert right in ANSWERS[name].source
    assert get_exercise(name).judge(define_answer(name, ANSWERS[name].source.replace(right, other)))[0] == "Correct."


@pytest.mark.parametrize("path", [A, B], ids=["A", "B"])
def test_reference_step_has_stub_parameters(path):
    lab = create_solved_lab(path)
    for name, step in lab.steps.items():
        expected = list(signature(lab.yours[name]).parameters)
        assert list(signature(step.right).parameters)[: len(expected)] == expected


@pytest.mark.parametrize(
    ("name", "right", "wrong", "expected_text"),
    [
        ("make_policy", "return weights / weights.sum(axis=1, keepdims=True)", "return list(weights)", "not a list"),
        ("slope_table", "q = q - q.max", "q -= q.max", "changes an argument"),
        ("share_profit", "q.copy()", "q", "changes an argument"),
        ("new_temperatures", "< 1e-12", "== 0", "Not yet"),
        ("train", "range(1, budget + 1)", "range(budget)", "result[2][0][1] should be 0."),
        ("q_episode", "task.discount", "0.99", "Not yet: result[0]["),
        ("patches", ".ravel()", "", "has shape (2, 5, 5), but should have (2, 25)"),
        ("lasso", "signals.copy()", "signals", "changes an argument"),
        ("lasso", "range(sweeps)", "range(100)", "Not yet"),
        ("lasso", "range(sweeps)", "range(sweeps - 1)", "Not yet"),
        ("lasso", "sweeps=100", "sweeps", "TypeError"),
        ("mix", "np.abs(totals) > 1e-9", "totals != 0", "Not yet"),
        ("mix", "np.abs(totals)", "totals", "sum is negative"),
        ("transfer", "atoms, lam)", "atoms, lam, 1)", "Not yet"),
        (
            "transfer",
            "lab.mix(codes, np.vstack(source_tables))",
            "np.nan_to_num(lab.mix(codes, np.vstack(source_tables)))",
            "nan",
        ),
        ("transfer", "lab.lasso(", "lasso(", "Call lab.lasso"),
    ],
)
def test_feedback_names_cause(name, right, wrong, expected_text, capsys):
    assert right in ANSWERS[name].source
    function = define_answer(name, ANSWERS[name].source.replace(right, wrong))
    function.__globals__["lasso"] = lambda *_: ...  # the unsolved stub of an earlier step
    function.__globals__["lab"].check(name, function)
    message = capsys.readouterr().out
    assert message.startswith("Not yet") and expected_text in message


def test_interrupted_check_reports_repeatable_case(capsys):
    def play_episode(task, policy, rng):
        raise KeyboardInterrupt

    (lab := rl.Lab("A")).check("play_episode", play_episode)
    message = capsys.readouterr().out
    assert "Does a loop never end?" in message and ": raise KeyboardInterrupt" in message
    assert lab.case[2].random() == lab.case[2].random()


def test_train_check_rejects_temperatures_from_before_update():
    source = ANSWERS["train"].source.replace(
        "        lengths.append(", "        stale = temperature\n        lengths.append("
    )
    source = source.replace("lab.share_profit(q, temperature,", "lab.share_profit(q, stale,")
    message, _ = get_exercise("train").judge(define_answer("train", source))
    assert message.startswith("Not yet: result[2]")


def run_cells(sources, namespace):
    for source in sources:
        exec(source, namespace)


def test_lab_a_draws_another_maze_without_rerunning_steps(monkeypatch):
    figures, namespace, sources = [], {}, read_sources(A)
    monkeypatch.setattr(rl.plots, "show", lambda figure, alt: figures.append(figure))
    start = next(index for index, source in enumerate(sources) if source.startswith("lengths, successes"))
    run_cells([sources[0], 'maze = rl.WaypointMaze(["G..S..1"]); task = maze.task()'], namespace)
    run_cells(sources[start : start + 2], namespace)
    assert len(figures) == 1 and namespace["q"].shape == (7, 4)


def test_lab_b_label_names_code_that_made_curves(monkeypatch):
    figures, namespace = [], {}
    monkeypatch.setattr(rl.plots, "show", lambda figure, alt: figures.append(figure))
    run_cells([source for source in read_sources(B) if source not in read_sources(B, "check")], namespace)
    namespace["lab"].yours = create_solved_lab(B).yours
    run_cells(read_sources(B)[-1:], namespace)
    label = figures[-1].axes[1].get_legend().get_title().get_text()
    assert label.count("the package") == 3 and "your" not in label
    assert namespace["lab"].describe_author("transfer", "mix") == "your code"
    del namespace["lab"].yours["mix"]
    assert namespace["lab"].describe_author("transfer", "mix") == "partly your code"
