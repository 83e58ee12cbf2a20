"""`rlsupport figure`: regenerate the papers' figures, with any setting changed."""

import re
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from ast import literal_eval
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

lazy from rlsupport._utils.files import lock_directory, write_numbered_files
lazy from rlsupport.experiments.api import FIGURE_NAMES, get_figure_spec
lazy from rlsupport.experiments.figure_spec import attach_settings
lazy from rlsupport.experiments.temperature.settings import TemperatureExperiment
lazy from rlsupport.experiments.transfer.settings import TransferExperiment
lazy from rlsupport.plots.figures import render_png_and_pdf
lazy from rlsupport.tasks.maze_io.reader import read_maze

SHORT_OPTIONS = {"run_count": "runs", "decays": "decay"}


def format_option(setting_name: str) -> str:
    """Return the option that sets a field of an experiment's settings."""
    return "--" + SHORT_OPTIONS.get(setting_name, setting_name).replace("_", "-")


def parse_value(text: str) -> object:
    """Return `text` as a Python literal if it is one, and otherwise unchanged. The settings class validates it."""
    with suppress(ValueError, SyntaxError):
        return literal_eval(text)
    return text


def add_arguments(parser: ArgumentParser) -> None:
    """Add an option for each field of the two settings classes, with the help and default from its docstring."""
    parser.add_argument("names", nargs="+", metavar="FIGURE", help="A1 to A4, B1 to B5, or all")
    parser.add_argument(
        "--out",
        dest="output_directory",
        type=Path,
        default=Path("build"),
        metavar="DIR",
        help="the output directory (default: build)",
    )
    parser.add_argument("--spread", action="store_true", help="also draw the individual runs, as fig_*_spread")
    descriptions: dict[str, list[str]] = {}
    defaults: dict[str, object] = {}
    for paper, settings_type in ("A", TemperatureExperiment), ("B", TransferExperiment):
        defaults |= {setting.name: setting.default for setting in fields(settings_type)}
        for name, default, summary in re.findall(r"(?m)^(\w+) : .*default=(.*)\n +(.*)", str(settings_type.__doc__)):
            descriptions.setdefault(name, []).append(f"{paper}: {summary} (default: {default})")
    for name, default in defaults.items():
        kind: dict = {"type": Path if name == "maze" else parse_value, "metavar": "FILE" if name == "maze" else "X"}
        if isinstance(default, bool):
            kind = {"action": BooleanOptionalAction}
        elif isinstance(default, tuple) or name == "cell":
            kind["nargs"] = "+"
        parser.add_argument(format_option(name), dest=name, default=SUPPRESS, help=" ".join(descriptions[name]), **kind)


def write_figures(names: list[str], output_directory: Path, spread: bool, **changes: object) -> None:
    """Write each figure as PNG, PDF and CSV. Each of `changes` applies to the figures that use it."""
    specs = {name.upper(): get_figure_spec(name) for name in (FIGURE_NAMES if names == ["all"] else names)}
    if unused := [name for name in changes if not any(name in spec.setting_names for spec in specs.values())]:
        raise ValueError(f"{', '.join(map(format_option, unused))} has no effect on Fig. {', '.join(specs)}")
    if spread and not any(spec.draw_spread for spec in specs.values()):
        raise ValueError(f"--spread has no effect on Fig. {', '.join(specs)}, which has no runs")
    values = {name: read_maze(value) if isinstance(value, Path) else value for name, value in changes.items()}
    settings = {
        name: spec.settings_type(**{key: values[key] for key in values if key in spec.setting_names})
        for name, spec in specs.items()
    }
    results_by_run = {}
    for number, (name, spec) in enumerate(specs.items(), 1):
        with lock_directory(output_directory):  # an unwritable directory fails before the runs
            print(f"[{number}/{len(specs)}] Fig. {name}", flush=True)
        if spec.run not in results_by_run:
            results_by_run[spec.run] = attach_settings(spec.run(settings[name]), settings[name])
        results = results_by_run[spec.run]
        files = {".csv": spec.select_rows(results).to_csv(index=False, lineterminator="\n").encode()}
        for suffix, draw in ("", spec.draw), ("_spread", spec.draw_spread if spread else None):
            if draw:
                files[f"{suffix}.png"], files[f"{suffix}.pdf"] = render_png_and_pdf(draw(results))
        stem = write_numbered_files(output_directory, f"fig_{name.lower()}", files)
        print("Wrote", *(f"{stem}{suffix}" for suffix in files), flush=True)
