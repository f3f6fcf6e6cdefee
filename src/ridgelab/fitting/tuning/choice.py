"""From the user's `k`, a number or the name of a rule, to a number and the findings behind it."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.choosing_k import (
    BoundReachable,
    BoundUnreachable,
    GcvRaised,
    KCapped,
    KRejected,
    KRejectedByLikelihood,
    KUnbounded,
    PenaltyAtFloor,
    SignReachable,
    SignUnreachable,
)
from ridgelab.fitting.tuning import deviance, trace_rule
from ridgelab.fitting.tuning.expectations import Expectation, Expectations
from ridgelab.fitting.tuning.minimizers import gcv_k
from ridgelab.fitting.tuning.needs import has_least_squares
from ridgelab.fitting.tuning.press import rows_are_scarce
from ridgelab.fitting.tuning.rules import Rule
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import GAUSSIAN
from ridgelab.model.problem.penalized import PathFit, PenaltyPath, has_maximum
from ridgelab.numerics.search import largest_k
from ridgelab.numerics.spectrum import Spectrum

TRACE_END = 1.0
"""Where a trace customarily ends. A k past this, the cap and the fit's own is out of reach."""


_FOR_LEAST_SQUARES = ("mallows", "cule")

_WITHOUT_MAXIMUM = ("loo", "kfold", "reml", "aic", "bic")
"""The rules that need no fit by maximum likelihood."""

# A k that is found by iteration may stop a hair short of the condition that it is to meet.
_JUST_PAST = 1 + 1e-7


def default_rule(problem: Problem, *, reading: bool) -> str:
    """`trace` where the trace is being read and the data can cap it, or else the best for prediction."""
    if problem.family == GAUSSIAN:
        return "trace" if reading and has_least_squares(problem.spectrum) else "gcv"
    return "trace" if reading and has_maximum(problem) else deviance.held_out_rule(problem)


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
    for each in expectations:
        yield _delivery(spectrum, each, k, trace_rule.delivering_k(spectrum, each), trace_rule.cap(spectrum))
    if trace_rule.is_rejected(spectrum, k):
        yield KRejected(k=k, cap=trace_rule.cap(spectrum))


def family_k(path: PenaltyPath, wanted: Rule, expectations: Expectations, seed: int) -> float:
    """The k of a rule for a family other than the Gaussian.

    A formula is taken at maximum likelihood, with a dispersion of 1 (Schaefer, Roi and Wolfe 1984).
    """
    if wanted.name in _FOR_LEAST_SQUARES:
        raise FitError(
            "rule_needs_gaussian",
            N_("The rule '{rule}' estimates an error variance, which a yes or a no does not have. Try loo."),
            rule=wanted.name,
        )
    if wanted.name not in _WITHOUT_MAXIMUM:
        deviance.check_maximum(path.problem, wanted.name)
    if wanted.name in deviance.CRITERIA:
        return deviance.least_k(path, wanted.name, seed)
    assert wanted.formula is not None
    wanted.check(weakest := deviance.weakest_spectrum(path.problem))
    if wanted.name == "trace":
        cap = trace_rule.cap(weakest)
        k = deviance.at_own_weights(path, lambda at: trace_rule.trace_choice(at, expectations, cap).k)
        return min(k * _JUST_PAST, cap)
    if wanted.name == "vif":
        return deviance.at_own_weights(path, wanted.formula) * _JUST_PAST
    return min(max(wanted.formula(weakest), deviance.least_penalty(path)), largest_k(path.spectrum.values))


def cap_of(problem: Problem) -> float:
    """For another family it is from Wald's confidence region, and NaN where the likelihood has no maximum."""
    if problem.family != GAUSSIAN and not has_maximum(problem):
        return np.nan
    return problem.remembered(cap_of, lambda: trace_rule.cap(deviance.weakest_spectrum(problem)))


def family_k_findings(point: PathFit, rule: str | None, expectations: Expectations) -> Iterator[Finding]:
    """As `k_findings`, for another family."""
    path, k, cap = point.path, point.penalty, cap_of(point.path.problem)
    if rule == "trace" and (read := trace_rule.trace_choice(point.spectrum, expectations, cap)).capped:
        yield KCapped(cap=cap, steady_k=read.steady_k)
    if rule and k >= largest_k(path.spectrum.values):
        yield KUnbounded(rule=rule)
    if rule and k and k == deviance.least_penalty(path):
        yield PenaltyAtFloor()
    for each in expectations:
        smallest = deviance.at_own_weights(path, partial(trace_rule.delivering_k, expectation=each))
        yield _delivery(point.spectrum, each, k, smallest, cap)
    if k > cap:
        yield KRejectedByLikelihood(k=k, cap=cap)


def _about_rule(spectrum: Spectrum, rule: str, k: float, expectations: Expectations) -> Iterator[Finding]:
    if rule == "trace" and (read := trace_rule.trace_choice(spectrum, expectations)).capped:
        yield KCapped(cap=read.cap, steady_k=read.steady_k)
    if rule == "gcv" and rows_are_scarce(spectrum) and k > (unguarded := gcv_k(spectrum)):
        yield GcvRaised(gcv_k=unguarded, k=k, df_residual=spectrum.df_residual)
    if k >= largest_k(spectrum.values):
        yield KUnbounded(rule=rule)


def _delivery(spectrum: Spectrum, expectation: Expectation, k: float, smallest: float, cap: float) -> Finding:
    """The smallest k that delivers an expectation and whether `k` does, or that no k in reach does."""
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
