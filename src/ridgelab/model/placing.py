"""From the keys of the rows to their structure.

Each candidate for the time is read as a series or, with a column that has the `Shape` of its units, as a
panel. The plainest reading stands. If a few rows spoil it, the model is refused and they are named.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError
from ridgelab.data import Column
from ridgelab.data.source import ColumnValues
from ridgelab.findings import Finding
from ridgelab.findings.model import GroupsPassedOver, RowsInTime, TimePassedOver, TimeRepeated, UnlabelledUnit
from ridgelab.model import column_names as names
from ridgelab.model import doubts
from ridgelab.model.formula.factors import grouped
from ridgelab.model.formula.lags import all_cells
from ridgelab.model.formula.periods import Timing, counted_within, timing_of
from ridgelab.model.groupings import Grouping, filled_down, groupings_among, heads_blocks, may_hold_groups
from ridgelab.model.keys import FEW_REPEATS, KeyRows, Keys, Time, is_illegible
from ridgelab.model.shape import ROWS_PER_LABEL, Shape
from ridgelab.model.structure import Places, Structure
from ridgelab.model.where import unfiltered
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distinct import distinct

_MOST_UNREAD = 0.25
"""A column with no time in a larger share of the rows is not their time."""
_UNBROKEN = 0.9
"""The share of steps that lead to the next period, in a run that chance would hardly give."""
_SHORTEST_RUN = 5
_CODE = re.compile(r"[A-Za-z]{1,3}[-_]?[0-9]+")
_PLAINEST_FIRST = ("year", "quarter", "month", "working_day", "day", "number")


@dataclass(frozen=True, eq=False)
class Placing:
    structure: Structure
    places: Places | None = None
    findings: tuple[Finding, ...] = ()
    find_groupings: Callable[[], list[Grouping]] = list

    @cached_property
    def groupings(self) -> tuple[Grouping, ...]:
        """The unused columns that could be groups. In a long table this may read them."""
        return tuple(self.find_groupings())


@dataclass(frozen=True, eq=False)
class _Reading:
    """The rows as a series or, with `units`, as a panel."""

    timing: Timing
    units: Grouping | None = None
    fault: DataError | None = None
    """What keeps them from being so."""

    @cached_property
    def runs_on(self) -> bool:
        """Whether most rows have a row of their unit in the period before."""
        places = self.timing.periods + 1j * (self.units.codes if self.units else 0)
        units = len(self.units.labels) if self.units else 1
        return 2 * int(np.isin(places - 1, places).sum()) >= len(places) - units


@dataclass(frozen=True, eq=False)
class _Table:
    keys: Keys
    rows: KeyRows
    _labels: dict[str, Grouping] = field(default_factory=dict)

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        return self._used(self.rows.numbers)

    def _used(self, cells: ColumnValues) -> ColumnValues:
        return cells if self.rows.used.all() else cells[self.rows.used]

    def with_columns(self, columns: Collection[Column]) -> "_Table":
        """Reads those that the first pass has not gathered."""
        keys, unread = self.keys, [column.name for column in columns if column.name not in self.rows.cells]
        if not unread:
            return self
        try:
            cells = all_cells(keys.source, keys.kinds(unread))[1]
        except DataError:
            cells = all_cells(keys.source, keys.as_text().kinds(unread))[1]
        return _Table(keys, self.rows._replace(cells={**self.rows.cells, **cells}))

    def cells(self, name: str) -> ColumnValues:
        return self._used(self.rows.cells[name])

    def filled(self, name: str) -> ColumnValues:
        """The same, filled down if each label is written once."""
        cells = self.rows.cells[name]
        return (filled_down(cells) if heads_blocks(cells) else cells)[self.rows.used]

    def labels(self, column: Column) -> Grouping:
        if column.name not in self._labels:
            self._labels[column.name] = Grouping.of(column, self.cells(column.name))
        return self._labels[column.name]

    def timing(self, time: Time, units: Grouping | None = None) -> Timing:
        name, codes = time.columns[0], units.codes if units else None
        if codes is None and len(time.columns) == 1 and self.rows.cells[name].dtype != object:
            values, places = distinct(self.cells(name))  # Numbers tell their calendar once each.
            timing = timing_of(time.columns, {name: values}, time.coding)
            return replace(timing, periods=timing.periods[places])
        return timing_of(time.columns, self.rows.cells, time.coding, self.rows.used, codes)


def place(keys: Keys, rows: KeyRows) -> Placing:
    """The structure of the rows that are used.

    Too few rows of a unit with no label, such as a region coded NA, may be used to show that it is one. Then
    the whole table decides.
    """
    try:
        return _place(_Table(keys, rows))
    except DataError as error:
        if error.code != "group_missing" or not (columns := _with_blank_units(keys)):
            raise
    return _place(_Table(replace(keys, blank_units=columns), rows))


def _with_blank_units(keys: Keys) -> set[str]:
    """The columns whose blanks are a unit, or enough for one, in the whole table, if that can be placed."""
    try:
        numbers, cells = all_cells(unfiltered(keys.source), keys.as_text().wanted)
        whole = _Table(keys, KeyRows(numbers, np.ones(len(numbers), bool), cells))
        findings = _place(whole).findings
    except DataError:
        return set()
    filling = {column.name for column in keys.units if whole.labels(column).blanks_fill_a_group}
    return filling | {found.column for found in findings if isinstance(found, UnlabelledUnit)}


def _place(table: _Table) -> Placing:
    keys, rows = table.keys, table.rows
    timings = {time: table.timing(time) for time in keys.times}
    if reading := _plainest(table, timings):
        if reading.fault:
            raise reading.fault
        if keys.lagged and reading.units is None:
            _check_one_unit(table, reading.timing)
        return _in_time(table, reading.timing, reading.timing.periods, reading.units)
    given = _stated_groups(table) if keys.group_stated else None
    if keys.by_row:
        within = grouped(rows.cells[given.column])[0] if given else np.zeros(len(rows.numbers), np.intp)
        return _in_time(table, None, counted_within(within)[rows.used], given)
    waves = next((time for time, timing in timings.items() if _are_waves(table, time, timing)), None)
    needed = next(iter(timings), None) if keys.time_stated else waves if keys.lagged else None
    if needed and (fault := _fault(table, table.timing(needed, given), given)):
        raise fault
    if given is None:
        return Placing(Structure(stated=True)) if keys.time_stated else _independent(table, timings, waves)
    if len(given.labels) < 2:
        raise doubts.one_group(given.column)
    places = Places(table.numbers, None, given.codes, given.labels)
    return Placing(Structure("groups", None, given.column, stated=True), places, _unlabelled(table, given))


def _stated_groups(table: _Table) -> Grouping:
    groups = table.labels(table.keys.units[0])
    if groups.blank.any() and not (groups.blanks_fill_a_group or groups.column in table.keys.blank_units):
        raise doubts.no_value(
            "group_missing", int(table.numbers[groups.blank.argmax()]), groups.column, "group"
        )
    return groups.completed()


def _unlabelled(table: _Table, groups: Grouping | None) -> tuple[Finding, ...]:
    count = int(table.labels(table.keys.columns[groups.column]).blank.sum()) if groups else 0
    return (UnlabelledUnit(column=groups.column, count=count),) if groups and count else ()


def passed_over(keys: Keys) -> Placing:
    """Of a table that is too long for a guess."""
    if keys.times:
        return Placing(Structure(), None, (TimePassedOver(column=keys.times[0].columns[0], row=None),))
    return Placing(Structure(), None, (GroupsPassedOver(columns=[column.name for column in keys.groups]),))


def _plainest(table: _Table, timings: dict[Time, Timing]) -> _Reading | None:
    """Of the readings in which rows mostly follow one another, the one with the longest unit of time."""
    found = (reading for time, timing in timings.items() if (reading := _reading(table, time, timing)))
    if table.keys.time_stated:
        return next(found, None)
    readings = list(found)
    if len(readings) > 1:
        readings.sort(key=lambda each: (not each.runs_on, _PLAINEST_FIRST.index(each.timing.calendar.unit)))
    overruling = (other for other in readings[1:] if _overrules(table, other, readings[0]))
    return next(overruling, readings[0] if readings else None)


def _overrules(table: _Table, other: _Reading, plainest: _Reading) -> bool:
    """Whether `other` shows that the plainest reading is a false one.

    A count of periods overrules days that put the rows in another order, as dates of entry do, and dates that
    only divide its periods further, as those of a survey's interviews do. The units of a yearly panel are
    mere parts of the year if finer times make one series of the same years.
    """
    unit, dates, counts = plainest.timing.calendar.unit, plainest.timing.periods, other.timing.periods
    if unit != "number" and _counts_periods(table, other.timing) and not other.fault:
        if (np.diff(counts[np.lexsort((counts, dates))]) < 0).any():
            return unit.endswith("day")
        return len(np.unique(counts)) < len(np.unique(dates))
    if unit != "year" or plainest.units is None or other.units or other.timing.calendar.unit == "number":
        return False
    same_years = np.abs(_years_spanned(other.timing) - _years_spanned(plainest.timing)).max() <= 1
    return bool(same_years) and not names.is_called_id(table.keys.columns[plainest.units.column])


def _years_spanned(timing: Timing) -> Array:
    ends = np.nanmin(timing.periods), np.nanmax(timing.periods)
    return np.array([float(str(timing.calendar.label(end))[:4]) for end in ends])


def _counts_periods(table: _Table, timing: Timing) -> bool:
    column = table.keys.columns[timing.calendar.columns[0]]
    return timing.calendar.unit == "number" and names.is_called(column, names.PERIOD)


def _reading(table: _Table, time: Time, timing: Timing) -> _Reading | None:
    keys, timed = table.keys, ~np.isnan(timing.periods)
    if timed.mean() < 1 - _MOST_UNREAD or (time.needs_year and timing.calendar.unit == "number"):
        return None
    if keys.group_stated:
        return _panel(table, time, timing, keys.units[0])
    periods = distinct(timing.periods[timed])[0]
    repeats = np.count_nonzero(timed) - len(periods)
    unique = not repeats and (timing.even or keys.time_stated)
    # Firms that close their years in March, June, September and December look like one quarterly series.
    columns = [c for c in keys.units if not unique or (time.coding == "dates" and names.is_called_id(c))]
    for labelled in (True, False):
        fitting = (c for c in columns if names.holds_labels(c) == labelled and c.name not in time.columns)
        if panels := [panel for column in fitting if (panel := _panel(table, time, timing, column))]:
            return min(panels, key=lambda panel: _preference(table, panel))
    unbroken = len(periods) > 1 and (np.diff(periods) == 1).mean() >= _UNBROKEN
    spoilt = repeats <= FEW_REPEATS * len(timed) and unbroken
    if (unique or spoilt) and (len(periods) > 1 or keys.time_stated) and not time.needs_units:
        return _Reading(timing, None, _fault(table, timing, None))
    return None


def _preference(table: _Table, panel: _Reading) -> tuple[bool, int, bool]:
    """Of several columns of units: one with no fault, the one with the fewest, and names before codes."""
    assert panel.units is not None
    return bool(panel.fault), len(panel.units.labels), table.keys.columns[panel.units.column].kind != "text"


def _panel(table: _Table, time: Time, pooled: Timing, column: Column) -> _Reading | None:
    """The rows as a panel with this column of units, if they have that shape."""
    keys, units = table.keys, table.labels(column)
    known = ~units.blank & ~np.isnan(pooled.periods)
    if 2 * np.count_nonzero(known) < len(known):
        return None
    if not keys.group_stated and (len(known) < ROWS_PER_LABEL * len(units.labels) or len(units.labels) < 2):
        return None
    rows = ... if known.all() else known
    timing, shape = pooled, Shape.of(pooled.periods[rows], units.codes[rows])
    if not _steps_with_the_table(table, pooled, shape):
        timing = table.timing(time, units)
        shape = Shape.of(timing.periods[rows], units.codes[rows])
    labelled = keys.group_stated or names.holds_labels(column)
    fits = shape.is_panel(labelled=labelled) and (shape.runs_on or not time.needs_year)
    if not fits and not shape.observed and labelled and not time.needs_units:
        # What the user has stated needs less evidence.
        overlap = shape.rows > shape.periods or shape.labels == 1
        if keys.group_stated:
            fits = keys.time_stated or (timing.even and shape.periods > 1 and (overlap or keys.lagged))
        else:
            fits = keys.time_stated and overlap
    if not fits:
        return None
    if column.name in keys.blank_units or _blanks_are_a_unit(timing.periods, units, stated=keys.group_stated):
        units = units.completed()
    faultless = known.all() and not shape.observed and not np.isnan(timing.periods).any()
    return _Reading(timing, units, None if faultless else _fault(table, timing, units))


def _steps_with_the_table(table: _Table, pooled: Timing, shape: Shape) -> bool:
    """Whether the units mostly go from one plain number to the next, and so have the table's own periods."""
    calendar = pooled.calendar
    plain = calendar.coding == "plain" and table.rows.cells[calendar.columns[0]].dtype != object
    unbroken = len(calendar.times) == 1 and np.ptp(pooled.periods) == shape.periods - 1
    return bool(plain and unbroken and shape.followed > 1 / 2)


def _blanks_are_a_unit(periods: Array, units: Grouping, *, stated: bool) -> bool:
    """As they are where a country is coded NA, and not where some rows have lost their labels.

    They must be unique in time, and either make a long run, or stand in a period that has every other unit.
    In a column that the user has `stated`, it is enough that they are about as many as a unit's rows.
    """
    own = np.sort(periods[units.blank])
    if len(own) < 2 or not (np.diff(own) > 0).all():
        return False
    every, counts = np.unique(periods, return_counts=True)
    ranks = np.searchsorted(every, own)
    long_run = len(own) >= _SHORTEST_RUN and (np.diff(ranks) == 1).mean() >= _UNBROKEN
    return bool(
        long_run or (counts[ranks] > len(units.labels)).any() or (stated and units.blanks_fill_a_group)
    )


def _fault(table: _Table, timing: Timing, units: Grouping | None) -> DataError | None:
    """The first row with no time or no unit, or else the first two rows in one place."""
    keys, numbers, columns = table.keys, table.numbers, timing.calendar.columns
    if len(unread := np.flatnonzero(np.isnan(timing.periods))):
        cells = [table.cells(name)[unread[0]] for name in columns]
        return doubts.no_time(int(numbers[unread[0]]), columns, cells, stated=keys.time_stated)
    if units and units.blank.any():
        row = int(numbers[units.blank.argmax()])
        if keys.group_stated:
            return doubts.no_value("group_missing", row, units.column, "group")
        may_be_one = _blanks_are_a_unit(timing.periods, units, stated=True)
        return doubts.no_unit(row, units.column, ", ".join(columns), may_be_one=may_be_one)
    repeats = _repeats(timing.periods, units)
    return doubts.repeated(timing, units, numbers, repeats) if len(repeats) else None


def _repeats(periods: Array, units: Grouping | None = None) -> NDArray[np.intp]:
    return Shape.of(periods, units.codes if units else np.zeros(len(periods), np.intp)).repeats


def _check_one_unit(table: _Table, timing: Timing) -> None:
    """Refuse a series that may be several units, one after another.

    Their labels divide the time into stretches, as the names of eras do. So the column must be named as an
    id, or else be outside the formula, and either stand before the time or hold codes such as F1 and F2.
    """
    keys, order = table.keys, np.argsort(timing.periods)
    position = list(keys.columns).index
    for column in keys.units:
        if column.name in keys.inputs and not names.is_called_id(column):
            continue
        units = Grouping.of(column, table.filled(column.name)).completed()
        changes = np.flatnonzero(np.diff(units.codes[order]))
        in_turn = 0 < len(changes) == len(units.labels) - 1 and len(order) >= 2 * len(units.labels)
        leads = position(column.name) < position(timing.calendar.columns[0])
        if in_turn and (leads or names.is_called_id(column) or all(map(_CODE.fullmatch, units.labels))):
            raise doubts.units_in_turn(units, table.numbers, order[changes[0] : changes[0] + 2])


def _are_waves(table: _Table, time: Time, timing: Timing) -> bool:
    """Whether it is a time that repeats, as a survey's year does, and not a duration or a mere month."""
    periods = timing.periods[~np.isnan(timing.periods)]
    if time.needs_units or not 1 < len(np.unique(periods)) < len(periods):
        return False
    if timing.calendar.unit == "number":
        return timing.even and _counts_periods(table, timing) and periods.min() <= 1
    return timing.even or timing.calendar.unit == "year"


def _independent(table: _Table, timings: dict[Time, Timing], waves: Time | None) -> Placing:
    groupings = partial(_groupings, table, {time.columns[0] for time in timings}, waves)
    return Placing(Structure(), None, _unused_time(table, timings, waves), groupings)


def _unused_time(table: _Table, timings: dict[Time, Timing], waves: Time | None) -> tuple[Finding, ...]:
    """Why a column that looks like the time does not place the rows."""
    if waves:
        timed = ~np.isnan(periods := timings[waves].periods)
        rows = table.numbers[timed][_repeats(periods[timed])[0]].tolist()
        return (TimeRepeated(column=waves.columns[0], rows=rows),)
    for time, timing in timings.items():
        unread = np.isnan(timing.periods)
        if is_illegible(table.keys, time, table.cells(time.columns[0])[unread]):
            return (TimePassedOver(column=time.columns[0], row=int(table.numbers[unread.argmax()])),)
    return ()


def _groupings(table: _Table, times: Collection[str], waves: Time | None) -> list[Grouping]:
    """Among the candidates for groups that are no `times`, and the `waves` of a survey."""
    keys = table.keys
    columns = [column for column in keys.groups if column.name not in times]
    table = table.with_columns(columns)
    unused = ((column, table.filled(column.name)) for column in columns)
    candidates = [(column, cells) for column, cells in unused if may_hold_groups(column, cells)]
    if waves and len(waves.columns) == 1 and (name := waves.columns[0]) not in keys.inputs:
        candidates.append((keys.columns[name], table.cells(name)))
    return groupings_among(candidates)


def _in_time(table: _Table, timing: Timing | None, periods: Array, groups: Grouping | None) -> Placing:
    numbers, stated = table.numbers, table.keys.time_stated or table.keys.group_stated
    calendar = timing.calendar if timing else None
    time, seasons = (calendar.columns[0], calendar.seasons) if calendar else (None, 1)
    if calendar and calendar.unit == "number" and calendar.step == 1:
        seasons = names.seasons_by_name(calendar.columns[0])
    if groups and len(groups.labels) > 1:
        structure = Structure("panel", time, groups.column, stated, seasons, calendar)
        places = Places(numbers, periods, groups.codes, groups.labels)
    else:
        structure = Structure("series", time, None, stated, seasons, calendar)
        places = Places(numbers, periods)
    found = RowsInTime(
        time=time,
        group=structure.group,
        groups=len(places.group_labels) or None,
        first=str(structure.label(periods.min())),
        last=str(structure.label(periods.max())),
        gaps=int((np.diff(distinct(periods)[0]) > 1).sum()),
        stated=stated,
    )
    return Placing(structure, places, (found, *_unlabelled(table, groups)))
