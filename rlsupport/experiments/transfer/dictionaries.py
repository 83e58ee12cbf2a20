"""The mazes, dictionaries and transferred tables of paper B's experiment, under any reading."""

import numpy as np
from scipy.sparse import csr_array

from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.random_streams import create_generator
from rlsupport.experiments.transfer.settings import TransferExperiment
from rlsupport.tasks.costs import CostMaze
from rlsupport.tasks.exact import value_iteration
from rlsupport.transfer.clusters import kmeans_clusters
from rlsupport.transfer.dictionary import Dictionary, Source, learn_source, patches, round_to_float32
from rlsupport.transfer.q_learning import QLearning

TARGET_NUMBER = 100  # a maze's seed is a pair; the second number is below this for a source

type MazeSeed = tuple[int, int]


def solve_sources(group: int, count: int = 4, smooth: float = 0.0) -> list[Source]:
    """Create random source mazes, and solve each by eq. B1.

    Parameters
    ----------
    group : int
        Maze k has the seed ``(group, k)``.
    count : int, default=4
        The number of sources.
    smooth : float, default=0.0
        As in `CostMaze.random`.

    Returns
    -------
    list of (CostMaze, ndarray of shape (n_cells, 4))
        Each maze with its Q.
    """
    return [learn_source(CostMaze.random((group, k), smooth=smooth), (group, k)) for k in range(count)]


def create_targets(group: int, count: int, smooth: float = 0.0) -> dict[MazeSeed, CostMaze]:
    """Create random target mazes, distinct from the sources of `solve_sources`.

    Parameters
    ----------
    group : int
        Maze k has the seed ``(group, 100 + k)``.
    count : int
        The number of targets.
    smooth : float, default=0.0
        As in `CostMaze.random`.

    Returns
    -------
    dict of (int, int) to CostMaze
        The mazes by seed.
    """
    return {(group, k): CostMaze.random((group, k), smooth=smooth) for k in range(TARGET_NUMBER, TARGET_NUMBER + count)}


def create_maze(settings: TransferExperiment, seed: MazeSeed) -> CostMaze:
    """Return the source or target with this seed."""
    if settings.maze is not None:
        return settings.maze if seed[1] == TARGET_NUMBER else settings.maze.shuffled(seed)
    costs = CostMaze.random(seed, smooth=settings.smooth).costs
    return CostMaze(costs * (create_generator(seed, "extra white").random(costs.shape) >= settings.extra_white))


def learn_dictionary(settings: TransferExperiment, mazes: dict[MazeSeed, CostMaze]) -> Dictionary:
    """Learn Q on each of `mazes`, and return their atoms."""
    sources = []
    for seed, maze in mazes.items():
        task = maze.task(goal_reward=settings.goal_reward)
        if settings.source_episodes is None:
            q = value_iteration(task, settings.gamma)
        else:
            q = QLearning(gamma=settings.gamma).train(task, episodes=settings.source_episodes, seed=seed).q
        sources.append((maze, q))
    dictionary = Dictionary.from_sources(sources, settings.padding)
    return Dictionary(centre_patches(settings, dictionary.patches), dictionary.q)


def build_dictionary(settings: TransferExperiment, group: int, source_count: int = 4) -> Dictionary:
    """Return the dictionary of the first `source_count` sources of `group`."""
    return learn_dictionary(settings, {(group, k): create_maze(settings, (group, k)) for k in range(source_count)})


def build_dictionaries(settings: TransferExperiment, group: int) -> tuple[dict[str, Dictionary], IntArray]:
    """Return a dictionary for each transfer method in `settings.methods`, and the k-means cluster of each atom."""
    source_count = 10 if {"10 sources", "k-means"} & set(settings.methods) else 4
    full = build_dictionary(settings, group, source_count)
    atom_count, clusters = len(full.q) // source_count * 4, np.empty(0, int)
    dictionaries = {"4 sources": Dictionary(full.patches[:atom_count], full.q[:atom_count]), "10 sources": full}
    if "k-means" in settings.methods:
        clusters = kmeans_clusters(full.atoms, atom_count, seed=group)
        dictionaries["k-means"] = full.merged(clusters)
    return {method: dictionaries[method] for method in settings.methods if method in dictionaries}, clusters


def centre_patches(settings: TransferExperiment, rows: FloatArray) -> FloatArray:
    """Subtract each row's mean if `settings.centred`."""
    return rows - rows.mean(axis=1, keepdims=True) if settings.centred else rows


def read_signals(settings: TransferExperiment, target: CostMaze) -> FloatArray:
    """Step 1 for every cell of `target`."""
    return centre_patches(settings, patches(target, settings.padding))


def mix_q(settings: TransferExperiment, dictionary: Dictionary, codes: csr_array, target: CostMaze) -> FloatArray:
    """Step 3 for each row of `codes`, in the reward scale of `target`."""
    mixed = dictionary.mix(codes) if settings.divide_weights else round_to_float32(codes @ dictionary.q)
    return mixed * target.rewards.step_charge
