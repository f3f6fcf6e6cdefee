"""Which rows a figure draws, when there are too many to draw them all."""

import numpy as np
from numpy.typing import NDArray

MAX_POINTS = 5000
"""The points in a plot of the rows. Of more, a random sample is drawn."""


def drawn_rows(rows: int) -> NDArray[np.intp]:
    """Every position below `rows`, or `MAX_POINTS` of them drawn at random, in order."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, MAX_POINTS), replace=False))
