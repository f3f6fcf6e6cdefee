"""The summary of the rows: counts, means and centred cross-products. It adds across blocks and machines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ridgelab.numerics.dd import DD, Array, Mask, by_strips, cross, power_of_two, tiles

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
    absorbed: int = 0
    """The degrees of freedom that absorbed effects have taken from the rows, besides the constant's."""
    absorbed_squares: float = 0.0
    """What they have taken from the response's sum of squares."""

    def __add__(self, other: "Summary") -> "Summary":
        total_weight = self.total_weight + other.total_weight
        gap = other.mean - self.mean
        step = gap * (other.total_weight / total_weight)
        weighted = gap * self.total_weight
        scatter = by_strips(
            lambda rows: self.scatter[rows] + other.scatter[rows] + weighted[rows, None] * step[None, :],
            self.scatter.hi.shape,
        )
        return Summary(
            self.rows + other.rows,
            self.count + other.count,
            total_weight,
            self.mean + step,
            scatter,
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
            scatter=DD(*(part[kept].take(kept, axis=1) for part in (self.scatter.hi, self.scatter.lo))),
            error=self.error[kept],
            rounding=self.rounding[kept],
        )

    def without(self, columns: Mask) -> "Summary":
        """With these columns taken as constant."""
        if not columns.any():
            return self
        varies = np.where(columns, 0.0, 1.0)
        return replace(self, scatter=self.scatter * np.outer(varies, varies), error=self.error * varies)

    def about_zero(self) -> "Summary":
        """The summary for a model with no intercept: cross-products about zero."""
        sums = self.mean * self.total_weight
        scatter = by_strips(
            lambda rows: self.scatter[rows] + sums[rows, None] * self.mean[None, :], self.scatter.hi.shape
        )
        return replace(self, mean=DD.zeros(len(self.error)), scatter=scatter)

    @property
    def lengths(self) -> Array:
        """The length of each centred column, √Σw(x − x̄)²."""
        return np.sqrt(np.maximum(self.scatter.hi.diagonal(), 0.0))

    @property
    def deviations(self) -> Array:
        """The SD of each column, with the total weight as its divisor."""
        deviations: Array = self.lengths / np.sqrt(self.total_weight.hi)
        return deviations

    @property
    def noise(self) -> Array:
        """The length that rounding the stored values could account for, in each column."""
        return rounding_noise(self.lengths, self.mean.hi, float(self.total_weight.hi), self.rounding)

    @property
    def varying(self) -> Mask:
        """Which columns vary by more than their rounding."""
        return self.lengths > self.noise

    @property
    def inverse_lengths(self) -> Array:
        """1/`lengths`, or 0 for a column that does not vary."""
        return reciprocal(self.lengths, self.varying)

    def correlations(self) -> Array:
        """The correlation matrix, with zeros in the row and column of a constant."""
        inverse = self.inverse_lengths
        scaled = self.scatter.hi * inverse[:, None]
        scaled *= inverse
        return scaled

    def times(self, combinations: Array) -> DD:
        """`scatter` times these columns, in double-doubles."""
        # Powers of two even out the units, without rounding, for a product whose error is normwise.
        units = power_of_two(self.lengths)[:, None]
        scaled, products = DD.of(combinations * units), DD.zeros(combinations.shape)
        for part in tiles(len(units)):
            scatter = self.scatter[:, part]
            products[part] = cross(DD(scatter.hi / units, scatter.lo / units), scaled)
        return products

    def mean_times(self, combinations: Array) -> Array:
        """The mean of each of these combinations of the columns, rounded once."""
        units = power_of_two(self.mean.hi) * (self.mean.hi != 0)
        return cross((self.mean * reciprocal(units))[:, None], DD.of(combinations * units[:, None]))[0].hi

    def tolerates(self, error: float) -> bool:
        """Whether this relative error in the cross-products would leave ten digits in any fit.

        An error ε moves the residual sum of squares and the standard errors by about ε/λ, where λ is
        the least eigenvalue of the correlations of [X, y]. The coefficients move by ε/λ of the
        predictors alone, which counts for more where they are all small. Subsets of the terms and
        shrunken fits are no worse conditioned.
        """
        size = int(self.varying.sum())
        needed = error / _TOLERANCE
        if not self._eigenvalues_exceed(size, needed):
            return False
        if size < 2:
            return True
        largest = self._largest_coefficient
        return largest >= 0.1 or (largest > 0 and self._eigenvalues_exceed(size - 1, 0.1 * needed / largest))

    def _varying_correlations(self) -> Array:
        varying, joint = self.varying, self.correlations()
        return joint if varying.all() else joint[np.ix_(varying, varying)]

    @cached_property
    def _largest_coefficient(self) -> float:
        joint = self._varying_correlations()
        return float(np.abs(np.linalg.solve(joint[:-1, :-1], joint[:-1, -1])).max())

    @cached_property
    def _answers(self) -> dict[tuple[int, float], bool]:
        return {}

    def _eigenvalues_exceed(self, size: int, bound: float) -> bool:
        """For the first `size` columns that vary. Cholesky's factorization tells at a tenth of their cost."""
        bound = max(bound, 1e-14 * size)
        for (known_size, known_bound), exceeded in list(self._answers.items()):
            if exceeded and size <= known_size and bound <= known_bound:
                return True
            if not exceeded and size >= known_size and bound >= known_bound:
                return False
        shifted = self._varying_correlations()[:size, :size]
        shifted[np.diag_indices(size)] -= bound
        try:
            np.linalg.cholesky(shifted.T)
            self._answers[size, bound] = True
        except np.linalg.LinAlgError:
            self._answers[size, bound] = False
        return self._answers[size, bound]

    def relative_error(self) -> float:
        """The likely arithmetic error in a correlation."""
        return float((self.error * self.inverse_lengths**2).max())


def rounding_noise(lengths: Array, means: Array, total_weight: float, rounding: Array) -> Array:
    """How long a centred column could be from rounding alone, which acts on the uncentred values."""
    noise: Array = _ROUNDINGS * rounding * np.hypot(lengths, np.sqrt(total_weight) * means)
    return noise


def whole_if_exact(count: float) -> float:
    """A count as an int, unless fractional frequencies have made it a fraction."""
    return int(count) if count == int(count) else float(count)


def reciprocal(values: Array, where: Mask | None = None) -> Array:
    """1/values where `where` holds, or by default where they are positive, and 0 elsewhere."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values > 0 if where is None else where)
