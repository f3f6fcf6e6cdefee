"""The columns that an elastic net keeps, and its solution if their signs are as assumed.

With columns F, a target t and signs s, that solution is (F′F + l₂I)⁻¹(F′t − l₁s).
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array, Mask

Indices = NDArray[np.intp]

# Gradients this close, relative to their size, are tied.
_TIE = 1e-9

# Dropping a column whose variance inflation is above this would leave its rounding in the factors.
_MAX_INFLATION = 1e8

# The largest condition number at which the normal equations serve for a path.
NORMAL_EQUATIONS = 1e7


class ActiveSet(ABC):
    """It also holds a point with the assumed signs, from which no step raises the objective."""

    def __init__(self, columns: Array, target: Array, noise: float) -> None:
        self.columns, self.target, self.noise = columns, target, noise
        self.indices: Indices = np.empty(0, dtype=np.intp)
        self.signs: Array = np.empty(0)
        self.point: Array = np.empty(0)

    @abstractmethod
    def solve(self, l1: Array, l2: Array) -> tuple[Array, Array]:
        """The coefficients and the residuals, with a row for each pair of penalties."""

    @abstractmethod
    def divide(self, vector: Array, l2: float) -> Array:
        """(F′F + l₂I)⁻¹ times `vector`."""

    @abstractmethod
    def admit(self, candidates: Indices, gradients: Array) -> None:
        """Add one or more of the columns that would lower the objective."""

    @abstractmethod
    def refresh(self) -> None:
        """Give up speed for the last digits."""

    def start_from(self, coefficients: Array) -> None:
        """Fill an empty set with the terms of a solution to a nearby problem."""
        kept = np.flatnonzero(coefficients)
        self.indices, self.signs, self.point = kept, np.sign(coefficients[kept]), coefficients[kept]

    def step_towards(self, solution: Array, wrong: Mask) -> None:
        """Move until the first of the coefficients with a wrong sign reaches 0, and drop it."""
        start = np.abs(self.point[wrong])
        shares = start / np.maximum(start + np.abs(solution[wrong]), np.finfo(float).tiny)
        share = shares.min()
        self.point = self.point + share * (solution - self.point)
        for position in np.flatnonzero(wrong)[shares == share][::-1]:
            self._drop(position)

    def _append(self, indices: Indices, signs: Array) -> None:
        self.indices = np.concatenate([self.indices, indices])
        self.signs = np.concatenate([self.signs, signs])
        self.point = np.concatenate([self.point, np.zeros(len(indices))])

    def _drop(self, position: int) -> None:
        """The last column takes the place of the one at `position`."""
        for values in (self.indices, self.signs, self.point):
            values[position] = values[-1]
        self.indices, self.signs, self.point = self.indices[:-1], self.signs[:-1], self.point[:-1]


class LassoSet(ActiveSet):
    """For l₂ = 0. Its columns stay independent, and FT = Q is kept up to date, with Q orthonormal."""

    def __init__(self, columns: Array, target: Array, noise: float) -> None:
        super().__init__(columns, target, noise)
        most = min(columns.shape)
        self._q, self._t = np.zeros((most, len(target))), np.zeros((most, most))

    def start_from(self, coefficients: Array) -> None:
        super().start_from(coefficients)
        self.refresh()

    def _factors(self) -> tuple[Array, Array]:
        """Q′ and T′."""
        size = len(self.indices)
        return self._q[:size], self._t[:size, :size]

    def solve(self, l1: Array, l2: Array) -> tuple[Array, Array]:
        q, t = self._factors()
        fitted = q @ self.target - l1[:, None] * (t @ self.signs)
        return fitted @ t, self.target - fitted @ q

    def divide(self, vector: Array, l2: float) -> Array:
        t = self._factors()[1]
        return t @ vector @ t

    def admit(self, candidates: Indices, gradients: Array) -> None:
        """The steepest column enters. Of tied ones it is the first, so that rounding does not choose."""
        sizes = np.abs(gradients)
        best = (sizes >= sizes.max() * (1 - _TIE) - self.noise).argmax()
        index, sign = candidates[best : best + 1], np.sign(gradients[best : best + 1])
        combination, rest, length = self._regress(index[0])
        start = 0.0
        noise = self.noise * (1 + np.abs(combination).sum())
        if length <= noise or len(self.indices) == len(self._q):
            # The others can stand in for this column. It replaces one of them if that costs less penalty.
            rates = sign * combination * self.signs
            if rates.sum() <= 1 + max(noise, _TIE):
                return
            falling = np.flatnonzero(rates > noise)
            limits = np.abs(self.point[falling]) / rates[falling]
            start = sign[0] * limits.min()
            self.point = self.point - start * combination
            self._drop(falling[limits.argmin()])
            combination, rest, length = self._regress(index[0])
        size = len(self.indices)
        self._q[size] = rest / length
        self._t[size, :size], self._t[:size, size] = combination / -length, 0.0
        self._t[size, size] = 1 / length
        self._append(index, sign)
        self.point[-1] = start

    def _regress(self, index: int) -> tuple[Array, Array, float]:
        """A column's coefficients on those in the set, its residual, and the residual's length."""
        (q, t), column = self._factors(), self.columns[index]
        along = q @ column
        rest = column - along @ q
        again = q @ rest  # A second pass takes out what rounding left.
        rest -= again @ q
        return (along + again) @ t, rest, float(rest @ rest) ** 0.5

    def _drop(self, position: int) -> None:
        """A reflection gathers all that the column adds to the others into the last vector of Q."""
        q, t = self._factors()
        normal = t[:, position].copy()
        inflation = float(normal @ normal)
        normal[-1] += np.copysign(inflation**0.5, normal[-1])
        scaled = normal[:, None] * (2 / (normal @ normal))
        q -= scaled * (normal @ q)
        t -= scaled * (normal @ t)
        t[:, position] = t[:, -1]
        super()._drop(position)
        if inflation > _MAX_INFLATION:
            self.refresh()

    def refresh(self) -> None:
        q, t = self._factors()
        basis, triangle = np.linalg.qr(self.columns[self.indices].T)
        q[:], t[:] = basis.T, np.linalg.inv(triangle).T


class ElasticSet(ActiveSet):
    """For l₂ > 0. Its columns may be dependent, and may outnumber the rows."""

    def __init__(self, columns: Array, target: Array, noise: float, floor: float) -> None:
        super().__init__(columns, target, noise)
        self._floor, self._exact = floor, False
        self._products = columns @ columns.T if floor else None

    def solve(self, l1: Array, l2: Array) -> tuple[Array, Array]:
        if len(l2) == 1 and not self._exact and len(self.indices) < NORMAL_EQUATIONS * (l2[0] + self._floor):
            coefficients, residuals = self._by_normal_equations(l1[0], l2[0])
            return coefficients[None], residuals[None]
        right, roots, left = self._singular()
        along = self.signs @ right
        rotated = (roots * (left @ self.target) - l1[:, None] * along) / (roots**2 + l2[:, None])
        coefficients = rotated @ right.T
        if len(roots) < len(self.signs):
            coefficients -= (l1 / l2)[:, None] * (self.signs - right @ along)
        return coefficients, self.target - (rotated * roots) @ left

    def _by_normal_equations(self, l1: float, l2: float) -> tuple[Array, Array]:
        """In the columns or in the rows, whichever are fewer."""
        kept = self.columns[self.indices]
        few = len(kept) <= len(self.target)
        if self._products is not None:
            products = self._products[self.indices].take(self.indices, axis=1)
        else:
            products = kept @ kept.T if few else kept.T @ kept
        products.flat[:: len(products) + 1] += l2
        if few:
            coefficients = np.asarray(np.linalg.solve(products, kept @ self.target - l1 * self.signs), float)
            return coefficients, self.target - coefficients @ kept
        residuals = np.asarray(np.linalg.solve(products, l2 * self.target + l1 * (self.signs @ kept)), float)
        return (kept @ residuals - l1 * self.signs) / l2, residuals

    def _singular(self) -> tuple[Array, Array, Array]:
        """V, σ and U′ of F = UΣV′, without the null space."""
        right, roots, left = np.linalg.svd(self.columns[self.indices], full_matrices=False)
        rank = np.count_nonzero(roots > self.noise)
        return right[:, :rank], roots[:rank], left[:rank]

    def divide(self, vector: Array, l2: float) -> Array:
        right, roots, _ = self._singular()
        along = vector @ right
        inside = right @ (along / (roots**2 + l2))
        return inside if len(roots) == len(vector) else inside + (vector - right @ along) / l2

    def admit(self, candidates: Indices, gradients: Array) -> None:
        """Many enter at once, the steepest first. At least one of them keeps its sign, and stays."""
        steepest = np.argsort(-np.abs(gradients), kind="stable")[: 1 + len(self.indices)]
        self._append(candidates[steepest], np.sign(gradients[steepest]))

    def refresh(self) -> None:
        self._exact = True
