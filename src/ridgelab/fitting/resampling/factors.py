"""Factors in a resample: a baseline that is not drawn, and refits that eliminate many dummies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.fit import Settings
from ridgelab.fitting.tuning.press import SCARCE
from ridgelab.model import Model
from ridgelab.model.formula.design import Feature
from ridgelab.model.formula.factors import Level
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.numerics.bordered import LARGEST_K, Bordered
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.search import best_k, smallest_k
from ridgelab.numerics.spectrum import Spectrum

# Eliminating the dummies pays where there are this many of them, and this many for each other term. Each k
# that is tried costs the cube of the other terms, so those must also be few.
_FEWEST_DUMMIES, _DUMMIES_PER_TERM, _MOST_OTHERS = 80, 4, 64

# Dummies whose means add up to more than this leave no row to the baseline.
_EVERY_ROW = 1 - 1e-12


class Baselines:
    """A level's coefficient is its difference from the baseline, so it has none where that has no rows."""

    def __init__(self, model: Model) -> None:
        means = model.spectrum.scaling.means
        self._factors = [
            (own, _measured_at_baseline(model.design.features, own))
            for own in _dummies(model)
            if means[own].sum() <= _EVERY_ROW and not model.effects
        ]

    def lost(self, means: Array) -> list[int]:
        """Where those coefficients stand, with the intercept first, in a resample with these `means`."""
        return [at for own, measured in self._factors if means[own].sum() > _EVERY_ROW for at in measured]


@dataclass(frozen=True, eq=False)
class ManyLevels:
    """For least squares, and for ridge at a given k or by GCV. Any other estimator needs the spectrum."""

    settings: Settings
    spectrum: Spectrum
    """Both are those of the whole sample."""
    baselines: Baselines
    rows: Rows
    """With the terms that are no dummies of the factor."""
    codes: Codes
    rounding: Array
    order: Codes
    """Where the intercept and each of the model's terms stands in `Bordered.coefficients`."""

    @staticmethod
    def of(model: Model, estimator: Estimator, settings: Settings) -> "ManyLevels | None":
        linear = isinstance(estimator, Ridge | LeastSquares)
        dummies = max(_dummies(model), key=len, default=list[int]())
        others = np.delete(np.arange(len(model.names)), dummies).tolist()
        if (
            len(dummies) < max(_FEWEST_DUMMIES, _DUMMIES_PER_TERM * len(others))
            or len(others) > _MOST_OTHERS
            or not (linear and settings.chosen_by in (None, "gcv"))
            or not (model.family == GAUSSIAN and model.has_least_squares)
            or model.effects
        ):
            return None
        rows, order = model.all_rows(), np.argsort([-1, *others, *dummies])
        codes = (rows.x[:, dummies] @ np.arange(1, len(dummies) + 1)).astype(np.intp)
        rounding = model.rounding[[*others, -1]]
        return ManyLevels(
            settings, model.spectrum, Baselines(model), rows.with_terms(others), codes, rounding, order
        )

    def refitted(self, counts: Array) -> Array | None:
        """For the rows with these frequencies: k, the coefficients, and those of least squares.

        None where the resample needs its spectrum after all.
        """
        drawn, settings = np.flatnonzero(counts), self.settings
        rows, levels = replace(self.rows[drawn], counts=counts[drawn]), len(self.order) - len(self.rounding)
        if not (equations := Bordered.of(rows, self.codes[drawn], levels, self.rounding)):
            return None
        dependences, lacks_baseline = int((equations.sizes == 0).sum()), bool(self.codes[drawn].all())
        if dependences > len(self.spectrum.relations) + lacks_baseline:
            return None
        k = settings.ridge_k or 0.0
        if settings.chosen_by:
            k = best_k(equations.gcv, equations.bounds)
        is_unique, is_scarce = not dependences, equations.rank > (1 - SCARCE) * (rows.count - 1)
        if k > LARGEST_K or is_scarce or not (is_unique or settings.tuned):
            return None
        own = equations.coefficients(max(k, smallest_k(equations.bounds)))
        is_whole = equations.rank == self.spectrum.rank and is_unique
        least_squares = equations.coefficients(0.0) if is_whole else np.full(len(own), np.nan)
        own, means = own[self.order], np.hstack([1.0, equations.centre[:-1], np.zeros(levels)])
        means[-levels:][equations.present] = equations.shares
        own[self.baselines.lost(means[self.order][1:])] = np.nan
        figures = np.hstack([k if settings.tuned else np.nan, own, least_squares[self.order]])
        return figures * np.nan if np.isnan(own).all() else figures


def _measured_at_baseline(features: Sequence[Feature], dummies: list[int]) -> list[int]:
    """Where the coefficients stand that need the baseline of these dummies, with the intercept first.

    They come in pairs: the intercept and `g[b]`, or `x`, which is the baseline's slope, and `x:g[b]`.
    """
    factors = {part.factor for part in features[dummies[0]].parts if isinstance(part, Level)}
    places = {frozenset(parts): at for at, parts in enumerate([(), *(each.parts for each in features)])}
    found = set[int]()
    for parts, at in places.items():
        rest = parts - {part for part in parts if isinstance(part, Level) and part.factor in factors}
        if rest != parts and rest in places:
            found |= {at, places[rest]}
    return sorted(found)


def _dummies(model: Model) -> list[list[int]]:
    """The columns of each term that is a factor, or a product of factors."""
    features, groups = model.design.features, model.design.groups.values()
    return [list(own) for own in groups if all(isinstance(part, Level) for part in features[own[0]].parts)]
