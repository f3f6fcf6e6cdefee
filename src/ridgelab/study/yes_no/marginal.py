"""Average marginal effects on the probability μ (Wooldridge 2010, section 15.6).

That of a number is the mean over the rows of its slope, μ(1 − μ)·∂η/∂x. That of a category, or of a variable
with two values, is the mean of μ with every row put there, less that with every row at the baseline.
The intervals are by the delta method.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import mul
from typing import NamedTuple

import numpy as np

from ridgelab.inference.estimates import delta_method
from ridgelab.model import Model
from ridgelab.model.formula.design import Part, term_name
from ridgelab.model.formula.factors import Level
from ridgelab.model.problem.family import BINOMIAL, Plane
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.study.effect_rows import Effect, Size
from ridgelab.study.row_sums import Described, described_sum
from ridgelab.study.surface import Point
from ridgelab.study.variables import Variable
from ridgelab.study.yes_no.odds import measured_step

MAX_CATEGORIES = 30
"""A factor with more categories than this has no marginal effects."""


@dataclass(frozen=True)
class MarginalEffect(Size):
    """`slope` and `test_slope` are in probability. `change` and `test_change` are in percentage points, for
    the `step` of the variable's effect."""

    variable: str
    level: str | None
    """The category or the condition. None for a number."""
    slope: float
    """For one unit as the variable acts or, if it has two values, for the step between them."""
    mean_with_event: float
    """Of the number, or the category's share, in the observations that have the event."""
    mean_without_event: float


class _Change(NamedTuple):
    """A rise in a variable, or a switch to one of its categories."""

    row: Effect
    variable: Variable
    category: Part | None
    size: Size
    """Its effect on the log odds."""

    @property
    def level(self) -> str | None:
        if self.category is None:
            return None
        return self.category.level if isinstance(self.category, Level) else term_name((self.category,))

    def ends(self, rows: Point) -> tuple[Point, Point] | None:
        """Where it takes the rows from, and to. None for a slope."""
        if isinstance(part := self.category, Level):
            return rows.switched(Level(part.factor, part.factor.levels[0])), rows.switched(part)
        if part is not None:
            return rows.switched(part, on=False), rows.switched(part)
        if two := self.row.two_values:
            return rows.with_value(self.variable, two[0]), rows.with_value(self.variable, two[1])
        return None


def marginal_effects(
    model: Model, equation: Plane, described: Described, effects: Sequence[Effect]
) -> tuple[MarginalEffect, ...]:
    """By `equation`, which has all the terms of `model`, and by the unpenalized fit that the test is of."""
    changes = [each for row in effects for each in _changes(row, described.variables[row.variable])]
    if not changes:
        return ()
    tested = (
        Plane.of(Estimate.ridge(unpenalized(model).independent, 0.0)) if model.has_least_squares else equation
    )
    design, further = model.design, described_sum(model).further
    alone = {each.parts[0]: at for at, each in enumerate((*design.features, *further)) if not each.parts[1:]}

    def of(piece: Piece) -> Array:
        x, weights = np.asarray(piece.rows.x, float), piece.rows.case_weights_or_ones
        columns = {part: x[:, at] for part, at in alone.items()}
        point, x, y = Point.at_rows(design, described, columns), x[:, : len(design.names)], piece.rows.y
        shown, of_test = (
            _Rows.of(point, x, weights, equation),
            _Rows.of(point, x, weights, tested, gradients=True),
        )

        def sums(change: _Change) -> Array:
            """Of the variable with and without the event, of each effect, and of the last's gradient."""
            values = weights * columns[change.category or change.variable.raw(change.variable.uses[0])]
            return np.hstack([values @ y, values @ (1 - y), shown.effect(change)[0], of_test.effect(change)])

        return np.array(list(map(sums, changes)))

    scaling, means = model.spectrum.scaling, Point.at_means(design, described)
    sums: RowSum[Array] = RowSum(model, None, of, further=further)
    totals = sums.value() / scaling.total_weight
    found = delta_method(model, totals[:, 3], totals[:, 4:])
    found = found.where(np.array([each.size.supported is not None for each in changes]))

    def effect(at: int, change: _Change) -> MarginalEffect:
        row, (with_event, without_event, slope) = change.row, totals[at, :3].tolist()
        step, ends = 1.0, np.clip([found.low[at], found.high[at]], -1, 1)  # Of a difference of probabilities.
        if not change.ends(means):
            step, ends = measured_step(row, change.variable, means), np.array([found.low[at], found.high[at]])
        size = Size.of(slope, found.estimate[at], ends[0], ends[1], partial(mul, 100 * step))
        share = scaling.response_mean
        return MarginalEffect(
            row.variable, change.level, slope, with_event / share, without_event / (1 - share), **vars(size)
        )

    return tuple(effect(*each) for each in enumerate(changes))


def _changes(row: Effect, variable: Variable) -> Iterator[_Change]:
    if row.has_slope:
        yield _Change(row, variable, None, row)
    contrasts = {each.level: each for each in row.contrasts if len(row.contrasts) < MAX_CATEGORIES}
    for part in variable.indicators:
        if size := contrasts.get(_Change(row, variable, part, row).level or ""):
            yield _Change(row, variable, part, size)


class _Rows(NamedTuple):
    point: Point
    x: Array
    weights: Array
    slopes: Array
    eta: Array
    density: Array
    """μ(1 − μ), times the weights."""
    bend: Array | None
    """Its derivative in η, if gradients are wanted."""

    @staticmethod
    def of(point: Point, x: Array, weights: Array, plane: Plane, *, gradients: bool = False) -> "_Rows":
        mean = BINOMIAL.mean(eta := plane.at(x))
        density = weights * mean * (1 - mean)
        return _Rows(
            point, x, weights, plane.slopes, eta, density, density * (1 - 2 * mean) if gradients else None
        )

    def effect(self, change: _Change) -> Array:
        """The sum of the rows' effects, and then any gradient in the intercept and the slopes."""
        own = list(change.variable.columns)
        if ends := change.ends(self.point):
            before, after = (self._probability(end.terms(own), own) for end in ends)
            return after - before
        rates = self.point.gradient(change.variable)
        direct = self._by_row(rates) @ self.density
        if self.bend is None:
            return np.array([self.slopes[own] @ direct])
        return self._with_gradient(
            self.slopes[own] @ direct, self.bend * (self.slopes[own] @ rates), own, direct
        )

    def _probability(self, terms: Array, own: list[int]) -> Array:
        """The sum of μ and its gradient, with `terms` in place of the columns `own`."""
        moves = self._by_row(terms) - self.x[:, own].T
        mean = BINOMIAL.mean(self.eta + self.slopes[own] @ moves)
        if self.bend is None:
            return np.array([self.weights @ mean])
        density = self.weights * mean * (1 - mean)
        return self._with_gradient(self.weights @ mean, density, own, moves @ density)

    def _with_gradient(self, value: Array, through_eta: Array, own: list[int], direct: Array) -> Array:
        slopes = through_eta @ self.x
        slopes[own] += direct
        return np.hstack([value, through_eta.sum(), slopes])

    def _by_row(self, values: Array) -> Array:
        """Terms by rows, also where every row has the same."""
        return np.broadcast_to(values.reshape(len(values), -1), (len(values), len(self.x)))
