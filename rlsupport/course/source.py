"""Display source listings and collapsed results in a notebook."""

import inspect
import re
from collections.abc import Callable
from html import escape
from textwrap import dedent

from IPython.core.formatters import DisplayFormatter
from IPython.display import display

# Group 1 is a docstring's opening quotes and first paragraph. The rest of the match is its remainder.
DOCSTRING = re.compile(r'(:[^\n]*\n *r?"""(?:(?!""").)*?)\n\s*\n.*?"""', re.DOTALL)


def show_source(*functions: Callable[..., object]) -> None:
    """Display source code, with each docstring shortened to its first paragraph.

    Parameters
    ----------
    *functions : callable
        The functions or classes to list, in order.
    """
    source = "\n\n".join(dedent(inspect.getsource(function)) for function in functions)
    listing = DOCSTRING.sub(r'\1"""', source)
    display({"text/markdown": f"```python\n{listing}```", "text/plain": listing}, raw=True)


def reveal(*results: object) -> None:
    """Display results in a collapsed element that opens on a click.

    Parameters
    ----------
    *results : str, Table or object
        Each is shown as HTML if it has an HTML representation, and otherwise as text.
    """
    html = "<details><summary>Make your guess first, then click here for the result</summary>\n"
    for result in results:
        representations, _ = DisplayFormatter().format(result)
        html += representations.get("text/html") or f'<pre style="white-space: pre-wrap">{escape(str(result))}</pre>'
    display({"text/html": html + "\n</details>", "text/plain": "\n".join(map(str, results))}, raw=True)
