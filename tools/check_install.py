"""Install from a wheel and from a local git URL, and use each outside the checkout (`make wheel-check`)."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
READ_SURVEYS = (
    "from rlsupport.experiments import temperature as a, transfer as b; a.SURVEY.read_table(), b.SURVEY.read_table()"
)


def run_pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "-q", *arguments, "--no-deps"], check=True)


def check_install(source: str | Path, directory: Path) -> None:
    """Install the package ahead of the checkout on the path, with this Python's dependencies, and use it."""
    site, working_directory = directory / "site", directory / "my work"
    working_directory.mkdir(parents=True)
    run_pip("install", "--target", site, source)

    def run_command(*command: str | Path) -> str:
        environment = os.environ | ASCII_LOCALE | {"PYTHONPATH": str(site), "TQDM_DISABLE": "1"}
        return subprocess.check_output(command, cwd=working_directory, env=environment, text=True)

    assert str(site) in run_command(sys.executable, "-c", "from rlsupport.course import NOTEBOOKS; print(NOTEBOOKS)")
    run_command(sys.executable, "-c", READ_SURVEYS)
    assert "rlsupport.course.saving" in (site / "etc/jupyter/jupyter_server_config.d/rlsupport.json").read_text()
    command = site / "bin/rlsupport"
    assert run_command(command, "--version").split() == ["rlsupport", VERSION]
    run_command(command, "notebooks", "course", "--student")
    copied, expected = ({p.name for p in d.glob("*.ipynb")} for d in (working_directory / "course", ROOT / "notebooks"))
    assert copied == expected
    run_command(command, "reproduce", "01")
    run_command(command, "figure", "B1", "--out", "figures")
    assert (working_directory / "build/figures/fig_a1.png").exists()
    assert (working_directory / "figures/fig_b1.pdf").exists()
    for maze in "rooms.txt", "field.csv":
        assert "Exact optimum" in run_command(command, "run", f"course/{maze}", "--seeds", "2")
    print(f"The {directory.name} install works")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        run_pip("wheel", "--wheel-dir", temporary_directory, ROOT)
        check_install(next(Path(temporary_directory).glob("*.whl")), Path(temporary_directory, "wheel"))
        check_install(f"git+{ROOT.as_uri()}", Path(temporary_directory, "git"))
