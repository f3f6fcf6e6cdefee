"""What all readers share: raw cells become blocks, and a cell that cannot be read is named."""

import copy
from abc import abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from ridgelab.common.errors import DataError, Option
from ridgelab.common.i18n import N_
from ridgelab.data.cells import Cell, excerpt, is_missing, is_percentage, read_number
from ridgelab.data.convert import Cells, convert, spellings_met
from ridgelab.data.dates import ORDERS, read_date
from ridgelab.data.kinds import UNITS, Style, own_missing, with_own_missing
from ridgelab.data.options import missing_given
from ridgelab.data.source import (
    Block,
    Column,
    Digests,
    Kind,
    Origin,
    Source,
    Strays,
    Wanted,
    check_same,
    digesting,
)
from ridgelab.findings import Finding
from ridgelab.findings.files import Durations, Percentages, RowLabels, UnusedMissingCodes

BLOCK_ROWS = 32_768
READING = N_("Reading the data")


class RawRows(NamedTuple):
    """Consecutive rows, as the file or frame has them."""

    size: int
    cells: Mapping[str, Cells]
    lines: Sequence[int] | None = None


Sieve = Callable[["PieceSource", Wanted], Iterator[RawRows]]
"""Gives the pieces of a source, without the rows that are left out."""


class RowFilter(Protocol):
    """What a source needs of its `screening.Screen`."""

    @property
    def findings(self) -> Sequence[Finding]: ...

    def pieces(self, source: "PieceSource", wanted: Wanted) -> Iterator[RawRows]: ...

    def changed(self, **changes: object) -> Self: ...


class PieceSource(Source):
    """A table that comes in pieces of raw cells."""

    screen: RowFilter | None = None
    typed = False
    """Whether a column of numbers cannot hold a word."""
    mutable = False
    """Whether the caller may change the values between passes."""

    def __init__(self, origin: Origin, columns: Sequence[Column], styles: Sequence[Style]) -> None:
        self.origin = self.lifetime = origin
        """`lifetime` is shared by the copies of a source, and so goes when the last of them does."""
        self.columns = tuple(columns)
        by_name = {column.name: style for column, style in zip(columns, styles, strict=True)}
        self.styles, self._codes = with_own_missing(by_name), own_missing(by_name)
        self._met: dict[str, set[str]] = {}
        """The user's spellings of missing that have been found in each column that has been read."""
        self.unnamed = [column.name for column in columns if column.row_labels]
        self._digests: dict[tuple[str, str], int] = {}
        self._lines: dict[int, Sequence[int]] = {}

    @abstractmethod
    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        """The wanted columns of every row, in order."""

    def kept_pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        """The same, without totals and the rows that the user leaves out."""
        return self.screen.pieces(self, wanted) if self.screen else self.pieces(wanted)

    def rescreened(self, **changes: object) -> Self:
        twin = copy.copy(self)
        twin.screen, twin._digests, twin._lines = self.screen and self.screen.changed(**changes), {}, {}
        return twin

    def blocks(self, wanted: Wanted, start: int = 0, sieve: Sieve | None = None) -> Iterator[Block]:
        """Every data row in order. Part of a larger table follows `start` rows, and takes its `sieve`."""
        check_present(wanted, self.styles)
        pieces = sieve(self, wanted) if sieve else self.kept_pieces(wanted)
        digests: Digests = Counter()
        yield from digesting(self._blocks(pieces, wanted, start), wanted if self.mutable else {}, digests)
        check_same(self._digests, digests, self.origin.name)

    def _blocks(self, pieces: Iterator[RawRows], wanted: Wanted, start: int) -> Iterator[Block]:
        done = 0
        for piece in pieces:
            if not piece.size:
                continue
            if piece.lines is not None:
                self._lines[done] = piece.lines
            read = {
                name: convert(piece.cells[name], kind, self.styles[name]) for name, kind in wanted.items()
            }
            values, strays = {name: each.values for name, each in read.items()}, {}
            for name, (_, places) in read.items():
                style = self.styles[name]
                if name in self._codes and (met := self._met.setdefault(name, set())) < style.missing:
                    met |= spellings_met(piece.cells[name], values[name], style)
                if len(places) and callable(self.strict):
                    places = places[np.broadcast_to(self.strict(name, values), piece.size)[places]]
                if len(places):
                    cell, row = piece.cells[name][int(places[0])], done + int(places[0]) + 1
                    if self.strict:
                        place = _place(name, start + row, self.line_of(row))
                        raise _unreadable(cell, wanted[name], style, place, self.origin)
                    strays[name] = Strays(len(places), start + row, excerpt(cell))
            yield Block(start + done, piece.size, values, strays)
            done += piece.size

    def line_of(self, row: int) -> int | None:
        starts = list(self._lines)
        if not starts or row < 1:
            return None
        start = starts[bisect_right(starts, row - 1) - 1]
        lines = self._lines[start]
        return lines[row - 1 - start] if row - start <= len(lines) else None

    @property
    def codes_met(self) -> list[tuple[str, bool]]:
        """Each of the user's codes, for each column that has been read, and whether a cell there held it."""
        return [
            (item, code in met or is_missing(code))
            for name, met in list(self._met.items())
            for item, code in self._codes[name].items()
        ]

    @property
    def findings(self) -> tuple[Finding, ...]:
        screened = self.screen.findings if self.screen else ()
        unused = unused_codes(self.codes_met, self.origin)
        return (*column_findings(self.unnamed, self.styles), *screened, *unused)


def unused_codes(met: Sequence[tuple[str, bool]], origin: Origin) -> list[Finding]:
    """A code that no cell holds may be mistyped."""
    unused = {item for item, _ in met} - {item for item, found in met if found}
    codes = sorted(unused, key=missing_given(origin.options).find)
    return [UnusedMissingCodes(codes=codes)] if codes else []


def check_present(wanted: Wanted, names: Collection[str]) -> None:
    for name in wanted:
        if name not in names:
            raise DataError(
                "unknown_column",
                N_("There is no column '{name}'. The columns are: {columns}."),
                name=name,
                columns=list(names),
            )


def column_findings(unnamed: Sequence[str], styles: Mapping[str, Style]) -> list[Finding]:
    found: list[Finding] = [RowLabels(column=name) for name in unnamed]
    for unit in UNITS:
        if columns := [name for name, style in styles.items() if style.unit == unit]:
            found.append(
                Percentages(columns=columns) if unit == "percent" else Durations(columns=columns, unit=unit)
            )
    return found


def unreadable_file(name: str, cause: BaseException) -> DataError:
    """The error for a file that the system or a library cannot read."""
    reason = excerpt(getattr(cause, "strerror", None) or str(cause).partition("\n")[0]).rstrip(".")
    if isinstance(cause, UnicodeError):
        template = N_("{file} is not in the encoding that it was read with. Give {option}.")
        return DataError("wrong_encoding", template, file=name, option=Option("encoding"))
    if getattr(cause, "errno", None):
        template = N_("{file} cannot be read: {reason}.")
    elif type(cause).__name__ == "PasswordError":
        template = N_("{file} has a password. Save it again without one.")
    elif type(cause).__name__ in ("BadZipFile", "BadGzipFile", "EOFError"):
        template = N_("{file} is damaged or cut short: {reason}. Download or save it again.")
    else:
        template = N_(
            "{file} cannot be read: {reason}. Open it in the program that made it, and save it again."
        )
    return DataError("unreadable_file", template, file=name, reason=reason)


def _place(column: str, row: int, line: int | None) -> DataError:
    """Where a cell is, as an error that others quote, so that it is worded in their language."""
    if line is None:
        return DataError("place", N_("Row {row}, column '{column}'"), row=row, column=column, line=None)
    return DataError(
        "place", N_("Row {row} (line {line}), column '{column}'"), row=row, column=column, line=line
    )


def _unreadable(cell: Cell, kind: Kind, style: Style, place: DataError, origin: Origin) -> DataError:
    number = style.kind != "date" and read_number(cell)
    if kind == "date" and read_date(cell):
        code = "ambiguous_date"
        template = N_(
            "{place}: nothing settles the order of day, month and year in '{text}'. "
            "Give {dmy}, {mdy} or {ymd}."
        )
    elif kind == "date":
        code = "not_a_date"
        template = N_("{place}: '{text}' is not a date. Write it like 2024-01-31, or leave the cell empty.")
    elif number and is_percentage(cell) and not style.percentages:
        code = "mixed_percentages"
        template = N_(
            "{place}: '{text}' is a percentage among plain numbers. Write the sign in every cell of the "
            "column or in none."
        )
    elif number and style.decimal is None:
        code = "ambiguous_number"
        template = N_(
            "{place}: the mark in '{text}' may be a decimal mark or a thousands separator. "
            "Name the decimal mark with {point} or {comma}"
        )
    elif number:
        code = "mixed_decimal_marks"
        template = N_(
            "{place}: '{text}' does not fit the decimal mark '{decimal}' that this table is read with. "
            "Correct the cell, or name the mark with {mark}."
        )
    elif origin.encoding_guessed and not excerpt(cell).isascii():
        code = "not_a_number"
        template = N_(
            "{place}: '{text}' is not a number. Correct the cell, declare it missing with {missing}, "
            "or write factor() around a column of categories. If the text looks garbled, give {encoding}."
        )
    else:
        code = "not_a_number"
        template = N_(
            "{place}: '{text}' is not a number. Correct the cell, declare it missing with {missing}, "
            "or write factor() around a column of categories."
        )
    options = {order: Option("date_order", order) for order in ORDERS} | {
        "point": Option("decimal", "."),
        "comma": Option("decimal", ","),
        "mark": Option("decimal"),
        "missing": Option("missing"),
        "encoding": Option("encoding"),
    }
    named = {key: option for key, option in options.items() if f"{{{key}}}" in template}
    details = {"place": place, "text": excerpt(cell), "decimal": style.decimal, **place.details, **named}
    return DataError(code, template, **details)


class MemorySource(PieceSource):
    """Columns of equal length. Without `styles`, each is held as a `Block` holds its kind."""

    def __init__(
        self,
        columns: Sequence[Column],
        values: Mapping[str, Cells],
        origin: Origin | None = None,
        styles: Sequence[Style] | None = None,
    ) -> None:
        styles = styles or [Style(column.kind) for column in columns]
        super().__init__(origin or Origin("table", "memory"), columns, styles)
        self._values = values
        self.rows = len(values[columns[0].name]) if columns else 0
        for column in columns:
            if len(values[column.name]) != self.rows:
                raise DataError(
                    "unequal_columns",
                    N_("Column '{column}' has {count} values, but column '{first}' has {rows}."),
                    column=column.name,
                    count=len(values[column.name]),
                    first=columns[0].name,
                    rows=self.rows,
                )

    def pieces(self, wanted: Wanted) -> Iterator[RawRows]:
        for start in range(0, self.rows, BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, self.rows)
            yield RawRows(stop - start, {name: _listed(self._values[name][start:stop]) for name in wanted})


def _listed(cells: Cells) -> Cells:
    return cells.tolist() if isinstance(cells, np.ndarray) and cells.dtype.kind in "OU" else cells
