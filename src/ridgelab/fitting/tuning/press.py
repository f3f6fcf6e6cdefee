"""The leave-one-out prediction sum of squares (PRESS) of ridge, and the k that minimizes it."""

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from ridgelab.fitting.tuning.minimizers import gcv_k
from ridgelab.model.problem import Problem
from ridgelab.numerics.criteria import Numbers, gcv, shrinkage
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.search import Criterion, best_k

# Up to this many cells, the rows' scores are held and PRESS is searched directly.
_HELD_CELLS = 2**18


def press(problem: Problem, k: ArrayLike) -> Numbers:
    """Σ(e/(1 − h))² at each k, in one pass over the rows. The scaling is the whole sample's."""
    spectrum, values = problem.spectrum, np.atleast_1d(k) * 1.0
    if problem.wide:
        return Scored.of(spectrum, problem.all_rows()).press(values)
    return problem.map_rows(
        lambda rows: np.sum([Scored.of(spectrum, piece).press(values) for piece in rows.pieces()], axis=0)
    )


def least_press_k(problem: Problem) -> float:
    """The global minimizer of PRESS. A summary holds no leverages, and taking them as equal gives GCV."""
    spectrum = problem.spectrum
    if not problem.has_rows:
        return gcv_k(spectrum)
    if problem.wide or problem.rows_used * len(problem.names) <= _HELD_CELLS:
        return best_k(Scored.of(spectrum, problem.all_rows()).press, spectrum.values)
    return best_k(_interpolated(problem) or (lambda k: press(problem, k)), spectrum.values)


def _interpolated(problem: Problem) -> Criterion | None:
    """PRESS at any k from one pass, or None where a row of very high leverage makes that inexact.

    PRESS is n·GCV plus a small excess, whose poles lie at negative k. So do the zeros of `size`, which
    grows as RSS does and so evens out the excess. In u = log((k + low)/(k + high)) all of these are π
    away from the real line, and a Chebyshev series in u converges quickly.
    """
    spectrum = problem.spectrum
    if not spectrum.residual_share:
        return None
    explained = np.abs(spectrum.coordinates) * np.sqrt(spectrum.values / spectrum.residual_share)

    def size(k: Numbers) -> Numbers:
        return (1 + explained @ shrinkage(spectrum, k)) ** 2

    low, high = 0.5 / (1 / spectrum.values[-1] + explained @ (1 / spectrum.values)), 2 * spectrum.values[0]
    span = np.log(high / low)
    nodes = chebyshev.chebpts1(8 + int(2 * span))
    ratio = np.exp((nodes - 1) * span / 2)
    at = (high * ratio - low) / (1 - ratio)
    measured = press(problem, at)
    series = chebyshev.chebfit(nodes, (measured - problem.n * gcv(spectrum, at)) / size(at), len(nodes) - 1)
    if np.abs(series[-3:]).max() > 1e-5 * np.abs(series).max() + 1e-13 * measured.min():
        return None

    def criterion(k: Numbers) -> Numbers:
        excess = chebyshev.chebval(1 + 2 * np.log((k + low) / (k + high)) / span, series)
        return problem.n * gcv(spectrum, k) + size(k) * excess

    return criterion
