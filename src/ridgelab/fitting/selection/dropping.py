"""Dropping terms by the ridge trace: one at a time, tracing again after each."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice, permutations

import numpy as np

from ridgelab.common import progress
from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.findings.selection import Reason
from ridgelab.fitting.tuning import trace_rule
from ridgelab.fitting.tuning.readings import TraceReading, is_always_tiny, own_r_squared, term_p_values
from ridgelab.inference.inflation import inflated_terms, is_collinear
from ridgelab.model.formula import Design
from ridgelab.model.problem import Problem
from ridgelab.numerics.secular import without_term
from ridgelab.numerics.significance import SIGNIFICANCE
from ridgelab.numerics.threads import quiet_blas

MAX_TERMS = 200
"""Selection by the ridge trace is refused for a model with more terms than this."""

SHARE_OF_FASTEST = 1 / 3
"""A term is part of an instability if, at the cap, it moves at least this fast beside the fastest."""

OWN_SHARE = 0.05
"""A significant term that alone gives more than this share of R² has nothing to stand in for it."""

Bases = dict[str, set[str]]
"""For a term, any that it is an interaction with, or a later power or transform of."""


@dataclass(frozen=True)
class Drop:
    """A term that is dropped, and why. `partner` is the term that stands in for it."""

    term: str
    reason: Reason
    p_value: float = np.nan
    partner: str | None = None


def protected_terms(problem: Problem, keep: Sequence[str]) -> frozenset[str]:
    """The terms that `keep` names. To name one level of a factor is to name the factor."""
    columns = set(problem.columns_named(keep))
    return frozenset(term for term, indices in problem.design.groups.items() if columns.intersection(indices))


def drops_of(problem: Problem, protected: frozenset[str] = frozenset()) -> tuple[tuple[Drop, Problem], ...]:
    """Each drop with the problem that it leaves, until the trace settles under the cap or no more may go."""
    if not problem.has_least_squares:
        return ()
    if len(problem.names) > MAX_TERMS:
        raise LimitError(
            "too_many_terms_to_select",
            N_("Selection by the trace takes at most {limit} terms, not {terms}. Run it without --select."),
            terms=len(problem.names),
            limit=MAX_TERMS,
        )
    return problem.remembered((Drop, protected), lambda: _drops(problem, protected))


def _drops(problem: Problem, protected: frozenset[str]) -> tuple[tuple[Drop, Problem], ...]:
    drops, left, total = [], problem, len(problem.design.groups)
    bases = _bases_in(problem.design)
    with quiet_blas(len(problem.names)):
        while drop := _next_to_go(left, protected, bases):
            gone = left.design.groups[drop.term]
            spectrum = without_term(left.spectrum, gone[0]) if len(gone) == 1 else None
            left = left.keep([index for index in range(len(left.names)) if index not in gone])
            if spectrum:
                left.spectrum = spectrum
            bases = {term: own - {drop.term} for term, own in bases.items() if term != drop.term}
            drops.append((drop, left))
            progress.advance(N_("Selecting terms"), len(drops), total)
    if drops:  # The last is fitted, so it gets a spectrum of its own, with least squares refined.
        drops[-1] = drops[-1][0], left.keep(range(len(left.names)))
    progress.advance(N_("Selecting terms"), total, total)
    return tuple(drops)


def _next_to_go(problem: Problem, protected: Collection[str], bases: Bases) -> Drop | None:
    groups, in_fit = problem.design.groups, problem.independent.scaling.in_fit.tolist()
    estimated = {term for term, indices in groups.items() for index in indices if in_fit[index]}
    free = [term for term in groups if term not in protected]
    if redundant := [term for term in free if term not in estimated]:
        return Drop(redundant[-1], "redundant")
    if len(estimated) == 1:
        return None
    inner = set[str]().union(*bases.values())
    outermost = [term for term in free if term not in inner]
    p_values = term_p_values(problem)

    def strength(term: str) -> tuple[float, float]:
        """Where p has underflowed to 0, what R² would lose tells the terms apart."""
        return -p_values[term], 0.0 if p_values[term] else own_r_squared(problem, term)[0]

    weakest_first = {term: p_values[term] for term in sorted(outermost, key=strength)}
    for term, p_value in islice(weakest_first.items(), 1):
        if p_value >= SIGNIFICANCE and is_always_tiny(problem.spectrum, groups[term]):
            return Drop(term, "tiny", p_value)
    curves = TraceReading(problem.spectrum)
    if drop := _negligible(problem, weakest_first, curves):
        return drop
    if not (curves.k > (cap := trace_rule.cap(problem.spectrum)) and is_collinear(problem)):
        return None
    by_origin = {term.term for term in inflated_terms(problem) if not term.real}
    others = {term: p_value for term, p_value in weakest_first.items() if term not in by_origin}
    return _unstable(problem, others, curves, cap, bases)


def _bases_in(design: Design) -> Bases:
    found = dict[str, set[str]]()
    inputs = {term: (set(design.sources[first]), first) for term, (first, *_rest) in design.groups.items()}
    uses = Counter(name for own, _first in inputs.values() for name in own)
    if max(uses.values()) > 1:
        for (term, (own, first)), (base, (shared, base_first)) in permutations(inputs.items(), 2):
            if shared < own or (shared == own and base_first < first):
                found.setdefault(term, set()).add(base)
    return found


def _is_irreplaceable(problem: Problem, term: str, bases: Bases) -> bool:
    """Whether the other terms cannot do this significant one's work, however alike they are.

    A power or product correlates with its own factors through their origin, not through its meaning.
    """
    if bases.get(term):
        return True
    return own_r_squared(problem, term)[0] > OWN_SHARE * (1 - problem.spectrum.residual_share)


def _negligible(problem: Problem, p_values: dict[str, float], curves: TraceReading) -> Drop | None:
    """The weakest term that is not significant, and all of whose curves are tiny or sink to zero."""
    for term, p_value in p_values.items():
        if p_value < SIGNIFICANCE:
            break
        if (seen := set(map(curves.shape, problem.design.groups[term]))) <= {"tiny", "sinks"}:
            return Drop(term, "sinks" if "sinks" in seen else "tiny", p_value)
    return None


def _unstable(
    problem: Problem, p_values: dict[str, float], curves: TraceReading, cap: float, bases: Bases
) -> Drop | None:
    """The weakest of the terms that keep the trace from settling under the cap."""
    spectrum, at_cap = problem.spectrum, np.array([cap])
    unrest = np.abs(trace_rule.speeds(spectrum, at_cap))[:, 0]
    if unrest.max() <= trace_rule.STEADY_SPEED:
        unrest = trace_rule.inflations(spectrum, at_cap)[:, 0]
    calm = not curves.swinging.any()  # As in a large sample, whose cap is near 0.
    is_restless = (unrest >= SHARE_OF_FASTEST * unrest.max()).tolist()
    for term, p_value in p_values.items():
        indices = problem.design.groups[term]
        restless = any(is_restless[index] for index in indices)
        if restless and (p_value >= SIGNIFICANCE or not (calm or _is_irreplaceable(problem, term, bases))):
            partner = curves.partner(indices[0]) if len(indices) == 1 else None
            if partner is None:
                return Drop(term, "unstable", p_value)
            return Drop(term, "stands_in", p_value, problem.names[partner])
    return None
