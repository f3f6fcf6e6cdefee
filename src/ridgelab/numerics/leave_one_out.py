"""Ridge's leave-one-out residuals without refitting: each fold refits the intercept and keeps the scaling.

With scores t and s = k/(λ + k), the residual is e(k) = e(0) + Σ tαs and the leverage has
1 − h(k) = 1 − h(0) + w·Σ t²s/λ. The leave-one-out residual is e(k)/(1 − h(k)). Both sums add to
their values at 0, so nothing cancels for small k, and any number of k cost two matrix products.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.numerics.criteria import Numbers, just_above_zero, shrinkage
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Spectrum

# A row with 1 − h below this is alone in some direction: least squares passes through it.
ALONE = 1e-10


@dataclass(frozen=True, eq=False)
class Scored:
    """A block of rows in the terms of a spectrum."""

    spectrum: Spectrum
    rows: Rows
    scores: Array
    squares: Array
    residuals: Array
    """e(0), on the correlation scale."""
    one_minus_h: Array
    """1 − h(0)."""

    @staticmethod
    def of(spectrum: Spectrum, rows: Rows) -> "Scored":
        scaling, scores = spectrum.scaling, spectrum.scores(rows)
        squares = np.square(scores)
        weights = 1.0 if rows.weights is None else rows.weights
        one_minus_h = 1 - weights * (
            scaling.intercept / scaling.total_weight
            + squares @ (1 / spectrum.values)
            + rows.absorbed_leverages
        )
        centred = (rows.y - scaling.response_mean) / (scaling.response_length or 1.0)
        residuals = centred - scores @ spectrum.coordinates
        alone = (one_minus_h < ALONE) | (spectrum.df_residual == 0)
        one_minus_h[alone] = residuals[alone] = 0
        # A row that outweighs all the others is the mean itself. Its error, 0/0, is not counted.
        at_mean = alone & ((weights > (1 - ALONE) * scaling.total_weight) | ~squares.any(axis=1))
        one_minus_h[at_mean], scores[at_mean] = 1, 0
        return Scored(spectrum, rows, scores, squares, residuals, one_minus_h)

    def left_out_residuals(self, k: Numbers) -> Numbers:
        """Rows by k, on the correlation scale. Where a row is alone, k = 0 gives the limit from above."""
        spectrum = self.spectrum
        shares = shrinkage(spectrum, just_above_zero(spectrum, k))
        residuals = real_product(self.scores, spectrum.coordinates[:, None] * shares)
        residuals += self.residuals[:, None]
        one_minus_h = real_product(self.squares, shares / spectrum.values[:, None])
        if self.rows.weights is not None:
            one_minus_h *= self.rows.weights[:, None]
        one_minus_h += self.one_minus_h[:, None]
        residuals /= one_minus_h
        return residuals

    def press(self, k: Numbers) -> Numbers:
        """These rows' part of the prediction sum of squares at each k, in the response's squared units."""
        residuals, case_weights = self.left_out_residuals(k), self.rows.case_weights
        weighted = residuals if case_weights is None else residuals * case_weights[:, None]
        press: Numbers = np.einsum("ij,ij->j", weighted, residuals) * self.spectrum.scaling.response_length**2
        return press


def real_product(real: Array, other: Numbers) -> Numbers:
    """real @ other, without making a complex copy of `real`."""
    return (real @ np.ascontiguousarray(other).view(np.float64)).view(other.dtype)
