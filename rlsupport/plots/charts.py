"""Results of studies: curves, effects and verdicts."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, Literal

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike
lazy import pandas as pd

from rlsupport.plots.figures import HUES, panels
lazy from rlsupport.study.effects import Effect
lazy from rlsupport.study.intervals import Interval

MAX_LEVELS = 150
VERDICT_STYLES = {  # symbol, text colour, background colour
    "replicated": ("✓", "white", "#1b5e9e"),
    "partly": ("◐", "black", "#a9cdea"),
    "not replicated": ("✗", "black", "#f0a04b"),
    "inconclusive": ("?", "black", "#ececec"),
}


def band(ax: Axes, x: ArrayLike, curve: Interval, label: str | None = None, hue: ColorType | None = None) -> None:
    """Draw a curve's estimate as a line, and shade its 95% interval where it has one.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    x : array-like of shape (time_count,)
        The horizontal coordinates.
    curve : Interval
        The result of `rl.curve` or `rl.median_curve`.
    label : str, default=None
        The legend's text, shown as typed.
    hue : str or colour, default=None
        A key of `HUES`, which also sets the line style, or any Matplotlib colour. None takes the axes' next one.
    """
    if not hasattr(curve, "estimate"):
        raise ValueError(f"curve must be the result of rl.curve or rl.median_curve, got a {type(curve).__name__}")
    (line,) = ax.plot(x, curve.estimate, **_get_line_options(label, hue))
    ax.fill_between(x, curve.low, curve.high, color=line.get_color(), alpha=0.18, linewidth=0)


def runs(ax: Axes, x: ArrayLike, curves: ArrayLike, label: str | None = None, hue: ColorType | None = None) -> None:
    """Draw each run as a thin line, under the median of the runs that are not NaN at that time.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    x : array-like of shape (time_count,)
        The horizontal coordinates.
    curves : array-like of shape (run_count, time_count)
        One curve for each run.
    label : str, default=None
        The legend's text, shown as typed.
    hue : str or colour, default=None
        A key of `HUES`, which also sets the line style, or any Matplotlib colour. None takes the axes' next one.
    """
    median, options = np.ma.median(np.ma.masked_where(np.isnan(curves), curves), axis=0), _get_line_options(label, hue)
    (line,) = ax.plot(x, median, linewidth=2.2, **options)
    thin: Any = {"color": line.get_color(), "label": None, "linewidth": 0.6, "alpha": 0.35, "zorder": 1.5}
    ax.plot(x, np.transpose(curves), **{"linestyle": line.get_linestyle()} | options | thin)


def forest(
    ax: Axes, series: Mapping[str, Mapping[str, Effect | Interval]], reference: float | None = None, log: bool = True
) -> None:
    """Draw effects as markers with their 95% intervals, in labelled rows.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    series : dict of str to dict of str to Effect
        ``series[name][row]`` is an effect. Each name has its own marker. Labels are shown as typed.
    reference : float, default=None
        The position of a vertical line.
    log : bool, default=True
        Use a logarithmic axis, if all estimates are positive.
    """
    if not series or not all(isinstance(effects, Mapping) and effects for effects in series.values()):
        raise ValueError(f"series must be {{series name: {{row name: effect}}}}, got {series!r}")
    rows, lines = list(dict.fromkeys(row for effects in series.values() for row in effects)), []
    for index, ((name, effects), marker) in enumerate(zip(series.items(), cycle("os^Dv<>PX*h"))):
        y = np.array([rows.index(row) for row in effects]) + (index - (len(series) - 1) / 2) * 0.7 / len(series)
        estimate, low, high = np.array([(e.estimate, e.low, e.high) for e in effects.values()], dtype=float).T
        lines += ax.plot(estimate, y, linestyle="none", marker=marker, markersize=4.5, **_get_line_options(name, None))
        ax.hlines(y, low, high, color=lines[-1].get_color())
        log = log and not (estimate <= 0).any()
    _label_rows(ax, rows, [(row, row) for row in range(0, len(rows), 2)])
    if reference is not None:
        ax.axvline(reference, color=rcParams["text.color"], linestyle="-", linewidth=0.8)
    if log:
        log_axis(ax, "x")
    if len(series) > 1:
        options = {
            "bbox_to_anchor": (0.5, 1),
            "ncols": len(series) if len(series) <= 4 else 3,
            "handlelength": 1,
            "columnspacing": 1,
        }
        for text in ax.legend(lines, [*map(str, series)], loc="lower center", **options).texts:
            text.set_parse_math(False)


def specification_curve(
    settings: pd.DataFrame,
    choices: Sequence[str],
    *,
    estimate: str = "estimate",
    low: str = "low",
    high: str = "high",
    label: str = "effect",
    reference: float | None = None,
    log: bool = True,
) -> Figure:
    """Draw the effect in every setting, sorted, above a grid of the choices that made each setting.

    Parameters
    ----------
    settings : DataFrame
        One row for each setting. Rows whose estimate is NaN come last, with no marker.
    choices : list of str
        The columns that hold the choices, with at most 150 levels in all.
    estimate : str, default="estimate"
        The column of effects.
    low : str, default="low"
        The column of lower bounds.
    high : str, default="high"
        The column of upper bounds.
    label : str, default="effect"
        The label of the effect's axis.
    reference : float, default=None
        The value of no effect. Settings are coloured by the side of it on which their interval lies.
    log : bool, default=True
        Use a logarithmic axis, if all estimates are positive.

    Returns
    -------
    Figure
        Two panels that share the horizontal axis.
    """
    if missing := [name for name in (estimate, low, high, *choices) if name not in settings]:
        raise ValueError(f"settings lacks the columns {missing}; it has {list(settings)}")
    settings, ranks = settings.sort_values(estimate, kind="stable"), np.arange(1, len(settings) + 1)
    factors = [settings[name].factorize(sort=True, use_na_sentinel=False) for name in choices]
    rows = [
        f"{name}: {level:{',.10g' * isinstance(level, float)}}"
        for name, (_, levels) in zip(choices, factors)
        for level in levels
    ]
    if not 0 < len(rows) <= MAX_LEVELS:
        raise ValueError(f"choices must have 1 to {MAX_LEVELS} levels in all, got {len(rows)}; bin them with pd.cut")
    heights, offsets = [2.4, 0.17 * len(rows)], np.cumsum([0, *(len(levels) for _, levels in factors)])
    figure, (top, bottom) = panels(2, size=(9, sum(heights) + 0.9), sharex=True, height_ratios=heights)
    colours = np.full(len(settings), "#888888")
    if reference is not None:
        colours[settings[low] > reference], colours[settings[high] < reference] = HUES["blue"][0], HUES["orange"][0]
        top.axhline(reference, color=rcParams["text.color"], linestyle="-", linewidth=0.8)
        key = {"above": HUES["blue"][0], "includes": "#888888", "below": HUES["orange"][0]}
        handles = [Patch(color=colour, label=f"{side} {reference:g}") for side, colour in key.items()]
        top.legend(handles=handles, title="95% interval", loc="upper left", ncols=3, handlelength=1)
    top.vlines(ranks, settings[low], settings[high], colors=colours, alpha=0.5, linewidth=1)
    top.scatter(ranks, settings[estimate], s=8, c=colours)
    top.set_ylabel(label, parse_math=False)
    if log and settings[estimate].min() > 0:
        log_axis(top, "y")
    for offset, (codes, _) in zip(offsets, factors):
        bottom.vlines(ranks, offset + codes - 0.35, offset + codes + 0.35, colors=colours, linewidth=1.3)
    _label_rows(bottom, rows, zip(offsets[::2], offsets[1::2] - 1))
    bottom.set(xlabel="settings, in order of their effect", xlim=(0, len(settings) + 1))
    return figure


def verdict_grid(verdicts: Mapping[str, Mapping[str, Mapping[str, str]]]) -> Figure:
    """Draw a survey's verdicts as tiles. Each claim's heading counts the tiles in which it replicated.

    Parameters
    ----------
    verdicts : dict
        ``verdicts[claim][row][column]`` is one of the four verdicts.

    Returns
    -------
    Figure
        The grid and its legend.
    """
    tiles = {(c, r, k): verdict for c in verdicts for r in verdicts[c] for k, verdict in verdicts[c][r].items()}
    if not tiles or set(tiles.values()) - set(VERDICT_STYLES):
        raise ValueError(
            f"verdicts must be among {list(VERDICT_STYLES)}, but got {list(dict.fromkeys(tiles.values()))}"
        )
    claims, rows, column_names = (list(dict.fromkeys(labels)) for labels in zip(*tiles))
    columns = sorted(
        {(c, k) for c, _, k in tiles}, key=lambda pair: (claims.index(pair[0]), column_names.index(pair[1]))
    )
    x_positions = {(claim, k): i + 0.6 * claims.index(claim) for i, (claim, k) in enumerate(columns)}
    figure, ax = panels(size=(min(10, 4.5 + 0.5 * len(columns)), 1.9 + 0.26 * len(rows)))
    for (claim, row, column), verdict in tiles.items():
        (symbol, text_colour, colour), x, y = VERDICT_STYLES[verdict], x_positions[claim, column], rows.index(row)
        ax.barh(y, 0.94, 0.9, x - 0.47, color=colour)
        ax.text(x, y, symbol, color=text_colour, ha="center", va="center")
    for claim in claims:
        tile_verdicts = [verdict for (c, _, _), verdict in tiles.items() if c == claim]
        middle = np.mean([x for (c, _), x in x_positions.items() if c == claim])
        ax.text(
            middle,
            -0.7,
            f"{claim}\n✓ {tile_verdicts.count('replicated')}/{len(tile_verdicts)}",
            ha="center",
            parse_math=False,
        )
    ax.set_xticks([*x_positions.values()], [k for _, k in columns], rotation=90, parse_math=False)
    _label_rows(ax, rows, [])
    ax.set(frame_on=False, xmargin=0)
    ax.tick_params(length=0)
    key = [Patch(color=colour, label=f"{symbol} {verdict}") for verdict, (symbol, _, colour) in VERDICT_STYLES.items()]
    figure.legend(handles=key, loc="outside lower right", ncols=4, handlelength=1, columnspacing=1)
    return figure


def log_axis(ax: Axes, which: Literal["x", "y"]) -> None:
    """Make an axis logarithmic, with plain numbers as tick labels. Call it after drawing.

    Parameters
    ----------
    ax : Axes
        The axes to change.
    which : {"x", "y"}
        The axis.
    """
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    low, high = axis.get_view_interval()
    ticks = (1, 1.5, 2, 3, 5, 7) if high < 10 * low else (1, 2, 5) if high < 60 * low else (1, 3)
    axis.set_major_locator(LogLocator(subs=ticks if high < 3000 * low else (1,), numticks=99))
    axis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_formatter=NullFormatter())


def _get_line_options(label: str | None, hue: Any) -> dict[str, Any]:
    """Return the arguments of `Axes.plot`. Dollar signs are escaped, or a legend would parse them as mathtext."""
    style = dict(zip(("color", "linestyle"), HUES.get(hue, (hue, "-")) if isinstance(hue, str) else (hue, "-")))
    return {"label": None if label is None else str(label).replace("$", r"\$")} | ({} if hue is None else style)


def _label_rows(ax: Axes, labels: Sequence[str], shaded_ranges: Iterable[tuple[int, int]]) -> None:
    """Label the rows from the top down, and shade each inclusive range of rows."""
    for first, last in shaded_ranges:
        ax.axhspan(first - 0.5, last + 0.5, color="0.5", alpha=0.1, linewidth=0, zorder=0)
    ax.set_yticks(range(len(labels)), labels, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)
