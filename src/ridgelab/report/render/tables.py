"""The layout that tables share across formats: spanning headers, decimal points, and fitting a width."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ridgelab.common.i18n import _
from ridgelab.report.document import Cell, Number, Table, WithError
from ridgelab.report.render.text import Measure, printable, words, wrap

SHORT_LINES = 26
"""A table of no more lines than this is kept on one page."""

ROOMY_GAP = 1.6
NARROWEST = 0.6
"""The least share of a page's width that a table takes, so that its caption and notes have room."""

_FRACTION = re.compile("[.E×%)]")
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Span:
    """A run of `size` columns from `start` under one group `title`, which is empty for ungrouped columns."""

    title: str
    start: int
    size: int


@dataclass(frozen=True)
class NumberSize:
    """The widths of a column's widest whole part and widest `tail`."""

    head: float
    tail: float


@dataclass(frozen=True)
class Part:
    """As many of a table's columns as fit side by side, and the width of each."""

    table: Table
    widths: Sequence[float]


def lines(rows: Iterable[Sequence[Cell]]) -> Iterator[Sequence[Cell]]:
    """`rows`, each followed by a line of its standard errors in brackets if it has any."""
    for row in rows:
        if not any(isinstance(cell, WithError) for cell in row):
            yield row
            continue
        yield [cell.estimate if isinstance(cell, WithError) else cell for cell in row]
        errors = [cell.error if isinstance(cell, WithError) else None for cell in row]
        if any(errors):
            yield [error and replace(error, text=f"({error.text})") for error in errors]


def holds_errors(line: Sequence[Cell]) -> bool:
    """Whether `line` is the standard errors of the one above it."""
    return any(isinstance(cell, Number) and cell.text.startswith("(") for cell in line)


def foot_lines(table: Table) -> list[Sequence[Cell]]:
    """The foot, with a cell for every column."""
    return [[*row, *[None] * (len(table.columns) - len(row))] for row in lines(table.foot)]


def foot_start(table: Table) -> int | None:
    """Which of a page's rows has the foot's rule above it."""
    return len(table.rows) - len(table.foot) if table.foot else None


def spans(table: Table) -> list[Span]:
    """The upper row of headers, or nothing if no column has a group."""
    found: list[Span] = []
    start = 0
    for title, run in groupby(column.group for column in table.columns):
        found.append(Span(title, start, len(list(run))))
        start += found[-1].size
    return found if any(span.title for span in found) else []


def shown(cell: Cell) -> str:
    """A cell as plain text."""
    if isinstance(cell, Number):
        return cell.text + cell.mark
    return printable(cell) if isinstance(cell, str) else ""


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold numbers. The others are set flush left."""
    return [any(isinstance(row[index], Number) for row in table.rows) for index in range(len(table.columns))]


def flat_titles(table: Table) -> list[str]:
    """The headers on one row, for formats that cannot span columns."""
    return [
        _("{group}: {title}", group=column.group, title=column.title) if column.group else column.title
        for column in table.columns
    ]


def _head(cell: Number) -> str:
    """The whole part of a number, with its sign."""
    return _FRACTION.split(cell.text, maxsplit=1)[0]


def tail(cell: Number) -> str:
    """What follows the whole part of a number: its point, decimals, exponent and mark."""
    return cell.text.removeprefix(_head(cell)) + cell.mark


def number_sizes(table: Table, measure: Measure) -> list[NumberSize | None]:
    """The room that each column's numbers take with their points lined up, or None if it has none."""
    sizes: list[NumberSize | None] = []
    for index in range(len(table.columns)):
        cells = [cell for row in table.rows if isinstance(cell := row[index], Number)]
        heads, tails = map(measure, set(map(_head, cells))), map(measure, set(map(tail, cells)))
        sizes.append(NumberSize(max(heads), max(tails)) if cells else None)
    return sizes


def cell_lines(cell: Cell, room: float, measure: Measure) -> list[str]:
    """A cell's text as it wraps in a column."""
    return wrap(shown(cell), room + _ROUNDING, measure)


def is_short(parts: Sequence[Part], measure: Measure) -> bool:
    """Whether every part is short enough to keep on one page."""
    return all(_line_count(part, measure) <= SHORT_LINES for part in parts)


def _line_count(part: Part, measure: Measure) -> int:
    rows = (zip(row, part.widths, strict=True) for row in part.table.rows[: SHORT_LINES + 1])
    return sum(max(len(cell_lines(cell, room, measure)) for cell, room in row) for row in rows)


def fit(
    table: Table, points: float, sizes: Sequence[float], measure: Measure, gap: float
) -> tuple[float, list[Part]]:
    """The largest of the font `sizes` that needs the fewest parts, and those parts, measured in that size."""
    layouts = [(size, split(table, points / size - gap, measure, gap)) for size in sizes]
    return min(layouts, key=lambda layout: len(layout[1]))


def outer_width(part: Part, room: float) -> float:
    """The width to set `part` at on a page of `room` ems, with its columns well apart if they can be."""
    roomy = sum(part.widths) + ROOMY_GAP * len(part.widths)
    return room if roomy > 0.85 * room else max(roomy, NARROWEST * room)


def split(table: Table, room: float, measure: Measure, gap: float) -> list[Part]:
    """`table` in parts no wider than `room`, with `gap` between columns. Text wraps, and numbers never do."""
    needs = _needs(table, room, measure)
    stubs, others = list(range(table.stubs)), range(table.stubs, len(table.columns))

    def width(columns: list[int]) -> float:
        return sum(needs[each].least + gap for each in stubs + columns) - gap

    runs: list[list[int]] = []
    for heading, members in groupby(others, lambda index: table.columns[index].group):
        run = list(members)  # Columns under one heading stay together, where a page can hold them.
        runs += [run] if heading and width(run) <= room else [[index] for index in run]

    def fill(limit: float) -> list[list[int]]:
        parts: list[list[int]] = [[]]
        for run in runs:
            if parts[-1] and width(parts[-1] + run) > limit:
                parts.append([])
            parts[-1] += run
        return parts

    # The narrowest limit that needs no more parts spreads the columns evenly, leaving none on its own.
    fewest = len(fill(room))
    even = next(tried for step in range(10, 21) if len(tried := fill(room * step / 20)) == fewest)
    parts = [_part(table, stubs + columns, needs, room, measure, gap) for columns in even]
    if len(parts) == 1:
        return parts
    *earlier, last = (replace(part, table=_from_first_value(part.table)) for part in parts)
    return [*(replace(part, table=replace(part.table, notes=())) for part in earlier), last]


def _from_first_value(table: Table) -> Table:
    """A later part of a triangular matrix starts with rows that hold only their names."""
    start = 0
    for index, row in enumerate(table.rows):
        start = start if row[0] is None else index
        if any(cell is not None for cell in row[table.stubs :]):
            return replace(table, rows=table.rows[start:])
    return table


@dataclass(frozen=True)
class _Need:
    least: float
    """The width with text wrapped as far as is still readable."""
    most: float
    """The width with nothing wrapped."""


def _needs(table: Table, room: float, measure: Measure) -> list[_Need]:
    needs = []
    for index, size in enumerate(number_sizes(table, measure)):
        cells = [row[index] for row in table.rows]
        figures = size.head + size.tail if size else 0
        title = printable(table.columns[index].title)
        texts = {printable(cell) for cell in cells if isinstance(cell, str)}
        body = max(map(measure, texts), default=0)
        word = max((measure(each.strip()) for text in (title, *texts) for each in words(text)), default=0)
        readable = max(word, min(body, room / 5), measure(title) / 1.7, measure("00"))
        least = max(figures, min(readable, room / 3))
        needs.append(_Need(least, max(least, body, measure(title))))
    return needs


def _part(
    table: Table, columns: list[int], needs: list[_Need], room: float, measure: Measure, gap: float
) -> Part:
    part = replace(
        table,
        columns=[table.columns[index] for index in columns],
        rows=[[row[index] for index in columns] for row in table.rows],
    )
    widths = [needs[index].least for index in columns]
    spare = max(0, room - sum(widths) - gap * (len(columns) - 1))
    wants = [(needs[index].most, [place]) for place, index in enumerate(columns)]
    wants.sort(key=lambda want: want[0] - widths[want[1][0]])  # Unwrap as many columns as the room allows.
    for span in spans(part):
        places = list(range(span.start, span.start + span.size))
        wants.append((measure(printable(span.title)) - gap * (span.size - 1), places))
    for order, (want, places) in enumerate(wants):
        extra = max(0, want - sum(widths[place] for place in places))
        if extra > spare:
            extra = spare / max(1, len(columns) - order)
        spare -= extra
        for place in places:
            widths[place] += extra / len(places)
    return Part(part, widths)
