"""All that the effects and the accuracy need of the rows, as sums that add across blocks, from one pass."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np

from ridgelab.formula import Design
from ridgelab.formula.coding import Feature, Part
from ridgelab.formula.factors import Factor, Level
from ridgelab.model import Model
from ridgelab.model.feeds import TableFeed
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.threads import map_reduce
from ridgelab.study.accuracy import MAX_ROWS, Equation, Errors, original_units
from ridgelab.study.variables import Variable, is_smooth, variables_of

T = TypeVar("T")

_MAX_KEPT_CELLS = 1_000_000


class Spread(NamedTuple):
    mean: float
    sd: float
    minimum: float
    maximum: float
    two_valued: bool


@dataclass(frozen=True, eq=False)
class Moments:
    """Of each column of a matrix."""

    count: float
    weight: float
    means: Array
    squares: Array
    lowest: Array
    highest: Array

    @staticmethod
    def of(columns: Array, rows: Rows) -> "Moments":
        weights = np.ones(len(rows)) if rows.case_weights is None else rows.case_weights
        means = weights @ columns / weights.sum()
        squares = weights @ (columns - means) ** 2
        return Moments(rows.count, weights.sum(), means, squares, columns.min(axis=0), columns.max(axis=0))

    def __add__(self, other: "Moments") -> "Moments":
        weight, gap = self.weight + other.weight, other.means - self.means
        return Moments(
            self.count + other.count,
            weight,
            self.means + gap * (other.weight / weight),
            self.squares + other.squares + gap**2 * (self.weight * other.weight / weight),
            np.minimum(self.lowest, other.lowest),
            np.maximum(self.highest, other.highest),
        )

    def spreads(self) -> list[Spread]:
        variances = self.squares / self.weight
        # Only a column with nothing between its ends has so large a variance.
        two_valued = variances > (1 - 1e-9) * (self.means - self.lowest) * (self.highest - self.means)
        two_valued &= self.highest > self.lowest
        sds = np.sqrt(variances * self.count / (self.count - 1))
        columns = (self.means, sds, self.lowest, self.highest, two_valued)
        return [Spread(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


@dataclass(frozen=True, eq=False)
class RowSums:
    moments: Moments
    """Of the extended design's columns, and last of the response in its original units."""
    errors: Errors

    @staticmethod
    def of(equation: Equation, rows: Rows) -> "RowSums":
        def of_piece(piece: Rows) -> RowSums:
            columns = np.column_stack([piece.x, original_units(equation.left, piece.y)])
            return RowSums(Moments.of(columns, piece), Errors.of(equation, piece))

        first, *rest = map(of_piece, rows.pieces())
        return sum(rest, first)

    def __add__(self, later: "RowSums") -> "RowSums":
        return RowSums(self.moments + later.moments, self.errors + later.errors)


@dataclass(frozen=True, eq=False)
class Described:
    """The variables of a model, and the spread of each quantity that their effects are read at."""

    variables: dict[str, Variable]
    spreads: dict[Part, Spread]
    response: Spread
    """In its original units."""

    def spread(self, name: str) -> Spread | None:
        """Of a variable that acts as a number, in its original units."""
        variable = self.variables[name]
        return self.spreads[variable.raw(variable.uses[0])] if variable.uses else None

    def level_shares(self, factor: Factor) -> dict[str, float]:
        """The share of the observations at each level, the baseline first."""
        return {level: self.spreads[Level(factor, level)].mean for level in factor.levels}


def read_rows(model: Model, equation: Equation) -> tuple[Described, Errors]:
    """Few rows are kept, so that another fit of the same model reads none."""
    variables = model.remembered(Variable, lambda: variables_of(model.design))
    design = model.remembered(RowSums, lambda: _extended(model.design, variables))
    if model.rows_used <= MAX_ROWS and model.rows_used * len(design.names) <= _MAX_KEPT_CELLS:
        held = model.remembered(
            (RowSums, Rows), lambda: Rows.joined(_reduced(model, design, lambda rows: [rows]))
        )
        sums = RowSums.of(equation, held)
    else:
        sums = _reduced(model, design, lambda rows: RowSums.of(equation, rows))
    *spreads, response = sums.moments.spreads()
    alone = {
        f.parts[0]: spread for f, spread in zip(design.features, spreads, strict=True) if len(f.parts) == 1
    }
    return Described(variables, alone, response), sums.errors


def _extended(design: Design, variables: dict[str, Variable]) -> Design:
    """With further columns for what the design holds only inside others, such as x in log(x)."""
    needed: list[Part] = [part for f in design.features for part in f.parts if not is_smooth(part)]
    needed += [Level(factor, level) for factor in design.factors for level in factor.levels]
    for variable in variables.values():
        needed += [form(use) for use in variable.uses for form in (variable.raw, variable.measured)]
    present = {feature.parts for feature in design.features}
    further = [Feature("", "", (part,)) for part in dict.fromkeys(needed) if (part,) not in present]
    return replace(design, features=(*design.features, *further)) if further else design


def _reduced(model: Model, design: Design, work: Callable[[Rows], T]) -> T:
    if design is model.design or model.source is None:
        return model.map_rows(work)

    def on_part(blocks: Iterator[Rows]) -> list[T]:
        outcome = map_reduce(work, operator.add, blocks)
        return [] if outcome is None else [outcome]

    parts, _ = TableFeed(model.source, design, model.weighting).reduce_parts(on_part, operator.add)
    return reduce(operator.add, parts)
