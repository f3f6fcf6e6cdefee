"""Intervals for later periods, from the model of the series test.

At each ρ the forecast is the last observation, plus the change in the terms, the drift and the seasons, plus
what is left of the last innovation. Its error has a t distribution. The interval is that of their mixture.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from ridgelab.inference import reading
from ridgelab.inference.basis import MIN_DF, Basis
from ridgelab.inference.differences import calendar_columns
from ridgelab.inference.series import Mixture
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical

_CELLS = 2**20

# A new row is determined if its change along each null direction is below this share of its whole change.
_DETERMINED = 1e-6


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

    @cached_property
    def _mixture(self) -> Mixture:
        return Mixture.of(self.products, self.df, self.stretches)

    def intervals(
        self, x: Array, periods: Array, level: float = 0.95, weights: Array | None = None
    ) -> LaterIntervals:
        """For new rows of the design. Without `weights`, they weigh as the last row did."""
        weights = np.full(len(x), self.last_weight) if weights is None else weights
        found = np.full((5, len(x)), np.nan)
        usable = np.isfinite(x).all(axis=1) & np.isfinite(periods) & np.isfinite(weights)
        later = np.flatnonzero(usable & (periods > self.last_period) & (weights > 0))
        step = max(_CELLS // self._mixture.estimates.size, 1)
        for start in range(0, len(later), step):
            rows = later[start : start + step]
            found[:, rows] = self._intervals(x[rows], periods[rows], weights[rows], level)
        return LaterIntervals(*found)

    def _intervals(self, x: Array, periods: Array, weights: Array, level: float) -> Array:
        mixture, last = self._mixture, calendar_columns(np.array([self.last_period]), self.seasons)
        changes = np.column_stack([calendar_columns(periods, self.seasons) - last, x - self.last_terms])
        rho, horizons = mixture.correlations[:, None], np.ceil(periods - self.last_period)
        carried = rho * (1 - rho**horizons) / (1 - rho)
        ahead = (horizons - 2 * carried + rho**2 * (1 - rho ** (2 * horizons)) / (1 - rho**2)) / (
            1 - rho
        ) ** 2
        if not len(self.last_step):
            ahead, carried = ahead + carried**2 / (1 - rho**2), np.zeros(carried.shape)
        step, carried = (
            self.last_step if len(self.last_step) else np.zeros(len(self.products[0])),
            carried / np.sqrt(weights),
        )
        loadings = changes @ self.whitener - carried[..., None] * step[:-1]
        centres = np.einsum("rij,rj->ri", loadings, mixture.estimates) + carried * step[-1]
        of_mean = np.einsum("rij,rij->ri", loadings @ mixture.inverses, loadings)
        ends = [mixture.weights @ centres]
        for variances in (of_mean, of_mean + ahead / weights):
            spreads = np.sqrt(variances * mixture.variances[:, None])
            ends += [
                sign * _upper_end(sign * centres, spreads, mixture.weights, self.df, level)
                for sign in (-1, 1)
            ]
        found = self.last_response + changes @ self.first_fit + self.scale * np.array(ends)
        sizes = np.linalg.norm(changes @ self.whitener, axis=1, keepdims=True)
        return np.where((np.abs(changes @ self.null_space) <= _DETERMINED * sizes).all(axis=1), found, np.nan)


def series_model(model: Model) -> SeriesModel | None:
    """None unless the rows are one series that the series test applies to.

    A lagged response has none: its least-squares interval is that of one step ahead, given the lag.
    """
    if model.structure.kind != "series" or not model.has_least_squares:
        return None
    series, basis = reading.series(model), Basis.of(model)
    test, scaling = series.test, basis.spectrum.scaling
    if series.lagged_response or test.df < MIN_DF or not basis.spectrum.residual_share or test.exact:
        return None
    to_basis = basis.whitener * scaling.inverse_lengths[:, None]

    def from_changes(matrix: Array) -> Array:
        return np.vstack([matrix[: test.calendar], to_basis @ matrix[test.calendar :]])

    latest, whitener = test.differences.latest, from_changes(test.whitener)
    (step,), (present,) = latest.steps()
    return SeriesModel(
        seasons=test.calendar,
        last_period=float(latest.periods[-1]),
        last_terms=series.latest.x[0].astype(np.float64),
        last_response=float(series.latest.y[0]),
        last_weight=float(latest.weights[-1]),
        scale=scaling.response_length,
        first_fit=np.pad(basis.slopes, (test.calendar, 0))
        + scaling.response_length * (whitener @ test.first_fit),
        whitener=whitener,
        null_space=from_changes(test.null_space),
        products=test.products,
        df=test.df,
        stretches=float(test.differences.counts[1]),
        last_step=step @ test.reduction if present else np.zeros(0),
    )


def _upper_end(centres: Array, spreads: Array, weights: Array, df: float, level: float) -> Array:
    """The upper end of each column's mixture of t distributions, by Newton's method within a bracket."""
    own = centres + t_critical(level, df) * spreads
    low, high, end = own.min(axis=0), own.max(axis=0), weights @ own
    height, tolerance = 1 / (np.sqrt(df) * special.beta(df / 2, 0.5)), 1e-11 * (weights @ spreads)
    for _ in range(100):
        z = (end - centres) / spreads
        excess = weights @ special.stdtr(df, -z) - (1 - level) / 2
        low, high = np.where(excess > 0, end, low), np.where(excess > 0, high, end)
        density = weights @ (height * np.exp(-(df + 1) / 2 * np.log1p(z**2 / df)) / spreads)
        guess = end + excess / np.maximum(density, np.finfo(float).tiny)
        previous, end = end, np.where((low <= guess) & (guess <= high), guess, (low + high) / 2)
        if (np.abs(end - previous) <= tolerance).all():
            break
    return end
