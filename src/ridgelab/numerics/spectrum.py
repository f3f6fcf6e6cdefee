"""The spectrum of the predictors' correlations. Every estimator is a choice of coordinates on it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.numerics.dd import Array, Mask, Reals
from ridgelab.numerics.elimination import Relation
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import reciprocal


@dataclass(frozen=True, eq=False)
class Scaling:
    """What takes the data to the correlation scale, where every column has mean 0 and length 1."""

    count: float
    total_weight: float
    intercept: bool
    means: Array
    inverse_lengths: Array
    """1/√Σw(x − x̄)², or 0 for a column that takes no part."""
    response_mean: float
    response_length: float
    log_weights: float
    absorbed: int = 0
    """The degrees of freedom that absorbed effects have taken, besides the constant's."""
    absorbed_squares: float = 0.0
    """What they have taken from the response's sum of squares."""

    @property
    def free_count(self) -> float:
        """n less the absorbed effects. The rows within them are worth so many observations."""
        return self.count - self.absorbed

    @property
    def in_fit(self) -> Mask:
        """Which terms take part."""
        return self.inverse_lengths > 0

    @property
    def lengths(self) -> Array:
        """√Σw(x − x̄)², or 0 for a column that takes no part."""
        return reciprocal(self.inverse_lengths)

    @property
    def slope_units(self) -> Array:
        """The slope, in the original units, of a standardized coefficient of 1."""
        return self.inverse_lengths * self.response_length

    def standardize(self, x: Reals) -> Array:
        centred: Array = np.subtract(x, self.means, dtype=np.float64)
        centred *= self.inverse_lengths
        return centred


@dataclass(frozen=True, eq=False)
class ExactSolution:
    """The least-squares solution in the original units, each number rounded once from higher precision."""

    slopes: Array
    intercept: float


@dataclass(frozen=True, eq=False)
class Spectrum(ABC):
    """R = V diag(λ) V′ without its null space, and least squares in that basis. The total SS is 1."""

    scaling: Scaling
    values: Array
    """λ, positive and largest first."""
    coordinates: Array
    """α = V′β, for the standardized least-squares coefficients β."""
    residual_share: float
    """1 − R² of least squares."""
    solution: ExactSolution | None
    """Present where it is unique and has been refined."""
    relations: tuple[Relation, ...]
    """The exact dependences, in the original units."""

    @property
    def rank(self) -> int:
        return len(self.values)

    @property
    def df_residual(self) -> float:
        """ν = n − rank − 1, or n − rank with no intercept, less any absorbed effects."""
        return max(self.scaling.free_count - self.rank - self.scaling.intercept, 0)

    @property
    def variance(self) -> float:
        """s² on this scale, or NaN where no degrees of freedom are left for it."""
        return self.residual_share / self.df_residual if self.df_residual else np.nan

    @property
    @abstractmethod
    def vectors(self) -> Array:
        """V, terms by components. A column that takes no part has a row of zeros."""

    @property
    @abstractmethod
    def mean_coordinates(self) -> Array:
        """V′ times the standardized means, on which the intercept and its variance depend."""

    @cached_property
    def squared_vectors(self) -> Array:
        return self.vectors**2

    def expand(self, coordinates: Array) -> Array:
        """V·coordinates: the standardized coefficients, for one set of coordinates or a column of each."""
        return self.vectors @ coordinates

    def scores(self, rows: Rows) -> Array:
        """The rows' principal components, ZV."""
        return self.scaling.standardize(rows.x) @ self.vectors


@dataclass(frozen=True, eq=False)
class TallSpectrum(Spectrum):
    """The spectrum of a summary."""

    basis: Array
    projected_means: Array

    @property
    def vectors(self) -> Array:
        return self.basis

    @property
    def mean_coordinates(self) -> Array:
        return self.projected_means


def signs(vectors: Array) -> Array:
    """±1 for each column, making its first sizeable entry positive whatever LAPACK chose."""
    if not vectors.size:
        return np.ones(vectors.shape[1])
    sizes = np.abs(vectors)
    first = np.argmax(sizes > 0.3 * sizes.max(axis=0), axis=0)
    chosen: Array = np.sign(vectors[first, np.arange(vectors.shape[1])])
    return chosen
