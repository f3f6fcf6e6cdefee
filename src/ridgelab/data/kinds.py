"""Decide from a sample what each column holds and how its numbers and dates are written."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ridgelab.data.cells import (
    MISSING_TEXT,
    Cell,
    fold,
    is_missing,
    is_percentage,
    loose,
    read_number,
    seconds_of,
)
from ridgelab.data.dates import ORDERS, read_date
from ridgelab.data.options import NO_CODES, ReadSettings, missing_codes, missing_given
from ridgelab.data.source import Kind

SAMPLE_CELLS = 4000
"""How many filled cells of a column, evenly spaced, decide its kind."""

Tally = Counter[str]
"""How many cells of a column are of each sort. The tallies of a column's parts add."""

UNITS: tuple[Literal["percent", "seconds", "days"], ...] = ("percent", "seconds", "days")
_MOST_DOSES = 20
"""More distinct amounts than this are measurements, however often each comes."""
_IDENTIFIER = re.compile(r"[0-9]+[._-][A-Za-z]+|(0[0-9]+|[0-9]{4,})[A-Z]+|[0-9]+[号號]")
_QUANTITY = re.compile(r"[<>≤≥~≈(△▲]? ?([+-]?[0-9][0-9.,]*) ?([^0-9]{0,12})")
_WHOLE = re.compile(r"(?:-?[0-9]++\n)*+")
_POINTED = re.compile(r"(?:-?[0-9]++(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?\n|\n)*+")
_LARGE = re.compile(r"^-?(?:[2-9]|1[0-9])[0-9.]*$", re.MULTILINE)
_SURELY_POINT = re.compile(r"\.(?:[0-9]{1,2}|[0-9]{4,}|(?<=\b0\.)[0-9]{3}|(?<=[0-9]{4}\.)[0-9]{3})\n")
"""Any point but that of 1.234, which may separate thousands."""


@dataclass(frozen=True)
class Style:
    """How one column is written."""

    kind: Kind
    decimal: str | None = "."
    """None where nothing settles it, so that 1,234 is refused."""
    trust_point: bool = True
    """Whether 1.234 has a decimal point even so."""
    date_order: str | None = None
    missing: frozenset[str] = frozenset()
    """The user's own spellings of missing."""
    missing_text: frozenset[str] = frozenset({""})
    percentages: bool = True
    """False beside plain numbers that are no fractions: of 12% and 13, one is off a hundredfold."""
    empty: bool = False
    """The whole column is known to be missing. It counts as text, which `.` passes over."""
    unit: str | None = None
    """One of "percent", "seconds" and "days", where the numbers were converted."""
    indented: bool = False
    """Whether the spaces before a text are part of it, as they are in SPSS."""

    @property
    def plain(self) -> bool:
        """Whether whatever a programming language reads as a number means that number here."""
        return self.decimal == "." or (self.decimal is None and self.trust_point)


def sort_of(cell: Cell) -> Literal["missing", "value", "word"]:
    """Whether `cell` is missing, a number or date, or neither."""
    if is_missing(cell):
        return "missing"
    return "value" if read_number(cell) or read_date(cell) else "word"


def tally(cells: Sequence[Cell], settings: ReadSettings) -> Tally:
    """Count the sorts of cell in a sample of a column."""
    cells = [cell for cell in cells if cell is not None and not (isinstance(cell, str) and not cell)]
    if len(cells) > SAMPLE_CELLS:
        sampled = tally(cells[:: len(cells) // SAMPLE_CELLS + 1], settings)
        if sampled.total():
            return sampled
        absent = set(filter(is_missing, {cell for cell in cells if isinstance(cell, str)}))
        cells = [cell for cell in cells if not (isinstance(cell, str) and cell in absent)]
    texts = [cell for cell in cells if isinstance(cell, str)]
    if len(texts) == len(cells) and (plain := _tally_plain(texts)) is not None:
        return plain
    doubles = [cell for cell in cells if type(cell) is float and cell == cell]  # As a workbook's numbers are.
    counts: Tally = +Counter(number=len(doubles), whole=len(doubles), large=sum(abs(x) >= 2 for x in doubles))
    amounts: dict[str, list[str]] = {}
    distinct: dict[str, set[Cell]] = {"number": set(doubles), "date": set(), "text": set()}
    others = [(cell, 1) for cell in cells if not isinstance(cell, str) and type(cell) is not float]
    for cell, times in [*Counter(texts).items(), *others]:
        if is_missing(cell) or (isinstance(cell, str) and cell.strip() in settings.missing):
            continue
        sorts = _sorts(cell)
        counts.update(sorts * times)
        distinct[sorts[0]].add(str(cell))
        quantity = "text" in sorts and isinstance(cell, str) and _QUANTITY.fullmatch(fold(cell))
        if quantity and not _IDENTIFIER.fullmatch(quantity[0]):
            amounts.setdefault(quantity[2], []).extend([quantity[1]] * times)
    spoilt = sum(map(len, filter(_are_measurements, amounts.values())))
    if len(distinct["number"]) > 2 * len(distinct["text"]) + 2:  # However often "refused" is written.
        spoilt = counts["text"]
    counts.update(number=spoilt, text=-spoilt)
    return counts


def _tally_plain(texts: list[str]) -> Tally | None:
    """The tally of a clean column, without a look at each cell."""
    joined = "\n".join([*texts, ""])
    large = int(_LARGE.search(joined) is not None)
    if _WHOLE.fullmatch(joined):
        return Counter(number=len(texts), whole=len(texts), large=large)
    if _POINTED.fullmatch(joined) and (points := len(_SURELY_POINT.findall(joined))):
        return Counter({"number": len(texts), ".": points, "large": large})
    return None


def _sorts(cell: Cell) -> list[str]:
    if number := read_number(cell):
        sorts = ["number"]
        if is_percentage(cell):
            sorts.append("percent")
        elif seconds_of(cell) is not None:
            sorts.append("seconds")
        elif all(abs(value) >= 2 for value in number if value is not None):
            sorts.append("large")
        if None in number:
            return [*sorts, "," if number.with_point is None else "."]
        return [*sorts, "whole" if number.with_point == number.with_comma else "either"]
    if readings := read_date(cell):
        return ["date", *readings]
    return ["text"]


def _are_measurements(amounts: list[str]) -> bool:
    """Whether amounts of one unit, like "12 kg", are spoilt numbers and not a few doses or serial labels."""
    distinct = set(amounts)
    numbered = distinct == {str(n + 1) for n in range(len(distinct))}
    return not numbered and len(distinct) > min(_MOST_DOSES, max(len(amounts) / 2, 2))


def kind_of(counts: Tally) -> Kind:
    """The kind of most of the cells. A tie, as in an empty column, goes to numbers."""
    kinds: tuple[Kind, ...] = ("number", "date", "text")
    return max(kinds, key=lambda kind: counts[kind])


def styles_of(
    tallies: Sequence[Tally], settings: ReadSettings, separator: str | None = None, *, complete: bool
) -> list[Style]:
    """The style of each column of one table, where any column may settle the decimal mark for all.

    `separator` is that of a text file, empty for a workbook and None for a frame. `complete` says that
    the tallies cover every row.
    """
    numeric = [counts for counts in tallies if kind_of(counts) == "number"]
    points, commas = (sum(counts[mark] for counts in numeric) for mark in ".,")
    usual = None if points == commas else "." if points > commas else ","
    mark = settings.decimal or usual or ("." if separator == "," else None)
    codes = frozenset(missing_codes(missing_given(settings.given), mark)) - {NO_CODES}
    styles = []
    for counts in tallies:
        disputed = points and commas and not (usual and counts[usual])
        # Semicolons, or 987 among 1.234 and 2.345, are signs of a country that groups with points.
        grouped = separator == ";" or commas or (separator != "," and counts["whole"] and counts["either"])
        empty = complete and not counts.total()
        style = Style(
            kind="text" if empty else kind_of(counts),
            decimal=settings.decimal or (None if disputed else usual),
            trust_point=not grouped,
            date_order=settings.date_order or _date_order(counts),
            missing=codes,
            missing_text=frozenset({""}) if separator is None else MISSING_TEXT,
            percentages=not counts["large"],
            empty=empty,
            unit=next((unit for unit in UNITS if counts[unit] and kind_of(counts) == "number"), None),
        )
        styles.append(style)
    return styles


def own_missing(styles: Mapping[str, Style]) -> dict[str, dict[str, str]]:
    """For each column, the user's items that apply to it, and the spelling that each gives: 99 of age=99."""
    named = {loose(name) for name in styles}

    def own(name: str, items: frozenset[str]) -> Iterator[tuple[str, str]]:
        for item in sorted(items):
            column, sign, code = item.rpartition("=")
            if not (sign and loose(column) in named):
                yield item, item
            elif loose(column) == loose(name):
                yield item, code.strip()

    return {name: dict(own(name, style.missing)) for name, style in styles.items() if style.missing}


def with_own_missing(styles: Mapping[str, Style]) -> dict[str, Style]:
    """`styles`, where a spelling of missing such as age=99 counts in its own column only."""
    own = own_missing(styles)
    return {**styles, **{name: replace(styles[name], missing=frozenset(own[name].values())) for name in own}}


def _date_order(counts: Tally) -> str | None:
    fitting = [order for order in ORDERS if counts[order] == counts["date"]]
    return fitting[0] if len(fitting) == 1 else None
