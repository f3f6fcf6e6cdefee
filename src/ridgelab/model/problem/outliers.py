"""The terms whose variation is nearly all that of a few outliers."""

import numpy as np

from ridgelab.model.problem.likelihood import Reader
from ridgelab.numerics.dd import Array, Reals

# So many values at each end of a term may be outliers.
_FEW = 3

# An SD this many times the range of the other values leaves them about a hundredth of the variation.
_DOMINANT = 2.0

# A term that is constant but for this many values at each end, as one of a rare level is, has no outliers.
_RARE = 10

# Values that agree to this share of their size are the same.
_TIED = 1e-6


def dominated_terms(reader: Reader) -> dict[int, float]:
    """Their positions, each with its farthest value."""
    scaling, third = reader.problem.independent.scaling, reader.problem.rows_used // 3
    ends = reader.map_rows(lambda rows: _ends(rows.x), lambda a, b: _ends(np.vstack([a, b])))
    (low, high), middle = (ends[[min(cut, third), -1 - min(cut, third)]] for cut in (_FEW, _RARE))
    varies = scaling.in_fit & ~np.isclose(middle[0], middle[1], rtol=_TIED, atol=0)
    dominated = varies & (scaling.lengths / np.sqrt(scaling.total_weight) > _DOMINANT * (high - low))
    farthest = np.where(ends[-1] - high > low - ends[0], ends[-1], ends[0])
    return {term: float(farthest[term]) for term in np.flatnonzero(dominated).tolist()}


def _ends(values: Reals) -> Array:
    """Each column in order, without the middle values that no cut reaches."""
    return np.delete(np.sort(values, axis=0), slice(_RARE + 1, -_RARE - 1), axis=0).astype(float)
