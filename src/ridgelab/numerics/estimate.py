"""An estimate as coordinates on a spectrum, and everything that follows from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.spectrum import ExactSolution, Spectrum, TallSpectrum


@dataclass(frozen=True, eq=False)
class Estimate:
    spectrum: Spectrum
    coordinates: Array
    """γ, such that the standardized coefficients are Vγ."""
    removed: Array
    """α − γ, kept apart because the subtraction would cancel where little is shrunk."""
    filters: Array | None = None
    """f, where γ = fα. Variances treat it as fixed. None where the estimate has no such form."""
    given: Array | None = None
    """The standardized coefficients, where they were found term by term. Their zeros stay exact."""

    @staticmethod
    def of(spectrum: Spectrum, standardized: Array) -> "Estimate":
        """Any standardized coefficients. The part of them outside the spectrum changes no fitted value."""
        coordinates = standardized @ spectrum.vectors
        return Estimate(spectrum, coordinates, spectrum.coordinates - coordinates, given=standardized)

    @staticmethod
    def filtered(spectrum: Spectrum, filters: Array, complement: Array | None = None) -> "Estimate":
        """Each least-squares coordinate times its filter. `complement` is 1 − f, where known more exactly."""
        complement = 1 - filters if complement is None else complement
        return Estimate(spectrum, filters * spectrum.coordinates, complement * spectrum.coordinates, filters)

    @staticmethod
    def ridge(spectrum: Spectrum, k: float | Array) -> "Estimate":
        """(R + kI)⁻¹r, or with a k for each component. At 0 it is the shortest least-squares solution."""
        return Estimate.filtered(spectrum, spectrum.values / (spectrum.values + k), k / (spectrum.values + k))

    @property
    def _solution(self) -> ExactSolution | None:
        return None if self.removed.any() or self.given is not None else self.spectrum.solution

    @cached_property
    def standardized(self) -> Array:
        if self.given is not None:
            return self.given
        scaling = self.spectrum.scaling
        if self._solution is None or not scaling.response_length:
            return self.spectrum.expand(self.coordinates)
        return self._solution.slopes * scaling.lengths / scaling.response_length

    @property
    def in_fit(self) -> Mask:
        """Which terms take part. The others have coefficients of 0."""
        return self.spectrum.scaling.in_fit

    def per_term(self, values: Array) -> Array:
        """`values`, with NaN for the terms that take no part in the fit."""
        return np.where(self.in_fit, values, np.nan)

    @cached_property
    def slopes(self) -> Array:
        if self._solution is not None:
            return self._solution.slopes
        scaling = self.spectrum.scaling
        return self.standardized * scaling.inverse_lengths * scaling.response_length

    @property
    def intercept(self) -> float:
        if self._solution is not None:
            return self._solution.intercept
        scaling = self.spectrum.scaling
        if isinstance(self.spectrum, TallSpectrum) and self.given is None:
            at_means = scaling.response_length * (self.spectrum.mean_coordinates @ self.coordinates)
        else:
            at_means = scaling.means @ self.slopes
        return float(scaling.response_mean - at_means)

    @property
    def residual_share(self) -> float:
        """1 − R², as a sum of positive parts."""
        return self.spectrum.residual_share + float(self.spectrum.values @ self.removed**2)

    @property
    def r_squared(self) -> float:
        """1 − RSS/SST, in a form that keeps its digits near 0 as well as near 1."""
        if self.residual_share < 0.5:
            return 1 - self.residual_share
        return float(self.spectrum.values @ (self.coordinates * (self.spectrum.coordinates + self.removed)))

    @property
    def rss(self) -> float:
        return self.residual_share * self.spectrum.scaling.response_length**2

    @property
    def effective_df(self) -> float:
        """The trace of the hat matrix, without the intercept. Of given coefficients, how many are not 0."""
        if self.given is not None:
            return float(min(int(np.count_nonzero(self.given)), self.spectrum.rank))
        return np.nan if self.filters is None else float(self.filters.sum())

    @property
    def component_variances(self) -> Array:
        """Var(γ)/σ² = f²/λ."""
        values = self.spectrum.values
        return np.full(len(values), np.nan) if self.filters is None else self.filters**2 / values

    @cached_property
    def vif(self) -> Array:
        """The diagonal of V diag(f²/λ) V′: the usual VIF for least squares, and Marquardt's for ridge."""
        if self.filters is None:
            return np.full(len(self.in_fit), np.nan)
        return self.spectrum.squared_vectors @ self.component_variances

    @property
    def slope_variances(self) -> Array:
        """Var(slope)/σ², in the original units."""
        return self.vif * self.spectrum.scaling.inverse_lengths**2

    @property
    def intercept_variance(self) -> float:
        """Var(intercept)/σ²."""
        return 1 / self.spectrum.scaling.total_weight + float(
            self.spectrum.mean_coordinates**2 @ self.component_variances
        )
