"""A report in no particular format. Every string in it is plain text, already translated and never markup."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from operator import call
from typing import TYPE_CHECKING, Any, Literal, Union, overload

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.report.charts import Chart

if TYPE_CHECKING:
    import polars as pl

MINUS = "\u2212"

_keys = count()

Batch = Sequence[Union[Array, Sequence[str | None], "pl.Series"]]
"""Columns of equal length: numbers with NaN for an empty cell, or text."""

PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?$"
"""Text that a spreadsheet can take for a number without harm. 007 and longer runs of digits are codes."""

_CHUNK_ROWS = 128


@dataclass(frozen=True, slots=True)
class Number:
    """A `value` at full precision, the `text` that shows it, and a `mark` such as ** that a note explains."""

    value: float
    text: str
    mark: str = ""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class WithError:
    """A journal's cell: an estimate, with its standard error in brackets on the line below."""

    estimate: Number | None
    error: Number | None


Cell = str | Number | WithError | None


@dataclass(frozen=True)
class Heading:
    """Opens a section (`level` 1) or a part of one (`level` 2). An appendix starts a new page."""

    text: str
    level: int = 1
    role: Literal["section", "unnumbered", "appendix"] = "section"


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class References:
    """The works that are cited by author and year, each with a hanging indent."""

    items: Sequence[str]


@dataclass(frozen=True)
class AuthorNotes:
    """What is addressed to the author and not to the reader. It opens the last page, in a frame."""

    items: Sequence[str]


@dataclass(frozen=True)
class Column:
    """A column's header. Neighbours with the same `group` share a header above their own."""

    title: str
    group: str = ""


@dataclass(frozen=True)
class Table:
    """The first `stubs` columns name the rows, and are repeated when a wide table is split.

    Formats that are read as pages stop after `preview` rows and say so. Excel and CSV hold every row.
    """

    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    stubs: int = 1
    preview: int = 1000
    foot: Sequence[Sequence[Cell]] = ()
    """Rows under a rule, such as n and R². They may stop short of the last column."""
    narrower: "Table | None" = None
    """What pages show in its place, where it has too many columns for them."""
    key: int = field(default_factory=_keys.__next__, compare=False, repr=False)
    """What a citation knows it by, also after `dataclasses.replace`."""


@dataclass(frozen=True)
class Name:
    """A variable or parameter as the user spells it, with a `hat` if fitted and a `star` if standardized."""

    text: str
    hat: bool = False
    star: bool = False
    index: str = ""
    """Its subscript."""


@dataclass(frozen=True)
class Operator:
    """One of + − · × = and the comma. A long equation wraps before + and −."""

    sign: str


@dataclass(frozen=True)
class Row:
    """Items side by side. No operator between two of them means a product."""

    items: Sequence["Math"]


@dataclass(frozen=True)
class Brackets:
    inside: "Math"


@dataclass(frozen=True)
class Fraction:
    top: "Math"
    bottom: "Math"


@dataclass(frozen=True)
class Power:
    """`base` is shown as it is given, so a sum needs its own `Brackets`."""

    base: "Math"
    exponent: "Math"


@dataclass(frozen=True)
class Root:
    inside: "Math"


@dataclass(frozen=True)
class Call:
    """An upright function name, and its argument, which is in brackets unless it is `bare`, as in ln P."""

    function: str
    argument: "Math"
    bare: bool = False


Math = Number | Name | Operator | Row | Brackets | Fraction | Power | Root | Call


@dataclass(frozen=True)
class Equation:
    left: Math
    right: Math


@dataclass(frozen=True)
class Figure:
    """`name` is what `plot` asks for. `chart` is called only by the formats that draw."""

    name: str
    caption: str
    chart: Callable[[], Chart]
    key: int = field(default_factory=_keys.__next__, compare=False, repr=False)


@dataclass(frozen=True)
class Code:
    """A command or script, to be shown as typed."""

    text: str


Block = Heading | Paragraph | Bullets | Table | Equation | Figure | Code | References | AuthorNotes


@dataclass(frozen=True)
class Document:
    title: str
    lang: str
    blocks: Sequence[Block]
    gallery: Sequence[Figure] = ()
    """Figures to offer alone, ahead of those among the blocks. The pages need not show them."""
    numbered_sections: bool = False

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @property
    def named_figures(self) -> dict[str, Figure]:
        """Every figure that can be drawn alone. The first is the one drawn when none is named."""
        found: dict[str, Figure] = {}
        for figure in (*self.gallery, *self.figures):
            found.setdefault(figure.name, figure)
        return found

    def numbered(self) -> Iterator[tuple[int, Block]]:
        """Each block with its number, from 1, among the blocks of its own type."""
        counts: dict[type, int] = {}
        for block in self.blocks:
            counts[type(block)] = counts.get(type(block), 0) + 1
            yield counts[type(block)], block


def linear_equation(left: Math, terms: Iterable[tuple[Number, Math | None]]) -> Equation:
    """`left` = b0 + b1 x1 − b2 x2, from pairs of a coefficient and its term (None for the constant)."""
    items: list[Math] = []
    for coefficient, term in terms:
        if coefficient.value < 0 or items:
            items.append(Operator(MINUS if coefficient.value < 0 else "+"))
        items.append(Number(abs(coefficient.value), coefficient.text.removeprefix(MINUS)))
        if term is not None:
            items.append(term)
    return Equation(left, Row(items or [Number(0, "0")]))


class BatchedRows(Sequence[Sequence[Cell]]):
    """Reads only as far as a format shows."""

    shows: Sequence[Callable[[Any], Cell]]
    """For each column, what makes a cell of a value."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]: ...

    def reads_numbers(self, column: int) -> bool:
        """Whether a `PLAIN_NUMBER` in a column of text is shown as a number."""
        return isinstance(self.shows[column]("1"), Number)

    def values(self) -> Iterator[tuple[float | str | None, ...]]:
        """The rows as they are, with no cell made."""
        for batch in self.batches():
            for start in range(0, len(batch[0]), _CHUNK_ROWS):
                chunks = (values[start : start + _CHUNK_ROWS] for values in batch)
                lists = (chunk.tolist() if isinstance(chunk, np.ndarray) else chunk for chunk in chunks)
                yield from zip(*lists, strict=True)

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        return (tuple(map(call, self.shows, row)) for row in self.values())

    @overload
    def __getitem__(self, index: int) -> Sequence[Cell]: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sequence[Cell]]: ...
    def __getitem__(self, index: int | slice) -> Sequence[Cell] | Sequence[Sequence[Cell]]:
        if isinstance(index, slice):
            return list(islice(self, *index.indices(len(self))))
        return next(islice(self, range(len(self))[index], None))
