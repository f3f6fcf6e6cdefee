"""Of parameter values that give one and the same curve, those that a person would write down."""

from collections.abc import Iterator

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, column_sizes, values_at
from ridgelab.fitting.nonlinear.projection import project
from ridgelab.fitting.nonlinear.waves import phases
from ridgelab.model.formula.evaluate import differentiate
from ridgelab.numerics.dd import Array


def simplest(problem: CurveProblem, equals: Array, allowed: float) -> Array:
    """A point as good as the `equals`, whose RSS are at most `allowed`.

    It is the one least sensitive to relative changes, which rules out the alias of a frequency; with a
    width or frequency positive where its sign is immaterial; and with each phase within a turn of 0.
    """
    sensitivity = (column_sizes(problem.linearized(equals)[1]) * np.abs(equals)).sum(axis=1)
    point: Array = equals[np.argmin(np.nan_to_num(sensitivity, nan=np.inf))]
    shifts = [i for i, _ in _half_turns(problem, point)]
    for i in np.flatnonzero(~problem.linear & (point < 0)).tolist():
        for flipped in ([i], *([i, shift] for shift in shifts)):
            if point[i] < 0:
                point = _preferred(problem, point, flipped, -point[flipped][None], allowed)
    for i, half in _half_turns(problem, point):
        within = (point[i] + half * np.array([[1.0], [2.0]])) % (2 * half) - half
        point = _preferred(problem, point, [i], within, allowed)
    return point


def _half_turns(problem: CurveProblem, point: Array) -> Iterator[tuple[int, float]]:
    """Each parameter that shifts a sine or cosine equally in all rows, and the change that shifts it by π."""
    values = values_at(point, problem.parameters, problem.columns)
    for phase in phases(problem.expression):
        for name, slope in differentiate(phase, values, problem.parameters)[1].items():
            if np.ptp(slope) == 0 and np.all(slope):
                yield problem.parameters.index(name), np.pi / float(np.abs(slope).max())


def _preferred(
    problem: CurveProblem, point: Array, changed: list[int], values: Array, allowed: float
) -> Array:
    """`point` with the row of `values` that fits with the fewest negative amplitudes, if any fits."""
    candidates = np.tile(point, (len(values), 1))
    candidates[:, changed] = values
    candidates, rss = project(problem, np.clip(candidates, problem.lower, problem.upper))
    return min(candidates[rss <= allowed], key=lambda c: np.sum(c[problem.linear] < 0), default=point)
