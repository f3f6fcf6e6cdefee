"""The bootstrap's resamples: of the rows or, where those are many, of groups of rows dealt at random.

Groups dealt at random are alike and independent, as the rows are, and a sum over the rows is a sum over the
groups. So drawing groups gives the same spread, but for a relative error of about 1/√(2 × groups).
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np

from ridgelab.model import Model
from ridgelab.model.problem import Problem
from ridgelab.model.problem.assignment import FOLDS, counts_of, hashed, row_numbers
from ridgelab.model.problem.fold_summaries import Parts, by_label, merged, plans, totals_by
from ridgelab.model.problem.samples import RowSample, SummarySample
from ridgelab.numerics.accumulate import PassPlan, Precision, Totals
from ridgelab.numerics.dd import DD, Array, cross
from ridgelab.numerics.rows import Rows

MAX_CELLS = 25_000_000
"""The most values that are held in memory: of the rows or their groups, and of the draws."""

MAX_ROWS = 50_000
"""Up to this many, the rows themselves are drawn."""

GROUPS, _FEWEST_GROUPS = 1000, 200

# So many cells are dealt at a time, which gives each group enough rows to be worth a product.
_DEALT_CELLS = 2**21


def groups_to_draw(model: Model) -> int | None:
    """None where the rows are drawn. A row with a frequency is many observations, and has no one group."""
    if model.rows_used <= MAX_ROWS or model.weighting.frequencies:
        return None
    count = min(GROUPS, MAX_CELLS // (2 * (len(model.names) + 2) ** 2))
    needed = _FEWEST_GROUPS if model.rows_used * len(model.names) > MAX_CELLS else GROUPS
    return count if count >= needed else None


def resamples(model: Model, seed: int) -> Iterator[Problem]:
    """Without end."""
    random, count = np.random.default_rng(seed), groups_to_draw(model)
    return _of_rows(model, random) if count is None else _of_groups(model, count, seed, random)


def _of_rows(model: Model, random: np.random.Generator) -> Iterator[RowSample]:
    """As frequencies, so that a row which stands for many observations is drawn as they would be."""
    rows = model.all_rows()
    while True:
        counts = random.multinomial(round(rows.count), counts_of(rows) / rows.count)
        drawn = np.flatnonzero(counts)
        resample = replace(rows[drawn], counts=counts[drawn].astype(np.float64))
        yield RowSample(model.design, model.rounding, resample, nested=True)


def _of_groups(model: Model, count: int, seed: int, random: np.random.Generator) -> Iterator[SummarySample]:
    """A group keeps to one fold, however often it is drawn."""
    plan = plans(model.summary)[0]
    groups = model.reduce_parts(partial(_dealt, plan=plan, count=count, seed=seed), merged)
    labels = sorted(groups)
    folds = [_Stack([groups.pop(label) for label in labels[fold::FOLDS]]) for fold in range(FOLDS)]
    while True:
        times = np.bincount(random.integers(len(labels), size=len(labels)), minlength=len(labels)).astype(
            float
        )
        totals = [stack.drawn(times[fold::FOLDS], plan) for fold, stack in enumerate(folds)]
        whole, *parts = (each.summary(plan, model.rounding) for each in (reduce(add, totals), *totals))
        yield SummarySample(model.design, whole, tuple(parts))


def _dealt(blocks: Iterator[Rows], plan: PassPlan, count: int, seed: int) -> Parts:
    """Each row goes to a group on its own. Dealing them in turn would even out the groups of sorted data."""
    groups = Parts()
    for rows in _batches(blocks):
        groups = merged(groups, totals_by(by_label(rows, hashed(row_numbers(rows), seed, count)), plan))
    return groups


def _batches(blocks: Iterator[Rows]) -> Iterator[Rows]:
    waiting: list[Rows] = []
    for rows in blocks:
        waiting.append(replace(rows, numbers=row_numbers(rows)))
        if sum(len(each) for each in waiting) * (rows.x.shape[1] + 2) >= _DEALT_CELLS:
            batch, waiting = Rows.joined(waiting), []
            yield batch
    if waiting:
        yield Rows.joined(waiting)


class _Stack:
    """The totals of some groups, one to a row, so that one product adds up a draw of them."""

    def __init__(self, groups: list[Totals]) -> None:
        self._shape = groups[0].products.hi.shape
        self._sizes = np.array([(each.rows, each.log_weights) for each in groups])
        self._products = DD(
            np.array([each.products.hi.ravel() for each in groups]),
            np.array([each.products.lo.ravel() for each in groups]),
        )

    def drawn(self, times: Array, plan: PassPlan) -> Totals:
        if plan.precision is Precision.PLAIN:
            products = DD.of(times @ self._products.hi)
        else:
            products = cross(DD.of(times[:, None]), self._products)
        rows, log_weights = (times @ self._sizes).tolist()
        shaped = DD(products.hi.reshape(self._shape), products.lo.reshape(self._shape))
        return Totals(int(rows), rows, log_weights, shaped)
