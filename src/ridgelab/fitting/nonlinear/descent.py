"""From a point to the minimum below it, good to the last digits."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ridgelab.fitting.nonlinear.minimum import Minimum
from ridgelab.fitting.nonlinear.problem import CurveProblem
from ridgelab.fitting.nonlinear.projection import descend
from ridgelab.fitting.nonlinear.rounding import fits_rounding
from ridgelab.model.formula.tree import Call, walk
from ridgelab.numerics.dd import Array

_MAX_EVALUATIONS = 2000
_MAX_POLISH = 200
_WORK = 100_000_000
"""Evaluations × rows × parameters that one optimizer may spend, though it always gets `_FEWEST`."""
_FEWEST = 30
_TIE = 1e-8
_HUGE = 1e100
_CORNERS = ("abs", "min", "max", "ifelse", "<", "<=", ">", ">=")
_CORNER_WIDTH = 1e-3
"""How near a corner a point must be, as a share of the step that would cross it."""


def lowest(minima: Iterable[Minimum | None]) -> Minimum | None:
    """The lowest. Of equals it is the first that is regular, which keeps the roles that a start gave."""
    found = list(filter(None, minima))
    equals = [minimum for minimum in found if not any(other.lower_than(minimum, _TIE) for other in found)]
    return max(equals, key=lambda minimum: (minimum.regular, minimum.converged), default=None)


def finished(problem: CurveProblem, points: list[Array]) -> Iterator[Minimum | None]:
    """The minima of all the rows that lie below what a search of some of them found."""

    def sound(minimum: Minimum | None, point: Array) -> Minimum | None:
        spurious = minimum and not minimum.converged and fits_rounding(problem, minimum.point)
        return Minimum.at(problem, point) if spurious else minimum

    for rank, point in enumerate(points):
        lower = _by_projection(problem, _by_projection(problem, point, by_ratio=True), by_ratio=False)
        yield (minimum := sound(_cornered(problem, _polished(problem, lower)), point))
        if minimum and not minimum.converged and not rank:
            yield sound(_polished(problem, _by_scipy(problem, minimum.point, "trf")), point)


def descents(problem: CurveProblem, start: Array) -> Iterator[Minimum | None]:
    """Where each of three methods goes. Each fails on some problems that another solves."""
    if Minimum.at(problem, start):
        bounded = np.isfinite(problem.lower).any() or np.isfinite(problem.upper).any()
        for method in ("trf",) if bounded else ("trf", "lm"):
            yield _cornered(problem, _polished(problem, _by_scipy(problem, start, method)))
    yield _cornered(problem, _polished(problem, _by_projection(problem, start, by_ratio=False)))


def _effort(problem: CurveProblem, most: int) -> int:
    return int(np.clip(_WORK // (len(problem.y) * len(problem.parameters)), _FEWEST, most))


def _by_projection(problem: CurveProblem, start: Array, *, by_ratio: bool) -> Array:
    steps = _effort(problem, _MAX_POLISH)
    point: Array = descend(problem, start[None], np.full((1, len(start)), by_ratio), [1] * steps)[0][0]
    return point


def _by_scipy(problem: CurveProblem, start: Array, method: str) -> Array:
    from scipy.optimize import least_squares

    # In these units the tolerance on the step means the same for every parameter.
    units = np.where(start == 0, 1.0, np.abs(start))

    def finite(values: Array) -> Array:
        return np.clip(np.nan_to_num(values, nan=_HUGE), -_HUGE, _HUGE)

    try:
        found = least_squares(
            lambda z: finite(-problem.residuals(z * units)),
            start / units,
            lambda z: finite(problem.linearized(z * units)[1] * units),
            bounds=(problem.lower / units, problem.upper / units),
            method=method,
            x_scale="jac" if method == "lm" else 1.0,
            ftol=1e-15,
            xtol=1e-15,
            gtol=1e-15 if method == "lm" else None,
            max_nfev=_effort(problem, _MAX_EVALUATIONS),
        )
    except ValueError:  # SciPy gives up so when its own arithmetic overflows. The other methods remain.
        return start
    point: Array = np.clip(found.x * units, problem.lower, problem.upper)
    return point


def _polished(problem: CurveProblem, point: Array) -> Minimum | None:
    """Gauss–Newton steps while they shrink.

    Near a minimum the RSS is flat to rounding over half the digits, so an optimizer that watches it stops
    early. The step itself stays informative to the end.
    """
    current = Minimum.at(problem, point)
    for _ in range(_effort(problem, _MAX_POLISH)):
        if current is None:
            return None
        moved = Minimum.at(problem, np.clip(current.point + current.step, problem.lower, problem.upper))
        if not moved or moved.offset >= current.offset or current.lower_than(moved, _TIE):
            break
        current = moved
    return current and _without_noise(problem, current)


def _cornered(problem: CurveProblem, minimum: Minimum | None) -> Minimum | None:
    """`minimum`, marked as converged if it lies on a corner, as the knot of a broken line may on a row.

    There the others are at their best with one parameter held, and the steps from both sides point back.
    """
    calls = {node.function for node in walk(problem.expression) if isinstance(node, Call)}
    if not minimum or minimum.converged or not minimum.determined.all() or calls.isdisjoint(_CORNERS):
        return minimum
    for i in np.flatnonzero(~problem.linear & minimum.free):
        held = np.arange(len(minimum.point)) == i
        lower, upper = (np.where(held, minimum.point, ends) for ends in (problem.lower, problem.upper))
        others = _polished(replace(problem, lower=lower, upper=upper), minimum.point)
        if others and others.converged:
            nudge = held * abs(minimum.step[i]) * _CORNER_WIDTH
            left, here, right = (Minimum.at(problem, others.point + side * nudge) for side in (-1, 0, 1))
            if left and here and right and left.step[i] > 0 > right.step[i]:
                return replace(here, cornered=True)
    return minimum


def _without_noise(problem: CurveProblem, minimum: Minimum) -> Minimum | None:
    """An amplitude of 1e-17 in an exact fit is 0, and the rate that it multiplies is then undetermined."""
    if not minimum.exact:
        return minimum
    negligible = problem.linear & minimum.free
    negligible[minimum.free] &= np.abs(minimum.point[minimum.free]) * minimum.sizes <= minimum.noise
    cleaned = np.clip(np.where(negligible, 0.0, minimum.point), problem.lower, problem.upper)
    return Minimum.at(problem, cleaned)
