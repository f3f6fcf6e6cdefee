"""Ridge along k, from the spectrum alone. Each function takes an array of k, real or complex."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.search import smallest_k
from ridgelab.numerics.spectrum import Spectrum

Numbers = NDArray[Any]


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
