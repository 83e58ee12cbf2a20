import gymnasium
import numpy as np
import pytest

import rlsupport as rl


def decode_state(state):
    """The position and velocity of a state, as the docstring lays them out."""
    row, column = divmod(int(state), 281)
    return np.array([-1.2 + row / 1000, -0.07 + column / 2000])


@pytest.fixture(scope="module")
def car():
    return rl.mountain_car()


def test_transitions_match_gymnasium(car):
    env = gymnasium.make("MountainCar-v0").unwrapped
    rng, states = np.random.default_rng(0), len(car.ending)
    by_the_wall, by_the_goal = rng.integers(60 * 281, size=300), rng.integers(states - 60 * 281, states - 281, 300)
    for state in [*rng.integers(states - 281, size=600), *by_the_wall, *by_the_goal]:
        for action in range(3):
            env.state = decode_state(state)
            _, reward, arrived, _, _ = env.step(action)
            next_state = car.next_state[state, action]
            position, velocity = decode_state(next_state)
            assert abs(position - min(env.state[0], 0.5)) < 0.000501 and abs(velocity - env.state[1]) < 0.000251
            assert car.reward[state, action] == reward == -car.cost[state, action]
            assert car.ending[next_state] == arrived or abs(env.state[0] - 0.5) < 0.000501


def test_car_starts_at_rest_and_must_reverse(car):
    assert decode_state(car.start) == pytest.approx([-0.5, 0])
    right = np.tile([0.0, 0, 1], (100, 1))
    rocking = right.copy()
    rocking[np.arange(100) % 10 < 5] = 1, 0, 0
    assert not rl.play(car, right).success
    assert rl.optimal_steps(car) <= len(rl.play(car, rocking).actions) < 200


@pytest.mark.parametrize(("bins", "expected"), [(1, 0), (10, 44), (7, 17)])
def test_start_observation_follows_bins(bins, expected):
    # The start is 0.41 of the way along the positions, and just short of the middle of the 281 velocities.
    task = rl.mountain_car(bins)
    assert task.shape == (bins**2, 3) and task.observation[task.start] == expected


@pytest.mark.parametrize("bins", [0, 2.5, 282, "10"])
def test_mountain_car_rejects_invalid_bins(bins):
    with pytest.raises(ValueError, match="bins"):
        rl.mountain_car(bins)
