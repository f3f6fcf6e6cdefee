"""The folds of a model with absorbed effects and many rows. Each fold's effects come from its own rows.

The rows are labelled, and a fold trains on some labels and is judged on others. One pass sums the rows by
level, and a second summarizes them within the effects of each fold. Only the inner folds, which tune a fit
and judge none, keep the effects of all the rows.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from ridgelab.model.problem.assignment import FOLDS
from ridgelab.model.problem.fold_summaries import (
    Labelling,
    Parts,
    by_label,
    dealing,
    merged,
    plans,
    totals_by,
)
from ridgelab.model.problem.problem import Fold, Folds, Problem
from ridgelab.model.problem.samples import RowSample, SummarySample, holds_rows
from ridgelab.model.problem.within import carried, effects_of, settled
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary

Split = tuple[Collection[int], Collection[int]]
"""The labels of a fold's training rows, and those of its held-out rows."""


@dataclass(eq=False)
class WithinSample(SummarySample):
    """A summary with folds that were made when the rows were read."""

    made: Sequence[Fold] = ()

    def keep(self, indices: Sequence[int]) -> "WithinSample":
        def kept(fold: Fold) -> Fold:
            assert isinstance(fold.held_out, Summary)
            return Fold(fold.training.keep(indices), fold.held_out.with_terms(indices))

        design, total = self.design.subset(indices), self.total.with_terms(indices)
        return WithinSample(design, total, made=list(map(kept, self.made)))

    def folds(self, seed: int = 0) -> Folds:
        return Folds(len(self.made), lambda: self.made)


def within_sample(problem: Problem, labels_of: Labelling, splits: Sequence[Split]) -> WithinSample:
    from ridgelab.numerics.level_sums import LevelSums

    assert problem.effects is not None
    whole, plan = problem.effects.bare(), plans(problem.summary)[0]
    # Labels that train the same folds are one kind, and are summed together. The last stands for all later.
    every = range(max(max(own, default=0) for own, _held in splits) + 2)
    trains, kinds = np.unique([[at in own for own, _ in splits] for at in every], axis=0, return_inverse=True)

    def of_part(blocks: Iterator[Rows]) -> tuple[dict[int, LevelSums], Parts]:
        """Each kind's sums by level, and each label's totals within the effects of all the rows."""
        sums, totals = dict[int, LevelSums](), Parts()
        for rows in blocks:
            totals = merged(totals, totals_by(by_label(rows, labels := labels_of(rows)), plan))
            for kind, raw in by_label(whole.restored(rows), kinds.take(labels, mode="clip")):
                if trains[kind].any():
                    sums[kind] = sums[kind].add(raw) if kind in sums else LevelSums(raw, whole.sizes)
        return sums, totals

    sums, totals = problem.reduce_parts(of_part, lambda a, b: (merged(a[0], b[0]), merged(a[1], b[1])))
    splits = [(totals.keys() & own, totals.keys() & held) for own, held in splits]
    splits = [(sorted(own), sorted(held)) for own, held in splits if own and held]
    found = (effects_of(reduce(add, map(sums.__getitem__, set(kinds[own]))), whole) for own, _ in splits)
    effects = [carried(each, problem.earlier_levels).bare() for each in found]
    sums.clear()

    def of_folds(rows: Rows) -> Parts:
        """The training rows of each fold, and then its held-out rows."""
        raw, labels = whole.restored(rows), labels_of(rows)
        sides = (
            each.within(raw[np.isin(labels, list(side))])
            for each, split in zip(effects, splits, strict=True)
            for side in split
        )
        return totals_by(enumerate(sides), plan)

    sides, folds = problem.map_rows(of_folds, merged), []
    shared = {label: totals.pop(label).summary(plan, problem.rounding) for label in list(totals)}
    for index, (each, (own, _held)) in enumerate(zip(effects, splits, strict=True)):
        training, held_out = (sides[2 * index + side].summary(plan, problem.rounding) for side in (0, 1))
        training, each = settled(training, each, problem.rounding)
        inner = (replace(shared[label], rounding=training.rounding).without(each.flat) for label in own)
        folds.append(Fold(SummarySample(problem.design, training, tuple(inner)), held_out.without(each.flat)))
    return WithinSample(problem.design, problem.summary, made=folds)


def each_left_out(count: int) -> list[Split]:
    return [(set(range(count)) - {label}, {label}) for label in range(count)]


def dealt_sample(problem: Problem, seed: int) -> Problem:
    """As `sample_of`. Where the rows are many, one with a frequency goes whole to a fold."""
    if holds_rows(problem):
        return RowSample.of(problem)
    return within_sample(problem, dealing(seed), each_left_out(FOLDS))
