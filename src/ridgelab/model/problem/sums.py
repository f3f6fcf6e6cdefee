"""Sums over the rows. Each can be asked for alone, and any number of them together in one pass."""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Generic, TypeVar

import numpy as np

from ridgelab.model.formula.design import Feature
from ridgelab.model.problem.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows, cache_rows

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# A piece has about this many cells, unless the terms are many. Shorter ones spend their time in Python.
_PIECE_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Piece:
    """A run of rows, with whatever several sums need of it."""

    rows: Rows
    _shared: dict[Hashable, Any] = field(default_factory=dict)

    def shared(self, function: Callable[[Rows], T]) -> T:
        """`function` of the rows, worked out for the first sum that asks. None of them may change it."""
        if function not in self._shared:
            self._shared[function] = function(self.rows)
        value: T = self._shared[function]
        return value


@dataclass(frozen=True, eq=False)
class RowSum(Generic[T_co]):
    """A value that is found on each run of rows, and merged."""

    problem: Problem
    key: Hashable | None
    """What the problem remembers the value by. With None it does not."""
    of: Callable[[Piece], object]
    """The outcome for one piece. It may be sent to a cluster, so it must hold no model."""
    merge: Callable[[Any, Any], object] = operator.add
    """Of the outcomes of adjoining pieces, in the order of the rows."""
    finish: Callable[[Any], T_co] = lambda total: total
    further: tuple[Feature, ...] = ()
    """Columns that the rows are to have after those of the design."""

    def value(self) -> T_co:
        value: T_co = summed([self])[0]
        return value


def long_pieces(rows: Rows) -> Iterator[Rows]:
    terms = rows.x.shape[1]
    count = max(round(len(rows) / max(_PIECE_CELLS // (terms + 2), 2 * cache_rows(terms))), 1)
    return rows.pieces(math.ceil(len(rows) / count))


def column_ranges(rows: Rows) -> Array:
    """The least and the greatest value of each column."""
    return np.array([rows.x.min(axis=0), rows.x.max(axis=0)], dtype=np.float64)


def summed(sums: Sequence[RowSum[object]]) -> list[Any]:
    """The value of each sum, from at most one pass for a model and the subsets of its terms."""
    new = [each for each in sums if each.key is None or not each.problem.remembers(each.key)]
    values: dict[RowSum[object], object] = {}
    for whole in dict.fromkeys(each.problem.whole for each in new):
        own = [each for each in new if each.problem.whole is whole]
        values |= {each: each.finish(total) for each, total in zip(own, _totals(own), strict=True)}
    return [
        values[each] if each.key is None else each.problem.remembered(each.key, partial(values.get, each))
        for each in sums
    ]


def _totals(sums: Sequence[RowSum[object]]) -> list[object]:
    whole = sums[0].problem.whole
    further = list(dict.fromkeys(feature for each in sums for feature in each.further))
    places = {feature: len(whole.names) + index for index, feature in enumerate(further)}
    columns = [
        (*whole.positions(each.problem.names), *map(places.__getitem__, each.further)) for each in sums
    ]
    works, merges = [each.of for each in sums], [each.merge for each in sums]

    def of_piece(rows: Rows) -> list[object]:
        pieces = {indices: Piece(_with_terms(rows, indices)) for indices in set(columns)}
        return [work(pieces[indices]) for work, indices in zip(works, columns, strict=True)]

    def merged(first: list[object], second: list[object]) -> list[object]:
        return [merge(*pair) for merge, *pair in zip(merges, first, second, strict=True)]

    def of_block(rows: Rows) -> list[object]:
        return reduce(merged, map(of_piece, long_pieces(rows)))

    return (whole.with_columns(further) if further else whole).map_rows(of_block, merged)


def _with_terms(rows: Rows, indices: tuple[int, ...]) -> Rows:
    """The leading columns need no copy."""
    if indices != tuple(range(count := len(indices))):
        return rows.with_terms(indices)
    return replace(rows, x=rows.x[:, :count], x_low=None if rows.x_low is None else rows.x_low[:, :count])
