"""The level at which tests are judged, and the stars that show it."""

import math
from collections.abc import Sequence

SIGNIFICANCE = 0.05

STAR_LEVELS = (0.05, 0.01)
"""A p earns a star for each of these that it is below, unless a report is given other levels."""

_ROUNDING = 1e-8
"""A fit keeps ten digits, and no table shows more than that."""


def mark(p_value: float, levels: Sequence[float] = STAR_LEVELS) -> str:
    return "".join("*" for level in levels if p_value < level)


def is_same_estimate(first: float, second: float, spread: float) -> bool:
    """Whether two estimates differ only by rounding, beside their own size or their `spread`."""
    return math.isclose(first, second, rel_tol=_ROUNDING, abs_tol=_ROUNDING * spread)


def ratio(top: float, bottom: float) -> float:
    """top/bottom, or NaN where the bottom is 0."""
    return top / bottom if bottom else math.nan
