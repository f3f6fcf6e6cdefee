"""Ordinary least squares, in one block or several, with classical or robust standard errors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain

import numpy as np

from ridgelab.common.errors import OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function, gaussian_fit
from ridgelab.estimators.steps import SharedSums, Stage, Step, step_between
from ridgelab.findings import Finding
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.fitting.fit.tables import AnovaRow, Coefficient, TermColumns
from ridgelab.inference.estimates import term_tests
from ridgelab.inference.plan import clusters_suffice
from ridgelab.inference.robust_errors import ERROR_KINDS, RobustCovariance, robust_covariance
from ridgelab.model import Model, check_model
from ridgelab.model.problem import Problem
from ridgelab.numerics.distributions import t_critical, t_two_sided
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.summary import reciprocal

MAX_STEP_FITS = 20
"""With more blocks or steps of selection than this, only the last has a table of coefficients."""


@dataclass(frozen=True)
class TermCorrelation:
    """How one term correlates with the response."""

    term: str
    zero_order: float
    partial: float
    """With the other terms taken out of both."""
    part: float
    """With the other terms taken out of this term alone. Its square is what the term adds to R²."""


@dataclass(frozen=True)
class RobustErrors:
    kind: str
    groups: int | None
    lags: int | None
    f: float
    """The Wald test of all the slopes, by the same covariance."""
    df_model: float
    df_residual: float
    p_value: float
    cluster: str | None = None
    """The column of the groups."""


@dataclass(frozen=True)
class StepModel:
    terms: tuple[Coefficient, ...]
    anova: tuple[AnovaRow, ...]


@dataclass(frozen=True)
class LeastSquaresTables(Tables):
    partial_correlations: tuple[TermCorrelation, ...]
    steps: tuple[Step, ...]
    """How the model was built up, if not all at once."""
    step_models: tuple[StepModel, ...]
    """The fit after each step, or none if there are more than `MAX_STEP_FITS`."""
    errors: RobustErrors | None = field(default=None, kw_only=True)
    """Which standard errors the table of coefficients has, if not the classical ones."""


@dataclass(frozen=True)
class LeastSquares(Estimator[Settings, LeastSquaresTables]):
    """Least squares, with confidence intervals at `level`.

    A constant term, and the later column of an exact dependence, get no estimate; a finding says why.
    `blocks`, such as [["x1", "x2"], ["x3"]], enters the terms a block at a time and tests each change
    in R². The terms that it does not name make a last block. `errors` chooses the standard errors, and
    with them the tests and intervals: "hc1" (Stata's robust ones) or "hc3" for unequal variance, "cr1" (those
    of reghdfe and fixest) or "cluster" (CR2) for groups, or "newey-west" for time. `cluster` is the model's
    keyword, which may be given here. Where it is given, the default is CR2.
    """

    name = "ols"
    needs_least_squares = True
    biased = False

    level: float = option(0.95, N_("The confidence level of the intervals."), "number")
    blocks: Sequence[str | Sequence[str]] | None = option(
        None, N_("Terms to enter together, as in x1,x2. Repeat it for each block."), "blocks"
    )
    errors: str | None = option(None, N_("Robust standard errors: hc1, hc3, cr1, cluster or newey-west."))
    cluster: str | None = field(default=None, kw_only=True)

    def fit(self, model: Model) -> Fit[Settings, LeastSquaresTables]:
        check_model(model)
        model = model if self.cluster is None else model.vary(cluster=self.cluster)
        clustered = self.errors is None and model.spec.cluster is not None
        return Estimator.fit(replace(self, errors="cluster") if clustered else self, model)

    def check(self, model: Model) -> None:
        check_model(model)
        checked_level(self.level)
        model.check_least_squares()

    def solve(self, problem: Problem) -> Solution[Settings]:
        """A fold with too few rows gets the shortest of the solutions."""
        if parts := partition(problem, self.blocks):
            problem = problem.keep(list(chain(*parts)))
        spectrum = problem.independent if problem.has_least_squares else problem.spectrum
        return Solution(self, problem, Estimate.ridge(spectrum, 0.0), Settings())

    def finish(
        self, solution: Solution[Settings], notes: Sequence[Finding]
    ) -> Fit[Settings, LeastSquaresTables]:
        model, level = solution.model, checked_level(self.level)
        blocks = [range(end) for end in accumulate(map(len, partition(model, self.blocks)))]
        tables = LeastSquaresTables(
            partial_correlations(solution),
            _block_steps(model, blocks),
            step_models(model, blocks, level, self.errors),
        )
        kind = str(self.errors or "classical").strip().lower().replace("_", "-").replace("cr2", "cluster")
        check_choice("errors", kind, ("classical", *ERROR_KINDS))
        if kind == "classical":
            return gaussian_fit(solution, tables, notes)
        robust = robust_covariance(model.as_sample, kind)
        # Where CR1 suits the rows, the verdicts' dearer test waits until it is asked for.
        suits = kind == "cr1" and clusters_suffice(model) and not robust.lagged_response
        fit = gaussian_fit(solution, tables, notes, tested=not suits)
        columns, errors = _robust_table(robust, fit.columns, level)
        return replace(
            fit, columns=columns, covariance_factor=robust.factor, tables=replace(tables, errors=errors)
        )


ols = as_function(LeastSquares)


def _robust_table(
    robust: RobustCovariance, classical: TermColumns, level: float
) -> tuple[TermColumns, RobustErrors]:
    """The columns, and what to say of them."""
    estimates = classical.estimate
    errors = np.where(np.isnan(robust.df + estimates) | (robust.std_errors <= 0), np.nan, robust.std_errors)
    margins = errors * [t_critical(level, df) for df in robust.df]
    columns = replace(
        classical,
        std_error=errors,
        statistic=estimates / errors,
        p_value=t_two_sided(estimates / errors, robust.df),
        conf_low=estimates - margins,
        conf_high=estimates + margins,
    )
    test = robust.f, robust.df_model, robust.df_residual, robust.p_value
    return columns, RobustErrors(robust.kind, robust.groups, robust.lags, *test, robust.cluster)


def step_models(
    model: Model, columns: Sequence[Sequence[int]], level: float, errors: str | None = None
) -> tuple[StepModel, ...]:
    """The fit on each set of `columns`. Each is a model in its own right, and is tested on its own terms."""

    def step(kept: Model) -> StepModel:
        fit = ols(kept, level=level, errors=errors or "classical")
        tested = replace(fit, tests=term_tests(kept.as_sample)) if fit.tests else fit
        return StepModel(tested.terms, fit.anova)

    return tuple(step(model.keep(kept)) for kept in columns) if len(columns) <= MAX_STEP_FITS else ()


def partial_correlations(solution: Solution[Settings]) -> tuple[TermCorrelation, ...]:
    """With part = β/√VIF, the partial correlation is part/√(part² + 1 − R²)."""
    estimate, spectrum = solution.estimate, solution.estimate.spectrum
    zero_order = spectrum.expand(spectrum.values * spectrum.coordinates)
    part = estimate.standardized * reciprocal(np.sqrt(estimate.vif), estimate.in_fit)
    left = np.hypot(part, np.sqrt(estimate.residual_share))
    # In an exact fit, a term that plays no part has nothing left to correlate with.
    defined = left > (0 if estimate.residual_share else 1e-12)
    partial = np.where(defined, part * reciprocal(left, defined), np.nan)
    columns = (estimate.per_term(np.clip(r, -1, 1)).tolist() for r in (zero_order, partial, part))
    return tuple(map(TermCorrelation, solution.problem.names, *columns))


def partition(model: Problem, blocks: Sequence[str | Sequence[str]] | None) -> list[list[int]]:
    if not blocks:
        return []
    listed = blocks if isinstance(blocks, Iterable) and not isinstance(blocks, str) else [blocks]
    parts = [model.columns_named(block) for block in listed]
    named = Counter(chain(*parts))
    if repeated := [model.names[index] for index, times in named.items() if times > 1]:
        raise OptionError(
            "term_in_two_blocks",
            N_("The blocks name {terms} more than once. Name each term in one block only."),
            terms=repeated,
        )
    rest = [index for index in range(len(model.names)) if index not in named]
    return [part for part in (*parts, rest) if part]


def _block_steps(model: Model, columns: Sequence[Sequence[int]]) -> tuple[Step, ...]:
    totals, before, start = SharedSums.of(model.summary, model.intercept), Stage(0, 1.0), 0
    steps = []
    for number, kept in enumerate(columns, 1):
        spectrum = model.keep(kept).independent
        after = Stage(spectrum.rank, spectrum.residual_share)
        steps.append(step_between(before, after, totals, number, model.names[start : len(kept)]))
        before, start = after, len(kept)
    return tuple(steps)
