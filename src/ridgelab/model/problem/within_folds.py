"""The folds of a model with absorbed effects and many rows. Each fold's effects come from its own rows.

The rows are labelled, and a fold trains on some labels and is judged on others. One pass sums each label's
rows by level, and a second summarizes them within the effects of each fold.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from ridgelab.model.problem.assignment import FOLDS, fold_of, row_numbers
from ridgelab.model.problem.fold_summaries import Parts, by_label, merged, plans
from ridgelab.model.problem.problem import Fold, Folds, Problem
from ridgelab.model.problem.samples import RowSample, SummarySample, holds_rows
from ridgelab.model.problem.within import carried, effects_of, settled
from ridgelab.numerics.accumulate import totals_of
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


def within_sample(
    problem: Problem, labels_of: Callable[[Rows], NDArray[np.intp]], splits: Sequence[Split]
) -> WithinSample:
    from ridgelab.numerics.level_sums import LevelSums

    assert problem.effects is not None
    whole, plan = problem.effects.bare(), plans(problem.summary)[0]

    def labelled(rows: Rows) -> Iterator[tuple[int, Rows]]:
        return by_label(whole.restored(rows), labels_of(rows))

    sums = problem.map_rows(
        lambda rows: {label: LevelSums(part, whole.sizes) for label, part in labelled(rows)}, merged
    )
    splits = [(own, held) for own, held in splits if sums.keys() & own and sums.keys() & held]
    effects = [
        carried(
            effects_of(reduce(add, (sums[label] for label in sums if label in own)), whole),
            problem.earlier_levels,
        ).bare()
        for own, _held in splits
    ]
    del sums

    def totals(rows: Rows) -> list[Parts]:
        parts = list(labelled(rows))
        return [
            {
                label: totals_of(each.within(part), plan)
                for label, part in parts
                if label in own or label in held
            }
            for each, (own, held) in zip(effects, splits, strict=True)
        ]

    folds = []
    found = problem.map_rows(totals, lambda first, second: list(map(merged, first, second)))
    for parts, each, (own, held) in zip(found, effects, splits, strict=True):
        summaries = {label: parts[label].summary(plan, problem.rounding) for label in sorted(parts)}
        inner = [summary for label, summary in summaries.items() if label in own]
        total, each = settled(reduce(add, inner), each, problem.rounding)
        inner = [replace(part.without(each.flat), rounding=total.rounding) for part in inner]
        held_out = reduce(add, (part for label, part in summaries.items() if label in held)).without(
            each.flat
        )
        folds.append(Fold(SummarySample(problem.design, total, tuple(inner)), held_out))
    return WithinSample(problem.design, problem.summary, made=folds)


def each_left_out(count: int) -> list[Split]:
    return [(set(range(count)) - {label}, {label}) for label in range(count)]


def dealt_sample(problem: Problem, seed: int) -> Problem:
    """As `sample_of`. Where the rows are many, one with a frequency goes whole to a fold."""
    if holds_rows(problem):
        return RowSample.of(problem)
    return within_sample(problem, lambda rows: fold_of(row_numbers(rows) - 1, seed), each_left_out(FOLDS))
