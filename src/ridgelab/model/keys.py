"""The columns that may name the rows or place them in time and groups, chosen by name and the first rows."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import FormulaError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Column, Source, Wanted
from ridgelab.data.moments import part_of_year, read_moments
from ridgelab.data.source import ColumnValues
from ridgelab.data.totals import numbered
from ridgelab.model import column_names as names
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.periods import Cells, timing_of
from ridgelab.model.groupings import SCALE_POINTS, heads_blocks, may_hold_groups
from ridgelab.model.shape import ROWS_PER_LABEL, Shape
from ridgelab.numerics.dd import Array

MAX_CANDIDATES = 40
"""At most this many columns are looked at in guessing the units and groups, ids and leading ones first."""
_LEADING_COLUMNS = 6
"""What a row belongs to usually stands at the left of a table."""
MAX_HELD = 6
"""In a table of 500 rows or more, only this many likely columns are tried as units, and as groups."""
FIRST_ROWS = 5000
"""Enough to rule a candidate out, so that a long table is not read for it."""
_WORTH_SCREENING = 500
_BARELY = 1.01
"""Rows for each label. In a long table that is shuffled, few labels recur within the first rows."""
_FIRST_CELLS = 100
"""Enough to show how a column is written."""

FEW_REPEATS = 0.1
"""With repeats in no more than this share of the rows, a time is spoilt, and not just another variable."""
_LIKELIER_QUANTITIES = ("T", "Q", "q", "mm")
_MAY_HOLD_A_YEAR = re.compile(r"^(?![SHRshr]\.?\d+$).*(\d\d|年)")
"""S11, S12 and S13 are likelier samples than years of the Showa era."""
_RECENT_YEARS = (1900, 2100)
_MAX_NAME_COLUMNS = 20
_NAMED_SHARE = 0.9
"""A column of names may lack a few."""
_SHORT_ROWS, _SHORT_BYTES = 20_000, 2**21
"""In a table this short, reading a few more columns costs next to nothing."""


class Time(NamedTuple):
    columns: tuple[str, ...]
    coding: str = "plain"
    """As `timing_of` takes it."""
    needs_year: bool = False
    """The name says too little, so the values have to be years or dates."""
    needs_units: bool = False
    """The name says nothing, so only the shape of a panel can show this to be the time."""


@dataclass(frozen=True)
class Keys:
    """The candidates, the likeliest first."""

    source: Source
    times: tuple[Time, ...] = ()
    units: tuple[Column, ...] = ()
    groups: tuple[Column, ...] = ()
    """Columns outside the formula that may divide the rows into groups, should they have no time."""
    groups_wait: bool = False
    """Only verdicts need the `groups`, so in a long table they are not read until they are asked for."""
    time_stated: bool = False
    group_stated: bool = False
    by_row: bool = False
    """The order of the rows is the time."""
    lagged: bool = False
    """Lags are to be taken, which cannot do without a time."""
    blank_units: Collection[str] = ()
    """The columns whose blanks are known to be one more unit."""
    inputs: Collection[str] = ()
    texts: Collection[str] = ()
    """The columns to read as text whatever their kind. That is slower, but no cell can spoil it."""

    def __bool__(self) -> bool:
        return bool(self.times or self.groups or self.group_stated or self.by_row)

    @cached_property
    def columns(self) -> Mapping[str, Column]:
        """Those of the table, in order."""
        return {column.name: column for column in self.source.columns}

    @property
    def wanted(self) -> Wanted:
        """What the first pass gathers."""
        labels = self.units if self.groups_wait else (*self.units, *self.groups)
        return self.kinds(
            [*(name for time in self.times for name in time.columns), *(c.name for c in labels)]
        )

    def kinds(self, held: Iterable[str]) -> Wanted:
        return {name: "text" if name in self.texts else self.columns[name].kind for name in held}

    def as_text(self) -> "Keys":
        return replace(self, texts=self.columns)


def keys_of(source: Source, time: object, group: object, *, taken: Collection[str], inputs: Wanted) -> Keys:
    """The keys for a formula with these `inputs`, apart from the columns `taken` as response or weights."""
    columns = Columns(source)
    given = (
        () if group is None or columns.is_word(group, "none") else (stated_column(columns, "group", group),)
    )
    by_row = columns.is_word(time, "rows")
    keys = Keys(
        source,
        units=given,
        time_stated=time is not None,
        group_stated=bool(given),
        by_row=by_row,
        inputs=inputs,
    )
    if by_row or columns.is_word(time, "none"):
        return keys
    others = [column for column in source.columns if column.name not in taken and column not in given]
    stated = [] if time is None else _stated_columns(columns, time)
    if given and stated == [*given]:
        raise OptionError(
            "time_is_group",
            N_("{option} and {other} name the same column, but the units and the time must differ."),
            option=Option("group"),
            other=Option("time"),
        )
    labels = _possible_labels([column for column in others if column not in stated], inputs)
    named = stated or _proposed_times(others, source)
    seen = [*named, *labels, *given, *(others[:MAX_CANDIDATES] if labels or given else ())]
    if not seen or not (block := first_block(source, {column.name: column.kind for column in seen})):
        return keys
    if block.strays and (as_text := first_block(source, dict.fromkeys(block.strays, "text"))):
        block = replace(block, values={**block.values, **as_text.values})
    first = {name: cells[:FIRST_ROWS] for name, cells in block.values.items()}
    times = _stated_times(stated, others, first) if stated else _guessed_times(named, others, source, first)
    keys = replace(keys, times=tuple(times), texts=set(block.strays), groups_wait=_is_long(source, block))
    if group is None:
        parts = {name for each in times for name in each.columns[1:]}
        labels = [c for c in labels if not names.is_of_the_calendar(c) and c.name not in parts]
        labels = [column for column in labels if names.holds_labels(column) or not names.is_of_a_life(column)]
        units = [column for column in labels if times and _may_be_unit(first[column.name])]
        groups = [c for c in labels if c.name not in inputs and may_hold_groups(c, first[c.name])]
        keys = replace(keys, units=tuple(units), groups=() if stated else tuple(groups))
    return _screened(keys, first) if block.size >= _WORTH_SCREENING else keys


def _is_long(source: Source, first: Block) -> bool:
    size = sum(path.stat().st_size for path in source.origin.paths if path.is_file())
    return size > _SHORT_BYTES or int(first.numbers[-1]) > _SHORT_ROWS


def _possible_labels(columns: list[Column], inputs: Wanted) -> list[Column]:
    """A numeric predictor, such as a dose, is never taken for the unit, unless it is named as an id."""
    ids = {column.name for column in columns if names.is_called_id(column)}
    free = [column for column in columns if inputs.get(column.name) != "number" or column.name in ids]
    likely = ids | {column.name for column in columns[:_LEADING_COLUMNS]}
    return sorted(free, key=lambda c: (c.name not in likely, not names.holds_labels(c)))[:MAX_CANDIDATES]


def first_block(source: Source, wanted: Wanted) -> Block | None:
    """A look at the first rows, in which no cell is refused."""
    with closing(block for block in source.lenient().blocks(wanted) if block.size) as blocks:
        return next(blocks, None)


def stated_column(columns: Columns, option: str, name: object) -> Column:
    try:
        return columns.find(str(name))
    except FormulaError as error:
        raise OptionError(error.code, N_("{option}: {cause}"), option=Option(option), cause=error) from None


def _stated_columns(columns: Columns, time: object) -> list[Column]:
    """`time` can also name the year and its parts, as "year,month"."""
    if isinstance(time, list | tuple):
        typed = list(time)
    else:
        typed = [time] if columns.matches(str(time)) else re.split(r"\s*[,，、]\s*", str(time))
    return [stated_column(columns, "time", name) for name in typed[:3] or [""]]


def _stated_times(stated: Sequence[Column], others: Iterable[Column], first: Cells) -> list[Time]:
    """A year that repeats may be completed by its months."""
    year, *parts = stated
    if parts:
        return [Time(tuple(column.name for column in stated), _stated_part(year, parts[0], first))]
    return [_alone(year), *_with_parts(year, [column for column in others if column is not year], first)]


def _stated_part(year: Column, part: Column, first: Cells) -> str:
    """What divides the year: as its name or its words say, or else by the number at which it starts again."""
    if names.is_called(part, names.QUARTER):
        return "quarters"
    if worded := _part_in(part, first):
        return worded
    years, parts = (read_moments(first[column.name]).numbers for column in (year, part))
    if names.is_called(part, names.MONTH) or not (years > np.fmin.reduce(years)).any():
        return "months"
    return {2: "halves", 4: "quarters"}.get(np.fmax.reduce(parts), "months")


def _alone(column: Column, *, needs_year: bool = False, needs_units: bool = False) -> Time:
    return Time((column.name,), names.dated_as(column) or "plain", needs_year, needs_units)


def _part_in(column: Column, first: Cells) -> str | None:
    return part_of_year(first[column.name][:_FIRST_CELLS]) if column.name in first else None


def _with_parts(year: Column, columns: Sequence[Column], first: Cells) -> list[Time]:
    """The year together with a column of its months or quarters, and one of days."""

    def column_of(pattern: re.Pattern[str], part: str = "") -> str | None:
        fitting = (c for c in columns if names.is_called(c, pattern) or _part_in(c, first) == part)
        return next((column.name for column in fitting if not names.dated_as(column)), None)

    month, quarter = column_of(names.MONTH, "months"), column_of(names.QUARTER, "quarters")
    day, part = column_of(names.DAY), column_of(names.PART)
    choices = (((quarter or part,), "quarters"), ((month or part,), "months"), ((month, day), "months"))
    return [
        Time((year.name, *filter(None, parts)), coding)
        for parts, coding in choices
        if all(parts) and not names.dated_as(year)
    ]


def _proposed_times(columns: Iterable[Column], source: Source) -> list[Column]:
    """The columns that their names, their kinds or their place at the head of the rows propose as times."""

    def is_proposed(column: Column) -> bool:
        heads_the_rows = column is source.columns[0] and (column.kind == "text" or column.row_labels)
        hinted = bool(names.dated_as(column)) or heads_the_rows or names.mentions_a_time(column)
        return _is_named(column, source) or (hinted and not names.is_of_a_life(column))

    return [column for column in columns if is_proposed(column)][:MAX_CANDIDATES]


def _is_named(column: Column, source: Source) -> bool:
    return column.name == source.time or names.is_called(column, *names.TIMES)


def _guessed_times(proposed: list[Column], others: list[Column], source: Source, first: Cells) -> list[Time]:
    named = [column for column in proposed if _is_named(column, source)]
    hinted = [column for column in proposed if column not in named]
    hinted = [column for column in hinted if _holds_times(column, first[column.name])]
    unnamed = [c for c in others if c.name in first and c not in proposed and not names.is_of_a_life(c)]
    unnamed = [column for column in unnamed if _holds_recent_times(column, first[column.name])]
    years = [column for column in named if column.name == source.time or names.is_called(column, names.YEAR)]
    dates = [column for column in named if names.dated_as(column) or names.is_called(column, names.DATE)]
    year = next((column for column in (*years, *hinted, *unnamed) if not names.dated_as(column)), None)
    times = [
        *map(_alone, years),
        *map(_alone, dates),
        *(_with_parts(year, [c for c in others if c is not year], first) if year else ()),
        *(_alone(column, needs_year=True) for column in hinted),
        *(_alone(column) for column in named if column.name not in _LIKELIER_QUANTITIES),
        *(_alone(column, needs_year=True, needs_units=True) for column in unnamed),
    ]
    return list(dict.fromkeys(times))


def _holds_times(column: Column, cells: ColumnValues) -> bool:
    if names.dated_as(column):
        return True
    cells = cells[~is_missing(cells)][:_FIRST_CELLS]
    if cells.dtype == object and not any(_MAY_HOLD_A_YEAR.search(text) for text in cells.tolist()):
        return False
    timing = timing_of((column.name,), {column.name: cells})
    return timing.calendar.unit != "number" and np.isfinite(timing.periods).mean() > 0.5


def _holds_recent_times(column: Column, cells: ColumnValues) -> bool:
    """Years, or the likes of 2021Q1, under a name that says nothing."""
    if cells.dtype == object:
        return _holds_times(column, cells)
    years, (earliest, latest) = cells[~np.isnan(cells)], _RECENT_YEARS
    are_years = len(years) and ((years >= earliest) & (years <= latest) & (years == np.floor(years))).all()
    return bool(are_years) and not names.is_called_id(column)


def _recurs(cells: ColumnValues, rows_per_label: float = ROWS_PER_LABEL) -> bool:
    labels = cells[~is_missing(cells)].tolist()
    return len(labels) > 0 and len(labels) >= rows_per_label * len(set(labels))


def _are_whole(cells: ColumnValues) -> bool:
    return cells.dtype == object or not (cells > np.floor(cells)).any()


def _may_be_unit(cells: ColumnValues) -> bool:
    """Ids need not recur in the first rows, which may all be of one year."""
    return _are_whole(cells) or _recurs(cells)


def _screened(keys: Keys, first: Cells) -> Keys:
    """Without the candidates that the first rows rule out."""
    times: list[Time] = []
    units = set(keys.units if keys.group_stated else ())
    for time in keys.times:
        timing = timing_of(time.columns, first, time.coding)
        periods = timing.periods[timed := ~np.isnan(timing.periods)]
        fitting = {
            column for column in keys.units if _may_go_with(periods, column, first[column.name][timed])
        }
        # The first rows of a shuffled table are unevenly spaced, though all its rows are not.
        steps = np.diff(periods)
        shuffled = (steps < 0).any() and (steps > 0).any() and _are_whole(first[time.columns[0]])
        alone_may_serve = timed.any() and (timing.even or shuffled) and not time.needs_units
        illegible = is_illegible(keys, time, first[time.columns[0]][~timed])
        if keys.time_stated or fitting or alone_may_serve or illegible:
            times.append(time)
            units |= fitting
    groups = [c for c in keys.groups if _recurs(first[c.name], _BARELY) or heads_blocks(first[c.name])]
    # Many groups can change a verdict, where a few are only suggested as a control.
    groups.sort(key=lambda c: not names.is_called_id(c) and len(set(first[c.name])) < SCALE_POINTS)
    kept = sorted((c for c in keys.units if c in units), key=lambda column: not _recurs(first[column.name]))
    return replace(keys, times=tuple(times), units=tuple(kept[:MAX_HELD]), groups=tuple(groups[:MAX_HELD]))


def is_illegible(keys: Keys, time: Time, unread: ColumnValues) -> bool:
    """Whether it is named as a year or a date, but holds figures in a form that cannot be read as one."""
    named = len(time.columns) == 1 and names.is_called(keys.columns[time.columns[0]], names.YEAR, names.DATE)
    return named and any(isinstance(cell, str) and re.search(r"\d", cell) for cell in unread[:_FIRST_CELLS])


def _may_go_with(periods: Array, column: Column, cells: ColumnValues) -> bool:
    """Whether `column` may hold the units of a panel with these periods."""
    labelled = ~is_missing(cells)
    if not labelled.any():
        return False
    if len(np.unique(periods)) >= (1 - FEW_REPEATS) * len(periods):  # Perhaps all are the first unit's.
        return _recurs(cells) and (names.holds_labels(column) or len(set(cells[:_FIRST_CELLS])) == 1)
    return len(Shape.of(periods[labelled], numbered(cells[labelled])).repeats) <= FEW_REPEATS * len(periods)


class KeyRows(NamedTuple):
    """The keys of some rows, and whether the model uses each."""

    numbers: NDArray[np.int64]
    used: NDArray[np.bool_]
    cells: Mapping[str, ColumnValues]

    @staticmethod
    def joined(parts: list["KeyRows"]) -> "KeyRows":
        numbers, used, cells = zip(*parts, strict=True)
        columns = {name: np.concatenate([each[name] for each in cells]) for name in cells[0]}
        return KeyRows(np.concatenate(numbers), np.concatenate(used), columns)


def column_of_names(source: Source, taken: Collection[str]) -> str | None:
    """A column of text in which nearly all the first rows have a label, and no two the same.

    It is the first with the fewest labels that hold a digit, since those are codes: 宮城県 and not R04000.
    """
    texts = [column.name for column in source.columns if column.kind == "text" and column.name not in taken]
    texts = texts[:_MAX_NAME_COLUMNS]
    if not texts or not (block := first_block(source, dict.fromkeys(texts, "text"))):
        return None
    codes = {}
    for name in texts:
        labels = [label for label in block.values[name].tolist() if label is not None]
        if len(set(labels)) == len(labels) >= _NAMED_SHARE * block.size:
            codes[name] = sum(map(bool, map(re.compile(r"\d").search, labels)))
    return min(codes, key=codes.__getitem__, default=None)


def names_of_rows(source: Source, column: str, numbers: NDArray[np.int64]) -> dict[int, str]:
    """The names that the rows with these numbers have."""

    def on_part(blocks: Iterator[Block]) -> dict[int, str]:
        found: dict[int, str] = {}
        for block in blocks:
            asked = np.isin(block.numbers, numbers)
            found.update(zip(block.numbers[asked].tolist(), block.values[column][asked], strict=True))
        return {number: name for number, name in found.items() if name is not None}

    return source.reduce_parts({column: "text"}, on_part, lambda first, second: first | second)
