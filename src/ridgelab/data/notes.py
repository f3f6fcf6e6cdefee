"""Tell a table's rows from the notes below it."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ridgelab.data.cells import fold, is_blank, spell
from ridgelab.data.header import first_reading, is_period
from ridgelab.data.kinds import sort_of
from ridgelab.data.rows import MAX_MARGIN_ROWS, Row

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
