"""The numbers behind the figures of a fitted curve."""

from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import MAX_POINTS, drawn_rows

_GRID = 400
_CROWDED = 0.04


@dataclass(frozen=True, eq=False)
class Scatter:
    """The rows to draw against one predictor, and the values of it at which to draw a curve."""

    x: Array
    y: Array
    along: Array
    """Evenly spaced on the axis, and as close as the data lie."""
    logarithmic: bool
    """Whether half the values would crowd at 0 on an even axis, as a series of dilutions does."""


def scatter(x: Array, y: Array) -> Scatter:
    levels, rows = np.unique(x), drawn_rows(len(x))
    close = np.quantile(levels, np.linspace(0, 1, min(len(levels), MAX_POINTS)))
    if logarithmic := bool(levels[0] >= 0 and np.median(levels) < _CROWDED * levels[-1]):
        even = np.geomspace(levels[levels > 0][0], levels[-1], _GRID)
    else:
        even = np.linspace(levels[0], levels[-1], _GRID)
    return Scatter(x[rows], y[rows], np.union1d(even, close), logarithmic)


@dataclass(frozen=True, eq=False)
class ResidualPoints:
    """The rows to draw, from the lowest residual to the highest."""

    observed: Array
    fitted: Array
    residuals: Array
    """Times the square root of the weight."""
    quantiles: Array
    """Of the standard normal distribution."""


def residual_points(sample: Sample, fitted: Array) -> ResidualPoints:
    from scipy.special import ndtri

    residuals, rows = (sample.y - fitted) * np.sqrt(sample.weights), drawn_rows(len(fitted))
    rows = rows[np.argsort(residuals[rows])]
    counts = sample.counts[rows]
    quantiles = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
    return ResidualPoints(sample.y[rows], fitted[rows], residuals[rows], quantiles)
