"""Sentences for dropping terms, by the trace or stepwise."""

import math

from ridgelab.common.i18n import N_, _
from ridgelab.findings.selection import (
    CannotEnter,
    ConditionalOnSelection,
    NothingDropped,
    NothingSelected,
    SelectionCycles,
    SelectionNeedsLeastSquares,
    SmallerModel,
    TermDropped,
    UnstableSelection,
)
from ridgelab.report.numbers import brief, p_clause, percent, r_squared
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import wording

_REASONS = {
    "redundant": N_("{term} was dropped, because it adds nothing that the other terms do not hold."),
    "tiny": N_(
        "{term} was dropped, because its coefficient is steady and tiny, and the classical test does not "
        "tell it from zero ({p})."
    ),
    "sinks": N_(
        "{term} was dropped, because its coefficient sinks to near zero, and the classical test does not "
        "tell it from zero ({p})."
    ),
    "stands_in": N_(
        "{term} was dropped, because it is nearly collinear with {partner}, and with both the trace does not "
        "settle at any k that the data allow."
    ),
    "unstable": N_(
        "{term} was dropped, because it is one of the terms that keep the trace from settling at any k that "
        "the data allow."
    ),
}
_CANNOT_ENTER = {
    "constant": N_("Not entered, for having the same value in every row used: {terms}."),
    "dependent": N_("Not entered, for being an exact combination of terms in the model: {terms}."),
    "tolerance": N_(
        "Not entered, because a tolerance would fall below the limit of {tolerance}: {terms}. "
        "Ridge regression can keep such terms."
    ),
}


@wording
def cannot_enter(found: CannotEnter, names: Names) -> str:
    terms = names.listed(found.terms)
    return _(_CANNOT_ENTER[found.reason], terms=terms, tolerance=brief(found.tolerance))


@wording
def nothing_selected(found: NothingSelected, names: Names) -> str:
    return _("No term met the criterion, so the final model has no predictors.")


@wording
def selection_cycles(found: SelectionCycles, names: Names) -> str:
    return _(
        "Selection stopped at step {step}, because it had come back to an earlier model.", step=found.step
    )


def reason_for_drop(found: TermDropped, names: Names) -> str:
    partner = names(found.partner) if found.partner else ""
    reason = _(_REASONS[found.reason], term=names(found.term), partner=partner, p=p_clause(found.p_value))
    return joined(reason, evidence_on_drop(found))


def evidence_on_drop(found: TermDropped) -> str | None:
    """For a term that goes for the sake of the trace. The other reasons hold their own test."""
    if found.reason not in ("stands_in", "unstable"):
        return None
    if found.significant:
        return _("The classical test is against the drop ({p}).", p=p_clause(found.p_value))
    return _("The classical test has nothing against the drop ({p}).", p=p_clause(found.p_value))


@wording
def term_dropped(found: TermDropped, names: Names) -> str:
    cost = _(
        "For least squares, R² went from {before} to {after}, and the cross-validated RMSE from "
        "{error_before} to {error_after}.",
        before=r_squared(found.r_squared_before),
        after=r_squared(found.r_squared_after),
        error_before=brief(found.rmse_before),
        error_after=brief(found.rmse_after),
    )
    return joined(reason_for_drop(found, names), None if found.reason == "redundant" else cost)


@wording
def nothing_dropped(found: NothingDropped, names: Names) -> str:
    return _("Selection by the trace found no term that it could drop.")


@wording
def selection_needs_least_squares(found: SelectionNeedsLeastSquares, names: Names) -> str:
    return _(
        "No term was dropped: selection by the trace needs least squares, for which there are too few rows."
    )


@wording
def conditional_on_selection(found: ConditionalOnSelection, names: Names) -> str:
    return _(
        "The terms were selected on these same data. The standard errors and tests are conditional on that "
        "selection, and make the fit look surer than it is."
    )


@wording
def unstable_selection(found: UnstableSelection, names: Names) -> str:
    pairs = list(zip(found.terms, found.shares, strict=True))[:MAX_LISTED]
    shares = [_("{term} ({value})", term=names(term), value=percent(share, 0)) for term, share in pairs]
    return _(
        "The selection is unstable. When it was repeated on {times} other samples of the rows, these terms "
        "were dropped in only some of them: {terms}.",
        times=found.times,
        terms=listed(shares, len(found.terms)),
    )


@wording
def smaller_model(found: SmallerModel, names: Names) -> str:
    figures = _(
        "The final fit, which lacks {terms}, has {ratio} times the residual sum of squares of least squares "
        "on all the terms, whose 95% confidence region allows {allowed}. The classical F test of the drop "
        "gives {p}.",
        terms=names.listed(found.dropped),
        ratio=brief(found.rss_ratio),
        allowed=brief(found.allowed),
        p=p_clause(found.p_value),
    )
    if found.classical_only or found.test_only:
        doubt = _("These figures take the rows as independent with equal variance.")
        return joined(figures, doubt, _by_the_suitable_test(found))
    verdict = (
        N_("So the data reject this smaller fit.")
        if found.rejected
        else N_("So the data do not reject this smaller fit.")
    )
    return joined(figures, _(verdict))


def _by_the_suitable_test(found: SmallerModel) -> str:
    if math.isnan(found.test_p):
        return _("The test that suits the rows cannot be made, so the drop is not judged.")
    if found.rejected:
        return _("The test that suits the rows rejects the drop ({p}).", p=p_clause(found.test_p))
    return _("The test that suits the rows does not reject the drop ({p}).", p=p_clause(found.test_p))
