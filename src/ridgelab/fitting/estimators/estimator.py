"""What every estimator is: a frozen record of options that solves any problem."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, cast

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, distinct
from ridgelab.findings.selection import ConditionalOnSelection
from ridgelab.fitting.estimators.fitting import fit_of
from ridgelab.fitting.estimators.solution import Solution
from ridgelab.fitting.fit.fit import Fit, S, T, Tables
from ridgelab.model import Model, check_shrinkable
from ridgelab.model.problem import Problem

P = ParamSpec("P")


class Estimator(ABC, Generic[S, T]):
    """A subclass is a frozen dataclass of `option` fields. It names its settings and its tables."""

    name: ClassVar[str]
    """As in the registry."""
    needs_least_squares: ClassVar[bool] = False

    @property
    def label(self) -> float | str | None:
        """What tells this one from another of its name in a comparison, as a rule for k does."""
        return None

    @property
    def fold_seed(self) -> int | None:
        """The seed of the folds, if `fit` is going to cross-validate."""
        return None

    @abstractmethod
    def solve(self, problem: Problem) -> Solution[S]:
        """Tune and fit. This runs in every fold and resample, so it does no more than that.

        Raises FitError where it does not apply. Some term of `problem` varies, and so does its response.
        """

    def tables(self, solution: Solution) -> T:
        """The estimator's own tables, for a fit that is reported."""
        return cast(T, Tables())

    def findings(self, solution: Solution) -> Iterable[Finding]:
        """What a reader of that fit should know."""
        return ()

    def check(self, model: Model) -> None:
        """Refuse a model that this cannot take, or options that do not suit it."""
        check_shrinkable(model)
        if self.needs_least_squares:
            check_least_squares(model)

    def fit(self, model: Model) -> Fit[S, T]:
        self.check(model)
        return finished(self.solve(model))

    def finish(self, solution: Solution, notes: Sequence[Finding]) -> Fit[S, T]:
        return fit_of(solution, self.tables(solution), notes)


def finished(solution: Solution) -> Fit:
    """The fit of a solution whose problem is a model."""
    estimator: Estimator = solution.estimator
    notes = [*estimator.findings(solution)]
    if solution.dropped:
        notes.append(ConditionalOnSelection(dropped=list(solution.dropped)))
    return estimator.finish(solution, distinct(notes))


def check_least_squares(problem: Problem) -> None:
    """Refuse a problem that has no least-squares solution to shrink, or no estimate of σ²."""
    if not problem.has_least_squares:
        raise FitError(
            "needs_least_squares",
            N_(
                "This needs least squares, for which {n} rows are too few with {terms} terms. Leave out some "
                "terms, or use ridge, or pcr by cross-validation, which can do with fewer rows."
            ),
            n=problem.n,
            terms=len(problem.names),
        )


def as_function(record: Callable[P, Estimator[S, T]]) -> Callable[Concatenate[Model, P], Fit[S, T]]:
    """The public function of an estimator, such as `ridge(model, k)`, with its options and its docstring."""

    def function(model: Model, *arguments: P.args, **options: P.kwargs) -> Fit[S, T]:
        return record(*arguments, **options).fit(model)

    first = inspect.Parameter("model", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Model)
    signature = inspect.Signature(
        [first, *inspect.signature(record).parameters.values()], return_annotation=Fit
    )
    function.__name__ = function.__qualname__ = cast(Any, record).name.replace("-", "_")
    function.__doc__, function.__module__ = record.__doc__, record.__module__
    vars(function)["__signature__"] = signature
    return function
