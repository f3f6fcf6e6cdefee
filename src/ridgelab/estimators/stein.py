"""Stein shrinkage: every slope times one factor."""

from dataclasses import dataclass

import numpy as np

from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_name, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function, check_least_squares
from ridgelab.findings import Finding
from ridgelab.findings.estimators import ConditionalErrors, ShrunkToZero, SteinTooFewTerms
from ridgelab.fitting.fit import Settings, Tables
from ridgelab.model.problem import Problem
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum

RULES = ("james_stein", "min_mse")

# With fewer components than this, no factor improves on least squares everywhere.
_JAMES_STEIN_COMPONENTS = 3


@dataclass(frozen=True)
class SteinSettings(Settings):
    tuned = "factor"

    rule: str
    factor: float


@dataclass(frozen=True)
class Stein(Estimator[SteinSettings, Tables]):
    """The least-squares slopes times a factor c from 0 to 1, with the intercept refitted.

    The `rule` "james_stein" is c = max(0, 1 − (p − 2)·RSS/((ν + 2)·regression SS)), or 1 where p < 3.
    "min_mse" is c = β′β/(β′β + s²Σ1/λ), for the standardized least-squares coefficients β.
    """

    name = "stein"
    needs_least_squares = True

    rule: str = option("james_stein", N_("What sets the factor: james_stein or min_mse."), positional=True)

    def solve(self, problem: Problem) -> Solution[SteinSettings]:
        check_least_squares(problem)
        spectrum, rule = problem.spectrum, checked_name("rule", self.rule, RULES)
        kept, removed = _factor(spectrum, rule)
        estimate = Estimate.filtered(spectrum, np.full(spectrum.rank, kept), np.full(spectrum.rank, removed))
        return Solution(self, problem, estimate, SteinSettings(rule, kept), standard_errors=kept > 0)

    def findings(self, solution: Solution[SteinSettings]) -> list[Finding]:
        terms = solution.problem.spectrum.rank
        if solution.settings.rule == "james_stein" and terms < _JAMES_STEIN_COMPONENTS:
            return [SteinTooFewTerms(terms=terms, needed=_JAMES_STEIN_COMPONENTS)]
        if not solution.settings.factor:
            return [ShrunkToZero()]
        return [ConditionalErrors(setting="factor", tuned=True)]


stein = as_function(Stein)


def _factor(spectrum: Spectrum, rule: str) -> tuple[float, float]:
    """c and 1 − c, each without cancellation."""
    squares = spectrum.coordinates**2
    if rule == "james_stein":
        removed = max(spectrum.rank - 2, 0) * spectrum.residual_share / (spectrum.df_residual + 2)
        kept = max(float(spectrum.values @ squares) - removed, 0.0)
    else:
        kept, removed = float(squares.sum()), spectrum.variance * float((1 / spectrum.values).sum())
    return (kept / (kept + removed), removed / (kept + removed)) if removed else (1.0, 0.0)
