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

# The grid is tried so many points at a time, which spares those past the answer.
_STRETCH = 128

# A bracket is narrowed to twelve digits. Each round tries points ever closer to where the margins' chords
# cross 0, and the quarters, in case the margins are not smooth.
_WIDTH, _MAX_ROUNDS = 1e-12, 20
_AROUND = np.outer([-1, 1], 10.0 ** -np.arange(1, 9)).ravel()
_EVEN, _QUARTERS = np.linspace(0, 1, 17), np.linspace(0, 1, 5)


def first_k(spectrum: Spectrum, margins: Sequence[Margin], limit: float = np.inf) -> float:
    """The smallest k up to `limit` at which every margin holds, or infinity if there is none."""
    values = spectrum.values
    low, high = 1e-4 * values[-1], 1e4 * values[0]
    count = int(_POINTS_PER_DECADE * np.log10(high / low))
    points = low * (high / low) ** (np.arange(count) / (count - 1))
    grid = np.minimum(np.concatenate([[0.0, smallest_k(values)], points, [largest_k(values)]]), limit)
    for start in range(0, len(grid), _STRETCH):
        holding = grid[start : start + _STRETCH]
        for margin in margins:
            holding = holding[margin(holding) >= 0] if len(holding) else holding
        if len(holding):
            return _narrowed(
                margins, float(grid[max(grid.searchsorted(holding[0]) - 1, 0)]), float(holding[0])
            )
    return np.inf


def _narrowed(margins: Sequence[Margin], below: float, above: float) -> float:
    """The first k past `below` at which the margins hold, as they do at `above`."""
    shares = _EVEN
    for _ in range(_MAX_ROUNDS):
        if above - below <= _WIDTH * above:
            break
        k = below + (above - below) * shares
        heights = np.array([margin(k) for margin in margins])
        holds = heights.min(axis=0) >= 0
        holds[0], holds[-1], k[-1] = False, True, above
        ends = slice((first := int(holds.argmax())) - 1, first + 1)
        below, above = k[ends].tolist()
        crossings = [low / (low - high) for low, high in heights[:, ends].tolist() if low < 0 <= high]
        shares = np.sort(np.concatenate([(max(crossings, default=0.5) + _AROUND).clip(0, 1), _QUARTERS]))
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
