from functools import partial

import numpy as np
import pytest

import rlsupport as rl


@pytest.mark.parametrize(
    ("make", "setting"),
    [
        *((rl.ProfitSharing, {"temperature": value}) for value in (0, -1, np.nan, np.inf, "hot", 0.001)),
        (rl.ProfitSharing, {"decay": 1.1}),
        (rl.ProfitSharing, {"batch": 0}),
        (rl.ProfitSharing, {"block": 2.5}),
        (rl.ProfitSharing, {"gate": "open"}),
        (rl.ProfitSharing, {"learn_temperature": "no"}),
        (rl.ProfitSharing, {"cooling": 100}),
        (rl.QLearning, {"alpha": 0}),
        (rl.QLearning, {"gamma": np.nan}),
        (rl.QLearning, {"epsilon": -0.1}),
        (rl.SelfImitation, {"rate": 2}),
    ],
)
def test_learner_validates_settings(make, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        make(**setting)


def test_using_replaces_one_equation():
    def doubled(value, reward, best_next, ended, alpha, gamma):
        return 2 * reward

    task = rl.WaypointMaze(["SG"]).task()
    assert rl.QLearning().using(q_update=doubled).train(task, episodes=1).q[0, 3] == 2
    assert rl.QLearning().train(task, episodes=1).q[0, 3] == 0.1
    with pytest.raises(ValueError, match="calls .*q_update"):
        rl.QLearning().using(update=doubled)
    with pytest.raises(ValueError, match="must take .value, reward"):
        rl.QLearning().using(q_update=lambda value: value)


def test_replaced_boltzmann_holds_from_first_step_and_between_calls():
    def rightward(q, temperature, policy):
        policy[:3], policy[3] = 0, 1

    task = rl.WaypointMaze(["S1G"]).task()
    agent = rl.ProfitSharing(learn_temperature=False).using(boltzmann=rightward).start(task)
    assert [agent.train(task, episodes=1).steps[0] for _ in range(9)] == [2] * 9
    assert agent.policy[0].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("replacement", [partial(max, 0), lambda values, *, scale=1: scale])
def test_using_rejects_non_function(replacement):
    with pytest.raises(ValueError, match="plain function"):
        rl.QLearning().using(largest=replacement)


def test_subclass_rejects_default_without_dataclass():
    class Forgot(rl.QLearning):
        epsilon: float = 1.0

    with pytest.raises(ValueError, match="@dataclass"):
        Forgot()


def test_policy_follows_added_part():
    def turn_right(episode, q):
        q[:, 3] = 100

    class Steered(rl.ProfitSharing):
        def parts(self):
            return [*super().parts(), turn_right]

    assert set(Steered().train(rl.WaypointMaze(["S1G"]).task(), episodes=20).steps[1:]) == {2}


def test_replaced_pick_leaves_slips_unchanged():
    # Each step goes right with probability 5/8 and left with 1/8, so the 8 cells take about 15.5 steps.
    task = rl.WaypointMaze(["S.......G"]).task(slip=0.5)
    learner = rl.ProfitSharing(learn_temperature=False).using(pick=lambda chances, draw: 3)
    assert learner.train(task, episodes=4000).steps.mean() == pytest.approx(15.5, abs=0.4)
