"""The levels of the absorbed factors: which columns they are made of, and which level each row has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.common import lists
from ridgelab.common.errors import DataError, FormulaError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Source, Wanted
from ridgelab.data.cells import level_key
from ridgelab.data.source import ColumnValues, Kind
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.periods import Cells
from ridgelab.numerics.dd import Mask

Codes = NDArray[np.intp]

UNKNOWN = -1
"""The code of a row whose level is missing, or is none of those known."""

_TIMES = re.compile(r"##?|[:：*×^]")
"""Between the columns of a product, as R, Stata and fixest write it."""

# Doubles cannot tell longer whole numbers apart, such as 18-digit codes of firms.
_LONGEST_NUMBER = 2.0**53

# Whole numbers are looked up in a table if their range is within this many times their count.
_TABLE_SIZE = 16


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels of one factor: the values of a column, or the combinations of several that occur."""

    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    values: tuple[ColumnValues, ...]
    """Each column's distinct cells in order: numbers, or texts as `level_key` leaves them."""
    cells: Codes
    """Each level's place in the grid of those values, in ascending order."""

    @property
    def name(self) -> str:
        return ":".join(self.columns)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def wanted(self) -> Wanted:
        return dict(zip(self.columns, self.kinds, strict=True))

    def codes(self, cells: Cells) -> Codes:
        """Each row's level, or `UNKNOWN`."""
        places = [
            finder.places(cells[name]) for name, finder in zip(self.columns, self._finders, strict=True)
        ]
        if len(places) == 1 and len(self) == len(self.values[0]):
            return places[0]
        grid = np.ravel_multi_index(places, [max(len(each), 1) for each in self.values], mode="clip")
        return np.where(np.min(places, axis=0) < 0, UNKNOWN, _Finder(self.cells).places(grid))

    @cached_property
    def _finders(self) -> list["_Finder"]:
        return list(map(_Finder, self.values))

    def only(self, kept: Mask) -> "Levels":
        return replace(self, cells=self.cells[kept])


class _Finder:
    """Finds cells among some distinct `values`, which are in order."""

    def __init__(self, values: ColumnValues) -> None:
        self._values, self._met = values, dict[str | None, int]({None: UNKNOWN})
        self._texts = {text: at for at, text in enumerate(values.tolist())} if values.dtype == object else {}

    def places(self, cells: ColumnValues) -> Codes:
        values, met = self._values, self._met
        if cells.dtype == object:
            for text in set(texts := cells.tolist()) - met.keys():
                met[text] = (
                    self._texts[text] if text in self._texts else self._texts.get(level_key(text), UNKNOWN)
                )
            return np.fromiter(map(met.__getitem__, texts), np.intp, len(texts))
        if not len(values):
            return np.full(len(cells), UNKNOWN)
        if (own := _offsets(values)) is None:
            places = np.searchsorted(values[:-1], cells)
        else:
            table = np.zeros(own[-1] + 1, np.intp)
            table[own] = np.arange(len(own))
            with np.errstate(invalid="ignore"):
                places = table.take((cells - values[0]).astype(np.intp), mode="clip")
        places[values.take(places) != cells] = UNKNOWN
        return places


def _offsets(numbers: ColumnValues) -> Codes | None:
    """From the least, if they are whole steps that lie close enough together to index a table."""
    if not (len(numbers) and np.ptp(numbers) < _TABLE_SIZE * len(numbers)):
        return None
    steps = numbers - numbers.min()
    whole = steps.astype(np.intp)
    return whole if (whole == steps).all() else None


def _distinct(cells: ColumnValues) -> ColumnValues:
    """In order, and without the missing."""
    if cells.dtype == object:
        return np.array(sorted(set(cells.tolist()) - {None}), object)
    if (offsets := _offsets(cells)) is not None:
        return np.flatnonzero(np.bincount(offsets)) + cells.min()
    return np.unique(cells[~np.isnan(cells)])


def absorbed_columns(source: Source, absorb: str | Sequence[str] | None) -> tuple[tuple[str, ...], ...]:
    """The columns of each factor that `absorb` names. A factor that is named twice counts once."""
    columns, factors = Columns(source), {}
    typed = [absorb] if isinstance(absorb, str) and columns.matches(absorb) else lists.items(absorb)
    for item in () if len(typed) == 1 and columns.is_word(typed[0], "none") else map(str, typed):
        names = [item] if columns.matches(item) else _TIMES.split(item)
        try:
            factor = tuple(dict.fromkeys(columns.find(name.strip(" `")).name for name in names))
        except FormulaError as error:
            template = N_("{option}: {cause}")
            raise OptionError(error.code, template, option=Option("absorb"), cause=error) from None
        factors.setdefault(frozenset(factor), factor)
    return tuple(factors.values())


def find_levels(source: Source, factors: Sequence[tuple[str, ...]], kinds: Wanted) -> tuple[Levels, ...]:
    """Reads those columns: as `kinds` has them, or else as their own kind if that tells all their cells."""
    own = {column.name: column.kind for column in source.columns}
    wanted: dict[str, Kind] = {name: kinds.get(name, own[name]) for factor in factors for name in factor}
    as_text: Wanted = {name: kinds.get(name, "text") for name in wanted}
    try:
        found = _read_levels(source, factors, wanted)
    except DataError:
        return _read_levels(source, factors, as_text)
    numbers = (values for each in found for values in each.values if values.dtype != object)
    too_long = any(np.abs(values).max(initial=0) >= _LONGEST_NUMBER for values in numbers)
    return _read_levels(source, factors, as_text) if too_long else found


def _read_levels(source: Source, factors: Sequence[tuple[str, ...]], wanted: Wanted) -> tuple[Levels, ...]:
    def of(columns: tuple[str, ...], cells: Cells) -> Levels:
        values = tuple(_distinct(cells[name]) for name in columns)
        grid = np.arange(min(map(len, values)))
        if len(columns) > 1 and len(grid):
            places = np.array([_Finder(v).places(cells[n]) for n, v in zip(columns, values, strict=True)])
            known = tuple(places[:, places.min(axis=0) >= 0])
            grid = _distinct(np.ravel_multi_index(known, list(map(len, values))))
        return Levels(columns, tuple(wanted[name] for name in columns), values, grid)

    def merged(first: list[Levels], second: list[Levels]) -> list[Levels]:
        if not (first and second):
            return first or second
        both = [(a.columns, cells_of(a), cells_of(b)) for a, b in zip(first, second, strict=True)]
        return [of(columns, {n: np.append(a[n], b[n]) for n in columns}) for columns, a, b in both]

    def of_part(blocks: Iterator[Block]) -> list[Levels]:
        found: list[Levels] = []
        for block in blocks:
            found = merged(found, [of(columns, block.values) for columns in factors])
        return found

    def folded(cells: Cells) -> Cells:
        keyed = np.frompyfunc(level_key, 1, 1)
        return {name: keyed(each) if each.dtype == object else each for name, each in cells.items()}

    found = source.reduce_parts(wanted, of_part, merged)
    if not found:
        return tuple(of(columns, dict.fromkeys(columns, np.zeros(0))) for columns in factors)
    return tuple(of(each.columns, folded(cells_of(each))) for each in found)


def cells_of(levels: Levels) -> Cells:
    """The columns of a table with one row for each level."""
    places = np.unravel_index(levels.cells, [max(len(each), 1) for each in levels.values])
    return {name: own[at] for name, own, at in zip(levels.columns, levels.values, places, strict=True)}
