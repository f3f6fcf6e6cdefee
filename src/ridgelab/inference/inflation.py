"""Variance inflation, and whether it is real or comes of uncentred powers and products.

It needs only a problem's summary, so that it can be judged again inside each fold and resample.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.inference.centring import centred_summary
from ridgelab.model.formula import Design
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.decompose import decompose
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum

SEVERE_VIF = 10.0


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
    typed = _by_term(problem.design, problem.independent)
    severe = [term for term, size in typed.items() if size >= SEVERE_VIF]
    centred = _by_term(problem.design, _centred(problem)) if severe else {}
    return tuple(Inflated(term, typed[term], centred.get(term, np.nan)) for term in severe)


def centred_vif(problem: Problem) -> Array:
    """Each column's VIF, were the variables centred before their powers and products are taken."""
    return vif_of(_centred(problem))


def vif_of(spectrum: Spectrum) -> Array:
    """NaN for a column that takes no part."""
    estimate = Estimate.ridge(spectrum, 0.0)
    return np.where(estimate.in_fit, estimate.vif, np.nan)


def group_inflation(design: Design, spectrum: Spectrum) -> tuple[GroupInflation, ...]:
    """GVIF = det R₁₁ · det (R⁻¹)₁₁ over a term's columns (Fox and Monette)."""
    roots, groups = np.sqrt(spectrum.values), []
    for term, indices in design.groups.items():
        used = [index for index in indices if spectrum.scaling.inverse_lengths[index]]
        if len(indices) > 1 and used:
            vectors = spectrum.vectors[used]
            sides = (np.linalg.svd(side, compute_uv=False) for side in (vectors * roots, vectors / roots))
            log_gvif = 2 * sum(float(np.log(side).sum()) for side in sides)
            gvif = np.exp(log_gvif) if log_gvif < 700 else np.nan
            groups.append(
                GroupInflation(term, len(used), float(gvif), float(np.exp(log_gvif / (2 * len(used)))))
            )
    return tuple(groups)


def _by_term(design: Design, spectrum: Spectrum) -> dict[str, float]:
    groups = group_inflation(design, spectrum)
    grouped = {index for group in groups for index in design.groups[group.term]}
    sizes = zip(design.names, vif_of(spectrum).tolist(), strict=True)
    alone = {name: size for index, (name, size) in enumerate(sizes) if index not in grouped}
    return alone | {group.term: group.adjusted_gvif**2 for group in groups}


def _centred(problem: Problem) -> Spectrum:
    typed, summary = problem.independent, centred_summary(problem.design, problem.summary)
    if summary is None:
        return typed
    left_out = np.flatnonzero(typed.scaling.inverse_lengths == 0).tolist()
    return decompose(summary, without=left_out, quick=True)
