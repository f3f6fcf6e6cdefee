"""The rows of a table that meet a condition, and the description of their columns."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from operator import add
from typing import Self, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, FormulaError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Description, Kind, ReadOptions, Source, Wanted, description, open_source
from ridgelab.data.moments import read_moments
from ridgelab.data.names import EVERY_COLUMN
from ridgelab.data.source import ColumnValues
from ridgelab.findings import Finding
from ridgelab.findings.model import RowsSelected
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.comparisons import SoughtTexts
from ridgelab.model.formula.condition import Condition, parse_condition
from ridgelab.numerics.dd import Array, Mask

T = TypeVar("T")


def selected(source: Source, where: str | None) -> Source:
    """The rows of `source` that meet the condition, if there is one. They keep their numbers."""
    return filtered(screened_for(source, where), where)


def screened_for(source: Source, where: str | None) -> Source:
    """All the rows, to be checked for totals knowing which of them meet the condition."""
    if where is None:
        return source
    every_row = source.rescreened(totals="keep", leave_out=()).lenient()
    return source.rescreened(are_used=partial(_meeting, every_row, condition_on(source, where)))


def filtered(source: Source, where: str | None) -> Source:
    """As `selected`, but what has been settled about totals stands."""
    return source if where is None else _Selection(source, condition_on(source, where))


def describe(data: object, *, where: str | None = None, **options: Unpack[ReadOptions]) -> Description:
    """Read every column once. A cell that a model would refuse is counted and shown here.

    `data` is a path or a frame, and `where` a condition on its rows, as for `Model`.
    `options` say how to read `data`: see `ridgelab.data.ReadOptions`.
    """
    return description.describe(selected(open_source(data, EVERY_COLUMN, **options), where))


def condition_on(source: Source, where: str) -> Condition:
    try:
        return parse_condition(where, Columns(source))
    except FormulaError as error:
        raise FormulaError(error.code, N_("{option}: {cause}"), option=Option("where"), cause=error) from None


def _meeting(source: Source, condition: Condition, numbers: NDArray[np.intp]) -> Mask:
    """Which of the rows with these `numbers` meet the condition."""

    def among(blocks: Iterator[Block]) -> list[NDArray[np.int64]]:
        return [np.intersect1d(b.numbers[_holds(_truth(condition, b.values))], numbers) for b in blocks]

    return np.isin(numbers, np.concatenate([numbers[:0], *source.reduce_parts(condition.wanted, among, add)]))


def unfiltered(source: Source) -> Source:
    """The table before any condition."""
    return source.whole if isinstance(source, _Selection) else source


@dataclass(frozen=True)
class SomeRows(Block):
    kept: NDArray[np.int64] = field(kw_only=True)

    @property
    def numbers(self) -> NDArray[np.int64]:
        return self.kept

    def pieces(self, rows: int) -> Iterator[Block]:
        for start, piece in zip(range(0, self.size, rows), super().pieces(rows), strict=True):
            kept = self.kept[start : start + rows]
            yield SomeRows(int(kept[0]) - 1, piece.size, piece.values, kept=kept)


@dataclass
class _Count:
    sought: SoughtTexts
    kept: int = 0
    total: int = 0
    undecided: int = 0
    complete: bool = False

    def __add__(self, other: "_Count") -> "_Count":
        sums = self.kept + other.kept, self.total + other.total, self.undecided + other.undecided
        return _Count(self.sought + other.sought, *sums, self.complete and other.complete)


class _Selection(Source):
    def __init__(self, whole: Source, condition: Condition) -> None:
        self.whole, self._condition = whole, condition
        self.columns, self.frequencies, self.time = whole.columns, whole.frequencies, whole.time
        self.as_given = whole.as_given
        self.origin = replace(whole.origin, options=(*whole.origin.options, ("where", condition.text)))
        self._reader = whole.refusing(partial(_needed, condition) if whole.strict else False)
        self._counted: dict[str, Finding] = {}
        """Shared with the lenient twin."""

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        blocks = self._reader.blocks({**self._condition.wanted, **wanted})
        yield from _filtered(blocks, self._condition, wanted, count := _Count(self._condition.sought()))
        self._note(count)

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        condition = self._condition  # A cluster is sent this, and not the source.

        def on_part(blocks: Iterator[Block]) -> tuple[T, _Count]:
            return work(_filtered(blocks, condition, wanted, count := _Count(condition.sought()))), count

        outcome, count = self._reader.reduce_parts(
            {**condition.wanted, **wanted}, on_part, lambda a, b: (merge(a[0], b[0]), a[1] + b[1])
        )
        self._note(count)
        return outcome

    def _note(self, count: _Count) -> None:
        if not count.complete:
            return
        count.sought.check()
        if count.total and not count.kept:
            template = N_(
                "None of the {total} rows meets the condition {condition}. Check its values in {option}."
            )
            text = self._condition.text
            raise DataError(
                "no_rows_selected", template, total=count.total, condition=text, option=Option("where")
            )
        self._counted["rows"] = RowsSelected(
            condition=self._condition.text, kept=count.kept, total=count.total, undecided=count.undecided
        )

    def lenient(self) -> Self:
        twin = copy.copy(self)
        twin.whole = twin._reader = self.whole.lenient()
        twin.strict = False
        return twin

    def rescreened(self, **changes: object) -> Self:
        return type(self)(self.whole.rescreened(**changes), self._condition)

    def line_of(self, row: int) -> int | None:
        return self.whole.line_of(row)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.whole.findings, *self._counted.values())


def _truth(condition: Condition, values: Mapping[str, ColumnValues]) -> Array:
    """Not 0 where the condition holds, and NaN where it rests on a missing value."""
    return condition.on({name: as_kind(kind, values[name]) for name, kind in condition.wanted.items()})


def _holds(truth: Array) -> Mask:
    return np.greater(np.abs(truth), 0)


def _needed(condition: Condition, column: str, values: Mapping[str, ColumnValues]) -> Mask | bool:
    """The rows in which `column` must be readable. A part of a folder lacks the keys that its path gives."""
    if column in condition.wanted or not condition.wanted.keys() <= values.keys():
        return True
    return _holds(_truth(condition, values))


def _filtered(
    blocks: Iterator[Block], condition: Condition, wanted: Wanted, count: _Count
) -> Iterator[Block]:
    for block in blocks:
        truth = _truth(condition, block.values)
        count.sought.see(block.values)
        kept = _holds(truth)
        numbers = block.numbers[kept]
        count.kept += len(numbers)
        count.total += block.size
        count.undecided += int(np.isnan(truth).sum())
        if len(numbers):
            values = {name: block.values[name][kept] for name in wanted}
            # A stray is missing in `values`, so there are no more of them than that among the rows kept.
            strays = {
                name: stray._replace(cells=cells)
                for name, stray in block.strays.items()
                if name in wanted and (cells := _strays_kept(stray.cells, stray.row, values[name], numbers))
            }
            yield SomeRows(int(numbers[0]) - 1, len(numbers), values, strays, kept=numbers)
    count.complete = True


def _strays_kept(cells: int, first: int, values: ColumnValues, numbers: NDArray[np.int64]) -> int:
    return min(cells - (first not in numbers), int(np.isnan(values).sum()))


def as_kind(kind: Kind, cells: ColumnValues) -> ColumnValues:
    """A column that is being read as categories, as the numbers or dates that the condition compares."""
    if kind == "text" or cells.dtype != object:
        return cells
    moments = read_moments(cells)
    return moments.days if kind == "date" else moments.numbers
