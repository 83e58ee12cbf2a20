"""An exponential whose last digit is the same on every machine.

Operating systems round `math.exp` differently. Temperature learning magnifies that difference until
the same seed gives another run, so the learners use this one, which needs only basic arithmetic.
"""

import math

import numpy as np

from rlsupport._compiler.decorators import compiled

LN2 = 0.6931471805599453
TAYLOR = tuple(1 / math.factorial(n) for n in range(12))


@compiled
def exp(x: float) -> float:
    """e ** x for x up to 700, to about 14 digits, as 2 ** -halvings * e ** r with r small."""
    halvings = math.floor(0.5 - max(x, -700.0) * (1 / LN2))
    r = x + halvings * LN2
    even, odd = TAYLOR[10], TAYLOR[11]
    for n in range(8, -1, -2):  # the even and odd terms of the series, side by side
        even, odd = TAYLOR[n] + r * r * even, TAYLOR[n + 1] + r * r * odd
    power_of_two = np.int64((1023 - halvings) << 52).view(np.float64)
    return (even + r * odd) * float(power_of_two) if x > -700 else 0.0
