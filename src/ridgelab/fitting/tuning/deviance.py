"""Choosing the penalty for a family other than the Gaussian: by its deviance, or at the fit's weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.fitting.tuning import formulas
from ridgelab.model import Model
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.parts import Labels, Part, can_learn, mean_plane
from ridgelab.model.problem.penalized import EXACT, ROUGH, PathFit, PenaltyPath, has_maximum
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.elastic_net import Net
from ridgelab.numerics.search import best_k, largest_k
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.threads import quiet_iteration

WEAKEST_PRIOR = 5.0
"""Where the likelihood has no maximum, no rule takes a weaker penalty than that of a prior with this scale
on the change in η for an SD of a term. Without such a floor, a separated term would grow without limit."""

_POINTS_PER_DECADE = 8

# Past this multiple of the largest eigenvalue, ridge leaves next to nothing of any coefficient.
_ALL_BUT_NOTHING = 1e3

# A search first tries every so many penalties, unless a step takes no more multiplications than this.
_STRIDE, _CHEAP = 5, 1e7

# With this many observations' information for each term, the likelihood is all but quadratic, and its
# expansion tells where the best k lies. The second number is enough for a refit whose steps cost much.
_AMPLE, _ENOUGH = 100, 10

_MAX_ROUNDS = 50


class Loss(NamedTuple):
    """A mean deviance on held-out rows, or a criterion that stands for one."""

    mean: float
    std_error: float = np.nan


class Tried(NamedTuple):
    """What a search keeps of the fit at one penalty."""

    standardized: Array
    deviance: float
    loss: Loss

    @staticmethod
    def of(point: PathFit, loss: Loss) -> "Tried":
        return Tried(point.coefficients[1:], point.deviance, loss)


Criterion = Callable[[PathFit], Loss]


def splittable(model: Model) -> Part:
    """The model as a problem whose folds keep its groups whole."""
    places = model.places
    groups = None if places is None or places.groups is None else Labels(places.numbers, places.groups)
    return model.remembered(Part, lambda: Part.of(model, groups))


def is_grouped(problem: Problem) -> bool:
    """Whether its folds hold out whole groups."""
    if isinstance(problem, Model):
        return problem.structure.kind in ("groups", "panel") and splittable(problem).has_groups
    return isinstance(problem, Part) and problem.has_groups


def left_out(point: PathFit) -> Loss:
    problem = point.path.problem
    mean, square = point.left_out_losses() / problem.spectrum.scaling.total_weight
    return Loss(mean, np.sqrt(max(square - mean**2, 0) / max(problem.n - 1, 1)))


def _in_folds(path: PenaltyPath, seed: int) -> Criterion:
    """The standard error is glmnet's."""
    problem = path.problem
    folds = list((splittable(problem).nested if isinstance(problem, Model) else problem).folds(seed))
    paths = [
        PenaltyPath(fold.training, path.l1_ratio) if can_learn(fold.training) else None for fold in folds
    ]
    weights = np.array([fold.weight for fold in folds])

    def criterion(point: PathFit) -> Loss:
        planes = (
            own.plane(own.coefficients_at(point.penalty)) if own else mean_plane(fold.training)
            for own, fold in zip(paths, folds, strict=True)
        )
        means = np.array([fold.loss([plane])[0] for fold, plane in zip(folds, planes, strict=True)]) / weights
        mean = np.average(means, weights=weights)
        return Loss(mean, np.sqrt(np.average((means - mean) ** 2, weights=weights) / (len(folds) - 1)))

    return criterion


def _gcv(point: PathFit) -> Loss:
    """n·deviance/(n − 1 − df)² (O'Sullivan, Yandell and Raynor 1986)."""
    scaling = point.path.spectrum.scaling
    return Loss(point.deviance / scaling.total_weight / (1 - (1 + point.effective_df) / scaling.count) ** 2)


def _information(cost: float, point: PathFit) -> Loss:
    return Loss((point.deviance + cost * point.effective_df) / point.path.spectrum.scaling.total_weight)


def _reml(point: PathFit) -> Loss:
    """Laplace's approximation to −2 log likelihood, for coefficients drawn from N(0, 1/nvk) (Wood 2011)."""
    k, beta, spectrum = point.penalty, point.coefficients[1:], point.spectrum
    determinant = np.log1p(spectrum.values / k).sum() + np.log(spectrum.scaling.total_weight)
    return Loss(point.deviance + point.path.nv * k * beta @ beta + determinant)


CRITERIA: dict[str, Callable[[PenaltyPath, int], Criterion]] = {
    "loo": lambda path, seed: left_out,
    "kfold": _in_folds,
    "gcv": lambda path, seed: _gcv,
    "aic": lambda path, seed: partial(_information, 2.0),
    "bic": lambda path, seed: partial(_information, np.log(path.problem.n)),
    "reml": lambda path, seed: _reml,
}
"""The rules that minimize something, each from a path and the seed of its folds."""


def held_out_rule(problem: Problem) -> str:
    """Leaving out one row would flatter a weak penalty where the rest of its group stays in."""
    return "kfold" if is_grouped(problem) else "loo"


def net_rule(path: PenaltyPath) -> str:
    """Approximate leave-one-out keeps the same terms for every row. That fails once they outnumber n·v: on
    50 rows of 60 terms, the lasso's excess loss was twice that by folds."""
    return "kfold" if path.l1_ratio and path.nv < path.spectrum.rank else held_out_rule(path.problem)


def check_maximum(problem: Problem, rule: str) -> None:
    """A fold or a resample is not refused, since leaving out the separated ones would bias the rest."""
    if isinstance(problem, Model) and not has_maximum(problem):
        raise FitError(
            "rule_needs_maximum",
            N_(
                "The rule '{rule}' needs the fit by maximum likelihood, and there is none, because the data "
                "are separated or the rows are too few. Leave the rule out, or give a number."
            ),
            rule=rule,
        )


def least_penalty(path: PenaltyPath) -> float:
    """That of `WEAKEST_PRIOR`, which is normal for ridge and Laplace's for the lasso, or else 0."""
    return 0.0 if has_maximum(path.problem) else 1 / (path.nv * WEAKEST_PRIOR ** (2 - path.l1_ratio))


def path_of(problem: Problem, l1_ratio: float = 0.0) -> PenaltyPath:
    """It starts its weak penalties from maximum likelihood, which a report needs in any case."""
    path = PenaltyPath(problem, l1_ratio)
    if has_maximum(problem):
        path.start_from_maximum()
    return path


def exact_point(path: PenaltyPath, penalty: float) -> PathFit:
    """A fold or a resample that cannot do without a penalty gets the least."""
    if isinstance(path.problem, Model) and not (penalty or has_maximum(path.problem)):
        raise FitError(
            "needs_penalty",
            N_(
                "With no penalty there is no finite fit, because the data are separated or the rows are too "
                "few. Give a penalty above 0, or leave it to the default rule."
            ),
        )
    return path.at(penalty or least_penalty(path), EXACT)


def weakest_spectrum(problem: Problem) -> Spectrum:
    """That of least squares, or at the weights of maximum likelihood or, if there is none, of the least k."""
    if problem.family == GAUSSIAN:
        return problem.spectrum
    if has_maximum(problem):
        working = unpenalized(problem).spectrum
        known = working.df_residual / working.scaling.response_length**2
        return replace(working, residual_share=known, solution=None)
    return problem.remembered(
        weakest_spectrum, lambda: (path := PenaltyPath(problem)).at(least_penalty(path)).spectrum
    )


def searched(
    path: PenaltyPath,
    criterion: Criterion,
    grid: Array,
    first: Iterable[int],
    *,
    within_error: bool = False,
    near: bool = False,
) -> tuple[int, dict[int, Tried]]:
    """The position of the chosen penalty, and those that were tried. `grid` falls.

    From the best of the `first`, it goes on until both neighbours are worse. `within_error` then takes the
    largest penalty within one standard error of that. `first` may rise in penalty only for a criterion that
    is never below the mean deviance. With `near`, the fits that are compared hardly differ, so each gets its
    own weights.
    """
    tried: dict[int, Tried] = {}
    wanted, weight = list(first), path.spectrum.scaling.total_weight
    fit = path.afresh if near else partial(path.at, tolerance=ROUGH)
    while True:
        with quiet_iteration(path.spectrum.rank):
            for at in wanted:
                point = fit(float(grid[at]))
                # The deviance rises with k, so from here no larger k can win.
                if at < wanted[0] and any(
                    point.deviance / weight > each.loss.mean for each in tried.values()
                ):
                    break
                tried[at] = Tried.of(point, criterion(point))
        best = min(sorted(tried), key=lambda at: float(f"{tried[at].loss.mean:.12g}"))
        bound = sum(tried[best].loss)
        chosen = min(at for at in tried if tried[at].loss.mean <= bound) if within_error else best
        wanted = [at for at in (best - 1, best + 1, chosen - 1) if 0 <= at < len(grid) and at not in tried][
            :1
        ]
        if not wanted:
            return chosen, tried


def _every_few(count: int) -> list[int]:
    return [*range(0, count - 1, _STRIDE), count - 1]


def worth_trying(problem: Problem, count: int, *, folds: bool = False) -> Sequence[int]:
    """All of so many penalties, or every few where each costs much."""
    return range(count) if _is_cheap(problem) and not folds else _every_few(count)


def _is_cheap(problem: Problem) -> bool:
    return problem.rows_used * problem.spectrum.rank * len(problem.names) <= _CHEAP


def net_grid(path: PenaltyPath) -> Array:
    """As for least squares, which the first step from the model with no terms is."""
    grid = Net(path.about_null().spectrum, path.l1_ratio).grid
    return np.geomspace(grid[0], min(max(grid[-1], least_penalty(path)), grid[0] / 10), len(grid))


def least_k(path: PenaltyPath, rule: str, seed: int) -> float:
    """The least of a polynomial through the best k on a grid and its neighbours, each fitted exactly."""
    weakest, high = weakest_spectrum(path.problem), _ALL_BUT_NOTHING * path.spectrum.values[0]
    if not (floor := least_penalty(path)):
        scale = formulas.dsk(weakest) if weakest.coordinates.any() else np.inf
        floor = 0.01 * min(weakest.values[-1], scale)
    grid = np.geomspace(high, floor, max(int(_POINTS_PER_DECADE * np.log10(high / floor)), _STRIDE))
    has_fit, first, guess = has_maximum(path.problem), _every_few(len(grid)), None
    ample = has_fit and path.nv > _AMPLE * weakest.rank
    costly_refit = not (isinstance(path.problem, Model) or _is_cheap(path.problem))
    guided = ample or (costly_refit and weakest.scaling.total_weight > _ENOUGH * weakest.rank)
    # A few rows that are all but certain can hide an effect from the expansion, so "none" is not believed.
    if guided and rule in ("loo", "gcv", "aic") and (k := _quadratic_aic_k(weakest)) < high:
        guess = int(np.abs(np.log(grid / max(k, floor))).argmin())
        first = [*range(guess, 0, -_STRIDE), 0]  # A heavy or far row can put the best k much higher.
    elif has_fit and rule in ("loo", "kfold"):  # From there up, a search by held-out rows can stop early.
        first.reverse()
    criterion = CRITERIA[rule](path, seed)
    best, tried = searched(path, criterion, grid, first, near=guess is not None)
    if best in (0, len(grid) - 1):
        return floor if best else largest_k(path.spectrum.values)
    foretold = guess is not None and abs(best - guess) < _STRIDE
    if not foretold:  # Then the criterion is a parabola only from closer up.
        grid = np.geomspace(grid[best - 1], grid[best + 1], 2 * _STRIDE + 1)
        best, tried = searched(path, criterion, grid, [_STRIDE], near=True)
        if best in (0, len(grid) - 1):
            return float(grid[best])
    losses = {float(grid[at]): tried[at].loss.mean for at in (best - 1, best, best + 1)}
    if foretold and not ample:  # With only enough, it is a cubic from this far.
        between = float(np.sqrt(np.prod(sorted(losses, key=losses.__getitem__)[:2])))
        losses[between] = criterion(path.afresh(between)).mean
    rises = np.array([*losses.values()]) - tried[best].loss.mean
    curve = np.polynomial.Polynomial.fit([*losses], rises, len(losses) - 1)
    return float(min([grid[best], *curve.deriv().roots().real.clip(*curve.domain)], key=curve))


def _quadratic_aic_k(spectrum: Spectrum) -> float:
    """Near the best k, and found without the rows."""
    values, lost = spectrum.values[:, None], spectrum.values * spectrum.coordinates**2 / spectrum.variance
    return best_k(lambda k: lost @ (k / (values + k)) ** 2 - 2 * (k / (values + k)).sum(0), spectrum.values)


def at_own_weights(path: PenaltyPath, rule: Callable[[Spectrum], float]) -> float:
    """The k that a rule for least squares gives at the weights of the fit with that same k.

    So what the rule asks of the coefficients or their VIFs holds for the fit itself.
    """
    k = rule(weakest_spectrum(path.problem))
    for _ in range(_MAX_ROUNDS):
        if not 0 < k < np.inf:
            break
        before, k = k, rule(path.at(k, EXACT).spectrum)
        if abs(k - before) < 1e-9 * before:
            break
    return k
