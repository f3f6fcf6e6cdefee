"""Iteratively reweighted least squares, by which an estimator of least squares fits any family.

About a linear predictor, the deviance is nearly the weighted sum of squares of the working response
(McCullagh and Nelder 1989, section 2.5). Each step solves that problem, and moves to its solution.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.model.problem.family import GAUSSIAN, Plane
from ridgelab.model.problem.problem import Folds, Problem
from ridgelab.numerics.accumulate import PassPlan, precise_summary, summarize
from ridgelab.numerics.dd import Array
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.scores import Scores
from ridgelab.numerics.spectrum import Spectrum, TallSpectrum
from ridgelab.numerics.summary import Summary

_MAX_STEPS = 100

# The steps end with one that moves η by less than this, in root mean square. The next would be its square.
_TOLERANCE = 1e-8


@dataclass(eq=False)
class WorkingProblem(Problem):
    """Least squares of the working response of `original`, with the working weights."""

    original: Problem
    total: Summary

    has_rows = False

    def __post_init__(self) -> None:
        self.design, self.rounding = self.original.design, self.total.rounding

    @property
    def observed(self) -> Problem:
        return self.original

    @property
    def basis(self) -> Summary:
        return self.total

    def keep(self, indices: Sequence[int]) -> "WorkingProblem":
        return WorkingProblem(self.original.keep(indices), self.total.with_terms(indices))

    def folds(self, seed: int = 0) -> Folds:
        return Folds(0, tuple)

    def _decomposed(self, without: Sequence[int]) -> Spectrum:
        """Scaled by the weight v of the model with no terms, so that a penalty is the same at every step.

        Ridge then minimizes deviance + n·v·k·‖β‖², where β is the change in η for an SD of each term.
        """
        found, plain = super()._decomposed(without), self.original.spectrum.scaling
        null = np.array([plain.response_mean]), np.array([self.original.null_plane.height])
        v, own = self.original.family.working(*null)[1].item(), found.scaling
        scaling = replace(
            own,
            inverse_lengths=plain.inverse_lengths / np.sqrt(v) * own.in_fit,
            response_length=float(np.sqrt(v * plain.total_weight)),
        )
        stretch = scaling.inverse_lengths * own.lengths
        root = found.vectors * np.sqrt(found.values) * stretch[:, None]
        vectors, singular, rotation = np.linalg.svd(root, full_matrices=False)
        units = own.response_length / scaling.response_length
        return TallSpectrum(
            scaling,
            singular**2,
            rotation @ (np.sqrt(found.values) * found.coordinates) * units / singular,
            found.residual_share * units**2,
            found.solution,
            found.relations,
            vectors,
            (scaling.means * scaling.inverse_lengths) @ vectors,
        )


def reweighted(problem: Problem, solve: Callable[[Problem], Plane]) -> Problem:
    """The problem of least squares on which `solve` gives the fit of the family. A Gaussian one is its own.

    No penalty lets a fit be worse than the model with no terms, so a step that would be is halved.
    """
    if problem.family == GAUSSIAN:
        return problem
    plane = problem.null_plane
    worst = problem.deviance(plane) * (1 + _TOLERANCE)
    for _ in range(_MAX_STEPS):
        target = solve(_about(problem, plane))
        rise = float(target.at(plane.centre)) - plane.height
        step = Plane(plane.centre, rise, target.slopes - plane.slopes)
        if _size(step, problem) < _TOLERANCE:
            return _about(problem, target)
        moves = (
            Plane(plane.centre, plane.height + share * step.height, plane.slopes + share * step.slopes)
            for share in 0.5 ** np.arange(_MAX_STEPS)
        )
        plane = next((moved for moved in moves if problem.deviance(moved) <= worst), plane)
    raise FitError(
        "not_converged",
        N_("The fit did not converge in {steps} steps. Leave out some terms."),
        steps=_MAX_STEPS,
    )


def unpenalized(problem: Problem) -> Problem:
    """The problem whose least squares is maximum likelihood or, with too few rows for that, has no terms."""

    def solve(working: Problem) -> Plane:
        if not problem.has_least_squares:
            return problem.null_plane
        return Plane.of(Estimate.ridge(working.independent, 0.0))

    if problem.family == GAUSSIAN:
        return problem
    return problem.remembered(unpenalized, lambda: reweighted(problem, solve))


def scores_of(problem: Problem, plane: Plane) -> Scores:
    """The events of a binomial problem by their fitted log odds. Reads the rows again."""
    return problem.map_rows(lambda rows: Scores.of(plane.at(rows.x), rows.y, rows.case_weights))


def _size(step: Plane, problem: Problem) -> float:
    """The root mean square of `step`, whose centre is the means, over the rows."""
    spectrum, scaling = problem.spectrum, problem.spectrum.scaling
    coordinates = (step.slopes * scaling.lengths) @ spectrum.vectors
    variance = spectrum.values @ coordinates**2 / scaling.total_weight
    return float(np.sqrt(step.height**2 + variance))


def _about(problem: Problem, plane: Plane) -> WorkingProblem:
    family = problem.family
    rounding: Array = np.append(problem.rounding[:-1], np.finfo(float).epsneg)

    def working(rows: Rows) -> Rows:
        z, w = family.working(rows.y, plane.at(rows.x))
        return replace(rows, y=z, weights=w if rows.weights is None else w * rows.weights)

    def one_pass(plan: PassPlan | None) -> Summary:
        def of_part(blocks: Iterator[Rows]) -> list[Summary]:
            return list(filter(None, [summarize(map(working, blocks), rounding, plan)]))

        first, *others = problem.reduce_parts(of_part, list.__add__)
        return sum(others, first)

    return WorkingProblem(problem, precise_summary(one_pass))
