"""A model's rows divided by the values of a column. Every part keeps the design of the whole.

So a centre, a limit or a baseline is the same in all the parts, and their coefficients can be compared.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Source, Wanted
from ridgelab.data.source import ColumnValues, Kind
from ridgelab.model.feeds import TableFeed
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.lags import all_cells
from ridgelab.model.formula.tree import Text, quoted, to_text
from ridgelab.model.groupings import Grouping
from ridgelab.model.keys import stated_column
from ridgelab.model.levels import find_levels
from ridgelab.model.model import Model
from ridgelab.model.model_data import checked
from ridgelab.model.placing import Placing
from ridgelab.model.reduction import reduce_rows
from ridgelab.model.rewritten import Rewritten
from ridgelab.model.where import SomeRows
from ridgelab.numerics.dd import Mask

MAX_DIVIDED_CELLS = 50_000_000
"""Subgroups are fitted from memory if they have up to this many values in all. Else each reads the data."""


class Division:
    """`used` has the numbers of the model's rows. Of its `groupings`, the parts have those given here."""

    def __init__(
        self, model: Model, name: str, used: NDArray[np.int64], groupings: Sequence[Grouping]
    ) -> None:
        self._groupings = groupings
        self._spec, self._used, self._levels = model.spec, used, model.levels
        self._data = data = model._data
        self._source = data.source or data.as_table()
        column = stated_column(Columns(self._source), "by", name)
        absorbed = {name: kind for each in self._levels for name, kind in each.wanted.items()}
        self._kinds = {**absorbed, **data.design.wanted, **data.weighting.wanted}
        self._held: dict[tuple[str, Kind], ColumnValues] = {}
        self._is_held = len(used) * len(self._kinds) <= MAX_DIVIDED_CELLS
        own = {column.name: self._kinds.get(column.name, column.kind)}
        self.grouping = Grouping.of(
            column, self._cells(own | (self._kinds if self._is_held else {}))[column.name]
        )

    def _cells(self, wanted: Wanted) -> dict[str, ColumnValues]:
        """Of the rows used. No column is read twice."""
        if unread := {name: kind for name, kind in wanted.items() if (name, kind) not in self._held}:
            numbers, cells = all_cells(self._source, unread)
            used = slice(None) if len(numbers) == len(self._used) else np.searchsorted(numbers, self._used)
            self._held |= {(name, kind): cells[name][used] for name, kind in unread.items()}
        return {name: self._held[name, kind] for name, kind in wanted.items()}

    def part(self, code: int) -> Model:
        """The model of the rows with this code in `grouping`. Any absorbed effects are their own."""
        data, design, kept = self._data, self._data.design, self.grouping.codes == code
        numbers, label = self._used[kept], to_text(Text(self.grouping.labels[code]))
        source = _Held(self, kept) if self._is_held else Rewritten(self._source, partial(_only, numbers))
        feed = TableFeed(source, design, data.weighting)
        if self._levels:
            from ridgelab.model.absorbing import reduce_within

            levels = find_levels(source, [each.columns for each in self._levels], self._kinds)
            reduction = reduce_within(replace(feed, levels=levels))
            kept = kept if reduction.alone is None else kept & ~np.isin(self._used, reduction.alone)
        else:
            reduction = reduce_rows(feed, design, design.rounding)
        placing = _placing_of(data.placing, self._groupings, kept)
        data = checked(replace(data, reduction=reduction, placing=placing, findings=(), source=source))
        return Model(data, self._spec.narrowed(f"{quoted(self.grouping.column)} == {label}"))


class _Held(Rewritten):
    def __init__(self, division: Division, kept: Mask) -> None:
        super().__init__(division._source, iter)
        self._division, self._rows, self._numbers = division, np.flatnonzero(kept), division._used[kept]

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        values = {name: cells[self._rows] for name, cells in self._division._cells(wanted).items()}
        yield SomeRows(int(self._numbers[0]) - 1, len(self._rows), values, kept=self._numbers)

    reduce_parts = Source.reduce_parts


def _only(numbers: NDArray[np.int64], blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        if len(own := block.numbers[kept := np.isin(block.numbers, numbers)]):
            values = {name: cells[kept] for name, cells in block.values.items()}
            yield SomeRows(int(own[0]) - 1, len(own), values, kept=own)


def _placing_of(whole: Placing, groupings: Sequence[Grouping], kept: Mask) -> Placing:
    """The rows keep their time and their groups, which are not guessed again."""

    def within(codes: NDArray[np.intp], labels: tuple[str, ...]) -> tuple[NDArray[np.intp], tuple[str, ...]]:
        present, own = np.unique(codes[kept], return_inverse=True)
        return own, tuple(labels[code] for code in present)

    found = [Grouping(each.column, *within(each.codes, each.labels)) for each in groupings]
    if places := whole.places:
        periods = None if places.periods is None else places.periods[kept]
        groups, labels = (None, ()) if places.groups is None else within(places.groups, places.group_labels)
        places = replace(
            places, numbers=places.numbers[kept], periods=periods, groups=groups, group_labels=labels
        )
    return Placing(whole.structure, places, (), lambda: [each for each in found if each.labels[1:]])
