"""The cross-products of a series' differences and their first lags, which add across blocks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ridgelab.numerics.dd import Array


class Run(NamedTuple):
    """Rows in the order of time, or in the reverse order."""

    periods: Array
    levels: Array
    weights: Array

    def part(self, rows: slice) -> "Run":
        return Run(self.periods[rows], self.levels[rows], self.weights[rows])

    def then(self, later: "Run") -> "Run":
        return Run(*map(np.concatenate, zip(self, later, strict=True)))

    def steps(self) -> tuple[Array, Array]:
        """The weighted differences, with zeros across a gap, and 1 for each that is not across one.

        A difference has the mean of its two rows' variances.
        """
        present = (np.abs(np.diff(self.periods)) == 1).astype(np.float64)
        weights = 2 * present / (1 / self.weights[1:] + 1 / self.weights[:-1])
        return np.diff(self.levels, axis=0) * np.sqrt(weights)[:, None], present


@dataclass(frozen=True, eq=False)
class Differences:
    products: Array
    """A, B and C, where A − ρB + ρ²C holds the cross-products after Prais and Winsten's transformation."""
    counts: Array
    """Of the differences, and of the unbroken stretches that they form."""
    head: Run
    tail: Run
    """The first two rows and the last two, since each sum's terms span at most three."""

    @staticmethod
    def of(run: Run) -> "Differences":
        steps, present = run.steps()
        # A step inside a stretch counts once in C, one at its end not at all, and a lone one minus once.
        neighbours = np.pad(present, 1)
        in_c = present * (neighbours[2:] + neighbours[:-2] - 1)
        squares, lagged, others = steps.T @ steps, steps[1:].T @ steps[:-1], steps[in_c != 1]
        products = [squares, lagged + lagged.T, squares + (others.T * (in_c[in_c != 1] - 1)) @ others]
        counts = [present.sum(), present.sum() - present[1:] @ present[:-1]]
        head, tail = (Run(*map(np.copy, run.part(rows))) for rows in (slice(2), slice(-2, None)))
        return Differences(np.array(products), np.array(counts), head, tail)

    def __add__(self, later: "Differences") -> "Differences":
        seam, before, after = map(Differences.of, (self.tail.then(later.head), self.tail, later.head))
        return Differences(
            self.products + later.products + (seam.products - before.products - after.products),
            self.counts + later.counts + (seam.counts - before.counts - after.counts),
            self.head.then(later.head).part(slice(2)),
            self.tail.then(later.tail).part(slice(-2, None)),
        )

    @property
    def latest(self) -> Run:
        """The last two rows in time, in that order."""
        ascending = self.head.periods[0] <= self.tail.periods[-1]
        return self.tail if ascending else self.head.part(slice(None, None, -1))


def calendar_columns(periods: Array, seasons: int) -> Array:
    """The period, whose difference is the constant of the drift, and a dummy for each season but one."""
    return np.column_stack([periods, (periods % seasons)[:, None] == np.arange(1, seasons)])
