"""The shape of a panel: a column whose values recur, and are nearly unique with the time.

Any column with many values is nearly unique with a year, so the pairs of rows that share both a value and a
period are counted against the number that shuffling the column would give,

    (pairs that share a value) · (pairs that share a period) / (all pairs).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array
from ridgelab.numerics.distinct import distinct

ROWS_PER_LABEL = 1.5
"""On average, for labels to recur: as when half the units are seen twice."""
_FEW_REPEATS = 1 / 3
"""Of the number that chance gives. A column that leaves two rows in every cell, such as the country in a
table by country, year and sex, has half that number or more."""
_BY_CHANCE = 0.001
"""Small enough for dozens of columns to be tried."""
_FILLED = 0.8
"""The share of its cells that a panel must fill if it is too small for chance to be ruled out."""


@dataclass(frozen=True, eq=False)
class Shape:
    """How rows lie in the grid of some labels by the periods."""

    rows: int
    labels: int
    periods: int
    repeats: NDArray[np.intp]
    """Pairs of rows, each with the next one in its cell."""
    observed: float
    """The number of all the pairs that share a cell."""
    expected: float
    followed: float
    """The share of a label's steps in time that lead to the very next period that the table has."""

    @staticmethod
    def of(periods: Array, codes: NDArray[np.intp]) -> "Shape":
        ranks = distinct(periods)[1]
        per_period = np.bincount(ranks)
        cells = codes * len(per_period) + ranks
        if (steps := np.diff(cells)).min(initial=0) < 0:
            order = np.argsort(cells, kind="stable")
            steps, within = np.diff(cells[order]), np.diff(codes[order]) == 0
        else:
            order, within = np.arange(len(cells)), codes[1:] == codes[:-1]
        repeated = np.flatnonzero(steps == 0)
        further = (
            np.diff(np.flatnonzero(np.r_[True, np.diff(repeated) > 1, True])) if len(repeated) else repeated
        )
        onward = np.count_nonzero(within) - len(repeated)
        per_label = np.bincount(codes)
        return Shape(
            rows=len(codes),
            labels=int(np.count_nonzero(per_label)),
            periods=len(per_period),
            repeats=np.column_stack([order[repeated], order[repeated + 1]]),
            observed=_pairs(further + 1),
            expected=_pairs(per_label) * _pairs(per_period) / max(math.comb(len(codes), 2), 1),
            followed=float(np.count_nonzero(within & (steps == 1)) / onward) if onward else 0.0,
        )

    @property
    def runs_on(self) -> bool:
        """Whether a label is mostly seen again in the very next period."""
        return self.followed >= 1 / 2

    def is_panel(self, *, labelled: bool) -> bool:
        """Perhaps but for a few repeated rows. `labelled` says that the column is known to hold labels."""
        if self.rows < ROWS_PER_LABEL * self.labels or not self.rows > self.periods > 1:
            return False
        few_repeats = self.observed <= _FEW_REPEATS * self.expected
        unique = not self.observed
        if few_repeats and self._chance < _BY_CHANCE:
            return unique or self.runs_on
        # The table is too small to rule chance out, so it has to look like a panel.
        if self.rows - len(self.repeats) >= _FILLED * self.labels * self.periods:
            return few_repeats
        time_recurs = self.rows >= ROWS_PER_LABEL * self.periods
        return labelled and unique and (self.runs_on if time_recurs else self.followed == 1)

    @property
    def _chance(self) -> float:
        """Of so few repeats: Chernoff's bound on the lower tail of the Poisson distribution."""
        k, mean = self.observed, self.expected
        return math.exp(k - mean + (k * math.log(mean / k) if k else 0))


def _pairs(counts: NDArray[np.intp]) -> float:
    return float(counts @ (counts - 1.0) / 2)
