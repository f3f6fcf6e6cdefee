"""From the keys of the rows to their structure. A guess that fails is dropped; a statement is refused."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Column
from ridgelab.data.cells import excerpt
from ridgelab.errors import DataError, Option
from ridgelab.findings import Finding
from ridgelab.findings.model import RowsInTime, TimePassedOver, TimeRepeated
from ridgelab.formula.factors import MISSING, grouped
from ridgelab.formula.periods import Timing, counted_within, timing_of
from ridgelab.i18n import N_
from ridgelab.model.keys import KeyRows, Keys, Time, is_called_id, nearly_unique, repeats, seasons_by_name
from ridgelab.model.structure import Places, Structure
from ridgelab.numerics.dd import Array

_ROWS_PER_ID = 1.5
"""On average, for ids to count as recurring."""
_FILLED = 0.9
"""The share of a panel's cells that must hold a row, where only that shows numbers to be ids."""


@dataclass(frozen=True, eq=False)
class Placing:
    structure: Structure
    places: Places | None = None
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, eq=False)
class _Groups:
    column: Column
    codes: NDArray[np.intp]
    labels: tuple[str, ...]


def place(keys: Keys, rows: KeyRows) -> Placing:
    """The structure of the rows that are used."""
    numbers, cells = rows.numbers[rows.used], {name: x[rows.used] for name, x in rows.cells.items()}
    stated = keys.time_stated or keys.group_stated
    given = _stated_groups(keys.groups[0], cells[keys.groups[0].name], numbers) if keys.group_stated else None
    if keys.by_row:
        within = grouped(rows.cells[given.column.name])[0] if given else np.zeros(len(rows.numbers), np.intp)
        return _in_time(None, counted_within(within)[rows.used], given, numbers, stated)
    refusals = []
    notes: list[Finding] = []
    for time in keys.times:
        timing = timing_of(time.columns, rows.cells, time.coding, rows.used)
        if len(unread := np.flatnonzero(np.isnan(timing.periods))):
            refusals.append(_no_time(time, cells, numbers, unread[0]))
            if 4 * len(unread) < len(numbers) and timing.even and timing.calendar.unit != "number":
                notes.append(TimePassedOver(column=time.columns[0], row=int(numbers[unread[0]])))
        elif keys.time_stated or (timing.even and not (time.needs_year and timing.calendar.unit == "number")):
            repeated = repeats(timing.periods, given.codes if given else None)[:1].tolist()
            groups = given or (_guessed_groups(keys, cells, timing.periods) if repeated else None)
            if repeated and (given or not groups):
                refusals.append(_repeated(timing, given, numbers, repeated[0]))
                notes += _nearly_timed(keys, cells, timing, numbers)
            elif keys.time_stated or _is_a_course(timing.periods, groups):
                return _in_time(timing, timing.periods, groups, numbers, stated)
    if keys.time_stated and refusals:
        raise refusals[0]
    if given is None:
        return Placing(Structure(stated=stated), None, tuple(notes[:1]))
    if len(given.labels) < 2:
        raise DataError(
            "one_group",
            N_("All the rows used are in one group of '{column}'. Leave out {option}."),
            column=given.column.name,
            option=Option("group"),
        )
    places = Places(numbers, None, given.codes, given.labels)
    return Placing(Structure("groups", None, given.column.name, stated), places)


def _is_a_course(periods: Array, groups: _Groups | None) -> bool:
    """Whether time passes, and in a panel for several groups at once."""
    distinct = len(np.unique(periods))
    return distinct > 1 and (groups is None or len(groups.labels) == 1 or distinct < len(periods))


def _in_time(
    timing: Timing | None, periods: Array, groups: _Groups | None, numbers: NDArray[np.int64], stated: bool
) -> Placing:
    calendar = timing.calendar if timing else None
    time, seasons = (calendar.columns[0], calendar.seasons) if calendar else (None, 1)
    if calendar and calendar.unit == "number" and calendar.step == 1:
        seasons = seasons_by_name(calendar.columns[0])
    if groups and len(groups.labels) > 1:
        structure = Structure("panel", time, groups.column.name, stated, seasons, calendar)
        places = Places(numbers, periods, groups.codes, groups.labels)
    else:
        structure, places = (
            Structure("series", time, None, stated, seasons, calendar),
            Places(numbers, periods),
        )
    found = RowsInTime(
        time=time,
        group=structure.group,
        groups=len(places.group_labels) or None,
        first=str(structure.label(periods.min())),
        last=str(structure.label(periods.max())),
        gaps=int((np.diff(np.unique(periods)) > 1).sum()),
        stated=stated,
    )
    return Placing(structure, places, (found,))


def _groups(column: Column, cells: NDArray) -> _Groups:
    codes, labels = grouped(cells, dated=column.kind == "date")
    named = dict(column.value_labels)
    return _Groups(column, codes, tuple(named.get(label, label) for label in labels))


def _stated_groups(column: Column, cells: NDArray, numbers: NDArray[np.int64]) -> _Groups:
    groups = _groups(column, cells)
    if (absent := groups.codes == MISSING).any():
        raise DataError(
            "group_missing",
            N_("Row {row} has no value in '{column}', which {option} names. Fill it in, or remove the row."),
            row=int(numbers[absent.argmax()]),
            column=column.name,
            option=Option("group"),
        )
    return groups


def _guessed_groups(keys: Keys, cells: dict[str, NDArray], periods: Array) -> _Groups | None:
    """The ids that recur and are unique with the time. Of several, the fewest, and names before codes."""
    found, distinct = [], len(np.unique(periods))
    for column in keys.groups:
        groups = _groups(column, cells[column.name])
        needed = _ROWS_PER_ID if is_called_id(column) else max(_FILLED * distinct, _ROWS_PER_ID)
        recurs = len(periods) >= needed * len(groups.labels) and (groups.codes != MISSING).all()
        if recurs and not len(repeats(periods, groups.codes)):
            found.append(groups)
    return min(found, key=lambda groups: (len(groups.labels), groups.column.kind != "text"), default=None)


def _nearly_timed(
    keys: Keys, cells: dict[str, NDArray], timing: Timing, numbers: NDArray[np.int64]
) -> list[Finding]:
    """A finding if only a few repeated rows keep the table from being a series or a panel."""
    ids = (grouped(cells[column.name]) for column in keys.groups if is_called_id(column))
    recurring = (codes for codes, labels in ids if len(codes) >= _ROWS_PER_ID * len(labels))
    for codes in (None, *recurring):
        if nearly_unique(timing.periods, codes) and len(alike := repeats(timing.periods, codes)):
            return [TimeRepeated(column=timing.calendar.columns[0], rows=numbers[alike[0]].tolist())]
    return []


def _no_time(time: Time, cells: dict[str, NDArray], numbers: NDArray[np.int64], index: int) -> DataError:
    held = [cell for name in time.columns if (cell := cells[name][index]) is not None and cell == cell]
    place = {"row": int(numbers[index]), "column": ", ".join(time.columns), "option": Option("time")}
    if len(held) < len(time.columns):
        return DataError(
            "time_missing",
            N_("Row {row} has no value in '{column}', which {option} names. Fill it in, or remove the row."),
            **place,
        )
    return DataError(
        "time_unreadable",
        N_(
            "Row {row} has '{text}' in '{column}', which {option} names, and that is not a time like the "
            "others. Write all times alike, as numbers or as in 2021, 2021Q1, 2021-06 or 2021-06-30."
        ),
        text=excerpt(*held),
        **place,
    )


def _repeated(
    timing: Timing, groups: _Groups | None, numbers: NDArray[np.int64], rows: list[int]
) -> DataError:
    place = {
        "first": int(numbers[rows[0]]),
        "second": int(numbers[rows[1]]),
        "time": timing.calendar.label(timing.periods[rows[0]]),
        "column": ", ".join(timing.calendar.columns),
    }
    if groups:
        return DataError(
            "time_repeated",
            N_(
                "Rows {first} and {second} both have {time} in '{column}' for the group '{group}'. Remove "
                "one of them, or give {option} to use the groups alone."
            ),
            group=groups.labels[groups.codes[rows[0]]],
            option=Option("time", "none"),
            **place,
        )
    return DataError(
        "time_repeated",
        N_(
            "Rows {first} and {second} both have {time} in '{column}', but a series has one row for each "
            "time. Remove one of them or, for a panel, name the column of its units with {option}."
        ),
        option=Option("group"),
        **place,
    )
