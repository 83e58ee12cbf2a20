"""pyproject.toml agrees with the imports, the pins and the Python version."""

import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def read_text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def parse_requirements(lines):
    requirements = [Requirement(line) for line in lines if not line.startswith(("#", "rlsupport"))]
    return {canonicalize_name(r.name): r.specifier for r in requirements if not r.marker or r.marker.evaluate()}


PROJECT = tomllib.loads(read_text("pyproject.toml"))["project"]
DEPENDENCIES, EXTRAS = PROJECT["dependencies"], PROJECT["optional-dependencies"]


def list_imported_modules():
    """The top-level modules that the package and the notebooks import."""
    sources = [read_text(path) for path in ROOT.glob("rlsupport/**/*.py")]
    for path in ROOT.glob("notebooks/*.ipynb"):
        sources += [
            "".join(cell["source"]) for cell in json.loads(read_text(path))["cells"] if cell["cell_type"] == "code"
        ]
    for source in sources:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


def test_dependencies_match_imports():
    owners = packages_distributions()
    used = {
        canonicalize_name(owners[name][0])
        for name in set(list_imported_modules()) - {"rlsupport", *sys.stdlib_module_names}
    }
    assert used | {"ipykernel"} == set(parse_requirements(DEPENDENCIES))


def test_pinned_versions_are_allowed():
    pins, allowed = parse_requirements(read_text("requirements.txt").splitlines()), parse_requirements(DEPENDENCIES)
    refused = [name for name in pins.keys() & allowed.keys() if str(pins[name]).lstrip("=") not in allowed[name]]
    assert not refused


def test_all_extras_except_bench_are_pinned():
    expected = parse_requirements(
        DEPENDENCIES + [line for extra in EXTRAS.keys() - {"bench"} for line in EXTRAS[extra]]
    )
    assert not expected.keys() - parse_requirements(read_text("requirements.txt").splitlines()).keys()


def test_files_name_one_python_version():
    version = read_text(".python-version").strip()
    assert PROJECT["requires-python"] == f">={version}"
    assert f"- python={version}\n" in read_text("environment.yml")
