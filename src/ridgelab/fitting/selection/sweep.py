"""The sweep operator, which moves one column into or out of a regression in p² operations.

With the columns S swept in, the correlations A of [X, y] become: −A_SS⁻¹ on S × S, the coefficients of
every other column on S beside that, and the residual cross-products elsewhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import DD, Array, Mask, strips
from ridgelab.numerics.elimination import RESOLUTION
from ridgelab.numerics.summary import Summary

# What rounding to doubles costs over a run of sweeps, as a relative error in the correlations.
_DOUBLE_ERROR = 1e-15


def rounded(values: Array | DD) -> Array:
    """Doubles, from doubles or from double-doubles."""
    return values.hi if isinstance(values, DD) else values


@dataclass(eq=False)
class Sweep:
    matrix: Any
    """Doubles where they keep ten digits in any subset, and double-doubles elsewhere. y is last."""
    noise: Array
    """The share of each column's sum of squares that rounding could account for."""
    inside: Mask

    @staticmethod
    def of(summary: Summary) -> "Sweep":
        inverse = summary.inverse_lengths
        joint = summary.scatter * inverse[:, None] * inverse[None, :]
        noise = np.maximum(summary.noise * inverse, RESOLUTION) ** 2
        matrix = joint.hi if summary.tolerates(_DOUBLE_ERROR) else joint
        return Sweep(matrix, noise, np.zeros(len(noise), dtype=bool))

    @property
    def values(self) -> Array:
        return rounded(self.matrix)

    def toggle(self, index: int) -> None:
        """Sweep a column in, or out again."""
        column = self.matrix[[index]][0]  # A copy, since the matrix changes in place.
        pivot = column[index]
        scaled = column / pivot
        for rows in strips(len(self.inside), len(self.inside)):
            self.matrix[rows] -= column[rows, None] * scaled[None, :]
        self.matrix[index] = self.matrix[:, index] = -scaled if self.inside[index] else scaled
        self.matrix[index, index] = -1.0 / pivot
        self.inside[index] = not self.inside[index]

    def floors(self, columns: Sequence[int] | NDArray[np.intp]) -> Array:
        """The residual sum of squares that each column would have if it depended exactly on those inside."""
        return self.noise[columns] + np.square(self.values[columns]) @ (self.noise * self.inside)

    def part(self, columns: Sequence[int]) -> "Sweep":
        """A copy for these columns and y, on which sweeps can be tried."""
        kept = [*columns, -1]
        return Sweep(self.matrix[np.ix_(kept, kept)], self.floors(kept), self.inside[kept])

    def take(self, columns: Sequence[int]) -> list[int]:
        """Sweep in each column unless it depends exactly on those inside. Gives the ones that went in."""
        for index in columns:
            if self.values[index, index] > self.floors([index])[0]:
                self.toggle(index)
        return [index for index in columns if self.inside[index]]

    def residual_share_after(self, columns: NDArray[np.intp]) -> Array:
        """1 − R² if each of these columns alone were toggled."""
        across = self.matrix[columns, -1]
        return rounded(self.matrix[-1, -1] - across * across / self.matrix[columns, columns])
