"""The documents agree with the code and with the notebooks' results."""

import re
import runpy
from pathlib import Path

import pytest

from rlsupport.cli.reproduce import read_verdicts
from rlsupport.course import list_notebooks
from rlsupport.course.execution import read_notebook
from tools.mutations.faults import MUTATIONS

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def read_prose(path):
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown")
    return path.read_text(encoding="utf-8")


def format_table(header, rows):
    assert len(rows) == 12
    return "\n".join(
        [f"| {' | '.join(header)} |", "|---" * len(header) + "|", *(f"| {' | '.join(row)} |" for row in rows)]
    )


def format_verdict(record, directory):
    notebook = "07_temperature_controls" if record["id"].startswith("TA") else "11_transfer_controls"
    claim = f"[{record['id']}]({directory}notebooks/{notebook}.ipynb#{record['id']}) {record['claim'].split('. ')[0]}"
    return [claim, *(record[part].replace("not claimed", "–") for part in ("observation", "explanation"))]


def format_readme_table():
    rows = [format_verdict(record, "") for record in read_verdicts(list_notebooks())]
    return format_table(["Claim", "Observation", "Explanation"], rows)


def format_report_table():
    rows = [[*format_verdict(record, "../"), record["scope"] or "–"] for record in read_verdicts(list_notebooks())]
    return format_table(["Claim", "Observation", "Explanation", "Over the survey's settings"], rows)


@pytest.mark.parametrize(
    ("page", "format_expected"), [("README.md", format_readme_table), ("docs/replication.md", format_report_table)]
)
def test_verdict_table_matches_notebooks(page, format_expected):
    assert format_expected() in read_prose(ROOT / page), f"{page} should hold this table:\n{format_expected()}"


@pytest.mark.parametrize("page", PAGES + list_notebooks(), ids=lambda path: path.name)
def test_links_resolve(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```|`.*?`", "", read_prose(page))
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", read_prose(target), re.MULTILINE)
            assert anchor.lower() in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], f"{file}#{anchor}"


def test_learners_page_examples_run(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", read_prose(ROOT / "docs/learners.md"), re.DOTALL)
    (tmp_path / "example.py").write_text("\n".join(examples))
    namespace = runpy.run_path(str(tmp_path / "example.py"))
    assert (
        namespace["run"].total_reward.sum() == namespace["run"].successes > 0 and len(namespace["later"].steps) == 100
    )


def test_mutations_match_source():
    stale = [name for name, _, file, text, _ in MUTATIONS if read_prose(ROOT / "rlsupport" / file).count(text) != 1]
    assert not stale
