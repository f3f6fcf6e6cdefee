"""From starting values, or none, to the lowest minimum that independent searches agree on."""

from dataclasses import dataclass

import numpy as np

from ridgelab import progress
from ridgelab.i18n import N_
from ridgelab.nonlinear_fit.components import components
from ridgelab.nonlinear_fit.descent import descents, finished, lowest
from ridgelab.nonlinear_fit.minimum import Minimum
from ridgelab.nonlinear_fit.problem import Problem
from ridgelab.nonlinear_fit.projection import project
from ridgelab.nonlinear_fit.search import ordinary_points, search
from ridgelab.numerics.dd import Array

MAX_SEARCHES = 12
_CHALLENGES = 4
"""The minimum that given values lead to stands once this many searches have found none lower."""
_AGREEMENT = 5e-5
"""Two searches agree if the lengths of their residuals differ by less than this share."""
_TASK = N_("Searching for starting values")


@dataclass(frozen=True)
class Solution:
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

    @property
    def stationary(self) -> bool:
        return self.minimum.converged and not self.degenerate


@np.errstate(all="ignore")
def solve(problem: Problem, start: Array, seed: int) -> Solution | None:
    """The least-squares solution. NaN in `start` marks a value to be searched for.

    Given values are abandoned if a search does better. None if no point could be computed.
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
        return Solution(regular, searched=partial, confirmed=confirmed)
    if (best := lowest([local, best])) is None:
        return None
    searched, degenerate = best is not local, _is_degenerate(problem, best, seed)
    if not best.determined.all() and not degenerate:
        shortest = Minimum.at(problem, np.clip(best.shortest, problem.lower, problem.upper))
        best = lowest([shortest, best]) or best
    abandoned = searched and not missing.all()
    return Solution(best, partial or searched, abandoned, regular, degenerate, confirmed)


def _displaces(problem: Problem, found: Minimum, given: Minimum) -> bool:
    """Whether what a search `found` is to be preferred to the regular minimum that was `given`.

    A point with no standard errors, such as a spike through one row, must gain more than noise would give
    it, which is σ² for each parameter.
    """
    by_chance = 0.0 if found.regular else len(problem.parameters) / len(problem.y)
    return found.lower_than(given, _AGREEMENT) and found.rss < given.rss * (1 - by_chance)


def _agreed(
    problem: Problem, given: Array, known: Minimum | None, random: np.random.Generator
) -> tuple[Minimum | None, bool]:
    """The lowest end of independent searches, and whether more than one of them reached it.

    Two that agree are enough, or three once any has ended elsewhere. A `known` minimum counts as one.
    """
    parts = components(problem)
    ends, best, votes = [known] if known else [], known, 0
    if known and parts and not known.exact:
        points = search(problem, parts, given, random, known.point, resume=True)
        ends = [best := lowest([known, *finished(problem, points)]) or known]
    for done in range(MAX_SEARCHES):
        if best and best.exact and best.regular:
            votes = MAX_SEARCHES
            break
        progress.advance(_TASK, done, MAX_SEARCHES)
        points = search(problem, parts, given, random, best and best.point, thorough=votes < done)
        ends += filter(None, [lowest(finished(problem, points))])
        best = lowest(ends)
        votes = sum(not best.lower_than(end, _AGREEMENT) for end in ends) if best else 0
        if votes >= (2 if votes == len(ends) and (known or parts) else 3):
            break
        if done + 1 >= _CHALLENGES and (not best or (known and not _displaces(problem, best, known))):
            break
    progress.advance(_TASK, MAX_SEARCHES, MAX_SEARCHES)
    return best, votes > 1


def _is_degenerate(problem: Problem, minimum: Minimum, seed: int) -> bool:
    """Whether the Jacobian has a lower rank here than at ordinary points, unless an amplitude is simply 0."""
    if minimum.determined.all() or not minimum.point[problem.linear].all():
        return False
    problem, points = ordinary_points(problem, seed)
    others = filter(None, (Minimum.at(problem, point) for point in points))
    return any(
        other.free.all() and (~other.determined).sum() < (~minimum.determined).sum() for other in others
    )
