"""A document as a workbook: a sheet for each table, and a last one for the sentences."""

import io
import math
import re
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any

from xlsxwriter import Workbook

from ridgelab.errors import LimitError
from ridgelab.i18n import N_, _, language
from ridgelab.render import maths, pages, tables
from ridgelab.render.text import printable, table_label, width, wrap
from ridgelab.report.document import (
    AuthorNotes,
    Block,
    Bullets,
    Cell,
    Code,
    Document,
    Equation,
    Heading,
    Number,
    Paragraph,
    References,
    Table,
)

MAX_ROWS = 1_048_000
MAX_COLUMNS = 16_384
SHEET_NAME_UNITS = 31
PROSE_COLUMNS = 110
WIDEST_COLUMN = 50


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double needs up to 17 to come back the same."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).upper().removesuffix(".0")


class _Book:
    """A workbook that makes each cell format once."""

    def __init__(self, content: io.BytesIO) -> None:
        self.workbook = Workbook(content, {"in_memory": True})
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


def render(document: Document) -> bytes:
    content = io.BytesIO()
    book = _Book(content)
    # A fixed date, so that the same result gives the same file.
    book.workbook.set_properties({"title": printable(document.title), "created": datetime(2000, 1, 1)})
    with language(document.lang):
        blocks = pages.resolved(document)
        for number, block in blocks:
            if isinstance(block, Table):
                _table_sheet(book, block, table_label(number))
        _text_sheet(book, document.title, blocks)
    book.workbook.close()
    return content.getvalue()


def _table_sheet(book: _Book, table: Table, label: str) -> None:
    _check_size(table)
    sheet = book.sheet(f"{label} {table.caption}")
    book.write(sheet, 0, 0, f"{label}  {table.caption}", bold=True)
    foot = tables.foot_lines(table)
    sample = [*tables.lines(islice(table.rows, table.preview)), *foot]
    first = end = _header(book, sheet, replace(table, rows=sample))
    for lines in (list(tables.lines(table.rows)), foot):
        start, end = end, end + len(lines)
        for row, cells in enumerate(lines, start):
            rule = (row == end - 1) * (1 if foot and lines is not foot else 2)
            for column, cell in enumerate(cells):
                book.write(sheet, row, column, cell, bottom=rule)
    for row, note in enumerate(table.notes, end):
        book.write(sheet, row, 0, note, font_size=9)
    for index, header in enumerate(table.columns):
        longest = max([width(header.title), 7, *(width(tables.shown(cells[index])) for cells in sample)])
        sheet.set_column(index, index, min(longest, WIDEST_COLUMN) + 3)
    sheet.freeze_panes(first, table.stubs)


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
        book.write(sheet, row, 0, text, bold=isinstance(block, Heading), text_wrap=True, valign="vcenter")
        sheet.set_row(row, 15 * len(wrap(text, PROSE_COLUMNS)) + 6)


def _texts(block: Block, number: int) -> list[str]:
    match block:
        case Heading(text) | Paragraph(text):
            return [text]
        case Bullets(items):
            return [f"• {item}" for item in items]
        case References(items):
            return list(items)
        case AuthorNotes(items) if items:
            return ["", *pages.notes_heading(), *_texts(Bullets(items), number)]
        case Code(text):
            return text.splitlines()
        case Equation(left, right):
            return [f"{maths.plain(left)} = {maths.plain(right)}"]
        case Table(caption):
            return [f"→ {table_label(number)}  {caption}"]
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
