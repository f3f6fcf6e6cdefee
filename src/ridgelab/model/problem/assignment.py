"""Which fold each observation falls in, decided by its position and the seed alone.

Every run of `FOLDS` consecutive observations is dealt out one to a fold, starting from a fold that a
hash of the run's number picks. So the folds are of equal size, and neither the block size nor the
partitioning of the data matters. A row with a frequency is that many consecutive observations.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows

FOLDS = 10

# Smaller shares of an observation than this are left by rounding fractional frequencies.
_CRUMB = 1e-9


def hashed(numbers: NDArray[np.integer], seed: int, count: int) -> NDArray[np.intp]:
    """One of `count` values for each whole number, as if at random: SplitMix64's mixing function."""
    state = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    state += np.random.SeedSequence(seed).generate_state(1, np.uint64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(multiplier)
    state ^= state >> np.uint64(31)
    return np.asarray(state % np.uint64(count), dtype=np.intp)


def fold_of(before: NDArray[np.int64], seed: int) -> NDArray[np.intp]:
    """The fold of each observation, given how many come before it."""
    return (hashed(before // FOLDS, seed, FOLDS) + before) % FOLDS


def _dealt(observations: Array, seed: int) -> Array:
    """Folds by entries: how many of the first so many `observations` each fold has."""
    runs, rest = np.divmod(observations, FOLDS)
    turn = (np.arange(FOLDS)[:, None] - hashed(runs, seed, FOLDS)) % FOLDS
    dealt: Array = runs + np.clip(rest - turn, 0, 1)
    return dealt


def fold_shares(rows: Rows, before: Array, seed: int) -> Array:
    """Folds by rows: how many of each row's observations a fold has. `before` counts those ahead of it."""
    if rows.counts is not None:
        return _dealt(before + rows.counts, seed) - _dealt(before, seed)
    return np.where(np.arange(FOLDS)[:, None] == fold_of(before.astype(np.int64), seed), 1.0, 0.0)


def row_numbers(rows: Rows) -> NDArray[np.int64]:
    """NumPy would spell out a range slowly."""
    numbers = rows.numbers
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers


def counts_of(rows: Rows) -> Array:
    return np.ones(len(rows)) if rows.counts is None else rows.counts


def observations_before(rows: Rows) -> Array:
    """How many observations of `rows` come before each row."""
    return np.append(0.0, np.cumsum(counts_of(rows))[:-1])


def portion(rows: Rows, counts: Array) -> Rows:
    """The rows with these frequencies in place of their own, without those that have none."""
    present = np.flatnonzero(counts > _CRUMB * counts_of(rows))
    return rows[present] if rows.counts is None else replace(rows[present], counts=counts[present])
