"""Logistic regression by maximum likelihood, with Wald's tests and intervals, or by Firth's method."""

from dataclasses import dataclass

from ridgelab.common.errors import FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.model import Model, check_model
from ridgelab.model.problem import Problem
from ridgelab.model.problem.working import with_firth
from ridgelab.numerics.estimate import Estimate


@dataclass(frozen=True)
class Logistic(Estimator[Settings, Tables]):
    """Logistic regression of a response with two values, with odds ratios and intervals at `level`.

    The model's `event` says which value is modelled. The fit is maximum likelihood, with Wald's tests. Where
    the rows are separated, or with `firth`, it is Firth's, with penalized profile intervals and tests.
    """

    name = "logistic"
    needs_least_squares = True
    biased = False

    level: float = option(0.95, N_("The confidence level of the intervals."), "number")
    firth: bool = option(False, N_("Use Firth's method, which has less bias where events are few."), "switch")

    def check(self, model: Model) -> None:
        checked_level(self.level)
        if not model.has_least_squares:
            template = N_(
                "Too few rows for logistic regression: {n} are complete, and there are {terms} terms. Leave "
                "out some terms, or use ridge or the lasso with {option}."
            )
            remedy = Option("family", "binomial")
            raise FitError("too_few_rows", template, n=model.n, terms=len(model.names), option=remedy)

    def fit(self, model: Model) -> Fit[Settings, Tables]:
        check_model(model)
        return super().fit(model.as_binomial())

    def solution(self, problem: Problem) -> Solution[Settings]:
        return super().solution(with_firth(problem) if self.firth else problem)

    def solve(self, problem: Problem) -> Solution[Settings]:
        return Solution(self, problem, Estimate.ridge(problem.independent, 0.0), Settings())


logistic = as_function(Logistic)
