"""Intervals for later periods, from the model of the series test.

At each ρ the forecast is the last observation, plus the change in the terms, the drift and the seasons, plus
what is left of the last innovation. Its error has a t distribution. The interval is that of their mixture.
A panel pools its groups' differences, and each group starts from its own last row.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import Option, check_choice
from ridgelab.inference import reading
from ridgelab.inference.basis import Basis
from ridgelab.inference.panels import NEW_GROUP, NO_GROUP, LastRows, Panel, Pooled, Shocks, pooled_differences
from ridgelab.inference.series import Mixture, SeriesTest, calendar_columns
from ridgelab.model import Model, Structure
from ridgelab.model.formula import Design
from ridgelab.model.formula.lowering import lags_in
from ridgelab.model.problem.sums import RowSum
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import TMixture, t_critical

_CELLS = 2**20

# A new row is determined if its change along each null direction is below this share of its whole change.
_DETERMINED = 1e-6

# Where nothing changes, the mean has no variance at all, and its quantiles need some.
_LEAST_SHARE = 1e-24


@dataclass(frozen=True, eq=False)
class LaterIntervals:
    """NaN for a row that is not later than the data, lacks a value, or changes what never changed."""

    centre: Array
    conf_low: Array
    """For the mean of the period's response, given the data."""
    conf_high: Array
    pred_low: Array
    pred_high: Array


@dataclass(frozen=True, eq=False)
class SeriesModel:
    """Plain data, which is saved with a fit. A change is in the calendar's columns, then the terms."""

    seasons: int
    last_period: float
    last_terms: Array
    last_response: float
    last_weight: float
    scale: float
    """The length of the response, which is the unit of `products` and `last_step`."""
    first_fit: Array
    """The response's change for a unit of each change, at ρ = 0."""
    whitener: Array
    """From a change to the independent columns."""
    null_space: Array
    products: Array
    """Those of `Differences`, for the independent columns and what the first fit leaves."""
    df: float
    stretches: float
    last_step: Array
    """The last weighted difference in the same columns, or an empty array if a gap precedes the last row."""
    panel: Panel | None = None
    """In a panel, the last row above is that of an average group, from which a new group starts."""

    @cached_property
    def _shocks(self) -> Shocks:
        if self.panel:
            return self.panel.shocks.mixed(self.df, self.stretches)
        mixture = Mixture.of(self.products, self.df, self.stretches)
        return Shocks(mixture, np.zeros(len(mixture.weights)))

    @cached_property
    def _last_rows(self) -> LastRows:
        """Each group's, and then the series' own or the average group's."""
        step = self.last_step if len(self.last_step) else np.full(len(self.products[0]), np.nan)
        own = (self.last_period, self.last_terms, self.last_response, self.last_weight, step)
        rows = [np.array([value]) for value in own]
        if self.panel:
            rows = [np.concatenate(pair) for pair in zip(vars(self.panel.last).values(), rows, strict=True)]
        return LastRows(*rows)

    def is_beyond(self, periods: Array, groups: NDArray[np.intp]) -> Mask:
        """Whether each row is later than its group's last, or is of a new group and has a time."""
        later: Mask = periods > self._last_rows.periods[np.maximum(groups, NO_GROUP)]
        new: Mask = (groups == NEW_GROUP) & np.isfinite(periods)
        return later | new

    def intervals(
        self,
        x: Array,
        periods: Array,
        level: float = 0.95,
        weights: Array | None = None,
        groups: NDArray[np.intp] | None = None,
    ) -> LaterIntervals:
        """For new rows of the design. Without `weights`, they weigh as the last row did.

        `groups` are positions in the panel's names, or `NO_GROUP` or `NEW_GROUP`.
        """
        groups = np.full(len(x), NO_GROUP) if groups is None else groups
        starts = np.maximum(groups, NO_GROUP)
        weights = self._last_rows.weights[starts] if weights is None else weights
        found = np.full((5, len(x)), np.nan)
        later = np.flatnonzero(np.isfinite(x).all(axis=1) & self.is_beyond(periods, groups))
        if not len(later):
            return LaterIntervals(*found)
        weighted = np.isfinite(weights) & (weights > 0)
        weights = np.where(weighted, weights, self._last_rows.weights[starts])
        step = max(_CELLS // max(self._shocks.mixture.estimates.size, 1), 1)
        for start in range(0, len(later), step):
            rows = later[start : start + step]
            found[:, rows] = self._intervals(x[rows], periods[rows], weights[rows], starts[rows], level)
        found[3:, ~weighted] = np.nan
        return LaterIntervals(*found)

    def _intervals(
        self, x: Array, periods: Array, weights: Array, starts: NDArray[np.intp], level: float
    ) -> Array:
        (mixture, shared), last = self._shocks, self._last_rows
        before, now = (calendar_columns(each, self.seasons) for each in (last.periods[starts], periods))
        changes = np.column_stack([now - before, x - last.terms[starts]])
        rho = mixture.correlations[:, None]
        horizons = np.maximum(np.ceil(np.abs(periods - last.periods[starts])), 1)
        # Over h periods, ρ + … + ρʰ of the last step is carried on, and new shocks add the variance `ahead`.
        carried = rho * (1 - rho**horizons) / (1 - rho)
        of_squares = rho**2 * (1 - rho ** (2 * horizons)) / (1 - rho**2)
        ahead = (horizons - 2 * carried + of_squares) / (1 - rho) ** 2
        unknown, steps = np.isnan(last.steps[starts, -1]), np.nan_to_num(last.steps[starts])
        ahead = (ahead + unknown * carried**2 / (1 - rho**2)) * (1 / weights + shared[:, None])
        carried = carried / np.sqrt(weights)
        loadings = changes @ self.whitener - carried[..., None] * steps[:, :-1]
        centres = np.einsum("rij,rj->ri", loadings, mixture.estimates) + carried * steps[:, -1]
        of_mean = np.einsum("rij,rij->ri", loadings @ mixture.inverses, loadings)
        ends = [mixture.weights @ centres]
        for variances in (np.maximum(of_mean, _LEAST_SHARE * ahead), of_mean + ahead):
            spreads = np.sqrt(variances * mixture.variances[:, None])
            ends += TMixture(centres, spreads, mixture.weights, self.df).interval(level)
        found = last.responses[starts] + changes @ self.first_fit + self.scale * np.array(ends)
        sizes = np.linalg.norm(changes @ self.whitener, axis=1, keepdims=True)
        determined = (np.abs(changes @ self.null_space) <= _DETERMINED * sizes).all(axis=1)
        if self.panel:  # What never changes within a group is part of the spread between groups.
            new, count = starts == NO_GROUP, self.panel.count
            between = t_critical(level, count - 1) * self.panel.spread * np.sqrt(1 + 1 / count)
            sides = np.array([[-1], [1], [-1], [1]])
            found[1:, new] = found[0, new] + sides * np.hypot(found[1:, new] - found[0, new], between)
            determined |= new
        return np.where(determined, found, np.nan)


def is_anchored(anchor: str, structure: Structure, design: Design, slopes: Array | float) -> bool:
    """Whether a forecast adds the last residual: the intercept correction, which starts it at the last row.

    Only a series has a last row. An equation that differences its response, or has a slope on a lag of it,
    starts there already.
    """
    check_choice(Option("anchor"), anchor, ("last", "none"))
    differenced = any(lag.periods and lag.column == design.sources[-1][0] for lag in lags_in(design.left))
    lagged = np.multiply(design.lags_response, slopes).any()
    return anchor == "last" and structure.kind == "series" and not (differenced or lagged)


def series_model(model: Model) -> SeriesModel | None:
    """None unless the rows are a series or a panel, whose differences leave an error to estimate.

    A lagged response has none: its least-squares interval is that of one step ahead, given the lag. Where
    effects are absorbed, it is the pooled model that has one.
    """
    if not _may_have_one(model):
        return None
    if model.structure.kind == "panel":
        return _panel_sum(model).value()
    series = reading.series(model)
    if series.lagged_response or not series.test.has_errors:
        return None
    latest = series.test.differences.latest
    (step,), (present,) = latest.steps()
    return replace(
        _of_test(model, series.test),
        last_period=float(latest.periods[-1]),
        last_terms=series.latest.x[0].astype(np.float64),
        last_response=float(series.latest.y[0]),
        last_weight=float(latest.weights[-1]),
        last_step=step @ series.test.reduction if present else np.zeros(0),
    )


def sums_for_intervals(model: Model) -> list[RowSum[SeriesModel | None]]:
    """What `series_model` needs of a panel's rows, to share a pass. A series needs only its test."""
    return [_panel_sum(model)] if model.structure.kind == "panel" and _may_have_one(model) else []


def _may_have_one(model: Model) -> bool:
    structure = model.structure
    if not structure.in_time or (structure.kind == "panel" and not structure.calendar):
        return False
    if not model.has_least_squares or model.absorbed or any(model.design.lags_response):
        return False
    return bool(Basis.of(model).spectrum.residual_share)


def _of_test(model: Model, test: SeriesTest) -> SeriesModel:
    """All but the last row."""
    basis = Basis.of(model)
    scaling = basis.spectrum.scaling
    to_basis = basis.whitener * scaling.inverse_lengths[:, None]

    def from_changes(matrix: Array) -> Array:
        return np.vstack([matrix[: test.calendar], to_basis @ matrix[test.calendar :]])

    whitener = from_changes(test.whitener)
    return SeriesModel(
        seasons=test.calendar,
        last_period=np.nan,
        last_terms=np.zeros(0),
        last_response=np.nan,
        last_weight=np.nan,
        scale=scaling.response_length,
        first_fit=np.pad(basis.slopes, (test.calendar, 0))
        + scaling.response_length * (whitener @ test.first_fit),
        whitener=whitener,
        null_space=from_changes(test.null_space),
        products=test.products,
        df=test.df,
        stretches=float(test.differences.counts[1]),
        last_step=np.zeros(0),
    )


def _panel_sum(model: Model) -> RowSum[SeriesModel | None]:
    pooled = pooled_differences(model)
    return RowSum(model, Panel, pooled.of, finish=lambda parts: _of_panel(model, pooled.finish(parts)))


def _of_panel(model: Model, pooled: Pooled | None) -> SeriesModel | None:
    if pooled is None:
        return None
    series, last = _of_test(model, pooled.test), pooled.last
    end, terms = last.periods.max(keepdims=True), last.terms.mean(axis=0)
    calendar = calendar_columns(end, series.seasons) - calendar_columns(last.periods, series.seasons)
    levels = last.responses + np.column_stack([calendar, terms - last.terms]) @ series.first_fit
    spread = float(np.std(levels / series.scale, ddof=1) * series.scale)
    return replace(
        series,
        last_period=float(end[0]),
        last_terms=terms,
        last_response=float(levels.mean()),
        last_weight=float(last.weights.mean()),
        panel=Panel(pooled.names, last, spread, pooled.shocks),
    )
