"""The result of a forecast."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path as FilePath
from typing import Literal

import numpy as np

from ridgelab.common.result import Result
from ridgelab.data import Origin
from ridgelab.findings import Finding
from ridgelab.fitting.fit import Fit
from ridgelab.numerics.dd import Array
from ridgelab.study.forecasting.paths import Path, Time

_TIED = 1e-12


@dataclass(frozen=True)
class Peak:
    """`time` and the values there are None unless the path is highest "within" the horizon."""

    scenario: str
    highest: Literal["start", "within", "end"]
    established: bool | None
    """Whether every course within the intervals has such a shape. None without intervals."""
    time: Time | None = None
    forecast: float | None = None
    fitted: float | None = None
    pred_low: float | None = None
    pred_high: float | None = None

    @staticmethod
    def of(path: Path, start: float, observed: float, seasons: int, label: Callable[[float], Time]) -> "Peak":
        """A peak has a rise before it, perhaps from `start`, and a fall after it that is not the season's."""
        periods, values, name = path.scenario.periods, path.forecast, path.scenario.name
        tops = np.flatnonzero(values >= values.max() - _TIED * abs(values.max()))
        top, rises = tops[0], seasons == 1 and values[0] > start + _TIED * abs(start)
        if periods[tops[-1]] > periods[-1] - seasons:
            return Peak(name, "end", _established("end", path, tops[-1], observed, seasons))
        if periods[top] < periods[0] + seasons and not rises:
            return Peak(name, "start", _established("start", path, top, observed, seasons))
        figures = (float(each[top]) for each in (values, path.fitted, path.pred_low, path.pred_high))
        established = _established("within", path, top, observed, seasons)
        return Peak(name, "within", established, label(periods[top]), *figures)


def _established(highest: str, path: Path, top: int, observed: float, seasons: int) -> bool | None:
    """One period is surely above another of its season if its lower limit is above the other's upper one.

    A peak must be so above some earlier period and some later one. To have none, a path must end above every
    earlier period, or start above every later one. The last `observed` value is a period with no error.
    """
    if np.isnan(low := path.pred_low[top]):
        return None
    gaps = path.scenario.periods - path.scenario.periods[top]
    alike, known = gaps % seasons == 0, [observed] if seasons == 1 and np.isfinite(observed) else []
    before, after = np.append(known, path.pred_high[alike & (gaps < 0)]), path.pred_high[alike & (gaps > 0)]
    if highest == "within":
        return bool((before < low).any() and (after < low).any())
    if highest == "end":
        return bool((before < low).all())
    return bool((path.pred_high < observed).all() if known else (after < low).all())


@dataclass(frozen=True)
class Extrapolation:
    """How far a scenario lies outside the data."""

    scenario: str
    periods_outside: int
    first_outside: Time | None
    distance: float
    """The largest of `Path.distance`."""
    beyond_range: tuple[str, ...]
    """The variables that leave their observed range."""

    @staticmethod
    def of(
        path: Path, ranges: Mapping[str, tuple[float, float]], label: Callable[[float], Time]
    ) -> "Extrapolation":
        outside, columns = path.scenario.periods[path.outside == 1], path.scenario.columns
        beyond = (
            name
            for name, (low, high) in ranges.items()
            if name in columns and (columns[name].min() < low or columns[name].max() > high)
        )
        first = label(outside[0]) if len(outside) else None
        return Extrapolation(
            path.scenario.name, len(outside), first, float(path.distance.max()), tuple(beyond)
        )


@dataclass(frozen=True)
class ForecastRow:
    scenario: str
    time: Time
    forecast: float
    fitted: float
    """The equation's own value, without the last residual that `forecast` may add."""
    pred_low: float
    pred_high: float
    outside: bool | None
    """Whether the period lies outside the region of the data."""
    distance: float
    """From the centre of the data, as a multiple of the farthest observed row's."""
    values: Mapping[str, float | str]
    """Of the variables."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecast(Result):
    """All figures are in the original units of the response."""

    kind = "forecast"

    fit: Fit
    origin: Origin
    """Of the scenario table."""
    options: Mapping[str, object]
    response: str
    level: float
    last_residual: float | None
    """What the paths add to the equation's values, on the scale of the formula's left side, if anything."""
    scenarios: tuple[Path, ...]
    peaks: tuple[Peak, ...]
    extrapolation: tuple[Extrapolation, ...]
    ranges: Mapping[str, tuple[float, float]]
    """Of the variables in the data."""
    history: tuple[Array, Array]
    """The observed periods and responses. A saved fit has only the last, and a fit of no series none."""
    rates_per: Literal["year", "period"] | None
    """None for a table of future values."""
    label: Callable[[float], Time]
    """What a period is called."""
    findings: tuple[Finding, ...]

    @property
    def inputs(self) -> tuple[FilePath, ...]:
        return (*self.fit.inputs, *self.origin.paths)

    @property
    def paths(self) -> list[ForecastRow]:
        return [point for path in self.scenarios for point in self.points(path)]

    def points(self, path: Path) -> list[ForecastRow]:
        columns = {name: cells.tolist() for name, cells in path.scenario.columns.items()}
        return [
            ForecastRow(
                scenario=path.scenario.name,
                time=self.label(period),
                forecast=float(path.forecast[index]),
                fitted=float(path.fitted[index]),
                pred_low=float(path.pred_low[index]),
                pred_high=float(path.pred_high[index]),
                outside=None if np.isnan(path.outside[index]) else bool(path.outside[index]),
                distance=float(path.distance[index]),
                values={name: cells[index] for name, cells in columns.items()},
            )
            for index, period in enumerate(path.scenario.periods.tolist())
        ]

    def content(self) -> dict[str, object]:
        return {
            "response": self.response,
            "level": self.level,
            "last_residual": self.last_residual,
            "paths": self.paths,
            "peaks": self.peaks,
            "extrapolation": self.extrapolation,
            "rates_per": self.rates_per,
            "assumptions": [row for path in self.scenarios for row in path.scenario.assumptions],
            "history": [
                {"time": self.label(period), "observed": value}
                for period, value in zip(*self.history, strict=True)
            ],
            "data": {"source": self.origin.name, **self.origin.reading},
        }
