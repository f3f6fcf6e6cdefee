"""Partial least squares regression."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, checked_name, option, seed_option
from ridgelab.estimators.error_curve import RULES, ComponentSettings, ErrorCurve, folds_for
from ridgelab.estimators.estimator import Estimator, Solution, as_function
from ridgelab.findings import Finding
from ridgelab.findings.estimators import NoStandardErrors
from ridgelab.fitting.fit import Fit, Tables
from ridgelab.model import Model
from ridgelab.model.problem import Fold, Folds, Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.pls import Components

MAX_TRIED = 100
"""A rule for partial least squares chooses among no more components than this."""


@dataclass(frozen=True)
class Explained:
    """The fit on so many components."""

    components: int
    variance_share: float
    """Of the standardized predictors."""
    r_squared: float
    q_squared: float
    """1 − PRESS/SST, by cross-validation."""
    rmse: float
    """The cross-validated error of prediction or, under the rule "gcv", √GCV."""
    rmse_low: float
    """With one standard error of the mean squared error taken off, and in `rmse_high` added."""
    rmse_high: float


@dataclass(frozen=True)
class Loading:
    """A standardized term's part in each component that is kept."""

    term: str
    weights: tuple[float, ...]
    loadings: tuple[float, ...]


@dataclass(frozen=True)
class PlsTables(Tables):
    explained: tuple[Explained, ...]
    loadings: tuple[Loading, ...]
    vip: tuple[float, ...]
    """Each term's variable importance in projection."""

    def by_term(self) -> Mapping[str, Sequence[float]]:
        return {"vip": self.vip}


@dataclass(frozen=True)
class PartialLeastSquares(Estimator[ComponentSettings, PlsTables, ErrorCurve]):
    """Least squares on components of the standardized predictors that covary most with the response.

    `components` is their number, or a rule: "cv" takes the least cross-validated error, and "1se" the fewest
    components within one standard error of that; `seed` deals the folds. "gcv" does not read the rows again,
    and so gives no Q².
    """

    name = "pls"

    components: int | str = option(
        "cv",
        N_("How many to keep, or the rule that chooses: cv, 1se or gcv."),
        "number_or_name",
        positional=True,
    )
    seed: int = seed_option()

    @property
    def fold_seed(self) -> int | None:
        return self.seed if self.components != "gcv" else None

    def solve(self, problem: Problem) -> Solution[ComponentSettings, ErrorCurve]:
        spectrum, seed = problem.spectrum, checked_integer("seed", self.seed, 0)
        if isinstance(self.components, str):
            rule = checked_name("components", self.components, RULES)
            found = Components.of(spectrum, MAX_TRIED)
            curve = _errors(problem, found, folds_for(problem, rule, seed))
            settings = ComponentSettings(rule, curve.chosen(rule) + 1, None if rule == "gcv" else seed)
        else:
            count, curve = _checked_components(self.components, problem), None
            settings, found = ComponentSettings(None, count, seed), Components.of(spectrum, count)
        coordinates = found.coordinates(settings.components)[:, -1]
        estimate = Estimate(spectrum, coordinates, spectrum.coordinates - coordinates)
        if settings.components == spectrum.rank:
            estimate = Estimate.ridge(spectrum, 0.0)
        return Solution(self, problem, estimate, settings, found=curve)

    def findings(self, solution: Solution[ComponentSettings, ErrorCurve]) -> Iterator[Finding]:
        if solution.estimate.filters is None:
            yield NoStandardErrors()

    def tables(self, solution: Solution[ComponentSettings, ErrorCurve]) -> PlsTables:
        problem, settings, scaling = solution.problem, solution.settings, solution.problem.spectrum.scaling
        found = Components.of(problem.spectrum, max(settings.components, MAX_TRIED))
        curve = solution.found or _errors(problem, found, problem.folds(settings.seed or 0))
        q_squared = 1 - (curve.rmse / scaling.response_length) ** 2 * scaling.total_weight
        figures = (
            np.minimum(np.cumsum(found.predictor_shares), 1),
            np.minimum(np.cumsum(found.response_shares), 1),
            np.where(np.isnan(curve.high), np.nan, q_squared),
            curve.rmse,
            curve.low,
            curve.high,
        )
        kept = found.first(settings.components)
        parts = (map(tuple, values.tolist()) for values in (kept.weights, kept.loadings))
        return PlsTables(
            tuple(map(Explained, range(1, len(found) + 1), *(values.tolist() for values in figures))),
            tuple(map(Loading, problem.names, *parts)),
            tuple(solution.estimate.per_term(kept.vip).tolist()),
        )

    def finish(
        self, solution: Solution[ComponentSettings, ErrorCurve], notes: Sequence[Finding]
    ) -> Fit[ComponentSettings, PlsTables]:
        """The components are chosen to fit the response, so each uses more than one degree of freedom.

        The canonical form is left out, since its principal components would be taken for these.
        """
        fit = super().finish(solution, notes)
        if solution.estimate.filters is not None:
            return fit
        df = Components.of(solution.problem.spectrum, fit.settings.components).effective_df
        summary = replace(fit.summary, effective_df=float(df[-1]) if len(df) else 0.0)
        return replace(fit, summary=summary, canonical=None)


pls = as_function(PartialLeastSquares)


def _errors(problem: Problem, found: Components, folds: Folds | None) -> ErrorCurve:
    """For 1, 2, … components. If no term is correlated with the response, there is one that adds nothing."""
    if not len(found):
        return ErrorCurve(*np.zeros((3, 1)))
    if folds:
        return ErrorCurve.cross_validated(problem, folds, partial(_held_out_errors, len(found)))
    spectrum = problem.spectrum
    removed = spectrum.coordinates[:, None] - found.coordinates(len(found))[:, 1:]
    shares = spectrum.residual_share + spectrum.values @ removed**2
    return ErrorCurve.generalized(problem, shares, found.effective_df)


def _held_out_errors(most: int, fold: Fold) -> Array:
    spectrum = fold.training.spectrum
    coordinates = Components.of(spectrum, most).coordinates(most)[:, 1:]
    return fold.by_component.errors(spectrum.coordinates[:, None] - coordinates)


def _checked_components(components: int, problem: Problem) -> int:
    """A fold or a resample with fewer components than were asked for keeps all that it has."""
    count, rank = checked_integer("components", components, 1), problem.spectrum.rank
    if count > rank and isinstance(problem, Model):
        raise OptionError(
            "too_many_components",
            N_(
                "There cannot be {count} components: these terms and rows allow at most {most}. Give a "
                "number from 1 to {most}, or cv."
            ),
            count=count,
            most=rank,
        )
    return min(count, rank)
