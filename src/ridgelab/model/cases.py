"""Listwise deletion: which rows a fit uses, and why the others are left out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Source, Wanted
from ridgelab.errors import DataError
from ridgelab.findings import Finding
from ridgelab.findings.model import Reason, RowsLeftOut
from ridgelab.formula import find_column
from ridgelab.i18n import N_
from ridgelab.numerics.dd import Mask

MAX_NAMED = 100
"""How many rows or columns a finding lists. Its count is always complete."""


@dataclass(frozen=True)
class _Group:
    count: int = 0
    rows: tuple[int, ...] = ()
    columns: tuple[str, ...] = ()

    def __add__(self, other: "_Group") -> "_Group":
        columns = tuple(dict.fromkeys(self.columns + other.columns))
        return _Group(self.count + other.count, (self.rows + other.rows)[:MAX_NAMED], columns[:MAX_NAMED])


@dataclass
class Omissions:
    """A tally of the rows left out, small enough to send between machines."""

    groups: dict[Reason, _Group] = field(default_factory=dict)

    def record(self, reason: Reason, numbers: NDArray[np.int64], columns: Iterable[str]) -> None:
        if len(numbers):
            self._add(reason, _Group(len(numbers), tuple(numbers[:MAX_NAMED].tolist()), tuple(columns)))

    def _add(self, reason: Reason, group: _Group) -> None:
        self.groups[reason] = self.groups.get(reason, _Group()) + group

    def __add__(self, other: "Omissions") -> "Omissions":
        total = Omissions(dict(self.groups))
        for reason, group in other.groups.items():
            total._add(reason, group)
        return total

    @property
    def count(self) -> int:
        return sum(group.count for group in self.groups.values())

    @property
    def columns(self) -> tuple[str, ...]:
        return sum(self.groups.values(), _Group()).columns

    def findings(self, line_of: Callable[[int], int | None]) -> tuple[Finding, ...]:
        return tuple(
            RowsLeftOut(
                reason=reason,
                count=group.count,
                rows=list(group.rows),
                lines=[line for row in group.rows if (line := line_of(row)) is not None],
                columns=list(group.columns),
            )
            for reason, group in sorted(self.groups.items())
        )


@dataclass(frozen=True)
class Weighting:
    """The columns that hold inverse variances and counts, if any."""

    weights: str | None = None
    frequencies: str | None = None

    @staticmethod
    def of(source: Source, weights: str | None, frequencies: str | None) -> "Weighting":
        return Weighting(
            *(None if name is None else find_column(name, source).name for name in (weights, frequencies))
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in (self.weights, self.frequencies) if name is not None)

    @property
    def wanted(self) -> Wanted:
        return dict.fromkeys(self.names, "number")

    def values(self, block: Block) -> tuple[NDArray[Any] | None, ...]:
        """The weights and the counts of `block`."""
        return tuple(
            None if name is None else block.values[name] for name in (self.weights, self.frequencies)
        )


Named = tuple[Sequence[str], NDArray[Any]]
"""A matrix, with the names of its columns."""


def usable_rows(
    numbers: NDArray[np.int64],
    inputs: Iterable[Named],
    terms: Iterable[Named],
    weights: Mapping[str, NDArray[Any]],
    omitted: Omissions,
) -> Mask:
    """Which rows have every input, every computed term and a positive weight. The rest go to `omitted`.

    An infinity or a negative weight in a row that would be used is refused.
    """
    keep = np.ones(len(numbers), dtype=bool)

    def leave_out(reason: Reason, flagged: Iterable[Named]) -> None:
        rows, columns = np.zeros(len(numbers), dtype=bool), []
        for names, flags in flagged:
            hits = flags & keep[:, None]
            rows |= hits.any(axis=1)
            columns += [names[index] for index in np.flatnonzero(hits.any(axis=0)).tolist()]
        omitted.record(reason, numbers[rows], columns)
        keep[rows] = False

    terms = list(terms)
    leave_out("missing", ((names, _absent(values)) for names, values in inputs))
    leave_out("zero_weight", ((names, values == 0) for names, values in as_named(weights)))
    leave_out("undefined", ((names, np.isnan(values)) for names, values in terms))
    for names, values in [*terms, *as_named(weights)]:
        if place := _first(np.isinf(values) & keep[:, None]):
            raise DataError(
                "infinite_value",
                N_("'{column}' is infinite in row {row}. Correct it, or empty it to leave the row out."),
                column=names[place[1]],
                row=int(numbers[place[0]]),
            )
    for names, values in as_named(weights):
        if place := _first((values < 0) & keep[:, None]):
            raise DataError(
                "negative_weight",
                N_("'{column}' is {value} in row {row}, but weights and frequencies cannot be negative."),
                column=names[0],
                value=float(values[place]),
                row=int(numbers[place[0]]),
            )
    return keep


def as_named(columns: Mapping[str, NDArray[Any]]) -> Iterator[Named]:
    return (((name,), values[:, None]) for name, values in columns.items())


def _absent(values: NDArray[Any]) -> Mask:
    return np.equal(values, None) if values.dtype == object else np.isnan(values)  # type: ignore[call-overload]


def _first(flags: Mask) -> tuple[int, int] | None:
    return divmod(int(flags.argmax()), flags.shape[1]) if flags.any() else None
