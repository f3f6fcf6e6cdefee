"""The complete rows of the columns that a curve needs, held in memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import FitError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data import Block, Source, Wanted
from ridgelab.data.source import ColumnValues
from ridgelab.findings import Finding
from ridgelab.model.cases import Omissions, Weighting, as_named, usable_rows
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.tree import Expression, names_in, to_text
from ridgelab.model.missing_codes import CodeSearch
from ridgelab.model.model_data import too_few_rows
from ridgelab.numerics.dd import Array
from ridgelab.numerics.summary import whole_if_exact

MAX_CELLS = 50_000_000
"""Rows times parameters of a nonlinear model or a curve, which count as 5 at least."""


@dataclass(frozen=True, eq=False)
class Sample:
    source: Source
    formula: str
    left: Expression
    weighting: Weighting
    columns: Mapping[str, ColumnValues]
    numbers: NDArray[np.int64]
    """The number of each row in the data."""
    omitted: Omissions

    @property
    def response(self) -> str:
        return to_text(self.left, backticks=False)

    @cached_property
    def y(self) -> Array:
        response: Array = evaluate(self.left, self.columns)
        return response

    @cached_property
    def weights(self) -> Array:
        """Inverse variances."""
        return self._factor(self.weighting.weights)

    @cached_property
    def counts(self) -> Array:
        return self._factor(self.weighting.frequencies)

    def _factor(self, name: str | None) -> Array:
        return np.ones(len(self.numbers)) if name is None else self.columns[name]

    @cached_property
    def case_weights(self) -> Array:
        """What each row's square is multiplied by in a sum of squares."""
        return self.weights * self.counts

    @cached_property
    def n(self) -> float:
        return whole_if_exact(float(self.counts.sum()))

    @np.errstate(over="ignore")
    def sum_of_squares(self, fitted: Array | float) -> float:
        return float(self.case_weights @ (self.y - fitted) ** 2)

    @cached_property
    def total(self) -> float:
        """The sum of squares about the mean."""
        return self.sum_of_squares(np.average(self.y, weights=self.case_weights)) if np.ptp(self.y) else 0.0

    @cached_property
    def labels(self) -> dict[str, str]:
        return {c.name: c.label for c in self.source.columns if c.label and c.name in self.columns}

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.source.findings, *self.weighting.findings, *self.omitted.findings(self.source.line_of))

    def check_enough(self, parameters: int) -> None:
        """Refuse rows too few to leave a degree of freedom for the error."""
        if len(self.numbers) < parameters or self.n <= parameters:
            raise too_few_rows(min(self.n, len(self.numbers)), parameters + 1)

    @staticmethod
    def check_varies(name: str, values: Array) -> None:
        if values.min() == values.max():
            raise FitError(
                "constant_variable", N_("'{column}' does not vary, so no curve can be fitted."), column=name
            )

    def to_dict(self) -> dict[str, Any]:
        """What was read, and how, with the keys of a linear model's."""
        origin = self.source.origin
        return {
            "source": origin.name,
            **origin.reading,
            "formula": self.formula,
            "response": self.response,
            "weights": self.weighting.weights,
            "frequencies": self.weighting.frequencies,
            "rows_used": len(self.numbers),
            "rows_left_out": self.omitted.count,
            "labels": self.labels,
        }


def kinds_of(source: Source, *expressions: Expression) -> Wanted:
    """The columns that `expressions` name, each with its own kind."""
    kinds = {column.name: column.kind for column in source.columns}
    return {name: kinds[name] for node in expressions for name in names_in(node) if name in kinds}


def read_sample(
    source: Source,
    formula: str,
    needed: Sequence[Expression],
    wanted: Wanted,
    weighting: Weighting,
    width: int,
) -> Sample:
    """The rows that have the `wanted` columns and a value of each `needed` expression, the response first.

    `width` is the number of parameters, which decides how many rows can be held.
    """
    weighting.check_response(needed[0])
    limit, wanted = MAX_CELLS // max(width, 5), {**wanted, **weighting.wanted}

    def gather(blocks: Iterator[Block]) -> _Gathered:
        complete = (_complete_rows(block, needed, weighting, limit) for block in blocks)
        return sum(complete, _Gathered([], Omissions(), limit))

    gathered = CodeSearch.of(wanted, needed).reduce_parts(source, wanted, gather, _Gathered.__add__)
    pieces = gathered.pieces or [(np.empty(0, np.int64), dict.fromkeys(wanted, np.empty(0)))]
    columns = {name: np.concatenate([values[name] for _, values in pieces]) for name in wanted}
    numbers = np.concatenate([numbers for numbers, _ in pieces])
    return Sample(source, formula, needed[0], weighting, columns, numbers, gathered.omitted)


@dataclass(frozen=True)
class _Gathered:
    pieces: list[tuple[NDArray[np.int64], Mapping[str, ColumnValues]]]
    omitted: Omissions
    limit: int

    def __add__(self, other: "_Gathered") -> "_Gathered":
        pieces = self.pieces + other.pieces
        if sum(len(numbers) for numbers, _ in pieces) > self.limit:
            raise LimitError(
                "too_many_rows",
                N_("A curve is fitted in memory, and this one can take at most {limit} rows. Fit a sample."),
                limit=self.limit,
            )
        return _Gathered(pieces, self.omitted + other.omitted, self.limit)


def _complete_rows(block: Block, needed: Sequence[Expression], weighting: Weighting, limit: int) -> _Gathered:
    omitted = Omissions()
    numeric = {name: values for name, values in block.values.items() if values.dtype != object}
    computed = {to_text(node, backticks=False): evaluate(node, block.values) for node in needed}
    weights = weighting.columns(block)
    keep = usable_rows(block.numbers, as_named(block.values), as_named(numeric | computed), weights, omitted)
    columns = {name: values[keep] for name, values in block.values.items()}
    return _Gathered([(block.numbers[keep], columns)], omitted, limit)
