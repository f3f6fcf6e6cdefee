"""The time that `lag` and `diff` follow."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common.errors import DataError, FormulaError, Option
from ridgelab.common.i18n import N_
from ridgelab.data import Source, Wanted
from ridgelab.findings.model import UnlabelledUnit
from ridgelab.model.formula.factors import grouped
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.lags import UNLABELLED, Clock, PanelRows, Past, all_cells
from ridgelab.model.formula.lowering import Lag
from ridgelab.model.formula.periods import counted_within, timing_of
from ridgelab.model.keys import KeyRows, Keys, keys_of
from ridgelab.model.placing import place
from ridgelab.model.where import unfiltered


@dataclass(frozen=True)
class Timeline:
    """A table, and what the user has said about its rows."""

    source: Source
    time: object
    group: object
    weights: Collection[str]

    def keys(self, source: Source, response: Collection[str], inputs: Wanted) -> Keys:
        return keys_of(source, self.time, self.group, taken={*response, *self.weights}, inputs=inputs)

    def past(self, lags: Sequence[Lag], response: Collection[str], inputs: Wanted) -> Past:
        """As in Stata, a lag may come from a row that a condition leaves out, if all the rows have a time."""
        if (whole := unfiltered(self.source)) is not self.source:
            with suppress(DataError):
                if (past := self._past(whole, lags, response, inputs)) and past.clock.calendar:
                    return past
        if past := self._past(self.source, lags, response, inputs):
            return past
        raise FormulaError(
            "needs_time",
            N_(
                "lag() and diff() need to know the time of each row. Name its column with {option}, or give "
                "{rows} if the rows are in order of time. For a panel, add {group}."
            ),
            option=Option("time"),
            rows=Option("time", "rows"),
            group=Option("group"),
        )

    def _past(
        self, source: Source, lags: Sequence[Lag], response: Collection[str], inputs: Wanted
    ) -> Past | None:
        if not (keys := replace(self.keys(source, response, inputs), groups=(), lagged=True).as_text()):
            return None
        lagged = {lag.column for lag in lags}
        numbers, cells = all_cells(source, {**keys.wanted, **{n: inputs[n] for n in (*lagged, *response)}})
        observed = ~np.any([is_missing(cells[name]) for name in response], axis=0)
        placing = place(keys, KeyRows(numbers, observed, cells)) if observed.any() else None
        if placing is None or not (structure := placing.structure).in_time:
            return None
        if source is not self.source:
            observed &= np.isin(numbers, all_cells(self.source, {})[0])
        group = next((c for c in keys.units if keys.group_stated or c.name == structure.group), None)
        if group and any(isinstance(found, UnlabelledUnit) for found in placing.findings):
            labels = cells[group.name]
            cells = {**cells, group.name: np.where(is_missing(labels), UNLABELLED, labels)}
        groups, names = grouped(cells[group.name]) if group else (np.zeros(len(numbers), np.intp), ("",))
        calendar, periods = structure.calendar, counted_within(groups)
        if calendar:  # Rows with no response count too: a yearly x has yearly lags beside a census.
            timing = timing_of(calendar.columns, cells, calendar.coding, groups=groups if group else None)
            calendar, periods = timing.calendar, timing.periods
        clock = Clock(calendar, group.name, group.value_labels) if group else Clock(calendar)
        rows = PanelRows(periods, groups, names, {name: cells[name] for name in sorted(lagged)})
        return Past.of(clock, numbers, rows, observed, lags)
