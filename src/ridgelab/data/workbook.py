"""Excel and OpenDocument workbooks."""

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress, islice
from pathlib import Path
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ridgelab.data.archives import Sheet, survey, word_file
from ridgelab.data.cells import is_blank, loose
from ridgelab.data.grid import GridSource
from ridgelab.data.kinds import sort_of
from ridgelab.data.limits import MAX_SHEET_CELLS, check_cells
from ridgelab.data.merges import Area, unmerge
from ridgelab.data.options import Settings
from ridgelab.data.pieces import unreadable_file
from ridgelab.data.rows import Row, filled, rows_finding
from ridgelab.data.source import Origin
from ridgelab.errors import DataError, Option, OptionError, RidgelabError
from ridgelab.findings.files import HiddenRows
from ridgelab.i18n import N_

_Read = Callable[[str], list[Row]]
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
)


def workbook_source(path: Path, origin: Origin, settings: Settings) -> GridSource:
    sheets: dict[str, Sheet] = {}
    try:
        if origin.format != "xls":
            format, sheets = survey(path, origin.name)
            origin = replace(origin, format=format)
        elif settings.hidden == "drop":
            template = N_("The hidden rows of an xls file cannot be told. For {option}, save it as xlsx.")
            raise OptionError("option_unused", template, option=Option("hidden", "drop"))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:

            def read(name: str) -> list[Row]:
                return _rows(book, name, sheets.get(name, Sheet()), settings, merges=origin.format != "ods")

            sheet, rows = (
                _only_sheet(book, read)
                if settings.sheet is None
                else _given_sheet(book, read, settings.sheet)
            )
    except RidgelabError:
        raise
    except BaseException as error:
        # The class of a Rust panic cannot be imported.
        if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
            if origin.format == "xls" and "WordDocument".encode("utf-16-le") in path.read_bytes():
                raise word_file(origin.name) from None
            raise unreadable_file(origin.name, error) from None
        raise
    about = sheets.get(sheet or "", Sheet())
    last = rows[-1].line if rows else 0
    lines = {line for span in about.hidden_rows for line in span[: last + 1]}
    hidden, kept = [row for row in filled(rows) if row.line in lines], settings.hidden != "drop"
    rows = rows if kept else [row for row in rows if row.line not in lines]
    source = GridSource(rows, replace(origin, sheet=sheet), settings, None)
    if settings.hidden != "keep":
        hidden = [row for row in hidden if not kept or source.turned or row.line >= source.layout.start]
        source.noticed += rows_finding(partial(HiddenRows, kept=kept), hidden)
    return source


def _rows(book: CalamineWorkbook, name: str, about: Sheet, settings: Settings, *, merges: bool) -> list[Row]:
    """`merges` is whether the format's merged cells can be read."""
    about.check_filled()
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    check_cells(sheet.height, sheet.width, MAX_SHEET_CELLS)
    grid, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    areas = [
        Area(
            range(first[0] - top, min(last[0] - top + 1, len(grid))),
            range(first[1] - left, min(last[1] - left + 1, sheet.width)),
        )
        for first, last in (sheet.merged_cell_ranges if merges else None) or ()
        if 0 <= first[0] - top < len(grid) and 0 <= first[1] - left < sheet.width
    ]
    unmerge(grid, areas, join_headers=settings.header_row is None)
    if settings.hidden == "drop" and about.hidden_columns:
        shown = [not any(left + n + 1 in span for span in about.hidden_columns) for n in range(sheet.width)]
        grid = [list(compress(cells, shown)) for cells in grid]
    return [Row(line, () if all(map(is_blank, cells)) else cells) for line, cells in enumerate(grid, top + 1)]


def _given_sheet(book: CalamineWorkbook, read: _Read, wanted: str) -> tuple[str | None, list[Row]]:
    names = book.sheet_names
    fitting = (
        [name for name in names if name == wanted]
        or [name for name in names if loose(name) == loose(wanted)]
        or [name for number, name in enumerate(names, 1) if str(number) == wanted]
    )
    if len(fitting) != 1:
        raise DataError(
            "unknown_sheet",
            N_("There is no sheet '{sheet}'. The sheets are: {sheets}."),
            sheet=wanted,
            sheets=names,
        )
    return fitting[0], read(fitting[0])


def _only_sheet(book: CalamineWorkbook, read: _Read) -> tuple[str | None, list[Row]]:
    """The one visible sheet with a table on it. A cover or a sheet of notes does not count."""
    tables: list[str] = []
    chosen: tuple[str | None, list[Row]] = (None, [])
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            rows = read(sheet.name)
            if _is_table(rows):
                tables.append(sheet.name)
                chosen = sheet.name, rows
            elif not tables and len(rows) > len(chosen[1]):
                chosen = sheet.name, rows
    if len(tables) > 1:
        raise DataError(
            "several_sheets",
            N_("Several sheets hold data: {sheets}. Choose one with {option}."),
            option=Option("sheet"),
            sheets=tables,
        )
    return chosen


def _is_table(rows: list[Row]) -> bool:
    valued = (row for row in rows if any(sort_of(cell) == "value" for cell in row.cells))
    return len(list(islice(valued, 2))) == 2
