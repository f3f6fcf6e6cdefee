"""The level at which tests are judged, and the stars that show it."""

import math

SIGNIFICANCE = 0.05


def mark(p_value: float) -> str:
    return "**" if p_value < 0.01 else "*" if p_value < SIGNIFICANCE else ""


def ratio(top: float, bottom: float) -> float:
    """top/bottom, or NaN where the bottom is 0."""
    return top / bottom if bottom else math.nan
