"""The rows within the absorbed effects. One pass sums them by level, and later ones take the effects out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.model.cases import Omissions, Weighting
from ridgelab.model.event import noting_responses
from ridgelab.model.feeds import Feed, Merge, T, TableFeed, Work
from ridgelab.model.formula import Design
from ridgelab.model.levels import Levels
from ridgelab.model.problem.within import effects_of, settled
from ridgelab.model.reduction import Reduction, no_rows, reduce_rows
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.effects import Effects
from ridgelab.numerics.level_sums import LevelSums, level_counts, shared_levels
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary

MAX_HELD_CELLS = 15_000_000
"""With absorbed effects, rows of up to this many values in all are held. More are read again as needed."""


@dataclass(frozen=True, eq=False)
class WithinFeed(Feed):
    table: TableFeed
    """It gives the complete rows as they are, with their levels."""
    shared: Sequence[Mask]
    """Which of those levels are used. A row at any other is alone there, and is left out."""
    omitted: Omissions
    held: Sequence[Rows] | None = None
    """What this feed gives, if that is little enough to hold."""
    effects: Effects | None = None
    """Without them the rows are given as they are."""

    @property
    def levels(self) -> tuple[Levels, ...]:
        return tuple(each.only(kept) for each, kept in zip(self.table.levels, self.shared, strict=True))

    def reduce_parts(self, work: Work[T], merge: Merge[T]) -> tuple[T, Omissions]:
        if self.held is not None:
            return work(iter(self.held)), self.omitted
        shared, effects = self.shared, self.effects  # A cluster is sent these, and not the source.

        def on_part(blocks: Iterator[Rows]) -> T:
            used = filter(len, (_used(rows, shared) for rows in blocks))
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
        return feed.within(feed.reduce_parts(partial(_gather, shared=_all(self.levels)), _merged)[0])

    def within(self, gathered: "_Gathered") -> "WithinFeed":
        assert gathered.sums is not None
        effects, raw = effects_of(gathered.sums), gathered.held or []
        held = [effects.within(raw.pop(0)) for _ in range(len(raw))]  # Each block is let go in turn.
        return replace(self, effects=effects, held=held or None)


def reduce_within(table: TableFeed) -> Reduction:
    """The first passes of a model with absorbed effects."""
    shared = _all(table.levels)
    gathered, omitted = table.reduce_parts(partial(_gather, shared=shared), _merged)
    if gathered.sums is None:
        raise no_rows(omitted)
    alone, responses = gathered.alone, gathered.responses
    if not all(kept.all() for kept in shared_levels(gathered.counts)):
        shared = shared_levels(gathered.counts)
        every_row = WithinFeed(table, _all(table.levels), omitted, gathered.held)
        del gathered
        gathered = every_row.reduce_parts(partial(_gather, shared=shared), _merged)[0]
        alone, names = gathered.alone, [each.name for each in table.levels]
        omitted.record("alone", alone, names)
        if gathered.sums is None:
            raise FitError(
                "every_row_alone",
                N_(
                    "No rows are left: each is the only one at its level of {columns}, so the effects would "
                    "fit it exactly. With {option}, name columns whose values recur."
                ),
                columns=names,
                option=Option("absorb"),
            )
    feed = WithinFeed(table, shared, omitted).within(gathered)
    return replace(reduced(feed, table.design), alone=alone, responses=responses)


def pooled(feed: Feed, design: Design) -> Reduction:
    """The summary of the same rows as they were before their effects were taken out."""
    assert isinstance(feed, WithinFeed) and feed.effects
    held = feed.held and list(map(feed.effects.restored, feed.held))
    return reduce_rows(replace(feed, effects=None, held=held), design, design.rounding)


def reduced(feed: Feed, design: Design) -> Reduction:
    """The summary of the rows within, which knows what the effects have taken from them."""
    assert isinstance(feed, WithinFeed) and feed.effects
    reduction = reduce_rows(feed, design, design.rounding)
    basis, effects = settled(reduction.basis, feed.effects, design.rounding)
    for rows in feed.held or ():
        rows.x[:, effects.flat[:-1]] = effects.means[:-1][effects.flat[:-1]]
    held = None if isinstance(basis, Summary) else basis.rows
    return Reduction(replace(feed, effects=effects), basis, feed.omitted, held=held, effects=effects)


@dataclass(frozen=True, eq=False)
class _Gathered:
    alone: NDArray[np.int64]
    """The numbers of the rows that are left out for being alone at a level."""
    sums: LevelSums | None = None
    counts: Sequence[Array] = ()
    held: list[Rows] | None = None
    responses: frozenset[float] = frozenset()


def _gather(blocks: Iterator[Rows], shared: Sequence[Mask]) -> _Gathered:
    sizes, found = [int(kept.sum()) for kept in shared], _Gathered(np.zeros(0, np.int64))
    responses = set[float]()
    for block in noting_responses(blocks, responses):
        rows = _used(block, shared)
        more = _Gathered(
            found.alone[:0] if rows is block else np.setdiff1d(block.numbers, rows.numbers, True)
        )
        if len(rows):
            more = _Gathered(more.alone, LevelSums.of(rows, sizes), level_counts(rows, sizes), [rows])
        found = _merged(found, more)
    return replace(found, responses=frozenset(responses))


def _merged(first: _Gathered, second: _Gathered) -> _Gathered:
    alone = np.append(first.alone, second.alone)
    if first.sums is None or second.sums is None:
        return replace(first if first.sums else second, alone=alone)
    held = first.held + second.held if first.held and second.held else []
    few = 0 < sum(len(rows) * (rows.x.shape[1] + len(first.counts) + 2) for rows in held) <= MAX_HELD_CELLS
    counts = list(map(np.add, first.counts, second.counts))
    return _Gathered(
        alone, first.sums + second.sums, counts, held if few else None, first.responses | second.responses
    )


def _all(levels: Sequence[Levels]) -> list[Mask]:
    return [np.ones(len(each), bool) for each in levels]


def _used(rows: Rows, shared: Sequence[Mask]) -> Rows:
    """The rows at the `shared` levels, which are numbered afresh."""
    if all(kept.all() for kept in shared):
        return rows
    assert rows.levels is not None
    renumbered = (np.where(kept, np.cumsum(kept) - 1, -1) for kept in shared)
    levels = np.array([new[codes] for new, codes in zip(renumbered, rows.levels.T, strict=True)])
    used = np.flatnonzero(levels.min(axis=0) >= 0)
    return replace(rows, levels=levels.T)[used]
