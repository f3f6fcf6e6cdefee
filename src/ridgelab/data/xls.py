"""Workbooks in the format of Excel 2003 and before."""

import io
import re
from datetime import timedelta
from functools import partial

import xlrd

from ridgelab.data.cells import Cell
from ridgelab.data.sheets import Area, Outline, Sheet

_ELAPSED_TIME = re.compile(r"\[(h+|m+|s+)\]", re.IGNORECASE)


def xls_sheets(content: bytes, encoding: str | None) -> list[Sheet]:
    """`encoding` matters only before Excel 97, which brought in Unicode."""
    book = xlrd.open_workbook(
        file_contents=content,
        logfile=io.StringIO(),
        encoding_override=encoding,
        formatting_info=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,  # Many exporters list a sector twice, which Excel accepts.
    )
    return [Sheet(sheet.name, not sheet.visibility, partial(_read, sheet)) for sheet in book.sheets()]


def _read(sheet: xlrd.sheet.Sheet) -> tuple[list[list[Cell]], Outline]:
    outline = Outline(
        hidden_rows=[range(n, n + 1) for n, row in sheet.rowinfo_map.items() if row.hidden],
        hidden_columns=[range(n, n + 1) for n, column in sheet.colinfo_map.items() if column.hidden],
        merged=[Area(range(*area[:2]), range(*area[2:])) for area in sheet.merged_cells],
    )
    grid = [sheet.row_values(row) for row in range(sheet.nrows)]
    for row, cells in enumerate(grid):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_DATE:
                cells[column] = _time(sheet.cell(row, column), sheet.book)
            elif kind == xlrd.XL_CELL_ERROR:
                cells[column] = ""
        if filled := [place for place, cell in enumerate(cells, 1) if cell != ""]:
            outline.fill(row + 1, filled[-1], len(filled))
    outline.check_filled()
    return [(cells + [""] * outline.columns)[: outline.columns] for cells in grid[: outline.rows]], outline


def _time(cell: xlrd.sheet.Cell, book: xlrd.Book) -> Cell:
    """The date or duration that a number of days stands for."""
    shown_as = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    try:
        if cell.value < 1 or _ELAPSED_TIME.search(shown_as):
            return timedelta(milliseconds=round(cell.value * 86_400_000))
        return xlrd.xldate_as_datetime(cell.value, book.datemode)
    except OverflowError:  # A large number in a cell that was formatted for dates.
        return cell.value
