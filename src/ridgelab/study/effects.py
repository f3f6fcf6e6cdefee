"""Each variable's effect in a fit, with the others at their means, beside its verdict."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.study import ClassicalOnly, SignificantButLeftOut, SignNotTheTests
from ridgelab.fit import Fit
from ridgelab.formula.coding import Part, term_name
from ridgelab.formula.factors import Level
from ridgelab.formula.tree import Call, Name
from ridgelab.inference.verdicts import VariableTest, joint_test, variable_tests
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.summary import reciprocal
from ridgelab.study.accuracy import original_units
from ridgelab.study.row_sums import Described
from ridgelab.study.shares import shares
from ridgelab.study.surface import Point
from ridgelab.study.variables import Variable, response_logarithm

MAX_MODERATORS, MAX_LEVELS = 3, 6
"""How many other variables, and how many levels of each, a variable's simple slopes are given for."""

_GRID, _REFINEMENTS = 201, 7
_SAME = 1e-9


@dataclass(frozen=True)
class Contrast:
    """A level against the baseline, or a condition against its opposite."""

    level: str
    baseline: str | None
    """None for a condition."""
    difference: float
    """In the response as it is modelled."""
    change: float
    """As `Effect.change`."""


@dataclass(frozen=True)
class Turn:
    at: float
    """In the variable's original units."""
    kind: Literal["peak", "trough"]
    reached: bool
    """Whether it lies within the data."""


@dataclass(frozen=True)
class SimpleSlope:
    """The effect where another variable, with which it forms a product, has one value."""

    moderator: str
    at: float | str
    """In original units, or a level."""
    slope: float
    change: float
    deviations: int | None = None
    """-1, 0 or 1, where `at` is so many standard deviations from the moderator's mean."""


@dataclass(frozen=True)
class Effect(VariableTest):
    """The verdict and the share are from the model with all the terms. The rest is from the study's fit."""

    status: Literal["fitted", "dropped", "zero", "aliased"] = "fitted"
    slope: float = np.nan
    """At the means, with each side as the formula has it: in logs if it is always in logs."""
    elasticity: float = np.nan
    """At the means, where both sides are in logs."""
    per: Literal["unit", "percent"] = "unit"
    step: float = 1.0
    """How many units or per cent `change` is for. It is less than 1 for a variable that spans less."""
    change: float = np.nan
    """In the response, for that step: a fraction of it if `relative`, and otherwise in its units."""
    relative: bool = False
    constant: bool = True
    """Whether `change` holds everywhere, and not only at the means."""
    two_values: tuple[float, float] | None = None
    """If the variable has only two values, `step` is from the one to the other."""
    lags: tuple[int, ...] = ()
    """The periods back over which the effect is summed, unless it is all in the same period."""
    turning_point: float = np.nan
    """The first of `turns`."""
    turning_point_reached: bool | None = None
    turns: tuple[Turn, ...] = ()
    """Those within the data or, if there is none, the vertex of a parabola."""
    curved: bool = False
    bend_p: float = np.nan
    """Where the data reach a turning point, the p of the verdict's test for the variable's powers alone."""
    contrasts: tuple[Contrast, ...] = ()
    simple_slopes: tuple[SimpleSlope, ...] = ()
    test_slope: float = np.nan
    """`slope`, or the one contrast, by the coefficients of the verdict's test."""
    share: float = np.nan
    """Its part of the R² of least squares."""
    share_of_explained: float = np.nan
    """`share` over that R²."""
    largest_standardized: float = 0.0
    """The size of the largest standardized coefficient among its terms."""

    @property
    def direction(self) -> float:
        """The slope, or the only contrast."""
        alone = math.isnan(self.slope) and len(self.contrasts) == 1
        return self.contrasts[0].difference if alone else self.slope

    @property
    def sign_disputed(self) -> bool:
        """Whether a significant effect runs one way in the fit and the other way in its test."""
        return bool(self.significant) and self.direction * self.test_slope < 0


@dataclass(frozen=True, eq=False)
class Profile:
    """The fitted response along one variable, in original units, at some values of another."""

    variable: str
    moderator: str
    x: Array
    lines: tuple[tuple[float | str, Array], ...]
    p_value: float
    """Of the verdicts' test for the products of the two. NaN unless each has a term of its own too."""


def all_slopes(model: Model, fit: Fit[Any, Any]) -> Array:
    """The fit's slopes for all the terms of `model`, with 0 for those that it has not."""
    slopes = np.zeros(len(model.names))
    slopes[model.positions(fit.design.names)] = fit.slopes
    return slopes


class Effects:
    """Reads the effects off a fit of some or all of the terms of a model."""

    def __init__(self, model: Model, fit: Fit[Any, Any], described: Described) -> None:
        self._model, self._fit, self._described = model, fit, described
        self._slopes = all_slopes(model, fit)
        self._estimated = dict(zip(model.positions(fit.design.names), fit.in_fit.tolist(), strict=True))
        scaling = model.spectrum.scaling
        self._sizes = (
            np.abs(self._slopes)
            * reciprocal(scaling.inverse_lengths, scaling.inverse_lengths > 0)
            / scaling.response_length
        )
        self._means = Point.at_means(model.design, described)
        self._log = (response_logarithm(model.design.left) or (None, None))[1]
        self._to_own = 1.0
        """What turns a relative change in y + c into one in y, at the mean."""
        if self._log and self._log.shift:
            typical = float(self._log.undone(model.spectrum.scaling.response_mean))
            self._to_own = (typical + self._log.shift) / typical if typical > 0 else np.nan
            self._log = self._log if typical > 0 else None

    @np.errstate(all="ignore")
    def rows(self) -> tuple[Effect, ...]:
        parts = shares(self._model)
        total = math.fsum(parts.values()) or np.nan

        def started(test: VariableTest) -> Effect:
            share = parts.get(test.variable, np.nan)
            return Effect(
                **vars(test), share=share, share_of_explained=share / total, relative=bool(self._log)
            )

        return tuple(self._effect(started(test)) for test in variable_tests(self._model))

    def _effect(self, row: Effect) -> Effect:
        variable = self._described.variables[row.variable]
        estimated = [self._estimated[index] for index in variable.columns if index in self._estimated]
        if not any(estimated):
            return replace(row, status="aliased" if estimated else "dropped")
        row = replace(row, largest_standardized=float(self._sizes[list(variable.columns)].max()))
        if not self._own(variable).any():
            row = replace(row, status="zero")
        if variable.irregular:
            return row
        if variable.indicators:
            row = self._with_contrasts(row, variable)
        return self._with_slope(row, variable) if variable.uses else row

    def _own(self, variable: Variable) -> Array:
        return self._slopes[list(variable.columns)]

    def _response_change(self, difference: float) -> float:
        if self._log is None:
            return difference
        return float(np.expm1(difference * math.log(self._log.base))) * self._to_own

    def _with_contrasts(self, row: Effect, variable: Variable) -> Effect:
        multiples: dict[Part, Array] = defaultdict(lambda: np.zeros(len(variable.columns)))
        indicators, moderated = set(variable.indicators), False
        for place, index in enumerate(variable.columns):
            parts = self._model.design.features[index].parts
            moderated |= len(parts) > 1 and bool(self._slopes[index])
            for part in indicators.intersection(parts):
                multiples[part][place] = self._means.multiple(index, part)
        contrasts, own, tested = [], self._own(variable), np.nan
        for part in variable.indicators:
            level, baseline, gap = term_name((part,)), None, multiples[part]
            if isinstance(part, Level):
                level, baseline = part.level, part.factor.levels[0]
                gap = gap - multiples[Level(part.factor, baseline)]
            if level != baseline:
                difference, tested = float(gap @ own), float(gap @ np.array(row.estimates))
                contrasts.append(Contrast(level, baseline, difference, self._response_change(difference)))
        constant = not moderated and self._to_own == 1
        tested = tested if len(contrasts) == 1 else np.nan
        return replace(row, contrasts=tuple(contrasts), test_slope=tested, constant=constant)

    def _with_slope(self, row: Effect, variable: Variable) -> Effect:
        means, own, log = self._means, self._own(variable), variable.logarithm
        raw = self._described.spreads[variable.raw(variable.uses[0])]
        gradient, span = means.gradient(variable), raw.maximum - raw.minimum
        slope = float(gradient @ own)
        row = replace(row, slope=slope, test_slope=float(gradient @ np.array(row.estimates)))
        if log and means.values[variable.uses[0].key] > 0:
            row = replace(row, per="percent")
        elif raw.two_valued and not log and not variable.differenced:
            row = replace(row, step=span, two_values=(raw.minimum, raw.maximum))
        elif 0 < span < 1:
            row = replace(row, step=10.0 ** math.floor(math.log10(span)))
        change = self._change(row, variable, slope)
        turns, curved = self._turns(variable)
        simple = tuple(self._simple_slopes(row, variable))
        lags = tuple(use.periods for use in variable.uses[: 1 if variable.differenced else None])
        return replace(
            row,
            elasticity=100 * change if row.per == "percent" and row.relative else np.nan,
            change=change,
            constant=not (curved or simple or (log and log.shift)) and self._to_own == 1,
            lags=lags if any(lags) else (),
            turning_point=turns[0].at if turns else np.nan,
            turning_point_reached=turns[0].reached if turns else None,
            turns=turns,
            curved=curved,
            bend_p=self._bend_p(variable) if turns and turns[0].reached else np.nan,
            simple_slopes=simple,
        )

    def _change(self, row: Effect, variable: Variable, slope: float) -> float:
        if (log := variable.logarithm) is None:
            return self._response_change(slope * row.step)
        value = float(self._means.values[variable.uses[0].key])
        per_unit = slope / (math.log(log.base) * (value + log.shift))
        if row.per == "unit":
            return self._response_change(per_unit * row.step)
        return per_unit * value / 100 * (math.log(self._log.base) * self._to_own if self._log else 1)

    def _turns(self, variable: Variable) -> tuple[tuple[Turn, ...], bool]:
        """Where the slope changes its sign, and whether it changes at all."""
        features = self._model.design.features
        if all(isinstance(part, Name | Level) for i in variable.columns for part in features[i].parts):
            return (), False
        spread, own = self._means.spread(variable), self._own(variable)

        def slopes_at(places: Array) -> Array:
            return np.broadcast_to(own @ self._means.moved(variable, places).gradient(variable), places.shape)

        grid = np.linspace(spread.minimum, spread.maximum, _GRID)
        along = slopes_at(grid)
        grid, along = grid[np.isfinite(along)], along[np.isfinite(along)]
        if len(grid) < 2 or np.ptp(along) <= (noise := _SAME * np.abs(along).max()):
            return (), False
        if variable.differenced:
            return (), True
        signed, turns = np.flatnonzero(np.abs(along) > noise), []
        for place in np.flatnonzero(np.diff(np.sign(along[signed]))):
            low, high = grid[signed[place : place + 2]]
            sign = np.sign(along[signed[place]])
            for _ in range(_REFINEMENTS):
                finer = np.linspace(low, high, _GRID)
                past = max(int(np.argmax(slopes_at(finer) * sign <= 0)), 1)
                low, high = finer[past - 1 : past + 1]
            turns.append(Turn(float(variable.unmeasured(high)), "peak" if sign > 0 else "trough", True))
        bend = (along[-1] - along[0]) / (grid[-1] - grid[0])
        if not turns and np.abs(along[0] + bend * (grid - grid[0]) - along).max() <= noise:
            vertex = float(variable.unmeasured(grid[0] - along[0] / bend))
            turns.append(Turn(vertex, "peak" if bend < 0 else "trough", False))
        return tuple(turns), True

    def _bend_p(self, variable: Variable) -> float:
        """The powers tell whether the curve bends only beside a plainer term."""
        design = self._model.design
        own = [index for index in variable.columns if design.variables[index] == (variable.name,)]
        powers = [
            index
            for index in own
            if any(isinstance(part, Call) and part.function == "^" for part in design.features[index].parts)
        ]
        return joint_test(self._model, powers).p_value if 0 < len(powers) < len(own) else np.nan

    def _simple_slopes(self, row: Effect, variable: Variable) -> Iterator[SimpleSlope]:
        behind, own = self._model.design.variables, self._own(variable)
        others = dict.fromkeys(name for i in variable.columns if self._slopes[i] for name in behind[i])
        partners = (name for name in others if name != variable.name)

        def by(name: str) -> list[SimpleSlope]:
            settings = self._settings(moderator := self._described.variables[name])
            slopes = [(at, float(point.gradient(variable) @ own)) for at, point in settings]
            if all(abs(slope - row.slope) <= _SAME * abs(row.slope) for _, slope in slopes):
                return []
            return [
                SimpleSlope(
                    name, at, slope, self._change(row, variable, slope), self._deviations(moderator, at)
                )
                for at, slope in slopes
            ]

        for found in islice(filter(None, map(by, partners)), MAX_MODERATORS):
            yield from found

    def _deviations(self, moderator: Variable, at: float | str) -> int | None:
        if isinstance(at, str) or (spread := self._means.spread(moderator)).two_valued:
            return None
        places = {count: float(moderator.unmeasured(spread.mean + count * spread.sd)) for count in (-1, 0, 1)}
        return next((count for count, place in places.items() if math.isclose(place, at)), None)

    def _settings(self, moderator: Variable) -> list[tuple[float | str, Point]]:
        """Its levels, its two values, or its mean and one standard deviation to each side within the data."""
        means = self._means
        if moderator.indicators:
            if isinstance(part := moderator.indicators[0], Level):
                return [
                    (at, means.switched(Level(part.factor, at))) for at in part.factor.levels[:MAX_LEVELS]
                ]
            name = term_name((part,))
            return [(f"!({name})", means.switched(part, on=False)), (name, means.switched(part))]
        if not moderator.uses:
            return []
        spread = means.spread(moderator)
        ends = (spread.minimum, spread.maximum)
        places = ends if spread.two_valued else np.clip(spread.mean + spread.sd * np.arange(-1, 2), *ends)
        return [(float(moderator.unmeasured(at)), means.moved(moderator, at)) for at in places]

    @np.errstate(all="ignore")
    def profile(self, name: str, moderator: str) -> Profile:
        variable, design = self._described.variables[name], self._model.design
        spread, columns = self._means.spread(variable), np.flatnonzero(self._slopes).tolist()
        grid = np.linspace(spread.minimum, spread.maximum, 41)
        lines = []
        for at, point in self._settings(self._described.variables[moderator]):
            values = self._fit.intercept + self._slopes[columns] @ point.moved(variable, grid).terms(columns)
            lines.append((at, original_units(design.left, values)))
        products = [index for index in variable.columns if moderator in design.variables[index]]
        whole = {(name,), (moderator,)} <= set(design.variables)
        p_value = joint_test(self._model, products).p_value if whole else np.nan
        return Profile(name, moderator, variable.unmeasured(grid), tuple(lines), p_value)


def elasticity_sum(effects: Sequence[Effect], model: Model) -> float:
    """Of the predictors that have one, other than the response's own past. NaN unless there are two."""
    own = model.design.sources[-1][0]
    found = [row.elasticity for row in effects if row.variable != own and not math.isnan(row.elasticity)]
    if len(found) < 2:
        return np.nan
    total = math.fsum(found)
    return total if abs(total) > _SAME * max(map(abs, found)) else 0.0


def rows_trend(effects: Sequence[Effect]) -> bool:
    """Whether rows without a time trend with their order, so that the series test has a say too."""
    return any(row.reason == "trending_rows" for row in effects)


def effect_findings(effects: Sequence[Effect]) -> Iterator[Finding]:
    if names := [row.variable for row in effects if row.verdict == "classical_only"]:
        yield ClassicalOnly(variables=names, test="series" if rows_trend(effects) else effects[0].test)
    if names := [row.variable for row in effects if row.sign_disputed]:
        yield SignNotTheTests(variables=names)
    if names := [row.variable for row in effects if row.significant and row.status in ("dropped", "zero")]:
        yield SignificantButLeftOut(variables=names)
