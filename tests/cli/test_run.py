import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import rlsupport as rl
from rlsupport import plots
from rlsupport.cli import main
from rlsupport.cli.comparisons import build_cost_comparison

ROOMS, FIELD = str(rl.EXAMPLES / "rooms.txt"), str(rl.EXAMPLES / "field.csv")


@pytest.fixture
def run_command(tmp_path, capsys):
    def run_command(*arguments):
        return main(["run", "--out", str(tmp_path / "out"), "--seeds", "3", *arguments]), *capsys.readouterr()

    return run_command


def test_run_reports_waypoint_maze(run_command, tmp_path):
    code, out, _ = run_command(ROOMS, "--steps", "50000", "--decay", "0.95", "--better")
    runs = pd.read_csv(tmp_path / "out/rooms-runs.csv", index_col=["method", "seed"])
    expected = rl.ProfitSharing(decay=0.95).train(rl.read_maze(ROOMS).task(), steps=50_000, seed=2)
    assert code == 0 and "Exact optimum: 24 steps" in out and len(runs) == 9
    assert list(runs) == ["episodes", "successes", "steps_in_successes", "total_cost"]
    assert runs.successes["with temperature learning", 2] == expected.successes
    gains = runs.successes["self-imitation (ours)"] - runs.successes["Profit Sharing"]
    last_row = [line for line in out.splitlines() if line.startswith("self-imitation")][-1]
    assert last_row.split()[-2:] == [str(sum(gains > 0)), str(sum(gains < 0))] and "More is better" in out
    assert (tmp_path / "out/rooms-runs.png").read_bytes().startswith(b"\x89PNG")


def test_run_uses_shuffled_or_given_sources(run_command, tmp_path):
    assert run_command(FIELD, "--better")[0] == run_command(FIELD, "--sources", FIELD)[0] == 0
    first, second = (
        pd.read_csv(tmp_path / f"out/{name}.csv").groupby("method").total_cost.mean()
        for name in ("field-runs", "field-runs-2")
    )
    assert first["advantage (ours)"] < first["transfer"] < first["Q-learning"]
    assert second["transfer"] < first["transfer"]  # the maze itself is the best source


def test_tables_match_csv_and_state_confidence_level(run_command, tmp_path):
    out = run_command(FIELD)[1]
    runs = pd.read_csv(tmp_path / "out/field-runs.csv", index_col=["method", "seed"])
    cost, baseline = ((runs.total_cost / runs.successes)[name] for name in ("transfer", "Q-learning"))
    medians, summary = (
        [float(number) for number in re.findall(r"[\d.]+", line)]
        for line in out.splitlines()
        if line[:9] == "transfer "
    )
    ratios = cost / baseline
    assert medians[:4] == pytest.approx([cost.median(), cost.min(), cost.max(), 75], rel=0.01)
    assert medians[4:7] == pytest.approx([ratios.median(), ratios.min(), ratios.max()], abs=0.005)
    assert summary == pytest.approx([cost.min(), cost.mean(), cost.max(), cost.sum() / baseline.sum(), 3, 0], rel=0.05)
    assert "Less is better" in out and "often than Q-learning with the same seed" in out
    assert "first visit only: the same, but it copies at a cell's first visit" in out
    assert "75% intervals" in out and "95%" not in out


@pytest.mark.parametrize(("options", "seeds"), [([], 200), (["--episodes", "400"], 50), (["--episodes", "9999"], 10)])
def test_run_prints_maze_first_and_scales_seed_count(options, seeds, tmp_path, capsys, monkeypatch):
    def interrupt(trial, requested_seeds, thread_safe):
        assert requested_seeds == range(seeds)
        raise KeyboardInterrupt

    monkeypatch.setattr(rl, "repeat", interrupt)
    assert main(["run", FIELD, "--out", str(tmp_path), *options]) == 130
    out = capsys.readouterr().out
    assert "12 x 18 cells" in out and "step charge 1, goal reward 100, discount 0.99" in out


def test_long_run_curve_is_subsampled():
    maze = rl.CostMaze([[0, 1], [2, 0]])
    comparison, costs = (
        build_cost_comparison(maze, None, False, episodes=5000),
        rl.QLearning().train(maze.task(), episodes=5000).cost,
    )
    assert len(comparison.x) == 200 and comparison.x[[0, -1]].tolist() == [1, 5000]
    assert comparison.trial(0)["Q-learning"]["curve"].tolist() == [costs[episode - 1] for episode in comparison.x]


def test_concurrent_runs_overwrite_nothing(tmp_path):
    for name in "rooms-runs.csv", "rooms-runs-2.png":
        (tmp_path / name).write_text("mine")
    with ThreadPoolExecutor(2) as pool:
        command = ["run", ROOMS, "--out", str(tmp_path), "--steps", "1000", "--seeds", "2"]
        assert list(pool.map(main, [command] * 2)) == [0, 0]
    written = {path.name for path in tmp_path.glob("rooms*") if path.read_bytes() != b"mine"}
    assert written == {f"rooms-runs-{number}.{kind}" for number in (3, 4) for kind in ("csv", "png")}
    assert len(list(tmp_path.glob("rooms*"))) == 6


def test_run_reports_method_without_success(run_command):
    code, out, _ = run_command(ROOMS, "--cap", "24", "--steps", "1000")
    assert code == 0 and "'Profit Sharing' never succeeded" in out and "--cap" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        ([ROOMS, "--cap", "5"], "shorter than the shortest route"),
        ([ROOMS, "--temperature", "nan"], "temperature must be"),
        ([ROOMS, "--lam", "3"], "--lam is for cost mazes"),
        ([FIELD, "--seeds", "0"], "seeds must be"),
        ([FIELD, "--sources", ROOMS], "must be a cost maze"),
    ],
)
def test_run_rejects_invalid_input_and_writes_nothing(run_command, tmp_path, arguments, message):
    code, _, error = run_command(*arguments)
    assert code == 1 and message in error and error.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_maze_plot_keeps_named_colours_beside_other_cost():
    def colours(costs):
        image = plots.maze(rl.CostMaze([costs])).axes[0].images[0]
        return image.to_rgba(image.get_array())[0].tolist()

    *named, other = colours([0, 2, 3, 5, 10, 1])
    assert named == colours([0, 2, 3, 5, 10]) and other not in named
    assert colours([0, 2, 3, 1]) == [*named[:3], other]
    assert colours([0, 0.1, 0.2, 0.3, 2])[-1] == named[-1]  # on another scale, the dearest is black


def test_run_never_counts_timeouts_as_cheap(run_command, tmp_path):
    np.savetxt(tmp_path / "block.txt", np.pad(np.full((5, 5), 10), (7, 0)))  # timeouts on the free cells cost nothing
    out = run_command(str(tmp_path / "block.txt"), "--cap", "100")[1]
    runs = pd.read_csv(tmp_path / "out/block-runs.csv", index_col=["method", "seed"])
    gains = runs.successes["transfer"] - runs.successes["Q-learning"]
    lowest, *_, wins, losses = [line for line in out.splitlines() if line.startswith("transfer ")][-1].split()[1:]
    assert gains.all() and (int(wins), int(losses)) == (sum(gains > 0), sum(gains < 0))
    assert "arrival rate" in out and float(lowest.replace(",", "")) >= 50  # the cheapest route


def test_run_compares_methods_with_random_walk(run_command, tmp_path):
    (tmp_path / "line.txt").write_text("G...S....1")
    out = run_command(str(tmp_path / "line.txt"))[1]
    expected = rl.success_probability(rl.WaypointMaze("G...S....1").task(), np.full((10, 4), 0.25))
    assert f"exact success rate is {expected:.3g}" in out and out.count("is below the random walk") == 2
