"""Seeded random values from which an exercise builds its test cases."""

from typing import Any

import numpy as np

type Values = Any  # a scalar or an array, depending on the number of dimensions requested
type Case = tuple[Any, ...]  # the arguments of one call


class Draw:
    """The random source for one test case.

    Even seeds give small round numbers, with many ties and zeros. Odd seeds give a scale from 0.001 to 1,000.

    Parameters
    ----------
    seed : int
        The index of the case.

    Attributes
    ----------
    size : int
        A length from 1 to 8.
    rng : numpy.random.Generator
        The generator, for any other distribution.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.size = 1 + seed // 2 % 8
        self.is_round = seed % 2 == 0
        self.scale = 1.0 if self.is_round else 10.0 ** self.whole(-3, 3)

    def whole(self, low: int, high: int, *shape: int) -> Values:
        """Draw integers.

        Parameters
        ----------
        low, high : int
            The bounds, both inclusive.
        *shape : int
            The dimensions of the result. With none, the result is a scalar.

        Returns
        -------
        int or ndarray of shape `shape`
        """
        return self.rng.integers(low, high + 1, shape) if shape else int(self.rng.integers(low, high + 1))

    def numbers(self, *shape: int) -> Values:
        """Draw floats on the case's scale, either mixed in sign or mostly of one sign.

        Parameters
        ----------
        *shape : int
            The dimensions of the result. With none, the result is a scalar.

        Returns
        -------
        float or ndarray of shape `shape`
        """
        values = self.whole(-3, 3, *shape) if self.is_round else self.whole(-300, 300, *shape) / 100
        return (values + 2 * self.whole(-1, 1)) * self.scale

    def positive(self, *shape: int) -> Values:
        """Draw floats above 0, on the case's scale.

        Parameters
        ----------
        *shape : int
            The dimensions of the result. With none, the result is a scalar.

        Returns
        -------
        float or ndarray of shape `shape`
        """
        return (self.whole(1, 6, *shape) / 2 if self.is_round else self.whole(20, 300, *shape) / 100) * self.scale

    def share(self, *shape: int) -> Values:
        """Draw floats from 0 to 1, both inclusive.

        Parameters
        ----------
        *shape : int
            The dimensions of the result. With none, the result is a scalar.

        Returns
        -------
        float or ndarray of shape `shape`
        """
        return self.whole(0, 4, *shape) / 4 if self.is_round else self.whole(0, 100, *shape) / 100
