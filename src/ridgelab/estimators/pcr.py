"""Principal components regression."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer, checked_name, option, seed_option
from ridgelab.estimators.error_curve import ComponentSettings, ErrorCurve
from ridgelab.estimators.estimator import Estimator, Solution, as_function
from ridgelab.findings import Finding
from ridgelab.findings.estimators import ConditionalErrors, TiedComponents
from ridgelab.fitting.fit import Tables
from ridgelab.model import Model
from ridgelab.model.problem import Folds, Problem
from ridgelab.model.problem.held_out import ComponentErrors
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.ties import group_ends, pooled, ties

RULES = ("cv", "gcv")


@dataclass(frozen=True)
class Cut:
    """The fit on so many components."""

    components: int
    variance_share: float
    """Of the standardized predictors."""
    r_squared: float
    rmse: float
    """The error of prediction by which the rule chose, or NaN if there was no choosing."""


@dataclass(frozen=True)
class PcrTables(Tables):
    cuts: tuple[Cut, ...]
    """Every number of components that splits no tie."""


@dataclass(frozen=True)
class PrincipalComponents(Estimator[ComponentSettings, PcrTables, Array]):
    """Least squares on the leading principal components of the standardized predictors.

    `components` is their number, or a rule: "cv" finds the components afresh in each fold, and `seed`
    deals the folds; "gcv" minimizes n·RSS/(n − 1 − components)² and does not read the rows again.
    """

    name = "pcr"

    components: int | str = option(
        "cv", N_("How many to keep, or the rule that chooses: cv or gcv."), "number_or_name", positional=True
    )
    seed: int = seed_option()

    @property
    def fold_seed(self) -> int | None:
        return self.seed if self.components == "cv" else None

    def solve(self, problem: Problem) -> Solution[ComponentSettings, Array]:
        spectrum, seed = problem.spectrum, checked_integer("seed", self.seed, 0)
        ends = group_ends(spectrum.values)
        if isinstance(self.components, str):
            rule = checked_name("components", self.components, RULES)
            errors = _errors(problem, ends, problem.folds(seed) if rule == "cv" else None)
            settings = ComponentSettings(rule, int(ends[np.argmin(errors)]), seed if rule == "cv" else None)
        else:
            errors = None
            settings = ComponentSettings(None, _checked_components(self.components, problem), None)
        return Solution(self, problem, _at(spectrum, settings.components), settings, found=errors)

    def findings(self, solution: Solution[ComponentSettings, Array]) -> Iterator[Finding]:
        tuned = solution.settings.rule is not None
        if tuned:
            yield from tie_findings(solution.problem.spectrum)
        if solution.problem.has_least_squares:
            yield ConditionalErrors(setting="components", tuned=tuned)

    def tables(self, solution: Solution[ComponentSettings, Array]) -> PcrTables:
        spectrum = solution.problem.spectrum
        ends, variances = group_ends(spectrum.values), np.cumsum(spectrum.values)
        explained = np.minimum(np.cumsum(spectrum.values * spectrum.coordinates**2), 1)
        errors = np.full(len(ends), np.nan) if solution.found is None else solution.found
        columns = (ends, variances[ends - 1] / variances[-1], explained[ends - 1], errors)
        return PcrTables(tuple(map(Cut, *(column.tolist() for column in columns))))


pcr = as_function(PrincipalComponents)


def tie_findings(spectrum: Spectrum) -> list[TiedComponents]:
    """For the estimators that treat components with equal eigenvalues alike."""
    return [TiedComponents(first=first, last=last) for first, last in ties(spectrum.values)]


def _at(spectrum: Spectrum, components: int) -> Estimate:
    return Estimate.filtered(spectrum, np.where(np.arange(spectrum.rank) < components, 1.0, 0.0))


def _tails(parts: Array) -> Array:
    """Along the first axis, the sums of the parts after the first 0, 1, … and all of them."""
    return np.cumsum(np.concatenate([np.zeros((1, *parts.shape[1:])), parts[::-1]]), axis=0)[::-1]


def _errors(problem: Problem, ends: NDArray[np.intp], folds: Folds | None) -> Array:
    """By GCV where there are no folds, as in a simulation."""
    if not folds:
        spectrum = problem.spectrum
        shares = spectrum.residual_share + _tails(spectrum.values * spectrum.coordinates**2)[ends]
        return ErrorCurve.generalized(problem, shares, ends.astype(float)).rmse
    parts = (fold.by_component for fold in folds)
    errors = [_held_out_errors(part)[np.minimum(ends, len(part.values))] for part in parts]
    return problem.rmse(np.sum(errors, axis=0))


def _held_out_errors(held_out: ComponentErrors) -> Array:
    """For 0, 1, … components. A cut inside one of the fold's own ties keeps an even share of it."""
    parts = pooled(held_out.values, (held_out.scores * held_out.coordinates).T)
    errors: Array = ((held_out.residuals + _tails(parts)) ** 2).sum(axis=1)
    return errors


def _checked_components(components: int, problem: Problem) -> int:
    """A fold or a resample with fewer components than were asked for keeps all that it has."""
    spectrum = problem.spectrum
    most = spectrum.rank if isinstance(problem, Model) else np.inf
    count = min(checked_integer("components", components, 1, most), spectrum.rank)
    for first, last in ties(spectrum.values):
        if first <= count < last:
            raise FitError(
                "cut_inside_tie",
                N_(
                    "Components {first} to {last} have the same eigenvalue, so keeping only some of them "
                    "would depend on the order of the columns. Choose from: {choices}."
                ),
                first=first,
                last=last,
                choices=group_ends(spectrum.values).tolist(),
            )
    return count
