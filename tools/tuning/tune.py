"""Rerun the grid searches (`make tune`), and fail if a winner is not the setting in use.

Arguments are regular expressions that select searches by name, such as `^13` or `shortcut`.
"""

import re
import sys
from functools import partial
from itertools import product

import numpy as np

import rlsupport as rl
from tools.tuning.searches import Search, Settings, list_searches


def find_best_settings(search: Search) -> Settings:
    """Print the score of every point of the grid, and return the best."""
    candidates = [dict(zip(search.grid, values)) for values in product(*search.grid.values())]
    results = rl.repeat(partial(score_candidates, search, candidates), search.seeds, thread_safe=True)
    scores = np.array([search.statistic(results[:, index]) for index in range(len(candidates))])
    best = candidates[search.select(scores)]
    print(f"\n{search.name}")
    for settings, score in zip(candidates, scores):
        print(f"  {score:10.2f}  {settings}{'  <- best' if settings is best else ''}", flush=True)
    return best


def score_candidates(search: Search, candidates: list[Settings], seed: int) -> list[object]:
    """Score the whole grid on one seed, so that its mazes are built once."""
    return [search.score(seed, **settings) for settings in candidates]


def main(patterns: list[str]) -> int:
    searches = [search for search in list_searches() if re.search("|".join(patterns), search.name)]
    if not searches:
        sys.exit(f"no search name matches {patterns}")
    mismatches = [
        f"{search.name}: {best} won, but {search.in_use} is in use"
        for search in searches
        if (best := find_best_settings(search)) != search.in_use
    ]
    print("", *mismatches or [f"Every winner is in use. Searches run: {len(searches)}."], sep="\n")
    return int(bool(mismatches))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
