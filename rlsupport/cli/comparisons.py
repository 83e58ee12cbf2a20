"""The methods that `rlsupport run` compares on each kind of maze, and what it keeps of each run."""

from collections.abc import Callable, Sequence
from itertools import count
from math import inf
from typing import Any, NamedTuple

import numpy as np

import rlsupport as rl
from rlsupport._utils.arrays import FloatArray, IntArray
from rlsupport._utils.validation import Count, Positive, check_values
from rlsupport.study.progress import track_progress
from rlsupport.transfer.dictionary import Source

DESCRIPTIONS = {
    "Profit Sharing": "the baseline, at one fixed temperature",
    "with temperature learning": "paper A's method, in which each state learns its own temperature",
    "self-imitation (ours)": "notebook 12's method, which imitates its own shorter successes",
    "Q-learning": "the baseline, which starts knowing nothing",
    "transfer": "paper B's method, which copies in Q values from similar cells of solved mazes at every visit",
    "first visit only": "the same, but it copies at a cell's first visit only, so what it then learns is kept",
    "advantage (ours)": "notebook 12's method, which transfers how much better one move is than another, and replays",
    "advantage, Boltzmann (ours)": "the same values, with moves drawn by a Boltzmann policy, as in notebook 13",
}


class Comparison(NamedTuple):
    """A trial of several methods on one task, and the text that reports it."""

    task: rl.Task
    trial: Callable[[int], dict[str, Any]]  # seed -> method -> `summarize_run`; the first method is the baseline
    measure: str  # the name of the summary's "score"
    rate_name: str  # of the share of episodes that succeed
    win_rule: str
    relative_work: float  # roughly how many times longer a trial takes than on the examples
    optimum: str
    advice: str  # for when a method never succeeds
    x: FloatArray | IntArray
    axis_labels: dict[str, str]


def summarize_run(run: rl.Run, score: float, curve: FloatArray | IntArray) -> dict[str, Any]:
    """Return the columns of the runs CSV, with the score and the curve."""
    return {
        "episodes": len(run.steps),
        "successes": run.successes,
        "steps_in_successes": run.steps[run.success].sum(),
        "total_cost": run.cost.sum(),
        "score": score,
        "curve": curve,
    }


def build_waypoint_comparison(
    maze: rl.WaypointMaze, cap: int | None, better: bool, *, steps: int | None = None, **settings: Any
) -> Comparison:
    """Compare Profit Sharing with and without temperature learning, by their successes."""
    task = maze.task(cap)
    steps = max(400_000, 400 * task.cap) if steps is None else steps
    check_values(Count, steps=steps)
    learners = {
        "Profit Sharing": rl.ProfitSharing(learn_temperature=False, **settings),
        "with temperature learning": rl.ProfitSharing(**settings),
    } | ({"self-imitation (ours)": rl.SelfImitation()} if better else {})
    edges, fewest_steps = np.linspace(0, steps, 41), rl.optimal_steps(task)

    def run_trial(seed: int) -> dict[str, Any]:
        runs = {name: learner.train(task, steps=steps, seed=seed) for name, learner in learners.items()}
        return {
            name: summarize_run(run, run.successes, run.tally(edges)["successes"].cumsum())
            for name, run in runs.items()
        }

    return Comparison(
        task=task,
        trial=run_trial,
        measure="successes",
        rate_name="success rate",
        win_rule="More is better: a run wins if it succeeds more often than Profit Sharing with the same seed.",
        relative_work=steps / 400_000,
        optimum=f"{fewest_steps} steps, so at most {steps // fewest_steps:,} successes in {steps:,} steps",
        advice=f"It learns only after a first success by chance: try a --cap above {task.cap:,}, more --steps, "
        "or fewer waypoints.",
        x=edges[1:] / 1000,
        axis_labels={"xlabel": "thousands of steps", "ylabel": "successes so far"},
    )


def build_cost_comparison(
    maze: rl.CostMaze, cap: int | None, better: bool, *,
    episodes: int = 100, sources: Sequence[rl.CostMaze] = (), lam: float = 3.0, **settings: Any,
) -> Comparison:  # fmt: skip
    """Compare Q-learning with and without transfer, by total cost over arrivals, so that a timeout is never cheap."""
    check_values(Count, episodes=episodes)
    check_values(Positive, lam=lam)
    task, baseline = maze.task(cap), rl.QLearning(**settings)
    plotted_episodes = np.linspace(1, episodes, min(episodes, 200)).round().astype(int)

    def build_learners(solved: list[Source]) -> dict[str, rl.Learner]:
        table = rl.Dictionary.from_sources(solved).transfer(maze, lam)
        if np.isnan(table).all():
            raise ValueError(f"--lam {lam:g} is so large that every code is empty and nothing is transferred")
        learners: dict[str, rl.Learner] = {
            "Q-learning": baseline,
            "transfer": rl.Transfer(table, **settings),
            "first visit only": rl.Transfer(table, overwrite=False, **settings),
        }
        if better:
            table = rl.advantage_transfer(solved, maze)
            learners["advantage (ours)"] = rl.ReplayTransfer(table, epsilon=baseline.epsilon)
            learners["advantage, Boltzmann (ours)"] = rl.TemperedTransfer(
                table, learn_q=True, learn_temperature=False, temperature=0.1 * maze.rewards.step_charge
            )
        return learners

    shared = build_learners([*track_progress(map(rl.learn_source, sources, count()), len(sources))]) if sources else {}

    def run_trial(seed: int) -> dict[str, Any]:
        learners = shared or build_learners([rl.learn_source(maze.shuffled((seed, k)), (seed, k)) for k in range(4)])
        runs = {name: learner.train(task, episodes=episodes, seed=seed) for name, learner in learners.items()}
        return {
            name: summarize_run(
                run,
                score=run.cost.sum() / run.successes if run.successes else inf,
                curve=np.where(run.success, run.cost, inf)[plotted_episodes - 1],
            )
            for name, run in runs.items()
        }

    return Comparison(
        task=task,
        trial=run_trial,
        measure="cost per arrival",
        rate_name="arrival rate",
        win_rule="That is the cost of all episodes, divided by the number that reached the goal. Less is better.\n"
        "A run wins if it arrives more often than Q-learning with the same seed, or as often and at less cost.",
        relative_work=max(maze.costs.size / 250, episodes / 100),
        optimum=f"cost {rl.optimal_cost(task):.12g} on the cheapest route; "
        f"{rl.optimal_steps(task)} steps on the shortest",
        advice=f"Try a --cap above {task.cap:,}, a larger --epsilon, more --episodes, "
        "or --sources more like this maze.",
        x=plotted_episodes,
        axis_labels={"xlabel": "episode", "ylabel": "cost of the episode (a gap: it did not arrive)"},
    )
