"""The summary of each fold, or of the rows of each label, from one pass over the rows."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate, chain
from operator import add
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgelab.model.problem.assignment import fold_of, fold_shares, observations_before, portion, row_numbers
from ridgelab.model.problem.problem import Problem
from ridgelab.model.problem.sums import RowSum
from ridgelab.numerics.accumulate import PassPlan, Precision, Totals, first_plan, totals_of
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.threads import map_reduce

if TYPE_CHECKING:
    from ridgelab.numerics.level_sums import LevelSums

Additive = TypeVar("Additive", bound="Summary | Totals | LevelSums")
Parts = dict[int, Totals]
Labelling = Callable[[Rows], NDArray[np.intp]]

# A cross-validated error needs seven digits, where a fit is promised ten.
_LENIENCY = 1e-3

# A column whose mean is within this many SDs of 0 loses no digits if it is summed about 0. A rare dummy then
# sums to exactly 0 in the folds that lack it, where its rounding would call for two more passes.
_NEAR_ZERO = 0.25


def fold_summaries(problem: Problem, seed: int) -> RowSum[dict[int, Summary]]:
    """The summary of each fold that has rows, where those have no frequencies."""
    return labelled_summaries(problem, (fold_summaries, seed), dealing(seed))


def labelled_summaries(problem: Problem, key: Hashable, labels_of: Labelling) -> RowSum[dict[int, Summary]]:
    """The summary of the rows of each label."""

    def totals(plan: PassPlan) -> RowSum[Parts]:
        return RowSum(problem, None, lambda p: totals_by(by_label(p.rows, labels_of(p.rows)), plan), merged)

    def finish(first: Parts) -> dict[int, Summary]:
        return _precise(problem, first, lambda plan: totals(plan).value())

    return RowSum(problem, key, totals(plans(problem.summary)[0]).of, merged, finish)


def counted_fold_summaries(problem: Problem, seed: int) -> dict[int, Summary]:
    """With frequencies a row's folds depend on all the rows before it, so this takes a pass of its own."""
    starts: dict[int, float] = {}

    def one_pass(plan: PassPlan) -> Parts:
        work = partial(_counted_part, plan=plan, seed=seed, starts=starts)
        parts, sizes = problem.reduce_parts(work, lambda a, b: (merged(a[0], b[0]), a[1] | b[1]))
        if len(sizes) == 1 or starts:
            return parts
        starts.update(zip(sizes, accumulate(sizes.values(), initial=0.0), strict=False))
        return one_pass(plan)

    return _precise(problem, one_pass(plans(problem.summary)[0]), one_pass)


def _counted_part(
    blocks: Iterator[Rows], plan: PassPlan, seed: int, starts: Mapping[int, float]
) -> tuple[Parts, dict[int, float]]:
    """A part of the data is known by its first row. `starts` has the observations before each, if known."""
    sizes: dict[int, float] = {}

    def placed() -> Iterator[tuple[Rows, float]]:
        for rows in blocks:
            first = next(iter(sizes), int(rows.numbers[0]))
            before = starts.get(first, 0.0) + sizes.setdefault(first, 0.0)
            yield replace(rows, numbers=row_numbers(rows)), before
            sizes[first] += rows.count

    def on_block(block: tuple[Rows, float]) -> Parts:
        rows, before = block
        shares = fold_shares(rows, before + observations_before(rows), seed)
        return totals_by(enumerate(portion(rows, share) for share in shares), plan)

    return map_reduce(on_block, merged, placed()) or {}, sizes


def summarize_by_fold(
    blocks: Iterator[Rows], rounding: Array, seed: int
) -> tuple[Summary, dict[int, Summary]]:
    """The first pass over some rows: their summary and each fold's, which may all be too coarse."""
    first = next(blocks)
    plan, deal = first_plan(first, rounding), dealing(seed)
    parts = map_reduce(
        lambda rows: totals_by(by_label(rows, deal(rows)), plan), merged, chain([first], blocks)
    )
    assert parts is not None
    folds = {fold: part.summary(plan, rounding) for fold, part in parts.items()}
    return reduce(add, parts.values()).summary(plan, rounding), folds


def plans(summary: Summary) -> list[PassPlan]:
    """Those that may be precise enough for a refit to some of the rows, the cheapest first."""
    enough = [level for level in Precision if summary.tolerates(level.error * _LENIENCY)]
    shift = np.where(np.abs(summary.mean.hi) < _NEAR_ZERO * summary.deviations, 0.0, summary.mean.hi)
    return [PassPlan(shift, level) for level in sorted({*enough, Precision.FULL})]


def _precise(problem: Problem, parts: Parts, again: Callable[[PassPlan], Parts]) -> dict[int, Summary]:
    """By label, in order, from the first plan's `parts`. Leaving out a part may need a finer plan."""
    plan, *finer = plans(problem.summary)
    for better in finer:
        rests = without_each(list(parts.values())) if len(parts) > 1 else ()
        if all(is_precise(rest.summary(plan, problem.rounding)) for rest in rests):
            break
        plan, parts = better, again(better)
    return {label: parts[label].summary(plan, problem.rounding) for label in sorted(parts)}


def totals_by(labelled: Iterable[tuple[int, Rows]], plan: PassPlan) -> Parts:
    return {label: totals_of(rows, plan) for label, rows in labelled if len(rows)}


def merged(first: dict[int, Additive], second: dict[int, Additive]) -> dict[int, Additive]:
    return first | {
        label: add(first[label], part) if label in first else part for label, part in second.items()
    }


def without_each(parts: Sequence[Additive], others: Sequence[Additive] = ()) -> Iterator[Additive]:
    """For each part in turn, the sum of the rest and of `others`. Halving shares most of the additions."""
    if len(parts) == 1:
        yield reduce(add, others)
        return
    half = len(parts) // 2
    yield from without_each(parts[:half], [reduce(add, [*parts[half:], *others])])
    yield from without_each(parts[half:], [reduce(add, [*parts[:half], *others])])


def is_precise(training: Summary) -> bool:
    return training.tolerates(training.relative_error() * _LENIENCY)


def by_label(rows: Rows, labels: NDArray[np.intp]) -> Iterator[tuple[int, Rows]]:
    """One copy puts the rows in the order of their labels, which are not negative."""
    order = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
    rows, labels = rows[order], labels[order]
    starts = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist()]
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
        yield int(labels[start]), rows[start:stop]


def dealing(seed: int) -> Labelling:
    return lambda rows: fold_of(row_numbers(rows) - 1, seed)
