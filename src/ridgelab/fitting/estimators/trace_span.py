"""A ridge trace to move along: smooth wherever a k may be chosen, with the part worth showing at first."""

import math
from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.estimators.ridge import Ridge
from ridgelab.fitting.estimators.trace import Trace, default_grid, first_movement, trace_at
from ridgelab.model import Model

_POINTS, _POINTS_BEYOND = 160, 40
_ROOM_AFTER_MARKS = 3
_ALL_BUT_FLAT = 100
"""At this multiple of the largest eigenvalue, under 1% of any coefficient is left."""


@dataclass(frozen=True)
class TraceSpan:
    """An axis for it is linear up to about `bend`, and logarithmic from there to `end`."""

    trace: Trace
    """It runs on past `end`, until nothing is left of the coefficients."""
    bend: float
    end: float
    cap: float
    """The data reject any larger k."""


def trace_span(model: Model) -> TraceSpan:
    """It ends where the default trace does, or further if GCV's k or the cap would be cut off."""
    spectrum, by_gcv = model.spectrum, Ridge("gcv").fit(model)
    bend, strongest, cap = first_movement(spectrum), float(spectrum.values[0]), by_gcv.tables.cap
    if model.has_least_squares:
        furthest = max(k for k in (by_gcv.settings.k, cap) if math.isfinite(k))
        end = max(default_grid(spectrum)[-1], min(_ROOM_AFTER_MARKS * furthest, _ALL_BUT_FLAT * strongest))
    else:  # Nothing is rejected, and the curves move until the strongest gives way.
        end = strongest
    shown = bend * np.expm1(np.linspace(0, np.log1p(end / bend), _POINTS))
    beyond = np.geomspace(end, _ALL_BUT_FLAT**2 * strongest, _POINTS_BEYOND)[1:]
    return TraceSpan(trace_at(model, np.append(shown, beyond)), bend, float(end), cap)
