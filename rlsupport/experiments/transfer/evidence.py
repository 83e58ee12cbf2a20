"""The measurements behind claims TB1 to TB5: the paper's methods, our interventions on them, and the controls."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.random_streams import create_generator
from rlsupport.experiments.transfer.dictionaries import (
    TARGET_NUMBER,
    build_dictionaries,
    build_dictionary,
    create_maze,
    learn_dictionary,
    mix_q,
    read_signals,
)
from rlsupport.experiments.transfer.harm import compute_auc, find_harmed_cells, score_misfit
from rlsupport.experiments.transfer.runs import map_groups, train_agent
from rlsupport.experiments.transfer.settings import METHODS, TransferExperiment
from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.exact import optimal_cost, value_iteration
from rlsupport.transfer.dictionary import Dictionary

CELLS = np.arange(900)
PROBE_CELLS = CELLS.reshape(30, 30)[2::5, 2::5].ravel()  # the centres of the 36 tiles of 5 x 5 cells


def collect_evidence(settings: TransferExperiment, *, controls: bool = True) -> pd.DataFrame:
    """Measure every method and intervention on every target.

    Parameters
    ----------
    settings : TransferExperiment
        The seeds and the reading. `maze` must be None, and `run_count` a multiple of `group_size`.
        `methods` is ignored.
    controls : bool, default=True
        Also measure the controls, on the first target of each group, and run every agent in both modes.

    Returns
    -------
    pandas.DataFrame
        A row per `method`, `seed` and value of `overwrite`, with its `group`. `excess_cost`, `steps` and `success`
        are means over the episodes. The other columns are the quantities that the criteria name.
    """
    if settings.maze is not None:
        raise ValueError("the claims concern the paper's random mazes, so maze must be None")
    if settings.run_count % settings.group_size:
        raise ValueError(f"run_count ({settings.run_count}) must be a multiple of group_size ({settings.group_size})")
    return map_groups(partial(measure_group, controls=controls), replace(settings, methods=METHODS))


def measure_group(settings: TransferExperiment, seeds: range, controls: bool) -> pd.DataFrame:
    """Measure the targets that share one set of sources. A variant "x, y" has the atoms, and so the codes, of "x"."""
    group = seeds[0]
    dictionaries, clusters = build_dictionaries(settings, group)
    four, ten, merged = dictionaries.values()
    rng = create_generator(group, "scramble")
    dictionaries |= {
        "k-means, one member": replace(merged, q=ten.q[find_central_members(ten.atoms, merged.patches, clusters)]),
        "4 sources, scrambled": replace(four, q=rng.permutation(four.q)),
        "probes of 4 sources": four,
        "probes of smooth sources": build_dictionary(replace(settings, smooth=settings.smooth + 2), group),
    }
    control_dictionaries = {
        "4 sources, rescrambled": replace(four, q=rng.permutation(four.q)),
        "4 sources, random Q": replace(four, q=rng.random(four.q.shape)),
        "10 sources, six scrambled": replace(ten, q=np.vstack([four.q, rng.permutation(ten.q[len(four.q) :])])),
        "k-means, scrambled": replace(merged, q=rng.permutation(merged.q)),
        "probes of other sources": Dictionary(ten.patches[-len(four.q) :], ten.q[-len(four.q) :]),
    }
    rows = []
    for seed in seeds:
        included = dictionaries | control_dictionaries if controls and seed == group else dictionaries
        rows += measure_target(settings, included, np.bincount(clusters), seed, controls)
    return pd.DataFrame(rows)


def find_central_members(atoms: FloatArray, centres: FloatArray, clusters: IntArray) -> IntArray:
    """Return, for each cluster, the index of the atom nearest to its centre."""
    distance = np.linalg.norm(atoms - centres[clusters], axis=1).round(9)  # rounded, so that ties stay ties
    nearest_first = np.argsort(distance, kind="stable")
    return nearest_first[np.unique(clusters[nearest_first], return_index=True)[1]]


def add_atoms(dictionary: Dictionary, donor: Dictionary, indices: IntArray) -> Dictionary:
    """Return `dictionary` extended by the atoms of `donor` at `indices`."""
    return Dictionary(
        np.vstack([dictionary.patches, donor.patches[indices]]), np.vstack([dictionary.q, donor.q[indices]])
    )


def shuffle_tiles(maze: CostMaze, seed: int) -> CostMaze:
    """Permute the 5 x 5 tiles, so that the patch of every probe cell recurs in other surroundings."""
    tiles = maze.costs.reshape(6, 5, 6, 5).swapaxes(1, 2).reshape(36, 5, 5)
    shuffled = create_generator(seed, "tiles").permutation(tiles)
    return CostMaze(shuffled.reshape(6, 6, 5, 5).swapaxes(1, 2).reshape(30, 30))


def measure_target(
    settings: TransferExperiment,
    dictionaries: dict[str, Dictionary],
    cluster_sizes: IntArray,
    seed: int,
    controls: bool,
) -> list[dict[str, object]]:
    """Return the rows of one target. Methods named "probes of ..." fill only the probe cells, and train no agent."""
    target = create_maze(settings, (seed, TARGET_NUMBER))
    task, signals = target.task(goal_reward=settings.goal_reward), read_signals(settings, target)
    q_star = value_iteration(task, settings.gamma)
    four = dictionaries["4 sources"]
    donor = learn_dictionary(settings, {(seed, TARGET_NUMBER + 1): shuffle_tiles(target, seed)})
    dictionaries = dictionaries | {"probes of identical atoms": add_atoms(four, donor, PROBE_CELLS)}
    if "k-means, scrambled" in dictionaries:  # the controls are included
        own = Dictionary(signals, q_star / target.rewards.step_charge)
        dictionaries |= {
            "planted": add_atoms(four, own, CELLS[::2]),
            "probes of planted atoms": add_atoms(four, own, PROBE_CELLS),
        }

    codes, tables = {}, {}
    for method, dictionary in dictionaries.items():
        owner, cells = method.split(",")[0], PROBE_CELLS if method.startswith("probes") else CELLS
        if owner not in codes:
            codes[owner] = dictionary.code(signals[cells], settings.lam, settings.positive)
        tables[method] = np.full(task.shape, np.nan)
        tables[method][cells] = mix_q(settings, dictionary, codes[owner], target)

    weights = abs(codes["k-means"][:-1])
    member_count = (weights @ cluster_sizes / weights.sum(axis=1).clip(1e-9)).round(6)  # of the code's typical atom
    most_averaged = member_count > np.quantile(member_count, 0.75)
    cell_measures: dict[str, dict[str, float]] = {"Q-learning": {}}
    for method, table in tables.items():
        harmed = find_harmed_cells(table, q_star)
        scores = (
            score_misfit(dictionaries[method], signals, codes[method]) if method in ("4 sources", "planted") else {}
        )
        cell_measures[method] = {
            "harmed_share": harmed[PROBE_CELLS].mean() if method.startswith("probes") else harmed.mean(),
            "harmed_count": harmed.sum(),
            "averaged_harmed_count": harmed[most_averaged].sum(),
        } | {f"AUC of the {name}": compute_auc(score, harmed) for name, score in scores.items()}

    rows, cheapest_cost = [], optimal_cost(task)
    for overwrite in (True, False) if controls else (settings.overwrite,):
        mode_settings = replace(settings, overwrite=overwrite)
        runs = {
            method: train_agent(mode_settings, tables.get(method), task, cheapest_cost, seed)
            for method in cell_measures
            if not method.startswith(("probes", "planted"))
        }
        for method, measures in cell_measures.items():
            rows.append({"method": method, "run_seed": seed, "overwrite": overwrite} | measures)
            if run := runs.get(method):
                rows[-1] |= {name: run[name].mean() for name in ("excess_cost", "steps", "success")} | {
                    "first_cost": max(run["excess_cost"][0] + cheapest_cost, 1),  # above 0, for a geometric mean
                    "below_kmeans_share": np.mean(run["excess_cost"] < runs["k-means"]["excess_cost"]),
                }
    return rows
