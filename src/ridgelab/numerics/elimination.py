"""Cholesky's factorization in double-doubles: for exact dependence, and for nearly singular matrices."""

from dataclasses import dataclass

import numpy as np

from ridgelab.numerics.dd import DD, Array, cross

_PANEL = 48

# A residual shorter than this is at the limit of double-double cross-products, and is what a
# spreadsheet's 15 printed digits leave of an exact relation.
RESOLUTION = 1e-13


class Elimination:
    """Row operations on [R | B] that leave L⁻¹[R | B], a row for each pivot, where R = LL′.

    Updates wait until a panel of pivots is done, so that most of the work is matrix products.
    """

    def __init__(self, augmented: DD) -> None:
        self._size = len(augmented.hi)
        self._rest = augmented
        self._factor = DD.zeros(augmented.hi.shape)
        self._applied = 0
        self.rank = 0

    @property
    def factor(self) -> DD:
        return self._factor[: self.rank]

    def residual_row(self, index: int) -> DD:
        """Row `index` of the matrix, once the pivots so far have been eliminated from it."""
        panel = self._factor[self._applied : self.rank]
        return self._rest[index] - (panel[:, index, None] * panel).sum()

    def pivot(self, index: int, row: DD) -> DD:
        """Eliminate the column `index`, whose residual row is `row`. Gives the new row of the factor."""
        self._factor[self.rank] = scaled = row / row[index].sqrt()
        self.rank += 1
        if self.rank - self._applied == _PANEL:
            panel = self._factor[self._applied : self.rank]
            self._rest = self._rest - cross(panel[:, : self._size], panel)
            self._applied = self.rank
        return scaled


@dataclass(frozen=True, eq=False)
class Relation:
    """An exact dependence: column `term` equals Σ coefficients × earlier columns, plus `constant`."""

    term: int
    coefficients: Array
    constant: float = 0.0

    @property
    def columns(self) -> list[int]:
        """All those that take part, with `term` last."""
        return [*np.flatnonzero(self.coefficients).tolist(), self.term]


def dependences(correlations: DD, noise: Array) -> list[Relation]:
    """The columns that earlier ones explain to within rounding, with standardized coefficients.

    `noise` is each column's rounding as a share of its length.
    """
    size = len(noise)
    work = Elimination(DD.hstack([correlations, DD.of(np.eye(size))]))
    variances = np.maximum(noise, RESOLUTION) ** 2
    inflation = np.zeros(size)
    relations = []
    for index in range(size):
        row = work.residual_row(index)
        combination = row.hi[size:]
        floor = combination**2 @ variances
        if row.hi[index] > floor:
            inflation += work.pivot(index, row).hi[size:] ** 2
            continue
        # A column takes part if leaving it out would lengthen the residual beyond rounding.
        takes_part = (combination**2 > floor * inflation) & (inflation > 0)
        if not takes_part.any():
            takes_part = inflation > 0
        relations.append(Relation(index, np.where(takes_part, -combination, 0.0)))
    return relations


def graded_factor(correlations: DD, extra: DD, candidates: list[int]) -> DD:
    """L⁻¹[R | extra | I], pivoting on the longest residual among `candidates` until all are used.

    That order makes L a well-conditioned matrix times a diagonal one, so rounding it to doubles
    moves even its smallest singular value by no more than rounding.
    """
    size = len(correlations.hi)
    work = Elimination(DD.hstack([correlations, extra, DD.of(np.eye(size))]))
    residuals = correlations.diagonal()
    waiting = list(candidates)
    while waiting:
        index = waiting.pop(int(np.argmax(residuals.hi[waiting])))
        row = work.pivot(index, work.residual_row(index))[:size]
        residuals = residuals - row * row
    return work.factor
