"""What every estimator is: a frozen record of options that solves any problem, and reports it as a fit."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, ParamSpec, Protocol, cast

import numpy as np
from typing_extensions import TypeVar

from ridgelab.common.errors import FitError, Option, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level, given
from ridgelab.estimators.binomial import binomial_fit, logistic_summary
from ridgelab.estimators.registry import ESTIMATORS, estimators_for
from ridgelab.estimators.statistics import Ratios, anova, canonical_form, covariance_factor
from ridgelab.findings import Finding, distinct
from ridgelab.findings.fit import ExactFit, SignFromShrinkage
from ridgelab.findings.inference import FractionalCounts
from ridgelab.findings.logistic import SignFromPenalty, TwoValuedResponse
from ridgelab.findings.selection import ConditionalOnSelection
from ridgelab.fitting.fit.fit import Fit, S, T, Tables
from ridgelab.fitting.fit.from_rows import baseline_of
from ridgelab.fitting.fit.tables import Provenance, TermColumns
from ridgelab.inference.estimates import tested_model, tests_among_all
from ridgelab.inference.plan import cautions
from ridgelab.model import Model, check_model, check_shrinkable
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.formula.build import text_response
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN, FitSummary, Goodness, Plane
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import SIGNIFICANCE

P = ParamSpec("P")
W = TypeVar("W", covariant=True, default=object)
Own = TypeVar("Own", bound=Tables)
Good = TypeVar("Good", bound=Goodness)


@dataclass(frozen=True, eq=False)
class Solution(Generic[S, W]):
    """What an estimator gives for one problem. It is all that a fold or a resample makes."""

    estimator: "Estimator"
    """The one that solved it. Where one estimator wraps another, this is the inner one."""
    problem: Problem
    """What it solved: after selection, fewer terms than it was given, and for another family than the
    Gaussian, it may be a working problem."""
    estimate: Estimate
    settings: S
    standard_errors: bool = True
    """False where the shrinkage depends so much on the response that the linear formula would mislead."""
    found: W | None = None
    """What tuning found along the way, such as a curve of errors, for the estimator's own `tables`."""
    dropped: tuple[str, ...] = ()
    """The terms that selection took out."""

    @property
    def model(self) -> Model:
        """The problem of a solution that is reported, which is never a fold or a resample."""
        model = self.problem.observed
        assert isinstance(model, Model)
        return model

    @property
    def intercept(self) -> float:
        return self.estimate.intercept

    @property
    def slopes(self) -> Array:
        return self.estimate.slopes

    def plane_in(self, problem: Problem) -> Plane:
        """The linear predictor over all the terms of `problem`."""
        own = Plane.of(self.estimate)
        return Plane(self.among(problem, own.centre), own.height, self.among(problem, own.slopes))

    def among(self, problem: Problem, values: Array) -> Array:
        """`values` of the terms that are left, with 0 for those others of `problem` that were dropped."""
        if len(values) == len(problem.names):
            return values if self.problem is problem else values[self.problem.positions(problem.names)]
        spread = np.zeros(len(problem.names))
        spread[problem.positions(self.problem.names)] = values
        return spread


@dataclass(frozen=True)
class Estimator(ABC, Generic[S, T, W]):
    """A subclass is a frozen dataclass of `option` fields. It names its settings, its tables, and what
    its tuning has `found`.

    Its `solve` is written for least squares, and `solution` serves every family that the registry allows it.
    """

    biased: ClassVar[bool] = True
    level = 0.95
    """Of the confidence intervals. An estimator that is not biased makes it an option."""

    @property
    @abstractmethod
    def name(self) -> str:
        """As in the registry. A subclass sets this, and the next two if need be, as class attributes."""

    @property
    def needs_least_squares(self) -> bool:
        return False

    @property
    def selects(self) -> bool:
        """Whether it chooses terms to leave out, and then fits the rest."""
        return False

    @property
    def label(self) -> float | str | None:
        """What tells this one from another of its name in a comparison, as a rule for k does."""
        return None

    @property
    def fold_seed(self) -> int | None:
        """The seed of the folds, if `fit` is going to cross-validate."""
        return None

    @abstractmethod
    def solve(self, problem: Problem) -> Solution[S, W]:
        """Tune and fit by least squares. This runs in every fold and resample, so it does no more than that.

        Raises FitError where it does not apply. Some term of `problem` varies, and so does its response.
        """

    def solution(self, problem: Problem) -> Solution[S, W]:
        """`solve`, for the problem's own family. A biased estimator that serves others must override this."""
        check_family(problem, self.name)
        return self.solve(unpenalized(problem))

    def tables(self, solution: Solution[S, W]) -> T:
        """The estimator's own tables, for a fit that is reported."""
        return cast(T, Tables())

    def findings(self, solution: Solution[S, W]) -> Iterable[Finding]:
        """What a reader of that fit should know."""
        return ()

    def check(self, model: Model) -> None:
        """Refuse a model that this cannot take, or options that do not suit it."""
        check_shrinkable(model)
        if self.needs_least_squares:
            check_least_squares(model)

    def fit(self, model: Model) -> Fit[S, T]:
        check_model(model)
        check_family(model, self.name)
        if self.name == "ols" and model.family != GAUSSIAN:
            _check_likelihood(self, model)
        self.check(model)
        return cast(Fit[S, T], finished(self.solution(model)))

    def finish(self, solution: Solution[S, W], notes: Sequence[Finding]) -> Fit[S, T]:
        return fit_of(solution, self.tables(solution), notes)


def finished(solution: Solution) -> Fit:
    """The fit of a solution whose problem is a model."""
    estimator = solution.estimator
    selected = [ConditionalOnSelection(dropped=list(solution.dropped))] if solution.dropped else []
    if estimator.name == "ols" and solution.model.family != GAUSSIAN:  # Its tables are of sums of squares.
        return fit_of(solution, Tables(), selected)
    return estimator.finish(solution, distinct([*estimator.findings(solution), *selected]))


def fit_of(solution: Solution[S], tables: Own, notes: Sequence[Finding]) -> Fit[S, Own]:
    """With all that the model's family adds to a fit."""
    model, estimate = solution.model, solution.estimate
    if model.family == GAUSSIAN:
        return gaussian_fit(solution, tables, notes)
    plane = solution.plane_in(model)
    fit: Fit[S, Own, Goodness]
    if model.family == BINOMIAL:
        fit = binomial_fit(_fit_of(solution, tables, logistic_summary(model, estimate, plane), notes))
    else:
        summary = model.family.goodness.of(estimate, model.deviance(plane), model.deviance(model.null_plane))
        fit = _fit_of(solution, tables, summary, notes)
    # A VIF is of columns of length 1 at the fit's weights, which the working problem's are not.
    squared_lengths = estimate.spectrum.squared_vectors @ estimate.spectrum.values
    # The model names its family only when the program runs, so no type can follow it.
    return cast(Fit[S, Own], replace(fit, vif=estimate.per_term(estimate.vif * squared_lengths)))


def gaussian_fit(
    solution: Solution[S], tables: Own, notes: Sequence[Finding], *, tested: bool = True
) -> Fit[S, Own]:
    """With the analysis of variance, the canonical form and, if `tested`, a series' or a panel's tests."""
    model, estimate = solution.model, solution.estimate
    canonical = canonical_form(estimate) if solution.estimator.biased and estimate.given is None else None
    if not solution.standard_errors:
        estimate = replace(estimate, filters=None)
    total = estimate.spectrum.scaling.response_length**2
    tests = tests_among_all(model) if tested and model.structure.kind != "independent" else None
    notes = [*notes, *cautions(tested_model(model))] if tests else notes
    summary = replace(FitSummary.of(estimate, estimate.rss, total), test=tests.test if tests else None)
    exact = [] if estimate.residual_share else [ExactFit()]
    two_valued = [TwoValuedResponse(response=model.response)] if model.has_two_values else []
    fit = _fit_of(solution, tables, summary, [*notes, *exact, *two_valued])
    return replace(
        fit, anova=anova(summary, total, estimate.spectrum.scaling.absorbed), canonical=canonical, tests=tests
    )


def _fit_of(solution: Solution[S], tables: Own, summary: Good, notes: Sequence[Finding]) -> Fit[S, Own, Good]:
    """What a fit of any family has."""
    estimator, model, estimate = solution.estimator, solution.model, solution.estimate
    biased, level = estimator.biased, checked_level(estimator.level)
    is_unique = model.has_least_squares and not model.spectrum.relations
    shrunken = biased and bool(estimate.removed.any() or not is_unique)
    if not solution.standard_errors:
        estimate = replace(estimate, filters=None)
    dispersion, df = model.family.dispersion(estimate)
    own, absent = Ratios.of(estimate, model.family), np.full(len(model.names) + 1, np.nan)
    classical = Ratios.classical(model) if biased else own
    # An interval about a shrunken estimate would not cover the true coefficient.
    margins = absent if shrunken else own.std_errors * t_critical(level, df)
    columns = TermColumns(
        estimate=own.estimates,
        standardized=np.append(np.nan, estimate.per_term(estimate.standardized)),
        std_error=own.std_errors,
        statistic=own.statistics,
        p_value=classical.p_values,
        p_shrunken=own.p_values if biased else absent,
        conf_low=own.estimates - margins,
        conf_high=own.estimates + margins,
    )
    vif_is_costly = solution.problem.wide and estimate.filters is not None
    return Fit(
        estimator=estimator.name,
        method=estimator.name if biased else "ols",
        family=model.family,
        settings=solution.settings,
        tables=tables,
        design=model.design,
        data=Provenance.of(model),
        columns=columns,
        vif=None if vif_is_costly else estimate.per_term(estimate.vif),
        covariance_factor=covariance_factor(estimate, dispersion) if model.has_least_squares else None,
        summary=summary,
        shrunken=shrunken,
        level=level,
        notes=(*notes, *_fractional_counts(model), *_changed_signs(model, own, classical)),
        baseline=baseline_of(model),
        whole=baseline_of(model.whole) if model.dropped else None,
        live=model,
    )


def _fractional_counts(model: Model) -> Iterator[Finding]:
    if model.weighting.frequencies and model.n % 1:
        yield FractionalCounts(column=model.weighting.frequencies, rows=model.rows_used, total=model.n)


def _changed_signs(model: Model, own: Ratios, classical: Ratios) -> Iterator[Finding]:
    names = (INTERCEPT, *model.names)
    for index in np.flatnonzero(np.sign(own.estimates) * np.sign(classical.estimates) < 0):
        yield (SignFromShrinkage if model.family == GAUSSIAN else SignFromPenalty)(
            term=names[index],
            estimate=float(own.estimates[index]),
            ols_estimate=float(classical.estimates[index]),
            p_value=float(classical.p_values[index]),
            contradicted=bool(classical.p_values[index] < SIGNIFICANCE or not model.spectrum.residual_share),
        )


def check_family(problem: Problem, estimator: str) -> None:
    """Refuse an estimator that is for one family alone, where the problem has another."""
    entry = ESTIMATORS.get(estimator)
    if entry and entry.family not in (None, GAUSSIAN.name, problem.family.name):
        template = N_("{method} needs {option} here.")
        raise OptionError("needs_family", template, method=estimator, option=Option("family", entry.family))
    if entry and entry.family == GAUSSIAN.name != problem.family.name:
        raise FitError(
            "no_logistic_form",
            N_("{method} has no form for a response that is a yes or a no. Use one of these: {others}."),
            method=estimator,
            others=[name for name in estimators_for(problem.family.name) if name != "ols"],
        )


def _check_likelihood(ols: Estimator, model: Model) -> None:
    """`ols` is maximum likelihood for a family that was asked for, but has no further options there."""
    if model.spec.family is None and model.spec.event is None:
        raise text_response(model.response)
    for name in given(ols).keys() - {"level"}:
        template = N_("{option} applies only to least squares. Leave it out, or give {remedy}.")
        raise OptionError(
            "option_needs_gaussian", template, option=Option(name), remedy=Option("family", GAUSSIAN.name)
        )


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


class EstimatorFunction(Protocol[P, S, T]):
    def __call__(self, model: Model, *arguments: P.args, **options: P.kwargs) -> Fit[S, T]: ...


def as_function(record: Callable[P, Estimator[S, T]]) -> EstimatorFunction[P, S, T]:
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
