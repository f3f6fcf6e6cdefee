"""Tables made from records, and the choice of what to show when there is too much."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import Generic, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.i18n import _, current_language
from ridgelab.findings import Finding
from ridgelab.findings.absorbed import AbsorbedTerms
from ridgelab.model.formula import Design
from ridgelab.report.charts import Panels
from ridgelab.report.document import Cell, Column, Figure, Table
from ridgelab.report.numbers import column_format

T = TypeVar("T")

MAX_TABLE_TERMS = 100
"""A page lists this many terms down a table, the largest first. Excel, CSV and JSON hold them all."""

MAX_ACROSS = 30
"""This many terms, the largest, go across a table or into a figure. A longer equation is left out."""


@dataclass(frozen=True)
class Field(Generic[T]):
    """A column of a table: its header, and how a record gives its cell."""

    title: str
    cell: Callable[[T], Cell]
    group: str = ""


@dataclass(frozen=True)
class _Rows(Sequence[Sequence[Cell]], Generic[T]):
    """Rows that are formatted only if a format shows them."""

    records: Sequence[T]
    fields: Sequence[Field[T]]

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> Sequence[Cell]: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sequence[Cell]]: ...
    def __getitem__(self, index: int | slice) -> Sequence[Cell] | Sequence[Sequence[Cell]]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        record = self.records[index]
        return [field.cell(record) for field in self.fields]


def table(
    caption: str,
    records: Sequence[T],
    fields: Iterable[Field[T]],
    notes: Iterable[str | None] = (),
    *,
    stubs: int = 1,
    preview: int = MAX_TABLE_TERMS + 1,
    foot: Iterable[Sequence[Cell]] = (),
) -> Table:
    """A row for each record. A column that is empty throughout is left out, and so is an empty note."""
    kept = [
        field
        for index, field in enumerate(fields)
        if index < stubs or any(field.cell(record) is not None for record in records)
    ]
    columns = [Column(field.title, field.group) for field in kept]
    return Table(
        caption, columns, _Rows(records, kept), list(filter(None, notes)), stubs, preview, list(foot)
    )


def number_field(
    title: str, records: Iterable[T], value: Callable[[T], float | None], group: str = ""
) -> Field[T]:
    """A column of the `value` of each record, with its digits alike all the way down."""
    show = column_format(map(value, records))
    return Field(title, lambda record: show(value(record)), group)


def panelled(name: str, figures: Sequence[Figure]) -> list[Figure]:
    """`figures` as the panels (a), (b) and so on of one."""
    lettered = [(f"({letter})", figure) for letter, figure in zip(ascii_lowercase, figures, strict=False)]

    def chart() -> Panels:
        charts = ((letter, figure.chart()) for letter, figure in lettered)
        return Panels(
            [replace(each, title=letter) for letter, each in charts if not isinstance(each, Panels)]
        )

    semicolon = "; " if current_language() == "en" else "；"
    caption = semicolon.join(f"{letter} {figure.caption}" for letter, figure in lettered)
    return [Figure(name, caption, chart)] if figures else []


def by_size(sizes: ArrayLike) -> list[int]:
    """Positions from the largest absolute size down, with NaN last."""
    order: list[int] = np.argsort(-np.abs(np.asarray(sizes, dtype=float)), kind="stable").tolist()
    return order


def largest(sizes: ArrayLike, limit: int = MAX_ACROSS) -> list[int]:
    """The positions of the `limit` largest absolute sizes, in their own order."""
    return sorted(by_size(sizes)[:limit])


def largest_first(
    records: Sequence[T], size: Callable[[T], float], limit: int = MAX_TABLE_TERMS + 1
) -> Sequence[T]:
    """`records` as they are if a page can list them all, and otherwise the largest first."""
    if len(records) <= limit:
        return records
    return [records[index] for index in by_size([size(record) for record in records])]


class OfTerm(Protocol):
    @property
    def term(self) -> str: ...


TermRow = TypeVar("TermRow", bound=OfTerm)


def unabsorbed(rows: Iterable[TermRow], design: Design, findings: Iterable[Finding]) -> list[TermRow]:
    """Without the terms that a finding names as absorbed, whose rows would be empty."""
    named = {term for found in findings if isinstance(found, AbsorbedTerms) for term in found.terms}
    gone = {each.name for each in design.features if each.name in named or each.group in named}
    return [row for row in rows if row.term not in gone]


def order_note(shown: object, given: object) -> str | None:
    """The note for a table whose rows `largest_first` has put in another order."""
    return None if shown is given else _("There are many terms, so the largest come first.")


def of_largest(caption: str, total: int) -> str:
    """The caption of a figure that has room for only the `largest` of `total` terms."""
    if total <= MAX_ACROSS:
        return caption
    return _(
        "{caption} (the {shown} largest of {total} terms)", caption=caption, shown=MAX_ACROSS, total=total
    )
