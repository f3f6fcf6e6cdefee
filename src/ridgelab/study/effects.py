"""Each variable's effect in a fit, with the others at their means, beside its verdict."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from ridgelab.fitting.fit import Fit
from ridgelab.inference.estimates import Estimates, combined
from ridgelab.inference.verdicts import joint_test, variable_tests
from ridgelab.model import Model
from ridgelab.model.formula.design import Part, term_name
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.tree import Call, Name, calls_in, names_in, walk
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.study.accuracy import original_units
from ridgelab.study.effect_rows import Contrast, Effect, SimpleSlope, Size, Turn, source_of
from ridgelab.study.row_sums import Described
from ridgelab.study.shares import shares
from ridgelab.study.surface import Point
from ridgelab.study.variables import Variable, response_logarithm

MAX_MODERATORS = 3
"""A variable's simple slopes are given for only the first so many variables that it forms products with."""

MAX_LEVELS = 6
"""Simple slopes are given at only the first so many levels of a factor."""

_GRID, _REFINEMENTS = 201, 7
"""A turning point is sought among so many points, and so many times again between the two around it."""

_SAME = 1e-9
"""Two figures that differ by less than this share of their size differ by rounding."""


@dataclass(frozen=True, eq=False)
class Profile:
    """The fitted response along one variable, in original units, at some values of another."""

    variable: str
    moderator: str
    x: Array
    lines: tuple[tuple[float | str, Array], ...]
    p_value: float
    """Of the verdicts' test for the products of the two. NaN unless each has a term of its own too."""

    @property
    def slopes_differ(self) -> bool:
        return self.p_value < SIGNIFICANCE


def _without_figures(row: Effect) -> Effect:
    """A dropped variable has only what its test says."""
    contrasts = tuple(replace(each, difference=np.nan, change=np.nan) for each in row.contrasts)
    return replace(row, slope=np.nan, change=np.nan, elasticity=np.nan, contrasts=contrasts)


def _has_power(part: Part) -> bool:
    """Whether a term in one variable holds a power of it, as x^2, I(x^2/100) and I(x*x) do."""
    return isinstance(part, Call) and any(
        names_in(call.arguments[0]) if call.function == "^" else all(map(names_in, call.arguments))
        for call in calls_in(part, "^", "*")
    )


class Effects:
    """Reads the effects off a fit of some or all of the terms of a model."""

    def __init__(self, model: Model, fit: Fit, described: Described) -> None:
        self._model, self._fit, self._described = model, fit, described
        positions = model.positions(fit.design.names)
        self._slopes = np.zeros(len(model.names))
        """For all the terms of the model, with 0 for those that the fit has not."""
        self._slopes[positions] = fit.slopes
        self._estimated = dict(zip(positions, fit.in_fit.tolist(), strict=True))
        alone = (model.design.variables[at] for at in model.absorbed_terms)
        self._absorbed = {names[0] for names in alone if len(names) == 1}
        """The variables that have lost a term of their own. Their products alone give them no size."""
        scaling = model.spectrum.scaling
        self._standardized = np.abs(self._slopes) * scaling.lengths / scaling.response_length
        self._means = Point.at_means(model.design, described)
        self._log = (response_logarithm(model.design.left) or (None, None))[1]
        self._differenced = any(
            isinstance(node, Call) and node.function == "diff" for node in walk(model.design.left)
        )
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
        rows = []
        for test in variable_tests(self._model):
            share, relative = parts.get(test.variable, np.nan), bool(self._log)
            rows.append(
                Effect(**vars(test), share=share, share_of_explained=share / total, relative=relative)
            )
        return tuple(map(self._effect, rows))

    def _effect(self, row: Effect) -> Effect:
        variable = self._described.variables[row.variable]
        estimated = [self._estimated[index] for index in variable.columns if index in self._estimated]
        if row.variable in self._absorbed:
            return replace(row, status="absorbed")
        if estimated and not any(estimated):
            return replace(row, status="aliased")
        row = replace(row, largest_standardized=float(self._standardized[list(variable.columns)].max()))
        if not self._own(variable).any():
            row = replace(row, status="zero" if estimated else "dropped")
        if variable.irregular:
            return row
        if variable.indicators:
            row = self._with_contrasts(row, variable)
        if variable.uses:
            row = self._with_slope(row, variable)
        return row if estimated else _without_figures(row)

    def _sizes(
        self, columns: Sequence[int], weights: Array, change: Callable[[float], float], *, tested: bool
    ) -> list[Size]:
        """Each row of `weights` combines the coefficients of `columns` into a slope or a difference."""
        found = combined(self._model, columns, weights) if tested else Estimates.absent(len(weights))
        found = found.where(self._are_estimable(columns, weights))
        figures = weights @ self._slopes[list(columns)]
        return [
            Size.of(*each, change)
            for each in zip(figures, found.estimate, found.low, found.high, strict=True)
        ]

    def _are_estimable(self, columns: Sequence[int], weights: Array) -> Mask:
        """The test leaves out the later term of an exact dependence. If the fit keeps it, the two estimate
        the same thing only for a combination that the dependence does not touch."""
        estimable = np.ones(len(weights), dtype=bool)
        for relation in self._model.spectrum.relations:
            if self._slopes[relation.term]:
                free = relation.coefficients.copy()
                free[relation.term] = -1
                parts = weights * free[list(columns)]
                estimable &= np.abs(parts.sum(axis=1)) <= _SAME * np.abs(parts).sum(axis=1)
        return estimable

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
        named, gaps = [], []
        for part in variable.indicators:
            level, baseline, gap = term_name((part,)), None, multiples[part]
            if isinstance(part, Level):
                level, baseline = part.level, part.factor.levels[0]
                gap = gap - multiples[Level(part.factor, baseline)]
            if level != baseline:
                named.append((level, baseline, float(gap @ self._own(variable))))
                gaps.append(gap)
        weights = np.reshape(gaps, (-1, len(variable.columns)))
        sizes = self._sizes(variable.columns, weights, self._response_change, tested=bool(row.verdict))
        contrasts = tuple(Contrast(*each, **vars(size)) for each, size in zip(named, sizes, strict=True))
        if len(sizes) == 1:
            row = replace(row, **vars(replace(sizes[0], change=np.nan)))
        moderated |= source_of(sizes) == "test" and self._has_products(variable)
        return replace(row, contrasts=contrasts, constant=not moderated and self._to_own == 1)

    def _has_products(self, variable: Variable) -> bool:
        return any(len(self._model.design.variables[index]) > 1 for index in variable.columns)

    def _with_slope(self, row: Effect, variable: Variable) -> Effect:
        means, log = self._means, variable.logarithm
        gradient = means.gradient(variable)
        row = replace(row, slope=float(gradient @ self._own(variable)), sd_step=means.spread(variable).sd)
        row = replace(row, on_growth=row.relative and self._differenced and not variable.differenced)
        row = self._with_step(row, variable)
        (size,) = self._slope_sizes(row, variable, [gradient])
        turns, curved = self._turns(variable)
        simple = tuple(self._simple_slopes(row, variable))
        lags = tuple(use.periods for use in variable.uses[: 1 if variable.differenced else None])
        varies = (
            curved or simple or (log and log.shift) or (size.source == "test" and self._may_vary(variable))
        )
        return replace(
            row,
            **vars(size),
            elasticity=100 * size.change if row.is_elasticity else np.nan,
            constant=not varies and self._to_own == 1,
            lags=lags if any(lags) else (),
            turning_point=turns[0].at if turns else np.nan,
            turning_point_reached=turns[0].reached if turns else None,
            turns=tuple(self._tested_turn(turn, variable) if row.verdict else turn for turn in turns),
            curved=curved,
            bend_p=self._bend_p(variable) if turns and turns[0].reached else np.nan,
            simple_slopes=simple,
        )

    def _with_step(self, row: Effect, variable: Variable) -> Effect:
        log, raw = variable.logarithm, self._described.spreads[variable.raw(variable.uses[0])]
        span = raw.maximum - raw.minimum
        if log and self._means.values[variable.uses[0].key] > 0:
            return replace(row, per="percent")
        if raw.two_valued and not log and not variable.differenced:
            return replace(row, step=span, sd_step=span, two_values=(raw.minimum, raw.maximum))
        return replace(row, step=10.0 ** math.floor(math.log10(span))) if 0 < span < 1 else row

    def _slope_sizes(self, row: Effect, variable: Variable, gradients: Sequence[Array]) -> list[Size]:
        change = partial(self._change, row, variable)
        return self._sizes(variable.columns, np.array(gradients), change, tested=bool(row.verdict))

    def _may_vary(self, variable: Variable) -> bool:
        """Whether the formula lets its slope vary. The test has terms that the fit may have lost."""
        spread = self._means.spread(variable)
        along = self._means.moved(variable, np.array([spread.minimum, spread.mean, spread.maximum]))
        gradients = along.gradient(variable).reshape(len(variable.columns), -1)
        return self._has_products(variable) or not np.allclose(gradients, gradients[:, :1], _SAME, 0)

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

    def _tested_turn(self, turn: Turn, variable: Variable) -> Turn:
        if not turn.reached:
            return turn
        at, step = variable.remeasured(turn.at), self._means.spread(variable).sd / _GRID
        before, there, after = self._means.moved(variable, at + step * np.arange(-1, 2)).gradient(variable).T
        towards = 1 if turn.kind == "trough" else -1
        found = combined(self._model, variable.columns, np.array([there, towards * (after - before)]))
        if np.isnan(found.estimate).any():
            return turn
        return replace(turn, supported=bool(found.low[0] <= 0 <= found.high[0] and found.high[1] >= 0))

    def _bend_p(self, variable: Variable) -> float:
        """The powers tell whether the curve bends only beside a plainer term."""
        design = self._model.design
        own = [index for index in variable.columns if design.variables[index] == (variable.name,)]
        powers = [index for index in own if any(map(_has_power, design.features[index].parts))]
        return joint_test(self._model, powers).p_value if 0 < len(powers) < len(own) else np.nan

    def _simple_slopes(self, row: Effect, variable: Variable) -> Iterator[SimpleSlope]:
        behind, own = self._model.design.variables, self._own(variable)
        others = dict.fromkeys(name for i in variable.columns if self._slopes[i] for name in behind[i])
        partners = (name for name in others if name != variable.name)

        def by(name: str) -> list[SimpleSlope]:
            settings = self._settings(moderator := self._described.variables[name])
            gradients = [point.gradient(variable) for _, point in settings]
            slopes = [float(gradient @ own) for gradient in gradients]
            if all(abs(slope - row.slope) <= _SAME * abs(row.slope) for slope in slopes):
                return []
            sizes = self._slope_sizes(row, variable, gradients)
            return [
                SimpleSlope(name, at, slope, self._deviations(moderator, at), **vars(size))
                for (at, _), slope, size in zip(settings, slopes, sizes, strict=True)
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
    def profile(self, rows: Sequence[Effect]) -> Profile | None:
        """The lines of the simple slopes in the first product, along a variable with many values."""
        moderated = [row for row in rows if row.simple_slopes]
        if not moderated:
            return None
        first = min(moderated, key=lambda row: bool(row.two_values))
        name, moderator = first.variable, first.simple_slopes[0].moderator
        variable, design = self._described.variables[name], self._model.design
        spread, columns = self._means.spread(variable), np.flatnonzero(self._slopes).tolist()
        grid = np.linspace(spread.minimum, spread.maximum, 41)
        lines = []
        for at, point in self._settings(self._described.variables[moderator]):
            values = self._fit.intercept + self._slopes[columns] @ point.moved(variable, grid).terms(columns)
            lines.append((at, original_units(design.left, self._fit.family.mean(values))))
        products = [index for index in variable.columns if moderator in design.variables[index]]
        whole = {(name,), (moderator,)} <= set(design.variables)
        p_value = joint_test(self._model, products).p_value if whole else np.nan
        return Profile(name, moderator, np.asarray(variable.unmeasured(grid)), tuple(lines), p_value)

    def elasticity_sum(self, rows: Sequence[Effect]) -> tuple[float, Size | None]:
        """Of the predictors that have one, other than the response's own past. NaN unless there are two."""
        own = self._model.design.response_variables[0]
        rows = [row for row in rows if row.variable != own and row.is_elasticity]
        if len(fitted := [row.elasticity for row in rows if row.status != "dropped"]) < 2:
            return np.nan, None
        weights = np.zeros(len(self._slopes))
        for row in rows:
            variable = self._described.variables[row.variable]
            per_slope = 100 * self._change(row, variable, 1.0)
            weights[list(variable.columns)] += per_slope * self._means.gradient(variable)
        tested = all(row.verdict for row in rows)
        (size,) = self._sizes(range(len(weights)), weights[None], lambda total: total / 100, tested=tested)
        total = math.fsum(fitted)
        if abs(total) <= _SAME * max(map(abs, fitted)):
            return 0.0, replace(size, change=0.0)
        return total, size
