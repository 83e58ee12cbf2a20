"""Figs. B1 to B5 as the paper's text describes them, and a second picture of the spread between runs."""

from dataclasses import fields, replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rlsupport import plots
from rlsupport.experiments.figure_spec import FigureSpec, get_settings
from rlsupport.experiments.transfer.dictionaries import (
    TARGET_NUMBER,
    build_dictionary,
    create_maze,
    mix_q,
    read_signals,
)
from rlsupport.experiments.transfer.runs import run_transfer_experiment
from rlsupport.experiments.transfer.settings import TransferExperiment
from rlsupport.tasks.exact import value_iteration
from rlsupport.tasks.grid import ACTIONS

SETTING_NAMES = {setting.name for setting in fields(TransferExperiment)}
RUN_SETTING_NAMES = {"methods", "run_count", "group_size", "episodes", "overwrite", "alpha", "epsilon"}
RUN_COLUMNS = ["method", "seed", "episode"]
HUES = {"Q-learning": "blue", "4 sources": "red", "10 sources": "orange", "k-means": "green"}  # the paper's colours


def select_curves(results: pd.DataFrame, methods: tuple[str, ...], quantity: str) -> pd.DataFrame:
    """Select the rows of `methods`, with the plotted `quantity`."""
    rows = results.loc[results["method"].isin(methods), [*RUN_COLUMNS, quantity]]
    if rows.empty:
        raise ValueError(
            f"this figure needs a method in {methods}, but results has {results['method'].unique().tolist()}"
        )
    if rows.duplicated(RUN_COLUMNS).any():
        raise ValueError(
            "results has several rows with the same method, seed and episode; draw one experiment at a time"
        )
    return rows


def draw_curves(results: pd.DataFrame, methods: tuple[str, ...], quantity: str, spread: bool) -> Figure:
    """Draw each method's mean on linear axes, or with `spread` its runs, in a logarithmic panel of its own."""
    rows = select_curves(results, methods, quantity)
    by_method = rows.groupby("method", sort=False)
    if spread:
        figure, axes = plots.panels(1, by_method.ngroups, size=(9.5, 3.2), sharey=True, squeeze=False)
    else:
        figure, axes = plots.panels(size=(9, 4), squeeze=False)
    for index, (method, method_rows) in enumerate(by_method):
        curves, ax = method_rows.pivot(index="episode", columns="seed", values=quantity), axes.flat[index * spread]
        if spread:
            plots.runs(ax, curves.index, curves.to_numpy(float).T, None, plots.HUES[HUES[method]][0])
            ax.set_title(f"{method}: {curves.shape[1]} runs and their median")
        else:
            colour, linestyle = plots.HUES[HUES[method]]
            ax.plot(
                curves.mean(axis=1), color=colour, linestyle=linestyle, marker="." * (len(curves) == 1), label=method
            )
        ax.set_xlabel("episode")
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    if spread:
        plots.log_axis(ax, "y")
    else:
        ax.set_title(f"Mean of {rows['seed'].nunique()} runs")
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        labels = [f"{method} (overall {mean:,})" for method, mean in by_method[quantity].mean().round(1).items()]
        figure.legend(ax.lines, labels, loc="outside lower center", ncols=3)
    axes[0, 0].set_ylabel(f"{quantity} per episode" + " (logarithmic)" * spread)
    return figure


def code_one_cell(results: pd.DataFrame) -> tuple[pd.DataFrame, partial[Figure]]:
    """Do steps 1 to 3 at `cell` of the first target. Return the atoms used, and a function that draws the steps."""
    settings = get_settings(results, TransferExperiment)
    dictionary = build_dictionary(settings, settings.first_seed)
    target = create_maze(settings, (settings.first_seed, TARGET_NUMBER))
    cell = int(np.ravel_multi_index(settings.cell or tuple(np.array(target.shape) // 2), target.shape))
    signal = read_signals(settings, target)[[cell]]
    code = dictionary.code(signal, settings.lam, settings.positive)
    q = mix_q(settings, dictionary, code, target)[0]
    q_star = value_iteration(target.task(goal_reward=settings.goal_reward), settings.gamma)[cell]
    atoms = pd.DataFrame({"seed": settings.first_seed, "atom": code.indices, "weight": code.data})
    atoms[[f"q_{action}" for action in ACTIONS]] = dictionary.q[code.indices] * target.rewards.step_charge
    return atoms, partial(plots.transfer_steps, target, cell, signal, dictionary.patches, code.toarray()[0], q, q_star)


def create_curve_specs(methods: tuple[str, ...]) -> list[FigureSpec[TransferExperiment]]:
    """Describe the steps figure and the cost figure of the experiment that compares `methods`."""

    def run_methods(settings: TransferExperiment) -> pd.DataFrame:
        selected = tuple(method for method in methods if method in settings.methods)
        if not selected:
            raise ValueError(f"this figure needs a method in {methods}, got methods={settings.methods}")
        return run_transfer_experiment(replace(settings, methods=selected))

    return [
        FigureSpec(
            settings_type=TransferExperiment,
            setting_names=SETTING_NAMES - {"cell"},
            run=run_methods,
            columns=[*RUN_COLUMNS, quantity],
            select_rows=partial(select_curves, methods=methods, quantity=quantity),
            draw=partial(draw_curves, methods=methods, quantity=quantity, spread=False),
            draw_spread=partial(draw_curves, methods=methods, quantity=quantity, spread=True),
        )
        for quantity in ("steps", "cost")
    ]


FIGURES = {
    "B1": FigureSpec(
        settings_type=TransferExperiment,
        setting_names=SETTING_NAMES - RUN_SETTING_NAMES,
        run=lambda settings: pd.DataFrame(),
        columns=(),
        select_rows=lambda results: code_one_cell(results)[0],
        draw=lambda results: code_one_cell(results)[1](),
    ),
    **dict(zip(["B2", "B3"], create_curve_specs(("Q-learning", "4 sources")))),
    **dict(zip(["B4", "B5"], create_curve_specs(("4 sources", "10 sources", "k-means")))),
}
