"""Variance inflation, and whether it is real or comes of uncentred powers and products.

It needs only a problem's summary, so that it can be judged again inside each fold and resample.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.model.formula import Design
from ridgelab.model.formula.design import Part
from ridgelab.model.formula.terms import MAX_DEGREE
from ridgelab.model.formula.tree import Call, Number, names_in
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import DD, Array
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.numerics.summary import Summary

SEVERE_VIF = 10.0
"""The customary limit: the other terms explain 90% of such a term."""

_LARGEST_EXPONENT = 700
"""Not far past this, exp overflows."""

Monomial = frozenset[tuple[Part, int]]
"""A column, as the quantities that are multiplied to make it and their powers."""


@dataclass(frozen=True)
class GroupInflation:
    """The generalized VIF of a term with several columns. It does not depend on the baseline."""

    term: str
    df: int
    gvif: float
    adjusted_gvif: float
    """GVIF^(1/(2·df)), whose square compares with a VIF."""


@dataclass(frozen=True)
class Inflated:
    """A term with a severe VIF. A factor counts once, by the square of its adjusted GVIF."""

    term: str
    vif: float
    centred_vif: float

    @property
    def real(self) -> bool:
        """Whether centring the variables would leave it severe."""
        return not self.centred_vif < SEVERE_VIF


def is_collinear(problem: Problem) -> bool:
    """Whether least squares is impossible, a dependence is exact, or a VIF is severe even when centred."""
    if not problem.has_least_squares or problem.spectrum.relations:
        return True
    return any(term.real for term in inflated_terms(problem))


def inflated_terms(problem: Problem) -> tuple[Inflated, ...]:
    return problem.remembered(Inflated, lambda: _inflated(problem))


def _inflated(problem: Problem) -> tuple[Inflated, ...]:
    typed = _by_term(problem.design, problem.independent)
    severe = [term for term, size in typed.items() if size >= SEVERE_VIF]
    spectrum = _centred(problem) if severe else problem.independent
    centred = typed if spectrum is problem.independent else _by_term(problem.design, spectrum)
    return tuple(Inflated(term, typed[term], centred.get(term, np.nan)) for term in severe)


def centred_vif(problem: Problem) -> Array:
    """Each column's VIF, were the variables centred before their powers and products are taken."""
    return vif_of(_centred(problem))


def vif_of(spectrum: Spectrum) -> Array:
    """NaN for a column that takes no part."""
    estimate = Estimate.ridge(spectrum, 0.0)
    return np.where(estimate.in_fit, estimate.vif, np.nan)


def group_inflation(design: Design, spectrum: Spectrum) -> tuple[GroupInflation, ...]:
    """GVIF = det R₁₁ · det (R⁻¹)₁₁ over a term's columns (Fox and Monette).

    The other columns together have the same, and are fewer where a factor has many levels.
    """
    roots, groups = np.sqrt(spectrum.values), []
    in_fit = np.flatnonzero(spectrum.scaling.inverse_lengths)
    for term, indices in design.groups.items():
        if len(indices) > 1 and len(used := np.intersect1d(in_fit, indices)):
            by_others = spectrum.rank == len(in_fit) < 2 * len(used)
            vectors = spectrum.vectors[np.setdiff1d(in_fit, used) if by_others else used]
            sides = (np.linalg.svd(side, compute_uv=False) for side in (vectors * roots, vectors / roots))
            log_gvif = 2 * sum(float(np.log(side).sum()) for side in sides)
            gvif = float(np.exp(log_gvif)) if log_gvif < _LARGEST_EXPONENT else np.nan
            groups.append(GroupInflation(term, len(used), gvif, float(np.exp(log_gvif / (2 * len(used))))))
    return tuple(groups)


def _by_term(design: Design, spectrum: Spectrum) -> dict[str, float]:
    groups = group_inflation(design, spectrum)
    grouped = {index for group in groups for index in design.groups[group.term]}
    sizes = zip(design.names, vif_of(spectrum).tolist(), strict=True)
    alone = {name: size for index, (name, size) in enumerate(sizes) if index not in grouped}
    return alone | {group.term: group.adjusted_gvif**2 for group in groups}


def _centred(problem: Problem) -> Spectrum:
    typed, summary = problem.independent, _centred_summary(problem.design, problem.summary)
    if summary is None:
        return typed
    left_out = np.flatnonzero(typed.scaling.inverse_lengths == 0).tolist()
    return decompose(summary, without=left_out, quick=True)


def _centred_summary(design: Design, summary: Summary) -> Summary | None:
    """The cross-products that the powers and products would have, had their variables been centred first.

    (a − ā)(b − b̄) is ab − b̄a − āb plus a constant. So where the formula has the lower terms, centring only
    recombines its columns. None if it would change no column. Without an intercept it would change the model.
    """
    if not design.intercept or all(len(f.parts) == 1 and _is_simple(f.parts[0]) for f in design.features):
        return None
    monomials = [frozenset(sum(map(_powers, f.parts), Counter[Part]()).items()) for f in design.features]
    columns = {monomial: index for index, monomial in reversed(list(enumerate(monomials)))}
    means = {base: float(summary.mean.hi[columns[_alone(base)]]) for base in _centrable(columns)}
    additions = {
        index: added
        for index, monomial in enumerate(monomials)
        if (added := [(columns[lower], multiple) for lower, multiple in _expansion(monomial, means)])
    }
    if not additions:
        return None

    def recombined(matrix: DD) -> DD:
        rows = DD(matrix.hi.copy(), matrix.lo.copy())
        for index, added in additions.items():
            for other, multiple in added:
                rows[index] = rows[index] + matrix[other] * multiple
        return rows

    scatter = recombined(recombined(summary.scatter).T)
    return replace(summary, mean=DD.zeros(len(summary.error)), scatter=scatter)


def _is_simple(part: Part) -> bool:
    return not isinstance(part, Call) or _powers(part) == {part: 1}


def _powers(part: Part) -> Counter[Part]:
    match part:
        case Call("I", (inner,)):
            return _powers(inner)
        case Call("*", (left, right)) if names_in(left) and names_in(right):
            return _powers(left) + _powers(right)
        case Call("^", (base, Number(power))) if power in range(1, MAX_DEGREE + 1):
            return Counter({inner: times * int(power) for inner, times in _powers(base).items()})
    return Counter([part])


def _alone(base: Part) -> Monomial:
    return frozenset({(base, 1)})


def _centrable(columns: dict[Monomial, int]) -> list[Part]:
    """The quantities whose every term has, beside it, the term with one power less of that quantity."""
    complete: dict[Part, bool] = defaultdict(lambda: True)
    for monomial in columns:
        for base, power in monomial:
            lower = monomial - {(base, power)} | ({(base, power - 1)} if power > 1 else set())
            complete[base] &= not lower or lower in columns
    return [base for base in complete if complete[base] and _alone(base) in columns]


def _expansion(monomial: Monomial, means: dict[Part, float]) -> Iterator[tuple[Monomial, float]]:
    """The lower terms of Π(base − mean)^power, without the constant, and their multiples."""
    choices = [
        [(base, kept, math.comb(power, kept) * (-means[base]) ** (power - kept)) for kept in range(power + 1)]
        if base in means
        else [(base, power, 1.0)]
        for base, power in monomial
    ]
    for choice in itertools.product(*choices):
        lower = frozenset((base, kept) for base, kept, _ in choice if kept)
        if lower and lower != monomial:
            yield lower, math.prod(multiple for *_, multiple in choice)
