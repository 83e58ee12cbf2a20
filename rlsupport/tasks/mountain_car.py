"""Mountain Car (Moore, 1990) as a table, with the constants of Gymnasium's MountainCar-v0."""

import numpy as np

from rlsupport._utils.validation import Count, check_values
from rlsupport.tasks.task import SUCCESS, Task

POSITIONS, VELOCITIES = np.linspace(-1.2, 0.5, 1701), np.linspace(-0.07, 0.07, 281)


def mountain_car(bins: int = 10) -> Task:
    """Build Mountain Car: rock a weak car out of a valley by pushing left (0), not at all (1) or right (2).

    Each step has reward -1. The state is the nearest of 1,701 positions (-1.2 to the goal at 0.5) times 281, plus the
    nearest of 281 velocities (-0.07 to 0.07).

    Parameters
    ----------
    bins : int, default=10
        The number of equal bins over each of those ranges, at most 281. The observation is
        position bin * `bins` + velocity bin.

    Returns
    -------
    Task
        A task of shape (bins**2, 3), with a cap of 10,000 steps.
    """
    check_values(Count, bins=bins)
    if bins > len(VELOCITIES):
        raise ValueError(f"bins must be at most {len(VELOCITIES)}, the number of velocities, got {bins}")
    row, column = np.divmod(np.arange(len(POSITIONS) * len(VELOCITIES)), len(VELOCITIES))
    position, push = POSITIONS[row, None], np.array([-0.001, 0, 0.001])
    velocity = np.clip(VELOCITIES[column, None] + push - 0.0025 * np.cos(3 * position), -0.07, 0.07)
    position = np.clip(position + velocity, -1.2, 0.5)
    velocity[(position == -1.2) & (velocity < 0)] = 0  # the left wall stops the car
    return Task(
        next_state=np.rint((position + 1.2) / 0.001) * len(VELOCITIES) + np.rint((velocity + 0.07) / 0.0005),
        reward=np.full(position.shape, -1.0),
        cost=np.ones(position.shape),
        ending=SUCCESS * ((row == len(POSITIONS) - 1) & (column >= len(VELOCITIES) // 2)),
        observation=row * bins // len(POSITIONS) * bins + column * bins // len(VELOCITIES),
        start=700 * len(VELOCITIES) + len(VELOCITIES) // 2,  # at rest at -0.5
        cap=10_000,
    )
