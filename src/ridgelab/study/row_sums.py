"""All that the effects and the accuracy need of the rows, as sums that add across blocks, from one pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ridgelab.model import Model
from ridgelab.model.formula import Design
from ridgelab.model.formula.design import Feature, Part
from ridgelab.model.formula.factors import Factor, Level
from ridgelab.model.problem.sums import Piece, RowSum, column_ranges, summed
from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.rows import Rows
from ridgelab.study.accuracy import MAX_ROWS, Errors, FittedValues, original_units
from ridgelab.study.variables import Variable, is_smooth, variables_of

_MAX_KEPT_CELLS = 1_000_000
"""Up to this many cells of the design, few rows are kept for the next fit."""

_EXACT_DIGITS = 13
"""Of a column's largest value, the digits that a few sums of doubles leave as they were."""


class Spread(NamedTuple):
    mean: float
    sd: float
    minimum: float
    maximum: float
    two_valued: bool


@dataclass(frozen=True, eq=False)
class ColumnMoments:
    """Of each column of a matrix."""

    count: float
    weight: float
    means: Array
    squares: Array
    lowest: Array
    highest: Array

    @staticmethod
    def of(columns: Reals, ranges: Array, rows: Rows) -> "ColumnMoments":
        weights = rows.case_weights_or_ones
        means = weights @ columns / weights.sum()
        centred = columns - means
        return ColumnMoments(
            rows.count, weights.sum(), means, weights @ np.square(centred, out=centred), *ranges
        )

    def __add__(self, other: "ColumnMoments") -> "ColumnMoments":
        weight, gap = self.weight + other.weight, other.means - self.means
        return ColumnMoments(
            self.count + other.count,
            weight,
            self.means + gap * (other.weight / weight),
            self.squares + other.squares + gap**2 * (self.weight * other.weight / weight),
            np.minimum(self.lowest, other.lowest),
            np.maximum(self.highest, other.highest),
        )

    def rounded(self) -> "ColumnMoments":
        """Effects that are taken out and put back leave rounding, by which a 0 would be shown as 3E−17."""
        ends = np.array([self.lowest, self.highest])
        sizes = np.where(ends.any(axis=0), np.abs(ends).max(axis=0), 1)
        scale = 10.0 ** (_EXACT_DIGITS - np.ceil(np.log10(sizes)))
        ends = np.round(ends * scale) / scale + 0.0
        return replace(self, lowest=ends[0], highest=ends[1])

    def spreads(self) -> list[Spread]:
        variances = self.squares / self.weight
        # Only a column with nothing between its ends has so large a variance.
        two_valued = variances > (1 - 1e-9) * (self.means - self.lowest) * (self.highest - self.means)
        two_valued &= self.highest > self.lowest
        sds = np.sqrt(variances * self.count / (self.count - 1))
        columns = (self.means, sds, self.lowest, self.highest, two_valued)
        return [Spread(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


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


def described_sum(model: Model) -> RowSum[Described]:
    restored = bool(model.absorbed)
    model = model.pooled  # The variables are described as they were given, with any absorbed effects in them.
    variables = model.remembered(Variable, lambda: variables_of(model.design))
    left, further = model.design.left, model.remembered(_further, lambda: _further(model.design, variables))

    def of(piece: Piece) -> tuple[ColumnMoments, ColumnMoments]:
        rows, response = piece.rows, original_units(left, piece.rows.y)[:, None]
        ends = np.array([response.min(axis=0), response.max(axis=0)])
        terms = ColumnMoments.of(rows.x, piece.shared(column_ranges), rows)
        return terms, ColumnMoments.of(response, ends, rows)

    def finish(moments: tuple[ColumnMoments, ColumnMoments]) -> Described:
        moments = (moments[0].rounded(), moments[1].rounded()) if restored else moments
        spreads = zip((*model.design.features, *further), moments[0].spreads(), strict=True)
        alone = {feature.parts[0]: spread for feature, spread in spreads if len(feature.parts) == 1}
        return Described(variables, alone, moments[1].spreads()[0])

    return RowSum(model, Described, of, lambda a, b: (a[0] + b[0], a[1] + b[1]), finish, further)


def errors_of(model: Model, equation: FittedValues, others: Sequence[RowSum[object]]) -> Errors:
    """`others` share the pass. Few rows are kept, so that another fit of the same model reads none."""
    if model.rows_used <= MAX_ROWS and model.rows_used * len(model.names) <= _MAX_KEPT_CELLS:
        kept = RowSum(model, Rows, lambda piece: [piece.rows], finish=Rows.joined)
        return Errors.of(equation, summed([kept, *others])[0])
    errors: Errors = summed([RowSum(model, None, lambda piece: Errors.of(equation, piece.rows)), *others])[0]
    return errors


def _further(design: Design, variables: dict[str, Variable]) -> tuple[Feature, ...]:
    """Columns for what the design holds only inside others, such as x in log(x)."""
    needed: list[Part] = [part for f in design.features for part in f.parts if not is_smooth(part, design)]
    needed += [Level(factor, level) for factor in design.factors for level in factor.levels]
    for variable in variables.values():
        needed += [form(use) for use in variable.uses for form in (variable.raw, variable.measured)]
    present = {feature.parts for feature in design.features}
    return tuple(Feature("", "", (part,)) for part in dict.fromkeys(needed) if (part,) not in present)
