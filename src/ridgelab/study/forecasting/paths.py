"""One scenario's path: the prediction for each period, with earlier ones fed back where the fit lags them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data import Block
from ridgelab.data.source import ColumnValues
from ridgelab.findings.absorbed import LastEffectCarried, NewLevels, UnlinkedLevels
from ridgelab.findings.prediction import LaterPeriods, RowsFinding, UndeterminedRows
from ridgelab.fitting.prediction.baseline import Baseline
from ridgelab.fitting.prediction.last_row import LastRow
from ridgelab.fitting.prediction.linear import LinearPredictor
from ridgelab.model import Structure
from ridgelab.model.formula import Design
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.periods import Calendar
from ridgelab.numerics.dd import Array
from ridgelab.study.forecasting.response import Response
from ridgelab.study.forecasting.scenarios import Scenario, drivers_of

_PERIOD = "\0period"
_BY_PERIOD = Structure("series", calendar=Calendar((_PERIOD,)))
_OF_EFFECTS = NewLevels, LastEffectCarried, UnlinkedLevels
_NUDGE = 1e-5
"""The share of the response's spread by which a period is moved, to see how far later ones follow."""

Time = int | float | str
Values = dict[str, ColumnValues]


@dataclass(frozen=True, eq=False)
class Path:
    """In the response's original units, with a value for each period of the scenario."""

    scenario: Scenario
    forecast: Array
    """The path that is printed, to which the interval belongs."""
    fitted: Array
    """The equation's own values."""
    pred_low: Array
    pred_high: Array
    outside: Array
    """1 outside the region of the data, 0 inside it, and NaN if that is unknown."""
    distance: Array
    """Mahalanobis's, from the centre of the data, as a multiple of the farthest observed row's."""
    by_series: bool
    """Whether the intervals are those of the series model."""
    by_all_terms: bool
    undetermined: bool
    borrowed: frozenset[type[RowsFinding]] = frozenset()
    """How absorbed effects that the data lack were made up for."""


@dataclass(frozen=True, eq=False)
class Projector:
    predictor: LinearPredictor
    last_row: LastRow | None
    origin: float
    """The period of the last row, as the scenarios count."""
    label: Callable[[float], Time]
    level: float
    anchor: bool
    """Whether to add the last residual, if it is known."""

    def path(self, scenario: Scenario) -> Path:
        predictor, size = self.predictor, len(scenario.periods)
        if self.last_row or not predictor.own.effects:  # Otherwise the table names the unit and the time.
            predictor = replace(predictor, structure=_BY_PERIOD)
        if predictor.whole and not set(drivers_of(predictor.whole.design)) <= set(scenario.columns):
            predictor = replace(predictor, whole=None)
        judge = predictor.whole or predictor.own
        response, values = Response.of(judge.design), dict(scenario.columns)
        earlier = {lag.column: self._earlier(judge.design, lag.column) for lag in judge.design.lags}
        known = {
            name: np.concatenate([past, values[name]]) for name, past in earlier.items() if name in values
        }
        values |= _lagged(judge.design, known, size)
        carried = None
        if response.fed_back:
            levels, carried = self._fed_back(response, judge.design, values, earlier[response.fed_back], size)
            values |= _lagged(judge.design, {response.fed_back: levels}, size)
        shift = self.last_row.period - self.origin if self.last_row and carried is None else np.nan
        block = Block(0, size, {**values, _PERIOD: scenario.periods + shift})
        weights = self._weights(values, size)
        found = predictor.predict(block, weights, self.level)
        reach = found.reaches[1] if carried is None else self._accumulated(carried, found.reaches)
        path, ends = found.fitted + (self.residual or 0), found.fitted + np.array([-reach, reach])
        if self.residual is not None:
            if judge.series and (later := found.flags[LaterPeriods]).any():
                x = judge.design.matrix(block)[0]
                ahead = judge.series.intervals(x, block.values[_PERIOD], self.level, weights)
                ends = np.where(later, [ahead.pred_low, ahead.pred_high], ends)
            ends = _about(path, *ends)
        forecast, fitted, *limits = (response.solved(left, values) for left in (path, found.fitted, *ends))
        self._check_defined(scenario, forecast)
        return Path(
            scenario,
            forecast,
            fitted,
            np.minimum(*limits),
            np.maximum(*limits),
            found.outside,
            _distances(judge, block),
            bool(found.flags[LaterPeriods].any()),
            predictor.whole is not None,
            bool(found.flags[UndeterminedRows].any()),
            frozenset(kind for kind in _OF_EFFECTS if np.any(found.flags.get(kind, False))),
        )

    @cached_property
    def residual(self) -> float | None:
        """What every path adds to the equation's values, on the scale of the formula's left side."""
        if not self.anchor or self._last_values is None:
            return None
        observed, fitted = self._last_values
        return observed - fitted

    def start(self, response: Response, observed: float) -> float:
        """The value of the paths in the last row, where the response was `observed`."""
        if self.anchor or self.predictor.own.design.lags or not (self.last_row and self._last_values):
            return observed
        return float(response.solved(np.array([self._last_values[1]]), cells_of(self.last_row))[0])

    @cached_property
    def _last_values(self) -> tuple[float, float] | None:
        """The formula's left side in the last row, and the equation's value there."""
        own, values = self.predictor.own, cells_of(self.last_row) if self.last_row else {}
        if values and own.series:
            x, left = own.series.last_terms, own.series.last_response
        elif values and all(lag.key in values for lag in own.design.lags):
            x = own.design.matrix(Block(0, 1, values))[0][0]
            left = float(evaluate(own.design.computed(own.design.left), values)[0])
        else:
            return None
        return left, float(self.predictor.values_at(x[None], Block(0, 1, values))[0])

    def _weights(self, values: Values, size: int) -> Array:
        """Unless the scenario gives them, later rows weigh as the last one did."""
        if (column := self.predictor.weights) is None:
            return np.ones(size)
        last = self.last_row.columns[column].last if self.last_row else np.nan
        weights = values.get(column, np.full(size, last))
        return np.where(weights > 0, weights, np.nan)

    def _earlier(self, design: Design, column: str) -> ColumnValues:
        """A column's values up to the last row, as far back as it is lagged."""
        assert design.past is not None and self.last_row is not None
        past, structure, end = design.past, self.predictor.structure, self.last_row.period
        name = past.clock.calendar.label if past.clock.calendar else int
        known = dict(
            zip(map(name, past.last.periods.tolist()), past.last.cells[column].tolist(), strict=True)
        )
        known[structure.label(end)] = self.last_row.columns[column].last
        depth = max(lag.periods for lag in design.lags if lag.column == column)
        cells = [known.get(structure.label(end - back)) for back in reversed(range(depth))]
        return np.array(cells, dtype=past.last.cells[column].dtype)

    @np.errstate(all="ignore")
    def _fed_back(
        self, response: Response, design: Design, values: Values, earlier: Array, size: int
    ) -> tuple[Array, Array]:
        """The response from its earlier values on, and how much of each period's error reaches each other.

        Beside the path itself, one is followed for each period, in which that period alone is nudged.
        """
        own, depth = self.predictor.own, len(earlier)
        nudge = _NUDGE * own.scaling.response_length / np.sqrt(own.scaling.total_weight)
        levels = np.empty((depth + size, size + 1))
        levels[:depth] = earlier[:, None]
        lags = [lag for lag in design.lags if lag.column == response.fed_back]
        for step in range(size):
            row = {name: np.repeat(cells[step : step + 1], size + 1) for name, cells in values.items()}
            row |= {lag.key: levels[depth + step - lag.periods] for lag in lags}
            block = Block(step, size + 1, row)
            left = self.predictor.values_at(own.design.matrix(block)[0], block)
            left += self.residual or 0
            left[step + 1] += nudge
            levels[depth + step] = response.solved(left, row)
        moved = levels[depth:, 1:] - levels[depth:, :1]
        return levels[:, 0], np.abs(moved / np.diag(moved)[:, None])

    def _accumulated(self, carried: Array, reaches: Array) -> Array:
        """From each period's least-squares interval, given its lags, to that of the path.

        The coefficients' errors add up in full. The rest follow an AR(1). Its correlation is the residuals'
        plus 2/√n, since a short series understates it.
        """
        assert self.last_row is not None
        of_mean, of_one = reaches
        allowance = 2 / np.sqrt(self.predictor.own.scaling.count)
        correlation, steps = np.clip(self.last_row.autocorrelation + allowance, 0, 1), np.arange(len(of_one))
        shares = carried * np.sqrt(of_one**2 - of_mean**2)
        shocks = np.einsum("ij,ij->i", shares @ correlation ** np.abs(steps - steps[:, None]), shares)
        reach: Array = np.sqrt((carried @ of_mean) ** 2 + shocks)
        return reach

    def _check_defined(self, scenario: Scenario, forecast: Array) -> None:
        if len(failed := np.flatnonzero(~np.isfinite(forecast))):
            raise DataError(
                "undefined_forecast",
                N_(
                    "Scenario '{scenario}' has no forecast for {time}: a term is undefined or infinite "
                    "there, or an earlier value that it lags is missing. Check the scenario's numbers."
                ),
                scenario=scenario.name,
                time=self.label(scenario.periods[failed[0]]),
            )


def cells_of(row: LastRow) -> Values:
    return {
        name: np.array([course.last], dtype=float if isinstance(course.last, int | float) else object)
        for name, course in row.columns.items()
    }


def _about(path: Array, low: Array, high: Array) -> Array:
    """A valid interval, extended on one side to take in an interval as wide that is centred on the path.

    It stays valid however the equation was shrunk or cut down, and never ends at the path itself.
    """
    half = (high - low) / 2
    return np.array([np.minimum(low, path - half), np.maximum(high, path + half)])


def _lagged(design: Design, known: Mapping[str, ColumnValues], size: int) -> Values:
    """`known` has columns that run from before the forecast to its end."""
    return {
        lag.key: known[lag.column][-size - lag.periods : -lag.periods]
        for lag in design.lags
        if lag.column in known
    }


def _distances(baseline: Baseline, block: Block) -> Array:
    if baseline.region is None or not baseline.region.reach:
        return np.full(block.size, np.nan)
    standardized = baseline.scaling.standardize(baseline.within(baseline.design.matrix(block)[0], block)[0])
    return np.sqrt(baseline.squared_distances(standardized) / baseline.region.reach)
