"""`make verdicts`: judge every claim again on fresh sets of seeds and mazes, and report which verdicts change.

Each set is notebooks 07 and 11 with another FIRST_SEED, executed as far as their last verdict.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import nbformat

from rlsupport.cli.reproduce import find_outputs, read_verdicts
from rlsupport.course import find_notebook
from rlsupport.course.execution import execute_notebooks, read_notebook

SEED_STRIDE = 10_000
PARTS = "observation", "explanation"


def write_reseeded_copy(source: Path, first_seed: int, output_directory: Path) -> Path:
    """Copy the notebook `source` up to its last verdict, with `first_seed` as its FIRST_SEED."""
    notebook, path = read_notebook(source), output_directory / f"{first_seed}_{source.name}"
    while not any(find_outputs(nbformat.from_dict({"cells": notebook.cells[-1:]}), "verdict")):
        notebook.cells.pop()
    pattern = re.compile(r"^FIRST_SEED = \d+", re.MULTILINE)
    (cell,) = (cell for cell in notebook.cells if cell.cell_type == "code" and pattern.search(cell.source))
    cell.source = pattern.sub(f"FIRST_SEED = {first_seed}", cell.source)
    nbformat.write(notebook, path)
    return path


def format_parts(record: dict[str, str]) -> str:
    """Return a verdict record's observation and explanation."""
    return " / ".join(record[part] for part in PARTS)


def main() -> None:
    """Print each fresh verdict with its effects, then a Markdown table that compares them with the reported ones."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", default=["07", "11"], help="default: 07 11")
    parser.add_argument("--sets", type=int, default=5, help="the number of fresh sets (default: 5)")
    options = parser.parse_args()
    sources = [find_notebook(name) for name in options.notebooks]
    reported = {record["id"]: format_parts(record) for record in read_verdicts(sources)}
    fresh: dict[str, Counter[str]] = {claim_id: Counter() for claim_id in reported}
    with tempfile.TemporaryDirectory() as directory:
        first_seeds = [SEED_STRIDE * (index + 1) for index in range(options.sets)]
        paths = [write_reseeded_copy(source, seed, Path(directory)) for seed in first_seeds for source in sources]
        for notebook in execute_notebooks(paths):
            for record, _ in find_outputs(notebook, "verdict"):
                fresh[record["id"]][format_parts(record)] += 1
                print(f"{record['id']}: {format_parts(record)}. {record['effects']}", flush=True)
    print(f"\n| Claim | Reported (observation / explanation) | On {options.sets} fresh sets |\n|---|---|---|")
    for claim_id, counts in fresh.items():
        summary = "; ".join(f"{verdicts} in {count}" for verdicts, count in counts.most_common())
        print(f"| {claim_id} | {reported[claim_id]} | {summary} |")
    changed = [claim_id for claim_id, counts in fresh.items() if set(counts) != {reported[claim_id]}]
    print("\nVerdicts that ever changed:", ", ".join(changed) or "none")


if __name__ == "__main__":
    main()
