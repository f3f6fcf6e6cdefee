"""What each term's curve in the ridge trace does between least squares and the k at which all are steady."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.findings import Finding
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.tuning import trace_rule
from ridgelab.tuning.whole_terms import term_p_value

TINY = 0.1
"""A standardized coefficient, or a change in one, below this is negligible."""

LARGE_CHANGE = 0.5
"""A curve swings if it moves by more than `TINY` and by more than this share of where it settles."""

ALIKE = 0.9
"""The least correlation, in size, between two terms that stand in for each other."""

SUM_HOLDS = 1 / 3
"""The sum of two curves holds if it moves by less than this share of the calmer one's swing."""

Shape = Literal["steady", "tiny", "sinks", "grows", "changes_sign", "stands_in", "settles"]

_SMALL = ("tiny", "sinks")
_POINTS = 60


@dataclass(frozen=True)
class Reading:
    """Coefficients are standardized."""

    index: int
    shape: Shape
    at_zero: float
    settled: float
    k: float
    """Where the whole trace has settled."""
    swings: bool
    partner: int | None = None
    """The term that this one stands in for."""


def readings(spectrum: Spectrum) -> tuple[Reading, ...]:
    """A reading of each term that varies. The spectrum must leave least squares some degrees of freedom."""
    k = trace_rule.trace_choice(spectrum).steady_k
    grid = np.append(0.0, np.geomspace(min(spectrum.values[-1], k) / 100, k, _POINTS) if k else 0.0)
    curves = trace_rule.coefficients(spectrum, grid)
    swinging = _swings(curves) > np.maximum(TINY, LARGE_CHANGE * np.abs(curves[:, -1]))
    partners = _partners(spectrum, curves, np.flatnonzero(swinging))
    found = []
    for index in np.flatnonzero(spectrum.scaling.inverse_lengths).tolist():
        at_zero, settled, swings = float(curves[index, 0]), float(curves[index, -1]), bool(swinging[index])
        shape = "stands_in" if index in partners else _shape(at_zero, settled, swings)
        found.append(Reading(index, shape, at_zero, settled, k, swings, partners.get(index)))
    return tuple(found)


def _swings(curves: Array) -> Array:
    """How far each curve gets from where it settles."""
    return np.abs(curves - curves[:, -1:]).max(axis=1)


def _shape(at_zero: float, settled: float, swings: bool) -> Shape:
    if abs(settled) < TINY:
        return "sinks" if swings else "tiny"
    if not swings:
        return "steady"
    if abs(at_zero) < max(TINY, LARGE_CHANGE * abs(settled)):
        return "grows"
    return "changes_sign" if at_zero * settled < 0 else "settles"


def _partners(spectrum: Spectrum, curves: Array, swinging: NDArray[np.intp]) -> dict[int, int]:
    """Pair off the swinging terms whose sum holds, the most alike first.

    For two terms that are negatively correlated it is the difference that holds.
    """
    roots = spectrum.vectors[swinging] * np.sqrt(spectrum.values)
    correlations = np.triu(roots @ roots.T, 1)
    alike = np.argwhere(np.abs(correlations) >= ALIKE)
    alike = alike[np.argsort(-np.abs(correlations[tuple(alike.T)]), kind="stable")]
    swings, partners = _swings(curves), dict[int, int]()
    for (first, second), r in zip(swinging[alike].tolist(), correlations[tuple(alike.T)], strict=True):
        if first not in partners and second not in partners:
            together = _swings(curves[[first]] + np.sign(r) * curves[[second]])[0]
            if together < SUM_HOLDS * min(swings[first], swings[second]):
                partners |= {first: second, second: first}
    return partners


def read_trace(model: Model) -> tuple[Finding, ...]:
    """A finding for each term's curve, and one if all are calm or all wild. None without least squares."""
    if not model.has_least_squares:
        return ()
    found = readings(model.spectrum)
    terms = {index: term for term, indices in model.design.groups.items() for index in indices}
    small = {terms[reading.index] for reading in found if reading.shape in _SMALL}
    p_values = {term: term_p_value(model, term) for term in small}
    findings = [_finding(reading, model.names, p_values.get(terms[reading.index])) for reading in found]
    if not any(reading.swings for reading in found):
        findings.append(Finding("trace_calm"))
    elif all(reading.swings for reading in found):
        findings.append(Finding("trace_wild"))
    return tuple(findings)


def _finding(reading: Reading, names: tuple[str, ...], p_value: float | None) -> Finding:
    partner = {} if reading.partner is None else {"partner": names[reading.partner]}
    numbers = {"at_zero": reading.at_zero, "settled": reading.settled, "k": reading.k}
    test = {"p_value": p_value} if reading.shape in _SMALL else {}
    return Finding(f"curve_{reading.shape}", term=names[reading.index], **partner, **numbers, **test)
