"""Measure an xlsx or ods file before it is read, since the reader allocates whatever the file claims."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO
from xml.parsers import expat

from ridgelab.data.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_cells, check_unpacked
from ridgelab.errors import DataError, LimitError
from ridgelab.i18n import N_

_ODS_CONTENT = "content.xml"
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_HIDDEN = re.compile(rb"""[<:](?:row|col)(?=[^<>]*\shidden=["'][1t])\s[^<>]*>""")
_FREE_CELLS = 2_000_000
"""A larger rectangle must have a value in one cell of a hundred."""


@dataclass
class Sheet:
    """How far the filled cells reach, and which rows and columns are hidden, counted from 1."""

    rows: int = 0
    columns: int = 0
    cells: int = 0
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)

    def check_filled(self) -> None:
        if self.rows * self.columns > max(_FREE_CELLS, 100 * self.cells):
            template = N_(
                "The sheet has {cells} filled cells, but they reach to row {rows} and column {columns}, "
                "which is past the limit for so few. Delete the cells far outside the table."
            )
            raise LimitError(
                "too_many_cells", template, cells=self.cells, rows=self.rows, columns=self.columns
            )


def survey(path: Path, name: str) -> tuple[str, dict[str, Sheet]]:
    """Refuse a workbook past the limits. Return its format and its sheets."""
    with zipfile.ZipFile(path) as archive:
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
        for member in archive.infolist():
            with archive.open(member) as stream:  # Reading to the end also checks the size that it declares.
                if member.filename == _ODS_CONTENT:
                    _parse(stream, ods.enter)
                else:
                    parts[PurePosixPath(member.filename).name] = _xlsx_sheet(stream)
        if _ODS_CONTENT in members:
            for sheet in ods.sheets.values():  # The reader takes in every sheet of an ods file at once.
                sheet.check_filled()
            return "ods", ods.sheets
        tags: list[dict[str, str]] = []
        for index in {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} & set(members):
            _parse(
                archive.open(index), lambda _, tag: tags.append({k.split(":")[-1]: v for k, v in tag.items()})
            )
    targets = {tag.get("Id"): PurePosixPath(tag["Target"]).name for tag in tags if "Target" in tag}
    named = {tag["name"]: targets.get(tag.get("id"), "") for tag in tags if {"name", "sheetId"} <= tag.keys()}
    return "xlsx", {sheet: parts[part] for sheet, part in named.items() if part in parts}


def word_file(name: str) -> DataError:
    template = N_("{file} is a word processor's document. Copy its table into a spreadsheet, and save that.")
    return DataError("word_file", template, file=name)


def _parse(stream: IO[bytes], enter: Callable[[str, dict[str, str]], None]) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    parser.ParseFile(stream)


def _xlsx_sheet(stream: IO[bytes]) -> Sheet:
    sheet, overlap = Sheet(), b""
    while block := stream.read(2**22):
        block, overlap = overlap + block, block[-512:]
        if cells := _FILLED_CELL.findall(block):
            letters, numbers = zip(*cells, strict=True)
            sheet.rows = max(sheet.rows, *map(int, set(numbers)))
            sheet.columns = max(sheet.columns, *map(_column_number, set(letters)))
            sheet.cells += len(cells)
            check_cells(sheet.rows, sheet.columns, MAX_SHEET_CELLS)
        for tag in _HIDDEN.findall(block) if re.search(rb"hidden=.[1t]", block) else ():
            if ends := sorted(map(int, re.findall(rb"""\s(?:r|min|max)=["'](\d{1,9})""", tag))):
                (sheet.hidden_rows if len(ends) == 1 else sheet.hidden_columns).append(
                    range(ends[0], ends[-1] + 1)
                )
    return sheet


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


class _OdsSurvey:
    """An ods file can say in a few bytes that a cell, a row or a space repeats millions of times."""

    def __init__(self) -> None:
        self.row = self.column = self.spaces = self.height = 0
        self.sheet = Sheet()
        self.sheets: dict[str, Sheet] = {}

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        sheet, hidden = self.sheet, attributes.get("table:visibility", "visible") != "visible"
        width = int(attributes.get("table:number-columns-repeated", 1))
        match tag:
            case "table:table":
                self.row = self.column = 0
                self.sheet = self.sheets[attributes.get("table:name", "")] = Sheet()
            case "table:table-column":
                sheet.hidden_columns += [range(self.column + 1, self.column + width + 1)] * hidden
                self.column += width
            case "table:table-row":
                self.height = int(attributes.get("table:number-rows-repeated", 1))
                sheet.hidden_rows += [range(self.row + 1, self.row + self.height + 1)] * hidden
                self.row, self.column = self.row + self.height, 0
            case "table:table-cell" | "table:covered-table-cell":
                self.column += width
                if "office:value-type" in attributes or "office:value" in attributes:
                    sheet.rows, sheet.columns = self.row, max(sheet.columns, self.column)
                    sheet.cells += width * self.height
                    check_cells(sheet.rows, sheet.columns, MAX_SHEET_CELLS)
            case "text:s":
                self.spaces += int(attributes.get("text:c", 1))
                check_unpacked(self.spaces, MAX_WORKBOOK_BYTES)
