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
from ridgelab.numerics.dd import Array, Mask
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
    """It holds no model, so it can be sent to a cluster. The intercept's coordinate, if any, is first."""

    spectrum: Spectrum
    slopes: Array
    mean_remainders: Array
    """What rounding the means of [X, y] lost, which shows where the origin is far off."""

    @staticmethod
    def of(model: Model) -> "Basis":
        remainders = model.summary.mean.lo if model.intercept else np.zeros(len(model.names) + 1)
        return Basis(model.independent, Estimate.ridge(model.independent, 0.0).slopes, remainders)

    @property
    def intercept(self) -> bool:
        return self.spectrum.scaling.intercept

    @property
    def size(self) -> int:
        return self.spectrum.rank + self.intercept

    @property
    def in_fit(self) -> Mask:
        return self.spectrum.scaling.inverse_lengths > 0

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
        slopes = self.whitener * (scaling.inverse_lengths * scaling.response_length)[:, None]
        return np.vstack([constant * scaling.response_length, slopes])

    @property
    def least_remainder(self) -> float:
        """The 1 − h below which the fit is taken to pass through a row, whatever its response."""
        values = self.spectrum.values
        return max(ALONE, 1e-15 * np.sqrt(values[0] / values[-1])) if len(values) else ALONE

    def hypothesis(self, columns: Sequence[int]) -> Array:
        """That the coefficients of these columns are 0. Those that least squares leaves out do not count."""
        return orthonormal(self.whitener[[column for column in columns if self.in_fit[column]]].T)

    def place(self, rows: Rows) -> "Placed":
        scaling, remainders = self.spectrum.scaling, self.mean_remainders
        centred = np.subtract(rows.x, scaling.means, dtype=np.float64)
        centred -= remainders[:-1] if rows.x_low is None else remainders[:-1] - rows.x_low
        residuals = rows.y - scaling.response_mean - remainders[-1] - centred @ self.slopes
        centred *= scaling.inverse_lengths
        design = centred @ self.whitener
        design[:, : self.intercept] = scaling.total_weight**-0.5
        exact = not self.spectrum.residual_share
        return Placed(centred, design, np.zeros(len(rows)) if exact else residuals / scaling.response_length)


class Placed(NamedTuple):
    """A block of rows, not yet weighted."""

    standardized: Array
    design: Array
    residuals: Array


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
    def shift(self) -> Array:
        """Its estimate of θ, less that of least squares."""

    @property
    def absorbed(self) -> Array:
        """The directions of θ that it cannot tell from its own drift, seasons or periods."""

    def outcomes(self, hypotheses: Sequence[Array], coordinates: Array) -> list[Outcome]:
        """The test of each hypothesis. None is empty, and all are orthogonal to `absorbed`."""


def orthonormal(columns: Array) -> Array:
    """A basis for the span of independent columns."""
    return np.linalg.qr(columns)[0]


def orthogonal_part(contrasts: Array, directions: Array) -> Array:
    """The combinations of orthonormal `contrasts` that are orthogonal to every one of the `directions`."""
    if not directions.size or not contrasts.size:
        return contrasts
    _, cosines, rotation = np.linalg.svd(np.linalg.qr(directions.T @ contrasts, mode="r"))
    return contrasts @ rotation[np.count_nonzero(cosines > ORTHOGONAL) :].T


def whitening(products: Array, largest: float) -> tuple[Array, Array]:
    """W such that W′·products·W = I, and the null space that it leaves out."""
    values, vectors = np.linalg.eigh(products)
    kept = values > NEGLIGIBLE * largest
    return vectors[:, kept] / np.sqrt(values[kept]), vectors[:, ~kept]
