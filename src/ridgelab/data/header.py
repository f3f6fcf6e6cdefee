"""Tell the rows of a header from the titles above them and the data below."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ridgelab.common.errors import DataError, LimitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import excerpt, first_reading, is_blank, is_period, spell
from ridgelab.data.dates import read_date
from ridgelab.data.kinds import sort_of
from ridgelab.data.names import EVERY_COLUMN, mentioned
from ridgelab.data.options import ReadSettings
from ridgelab.data.rows import MAX_MARGIN_ROWS, Row, no_rows, usual_width

_PROBED_COLUMNS, _PROBED_ROWS = 60, 30
_FAR_BELOW = 20
"""A number this many times smaller than any under it numbers its column, and is not one of its values."""
_SPOILT_NUMBER = re.compile(r"\W*\d[\d\W]*(?:\w{0,2}|[A-Za-z/]{0,5})|.* [\d.]+")
"""A figure with at most a unit after it, such as "12 kg", or with words before it, such as "about 4"."""
_OVER_YEARS = ("", "year", "年", "年度", "年次", "年份", "調査年")


class Header(NamedTuple):
    """Indices among the filled rows."""

    top: int
    names: int
    """The row of names, or −1 if there is none."""
    data: int
    width: int
    """How many cells a row of data has."""
    numeric: list[int]
    """The columns of numbers and dates."""


def find_header(rows: Sequence[Row], settings: ReadSettings) -> Header:
    shape = _Shape(rows[: 3 * MAX_MARGIN_ROWS])
    last = settings.data_row or math.inf
    if settings.header_row is None:
        at = _find_header([row for row in rows[: MAX_MARGIN_ROWS + 1] if row.line < last] or rows[:1], shape)
    else:
        at = _given_header(rows, settings.header_row)

    def is_above_data(row: Row) -> bool:
        if settings.data_row:
            return row.line < settings.data_row
        return at >= 0 and (shape.is_heading(row) or _is_numeric_heading(row, shape))

    top, first = at, at + 1
    while top > 0 and _is_split_header(rows[top - 1], rows[top], shape):
        top -= 1
    while first < len(rows) and is_above_data(rows[first]):
        first += 1
    if first == len(rows):
        if settings.data_row or first == at + 1:
            raise no_rows()
        raise _second_heading(rows[at], rows[at + 1], rows[at + 1])
    at = _row_of_names(rows, range(top, first), at, shape, settings) if at >= 0 else at
    return Header(top, at, first, shape.width, shape.numeric)


class _Shape:
    """What the rows of data look like, judged from the majority of the first rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        valued = [
            row for row in rows if any(sort_of(cell) == "value" for cell in row.cells[:_PROBED_COLUMNS])
        ]
        valued = valued or list(rows)
        self.width = usual_width(valued)
        self.rows = [row for row in valued if len(row.cells) == self.width][-_PROBED_ROWS:]
        places = [row.filled for row in self.rows]
        self.usual_fill = sorted(map(len, places))[len(places) // 2]
        used = sorted(set().union(*places))[:_PROBED_COLUMNS]
        sorts = {index: Counter(sort_of(row.cells[index]) for row in self.rows) for index in used}
        self.numeric = [index for index in used if sorts[index]["value"] >= max(sorts[index]["word"], 1)]
        self._dated = {
            index for index in self.numeric if any(read_date(row.cells[index]) for row in self.rows[-2:])
        }

    def sorts(self, row: Row) -> Counter[str]:
        """The sorts of the cells that `row` has in the columns of numbers. Above those, a date is a name."""
        cells = {index: row.cells[index] for index in self.numeric if index < len(row.cells)}
        return Counter(
            "word" if n not in self._dated and read_date(c) else sort_of(c) for n, c in cells.items()
        )

    def is_heading(self, row: Row) -> bool:
        sorts = self.sorts(row)
        return sorts["word"] > 0 and sorts["value"] == 0

    def is_surely_heading(self, row: Row) -> bool:
        """Whether `row` cannot be data with spoilt numbers, such as "<0.5" or one word."""
        cells = [spell(row.cells[index]) for index in self.numeric if index < len(row.cells)]
        if not self.is_heading(row) or any(cell.startswith(tuple("<>≤≥")) for cell in cells):
            return False
        if all(_SPOILT_NUMBER.fullmatch(cell) for cell in cells if sort_of(cell) == "word"):
            return False
        stub_only = self.numeric[0] == 0 and len(cells) > 1 and not any(cells[1:])
        return self.sorts(row)["word"] > 1 or is_blank(row.cells[0]) or stub_only

    def fill(self, row: Row) -> int:
        """How many of the table's cells `row` fills: none if it runs past them, as a long title may."""
        places = row.filled
        return len(places) if places and places[-1] < self.width else 0


def _row_of_names(
    rows: Sequence[Row], tiers: range, likeliest: int, shape: _Shape, settings: ReadSettings
) -> int:
    """Which row of a header holds the names: the one that the formula uses, or else the fullest."""
    used = {index: len(mentioned(rows[index].cells, settings.formula)) for index in tiers}
    scores = used if any(used.values()) else {index: shape.fill(rows[index]) for index in tiers}
    best = [index for index in tiers if scores[index] == max(scores.values())]
    if all(rows[index].key == rows[best[0]].key for index in best):
        best = best[:1]
    elif any(used.values()):  # As with a name that is joined from two rows.
        best = best[-1:]
    given = settings.header_row is not None or (settings.data_row is not None and len(best) > 1)
    at = likeliest if given else best[0]
    doubtful = [rows[index] for index in tiers if index > at and not shape.is_surely_heading(rows[index])]
    in_doubt = doubtful or (len(best) > 1 and not given)
    if in_doubt and not settings.data_row and settings.formula != EVERY_COLUMN:
        raise _second_heading(rows[at], (doubtful or [rows[best[1]]])[0], rows[tiers[-1]])
    return at


def _given_header(rows: Sequence[Row], line: int) -> int:
    index = next((index for index, row in enumerate(rows) if row.line == line), -1)
    if line and index < 0:
        template = N_("Line {line} holds no names. Give {option} the line that does.")
        raise OptionError("empty_header_row", template, line=line, option=Option("header_row"))
    return index


def _find_header(rows: Sequence[Row], shape: _Shape) -> int:
    """The first row that spans the table, unless a fuller row of words follows before any data."""
    fills = [shape.fill(row) for row in rows]
    spans = (
        2 * fill > shape.usual_fill or (fill == 1 and shape.usual_fill == 2 and is_blank(row.cells[0]))
        for row, fill in zip(rows, fills, strict=True)
    )  # Above two columns, one name may stand beside an empty corner.
    best = next((index for index, wide in enumerate(spans) if wide), None)
    if best is None and len(rows) > MAX_MARGIN_ROWS:
        template = N_("No row of names is among the first {limit} lines, which is the limit. Give {option}.")
        raise LimitError("too_many_titles", template, limit=MAX_MARGIN_ROWS + 1, option=Option("header_row"))
    best = best or 0
    for index in range(best + 1, len(rows)):
        previous = shape.sorts(rows[index - 1])
        if previous["value"] and not previous["word"] and fills[index - 1] >= shape.usual_fill:
            break
        line, next_line = rows[index].line, rows[index + 1].line if index + 1 < len(rows) else 0
        set_apart = rows[index - 1].line + 1 < line == next_line - 1
        sorts = shape.sorts(rows[index])
        if sorts["word"] > sorts["value"] and fills[index] + set_apart > max(fills[:index]):
            best = index
    header, sorts = rows[best], shape.sorts(rows[best])
    if sorts["value"] >= max(sorts["word"], 1) and not _are_numeric_names(header, shape, sorts["word"] > 0):
        if best and shape.is_heading(rows[best - 1]) and len(rows[best - 1].filled) > 1:
            return best - 1
        raise DataError(
            "no_header",
            N_(
                "Line {line} holds numbers where the names should be: '{text}'. If they are the names, give "
                "{header}. If there are no names, give {none}, and perhaps {names}. If each line is a "
                "variable, give {transpose}."
            ),
            line=header.line,
            text=excerpt(*header.cells),
            header=Option("header_row", header.line),
            none=Option("header_row", 0),
            names=Option("names"),
            transpose=Option("transpose"),
        )
    return best


def _is_split_header(upper: Row, lower: Row, shape: _Shape) -> bool:
    """Whether `upper` is no title: it names every column of numbers, or one that `lower` leaves unnamed."""
    named, numeric = set(upper.filled), set(shape.numeric)
    if not shape.fill(upper):
        return False
    names_all = len(named) > 1 and numeric - {0} <= named and not shape.sorts(upper)["value"]
    return names_all or bool(
        (named - set(lower.filled)) & (numeric | {0} if len(named) > 2 else numeric - {0})
    )


def _numbers_apart(row: Row, shape: _Shape) -> tuple[list[float], bool]:
    """The numbers in `row`, and whether they are years above what are not, or all far from their columns."""
    numbers, far, years_below = [], True, True
    for index in shape.numeric:
        if index < len(row.cells) and (number := first_reading(row.cells[index])) is not None:
            below = [first_reading(other.cells[index]) for other in shape.rows if other.line > row.line]
            values = [value for value in below if value is not None] or [number]
            low, high = min(values), max(values)
            far &= len(values) > 2 and (
                abs(number) < low / _FAR_BELOW or not 2 * low - high <= number <= 2 * high - low
            )
            years_below &= all(map(is_period, values))
            numbers.append(number)
    years = bool(numbers) and all(map(is_period, numbers)) and not years_below
    return numbers, years or (far and len(numbers) > 2)


def _are_numeric_names(header: Row, shape: _Shape, beside_words: bool) -> bool:
    """Whether the numbers in a row are periods, or evenly spaced, and unlike the values below."""
    names, apart = _numbers_apart(header, shape)
    steps = {later - earlier for earlier, later in pairwise(names)}
    periods = bool(names) and all(map(is_period, names))
    ordered = not steps or min(steps) > 0 or max(steps) < 0 or (periods and apart)
    if beside_words:
        return ordered and (apart or periods or steps == {1} or (len(names) > 2 and len(steps) == 1))
    # One year alone is a name only where there are labels beside it, and no other numbers.
    enough = len(names) > 1 or len(shape.numeric) == 1 < shape.width
    return enough and apart and ordered and (len(steps) == 1 or periods)


def _is_numeric_heading(row: Row, shape: _Shape) -> bool:
    """Whether the row under the names numbers the columns 1, 2, 3, or gives their years, as yearbooks do."""
    numbers, apart = _numbers_apart(row, shape)
    stub = excerpt(*row.cells[: min(shape.rows[-1].filled, default=0) + 1])
    if len(numbers) > 2 and [abs(number) for number in numbers[:3]] in ([1, 2, 3], [2, 3, 4]):
        return stub in ("甲", "栏次") or (apart and abs(numbers[-1] - numbers[0]) == len(numbers) - 1)
    return apart and len(numbers) > 1 and stub.lower() in _OVER_YEARS and all(map(is_period, numbers))


def _second_heading(header: Row, second: Row, last: Row) -> DataError:
    return DataError(
        "second_header_row",
        N_(
            "Line {line} looks like units or more names, and not like data: '{text}'. To take the names from "
            "line {header}, give {upper} {data}. To take them from line {line}, give {lower} {data}."
        ),
        line=second.line,
        text=excerpt(*second.cells),
        header=header.line,
        upper=Option("header_row", header.line),
        data=Option("data_row", last.line + 1),
        lower=Option("header_row", second.line),
    )
