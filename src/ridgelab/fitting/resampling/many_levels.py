"""Refits of a model whose terms are mostly one factor's dummies, without the spectrum of each resample."""

from dataclasses import dataclass, replace

import numpy as np

from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.fit import Settings
from ridgelab.fitting.tuning.press import SCARCE
from ridgelab.model import Model
from ridgelab.model.formula.factors import Level
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.numerics.bordered import LARGEST_K, Bordered
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Codes, Rows
from ridgelab.numerics.search import best_k, smallest_k

# Eliminating the dummies pays where there are this many of them, and this many for each other term.
_FEWEST_DUMMIES, _DUMMIES_PER_TERM = 80, 4


@dataclass(frozen=True, eq=False)
class ManyLevels:
    """For least squares, and for ridge at a given k or by GCV. Any other estimator needs the spectrum."""

    settings: Settings
    rank: int
    """Both are those of the whole sample."""
    rows: Rows
    """With the terms that are no dummies of the factor."""
    codes: Codes
    rounding: Array
    order: Codes
    """Where the intercept and each of the model's terms stands in `Bordered.coefficients`."""

    @staticmethod
    def of(model: Model, estimator: Estimator, settings: Settings) -> "ManyLevels | None":
        design, linear = model.design, isinstance(estimator, Ridge | LeastSquares)
        factors = (
            list(own)
            for own in design.groups.values()
            if all(isinstance(part, Level) for part in design.features[own[0]].parts)
        )
        dummies = max(factors, key=len, default=list[int]())
        others = np.delete(np.arange(len(model.names)), dummies).tolist()
        if (
            len(dummies) < max(_FEWEST_DUMMIES, _DUMMIES_PER_TERM * len(others))
            or not (linear and settings.chosen_by in (None, "gcv"))
            or not (model.family == GAUSSIAN and model.has_least_squares)
            or model.effects
        ):
            return None
        rows, order = model.all_rows(), np.argsort([-1, *others, *dummies])
        codes = (rows.x[:, dummies] @ np.arange(1, len(dummies) + 1)).astype(np.intp)
        rounding = model.rounding[[*others, -1]]
        return ManyLevels(settings, model.spectrum.rank, rows.with_terms(others), codes, rounding, order)

    def refitted(self, counts: Array) -> Array | None:
        """For the rows with these frequencies: k, the coefficients, and those of least squares.

        None where the resample needs its spectrum after all.
        """
        drawn, settings = np.flatnonzero(counts), self.settings
        rows, levels = replace(self.rows[drawn], counts=counts[drawn]), len(self.order) - len(self.rounding)
        if not (equations := Bordered.of(rows, self.codes[drawn], levels, self.rounding)):
            return None
        k = settings.ridge_k or 0.0
        if settings.chosen_by:
            k = best_k(equations.gcv, equations.bounds)
        is_unique, is_scarce = equations.sizes.all(), equations.rank > (1 - SCARCE) * (rows.count - 1)
        if k > LARGEST_K or is_scarce or not (is_unique or settings.tuned):
            return None
        own = equations.coefficients(max(k, smallest_k(equations.bounds)))
        is_whole = equations.rank == self.rank and is_unique
        least_squares = equations.coefficients(0.0) if is_whole else np.full(len(own), np.nan)
        return np.hstack([k if settings.tuned else np.nan, own[self.order], least_squares[self.order]])
