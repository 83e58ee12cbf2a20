import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import rlsupport as rl


@pytest.mark.filterwarnings("error")
def test_environments_pass_gymnasium_checks(two_waypoints, target):
    for task in two_waypoints.task(), target.task(), two_waypoints.task(slip=0.3):
        check_env(rl.to_gymnasium(task))


@pytest.mark.parametrize(("last", "terminated", "truncated"), [(3, True, False), (2, False, True)])
def test_goal_terminates_and_cap_truncates(last, terminated, truncated):
    env = rl.to_gymnasium(rl.WaypointMaze(["S1G"]).task(cap=2))
    env.reset()
    assert env.step(3)[:4] == (1, 0, False, False)
    assert env.step(last)[2:4] == (terminated, truncated)


def test_registered_environment_renders_in_each_mode(capsys):
    task, frames = rl.WaypointMaze(["S1", "#G"]).task(), {}
    rl.to_gymnasium(task)
    for mode in "ansi", "rgb_array", "human":
        env = gymnasium.make("rlsupport/Task-v0", task=task, render_mode=mode)
        env.reset()
        env.step(3)
        frames[mode] = env.render()
    assert frames["ansi"] == "S@\n#G\n" and capsys.readouterr().out.startswith("@1\n#G\n\nS@\n#G\n")
    assert frames["rgb_array"].shape == (32, 32, 3) and frames["rgb_array"][8, 24].tolist() == [214, 39, 40]
