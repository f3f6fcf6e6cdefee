"""Where a series ends, which is where its forecasts start."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgelab.data import Block, Wanted
from ridgelab.data.source import ColumnValues
from ridgelab.inference.basis import Basis
from ridgelab.model import Model
from ridgelab.model.formula.definitions import makings
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.rows import Rows

_RECENT = 240
"""How many of the latest rows show how a column moves."""


@dataclass(frozen=True)
class Cycle:
    """A column that the calendar decides, such as a trend or a season: each year it repeats, plus a step."""

    values: tuple[object, ...]
    """The number or the text in each season of the year that ends with the last row."""
    step: float

    def after(self, periods: NDArray[np.intp]) -> ColumnValues:
        years, seasons = np.divmod(periods - 1, len(self.values))
        is_text = isinstance(self.values[0], str)
        repeated: ColumnValues = np.array(self.values, dtype=object if is_text else None)[seasons]
        return repeated if is_text else repeated + self.step * (years + 1)


@dataclass(frozen=True)
class Course:
    """What a column has done up to the last row."""

    last: Any
    """A number or a category, or NaN or None if the last row lacks it."""
    low: float = np.nan
    high: float = np.nan
    fastest: float = np.nan
    """The largest recent change of its logarithm in a period. NaN unless it was positive throughout."""
    indicator: bool = False
    """It holds nothing but 0 and 1."""
    cycle: Cycle | None = None


@dataclass(frozen=True)
class LastRow:
    """The latest row that was used, whatever the order of the file. It is saved with a fit."""

    period: float
    columns: Mapping[str, Course]
    autocorrelation: float = np.nan
    """Of the least-squares residuals at lag 1, if the formula lags or differences its response."""


def last_row(model: Model) -> LastRow | None:
    """None unless the rows are one series."""
    if model.structure.kind != "series" or model.source is None:
        return None
    wanted = {name: model.design.inputs[name].kind for names in model.design.sources for name in names}
    wanted = makings(wanted, model.design.definitions) | wanted  # A scenario may give these instead.
    wanted = {name: kind for each in model.levels for name, kind in each.wanted.items()} | wanted
    if model.weighting.weights:
        wanted[model.weighting.weights] = "number"
    periods, cells, ranges = latest_rows(model, wanted, _RECENT)
    seasons = model.structure.seasons
    courses = {name: _course(cells[name], periods, seasons, ranges.get(name)) for name in wanted}
    if past := model.design.past:  # With its lags, the last row gives the residual that anchors a forecast.
        assert model.places is not None and model.places.periods is not None
        number = model.places.numbers[[model.places.periods.argmax()]]
        courses |= {lag.key: Course(past.of_rows(number, lag).item()) for lag in model.design.lags}
    return LastRow(float(periods[-1]), courses, _autocorrelation(model))


def _autocorrelation(model: Model) -> float:
    response, places = model.design.sources[-1][0], model.places
    if not (model.has_least_squares and any(lag.column == response for lag in model.design.lags)):
        return np.nan
    assert places is not None and places.periods is not None
    least_squares = Basis.of(model)

    def residuals(rows: Rows) -> list[Array]:
        errors = least_squares.place(rows).errors
        return [errors if rows.weights is None else errors * np.sqrt(rows.weights)]

    order = np.argsort(places.periods, kind="stable")
    errors, adjacent = np.concatenate(model.map_rows(residuals))[order], np.diff(places.periods[order]) == 1
    return float(errors[1:][adjacent] @ errors[:-1][adjacent] / (errors @ errors or 1))


def latest_rows(
    model: Model, wanted: Wanted, count: int
) -> tuple[Array, dict[str, ColumnValues], dict[str, Array]]:
    """The periods and cells of a series' latest rows, oldest first, and each number's range in all of it."""
    assert model.source is not None and model.places is not None and model.places.periods is not None
    used, periods = model.places.numbers, model.places.periods
    latest = np.argsort(periods, kind="stable")[-count:]
    kept, numeric = np.sort(used[latest]), [name for name, kind in wanted.items() if kind != "text"]

    def on_part(blocks: Iterator[Block]) -> list[tuple[dict[str, Array], dict[str, ColumnValues]]]:
        parts = []
        for block in blocks:
            inside, late = _among(block.numbers, used), _among(block.numbers, kept)
            if inside.any():
                ends = {name: _range(block.values[name][inside]) for name in numeric}
                parts.append((ends, {name: block.values[name][late] for name in wanted}))
        return parts

    all_ends, all_cells = zip(*model.source.reduce_parts(wanted, on_part, list.__add__), strict=True)
    order = np.searchsorted(kept, used[latest])
    cells = {name: np.concatenate([part[name] for part in all_cells])[order] for name in wanted}
    ranges = {name: _range(np.concatenate([part[name] for part in all_ends])) for name in numeric}
    return periods[latest], cells, ranges


def _among(numbers: NDArray[np.int64], ascending: NDArray[np.int64]) -> Mask:
    found: Mask = np.take(ascending, np.searchsorted(ascending, numbers), mode="clip") == numbers
    return found


def _range(values: Array) -> Array:
    return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])


def _course(cells: ColumnValues, periods: Array, seasons: int, ends: Array | None) -> Course:
    cycle = _cycle(cells, periods, seasons)
    if ends is None:
        return Course(cells[-1], cycle=cycle)
    low, high = ends.tolist()
    fastest = np.fmax.reduce(np.abs(np.diff(np.log(cells)) / np.diff(periods))) if low > 0 else np.nan
    indicator = (low, high) == (0, 1) and bool(np.isin(cells[~np.isnan(cells)], (0, 1)).all())
    return Course(float(cells[-1]), low, high, float(fastest), indicator, cycle)


def _cycle(cells: ColumnValues, periods: Array, seasons: int) -> Cycle | None:
    years, places = np.divmod((periods - periods[-1] - 1).astype(np.intp), seasons)
    latest = {place: row for row, place in enumerate(places.tolist())}
    if len(latest) < seasons or len(cells) < seasons + 3 or (cells == cells[0]).all():
        return None
    anchors = np.array([latest[place] for place in range(seasons)])
    back, repeated = years - years[anchors][places], cells[anchors][places]
    if cells.dtype == object:
        repeats = (cells == repeated).all() and None not in cells.tolist()
        return Cycle(tuple(cells[anchors].tolist()), 0.0) if repeats else None
    furthest = back.argmin()  # With gaps, the first row may be the only one of its season.
    step = (cells[furthest] - repeated[furthest]) / back[furthest]
    if not np.allclose(cells, repeated + step * back, rtol=1e-12, atol=0):
        return None
    return Cycle(tuple((cells[anchors] - step * (years[anchors] + 1)).tolist()), float(step))
