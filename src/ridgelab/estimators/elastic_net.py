"""The elastic net, and the lasso, which is its special case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, checked_name, checked_number, option, seed_option
from ridgelab.estimators.error_curve import RULES, ErrorCurve, folds_for
from ridgelab.estimators.estimator import Estimator, Solution, as_function, check_least_squares
from ridgelab.estimators.ridge import LogisticEquivalents
from ridgelab.findings import Finding
from ridgelab.findings.choosing_k import PenaltyAtFloor
from ridgelab.findings.estimators import NoStandardErrors
from ridgelab.findings.phrases import Sentences, TermNames
from ridgelab.fitting.fit import Fit, Settings, Tables
from ridgelab.fitting.tuning import deviance
from ridgelab.fitting.tuning.deviance import Loss, Tried
from ridgelab.model import Model, check_model
from ridgelab.model.problem import Fold, Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.held_out import squared_errors
from ridgelab.model.problem.penalized import PathFit, has_maximum
from ridgelab.model.problem.samples import RowSample
from ridgelab.numerics.dd import Array
from ridgelab.numerics.descent import Root
from ridgelab.numerics.elastic_net import Net
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.threads import quiet_blas

MAX_PENALTY = 1e100
"""A larger penalty for the lasso or the elastic net is refused."""

_MAX_NAMED = 10

# From this many rows, cross-validation of wide data stops where the terms kept are this share of them,
# unless the least error lies within this many penalties of the stop.
_MANY_ROWS, _CROWDED, _MARGIN = 100, 0.75, 3


class TermsSetToZero(Finding):
    """The penalty leaves out `count` of `total` terms. `terms` names the first of them."""

    terms: TermNames
    count: int
    total: int

    def sentences(self) -> Sentences:
        if self.count == self.total:
            yield N_("The penalty sets every coefficient to 0, so the fit predicts the mean of the response.")
            return
        if self.count > len(self.terms):
            yield N_("The penalty sets {count} of the {total} coefficients to 0.")
        else:
            yield N_("The penalty sets these coefficients to 0: {terms}.")
        yield N_(
            "That is no evidence that those terms have no effect: of correlated terms, one can stand in for "
            "the others, and another sample may keep different ones."
        )


class LeastPenaltyChosen(Finding):
    """The error still falls at the end of the path."""

    near_least_squares: bool

    def sentences(self) -> Sentences:
        if self.near_least_squares:
            yield N_(
                "The smallest penalty on the path predicts best, so this fit is practically least squares."
            )
        else:
            yield N_(
                "The smallest penalty on the path predicts best. A still smaller one might predict better."
            )


class NoLogisticErrors(NoStandardErrors):
    template = N_(
        "No standard errors are given: what this estimator removes depends so much on the response that "
        "the usual formula would understate them. The bootstrap command shows how much the estimates vary."
    )


class LassoNotUnique(Finding):
    template = N_(
        "With exactly dependent terms, other coefficients may give the same fit at the same penalty. Of "
        "duplicate columns the lasso keeps the first, where the elastic net shares the coefficient equally."
    )


@dataclass(frozen=True)
class PathPoint:
    """The fit at one penalty."""

    penalty: float
    standardized: dict[str, float]
    """The coefficients that are not 0."""
    r_squared: float
    rmse: float
    """The error of prediction by which the rule chose, or NaN where there is none."""
    rmse_low: float
    """With one standard error of the mean squared error taken off, and in `rmse_high` added."""
    rmse_high: float


@dataclass(frozen=True)
class DeviancePoint:
    """The fit at one penalty, for a family other than the Gaussian."""

    penalty: float
    standardized: dict[str, float]
    deviance: float
    cv_deviance: float
    """The mean deviance of prediction by which the rule chose, or NaN where there is none."""
    cv_std_error: float


@dataclass(frozen=True)
class NetEquivalents:
    """The settings that give the same coefficients in other software."""

    sklearn_alpha: float
    """For `Lasso` or `ElasticNet` after `StandardScaler`, both given any weights as `sample_weight`."""
    sklearn_l1_ratio: float
    glmnet_lambda: float
    glmnet_alpha: float


@dataclass(frozen=True)
class NetSettings(Settings):
    tuned = "penalty"

    rule: str | None
    penalty: float
    l1_ratio: float
    seed: int | None

    @property
    def is_lasso(self) -> bool:
        return self.l1_ratio == 1


@dataclass(frozen=True)
class NetTables(Tables):
    path: tuple[PathPoint | DeviancePoint, ...]
    """From the least penalty that keeps no term, downwards."""
    equivalents: NetEquivalents | LogisticEquivalents


@dataclass(frozen=True, eq=False)
class _FamilyTried:
    point: PathFit
    grid: Array
    tried: dict[int, Tried]
    """By position in `grid`."""


_Tried = tuple[Net, ErrorCurve] | _FamilyTried
"""The path, and the errors of as many of its penalties as a rule has tried."""


@dataclass(frozen=True)
class _Penalized(Estimator[NetSettings, NetTables, _Tried]):
    penalty: float | str = option(
        "cv", N_("A number, or the rule that chooses it: cv, 1se or gcv."), "number_or_name", positional=True
    )
    seed: int = seed_option()

    @property
    def fold_seed(self) -> int | None:
        return self.seed if self.penalty in ("cv", "1se") else None

    def _l1_ratio(self) -> float:
        return 1.0

    def fit(self, model: Model) -> Fit[NetSettings, NetTables]:
        """Wide data need no pass over the rows, only many products too small for BLAS's threads."""
        check_model(model)
        with quiet_blas(model.spectrum.rank if model.wide else 0):
            return super().fit(model)

    def solution(self, problem: Problem) -> Solution[NetSettings, _Tried]:
        if problem.family == GAUSSIAN:
            return self.solve(problem)
        path, seed = deviance.path_of(problem, self._l1_ratio()), checked_integer("seed", self.seed, 0)
        grid, tried = deviance.net_grid(path), dict[int, Tried]()
        if isinstance(self.penalty, str):
            rule = checked_name("penalty", self.penalty, RULES)
            if rule == "gcv":
                deviance.check_maximum(problem, rule)
            by = rule if rule == "gcv" else deviance.net_rule(path)
            first = deviance.worth_trying(problem, len(grid), folds=by == "kfold")
            criterion = deviance.CRITERIA[by](path, seed)
            chosen, tried = deviance.searched(path, criterion, grid, first, within_error=rule == "1se")
            settings = NetSettings(rule, float(grid[chosen]), path.l1_ratio, seed if by == "kfold" else None)
        else:
            penalty = checked_number("penalty", self.penalty, 0, MAX_PENALTY)
            settings = NetSettings(None, penalty, path.l1_ratio, None)
        point = deviance.exact_point(path, settings.penalty)
        if path.l1_ratio and point.penalty:
            estimate = Estimate.of(point.spectrum, point.coefficients[1:])
        else:
            estimate = Estimate.ridge(point.spectrum, point.penalty)
        found = _FamilyTried(point, grid, tried)
        return Solution(self, problem, estimate, settings, not estimate.removed.any(), found=found)

    def solve(self, problem: Problem) -> Solution[NetSettings, _Tried]:
        net, seed = Net(problem.spectrum, self._l1_ratio()), checked_integer("seed", self.seed, 0)
        if isinstance(self.penalty, str):
            rule = checked_name("penalty", self.penalty, RULES)
            if not (isinstance(problem, Model) or folds_for(problem, rule, seed)):
                net = replace(net, growth=_hopeless_growth(problem.spectrum))
            curve = _errors(problem, net, rule, seed)
            penalty = float(net.grid[curve.chosen(rule)])
            settings = NetSettings(rule, penalty, net.l1_ratio, None if rule == "gcv" else seed)
        else:
            penalty = checked_number("penalty", self.penalty, 0, MAX_PENALTY)
            curve = ErrorCurve(*np.empty((3, 0)))
            settings = NetSettings(None, penalty, net.l1_ratio, None)
        estimate = _at(problem, net, penalty)
        return Solution(self, problem, estimate, settings, not estimate.removed.any(), found=(net, curve))

    def findings(self, solution: Solution[NetSettings, _Tried]) -> Iterator[Finding]:
        problem, estimate, settings = solution.problem, solution.estimate, solution.settings
        zeros = np.flatnonzero((estimate.standardized == 0) & estimate.in_fit)
        if len(zeros) and estimate.given is not None:
            named = [problem.names[index] for index in zeros[:_MAX_NAMED]]
            yield TermsSetToZero(terms=named, count=len(zeros), total=int(estimate.in_fit.sum()))
        if isinstance(found := solution.found, _FamilyTried):
            if settings.rule and settings.penalty == found.grid[-1]:
                yield (
                    LeastPenaltyChosen(near_least_squares=False) if has_maximum(problem) else PenaltyAtFloor()
                )
        elif settings.rule and settings.penalty == _tried(solution)[0].grid[-1]:
            yield LeastPenaltyChosen(near_least_squares=problem.has_least_squares)
        if settings.is_lasso and problem.spectrum.relations and estimate.standardized.any():
            yield LassoNotUnique()
        if estimate.filters is None or not solution.standard_errors:
            yield NoStandardErrors() if problem.family == GAUSSIAN else NoLogisticErrors()

    def tables(self, solution: Solution[NetSettings, _Tried]) -> NetTables:
        if isinstance(solution.found, _FamilyTried):
            return _family_tables(solution.found)
        (net, curve), names = _tried(solution), solution.problem.names
        kept = (
            {names[index]: float(column[index]) for index in np.flatnonzero(column)} for column in net.path.T
        )
        r_squared = np.where(net.path.any(axis=0), 1 - net.residual_shares(net.path), 0.0)
        untried = np.full(len(net.grid) - len(curve.rmse), np.nan)
        errors = (np.append(values, untried) for values in (curve.rmse, curve.low, curve.high))
        figures = (values.tolist() for values in (r_squared, *errors))
        return NetTables(tuple(map(PathPoint, net.grid.tolist(), kept, *figures)), _equivalents(solution))

    def finish(
        self, solution: Solution[NetSettings, _Tried], notes: Sequence[Finding]
    ) -> Fit[NetSettings, NetTables]:
        """With an l₂ penalty, a term that is kept uses less than a whole degree of freedom."""
        fit = super().finish(solution, notes)
        if not hasattr(fit.summary, "effective_df"):
            return fit
        net = Net(solution.estimate.spectrum, fit.settings.l1_ratio)
        df = net.effective_df(solution.estimate.standardized[:, None], np.array([fit.settings.penalty]))
        return replace(fit, summary=replace(fit.summary, effective_df=float(df[0])))


@dataclass(frozen=True)
class Lasso(_Penalized):
    """The lasso: the standardized coefficients β minimize ½·RSS/SST + penalty·‖β‖₁, and some are exactly 0.

    `penalty` is a number, or a rule that chooses among the 100 penalties of `path`: "cv" takes the least
    cross-validated error, and "1se" the largest penalty within one standard error of that; `seed` deals the
    folds. "gcv" does not read the rows again. `equivalents` gives the penalty for scikit-learn and glmnet.

    For a yes or a no, deviance/(n·ȳ(1 − ȳ)) takes the place of RSS/SST, and β is in log odds for an SD.
    Cross-validation is then by approximate leave-one-out deviance, or by folds if rows are grouped or few.
    """

    name = "lasso"


@dataclass(frozen=True)
class ElasticNet(_Penalized):
    """The elastic net minimizes ½·RSS/SST + penalty·(l1_ratio·‖β‖₁ + ½(1 − l1_ratio)·‖β‖²), β standardized.

    So `l1_ratio=1` is the lasso, and `l1_ratio=0` is ridge at k = penalty. `penalty` is a number, or a rule
    as for `lasso`: "cv", "1se" or "gcv". `seed` deals the folds.
    """

    name = "elastic-net"

    l1_ratio: float = option(
        0.5, N_("The lasso's share of the penalty: 1 is the lasso, and 0 is ridge."), "number"
    )

    def _l1_ratio(self) -> float:
        return checked_number("l1_ratio", self.l1_ratio, 0, 1)


lasso = as_function(Lasso)
elastic_net = as_function(ElasticNet)


def _tried(solution: Solution[NetSettings, _Tried]) -> tuple[Net, ErrorCurve]:
    assert isinstance(solution.found, tuple)
    return solution.found


def _family_tables(found: _FamilyTried) -> NetTables:
    path = found.point.path
    wanted, names = deviance.worth_trying(path.problem, len(found.grid)), path.problem.names

    def point(at: int) -> DeviancePoint:
        penalty = float(found.grid[at])
        fit = found.tried.get(at) or Tried.of(path.at(penalty), Loss(np.nan))
        kept = {names[index]: float(fit.standardized[index]) for index in np.flatnonzero(fit.standardized)}
        return DeviancePoint(penalty, kept, fit.deviance, *map(float, fit.loss))

    points = tuple(map(point, sorted({*wanted, *found.tried})))
    return NetTables(points, LogisticEquivalents.of(path, found.point.penalty))


def _at(problem: Problem, net: Net, penalty: float) -> Estimate:
    spectrum = problem.spectrum
    if not penalty:
        check_least_squares(problem)
    # Of dependent terms the lasso keeps the first, even in the limit of no penalty.
    chooses_terms = penalty or (spectrum.relations and net.l1_ratio == 1)
    if not (net.l1_ratio and chooses_terms):
        return Estimate.ridge(spectrum, penalty)
    if isinstance(problem, Model) and not problem.wide:
        return Estimate.of(spectrum, net.solve(penalty, problem.summary))
    # The path has the digits that a refit needs and, for the lasso, all that wide data can give.
    if penalty in net.grid and (net.l1_ratio == 1 or not isinstance(problem, Model)):
        return Estimate.of(spectrum, net.path[:, net.grid == penalty][:, 0])
    return Estimate.of(spectrum, net.solve(penalty))


def _errors(problem: Problem, net: Net, rule: str, seed: int) -> ErrorCurve:
    if folds := folds_for(problem, rule, seed):
        for count in sorted({_worth_trying(problem, net), len(net.grid)}):
            errors = partial(_held_out_errors, net.grid[:count], net.l1_ratio)
            curve = ErrorCurve.cross_validated(problem, folds, errors)
            if curve.chosen("cv") < count - _MARGIN:
                break
        return curve
    gcv = partial(ErrorCurve.generalized, problem, net.residual_shares(net.path))
    df = np.minimum(np.count_nonzero(net.path, axis=0), problem.spectrum.rank) * 1.0
    # A refit needs only the least, and no fit has more degrees of freedom than terms, or fewer than 0.
    wanted = (gcv(0 * df).rmse <= gcv(df).rmse.min()) | isinstance(problem, Model)
    df[wanted] = net.effective_df(net.path[:, wanted], net.grid[wanted])
    return gcv(df)


def _hopeless_growth(spectrum: Spectrum) -> float | None:
    """A fit with this many times another's RSS has the greater GCV, whatever their degrees of freedom."""
    return ((spectrum.scaling.free_count - 1) / spectrum.df_residual) ** 2 if spectrum.df_residual else None


def _worth_trying(problem: Problem, net: Net) -> int:
    """How many penalties to cross-validate at first.

    A lasso that keeps nearly as many terms as there are rows takes most of the time, and seldom predicts
    best.
    """
    if not problem.wide or net.l1_ratio < 1 or problem.spectrum.rank < _MANY_ROWS:
        return len(net.grid)
    crowded = np.count_nonzero(net.path, axis=0) > _CROWDED * problem.spectrum.rank
    return int(np.append(crowded, True).argmax())


def _held_out_errors(penalties: Array, l1_ratio: float, fold: Fold) -> Array:
    training = fold.training
    if not l1_ratio:
        return fold.by_component.ridge_errors(penalties)
    if isinstance(training, RowSample) and training.wide:
        root = Root.of_wide(training.rows, training.rounding)
        scaling, path = root.scaling, root.path(penalties, l1_ratio)
    else:
        scaling, path = training.spectrum.scaling, Net(training.spectrum, l1_ratio).along(penalties)
    slopes = path * scaling.slope_units[:, None]
    return squared_errors(fold.held_out, np.append(scaling.means, scaling.response_mean), slopes)


def _equivalents(solution: Solution[NetSettings, _Tried]) -> NetEquivalents:
    """glmnet standardizes the response and scikit-learn does not, which rescales its l₁ but not its l₂."""
    scaling = solution.problem.spectrum.scaling
    penalty, ratio = solution.settings.penalty, solution.settings.l1_ratio
    spread = float(scaling.response_length / np.sqrt(scaling.total_weight))
    both = ratio * spread + (1 - ratio)
    return NetEquivalents(penalty * both, ratio * spread / both, penalty * spread, ratio)
