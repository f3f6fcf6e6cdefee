"""The rows of a sheet or text file, and which of them are observations and which the notes below."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, excerpt, first_reading, fold, is_blank, is_period, loose, spell
from ridgelab.data.kinds import sort_of
from ridgelab.findings import Finding

MAX_MARGIN_ROWS = 100
"""This many filled rows above the data are searched for the names, and as many below them for notes."""
_QUOTED_ROWS = 10

_NOTE_WORDS = (
    "sources?|(?:foot)?notes?|quelle|remarks?|legend|"
    "注|註|备注|備考|说明|說明|出典|出所|資料|单位|単位|(?:资料|数据|資料)?[来來]源"
)
_SURELY_NOTE = re.compile(
    rf"(?:{_NOTE_WORDS}):|©|(?:copyright|data from|downloaded|exported|extracted|generated|last updated?)\b",
    re.IGNORECASE,
)
_NOTE = re.compile(
    rf"{_SURELY_NOTE.pattern}|[*#※]+ ?\w|(?:{_NOTE_WORDS})\d*\W|\(注|[^:]{{1,30}}: ?\D", re.IGNORECASE
)
_LONGEST_LABEL = 40


class Row(NamedTuple):
    """A row, with its line in the file or its row number in the sheet. An empty one has no cells."""

    line: int
    cells: Sequence[Cell]

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if not is_blank(cell)]

    @property
    def key(self) -> tuple[str, ...]:
        """What the row says, whatever its letter case and spacing."""
        return tuple(loose(spell(self.cells[index])) for index in self.filled)


def filled(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.cells]


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells, or of equally common ones the greatest."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def rows_finding(kind: Callable[..., Finding], rows: Sequence[Row]) -> list[Finding]:
    """A report that `rows` were passed over, if there are any."""
    lines = [row.line for row in rows[:_QUOTED_ROWS]]
    return [kind(count=len(rows), lines=lines, text=excerpt(*rows[0].cells))] if rows else []


def no_rows() -> DataError:
    return DataError(
        "no_rows", N_("There are no rows of data. A table needs a row of names with values below it.")
    )


def ragged_row(row: Row, width: int) -> DataError:
    return DataError(
        "ragged_row",
        N_(
            "Line {line} has {found} cells where the table has {needed}: '{text}'. Put quotes around a cell "
            "that holds the separator, and write NA for a missing one. If the table was misread, give "
            "{separator} or {header}."
        ),
        line=row.line,
        found=len(row.cells),
        needed=width,
        text=excerpt(*row.cells),
        separator=Option("separator"),
        header=Option("header_row"),
    )


class Form(NamedTuple):
    """What the rows of one table have in common."""

    least: int
    most: int
    """How many cells a row has."""
    numeric: Collection[int]
    """Where its numbers and dates are."""

    def has_data(self, row: Row) -> bool:
        """Whether `row` is plainly an observation, which "Source: NBS, 2020" is not, whatever its width."""
        values, words = _sorted_cells(row)
        if self.is_ragged(row) or len(values) <= sum(index in self.numeric for index in words):
            return False
        if _starts(row, _SURELY_NOTE):
            return len(values) > 1 and not all(is_period(first_reading(row.cells[n]) or 0) for n in values)
        return len(values) > 1 or 2 * (len(values) + len(words)) > self.least or not _starts(row, _NOTE)

    def is_remark(self, row: Row, apart: bool) -> bool:
        """Whether `row` is text, and no spoilt observation. `apart` says that an empty line sets it off."""
        values, words = _sorted_cells(row)
        if not words or self.has_data(row):
            return False
        if _starts(row, _NOTE) or (apart and len(values) < max(len(self.numeric), 1)):
            return True
        opens_with_word = words[0] == row.filled[0]
        if self.is_ragged(row):
            worded = len(words) > len(values) or (0 in self.numeric and len(values) < len(self.numeric) - 1)
            return opens_with_word and worded
        # Words alone are a unit's name beside empty cells, if they could stand in the first column.
        label = 0 not in self.numeric and len(spell(row.cells[0])) < _LONGEST_LABEL
        return len(row.filled) == len(words) and self.most > 1 and words[0] == 0 and not label

    def is_ragged(self, row: Row) -> bool:
        return len(row.cells) < self.least or not all(map(is_blank, row.cells[self.most :]))


def split_notes(rows: Sequence[Row], form: Form) -> tuple[Sequence[Row], Sequence[Row]]:
    """The rows of the table, and the notes, which run from the first remark after its last observation."""
    floor = max(len(rows) - MAX_MARGIN_ROWS - 1, 0)
    last = next((n for n in reversed(range(floor, len(rows))) if form.has_data(rows[n])), len(rows))
    for end in range(last + 1, len(rows)):
        if form.is_remark(rows[end], apart=rows[end].line > rows[end - 1].line + 1):
            return rows[:end], rows[end:]
    return rows, ()


def _sorted_cells(row: Row) -> tuple[list[int], list[int]]:
    """Where `row` has values, and where words."""
    sorts = [sort_of(cell) for cell in row.cells]
    return [n for n, s in enumerate(sorts) if s == "value"], [n for n, s in enumerate(sorts) if s == "word"]


def _starts(row: Row, pattern: re.Pattern[str]) -> bool:
    first = next((cell for cell in row.cells if not is_blank(cell)), None)
    return isinstance(first, str) and sort_of(first) == "word" and bool(pattern.match(fold(first) + " "))
