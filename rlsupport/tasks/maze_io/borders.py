"""Finding the grid inside its titles, notes and margin. A line that could be a mistyped row stays, to be refused."""

import re
from difflib import get_close_matches
from string import digits

from rlsupport.tasks.costs import COLOURS
from rlsupport.tasks.maze_io.form import COST, PACKED, SYMBOL, WORD, Form, Rows, split_cells
from rlsupport.tasks.maze_io.labels import is_numbering


def find_rows(lines: dict[int, str], form: Form) -> tuple[Rows, int]:
    """Return the rows from the first to the last line that is not text, and the number of blank columns before them."""
    top = next((i for i in lines if not _is_text(lines[i], form)), min(lines))
    bottom = next((i for i in reversed(lines) if not _is_text(lines[i], form)), max(lines))
    rows = {i: split_cells(line, form.separator) for i, line in lines.items() if top <= i <= bottom}
    margin = min(next((j for j, cell in enumerate(row) if cell), 0) for row in rows.values())
    return {i: row[margin:] or [""] for i, row in rows.items()}, margin


def has_remark(line: str, form: Form) -> bool:
    """Return whether a line holds a row and some text: it starts with most of a row, or has a whole one further on."""
    if form.separator == PACKED:  # a run of letters, unless all are S or G, is one token
        tokens = split_cells(re.sub(r"(?ai)(?<![a-z])[sg]*[a-fh-rt-z][a-z]*", "?", line), PACKED)
    else:
        tokens = re.findall(r"(?a)[-+.,#\w]+|\S", line.replace(form.separator, " ").replace('"', " "))
    is_cell = [form.kind.fullmatch(token) or (form.separator != PACKED and token.isdigit()) for token in tokens]
    classes = "".join("c" if cell else " " if token.isspace() else "?" for token, cell in zip(tokens, is_cell))
    first_run, *later_runs = map(len, re.split("[? ]", classes))
    has_row = first_run > form.filled_width / 2 or (form.filled_width > 1 and form.filled_width in later_runs)
    return has_row and "?" in classes and len(classes) > form.filled_width


def _is_text(line: str, form: Form) -> bool:
    """Return whether a line is clearly a title, a note or a comment."""
    words, cells = WORD.findall(line), split_cells(line, form.separator)
    mark, *comment = line.split()  # NumPy writes # before a header, but "# 2 3" may be a row that starts with a wall
    is_comment = mark == "#" and not (comment and all(word == "#" or COST.fullmatch(word) for word in comment[:2]))
    if re.match(r"\s*(===|```)", line) or (form.kind is COST and is_comment):
        return True
    if is_numbering(words) or is_numbering(words[1:]) or has_remark(line, form):
        return False
    without_missing = re.sub(r"(?i)\b(n/?a|nan|null|none|inf)\b", "", " ".join(words))
    foreign = set(form.kind.sub("", without_missing).lower()) - {" "}  # characters that belong to no cell
    letter_count = sum(1 if c.isascii() else 2 for c in foreign if c.isalpha())  # Japanese words are short
    if form.kind is COST and form.separator != PACKED:
        return letter_count > 0 and not _resembles_costs(words, cells, form)
    drawn_count = sum(c in (".#" if form.kind is SYMBOL else digits) for c in line)
    drawn_share = drawn_count / len("".join(words))
    if _resembles_symbols(words, cells, form):
        return False
    if len(cells) == form.width:
        return letter_count >= 3 and drawn_share <= 0.2
    is_short_title = max(letter_count, len(foreign)) >= 2 and drawn_count <= 1  # such as "Fig. 1"
    return is_short_title or (letter_count >= 3 and drawn_share <= 0.5)


def _resembles_costs(words: list[str], cells: list[str], form: Form) -> bool:
    """Return whether a line has a row's shape, has a cost as a cell, or is mostly costs, misspelt or not."""
    names = [*COLOURS, "grey", "yellow", "orange", "purple", "pink", "brown"]
    cost_count = sum(
        bool(COST.fullmatch(word) or re.fullmatch(r"[\d.]+[^\W\dx]\d*", word))
        or (
            word.isalnum() and 2 * len(words) >= form.width and bool(get_close_matches(word.lower(), names, cutoff=0.7))
        )
        for word in words[:1000]
    )
    # Between spaces, "Maze 2" has a cost as a cell. There only the first cell counts, in a line one cell short.
    suspects = cells if form.separator != " " else cells[: len(cells) == form.width - 1]
    has_row_shape = (
        len(cells) == form.width
        or (len(words) > 1 and max(map(len, words)) == 1)
        or (form.separator != " " and len(cells) == len(words) > 2)
    )
    return has_row_shape or any(map(COST.fullmatch, suspects)) or cost_count > len(words[:1000]) / 2


def _resembles_symbols(words: list[str], cells: list[str], form: Form) -> bool:
    """Return whether a line is about a row of unknown symbols, such as TWXTW, and not a word, such as Rooms."""
    characters = "".join(words)
    if len(words) > 1 and len(characters) > len(words):  # several words: only separated cells can be a row
        return len(cells) == form.width == len(words) and (form.separator != " " or len(set(words)) < len(words))
    syllable = r"(?i)(?=[a-z]{3}).?[aeiou][b-df-hj-np-tvyz]"
    word = r"^\W*[A-Z][a-z]+[\W\d]*$|(?i:maze)" if len(cells) == form.width else syllable
    return characters.isascii() and abs(len(cells) - form.width) <= 2 and not re.search(word, characters)
