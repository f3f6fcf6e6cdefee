"""The error of prediction of a run of fits, from the simplest on, and the rules that choose one of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.estimators.estimator import check_least_squares
from ridgelab.fitting.fit import Settings
from ridgelab.model.problem import Fold, Folds, Problem
from ridgelab.numerics.dd import Array

RULES = ("cv", "1se", "gcv")

# Errors this close, relative to their size, differ by rounding, and the simpler fit is taken.
_TIE = 1e-9


@dataclass(frozen=True)
class ComponentSettings(Settings):
    """How many components PCR or PLS keeps, and the rule that chose so."""

    tuned = "components"

    rule: str | None
    components: int
    seed: int | None


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    rmse: Array
    low: Array
    """The root of the mean squared error less its standard error over the folds, or NaN with no folds."""
    high: Array

    @staticmethod
    def cross_validated(problem: Problem, folds: Folds, errors: Callable[[Fold], Array]) -> "ErrorCurve":
        """`errors` gives a fold's sum of squared errors for each fit. The standard error is glmnet's."""
        sums, weights = map(np.array, zip(*((errors(fold), fold.weight) for fold in folds), strict=True))
        total, weight = sums.sum(axis=0), float(weights.sum())
        count = max(problem.n, len(weights)) if folds.leave_one_out else len(weights)
        variances = weights @ (sums / weights[:, None] - total / weight) ** 2 / weight
        margin = weight * np.sqrt(variances / max(count - 1, 1))
        bounds = total, np.maximum(total - margin, 0), total + margin
        return ErrorCurve(*(problem.rmse(bound, weight) for bound in bounds))

    @staticmethod
    def generalized(problem: Problem, residual_shares: Array, effective_df: Array) -> "ErrorCurve":
        """√GCV, which needs no rows."""
        check_least_squares(problem)
        scaling = problem.spectrum.scaling
        rmse = np.sqrt(residual_shares / scaling.total_weight) * scaling.response_length
        absent = np.full(len(rmse), np.nan)
        return ErrorCurve(rmse * scaling.count / (scaling.free_count - 1 - effective_df), absent, absent)

    def chosen(self, rule: str) -> int:
        """The first fit whose error is the least or, under "1se", within one standard error of the least."""
        best = int(self.rmse.argmin())
        bound = self.high[best] if rule == "1se" else self.rmse[best]
        return int((self.rmse <= bound * (1 + _TIE)).argmax())


def folds_for(problem: Problem, rule: str, seed: int) -> Folds | None:
    """None where GCV decides. It stands in for "cv" if there are no rows to split, as in a simulation."""
    folds = None if rule == "gcv" else problem.folds(seed)
    if rule == "1se" and not folds:
        raise FitError(
            "rule_needs_folds", N_("The rule 1se needs rows to cross-validate on. Use gcv, or give a number.")
        )
    return folds or None
