"""Ridge along k, from the spectrum alone: its criteria and its exact risk.

Each function takes an array of k, real or complex.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array
from ridgelab.numerics.search import best_k, smallest_k
from ridgelab.numerics.spectrum import Spectrum

Numbers = NDArray[Any]
"""Real where k is real, and complex where it is complex."""


def shrinkage(spectrum: Spectrum, k: Numbers) -> Numbers:
    """k/(λ + k), the share of each component that ridge removes: components by k."""
    return k / (spectrum.values[:, None] + k)


def just_above_zero(spectrum: Spectrum, k: Numbers) -> Numbers:
    """`k`, with 0 replaced by a value that gives the limit where a ratio would be 0/0."""
    return np.where(k == 0, smallest_k(spectrum.values), k)


def residual_share(spectrum: Spectrum, k: Numbers) -> Numbers:
    """RSS(k)/SST."""
    share: Numbers = (
        spectrum.residual_share + (spectrum.values * spectrum.coordinates**2) @ shrinkage(spectrum, k) ** 2
    )
    return share


def effective_residual_df(spectrum: Spectrum, k: Numbers) -> Numbers:
    """n − 1 − tr H(k), as a sum that does not cancel."""
    df: Numbers = spectrum.df_residual + shrinkage(spectrum, k).sum(axis=0)
    return df


def gcv(spectrum: Spectrum, k: Numbers) -> Numbers:
    """Generalized cross-validation, n·RSS(k)/(n − 1 − tr H)², in the squared units of the response."""
    k = just_above_zero(spectrum, k)
    rss = residual_share(spectrum, k) * spectrum.scaling.response_length**2
    criterion: Numbers = spectrum.scaling.count * rss / effective_residual_df(spectrum, k) ** 2
    return criterion


@dataclass(frozen=True, eq=False)
class RidgeRisk:
    """Each method takes an array of k. For the plug-in curve, give least squares' α and s² as the truth."""

    values: Array
    """λ."""
    coordinates: Array
    """The true α."""
    error_variance: float
    """The true σ², on the scale of α."""

    def variance(self, k: Numbers) -> Numbers:
        """σ²Σλ/(λ + k)²."""
        return self.error_variance * (self.values @ (self.values[:, None] + k) ** -2.0)

    def squared_bias(self, k: Numbers) -> Numbers:
        """k²Σα²/(λ + k)²."""
        return self.coordinates**2 @ (k / (self.values[:, None] + k)) ** 2

    def mse(self, k: Numbers) -> Numbers:
        return self.variance(k) + self.squared_bias(k)

    def best_k(self) -> float:
        """The global minimizer of `mse`, which is above 0 whenever σ is."""
        return best_k(self.mse, self.values) if self.error_variance else 0.0
