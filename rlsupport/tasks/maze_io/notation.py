"""Rewriting other notations as plain rows: lists, Markdown tables, other wall symbols, and spaces as floor."""

import re

# A Markdown table's rule, with a header of column letters if there is one.
MARKDOWN_RULE = re.compile(
    r"^(\| *a *\| *b *\|.*(\n))?(?=.*\|)(?=.*(?:--|\|-\|))[-:| ]+$", re.IGNORECASE | re.MULTILINE
)
# What surrounds the rows of a list: all up to its opening bracket, and all from its closing bracket.
LIST_DELIMITERS = re.compile(r"\A[^\[]*\[\s*\Z|\A[\s,]*\][^\]]*\Z")
LIST_COMMENT = re.compile(r"(^|(?<=\])|(?<=\],)) *# .*", re.MULTILINE)


def expand_list(text: str) -> str | None:
    """Return a line for each row of a list of lists or a list of strings, or None if `text` holds neither."""
    if re.search(r"(?m)(^|[=(:]) *\[(\s*|[^\[\]]*\][\s,]*)\[", text):
        parts = re.split(r"\[([^\[\]]*)\]", LIST_COMMENT.sub("", text).replace("'", '"'))
    elif re.search(r"""(?m)(^|[=(:]) *\[\s*["'][^"'\n]*["']\s*[,"']""", text):
        parts = re.split(r"""["']([^"'\n]*)["'](?!:)""", text)
    else:
        return None
    parts[0], parts[-1] = LIST_DELIMITERS.sub("", parts[0]), LIST_DELIMITERS.sub("", parts[-1])
    parts[1::2] = [row.replace("\n", " ").strip(", \t") or "[]" for row in parts[1::2]]
    lines = [part.strip(", \t\n") for part in parts]  # text between two rows stays, and is refused
    return "\n".join(filter(None, lines))


def normalize_symbols(text: str) -> list[str]:
    """Return the lines of `text` without a Markdown rule, and with # for walls and . for floor."""
    if re.search(r"\+-+\+ *\n *\|[^a-z\n]*\n", text):
        raise ValueError("lines such as +--+ stand between the cells; draw each wall as a cell of #, and no borders")
    text = MARKDOWN_RULE.sub(r"\2", text)
    symbols = "".join(re.findall(r'^[SGsg1-9.#Xx*█■ \t,;"|]+$', text, re.MULTILINE))
    walls = set(symbols) & set("#Xx*█■")
    if len(walls) == 1 and "S" in symbols.upper() and symbols.count("x") != 1:  # a single x is likelier a typing error
        text = text.replace(walls.pop(), "#")
    if re.search(r"(?m)^ *#{3,}[ \t]*$", text):  # an outer wall, with nothing between its cells
        enclosed_row = r"(?im)^( *)([#SG][SG1-9.# ]*[#SG])[ \t]*$"
        text = re.sub(enclosed_row, lambda match: match[1] + match[2].replace(" ", "."), text)
    return text.split("\n")
