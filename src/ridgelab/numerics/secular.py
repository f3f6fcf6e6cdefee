"""A spectrum after a change of rank one, from the secular equation, for less than a new decomposition.

The eigenvalues μ of D² + zz′ are the roots of 1 + Σz²/(d² − μ), and the vectors are z/(d² − μ) (Golub 1973).
Those are orthogonal to rounding once z is worked out again from the roots (Gu and Eisenstat 1994).
"""

from dataclasses import replace

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.spectrum import Spectrum, TallSpectrum

# Below this order a new decomposition is as quick.
_LEAST_ORDER = 40

# The equation needs distinct d, and no z of 0. So ties are parted by this many units in the last place, and
# an entry is at least this share of z's length. Neither is more than rounding.
_PARTED, _LEAST_SHARE = 4, 1e-17

# Leaving out a term costs about 10⁻¹⁶·√(λmax/λmin), so up to this ratio it keeps ten digits.
_RATIO = 1e10


def updated(d: Array, z: Array, weight: float = 1.0) -> tuple[Array, Array] | None:
    """The finite eigenvalues of D² + weight·zz′, and their vectors z/(d² − μ) as columns. They and `d` fall.

    None if the order is small, or a root is not found.
    """
    if (order := len(d)) < _LEAST_ORDER:
        return None
    from scipy.linalg.lapack import dlasd4

    steps, length = _PARTED * np.arange(order), np.linalg.norm(z)
    rising = (np.maximum.accumulate(d[::-1].view(np.int64) - steps) + steps).view(np.float64)
    unit, rho = np.maximum(np.abs(z[::-1]) / length, _LEAST_SHARE), weight * length**2
    roots, gaps = np.empty(order - (weight == np.inf)), np.full((order, order), -1.0)
    for at in range(len(roots)):
        differences, roots[at], sums, failed = dlasd4(at, rising, unit, rho)
        if failed:
            return None
        np.multiply(differences, sums, out=gaps[at])
    apart = (rising - rising[:, None]) * (rising + rising[:, None])
    np.fill_diagonal(apart, -1.0)
    again = np.copysign(np.sqrt((gaps / apart).prod(axis=0)), z[::-1])
    return roots[::-1] ** 2, (again / gaps[: len(roots)])[::-1, ::-1].T


def without_term(spectrum: Spectrum, term: int) -> Spectrum | None:
    """The spectrum of the other terms, or None where it should be found anew.

    An infinite penalty on the term holds its coefficient at 0, and that is a change of rank one.
    """
    values, row, scaling = spectrum.values, spectrum.vectors[term], spectrum.scaling
    if spectrum.relations or not (spectrum.residual_share and row.any()) or values[0] > _RATIO * values[-1]:
        return None
    if not (found := updated(np.sqrt(values), row, np.inf)):
        return None
    rotation = found[1] / np.linalg.norm(found[1], axis=0)
    coefficient, inflation = row @ spectrum.coordinates, row @ (row / values)
    others = np.arange(len(scaling.means)) != term
    scaling = replace(scaling, means=scaling.means[others], inverse_lengths=scaling.inverse_lengths[others])
    vectors = spectrum.vectors[others] @ rotation
    return TallSpectrum(
        scaling,
        found[0],
        (spectrum.coordinates - row / values * coefficient / inflation) @ rotation,
        spectrum.residual_share + float(coefficient**2 / inflation),
        None,
        (),
        vectors,
        scaling.means * scaling.inverse_lengths @ vectors,
    )
