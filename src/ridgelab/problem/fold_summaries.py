"""The summary of each fold from one pass over the rows, wherever they live."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import starmap
from operator import add
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.accumulate import Plan, Precision, Totals, totals_of
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.threads import map_reduce
from ridgelab.problem.assignment import fold_shares, observations_before, portion
from ridgelab.problem.problem import Problem

Sums = TypeVar("Sums", bound=Summary | Totals)
Parts = dict[int, Totals]
Pieces = Iterator[tuple[int, Rows]]
"""The rows of one block by label. They are picked out by the thread that summarizes them."""
Split = Callable[[Iterator[Rows]], Iterator[Pieces]]

# A cross-validated error needs seven digits, where a fit is promised ten.
_LENIENCY = 1e-3


def fold_summaries(problem: Problem, seed: int, *, counted: bool) -> tuple[Summary, ...]:
    """The summary of each fold that has rows. `counted` says that the rows have frequencies."""
    starts = _part_starts(problem) if counted else None
    return tuple(_summaries(problem, partial(_dealt, seed=seed, starts=starts)).values())


def labelled_summaries(
    problem: Problem, numbers: NDArray[np.int64], labels: NDArray[np.intp]
) -> dict[int, Summary]:
    """The summary of the rows of each label, where the row with each of `numbers` has that of `labels`."""
    return _summaries(problem, partial(_labelled, numbers=numbers, labels=labels))


def _summaries(problem: Problem, split: Split) -> dict[int, Summary]:
    """By label, in order. The pass is repeated if leaving out a part needs more precision."""
    summary = problem.summary
    for precision in Precision:
        exact = precision is Precision.FULL
        if exact or summary.tolerates(precision.error * _LENIENCY):
            plan = Plan(summary.mean.hi, precision)
            work = partial(_summarize_part, plan=plan, split=split)
            totals = dict(sorted(problem.reduce_parts(work, _merged).items()))
            rests = without_each(list(totals.values())) if len(totals) > 1 else ()
            if exact or all(_is_precise(rest.summary(plan, problem.rounding)) for rest in rests):
                break
    return {label: part.summary(plan, problem.rounding) for label, part in totals.items()}


def without_each(parts: Sequence[Sums], others: Sequence[Sums] = ()) -> Iterator[Sums]:
    """For each part in turn, the sum of the rest and of `others`. Halving shares most of the additions."""
    if len(parts) == 1:
        yield reduce(add, others)
        return
    half = len(parts) // 2
    yield from without_each(parts[:half], [reduce(add, [*parts[half:], *others])])
    yield from without_each(parts[half:], [reduce(add, [*parts[:half], *others])])


def _is_precise(training: Summary) -> bool:
    return training.tolerates(training.relative_error() * _LENIENCY)


def _part_starts(problem: Problem) -> dict[int, float]:
    """How many observations come before each part of the data, by the number of its first row."""

    def tally(blocks: Iterator[Rows]) -> list[tuple[int, float]]:
        sizes = [(int(rows.numbers[0]), rows.count) for rows in blocks]
        return [(sizes[0][0], sum(count for _, count in sizes))] if sizes else []

    firsts, counts = zip(*problem.reduce_parts(tally, add), strict=True)
    return dict(zip(firsts, np.cumsum([0.0, *counts[:-1]]).tolist(), strict=True))


def _placed(blocks: Iterator[Rows], starts: Mapping[int, float] | None) -> Iterator[tuple[Rows, Array]]:
    """Each block, with the number of observations before each of its rows."""
    seen = None
    for block in blocks:
        numbers = block.numbers  # A range would be spelled out slowly, and once for every fold.
        numbers = np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers
        rows = replace(block, numbers=numbers)
        if starts is None:
            yield rows, (numbers - 1).astype(np.float64)
            continue
        seen = starts[int(rows.numbers[0])] if seen is None else seen
        yield rows, seen + observations_before(rows)
        seen += rows.count


def _dealt(blocks: Iterator[Rows], seed: int, starts: Mapping[int, float] | None) -> Iterator[Pieces]:
    def pieces(rows: Rows, before: Array) -> Pieces:
        yield from enumerate(portion(rows, shares) for shares in fold_shares(rows, before, seed))

    return starmap(pieces, _placed(blocks, starts))


def _labelled(
    blocks: Iterator[Rows], numbers: NDArray[np.int64], labels: NDArray[np.intp]
) -> Iterator[Pieces]:
    def pieces(rows: Rows) -> Pieces:
        own = labels[np.searchsorted(numbers, rows.numbers)]
        yield from ((label, rows[own == label]) for label in np.unique(own).tolist())

    return map(pieces, blocks)


def _summarize_part(blocks: Iterator[Rows], plan: Plan, split: Split) -> Parts:
    def on_block(pieces: Pieces) -> Parts:
        return {label: totals_of(rows, plan) for label, rows in pieces if len(rows)}

    return map_reduce(on_block, _merged, split(blocks)) or {}


def _merged(first: Parts, second: Parts) -> Parts:
    return first | {fold: first[fold] + part if fold in first else part for fold, part in second.items()}
