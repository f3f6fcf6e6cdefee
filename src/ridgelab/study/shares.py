"""Each variable's share of the R² of least squares, from the spectrum alone."""

import math
from typing import Literal

import numpy as np

from ridgelab.model import Model
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.numerics.dd import Array

ShareMethod = Literal["shapley", "relative_weights"]

MAX_SHAPLEY = 10
"""With more variables than this, the shares of R² are relative weights in place of Shapley values."""

_MAX_WORK = 2e10
_NOTHING_LEFT = 1e-9
"""A column of length 1 is made of the others if they leave less of it than this."""


def share_method(model: Model) -> ShareMethod | None:
    if not model.has_least_squares or model.family != GAUSSIAN:
        return None
    count = len({name for names in model.design.variables for name in names})
    few = count <= MAX_SHAPLEY and 2**count * len(model.names) ** 3 <= _MAX_WORK
    return "shapley" if few else "relative_weights"


def shares(model: Model) -> dict[str, float]:
    """They add up to R². There are none without least squares."""
    if (method := share_method(model)) is None:
        return {}
    names = list(dict.fromkeys(name for names in model.design.variables for name in names))
    divide = _shapley if method == "shapley" else _relative_weights
    return model.remembered(shares, lambda: divide(model, names))


def _shapley(model: Model, names: list[str]) -> dict[str, float]:
    """What a variable adds to R², on average over all orders. A product enters with its last variable."""
    spectrum, count = model.spectrum, len(names)
    roots = np.sqrt(spectrum.values)
    needs = np.array([sum(1 << names.index(name) for name in held) for held in model.design.variables])
    explained = np.zeros(1 << count)

    def extend(subset: int, first: int, left: Array) -> None:
        """`left` is what the variables in `subset` leave of each column and, last, of the response."""
        for place in range(first, count):
            larger = subset | 1 << place
            entering = np.flatnonzero((needs & ~larger == 0) & (needs & ~subset != 0))
            directions, lengths, _ = np.linalg.svd(left[:, entering], full_matrices=False)
            directions = directions[:, lengths > _NOTHING_LEFT]
            along = directions.T @ left
            explained[larger] = explained[subset] + along[:, -1] @ along[:, -1]
            extend(larger, place + 1, left - directions @ along)

    extend(0, 0, np.column_stack([spectrum.vectors.T, spectrum.coordinates]) * roots[:, None])
    subsets = np.arange(1 << count)
    sizes = np.array([subset.bit_count() for subset in range(1 << count)])
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    found = {}
    for place, name in enumerate(names):
        without = subsets[subsets >> place & 1 == 0]
        found[name] = float(weights[sizes[without]] @ (explained[without | 1 << place] - explained[without]))
    return found


def _relative_weights(model: Model, names: list[str]) -> dict[str, float]:
    """Johnson's (2000). The weight of a product is divided equally among its variables."""
    spectrum = model.spectrum
    scaled = spectrum.vectors * np.sqrt(spectrum.values)
    weights = (scaled @ spectrum.vectors.T) ** 2 @ (scaled @ spectrum.coordinates) ** 2
    found = dict.fromkeys(names, 0.0)
    for held, weight in zip(model.design.variables, weights.tolist(), strict=True):
        for name in held:
            found[name] += weight / len(held)
    return found
