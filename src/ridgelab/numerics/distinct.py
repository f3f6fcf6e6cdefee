"""The distinct values of a column of numbers. Whole numbers that lie close together need no sorting."""

import numpy as np

from ridgelab.numerics.dd import Reals
from ridgelab.numerics.rows import Codes

# Whole numbers are looked up in a table if their range is within this many times their count.
_TABLE_SIZE = 4


def offsets(numbers: Reals) -> Codes | None:
    """From the least, if they are whole and lie close enough together to index a table."""
    if not (len(numbers) and numbers.max() - (least := numbers.min()) < _TABLE_SIZE * len(numbers)):
        return None
    whole = (numbers - least).astype(np.intp)
    return whole if least % 1 == 0 and (whole + least == numbers).all() else None


def distinct(numbers: Reals) -> tuple[Reals, Codes]:
    """As `np.unique` gives them, with each row's position among them."""
    if (steps := offsets(numbers)) is None:
        return np.unique(numbers, return_inverse=True)
    present = np.zeros(steps.max() + 1, bool)
    present[steps] = True
    return np.flatnonzero(present) + numbers.min(), steps if present.all() else (np.cumsum(present) - 1)[
        steps
    ]
