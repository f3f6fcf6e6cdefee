"""From starting values, or none, to the lowest minimum that independent searches agree on."""

from dataclasses import dataclass

import numpy as np

from ridgelab.common import progress
from ridgelab.common.i18n import N_
from ridgelab.fitting.nonlinear.components import components
from ridgelab.fitting.nonlinear.descent import descents, finished, lowest
from ridgelab.fitting.nonlinear.minimum import Minimum
from ridgelab.fitting.nonlinear.problem import CurveProblem
from ridgelab.fitting.nonlinear.projection import project
from ridgelab.fitting.nonlinear.search import ordinary_points, search
from ridgelab.numerics.dd import Array

MAX_SEARCHES = 12
"""The searches for a nonlinear model's minimum. If they still disagree, the fit claims no convergence."""
_AGREEMENT = 5e-5
"""Two searches agree if the lengths of their residuals differ by less than this share."""
_MOST_BY_CHANCE = 0.1
_FEWEST_ROWS = 30
_PATTERN = 0.25
"""Residuals show a pattern if those of neighbouring rows correlate more strongly than this."""
_TASK = N_("Searching for starting values")


@dataclass(frozen=True)
class SearchOutcome:
    minimum: Minimum
    searched: bool
    """Whether it came from the search, and not from the given values alone."""
    abandoned: bool = False
    """Whether values were given, and did not lead here."""
    local: Minimum | None = None
    """The higher minimum that they led to, if any."""
    degenerate: bool = False
    """Whether parameters that the model can tell apart elsewhere have merged, as they do on running off."""
    confirmed: bool = True
    """False if only one search came this low, so that there may well be a lower minimum."""
    rival: Minimum | None = None
    """A lower minimum than the given values lead to, but by too little for the data to choose."""

    @property
    def stationary(self) -> bool:
        return self.minimum.converged and not self.degenerate


@np.errstate(all="ignore")
def solve(problem: CurveProblem, start: Array, seed: int) -> SearchOutcome | None:
    """The least-squares solution. NaN in `start` marks a value to be searched for.

    Given values are abandoned if a search does clearly better. None if no point could be computed.
    """
    random, missing = np.random.default_rng(seed), np.isnan(start)
    partial, local, trusted = bool(missing[~problem.linear].any()), None, True
    if not partial:
        local = lowest(descents(problem, np.where(missing, project(problem, start[None])[0][0], start)))
    elif not missing.all():
        local, trusted = _agreed(problem, start, None, random)
    regular = local if local and local.regular else None
    best, confirmed = _agreed(problem, np.full(len(start), np.nan), regular if trusted else None, random)
    if regular and not (best and _displaces(problem, best, regular)):
        confirmed = trusted or bool(best and not regular.lower_than(best, _AGREEMENT))
        rival = best if best and best.regular and best.lower_than(regular, _AGREEMENT) else None
        return SearchOutcome(regular, searched=partial, confirmed=confirmed, rival=rival)
    if (best := lowest([local, best])) is None:
        return None
    searched, degenerate = best is not local, _is_degenerate(problem, best, seed)
    if not best.determined.all() and not degenerate:
        shortest = Minimum.at(problem, np.clip(best.shortest, problem.lower, problem.upper))
        best = lowest([shortest, best]) or best
    abandoned = searched and not missing.all()
    return SearchOutcome(best, partial or searched, abandoned, regular, degenerate, confirmed)


def _displaces(problem: CurveProblem, found: Minimum, other: Minimum) -> bool:
    """Whether `found` is lower than `other` by more than noise would make it, which is σ² a parameter."""
    by_chance = min(len(problem.parameters) / len(problem.y), _MOST_BY_CHANCE)
    return found.lower_than(other, _AGREEMENT) and found.rss < other.rss * (1 - by_chance)


def _preferred(problem: CurveProblem, ends: list[Minimum]) -> Minimum | None:
    """The lowest, unless that is no regular minimum and barely beats one, as a spike through a row may."""
    best, regular = lowest(ends), lowest(end for end in ends if end.regular)
    return regular if best and regular and not _displaces(problem, best, regular) else best


def _agreed(
    problem: CurveProblem, given: Array, known: Minimum | None, random: np.random.Generator
) -> tuple[Minimum | None, bool]:
    """The best end of independent searches, and whether more than one of them came as low.

    A `known` minimum counts as one of them.
    """
    parts = components(problem)
    ends, best, votes = [known] if known else [], known, 0
    for done in range(MAX_SEARCHES):
        if best and best.exact and best.regular:
            votes = MAX_SEARCHES
            break
        progress.advance(_TASK, done, MAX_SEARCHES)
        thorough = done > 0 and votes < len(ends)
        points = search(problem, parts, given, random, best.point if best else None, thorough=thorough)
        ends += filter(None, [_preferred(problem, list(filter(None, finished(problem, points))))])
        if known and parts and not done and known.lower_than(ends[-1], _AGREEMENT):
            # It has beaten the search, but may be a local minimum that a rearrangement would show up.
            points = search(problem, parts, given, random, known.point, resume=True)
            ends[0] = lowest([known, *finished(problem, points)]) or known
        best = _preferred(problem, ends)
        votes = sum(not best.lower_than(end, _AGREEMENT) for end in ends) if best else 0
        needed = _needed(problem, best, bool(parts), unopposed=bool(known) and votes == len(ends))
        unbeaten = not best or (known and not _displaces(problem, best, known))
        # Searches that run off to infinity stop at different places, and would never agree.
        running_off = not parts and not any(end.regular for end in ends) and best and not best.converged
        if votes >= needed or ((unbeaten or running_off) and done + 1 >= needed):
            break
    progress.advance(_TASK, MAX_SEARCHES, MAX_SEARCHES)
    return best, votes > 1


def _needed(problem: CurveProblem, best: Minimum | None, composite: bool, *, unopposed: bool) -> int:
    """How many searches must agree. Two may well share a wrong minimum, but that leaves a pattern."""
    if best and best.regular and _leaves_noise(problem, best.point):
        return 2
    return 4 if composite else 2 if unopposed else 3


def _leaves_noise(problem: CurveProblem, point: Array) -> bool:
    """Whether the residuals, in the order of each variable, are seen to be unrelated at lags 1 and 2."""
    residuals = problem.residuals(point)
    ordered = (residuals[np.argsort(x, kind="stable")] for x in problem.columns.values() if x.dtype != object)
    return len(residuals) >= _FEWEST_ROWS and all(
        abs(r[lag:] @ r[:-lag]) < _PATTERN * (r @ r) for r in ordered for lag in (1, 2)
    )


def _is_degenerate(problem: CurveProblem, minimum: Minimum, seed: int) -> bool:
    """Whether the Jacobian has a lower rank here than at ordinary points, unless an amplitude is simply 0."""
    if minimum.determined.all() or not minimum.point[problem.linear].all():
        return False
    problem, points = ordinary_points(problem, seed)
    others = filter(None, (Minimum.at(problem, point) for point in points))
    return any(
        other.free.all() and (~other.determined).sum() < (~minimum.determined).sum() for other in others
    )
