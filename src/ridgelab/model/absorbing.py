"""The rows within the absorbed effects. One pass sums them by level, and later ones take the effects out."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import add

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.model.cases import Omissions, Weighting
from ridgelab.model.event import noting_responses
from ridgelab.model.feeds import Feed, Merge, T, TableFeed, Work
from ridgelab.model.formula import Design
from ridgelab.model.levels import Levels
from ridgelab.model.problem.within import effects_of, lengths_of, settled
from ridgelab.model.reduction import Reduction, no_rows, reduce_rows
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.effects import AbsorbedEffects
from ridgelab.numerics.level_sums import LevelCounts, LevelSums
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary

MAX_HELD_CELLS = 15_000_000
"""With absorbed effects, rows of up to this many values in all are held. More are read again as needed."""

# A column whose length within is a larger share of its whole length than this is taken at its word.
_BARELY_VARYING = 1e-4

# Doubles show up to 12 decimal digits clearly: a whole number of steps is then whole to within this share.
_FINEST_DECIMAL, _OFF_GRID = 1e-12, 1e-3


@dataclass(frozen=True, eq=False)
class WithinFeed(Feed):
    table: TableFeed
    """It gives the complete rows as they are, with their levels."""
    shared: Sequence[Mask]
    """Which of those levels are used. A row at any other is alone there, and is left out."""
    omitted: Omissions
    held: Sequence[Rows] | None = None
    """The rows, if they are few enough to hold."""
    effects: AbsorbedEffects | None = None
    """Without them the rows are given as they are."""
    restoring: AbsorbedEffects | None = None
    """The effects to put back into the rows that are held."""

    @property
    def levels(self) -> tuple[Levels, ...]:
        return tuple(each.only(kept) for each, kept in zip(self.table.levels, self.shared, strict=True))

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> tuple[T, Omissions]:
        if self.held is not None:
            held = map(self.restoring.restored, self.held) if self.restoring else iter(self.held)
            return work(held), self.omitted
        shared, effects = self.shared, self.effects  # A cluster is sent these, and not the source.

        def on_part(blocks: Iterator[Rows]) -> T:
            used = filter(len, (rows for _, rows in _used(blocks, shared)))
            return work(map(effects.within, used) if effects else used)

        return self.table.reduce_parts(on_part, merge)[0], self.omitted

    def sampled(self, weighting: Weighting) -> "WithinFeed":
        return self._of_table(self.table.sampled(weighting))

    def with_design(self, design: Design) -> "WithinFeed":
        return self._of_table(self.table.with_design(design))

    def _of_table(self, table: TableFeed) -> "WithinFeed":
        """The same rows with other columns or weights, whose effects take a pass."""
        feed = WithinFeed(table, self.shared, self.omitted)
        if self.effects is None:
            return feed
        return feed.within(feed.reduce_parts(partial(_gather, shared=_all(self.levels)), add)[0])

    def within(self, gathered: "_Gathered") -> "WithinFeed":
        raw, complete = gathered.held, gathered.sums is None
        effects = effects_of(gathered.summed())
        held = [effects.within(raw.pop(0)) for _ in range(len(raw))] if complete else None  # To free each.
        return replace(self, effects=effects, held=held)


def reduce_within(table: TableFeed) -> Reduction:
    """The first passes of a model with absorbed effects."""
    gathered, omitted = table.reduce_parts(partial(_gather, shared=_all(table.levels)), add)
    if not (gathered.sums or gathered.held):
        raise no_rows(omitted)
    shared, names = gathered.counts.shared(), [each.name for each in table.levels]
    if not shared[0].any():
        raise FitError(
            "every_row_alone",
            N_(
                "No rows are left: each is the only one at its level of {columns}, so the effects would fit "
                "it exactly. With {option}, name columns whose values recur."
            ),
            columns=names,
            option=Option("absorb"),
        )
    if not all(kept.all() for kept in shared):
        every_row = WithinFeed(table, _all(table.levels), omitted, None if gathered.sums else gathered.held)
        del gathered
        gathered = every_row.reduce_parts(partial(_gather, shared=shared), add)[0]
        omitted.record("alone", gathered.alone, names)
    feed = WithinFeed(table, shared, omitted).within(gathered)
    return replace(reduced(feed, table.design), alone=gathered.alone, responses=frozenset(gathered.responses))


def pooled(feed: Feed, design: Design) -> Reduction:
    """The summary of the same rows as they were before their effects were taken out."""
    assert isinstance(feed, WithinFeed) and feed.effects
    return reduce_rows(replace(feed, effects=None, restoring=feed.effects), design, design.rounding)


def reduced(feed: Feed, design: Design) -> Reduction:
    """The summary of the rows within, which knows what the effects have taken from them."""
    assert isinstance(feed, WithinFeed) and feed.effects
    reduction = reduce_rows(feed, design, design.rounding)
    effects = replace(feed.effects, flat=_rounded_only(feed, lengths_of(reduction.basis)))
    basis, effects = settled(reduction.basis, effects, design.rounding)
    for rows in feed.held or ():
        rows.x[:, effects.flat[:-1]] = effects.means[:-1][effects.flat[:-1]]
    held = None if isinstance(basis, Summary) else basis.rows
    return Reduction(replace(feed, effects=effects), basis, feed.omitted, held=held, effects=effects)


def _rounded_only(feed: WithinFeed, lengths: Array) -> Mask:
    """The columns of which the effects leave no more than half a unit of their last decimal place.

    An age that is the year less the date of birth, rounded, is such a one. Few are in doubt, and take a pass.
    """
    assert feed.effects is not None
    effects = feed.effects.bare()
    spreads = lengths / np.sqrt(effects.weights[0].sum())
    units = 10 ** np.ceil(np.log10(np.maximum(2 * spreads, _FINEST_DECIMAL)))
    doubtful: Mask = (spreads > _FINEST_DECIMAL) & (lengths < _BARELY_VARYING * effects.lengths) & (units < 1)
    if not doubtful.any():
        return doubtful

    def on_the_grid(blocks: Iterator[Rows]) -> Mask:
        found = doubtful.copy()
        for rows in map(effects.restored, blocks):
            steps = np.column_stack([rows.x, rows.y])[:, doubtful] / units[doubtful]
            whole = (np.abs(steps - steps.round()) < _OFF_GRID) & (np.abs(steps) < 1 / _FINEST_DECIMAL)
            found[doubtful] &= whole.all(axis=0)
        return found

    return feed.reduce_parts(on_the_grid, lambda first, second: first & second)[0]


@dataclass(eq=False)
class _Gathered:
    """Each row is either in `sums` or `held`. Rows are held, and not summed, until they are too many."""

    sizes: Sequence[int]
    counts: LevelCounts
    alone: NDArray[np.int64]
    """The numbers of the rows that are left out for being alone at a level."""
    held: list[Rows]
    sums: LevelSums | None = None
    responses: set[float] = field(default_factory=set)

    def summed(self) -> LevelSums:
        for rows in self.held:
            self.sums = self.sums.add(rows) if self.sums else LevelSums(rows, self.sizes)
        self.held = []
        assert self.sums is not None
        return self.sums

    def hold(self, blocks: Sequence[Rows]) -> None:
        self.held += blocks
        cells = sum(len(rows) * (rows.x.shape[1] + len(self.sizes) + 2) for rows in self.held)
        if self.sums or cells > MAX_HELD_CELLS:
            self.summed()

    def __add__(self, other: "_Gathered") -> "_Gathered":
        alone = np.append(self.alone, other.alone)
        sums = self.sums + other.sums if self.sums and other.sums else copy.deepcopy(self.sums or other.sums)
        total = replace(self, counts=self.counts + other.counts, alone=alone, held=[], sums=sums)
        total.responses = self.responses | other.responses
        total.hold([*self.held, *other.held])
        return total


def _gather(blocks: Iterator[Rows], shared: Sequence[Mask]) -> _Gathered:
    sizes = [int(kept.sum()) for kept in shared]
    found = _Gathered(sizes, LevelCounts(sizes), np.zeros(0, np.int64), [])
    for block, rows in _used(noting_responses(blocks, found.responses), shared):
        if len(rows) < len(block):
            found.alone = np.append(found.alone, np.setdiff1d(block.numbers, rows.numbers))
        if len(rows):
            found.counts.add(rows)
            found.hold([rows])
    return found


def _all(levels: Sequence[Levels]) -> list[Mask]:
    return [np.ones(len(each), bool) for each in levels]


def _used(blocks: Iterator[Rows], shared: Sequence[Mask]) -> Iterator[tuple[Rows, Rows]]:
    """Each block, with its rows at the `shared` levels, which are numbered afresh."""
    renumbered = [np.where(kept, kept.cumsum() - 1, -1) for kept in shared]
    all_shared = all(map(np.all, shared))
    for rows in blocks:
        assert rows.levels is not None
        if all_shared:
            yield rows, rows
            continue
        levels = np.array([new[codes] for new, codes in zip(renumbered, rows.levels.T, strict=True)])
        used, every_row = levels.min(axis=0) >= 0, replace(rows, levels=levels.T)
        yield rows, every_row if used.all() else every_row[used]
