"""Dropping terms by the ridge trace: one at a time, tracing again after each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ridgelab import progress
from ridgelab.diagnostics.collinearity import collinearity
from ridgelab.errors import LimitError
from ridgelab.estimators.fit import SIGNIFICANCE
from ridgelab.findings import Finding
from ridgelab.i18n import N_
from ridgelab.model import Model
from ridgelab.numerics.estimate import Estimate
from ridgelab.tuning import trace_rule
from ridgelab.tuning.folds import ModelSample
from ridgelab.tuning.readings import readings
from ridgelab.tuning.whole_terms import own_r_squared, term_p_value

MAX_TERMS = 200

SHARE_OF_FASTEST = 1 / 3
"""A term is part of an instability if, at the cap, it moves at least this fast beside the fastest."""

OWN_SHARE = 0.05
"""A significant term that alone gives more than this share of R² has nothing to stand in for it."""

Reason = Literal["redundant", "tiny", "sinks", "stands_in", "unstable"]


@dataclass(frozen=True)
class Drop:
    """One term's going. R² and the cross-validated RMSE are those of least squares."""

    term: str
    columns: tuple[str, ...]
    """More than one for a factor."""
    reason: Reason
    partner: str | None
    """The term that stands in for it."""
    p_value: float
    """Of the F test of the whole term, just before it went."""
    r_squared_before: float
    r_squared_after: float
    rmse_before: float
    rmse_after: float


@dataclass(frozen=True, eq=False)
class Selection:
    sample: ModelSample
    """Of the terms that are left."""
    drops: tuple[Drop, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class _Verdict:
    term: str
    reason: Reason
    p_value: float = np.nan
    partner: str | None = None


def protected_terms(model: Model, keep: Sequence[str]) -> frozenset[str]:
    """The terms that `keep` names. To name one level of a factor is to name the factor."""
    columns = set(model.columns_named(keep))
    return frozenset(term for term, indices in model.design.groups.items() if columns.intersection(indices))


def select_terms(sample: ModelSample, protected: Collection[str] = ()) -> Selection:
    """Drop terms until none is negligible and the trace settles under the cap, or no more may go."""
    if not sample.model.has_least_squares:
        return Selection(sample, (), (Finding("selection_needs_least_squares"),))
    _check_size(sample.model)
    total, drops, (r_squared, rmse) = len(sample.model.design.groups), list[Drop](), _quality(sample)
    while verdict := _next_to_go(sample.model, protected):
        model, before = sample.model, (r_squared, rmse)
        gone = model.design.groups[verdict.term]
        sample = sample.keep([index for index in range(len(model.names)) if index not in gone])
        r_squared, rmse = _quality(sample)
        columns, costs = tuple(model.names[index] for index in gone), (before[0], r_squared, before[1], rmse)
        drops.append(Drop(verdict.term, columns, verdict.reason, verdict.partner, verdict.p_value, *costs))
        progress.advance(N_("Selecting terms"), len(drops), total)
    progress.advance(N_("Selecting terms"), total, total)
    findings = [Finding("term_dropped", **vars(drop)) for drop in drops] or [Finding("nothing_dropped")]
    return Selection(sample, tuple(drops), tuple(findings))


def _check_size(model: Model) -> None:
    if len(model.names) > MAX_TERMS:
        raise LimitError(
            "too_many_terms_to_select",
            N_("Selection by the trace takes at most {limit} terms, not {terms}. Run it without --select."),
            terms=len(model.names),
            limit=MAX_TERMS,
        )


def _quality(sample: ModelSample) -> tuple[float, float]:
    return Estimate.ridge(sample.spectrum, 0.0).r_squared, sample.least_squares_rmse()


def _next_to_go(model: Model, protected: Collection[str]) -> _Verdict | None:
    groups, in_fit = model.design.groups, model.independent.scaling.inverse_lengths > 0
    free = [term for term in groups if term not in protected]
    if redundant := [term for term in free if not in_fit[list(groups[term])].any()]:
        return _Verdict(redundant[-1], "redundant")
    if sum(in_fit[list(indices)].any() for indices in groups.values()) == 1:
        return None
    outermost = [term for term in free if not any(_builds_on(model, other, term) for other in groups)]
    p_values = {term: term_p_value(model, term) for term in outermost}
    weakest_first = dict(sorted(p_values.items(), key=lambda item: -item[1]))
    return _negligible(model, weakest_first) or _unstable(model, weakest_first)


def _builds_on(model: Model, term: str, base: str) -> bool:
    """Whether `term` is an interaction with `base`, or a later power or transform of it."""
    design = model.design
    own_first, base_first = design.groups[term][0], design.groups[base][0]
    own, shared = set(design.sources[own_first]), set(design.sources[base_first])
    return shared < own or (shared == own and base_first < own_first)


def _is_irreplaceable(model: Model, term: str) -> bool:
    """Whether the other terms cannot do this significant one's work, however alike they are.

    A power or product correlates with its own factors through their origin, not through its meaning.
    """
    if any(_builds_on(model, term, other) for other in model.design.groups):
        return True
    return own_r_squared(model, term)[0] > OWN_SHARE * (1 - model.spectrum.residual_share)


def _negligible(model: Model, p_values: dict[str, float]) -> _Verdict | None:
    """The weakest term that is not significant, and all of whose curves are tiny or sink to zero."""
    shapes = {reading.index: reading.shape for reading in readings(model.spectrum)}
    for term, p_value in p_values.items():
        seen = {shapes.get(index, "tiny") for index in model.design.groups[term]}
        if p_value >= SIGNIFICANCE and seen <= {"tiny", "sinks"}:
            return _Verdict(term, "sinks" if "sinks" in seen else "tiny", p_value)
    return None


def _unstable(model: Model, p_values: dict[str, float]) -> _Verdict | None:
    """If the trace does not settle under the cap, the weakest of the terms that keep it from settling."""
    spectrum = model.spectrum
    choice = trace_rule.trace_choice(spectrum)
    if not choice.capped or not collinearity(model).collinear:
        return None
    at_cap = np.array([choice.cap])
    unrest = np.abs(trace_rule.speeds(spectrum, at_cap))[:, 0]
    if unrest.max() <= trace_rule.STEADY_SPEED:
        unrest = trace_rule.inflations(spectrum, at_cap)[:, 0]
    found = readings(spectrum)
    partners = {reading.index: reading.partner for reading in found}
    calm = not any(reading.swings for reading in found)  # As in a large sample, whose cap is near 0.
    for term, p_value in p_values.items():
        indices = model.design.groups[term]
        restless = unrest[list(indices)].max() >= SHARE_OF_FASTEST * unrest.max()
        if restless and (p_value >= SIGNIFICANCE or not (calm or _is_irreplaceable(model, term))):
            partner = partners.get(indices[0]) if len(indices) == 1 else None
            if partner is None:
                return _Verdict(term, "unstable", p_value)
            return _Verdict(term, "stands_in", p_value, model.names[partner])
    return None
