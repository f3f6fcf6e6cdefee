"""A block of complete rows, as the kernels take them, and how many rows a block or a figure holds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array, Mask, Reals

_CACHE_CELLS, _MOST_CELLS = 2**17, 2**23
_ARRAYS = ("x", "y", "weights", "counts", "x_low", "levels")

Codes = NDArray[np.intp]


class Absorbed(Protocol):
    """The effects that some rows are within."""

    def of_response(self, levels: Codes) -> Array: ...

    def leverages(self, levels: Codes, weights: Array | None) -> Array: ...


@dataclass(frozen=True, eq=False)
class Rows:
    x: Reals
    """The predictors, rows by terms, of any numeric dtype. Kernels compute in doubles."""
    y: Array
    numbers: NDArray[np.int64] | range
    """Each row's number in the data, counted from 1."""
    weights: Array | None = None
    """Inverse variances, all positive."""
    counts: Array | None = None
    """How many times each row occurs, all positive."""
    x_low: Array | None = None
    """What rounding `x` to doubles lost, where terms are computed from the columns."""
    levels: Codes | None = None
    """Rows by absorbed factors: the level of each, counted from 0."""
    absorbed: Absorbed | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def count(self) -> float:
        """The number of observations."""
        return len(self) if self.counts is None else float(self.counts.sum())

    @property
    def case_weights(self) -> Array | None:
        """Each row's weight in a sum of squares: its weight times its count."""
        if self.weights is None or self.counts is None:
            return self.counts if self.weights is None else self.weights
        return self.weights * self.counts

    @property
    def case_weights_or_ones(self) -> Array:
        weights = self.case_weights
        return np.ones(len(self)) if weights is None else weights

    @property
    def log_weights(self) -> float:
        if self.weights is None:
            return 0.0
        return float((np.log(self.weights) * (1 if self.counts is None else self.counts)).sum())

    @property
    def effects(self) -> Array | float:
        """What absorbing took from the response. Adding it puts a value back on the response's own scale."""
        return self.absorbed.of_response(self.levels) if self.absorbed and self.levels is not None else 0.0

    @property
    def absorbed_leverages(self) -> Array | float:
        """What the absorbed effects add to each row's leverage, for a weight of 1."""
        if self.absorbed is None or self.levels is None:
            return 0.0
        return self.absorbed.leverages(self.levels, self.weights)

    def __getitem__(self, index: slice | Mask | NDArray[np.intp]) -> "Rows":
        at = index if isinstance(index, slice) or np.asarray(index).dtype != bool else np.flatnonzero(index)
        numbers: Any = self.numbers
        if isinstance(numbers, range) and not isinstance(at, slice):  # NumPy would spell it out slowly.
            numbers = np.arange(numbers.start, numbers.stop, numbers.step)
        parts = {name: _at(part, at) for name in _ARRAYS if (part := getattr(self, name)) is not None}
        return Rows(numbers=numbers[at], absorbed=self.absorbed, **parts)

    def with_terms(self, indices: Sequence[int]) -> "Rows":
        index = np.asarray(indices, dtype=np.intp)
        return replace(self, x=self.x[:, index], x_low=None if self.x_low is None else self.x_low[:, index])

    def pieces(self, size: int | None = None) -> Iterator["Rows"]:
        """Views of `size` rows each. By default a piece fits in the processor's cache."""
        size = size or cache_rows(self.x.shape[1])
        return (self[start : start + size] for start in range(0, len(self), size))

    def tasks(self) -> Iterator["Rows"]:
        """Views to hand to threads: up to eight pieces long, equal, and a multiple of four in number."""
        piece = cache_rows(self.x.shape[1])
        count = 4 * math.ceil(len(self) / (32 * piece))
        return self.pieces(max(math.ceil(len(self) / max(count, 1)), piece))

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]

        names = (name for name in ("numbers", *_ARRAYS) if getattr(parts[0], name) is not None)
        joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return Rows(absorbed=parts[0].absorbed, **joined)


def _at(values: NDArray[Any], index: slice | NDArray[Any]) -> NDArray[Any]:
    """Columns whose values lie side by side stay so. `take` may copy all, which a few rows do not repay."""
    if isinstance(index, slice) or 10 * len(index) < len(values):
        return values[index]
    return values.T.take(index, axis=1).T if values.strides[0] < values.strides[-1] else values.take(index, 0)


def cache_rows(terms: int) -> int:
    """Rows that fill about 1 MB, but enough of them for BLAS to run at full speed."""
    return min(max(_CACHE_CELLS // (terms + 2), 1024, min(5 * terms, _MOST_CELLS // (terms + 2))), 8192)


MAX_POINTS = 5000
"""The points in a plot of the rows. Of more, a random sample is drawn."""


def drawn_rows(rows: int) -> NDArray[np.intp]:
    """Every position below `rows`, or `MAX_POINTS` of them drawn at random, in order."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, MAX_POINTS), replace=False))
