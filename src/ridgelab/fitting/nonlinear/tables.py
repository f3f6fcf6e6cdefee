"""The tables of a fitted curve. Inference is Wald's: it takes the model as linear near the estimates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.diagnostics.collinearity import Dimension
from ridgelab.fitting.nonlinear.minimum import Minimum
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.numerics.dd import Array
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
