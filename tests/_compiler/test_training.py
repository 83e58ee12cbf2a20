import math
from functools import wraps

import numpy as np
import pytest

import rlsupport as rl
from rlsupport._compiler import loop
from tests.learners import LEARNERS, MAZE, TABLE, TASK, CustomLearner, train_uncompiled


@pytest.mark.parametrize(
    "learner",
    [
        *LEARNERS,
        rl.Transfer(TABLE),
        rl.ProfitSharing(block=5, credit="last exit", learn_temperature=False, cooling=9e3),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_package_learner_equals_uncompiled_to_last_digit(learner, monkeypatch):
    task = MAZE.task(slip=0.1)
    actual = learner.train(task, steps=3000)
    monkeypatch.setattr(loop, "INTERRUPT_CHECK_STEPS", 100)  # nor may pauses matter
    expected = train_uncompiled(learner, task, steps=3000)
    for name in "steps", "total_reward", "q", "temperature", "policy":
        assert np.array_equal(getattr(actual, name), getattr(expected, name))


@rl.compiled
def time_out(task, rng, limit):
    return limit, 0, 0.0


@pytest.mark.parametrize(
    "expression",
    [
        "2 ** -outcome.number",
        "2 ** (200 - outcome.number) if outcome.number > 190 else 0",  # after the comparison with Python has passed
        "(outcome.number // 200 + 1) ** 70 % 1000",
        "(1 << outcome.number // 3) // 7",
        "np.bool_(outcome.length) + np.bool_(outcome.length)",
    ],
)
def test_arithmetic_that_numba_does_differently_gives_python_result(expression):
    namespace = {"np": np, "__name__": "__main__"}
    exec(f"def callback(outcome, q): q[0, 0] = {expression}", namespace)
    learner = CustomLearner(time_out, callbacks=(rl.compiled(namespace["callback"]),))
    with pytest.warns(UserWarning, match="runs uncompiled"):
        actual = learner.train(TASK, episodes=203)
    assert actual.q[0, 0] == train_uncompiled(learner, TASK, episodes=203).q[0, 0] > 0


def undecorated_helper():
    return 0.0


def omit_limit(task, rng, q):
    return 1, 0, 0.0


def pass_rng_as_draw(task, rng, limit, q):
    return limit, rl.epsilon_greedy(q[0], 0.1, rng), 0.0


def assign_array_to_entry(task, rng, limit, q):
    q[0, 0] = q[1]
    return limit, 0, 0.0


def misspell_attribute(task, rng, limit):
    return limit, task.strat, 0.0


def misspell_name_in_unvisited_branch(task, rng, limit):
    return limit, 0, 0.0 if limit else cots  # noqa: F821


def call_undecorated_helper(task, rng, limit):
    return limit, 0, undecorated_helper()


def call_unsupported_method(task, rng, limit):
    return limit, rng.choice(2), 0.0


def index_out_of_range(task, rng, limit, q):
    return limit, 0, q[99, 0]


def pass_bad_state(task, rng, limit):
    return limit, rl.step(task, 99, 0, rng)[0], 0.0


def step_past_ending(task, rng, limit):
    return limit, rl.step(task, task.ending.argmax(), 0, rng)[0], 0.0


def divide_by_zero(task, rng, limit):
    return limit, 0, 1 / (limit - task.cap)


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (omit_limit, ValueError, r"must start with \(task, rng, limit\).*def omit_limit"),
        (pass_rng_as_draw, ValueError, r"Generator.*epsilon_greedy\(q\[0\], 0.1, rng\)"),
        (assign_array_to_entry, ValueError, r"sequence.*q\[0, 0\] = q\[1\]"),
        (misspell_attribute, ValueError, "no attribute 'strat'.*task.strat"),
        (misspell_name_in_unvisited_branch, ValueError, "'cots' is not defined.*else cots"),
        (call_undecorated_helper, ValueError, r"'undecorated_helper' needs @rl.compiled.*undecorated_helper\(\)"),
        (call_unsupported_method, ValueError, r"choice.*rng.choice\(2\)"),
        (index_out_of_range, IndexError, r"index 99.*q\[99, 0\]"),
        (pass_bad_state, IndexError, "no such state.*99"),
        (step_past_ending, ValueError, "past an ending.*argmax"),
        (divide_by_zero, ValueError, "division by zero.*1 / "),
        (lambda task, rng, limit: (1, 0), ValueError, r"must return \(length, last state, cost\).*lambda"),
        (lambda task, rng, limit: (0, 0, 0), ValueError, "must return its length"),
        (lambda task, rng, limit: (1, 0, 0), ValueError, "the state, not the cell"),
        (lambda task, rng, limit, beta: None, ValueError, "asks for beta"),
        (lambda task, rng, limit, *, bonus=0: None, ValueError, "not the plain name"),
        (lambda task, rng, limit, function: None, ValueError, "function is a function"),
    ],
)
def test_mistake_reports_cause_and_user_line(function, error, message):
    with pytest.raises(error, match=f"(?s){message}") as raised:
        CustomLearner(rl.compiled(function)).train(TASK, episodes=1)
    assert __file__ in str(raised.value) and str(raised.value).count("\n") < 5


def test_bad_index_from_replacement_raises_in_package_code():
    with pytest.raises(IndexError, match="observe=lambda"):
        rl.QLearning().using(observe=lambda task, state: 9).train(TASK, episodes=1)


def test_undersized_table_of_subclass_raises():
    class Undersized(rl.QLearning):
        def tables(self, task, rng):
            return {"q": np.zeros((1, 4))}

    with pytest.raises(IndexError):
        Undersized().train(TASK, episodes=9)


@pytest.mark.parametrize("decorate", [rl.compiled, lambda function: function], ids=["compiled", "plain"])
@pytest.mark.filterwarnings("ignore:overflow")
def test_divergence_names_table_and_is_undone(decorate):
    def diverge(outcome, q):
        q[0, 0] = 1 + 1e9 * q[0, 0]

    agent = CustomLearner(time_out, callbacks=(decorate(diverge),)).start(TASK)
    before = agent.train(TASK, episodes=3).q
    with pytest.raises(ValueError, match="table q"):
        agent.train(TASK, episodes=500)
    assert np.array_equal(agent.q, before) and agent.episodes == 3


@pytest.mark.filterwarnings("error")
def test_print_in_compiled_code_appears_once(capfd):
    def report(outcome):
        print("episode", outcome.number)

    CustomLearner(time_out, callbacks=(rl.compiled(report),)).train(TASK, episodes=2)
    assert capfd.readouterr().out == "episode 1\nepisode 2\n"


def create_callback_learner(statement):
    """The statement runs from episode 121 on, after the comparison with plain Python."""
    namespace = {"np": np, "math": math, "__name__": "__main__"}
    exec(f"def callback(outcome, q):\n    if outcome.number > 120: {statement}", namespace)
    return CustomLearner(time_out, callbacks=(rl.compiled(namespace["callback"]),))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("q[0, 0] = max(0.01, math.sqrt(1 - outcome.number / 120))", "nonnegative"),
        ("q[0, 0] = min(1.0, 1.1 ** (outcome.number * 600))", "OverflowError"),
        ("q[:, 0] += q[1]", "broadcast"),
        ("q.flat[outcome.number * 10**9] = 1.0", "out of bounds"),
    ],
)
def test_late_python_error_is_not_hidden_by_compiling(statement, message):
    with pytest.raises((ValueError, IndexError), match=message):
        create_callback_learner(statement).train(TASK, episodes=150)


@pytest.mark.filterwarnings("error")
def test_checked_operators_stay_compiled_on_valid_input():
    learner = create_callback_learner("q[0] += q[1] + math.sqrt(4.0) ** 2.0; q[1] -= 1.0; q[2, 0] = 2**3 << 1")
    assert learner.train(TASK, episodes=122).q[:3, 0].tolist() == [7, -2, 16]


def test_global_random_state_gives_python_result():
    np.random.seed(0)  # noqa: NPY002
    with pytest.warns(UserWarning, match="uses random in line 2"):
        run = create_callback_learner("q[0, 0] = np.random.random()").train(TASK, episodes=121)
    assert run.q[0, 0] == np.random.RandomState(0).random()


def test_user_function_that_poses_as_package_code_is_checked(monkeypatch):
    choose = wraps(rl.epsilon_greedy)(lambda values, epsilon, draw: 10**9)
    with pytest.raises(IndexError):
        rl.QLearning().using(epsilon_greedy=choose).train(TASK, episodes=1)
    monkeypatch.setattr("rlsupport.transfer.q_learning.epsilon_greedy", choose)
    with pytest.raises(IndexError):
        rl.QLearning().train(TASK, episodes=1)


def test_callback_that_invalidates_table_is_undone():
    def lower_temperature(outcome, temperature):
        temperature -= 0.007

    class Cooled(rl.ProfitSharing):
        def parts(self):
            return [*super().parts(), lower_temperature]

    agent = Cooled(learn_temperature=False).start(TASK)
    with pytest.raises(ValueError, match="temperature must be above 0"), np.errstate(all="ignore"):
        agent.train(TASK, episodes=45)
    assert set(agent.temperature) == {0.3} and agent.episodes == 0
