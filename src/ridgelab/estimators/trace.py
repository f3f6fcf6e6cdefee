"""The ridge trace: the coefficients, R² and VIF along k."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import LimitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_k, checked_number
from ridgelab.estimators.ridge import Ridge
from ridgelab.findings import Finding
from ridgelab.fitting.tuning import trace_rule
from ridgelab.fitting.tuning.deviance import exact_point, least_penalty, left_out, path_of, weakest_spectrum
from ridgelab.fitting.tuning.press import press
from ridgelab.fitting.tuning.readings import read_trace
from ridgelab.model import Model, ModelResult, check_model, check_shrinkable
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import PenaltyPath
from ridgelab.numerics import criteria
from ridgelab.numerics.criteria import RidgeRisk
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum

MAX_POINTS = 10_001
"""A ridge trace with more values of k than this is refused."""

MAX_CELLS = 5_000_000
"""A ridge trace is refused if its values of k times its terms are more than this."""

_TABLE_POINTS, _RISK_POINTS = 25, 101

_RISK_REACH = 5
"""How far the risk curves run, as a multiple of the k at their minimum."""

_FARTHEST = 1e4
"""A trace is carried on to a chosen k only up to this multiple of its own end."""

_SPAN_POINTS, _POINTS_BEYOND = 160, 40

_ROOM_AFTER_MARKS = 3
"""A trace to move along runs to this multiple of the furthest k that is marked on it."""

_ALL_BUT_FLAT = 100
"""At this multiple of the largest eigenvalue, under 1% of any coefficient is left."""


@dataclass(frozen=True, eq=False)
class RiskCurves:
    """Sums over the standardized coefficients."""

    k: Array
    variance: Array
    squared_bias: Array
    mse: Array
    best_k: float


@dataclass(frozen=True, eq=False, repr=False)
class Trace(ModelResult):
    kind = "trace"

    k: Array
    r_squared: Array
    standardized: Array
    """Values of k by terms. NaN for a constant term."""
    vif: Array
    """Marquardt's variance inflation factors, the diagonal of (R + kI)⁻¹R(R + kI)⁻¹."""
    effective_df: Array
    gcv: Array
    automatic: bool
    """Whether the grid is the default one, which is spaced by ratios."""
    deviance: Array | None = None
    """For a family other than the Gaussian, whose `r_squared` and `gcv` are NaN."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The model's, and a reading of each curve. The readings do not depend on the grid."""
        return (*self.model.findings, *read_trace(self.model))

    @cached_property
    def smooth(self) -> "Trace":
        """The trace over the same range at enough points to draw as curves."""
        low, high = self.k.min(), self.k.max()
        start = min(max(low, _first_movement(weakest_spectrum(self.model)) / 10), high)
        by_ratio = np.geomspace(start, high, 120) if start > 0 else np.empty(0)
        return trace_at(self.model, np.unique([*np.linspace(low, high, 40), *by_ratio]), self.automatic)

    def reaching(self, chosen: float | None) -> "Trace":
        """This trace, carried on past a `chosen` k beyond its end, unless that would dwarf the rest."""
        if chosen is None or not self.k.max() < chosen <= _FARTHEST * self.k.max():
            return self
        return trace_at(self.model, np.append(self.k, 2 * chosen), self.automatic)

    @property
    def gcv_rmse(self) -> Array:
        return np.sqrt(self.gcv * (self.model.n / self.model.spectrum.scaling.total_weight))

    @cached_property
    def loo_rmse(self) -> Array:
        """The leave-one-out error at each k, with the scaling held fixed. Reads the rows again."""
        return self.model.rmse(press(self.model, self.k))

    @cached_property
    def loo_deviance(self) -> Array:
        """The mean deviance by approximate leave-one-out at each k. Reads the rows again."""
        return np.array([left_out(point).mean for point in map(path_of(self.model).at, self.k.tolist())])

    @cached_property
    def risk(self) -> RiskCurves | None:
        """The exact curves, were the least-squares coefficients and error variance the true ones."""
        spectrum = self.model.spectrum
        if not (self.model.has_least_squares and spectrum.residual_share and self.deviance is None):
            return None
        risk = RidgeRisk(spectrum.values, spectrum.coordinates, spectrum.variance)
        k = np.linspace(0, _RISK_REACH * (best := risk.best_k()), _RISK_POINTS)
        return RiskCurves(k, risk.variance(k), risk.squared_bias(k), risk.mse(k), best)

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield self.risk
        if figures:
            yield self.smooth.standardized  # Not the trace itself, which would be smoothed in its turn.
        if "error" in figures:
            yield self.loo_rmse if self.deviance is None else self.loo_deviance

    def content(self) -> dict[str, object]:
        names = self.model.names
        own = ("r_squared", "gcv", "loo_rmse") if self.deviance is None else ("deviance", "loo_deviance")
        path = [
            {
                **{key: getattr(self, key)[row] for key in ("k", own[0], "effective_df", *own[1:])},
                "standardized": dict(zip(names, self.standardized[row].tolist(), strict=True)),
                "vif": dict(zip(names, self.vif[row].tolist(), strict=True)),
            }
            for row in range(len(self.k))
        ]
        return {"path": path, "risk": self.risk}


def trace(
    model: Model,
    k: Sequence[float] | ArrayLike | None = None,
    *,
    start: float | None = None,
    stop: float | None = None,
    step: float | None = None,
) -> Trace:
    """Ridge at each of `k`, or from `start` (0) to `stop` (1) by `step` (.05) with the end included.

    With none of these, the grid runs from 0 by round ratios through the range where the curves move.
    For a yes or a no, a standardized coefficient is the change in the log odds for an SD of its term.
    """
    check_model(model)
    grid = checked_grid(k, start, stop, step)
    if len(grid) * len(model.names) > MAX_CELLS:
        raise _too_many_points(len(grid), MAX_CELLS // len(model.names))
    check_shrinkable(model)
    automatic = not len(grid)
    return trace_at(model, _default_grid(weakest_spectrum(model)) if automatic else grid, automatic)


def checked_grid(
    k: Sequence[float] | ArrayLike | None, start: float | None, stop: float | None, step: float | None
) -> Array:
    """The values of k that `trace` is asked for. None are, where its default grid is wanted."""
    spaced = any(value is not None for value in (start, stop, step))
    if k is None:
        return _even_grid(start, stop, step) if spaced else np.empty(0)
    if spaced:
        raise OptionError("conflicting_grid", N_("Give either the values of k, or start, stop and step."))
    values = np.ravel(np.asarray(k, dtype=object))
    _check_points(len(values))
    return np.array([checked_k(value) for value in values])


def trace_at(model: Model, k: Array, automatic: bool = False) -> Trace:
    if model.family != GAUSSIAN:
        return _family_trace(path_of(model), k, automatic)
    spectrum = model.spectrum
    filters = spectrum.values / (spectrum.values + k[:, None])
    absent = np.where(spectrum.scaling.in_fit, 0.0, np.nan)
    return Trace(
        model,
        k,
        r_squared=1 - criteria.residual_share(spectrum, k),
        standardized=(filters * spectrum.coordinates) @ spectrum.vectors.T + absent,
        vif=(filters**2 / spectrum.values) @ spectrum.squared_vectors.T + absent,
        effective_df=filters.sum(axis=1),
        gcv=criteria.gcv(spectrum, k),
        automatic=automatic,
    )


def _family_trace(path: PenaltyPath, k: Array, automatic: bool) -> Trace:
    """Each k has a fit of its own. Where the likelihood has no maximum, there is none at 0."""
    model, floor = path.problem, least_penalty(path)
    assert isinstance(model, Model)
    if floor and k.any():
        k = k[k >= min(floor, k.max())] if automatic else k[k > 0]

    def figures(k: float) -> tuple[Array, Array, float, float]:
        point = path.at(k) if k else exact_point(path, k)
        estimate = Estimate.ridge(point.spectrum, k)
        vif = trace_rule.inflations(point.spectrum, np.array([k]))[:, 0]
        beta = estimate.per_term(point.coefficients[1:])
        return beta, estimate.per_term(vif), estimate.effective_df, point.deviance

    standardized, vif, df, deviance = map(np.array, zip(*map(figures, k.tolist()), strict=True))
    absent = np.full(len(k), np.nan)
    return Trace(model, k, absent, standardized, vif, df, absent, automatic, deviance)


def _first_movement(spectrum: Spectrum) -> float:
    """The k that takes about a tenth off the weakest component: where the curves start to move."""
    return float(spectrum.values[-1]) / 10


def _default_grid(spectrum: Spectrum) -> Array:
    """0, then 1, 2, 5, 10, … from the first movement to 1, or on to twice the least eigenvalue."""
    low, high = _first_movement(spectrum), max(1.0, 20 * _first_movement(spectrum))
    decades = range(int(np.floor(np.log10(low))) - 1, int(np.ceil(np.log10(high))) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        grid = np.array([float(f"{digit}e{decade}") for decade in decades for digit in digits])
        grid = grid[np.searchsorted(grid, low, side="right") - 1 : np.searchsorted(grid, high) + 1]
        if len(grid) < _TABLE_POINTS:
            break
    return np.append(0.0, grid)


def _even_grid(start: float | None, stop: float | None, step: float | None) -> Array:
    """Counts in decimals, as the user does, so that 0 to .3 by .1 ends at exactly .3."""
    first, last = checked_k(0 if start is None else start), checked_k(1 if stop is None else stop)
    gap = checked_number("step", 0.05 if step is None else step)
    if gap <= 0 or last < first:
        raise OptionError(
            "bad_grid",
            N_("A trace cannot run from {start} to {stop} by {step}. It needs stop ≥ start and step > 0."),
            start=first,
            stop=last,
            step=gap,
        )
    origin, end, size = (Decimal(repr(value)) for value in (first, last, gap))
    points = int((end - origin) / size + Decimal("1e-9")) + 1
    _check_points(points)
    return np.array([float(origin + index * size) for index in range(points)])


def _check_points(points: int) -> None:
    if not points:
        raise OptionError("empty_grid", N_("A trace needs at least one value of k."))
    if points > MAX_POINTS:
        raise _too_many_points(points, MAX_POINTS)


def _too_many_points(points: int, limit: int) -> LimitError:
    return LimitError(
        "too_many_points",
        N_("The trace would have {points} points, and the limit is {limit}. Use a larger step."),
        points=f"{Decimal(points):.6g}",
        limit=limit,
    )


@dataclass(frozen=True)
class TraceSpan:
    """A trace to move along. Its axis is linear up to about `bend`, and logarithmic from there to `end`."""

    trace: Trace
    """It runs on past `end`, until nothing is left of the coefficients."""
    bend: float
    end: float
    cap: float
    """The data reject any larger k."""


def trace_span(model: Model) -> TraceSpan:
    """It ends where the default trace does, or further if GCV's k or the cap would be cut off."""
    spectrum, by_gcv = weakest_spectrum(model), Ridge().fit(model)
    bend, strongest, cap = _first_movement(spectrum), float(spectrum.values[0]), by_gcv.tables.cap
    if model.has_least_squares:
        furthest = max(k for k in (by_gcv.settings.k, cap) if np.isfinite(k))
        end = max(_default_grid(spectrum)[-1], min(_ROOM_AFTER_MARKS * furthest, _ALL_BUT_FLAT * strongest))
    else:  # Nothing is rejected, and the curves move until the strongest gives way.
        end = strongest
    shown = bend * np.expm1(np.linspace(0, np.log1p(end / bend), _SPAN_POINTS))
    beyond = np.geomspace(end, _ALL_BUT_FLAT**2 * strongest, _POINTS_BEYOND)[1:]
    return TraceSpan(trace_at(model, np.append(shown, beyond)), bend, float(end), cap)
