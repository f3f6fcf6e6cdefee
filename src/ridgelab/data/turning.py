"""Tables with a variable in each row, as statistics bureaus and the World Bank export them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, is_blank
from ridgelab.data.kinds import sort_of
from ridgelab.data.moments import Period, periods_in
from ridgelab.data.names import mentioned, name_in
from ridgelab.data.options import ReadSettings
from ridgelab.data.rows import MAX_MARGIN_ROWS, Form, Row, ragged_row, rows_finding, split_notes, usual_width
from ridgelab.findings import Finding
from ridgelab.findings.files import ColumnsLeftOut, MarkedPeriods, NoteRows, TableTurned, TitleRows

_VARIABLES = re.compile("(?i)series|indicator|variable|指标|指標|項目")
_TIME = re.compile("(?i)years?|time|date|年[份度次月]?|时间|時間|日期|月份|季度")


class Turned(NamedTuple):
    rows: list[Row]
    """The names, and then the observations."""
    time: str | None
    keys: int
    """How many of the first columns say which observation a row is."""
    findings: list[Finding]


def _header(rows: Sequence[Row], settings: ReadSettings) -> tuple[Row, dict[int, Period]]:
    top = [row for row in rows[:MAX_MARGIN_ROWS] if settings.header_row in (None, 0, row.line)] or rows[:1]
    # A heading may leave its corner empty, and a long note is cut into many cells by its commas.
    valued = [row for row in top if "value" in map(sort_of, row.cells)] or top
    width = usual_width(valued)
    most = max(len(row.filled) for row in valued if len(row.cells) == width)
    fitting = (row for row in top if row.filled[-1] < width)
    fullest = next(row for row in fitting if len(row.filled) + is_blank(row.cells[0]) >= most)
    wide = (row for row in top if row.line <= fullest.line and 2 * len(row.filled) > most)
    return next(((row, periods) for row in wide if (periods := periods_in(row))), (fullest, {}))


def may_turn(rows: Sequence[Row], settings: ReadSettings) -> bool:
    """Whether the first rows of a table leave open that it is to be turned."""
    if settings.transpose is not None or not re.search(r"\w", settings.formula) or not rows:
        return bool(rows and settings.transpose)
    header, periods = _header(rows, settings)
    below = [row for row in rows[: 2 * MAX_MARGIN_ROWS] if row.line >= header.line]
    corner = min(row.filled[0] for row in below)
    valued = {n for row in below[1:6] for n in row.filled if sort_of(row.cells[n]) == "value"}
    if mentioned(header.cells, settings.formula) & (valued | periods.keys()):
        return False
    stub = [row.cells[corner] for row in below if len(row.cells) > corner]
    return bool(periods) or len(mentioned(stub, settings.formula)) > 1


def turned(rows: Sequence[Row], settings: ReadSettings) -> Turned | None:
    """The table with a row for each period, oldest first. None if the formula names none of its rows."""
    header, periods = _header(rows, settings)
    width = len(header.cells)
    below = [row for row in rows if row.line >= max(header.line + 1, settings.data_row or 0)]
    form = Form(max(periods or header.filled) + 1, width, periods or range(1, width))
    below, notes = map(list, split_notes(below, form))
    heads = [name_in(cell) for cell in header.cells]
    used = sorted({index for row in [header, *below] for index in row.filled if index < width})
    figures = [
        n for n in used[1:] if any(sort_of(row.cells[n]) == "value" for row in below if n < len(row.cells))
    ]
    if not figures:
        return None
    columns = sorted(periods, key=periods.__getitem__) or [index for index in used if index >= figures[0]]
    first, last = min(columns), max(columns)
    body = [row for row in below if row.filled[-1] >= first]
    stubs = {n: [name_in(row.cells[n]) for row in body] for n in used if n < first}
    named = {index: len(mentioned([*set(cells)], settings.formula)) for index, cells in stubs.items()}
    if not body or not stubs or not (settings.transpose or any(named.values())):
        return None
    for row in body:
        if len(row.cells) <= last or row.filled[-1] >= width:
            raise ragged_row(row, width)
    unheaded = [index for index in figures if first < index < last and not heads[index]]
    if unheaded and periods and not settings.data_row:
        raise _no_period(unheaded[0], next(filter(form.has_data, body), body[0]))
    stub = max(stubs, key=lambda n: (named[n], bool(_VARIABLES.search(heads[n])), len(set(stubs[n]))))
    names = stubs[stub]
    # Names that come again for each country make a panel.
    apart = (n for n in stubs if len(set(names)) < len(set(zip(stubs[n], names, strict=True))) == len(body))
    group = next(apart, None)
    time = _time_name(periods, heads[stub], names)
    keys = [time or heads[stub], *([] if group is None else [heads[group]])]
    labels = {index: periods[index].label if periods else header.cells[index] for index in columns}
    table = _transposed(body, keys, labels, names, None if group is None else stubs[group])
    passed = [row for row in rows if row.line < body[0].line and row is not header]
    findings = [TableTurned(time=time), *rows_finding(TitleRows, passed), *rows_finding(NoteRows, notes)]
    if marked := [heads[index] for index in columns if periods and periods[index].mark]:
        findings.append(MarkedPeriods(headings=marked))
    if others := [heads[n] or f"v{n + 1}" for n in used if n not in labels and n not in (stub, group)]:
        findings.append(ColumnsLeftOut(columns=others))
    return Turned([Row(line, cells) for line, cells in enumerate(table, 1)], time, len(keys), findings)


def _no_period(column: int, first: Row) -> DataError:
    template = N_(
        "Column {column} has figures but no period above them, so a period may have several columns. Keep "
        "one for each period or, to use the first of each, give {option}."
    )
    return DataError("no_period", template, column=column + 1, option=Option("data_row", first.line))


def _time_name(periods: dict[int, Period], corner: str, taken: Sequence[str]) -> str | None:
    if not periods:
        return None
    years = all(period.label.isdecimal() for period in periods.values())
    name = corner if _TIME.fullmatch(corner) else "year" if years else "period"
    while name in taken:
        name += "_"
    return name


def _transposed(
    body: Sequence[Row], keys: list[str], labels: dict[int, Cell], names: list[str], units: list[str] | None
) -> list[list[Cell]]:
    """A row for each column in `labels`, or for each of them and each unit. `names` are those of `body`."""
    if units is None:
        return [[*keys, *names], *([label, *(row.cells[n] for row in body)] for n, label in labels.items())]
    cells = {(unit, name): row.cells for unit, name, row in zip(units, names, body, strict=True)}
    names = list(dict.fromkeys(names))
    body_by_unit: list[list[Cell]] = [
        [label, unit, *(cells[unit, name][n] if (unit, name) in cells else "" for name in names)]
        for unit in dict.fromkeys(units)
        for n, label in labels.items()
    ]
    return [[*keys, *names], *body_by_unit]
