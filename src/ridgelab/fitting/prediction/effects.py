"""The absorbed effects of new rows.

A level that the data have gets its own effect, a later period that of the last period before it, and any
other level the average effect, which is 0. The last two are in doubt by as much as the effects have varied.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ridgelab.data import Block, Kind, Wanted
from ridgelab.data.cells import level_key
from ridgelab.model import Model
from ridgelab.model.formula.functions import is_missing
from ridgelab.model.formula.lags import UNLABELLED
from ridgelab.model.formula.periods import Calendar, Cells
from ridgelab.model.levels import UNKNOWN, Levels, cells_of, levels_of
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.rows import Codes

if TYPE_CHECKING:
    from ridgelab.numerics.dummies import Dummies

MAX_SAVED_LINKS = 1_000_000
"""Past this many combinations of absorbed levels, a prediction's error takes the panel as balanced."""

# Linked levels have null effects that cancel but for rounding. They are of size 1 where they do not.
_UNLINKED = 1e-6


@dataclass(frozen=True, eq=False)
class FactorEffects:
    """Plain data, which is saved with a fit. Each array has an entry for each level."""

    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    cells: tuple[tuple[object, ...], ...]
    """For each column, the number or the text of each level."""
    calendar: Calendar | None
    value_labels: tuple[tuple[tuple[str, str], ...], ...]
    values: Array
    """The effect on each term and then on the response, by levels."""
    weights: Array
    null: Array
    """Effects that sum to 0 in every row of the data. Where they do not, the levels are not linked."""

    @cached_property
    def levels(self) -> Levels:
        given = zip(self.columns, self.kinds, self.cells, strict=True)
        cells = {name: np.array(own, dtype=object if kind == "text" else float) for name, kind, own in given}
        found = levels_of(self.columns, dict(zip(self.columns, self.kinds, strict=True)), cells)
        return replace(found, calendar=self.calendar, value_labels=self.value_labels)

    def cells_in(self, block: Block) -> Cells:
        """A blank label is that of the unit whose own was blank, if the data had one."""
        found = {name: block.values[name] for name in self.columns}
        for name, own in zip(self.columns, self.cells, strict=True):
            if level_key(UNLABELLED) in own:
                found[name] = np.where(is_missing(found[name]), UNLABELLED, found[name])
        return found

    def margins(self, slopes: Array, new: Mask, ahead: Array, level: float) -> Array:
        """How far the true effect may be from the one used: of a `new` level, or so many periods `ahead`.

        A new level is one more draw from the levels. In time the effects are a random walk with a drift.
        """
        effects, margins = np.append(-slopes, 1) @ self.values, np.zeros(len(new))
        count, later = len(effects), ahead > 0
        if new.any() and count > 1:
            margins[new] = t_critical(level, count - 1) * effects.std(ddof=1) * np.sqrt(1 + 1 / count)
        if later.any():
            earlier, gaps = self.levels.steps
            steps = ((effects - effects[earlier]) / gaps)[earlier != UNKNOWN]
            drift, variance = (steps.mean(), np.square(steps).mean()) if len(steps) else (np.nan, np.nan)
            spreads = np.sqrt(ahead[later] * variance + (ahead[later] ** 2 - ahead[later]) * drift**2)
            margins[later] = t_critical(level, max(len(steps), 1)) * spreads
        return margins


class RowEffects(NamedTuple):
    """Of some new rows."""

    x: Array
    """The terms within the effects."""
    response: Array
    """The effects on the response. NaN where a row lacks a level."""
    codes: Codes
    """Rows by factors: the level whose effect is used, or `UNKNOWN`."""
    ahead: Array
    """Rows by factors: how many periods that level lies before the row's own, or else 0."""

    @property
    def new(self) -> Mask:
        return np.asarray((self.codes == UNKNOWN).any(axis=1))

    @property
    def later(self) -> Mask:
        return np.asarray((self.ahead > 0).any(axis=1))


@dataclass(frozen=True, eq=False)
class KnownEffects:
    """Plain data, which is saved with a fit if its rows are."""

    factors: tuple[FactorEffects, ...]
    links: tuple[Array, ...] | None
    """For each pair of factors, three rows: the levels of each, and the weight of the rows there."""

    def __post_init__(self) -> None:
        """A saved one may have been edited."""
        for each in self.factors:
            sizes = {len(each.levels), each.values.shape[-1], len(each.weights), len(each.null)}
            if len(sizes) > 1 or not np.isfinite(each.values).all() or not (each.weights > 0).all():
                raise ValueError

    @staticmethod
    def of(model: Model) -> "KnownEffects":
        effects = model.effects
        assert effects is not None and effects.dummies is not None
        dummies = effects.dummies
        factors = (
            FactorEffects(
                each.columns,
                each.kinds,
                tuple(tuple(cells.tolist()) for cells in cells_of(each).values()),
                each.calendar,
                each.value_labels,
                *arrays,
            )
            for each, *arrays in zip(model.levels, effects.values, effects.weights, dummies.null, strict=True)
        )
        if not dummies.is_direct or sum(table.nnz for table in dummies.tables.values()) > MAX_SAVED_LINKS:
            return KnownEffects(tuple(factors), None)
        tables = (table.tocoo() for table in dummies.tables.values())
        return KnownEffects(tuple(factors), tuple(np.array([t.row, t.col, t.data]) for t in tables))

    @property
    def wanted(self) -> Wanted:
        """Text suits any level but a date, and lets a new one be named freely."""
        kinds = (pair for each in self.factors for pair in zip(each.columns, each.kinds, strict=True))
        return {name: "date" if kind == "date" else "text" for name, kind in kinds}

    def of_rows(self, x: Array, block: Block) -> RowEffects:
        moved, shape = np.column_stack([x, np.zeros(len(x))]), (len(x), len(self.factors))
        codes, ahead = np.empty(shape, np.intp), np.zeros(shape)
        lacking = np.zeros(len(x), bool)
        for index, each in enumerate(self.factors):
            cells = each.cells_in(block)
            own = each.levels.codes(cells)
            lacking |= np.any([is_missing(column) for column in cells.values()], axis=0)
            if each.calendar and (unknown := own == UNKNOWN).any():
                earlier, gaps = each.levels.latest({name: cells[name][unknown] for name in cells})
                own[unknown], ahead[unknown, index] = earlier, np.nan_to_num(gaps)
            moved -= each.values[:, own].T * (own != UNKNOWN)[:, None]
            codes[:, index] = own
        return RowEffects(moved[:, :-1], np.where(lacking, np.nan, -moved[:, -1]), codes, ahead)

    def unlinked(self, rows: RowEffects) -> Mask:
        """The rows whose levels the data have, but never link, so that their effects cannot be added."""
        gaps = np.sum([each.null[own] for each, own in zip(self.factors, rows.codes.T, strict=True)], axis=0)
        return np.asarray((np.abs(gaps) > _UNLINKED) & ~rows.new)

    def leverages(self, rows: RowEffects) -> Array:
        """Of the effects that are used, less the constant's."""
        constant = 1 / self.factors[0].weights.sum()
        own = zip(self.factors, rows.codes.T, strict=True)
        found: Array = np.sum(
            [(1 / each.weights[at] - constant) * (at != UNKNOWN) for each, at in own], axis=0
        )
        if self._dummies and (exact := self._dummies.leverages(rows.codes[~rows.new])) is not None:
            found[~rows.new] = exact - constant
        return found

    def margins(self, rows: RowEffects, slopes: Array, level: float) -> Array:
        """What the intervals must allow for effects that are not the rows' own."""
        own = zip(self.factors, rows.codes.T, rows.ahead.T, strict=True)
        margins = [each.margins(slopes, codes == UNKNOWN, ahead, level) for each, codes, ahead in own]
        return np.asarray(np.linalg.norm(margins, axis=0))

    @cached_property
    def _dummies(self) -> "Dummies | None":
        from ridgelab.numerics.dummies import Dummies, table_of

        if self.links is None:
            return None
        weights = [each.weights for each in self.factors]
        pairs = zip(combinations(range(len(weights)), 2), self.links, strict=True)
        tables = {
            (f, g): table_of(down, across, own, (len(weights[f]), len(weights[g])))
            for (f, g), (down, across, own) in pairs
        }
        return Dummies(weights, tables)
