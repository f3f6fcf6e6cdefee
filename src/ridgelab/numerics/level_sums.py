"""The sums over the rows at each level of some factors. They add across blocks, and give the effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np

from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.dummies import Dummies, Tables, table_of
from ridgelab.numerics.effects import Effects
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import reciprocal


@dataclass(frozen=True, eq=False)
class LevelSums:
    """Of the columns [X, y], less a `shift` that lies among their values."""

    shift: Array
    squares: Array
    weights: tuple[Array, ...]
    sums: tuple[Array, ...]
    """For each factor, columns by levels."""
    tables: tuple[Tables, ...]
    """They are yet to be added up. Each is over twice the next, so that no row is added many times."""

    @staticmethod
    def of(rows: Rows, sizes: Sequence[int]) -> "LevelSums":
        assert rows.levels is not None
        factors, columns = list(zip(rows.levels.T, sizes, strict=True)), (*rows.x.T, rows.y)
        shift, squares = np.array([column[0] for column in columns], float), np.empty(len(columns))
        sums, weights = tuple(np.empty((len(columns), size)) for size in sizes), rows.case_weights
        for index, column in enumerate(columns):
            shifted = column - shift[index]
            weighted = shifted if weights is None else shifted * weights
            squares[index] = np.einsum("i,i", weighted, shifted)
            for own, (codes, size) in zip(sums, factors, strict=True):
                own[index] = np.bincount(codes, weighted, size)
        totals = tuple(np.bincount(codes, weights, size).astype(float) for codes, size in factors)
        tables = {
            (f, g): table_of(
                rows.levels[:, f], rows.levels[:, g], rows.case_weights_or_ones, (sizes[f], sizes[g])
            )
            for f, g in combinations(range(len(sizes)), 2)
        }
        return LevelSums(shift, squares, totals, sums, (tables,))

    def __add__(self, other: "LevelSums") -> "LevelSums":
        gap, tables = other.shift - self.shift, [*self.tables, *other.tables]
        squares = other.squares + gap * (2 * other.sums[0].sum(axis=1) + gap * other.weights[0].sum())
        while len(tables) > 1 and _cells(tables[-2]) <= 2 * _cells(tables[-1]):
            tables[-2:] = [_added(*tables[-2:])]
        sums = zip(self.sums, other.sums, other.weights, strict=True)
        return LevelSums(
            self.shift,
            self.squares + squares,
            tuple(map(np.add, self.weights, other.weights)),
            tuple(own + more + np.outer(gap, weights) for own, more, weights in sums),
            tuple(tables),
        )

    def effects(self) -> Effects:
        total = self.weights[0].sum()
        offset = self.sums[0].sum(axis=1) / total
        lengths = np.sqrt(np.maximum(self.squares - total * offset**2, 0))
        dummies = Dummies(self.weights, reduce(_added, self.tables))
        sums = [
            own.T - np.outer(weights, offset) for own, weights in zip(self.sums, self.weights, strict=True)
        ]
        values = tuple(
            np.ascontiguousarray((own - weights @ own / total).T * (weights > 0))
            for own, weights in zip(dummies.solve(sums, lengths), self.weights, strict=True)
        )
        between = [reciprocal(weights) @ own**2 for own, weights in zip(sums, self.weights, strict=True)]
        shares = between * reciprocal(lengths**2)
        return Effects(
            values, self.weights, dummies.rank, self.shift + offset, lengths, shares, lengths == 0, dummies
        )


def _cells(tables: Tables) -> int:
    return sum(table.nnz for table in tables.values())


def _added(first: Tables, second: Tables) -> Tables:
    return {pair: table + second[pair] for pair, table in first.items()}


def level_counts(rows: Rows, sizes: Sequence[int]) -> list[Array]:
    """For each factor, levels by: the sum of each factor's codes over the observations, and their number."""
    assert rows.levels is not None
    counts = None if rows.counts is None else np.ceil(rows.counts)
    columns = [*(codes if counts is None else codes * counts for codes in rows.levels.T), counts]
    return [
        np.column_stack([np.bincount(codes, column, size) for column in columns])
        for codes, size in zip(rows.levels.T, sizes, strict=True)
    ]


def shared_levels(counts: Sequence[Array]) -> list[Mask]:
    """The levels that are left once each row that is alone at a level has gone, repeatedly (Correia 2015).

    At a level of one row, the sums in its `level_counts` are that row's levels of every factor.
    """
    left = [each.astype(np.int64) for each in counts]
    alone = np.concatenate([each[each[:, -1] == 1] for each in left])
    while len(alone):
        gone = np.unique(alone, axis=0)
        for own, codes in zip(left, gone.T, strict=False):
            np.subtract.at(own, codes, gone)
        touched = np.concatenate([own[codes] for own, codes in zip(left, gone.T, strict=False)])
        alone = touched[touched[:, -1] == 1]
    return [each[:, -1] > 0 for each in left]
