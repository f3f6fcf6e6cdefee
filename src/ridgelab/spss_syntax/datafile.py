"""The file behind a dataset. A column is read when a command first uses it."""

import copy
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data import Source
from ridgelab.data.cells import is_missing, is_percentage
from ridgelab.data.dates import DAY_SECONDS
from ridgelab.data.kinds import Style
from ridgelab.data.pieces import PieceSource, unreadable_file
from ridgelab.data.source import ColumnValues, Kind
from ridgelab.spss_syntax.formats import FIRST_DAY, Format

MAX_CELLS = 200_000_000
"""An SPSS script stops if its cases times the variables that it uses or makes come to more."""

UNDECODED = re.compile(r"\\x[89a-f][0-9a-f]")
"""How a text file's reader spells a byte that is not of its encoding."""

_DAYS_BEFORE_1970 = (date(1970, 1, 1) - FIRST_DAY).days


@dataclass(frozen=True)
class Import:
    """What GET DATA says of the cells."""

    formats: Mapping[str, Format] = field(default_factory=dict)
    keeps_leading_spaces: bool = False
    width: int | None = None
    """That of the texts which have no format."""


class DataFile:
    """A source, and the columns of it that have been read."""

    def __init__(self, source: Source, how: Import) -> None:
        self.source, self._text_format = source, Format("A", how.width)
        self.held: dict[str, ColumnValues] = {}
        self.kinds: dict[str, Kind] = {column.name: column.kind for column in source.columns}
        self._formats: dict[str, Format] = {}
        self._doubt: DataError | None = None
        if isinstance(source, PieceSource):
            source = self._past_doubts(source)
            if how.formats:
                self._take_formats(source, how.formats)
            texts = [name for name, kind in self.kinds.items() if kind == "text"]
            self.source = _as_typed(source, [*texts, *self._formats], how.keeps_leading_spaces)

    def _past_doubts(self, source: PieceSource) -> PieceSource:
        """Rows that may be totals are read as cases, since the script may yet leave them out."""
        try:
            next(source.blocks({}), None)
        except DataError as error:
            if error.code != "doubtful_totals":
                raise
            self._doubt = error
            return source.rescreened(totals="certain")
        return source

    def check_totals(self, rows: NDArray[np.intp]) -> None:
        """Stop if any of these rows, which a procedure is to use, may be a total."""
        if self._doubt:
            lines = {row["line"] for row in self._doubt.details["rows"]}
            used = (self.source.line_of(row) or row for row in (rows + 1).tolist())
            if len(lines) < self._doubt.details["count"] or not lines.isdisjoint(used):
                raise self._doubt

    def _take_formats(self, source: PieceSource, formats: Mapping[str, Format]) -> None:
        """Plain numbers are left to the source, unless they have a percent sign: in SPSS, 5.5% is 5.5.

        Of data that stand in for a text file, and have typed cells, only the percentages need a format.
        """
        is_text_file = source.origin.format in ("csv", "tsv", "text")
        first = next(_as_typed(source, formats).blocks(dict.fromkeys(formats, "text")), None)
        for name, format in formats.items():
            if format.name != "F" and is_text_file:
                self._formats[name] = format
            elif first and self.kinds[name] == "number" and any(map(is_percentage, first.values[name])):
                self._formats[name] = Format("PCT")
        self.kinds |= {name: "text" if each.is_text else "number" for name, each in self._formats.items()}

    @cached_property
    def rows(self) -> int:
        if self.held:
            return len(next(iter(self.held.values())))
        return sum(block.size for block in self.source.blocks({self.source.columns[0].name: "text"}))

    def load(self, names: Iterable[str]) -> None:
        """Read the columns that are not yet held, in one pass."""
        wanted: dict[str, Kind] = {
            name: "text" if name in self._formats else self.kinds[name]
            for name in names
            if name not in self.held
        }
        blocks = []
        for block in self.source.blocks(wanted) if wanted else ():
            check_cells(block.start + block.size, len(self.held) + len(wanted))
            blocks.append(block.values)
        for name, kind in wanted.items():
            values = np.concatenate([np.empty(0), *(block[name] for block in blocks)])
            if kind == "text":
                values = self._read(name, [text or "" for text in values])
            self.held[name] = (values + _DAYS_BEFORE_1970) * DAY_SECONDS if kind == "date" else values

    def _read(self, name: str, texts: list[str]) -> ColumnValues:
        format = self._formats.get(name, self._text_format)
        if self.source.origin.encoding and UNDECODED.search("\n".join(texts)):
            raise unreadable_file(self.source.origin.name, UnicodeError())

        def refusal(index: int) -> DataError:
            template = N_("Row {row}, column '{column}': '{text}' does not fit the format {format}.")
            place = {"row": index + 1, "column": name}
            return DataError("not_in_format", template, **place, text=texts[index][:40], format=format.name)

        return format.read(texts if format.is_text else ["" if is_missing(t) else t for t in texts], refusal)


def _as_typed(source: PieceSource, names: Iterable[str], indented: bool = False) -> PieceSource:
    """The same table, where these columns read as the very text of their cells: to SPSS, NA is a text."""
    twin = copy.copy(source)
    twin.styles = source.styles | {
        name: Style("text", missing=source.styles[name].missing, indented=indented) for name in names
    }
    return twin


def check_cells(cases: int, variables: int) -> None:
    if cases * variables > MAX_CELLS:
        raise LimitError(
            "too_many_cells",
            N_("A script holds its variables in memory, up to {limit} values. Use ridgelab's own commands."),
            limit=MAX_CELLS,
        )
