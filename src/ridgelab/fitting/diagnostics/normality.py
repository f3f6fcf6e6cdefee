"""Tests of normality: Jarque–Bera from sums of powers, and Shapiro–Wilk by Royston's approximations."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper

MAX_SHAPIRO_WILK = 5_000
"""With more observations than this, there is no Shapiro–Wilk test, and Jarque–Bera judges normality."""

# Corrections to the last two weights, as polynomials in 1/√n.
_END_WEIGHTS = (
    (0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


@dataclass(frozen=True)
class JarqueBera:
    statistic: float = np.nan
    p_value: float = np.nan
    skewness: float = np.nan
    excess_kurtosis: float = np.nan


@dataclass(frozen=True)
class ShapiroWilk:
    statistic: float = np.nan
    p_value: float = np.nan


def power_sums(values: Array, counts: Array) -> Array:
    """The sums of the powers 0 to 4. They add across blocks."""
    squares = values * values
    return np.array(
        [counts.sum(), *(counts @ power for power in (values, squares, squares * values, squares**2))]
    )


def jarque_bera(sums: Array) -> JarqueBera:
    """n·(S²/6 + K²/24) against χ² on 2 degrees of freedom, for the skewness S and excess kurtosis K."""
    mean, second, third, fourth = sums[1:] / sums[0]
    variance = second - mean**2
    if variance < 1e-6 * second:  # With no intercept the residuals can be all but constant.
        return JarqueBera()
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    excess = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2 - 3
    statistic = sums[0] * (skewness**2 / 6 + excess**2 / 24)
    return JarqueBera(float(statistic), chi2_upper(statistic, 2), float(skewness), float(excess))


def shapiro_wilk(values: Array) -> ShapiroWilk:
    """W is the squared correlation of the sorted values with weights close to the normal scores."""
    n, centred = len(values), np.sort(values) - values.mean()
    if n < 4 or centred @ centred < 1e-20 * (values @ values):
        return ShapiroWilk()
    statistic = min(float((_weights(n) @ centred) ** 2 / (centred @ centred)), 1 - 1e-16)
    normalized = np.log1p(-statistic)
    if n <= 11:
        normalized = -np.log(max(0.459 * n - 2.273 - normalized, 1e-99))
        mean = polyval(n, (0.5440, -0.39978, 0.025054, -0.0006714))
        log_spread = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(np.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_spread = polyval(np.log(n), (-0.4803, -0.082676, 0.0030302))
    return ShapiroWilk(statistic, float(special.ndtr((mean - normalized) / np.exp(log_spread))))


def normal_plot(values: Array, counts: Array) -> tuple[Array, float, float]:
    """The normal score of each value that is not NaN, and the values' mean and standard deviation."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    copies = np.maximum(counts[order], 1)
    scores = np.full(len(values), np.nan)
    scores[order] = _normal_scores(np.cumsum(copies) - (copies - 1) / 2, copies.sum())
    mean = np.average(values[order], weights=copies)
    return scores, float(mean), float(np.sqrt(np.average((values[order] - mean) ** 2, weights=copies)))


def _normal_scores(ranks: Array, n: float) -> Array:
    """Blom's approximation to the expected normal order statistics."""
    scores: Array = special.ndtri((ranks - 0.375) / (n + 0.25))
    return scores


def _weights(n: int) -> Array:
    scores = _normal_scores(np.arange(1.0, n + 1), n)
    corrections = [polyval(n**-0.5, series) for series in _END_WEIGHTS[: 1 if n <= 5 else 2]]
    ends = scores[::-1][: len(corrections)] / np.linalg.norm(scores) + corrections
    middle = scores[len(ends) : -len(ends)]
    return np.concatenate([-ends, middle * np.sqrt((1 - 2 * ends @ ends) / (middle @ middle)), ends[::-1]])
