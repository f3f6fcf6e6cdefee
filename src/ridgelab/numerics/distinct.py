"""The distinct values of a column of numbers. Whole numbers that lie close together need no sorting."""

from collections.abc import Sequence

import numpy as np

from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.rows import Codes

# Whole numbers are looked up in a table if their range is within this many times their count.
_TABLE_SIZE = 4


def offsets(numbers: Reals) -> Codes | None:
    """From the least, if they are whole and lie close enough together to index a table."""
    if not (len(numbers) and numbers.max() - (least := numbers.min()) < _TABLE_SIZE * len(numbers)):
        return None
    with np.errstate(invalid="ignore"):
        whole = numbers.astype(np.intp)
    if numbers.dtype != whole.dtype and (whole != numbers).any():
        return None
    whole -= int(least)
    return whole


def distinct(numbers: Reals) -> tuple[Reals, Codes]:
    """As `np.unique` gives them, with each row's position among them."""
    if (steps := offsets(numbers)) is None:
        return np.unique(numbers, return_inverse=True)
    present = np.zeros(steps.max() + 1, bool)
    present[steps] = True
    places = steps if present.all() else (np.cumsum(present) - 1).take(steps)
    return np.flatnonzero(present) + numbers.min(), places


def label_of_each(levels: Codes, labels: Reals, count: int) -> Array | None:
    """The rows' label at each of `count` levels, or NaN with no rows. None if one has several."""
    found = np.full(count, np.nan)
    found[levels] = labels
    return found if (found.take(levels) == labels).all() else None


def agreed(first: Sequence[Array | None], second: Sequence[Array | None]) -> list[Array | None]:
    """Merges what `label_of_each` gave for two runs of rows, factor by factor."""
    return [
        None if a is None or b is None or (np.abs(a - b) > 0).any() else np.fmax(a, b)
        for a, b in zip(first, second, strict=True)
    ]
