"""Rules that give k by a formula in s², the eigenvalues λ and the least-squares coordinates α.

Most descend from the fact that the best k for one component alone is σ²/α². p is the rank.
"""

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.search import largest_k
from ridgelab.numerics.spectrum import Spectrum

# Cule and De Iorio try no more components than explain this share of the predictors' variance.
_EXPLAINED = 0.9

_MAX_ITERATIONS = 10_000


def _squared_length(spectrum: Spectrum) -> float:
    return float(spectrum.coordinates @ spectrum.coordinates)


def _explained(spectrum: Spectrum) -> float:
    return float(spectrum.values @ spectrum.coordinates**2)


def _each_k(spectrum: Spectrum) -> Array:
    """q = s²/α², each component's own k."""
    return spectrum.variance / spectrum.coordinates**2


def _geometric_mean(values: Array) -> float:
    return float(np.exp(np.log(values).mean()))


def hk(spectrum: Spectrum) -> float:
    """s²/max α²."""
    return spectrum.variance / float((spectrum.coordinates**2).max())


def dsk(spectrum: Spectrum) -> float:
    """s²/α′α."""
    return spectrum.variance / _squared_length(spectrum)


def hkb(spectrum: Spectrum) -> float:
    """p·s²/α′α."""
    return spectrum.rank * dsk(spectrum)


def mhkb(spectrum: Spectrum) -> float:
    """(p − 2)·s²/α′α."""
    return (spectrum.rank - 2) * dsk(spectrum)


def hkb_iterated(spectrum: Spectrum) -> float:
    """`hkb` again with ridge's coefficients, until k grows by less than a share 20·(Σ(1/λ)/p)^−1.3."""
    values, tolerance = spectrum.values, 20 * float((1 / spectrum.values).mean()) ** -1.3
    k = hkb(spectrum)
    for _ in range(_MAX_ITERATIONS):
        shrunken = spectrum.coordinates * values / (values + k)
        following = spectrum.rank * spectrum.variance / float(shrunken @ shrunken)
        if following - k <= max(tolerance, 1e-12) * k:
            break
        if (k := following) >= largest_k(values):
            break
    return k


def lw(spectrum: Spectrum) -> float:
    """p·s²/Σλα²."""
    return spectrum.rank * spectrum.variance / _explained(spectrum)


def mlw(spectrum: Spectrum) -> float:
    """(p − 2)·s²/Σλα²."""
    return (spectrum.rank - 2) * spectrum.variance / _explained(spectrum)


def kibam(spectrum: Spectrum) -> float:
    """The mean of q."""
    return float(_each_k(spectrum).mean())


def kibgm(spectrum: Spectrum) -> float:
    """The geometric mean of q."""
    return _geometric_mean(_each_k(spectrum))


def kibmed(spectrum: Spectrum) -> float:
    """The median of q."""
    return float(np.median(_each_k(spectrum)))


def km2(spectrum: Spectrum) -> float:
    """The largest 1/√q."""
    return float(_each_k(spectrum).min() ** -0.5)


def km3(spectrum: Spectrum) -> float:
    """The largest √q."""
    return float(_each_k(spectrum).max() ** 0.5)


def km4(spectrum: Spectrum) -> float:
    """The geometric mean of 1/√q."""
    return float(kibgm(spectrum) ** -0.5)


def km5(spectrum: Spectrum) -> float:
    """The geometric mean of √q."""
    return float(kibgm(spectrum) ** 0.5)


def km6(spectrum: Spectrum) -> float:
    """The median of 1/√q."""
    return float(np.median(_each_k(spectrum) ** -0.5))


def kd(spectrum: Spectrum) -> float:
    """max(0, hkb − 1/(n·max VIF))."""
    largest_vif = float((spectrum.squared_vectors @ (1 / spectrum.values)).max())
    return max(0.0, hkb(spectrum) - 1 / (spectrum.scaling.count * largest_vif))


def kad4(spectrum: Spectrum) -> float:
    """The harmonic mean of 2q/λmax, which is 2·hkb/λmax."""
    return 2 * hkb(spectrum) / float(spectrum.values[0])


def cule_components(spectrum: Spectrum) -> int:
    """The most components that `cule` tries."""
    shares = np.cumsum(spectrum.values) / spectrum.values.sum()
    return int(np.searchsorted(shares, _EXPLAINED)) + 1


def cule(spectrum: Spectrum) -> float:
    """`hkb` on the first r components, for the r at which Σ(λ/(λ + k))² comes nearest to r."""
    values, squares = spectrum.values, spectrum.coordinates**2
    r = np.arange(1, cule_components(spectrum) + 1)
    beyond = np.append(np.cumsum((values * squares)[::-1])[::-1], 0.0)[r]
    variances = (spectrum.residual_share + beyond) / (spectrum.scaling.free_count - r)
    with np.errstate(divide="ignore"):  # A leading α of 0 gives an infinite k, which is a fair candidate.
        k = r * variances / np.cumsum(squares)[r - 1]
    df = ((values / (values + k[:, None])) ** 2).sum(axis=1)
    return float(k[np.abs(df - r).argmin()])
