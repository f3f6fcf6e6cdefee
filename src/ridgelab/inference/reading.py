"""The one further pass over the rows that each test needs."""

import operator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ridgelab.inference.basis import Basis
from ridgelab.inference.clusters import ClusterTest
from ridgelab.inference.differences import Differences, Run, calendar_columns
from ridgelab.inference.sandwich import RobustSums
from ridgelab.inference.series import SeriesTest
from ridgelab.model import Model
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import reciprocal

# A column is the lagged response if they agree, but for units, in the first rows.
_OPENING_ROWS, _FEWEST_PAIRS, _LAGS, _SAME = 64, 4, (1, 2, 3, 4), 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Series:
    test: SeriesTest
    lagged_response: tuple[int, ...]
    """The columns that hold earlier values of the response."""
    latest: Rows
    """The last row in time."""


def robust_sums(model: Model) -> RobustSums:
    basis = Basis.of(model)
    return model.remembered("robust_sums", lambda: model.map_rows(lambda rows: RobustSums.of(basis, rows)))


def placed_rows(model: Model) -> tuple[Array, Array, Array]:
    """Every row in the basis, its residual, and its weight times its count."""
    basis = Basis.of(model)

    def work(rows: Rows) -> list[tuple[Array, Array, Array]]:
        return [(*basis.place(piece)[1:], _weights(piece)) for piece in rows.pieces()]

    designs, residuals, weights = zip(*model.map_rows(work), strict=True)
    design = np.concatenate(designs, out=np.empty((model.rows_used, basis.size), order="F"))
    return design, np.concatenate(residuals), np.concatenate(weights)


def _weights(rows: Rows) -> Array:
    return np.ones(len(rows)) if rows.case_weights is None else rows.case_weights


def cluster_test(model: Model, *, by_period: bool) -> ClusterTest:
    places = model.places
    assert places is not None and places.groups is not None
    groups, periods = places.groups, places.periods if by_period else None
    return model.remembered(
        ("cluster_test", periods is None), lambda: ClusterTest.of(*placed_rows(model), groups, periods)
    )


def two_group_test(model: Model) -> SeriesTest | None:
    """The series test of one group less the other, which takes out whatever they share in a period.

    None if the response is lagged.
    """
    places, seasons = model.places, model.structure.seasons
    assert places is not None and places.groups is not None and places.periods is not None
    rows = model.all_rows()
    (_, design, residuals), weights = Basis.of(model).place(rows), _weights(rows)
    first, second = (np.flatnonzero(places.groups == group) for group in np.unique(places.groups))
    periods, in_first, in_second = np.intersect1d(
        places.periods[first], places.periods[second], return_indices=True
    )
    first, second = first[in_first], second[in_second]
    if _lagged_response(model, rows[first[:_OPENING_ROWS]], periods[:_OPENING_ROWS]):
        return None
    gaps = [design[first] - design[second], residuals[first] - residuals[second]]
    levels = np.column_stack([calendar_columns(periods, seasons), *gaps])
    run = Run(periods, levels, 1 / (1 / weights[first] + 1 / weights[second]))
    return SeriesTest.of(Differences.of(run), seasons)


def series(model: Model) -> Series:
    """The rows as one series. Those with no time are taken in their order."""
    return model.remembered("series", lambda: _series(model))


@dataclass(frozen=True, eq=False)
class _Tally:
    differences: Differences
    opening: Rows
    final: Rows

    def __add__(self, later: "_Tally") -> "_Tally":
        opening = self.opening
        if len(opening) < _OPENING_ROWS:
            opening = Rows.joined([opening, later.opening])[:_OPENING_ROWS]
        return _Tally(self.differences + later.differences, opening, later.final)


def _series(model: Model) -> Series:
    basis, places, seasons = Basis.of(model), model.places, model.structure.seasons
    dated = None if places is None else places.periods

    def periods_of(rows: Rows) -> Array:
        numbers = np.asarray(rows.numbers)
        if places is None or dated is None:
            return numbers.astype(np.float64)
        return dated[np.searchsorted(places.numbers, numbers)]

    def tally(rows: Rows) -> _Tally:
        periods = periods_of(rows)
        levels = np.column_stack([calendar_columns(periods, seasons), *basis.place(rows)[1:]])
        opening, final = np.arange(min(len(rows), _OPENING_ROWS)), np.array([-1])
        return _Tally(Differences.of(Run(periods, levels, _weights(rows))), rows[opening], rows[final])

    def work(rows: Rows) -> _Tally:
        return reduce(operator.add, map(tally, rows.pieces()))

    if dated is None or (np.diff(dated) > 0).all() or (np.diff(dated) < 0).all():
        total = model.map_rows(work)
    else:
        total = work(model.all_rows()[np.argsort(dated)])
    opening, periods = total.opening, periods_of(total.opening)
    latest = total.final if periods[0] < periods[-1] else opening[:1]
    return Series(
        SeriesTest.of(total.differences, seasons), _lagged_response(model, opening, periods), latest
    )


def _lagged_response(model: Model, rows: Rows, periods: Array) -> tuple[int, ...]:
    """The columns that hold the response's earlier values, by the formula or as the user has typed them."""
    found = np.array(model.design.lags_response, dtype=bool)
    for lag in {*_LAGS, model.structure.seasons}:
        _, later, earlier = np.intersect1d(periods - lag, periods, return_indices=True)
        if len(later) >= _FEWEST_PAIRS:
            found |= _same_but_for_units(rows.x[later], rows.y[earlier])
            # Where the response is a change, its earlier level rises by it.
            found |= _same_but_for_units(
                np.subtract(rows.x[later], rows.x[earlier], dtype=float), rows.y[earlier]
            )
    return tuple(np.flatnonzero(found).tolist())


def _same_but_for_units(x: Array, y: Array) -> Mask:
    columns = np.column_stack([x, y])
    columns -= columns.mean(axis=0)
    lengths = np.hypot.reduce(columns)
    columns *= reciprocal(lengths, lengths > 0)
    return columns[:, -1] @ columns[:, :-1] > _SAME
