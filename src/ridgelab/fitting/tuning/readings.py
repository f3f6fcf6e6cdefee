"""What each term's curve in the ridge trace does until all are steady, and what the term is worth."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ridgelab.findings import Finding
from ridgelab.findings.reading_trace import (
    Curve,
    CurveChangesSign,
    CurveGrows,
    CurveGrowsFromMaximum,
    CurveLeavesSignOfMaximum,
    CurveSettles,
    CurveSinks,
    CurveStandsIn,
    CurveSteady,
    CurveTiny,
    TraceCalm,
    TraceWild,
)
from ridgelab.fitting.tuning import trace_rule
from ridgelab.fitting.tuning.deviance import path_of, weakest_spectrum
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import CLOSE, ROUGH, PenaltyPath, has_maximum
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper, f_upper
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import reciprocal

TINY = 0.1
"""A standardized coefficient, or a change in one, below this is negligible."""

LARGE_CHANGE = 0.5
"""A curve swings if it moves by more than `TINY` and by more than this share of where it settles."""

ALIKE = 0.9
"""The least correlation, in size, between two terms that stand in for each other."""

SUM_HOLDS = 1 / 3
"""The sum of two curves holds if it moves by less than this share of the calmer one's swing."""

_NOTHING_LOST = 1e-24
"""A loss of R² below this is rounding."""

Shape = Literal["steady", "tiny", "sinks", "grows", "changes_sign", "stands_in", "settles"]

_SMALL: dict[Shape, type[CurveTiny | CurveSinks]] = {"tiny": CurveTiny, "sinks": CurveSinks}
_OTHERS: dict[Shape, type[Curve]] = {
    "steady": CurveSteady,
    "grows": CurveGrows,
    "changes_sign": CurveChangesSign,
    "settles": CurveSettles,
}
_BY_LIKELIHOOD: dict[Shape, type[Curve]] = {
    "grows": CurveGrowsFromMaximum,
    "changes_sign": CurveLeavesSignOfMaximum,
}
_STEPS = np.linspace(0, 1, 60)


class TraceReading:
    """Each term's standardized coefficient, from 0 as far as the `k` at which the trace is steady.

    Those of a family other than the Gaussian come from its `path`.
    """

    def __init__(self, spectrum: Spectrum, path: PenaltyPath | None = None) -> None:
        k = trace_rule.trace_choice(spectrum, limit=np.inf).steady_k
        start = min(spectrum.values[-1], k) / 100
        grid = np.append(0.0, start * (k / start) ** _STEPS if k else 0.0)
        if path is None:
            self.values = trace_rule.coefficients(spectrum, grid)
        else:
            tolerances = CLOSE, *[ROUGH] * (len(grid) - 2), CLOSE  # Only the ends are quoted.
            self.values = np.transpose([*map(path.coefficients_at, grid.tolist(), tolerances)])[1:]
        self.spectrum, self.k, self.at_zero, self.settled = spectrum, k, self.values[:, 0], self.values[:, -1]
        self.swinging = _swings(self.values) > np.maximum(TINY, LARGE_CHANGE * np.abs(self.settled))

    @cached_property
    def _partners(self) -> dict[int, int]:
        return _paired(self.spectrum, self.values, np.flatnonzero(self.swinging))

    def partner(self, column: int) -> int | None:
        """The term that this one stands in for."""
        return self._partners.get(column) if self.swinging[column] else None

    def shape(self, column: int) -> Shape:
        at_zero, settled, swings = self.at_zero[column], self.settled[column], self.swinging[column]
        if self.partner(column) is not None:
            return "stands_in"
        if abs(settled) < TINY:
            return "sinks" if swings else "tiny"
        if not swings:
            return "steady"
        if abs(at_zero) < max(TINY, LARGE_CHANGE * abs(settled)):
            return "grows"
        return "changes_sign" if at_zero * settled < 0 else "settles"


def is_always_tiny(spectrum: Spectrum, columns: Sequence[int]) -> bool:
    """Whether these curves are tiny wherever the trace settles, which this tells with no search for that k.

    Ridge at any k is a weighted mean of the fits on the first 0, 1, 2, … components.
    """
    fits = np.cumsum(spectrum.vectors[list(columns)] * spectrum.coordinates, axis=1)
    return bool((fits.max(axis=1, initial=0.0) - fits.min(axis=1, initial=0.0) < TINY).all())


def _swings(curves: Array) -> Array:
    """How far each curve gets from where it settles."""
    swings: Array = np.abs(curves - curves[:, -1:]).max(axis=1)
    return swings


def _paired(spectrum: Spectrum, curves: Array, swinging: NDArray[np.intp]) -> dict[int, int]:
    """Pair off the swinging terms whose sum holds, the most alike first.

    For two terms that are negatively correlated it is the difference that holds.
    """
    roots = spectrum.vectors[swinging] * np.sqrt(spectrum.values)
    roots /= np.linalg.norm(roots, axis=1, keepdims=True)
    correlations = np.triu(roots @ roots.T, 1)
    swings, moves, signs = _swings(curves), curves[swinging, 0] - curves[swinging, -1], np.sign(correlations)
    allowed = SUM_HOLDS * np.minimum.outer(swings[swinging], swings[swinging])
    # Most sums have already moved too far at k = 0.
    near = np.abs(moves[:, None] + signs * moves) < 1.001 * allowed
    alike = np.argwhere(near & (np.abs(correlations) >= ALIKE))
    alike = alike[np.argsort(-np.abs(correlations[tuple(alike.T)]), kind="stable")]
    partners = dict[int, int]()
    for (first, second), sign in zip(swinging[alike].tolist(), signs[tuple(alike.T)].tolist(), strict=True):
        if first not in partners and second not in partners:
            together = curves[first] + sign * curves[second]
            if np.abs(together - together[-1]).max() < SUM_HOLDS * min(swings[first], swings[second]):
                partners |= {first: second, second: first}
    return partners


def read_trace(problem: Problem) -> tuple[Finding, ...]:
    """A finding for each term's curve, and one if all are calm or all wild. None without least squares."""
    gaussian = problem.family == GAUSSIAN
    if not (problem.has_least_squares if gaussian else has_maximum(problem)):
        return ()
    spectrum = weakest_spectrum(problem)
    curves = TraceReading(spectrum, None if gaussian else path_of(problem))
    terms = {index: term for term, indices in problem.design.groups.items() for index in indices}
    columns = np.flatnonzero(spectrum.scaling.in_fit).tolist()
    findings = [_finding(curves, column, problem, terms[column]) for column in columns]
    if not curves.swinging.any():
        findings.append(TraceCalm())
    elif curves.swinging[columns].all():
        findings.append(TraceWild())
    return tuple(findings)


def _finding(curves: TraceReading, column: int, problem: Problem, whole_term: str) -> Finding:
    term, shape, k = problem.names[column], curves.shape(column), curves.k
    at_zero, settled = float(curves.at_zero[column]), float(curves.settled[column])
    if (partner := curves.partner(column)) is not None:
        return CurveStandsIn(term=term, at_zero=at_zero, settled=settled, k=k, partner=problem.names[partner])
    if small := _SMALL.get(shape):
        p_value = term_p_values(problem)[whole_term]
        return small(term=term, at_zero=at_zero, settled=settled, k=k, p_value=p_value)
    kinds = _OTHERS if problem.family == GAUSSIAN else _OTHERS | _BY_LIKELIHOOD
    return kinds[shape](term=term, at_zero=at_zero, settled=settled, k=k)


def own_r_squared(problem: Problem, term: str) -> tuple[float, int]:
    """What R² would lose without a term, and its degrees of freedom."""
    spectrum = problem.independent
    used = [index for index in problem.design.groups[term] if spectrum.scaling.inverse_lengths[index]]
    rows = spectrum.vectors[used] / np.sqrt(spectrum.values)
    directions = rows.T / np.linalg.norm(rows) if len(used) == 1 else np.linalg.qr(rows.T)[0]
    return float(((spectrum.coordinates * np.sqrt(spectrum.values) @ directions) ** 2).sum()), len(used)


def term_p_values(problem: Problem) -> dict[str, float]:
    """For each term, the least-squares F test that all of its coefficients are zero, or else Wald's."""
    return problem.remembered(term_p_values, lambda: _p_values(unpenalized(problem)))


def _p_values(problem: Problem) -> dict[str, float]:
    spectrum, groups = problem.independent, problem.design.groups
    used, inflation = spectrum.scaling.in_fit, spectrum.squared_vectors @ (1 / spectrum.values)
    alone = (spectrum.vectors @ spectrum.coordinates) ** 2 * reciprocal(inflation, used)
    firsts = [own[0] for own in groups.values()]
    lost, df = alone[firsts], used[firsts] * 1.0
    for at, (term, own) in enumerate(groups.items()):
        if len(own) > 1:
            lost[at], df[at] = own_r_squared(problem, term)
    # A redundant term, or one in an exact fit, has no test. It is needed or it is not.
    p_values = (lost < _NOTHING_LOST).astype(np.float64)
    if spectrum.residual_share:
        tested = df > 0
        if problem.observed.family == GAUSSIAN:
            f = lost[tested] / df[tested] / spectrum.variance
            p_values[tested] = f_upper(f, df[tested], spectrum.df_residual)
        else:
            p_values[tested] = list(
                map(chi2_upper, lost[tested] * spectrum.scaling.response_length**2, df[tested])
            )
    return dict(zip(groups, p_values.tolist(), strict=True))
