"""Tail probabilities and quantiles. NaN goes in and comes out where a statistic does not apply."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ridgelab.numerics.dd import Array

Statistic = TypeVar("Statistic", bound=Array | float)


def t_two_sided(statistic: Statistic, df: Array | float) -> Statistic:
    p_value: Statistic = 2 * special.stdtr(df, -np.abs(statistic))
    return p_value


def t_critical(level: float, df: float) -> float:
    """The multiple of the standard error that gives a two-sided interval at confidence `level`."""
    return float(-special.stdtrit(df, (1 - level) / 2))


def f_upper(statistic: Statistic, df_model: ArrayLike, df_residual: ArrayLike) -> Statistic:
    p_value: Statistic = special.fdtrc(df_model, df_residual, statistic)
    return p_value


def f_quantile(level: float, df_model: float, df_residual: float) -> float:
    return float(special.fdtri(df_model, df_residual, level))


def chi2_upper(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, statistic))


class TMixture(NamedTuple):
    """A mixture of t distributions for each quantity. The matrices are components by quantities."""

    centres: Array
    spreads: Array
    weights: Array
    df: Array | float
    """For all the quantities, or for each."""

    @staticmethod
    def single(centres: Array, spreads: Array, df: Array | float) -> "TMixture":
        return TMixture(centres[None], spreads[None], np.ones(1), df)

    @property
    def mean(self) -> Array:
        return self.weights @ self.centres

    @property
    def std_error(self) -> Array:
        """The spread within the components together with that between them."""
        return np.sqrt(self.weights @ (self.spreads**2 + (self.centres - self.mean) ** 2))

    def p_value(self, at: Array) -> Array:
        """Twice the smaller of the tails beyond these values."""
        t = (self.centres - at) / self.spreads
        p_values: Array = np.minimum(
            1, 2 * (self.weights @ special.stdtr(self.df, np.array([t, -t]))).min(axis=0)
        )
        return p_values

    def interval(self, level: float) -> tuple[Array, Array]:
        """With equal tails."""
        return -self._replace(centres=-self.centres)._upper_end(level), self._upper_end(level)

    def _upper_end(self, level: float) -> Array:
        """By Newton's method, within the bracket of the components' own ends."""
        centres, spreads, weights, df = self
        own = centres - special.stdtrit(df, (1 - level) / 2) * spreads
        low, high = own.min(axis=0), own.max(axis=0)
        end: Array = weights @ own
        height, tolerance = 1 / (np.sqrt(df) * special.beta(df / 2, 0.5)), 1e-11 * (weights @ spreads)
        for _ in range(100):
            z = (end - centres) / spreads
            excess = weights @ special.stdtr(df, -z) - (1 - level) / 2
            low, high = np.where(excess > 0, end, low), np.where(excess > 0, high, end)
            density = weights @ (height * np.exp(-(df + 1) / 2 * np.log1p(z**2 / df)) / spreads)
            guess = end + excess / np.maximum(density, np.finfo(float).tiny)
            previous, end = end, np.where((low <= guess) & (guess <= high), guess, (low + high) / 2)
            if not (np.abs(end - previous) > tolerance).any():
                break
        return end
