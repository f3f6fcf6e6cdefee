"""Find the table among the rows of a sheet or text file: its header, and the notes below it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from ridgelab.data.cells import Cell, excerpt, fold, is_blank, loose, read_number, spell
from ridgelab.data.dates import read_date
from ridgelab.data.kinds import sort_of
from ridgelab.data.limits import check_columns
from ridgelab.data.names import INDEX_NAME, distinct, joined, mentioned, name_in
from ridgelab.data.options import Settings
from ridgelab.errors import DataError, LimitError, Option, OptionError
from ridgelab.findings import Finding
from ridgelab.i18n import N_

MAX_MARGIN_ROWS = 100
"""How many filled rows above the data are searched for the header, and below them for notes."""
_QUOTED_ROWS = 10
_PROBED_COLUMNS = 60
_NOTE = re.compile(
    r"[*#※]+ ?\w|(?:sources?|notes?|quelle|注|註|备注|備考|说明|出典|出所|資料|(?:资料|数据|資料)?[来來]源)\W"
    r"|\(注|[^:]{1,30}: ?\D",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """A row, with its line in the file or its row number in the sheet. An empty one has no cells."""

    line: int
    cells: Sequence[Cell]

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if not is_blank(cell)]


@dataclass(frozen=True)
class Layout:
    titles: Sequence[Row]
    """The rows above the data, but for the header."""
    first: int
    """The index of the first row of data."""
    start: int
    """The first line that may hold data."""
    positions: dict[str, int]
    """Where each column is in a row."""
    unnamed: frozenset[str]
    numbered: list[str]
    """The columns that shared a name."""
    width: int
    """How many cells a row may fill."""
    headings: Sequence[Row]
    """The rows above the data, with the header."""

    def check(self, rows: Sequence[Row]) -> None:
        """Refuse a row with too many cells or too few, since any of its values may have shifted."""
        least = max(self.positions.values()) + 1
        for row in rows:
            if len(row.cells) < least or (len(row.cells) > self.width and row.filled[-1] >= self.width):
                raise ragged_row(row, self.width)

    def without_repeats(self, rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
        """The rows of data, and those that head the table again where it is continued."""
        headings = {key for key in map(_key, self.headings) if "word" in map(sort_of, key)}
        starts = {cell for row in self.headings for cell in (row.cells[0], spell(row.cells[0]))}
        corner, place = next(iter(self.positions.items()))
        table: list[Row] = []
        repeats: list[Row] = []
        for row in rows:
            if self.width == 1 or (row.cells[0] not in starts and row.cells[0] != f"\ufeff{corner}"):
                table.append(row)
            elif _key(row) in headings:
                captions = takewhile(
                    lambda above: len(above.filled) == 1 and not self.has_data(above), table[:-4:-1]
                )
                repeats += [*(table.pop() for _ in list(captions)), row]
            elif (
                row.cells[place : place + 1] == [corner]
                and len(row.filled) > 1
                and all(map(_is_name, _key(row)))
            ):
                template = N_(
                    "Line {line} starts another table, with other names: '{text}'. Put the two side by side, "
                    "or keep only one in the file."
                )
                raise DataError("second_table", template, line=row.line, text=excerpt(*row.cells))
            else:
                table.append(row)
        return table, repeats

    def has_data(self, row: Row) -> bool:
        """Whether `row` has a value that is not just part of a note, like the year in "Source: NBS, 2020"."""
        sorts = Counter(sort_of(cell) for cell in row.cells if not is_blank(cell))
        if not sorts["value"]:
            return False
        ragged = not max(self.positions.values()) < len(row.cells) <= self.width
        if _is_marked_note(row):
            return not ragged and (sorts["value"] > 1 or 2 * sorts.total() > len(self.positions))
        return not (ragged and sorts["word"] > sorts["value"] and sort_of(row.cells[0]) == "word")


def _key(row: Row) -> tuple[str, ...]:
    return tuple(loose(spell(row.cells[index])) for index in row.filled)


def _is_name(text: str) -> bool:
    return sort_of(text) == "word" or is_period(_first_reading(text) or 0)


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


def lay_out(rows: Sequence[Row], settings: Settings, separator: str | None) -> Layout:
    """Find the header and name the columns. `separator` is None for a workbook."""
    check_columns(max(len(row.cells) for row in rows))
    shape = _Shape(rows[: 3 * MAX_MARGIN_ROWS])
    last = settings.data_row or math.inf
    if settings.header_row is None:
        at = _find_header([row for row in rows[: MAX_MARGIN_ROWS + 1] if row.line < last] or rows[:1], shape)
    else:
        at = _given_header(rows, settings.header_row)
    top, first = at, at + 1
    while top > 0 and _is_split_header(rows[top - 1], rows[top], shape):
        top -= 1
    while first < len(rows) and (
        rows[first].line < last if settings.data_row else at >= 0 and shape.heads(rows[first])
    ):
        first += 1
    if first == len(rows):
        raise (
            no_rows()
            if settings.data_row or first == at + 1
            else _second_heading(rows[at], rows[at + 1], rows[at + 1])
        )
    header, names = None, [""] * shape.width
    if at >= 0:
        at = _row_of_names(rows, range(top, first), at, shape, settings)
        header, names = rows[at], _names(rows[at], rows[first:], shape.width, separator)
        top -= top > 0 and len(rows[top - 1].filled) > 1 and len(set(_key(header))) < len(header.filled)
        names = joined(
            names, *([row.cells for row in rows[part]] for part in (slice(top, at), slice(at + 1, first)))
        )
    positions, unnamed, numbered = _positions(names, rows[first:], header, settings)
    start = max(settings.data_row or 0, rows[first - 1].line + 1 if first else 0)
    titles = [row for row in rows[:first] if row is not header]
    return Layout(titles, first, start, positions, unnamed, numbered, len(names), rows[:first])


def _row_of_names(
    rows: Sequence[Row], tiers: range, likeliest: int, shape: "_Shape", settings: Settings
) -> int:
    """Which row of a header holds the names: the one that the formula uses, or else the fullest."""
    scores = {index: len(mentioned(rows[index].cells, settings.formula)) for index in tiers}
    if not any(scores.values()):
        scores = {index: shape.fill(rows[index]) for index in tiers}
    best = [index for index in tiers if scores[index] == max(scores.values())]
    if len(best) > 1 and all(_key(rows[index]) == _key(rows[best[0]]) for index in best):
        best = best[:1]
    given = settings.header_row is not None or (settings.data_row is not None and len(best) > 1)
    at = likeliest if given else best[0]
    doubtful = [rows[index] for index in tiers if index > at and not shape.is_surely_heading(rows[index])]
    if not settings.data_row and (doubtful or (len(best) > 1 and not given)):
        raise _second_heading(rows[at], (doubtful or [rows[best[1]]])[0], rows[tiers[-1]])
    return at


def filled(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.cells]


def rows_finding(kind: Callable[..., Finding], rows: Sequence[Row]) -> list[Finding]:
    """A report that `rows` were passed over, if there are any."""
    lines = [row.line for row in rows[:_QUOTED_ROWS]]
    return [kind(count=len(rows), lines=lines, text=excerpt(*rows[0].cells))] if rows else []


def no_rows() -> DataError:
    return DataError(
        "no_rows", N_("There are no rows of data. A table needs a row of names with values below it.")
    )


class _Shape:
    """What the rows of data look like, judged from the majority of the first rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        valued = [
            row for row in rows if any(sort_of(cell) == "value" for cell in row.cells[:_PROBED_COLUMNS])
        ]
        valued = valued or list(rows)
        widths = Counter(len(row.cells) for row in valued)
        self.width = max(widths, key=lambda width: (widths[width], width))
        self.rows = [row for row in valued if len(row.cells) == self.width][-30:]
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

    def heads(self, row: Row) -> bool:
        return self.is_heading(row) or _is_numeric_heading(row, self)

    def is_surely_heading(self, row: Row) -> bool:
        """Whether `row` cannot be data with spoilt numbers, such as "<0.5" or one word."""
        cells = [spell(row.cells[index]) for index in self.numeric if index < len(row.cells)]
        if not self.is_heading(row) or any(re.match(r"\W*\d|.* [\d.]+$", cell) for cell in cells):
            return False
        return self.sorts(row)["word"] > 1 or is_blank(row.cells[0])

    def fill(self, row: Row) -> int:
        """How many of the table's cells `row` fills: none if it runs past them, as a long title may."""
        places = row.filled
        return len(places) if places and places[-1] < self.width else 0


def _given_header(rows: Sequence[Row], line: int) -> int:
    index = next((index for index, row in enumerate(rows) if row.line == line), -1)
    if line and index < 0:
        template = N_("Line {line} holds no names. Give {option} the line that does.")
        raise OptionError("empty_header_row", template, line=line, option=Option("header_row"))
    return index


def _find_header(rows: Sequence[Row], shape: _Shape) -> int:
    """The first row that spans the table, unless a fuller row of words follows before any data."""
    fills = [shape.fill(row) for row in rows]
    best = next((index for index, fill in enumerate(fills) if 2 * fill > shape.usual_fill), None)
    if best is None and len(rows) > MAX_MARGIN_ROWS:
        template = N_("No row of names is among the first {limit} lines, which is the limit. Give {option}.")
        raise LimitError("too_many_titles", template, limit=MAX_MARGIN_ROWS + 1, option=Option("header_row"))
    best = best or 0
    for index in range(best + 1, len(rows)):
        previous = shape.sorts(rows[index - 1])
        if previous["value"] and not previous["word"] and fills[index - 1] >= shape.usual_fill:
            break
        set_apart = rows[index].line > rows[index - 1].line + 1 and rows[index].line + 1 == _line_after(
            rows, index
        )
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
                "{header}. If there are no names, give {none}, and perhaps {names}."
            ),
            line=header.line,
            text=excerpt(*header.cells),
            header=Option("header_row", header.line),
            none=Option("header_row", 0),
            names=Option("names"),
        )
    return best


def _line_after(rows: Sequence[Row], index: int) -> int:
    return rows[index + 1].line if index + 1 < len(rows) else 0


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
        if index < len(row.cells) and (number := _first_reading(row.cells[index])) is not None:
            below = [_first_reading(other.cells[index]) for other in shape.rows if other.line > row.line]
            values = [value for value in below if value is not None] or [number]
            low, high = min(values), max(values)
            far &= len(values) > 2 and (
                abs(number) < low / 20 or not 2 * low - high <= number <= 2 * high - low
            )
            years_below &= all(map(is_period, values))
            numbers.append(number)
    years = len(numbers) > 1 and all(map(is_period, numbers)) and not years_below
    return numbers, years or (far and len(numbers) > 2)


def is_period(number: float) -> bool:
    """Whether `number` is a year, or a month like 202106."""
    return number % 1 == 0 and (
        1900 <= number < 2100 or (190001 <= number < 210000 and 0 < number % 100 < 13)
    )


def _are_numeric_names(header: Row, shape: _Shape, beside_words: bool) -> bool:
    """Whether the numbers in a row are periods in order, or evenly spaced, and unlike the values below."""
    names, apart = _numbers_apart(header, shape)
    steps = {later - earlier for earlier, later in pairwise(names)}
    ordered = not steps or min(steps) > 0 or max(steps) < 0
    periods = bool(names) and all(map(is_period, names))
    if beside_words:
        return ordered and (apart or periods or steps == {1} or (len(names) > 2 and len(steps) == 1))
    return apart and ordered and (len(steps) == 1 or periods)


def _is_numeric_heading(row: Row, shape: _Shape) -> bool:
    """Whether the row under the names numbers the columns 1, 2, 3, or gives their years, as yearbooks do."""
    numbers, apart = _numbers_apart(row, shape)
    stub = excerpt(*row.cells[: min(shape.rows[-1].filled, default=0) + 1])
    if len(numbers) > 2 and [abs(number) for number in numbers[:3]] in ([1, 2, 3], [2, 3, 4]):
        return stub in ("甲", "栏次") or (apart and abs(numbers[-1] - numbers[0]) == len(numbers) - 1)
    return apart and not stub and all(map(is_period, numbers))


def _first_reading(cell: Cell) -> float | None:
    return next((value for value in read_number(cell) or () if value is not None), None)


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


def _names(header: Row, data: Sequence[Row], width: int, separator: str | None) -> list[str]:
    """The name above each cell of a row, empty where there is none."""
    names = list(map(name_in, header.cells))
    if names[0] == "#" and len(names) == width + 1:  # numpy.savetxt makes its header a comment.
        return names[1:]
    if len(names) == width - 1 and separator != ",":
        # R's write.table names no column of row labels. Among commas, the cause may be a decimal comma.
        whole = [row.cells for row in data if len(row.cells) == width]
        if len({cells[0] for cells in whole}) == len(whole) and not all(
            is_blank(cells[-1]) for cells in whole
        ):
            return ["", *names]
    return names


def _positions(
    names: list[str], data: Sequence[Row], header: Row | None, settings: Settings
) -> tuple[dict[str, int], frozenset[str], list[str]]:
    """Where each column is, which had no name, and which shared one. A wholly blank column is none."""
    places = [
        index
        for index, name in enumerate(names)
        if name or any(index < len(row.cells) and not is_blank(row.cells[index]) for row in data)
    ]
    if not places:
        raise no_rows()
    if settings.names is not None and (len(settings.names) != len(places) or not all(settings.names)):
        raise OptionError(
            "wrong_name_count",
            N_("{option} gives {found} names, but the table has {needed} columns."),
            option=Option("names"),
            found=sum(map(bool, settings.names)),
            needed=len(places),
        )
    given = list(settings.names or (names[index] for index in places))
    final = distinct(given, settings.formula)
    pairs = list(zip(given, final, strict=True))
    unnamed = frozenset(name for own, name in pairs if header and (not own or INDEX_NAME.fullmatch(own)))
    return (
        dict(zip(final, places, strict=True)),
        unnamed,
        [name for own, name in pairs if own and own != name],
    )


def split_notes(rows: Sequence[Row], layout: Layout) -> tuple[Sequence[Row], Sequence[Row]]:
    """The rows of the table, and the notes below it."""
    floor = max(len(rows) - MAX_MARGIN_ROWS - 1, 0)
    last = next((index for index in reversed(range(floor, len(rows))) if layout.has_data(rows[index])), None)
    if last is None:
        return rows, ()
    end = last + 1
    while end < len(rows) and _lacks_values_only(rows[end], rows[end - 1], rows[last]):
        end += 1
    return rows[:end], rows[end:]


def _is_marked_note(row: Row) -> bool:
    first = next((cell for cell in row.cells if not is_blank(cell)), None)
    return isinstance(first, str) and sort_of(first) == "word" and _NOTE.match(fold(first) + " ") is not None


def _lacks_values_only(row: Row, previous: Row, data: Row) -> bool:
    """Whether `row`, which has no values, is otherwise like the row of data `data`."""
    words = [index for index in row.filled if sort_of(row.cells[index]) == "word"]
    if not words:
        return len(row.cells) == len(data.cells)
    if row.line > previous.line + 1 or len(row.cells) != len(data.cells) or _is_marked_note(row):
        return False
    return (
        len(row.filled) > len(words)
        or len(row.cells) == 1
        or all(
            is_blank(data.cells[0])
            or index > 0
            or (sort_of(data.cells[0]) == "word" and len(spell(row.cells[0])) < 40)
            for index in words[:1]
        )
    )
