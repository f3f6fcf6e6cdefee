"""Workbooks that are zip archives: xlsx, xlsm, xlsb and ods.

calamine reads their cells. It allocates whatever a file claims and does not tell what is hidden, so each
sheet is outlined here first.
"""

import posixpath
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import IO
from xml.parsers import expat

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell
from ridgelab.data.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_cells, check_unpacked
from ridgelab.data.sheets import Area, Outline, Sheet

_ODS_CONTENT = "content.xml"
_XLSB_INDEX = "xl/workbook.bin"
_BLOCK_BYTES = 2**22
_LONGEST_TAG = 2**10
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_ROW_OR_COLUMN = re.compile(rb"<(?:\w+:)?(row|col)\b([^<>]*)>")
_HIDDEN = re.compile(rb"""\shidden=["'][1t]|\s(?:ht|width)=["']0(?:\.0*)?["']""")
_POSITION = re.compile(rb"""\s(?:r|min|max)=["'](\d{1,9})""")

# The records of an xlsb file, from [MS-XLSB] 2.3.2: BrtRowHdr, cells with a value, BrtColInfo, BrtBundleSh.
_ROW, _VALUES, _COLUMNS, _SHEET = 0, range(2, 12), 60, 156


def zipped_sheets(file: IO[bytes], name: str) -> tuple[str, list[Sheet]]:
    """The format of a workbook and its sheets. One that is past the limits is refused."""
    with zipfile.ZipFile(file) as archive:
        format, outlines = _survey(archive, name)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)

    def read(name: str) -> tuple[list[list[Cell]], Outline]:
        outline = outlines.get(name, Outline())
        outline.check_filled()
        sheet = book.get_sheet_by_name(name, load_merged_cells=format != "ods")
        check_cells(sheet.total_height, sheet.total_width, MAX_SHEET_CELLS)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges if format != "ods" else ():
            outline.merged.append(Area(range(top, bottom + 1), range(left, right + 1)))
        return [list(cells) for cells in sheet.to_python(skip_empty_area=False)], outline

    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    return format, [
        Sheet(each.name, (each.typ, each.visible) == shown, partial(read, each.name))
        for each in book.sheets_metadata
    ]


def word_file(name: str) -> DataError:
    template = N_("{file} is a word processor's document. Copy its table into a spreadsheet, and save that.")
    return DataError("word_file", template, file=name)


def _survey(archive: zipfile.ZipFile, name: str) -> tuple[str, dict[str, Outline]]:
    members = archive.namelist()
    if "word/document.xml" in members or (
        "mimetype" in members and b".text" in archive.open("mimetype").read(99)
    ):
        raise word_file(name)
    if _ODS_CONTENT not in members and not any(member.startswith("xl/") for member in members):
        template = N_("{file} is a zip archive, not a workbook. Unpack it and give the table in it.")
        raise DataError("archive", template, file=name)
    check_unpacked(sum(member.file_size for member in archive.infolist()), MAX_WORKBOOK_BYTES)
    ods, parts = _OdsSurvey(), {}
    for member in members:
        with archive.open(member) as stream:  # Reading to the end also checks the size that it declares.
            if member == _ODS_CONTENT:
                _parse(stream, ods.enter)
            else:
                binary = re.fullmatch(r"xl/worksheets/[^/]*\.bin", member) and "binaryIndex" not in member
                parts[member] = _xlsb_outline(stream.read()) if binary else _xlsx_outline(stream)
    if _ODS_CONTENT in members:
        for outline in ods.outlines.values():  # calamine takes in every sheet of an ods file at once.
            outline.check_filled()
        return "ods", ods.outlines
    outlines = {sheet: parts[member] for sheet, member in sheet_members(archive).items()}
    return "xlsb" if _XLSB_INDEX in members else "xlsx", outlines


def sheet_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """By each sheet's name, the member of an xlsx or xlsb archive that holds it."""
    tags: list[dict[str, str]] = []
    for member in archive.namelist():
        if re.fullmatch(r"xl/(workbook\.xml|_rels/workbook\.\w+\.rels)", member, re.IGNORECASE):
            with archive.open(member) as stream:
                _parse(stream, lambda _, tag: tags.append({k.split(":")[-1]: v for k, v in tag.items()}))
    names = {tag.get("id"): tag["name"] for tag in tags if {"name", "sheetId"} <= tag.keys()}
    for kind, record in _records(archive.read(_XLSB_INDEX) if _XLSB_INDEX in archive.namelist() else b""):
        if kind == _SHEET:  # Two numbers, then the link and the name, each after its length.
            end = 12 + 2 * int.from_bytes(record[8:12], "little")
            names[record[12:end].decode("utf-16-le")] = record[end + 4 :].decode("utf-16-le")
    members, found = {member.lower(): member for member in archive.namelist()}, {}
    for tag in tags:
        path = posixpath.normpath(posixpath.join("/xl", tag.get("Target", "")))[1:].lower()
        if tag.get("Id") in names and path in members:  # A link may differ from its member in letter case.
            found[names[tag["Id"]]] = members[path]
    return found


def _parse(stream: IO[bytes], enter: Callable[[str, dict[str, str]], None]) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    parser.ParseFile(stream)


def _xlsx_outline(stream: IO[bytes]) -> Outline:
    """Patterns find the few tags that matter many times faster than a parser visits all of them."""
    outline, row = Outline(), 0
    while block := stream.read(_BLOCK_BYTES):
        block += b"".join(islice(iter(partial(stream.read, 1), b">"), _LONGEST_TAG)) + b">"  # Cut no tag.
        if cells := _FILLED_CELL.findall(block):
            letters, numbers = zip(*cells, strict=True)
            outline.fill(max(map(int, set(numbers))), max(map(_column_number, set(letters))), len(cells))
        for tag, attributes in _ROW_OR_COLUMN.findall(block):
            ends = [int(number) for number in _POSITION.findall(attributes)] or [row + 1]
            row = ends[0] if tag == b"row" else row  # A row need not give its number.
            if _HIDDEN.search(attributes):
                hidden = outline.hidden_rows if tag == b"row" else outline.hidden_columns
                hidden.append(range(min(ends) - 1, max(ends)))
    return outline


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _xlsb_outline(data: bytes) -> Outline:
    outline, row = Outline(), 0
    for kind, record in _records(data):
        if kind in _VALUES:
            outline.fill(row + 1, int.from_bytes(record[:4], "little") + 1, 1)
        elif kind == _ROW:
            row, flags = struct.unpack_from("<I7xB", record)
            outline.hidden_rows += [range(row, row + 1)] * bool(flags & 0x10)
        elif kind == _COLUMNS:
            first, last, flags = struct.unpack_from("<II8xB", record)
            outline.hidden_columns += [range(first, last + 1)] * (flags & 1)
    return outline


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The kind and content of each record. Its kind and length are written seven bits to a byte."""
    at = 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value, at = value | (data[at] & 0x7F) << shift, at + 1
            if data[at - 1] < 0x80:
                break
        return value

    while at < len(data):
        kind, length = number(), number()
        yield kind, data[at : at + length]
        at += length


class _OdsSurvey:
    """An ods file can say in a few bytes that a cell, a row or a space repeats millions of times."""

    def __init__(self) -> None:
        self.rows, self.column, self.spaces = range(0), 0, 0
        self.outline = Outline()
        self.outlines: dict[str, Outline] = {}

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        def span(start: int, count: str) -> range:
            return range(start, start + int(attributes.get(f"table:number-{count}", 1)))

        outline, hidden = self.outline, attributes.get("table:visibility", "visible") != "visible"
        columns = span(self.column, "columns-repeated")
        match tag:
            case "table:table":
                self.rows, self.column = range(0), 0
                self.outline = self.outlines[attributes.get("table:name", "")] = Outline()
            case "table:table-column":
                outline.hidden_columns += [columns] * hidden
                self.column = columns.stop
            case "table:table-row":
                self.rows, self.column = span(self.rows.stop, "rows-repeated"), 0
                outline.hidden_rows += [self.rows] * hidden
            case "table:table-cell" | "table:covered-table-cell":
                if "office:value-type" in attributes or "office:value" in attributes:
                    outline.fill(self.rows.stop, columns.stop, len(self.rows) * len(columns))
                if attributes.keys() & {"table:number-rows-spanned", "table:number-columns-spanned"}:
                    outline.merged.append(
                        Area(span(self.rows.start, "rows-spanned"), span(self.column, "columns-spanned"))
                    )
                self.column = columns.stop
            case "text:s":
                self.spaces += int(attributes.get("text:c", 1))
                check_unpacked(self.spaces, MAX_WORKBOOK_BYTES)
