"""What the rest of ridgelab sees of any file or frame: named, typed columns, and blocks of rows."""

import copy
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding

T = TypeVar("T")

Kind = Literal["number", "date", "text"]
ColumnValues = NDArray[Any]
"""A column of cells of any kind, known only at run time: doubles, or objects that are texts and None."""

Wanted = Mapping[str, Kind]
"""The columns to read, each with the kind to read it as."""

Strictness = bool | Callable[[str, Mapping[str, ColumnValues]], NDArray[np.bool_] | bool]
"""Whether a cell of the wrong kind is refused, or in which rows, given its column's name and the block."""


DOUBLE_ROUNDING = 2.0**-53

Digests = Counter[tuple[str, str]]
"""A checksum for each column, by name and kind. Those of a table's parts add."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    label: str | None = None
    """The variable label of an SPSS, Stata or SAS file."""
    rounding: float = DOUBLE_ROUNDING
    """The relative rounding of the values as they were stored: 2⁻²⁴ for single precision."""
    levels: tuple[str, ...] | None = None
    """The order of the categories, where the frame declares one."""
    row_labels: bool = False
    """The column has no name of its own, like the index that R and pandas write. `.` passes over it."""
    value_labels: tuple[tuple[str, str], ...] = ()
    """Pairs of a code, as it reads as text, and its label, in the order of the codes."""
    categorical: bool = False
    """The file says that these numbers are codes of categories, so a formula takes them as a factor."""
    coding: str | None = None
    """The file says that these numbers count periods, as "months_from_1960" does."""


class Strays(NamedTuple):
    """The cells of one column that are not of its kind: how many, and the first one's data row and text."""

    cells: int
    row: int
    text: str


@dataclass(frozen=True)
class Block:
    """Consecutive rows.

    Numbers are doubles and dates are days since 1970-01-01, both with NaN for missing. Text is an
    array of `str` objects with None for missing; a whole number read as text is "3", not "3.0".
    """

    start: int
    """How many data rows come before this block."""
    size: int
    values: Mapping[str, ColumnValues]
    strays: Mapping[str, Strays] = field(default_factory=dict)
    """What a `lenient` source read as missing where it would otherwise have refused."""

    @property
    def numbers(self) -> NDArray[np.int64]:
        """The row numbers that results show: the first row of data is 1."""
        return np.arange(self.start + 1, self.start + self.size + 1)

    def pieces(self, rows: int) -> Iterator["Block"]:
        """This block in pieces of at most `rows` rows, without its strays."""
        for start in range(0, self.size, rows):
            values = {name: column[start : start + rows] for name, column in self.values.items()}
            yield Block(self.start + start, min(rows, self.size - start), values)


@dataclass(frozen=True)
class Origin:
    """How a source was read. The options that the user gave are enough to read it so again."""

    name: str
    """The path as the user gave it, or the type of the frame."""
    format: str
    paths: tuple[Path, ...] = ()
    encoding: str | None = None
    encoding_guessed: bool = False
    sheet: str | None = None
    options: tuple[tuple[str, object], ...] = ()
    """The keyword arguments of `open_source` that the user gave."""

    @property
    def reading(self) -> dict[str, str | bool | None]:
        """How the bytes were read, under the keys that results give it."""
        return {
            "format": self.format,
            "encoding": self.encoding,
            "encoding_guessed": self.encoding_guessed,
            "sheet": self.sheet,
        }


class Source(ABC):
    """A table that can be read any number of times."""

    origin: Origin
    columns: tuple[Column, ...]
    strict: Strictness = True
    frequencies: str | None = None
    """The column that the file itself weights its cases by."""
    time: str | None = None
    """The column that reading made of the periods, where the table was turned."""
    as_given = False
    """Whether every number is data, so that one such as −999 is not asked about."""

    @abstractmethod
    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        """Every data row in order. A cell that is not of the wanted kind raises a `DataError`."""

    def reduce_parts(
        self, wanted: Wanted, work: Callable[[Iterator[Block]], T], merge: Callable[[T, T], T]
    ) -> T:
        """Run `work` on each part of the table, where that part lives, and merge the outcomes in order.

        A local table has one part. A cluster's has many, some perhaps empty, so `work` and `merge`
        must be free of side effects and their outcomes small.
        """
        return work(self.blocks(wanted))

    def expect_more_passes(self, later: Wanted | None = None) -> None:  # noqa: B027
        """The rows will be read again, perhaps with the `later` columns, so keep what is slow to read."""

    def lenient(self) -> Self:
        """The same table, with cells of the wrong kind counted in `Block.strays` and not refused."""
        return self.refusing(False)

    def refusing(self, strict: Strictness) -> Self:
        twin = copy.copy(self)
        twin.strict = strict
        return twin

    def rescreened(self, **changes: object) -> Self:
        """The same table, checked afresh for totals, with these fields of its `Screen` changed."""
        return self

    def line_of(self, row: int) -> int | None:
        """The line of the file, or row of the sheet, that holds data row number `row`."""
        return None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What reading passed over, such as a totals row. Complete once every block has been read."""
        return ()


@dataclass(frozen=True)
class Stamp:
    """A file as it was when it was opened. A study reads it more than once, and must never mix versions."""

    path: Path
    name: str
    size: int
    version: tuple[int, ...]

    @classmethod
    def of(cls, path: Path, name: str) -> "Stamp":
        try:
            status = path.stat()
        except OSError:
            return cls(path, name, 0, ())
        return cls(path, name, status.st_size, (status.st_mtime_ns, status.st_ino))

    def check(self) -> None:
        if Stamp.of(self.path, self.name) != self:
            template = N_("{file} has changed since it was opened. Open it again.")
            raise DataError("file_changed", template, file=self.name)


def digesting(blocks: Iterator[Block], wanted: Wanted, digests: Digests) -> Iterator[Block]:
    """`blocks`, while their values and the places of those values are added to `digests`."""
    for block in blocks:
        weights = 2 * block.numbers.astype(np.uint64) + 1
        for name, kind in wanted.items():
            values = block.values[name]
            if kind == "text":
                codes = {text: zlib.crc32(ascii(text).encode()) for text in set(values)}
                values = np.fromiter(map(codes.get, values), np.float64, block.size)
            bits = values.view(np.uint64)
            digests[name, kind] += int((bits ^ (bits >> 37)) @ weights)
        yield block


def check_same(first: dict[tuple[str, str], int], digests: Digests, name: str) -> None:
    """Refuse a frame that gave other values on an earlier pass. `first` remembers those."""
    if any(first.setdefault(key, digest % 2**64) != digest % 2**64 for key, digest in digests.items()):
        template = N_(
            "The {frame} has changed since it was first read. Build the model again, or give it a copy. A "
            "query whose rows come in no fixed order must be computed first."
        )
        raise DataError("file_changed", template, frame=name)
