"""The choice of k, and what was expected of the coefficients."""

import math
from typing import Annotated, Literal

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Digits, KValue, Sentences, TermName

_REFUSALS = {
    "rule_needs_least_squares": N_(
        "These rules need least squares, for which there are too few rows: {rules}."
    ),
    "rule_needs_maximum": N_(
        "These rules need the fit by maximum likelihood, and there is none, because the data are separated "
        "or the rows are too few: {rules}."
    ),
    "rule_needs_gaussian": N_(
        "These rules estimate an error variance, which a yes or a no does not have: {rules}."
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


class RulesDoNotApply(Finding):
    """These rules give no k. The reason is the code of the error that each refuses with."""

    rules: list[str]
    reason: str

    def sentences(self) -> Sentences:
        yield _REFUSALS[self.reason]


class KUnbounded(ForReader):
    rule: str
    template = N_(
        "The rule '{rule}' finds nothing in the predictors worth keeping. Its k grows without limit, so "
        "every coefficient is in effect zero and the fit is the mean."
    )


class KCapped(ForReader):
    cap: KValue
    steady_k: Annotated[float, Digits(2)]
    template = N_(
        "The trace does not settle until k = {steady_k}, but the data reject any k above {cap}, so the trace "
        "rule stops there, where a coefficient still moves quickly or a VIF is still severe. Leaving out one "
        "of the collinear terms may help."
    )


class KRejected(ForReader):
    k: KValue
    cap: KValue
    template = N_(
        "The value k = {k} shrinks more than the data allow: above k = {cap}, the fit lies outside the 95% "
        "confidence region of least squares."
    )


class KRejectedByLikelihood(KRejected):
    template = N_(
        "The value k = {k} shrinks more than the data allow: above k = {cap}, the fit lies outside the 95% "
        "confidence region of maximum likelihood."
    )


class PenaltyAtFloor(ForReader):
    template = N_(
        "The terms can separate the two outcomes, and the weakest penalty that was tried predicts best. So "
        "the sizes of the coefficients rest on that penalty more than on the data."
    )


class GcvRaised(ForReader):
    gcv_k: KValue
    k: KValue
    df_residual: float
    template = N_(
        "With so few rows for the number of terms, GCV tends to shrink too little. Its k of {gcv_k} was "
        "raised to {k}, so that the fit does not follow the noise."
    )


class _Expected(Finding, abstract=True):
    term: TermName

    def expectation(self) -> str:
        raise NotImplementedError


class _Sign(_Expected, abstract=True):
    sign: Literal["+", "-"]

    def expectation(self) -> str:
        if self.sign == "+":
            return N_("The coefficient of {term} is expected to be positive.")
        return N_("The coefficient of {term} is expected to be negative.")


class _Bound(_Expected, abstract=True):
    low: Annotated[float, Digits(7)]
    high: Annotated[float, Digits(7)]

    def expectation(self) -> str:
        if math.isinf(self.high):
            return N_("The coefficient of {term} is expected to be at least {low}.")
        if math.isinf(self.low):
            return N_("The coefficient of {term} is expected to be at most {high}.")
        return N_("The coefficient of {term} is expected to lie from {low} to {high}.")


class _Reachable(_Expected, abstract=True):
    k: float
    """The smallest that delivers what is expected."""
    beyond_cap: bool
    met: bool

    def sentences(self) -> Sentences:
        yield self.expectation()
        if not self.k:
            yield N_("That holds without any shrinkage.")
        elif self.beyond_cap:
            yield N_("That first holds at k = {k}, which the data reject.")
        else:
            yield N_("That first holds at k = {k}.")
        if not self.met:
            yield N_("It does not hold at the chosen k.")


class _Unreachable(_Expected, abstract=True):
    k: float | None
    searched_to: float
    remote_k: float | None

    def sentences(self) -> Sentences:
        yield self.expectation()
        if self.remote_k is None:
            yield N_("No k delivers that.")
        else:
            yield N_(
                "No k from 0 to {searched_to} delivers that: it would take the extreme shrinkage of "
                "k = {remote_k}."
            )


class SignReachable(_Sign, _Reachable):
    """The smallest k that gives a coefficient its expected sign."""


class BoundReachable(_Bound, _Reachable):
    """The smallest k that brings a coefficient within its expected bounds."""


class SignUnreachable(_Sign, _Unreachable):
    """No reasonable k gives a coefficient its expected sign."""


class BoundUnreachable(_Bound, _Unreachable):
    """No reasonable k brings a coefficient within its expected bounds."""
