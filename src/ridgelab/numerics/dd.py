"""Arrays of double-doubles: each number is an unevaluated sum of two doubles, good to about 104 bits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Reals = NDArray[np.floating | np.integer | np.bool_]
"""Numbers in the dtype that they came in, since doubles would take a copy."""

_SPLITTER = 2.0**27 + 1
_SLICES = 3

# Arithmetic makes many temporaries, so large matrices are worked on in strips of this many cells, and
# multiplied in square tiles of this order.
_STRIP_CELLS, _TILE = 2**14, 512


def two_sum(a: Array, b: Any) -> tuple[Array, Array]:
    """The rounded sum, and exactly what rounding lost."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded product, and exactly what rounding lost."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(a: Array) -> tuple[Array, Array]:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


@dataclass(frozen=True, slots=True, eq=False)
class DD:
    """`hi + lo`, where `hi` is the nearest double. Operators broadcast and accept plain arrays."""

    hi: Array
    lo: Array

    __array_ufunc__ = None  # So that `array * DD` comes here.

    @staticmethod
    def of(value: "DD | ArrayLike") -> "DD":
        if isinstance(value, DD):
            return value
        hi = np.asarray(value, dtype=np.float64)
        return DD(hi, np.zeros(hi.shape))

    @staticmethod
    def zeros(shape: int | tuple[int, ...]) -> "DD":
        return DD(np.zeros(shape), np.zeros(shape))

    @staticmethod
    def hstack(parts: "list[DD]") -> "DD":
        return DD(np.hstack([part.hi for part in parts]), np.hstack([part.lo for part in parts]))

    @property
    def T(self) -> "DD":
        return DD(self.hi.T, self.lo.T)

    def diagonal(self) -> "DD":
        return DD(self.hi.diagonal(), self.lo.diagonal())

    def __getitem__(self, index: Any) -> "DD":
        return DD(self.hi[index], self.lo[index])

    def __setitem__(self, index: Any, value: "DD") -> None:
        self.hi[index], self.lo[index] = value.hi, value.lo

    def __neg__(self) -> "DD":
        return DD(-self.hi, -self.lo)

    def __add__(self, other: "DD | ArrayLike") -> "DD":
        if isinstance(other, DD):
            total, lost = two_sum(self.hi, other.hi)
            return DD(*two_sum(total, lost + (self.lo + other.lo)))
        total, lost = two_sum(self.hi, other)
        return DD(*two_sum(total, lost + self.lo))

    def __sub__(self, other: "DD | ArrayLike") -> "DD":
        return self + (-other if isinstance(other, DD) else np.negative(other))

    def __rsub__(self, other: ArrayLike) -> "DD":
        return -self + other

    def __mul__(self, other: "DD | ArrayLike") -> "DD":
        other = DD.of(other)
        product, lost = two_product(self.hi, other.hi)
        return _renormalized(product, lost + (self.hi * other.lo + self.lo * other.hi))

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: "DD | ArrayLike") -> "DD":
        other = DD.of(other)
        first = self.hi / other.hi
        return _renormalized(first, (self - other * first).hi / other.hi)

    def __rtruediv__(self, other: ArrayLike) -> "DD":
        return DD.of(other) / self

    def __pow__(self, exponent: int) -> "DD":
        if exponent < 0:
            return 1.0 / self**-exponent
        if exponent < 2:
            return self if exponent else DD.of(np.ones_like(self.hi))
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def sqrt(self) -> "DD":
        """The square root of positive numbers."""
        root = np.sqrt(self.hi)
        return _renormalized(root, (self - DD(*two_product(root, root))).hi / (2 * root))

    def sum(self) -> "DD":
        """The sum over the first axis, by pairs."""
        if not len(self.hi):
            return DD.zeros(self.hi.shape[1:])
        rest = self
        while (size := len(rest.hi)) > 1:
            paired = rest[: size // 2] + rest[size // 2 : size // 2 * 2]
            if size % 2:
                paired[0] = paired[0] + rest[-1]
            rest = paired
        return rest[0]


def _renormalized(large: Array, small: Array) -> DD:
    hi = large + small
    return DD(hi, small - (hi - large))


def strips(height: int, width: int) -> list[slice]:
    """Runs of a matrix's rows, so short that temporaries of their size stay in the cache."""
    step = max(_STRIP_CELLS // max(width, 1), 1)
    return [slice(start, start + step) for start in range(0, height, step)]


def by_strips(strip: Callable[[slice], DD], shape: tuple[int, ...]) -> DD:
    """A matrix from a function that gives any run of its rows."""
    if len(runs := strips(*shape)) < 2:
        return strip(slice(None))
    whole = DD(np.empty(shape), np.empty(shape))
    for rows in runs:
        whole[rows] = strip(rows)
    return whole


def tiles(size: int) -> list[slice]:
    return [slice(start, start + _TILE) for start in range(0, size, _TILE)]


def power_of_two(values: Array) -> Array:
    """The least power of two above the size of each value. Scaling by it rounds nothing."""
    powers: Array = np.ldexp(1.0, np.frexp(values)[1])
    return powers


def head_grid(matrix: Array) -> Array:
    """For each column, a power of two about 2⁻²⁶ of its length.

    Columns rounded to these grids have inner products below 2⁵³ grid units, partial sums included
    (Cauchy–Schwarz), so BLAS computes them with no rounding at all.
    """
    return power_of_two(np.sqrt(np.einsum("ij,ij->j", matrix, matrix))) / 2**26


def rounder(grid: Array) -> Array:
    """The number that rounds a value to `grid` when added and then taken away."""
    return 1.5 * 2.0**52 * grid


def _sliced(matrix: DD) -> tuple[list[Array], list[Array]]:
    """Heads whose products are exact, and what is left of the matrix after each."""
    heads, rests = [], []
    hi, lo = matrix.hi, matrix.lo
    for _ in range(_SLICES):
        magic = rounder(head_grid(hi))
        heads.append((hi + magic) - magic)
        hi, lo = two_sum(hi - heads[-1], lo)
        rests.append(hi)
    return heads, rests


def cross(a: DD, b: DD, *, symmetric: bool = False) -> DD:
    """a′b from ten BLAS products, good to about 104 bits of the product of the columns' lengths."""
    shape = a.hi.shape[1], b.hi.shape[1]
    if max(shape) <= _TILE:
        slices = _sliced(a)
        return _product(slices, slices if b is a else _sliced(b), b.hi)
    whole = DD(np.empty(shape), np.empty(shape))
    for columns in tiles(shape[1]):
        slices = _sliced(b[:, columns])
        for rows in tiles(columns.stop if symmetric else shape[0]):
            whole[rows, columns] = tile = _product(_sliced(a[:, rows]), slices, b.hi[:, columns])
            if symmetric and rows != columns:
                whole[columns, rows] = tile.T
    return whole


def _product(a: tuple[list[Array], list[Array]], b: tuple[list[Array], list[Array]], whole_b: Array) -> DD:
    (a_heads, a_rests), (b_heads, b_rests) = a, b
    small = a_rests[-1].T @ whole_b
    for i, head in enumerate(a_heads):
        small += head.T @ b_rests[_SLICES - 1 - i]
    total, lost = small, np.zeros_like(small)
    for order in reversed(range(_SLICES)):
        for i in range(order + 1):
            total, error = two_sum(total, a_heads[i].T @ b_heads[order - i])
            lost += error
    return DD(*two_sum(total, lost))
