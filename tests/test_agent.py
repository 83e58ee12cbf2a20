import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

import rlsupport as rl
from tests.learners import (
    MAZE,
    TABLE,
    TASK,
    every_learner,
)


@every_learner
def test_train_by_episodes_in_pieces_equals_one_call(learner):
    whole, agent = learner.train(TASK, episodes=200, seed=3), learner.start(TASK, seed=3)
    first = agent.train(TASK, episodes=103)
    agent.play(TASK)
    copy.copy(agent).train(TASK, episodes=5)
    agent = pickle.loads(pickle.dumps(agent))
    second = pickle.loads(pickle.dumps(agent.train(TASK, episodes=97)))
    assert [*first.steps, *second.steps] == whole.steps.tolist()
    assert np.array_equal(agent.q, whole.q) and not np.array_equal(first.q, whole.q)


@every_learner
def test_train_by_steps_in_pieces_equals_one_call(learner):
    pieces = np.random.default_rng(0).integers(1, 60, 100).tolist()
    whole, agent, runs = learner.train(MAZE.task(slip=0.2), steps=sum(pieces), seed=3), learner.start(TASK, seed=3), []
    for steps in pieces:
        runs.append(agent.train(MAZE.task(slip=0.2), steps=steps))  # an equal task, not the same object
        agent.play(TASK)
        agent = pickle.loads(pickle.dumps(agent))
    for name in "steps", "success", "total_reward":
        assert np.array_equal(np.concatenate([getattr(run, name) for run in runs]), getattr(whole, name))
    assert np.array_equal(agent.q, whole.q) and agent.episodes == len(whole.steps) > 30


def test_train_by_steps_shorter_than_an_episode_still_learns():
    task, agent = rl.CostMaze.random(0).task(), rl.QLearning().start(rl.CostMaze.random(0).task())
    successes = 0
    for _ in range(2000):
        agent.learner = replace(agent.learner, epsilon=0.1)  # as a schedule would
        successes += agent.train(task, steps=100).successes
    assert successes == rl.QLearning().train(task, steps=200_000).successes > 100


@pytest.mark.parametrize("change", ["task", "table", "learner"])
def test_train_discards_pending_episode_after_change(change):
    task = rl.WaypointMaze(["S....G"]).task()
    agent = rl.Transfer(np.eye(4)[[3] * 6], epsilon=float(change != "table")).start(task)
    if change == "table":
        agent.q = np.eye(4)[2]
    assert len(agent.train(task, steps=1).steps) == 0
    assert copy.copy(agent).train(task, episodes=1).steps[0] > 5
    if change == "task":
        task = rl.WaypointMaze(["S....G"]).task(cap=5)
    elif change == "table":
        agent.q = np.eye(4)[3]
    else:
        agent.learner = replace(agent.learner, epsilon=0)
    assert agent.train(task, episodes=1).steps[0] == 5


def test_train_accepts_longer_cap_and_rejects_other_shape():
    learner, long = rl.ProfitSharing(block=10), MAZE.task(cap=5000)
    grown, preallocated = learner.start(MAZE.task(cap=12)), learner.start(long)
    for agent in grown, preallocated:
        agent.train(MAZE.task(cap=12), episodes=305)
        agent.train(long, episodes=100)
    assert np.array_equal(grown.q, preallocated.q) and len(grown.trajectory) == 5000
    with pytest.raises(ValueError, match=r"\(9, 4\)"):
        grown.train(rl.WaypointMaze(["SG"]).task(), episodes=1)


def test_edited_tables_take_effect():
    task = rl.WaypointMaze(["S1G"]).task()
    agent = rl.ProfitSharing().start(task)
    agent.q[:, 3] = 1
    agent.temperature = 0.01
    episode = agent.play(task)
    assert (episode.states.tolist(), episode.observations.tolist()) == ([0, 4, 5], [0, 1, 2])
    assert (episode.actions.tolist(), episode.rewards.tolist(), episode.success) == ([3, 3], [0, 1], True)
    assert set(agent.train(task, episodes=20).steps) == {2}


def test_start_copies_tables_held_by_learner():
    start = np.zeros((9, 4))

    class Holding(rl.QLearning):
        def tables(self, task, rng):
            return {"q": start}

    assert Holding().train(TASK, episodes=50).q.any() and not start.any()


def test_changed_setting_takes_effect():
    task = rl.WaypointMaze(["S1G"]).task()
    agent = rl.Transfer(np.eye(4)[[3, 3, 3]], epsilon=0.5).start(task)
    assert set(agent.train(task, episodes=50).steps) != {2}
    agent.learner = replace(agent.learner, epsilon=0)
    assert set(agent.train(task, episodes=50).steps) == {2}
    with pytest.raises(ValueError, match="follows from"):
        rl.ProfitSharing().start(task).policy = np.eye(4)[[3, 3, 3]]


@pytest.mark.parametrize(
    ("learner", "change"),
    [
        (rl.TemperedTransfer(TABLE), {"batch": 50}),
        (rl.Transfer(TABLE), {"overwrite": False}),
        (rl.Transfer(TABLE), {"transferred": -TABLE}),
        (rl.ProfitSharing(), {"temperature": 1.0}),
        (rl.ProfitSharing(), {"initial_spread": 1.0}),
        (rl.QLearning(), {"initial_q": 1.0, "epsilon": 0.5}),
    ],
)
def test_changed_setting_without_effect_is_rejected(learner, change):
    agent = learner.start(TASK)
    restored = pickle.loads(pickle.dumps(agent))
    with pytest.raises(ValueError, match=next(iter(change))):
        agent.learner = replace(learner, **change)
    assert agent.learner is learner
    with pytest.raises(ValueError, match=next(iter(change))):  # it holds no task, so `train` may be the first to tell
        restored.learner = replace(restored.learner, **change)
        restored.train(TASK, episodes=1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("temperature", -1), ("temperature", [1, 2]), ("q", np.nan), ("q", "high"), ("policy", 0.25), ("counts", 0.5)],
)
def test_invalid_assignment_leaves_agent_unchanged(name, value):
    agent = rl.ProfitSharing(block=5).start(TASK)
    agent.train(TASK, episodes=20)
    before = pickle.dumps(agent)
    with pytest.raises(ValueError, match=name):
        setattr(agent, name, value)
    assert pickle.dumps(agent) == before


@pytest.mark.parametrize("table", [np.zeros((3, 4)), np.zeros((9, 5)), np.zeros((9, 4), int), TASK.reward[:9], None])
def test_train_rejects_replaced_table_of_other_layout(table):
    agent = rl.QLearning().start(TASK)
    agent.tables["q"] = table
    with pytest.raises(ValueError, match="table q"):
        agent.train(MAZE.task(cap=999), episodes=1)


@pytest.mark.parametrize(
    ("learner", "name", "value"),
    [(rl.QLearning(), "q", -np.inf), (rl.ProfitSharing(), "temperature", 0), (rl.SelfImitation(), "policy", 7)],
)
def test_train_rejects_invalid_edit_in_place(learner, name, value):
    agent = learner.start(TASK)
    getattr(agent, name)[:2] = value
    with pytest.raises(ValueError, match=name):
        agent.train(TASK, episodes=1)
    assert (getattr(agent, name)[:2] == value).all()  # the table can still be read and repaired


def test_train_rejects_index_table_out_of_range():
    agent = rl.ProfitSharing().start(TASK)
    agent.shortest_trajectory[:], agent.shortest_length[:] = 10**9, 3
    with pytest.raises(ValueError, match="shortest_trajectory"):
        agent.train(TASK, episodes=50)


@pytest.mark.parametrize(
    ("learner", "name"), [(rl.ProfitSharing(), "policy"), (rl.QLearning(), "policy"), (rl.SelfImitation(), "q")]
)
def test_derived_table_is_read_only(learner, name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(learner.start(TASK), name)[0] = 0.25


def test_reading_q_recomputes_nothing(monkeypatch):
    agent = rl.ProfitSharing().start(TASK)
    monkeypatch.delattr("rlsupport.temperature.actor._update_policy_kernel")
    assert agent.q is agent.tables["q"] and {"q", "temperature", "policy", "train"} <= set(dir(agent))


def test_play_uses_replaced_observe():
    agent = (
        rl.QLearning()
        .using(observe=lambda task, state: 8 - state % 9)
        .start(rl.WaypointMaze(["S..", ".#.", "..G"]).task())
    )
    task = rl.WaypointMaze(["S..", ".#.", "..G"]).task()
    agent.train(task, episodes=300)
    episode = agent.play(task)
    assert len(episode.actions) == 4 and np.array_equal(episode.observations, 8 - episode.states)


@every_learner
def test_run_depends_on_seed_alone(learner):
    task = TASK
    first, other = (learner.train(task, steps=60_000, seed=seed) for seed in (7, 8))
    again = learner.train(task, steps=60_000, seed=7)
    assert np.array_equal(first.steps, again.steps) and np.array_equal(first.q, again.q)
    assert not np.array_equal(first.steps, other.steps)


def test_train_records_finished_episodes_and_timeouts(two_waypoints):
    task = two_waypoints.without(2).task()
    short, long = rl.ProfitSharing().train(task, steps=10_000), rl.ProfitSharing().train(task, episodes=100)
    count = len(short.steps)
    assert len(long.steps) == 100 and np.array_equal(short.steps, long.steps[:count])
    assert long.steps[:count].sum() <= 10_000 < long.steps[: count + 1].sum()
    assert set(long.steps[~long.success]) == {300}


def test_train_continues_past_one_log():
    run = rl.QLearning().train(rl.CostMaze([[0, 5]]).task(), episodes=70_000)
    assert run.successes == 70_000 and set(run.cost) == {5}


@pytest.mark.parametrize(
    "length", [{}, {"steps": 5, "episodes": 5}, {"steps": 0}, {"episodes": 1.5}, {"steps": 5, "seed": -1}]
)
def test_train_validates_length_and_seed(length, target):
    with pytest.raises(ValueError, match="steps|episodes|seed"):
        rl.QLearning().train(target.task(), **length)
