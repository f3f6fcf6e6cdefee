"""What the biased estimators other than ridge can find."""

from typing import Annotated, Literal

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding
from ridgelab.findings.phrases import Digits, Sentences

_CONDITIONS = {
    "component_k": N_("The standard errors are conditional on each component's k, and leave out the bias."),
    "components": N_(
        "The standard errors are conditional on the number of components, and leave out the bias."
    ),
    "factor": N_("The standard errors are conditional on the factor c, and leave out the bias."),
    "d": N_("The standard errors are conditional on d, and leave out the bias."),
}


class ConditionalErrors(Finding):
    """The standard errors omit the bias, and treat `setting` as fixed even if it was `tuned` on the data."""

    setting: Literal["component_k", "components", "factor", "d"]
    tuned: bool

    def sentences(self) -> Sentences:
        yield _CONDITIONS[self.setting]
        if self.tuned:
            yield N_("They also leave out the uncertainty of that choice, which was made from the same data.")


class NoStandardErrors(Finding):
    template = N_(
        "No standard errors are given: what this estimator removes depends so much on the response that "
        "the usual formula would understate them. The simulate command shows how much the estimates vary."
    )

    def sentences_on_page(self) -> Sentences:
        yield N_(
            "No standard errors are given: what this estimator removes depends so much on the response that "
            "the usual formula would understate them."
        )


class TiedComponents(Finding):
    first: int
    last: int
    template = N_(
        "Components {first} to {last} have the same eigenvalue, so they were treated alike. "
        "Telling them apart would depend on the order of the columns."
    )


class SteinTooFewTerms(Finding):
    terms: int
    needed: int
    template = N_(
        "James–Stein shrinkage needs at least {needed} independent terms and the model has {terms}, so this "
        "is the least-squares fit. The rule min_mse works with any number."
    )


class ShrunkToZero(Finding):
    template = N_(
        "The predictors explain no more than chance would, so Stein's factor is 0. Every slope of that fit "
        "is zero and has no standard error."
    )


class NoVectorDropped(Finding):
    template = N_("No latent vector was dropped, so this is the least-squares fit.")


class DClipped(Finding):
    rule: str
    value: Annotated[float, Digits(5)]
    d: float
    template = N_(
        "The rule '{rule}' gives d = {value}, outside the range from 0 to 1 in which the estimator only "
        "shrinks, so d = {d} was used."
    )


class DOutsideRange(Finding):
    d: Annotated[float, Digits(5)]
    template = N_(
        "d = {d} is outside the range from 0 to 1. Below 0 the estimator can reverse the weak components, "
        "and above 1 it enlarges them."
    )
