"""The grid behind each tuned setting. Seeds, layouts and groups start at 1000, and no result is reported on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from math import inf
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.stats import gmean

import rlsupport as rl
from rlsupport.course import find_notebook
from rlsupport.course.execution import read_notebook
from rlsupport.experiments.temperature.runs import ASCENT_RATE
from rlsupport.experiments.transfer import create_targets, solve_sources
from rlsupport.transfer.dictionary import Source

type Settings = dict[str, Any]

SEEDS, LAYOUTS, GROUPS = range(1000, 1060), range(1000, 1024), range(1000, 1100)
REPLAY_GRID = dict(sharpen=[1, 2, 4, 8], alpha=[0.5, 1])
GRIDS_A: dict[str, Settings] = {
    "PS+TL": dict(temperature=[0.01, 0.02, 0.03, 0.1, 0.3], decay=[0.85, 0.9, 0.95, 0.99, 1.0]),
    "PS, fixed T": dict(temperature=[0.0001, 0.001, 0.003, 0.01, 0.03], decay=[0.7, 0.8, 0.85, 0.9, 0.95]),
    "PS, annealed T": dict(cooling=[1000, 3000, 10_000, 30_000, 100_000], decay=[0.8, 0.85, 0.9, 0.95, 0.99]),
    "REINFORCE": dict(rate=[0.5, 1, 2, 4, 8], discount=[0.95, 0.97, 0.98, 0.99, 0.995]),
    "Q-learning": dict(alpha=[0.1, 0.5, 1], gamma=[0.9, 0.99], epsilon=[0, 0.1], initial_q=[0, 1]),
    "shortcut replay": dict(max_span=[5, 10, 20, 40, 80], max_attempts=[25, 50, 100, 200, 400]),
}
GRIDS_B: dict[str, Settings] = {
    "sparse code": dict(lam=[0.5, 1, 2, 3, 5, 10]),
    "nearest patches": dict(count=[15, 50, 100, 200, 400, 800]),
    "linear regression": dict(ridge=[0, 1000, 3000, 10_000, 30_000, 100_000]),
    "cheaper of down and right": dict(backward_penalty=[4, 6, 9, 12, 20, 30]),
    "Q-learning": dict(initial_q=[-100, -60, -30, -10, 0, 30], alpha=[0.1, 0.3, 1]),
    "planner": dict(unseen_cost=[0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4]),
    "ours": dict(lam=[1, 3], focus=[1.0, 1.5, 2.0], **REPLAY_GRID),
    "ours, by regression": dict(ridge=[0, 300, 1000, 3000, 10_000, 30_000], **REPLAY_GRID),
}
RULE_GRIDS: dict[tuple[str, str], Settings] = {
    ("fixed", "epsilon-greedy"): dict(epsilon=[0.02, 0.03, 0.05, 0.07, 0.085, 0.1, 0.125, 0.15, 0.175, 0.2, 0.25, 0.3]),
    ("fixed", "fixed T"): dict(temperature=[0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.85, 1, 1.5]),
    ("fixed", "learned T"): dict(temperature=[0.2, 0.3, 0.5, 0.7, 1], rate=[0.1, 0.3, 1, 3, 10]),
    ("learning", "epsilon-greedy"): dict(
        epsilon=[0, 0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.05, 0.1]
    ),
    ("learning", "fixed T"): dict(temperature=[0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1, 1.5, 2]),
    ("learning", "learned T"): dict(temperature=[0.5, 0.7, 1, 1.5, 2.5], rate=[0.003, 0.03, 1, 3, 10]),
}
LAYOUT_GRIDS: dict[str, Settings] = {
    "PS+TL": dict(temperature=[0.01, 0.03, 0.1, 0.3], decay=[0.85, 0.9, 0.95, 0.99, 1.0]),
    "PS, fixed T": dict(temperature=[0.0001, 0.001, 0.01, 0.1, 0.3], decay=[0.7, 0.8, 0.85, 0.95, 0.99, 1.0]),
    "shortcut replay": dict(max_span=[5, 10, 20, 40], max_attempts=[5, 25, 100, 400]),
    "REINFORCE": dict(rate=[0.25, 0.5, 1, 2], discount=[0.98, 0.99, 0.995, 0.998]),
}
CAR_GRIDS: dict[str, Settings] = {
    "PS+TL": dict(temperature=[0.03, 0.1, 0.3, 1], decay=[0.98, 0.995, 0.999]),
    "PS, fixed T": dict(temperature=[0.03, 0.1, 0.3, 1], decay=[0.98, 0.995, 0.999]),
    "shortcut replay": dict(max_span=[3, 30, 300, 3000], max_attempts=[1, 10, 100]),
    "REINFORCE": dict(rate=[0.1, 0.3, 1, 3], discount=[0.998, 0.999, 0.9997]),
    "Q-learning": dict(alpha=[0.03, 0.1, 0.3], gamma=[0.99, 1], epsilon=[0, 0.05]),
}
DICTIONARY_GRIDS: dict[str, Settings] = {
    "all atoms": dict(lam=[0.3, 1, 3, 6], positive=[False, True]),
    "k-means": dict(lam=[0.3, 1, 3, 6], positive=[False, True]),
    "learned": dict(lam=[0.3, 1, 3, 6], penalty=[1, 4]),
    "linear regression": dict(ridge=[0, 1e4, 1e5, 3e5, 1e6, 3e6]),
}


@dataclass(frozen=True)
class Search:
    """A grid, and how to rank it: `select` gets the `statistic` over `seeds` of each `score(seed, **settings)`."""

    name: str
    grid: Settings
    in_use: Settings
    score: Callable[..., Any]
    seeds: range
    statistic: Callable[..., Any] = np.mean
    select: Callable[..., Any] = np.argmax


def load_setup(number: str) -> SimpleNamespace:
    """Execute a notebook's first code cell and its `setup` cells, so that the search tunes the code that it runs."""
    first, *others = (cell for cell in read_notebook(find_notebook(number)).cells if cell.cell_type == "code")
    namespace: dict[str, Any] = {}
    for cell in [first, *(cell for cell in others if "setup" in cell.metadata.get("tags", []))]:
        exec(cell.source, namespace)
    return SimpleNamespace(**namespace)


def count_successes(
    create: Callable[..., rl.Learner], tasks: list[rl.Task], steps: int, seed: Any, **settings: Any
) -> list[int]:
    """Train a new agent on each task."""
    return [create(**settings).train(task, steps=steps, seed=seed).successes for task in tasks]


def compute_geometric_mean_of_means(scores: np.ndarray) -> float:
    """Average scores[seed, condition] over seeds, then give each condition the same weight."""
    return gmean(scores.mean(axis=0))


@lru_cache(maxsize=64)
def create_group(group: int) -> tuple[list[Source], rl.CostMaze, rl.Task, tuple[int, int]]:
    """Return the sources, and one target with its task and seed."""
    [(seed, target)] = create_targets(group, 1).items()
    return solve_sources(group), target, target.task(), seed


def measure_excess_cost(learner: rl.Learner, group: int, episodes: int) -> float:
    _, _, task, seed = create_group(group)
    return learner.train(task, episodes=episodes, seed=seed).cost.mean() - rl.optimal_cost(task)


def list_paper_a_searches(notebook: SimpleNamespace) -> Iterator[Search]:
    for task_name, task in notebook.TASKS.items():
        score = partial(count_successes, rl.LikelihoodAscent, [task], notebook.STEPS)
        rates = dict(rate=[0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100])
        yield Search(f"07 likelihood ascent, {task_name}", rates, dict(rate=ASCENT_RATE), score, SEEDS)
        for name, tuned in notebook.TUNED_A.items():
            score = partial(count_successes, notebook.METHODS_A[name], [task], notebook.STEPS)
            yield Search(f"12 A {name}, {task_name}", GRIDS_A[name], tuned[task_name], score, SEEDS)
    grid = dict(rate=[0.05, 0.1, 0.2], selectivity=[0.5, 0.7, 0.9], tracking=[0.03, 0.1, 0.3])
    defaults = {name: getattr(rl.SelfImitation(), name) for name in grid}
    tasks = [rl.WaypointMaze.random(layout).task() for layout in LAYOUTS]
    score = partial(count_successes, notebook.create_imitator, tasks, notebook.STEPS)
    yield Search("12 A self-imitation", grid, defaults, score, SEEDS[:10], compute_geometric_mean_of_means)


def list_paper_b_searches(notebook: SimpleNamespace) -> Iterator[Search]:
    @lru_cache(maxsize=256)  # the advantages do not depend on sharpen or alpha
    def code_advantage(group: int, lam: float, focus: float) -> np.ndarray:
        sources, target, _, _ = create_group(group)
        return rl.coded_advantage(sources, target, focus=focus, lam=lam)

    def score(name: str, group: int, **settings: float) -> float:
        sources, target, _, _ = create_group(group)
        if name == "ours":
            advantage = code_advantage(group, lam=settings["lam"], focus=settings["focus"])
            table = rl.position_value(sources, target)[:, None] + settings["sharpen"] * advantage
            learner = rl.ReplayTransfer(table, alpha=settings["alpha"], epsilon=notebook.EPSILON)
        else:
            learner = notebook.create_learner(name, sources, target, notebook.EPSILON, **settings)
        return measure_excess_cost(learner, group, notebook.EPISODES)

    for name, tuned in notebook.TUNED_B.items():
        statistic = gmean if name in notebook.TABLES else np.mean  # an overwriting agent's costs are heavy-tailed
        yield Search(f"12 B {name}", GRIDS_B[name], tuned, partial(score, name), GROUPS, statistic, np.argmin)


def list_rule_searches(notebook: SimpleNamespace) -> Iterator[Search]:
    @lru_cache(maxsize=len(GROUPS))
    def create_tables(group: int) -> dict[str, np.ndarray]:
        return notebook.create_tables(*create_group(group)[:2], notebook.LAM)

    def score(key: tuple[str, str], episodes: int, group: int, **settings: float) -> float:
        return measure_excess_cost(notebook.create_learner(create_tables(group), *key, **settings), group, episodes)

    def score_table(group: int, **settings: float) -> float:
        table = notebook.create_learning_table(*create_group(group)[:2], **settings)
        return measure_excess_cost(rl.ReplayTransfer(table, epsilon=0), group, notebook.EPISODES["short"])

    grid = {name: GRIDS_B["ours, by regression"][name] for name in notebook.TUNED_TABLE}
    yield Search("13 regression table", grid, notebook.TUNED_TABLE, score_table, GROUPS, select=np.argmin)
    for key, tuned in notebook.TUNED.items():
        for length, episodes in notebook.EPISODES.items():
            name = f"13 {key[0]} table, {key[1]}, {length}"
            yield Search(name, RULE_GRIDS[key], tuned[length], partial(score, key, episodes), GROUPS, select=np.argmin)


def list_layout_searches(notebook: SimpleNamespace) -> Iterator[Search]:
    def score_move(create: Callable[..., rl.Learner], task_name: str, layout: int, **settings: float) -> np.ndarray:
        """Return the mean successes of two runs, before and after the move."""
        tasks = notebook.create_tasks(task_name, (0, layout))
        agents = [create(**settings).start(tasks[0], seed=(0, layout, run)) for run in range(2)]
        return np.mean([[agent.train(task, steps=notebook.STEPS).successes for task in tasks] for agent in agents], 0)

    def score_slip(create: Callable[..., rl.Learner], task_name: str, layout: int, **settings: float) -> np.ndarray:
        tasks = [notebook.create_tasks(task_name, (0, layout))[0].slippery(notebook.SLIP)]
        return np.mean(
            [count_successes(create, tasks, notebook.STEPS, (0, layout, run), **settings) for run in (0, 1)], 0
        )

    def score_patience(layout: int, patience: float) -> np.ndarray:
        conditions = [(score, task_name) for score in (score_move, score_slip) for task_name in ("1wp", "2wp")]
        return np.hstack([score(rl.SelfImitation, name, layout, patience=patience) for score, name in conditions])

    for condition, score, tuned in ("move", score_move, notebook.TUNED_MOVE), ("slip", score_slip, notebook.TUNED_SLIP):
        for task_name, methods in tuned.items():
            for name, in_use in methods.items():
                trial = partial(score, notebook.METHODS[name], task_name)
                yield Search(f"14 {condition} {name}, {task_name}", LAYOUT_GRIDS[name], in_use, trial, LAYOUTS)
    yield Search(
        "14 self-imitation, patience",
        dict(patience=[3, 5, 10, 20, 40, inf]),
        dict(patience=rl.SelfImitation().patience),
        score_patience,
        LAYOUTS,
        compute_geometric_mean_of_means,
        # An unnecessary restart discards the policy, so take the largest patience within 1% of the best score.
        lambda scores: np.flatnonzero(scores >= 0.99 * scores.max())[-1],
    )
    car = rl.mountain_car(notebook.BINS)
    for name, in_use in notebook.TUNED_CAR.items():
        score_car = partial(count_successes, notebook.METHODS[name], [car], notebook.CAR_STEPS)
        yield Search(f"14 car {name}", CAR_GRIDS[name], in_use, score_car, SEEDS[:6])


def list_dictionary_searches(notebook: SimpleNamespace) -> Iterator[Search]:
    def score(method: str, group: int, **settings: float) -> float:
        return gmean(notebook.measure_dictionary_costs(method, group, 4, **settings))

    for method, tuned in notebook.TUNED.items():
        yield Search(
            f"15 {method}", DICTIONARY_GRIDS[method], tuned, partial(score, method), GROUPS[:12], gmean, np.argmin
        )


def list_searches() -> Iterator[Search]:
    """Yield every search. Its name starts with the number of the notebook that reports its winner."""
    yield from list_paper_a_searches(load_setup("12"))
    yield from list_paper_b_searches(load_setup("12"))
    yield from list_rule_searches(load_setup("13"))
    yield from list_layout_searches(load_setup("14"))
    yield from list_dictionary_searches(load_setup("15"))
