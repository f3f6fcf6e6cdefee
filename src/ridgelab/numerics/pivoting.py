"""The elastic net's path for many independent terms, by block principal pivoting (Júdice and Pires 1994).

The last two solutions foretell which coefficients are 0 at the next penalty, and the signs of the others.
Every term for which that proves wrong changes at once, so a penalty seldom takes more than two solves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.numerics.active_set import NORMAL_EQUATIONS, Indices
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.descent import ROUNDING
from ridgelab.numerics.spectrum import Spectrum

# With fewer terms, one active set serves for so many penalties that descent is the quicker.
_MANY_TERMS = 40

# Changing many terms at once can cycle. After so many solves for one penalty, they change one at a time.
_BOLD_SOLVES, _MAX_SOLVES = 8, 100


@dataclass(frozen=True, eq=False)
class Pivoting:
    """It solves for the terms kept or, since the spectrum gives M = (R + l₂I)⁻¹, for the fewer left out."""

    in_fit: Mask
    values: Array
    vectors: Array
    """For the terms in the fit, as are `correlations`, which are with the response."""
    correlations: Array
    residual_share: float

    @staticmethod
    def of(spectrum: Spectrum) -> "Pivoting | None":
        """None unless the terms are many, and their normal equations keep enough digits."""
        values, in_fit = spectrum.values, spectrum.scaling.in_fit
        if spectrum.rank < max(_MANY_TERMS, in_fit.sum()) or values[0] > NORMAL_EQUATIONS * values[-1]:
            return None
        vectors = np.ascontiguousarray(spectrum.vectors[in_fit])
        return Pivoting(
            in_fit, values, vectors, vectors @ (values * spectrum.coordinates), spectrum.residual_share
        )

    @cached_property
    def _products(self) -> Array:
        return self.vectors * self.values @ self.vectors.T

    def path(self, l1: Array, l2: Array, growth: float | None = None) -> Array | None:
        """Terms by pairs of penalties, which fall. None if rounding keeps the signs from settling.

        With `growth`, it climbs from the last pair until RSS has grown by that factor, and the rest stay 0.
        """
        found, shares = np.zeros((len(self.in_fit), len(l1))), []
        steps = list(enumerate(zip(l1.tolist(), l2.tolist(), strict=True)))
        least_squares = self.vectors @ (self.correlations @ self.vectors / self.values)
        # A coefficient plus its gradient is beyond ±l₁ just where the coefficient is not 0.
        before = last = least_squares if growth else self.correlations
        for at, (bound, ridge) in reversed(steps) if growth else steps:
            foretold = 2 * last - before
            signs = np.sign(foretold) * (np.abs(foretold) > bound)
            for solves in range(_MAX_SOLVES):
                coefficients, gradients = self._solve(signs, bound, ridge)
                wrong = np.where(signs, coefficients * signs <= ROUNDING, abs(gradients) > bound + ROUNDING)
                if not len(changing := wrong.nonzero()[0]):
                    break
                changing = changing if solves < _BOLD_SOLVES else changing[-1:]
                signs[changing] = np.where(signs[changing], 0.0, np.sign(gradients[changing]))
            else:
                return None
            found[self.in_fit, at], before, last = coefficients, last, coefficients + gradients
            if growth:
                shares.append(
                    self.residual_share + (least_squares - coefficients) @ (gradients + ridge * coefficients)
                )
                if shares[-1] > growth * shares[0]:
                    break
        return found

    def _solve(self, signs: Array, l1: float, l2: float) -> tuple[Array, Array]:
        """The coefficients if their signs are these, and the gradients. A term kept has l₁·sign."""
        gradients, kept = l1 * signs, signs.nonzero()[0]
        if self._are_few(kept):
            coefficients, rows = np.zeros(len(signs)), self._products[kept]
            sides = (self.correlations - gradients)[kept]
            coefficients[kept] = own = _divided(_with_ridge(rows.take(kept, axis=1), l2), sides)
            return coefficients, self.correlations - own @ rows - l2 * coefficients
        out, scales = (signs == 0).nonzero()[0], (self.values + l2) ** -0.5
        rows, free = self.vectors[out] * scales, (self.correlations - gradients) @ self.vectors * scales
        gradients[out] = held = _divided(rows @ rows.T, rows @ free)
        coefficients = self.vectors @ ((free - held @ rows) * scales)
        coefficients[out] = 0.0
        return coefficients, gradients

    def effective_df(self, terms: Mask, l2: float) -> float:
        """Their number, less l₂ times the trace of the inverse of their part of R + l₂I."""
        kept = terms[self.in_fit].nonzero()[0]
        if self._are_few(kept):
            trace = np.linalg.inv(_with_ridge(self._products[kept].take(kept, axis=1), l2)).trace()
        else:
            inverse, out = 1 / (self.values + l2), self.vectors[~terms[self.in_fit]]
            rows = out * inverse
            trace = inverse.sum() - np.linalg.solve(rows @ out.T, rows @ rows.T).trace()
        return float(len(kept) - l2 * trace)

    def _are_few(self, kept: Indices) -> bool:
        return 5 * len(kept) < 3 * len(self.values)


def _divided(products: Array, sides: Array) -> Array:
    """By Cholesky's factor, straight from LAPACK: at these orders a wrapper's checks would cost more."""
    from scipy.linalg.lapack import dposv

    solution: Array = dposv(products.T, sides, lower=True, overwrite_a=True)[1] if len(sides) else sides
    return solution


def _with_ridge(products: Array, l2: float) -> Array:
    products.flat[:: len(products) + 1] += l2
    return products
