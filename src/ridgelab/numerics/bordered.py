"""Ridge with the dummies of a factor among the terms, in time that is linear in its levels.

No row has two levels, so the dummies' block of the normal equations is diagonal, and is eliminated at any k.
Let Z be the other terms, the constant and the response. A level has the share w of the weight and the means m
of Z, and ridge takes the share s = kc/(1 + kc) from its effect, where c = 1 − w. With W the products of Z
within the levels, and P the penalty's matrix, the normal equations and the squared residuals come to

    A = W + Σ s·w·mm′ + kP   and   B = W + Σ s²·w·mm′.

The trace of the hat matrix is Σ(1 − s) + tr A⁻¹B. All the parts add, so nothing cancels for small k.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgelab.numerics.criteria import Numbers
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.elimination import RESOLUTION
from ridgelab.numerics.leave_one_out import real_product
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.summary import reciprocal, rounding_noise

# A combination of the columns that is shorter within the levels than this, or than this many times the
# rounding of the stored values, is too nearly an exact dependence to be judged in doubles.
_SHORTEST, _ROUNDINGS = 1e-6, 100

LARGEST_K = 1e4
"""Past this, the coefficients are so small a remainder of least squares' that they lose digits."""


@dataclass(frozen=True, eq=False)
class Bordered:
    """Z is taken in directions that make W diagonal. The last is the residual of least squares."""

    count: float
    centre: Array
    lengths: Array
    """Both are of the other terms and the response, for weights that sum to 1. A constant has no length."""
    directions: Array
    """The standardized terms that vary, the constant and the response, by the directions."""
    sizes: Array
    """√W. It is 0 for an exact dependence, as when the baseline has no rows."""
    present: Mask
    """Which of the levels with a dummy have rows. `shares` and `means` are of those."""
    shares: Array
    means: Array

    @staticmethod
    def of(rows: Rows, codes: Codes, levels: int, rounding: Array) -> "Bordered | None":
        """`rows` has no dummies. `codes` has each row's level, from 1 to `levels`, or 0 for the baseline.

        None where only the spectrum can tell: if the fit or a dependence is nearly exact.
        """
        from scipy.sparse import csr_array

        weights, columns = rows.case_weights_or_ones, np.column_stack([rows.x, rows.y])
        shares, weights = np.bincount(codes, weights, levels + 1) / weights.sum(), weights / weights.sum()
        centred = columns - columns[0]
        centred[:, :-1] += 0.0 if rows.x_low is None else rows.x_low
        centred -= (offsets := weights @ centred)
        centre, lengths = columns[0] + offsets, np.sqrt(weights @ centred**2)
        noise = rounding_noise(lengths, centre, 1.0, rounding)
        if not (varying := lengths > noise)[-1] or shares.max() > 1 - _SHORTEST or len(rows) <= len(centre):
            return None
        z = np.insert(centred[:, varying] / lengths[varying], -1, 1.0, axis=1)
        members = csr_array((weights / shares[codes], codes, np.arange(len(z) + 1)), (len(z), levels + 1))
        means = members.T @ z
        means[0] = 0.0
        root = np.asarray(np.linalg.qr((z - means[codes]) * np.sqrt(weights)[:, None], mode="r"))
        left, sizes, right = np.linalg.svd(root[:-1, :-1])
        sizes[sizes <= RESOLUTION] = 0.0
        directions = np.eye(len(root))
        directions[:-1, :-1] = right.T
        directions[:-1, -1] = -(root[:-1, -1] @ left * reciprocal(sizes)) @ right
        unexplained = np.linalg.norm(root @ directions[:, -1])
        shortest = max(_SHORTEST, _ROUNDINGS * (noise[varying] / lengths[varying]).max())
        if sizes[sizes > 0].min(initial=unexplained) < shortest:
            return None
        sizes, present = np.append(sizes, unexplained), shares[1:] > 0
        by_level = present, shares[1:][present], means[1:][present] @ directions
        return Bordered(rows.count, centre, lengths * varying, directions, sizes, *by_level)

    @property
    def rank(self) -> int:
        """Of the centred terms, dummies and all."""
        return len(self.shares) + int(np.count_nonzero(self.sizes[:-1])) - 1

    @property
    def bounds(self) -> Array:
        """About the greatest and the least eigenvalue of their correlations."""
        return np.array([len(self.sizes), self.sizes[:-1][self.sizes[:-1] > 0].min(initial=1.0) ** 2])

    def gcv(self, k: Numbers) -> Numbers:
        """RSS/(n − tr H)² at each k, real or complex."""
        removed, inverse, residual = self._solved(k)
        squares = residual**2 @ self.sizes**2 + (removed * (residual @ self.means.T)) ** 2 @ self.shares
        trace = np.einsum("kij,kij->k", inverse, self._products(k, 2)[:, :-1, :-1])
        criterion: Numbers = squares / (self.count - (1 - removed).sum(axis=1) - trace) ** 2
        return criterion

    def coefficients(self, k: float) -> Array:
        """The intercept, the other terms' slopes and the dummies', with NaN for any that is constant."""
        removed, _inverse, (residual,) = self._solved(np.array([k]))
        fitted, varying = -(self.directions @ residual)[:-1] * self.lengths[-1], self.lengths[:-1] > 0
        slopes, effects = np.full(len(varying), np.nan), np.full(len(self.present), np.nan)
        slopes[varying] = fitted[:-1] / self.lengths[:-1][varying]
        effects[self.present] = (1 - removed[0]) * (self.means @ residual) * self.lengths[-1]
        intercept = self.centre[-1] + fitted[-1] - self.centre[:-1][varying] @ slopes[varying]
        return np.hstack([intercept, slopes, effects])

    def _solved(self, k: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """For each k: every level's s, A⁻¹, and the combination of the directions that is the residual."""
        terms = self.directions[:-2]
        equations = self._products(k, 1) + k[:, None, None] * (terms.T @ terms)
        inverse = np.linalg.inv(equations[:, :-1, :-1])
        steps = np.einsum("kij,kj->ki", inverse, equations[:, :-1, -1])
        return _removed(k, self.shares), inverse, np.column_stack([-steps, np.ones(len(k))])

    def _products(self, k: Numbers, power: int) -> Numbers:
        """W + Σ sᵖ·w·mm′, for each k."""
        shares, sums = self._by_share
        between = real_product(sums, _removed(k, shares).T ** power).T
        products: Numbers = between.reshape(-1, *self.directions.shape) + np.diag(self.sizes**2)
        return products

    @cached_property
    def _by_share(self) -> tuple[Array, Array]:
        """The distinct w, which are few where they count rows, and a column with the Σ w·mm′ of each."""
        order = np.argsort(self.shares)
        shares, starts = np.unique(self.shares[order], return_index=True)
        sums = np.array([(means.T @ means).ravel() for means in np.split(self.means[order], starts[1:])])
        return shares, sums.T * shares


def _removed(k: Numbers, shares: Array) -> Numbers:
    """s, as k by levels."""
    penalties = k[:, None] * (1 - shares)
    removed: Numbers = penalties / (1 + penalties)
    return removed
