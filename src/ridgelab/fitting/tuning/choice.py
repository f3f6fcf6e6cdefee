"""From the user's `k`, a number or the name of a rule, to a number and the findings behind it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.choosing_k import (
    BoundReachable,
    BoundUnreachable,
    GcvRaised,
    KCapped,
    KRejected,
    KUnbounded,
    SignReachable,
    SignUnreachable,
)
from ridgelab.fitting.tuning import trace_rule
from ridgelab.fitting.tuning.expectations import Expectation, Expectations
from ridgelab.fitting.tuning.minimizers import gcv_k
from ridgelab.fitting.tuning.needs import has_least_squares
from ridgelab.fitting.tuning.press import rows_are_scarce
from ridgelab.fitting.tuning.rules import Rule
from ridgelab.model.problem import Problem
from ridgelab.numerics.search import largest_k
from ridgelab.numerics.spectrum import Spectrum

TRACE_END = 1.0
"""Where a trace customarily ends. A k past this, the cap and the fit's own is out of reach."""


def default_rule(spectrum: Spectrum, *, reading: bool) -> str:
    """`trace` where the trace is being read and least squares can cap it, and otherwise `gcv`."""
    return "trace" if reading and has_least_squares(spectrum) else "gcv"


def chosen_k(problem: Problem, wanted: Rule | float, expectations: Expectations = (), seed: int = 0) -> float:
    """The number that `wanted` stands for in this problem."""
    if not isinstance(wanted, Rule):
        return wanted
    if wanted.name != "trace":
        return wanted(problem, seed)
    wanted.check(problem.spectrum)
    return trace_rule.trace_choice(problem.spectrum, expectations).k


def k_findings(
    spectrum: Spectrum, k: float, rule: str | None, expectations: Expectations
) -> Iterator[Finding]:
    """What a reader should know of `k`, which `rule` chose if there is one."""
    if rule:
        yield from _about_rule(spectrum, rule, k, expectations)
    yield from (_delivery(spectrum, expectation, k) for expectation in expectations)
    if trace_rule.is_rejected(spectrum, k):
        yield KRejected(k=k, cap=trace_rule.cap(spectrum))


def _about_rule(spectrum: Spectrum, rule: str, k: float, expectations: Expectations) -> Iterator[Finding]:
    if rule == "trace" and (read := trace_rule.trace_choice(spectrum, expectations)).capped:
        yield KCapped(cap=read.cap, steady_k=read.steady_k)
    if rule == "gcv" and rows_are_scarce(spectrum) and k > (unguarded := gcv_k(spectrum)):
        yield GcvRaised(gcv_k=unguarded, k=k, df_residual=spectrum.df_residual)
    if k >= largest_k(spectrum.values):
        yield KUnbounded(rule=rule)


def _delivery(spectrum: Spectrum, expectation: Expectation, k: float) -> Finding:
    """The smallest k that delivers an expectation and whether `k` does, or that no k in reach does."""
    smallest, cap = trace_rule.delivering_k(spectrum, expectation), trace_rule.cap(spectrum)
    term, low, high = expectation.term, expectation.low, expectation.high
    sign: Literal["+", "-"] = "+" if high > 0 else "-"
    reach = max(TRACE_END, k, cap if np.isfinite(cap) else 0.0)
    if smallest > reach:
        remote = smallest if np.isfinite(smallest) else None
        if expectation.kind == "sign":
            return SignUnreachable(term=term, sign=sign, k=None, searched_to=reach, remote_k=remote)
        return BoundUnreachable(term=term, low=low, high=high, k=None, searched_to=reach, remote_k=remote)
    met = bool(trace_rule.expectation_margin(spectrum, expectation, np.array([k]))[0] >= 0)
    if expectation.kind == "sign":
        return SignReachable(term=term, sign=sign, k=smallest, beyond_cap=smallest > cap, met=met)
    return BoundReachable(term=term, low=low, high=high, k=smallest, beyond_cap=smallest > cap, met=met)
