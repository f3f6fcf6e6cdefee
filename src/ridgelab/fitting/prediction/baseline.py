"""Least squares as the yardstick of any linear fit's predictions: their intervals, and the data's region.

Collinear rows fill only a thin slice of the box that their ranges span, so a row can be within every range
and still far from all the data. Its leverage shows that.
For another family than the Gaussian, this is least squares of the working response at maximum likelihood.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.data import Block
from ridgelab.fitting.prediction.effects import KnownEffects, RowEffects
from ridgelab.fitting.prediction.last_row import LastRow
from ridgelab.inference.intervals import SeriesModel
from ridgelab.model.formula import Design
from ridgelab.model.problem.family import Plane
from ridgelab.numerics.dd import Array, Mask
from ridgelab.numerics.elimination import Relation
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.spectrum import Scaling

# So that the rows at the edge count as inside, on any machine.
_MARGIN = 1 + 1e-6

# With more terms than rows, each new row is a little further from the mean than the rows that made it.
_WIDE_MARGIN = 2.0**2

# New rows keep an exact dependence if they do so to this share of its terms' spread, or of their size.
_SPREAD_TOLERANCE, _SIZE_TOLERANCE = 1e-6, 1e-14


@dataclass(frozen=True, eq=False)
class Region:
    reach: float
    """The largest squared distance of a row of the data from the means."""
    low: Array | None
    high: Array | None
    """The range of each standardized term. Absent without least squares, where so few rows would show."""

    def __or__(self, other: "Region") -> "Region":
        reach = max(self.reach, other.reach)
        if self.low is None or self.high is None or other.low is None or other.high is None:
            return Region(reach, None, None)
        return Region(reach, np.minimum(self.low, other.low), np.maximum(self.high, other.high))

    def excludes(self, standardized: Array, distances: Array) -> Mask:
        if self.low is None or self.high is None:
            return distances > self.reach * _WIDE_MARGIN
        margin = (self.high - self.low) * (_MARGIN - 1)
        beyond = (standardized < self.low - margin) | (standardized > self.high + margin)
        return beyond.any(axis=1) | (distances > self.reach * _MARGIN)


@dataclass(frozen=True, eq=False)
class Baseline:
    """With too few rows for least squares, it has only the design, the scaling and the region."""

    design: Design
    scaling: Scaling
    slopes: Array | None = None
    inverse_root: Array | None = None
    """W, such that WW′ is the inverse of the predictors' correlations."""
    sigma: float = np.nan
    """The root of the dispersion, which has `df` degrees of freedom."""
    df: float = 0
    relations: tuple[Relation, ...] = ()
    region: Region | None = None
    series: SeriesModel | None = None
    """For a series, what gives the intervals of later periods."""
    last_row: LastRow | None = None
    """For a series, where its forecasts start. Like the region, it is read when first needed."""
    effects: KnownEffects | None = None
    """The absorbed ones. With them, `series` is that of the rows with their effects left in."""

    def within(self, x: Array, block: Block) -> tuple[Array, RowEffects | None]:
        """Rows of the design without their absorbed effects, if any."""
        if self.effects is None:
            return x, None
        found, scaling = self.effects.of_rows(x, block), self.scaling
        # A term that the effects absorb is part of the effect that a new level or a later period is given.
        borrowed = np.outer(found.new | found.later, ~scaling.in_fit)
        return np.where(borrowed, scaling.means, found.x), found

    @property
    def plane(self) -> Plane:
        assert self.slopes is not None
        return Plane(self.scaling.means, self.scaling.response_mean, self.slopes)

    def squared_distances(self, standardized: Array) -> Array:
        """z′R⁻¹z, or z′z where R has no inverse to use."""
        whitened = standardized if self.inverse_root is None else standardized @ self.inverse_root
        distances: Array = np.einsum("ij,ij->i", whitened, whitened)
        return distances

    def leverages(self, squared_distances: Array) -> Array:
        return self.scaling.intercept / self.scaling.total_weight + squared_distances

    def leverages_at(self, x: Array) -> Array:
        """For rows of the design."""
        return self.leverages(self.squared_distances(self.scaling.standardize(x)))

    def region_of(self, rows: Rows) -> Region:
        standardized = self.scaling.standardize(rows.x)
        reach = float(self.squared_distances(standardized).max())
        if self.inverse_root is None:
            return Region(reach, None, None)
        return Region(reach, standardized.min(axis=0), standardized.max(axis=0))

    def undetermined(self, x: Array) -> Mask:
        """The rows that break an exact dependence of the data, or change a term that was constant."""
        scaling = self.scaling
        constant = scaling.inverse_lengths == 0
        moved = np.abs(x[:, constant] - scaling.means[constant])
        sizes = np.abs(scaling.means[constant])
        for factor in self.effects.factors if self.effects else ():
            sizes += np.abs(factor.values[:-1][constant]).max(axis=1, initial=0)
        broken: Mask = (moved > _SPREAD_TOLERANCE * sizes).any(axis=1)
        for relation in self.relations:
            terms = relation.columns
            centred = x[:, terms] - scaling.means[terms]
            weights = np.append(relation.coefficients[terms[:-1]], -1)
            spreads = np.abs(centred) + 1 / (scaling.inverse_lengths[terms] * np.sqrt(scaling.total_weight))
            allowed = _SPREAD_TOLERANCE * spreads + _SIZE_TOLERANCE * np.abs(scaling.means[terms])
            broken |= np.abs(centred @ weights) > allowed @ np.abs(weights)
        return broken
