"""The one further pass over the rows that each test needs."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.inference.basis import Basis
from ridgelab.inference.clustering import Clusters, clusters_of, levels_of
from ridgelab.inference.clusters import ClusterTest
from ridgelab.inference.held import held_together, stacked
from ridgelab.inference.sandwich import RobustSums
from ridgelab.inference.series import Differences, Run, SeriesTest, calendar_columns
from ridgelab.inference.unnamed_groups import sharing_sum
from ridgelab.model import Grouping, Model
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array, Mask, Reals
from ridgelab.numerics.distinct import agreed, label_of_each
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.summary import reciprocal

OPENING_ROWS = 64
"""A column is the lagged response if they agree, but for units, in so many rows at the start."""

_LAGS, _FEWEST_PAIRS = (1, 2, 3, 4), 4
"""The lags that are tried besides a year's, and how many pairs of rows it takes to tell."""

_SAME = 1 - 1e-9
"""The least correlation of two columns that agree but for units."""


@dataclass(frozen=True, eq=False)
class Series:
    test: SeriesTest
    lagged_response: tuple[int, ...]
    """The columns that hold earlier values of the response."""
    latest: Rows
    """The last row in time."""


def sums_for_tests(model: Model) -> list[RowSum[object]]:
    """What the verdicts will need of the rows, as far as that is known beforehand and can share a pass."""
    if not model.has_least_squares or model.family != GAUSSIAN:
        return []
    if model.structure.kind != "series" and clusters_of(model):
        layout = [layout_sum(model)] if model.structure.kind == "panel" else []
        return [*layout, *([] if has_two_units(model) else [cluster_sum(model, by_period=True)])]
    if model.structure.kind == "independent":
        return [robust_sum(model), *([sharing_sum(model)] if model.groupings else [])]
    lagged: list[RowSum[object]] = [robust_sum(model)] if any(model.design.lags_response) else []
    return [_series_sum(model), *lagged] if _is_sorted(model) else lagged


def group_count(model: Model) -> int:
    places = model.places
    return 1 if places is None or places.groups is None else int(np.count_nonzero(np.bincount(places.groups)))


def has_two_units(model: Model) -> bool:
    """Whether the clusters are a panel's units, and are only two."""
    clusters, structure = clusters_of(model), model.structure
    by_unit = clusters is not None and clusters.column == structure.group
    return structure.kind == "panel" and by_unit and group_count(model) == 2


def robust_sum(model: Model) -> RowSum[RobustSums]:
    return RowSum(model, RobustSums, partial(RobustSums.of, Basis.of(model)))


class Placed(NamedTuple):
    """Every row in the basis."""

    design: Array
    residuals: Array
    weights: Array
    """Times the counts."""
    groups: Codes | None
    levels: list[Codes]
    """Of each absorbed factor."""

    def test(self, groups: Codes, periods: Array | None = None) -> ClusterTest:
        """It overwrites `design`."""
        return ClusterTest.of(self.design, self.residuals, self.weights, groups, periods, self.levels)


def placed_sum(model: Model, clusters: Clusters | None = None) -> RowSum[Placed]:
    basis = Basis.of(model)

    def of(piece: Piece) -> list[Array]:
        rows, placed = piece.rows, piece.shared(basis.place)
        codes = [piece.shared(clusters.codes_of)] if clusters else []
        codes += levels_of(rows)
        return [np.vstack([placed.design.T, placed.residuals, rows.case_weights_or_ones, *codes]).T]

    def joined(parts: list[Array]) -> Placed:
        columns = stacked(parts)
        parts.clear()  # Or they would be held until every sum of the pass is finished.
        residuals, weights, *rest = columns.T[basis.size :]
        codes = [each.astype(np.intp) for each in rest]
        return Placed(columns[:, : basis.size], residuals, weights, codes.pop(0) if clusters else None, codes)

    return RowSum(model, None, of, held_together, joined)


def cluster_tests(model: Model, columns: Sequence[Grouping]) -> list[ClusterTest]:
    """Of independent rows, had they been grouped by each of these columns."""
    placed = placed_sum(model).value()
    return [
        (placed if each is columns[-1] else placed._replace(design=stacked([placed.design]))).test(each.codes)
        for each in columns
    ]


def cluster_sum(model: Model, *, by_period: bool) -> RowSum[ClusterTest]:
    """With `by_period`, a pooled panel is tested with an effect for each period. Without those, the trends
    and shocks that its units share would pass for effects. Absorbed effects are tested as they are."""
    periods = model.places.periods if by_period and model.places and not model.absorbed else None
    placed = placed_sum(model, clusters_of(model))

    def finish(parts: list[Array]) -> ClusterTest:
        rows = placed.finish(parts)
        assert rows.groups is not None
        return rows.test(rows.groups, periods)

    return RowSum(model, (ClusterTest, periods is None), placed.of, placed.merge, finish)


class Layout(NamedTuple):
    """How a panel's model stands to its units and its periods."""

    lagged_response: tuple[int, ...]
    """The columns that hold earlier values of the response."""
    unit_effects: bool
    period_effects: bool
    """Whether those effects, or finer ones, are absorbed or are in the formula."""
    nested: bool
    """Whether each unit lies within one cluster."""


class Opening(NamedTuple):
    """The earliest rows of a panel's first units, which are enough to tell a lagged response by."""

    numbers: NDArray[np.int64]
    periods: Array
    """Spaced so that no lag reaches from one unit to the next."""

    @staticmethod
    def of(model: Model) -> "Opening":
        places = model.places
        assert places is not None and places.groups is not None and places.periods is not None
        units, times = places.groups, places.periods
        first = np.flatnonzero(units <= np.flatnonzero(np.bincount(units))[:OPENING_ROWS][-1])
        first = np.sort(first[np.lexsort((times[first], units[first]))[:OPENING_ROWS]])
        span = np.ptp(times[first]) + 2 + max(model.structure.seasons, *_LAGS)
        return Opening(places.numbers[first], times[first] + units[first] * span)

    def among(self, rows: Rows) -> list[Rows]:
        return [rows[np.flatnonzero(np.isin(row_numbers(rows), self.numbers))]]

    def lagged_response(self, model: Model, parts: list[Rows]) -> tuple[int, ...]:
        rows = Rows.joined(parts)
        return lags_of_response(model, model.effects.restored(rows) if model.effects else rows, self.periods)


def layout_sum(model: Model) -> RowSum[Layout]:
    places, effects, clusters = model.places, model.effects, clusters_of(model)
    assert clusters and places is not None and places.groups is not None and places.periods is not None
    units, times, structure = places.groups, places.periods, model.structure
    opening = Opening.of(model)
    count, sizes, every_number = int(units.max()) + 1, effects.sizes if effects else (), places.numbers

    def of(piece: Piece) -> tuple[list[Rows], list[Array | None]]:
        """The opening rows. Then each unit's cluster, and each absorbed level's unit and its period."""
        rows = piece.rows
        at = np.searchsorted(every_number, row_numbers(rows))
        found = [label_of_each(units[at], piece.shared(clusters.codes_of), count)]
        for codes, size in zip(levels_of(rows), sizes, strict=True):
            found += [label_of_each(codes, labels[at], size) for labels in (units, times)]
        return opening.among(rows), found

    def finish(parts: tuple[list[Rows], list[Array | None]]) -> Layout:
        nested = [each is not None for each in parts[1]]

        def are_typed(labels: Codes | Array, columns: set[str | None]) -> bool:
            typed = sum(set(names) <= columns for names in model.design.variables)
            return typed > 0 and typed >= len(np.unique(labels)) - 1

        return Layout(
            opening.lagged_response(model, parts[0]),
            any(nested[1::2]) or are_typed(units, {structure.group}),
            any(nested[2::2]) or are_typed(times, {*structure.wanted}),
            nested[0],
        )

    return RowSum(model, Layout, of, lambda a, b: (a[0] + b[0], agreed(a[1], b[1])), finish)


def variables_of_time(model: Model) -> frozenset[str]:
    """In a panel with absorbed effects, those whose own terms are the same for all units in each period."""
    places, effects = model.places, model.effects
    assert effects is not None and places is not None and places.periods is not None
    numbers, (times, codes) = places.numbers, np.unique(places.periods, return_inverse=True)

    def sums(rows: Rows) -> Array:
        at, weights = codes[np.searchsorted(numbers, row_numbers(rows))], rows.case_weights_or_ones
        columns = (effects.restored(rows).x - effects.means[:-1]).T * weights
        return np.array([np.bincount(at, column, len(times)) for column in (*columns, weights)])

    totals = model.map_rows(sums)
    explained = np.sqrt(totals[:-1] ** 2 @ reciprocal(totals[-1])) > _SAME * effects.lengths[:-1]
    own = [
        (names[0], is_so)
        for names, is_so in zip(model.design.variables, explained, strict=True)
        if not names[1:]
    ]
    return frozenset(name for name, _ in own) - {name for name, is_so in own if not is_so}


def two_group_test(model: Model) -> SeriesTest:
    """The series test of one group less the other, which takes out whatever they share in a period."""
    places, seasons = model.places, model.structure.seasons
    assert places is not None and places.groups is not None and places.periods is not None
    rows = model.all_rows()
    placed, weights = Basis.of(model).place(rows), rows.case_weights_or_ones
    first, second = (np.flatnonzero(places.groups == group) for group in np.unique(places.groups))
    periods, in_first, in_second = np.intersect1d(
        places.periods[first], places.periods[second], return_indices=True
    )
    first, second = first[in_first], second[in_second]
    gaps = [part[first] - part[second] for part in (placed.design, placed.residuals)]
    levels = np.column_stack([calendar_columns(periods, seasons), *gaps])
    run = Run(periods, levels, 1 / (1 / weights[first] + 1 / weights[second]))
    return SeriesTest.of(Differences.of(run), seasons)


def series(model: Model) -> Series:
    """The rows as one series. Those with no time are taken in their order."""
    return model.remembered(Series, lambda: _series(model))


def _series(model: Model) -> Series:
    tally = _series_sum(model)
    if _is_sorted(model):
        return tally.value()
    assert model.places is not None and model.places.periods is not None
    rows = model.all_rows()[np.argsort(model.places.periods)]
    return tally.finish(reduce(operator.add, (tally.of(Piece(piece)) for piece in rows.pieces())))


def _is_sorted(model: Model) -> bool:
    if model.places is None or (periods := model.places.periods) is None:
        return True
    return bool((periods[1:] > periods[:-1]).all() or (periods[1:] < periods[:-1]).all())


@dataclass(frozen=True, eq=False)
class _Tally:
    differences: Differences
    opening: Rows
    final: Rows

    def __add__(self, later: "_Tally") -> "_Tally":
        opening = self.opening
        if len(opening) < OPENING_ROWS:
            opening = Rows.joined([opening, later.opening])[:OPENING_ROWS]
        return _Tally(self.differences + later.differences, opening, later.final)


def _series_sum(model: Model) -> RowSum[Series]:
    basis, places, seasons = Basis.of(model), model.places, model.structure.seasons
    dated = None if places is None else places.periods

    def periods_of(rows: Rows) -> Array:
        numbers = row_numbers(rows)
        if places is None or dated is None:
            return numbers.astype(np.float64)
        return dated[np.searchsorted(places.numbers, numbers)]

    def tally(piece: Piece) -> _Tally:
        rows, placed = piece.rows, piece.shared(basis.place)
        periods = periods_of(rows)
        levels = np.vstack([calendar_columns(periods, seasons).T, placed.design.T, placed.residuals]).T
        opening, final = np.arange(min(len(rows), OPENING_ROWS)), np.array([-1])
        return _Tally(
            Differences.of(Run(periods, levels, rows.case_weights_or_ones)), rows[opening], rows[final]
        )

    def finish(total: _Tally) -> Series:
        opening, periods = total.opening, periods_of(total.opening)
        latest = total.final if periods[0] < periods[-1] else opening[:1]
        test = SeriesTest.of(total.differences, seasons)
        return Series(test, lags_of_response(model, opening, periods), latest)

    return RowSum(model, Series, tally, finish=finish)


def lags_of_response(model: Model, rows: Rows, periods: Array) -> tuple[int, ...]:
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


def _same_but_for_units(x: Reals, y: Array) -> Mask:
    columns: Array = np.column_stack([x, y])
    columns -= columns.mean(axis=0)
    lengths = np.hypot.reduce(columns)
    columns *= reciprocal(lengths)
    return columns[:, -1] @ columns[:, :-1] > _SAME
