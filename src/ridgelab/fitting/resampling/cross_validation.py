"""The error of any estimator on held-out rows, with every choice that it makes repeated in each fold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import FitError, OptionError
from ridgelab.estimators.estimator import Estimator, Solution
from ridgelab.estimators.ols import LeastSquares
from ridgelab.findings.selection import UnstableSelection
from ridgelab.model.problem import Folds, Problem
from ridgelab.model.problem.family import BINOMIAL, GAUSSIAN, Plane
from ridgelab.model.problem.held_out import is_well_conditioned, squared_errors
from ridgelab.model.problem.parts import can_learn, mean_plane, over_held_out
from ridgelab.model.problem.problem import slopes_of
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.scores import Scores
from ridgelab.numerics.threads import quiet_iteration

STEADY_SHARE = 0.8
"""A selection is steady if each term meets the same fate in at least this share of the refits."""

# Below this 1 − h a row all but decides its own fit, and only a refit tells its held-out error.
_LEAST_ONE_MINUS_H = 1e-3


@dataclass(frozen=True)
class Stability:
    term: str
    dropped_share: float


@dataclass(frozen=True)
class Validated:
    rmse: float
    """The root of the family's mean loss. NaN if the estimator did not apply in some fold."""
    anchored_rmse: float
    """The same when a fit with no lag of the response passes through the fold's last row, if it has one."""
    mean_rmse: float
    """The same when each fold is predicted by its training mean, with no predictors."""
    dropped: Counter[str]
    """In how many folds selection took out each term."""
    scores: Scores | None = None
    """For a yes or a no, the held-out log odds, each less that of its fold's training mean.

    A fold that holds out more events trains on fewer. Left in, that would pull the AUC down: to 0, for a
    fit with no terms and one row left out (Parker, Günter and Bedo 2007).
    """

    @property
    def deviance(self) -> float:
        """The mean, over the held-out observations."""
        return self.rmse**2


def refit(estimator: Estimator, problem: Problem) -> Solution | None:
    """None where the estimator, or the tuning that it was given, does not apply to this fold or resample."""
    try:
        with progress.listening(None):  # Inner folds would restart the bar.
            return estimator.solution(problem)
    except (FitError, OptionError):
        return None


def cross_validate(problem: Problem, estimators: Sequence[Estimator], folds: Folds) -> list[Validated]:
    errors, weight, dropped = np.zeros((3, len(estimators))), 0.0, [Counter[str]() for _ in estimators]
    scores = [Scores(())] * len(estimators)
    with quiet_iteration(problem.spectrum.rank):
        for fold in folds:
            planes = [mean := mean_plane(fold.training)] * len(estimators)
            errors[2] += fold.loss(planes[:1])
            for index, estimator in enumerate(estimators if can_learn(fold.training) else ()):
                if (solution := refit(estimator, fold.training)) is None:
                    errors[:, index] = np.nan
                    continue
                planes[index] = solution.plane_in(fold.training)
                dropped[index].update(solution.dropped)
            plain = fold.loss(planes)
            errors[0] += plain
            if fold.last is None or problem.family != GAUSSIAN:
                errors[1] = np.nan
            else:
                slopes = slopes_of(planes)
                lagging = slopes[np.array(problem.design.lags_response, dtype=bool)].any(axis=0)
                errors[1] += np.where(lagging, plain, squared_errors(fold.held_out, fold.last, slopes))
            if problem.family == BINOMIAL:
                held_out = (over_held_out(fold, partial(_scores, plane, mean.height)) for plane in planes)
                scores = list(map(add, scores, held_out))
            weight += fold.weight
    pooled = [
        each if each.parts and np.isfinite(error) else None
        for each, error in zip(scores, errors[0], strict=True)
    ]
    return list(map(Validated, *problem.rmse(errors, weight).tolist(), dropped, pooled))


def _scores(plane: Plane, null_height: float, rows: Rows) -> Scores:
    return Scores.of(plane.at(rows.x) - null_height, rows.y, rows.case_weights)


def least_squares_rmse(problem: Problem, seed: int) -> float:
    """Scaling is nothing to least squares, so the leverages give its leave-one-out errors with no refit."""
    folds, spectrum = problem.folds(seed), problem.spectrum
    if folds.leave_one_out and is_well_conditioned(spectrum):
        scored = Scored.of(spectrum, problem.remembered("rows", problem.all_rows))
        whole_rows = scored.rows.counts is None or scored.rows.counts.min() >= 1
        if whole_rows and scored.one_minus_h.min() > _LEAST_ONE_MINUS_H:
            return float(problem.rmse(scored.press(np.zeros(1))[0]))
    return cross_validate(problem, [LeastSquares()], folds)[0].rmse


def nested_rmse(problems: Sequence[Problem], seed: int) -> list[float]:
    """The error of least squares for each problem, where each has some of the terms of the one before."""
    first, folds = problems[0], problems[0].folds(seed)
    stays = Counter(name for problem in problems for name in problem.names)
    order = first.positions([name for name, _times in stays.most_common()])
    last_columns = [len(problem.names) - 1 for problem in problems]
    errors, weight = np.zeros(len(problems)), 0.0
    for fold in () if folds.leave_one_out else folds:
        spectrum = fold.training.spectrum
        if spectrum.rank < len(order) or not is_well_conditioned(spectrum):
            break
        # With the terms in the order in which they last, one triangular factor holds every fit.
        roots = np.sqrt(spectrum.values)
        rotation, triangle = np.linalg.qr((spectrum.vectors[order] * roots).T)
        steps = np.linalg.inv(triangle) * (spectrum.coordinates * roots @ rotation)
        standardized = steps.cumsum(axis=1)[np.argsort(order)][:, last_columns]
        errors += fold.errors(standardized * spectrum.scaling.slope_units[:, None])
        weight += fold.weight
    else:
        if weight:
            return list(map(float, first.rmse(errors, weight)))
    return [least_squares_rmse(problem, seed) for problem in problems]


def stability(problem: Problem, dropped: Counter[str], times: int) -> tuple[Stability, ...]:
    return tuple(Stability(term, dropped[term] / times) for term in problem.design.groups)


def unstable_selection(rows: Sequence[Stability], times: int) -> Iterator[UnstableSelection]:
    unsteady = [row for row in rows if 1 - STEADY_SHARE < row.dropped_share < STEADY_SHARE]
    if unsteady := sorted(unsteady, key=lambda row: -row.dropped_share):
        terms, shares = [row.term for row in unsteady], [row.dropped_share for row in unsteady]
        yield UnstableSelection(terms=terms, shares=shares, times=times)
