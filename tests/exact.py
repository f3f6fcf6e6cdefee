"""Least squares and ridge in exact integer and 120-digit arithmetic, sharing no code with ridgelab."""

from dataclasses import dataclass

import mpmath
import numpy as np


@dataclass
class ExactFit:
    standardized: np.ndarray
    estimates: np.ndarray
    std_errors: np.ndarray
    rss: float


def _integers(values):
    """A column of doubles as Python integers, and the power of two that they were multiplied by."""
    ratios = [value.as_integer_ratio() for value in np.asarray(values, float).tolist()]
    scale = max(below for _, below in ratios)
    return np.array([above * (scale // below) for above, below in ratios], dtype=object), scale


class Exact:
    """The exact cross-products of some doubles."""

    def __init__(self, x, y, weights=None):
        self.n, self.p = x.shape
        columns, scales = zip(*map(_integers, [*x.T, y]), strict=True)
        mass, mass_scale = _integers(np.ones(self.n) if weights is None else weights)
        total, sums = mass.sum(), [mass.dot(values) for values in columns]
        with mpmath.workdps(120):
            self.mass = mpmath.mpf(total) / mass_scale
            self.means = [mpmath.mpf(s) / (total * scale) for s, scale in zip(sums, scales, strict=True)]
            self.scatter = mpmath.zeros(self.p + 1)
            for i in range(self.p + 1):
                weighted = columns[i] * mass
                for j in range(i + 1):
                    centred = total * weighted.dot(columns[j]) - sums[i] * sums[j]
                    value = mpmath.mpf(centred) / (total * mass_scale * scales[i] * scales[j])
                    self.scatter[i, j] = self.scatter[j, i] = value

    def fit(self, k=0.0):
        p = self.p
        with mpmath.workdps(120):
            xx, xy, yy = self.scatter[:p, :p], self.scatter[:p, p], self.scatter[p, p]
            inverse = (xx + mpmath.mpf(k) * mpmath.diag([xx[j, j] for j in range(p)])) ** -1
            slopes, means = inverse * xy, mpmath.matrix(self.means[:p])
            rss = yy - 2 * (slopes.T * xy)[0] + (slopes.T * xx * slopes)[0]
            covariance = inverse * xx * inverse if k else inverse
            variances = [
                1 / self.mass + (means.T * covariance * means)[0],
                *(covariance[j, j] for j in range(p)),
            ]
            return ExactFit(
                np.array([float(slopes[j] * mpmath.sqrt(xx[j, j] / yy)) for j in range(p)]),
                np.array([float(self.means[p] - (means.T * slopes)[0]), *map(float, slopes)]),
                np.array([float(mpmath.sqrt(rss / (self.n - p - 1) * v)) for v in variances]),
                float(rss),
            )


def worst_error(fit, exact):
    """The largest relative error in the standardized coefficients, the standard errors and the RSS."""
    standardized = np.array([term.standardized for term in fit.terms[1:]])
    errors = np.array([term.std_error for term in fit.terms])
    return max(
        np.abs(standardized - exact.standardized).max() / np.abs(exact.standardized).max(),
        np.abs(errors / exact.std_errors - 1).max(),
        abs(fit.summary.rss / exact.rss - 1),
    )
