"""Sines and cosines, whose frequencies have too many local minima to be found by chance."""

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, values_at
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.tree import Call, Expression, walk
from ridgelab.numerics.dd import Array, Mask

WAVES = ("sin", "cos")
_MOST_CYCLES = 15_000
_CELLS_PER_CYCLE = 16
_PADDING = 4
_CLOSE = 0.25
"""Uneven rows can show a wave as fast as the closest of them do: this share of the gaps."""


def phases(root: Expression) -> list[Expression]:
    """The argument of each sine and cosine."""
    return [node.arguments[0] for node in walk(root) if isinstance(node, Call) and node.function in WAVES]


def multiplied_phases(root: Expression) -> set[Expression]:
    """Those of the waves that multiply another wave, or are raised to a power."""
    return {
        phase
        for node in walk(root)
        if isinstance(node, Call)
        if node.function == "^" or (node.function == "*" and all(map(phases, node.arguments)))
        for phase in phases(node)
    }


def periodogram(along: Array, values: Array, all_rows: int) -> tuple[Array, Array]:
    """Numbers of cycles over the range of `along`, and the amplitude of each in `values`.

    They go as high as can be told apart by `all_rows` rows, of which these are a sample.
    """
    gaps = np.diff(np.unique(along))
    gap = max(np.quantile(gaps, _CLOSE) * len(along) / all_rows, gaps.min())
    cycles = int(min(np.ptp(along) / gap / 2, _MOST_CYCLES)) + 1
    cells = cycles * _CELLS_PER_CYCLE
    places = np.rint((along - along.min()) / np.ptp(along) * cells).astype(int)
    spectrum = np.fft.rfft(np.bincount(places, values - values.mean()), _PADDING * cells)
    steps = np.arange(1, _PADDING * cycles)
    return steps / _PADDING, np.abs(spectrum[steps])


def aliased(problem: CurveProblem, points: Array) -> Mask:
    """Where a wave mostly advances more than half a turn from one row to the next.

    A slower wave passes through the same values, or nearly so if the spacing of the rows was rounded.
    """

    def too_fast(phase: Expression, point: Array) -> bool:
        turns = np.diff(np.unique(evaluate(phase, values_at(point, problem.parameters, problem.columns))))
        return bool(len(turns) and np.quantile(turns, _CLOSE) > np.pi)

    waves = phases(problem.expression)
    return np.array([any(too_fast(phase, point) for phase in waves) for point in points], dtype=bool)
