"""The bootstrap of indirect effects, with every equation of a resample solved from one matrix.

Order the columns as the covariates, the focus X, the mediators M and the response Y, and let T be the last
block of the upper Cholesky factor of their cross-products. T holds X, M and Y with the covariates taken out,
so the regressions are a = T[X, M]/T[X, X] and b = T[M, M]⁻¹T[M, Y]. The cross-products are sums over the
units that are drawn, so one matrix product gives those of many resamples.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ridgelab.common import progress
from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.fitting.resampling.resamples import MAX_CELLS, checked_replications
from ridgelab.model.problem.assignment import counts_of, hashed
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.threads import quiet_blas

Codes = NDArray[np.intp]
"""For each row, a position among the levels of a factor."""

MAX_UNITS = 10_000
"""A mediation draws this many rows or groups. More are first dealt at random into this many lots."""

MAX_MEDIATION_TERMS = 200
"""A mediation with more terms is refused."""

MAX_REFITTED_LEVELS = 100
"""Absorbed effects that cross the groups are estimated again in each resample, up to this many levels. More
stay as they were estimated, which is right to first order (Frisch, Waugh and Lovell)."""

_JITTER, _VANISHED = 1e-11, 1e-4
"""On columns of length 1. The first lets a covariate drop out of a resample in which it does not vary. A
focus or a mediator that is left shorter than the second has no coefficient there."""

_BATCH_CELLS, _LEAST_BATCH = 2**18, 128
"""A batch of resamples fits in cache. But each reads all the units' sums, so it is never very short."""


def indirect_draws(rows: Rows, mediators: int, groups: Codes | None, replications: int, seed: int) -> Array:
    """Resamples by mediators: each a·b, or NaN. The terms of `rows` end with the focus and the mediators.

    Whole `groups` are drawn, or else the observations. Any absorbed effects are already out of `rows`.
    """
    if (terms := rows.x.shape[1]) > MAX_MEDIATION_TERMS:
        template = N_("A mediation takes at most {limit} terms, and the model has {terms}.")
        raise LimitError("too_many_terms", template, limit=MAX_MEDIATION_TERMS, terms=terms)
    weights = rows.case_weights_or_ones / rows.case_weights_or_ones.sum()
    columns = np.column_stack([np.ones(len(rows)), rows.x, rows.y])
    columns[:, 1:] -= weights @ columns[:, 1:]
    # Orthonormal columns lose no digits to collinearity, and a triangular change keeps their order.
    scale = np.asarray(np.linalg.qr(columns * np.sqrt(weights)[:, None], mode="r"))
    columns = columns @ np.linalg.inv(scale)
    dummies, levels = _dummies([] if rows.levels is None else list(rows.levels.T), groups, weights)
    size, last = levels + terms + 2, slice(-mediators - 2, None)
    half = np.flatnonzero(np.tri(size))  # All that a Cholesky factorization reads.

    def products(members: Codes, weighted: Array) -> Array:
        block = np.hstack([dummies(members), columns[members]]) if levels else columns[members]
        return np.take(block.T * weighted[members] @ block, half)

    units, most = np.arange(len(rows)) if groups is None else groups, min(MAX_UNITS, MAX_CELLS // size**2)
    checked_replications(replications, size**2 * (min(units.max() + 1, most) + size))
    counts, fixed = counts_of(rows) if groups is None else np.ones(1), np.zeros(len(half))
    if dealt := units.max() >= most:
        units = hashed(units, seed, most)
    order = np.argsort(units, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(units[order])) + 1)
    if dealt and (counts > 1).any():
        # A row of c observations varies by √c times one of them, so only that much of it moves with its lot.
        moving = weights / np.sqrt(counts)
        rest = weights - moving
        fixed, weights = sum((products(each, rest) for each in members), fixed), moving
    counts = counts if groups is None and not dealt else np.ones(len(members))
    found = []
    with quiet_blas(size**2):
        sums = np.array([products(each, weights) for each in members]) / counts[:, None]
        for times in _drawn(counts, replications, max(_LEAST_BATCH, _BATCH_CELLS // max(sums.shape)), seed):
            drawn = np.tile(_JITTER * np.eye(size).ravel(), (len(times), 1))
            drawn[:, half] += times @ sums + fixed
            lower = np.asarray(np.linalg.cholesky(drawn.reshape(-1, size, size)), dtype=float)
            found.append(_indirect(lower[:, last, last].swapaxes(1, 2), scale[last, last]))
    return np.concatenate(found)


def _indirect(factors: Array, scale: Array) -> Array:
    """From each resample's T on the orthonormal columns, which `scale` takes back to the original ones."""
    t = factors @ scale
    a, b = t[:, 0, 1:-1] / t[:, 0, :1], np.linalg.solve(t[:, 1:-1, 1:-1], t[:, 1:-1, -1:])[:, :, 0]
    estimable = np.diagonal(factors, axis1=1, axis2=2)[:, :-1].min(axis=1, keepdims=True) > _VANISHED
    return np.where(estimable, a * b, np.nan)


def _drawn(counts: Array, replications: int, batch: int, seed: int) -> Iterator[Array]:
    """Batches of resamples by units: how often each is drawn. A unit stands for `counts` observations."""
    random, units, total = np.random.default_rng(seed), len(counts), round(counts.sum())
    for done in progress.track(N_("Resampling"), range(0, replications, batch)):
        size = min(batch, replications - done)
        if total > units:
            yield random.multinomial(total, counts / total, size).astype(float)
        else:  # The same distribution, several times faster.
            drawn = random.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
            yield np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units).astype(float)


def _dummies(
    absorbed: Sequence[Codes], groups: Codes | None, weights: Array
) -> tuple[Callable[[Codes], Array], int]:
    """For the rows of whole groups, the dummies of the effects to estimate again; and how many there are.

    A unit's own effect is the same however often it is drawn, but a period's depends on which units are. The
    dummies are taken about the means of the largest factor that lies within the groups.
    """
    largest_first = sorted(absorbed, key=lambda codes: -codes.max())
    nested = next((codes for codes in largest_first if groups is not None and _within(codes, groups)), None)
    crossing = [codes for codes in absorbed if nested is None or not _within(nested, codes)]
    sizes = [int(codes.max()) + 1 for codes in crossing]

    def dummies(members: Codes) -> Array:
        block = np.hstack([np.eye(size)[codes[members]] for codes, size in zip(crossing, sizes, strict=True)])
        if nested is not None:
            level, weight = np.unique(nested[members], return_inverse=True)[1], weights[members]
            totals = np.zeros((level.max() + 1, block.shape[1]))
            np.add.at(totals, level, block * weight[:, None])
            block -= (totals / np.bincount(level, weight)[:, None])[level]
        return block

    return dummies, sum(sizes) if sum(sizes) <= MAX_REFITTED_LEVELS else 0


def _within(inner: Codes, outer: Codes) -> bool:
    """Whether each level of `inner` occurs with only one of `outer`."""
    seen = np.zeros(inner.max() + 1, np.intp)
    seen[inner] = outer
    return bool((seen[inner] == outer).all())
