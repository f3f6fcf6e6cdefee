"""The summary of each fold from one pass over the rows, wherever they live."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np

from ridgelab.model import Model
from ridgelab.numerics.accumulate import Plan, Precision, summarize
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.threads import map_reduce
from ridgelab.tuning.assignment import fold_shares, observations_before, portion

Parts = dict[int, Summary]

# A cross-validated error needs seven digits, where a fit is promised ten.
_LENIENCY = 1e-3


def fold_summaries(model: Model, seed: int) -> tuple[Summary, ...]:
    """The summary of each fold that has rows. The pass is repeated if a fold needs more precision."""
    summary = model.summary
    starts = _part_starts(model) if model.weighting.frequencies else None
    for precision in Precision:
        exact = precision is Precision.FULL
        if exact or summary.tolerates(precision.error * _LENIENCY):
            plan = Plan(summary.mean.hi, precision)
            work = partial(_summarize_part, plan=plan, rounding=model.rounding, seed=seed, starts=starts)
            parts = tuple(part for _, part in sorted(model.reduce_parts(work, _merged).items()))
            if exact or _can_leave_out_each(parts):
                break
    return parts


def without_each(parts: Sequence[Summary], others: Sequence[Summary] = ()) -> Iterator[Summary]:
    """For each part in turn, the sum of the rest and of `others`. Halving shares most of the additions."""
    if len(parts) == 1:
        yield reduce(add, others)
        return
    first, second = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    yield from without_each(first, [reduce(add, [*second, *others])])
    yield from without_each(second, [reduce(add, [*first, *others])])


def _can_leave_out_each(parts: Sequence[Summary]) -> bool:
    return all(rest.tolerates(rest.relative_error() * _LENIENCY) for rest in without_each(parts))


def _part_starts(model: Model) -> dict[int, float]:
    """How many observations come before each part of the data, by the number of its first row."""

    def tally(blocks: Iterator[Rows]) -> list[tuple[int, float]]:
        sizes = [(int(rows.numbers[0]), rows.count) for rows in blocks]
        return [(sizes[0][0], sum(count for _, count in sizes))] if sizes else []

    firsts, counts = zip(*model.reduce_parts(tally, add), strict=True)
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


def _summarize_part(
    blocks: Iterator[Rows], plan: Plan, rounding: Array, seed: int, starts: Mapping[int, float] | None
) -> Parts:
    def on_block(placed: tuple[Rows, Array]) -> Parts:
        rows, before = placed
        found = (
            summarize([portion(rows, shares)], rounding, plan) for shares in fold_shares(rows, before, seed)
        )
        return {fold: summary for fold, summary in enumerate(found) if summary is not None}

    return map_reduce(on_block, _merged, _placed(blocks, starts)) or {}


def _merged(first: Parts, second: Parts) -> Parts:
    return first | {fold: first[fold] + part if fold in first else part for fold, part in second.items()}
