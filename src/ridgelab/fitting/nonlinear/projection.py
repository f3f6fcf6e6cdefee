"""Variable projection, for many points at once.

The parameters that enter linearly are solved for exactly, and Levenberg–Marquardt steps move the rest.
That removes the long curved valleys in which a scale and a rate trade off against each other.
"""

from collections.abc import Sequence

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, column_sizes
from ridgelab.fitting.nonlinear.waves import phases
from ridgelab.model.formula.tree import names_in
from ridgelab.numerics.dd import Array, Mask

_RIDGE = 1e-22
"""Keeps the linear solution finite where two columns of unit length coincide."""
_STALLED = 1e-11
_ABSORBED = 1e-14
_MOST_DAMPING = 1e8
_LITTLE_DAMPING = 1e-6
_HOPELESS = 1e-3


def project(problem: CurveProblem, points: Array) -> tuple[Array, Array]:
    """The points with their linear parameters at their best, and each one's RSS: inf if undefined."""
    points, residuals, _ = _projected(problem, points)
    return points, _rss(residuals)


def _rss(residuals: Array) -> Array:
    rss: Array = np.nan_to_num(np.einsum("ij,ij->i", residuals, residuals), nan=np.inf, posinf=np.inf)
    return rss


def _projected(problem: CurveProblem, points: Array) -> tuple[Array, Array, Array]:
    """The best points, their residuals, and orthonormal bases of what the linear parameters can fit."""
    linear = problem.linear
    points = np.where(linear, 0.0, points)
    target, basis = problem.linearized(points, linear)
    if not linear.any():
        return points, target, basis
    points[:, linear], span = _solve_within(basis, target, problem.lower[linear], problem.upper[linear])
    return points, target - _times(basis, points[:, linear]), span


def _solve_within(basis: Array, target: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
    """`_solve` within bounds. A value that crosses one is held there, until the residuals pull it back."""
    solution, span = _solve(basis, target, _RIDGE)
    held = np.zeros(solution.shape, dtype=bool)
    for _ in range(2 * len(lower) + 1):
        wanted = (solution < lower) | (solution > upper)
        if held.any():
            pull = _times(basis.swapaxes(1, 2), target - _times(basis, solution))
            wanted |= held & np.where(pull > 0, solution >= upper, solution <= lower)
        if np.array_equal(wanted, held):
            break
        held, pinned = wanted, np.where(wanted, np.clip(solution, lower, upper), 0.0)
        solution, span = _solve(basis * ~held[:, None, :], target - _times(basis, pinned), _RIDGE)
        solution = np.where(held, pinned, solution)
    return np.clip(solution, lower, upper), span


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _solve(matrices: Array, targets: Array, damping: float | Array) -> tuple[Array, Array]:
    """Ridge solutions for columns scaled to unit length, and the Q of each QR. Undefined columns get 0."""
    matrices = np.where(np.isfinite(matrices), matrices, 0.0)
    sizes = column_sizes(matrices)
    count, rows, width = matrices.shape
    penalty = np.broadcast_to(np.sqrt(damping).reshape(-1, 1, 1) * np.eye(width), (count, width, width))
    q, r = np.linalg.qr(np.concatenate([matrices / sizes[:, None, :], penalty], axis=1))
    q = q[:, :rows]
    return np.linalg.solve(r, _times(q.swapaxes(1, 2), targets)[..., None])[..., 0] / sizes, q


def descend(
    problem: CurveProblem, points: Array, by_ratio: Mask, places: Sequence[int], to_beat: float = np.inf
) -> tuple[Array, Array]:
    """The points after a step downhill for each of the `places`, and their RSS.

    Only so many of the lowest points take that step. One drops out if it is far too slow to overtake the
    lowest of them, or an RSS `to_beat`.

    Where `by_ratio`, which has the shape of `points`, a parameter steps along its logarithm. One inside a
    wave never does, since it would leap to a huge value, and the wave would then fit its own rounding.
    """
    in_waves = {name for phase in phases(problem.expression) for name in names_in(phase)}
    by_ratio = by_ratio & [name not in in_waves for name in problem.parameters]
    points, residuals, spans = _projected(problem, points)
    rss, damping = _rss(residuals), np.full(len(points), 1e-3)
    moving = np.flatnonzero(np.isfinite(rss) & ~problem.linear.all())
    for most in places:
        moving = moving[rss[moving] <= np.sort(rss)[:most][-1]]
        if not len(moving):
            break
        step = _step(problem, points[moving], residuals[moving], spans[moving], damping[moving])
        trial = _projected(problem, _moved(problem, points[moving], step, by_ratio[moving]))
        gain = 1 - (trial_rss := _rss(trial[1])) / rss[moving]
        better = gain > 0
        for kept, new in zip((points, residuals, spans, rss), (*trial, trial_rss), strict=True):
            kept[moving[better]] = new[better]
        damping[moving] = np.maximum(damping[moving] * np.where(better, 0.1, 10.0), _RIDGE)
        stalled = (np.abs(gain) < _STALLED) | (damping[moving] > _MOST_DAMPING) | (rss[moving] == 0)
        behind = 1 - min(rss.min(), to_beat) / rss[moving]
        stalled |= better & (gain < _HOPELESS * behind) & (damping[moving] < _LITTLE_DAMPING)
        moving = moving[~stalled]
    return points, rss


def _step(problem: CurveProblem, points: Array, residuals: Array, spans: Array, damping: Array) -> Array:
    """The damped Gauss–Newton step on the derivatives less what the linear parameters absorb."""
    free = ~problem.linear
    whole = problem.linearized(points, free)[1]
    slopes = whole - spans @ (spans.swapaxes(1, 2) @ whole)
    downhill = _times(slopes.swapaxes(1, 2), residuals)
    blocked = np.where(downhill > 0, (points >= problem.upper)[:, free], (points <= problem.lower)[:, free])
    # What is left of q's column in p*q*x is rounding, which would send q anywhere.
    blocked |= np.abs(slopes).max(axis=1) <= _ABSORBED * np.abs(whole).max(axis=1)
    step = np.zeros(points.shape)
    step[:, free] = _solve(slopes * ~blocked[:, None, :], residuals, damping)[0]
    return step


def _moved(problem: CurveProblem, points: Array, step: Array, by_ratio: Mask) -> Array:
    moved = np.where(by_ratio & (points != 0), points * np.exp(step / points), points + step)
    moved = np.clip(moved, problem.lower, problem.upper)
    return np.where(np.isfinite(moved), moved, np.nan)
