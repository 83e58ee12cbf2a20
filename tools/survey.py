"""`make survey`: measure each paper's claims under jointly sampled settings, and write its survey CSV.

The file is rewritten after every setting, and settings that it already holds are skipped, so an interrupted survey
resumes. To recompute a survey, delete its file first.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

import pandas as pd
from joblib import parallel_config
from tqdm import tqdm
lazy from distributed import Client

from rlsupport.experiments.survey import Setting, SurveyDesign

MODULES = {"A": "rlsupport.experiments.temperature.survey", "B": "rlsupport.experiments.transfer.survey"}


def run_stage(design: SurveyDesign, settings: Sequence[Setting], stage: str) -> None:
    """Append a row to `design.path` for each of `settings` that it lacks."""
    rows = []
    if design.path.exists():
        rows = pd.read_csv(design.path, keep_default_na=False, na_values=[""]).to_dict("records")
    stored = {row["setting"]: row for row in rows}
    for setting in settings:
        row = stored.get(setting["setting"], setting)
        if changed := [name for name, value in setting.items() if row.get(name) != value]:
            raise ValueError(f"setting {setting['setting']} of {design.path} differs in {changed}; delete the file")
    missing = [setting for setting in settings if setting["setting"] not in stored]
    for setting in tqdm(missing, desc=f"{design.path.name}, {stage}", unit="setting", disable=not missing):
        rows.append({**setting, **design.compute_effects(setting, design.claims)})
        temporary_path = design.path.with_suffix(".tmp")
        pd.DataFrame(rows).to_csv(temporary_path, index=False, lineterminator="\n")
        temporary_path.replace(design.path)


def run_survey(design: SurveyDesign) -> None:
    """Complete the sampled settings, then confirm the best fits on fresh seeds."""
    run_stage(design, design.sample_settings(), "survey")
    run_stage(design, design.select_confirmations(design.read_table()), "confirmation")


def main() -> None:
    """Run the surveys that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", choices=list(MODULES), help="default: both")
    parser.add_argument("--jobs", type=int, default=-1, help="local cores to use (default: all)")
    parser.add_argument("--dask", metavar="ADDRESS", help="run the seeds on this Dask scheduler's workers")
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.dask:
            stack.enter_context(Client(options.dask))
            stack.enter_context(parallel_config(backend="dask"))
        else:
            stack.enter_context(parallel_config(n_jobs=options.jobs))
        for paper in options.papers or MODULES:
            run_survey(import_module(MODULES[paper]).SURVEY)


if __name__ == "__main__":
    main()
