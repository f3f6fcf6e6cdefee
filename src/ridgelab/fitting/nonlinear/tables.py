"""The tables of a fitted curve, and the numbers behind its figures.

Inference is Wald's: it takes the model as linear near the estimates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.diagnostics.collinearity import Dimension
from ridgelab.fitting.nonlinear.minimum import Minimum
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import MAX_POINTS, drawn_rows
from ridgelab.numerics.significance import ratio


@dataclass(frozen=True)
class Parameter:
    """A row of the table of parameters, with the keys of a linear fit's. NaN marks what does not apply."""

    term: str
    estimate: float
    standardized: float = np.nan
    std_error: float = np.nan
    statistic: float = np.nan
    p_value: float = np.nan
    conf_low: float = np.nan
    conf_high: float = np.nan
    vif: float = np.nan
    """Of the parameter's column in the Jacobian, which is not centred."""
    fixed: bool = False


@dataclass(frozen=True)
class CurveGoodness:
    n: float
    r_squared: float
    """1 − RSS over the sum of squares about the mean. It is negative for a fit worse than the mean."""
    adj_r_squared: float
    sigma: float
    rss: float
    df_residual: float


def goodness(sample: Sample, rss: float, parameters: int) -> CurveGoodness:
    df, unexplained = sample.n - parameters, ratio(rss, sample.total)
    adjusted = 1 - unexplained * (sample.n - 1) / df
    return CurveGoodness(sample.n, 1 - unexplained, adjusted, float(np.sqrt(rss / df)), rss, df)


def correlations(minimum: Minimum) -> Array:
    rows = minimum.directions / minimum.singular_values
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return np.clip(rows @ rows.T, -1, 1)


def dimensions(minimum: Minimum, names: Sequence[str]) -> tuple[Dimension, ...]:
    values = minimum.singular_values
    variances = (minimum.directions / values).T ** 2
    return tuple(
        Dimension(float(value**2), float(values[0] / value), dict(zip(names, shares.tolist(), strict=True)))
        for value, shares in zip(values, variances / variances.sum(axis=0), strict=True)
    )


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
