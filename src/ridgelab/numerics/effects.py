"""Absorbed effects: each column's least squares on the dummies of some factors, and the rows within them.

Least squares on the rows within has the slopes and the residuals of the fit with the dummies (Frisch and
Waugh 1933). The columns keep their means, so that such a fit has an intercept like any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.summary import rounding_noise

if TYPE_CHECKING:
    from ridgelab.numerics.dummies import Dummies

# What summing and solving may leave of a column that the effects explain wholly, as a share of its length.
_ARITHMETIC = 1e-10

# A share of a sum of squares that is 1 but for rounding.
_WHOLLY = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class AbsorbedEffects:
    """Of the columns [X, y]. In each column, a factor's effects have a mean of 0 over the rows."""

    values: tuple[Array, ...]
    """For each factor, columns by levels."""
    weights: tuple[Array, ...]
    """The weight of the rows at each level of each factor."""
    rank: int
    """Of all the dummies together, which span the constant."""
    means: Array
    lengths: Array
    """Of the centred columns, before the effects are taken out."""
    shares: Array
    """Factors by columns: the share of the sum of squares that each factor explains by itself."""
    flat: Mask
    """The columns that are known to be explained wholly. Within, they are made exactly constant."""
    dummies: "Dummies | None" = None
    """The equations that gave them."""

    def bare(self) -> "AbsorbedEffects":
        """Without the equations, which take more room than the effects."""
        return replace(self, dummies=None)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.weights))

    def with_terms(self, indices: Sequence[int]) -> "AbsorbedEffects":
        kept = np.array([*indices, -1])
        values = tuple(each[kept] for each in self.values)
        by_column = self.means[kept], self.lengths[kept], self.shares[:, kept], self.flat[kept]
        return AbsorbedEffects(values, self.weights, self.rank, *by_column, self.dummies)

    def explaining(self) -> dict[int, list[int]]:
        """For each term that varies, but not within: the factors that explain it alone, or else them all."""
        return {
            term: np.flatnonzero(self.shares[:, term] > _WHOLLY).tolist() or list(range(len(self.values)))
            for term in np.flatnonzero((self.flat & (self.lengths > 0))[:-1]).tolist()
        }

    def within(self, rows: Rows) -> Rows:
        """The rows without their effects."""
        moved = self._moved(rows, np.subtract)
        if rows.x_low is not None:
            moved[:, :-1] += rows.x_low
        moved[:, self.flat] = self.means[self.flat]
        return replace(rows, x=moved[:, :-1], y=moved[:, -1], x_low=None, absorbed=self)

    def restored(self, rows: Rows) -> Rows:
        """The rows as they were before `within`."""
        moved = self._moved(rows, np.add)
        return replace(rows, x=moved[:, :-1], y=moved[:, -1], absorbed=None)

    def of_response(self, levels: Codes) -> Array:
        return np.asarray(sum(own[-1].take(codes) for own, codes in zip(self.values, levels.T, strict=True)))

    def leverages(self, levels: Codes, weights: Array | None) -> Array:
        """Of the dummies, less the constant's, in rows at these levels and for a weight of 1.

        Where the equations are too large to invert, these are the leverages of a balanced panel.
        """
        found = self.dummies.leverages(levels) if self.dummies else None
        if found is None:
            own = 1.0 if weights is None else weights
            left = [1 - own / each[codes] for each, codes in zip(self.weights, levels.T, strict=True)]
            found = (1 - np.prod(left, axis=0)) / own
        return found - 1 / float(self.weights[0].sum())

    def _moved(self, rows: Rows, move: np.ufunc) -> Array:
        assert rows.levels is not None
        moved, taken = np.empty((len(rows), len(self.means)), order="F"), np.empty(len(rows))
        for index, column in enumerate((*rows.x.T, rows.y)):
            for own, codes in zip(self.values, rows.levels.T, strict=True):
                column = move(column, own[index].take(codes, out=taken, mode="clip"), out=moved[:, index])
        return moved

    def noise(self, stored: Array) -> Array:
        """The length within that rounding could account for, in columns `stored` with this relative error."""
        total = float(self.weights[0].sum())
        return rounding_noise(self.lengths, self.means, total, stored) + _ARITHMETIC * self.lengths
