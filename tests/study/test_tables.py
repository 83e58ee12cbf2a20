import io
import shutil
import string
import subprocess
from itertools import batched

import numpy as np
import pandas as pd
import pytest

import rlsupport as rl
from rlsupport.study.tables import format_csv


def test_to_csv_gives_unrounded_numbers(tmp_path):
    table = rl.Table({("a", 1): {"x": rl.median([1, 2.125, 7]), "n": -3}, ("b", 2): {"x": "", "n": 0.123456}})
    assert table.to_csv(tmp_path / "table.csv") == (tmp_path / "table.csv").read_text()
    frame = pd.read_csv(tmp_path / "table.csv", index_col=[0, 1])
    assert frame.loc["a", 1].to_dict() == {"x": 2.125, "x low": 1, "x high": 7, "n": -3}
    assert frame.n["b", 2] == 0.123456 and set(table.frame().dtypes) == {np.dtype(float)}


@pytest.mark.parametrize("text", ["=SUM(1)", "+1", "-x", "@a", " =1", "\t1"])
def test_csv_quotes_formulas_in_cells_and_labels(text):
    table = rl.Table({(text, text): {text: text}, ("a", "b"): {text: -1}})
    assert table.to_csv().split("\n") == [f",,'{text}", ",".join([f"'{text}"] * 3), "a,b,-1", ""]
    frame = pd.DataFrame({"method": pd.Categorical([text]), "seed": [-1]})
    assert pd.read_csv(io.StringIO(format_csv(frame))).values.tolist() == [[f"'{text}", -1]]


def test_table_accepts_one_effect_per_row():
    assert str(rl.Table({"a": rl.median(range(6))})).split() == ["value", "a", "2.50", "[0.00,", "5.00]"]


def test_table_prints_advice_once():
    text = str(rl.Table({"a": rl.mean([2, 4]), "b": rl.mean([3, 5])}))
    assert text.count("needs 100") == 1 and text.endswith("4.00 [no interval]")


def test_html_escapes_text():
    assert "<b>" not in rl.Table({"<b>": {"<b>": "<b>"}}, "<b>\n<b>")._repr_html_()[0]


def test_to_latex_holds_displayed_text():
    latex = rl.Table({"a_b": {"50%": rl.median(range(6))}}, "R & D\nNote").to_latex()
    for expected in r"\caption{R \& D}", r" & 50\% \\", r"a\_b & 2.50 [0.00, 5.00] \\", "Note":
        assert expected in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_to_latex_compiles_with_any_labels(tmp_path):
    labels = [*string.punctuation, r"\undefined{", "[x]", "a\n\nb", "迷路 🙂", "^^M", *map(chr, range(0x400))]
    labels += "–—‘’“”…→←≤≥≠≈∞±×✓−"
    tables = [
        rl.Table({x: {"$5 (10%)": x} for x in batch}, "".join(batch)) for batch in batched(labels, 30, strict=False)
    ]
    body = "\\clearpage\n".join(table.to_latex() for table in tables)
    (tmp_path / "main.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert process.returncode == 0, process.stdout[-1000:]
