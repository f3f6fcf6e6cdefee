"""A panel's differences within its groups, pooled, and where each group ends."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.source import ColumnValues
from ridgelab.inference.basis import Basis
from ridgelab.inference.reading import OPENING_ROWS, lags_of_response
from ridgelab.inference.series import Differences, Mixture, Run, SeriesTest, calendar_columns
from ridgelab.model import Model
from ridgelab.model.formula.factors import grouped
from ridgelab.model.formula.lags import UNLABELLED, group_key
from ridgelab.model.problem.assignment import row_numbers
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows

NO_GROUP, NEW_GROUP = -1, -2
"""For a new row that names no group, and for one that names a group that the data lack."""

_RATIOS = np.exp(np.arange(-8, 10.1, 0.4))
"""Of the variance of the shared shocks to that of a group's own."""

_LEAST_LOG_WEIGHT = -9.0


class Shocks(NamedTuple):
    mixture: Mixture
    shared: Array
    """For each of its fits, the variance of the shared shocks, as a multiple of its s²."""


@dataclass(frozen=True, eq=False)
class SharedShocks:
    """The errors of the differences: each group's own shocks, and shocks that all share in a period.

    Both follow one AR(1) process. The shared ones raise only the variance of the periods' means, so the
    cross-products are kept in two parts, and the mixture runs over the shared part of the variance as over ρ.
    It is saved with a fit.
    """

    within: Array
    """The products of `Differences`, for what is left after taking out each period's mean."""
    between: Array
    """Those for the periods' means."""
    periods: float
    """How many have a difference."""
    groups: float
    """How many groups such a period has, on average."""
    weight: float
    """The mean weight of a difference."""

    @staticmethod
    def of(run: Run, periods: Array, reduction: Array) -> "SharedShocks":
        """`run` has the groups one after another, with gaps between. `periods` are its rows' true ones."""
        steps, present = run.steps()
        steps, roots = steps @ reduction, np.sqrt(2 * present / (1 / run.weights[1:] + 1 / run.weights[:-1]))
        distinct, codes = np.unique(periods[1:], return_inverse=True)
        totals = np.bincount(codes, roots**2)
        used = totals > 0
        sums = np.column_stack([np.bincount(codes, roots * column) for column in steps.T])
        steps -= roots[:, None] * (sums / np.where(used, totals, 1)[:, None])[codes]
        return SharedShocks(
            _products(run.periods[1:][present > 0], steps[present > 0]),
            _products(distinct[used], sums[used] / np.sqrt(totals[used])[:, None]),
            float(used.sum()),
            float(present.sum() / used.sum()),
            float(totals.sum() / present.sum()),
        )

    def mixed(self, df: float, stretches: float) -> Shocks:
        """The fits that have any weight. The shared part of the variance has the arcsine prior."""
        heights = np.array([self._at(ratio, df, stretches)[1].max() for ratio in _RATIOS])
        parts: list[tuple[Array, ...]] = []
        for ratio in _RATIOS[heights > heights.max() + _LEAST_LOG_WEIGHT]:
            fits, logs = self._at(ratio, df, stretches)
            logs -= heights.max()
            shared = np.full(len(logs), ratio / self.weight)
            each = (fits.correlations, np.exp(logs), fits.estimates, fits.variances, fits.inverses, shared)
            parts.append(tuple(values[logs > _LEAST_LOG_WEIGHT] for values in each))
        correlations, weights, estimates, variances, inverses, shared = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return Shocks(Mixture(correlations, weights / weights.sum(), estimates, variances, inverses), shared)

    def _at(self, ratio: float, df: float, stretches: float) -> tuple[Mixture, Array]:
        """The fits at one ratio, and the logarithm of each one's prior times its restricted likelihood."""
        inflation = 1 + self.groups * ratio
        fits = Mixture.of(self.within + self.between / inflation, df, stretches)
        twice = (
            stretches * np.log1p(-(fits.correlations**2))
            - self.periods * np.log(inflation)
            - df * np.log(fits.variances)
            + np.linalg.slogdet(fits.inverses)[1]
        )
        return fits, twice / 2 + np.log(np.sqrt(ratio) / (1 + ratio))


def _products(periods: Array, steps: Array) -> Array:
    """Those of `Differences` for these steps, each of which ends in its period."""
    starts = np.flatnonzero(np.diff(periods, prepend=-np.inf) != 1)
    # Each stretch opens with a row of its own, two periods clear of the one before.
    times = np.arange(len(steps)) + 2.0 * np.searchsorted(starts, np.arange(len(steps)), "right")
    times = np.insert(times, starts, times[starts] - 1)
    levels = np.insert(steps, starts, 0, axis=0).cumsum(axis=0)
    return Differences.of(Run(times, levels, np.ones(len(times)))).products


@dataclass(frozen=True, eq=False)
class LastRows:
    """One for each group."""

    periods: Array
    terms: Array
    responses: Array
    weights: Array
    steps: Array
    """As `SeriesModel.last_step`, but NaN where a gap precedes the row."""


@dataclass(frozen=True, eq=False)
class Panel:
    """What a series model needs besides for a panel. Plain data, which is saved with a fit."""

    names: Mapping[str, int]
    """Each group's position in `last`, by its label, and by its code where the file has value labels."""
    last: LastRows
    spread: float
    """The standard deviation of the groups' last responses, at the same terms and period."""
    shocks: SharedShocks
    withheld: int = 0
    """How many groups there were, if their names and last rows were left out in saving."""

    def __post_init__(self) -> None:
        """A saved one may have been edited."""
        count, size = len(self.last.periods), self.last.steps.shape[-1]
        if (
            any(len(values) != count for values in vars(self.last).values())
            or set(self.names.values()) != set(range(count))
            or {self.shocks.within.shape, self.shocks.between.shape} != {(3, size, size)}
        ):
            raise ValueError

    @property
    def count(self) -> int:
        return self.withheld or len(self.last.periods)

    def without_units(self) -> "Panel":
        nothing = LastRows(*(values[:0] for values in vars(self.last).values()))
        return replace(self, names={}, last=nothing, withheld=self.count)

    @cached_property
    def _loosely(self) -> dict[str, int]:
        return {group_key(name): position for name, position in self.names.items()}

    def positions(self, cells: ColumnValues) -> NDArray[np.intp]:
        """Of the groups that new rows name. A missing label is that of any group whose own was missing."""
        codes, labels = grouped(cells)
        known = [self.names.get(label, self._loosely.get(group_key(label), NEW_GROUP)) for label in labels]
        return np.array([*known, self.names.get(UNLABELLED, NO_GROUP)])[codes]


class Pooled(NamedTuple):
    test: SeriesTest
    last: LastRows
    names: dict[str, int]
    shocks: SharedShocks


def pooled_differences(model: Model) -> RowSum[Pooled | None]:
    """Its value is None if the differences leave no error to estimate, or a column lags the response."""
    places, basis, seasons = model.places, Basis.of(model), model.structure.seasons
    assert places is not None and places.periods is not None and places.groups is not None
    order = np.lexsort((places.periods, places.groups))
    periods, groups, numbers = places.periods[order], places.groups[order], places.numbers[order]
    ends = np.flatnonzero(np.diff(groups, append=-1))
    kept, labels = np.union1d(numbers[ends], numbers[:OPENING_ROWS]), places.group_labels

    def of(piece: Piece) -> list[tuple[Array, Array, Rows]]:
        rows, placed = piece.rows, piece.shared(basis.place)
        own = row_numbers(rows)
        wanted = np.flatnonzero(np.take(kept, np.searchsorted(kept, own), mode="clip") == own)
        return [(np.column_stack([placed.design, placed.residuals]), rows.case_weights_or_ones, rows[wanted])]

    def finish(parts: list[tuple[Array, Array, Rows]]) -> Pooled | None:
        spaced = periods + groups * (np.ptp(periods) + 2 + max(seasons, 4))  # No lag reaches across groups.
        levels, weights, pieces = zip(*parts, strict=True)
        parts.clear()
        rows = Rows.joined(list(pieces))
        opening, last = (
            rows[np.searchsorted(kept, each)] for each in (numbers[:OPENING_ROWS], numbers[ends])
        )
        if not (np.diff(spaced) == 1).any() or lags_of_response(model, opening, spaced[:OPENING_ROWS]):
            return None
        columns = np.column_stack([calendar_columns(periods, seasons), np.concatenate(levels)[order]])
        del levels
        run = Run(spaced, columns, np.concatenate(weights)[order])
        test = SeriesTest.of(Differences.of(run), seasons)
        if not test.has_errors:
            return None
        steps, present = Run(*(values[np.column_stack([ends - 1, ends]).ravel()] for values in run)).steps()
        steps = np.where(present[::2, None] > 0, steps[::2] @ test.reduction, np.nan)
        terms, responses = last.x.astype(np.float64), last.y.astype(np.float64)
        return Pooled(
            test,
            LastRows(periods[ends], terms, responses, run.weights[ends], steps),
            _names(model, [labels[code] for code in groups[ends]]),
            SharedShocks.of(run, periods, test.reduction),
        )

    return RowSum(model, None, of, finish=finish)


def _names(model: Model, labels: list[str]) -> dict[str, int]:
    names = {label: position for position, label in enumerate(labels)}
    columns = model.source.columns if model.source else ()
    coded = next((column.value_labels for column in columns if column.name == model.structure.group), ())
    return {code: names[label] for code, label in coded if label in names} | names
