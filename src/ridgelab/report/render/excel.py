"""A document as a workbook: a sheet for each table, and a last one for the sentences."""

import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_, _, language
from ridgelab.report import citations
from ridgelab.report import document as doc
from ridgelab.report.document import MINUS, PLAIN_NUMBER, BatchedRows, Block, Cell, Document, Number, Table
from ridgelab.report.render import maths, pages, tables
from ridgelab.report.render.text import printable, width, wrap

MAX_ROWS = 1_048_000
"""The rows of a table in Excel."""
MAX_COLUMNS = 16_384
"""The columns of a table in Excel."""
SHEET_NAME_UNITS = 31
PROSE_COLUMNS = 110
WIDEST_COLUMN = 50
LONG_NUMBER = 1e11
"""From here on, Excel's General format would show an identifier as 1.2E+11."""

_LIGHT, _HEAVY = 1, 2
_PART_BYTES = 2**20


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double needs up to 17 to come back the same."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).upper().removesuffix(".0")


class _Book:
    """A workbook that makes each cell format once."""

    def __init__(self, path: Path, long: bool) -> None:
        """The rows of a `long` book go to files beside `path` as they come, so they must come in order."""
        options = {
            "constant_memory": long,
            "in_memory": not long,
            "tmpdir": str(path.parent),
            "use_zip64": True,
        }
        self.workbook = Workbook(path, options)
        self.style = cache(lambda **properties: self.workbook.add_format(properties))

    def sheet(self, name: str) -> Any:
        """A new sheet without gridlines, which prints one page wide."""
        sheet = self.workbook.add_worksheet(_sheet_name(name))
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        return sheet

    def write(self, sheet: Any, row: int, column: int, cell: Cell, **style: object) -> None:
        if isinstance(cell, Number) and math.isfinite(cell.value):
            sheet.write_number(
                row, column, _Exact(cell.value), self.style(num_format=_pattern(cell), **style)
            )
        elif not (text := tables.shown(cell)):
            sheet.write_blank(row, column, None, self.style(**style))
        elif text.startswith("<r>"):  # XlsxWriter would take this for its own rich-text XML.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], self.style(**style))
        else:
            sheet.write_string(row, column, text, self.style(**style))


def render(document: Document) -> Iterator[bytes]:
    """The file in parts, because predictions can make it as large as the data."""
    for table in document.tables:
        _check_size(table)
    with tempfile.TemporaryDirectory(prefix="ridgelab-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "book.xlsx"
        _fill(_Book(path, any(isinstance(table.rows, BatchedRows) for table in document.tables)), document)
        with path.open("rb") as file:
            yield from iter(partial(file.read, _PART_BYTES), b"")


def _fill(book: _Book, document: Document) -> None:
    # A fixed date, so that the same result gives the same file.
    book.workbook.set_properties({"title": printable(document.title), "created": datetime(2000, 1, 1)})
    with language(document.lang):
        blocks = pages.resolved(document)
        for number, block in blocks:
            if isinstance(block, Table):
                _table_sheet(book, block, citations.label("table", number))
        _text_sheet(book, document.title, blocks)
    try:
        book.workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _table_sheet(book: _Book, table: Table, label: str) -> None:
    sheet = book.sheet(f"{label} {table.caption}")
    book.write(sheet, 0, 0, f"{label}  {table.caption}", bold=True)
    shown, foot = list(tables.lines(islice(table.rows, table.preview))), tables.foot_lines(table)
    sample = shown + foot
    first = _header(book, sheet, replace(table, rows=sample))
    rule = _LIGHT if foot else _HEAVY
    if isinstance(table.rows, BatchedRows):
        end = _long_rows(book, sheet, first, table.rows, shown, rule)
    else:
        end = _rows(book, sheet, first, list(tables.lines(table.rows)), rule)
    end = _rows(book, sheet, end, foot, _HEAVY)
    for row, note in enumerate(table.notes, end):
        book.write(sheet, row, 0, note, font_size=9)
    for index, header in enumerate(table.columns):
        longest = max([width(header.title), 7, *(width(tables.shown(cells[index])) for cells in sample)])
        sheet.set_column(index, index, min(longest, WIDEST_COLUMN) + 3)
    sheet.freeze_panes(first, table.stubs)


def _rows(book: _Book, sheet: Any, start: int, lines: Sequence[Sequence[Cell]], rule: int) -> int:
    """Write `lines` with a `rule` under them, and return the row after them."""
    end = start + len(lines)
    for row, cells in enumerate(lines, start):
        for column, cell in enumerate(cells):
            book.write(sheet, row, column, cell, bottom=rule * (row == end - 1))
    return end


def _long_rows(
    book: _Book, sheet: Any, start: int, rows: BatchedRows, shown: Sequence[Sequence[Cell]], rule: int
) -> int:
    """As `_rows`, with one number format for each column, chosen from the rows that a page has `shown`."""
    patterns = list(map(_column_pattern, zip(*shown, strict=True)))
    # A cell with no style is quicker to write.
    styles = [None if pattern == "General" else book.style(num_format=pattern) for pattern in patterns]
    whole, last = book.style(num_format="0"), start + len(rows) - 1
    is_number, reads_numbers = re.compile(PLAIN_NUMBER).fullmatch, cache(rows.reads_numbers)
    for row, values in enumerate(rows.values(), start):
        if row == last:
            styles = [book.style(num_format=pattern, bottom=rule) for pattern in patterns]
            whole = book.style(num_format="0", bottom=rule)
        for column, value in enumerate(values):
            is_text = isinstance(value, str) and not (reads_numbers(column) and is_number(value))
            size = math.nan if value is None or is_text else abs(number := _Exact(value))
            if size < LONG_NUMBER:
                sheet.write_number(row, column, number, styles[column])
            elif size < math.inf:
                sheet.write_number(row, column, number, whole)
            elif (cell := rows.shows[column](value)) or row == last:
                book.write(sheet, row, column, cell, bottom=rule * (row == last))
    return last + 1


def _column_pattern(cells: Sequence[Cell]) -> str:
    """That of the middle one of the numbers that are shown rounded. Others keep all their digits."""
    numbers = (cell for cell in cells if isinstance(cell, Number) and math.isfinite(cell.value))
    rounded = sorted(filter(_is_rounded, numbers), key=lambda cell: abs(cell.value))
    return _pattern(rounded[len(rounded) // 2]) if rounded else "General"


def _is_rounded(cell: Number) -> bool:
    text = cell.text.replace(MINUS, "-").removeprefix("<").removesuffix("%")
    return not math.isclose(float(text), cell.value, rel_tol=1e-14)


def _header(book: _Book, sheet: Any, table: Table) -> int:
    """Write the header from the second row on, and return the row after it."""
    spans = tables.spans(table)
    for span in spans:
        # A title is centred across every empty neighbour that is aligned as it is, so only its own may be.
        style = {"bottom": 1, "align": "center_across"} if span.title else {}
        for offset in range(span.size):
            book.write(sheet, 1, span.start + offset, None if offset else span.title, top=2, **style)
    row = 1 + bool(spans)
    for index, numeric in enumerate(tables.numeric_columns(table)):
        align = "right" if numeric else "left"
        book.write(
            sheet, row, index, table.columns[index].title, top=0 if spans else 2, bottom=1, align=align
        )
    return row + 1


def _text_sheet(book: _Book, title: str, blocks: list[tuple[int, Block]]) -> None:
    sheet = book.sheet(_("Notes"))
    sheet.set_column(0, 0, PROSE_COLUMNS)
    book.write(sheet, 0, 0, title, bold=True, font_size=14)
    texts = ((block, text) for number, block in blocks for text in _texts(block, number))
    for row, (block, text) in enumerate(texts, 1):
        book.write(sheet, row, 0, text, bold=isinstance(block, doc.Heading), text_wrap=True, valign="vcenter")
        sheet.set_row(row, 15 * len(wrap(text, PROSE_COLUMNS)) + 6)


def _texts(block: Block, number: int) -> list[str]:
    match block:
        case doc.Heading(text) | doc.Paragraph(text):
            return [text]
        case doc.Bullets(items):
            return [f"• {item}" for item in items]
        case doc.References(items):
            return list(items)
        case doc.AuthorNotes(items) if items:
            return ["", *pages.notes_heading(), *_texts(doc.Bullets(items), number)]
        case doc.Code(text):
            return text.splitlines()
        case doc.Equation(left, right):
            return [f"{maths.plain(left)} = {maths.plain(right)}"]
        case doc.Table(caption):
            return [f"→ {citations.label('table', number)}  {caption}"]
        case _:
            return []


def _pattern(number: Number) -> str:
    """The number format that shows a value as the report does, with its mark."""
    mark = "".join(f"\\{character}" for character in number.mark)
    if number.text.startswith("<"):
        return f'[{number.text}]"{number.text}"{mark};General'
    decimals = re.search(r"\.\d+", number.text)
    places = "." + "0" * (len(decimals[0]) - 1) if decimals else ""
    digits = "0" + places + "E+0" * ("E" in number.text) + "%" * ("%" in number.text)
    return (rf"\({digits}\)" if number.text.startswith("(") else digits) + mark


def _sheet_name(text: str) -> str:
    name = re.sub(r"[\[\]:*?/\\]", " ", printable(text))
    return name.encode("utf-16-le")[: 2 * SHEET_NAME_UNITS].decode("utf-16-le", "ignore").strip("' ")


def _check_size(table: Table) -> None:
    if len(table.rows) > MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        raise LimitError(
            "too_large_for_excel",
            N_("A table of {rows} rows and {columns} columns is too large for Excel. Save it as .csv."),
            rows=len(table.rows),
            columns=len(table.columns),
        )
