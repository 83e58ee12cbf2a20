import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from scipy.optimize import linprog

import rlsupport as rl


def solve_linear_programme(env, gamma):
    """V*, as the minimum values that no action improves on. It reads Gymnasium's table and nothing of ours."""
    model, rows, bounds = env.unwrapped.P, [], []
    for state, moves in model.items():
        for outcomes in moves.values():
            rows.append(-1.0 * (np.arange(len(model)) == state))
            bounds.append(-sum(chance * reward for chance, _, reward, _ in outcomes))
            for chance, next_state, _, ended in outcomes:
                rows[-1][next_state] += gamma * chance * (not ended)
    return linprog(np.ones(len(model)), rows, bounds, bounds=(None, None)).x


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake8x8-v1", {}),
        ("Taxi-v4", {}),
        ("Taxi-v4", {"is_rainy": True}),
        ("CliffWalking-v1", {}),
        ("CliffWalkingSlippery-v1", {}),
    ],
)
def test_values_match_linear_programme(name, options):
    env = gymnasium.make(name, **options)
    task = rl.from_gymnasium(env)
    ongoing = task.start_chance > 0  # and then whatever can be reached from there
    for _ in range(30):
        ongoing[task.next_state[ongoing][task.chances[ongoing].reshape(-1, *task.next_state.shape[1:]) > 0]] = True
        ongoing &= task.ending == 0
    values = rl.value_iteration(task, gamma=0.99).max(axis=1)
    np.testing.assert_allclose(values[ongoing], solve_linear_programme(env, 0.99)[ongoing], atol=1e-5)


def test_values_match_known_results():
    lake, taxi, cliff = (rl.from_gymnasium(gymnasium.make(n)) for n in ("FrozenLake-v1", "Taxi-v4", "CliffWalking-v1"))
    assert rl.value_iteration(lake, gamma=0.99)[0].max() == pytest.approx(0.542026, abs=1e-6)
    assert taxi.start @ rl.value_iteration(taxi, gamma=1).max(axis=1) == pytest.approx(7.93)
    assert rl.optimal_steps(taxi) == pytest.approx(21 - 7.93)  # every step costs 1, but the last pays 20
    assert (cliff.start, rl.optimal_steps(cliff), rl.value_iteration(cliff, gamma=1)[36].max()) == (36, 13, -13)
    assert rl.optimal_cost(cliff) == 13
    with pytest.raises(ValueError, match="probability 0.824"):  # 14/17
        rl.optimal_steps(lake)


@pytest.mark.parametrize(
    ("name", "minimum"), [("FrozenLake-v1", 0.6), ("Taxi-v4", 0.99), ("CliffWalkingSlippery-v1", 0.99)]
)
def test_policy_success_in_gymnasium_matches_exact_probability(name, minimum):
    env = gymnasium.make(name, max_episode_steps=200)
    task, success_count = rl.from_gymnasium(env), 0
    choice = rl.QLearning(alpha=0.05, epsilon=0.3).train(task, steps=3_000_000).q.argmax(axis=1)
    for seed in range(300):
        state, ended, timed_out = env.reset(seed=seed)[0], False, False
        while not (ended or timed_out):
            state, _, ended, timed_out, _ = env.step(int(choice[state]))
        success_count += task.ending[state] == 1
    exact = rl.success_probability(task, np.eye(task.shape[1])[choice])
    assert exact > minimum and success_count / 300 == pytest.approx(exact, abs=0.07)


def test_holes_are_failures_at_any_reward():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False, reward_schedule=(0, 0, -1))
    assert rl.optimal_steps(rl.from_gymnasium(lake)) == 6
    assert rl.optimal_steps(rl.from_gymnasium(lake, successes=[5])) == 2
    del lake.unwrapped.desc
    with pytest.raises(ValueError, match="successes="):
        rl.from_gymnasium(lake)


def test_cap_is_tightest_time_limit():
    assert rl.from_gymnasium(wrappers.TimeLimit(FrozenLakeEnv(), 20)).cap == 20
    assert rl.from_gymnasium(wrappers.TimeLimit(gymnasium.make("FrozenLake-v1"), 500)).cap == 100


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "toy-text"),
        (lambda: wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs), "TransformReward"),
        (lambda: wrappers.StickyAction(gymnasium.make("FrozenLake-v1"), 0.5), "StickyAction"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_passenger"),
    ],
)
def test_from_gymnasium_rejects_dynamics_outside_table(make, message):
    with pytest.raises(ValueError, match=message):
        rl.from_gymnasium(make())


@pytest.mark.parametrize("method", ["step", "reset"])
def test_from_gymnasium_rejects_overridden_method(method):
    with pytest.raises(ValueError, match=f"Lake overrides {method}"):
        rl.from_gymnasium(type("Lake", (FrozenLakeEnv,), {method: lambda self: None})())
    assert rl.from_gymnasium(type("Lake", (FrozenLakeEnv,), {"render": lambda self: None})()).shape == (16, 4)


class TableEnv(gymnasium.Env):
    def __init__(self, transitions):
        self.P, self.initial_state_distrib = transitions, [1, 0]

    def step(self, action):
        raise NotImplementedError


STAY, FINISH = [(1.0, 0, -1, False)], [(1.0, 1, 5, True)]


@pytest.mark.parametrize("terminal", [[], {}, [[], []], {0: [(1.0, 1, 0, True)]}, [[(1.0, 1, 0, True)]] * 2])
@pytest.mark.parametrize("container", [list, lambda entries: dict(enumerate(entries))])
def test_from_gymnasium_reads_lists_dicts_and_terminal_states(container, terminal):
    task = rl.from_gymnasium(TableEnv(container([container([STAY, FINISH]), terminal])))
    assert rl.value_iteration(task, gamma=0.5).tolist() == [[-1 + 0.5 * 5, 5], [0, 0]]


@pytest.mark.parametrize(
    ("transitions", "message"),
    [
        ([[FINISH], [STAY, FINISH]], r"P\[0\] has 1 actions, but every state must have 2"),
        ({1: [FINISH], 2: []}, "P must be a list, or a dict with keys 0, 1"),
        ([{1: STAY, 2: FINISH}, []], r"P\[0\] must be"),
        ([[[], FINISH], []], r"P\[0\]\[0\]"),
        ([[FINISH[0], FINISH[0]], []], r"P\[0\]\[0\]"),
        ([[[(1.0, 1, 5)]], []], r"P\[0\]\[0\]"),
        ([[[(0.5, 1, 5, True)]], []], "sum to 1"),
        ([[[(1.0, 2, 5, True)]], []], "next states from 0 to 1"),
        ([[None], []], r"P\[0\]\[0\]"),
        ([[STAY], []], "terminate an episode"),
    ],
)
def test_from_gymnasium_names_malformed_entry(transitions, message):
    with pytest.raises(ValueError, match=message):
        rl.from_gymnasium(TableEnv(transitions))
