"""The stretch of a trace that shows the choice of k, and what its curves do there."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ridgelab.estimators.ridge import RidgeSettings
from ridgelab.estimators.trace import Trace, trace_at
from ridgelab.findings.reading_trace import CurveStandsIn
from ridgelab.fitting.tuning.trace_rule import STEADY_SPEED
from ridgelab.numerics.dd import Mask

_LINEAR = (0.01, 100.0)
"""A k in this range can be seen on a linear axis."""

_SHORTEST, _REACH = 0.2, 3
"""A linear axis runs at least to the first, and to the second times k."""

MOVES, _NO_SIGN = 0.1, 0.005
"""A standardized coefficient moves if it changes by more than the first. Below the second, it has no sign."""

_FEW_TERMS = 8
"""How many terms fit across a page in a table of the trace."""


@dataclass(frozen=True, eq=False)
class ShownTrace:
    trace: Trace
    changing_sign: dict[str, tuple[float, float]]
    """Where each starts, and where it ends or, if it crosses back, its farthest point on the other side."""
    moving: tuple[str, ...]
    """These keep their signs."""
    steady: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]
    """Terms whose curves make up for each other."""
    unsettled: tuple[str, ...]
    """The terms that still move quickly at k."""

    @staticmethod
    def of(whole: Trace, k: float) -> "ShownTrace":
        model, linear = whole.model, _LINEAR[0] <= k <= _LINEAR[1]
        shown = (
            trace_at(model, np.linspace(0, max(_SHORTEST, _REACH * k), 21)) if linear else whole.reaching(k)
        )
        curves = shown.smooth.standardized
        low, high = curves.min(axis=0), curves.max(axis=0)
        on_both_sides = (low < -_NO_SIGN) & (high > _NO_SIGN)
        ends_opposed = curves[0] * curves[-1] < 0
        crosses = on_both_sides | (ends_opposed & (high - low > _NO_SIGN))
        step = 1e-6 * (k + model.spectrum.values[-1])
        at_k, near, far = trace_at(model, np.array([k, k + step, max(10 * k, _SHORTEST / 4)])).standardized
        quick = np.abs(near - at_k) > 1.05 * STEADY_SPEED * step  # The trace rule rounds its k.
        # At a tiny k even a curve that hardly moves is steep, which a logarithmic axis does not show.
        unsettled = quick & (linear | (np.abs(far - at_k) > MOVES / 2))
        partners = {
            frozenset((f.term, f.partner)): f for f in whole.findings[::-1] if isinstance(f, CurveStandsIn)
        }

        across = np.where(ends_opposed, curves[-1], np.where(curves[0] > 0, low, high))

        def named(chosen: Mask) -> tuple[str, ...]:
            return tuple(model.names[index] for index in np.flatnonzero(chosen))

        return ShownTrace(
            shown,
            changing_sign={model.names[i]: (curves[0, i], across[i]) for i in np.flatnonzero(crosses)},
            moving=named(~crosses & (high - low > MOVES)),
            steady=named(~crosses & (high - low <= MOVES)),
            pairs=tuple((found.term, found.partner) for found in partners.values())[::-1],
            unsettled=named(unsettled),
        )


def tabulated(path: Trace, ridge: RidgeSettings) -> Trace:
    """A k that the user gave was read off even steps, so the table gains those of SPSS and ten around k."""
    if ridge.rule or not ridge.k or len(path.model.names) > _FEW_TERMS:
        return path
    step = Decimal(f"{ridge.k / 4:.0e}")
    even = [*(index / 20 for index in range(21)), *(float(step * index) for index in range(11))]
    return trace_at(path.model, np.unique([*path.k, *even, ridge.k]))
