"""Paper A's survey: the settings that the paper leaves open, sampled jointly."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlsupport._utils.random_streams import create_generator
from rlsupport.experiments.survey import Setting, SurveyDesign
from rlsupport.experiments.temperature.claims import CLAIMS, OBSERVATIONS, measure_claim
from rlsupport.experiments.temperature.settings import TemperatureExperiment
from rlsupport.study.effects import Effect
from rlsupport.tasks.exact import success_probability
from rlsupport.tasks.waypoints import WaypointMaze

SETTING_COUNT = 200
MAZES_PER_FAMILY = 10
FIRST_SEED = 2000  # after the reported seeds and the tuning seeds
# Each choice takes its listed values equally often. A value that is listed twice is sampled twice as often.
LEVELS: dict[str, tuple] = {
    "family": ("default", "random", "easy", "walled"),
    "steps_1wp": (50_000, 100_000, 200_000, 400_000),
    "steps_2wp": (400_000, 400_000, 400_000, 400_000, 800_000, 1_200_000),
    "initial_spread": (0.0, 0.1, 0.3, 1.0),
    "reward": (0.1, 1.0),
    "floor": (0.001, 0.01, 0.1),
    "gate": ("stops", "skips"),
    "credit": ("every visit", "first visit", "last exit"),
    "keep_counts": (False, True),
    "keep_best": (False, True),
    "guard": ("minimal", "standard", "strict"),
    "mask_walls": (False, True),
    "count_failed_steps": (False, True),
}
READING_CHOICES = [name for name in LEVELS if name not in ("family", "steps_1wp", "steps_2wp")]


def generate_mazes(family: str) -> Iterator[WaypointMaze]:
    """Yield random two-waypoint mazes: any ("random"), "easy" for a random walk, or "walled" in 15% of the floor."""
    for index in count():
        seed = FIRST_SEED, LEVELS["family"].index(family), index
        maze = WaypointMaze.random(seed)
        if family == "walled":
            grid = np.array([list(row) for row in maze.rows])
            grid[(grid == ".") & (create_generator(seed, "walls").random(grid.shape) < 0.15)] = "#"
            with suppress(ValueError):  # the walls cut off a waypoint or the goal
                yield WaypointMaze(["".join(row) for row in grid])
        elif family == "random" or success_probability(maze.without(2).task(), np.full((100, 4), 0.25)) > 0.5:
            yield maze


def sample_settings() -> list[Setting]:
    """Sample the survey's settings as a Latin hypercube: each choice is balanced, and shuffled independently."""
    rng = create_generator(FIRST_SEED, "survey A")
    mazes = {family: list(islice(generate_mazes(family), MAZES_PER_FAMILY)) for family in LEVELS["family"][1:]}
    mazes["default"] = [TemperatureExperiment().maze]
    columns = {name: rng.permutation(np.resize(values, SETTING_COUNT)).tolist() for name, values in LEVELS.items()}
    columns["maze"] = ["/".join(mazes[family][rng.integers(len(mazes[family]))].rows) for family in columns["family"]]
    return [
        {"setting": index, "stage": "survey", "first_seed": FIRST_SEED, "run_count": 100, **dict(zip(columns, values))}
        for index, values in enumerate(zip(*columns.values()))
    ]


def create_experiment(setting: Setting) -> TemperatureExperiment:
    """Convert a row of the survey to the experiment's settings."""
    options: dict[str, Any] = {name: setting[name] for name in ("first_seed", "run_count", *READING_CHOICES)}
    maze, steps = WaypointMaze(str(setting["maze"]).split("/")), (int(setting["steps_1wp"]), int(setting["steps_2wp"]))
    return TemperatureExperiment(maze=maze, steps=steps, **options)


def measure_setting(setting: Setting, claim_id: str) -> dict[str, Effect]:
    """Measure a claim in one row of the survey. TA4 always has f0 = 0.1, which the paper states for its Fig. 4."""
    settings = create_experiment(setting)
    return measure_claim(replace(settings, reward=0.1) if claim_id == "TA4" else settings, claim_id)


def rank_settings(table: pd.DataFrame) -> pd.DataFrame:
    """Rank rows of the survey by how well they give what the authors saw in their Figs. 2 to 4.

    Parameters
    ----------
    table : pandas.DataFrame
        Rows of `SURVEY.read_table`.

    Returns
    -------
    pandas.DataFrame
        For each row, how many observation criteria hold in each of TA1 to TA4, and how many of the 11 "hold" and
        "fail" in all. The most held come first, and among those the fewest failed.
    """
    outcomes = {name: SURVEY.judge_rows(table, name)[list(OBSERVATIONS[name])] for name in ("TA1", "TA2", "TA3", "TA4")}
    counts = pd.DataFrame({name: (rows == "holds").sum(axis=1) for name, rows in outcomes.items()})
    counts = counts.assign(hold=counts.sum(axis=1), fail=(pd.concat(outcomes, axis=1) == "fails").sum(axis=1))
    return counts.sort_values(["hold", "fail", "setting"], ascending=[False, True, True])


def select_confirmations(table: pd.DataFrame) -> list[Setting]:
    """Select the settings to run again on 200 fresh seeds.

    They are the five best fits, any with both the early drop and the cold route, and our default reading with longer
    two-waypoint runs. The last is number 999, and the others are numbered 1000 more than in the survey.
    """
    ranks, defaults = rank_settings(table), vars(TemperatureExperiment())
    selected = table.loc[ranks.index[:5].union(ranks.query("TA1 == 3 and TA4 == 2").index), [*LEVELS, "maze"]]
    longer = {
        "family": "default",
        "maze": "/".join(defaults["maze"].rows),
        "steps_1wp": 400_000,
        "steps_2wp": 1_200_000,
    }
    candidates: dict[int, dict[str, Any]] = {999: {name: defaults[name] for name in READING_CHOICES} | longer}
    candidates |= {1000 + number: choices for number, choices in selected.to_dict("index").items()}
    return [
        {"setting": number, "stage": "confirmation", "first_seed": 3000, "run_count": 200, **choices}
        for number, choices in candidates.items()
    ]


SURVEY = SurveyDesign(
    path=Path(__file__).with_name("survey.csv"),
    # TA7's baseline is tuned for the default maze only, so it would not be a fair one elsewhere.
    claims={claim_id: claim for claim_id, claim in CLAIMS.items() if claim_id != "TA7"},
    choices={
        claim_id: [name for name in ("maze", *LEVELS) if name not in excluded]
        for claim_id, excluded in {  # the choices that cannot affect each claim
            "TA1": ("steps_1wp", "steps_2wp"),
            "TA2": ("count_failed_steps",),
            "TA3": ("count_failed_steps",),
            "TA4": ("count_failed_steps", "steps_1wp", "steps_2wp", "reward"),
            "TA5": ("steps_1wp", "steps_2wp", *READING_CHOICES),
            "TA6": ("count_failed_steps", "steps_2wp"),
        }.items()
    },
    sample_settings=sample_settings,
    select_confirmations=select_confirmations,
    measure=measure_setting,
)
