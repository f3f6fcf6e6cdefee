"""Estimators that wrap another. Validating one of them repeats its choice in every fold and resample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.estimators.estimator import Estimator, Solution
from ridgelab.estimators.logistic import Logistic
from ridgelab.estimators.ols import LeastSquares
from ridgelab.fitting.selection.dropping import drops_of, protected_terms
from ridgelab.inference.inflation import is_collinear
from ridgelab.model import Model, check_shrinkable
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN
from ridgelab.model.problem.penalized import at_weights


@dataclass(frozen=True)
class Wrapper(Estimator):
    inner: Estimator

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def needs_least_squares(self) -> bool:
        return self.inner.needs_least_squares

    @property
    def selects(self) -> bool:
        return self.inner.selects

    @property
    def label(self) -> float | str | None:
        return self.inner.label

    def check(self, model: Model) -> None:
        self.inner.check(model)

    def solution(self, problem: Problem) -> Solution:
        """It chooses once, and leaves the family to the estimator that it has chosen."""
        return self.solve(problem)


@dataclass(frozen=True)
class Select(Wrapper):
    """Drops terms by reading the ridge trace, other than those in `keep`, and fits the rest."""

    selects = True

    keep: Sequence[str] = ()

    def check(self, model: Model) -> None:
        check_shrinkable(model)
        if model.family != GAUSSIAN:
            raise FitError(
                "select_needs_gaussian",
                N_("Selection by the ridge trace has no form for a yes or a no. Use stepwise or the lasso."),
            )
        super().check(model)

    def solve(self, problem: Problem) -> Solution:
        drops = drops_of(problem, protected_terms(problem, self.keep))
        solution = self.inner.solve(drops[-1][1] if drops else problem)
        gone = {*(drop.term for drop, _left in drops), *solution.dropped}
        return replace(solution, dropped=tuple(term for term in problem.design.groups if term in gone))


@dataclass(frozen=True)
class Without(Wrapper):
    """Fits all but these columns of the design."""

    columns: tuple[str, ...]

    def solve(self, problem: Problem) -> Solution:
        left = without(problem, self.columns)
        return (self.inner if left.spectrum.rank else unshrunken(left)).solution(left)


@dataclass(frozen=True)
class IfCollinear(Wrapper):
    """Least squares where it will do, which is where no collinearity is severe."""

    def solve(self, problem: Problem) -> Solution:
        will_do = problem.has_least_squares and not is_collinear(at_weights(problem))
        return (unshrunken(problem) if will_do else self.inner).solution(problem)


def unshrunken(problem: Problem) -> Estimator:
    """Least squares, or its like for the problem's family."""
    return Logistic() if problem.family == BINOMIAL else LeastSquares()


def without(problem: Problem, columns: tuple[str, ...]) -> Problem:
    gone = set(columns)
    kept = [index for index, name in enumerate(problem.names) if name not in gone]
    return problem.remembered((Without, columns), lambda: problem.keep(kept)) if columns else problem
