import pytest

import rlsupport as rl
from rlsupport.course import source


@pytest.fixture
def displayed(monkeypatch):
    bundle = {}
    monkeypatch.setattr(source, "display", lambda data, raw: bundle.update(data))
    return bundle


def double(value):
    """Return twice the value."""
    result = 2 * value

    return result


def halve(value):
    """Return half the value:
    value / 2.

    Parameters
    ----------
    value : float
        Any number.

    Returns
    -------
    float
    """
    return value / 2


def test_show_source_keeps_only_first_docstring_paragraph(displayed):
    rl.show_source(double, halve)
    assert displayed["text/plain"] == (
        'def double(value):\n    """Return twice the value."""\n    result = 2 * value\n\n    return result\n\n\n'
        'def halve(value):\n    """Return half the value:\n    value / 2."""\n    return value / 2\n'
    )


def test_reveal_collapses_and_escapes_results(displayed):
    table = rl.Table({"<i>row": {"wins": 17}})
    rl.reveal("a </details> b", table)
    html = displayed["text/html"]
    assert html.startswith("<details><summary>") and html.count("</details>") == 1 and html.endswith("</details>")
    assert "a &lt;/details&gt; b" in html and "<td>17</td>" in html and "<i>" not in html
    assert displayed["text/plain"] == f"a </details> b\n{table}"
