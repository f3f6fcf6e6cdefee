"""The values that `lag` and `diff` take from earlier periods, in the data and in new rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import NUMBER, level_key
from ridgelab.data.source import Block, ColumnValues, Source, Wanted
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.factors import MISSING, grouped
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.lowering import Lag
from ridgelab.model.formula.periods import Calendar, Cells, counted_within
from ridgelab.model.formula.tree import number_text
from ridgelab.numerics.dd import Array, Mask

UNLABELLED = "NA"
"""The name of a unit whose label reads as missing, as Namibia's code does."""


@dataclass(frozen=True)
class Clock:
    """How to place a row. With no calendar, the rows of a group are consecutive periods."""

    calendar: Calendar | None
    group: str | None = None
    group_labels: tuple[tuple[str, str], ...] = ()
    """Codes of groups and their value labels. New rows may hold either."""


class PanelRows(NamedTuple):
    """Some columns of rows, with each row's period or NaN, and its group's position among `names`."""

    periods: Array
    groups: NDArray[np.intp]
    names: Sequence[str]
    cells: Cells

    @property
    def places(self) -> NDArray[np.complex128]:
        """Complex numbers sort by group and then by period."""
        return np.where(self.groups == MISSING, np.nan, self.groups + 1j * self.periods)

    def taken(self, rows: Mask | NDArray[np.intp]) -> "PanelRows":
        cells = {name: values[rows] for name, values in self.cells.items()}
        return PanelRows(self.periods[rows], self.groups[rows], self.names, cells)


@dataclass(frozen=True, eq=False)
class Past:
    clock: Clock
    last: PanelRows
    """The last observed periods of each group, which new rows may follow. They are saved with a fit."""
    numbers: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    lagged: Cells = field(default_factory=dict)
    """By `Lag.key`, the values for the rows with these `numbers`, in the table that is being read."""

    @staticmethod
    def of(
        clock: Clock, numbers: NDArray[np.int64], rows: PanelRows, observed: Mask, lags: Sequence[Lag]
    ) -> "Past":
        """`observed` marks the rows with a response, among those that the model was asked to use."""
        placed = ~np.isnan(rows.places)
        ends = np.full(len(rows.names), -np.inf)
        np.maximum.at(ends, rows.groups[observed & placed], rows.periods[observed & placed])
        behind = ends[rows.groups] - rows.periods
        last = rows.taken(placed & (behind >= 0) & (behind < max(lag.periods for lag in lags)))
        return Past(clock, last, numbers, _lagged(rows, numbers, lags))

    def of_rows(self, numbers: NDArray[np.int64], lag: Lag) -> ColumnValues:
        """A row that was not looked at, as a condition leaves it out, has no earlier value."""
        places = np.minimum(np.searchsorted(self.numbers, numbers), len(self.numbers) - 1)
        found = self.lagged[lag.key][places]
        return np.where(self.numbers[places] == numbers, found, _blank(found, 1))

    def continued(self, source: Source, lags: Sequence[Lag], kinds: Wanted) -> "Past":
        """For new rows, whose lags come from each other, or else from the last observed rows."""
        calendar, columns = self.clock.calendar, Columns(source)
        group = self.clock.group
        if group and not columns.matches(group) and len(set(self.last.groups.tolist())) == 1:
            group = None
        keys = [*(calendar.columns if calendar else ()), *([group] if group else ())]
        if lacking := [name for name in keys if not columns.matches(name)]:
            template = N_(
                "The fit has lags, so the new rows need these columns to find their place: {missing}."
            )
            raise columns.doubting_encoding(DataError("missing_columns", template, missing=lacking))
        given = {lag.column: kinds[lag.column] for lag in lags if columns.matches(lag.column)}
        wanted: Wanted = {**dict.fromkeys(keys, "text"), **given}
        spelled = {name: columns.find(name).name for name in wanted}
        numbers, read = all_cells(source, {spelled[name]: kind for name, kind in wanted.items()})
        cells = {name: read[spelled[name]] for name in wanted}
        names: Sequence[str]
        if group:
            groups, names = self._among_known(*grouped(cells[group]))
        else:
            groups, names = np.full(len(numbers), self.last.groups.max(initial=0)), self.last.names
        if calendar:
            periods = calendar.periods_of(cells)
        else:
            ends = np.zeros(len(names) + 1)
            np.maximum.at(ends, self.last.groups, self.last.periods)
            periods = ends[groups] + counted_within(groups)
        own = {name: cells.get(name, _blank(kept, len(numbers))) for name, kept in self.last.cells.items()}
        rows = PanelRows(periods, groups, names, own)
        lagged = _lagged(rows, numbers, lags)
        for lag in lags:
            remembered = _looked_up(self.last, lag, rows, numbers)
            lagged[lag.key] = np.where(is_missing(lagged[lag.key]), remembered, lagged[lag.key])
        return replace(self, numbers=numbers, lagged=lagged)

    def _among_known(
        self, codes: NDArray[np.intp], names: Sequence[str]
    ) -> tuple[NDArray[np.intp], list[str]]:
        """The new rows' groups, numbered as the remembered ones are, and after them if they are new."""
        known = {group_key(name): code for code, name in enumerate(self.last.names)}
        for value, label in self.clock.group_labels:
            if group_key(value) in known:
                known.setdefault(group_key(label), known[group_key(value)])
        start = len(self.last.names)
        places = [known.get(group_key(name), start + code) for code, name in enumerate(names)]
        places.append(known.get(group_key(UNLABELLED), MISSING))
        return np.array(places)[codes], [*self.last.names, *names]


def group_key(name: str) -> str:
    return number_text(float(name)) if NUMBER.fullmatch(name) and len(name) < 16 else level_key(name)


def _blank(like: ColumnValues, size: int) -> ColumnValues:
    return np.full(size, None if like.dtype == object else np.nan, dtype=like.dtype)


def _lagged(rows: PanelRows, numbers: NDArray[np.int64], lags: Iterable[Lag]) -> dict[str, ColumnValues]:
    return {lag.key: _looked_up(rows, lag, rows, numbers) for lag in lags}


def _looked_up(table: PanelRows, lag: Lag, rows: PanelRows, numbers: NDArray[np.int64]) -> ColumnValues:
    """For each of `rows`, the value that `table` has in the same group so many periods before."""
    values, places = table.cells[lag.column], table.places
    order = np.flatnonzero(~np.isnan(places) & ~is_missing(values))
    order = order[np.argsort(places[order], kind="stable")]
    values, places, sought = values[order], places[order], rows.places - 1j * lag.periods
    first, end = (np.searchsorted(places, sought, side) for side in ("left", "right"))
    hit = np.flatnonzero(end > first)
    changes = np.append(0, np.cumsum(values[1:] != values[:-1]))
    if len(unclear := hit[changes[end[hit] - 1] != changes[first[hit]]]):
        raise DataError(
            "lag_ambiguous",
            N_(
                "Row {row} needs '{column}' from an earlier period, for which several rows give different "
                "values. Keep one row for each period."
            ),
            row=int(numbers[unclear[0]]),
            column=lag.column,
        )
    found = _blank(values, len(sought))
    found[hit] = values[first[hit]]
    return found


def all_cells(source: Source, wanted: Wanted) -> tuple[NDArray[np.int64], Cells]:
    """The number of every row, and these columns whole."""
    wanted = wanted or {source.columns[0].name: "text"}

    def on_part(blocks: Iterator[Block]) -> list[list[ColumnValues]]:
        return [[block.numbers, *(block.values[name].copy() for name in wanted)] for block in blocks]

    empty = [np.empty(0, np.int64), *(np.empty(0, object if k == "text" else float) for k in wanted.values())]
    parts = source.reduce_parts(wanted, on_part, list.__add__)
    numbers, *columns = (np.concatenate(pieces) for pieces in zip(empty, *parts, strict=True))
    return numbers, dict(zip(wanted, columns, strict=True))
