"""Searches along k: the first at which conditions hold, and the least GCV, REML, AIC, BIC or Mallows's C."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ridgelab.numerics import criteria
from ridgelab.numerics.criteria import Numbers
from ridgelab.numerics.dd import Array
from ridgelab.numerics.search import best_k, largest_k, smallest_k
from ridgelab.numerics.spectrum import Spectrum

Margin = Callable[[Array], Array]
"""From an array of k to numbers that are at least 0 wherever a condition holds."""

_CHI_SQUARE_95 = 3.841458820694124

_POINTS_PER_DECADE = 48

# Each round narrows the bracket 32-fold, from a step of 5% to about twelve digits.
_SUBDIVISIONS, _ROUNDS = 32, 7
_STEPS = np.linspace(0, 1, _SUBDIVISIONS + 1)


def first_k(spectrum: Spectrum, margins: Sequence[Margin], limit: float = np.inf) -> float:
    """The smallest k up to `limit` at which every margin holds, or infinity if there is none."""
    values = spectrum.values
    low, high = 1e-4 * values[-1], 1e4 * values[0]
    points = low * (high / low) ** np.linspace(0, 1, int(_POINTS_PER_DECADE * np.log10(high / low)))
    grid = np.unique(
        np.minimum(np.concatenate([[0.0, smallest_k(values)], points, [largest_k(values)]]), limit)
    )

    def first(k: Array) -> int:
        """The position of the first k at which all hold, or the number of them."""
        holds = np.all([margin(k) >= 0 for margin in margins], axis=0)
        index = int(holds.argmax())
        return index if holds[index] else len(k)

    if (index := first(grid)) == len(grid):
        return np.inf
    below, above = float(grid[max(index - 1, 0)]), float(grid[index])
    for _ in range(_ROUNDS if index else 0):
        inside = below * (above / below) ** _STEPS if below else above * _STEPS
        inside[-1] = above
        index = first(inside[1:-1])
        below, above = inside[index : index + 2].tolist()
    return above


def gcv_k(spectrum: Spectrum) -> float:
    """The global minimizer of n·RSS(k)/(n − 1 − df)²."""
    return best_k(partial(criteria.gcv, spectrum), spectrum.values)


def reml_deviance(spectrum: Spectrum, k: Numbers) -> Numbers:
    """−2 log restricted likelihood of coefficients drawn from N(0, σ²/k), with σ² profiled out."""
    k, values = criteria.just_above_zero(spectrum, k), spectrum.values[:, None]
    per_k = (spectrum.values * spectrum.coordinates**2) @ (1 / (values + k))
    if spectrum.df_residual:
        penalized = spectrum.residual_share + k * per_k
        determinant = np.log(1 + values / k).sum(axis=0)
        deviance: Numbers = (spectrum.scaling.free_count - 1) * np.log(penalized) + determinant
    else:  # The powers of k cancel, which must not be left to rounding.
        deviance = spectrum.rank * np.log(per_k) + np.log(values + k).sum(axis=0)
    return deviance


def reml_k(spectrum: Spectrum) -> float:
    """The ratio of the error variance to the coefficients' variance, by restricted maximum likelihood."""
    return best_k(partial(reml_deviance, spectrum), spectrum.values)


def lowest_plausible_k(spectrum: Spectrum) -> float:
    """The lower end of the 95% likelihood interval about `reml_k`."""
    best = reml_k(spectrum)
    highest = reml_deviance(spectrum, np.array([best]))[0] + _CHI_SQUARE_95
    return first_k(spectrum, [lambda k: highest - reml_deviance(spectrum, k)], best)


def _effective_df(spectrum: Spectrum, k: Numbers) -> Numbers:
    df: Numbers = spectrum.rank - criteria.shrinkage(spectrum, k).sum(axis=0)
    return df


def _information_k(spectrum: Spectrum, cost: float) -> float:
    def criterion(k: Numbers) -> Numbers:
        fit = spectrum.scaling.free_count * np.log(criteria.residual_share(spectrum, k))
        return fit + cost * _effective_df(spectrum, k)

    return best_k(criterion, spectrum.values)


def aic_k(spectrum: Spectrum) -> float:
    """The global minimizer of n·ln RSS(k) + 2·df."""
    return _information_k(spectrum, 2.0)


def bic_k(spectrum: Spectrum) -> float:
    """The global minimizer of n·ln RSS(k) + ln(n)·df."""
    return _information_k(spectrum, np.log(spectrum.scaling.count))


def mallows_k(spectrum: Spectrum) -> float:
    """The global minimizer of RSS(k)/s² + 2·df."""
    return best_k(
        lambda k: criteria.residual_share(spectrum, k) / spectrum.variance + 2 * _effective_df(spectrum, k),
        spectrum.values,
    )
