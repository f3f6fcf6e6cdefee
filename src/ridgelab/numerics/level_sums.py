"""The sums over the rows at each level of some factors. They add across blocks, and give the effects."""

import copy
from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.dummies import Dummies, Tables, table_of
from ridgelab.numerics.effects import AbsorbedEffects
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.summary import reciprocal

# So many rows wait to be put in a table, since making one takes time for each level too.
_WAITING_ROWS = 2**20


class LevelSums:
    """Of the columns [X, y], less a shift that lies among their values."""

    def __init__(self, rows: Rows, sizes: Sequence[int]) -> None:
        """Of some first rows. The factors have so many levels."""
        self.shift = np.append(rows.x[0], rows.y[0])
        self.squares = np.zeros(len(self.shift))
        self.weights = tuple(map(np.zeros, sizes))
        self.sums = tuple(np.zeros((len(self.shift), size)) for size in sizes)
        """For each factor, columns by levels."""
        self._tables: list[Tables] = []
        """Each is over twice the next, so that no row is added many times."""
        self._waiting: list[tuple[Codes, Array]] = []
        self.add(rows)

    def add(self, rows: Rows) -> "LevelSums":
        assert rows.levels is not None
        weights, shifted = rows.case_weights, np.empty(len(rows))
        for index, column in enumerate((*rows.x.T, rows.y)):
            np.subtract(column, self.shift[index], out=shifted)
            weighted = shifted if weights is None else shifted * weights
            self.squares[index] += np.einsum("i,i", weighted, shifted)
            for own, codes in zip(self.sums, rows.levels.T, strict=True):
                np.add.at(own[index], codes, weighted)
        self._waiting.append((rows.levels.T, weights := rows.case_weights_or_ones))
        for totals, codes in zip(self.weights, rows.levels.T, strict=True):
            np.add.at(totals, codes, weights)
        return self._tabulated(_WAITING_ROWS)

    def __add__(self, other: "LevelSums") -> "LevelSums":
        gap, total = other.shift - self.shift, copy.copy(self)
        total.squares = self.squares + other.squares
        total.squares += gap * (2 * other.sums[0].sum(axis=1) + gap * other.weights[0].sum())
        sums = zip(self.sums, other.sums, other.weights, strict=True)
        total.sums = tuple(np.outer(gap, weights) + own + more for own, more, weights in sums)
        total.weights = tuple(map(np.add, self.weights, other.weights))
        total._tables, total._waiting = self._tables + other._tables, self._waiting + other._waiting
        return total._tabulated(_WAITING_ROWS)

    def _tabulated(self, fewest_rows: int) -> "LevelSums":
        tables, sizes = self._tables, list(map(len, self.weights))
        if sum(len(each) for _, each in self._waiting) >= fewest_rows:
            codes = np.hstack([levels for levels, _ in self._waiting], dtype=np.int32)
            weights, self._waiting = np.hstack([each for _, each in self._waiting]), []
            shapes = {(f, g): (sizes[f], sizes[g]) for f, g in combinations(range(len(sizes)), 2)}
            tables.append({(f, g): table_of(codes[f], codes[g], weights, shapes[f, g]) for f, g in shapes})
        while len(tables) > 1 and _cells(tables[-2]) <= 2 * _cells(tables[-1]):
            tables[-2:] = [_added(*tables[-2:])]
        return self

    def effects(self) -> AbsorbedEffects:
        total = self.weights[0].sum()
        offset = self.sums[0].sum(axis=1) / total
        lengths = np.sqrt(np.maximum(self.squares - total * offset**2, 0))
        dummies = Dummies(self.weights, reduce(_added, self._tabulated(1)._tables[::-1]))
        sums = [
            own.T - np.outer(weights, offset) for own, weights in zip(self.sums, self.weights, strict=True)
        ]
        values = tuple(
            np.ascontiguousarray((own - weights @ own / total).T * (weights > 0))
            for own, weights in zip(dummies.solve(sums, lengths), self.weights, strict=True)
        )
        between = [reciprocal(weights) @ own**2 for own, weights in zip(sums, self.weights, strict=True)]
        shares = between * reciprocal(lengths**2)
        return AbsorbedEffects(
            values, self.weights, dummies.rank, self.shift + offset, lengths, shares, lengths == 0, dummies
        )


def _cells(tables: Tables) -> int:
    return sum(table.nnz for table in tables.values())


def _added(first: Tables, second: Tables) -> Tables:
    return {pair: table + second[pair] for pair, table in first.items()}


class LevelCounts:
    """Enough to find the rows that are alone at a level, with no row held."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._totals = [np.zeros((len(sizes), size), np.int64) for size in sizes]
        """For each factor, factors by levels: the sum of another's codes, or the count in its own place."""

    def add(self, rows: Rows) -> None:
        """A row with a frequency above 1 is not alone."""
        assert rows.levels is not None
        times = np.ones(len(rows), np.int64) if rows.counts is None else 1 + (rows.counts > 1)
        self._add(rows.levels.T, times)

    def _add(self, levels: Codes, times: NDArray[np.int64]) -> None:
        for factor, totals in enumerate(self._totals):
            for other, codes in enumerate(levels):
                np.add.at(totals[other], levels[factor], times if other == factor else times * codes)

    def __add__(self, other: "LevelCounts") -> "LevelCounts":
        total = copy.copy(self)
        total._totals = list(map(np.add, self._totals, other._totals))
        return total

    def shared(self) -> list[Mask]:
        """The levels that are left once each row that is alone at one has gone, repeatedly (Correia 2015).

        At a level of one row, the sums are that row's other levels. The rows are taken out of these counts.
        """
        touched = [np.arange(totals.shape[1]) for totals in self._totals]
        while True:
            alone = []
            for factor, (totals, levels) in enumerate(zip(self._totals, touched, strict=True)):
                single = levels[totals[factor, levels] == 1]
                alone.append(totals[:, single])
                alone[-1][factor] = single
            if not (gone := np.unique(np.hstack(alone), axis=1)).size:
                return [totals[factor] > 0 for factor, totals in enumerate(self._totals)]
            self._add(gone, np.full(gone.shape[1], -1))
            touched = list(gone)
