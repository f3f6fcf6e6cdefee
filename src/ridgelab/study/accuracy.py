"""Actual against fitted, in the response's original units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ridgelab.inference.unnamed_groups import FEWEST_CLUSTERS
from ridgelab.model import Model
from ridgelab.model.formula.functions import inverse_of
from ridgelab.model.formula.tree import Expression, to_text
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows

MAX_ROWS = 2000
"""With more rows than this, a study draws a sample of the actual and fitted values, and lists none."""

SAMPLED_ROWS = 400
"""About how many rows that sample has."""

_GOLDEN = (5**0.5 - 1) / 2
"""Its multiples fall evenly between whole numbers, so a sample by them follows no season of the rows."""


@np.errstate(over="ignore")
def original_units(left: Expression, values: Array) -> Array:
    """Values of the response with any logarithm or root undone."""
    inverse = inverse_of(left)
    return values if inverse is None else inverse[1](values)


@dataclass(frozen=True, eq=False)
class FittedValues:
    """What a block of rows needs to know of a fit. A fitted value is ȳ + (x − x̄)′b."""

    left: Expression
    means: Array
    response_mean: float
    slopes: Array
    """For all the terms of the model, with 0 for those that the fit has not."""
    sampled_share: float

    @staticmethod
    def of(model: Model, slopes: Array) -> "FittedValues":
        scaling = model.spectrum.scaling
        share = 1.0 if model.rows_used <= MAX_ROWS else SAMPLED_ROWS / model.rows_used
        return FittedValues(model.design.left, scaling.means, scaling.response_mean, slopes, share)


@dataclass(frozen=True, eq=False)
class Errors:
    """Of a run of rows. A row is kept as its number, its actual value and its fitted value."""

    sums: Array
    """The count, then the sums of the errors' sizes, of their squares and of the relative errors' sizes."""
    positive: bool
    negative: bool
    """Whether every actual value is so."""
    extremes: Array
    """The row with the largest error, and that with the largest relative error."""
    sample: Array

    @staticmethod
    @np.errstate(all="ignore")
    def of(equation: FittedValues, rows: Rows) -> "Errors":
        values = equation.response_mean + (rows.x - equation.means) @ equation.slopes
        actual, fitted = (original_units(equation.left, each + rows.effects) for each in (rows.y, values))
        table, sizes = np.array([row_numbers(rows), actual, fitted]).T, np.abs(fitted - actual)
        counts = np.ones(len(rows)) if rows.counts is None else rows.counts
        sums = np.array([counts.sum(), counts @ sizes, counts @ sizes**2, counts @ (sizes / np.abs(actual))])
        turns = table[:, 0] * _GOLDEN
        sample = table[np.flatnonzero(turns - np.floor(turns) < equation.sampled_share)]
        return Errors(sums, bool(actual.min() > 0), bool(actual.max() < 0), _extremes(table), sample)

    def __add__(self, later: "Errors") -> "Errors":
        return Errors(
            self.sums + later.sums,
            self.positive and later.positive,
            self.negative and later.negative,
            _extremes(np.vstack([self.extremes, later.extremes])),
            np.vstack([self.sample, later.sample]),
        )


@np.errstate(all="ignore")
def _extremes(table: Array) -> Array:
    sizes = np.abs(table[:, 2] - table[:, 1])
    return table[[sizes.argmax(), (sizes / np.abs(table[:, 1])).argmax()]]


class FittedRow(NamedTuple):
    row: int
    label: str
    """Its year or name, or else its number."""
    period: float
    """In a series or a panel, its place in time."""
    actual: float
    fitted: float
    error: float
    """The fitted value less the actual one."""
    relative_error: float

    def to_dict(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if name != "period"}


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Of the rows that were fitted, and not of new ones. An error is fitted less actual."""

    response: str
    """Without its logarithm or root."""
    mape: float
    """The mean size of fitted less actual over actual, in the rows fitted. NaN if the response reaches 0."""
    mae: float
    rmse: float
    largest: FittedRow
    """The row with the largest relative error or, where there are none, the largest error."""
    named: bool
    """Whether the rows' labels are more than their numbers."""
    complete: bool
    rows: tuple[FittedRow, ...]
    """Every row if `complete`, and otherwise a sample. A series is in the order of time."""
    anonymous: bool
    """Whether the rows are known by nothing but their number or period, and belong to no unit."""

    def to_dict(self) -> dict[str, object]:
        return self.with_rows() | ({} if self.anonymous else {"largest": None, "rows": None})

    def with_rows(self) -> dict[str, object]:
        """A sample serves only for drawing."""
        return {**vars(self), "rows": self.rows if self.complete else None}

    @staticmethod
    def of(model: Model, errors: Errors) -> "Accuracy":
        relative, complete = errors.positive or errors.negative, model.rows_used <= MAX_ROWS
        table = np.vstack([errors.extremes[int(relative)], errors.sample])
        numbers, places = table[:, 0].astype(np.int64), model.places
        periods = np.full(len(table), np.nan)
        if places is not None and places.periods is not None:
            periods = places.periods[np.searchsorted(places.numbers, numbers)]
        labels = plain = list(map(str, numbers.tolist()))
        if complete or model.structure.in_time:  # Names would cost another pass over many rows.
            labels = model.remembered((Accuracy, numbers.tobytes()), lambda: model.row_labels(numbers))
        largest, *rows = (
            FittedRow(int(row), label, period, y, fit, fit - y, (fit - y) / abs(y) if relative else np.nan)
            for (row, y, fit), label, period in zip(table.tolist(), labels, periods.tolist(), strict=True)
        )
        if model.structure.kind == "series":
            rows.sort(key=lambda row: row.period)
        inverse = inverse_of(model.design.left)
        mae, mean_square, mape = (errors.sums[1:] / errors.sums[0]).tolist()
        clustered = any(len(each.labels) >= FEWEST_CLUSTERS for each in model.groupings)
        # Rows that are only declared independent may still be a panel's.
        declared = "none" in (model.spec.time, model.spec.group)
        return Accuracy(
            response=to_text(inverse[0], backticks=False) if inverse else model.response,
            mape=mape if relative else np.nan,
            mae=mae,
            rmse=mean_square**0.5,
            largest=largest,
            named=labels != plain,
            complete=complete,
            rows=tuple(rows),
            anonymous=not (model.structure.group or clustered or declared)
            and (labels == plain or bool(model.structure.time)),
        )
