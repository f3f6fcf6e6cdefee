"""A table with some of its cells filled in or blanked, as the rows go by."""

import copy
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Column, Source, Wanted
from ridgelab.data.cells import folded
from ridgelab.data.source import ColumnValues, Strictness
from ridgelab.findings import Finding
from ridgelab.findings.model import LabelsFilledDown, UnlabelledUnit
from ridgelab.model import column_names as names
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.factors import MISSING, grouped
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.lags import UNLABELLED
from ridgelab.model.formula.periods import timing_of
from ridgelab.model.groupings import filled_down, heads_blocks
from ridgelab.model.keys import FIRST_ROWS, MAX_CANDIDATES, MAX_HELD, first_block
from ridgelab.model.shape import Shape

T = TypeVar("T")


class Rewritten(Source):
    def __init__(
        self,
        whole: Source,
        rewrite: Callable[[Iterator[Block]], Iterator[Block]],
        found: Sequence[Finding] = (),
    ) -> None:
        self.whole, self._rewrite, self._found = whole, rewrite, found
        self.origin, self.columns, self.strict = whole.origin, whole.columns, whole.strict
        self.frequencies, self.time, self.as_given = whole.frequencies, whole.time, whole.as_given

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        return self._rewrite(self.whole.blocks(wanted))

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        rewrite = self._rewrite  # A cluster is sent this, and not the source.
        return self.whole.reduce_parts(wanted, lambda blocks: work(rewrite(blocks)), merge)

    def refusing(self, strict: Strictness) -> Self:
        twin = copy.copy(self)
        twin.whole, twin.strict = self.whole.refusing(strict) if strict else self.whole.lenient(), strict
        return twin

    def rescreened(self, **changes: object) -> Self:
        twin = copy.copy(self)
        twin.whole = self.whole.rescreened(**changes)
        return twin

    def line_of(self, row: int) -> int | None:
        return self.whole.line_of(row)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.whole.findings, *self._found)


def without_responses(source: Source, response: str, numbers: NDArray[np.int64]) -> Source:
    """The rows with these `numbers` cannot be fitted, but keep their place in time."""
    return Rewritten(source, partial(_blanked, response, numbers))


def _blanked(column: str, numbers: NDArray[np.int64], blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        if column in block.values:
            cells = block.values[column].copy()
            cells[np.isin(block.numbers, numbers)] = None if cells.dtype == object else np.nan
            block = replace(block, values={**block.values, column: cells})
        yield block


def with_blank_unit_named(source: Source, found: UnlabelledUnit) -> Source:
    """A unit whose label reads as missing gets that label back, so that it can have an effect."""
    return Rewritten(source, partial(_named, found.column), [found])


def _named(column: str, blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        if (cells := block.values.get(column)) is not None and cells.dtype == object:
            cells = np.where(is_missing(cells), UNLABELLED, cells)
            block = replace(block, values={**block.values, column: cells})
        yield block


def with_labels_filled_down(source: Source, formula: str, group: str | None) -> Source:
    """Yearbooks write a region once above its years, or a year once above its regions or months.

    Such a column is filled in if it is the stated `group`, or if the first rows then have the shape of a
    panel. Bare numbers may be a quantity that was measured once, so they must head the rows, and not be named
    in the formula.
    """

    def may_be_labels(column: Column) -> bool:
        heads_the_rows = column is source.columns[0] and folded(column.name) not in folded(str(formula))
        return heads_the_rows or names.holds_labels(column) or names.is_of_the_calendar(column)

    leading = [] if source.as_given else list(filter(may_be_labels, source.columns[:MAX_CANDIDATES]))
    leading = leading[:MAX_HELD]
    times = [
        column for column in leading if names.is_of_the_calendar(column) or names.mentions_a_time(column)
    ]
    stated = set(Columns(source).matches(str(group)) if group else ())
    wanted = {c.name: c.kind for c in source.columns if c.name in stated} | {
        column.name: column.kind for column in leading if times and len(leading) > 1
    }
    if not wanted or not (block := first_block(source, wanted)):
        return source
    first = {name: cells[:FIRST_ROWS] for name, cells in block.values.items()}
    filled = {name: filled_down(cells) for name, cells in first.items() if heads_blocks(cells)}
    first |= filled
    found = stated & filled.keys()
    for time in times if filled and len(leading) > 1 else ():
        periods = timing_of((time.name,), first, names.dated_as(time) or "plain").periods
        for column in leading:
            written_once = {time.name, column.name} & filled.keys()
            if written_once and column is not time and _is_panel(periods, first[column.name]):
                found |= written_once
    findings = [LabelsFilledDown(column=name) for name in filled if name in found]
    return Rewritten(source, partial(_filled, found), findings) if found else source


def _is_panel(periods: NDArray[np.float64], labels: ColumnValues) -> bool:
    codes = grouped(labels)[0]
    known = (codes != MISSING) & ~np.isnan(periods)
    return bool(known.any()) and Shape.of(periods[known], codes[known]).is_panel(labelled=False)


def _filled(columns: Collection[str], blocks: Iterator[Block]) -> Iterator[Block]:
    above: dict[str, ColumnValues] = {}
    for block in blocks:
        values = dict(block.values)
        for name in values.keys() & columns if block.size else ():
            values[name] = filled_down(np.append(above.get(name, values[name][:1]), values[name]))[1:]
            above[name] = values[name][-1:]
        yield replace(block, values=values)
