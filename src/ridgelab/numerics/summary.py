"""The summary of the rows: counts, means and centred cross-products. It adds across blocks and machines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.numerics.dd import DD, Array, Mask

# A value may have been rounded a few times on its way into the file, as a sum of other columns is.
_ROUNDINGS = 4.0

# Ten digits are promised, and the error bounds below are estimates.
_TOLERANCE = 2e-11


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the columns [X, y]; the response is last."""

    rows: int
    count: float
    """The number of observations: `rows`, or the sum of the frequencies."""
    total_weight: DD
    """The sum of the weights over the observations."""
    mean: DD
    scatter: DD
    """The weighted sums of squares and products about the means."""
    error: Array
    """The likely arithmetic error in each sum of squares."""
    rounding: Array
    """The relative rounding of each column's stored values."""
    log_weights: float = 0.0
    """The sum of the logarithms of the weights, for the likelihood."""

    def __add__(self, other: "Summary") -> "Summary":
        total_weight = self.total_weight + other.total_weight
        gap = other.mean - self.mean
        step = gap * (other.total_weight / total_weight)
        return Summary(
            self.rows + other.rows,
            self.count + other.count,
            total_weight,
            self.mean + step,
            self.scatter + other.scatter + (gap * self.total_weight)[:, None] * step[None, :],
            self.error + other.error,
            self.rounding,
            self.log_weights + other.log_weights,
        )

    def with_terms(self, indices: Sequence[int]) -> "Summary":
        """The summary of these predictors and the response, on the same rows."""
        kept = np.array([*indices, -1])
        return replace(
            self,
            mean=self.mean[kept],
            scatter=self.scatter[np.ix_(kept, kept)],
            error=self.error[kept],
            rounding=self.rounding[kept],
        )

    def about_zero(self) -> "Summary":
        """The summary for a model with no intercept: cross-products about zero."""
        scatter = self.scatter + (self.mean * self.total_weight)[:, None] * self.mean[None, :]
        return replace(self, mean=DD.zeros(len(self.error)), scatter=scatter)

    @property
    def lengths(self) -> Array:
        """The length of each centred column, √Σw(x − x̄)²."""
        return np.sqrt(np.maximum(self.scatter.hi.diagonal(), 0.0))

    @property
    def noise(self) -> Array:
        """The length that rounding the stored values could account for, in each column."""
        return rounding_noise(self.lengths, self.mean.hi, float(self.total_weight.hi), self.rounding)

    @property
    def varying(self) -> Mask:
        """Which columns vary by more than their rounding."""
        return self.lengths > self.noise

    def correlations(self) -> Array:
        """The correlation matrix, with zeros in the row and column of a constant."""
        inverse = reciprocal(self.lengths, self.varying)
        return self.scatter.hi * inverse[:, None] * inverse

    def tolerates(self, error: float) -> bool:
        """Whether this relative error in the cross-products would leave ten digits in any fit.

        An error ε moves the residual sum of squares and the standard errors by about ε/λ, where λ is
        the least eigenvalue of the correlations of [X, y]. The coefficients move by ε/λ of the
        predictors alone, which counts for more where they are all small. Subsets of the terms and
        shrunken fits are no worse conditioned.
        """
        varying = self.varying
        joint = self.correlations()[np.ix_(varying, varying)]
        needed = error / _TOLERANCE
        if not _eigenvalues_exceed(joint, needed):
            return False
        if len(joint) < 2:
            return True
        largest = np.abs(np.linalg.solve(joint[:-1, :-1], joint[:-1, -1])).max()
        return largest >= 0.1 or (
            largest > 0 and _eigenvalues_exceed(joint[:-1, :-1], 0.1 * needed / largest)
        )

    def relative_error(self) -> float:
        """The likely arithmetic error in a correlation."""
        return float((self.error * reciprocal(self.lengths, self.varying) ** 2).max())


def rounding_noise(lengths: Array, means: Array, total_weight: float, rounding: Array) -> Array:
    """How long a centred column could be from rounding alone, which acts on the uncentred values."""
    return _ROUNDINGS * rounding * np.hypot(lengths, np.sqrt(total_weight) * means)


def whole_if_exact(count: float) -> float:
    """A count as an int, unless fractional frequencies have made it a fraction."""
    return int(count) if count == int(count) else float(count)


def reciprocal(values: Array, where: Mask) -> Array:
    """1/values where `where` holds, and 0 elsewhere."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=where)


def _eigenvalues_exceed(correlations: Array, bound: float) -> bool:
    """Cholesky's factorization answers this at a tenth of the cost of the eigenvalues."""
    resolvable = max(bound, 1e-14 * len(correlations))
    try:
        np.linalg.cholesky(correlations - resolvable * np.eye(len(correlations)))
    except np.linalg.LinAlgError:
        return False
    return True
