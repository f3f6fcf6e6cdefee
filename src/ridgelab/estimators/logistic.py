"""Logistic regression by maximum likelihood, with Wald's tests and intervals."""

from dataclasses import dataclass

from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.model import Model, check_model
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.numerics.estimate import Estimate


@dataclass(frozen=True)
class Logistic(Estimator[Settings, Tables]):
    """Logistic regression of a response with two values, with odds ratios and intervals at `level`."""

    name = "logistic"
    needs_least_squares = True
    biased = False

    level: float = option(0.95, N_("The confidence level of the intervals."), "number")

    def check(self, model: Model) -> None:
        checked_level(self.level)
        model.check_least_squares()

    def fit(self, model: Model) -> Fit[Settings, Tables]:
        check_model(model)
        return super().fit(model if model.family == BINOMIAL else model.vary(family=BINOMIAL.name))

    def solve(self, problem: Problem) -> Solution[Settings]:
        spectrum = problem.independent if problem.has_least_squares else problem.spectrum
        return Solution(self, problem, Estimate.ridge(spectrum, 0.0), Settings())


logistic = as_function(Logistic)
