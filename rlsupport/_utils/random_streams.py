"""Where randomness comes from."""

from zlib import crc32

import numpy as np

from rlsupport._utils.validation import Index, check_values

Seed = int | tuple[int, ...]


def create_generator(seed: Seed, purpose: str) -> np.random.Generator:
    """A stream of its own for each seed and purpose, so that maze 7 and run 7 are unrelated."""
    parts = seed if isinstance(seed, tuple) else (seed,)
    for part in parts:
        check_values(Index, seed=part)
    return np.random.default_rng(np.random.SeedSequence(crc32(purpose.encode()), spawn_key=parts))
