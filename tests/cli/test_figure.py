import subprocess
import sys
from dataclasses import fields

import pandas as pd
import pytest

import rlsupport as rl
from rlsupport.cli import main
from rlsupport.cli.figure import format_option


def run_figure(output_directory, arguments):
    return main(["figure", *arguments.split(), "--out", str(output_directory)])


def list_files(directory):
    return sorted(path.name for path in directory.glob("fig_*"))


def test_figure_all_writes_three_files_per_figure(tmp_path, capsys):
    assert run_figure(tmp_path, "all --runs 1 --episodes 3 --steps 2000 --lam 10 --decay 0.8 1") == 0
    names = ["a1", "a2", "a3", "a4", "b1", "b2", "b3", "b4", "b5"]
    assert list_files(tmp_path) == [f"fig_{name}.{suffix}" for name in names for suffix in ("csv", "pdf", "png")]
    assert all(path.read_bytes().startswith(b"%PDF") for path in tmp_path.glob("*.pdf"))
    assert pd.read_csv(tmp_path / "fig_a2.csv")["decay"].unique().tolist() == [0.8, 1]
    assert "[9/9]" in capsys.readouterr().out


def test_figure_csv_equals_run_experiment(tmp_path):
    assert run_figure(tmp_path, "b3 --runs 2 --episodes 4 --lam 10 --no-overwrite --gamma 0.9 --spread") == 0
    settings = rl.TransferExperiment(
        methods=("Q-learning", "4 sources"), run_count=2, episodes=4, lam=10, overwrite=False, gamma=0.9
    )
    expected = rl.run_experiment(settings)[["method", "seed", "episode", "cost"]]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "fig_b3.csv"), expected)
    assert (tmp_path / "fig_b3_spread.png").exists()


def test_figure_keeps_existing_file(tmp_path):
    (tmp_path / "fig_b1.pdf").write_text("mine", encoding="utf-8")
    assert main(["figure", "B1", "--maze", str(rl.EXAMPLES / "field.csv"), "--out", str(tmp_path)]) == 0
    assert list_files(tmp_path) == ["fig_b1-2.csv", "fig_b1-2.pdf", "fig_b1-2.png", "fig_b1.pdf"]
    assert (tmp_path / "fig_b1.pdf").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("B3 --decay 0.9", "--decay has no effect on Fig. B3"),
        ("A2 --lam 1", "--lam has no effect"),
        ("B1 --runs 3", "--runs has no effect"),
        ("B2 --cell 1 2", "--cell has no effect"),
        ("B1 --spread", "--spread has no effect"),
        ("B9", "got 'B9'"),
        ("all --lam -1", "lam must be"),
        ("B3 --runs many", "run_count must be"),
        ("B3 --methods k-means", "needs a method"),
        ("B3 --maze missing.csv", "missing.csv"),
    ],
)
def test_figure_reports_invalid_arguments_in_one_line(tmp_path, capsys, arguments, message):
    assert run_figure(tmp_path, arguments) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list_files(tmp_path)


def test_help_lists_every_setting_without_importing_numba():
    script = """
import sys
from rlsupport.cli import main
try:
    main(["figure", "--help"])
finally:
    assert not {"numba", "pandas", "matplotlib"} & set(sys.modules)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    for setting in *fields(rl.TemperatureExperiment), *fields(rl.TransferExperiment):
        assert format_option(setting.name) in output
