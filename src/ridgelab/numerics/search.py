"""The global minimum of a smooth criterion over k from 0 to infinity."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ridgelab.numerics.dd import Array

Criterion = Callable[[NDArray[np.inexact]], NDArray[np.inexact]]
"""From an array of k to the criterion at each. It must be analytic, since it is given complex k."""

# A criterion depends on k through k/(λ + k), which takes two decades to go from .1 to .9.
_POINTS_PER_DECADE = 8

# Outside these multiples of the least and greatest λ, ridge is least squares or the mean, to rounding.
_NEGLIGIBLE, _OVERWHELMING = 1e-16, 1e8

_STEP = 1e-20


def smallest_k(values: Array) -> float:
    """A k that stands for the limit at 0, where a criterion may be 0/0."""
    return _NEGLIGIBLE * float(values[-1])


def largest_k(values: Array) -> float:
    """A k that stands for infinity: it leaves nothing of any coefficient."""
    return _OVERWHELMING * float(values[0])


def best_k(criterion: Criterion, values: Array) -> float:
    """The k that minimizes `criterion` on the eigenvalues `values`: 0 and `largest_k` included.

    Every local minimum is found as a root of the derivative, taken by a complex step. That places k
    to full precision, where comparing values of a flat criterion would give half the digits or none.
    """

    def slope(log_k: Array) -> Array:
        slopes: Array = criterion(np.exp(log_k) * (1 + _STEP * 1j)).imag / _STEP
        return slopes

    grid = _log_grid(values)
    slopes = slope(grid)
    turns = np.flatnonzero((slopes[:-1] < 0) & (slopes[1:] >= 0))
    candidates = [np.exp(_root(slope, grid[i : i + 2], slopes[i : i + 2])) for i in turns]
    if not slopes[0] < 0:
        candidates.insert(0, 0.0)
    if slopes[-1] < 0:
        candidates.append(largest_k(values))
    heights = criterion(np.maximum(candidates, smallest_k(values))).real
    return float(candidates[np.argmin(heights)])


def _log_grid(values: Array) -> Array:
    """Close points where the filters move, and one a decade beyond, where they are all but linear in k."""
    ends = np.log([smallest_k(values), 1e-4 * values[-1], 1e2 * values[0], largest_k(values)])
    steps = np.log(10) / np.array([1, _POINTS_PER_DECADE, 1])
    return np.concatenate([*map(np.arange, ends[:-1], ends[1:], steps), ends[-1:]])


def _root(function: Callable[[Array], Array], bracket: Array, heights: Array) -> float:
    """The Illinois form of false position."""
    (old, new), (old_height, new_height) = bracket, heights
    for _ in range(100):
        if new_height == 0 or abs(new - old) < 1e-13:
            break
        guess = new - new_height * (new - old) / (new_height - old_height)
        if guess == new:
            break
        height = function(np.array([guess]))[0]
        if (height < 0) == (new_height < 0):
            old_height /= 2
        else:
            old, old_height = new, new_height
        new, new_height = guess, height
    return float(new)
