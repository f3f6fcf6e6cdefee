"""Sentences for what the biased estimators other than ridge can find."""

from ridgelab.common.i18n import N_, _
from ridgelab.findings.estimators import (
    ConditionalErrors,
    DClipped,
    DOutsideRange,
    NoStandardErrors,
    NoVectorDropped,
    ShrunkToZero,
    SteinTooFewTerms,
    TiedComponents,
)
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import Names, joined
from ridgelab.report.wording import wording

_CONDITIONS = {
    "component_k": N_("The standard errors are conditional on each component's k, and leave out the bias."),
    "components": N_(
        "The standard errors are conditional on the number of components, and leave out the bias."
    ),
    "factor": N_("The standard errors are conditional on the factor c, and leave out the bias."),
    "d": N_("The standard errors are conditional on d, and leave out the bias."),
}


@wording
def conditional_errors(found: ConditionalErrors, names: Names) -> str:
    tuned = _("They also leave out the uncertainty of that choice, which was made from the same data.")
    return joined(_(_CONDITIONS[found.setting]), tuned if found.tuned else None)


@wording
def no_standard_errors(found: NoStandardErrors, names: Names) -> str:
    return _(
        "No standard errors are given: what this estimator removes depends so much on the response that "
        "the usual formula would understate them. The simulate command shows how much the estimates vary."
    )


@wording
def tied_components(found: TiedComponents, names: Names) -> str:
    return _(
        "Components {first} to {last} have the same eigenvalue, so they were treated alike. "
        "Telling them apart would depend on the order of the columns.",
        first=found.first,
        last=found.last,
    )


@wording
def stein_too_few_terms(found: SteinTooFewTerms, names: Names) -> str:
    return _(
        "James–Stein shrinkage needs at least {needed} independent terms and the model has {terms}, so this "
        "is the least-squares fit. The rule min_mse works with any number.",
        needed=found.needed,
        terms=found.terms,
    )


@wording
def shrunk_to_zero(found: ShrunkToZero, names: Names) -> str:
    return _(
        "The predictors explain no more than chance would, so Stein's factor is 0. Every slope of that fit "
        "is zero and has no standard error."
    )


@wording
def no_vector_dropped(found: NoVectorDropped, names: Names) -> str:
    return _("No latent vector was dropped, so this is the least-squares fit.")


@wording
def d_clipped(found: DClipped, names: Names) -> str:
    return _(
        "The rule '{rule}' gives d = {value}, outside the range from 0 to 1 in which the estimator only "
        "shrinks, so d = {d} was used.",
        rule=found.rule,
        value=brief(found.value, digits=5),
        d=brief(found.d),
    )


@wording
def d_outside_range(found: DOutsideRange, names: Names) -> str:
    return _(
        "d = {d} is outside the range from 0 to 1. Below 0 the estimator can reverse the weak components, "
        "and above 1 it enlarges them.",
        d=brief(found.d, digits=5),
    )
