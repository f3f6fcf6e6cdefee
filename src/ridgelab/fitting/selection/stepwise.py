"""Stepwise selection. For least squares it needs the summary alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import FitError, LimitError, OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_level, checked_name, names_listed, option
from ridgelab.estimators.estimator import Estimator, Solution, as_function, fit_of
from ridgelab.estimators.logistic import logistic
from ridgelab.estimators.ols import (
    MAX_STEP_FITS,
    LeastSquaresTables,
    partial_correlations,
    step_models,
)
from ridgelab.estimators.steps import Stage, Step, step_between
from ridgelab.findings import Finding, distinct
from ridgelab.findings.selection import CannotEnter, ConditionalOnSelection, NothingSelected, SelectionCycles
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.fitting.selection.likelihood import LikelihoodStep, LikelihoodSubset, LikelihoodTrials
from ridgelab.fitting.selection.subset import Subset, Trials
from ridgelab.fitting.selection.thresholds import Thresholds, foremost
from ridgelab.fitting.selection.wrappers import unshrunken
from ridgelab.model import Model, check_model
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.numerics.accumulate import summary_of
from ridgelab.numerics.dd import Mask

METHODS = ("forward", "backward", "both")
MAX_CANDIDATES = 1_000
"""Stepwise selection is refused for a model with more terms than this."""

_TASK = N_("Selecting terms")


@dataclass(frozen=True)
class TermBlock:
    """Terms, and what to do with them: "enter", "remove", or one of `METHODS`."""

    method: str
    terms: Sequence[str]


@dataclass(frozen=True)
class Excluded:
    """A term outside the final model, and what entering it alone would give."""

    term: str
    reason: str
    """"criterion", "tolerance", "dependent", "constant" or "no_df"."""
    df: int
    beta_in: float
    statistic: float
    """t, for a term of one column."""
    f: float
    p_value: float
    partial: float
    tolerance: float
    vif: float
    least_tolerance: float


@dataclass(frozen=True, kw_only=True)
class StepwisePlan(Thresholds):
    """The limits, and the blocks that they are applied to in turn."""

    blocks: tuple[TermBlock, ...]

    @property
    def selects(self) -> bool:
        """Whether the data choose the terms in some block."""
        return any(block.method in METHODS for block in self.blocks)


@dataclass(frozen=True)
class StepwiseTables(LeastSquaresTables):
    selected: tuple[str, ...]
    excluded: tuple[Excluded, ...]
    selection: StepwisePlan


@dataclass(frozen=True)
class NotEntered:
    """A term outside a logistic model, and the likelihood-ratio test of entering it alone."""

    term: str
    reason: str
    df: int
    chi_squared: float
    p_value: float


@dataclass(frozen=True)
class LogisticStepTables(Tables):
    steps: tuple[LikelihoodStep, ...]
    step_terms: tuple[tuple[Coefficient, ...], ...]
    """The coefficients after each step, or none if there are more than `MAX_STEP_FITS`."""
    selected: tuple[str, ...]
    excluded: tuple[NotEntered, ...]
    selection: StepwisePlan


StepwiseFit = Fit[Settings, StepwiseTables]
EitherFit = Fit[Settings, StepwiseTables | LogisticStepTables]


@dataclass(frozen=True)
class Stepwise(Estimator[Settings, StepwiseTables | LogisticStepTables, "_Search"]):
    """Select terms one at a time, and fit those selected by least squares on the same rows.

    `method` is "forward", "backward" or "both" (the default), which starts empty and reviews the terms
    after each entry. `criterion` is "p" (SPSS's rules: `p_enter` .05, `p_remove` .10, `tolerance` .0001),
    "f" (`f_enter` 3.84, `f_remove` 2.71), "aic", "bic", or "vif", which goes backward until no VIF
    exceeds `max_vif` (10). The terms in `keep` enter first and stay. `level` is that of the final fit's
    confidence intervals.

    For a yes or a no the fit is logistic, and "p" is that of the likelihood-ratio test.
    """

    name = "stepwise"
    biased = False
    selects = True

    method: str | None = option(None, N_("forward, backward or both. By default, both."), positional=True)
    criterion: str = option("p", N_("p, f, aic, bic, or vif, which goes backward."))
    p_enter: float | None = option(None, N_("Enter below this p: 0.05 if not given."), "number")
    p_remove: float | None = option(None, N_("Remove above this p: 0.10 if not given."), "number")
    f_enter: float | None = option(None, N_("Enter above this F: 3.84 if not given."), "number")
    f_remove: float | None = option(None, N_("Remove below this F: 2.71 if not given."), "number")
    max_vif: float | None = option(None, N_("Remove above this VIF: 10 if not given."), "number")
    tolerance: float | None = option(
        None, N_("The least tolerance of any term: 0.0001 for p and f, else 0."), "number"
    )
    keep: str | Sequence[str] = option((), N_("Terms that enter first and stay, as in x1,x2."), "items")
    level: float = option(0.95, N_("The confidence level of the intervals."), "number")

    def check(self, model: Model) -> None:
        check_model(model)
        checked_level(self.level)

    def plan(self, problem: Problem) -> StepwisePlan:
        limits = ("p_enter", "p_remove", "f_enter", "f_remove", "max_vif", "tolerance")
        thresholds = Thresholds.of(self.criterion, **{name: getattr(self, name) for name in limits})
        if thresholds.criterion == "f" and problem.family != GAUSSIAN:
            raise OptionError(
                "no_f_test", N_("A logistic model has no F test. Select by p, aic, bic or vif.")
            )
        by_vif = thresholds.criterion == "vif"
        method = ("backward" if by_vif else "both") if self.method is None else self.method
        method = checked_name("method", method, METHODS)
        if by_vif and method != "backward":
            raise OptionError(
                "vif_is_backward", N_("Selection by VIF only goes backward. Leave out the method.")
            )
        forced, groups = set(problem.columns_named(names_listed(self.keep))), problem.design.groups
        kept = tuple(term for term, columns in groups.items() if forced.intersection(columns))
        free = TermBlock(method, tuple(term for term in groups if term not in kept))
        return StepwisePlan(**vars(thresholds), blocks=(TermBlock("enter", kept), free) if kept else (free,))

    def solution(self, problem: Problem) -> Solution[Settings, "_Search"]:
        return self.solve(problem)

    def solve(self, problem: Problem) -> Solution[Settings, "_Search"]:
        search = _Search(problem, self.plan(problem))
        final = unshrunken(problem).solution(problem.keep(search.subset.columns))
        left_out = (term for term in problem.design.groups if term not in final.problem.design.groups)
        dropped = tuple(left_out) if search.plan.selects else ()
        return Solution(self, final.problem, final.estimate, Settings(), found=search, dropped=dropped)

    def finish(self, solution: Solution[Settings, "_Search"], notes: Sequence[Finding]) -> EitherFit:
        search = solution.found
        assert search is not None
        candidates, level = search.model, checked_level(self.level)
        assert isinstance(candidates, Model)
        tables = search.tables(solution, level)
        notes = notes if solution.problem.names else ()  # The mean alone is conditional on nothing.
        notes = distinct([*search.notes, *_findings(solution.problem, search.plan, tables.excluded), *notes])
        fit = fit_of(solution, tables, notes)
        return replace(fit, data=replace(fit.data, dropped=candidates.dropped, labels=candidates.labels))


stepwise = as_function(Stepwise)


@dataclass(frozen=True, kw_only=True)
class _InBlocks(Stepwise):
    given: StepwisePlan

    def plan(self, problem: Problem) -> StepwisePlan:
        return self.given


def select_in_blocks(
    model: Model, blocks: Sequence[TermBlock], thresholds: Thresholds, *, level: float = 0.95
) -> EitherFit:
    """Apply each block in turn, as SPSS's REGRESSION does. A block moves only the terms that it names."""
    return _InBlocks(given=StepwisePlan(**vars(thresholds), blocks=tuple(blocks)), level=level).fit(model)


class _Search:
    """Carries out a plan, and keeps each step with the columns that were inside after it."""

    def __init__(self, model: Problem, plan: StepwisePlan) -> None:
        if any(block.method == "both" for block in plan.blocks):
            plan.check_no_cycle()
        if len(model.names) > MAX_CANDIDATES:
            raise LimitError(
                "too_many_candidates",
                N_("Stepwise selection takes up to {limit} terms, and the model has {terms}. Use ridge."),
                limit=MAX_CANDIDATES,
                terms=len(model.names),
            )
        summary = summary_of(model.all_rows(), model.rounding) if model.wide else model.summary
        self.model, self.plan = model, plan
        by_vif = plan.criterion == "vif"
        gaussian = model.family == GAUSSIAN
        self.subset = (
            Subset(summary, model.design) if gaussian else LikelihoodSubset(summary, model, by_vif=by_vif)
        )
        self.steps: list[Step | LikelihoodStep] = []
        self.columns: list[tuple[int, ...]] = []
        self.notes: list[Finding] = []
        for block in plan.blocks:
            self._run(block)
        progress.advance(_TASK, len(self.steps), len(self.steps))

    def _run(self, block: TermBlock) -> None:
        named = np.isin(self.subset.names, block.terms)
        if block.method in ("enter", "backward"):
            self._enter_all(named)
        if block.method == "remove":
            self._remove_all(named)
        removes, enters = block.method in ("backward", "both"), block.method in ("forward", "both")
        seen = {self.subset.columns}
        while (removes and self._remove_worst(named)) or (enters and self._enter_best(named)):
            if self.subset.columns in seen:
                self.notes.append(SelectionCycles(step=len(self.steps)))
                break
            seen.add(self.subset.columns)

    def _enter_all(self, named: Mask) -> None:
        """Under a tolerance limit the most tolerant go first, as in SPSS. Otherwise the formula decides."""
        subset, before, was_inside = self.subset, self.subset.stage, self.subset.inside.copy()
        while True:
            trials = subset.entries(named)
            merits = [trials.tolerance] if self.plan.tolerance else []
            if (term := foremost(self._may_enter(trials), *merits)) is None:
                break
            subset.enter(term)
            progress.advance(_TASK, len(self.steps), None)
        if ((trials.df > 0) & (trials.df_residual <= 0)).any():
            raise FitError(
                "too_few_rows",
                N_("{n} observations are too few to enter all the terms. Select forward, or use ridge."),
                n=self.model.n,
            )
        self._record(before, subset.inside & ~was_inside)

    def _remove_all(self, named: Mask) -> None:
        before, leaving = self.subset.stage, named & self.subset.inside
        for term in np.flatnonzero(leaving).tolist():
            self.subset.remove(term)
        self._record(before, leaving, removal=True)

    def _may_enter(self, trials: Trials) -> Mask:
        """An interaction waits for the terms that it contains."""
        admitted = self.plan.admits(trials)
        return admitted & ~(self.subset.margins & admitted).any(axis=1)

    def _enter_best(self, named: Mask) -> bool:
        before, trials = self.subset.stage, self.subset.entries(named)
        term = self.plan.to_enter(trials, self._may_enter(trials), self.model.n)
        if term is not None:
            self.subset.enter(term)
            self._record(before, np.arange(len(named)) == term)
        return term is not None

    def _remove_worst(self, named: Mask) -> bool:
        """A term stays while an interaction contains it."""
        subset = self.subset
        allowed = named & subset.inside & ~subset.margins[subset.inside].any(axis=0)
        before, trials = subset.stage, subset.removals(allowed)
        if (term := self.plan.to_remove(trials, allowed, self.model.n)) is None:
            return False
        subset.remove(term)
        self._record(before, np.arange(len(named)) == term, removal=True)
        if self.plan.criterion == "vif":
            self.steps[-1] = replace(self.steps[-1], vif=1 / float(trials.tolerance[term]))
        return True

    def _record(self, before: Stage, moved: Mask, *, removal: bool = False) -> None:
        subset, number = self.subset, len(self.steps) + 1
        if terms := tuple(subset.names[term] for term in np.flatnonzero(moved)):
            self.steps.append(
                subset.step(self.columns[-1] if self.columns else (), number, terms)
                if isinstance(subset, LikelihoodSubset)
                else step_between(before, subset.stage, subset.totals, number, terms, removal=removal)
            )
            self.columns.append(subset.columns)
            progress.advance(_TASK, number, None)

    def tables(self, solution: Solution[Settings], level: float) -> StepwiseTables | LogisticStepTables:
        model, selected = self.model, tuple(solution.problem.design.groups)
        assert isinstance(model, Model)
        if model.family == GAUSSIAN:
            steps = tuple(step for step in self.steps if isinstance(step, Step))
            models = step_models(model, self.columns, level)
            return StepwiseTables(
                partial_correlations(solution), steps, models, selected, self.excluded(), self.plan
            )
        tests = tuple(step for step in self.steps if isinstance(step, LikelihoodStep))
        shown = self.columns if len(self.columns) <= MAX_STEP_FITS else []
        terms = tuple(logistic(model.keep(columns), level=level).terms for columns in shown)
        return LogisticStepTables(tests, terms, selected, self.not_entered(), self.plan)

    def excluded(self) -> tuple[Excluded, ...]:
        outside = ~self.subset.inside
        trials = self.subset.entries(outside)
        return tuple(self._excluded(int(term), trials) for term in np.flatnonzero(outside))

    def not_entered(self) -> tuple[NotEntered, ...]:
        trials = self.subset.entries(outside := ~self.subset.inside)
        assert isinstance(trials, LikelihoodTrials)
        df, tests = trials.df, np.transpose([trials.chi_squared, trials.p_value]).tolist()
        return tuple(
            NotEntered(self.subset.names[term], self._reason(term, trials), int(df[term]), *tests[term])
            for term in np.flatnonzero(outside).tolist()
        )

    def _reason(self, term: int, trials: Trials) -> str:
        if not trials.df[term]:
            return "constant" if self.subset.is_constant(term) else "dependent"
        if trials.df_residual[term] <= 0:
            return "no_df"
        return "criterion" if trials.least_tolerance[term] >= self.plan.tolerance else "tolerance"

    def _excluded(self, term: int, trials: Trials) -> Excluded:
        df, beta, tolerance = int(trials.df[term]), trials.coefficient[term], trials.tolerance[term]
        reason = self._reason(term, trials)
        testable = df and reason != "no_df" and trials.without[term] > 0
        f, p_value = (trials.f[term], trials.p_value[term]) if testable else (np.nan, np.nan)
        return Excluded(
            term=self.subset.names[term],
            reason=reason,
            df=df,
            beta_in=float(beta),
            statistic=float(np.sign(beta) * np.sqrt(f)),
            f=float(f),
            p_value=float(p_value),
            partial=float(beta * np.sqrt(tolerance / trials.without[term])) if testable else np.nan,
            tolerance=float(tolerance),
            vif=float(1 / tolerance) if df else np.nan,
            least_tolerance=float(trials.least_tolerance[term]),
        )


def _findings(final: Problem, plan: StepwisePlan, excluded: Sequence[Excluded | NotEntered]) -> list[Finding]:
    within = {"constant": "absorbed"} if final.effects else {}
    found: list[Finding] = [
        CannotEnter(reason=within.get(reason, reason), terms=terms, tolerance=plan.tolerance)
        for reason in ("constant", "dependent", "tolerance")
        if (terms := [row.term for row in excluded if row.reason == reason])
    ]
    if not final.names:
        found.append(NothingSelected())
    elif plan.selects:
        found.append(ConditionalOnSelection(dropped=[row.term for row in excluded]))
    return found
