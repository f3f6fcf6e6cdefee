"""Least squares in the basis that makes the weighted design orthonormal, where every test is computed.

The coordinates θ of the fit in that basis have equal variances and no correlation under the classical
assumptions, however collinear the terms and however far their origin. A hypothesis is a set of orthonormal
contrasts C, and says that C′θ = 0. The response is scaled to length 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ridgelab.model import Model
from ridgelab.model.linearized import linearized
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import TMixture
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.leave_one_out import ALONE
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum

MIN_DF = 2
"""The fewest residual degrees of freedom on which a verdict is given."""

NEGLIGIBLE = 1e-13
"""A sum of squares below this share of the largest beside it is rounding."""

ORTHOGONAL = 1e-6
"""A contrast is orthogonal to a direction if their cosine is below this."""


@dataclass(frozen=True, eq=False)
class Basis:
    """What takes a row of the design to the basis. The intercept's coordinate, if any, is first."""

    spectrum: Spectrum
    slopes: Array
    mean_remainders: Array
    """What rounding the means of [X, y] lost, which shows where the origin is far off."""
    exact: bool
    """Whether the residuals are nothing but rounding."""

    @staticmethod
    def of(model: Model) -> "Basis":
        """Of least squares. There is one for each model, so sums that share a pass place each row once."""
        model = linearized(model)
        return model.remembered(Basis, lambda: Basis.about(model, Estimate.ridge(model.independent, 0.0)))

    @staticmethod
    def about(model: Model, estimate: Estimate) -> "Basis":
        """With the residuals of any estimate, on its own spectrum."""
        centred = model.intercept and not model.wide
        remainders = model.summary.mean.lo if centred else np.zeros(len(model.names) + 1)
        return Basis(estimate.spectrum, estimate.slopes, remainders, not estimate.residual_share)

    @property
    def intercept(self) -> bool:
        return self.spectrum.scaling.intercept

    @property
    def size(self) -> int:
        return self.spectrum.rank + self.intercept

    @property
    def in_fit(self) -> Mask:
        return self.spectrum.scaling.in_fit

    @cached_property
    def whitener(self) -> Array:
        """From the standardized terms to the basis. A row is also that term's coefficient, as a contrast."""
        whitener = self.spectrum.vectors / np.sqrt(self.spectrum.values)
        return np.pad(whitener, ((0, 0), (int(self.intercept), 0)))

    @cached_property
    def coordinates(self) -> Array:
        """θ, with 0 for the intercept's, which no hypothesis about the slopes involves."""
        return np.pad(self.spectrum.coordinates * np.sqrt(self.spectrum.values), (int(self.intercept), 0))

    @cached_property
    def to_coefficients(self) -> Array:
        """From a change in θ to the change in the intercept and in each slope, in the original units."""
        spectrum, scaling = self.spectrum, self.spectrum.scaling
        constant = np.zeros(self.size)
        if self.intercept:
            at_means = spectrum.mean_coordinates / np.sqrt(spectrum.values)
            constant = np.append(scaling.total_weight**-0.5, -at_means)
        slopes = self.whitener * scaling.slope_units[:, None]
        return np.vstack([constant * scaling.response_length, slopes])

    @property
    def least_remainder(self) -> float:
        """The 1 − h below which the fit is taken to pass through a row, whatever its response."""
        values = self.spectrum.values
        return max(ALONE, 1e-15 * np.sqrt(values[0] / values[-1])) if len(values) else ALONE

    def hypothesis(self, columns: Sequence[int]) -> Array:
        """That the coefficients of these columns are 0. Those that least squares leaves out do not count."""
        return orthonormal(self.whitener[[column for column in columns if self.in_fit[column]]].T)

    @cached_property
    def from_centred(self) -> Array:
        """From the centred terms and a constant to the basis."""
        scaling = self.spectrum.scaling
        terms = self.whitener * scaling.inverse_lengths[:, None]
        constant = -self.mean_remainders[:-1] @ terms
        constant[: self.intercept] = scaling.total_weight**-0.5
        return np.vstack([terms, constant])

    def centred(self, rows: Rows) -> tuple[Array, Array]:
        """The centred terms and a constant, and the residuals in the response's own units."""
        scaling, remainders = self.spectrum.scaling, self.mean_remainders
        # Everything after this runs down the columns, so each column is kept together.
        with_constant = np.empty((len(rows), len(self.slopes) + 1), order="F")
        centred = np.subtract(rows.x, scaling.means, out=with_constant[:, :-1], dtype=np.float64)
        with_constant[:, -1] = 1.0
        if rows.x_low is not None:
            centred += rows.x_low
        offset = remainders[-1] - remainders[:-1] @ self.slopes
        errors = rows.y - scaling.response_mean - offset - centred @ self.slopes
        return with_constant, np.zeros(len(rows)) if self.exact else errors

    def place(self, rows: Rows) -> "InBasis":
        centred, errors = self.centred(rows)
        design = (self.from_centred.T @ centred.T).T
        leverages = np.einsum("ij,ij->i", design, design)
        return InBasis(
            centred[:, :-1], design, errors, errors / self.spectrum.scaling.response_length, leverages
        )


class InBasis(NamedTuple):
    """A block of rows, not yet weighted."""

    centred: Array
    design: Array
    errors: Array
    """The residuals in the response's own units."""
    residuals: Array
    """Likewise for a response of length 1."""
    leverages: Array
    """For a weight of 1."""


class Outcome(NamedTuple):
    """NaN where the hypothesis cannot be tested."""

    p_value: float = np.nan
    df: float = np.nan
    """Of the denominator."""
    f: float = np.nan
    """NaN too for a mixture of tests, which has no one statistic."""
    size: int = 0
    """How many contrasts were tested."""


class Test(Protocol):
    """A refit of the model, with its own errors."""

    @property
    def absorbed(self) -> Array:
        """The directions of θ that it cannot tell from its own drift, seasons or periods."""

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        """The test of each hypothesis. None is empty, and all are orthogonal to `absorbed`."""

    def distributions(self, contrasts: Array) -> TMixture:
        """What it makes of each column c, of length 1: the distribution of c′θ, less least squares' c′θ.

        The spread is NaN where no residual shows the error.
        """


def orthonormal(columns: Array) -> Array:
    """A basis for the span of independent columns."""
    return np.linalg.qr(columns)[0]


def orthogonal_part(contrasts: Array, directions: Array) -> Array:
    """The combinations of orthonormal `contrasts` that are orthogonal to every one of the `directions`."""
    if not directions.size or not contrasts.size:
        return contrasts
    _, cosines, rotation = np.linalg.svd(np.linalg.qr(directions.T @ contrasts, mode="r"))
    part: Array = contrasts @ rotation[np.count_nonzero(cosines > ORTHOGONAL) :].T
    return part


def are_orthogonal(contrasts: Array, directions: Array) -> Mask:
    """Whether each of the `contrasts`, of length 1, is orthogonal to every one of the `directions`."""
    orthogonal: Mask = np.linalg.norm(directions.T @ contrasts, axis=0) <= ORTHOGONAL
    return orthogonal


def whitening(products: Array, largest: float) -> tuple[Array, Array]:
    """W such that W′·products·W = I, and the null space that it leaves out."""
    values, vectors = np.linalg.eigh(products)
    kept = values > NEGLIGIBLE * largest
    return vectors[:, kept] / np.sqrt(values[kept]), vectors[:, ~kept]
