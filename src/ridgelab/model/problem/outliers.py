"""The terms whose variation is nearly all that of a few outliers."""

import numpy as np

from ridgelab.model.problem.likelihood import Reader
from ridgelab.numerics.dd import Array, Reals
from ridgelab.numerics.rows import Rows

# So many values at each end of a term may be outliers, but no more than one in so many observations.
_FEW, _ONE_IN = 3, 10

# An SD this many times the range of the other values leaves them about a hundredth of the variation.
_DOMINANT = 2.0

# A term that is constant but for this many values at each end, as one of a rare level is, has no outliers.
_RARE = 10

# Values that agree to this share of their size are the same.
_TIED = 1e-6


def dominated_terms(reader: Reader) -> dict[int, float]:
    """Their positions, each with its farthest value."""
    problem = reader.problem
    ends = reader.map_rows(lambda rows: _ends(_observations(rows)), lambda a, b: _ends(np.vstack([a, b])))
    few, rare = min(_FEW, int(problem.n // _ONE_IN)), min(_RARE, int(problem.n // 3))
    low, high = ends[few], ends[-1 - few]
    varies = problem.independent.scaling.in_fit & ~np.isclose(ends[rare], ends[-1 - rare], _TIED, atol=0)
    dominated = varies & (problem.summary.deviations[:-1] > _DOMINANT * (high - low))
    farthest = np.where(ends[-1] - high > low - ends[0], ends[-1], ends[0])
    return {term: float(farthest[term]) for term in np.flatnonzero(dominated).tolist()}


def _observations(rows: Rows) -> Reals:
    """A row with a frequency is repeated, as often as a cut could reach."""
    if rows.counts is None:
        return rows.x
    return np.repeat(rows.x, np.ceil(rows.counts.clip(max=_RARE + 1)).astype(int), axis=0)


def _ends(values: Reals) -> Array:
    """Each column in order, without the middle values that no cut reaches."""
    return np.delete(np.sort(values, axis=0), slice(_RARE + 1, -_RARE - 1), axis=0).astype(float)
