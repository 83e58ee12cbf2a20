import numpy as np
import pytest

import rlsupport as rl
from rlsupport._utils.random_streams import create_generator


def train_reference(task, settings, episodes, seed):
    """Paper A's learner in plain NumPy, with eq. A7 as printed. It shares only the random draws with the package."""
    rng = create_generator(seed, "run")
    q, temperature = settings.initial_spread * rng.random(task.shape), np.full((task.shape[0], 1), settings.temperature)
    counts, best, lengths = np.zeros((2, *task.shape)), None, []

    def policy():
        weights = np.exp((q - q.max(axis=1, keepdims=True)) / temperature)
        return weights / weights.sum(axis=1, keepdims=True)

    for number in range(1, episodes + 1):
        state, trajectory, sums = task.start, [], policy().cumsum(axis=1)
        while len(trajectory) < task.cap and not task.ending[state]:
            cell = task.observation[state]
            trajectory.append((cell, np.searchsorted(sums[cell], rng.random())))
            state = task.next_state[state, trajectory[-1][1]]
        lengths.append(len(trajectory))
        np.add.at(counts[0 if task.ending[state] else 1], tuple(np.transpose(trajectory)), 1)
        if task.ending[state] and (best is None or len(trajectory) < len(best)):
            best = trajectory
        if number % settings.batch == 0:
            if counts[0].any():
                p, failure = policy(), counts[1].sum() / counts.sum()
                slope = (p[:, None, :] * (q[:, None, :] - q[:, :, None])).sum(axis=2) / temperature**2 * p
                brace = counts[0] / counts[0].sum() - counts[1] / max(counts[1].sum(), 1) * failure / (1 - failure)
                gradient, size = (brace / np.maximum(p, 1e-300) * slope).sum(axis=1), np.abs(slope).sum(axis=1)
                step = np.where(size >= 1e-12, gradient / np.maximum(size, 1e-12), 0)
                temperature = np.clip(temperature + step[:, None], settings.floor, settings.ceiling)
            counts *= settings.keep_counts
        if number % settings.block == 0 and best:
            p, credit = policy(), settings.reward
            for n, (cell, action) in enumerate(best[::-1]):
                t = len(best) - 1 - n
                gated = n > 0 and p[cell, action] > 0.7 and temperature[cell, 0] > 1 and settings.gate != "off"
                credit *= not (gated and settings.gate == "stops")
                repeat = {"first visit": best[t] in best[:t], "last exit": cell in dict(best[t + 1 :])}
                q[cell, action] += credit * (not gated and not repeat.get(settings.credit))
                credit *= settings.decay
            best = best if settings.keep_best else None
    return lengths, q, temperature[:, 0]


@pytest.mark.parametrize(
    "reading",
    [
        {},
        {"gate": "skips"},
        {"gate": "off"},
        {"credit": "first visit"},
        {"credit": "last exit"},
        {"keep_counts": True},
        {"keep_best": True},
        {"initial_spread": 0.5},
        {"floor": 0.9, "ceiling": 1.2},
    ],
    ids=str,
)
def test_profit_sharing_matches_reference_step_for_step(reading):
    task = rl.WaypointMaze(["S..", ".#1", "G.."]).task(cap=30)
    hot = {"decay": 0.9, "block": 10, "temperature": 1.1, "reward": 0.6}  # so that the gate fires
    learner = rl.ProfitSharing(**hot, **reading)
    lengths, q, temperature = train_reference(task, learner, 300, seed=3)
    run = learner.train(task, episodes=300, seed=3)
    assert run.steps.tolist() == lengths
    np.testing.assert_allclose(run.q, q)
    np.testing.assert_allclose(run.temperature, temperature, rtol=1e-6)
    np.testing.assert_allclose(run.policy, rl.boltzmann(run.q, run.temperature))
    assert not reading or not np.allclose(q, rl.ProfitSharing(**hot).train(task, episodes=300, seed=3).q)


def test_cooling_decays_with_steps(two_waypoints):
    learner = rl.ProfitSharing(learn_temperature=False, cooling=10_000)
    run = learner.train(two_waypoints.task(), episodes=10)
    np.testing.assert_allclose(run.temperature, 0.3 * np.exp(-run.steps.sum() / 10_000))
    assert set(learner.train(two_waypoints.task(), steps=50_000).temperature) == {0.01}
