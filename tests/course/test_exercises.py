"""The checker accepts right answers, refuses wrong ones, and says something useful about them."""

import sys

import numpy as np
import pytest
import sympy

import rlsupport as rl
from rlsupport.course.checker import CORRECT
from rlsupport.course.exercises import EXERCISES
from tests.course.answers import ANSWERS, define_answer, get_exercise


def get_feedback(name, function, capsys):
    rl.check(name, function)
    return capsys.readouterr().out.strip()


def normalize(weights):
    return weights / sum(weights)


def test_every_registered_exercise_is_in_a_notebook():
    assert {*EXERCISES, *rl.Lab("A").steps, *rl.Lab("B").steps} <= set(ANSWERS)


def compute_softmax_in_place(q, t):
    q -= q.max()
    print("a line left in from debugging")
    return list(normalize(np.exp(q / t)))


def compute_credits_recursively(n, f, r):
    return [*compute_credits_recursively(n - 1, f * r, r), f] if n else []


def apply_quotient_rule(q, t):
    weights = np.exp(q / t)
    slopes = -q / t**2 * weights
    return (slopes * weights.sum() - weights * slopes.sum()) / weights.sum() ** 2 / normalize(weights)


RIGHT = [
    ("next_stage", lambda s, c, w: s + 1 if c in w and w.index(c) == s else s),
    ("next_stage", lambda s, c, w: s + ([*w, None][s] == c)),
    ("softmax", compute_softmax_in_place),
    ("softmax", lambda q, t: np.exp(q / t - np.logaddexp.reduce(q / t))),
    ("softmax", lambda q, t: 1 / np.exp((q[None] - q[:, None]) / t).sum(axis=1)),  # overflows harmlessly
    ("log_slopes", apply_quotient_rule),
    ("next_temperature", lambda t, s, g: np.clip(t + g / np.linalg.norm(s, 1), 0.01, None)),
    ("next_temperature", lambda t, s, g: max(0.01, t + g / (2 * s[s > 0].sum()))),
    ("credits", compute_credits_recursively),
    ("credits", lambda n, f, r: np.geomspace(f * r ** (n - 1), f, n)),
    ("steps_to_success", lambda steps, won: np.average(steps, weights=won)),
    ("learned_value", lambda q, r, n, e, a, g: (1 - a) * q + a * (r + g * (not e) * max(n))),
    ("shrink", lambda c, lam: c - np.clip(c, -lam, lam)),
    ("transferred_q", lambda x, q: np.average(q, axis=0, weights=x)),
    ("imitated", lambda p, n, rate: tuple(normalize((1 - rate) * p + rate * normalize(n)))),
]
WRONG = [
    ("next_stage", lambda s, c, w: s + (s < 2 and c == w[s])),
    ("next_stage", lambda s, c, w: s + (s < min(2, len(w)) and c == w[s])),
    ("softmax", lambda q, t: normalize(np.exp(q / t - q.max()))),
    ("softmax", lambda q, t: normalize(np.exp((q - q.mean()) / t))),
    ("softmax", lambda q, t: normalize(np.exp((q - max(0, *q)) / t))),
    ("softmax", lambda q, t: normalize(np.exp(np.clip(q / t, -700, 700)))),
    ("next_temperature", lambda t, s, g: new if (new := t + g / abs(s).sum()) >= 0 else 0.01),
    ("next_temperature", lambda t, s, g: new if (new := t + g / abs(s).sum()) > 1e-9 else 0.01),
    ("next_temperature", lambda t, s, g: np.clip(t + g / abs(s).sum(), 0.01, 100)),
    ("steps_to_success", lambda steps, won: 50),
    ("steps_to_success", lambda steps, won: steps[steps < 300].mean()),
    ("steps_to_success", lambda steps, won: steps[won].sum() // won.sum()),
    ("steps_to_success", lambda steps, won: np.median(steps[won])),
    ("learned_value", lambda q, r, n, e, a, g: q + a * (r + g * (not e) * max(0, *n) - q)),
    ("learned_value", lambda q, r, n, e, a, g: q + a * (r + g * (not e) * n[-1] - q)),
    ("learned_value", lambda q, r, n, e, a, g: a * q + (1 - a) * (r + g * (not e) * n.max())),
    ("shrink", lambda c, lam: np.sign(c) * max(abs(c) - 1, 0)),
    ("shrink", lambda c, lam: np.sign(c) * max(abs(c) - 2 * lam, 0)),
    ("shrink", lambda c, lam: np.sign(c) * (abs(c) - lam) * (abs(c) > 1)),
    ("shrink", lambda c, lam: np.sign(c) * (abs(c) - lam) * (abs(c) > 2 * lam)),
    ("transferred_q", lambda x, q: x @ q / abs(x.sum())),
    ("transferred_q", lambda x, q: q @ x / x.sum()),
    ("transferred_q", lambda x, q: np.array([x @ q[:, a] for a in range(len(x))]) / x.sum()),
    ("imitated", lambda p, n, rate: (1 - rate) * p + rate * n / len(n)),
    ("imitated", lambda p, n, rate: 0.9 * p + 0.1 * n / n.sum()),
]


@pytest.mark.parametrize(("name", "function"), RIGHT)
def test_check_accepts_equivalent_answer(name, function, capsys):
    assert get_feedback(name, function, capsys) == "Correct."


@pytest.mark.parametrize(("name", "function"), WRONG)
def test_check_rejects_plausible_wrong_answer(name, function, capsys):
    assert get_feedback(name, function, capsys).startswith("Not yet")


@pytest.mark.parametrize("answer", ["text", {}, [1, [2]], 1j, np.zeros((2, 2)), np.array(["a"]), 10**400, np.nan])
def test_check_handles_any_result_type(answer, capsys):
    assert get_feedback("shrink", lambda c, lam: answer, capsys).startswith("Not yet")


def test_check_handles_self_referential_list(capsys):
    def credits(length, reward, decay):
        found = []
        found += [found] * length
        return found

    assert get_feedback("credits", credits, capsys).startswith("Not yet")


@pytest.mark.parametrize(
    ("name", "right", "wrong", "hint"),
    [
        ("next_stage", "stage < len(waypoints) and cell == waypoints[stage]", "cell in waypoints", "in order"),
        ("next_stage", "stage < len(waypoints) and ", "", "IndexError"),
        ("next_stage", "\n    return stage\n", "\n", "`return` missing"),
        ("softmax", "return weights", "weights", "`return` missing"),
        ("softmax", "(q - q.max())", "-q", "sign"),
        ("softmax", "(q - q.max())", "q", "overflow"),
        ("softmax", "/ temperature", "* temperature", "flatter"),
        ("softmax", " / weights.sum()", "", "sum to 1"),
        ("log_slopes", "mean_preference - q", "q - mean_preference", "sign"),
        ("log_slopes", " / temperature**2", "", "1/T^2"),
        ("log_slopes", "**2", "", "power"),
        ("log_slopes", "rl.boltzmann(q, temperature) @ q", "q.mean()", "mean of q"),
        ("next_temperature", "+ eta", "- eta", "sign"),
        ("next_temperature", "0.01)", "-np.inf)", "floor"),
        ("next_temperature", "1 / np.abs", "np.abs", "steep"),
        ("next_temperature", "np.abs(slopes)", "slopes", "absolute values"),
        ("credits", "[::-1]", "", "flows back"),
        ("credits", "[::-1]", "[::-1] + 1", "last step"),
        ("steps_to_success", "[success]", "", "time-outs"),
        ("learned_value", "0 if ended else ", "", "bootstrap at the goal"),
        ("learned_value", "gamma * future", "future", "discount"),
        ("learned_value", "future - value", "future", "gap"),
        ("learned_value", ".max()", ".mean()", "best action's"),
        ("learned_value", "reward + gamma", "reward - gamma", "by hand"),
        ("shrink", "np.sign(correlation) * ", "", "lose their sign"),
        ("shrink", "- lam, 0", "- lam, -np.inf", "overshoot"),
        ("transferred_q", " / code.sum()", "", "sum to 1"),
        ("transferred_q", "code.sum()", "abs(code).sum()", "negative weight"),
        ("imitated", " / counts.sum()", "", "frequencies"),
        ("imitated", "(1 - rate) * ", "", "give way"),
    ],
)
def test_check_gives_hint_for_common_mistake(name, right, wrong, hint, capsys):
    assert right in ANSWERS[name].source
    message = get_feedback(name, define_answer(name, ANSWERS[name].source.replace(right, wrong)), capsys)
    assert message.startswith("Not yet") and hint in message


@pytest.mark.parametrize("name", ANSWERS)
def test_solution_passes_and_each_mistake_has_distinct_hint(name):
    assert get_exercise(name).judge(define_answer(name))[0] == CORRECT
    for hint, mistake in get_exercise(name).mistakes.items():
        assert get_exercise(name).judge(mistake)[0].startswith(f"Not yet: {hint}\n")


def test_partially_matching_mistake_gives_no_hint(capsys):
    message = get_feedback("shrink", lambda c, lam: c * (abs(c) > lam) if abs(c) < 100 else 0, capsys)
    assert message.startswith("Not yet: work the case below by hand.")


def test_exception_is_reported_with_line_and_smallest_case(capsys):
    def next_stage(stage, cell, waypoints):
        expected = waypoints[stage]
        return stage + (cell == expected)

    message, line = get_feedback("next_stage", next_stage, capsys), next_stage.__code__.co_firstlineno + 1
    assert "waypoints = []\n    should give 0\n    yours gives IndexError" in message
    assert message.endswith(f"in line {line}: expected = waypoints[stage]")


def test_check_names_global_sympy_symbol(capsys):
    names = {"np": np, "T": sympy.Symbol("T")}
    assert "T is this notebook's SymPy symbol" in get_feedback(
        "softmax", eval("lambda q, t: np.exp(q / T)", names), capsys
    )
    assert "SymPy" in get_feedback("softmax", eval("lambda q, t: [value / T for value in q]", names), capsys)
    assert "SymPy" not in get_feedback("softmax", eval("lambda q, t: q.T", names), capsys)


def test_stub_raises_only_under_nbgrader(capsys, monkeypatch):
    assert get_feedback("shrink", lambda c, lam: ..., capsys).startswith("Not solved yet")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert get_feedback("shrink", EXERCISES["shrink"].right, capsys) == "Correct."
    with pytest.raises(AssertionError, match="Not solved yet"):
        rl.check("shrink", lambda c, lam: ...)


def test_check_accepts_custom_exercise(capsys):
    spread = rl.Exercise(np.ptp, lambda draw: (draw.numbers(draw.size),), {"take off the least.": np.max})
    assert get_feedback(spread, lambda x: x.max() - x.min(), capsys) == "Correct."
    assert get_feedback(spread, max, capsys).startswith("Not yet: take off the least.")


def test_check_rejects_unknown_name():
    with pytest.raises(ValueError, match="one of next_stage, .*, got 'shrunk'"):
        rl.check("shrunk", abs)


def test_check_discards_stderr(capsys):
    def shrink(correlation, lam):
        print("50%", file=sys.stderr)
        return correlation - np.clip(correlation, -lam, lam)

    rl.check("shrink", shrink)
    assert capsys.readouterr() == ("Correct.\n", "")


def test_exit_fails_check_without_reaching_kernel(capsys):
    shutdown_requests = []
    namespace = {"exit": lambda: shutdown_requests.append(True)}  # as IPython defines it
    assert "yours gives SystemExit" in get_feedback("shrink", eval("lambda *_: exit()", namespace), capsys)
    namespace["exit"]()
    assert shutdown_requests == [True]
