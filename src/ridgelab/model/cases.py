"""Listwise deletion: which rows a fit uses, and why the others are left out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Source, Wanted
from ridgelab.data.source import ColumnValues
from ridgelab.findings import Finding
from ridgelab.findings.model import FileFrequencies, Reason, RowsLeftOut
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.tree import Expression, Name
from ridgelab.numerics.dd import Array, Mask

MAX_NAMED = 100
"""A finding lists at most this many rows or columns. Its count is always complete."""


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
            group = _Group(len(numbers), tuple(numbers[:MAX_NAMED].tolist()), tuple(columns))
            self.groups[reason] = self.groups.get(reason, _Group()) + group

    def __add__(self, other: "Omissions") -> "Omissions":
        joined = {reason: self.groups.get(reason, _Group()) + more for reason, more in other.groups.items()}
        return Omissions(self.groups | joined)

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
    by_file: bool = False
    """The frequencies are the file's own, by which a case with a negative one is left out, as in SPSS."""
    sampling: str | None = None
    """The column of sampling weights, which multiply the inverse variances."""
    sampling_mean: float = 1.0
    """What the rows' weights are divided by."""

    @staticmethod
    def of(source: Source, weights: str | None, frequencies: str | None) -> "Weighting":
        """The file's own frequencies apply, unless `frequencies` is "none" or they are used as `weights`."""
        columns = Columns(source)
        weights = None if weights is None else columns.find(weights).name
        if frequencies is None and source.frequencies not in (None, weights):
            return Weighting(weights, source.frequencies, by_file=True)
        counted = frequencies is not None and not columns.is_word(frequencies, "none")
        return Weighting(weights, columns.find(str(frequencies)).name if counted else None)

    def check_response(self, response: Expression) -> None:
        """Weighting by the response biases the fit. A rate may still be weighted by its population."""
        if isinstance(response, Name) and response.name == self.weights:
            template = N_("The response '{column}' cannot also be the weights. Give {option} another column.")
            raise OptionError("response_as_weights", template, column=self.weights, option=Option("weights"))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (FileFrequencies(column=self.frequencies),) if self.frequencies and self.by_file else ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in (self.weights, self.frequencies, self.sampling) if name is not None)

    @property
    def wanted(self) -> Wanted:
        return dict.fromkeys(self.names, "number")

    def values(self, block: Block) -> tuple[Array | None, ...]:
        """The weights and the counts of `block`."""
        columns = self.columns(block)
        weights, counts = (
            None if name is None else columns[name] for name in (self.weights, self.frequencies)
        )
        if self.sampling:
            weights = columns[self.sampling] * (1 if weights is None else weights)
        return None if weights is None else weights / self.sampling_mean, counts

    def columns(self, block: Block) -> dict[str, Array]:
        """The same by name, as `usable_rows` takes them."""
        columns = {name: block.values[name] for name in self.names}
        if self.by_file and (own := self.frequencies or self.sampling):
            columns[own] = np.maximum(columns[own], 0)
        return columns


Named = tuple[Sequence[str], ColumnValues]
"""A matrix, with the names of its columns."""


def usable_rows(
    numbers: NDArray[np.int64],
    inputs: Iterable[Named],
    terms: Iterable[Named],
    weights: Mapping[str, Array],
    omitted: Omissions,
    lags: Iterable[Named] = (),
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
    leave_out("missing", ((names, is_missing(values)) for names, values in inputs))
    leave_out("no_earlier_period", ((names, is_missing(values)) for names, values in lags))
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


def as_named(columns: Mapping[str, ColumnValues]) -> Iterator[Named]:
    return (((name,), values[:, None]) for name, values in columns.items())


def _first(flags: Mask) -> tuple[int, int] | None:
    return divmod(int(flags.argmax()), flags.shape[1]) if flags.any() else None
