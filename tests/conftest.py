import pytest

import rlsupport as rl


@pytest.fixture(scope="session")
def two_waypoints():
    return rl.read_maze(rl.EXAMPLES / "open.txt")


@pytest.fixture(scope="session")
def sources():
    return [rl.learn_source(rl.CostMaze.random(k, (12, 12)), k) for k in range(3)]


@pytest.fixture(scope="session")
def target():
    return rl.CostMaze.random(50, (12, 12))
