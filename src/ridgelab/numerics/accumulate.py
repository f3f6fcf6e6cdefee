"""One pass from blocks of rows to their summary, at the precision that the data need.

Each kernel gives the cross-products of [X − shift, y − shift, 1] for a piece that fits in cache.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from itertools import chain

import numpy as np

from ridgelab.numerics.dd import DD, Array, by_strips, cross, head_grid, power_of_two, rounder, two_sum
from ridgelab.numerics.rows import Rows, cache_rows
from ridgelab.numerics.summary import Summary
from ridgelab.numerics.threads import map_reduce, quiet_blas

# Up to this many multiplications, full precision costs less than finding out whether it is needed.
_SMALL_JOB = 2**19

# With more terms, a trial of the first rows costs as much as a pass, and a matrix of products for each
# thread takes too much memory. BLAS's own threads then do the work.
_MANY_TERMS = 1500

# The first rows, from which the shift and the precision of a pass are guessed.
_PILOT_ROWS = 2048


class Precision(IntEnum):
    PLAIN = 0
    SPLIT = 1
    FULL = 2

    @property
    def error(self) -> float:
        """The likely relative error of a cross-product."""
        return (1e-15, 1e-21, 1e-31)[self]


@dataclass(frozen=True, eq=False)
class PassPlan:
    """How to make a pass: the point to take cross-products about, and the precision."""

    shift: Array
    precision: Precision


def summarize(blocks: Iterable[Rows], rounding: Array, plan: PassPlan | None = None) -> Summary | None:
    """The summary of `blocks`, or None if they hold no rows. With no plan, the first rows suggest one.

    The first rows may mislead, so ask `better_plan` afterwards. Values that are not finite give a
    summary that is not finite.
    """
    stream: Iterator[Rows] = filter(len, blocks)
    first = next(stream, None)
    if first is None:
        return None
    chosen = plan or first_plan(first, rounding)
    stream = chain([first], stream)
    if first.x.shape[1] > _MANY_TERMS:
        return reduce(Totals.__add__, (totals_of(rows, chosen) for rows in stream)).summary(chosen, rounding)
    totals = map_reduce(lambda rows: totals_of(rows, chosen), Totals.__add__, stream)
    assert totals is not None
    return totals.summary(chosen, rounding)


def better_plan(summary: Summary) -> PassPlan | None:
    """The plan for another pass if `summary` cannot give ten digits and another pass could do better."""
    error = summary.relative_error()
    if error <= 8 * Precision.FULL.error:
        return None
    with quiet_blas(len(summary.error)):
        if summary.tolerates(error):
            return None
        enough = (level for level in (Precision.PLAIN, Precision.SPLIT) if summary.tolerates(2 * level.error))
        return PassPlan(summary.mean.hi, next(enough, Precision.FULL))


def precise_summary(one_pass: Callable[[PassPlan | None], Summary], first: Summary | None = None) -> Summary:
    """Repeat `one_pass` until its summary is precise enough. Once is usual."""
    summary = first or one_pass(None)
    for _ in Precision:
        if (plan := better_plan(summary)) is None:
            break
        summary = one_pass(plan)
    return summary


def summary_of(rows: Rows, rounding: Array, *, quick: bool = False) -> Summary:
    """The summary of rows held in memory. `quick` starts in plain doubles however few they are."""

    def one_pass(plan: PassPlan | None) -> Summary:
        summary = summarize(rows.tasks(), rounding, plan)
        assert summary is not None
        return summary

    pilot = rows[:: len(rows) // _PILOT_ROWS + 1]
    return precise_summary(one_pass, one_pass(PassPlan(_shift(pilot), Precision.PLAIN)) if quick else None)


@dataclass(frozen=True, eq=False)
class Totals:
    """Cross-products about the shift of one plan. They add at a fraction of the cost of summaries."""

    rows: int
    count: float
    log_weights: float
    products: DD

    def __add__(self, other: "Totals") -> "Totals":
        with np.errstate(invalid="ignore", over="ignore"):
            products = _sum(self.products, other.products)
        return Totals(
            self.rows + other.rows, self.count + other.count, self.log_weights + other.log_weights, products
        )

    @np.errstate(invalid="ignore", over="ignore")
    def summary(self, plan: PassPlan, rounding: Array) -> Summary:
        total_weight, sums, products = self.products[-1, -1], self.products[-1, :-1], self.products[:-1, :-1]
        offset = sums / total_weight
        scatter = by_strips(
            lambda rows: products[rows] - sums[rows, None] * offset[None, :], products.hi.shape
        )
        error = plan.precision.error * self.products.hi.diagonal()[:-1]
        mean = offset + plan.shift
        return Summary(self.rows, self.count, total_weight, mean, scatter, error, rounding, self.log_weights)


def _sum(first: DD, second: DD | Array) -> DD:
    return by_strips(lambda rows: first[rows] + second[rows], first.hi.shape)


def is_small_job(rows: int, terms: int) -> bool:
    return rows * (terms + 2) ** 2 <= _SMALL_JOB


def first_plan(first: Rows, rounding: Array) -> PassPlan:
    terms = first.x.shape[1]
    if terms > _MANY_TERMS:
        return PassPlan(_shift(first[:_PILOT_ROWS]), Precision.PLAIN)
    pilot = first[: max(_PILOT_ROWS, 4 * terms)]
    shift = _shift(pilot)
    if is_small_job(len(first), terms):
        return PassPlan(shift, Precision.FULL)
    plain = PassPlan(shift, Precision.PLAIN)
    with quiet_blas(terms):
        trial = totals_of(pilot, plain).summary(plain, rounding)
        if len(pilot) <= terms + 2 or not np.isfinite(trial.scatter.hi).all():
            return plain
        # Sorted data often start with a dependence that later rows break, so FULL waits for proof.
        return plain if trial.tolerates(Precision.PLAIN.error) else PassPlan(shift, Precision.SPLIT)


@np.errstate(invalid="ignore", over="ignore")
def _shift(rows: Rows) -> Array:
    """Near the mean, but with few bits, so that whole numbers stay whole and a constant becomes exactly 0."""
    values = np.column_stack([rows.x, rows.y]).astype(np.float64, copy=False)
    spread = np.ptp(values, axis=0)
    grid = power_of_two(spread) / 2**10
    near_mean = np.round(np.average(values, axis=0, weights=rows.case_weights) / grid) * grid
    shift: Array = np.where(spread > 0, near_mean, values[0])
    return shift


@np.errstate(invalid="ignore", over="ignore")
def totals_of(rows: Rows, plan: PassPlan) -> Totals:
    if plan.precision is Precision.PLAIN:
        products = DD.of(_plain(rows, plan.shift))
    elif plan.precision is Precision.SPLIT and rows.case_weights is None and rows.x_low is None:
        products = _split(rows, plan.shift)
    else:
        products = _full(rows, plan.shift)
    return Totals(len(rows), rows.count, rows.log_weights, products)


def _buffer(rows: Rows) -> Array:
    """Room for one piece of [X, y, 1], laid out as X is."""
    terms = rows.x.shape[1]
    shape = (min(len(rows), cache_rows(terms)), terms + 2)
    buffer = np.empty(shape, order="F" if rows.x.strides[0] < rows.x.strides[1] else "C")
    buffer[:, -1] = 1.0
    return buffer


def _shifted(piece: Rows, shift: Array, buffer: Array) -> Array:
    out = buffer[: len(piece)]
    np.subtract(piece.x, shift[:-1], out=out[:, :-2], dtype=np.float64)
    np.subtract(piece.y, shift[-1], out=out[:, -2], dtype=np.float64)
    return out


def _plain(rows: Rows, shift: Array) -> Array:
    buffer = _buffer(rows)
    total = np.zeros((buffer.shape[1],) * 2)
    for piece in rows.pieces():
        values = _shifted(piece, shift, buffer)
        if piece.x_low is not None:
            values[:, :-2] += piece.x_low
        if (case_weights := piece.case_weights) is not None:
            values = values * np.sqrt(case_weights)[:, None]
        total += values.T @ values
    return total


def _split(rows: Rows, shift: Array) -> DD:
    """Each value as a head, whose products are exact, and a tail about 2⁻²⁰ as large."""
    buffers = _buffer(rows), _buffer(rows), _buffer(rows), _buffer(rows)
    origin = np.append(shift, 0.0)
    heads = DD.zeros((len(origin),) * 2)
    tails = np.zeros((len(origin),) * 2)
    for piece in rows.pieces():
        raw, values, head, tail = (buffer[: len(piece)] for buffer in buffers)
        raw[:, :-2], raw[:, -2] = piece.x, piece.y
        np.subtract(raw, origin, out=values)
        grid = head_grid(values)
        magic = rounder(grid)
        np.subtract(np.add(values, magic, out=head), magic, out=head)
        # `values` is rounded, so the tail is taken from the raw numbers, in steps that are exact.
        off_grid = np.fmod(origin, grid)
        np.subtract(raw, np.add(head, origin - off_grid, out=tail), out=tail)
        if off_grid.any():
            tail -= off_grid
        heads = _sum(heads, head.T @ head)
        tails += np.add(values, head, out=values).T @ tail
    return _sum(heads, (tails + tails.T) / 2)


def _full(rows: Rows, shift: Array) -> DD:
    origin = np.append(shift, 0.0)
    total = DD.zeros((len(origin),) * 2)
    for piece in rows.pieces(1024):
        raw = np.column_stack([piece.x, piece.y, np.ones(len(piece))]).astype(np.float64, copy=False)
        values = DD(*two_sum(raw, -origin))
        if piece.x_low is not None:
            values[:, :-2] = values[:, :-2] + piece.x_low
        weighted = values
        for factor in (piece.weights, piece.counts):
            if factor is not None:
                weighted = weighted * factor[:, None]
        total = _sum(total, cross(weighted, values, symmetric=True))
    return total
