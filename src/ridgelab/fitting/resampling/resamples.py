"""The bootstrap of any statistic. It draws rows or, where those are many, groups of rows dealt at random.

Groups dealt at random are alike and independent, as the rows are, and a sum over the rows is a sum over the
groups. So drawing groups gives the same spread, but for a relative error of about 1/√(2 × groups).
"""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common import progress
from ridgelab.common.errors import FitError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer
from ridgelab.model import Model
from ridgelab.model.problem import Problem
from ridgelab.model.problem.assignment import FOLDS, counts_of, hashed, row_numbers
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.fold_summaries import Parts, by_label, merged, plans, totals_by
from ridgelab.model.problem.samples import RowSample, SummarySample
from ridgelab.numerics.accumulate import PassPlan, Precision, Totals
from ridgelab.numerics.dd import DD, Array, cross
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.threads import quiet_iteration

Statistic = Callable[[Problem], ArrayLike | None]
"""The same count of numbers for every problem. None, or a `FitError`, means that a problem has none."""

Shortcut = Callable[[Array], Array | None]
"""A statistic from how often each row is drawn, or None where it takes the resample itself."""

MIN_REPLICATIONS = 10

MAX_REPLICATIONS = 100_000
"""A bootstrap or a simulation of more replications is refused."""

MAX_WORK = 1e13
"""A bootstrap or a simulation is refused past this many multiplications, or some tens of minutes."""

MAX_OBSERVATIONS = 1e15
"""The bootstrap refuses frequencies that add up to more than this."""

MAX_CELLS = 25_000_000
"""The bootstrap is refused if its rows, or else their groups, or its draws come to more values than this."""

MAX_ROWS = 50_000
"""Up to this many rows, the bootstrap draws rows. Past it, it draws groups of rows dealt at random."""

GROUPS, _FEWEST_GROUPS = 1000, 200
"""Fewer groups than `GROUPS` serve only where the rows are too many to hold."""

# Fewer levels than this make too rough a population to draw from.
_FEWEST_LEVELS = 20

# So many cells are dealt at a time, which gives each group enough rows to be worth a product.
_DEALT_CELLS = 2**21

# A refit from a summary costs about as much as the products of this many rows for each term.
_DECOMPOSITION = 30


def resampled(
    model: Model, statistic: Statistic, replications: int, seed: int, shortcut: Shortcut | None = None
) -> Array:
    """The statistic of each resample of the model's observations, as a row. One that has none gives NaN.

    This is the nonparametric bootstrap of Efron (1979). A resample has the model's terms, summary and
    folds, but of very many rows it has no rows of its own.
    """
    replications = checked_resamples(model, replications, quick=shortcut is not None)
    seed = checked_integer("seed", seed, 0)
    turns, found = progress.track(N_("Resampling"), range(replications)), {}
    random, groups = np.random.default_rng(seed), groups_to_draw(model)
    resamples = _of_groups(model, groups, seed, random) if groups else _of_rows(model, random, shortcut)
    light = groups or model.rows_used <= MAX_ROWS
    with quiet_iteration(len(model.names)) if light else nullcontext():
        for resample, turn in zip(resamples, turns, strict=False):  # Setting up is no part of the pace.
            with suppress(FitError):
                if (values := statistic(resample) if isinstance(resample, Problem) else resample) is not None:
                    found[turn] = np.ravel(values)
    if 2 * len(found) < replications:
        raise FitError(
            "too_few_resamples",
            N_("Only {fitted} of {total} resamples could be fitted. Try more rows, or give k as a number."),
            fitted=len(found),
            total=replications,
        )
    absent = np.full(len(found[min(found)]), np.nan)
    return np.array([found.get(turn, absent) for turn in range(replications)], dtype=np.float64)


def checked_resamples(model: Model, value: int, *, quick: bool) -> int:
    """`value`, if that many resamples of the model are within the limits of time and memory.

    A `quick` one is solved by a shortcut, without the products of all the terms.
    """
    groups, terms = groups_to_draw(model), len(model.names)
    rows = model.rows_used if groups is None else groups + _DECOMPOSITION * terms
    work = rows * terms * (1 if quick else min(model.rows_used, terms))
    replications = checked_replications(value, max(work, 1))
    if max(groups or model.rows_used, replications) * terms > MAX_CELLS or model.n > MAX_OBSERVATIONS:
        raise LimitError(
            "too_large_to_resample",
            N_(
                "The bootstrap holds the rows and its draws in memory, up to {limit} values each, but there "
                "are {terms} terms, {n} observations and {replications} replications. Use fewer."
            ),
            limit=MAX_CELLS,
            terms=terms,
            n=model.n,
            replications=replications,
        )
    return replications


def checked_replications(value: int, work: float = 1) -> int:
    """`value`, if that many replications of about `work` multiplications each are within the limits."""
    replications = checked_integer("replications", value, MIN_REPLICATIONS)
    if replications > MAX_REPLICATIONS:
        template = N_("The limit is {limit} replications, not {value}. Ask for fewer.")
        raise LimitError("too_many_replications", template, limit=MAX_REPLICATIONS, value=value)
    limit = max(int(MAX_WORK / work), MIN_REPLICATIONS)
    if replications > limit:
        raise LimitError(
            "too_many_replications",
            N_("For a model of this size the limit is {limit} replications, not {value}. Ask for fewer."),
            limit=limit,
            value=value,
        )
    return replications


def factor_to_draw(model: Model) -> int | None:
    """The absorbed factor whose levels are drawn whole: a panel's units, or else the one with most levels.

    Drawing within a level of few rows would leave too few of them for its effect.
    """
    sizes = list(map(len, model.levels))
    if model.structure.group in model.absorbed:
        factor = model.absorbed.index(model.structure.group)
    else:
        factor = int(np.argmax(sizes or [0]))
    return factor if sizes and sizes[factor] >= _FEWEST_LEVELS else None


def groups_to_draw(model: Model) -> int | None:
    """None where the rows are drawn.

    A row with a frequency is many observations, and has no one group. Only least squares can do without rows.
    """
    if (
        model.rows_used <= MAX_ROWS
        or model.effects
        or model.weighting.frequencies
        or model.family != GAUSSIAN
    ):
        return None
    count = min(GROUPS, MAX_CELLS // (2 * (len(model.names) + 2) ** 2))
    needed = _FEWEST_GROUPS if model.rows_used * len(model.names) > MAX_CELLS else GROUPS
    return count if count >= needed else None


def _of_rows(
    model: Model, random: np.random.Generator, shortcut: Shortcut | None
) -> Iterator[RowSample | Array]:
    """As frequencies, so that a row which stands for many observations is drawn as they would be."""
    sample, factor = RowSample.of(model), factor_to_draw(model)
    rows = sample.rows
    while True:
        if factor is None or rows.levels is None:
            counts = random.multinomial(round(rows.count), counts_of(rows) / rows.count) * 1.0
        else:
            size = len(model.levels[factor])
            counts = random.multinomial(size, np.full(size, 1 / size))[rows.levels[:, factor]] * counts_of(
                rows
            )
        if shortcut and (values := shortcut(np.asarray(counts, float))) is not None:
            yield values
        else:
            drawn = np.flatnonzero(counts)
            yield sample.training(replace(rows[drawn], counts=np.asarray(counts[drawn], float)))


def _of_groups(model: Model, count: int, seed: int, random: np.random.Generator) -> Iterator[SummarySample]:
    """A group keeps to one fold, however often it is drawn."""
    plan = plans(model.summary)[0]
    groups = model.reduce_parts(partial(_dealt, plan=plan, count=count, seed=seed), merged)
    labels = sorted(groups)
    folds = [_Stack([groups.pop(label) for label in labels[fold::FOLDS]]) for fold in range(FOLDS)]
    while True:
        drawn = random.integers(len(labels), size=len(labels))
        times = np.bincount(drawn, minlength=len(labels)).astype(float)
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
