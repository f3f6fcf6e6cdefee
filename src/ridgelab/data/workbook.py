"""The table in an Excel or OpenDocument workbook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from python_calamine import PasswordError

from ridgelab.common.errors import DataError, Option, RidgelabError
from ridgelab.common.i18n import N_
from ridgelab.data.archives import word_file, zipped_sheets
from ridgelab.data.cells import is_blank, loose
from ridgelab.data.grid import GridSource
from ridgelab.data.kinds import sort_of
from ridgelab.data.options import ReadSettings
from ridgelab.data.pieces import unreadable_file
from ridgelab.data.rows import Row, rows_finding
from ridgelab.data.sheets import Sheet, unmerge
from ridgelab.data.source import Origin
from ridgelab.findings.files import HiddenColumns, HiddenRows


class _Table(NamedTuple):
    sheet: str | None = None
    rows: Sequence[Row] = ()
    hidden_rows: Sequence[Row] = ()
    hidden_columns: Sequence[int] = ()
    """Of the hidden rows and columns, only those that hold something."""


def workbook_source(path: Path, origin: Origin, settings: ReadSettings) -> GridSource:
    try:
        if origin.format == "xls":
            from ridgelab.data.xls import xls_sheets

            sheets = xls_sheets(path.read_bytes(), settings.encoding)
        else:
            with path.open("rb") as file:
                format, sheets = zipped_sheets(file, origin.name)
            origin = replace(origin, format=format)
        if settings.sheet is None:
            table = _only_table(sheets, settings)
        else:
            table = _table(_given_sheet(sheets, settings.sheet), settings)
    except (RidgelabError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # Damage can make xlrd raise any exception, and calamine a Rust panic.
        raise _unreadable(path, origin, error) from None
    source = GridSource(table.rows, replace(origin, sheet=table.sheet), settings, None)
    if settings.hidden != "keep":
        kept = settings.hidden != "drop"
        start = source.layout.start if kept and not source.turned else 0
        hidden = [row for row in table.hidden_rows if row.line >= start]
        source.noticed += rows_finding(partial(HiddenRows, kept=kept), hidden)
        if table.hidden_columns:
            source.noticed.append(HiddenColumns(columns=[*map(_letters, table.hidden_columns)], kept=kept))
    return source


def _unreadable(path: Path, origin: Origin, error: BaseException) -> DataError:
    """Word's old files, and workbooks of any age with a password, start as xls files do."""
    content = path.read_bytes() if origin.format == "xls" else b""
    if "WordDocument".encode("utf-16-le") in content:
        return word_file(origin.name)
    if "EncryptedPackage".encode("utf-16-le") in content or "encrypted" in str(error):
        error = PasswordError()
    return unreadable_file(origin.name, error)


def _table(sheet: Sheet, settings: ReadSettings) -> _Table:
    grid, outline = sheet.read()
    unmerge(grid, outline.merged, join_headers=settings.header_row is None)
    width = len(grid[0]) if grid else 0
    used = [n for n in range(width) if not all(is_blank(cells[n]) for cells in grid)]
    columns = sorted(_among(outline.hidden_columns, width).intersection(used))
    lines = _among(outline.hidden_rows, len(grid))
    hidden = [Row(n + 1, grid[n]) for n in sorted(lines) if not all(map(is_blank, grid[n]))]
    shown = set(range(min(used, default=0), width))
    if settings.hidden == "drop":
        shown -= set(columns)
    if len(shown) < width:
        grid = [[cell for n, cell in enumerate(cells) if n in shown] for cells in grid]
    rows = [
        Row(n + 1, () if all(map(is_blank, cells)) else cells)
        for n, cells in enumerate(grid)
        if settings.hidden != "drop" or n not in lines
    ]
    return _Table(sheet.name, rows, hidden, columns)


def _among(spans: Sequence[range], count: int) -> set[int]:
    return {n for span in spans for n in range(max(span.start, 0), min(span.stop, count))}


def _letters(column: int) -> str:
    """The heading of a sheet's column: A for 0, and AA for 26."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _given_sheet(sheets: Sequence[Sheet], wanted: str) -> Sheet:
    fitting = (
        [sheet for sheet in sheets if sheet.name == wanted]
        or [sheet for sheet in sheets if loose(sheet.name) == loose(wanted)]
        or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
    )
    if len(fitting) != 1:
        raise DataError(
            "unknown_sheet",
            N_("There is no sheet '{sheet}'. The sheets are: {sheets}."),
            sheet=wanted,
            sheets=[sheet.name for sheet in sheets],
        )
    return fitting[0]


def _only_table(sheets: Sequence[Sheet], settings: ReadSettings) -> _Table:
    """That of the one visible sheet with a table on it. A cover or a sheet of notes does not count."""
    names, chosen = [], _Table()
    for table in (_table(sheet, settings) for sheet in sheets if sheet.visible):
        if _is_table(table.rows):
            names.append(table.sheet)
            chosen = table
        elif not names and len(table.rows) > len(chosen.rows):
            chosen = table
    if len(names) > 1:
        raise DataError(
            "several_sheets",
            N_("Several sheets hold data: {sheets}. Choose one with {option}."),
            option=Option("sheet"),
            sheets=names,
        )
    return chosen


def _is_table(rows: Sequence[Row]) -> bool:
    valued = (row for row in rows if any(sort_of(cell) == "value" for cell in row.cells))
    return len(list(islice(valued, 2))) == 2
