"""The problem of least squares that stands for a fit of any family.

About a linear predictor, the deviance is nearly the weighted sum of squares of the working response
(McCullagh and Nelder 1989, section 2.5). About the maximum, that least squares gives the fit and its errors.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, cast

import numpy as np

from ridgelab.model.problem.family import GAUSSIAN, Family, Plane
from ridgelab.model.problem.firth import Firth
from ridgelab.model.problem.likelihood import Coordinates, Reader
from ridgelab.model.problem.maximum import ascent
from ridgelab.model.problem.problem import Folds, Problem
from ridgelab.model.problem.samples import RowSample
from ridgelab.model.problem.separation import is_separated
from ridgelab.numerics.accumulate import PassPlan, Precision, is_small_job, precise_summary, summarize
from ridgelab.numerics.dd import Array
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.scores import Scores
from ridgelab.numerics.spectrum import Scaling, Spectrum, TallSpectrum
from ridgelab.numerics.summary import Summary

P = TypeVar("P", bound=Problem)


@dataclass(eq=False)
class WorkingProblem(Problem):
    """Least squares of the working response of `original`, with the working weights."""

    original: Problem
    total: Summary
    working: Callable[[Rows], Rows]
    """From the rows of `original`, with all the terms that it had at first, to those of this problem."""
    firth: bool = False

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
        return replace(self, original=self.original.keep(indices), total=self.total.with_terms(indices))

    def folds(self, seed: int = 0) -> Folds:
        return Folds(0, tuple)

    def _decomposed(self, without: Sequence[int]) -> Spectrum:
        """On the scale of `penalty_scaling`."""
        found, null = super()._decomposed(without), penalty_scaling(self.original)
        own = found.scaling
        scaling = replace(
            own, inverse_lengths=null.inverse_lengths * own.in_fit, response_length=null.response_length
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


def unpenalized(problem: Problem) -> Problem:
    """The problem whose least squares is maximum likelihood or, under separation, Firth's fit.

    A Gaussian one is its own. Any other needs more observations than coefficients.
    """

    def compute() -> WorkingProblem:
        if is_firths(problem):
            return _summarized(problem, Firth.of(problem).working, firth=True)
        eta = partial(Coordinates.of(problem).eta, theta=ascent(problem).theta)
        return _summarized(problem, partial(_working_rows, problem.family, eta))

    return problem if problem.family == GAUSSIAN else problem.remembered(unpenalized, compute)


def with_firth(problem: P) -> P:
    """The same problem, but its `unpenalized` fit is Firth's whether or not it is separated."""

    def twin() -> P:
        made = cast(P, problem.keep(range(len(problem.names))))
        made.remembered(is_firths, lambda: True)
        return made

    return problem if problem.remembers(is_firths) else problem.remembered(with_firth, twin)


def is_firths(problem: Problem) -> bool:
    """Whether the problem has an `unpenalized` fit, and that is Firth's."""
    return problem.has_least_squares and (problem.remembers(is_firths) or is_separated(problem))


def penalty_scaling(problem: Problem) -> Scaling:
    """Scaled by the weight v of the model with no terms, so that a penalty is the same at every step.

    Ridge then minimizes deviance + n·v·k·‖β‖², where β is the change in η for an SD of each term.
    """
    plain, height = problem.spectrum.scaling, problem.null_plane.height
    v = problem.family.working(np.array([plain.response_mean]), np.array([height]))[1].item()
    return replace(
        plain,
        inverse_lengths=plain.inverse_lengths / np.sqrt(v),
        response_mean=height,
        response_length=float(np.sqrt(v * plain.total_weight)),
    )


def scores_of(problem: Problem, plane: Plane) -> Scores:
    """The events of a binomial problem by their fitted log odds. Reads the rows again."""
    return Reader.of(problem).map_rows(lambda rows: Scores.of(plane.at(rows.x), rows.y, rows.case_weights))


def _working_rows(family: Family, eta: Callable[[Rows], Array], rows: Rows) -> Rows:
    z, w = family.working(rows.y, eta(rows))
    return replace(rows, y=z, weights=w if rows.weights is None else w * rows.weights)


def _summarized(problem: Problem, working: Callable[[Rows], Rows], firth: bool = False) -> WorkingProblem:
    reader, rounding = Reader.of(problem), np.append(problem.rounding[:-1], np.finfo(float).epsneg)

    def one_pass(plan: PassPlan | None) -> Summary:
        def of_part(blocks: Iterator[Rows]) -> list[Summary]:
            return list(filter(None, [summarize(map(working, blocks), rounding, plan)]))

        first, *others = reader.reduce_parts(of_part, list.__add__)
        return sum(others, first)

    quick = PassPlan(np.append(problem.spectrum.scaling.means, 0), Precision.PLAIN)
    # A refit settles for ten digits, as many rows do.
    in_full = is_small_job(problem.rows_used, len(problem.whole.names)) and not isinstance(problem, RowSample)
    first = one_pass(None if in_full else quick)
    return WorkingProblem(problem, precise_summary(one_pass, first), working, firth)
