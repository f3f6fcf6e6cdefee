"""The rules for k that look at each row's leverage: leave-one-out (PRESS), and GCV with its guard."""

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from ridgelab.fitting.tuning.minimizers import first_k, gcv_k, lowest_plausible_k
from ridgelab.model.problem import Problem
from ridgelab.numerics.criteria import Numbers, effective_residual_df, gcv, shrinkage
from ridgelab.numerics.leave_one_out import Scored
from ridgelab.numerics.rows import Rows
from ridgelab.numerics.search import Criterion, best_k
from ridgelab.numerics.spectrum import Spectrum

# Up to this many cells, the rows' scores are held and PRESS is searched directly.
_HELD_CELLS = 2**18


def press(problem: Problem, k: ArrayLike) -> Numbers:
    """Σ(e/(1 − h))² at each k, in one pass over the rows. The scaling is the whole sample's."""
    spectrum, values = problem.spectrum, np.atleast_1d(k) * 1.0
    if problem.wide:
        return Scored.of(spectrum, problem.all_rows()).press(values)

    def of_block(rows: Rows) -> Numbers:
        total: Numbers = np.sum([Scored.of(spectrum, piece).press(values) for piece in rows.pieces()], axis=0)
        return total

    return problem.map_rows(of_block)


def least_press_k(problem: Problem) -> float:
    """The global minimizer of PRESS. A summary holds no leverages, and taking them as equal gives GCV."""
    spectrum = problem.spectrum
    if not problem.has_rows:
        return gcv_k(spectrum)
    if problem.wide or problem.rows_used * len(problem.names) <= _HELD_CELLS:
        return best_k(Scored.of(spectrum, problem.all_rows()).press, spectrum.values)
    criterion = _interpolated(problem, 1) or _interpolated(problem, 2) or (lambda k: press(problem, k))
    return best_k(criterion, spectrum.values)


def _interpolated(problem: Problem, fineness: int) -> Criterion | None:
    """PRESS at any k from one pass, or None where that is inexact, as beside a row of very high leverage.

    PRESS is n·GCV plus a small excess, whose poles lie at negative k. So do the zeros of `size`, which
    grows as RSS does and so evens out the excess. In u = log((k + low)/(k + high)) all of these are π
    away from the real line, and a Chebyshev series in u converges quickly.
    """
    spectrum = problem.spectrum
    if not spectrum.residual_share:
        return None
    explained = np.abs(spectrum.coordinates) * np.sqrt(spectrum.values / spectrum.residual_share)

    def size(k: Numbers) -> Numbers:
        sizes: Numbers = (1 + explained @ shrinkage(spectrum, k)) ** 2
        return sizes

    low, high = 0.5 / (1 / spectrum.values[-1] + explained @ (1 / spectrum.values)), 2 * spectrum.values[0]
    span = np.log(high / low)
    nodes = chebyshev.chebpts1(fineness * (8 + int(2 * span)))
    ratio = np.exp((nodes - 1) * span / 2)
    at = (high * ratio - low) / (1 - ratio)
    measured = press(problem, at)
    series = chebyshev.chebfit(nodes, (measured - problem.n * gcv(spectrum, at)) / size(at), len(nodes) - 1)
    if np.abs(series[-3:]).max() > 1e-5 * np.abs(series).max() + 1e-13 * measured.min():
        return None

    def criterion(k: Numbers) -> Numbers:
        excess = chebyshev.chebval(1 + 2 * np.log((k + low) / (k + high)) / span, series)
        total: Numbers = problem.n * gcv(spectrum, k) + size(k) * excess
        return total

    return criterion


SCARCE = 0.25
"""Rows are scarce if least squares leaves the error less than this share of the n − 1 degrees of freedom."""


def rows_are_scarce(spectrum: Spectrum) -> bool:
    return spectrum.df_residual < SCARCE * (spectrum.scaling.free_count - 1)


def guarded_gcv_k(problem: Problem) -> float:
    """The default rule: GCV's k, kept from collapsing where the rows are scarce.

    GCV divides by the squared residual degrees of freedom. Where least squares leaves few or none, both
    parts of that ratio vanish with k, and it rests on the last one or two components. By chance it then
    often has its minimum near 0, at a fit that passes through the noise. So k is raised to three floors.

    They are the least k that leaves the error one degree of freedom; the least that REML finds
    plausible, since it weighs all components alike and no single one misleads it; and leave-one-out's,
    which knows each row's leverage where GCV takes the mean.
    """
    spectrum = problem.spectrum
    k = gcv_k(spectrum)
    if not rows_are_scarce(spectrum):
        return k
    not_interpolating = first_k(spectrum, [lambda k: effective_residual_df(spectrum, k) - 1])
    return max(k, not_interpolating, lowest_plausible_k(spectrum), least_press_k(problem))
