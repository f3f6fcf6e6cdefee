"""Tables with a variable in each row, as statistics bureaus and the World Bank export them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ridgelab.data.cells import Cell, fold, spell
from ridgelab.data.dates import read_date, spell_day
from ridgelab.data.kinds import sort_of
from ridgelab.data.names import mentioned, name_in
from ridgelab.data.options import Settings
from ridgelab.data.rows import MAX_MARGIN_ROWS, Row, ragged_row

_YEAR = re.compile(r"([12]\d{3}) ?(?:年度?|\[YR\d{4}\])?")
_QUARTER = re.compile(r"([12]\d{3})[ 年-]*[Qq第]([1-4一二三四])(?:季度?|四半期)?(?: \[.*\])?")
_VARIABLES = re.compile("(?i)series|indicator|variable|指标|指標|項目")
_TIME = re.compile("(?i)years?|time|date|年[份度次月]?|时间|時間|日期|月份|季度")
_MAX_STUBS = 12


class Turned(NamedTuple):
    rows: list[Row]
    """The names, and then the observations."""
    time: str | None
    keys: int
    """How many of the first columns say which observation a row is."""
    titles: Sequence[Row]
    notes: Sequence[Row]


def _periods(row: Row) -> dict[int, str]:
    """The periods that head the columns of `row`, in a spelling that sorts by time."""
    found = {}
    for index in row.filled:
        text = fold(spell(row.cells[index]))
        if year := _YEAR.fullmatch(text):
            found[index] = year[1]
        elif quarter := _QUARTER.fullmatch(text):
            found[index] = f"{quarter[1]}Q{'1234一二三四'.index(quarter[2]) % 4 + 1}"
        elif len(days := set(read_date(row.cells[index]).values())) == 1:
            found[index] = spell_day(days.pop())
        elif sort_of(text) == "value" or index > _MAX_STUBS + len(found):
            return {}
    return found if len(set(found.values())) == len(found) > 0 and min(found) > 0 else {}


def _header(rows: Sequence[Row], settings: Settings) -> tuple[Row, dict[int, str]]:
    top = [row for row in rows[:MAX_MARGIN_ROWS] if settings.header_row in (None, 0, row.line)] or rows[:1]
    fullest = max(top, key=lambda row: len(row.filled))
    dated = ((row, _periods(row)) for row in top if row.line <= fullest.line)
    return next(
        (each for each in dated if each[1] and 2 * len(each[0].filled) > len(fullest.filled)), (fullest, {})
    )


def may_turn(rows: Sequence[Row], settings: Settings) -> bool:
    """Whether the first rows of a table leave open that it is to be turned."""
    if settings.transpose is not None or not settings.formula or not rows:
        return bool(rows and settings.transpose)
    header, periods = _header(rows, settings)
    below = [row for row in rows[: 2 * MAX_MARGIN_ROWS] if row.line >= header.line]
    corner = header.filled[0]
    valued = {n for row in below[1:6] for n in row.filled if sort_of(row.cells[n]) == "value"}
    if mentioned(header.cells, settings.formula) & (valued | periods.keys()):
        return False
    stub = [row.cells[corner] for row in below if len(row.cells) > corner]
    return bool(periods) or len(mentioned(stub, settings.formula)) > 1


def turned(rows: Sequence[Row], settings: Settings) -> Turned | None:
    """The table with a row for each period, oldest first. None if the formula names none of its rows."""
    header, periods = _header(rows, settings)
    columns = periods or {index: header.cells[index] for index in header.filled[1:]}
    below = [row for row in rows if row.line >= max(header.line + 1, settings.data_row or 0)]
    first = min(columns, default=0)
    end = max(
        (n for n, row in enumerate(below, 1) if any(sort_of(c) == "value" for c in row.cells[first:])),
        default=0,
    )
    body = [row for row in below[:end] if row.filled[-1] >= first]
    stubs = {index: [name_in(row.cells[index]) for row in body] for index in range(first)}
    named = {index: len(mentioned([*set(cells)], settings.formula)) for index, cells in stubs.items()}
    if not body or not stubs or not (settings.transpose or any(named.values())):
        return None
    for row in body:
        if len(row.cells) <= max(columns) or row.filled[-1] >= len(header.cells):
            raise ragged_row(row, len(header.cells))
    heads = {index: name_in(header.cells[index]) for index in stubs}
    stub = max(stubs, key=lambda n: (named[n], bool(_VARIABLES.search(heads[n])), len(set(stubs[n]))))
    names = stubs[stub]
    # Names that come again for each country make a panel.
    apart = (n for n in stubs if len(set(names)) < len(set(zip(stubs[n], names, strict=True))) == len(body))
    group = next(apart, None)
    groups: dict[str, dict[str | int, Row]] = {}
    for place, row in enumerate(body):
        key, name = ("", place) if group is None else (stubs[group][place], names[place])
        groups.setdefault(key, {})[name] = row
    time = None if not periods else "year" if all(map(str.isdecimal, periods.values())) else "period"
    time = heads[stub] if time and _TIME.fullmatch(heads[stub]) else time
    while time is not None and time in names:
        time += "_"
    variables: Sequence[str | int] = range(len(body)) if group is None else list(dict.fromkeys(names))
    keys = [time or heads[stub], *([] if group is None else [heads[group]])]
    table: list[list[Cell]] = [[*keys, *(names if group is None else variables)]]
    for label, members in groups.items():
        for index in sorted(periods, key=periods.__getitem__) or columns:
            values = [members[name].cells[index] if name in members else "" for name in variables]
            table.append([*[columns[index], label][: len(keys)], *values])
    titles = [row for row in rows if row.line < header.line]
    return Turned(
        [Row(line, cells) for line, cells in enumerate(table)], time, len(keys), titles, below[end:]
    )
