"""The level at which tests are judged, and the stars that show it."""

import math

SIGNIFICANCE = 0.05

_ROUNDING = 1e-8
"""A fit keeps ten digits, and no table shows more than that."""


def mark(p_value: float) -> str:
    return "**" if p_value < 0.01 else "*" if p_value < SIGNIFICANCE else ""


def is_same_estimate(first: float, second: float, spread: float) -> bool:
    """Whether two estimates differ only by rounding, beside their own size or their `spread`."""
    return math.isclose(first, second, rel_tol=_ROUNDING, abs_tol=_ROUNDING * spread)


def ratio(top: float, bottom: float) -> float:
    """top/bottom, or NaN where the bottom is 0."""
    return top / bottom if bottom else math.nan
