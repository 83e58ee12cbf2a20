"""`rlsupport reproduce`: execute the notebooks, and collect the figures and verdicts from their outputs."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Any

lazy import nbformat
lazy import pandas as pd

lazy from rlsupport._utils.files import lock_directory
lazy from rlsupport.course import find_notebook, list_notebooks
lazy from rlsupport.course.execution import execute_notebooks, read_notebook
lazy from rlsupport.course.results import save_results, verify_manifest
lazy from rlsupport.study.tables import format_csv

COLUMNS = [
    *("id", "claim", "verdict", "criteria_held", "criteria", "effects", "paper_runs", "paper_size_agreement"),
    *("observation", "explanation"),
]


def reproduce(names: Sequence[str], output_directory: Path) -> None:
    """Execute the notebooks in `names`, or all if it is empty, and write the results to `output_directory`."""
    paths = [find_notebook(name) for name in names] or list_notebooks()
    if len({path.name.lower() for path in paths}) < len(paths):
        raise ValueError("two of the notebooks have the same file name; give each its own --out")
    output_names = [f"notebooks/{path.name}" for path in paths]
    verify_manifest(output_directory, ["verdicts.csv", *output_names])  # fail before the notebooks run
    start_time = perf_counter()
    figure_names: set[str] = set()
    print(f"Notebooks to run: {len(paths)}", flush=True)
    with closing(execute_notebooks(paths, RLSUPPORT_PDF="1")) as executed:
        for number, (path, output_name, notebook) in enumerate(zip(paths, output_names, executed), 1):
            files = dict(_extract_figures(notebook, path, figure_names))
            save_results(output_directory, files | {output_name: f"{nbformat.writes(notebook)}\n".encode()})
            print(f"[{number:2}/{len(paths)}] {path.stem:32} done at {perf_counter() - start_time:3.0f} s", flush=True)
    with lock_directory(output_directory):
        _write_verdicts(output_directory, output_names)
    print(f"Results are in {output_directory}")


def find_outputs(notebook: nbformat.NotebookNode, key: str) -> Iterator[tuple[Any, nbformat.NotebookNode]]:
    """Yield (value, output) for each output whose metadata has `key`."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            metadata = output.get("metadata", {})
            if value := metadata.get(key) or metadata.get("text/html", {}).get(key):
                yield value, output


def read_verdicts(paths: Iterable[Path]) -> list[dict[str, Any]]:
    """Return the verdict records of the notebooks, sorted by id. Of records with the same id, the last is kept."""
    records = {record["id"]: record for path in paths for record, _ in find_outputs(read_notebook(path), "verdict")}
    return [records[claim_id] for claim_id in sorted(records)]


def _extract_figures(notebook: nbformat.NotebookNode, path: Path, used_names: set[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the file name and content of each named figure. The PDFs are removed from `notebook`."""
    for name, output in find_outputs(notebook, "figure"):
        if not re.fullmatch(r"\w[\w .-]*", str(name)) or str(name).lower() in used_names:
            raise ValueError(f"{path.name}: the figure name {name!r} is used twice, or is not a plain file name")
        used_names.add(str(name).lower())
        encoded = {"png": output.data.get("image/png"), "pdf": output.metadata.pop("pdf", None)}
        yield from ((f"figures/{name}.{suffix}", b64decode(text)) for suffix, text in encoded.items() if text)


def _write_verdicts(directory: Path, latest_names: list[str]) -> None:
    """Write verdicts.csv from every unmodified notebook in `directory`. Those in `latest_names` take precedence."""
    names = [name for name in verify_manifest(directory) if name.startswith("notebooks/")]
    paths = [directory / name for name in sorted(names, key=lambda name: (name in latest_names, name))]
    for path in sorted(set(directory.glob("notebooks/*.ipynb")) - set(paths)):
        print(f"{path} does not match the manifest, so verdicts.csv omits it")
    records = read_verdicts(paths)
    if records or (directory / "verdicts.csv").exists():
        frame = pd.DataFrame([[record.get(column, "") for column in COLUMNS] for record in records], columns=COLUMNS)
        save_results(directory, {"verdicts.csv": format_csv(frame).encode()})
