"""The levels of the absorbed factors: which columns they are made of, and which level each row has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ridgelab.common import lists
from ridgelab.common.errors import DataError, FormulaError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Source, Wanted
from ridgelab.data.cells import NUMBER, level_key
from ridgelab.data.source import ColumnValues, Kind
from ridgelab.model import column_names
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.periods import Calendar, Cells, timing_of
from ridgelab.model.formula.tree import Call, Expression, Name, Sum
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distinct import distinct, offsets
from ridgelab.numerics.rows import Codes

UNKNOWN = -1
"""The code of a row whose level is missing, or is none of those known."""

_TIMES = re.compile(r"##?|[:：*×^]")
"""Between the columns of a product, as R, Stata and fixest write it."""

_RUNNING_TIMES = column_names.YEAR, column_names.DATE, column_names.PERIOD
"""The names of times that run on, as months and days of the week do not."""

# Doubles cannot tell longer whole numbers apart, such as 18-digit codes of firms.
_LONGEST_NUMBER = 2.0**53

# The levels of blocks are merged once they come to this many times those merged before.
_WAITING = 4


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels of one factor: the values of a column, or the combinations of several that occur."""

    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    values: tuple[ColumnValues, ...]
    """Each column's distinct cells in order: numbers, or texts as `level_key` leaves them."""
    cells: Codes
    """Each level's place in the grid of those values, in ascending order."""
    calendar: Calendar | None = None
    """Of those columns that tell the time, if any do."""
    value_labels: tuple[tuple[tuple[str, str], ...], ...] = ()
    """Those of each column, so that new rows can name a level by its label."""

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
        return np.where(np.min(places, axis=0) < 0, UNKNOWN, self._grid.places(grid))

    @cached_property
    def _finders(self) -> list["_Finder"]:
        return list(map(_Finder, self.values, self.value_labels or [()] * len(self.values)))

    @cached_property
    def _grid(self) -> "_Finder":
        return _Finder(self.cells)

    def described(self, source: Source, calendar: Calendar | None) -> "Levels":
        """With its value labels and its time: the rows' own `calendar`, or else a column named as a time."""
        columns = [Columns(source).find(name) for name in self.columns]
        if calendar is None or not set(calendar.columns) <= set(self.columns):
            dated = (c for c in columns if c.kind == "date" or column_names.is_called(c, *_RUNNING_TIMES))
            time = next(dated, None)
            coding = (column_names.dated_as(time) or "plain") if time else "plain"
            calendar = timing_of((time.name,), cells_of(self), coding).calendar if time else None
        return replace(self, calendar=calendar, value_labels=tuple(column.value_labels for column in columns))

    def latest(self, cells: Cells, *, strictly: bool = False) -> tuple[Codes, Array]:
        """For each row, the last level up to its time that has its other columns, and the periods since."""
        size = len(cells[self.columns[0]])
        if self.calendar is None:
            return np.full(size, UNKNOWN), np.full(size, np.nan)
        own, asked = self._in_time(cells_of(self)), self._in_time(cells)
        order = np.argsort(own)
        found = order[np.searchsorted(own[order], asked, "left" if strictly else "right") - 1]
        gaps = asked - own[found]
        before = (gaps.real == 0) & (gaps.imag > 0 if strictly else gaps.imag >= 0)
        return np.where(before, found, UNKNOWN), np.where(before, gaps.imag, np.nan)

    def _in_time(self, cells: Cells) -> NDArray[np.complex128]:
        """Numbers that sort by the other columns, which are the real part, and then by the period."""
        assert self.calendar is not None
        others = np.zeros(len(cells[self.columns[0]]))
        for name, finder, values in zip(self.columns, self._finders, self.values, strict=True):
            if name not in self.calendar.columns:
                others = others * (len(values) + 1) + finder.places(cells[name])
        return others + 1j * self.calendar.periods_of(cells)

    @cached_property
    def steps(self) -> tuple[Codes, Array]:
        """The level that comes before each in time, or `UNKNOWN`, and by how many periods."""
        return self.latest(cells_of(self), strictly=True)

    def only(self, kept: Mask) -> "Levels":
        return replace(self, cells=self.cells[kept])


class _Finder:
    """Finds cells among some distinct `values`, which are in order."""

    def __init__(self, values: ColumnValues, value_labels: Sequence[tuple[str, str]] = ()) -> None:
        self._values, self._met = values, dict[str | None, int]({None: UNKNOWN})
        self._codes = {level_key(label): code for code, label in value_labels}

    @cached_property
    def _positions(self) -> dict[str | float, int]:
        return {value: position for position, value in enumerate(self._values.tolist())}

    @cached_property
    def _table(self) -> Codes | None:
        if (steps := offsets(self._values)) is None:
            return None
        table = np.zeros(steps[-1] + 1, np.intp)
        table[steps] = np.arange(len(steps))
        return table

    def _position(self, text: str) -> int:
        if text in self._positions:
            return self._positions[text]
        key = level_key(text)
        if key not in self._positions and not NUMBER.fullmatch(key):
            key = self._codes.get(key, key)
        is_number = self._values.dtype != object and NUMBER.fullmatch(key)
        return self._positions.get(float(key) if is_number else key, UNKNOWN)

    def places(self, cells: ColumnValues) -> Codes:
        values, met = self._values, self._met
        if cells.dtype == object:
            texts = cells.tolist()
            met.update({text: self._position(text) for text in set(texts) - met.keys()})
            return np.fromiter(map(met.__getitem__, texts), np.intp, len(texts))
        if not len(values):
            return np.full(len(cells), UNKNOWN)
        if self._table is None:
            places = np.searchsorted(values[:-1], cells)
        else:
            with np.errstate(invalid="ignore"):
                places = self._table.take((cells - values[0]).astype(np.intp), mode="clip")
        places[values.take(places) != cells] = UNKNOWN
        return places


def _distinct(cells: ColumnValues) -> ColumnValues:
    """In order, and without the missing."""
    if cells.dtype == object:
        return np.array(sorted(set(cells.tolist()) - {None}), object)
    return distinct(cells[~np.isnan(cells)])[0]


def absorbed_columns(source: Source, absorb: str | Sequence[str] | None) -> tuple[tuple[str, ...], ...]:
    """The columns of each factor that `absorb` names. A factor that is named twice counts once."""
    columns, factors = Columns(source), dict[frozenset[str], tuple[str, ...]]()
    typed = [absorb] if isinstance(absorb, str) and columns.matches(absorb) else lists.items(absorb)
    if len(typed) == 1 and columns.is_word(typed[0], "none"):
        return ()
    summed = (
        [item] if columns.matches(item) else item.split("+") for item in map(str, typed)
    )  # As in fixest.
    for item in chain.from_iterable(summed):
        names = [item] if columns.matches(item) else _TIMES.split(item)
        try:
            factor = tuple(dict.fromkeys(columns.find(name.strip(" `")).name for name in names))
        except FormulaError as error:
            template = N_("{option}: {cause}")
            raise OptionError(error.code, template, option=Option("absorb"), cause=error) from None
        factors.setdefault(frozenset(factor), factor)
    return tuple(factors.values())


def factors_typed(right: Expression | None, columns: Columns) -> set[str]:
    """The columns that the right side of a formula adds as factors by themselves."""
    signed = zip(right.arguments, right.signs, strict=True) if isinstance(right, Sum) else [(right, 1)]
    found = set()
    for node in (node for node, sign in signed if sign > 0):
        match node:
            case Call("factor", (Name(name), *_)):
                found.add(columns.find(name).name)
            case Name(name):
                found |= {
                    c.name
                    for c in map(columns.find, columns.matches(name))
                    if c.kind == "text" or c.categorical
                }
    return found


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


def levels_of(columns: tuple[str, ...], kinds: Wanted, cells: Cells) -> Levels:
    """Those that occur in some rows."""
    values = tuple(_distinct(cells[name]) for name in columns)
    grid = np.arange(min(map(len, values)))
    if len(columns) > 1 and len(grid):
        places = np.array(
            [_Finder(own).places(cells[name]) for name, own in zip(columns, values, strict=True)]
        )
        grid = _distinct(
            np.ravel_multi_index(tuple(places[:, places.min(axis=0) >= 0]), list(map(len, values)))
        )
    return Levels(columns, tuple(kinds[name] for name in columns), values, grid)


def _read_levels(source: Source, factors: Sequence[tuple[str, ...]], wanted: Wanted) -> tuple[Levels, ...]:
    def of(columns: tuple[str, ...], cells: Cells) -> Levels:
        return levels_of(columns, wanted, cells)

    def of_part(blocks: Iterator[Block]) -> list[list[Levels]]:
        found: list[list[Levels]] = []
        for block in blocks:
            found.append([of(columns, block.values) for columns in factors])
            if sum(len(each) for part in found[1:] for each in part) > _WAITING * sum(map(len, found[0])):
                found = [merged(found)]
        return found

    def merged(found: list[list[Levels]]) -> list[Levels]:
        tables = zip(factors, *(map(cells_of, part) for part in found), strict=True)
        return [
            of(names, {n: np.concatenate([each[n] for each in cells]) for n in names})
            for names, *cells in tables
        ]

    def folded(cells: Cells) -> Cells:
        keyed = np.frompyfunc(level_key, 1, 1)
        return {
            name: np.asarray(keyed(each)) if each.dtype == object else each for name, each in cells.items()
        }

    found = source.reduce_parts(wanted, of_part, list.__add__)
    if not found:
        return tuple(of(columns, dict.fromkeys(columns, np.zeros(0))) for columns in factors)
    return tuple(of(each.columns, folded(cells_of(each))) for each in merged(found))


def cells_of(levels: Levels) -> Cells:
    """The columns of a table with one row for each level."""
    places = np.unravel_index(levels.cells, [max(len(each), 1) for each in levels.values])
    return {name: own[at] for name, own, at in zip(levels.columns, levels.values, places, strict=True)}
