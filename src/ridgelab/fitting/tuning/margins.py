"""The smallest k at which some conditions hold."""

from collections.abc import Callable, Sequence

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.search import largest_k, smallest_k
from ridgelab.numerics.spectrum import Spectrum

Margin = Callable[[Array], Array]
"""From an array of k to numbers that are at least 0 wherever a condition holds."""

_POINTS_PER_DECADE = 48

# Each round narrows the bracket 32-fold, from a step of 5% to about twelve digits.
_SUBDIVISIONS, _ROUNDS = 32, 7
_STEPS = np.linspace(0, 1, _SUBDIVISIONS + 1)


def first_k(spectrum: Spectrum, margins: Sequence[Margin], limit: float = np.inf) -> float:
    """The smallest k up to `limit` at which every margin holds, or infinity if there is none."""
    values = spectrum.values
    low, high = 1e-4 * values[-1], 1e4 * values[0]
    points = low * (high / low) ** np.linspace(0, 1, int(_POINTS_PER_DECADE * np.log10(high / low)))
    grid = np.unique(
        np.minimum(np.concatenate([[0.0, smallest_k(values)], points, [largest_k(values)]]), limit)
    )

    def first(k: Array) -> int:
        """The position of the first k at which all hold, or the number of them."""
        holds = margins[0](k) >= 0
        for margin in margins[1:]:
            holds &= margin(k) >= 0
        index = int(holds.argmax())
        return index if holds[index] else len(k)

    if (index := first(grid)) == len(grid):
        return np.inf
    below, above = float(grid[max(index - 1, 0)]), float(grid[index])
    for _ in range(_ROUNDS if index else 0):
        inside = below * (above / below) ** _STEPS if below else above * _STEPS
        inside[-1] = above
        index = first(inside[1:-1])
        below, above = inside[index : index + 2].tolist()
    return above
