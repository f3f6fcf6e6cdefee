"""Rules that minimize a criterion of the spectrum: GCV, REML, AIC, BIC and Mallows's C."""

from functools import partial

import numpy as np

from ridgelab.fitting.tuning.margins import first_k
from ridgelab.numerics import criteria
from ridgelab.numerics.criteria import Numbers
from ridgelab.numerics.search import best_k
from ridgelab.numerics.spectrum import Spectrum

_CHI_SQUARE_95 = 3.841458820694124


def gcv_k(spectrum: Spectrum) -> float:
    """The global minimizer of n·RSS(k)/(n − 1 − df)²."""
    return best_k(partial(criteria.gcv, spectrum), spectrum.values)


def reml_deviance(spectrum: Spectrum, k: Numbers) -> Numbers:
    """−2 log restricted likelihood of coefficients drawn from N(0, σ²/k), with σ² profiled out."""
    k, values = criteria.just_above_zero(spectrum, k), spectrum.values[:, None]
    per_k = (spectrum.values * spectrum.coordinates**2) @ (1 / (values + k))
    if spectrum.df_residual:
        penalized = spectrum.residual_share + k * per_k
        deviance: Numbers = (spectrum.scaling.count - 1) * np.log(penalized) + np.log(1 + values / k).sum(
            axis=0
        )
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
        fit = spectrum.scaling.count * np.log(criteria.residual_share(spectrum, k))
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
