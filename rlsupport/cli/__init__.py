"""The `rlsupport` command. A subcommand's module is imported on first use, so that --help is fast."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

lazy from rlsupport.cli.figure import add_arguments as add_figure_arguments
lazy from rlsupport.cli.figure import write_figures
lazy from rlsupport.cli.notebooks import copy_course
lazy from rlsupport.cli.reproduce import reproduce as reproduce_notebooks
lazy from rlsupport.cli.run import run_comparison


def build_parser(with_figure_arguments: bool = True) -> argparse.ArgumentParser:
    """Return the parser. The arguments of `figure` come from the settings classes, which import NumPy."""
    parser = argparse.ArgumentParser(prog="rlsupport", description="Two reinforcement-learning papers, run and tested.")
    parser.add_argument("--version", action="version", version=f"rlsupport {version('rlsupport')}")
    commands = parser.add_subparsers(dest="command", required=True)

    figure = commands.add_parser("figure", help="regenerate the papers' figures, with any setting changed")
    if with_figure_arguments:
        add_figure_arguments(figure)

    add = commands.add_parser("reproduce", help="execute the notebooks; collect figures and verdicts").add_argument
    add("names", nargs="*", metavar="NOTEBOOK", help="a number, a name or a file (default: all)")
    add("--out", type=Path, default=Path("build"), metavar="DIR", help="the output directory (default: build)")

    add = commands.add_parser("notebooks", help="copy the notebooks and example mazes out to work on").add_argument
    add("output_directory", type=Path, metavar="DIR")
    add("--student", action="store_true", help="leave stubs in place of the solutions")

    run = commands.add_parser("run", help="compare the matching paper's method with its baseline on a maze")
    run.argument_default = argparse.SUPPRESS
    add = run.add_argument
    add("maze", type=Path, metavar="MAZE", help="a waypoint grid, or a table of costs: text, CSV or .xlsx")
    add("--out", type=Path, default=Path("build"), metavar="DIR", help="where the results go (default: build)")
    add("--seeds", type=int, help="runs of each method (default: 200, or as few as 10 if runs are slow)")
    add("--cap", type=int, help="the most steps in an episode (default: from the maze's size)")
    add("--better", action="store_true", help="add our methods from notebooks 12 and 13")
    add = run.add_argument_group("for a waypoint maze").add_argument
    add("--steps", type=int, help="length of a run (default: 400,000, or 400 caps if that is more)")
    add("--decay", type=float, help="Profit Sharing's R (default: 1)")
    add("--temperature", type=float, help="T at the start (default: 0.3)")
    add = run.add_argument_group("for a cost maze").add_argument
    add("--episodes", type=int, help="length of a run (default: 100)")
    add("--sources", type=Path, nargs="+", metavar="FILE", help="source mazes (default: four rearrangements of MAZE)")
    add("--lam", type=float, help="the lasso's lambda, in the maze's cost units (default: 3)")
    add("--alpha", type=float, help="learning rate (default: 0.1)")
    add("--epsilon", type=float, help="share of random moves (default: 0.1)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, and return its exit status. An error is reported in one line."""
    arguments = sys.argv[1:] if argv is None else argv
    options = vars(build_parser("figure" in arguments).parse_args(arguments))
    try:
        match options.pop("command"):
            case "figure":
                write_figures(**options)
            case "reproduce":
                reproduce_notebooks(options["names"], options["out"])
            case "notebooks":
                copy_course(**options)
            case "run":
                run_comparison(**options)
    except (ValueError, OSError, MemoryError) as error:
        print("rlsupport:", *(str(error) or "out of memory").splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("rlsupport: stopped", file=sys.stderr)
        return 130
    return 0
