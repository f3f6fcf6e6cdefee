"""Sentences for the choice of k, and for what was expected of the coefficients."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.findings.choosing_k import (
    BoundReachable,
    BoundUnreachable,
    GcvRaised,
    KCapped,
    KRejected,
    KUnbounded,
    RulesDoNotApply,
    SignReachable,
    SignUnreachable,
)
from ridgelab.report.numbers import brief, k_value
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.wording import wording

_REFUSALS = {
    "rule_needs_least_squares": N_(
        "These rules need least squares, for which there are too few rows: {rules}."
    ),
    "rule_needs_error": N_("These rules need some error, but least squares fits exactly: {rules}."),
    "rule_needs_three_terms": N_("These rules need at least 3 independent terms: {rules}."),
    "rule_needs_distinct_eigenvalues": N_(
        "These rules would depend on the order of the columns, because two eigenvalues are equal: {rules}."
    ),
    "rule_needs_nonzero_coefficients": N_(
        "These rules divide by a principal component's coefficient, which is zero here: {rules}."
    ),
}


@wording
def rules_do_not_apply(found: RulesDoNotApply, names: Names) -> str:
    return _(_REFUSALS[found.reason], rules=listed(found.rules))


@wording
def k_unbounded(found: KUnbounded, names: Names) -> str:
    return _(
        "The rule '{rule}' finds nothing in the predictors worth keeping. Its k grows without limit, so "
        "every coefficient is in effect zero and the fit is the mean.",
        rule=found.rule,
    )


@wording
def k_capped(found: KCapped, names: Names) -> str:
    return _(
        "The trace does not settle until k = {steady}, but the data reject any k above {cap}, so the trace "
        "rule stops there, where a coefficient still moves quickly or a VIF is still severe. Leaving out one "
        "of the collinear terms may help.",
        steady=brief(found.steady_k, 2),
        cap=k_value(found.cap),
    )


@wording
def k_rejected(found: KRejected, names: Names) -> str:
    return _(
        "The value k = {k} shrinks more than the data allow: above k = {cap}, the fit lies outside the 95% "
        "confidence region of least squares.",
        k=k_value(found.k),
        cap=k_value(found.cap),
    )


@wording
def gcv_raised(found: GcvRaised, names: Names) -> str:
    return _(
        "With so few rows for the number of terms, GCV tends to shrink too little. Its k of {gcv} was "
        "raised to {k}, so that the fit does not follow the noise.",
        gcv=k_value(found.gcv_k),
        k=k_value(found.k),
    )


@wording
def sign_reachable(found: SignReachable, names: Names) -> str:
    return _reachable(found, _expected_sign(found, names))


@wording
def bound_reachable(found: BoundReachable, names: Names) -> str:
    return _reachable(found, _expected_size(found, names))


@wording
def sign_unreachable(found: SignUnreachable, names: Names) -> str:
    return _unreachable(found, _expected_sign(found, names))


@wording
def bound_unreachable(found: BoundUnreachable, names: Names) -> str:
    return _unreachable(found, _expected_size(found, names))


def _expected_sign(found: SignReachable | SignUnreachable, names: Names) -> str:
    if found.sign == "+":
        return _("The coefficient of {term} is expected to be positive.", term=names(found.term))
    return _("The coefficient of {term} is expected to be negative.", term=names(found.term))


def _expected_size(found: BoundReachable | BoundUnreachable, names: Names) -> str:
    term, low, high = names(found.term), brief(found.low, 7), brief(found.high, 7)
    if math.isinf(found.high):
        return _("The coefficient of {term} is expected to be at least {low}.", term=term, low=low)
    if math.isinf(found.low):
        return _("The coefficient of {term} is expected to be at most {high}.", term=term, high=high)
    return _(
        "The coefficient of {term} is expected to lie from {low} to {high}.", term=term, low=low, high=high
    )


def _reachable(found: SignReachable | BoundReachable, expected: str) -> str:
    if not found.k:
        first = _("That holds without any shrinkage.")
    elif found.beyond_cap:
        first = _("That first holds at k = {k}, which the data reject.", k=brief(found.k))
    else:
        first = _("That first holds at k = {k}.", k=brief(found.k))
    return joined(expected, first, None if found.met else _("It does not hold at the chosen k."))


def _unreachable(found: SignUnreachable | BoundUnreachable, expected: str) -> str:
    if found.remote_k is None:
        return joined(expected, _("No k delivers that."))
    return joined(
        expected,
        _(
            "No k from 0 to {end} delivers that: it would take the extreme shrinkage of k = {k}.",
            end=brief(found.searched_to),
            k=brief(found.remote_k),
        ),
    )
