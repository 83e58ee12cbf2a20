"""One call to run either paper's experiment, and one to draw any of its figures."""

from pandas import DataFrame
lazy from matplotlib.figure import Figure

from rlsupport.experiments import temperature, transfer
from rlsupport.experiments.figure_spec import FigureSpec, attach_settings
from rlsupport.experiments.temperature.settings import TemperatureExperiment
from rlsupport.experiments.transfer.settings import TransferExperiment

FIGURE_NAMES = ("A1", "A2", "A3", "A4", "B1", "B2", "B3", "B4", "B5")


def run_experiment(settings: TemperatureExperiment | TransferExperiment) -> DataFrame:
    """Run paper A's or paper B's experiment.

    Parameters
    ----------
    settings : TemperatureExperiment or TransferExperiment
        The experiment and its settings.

    Returns
    -------
    pandas.DataFrame
        A row per method, run and step (paper A) or episode (paper B). `attrs` holds the settings.
        `run_temperature_experiment` and `run_transfer_experiment` describe the columns.
    """
    if isinstance(settings, TemperatureExperiment):
        return attach_settings(temperature.run_temperature_experiment(settings), settings)
    if isinstance(settings, TransferExperiment):
        return attach_settings(transfer.run_transfer_experiment(settings), settings)
    raise ValueError(
        f"settings must be rl.TemperatureExperiment(...) or rl.TransferExperiment(...), got {settings!r:.60}"
    )


def draw_figure(
    name: str, results: DataFrame | TemperatureExperiment | TransferExperiment, *, spread: bool = False
) -> Figure:
    """Draw one of the papers' nine figures.

    Parameters
    ----------
    name : str
        "A1" to "A4", or "B1" to "B5".
    results : pandas.DataFrame, TemperatureExperiment or TransferExperiment
        The results of `run_experiment`, which may be filtered or read back from CSV; or settings, in which case only
        what the figure needs is run. A1, A4 and B1 are computed from the settings, which a CSV file does not store.
    spread : bool, default=False
        Draw the individual runs, in place of the paper's view. A1 and B1 have no runs.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, for `plots.show` or `Figure.savefig`.
    """
    spec = get_figure_spec(name)
    draw = spec.draw_spread if spread else spec.draw
    if draw is None:
        raise ValueError(f"Fig. {name} has no runs, so spread must be False")
    if isinstance(results, spec.settings_type):
        results = attach_settings(spec.run(results), results)
    if not isinstance(results, DataFrame):
        raise ValueError(
            f"Fig. {name} needs results that are a DataFrame or a {spec.settings_type.__name__}, "
            f"got {type(results).__name__}"
        )
    if missing := [column for column in spec.columns if column not in results]:
        raise ValueError(
            f"results lacks the columns {missing}; Fig. {name} needs those of a {spec.settings_type.__name__}"
        )
    return draw(results)


def get_figure_spec(name: str) -> FigureSpec:
    """Return the description of the figure with this case-insensitive `name`."""
    key = str(name).upper()
    if key not in FIGURE_NAMES:
        raise ValueError(f"the figure name must be one of {', '.join(FIGURE_NAMES)}, got {name!r}")
    return (temperature if key.startswith("A") else transfer).FIGURES[key]
