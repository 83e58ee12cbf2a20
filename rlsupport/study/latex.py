"""Format a table as LaTeX that compiles without packages, whatever its text holds."""

import re
import unicodedata

import pandas as pd

GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon varphi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
MATH_NAMES = f"{GREEK_NAMES} leq geq neq approx infty pm times surd"
REPLACEMENTS = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"\\ensuremath{{{character}}}" for character in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "{''}", "`": "{`}"}
    | {
        character: f"\\ensuremath{{\\{name}}}"
        for character, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈∞±×✓", MATH_NAMES.split(), strict=True)
    }
    | {"−": r"\ensuremath{-}"}
)
# Characters that pdfLaTeX's default font encoding can set: ASCII, most of Latin-1's letters, dashes and quotes.
SUPPORTED = re.compile(r"(?![ÐðÞþ])[ -~À-ÿ°–—‘’“”…→←]")


def format_latex_table(title: str, cells: pd.DataFrame) -> str:
    """Return a table environment. The first line of `title` is its caption, and the others are notes below it."""
    caption, *notes = map(escape_latex, title.split("\n"))
    rows = [["", *cells.columns], *cells.itertuples(name=None)]
    # Without the empty group, a leading [ or * would be an argument of the previous row's line break.
    header, *body = ("{}" + " & ".join(map(escape_latex, row)) + r" \\" for row in rows)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        *([rf"\caption{{{caption}}}"] if caption else []),
        rf"\begin{{tabular}}{{l{'r' * len(cells.columns)}}}",
        *(r"\hline", header, r"\hline", *body, r"\hline"),
        r"\end{tabular}",
        *(rf"\par\smallskip {note}" for note in notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def escape_latex(text: str) -> str:
    """Escape `text` so that LaTeX sets it literally."""
    return "".join(
        REPLACEMENTS.get(character, character)
        if character in REPLACEMENTS or SUPPORTED.match(character)
        else rf"\ifdefined\Umathchar{{}}{character}\else\texttt{{U+{ord(character):04X}}}\fi{{}}"
        for character in re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text))
    ).replace("--", "-{}-")
