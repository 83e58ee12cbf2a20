"""The description of one figure, shared by `draw_figure` and the `figure` command."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

lazy from matplotlib.figure import Figure
lazy from pandas import DataFrame


@dataclass(frozen=True, kw_only=True)
class FigureSpec[Settings]:
    """How one of the papers' figures is computed, tabulated and drawn.

    Parameters
    ----------
    settings_type : type
        The experiment's settings class.
    setting_names : collection of str
        The fields of `settings_type` that can change the figure or its rows.
    run : callable
        Settings to results, running only what the figure needs. Figures with the same `run` share one call.
    columns : collection of str
        The columns that the results must have.
    select_rows : callable
        Results to the rows behind the figure, which become its CSV file.
    draw : callable
        Results to the figure as the paper drew it.
    draw_spread : callable or None, default=None
        Results to a second picture, of the spread between runs.
    """

    settings_type: type[Settings]
    setting_names: Collection[str]
    run: Callable[[Settings], DataFrame]
    columns: Collection[str]
    select_rows: Callable[[DataFrame], DataFrame]
    draw: Callable[[DataFrame], Figure]
    draw_spread: Callable[[DataFrame], Figure] | None = None


def attach_settings(results: DataFrame, settings: object) -> DataFrame:
    """Store the fields of `settings` in `results.attrs`, and return `results`."""
    results.attrs[type(settings).__name__] = dict(vars(settings))
    return results


def get_settings[Settings](results: DataFrame, settings_type: type[Settings]) -> Settings:
    """Return the settings that `attach_settings` stored in `results`."""
    name = settings_type.__name__
    if name not in results.attrs:
        raise ValueError(
            f"this figure is computed from the settings, and results.attrs has no {name} "
            f"(a CSV file does not store it); pass rl.{name}(...) in place of results"
        )
    return settings_type(**results.attrs[name])
