"""Sentences for what any fit, and the correlations before it, can find."""

import math
from collections.abc import Sequence

from ridgelab.common.i18n import N_, _
from ridgelab.findings.fit import (
    ExactFit,
    SignAgainstCorrelation,
    SignFromShrinkage,
    StrongestPairsOnly,
    UndefinedCorrelations,
)
from ridgelab.report.numbers import brief, p_clause, r_squared
from ridgelab.report.phrases import MAX_LISTED, Names, joined, listed
from ridgelab.report.wording import joint_wording, wording

_CONTRADICTED = N_(
    "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but {ols} by least squares. "
    "The classical test, which takes the rows as independent, contradicts the new sign ({p})."
)
_UNDECIDED = N_(
    "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but {ols} by least squares. "
    "The classical test neither confirms nor contradicts the new sign ({p})."
)
_EXACT = N_(
    "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but {ols} by least squares, "
    "which fits the data exactly."
)


@wording
def exact_fit(found: ExactFit, names: Names) -> str:
    return _(
        "The fit is exact: every residual is zero, so there is no error to test against. "
        "Check that the response is not calculated from the predictors."
    )


@joint_wording
def sign_from_shrinkage(found: Sequence[SignFromShrinkage], names: Names) -> str:
    if len(found) == 1:
        return _one_sign(found[0], names)
    contradicted = [each.term for each in found if each.contradicted]
    changed = _(
        "The signs of {terms} come from shrinkage: least squares gives each the opposite sign.",
        terms=names.listed([each.term for each in found]),
    )
    if contradicted:
        return joined(
            changed,
            _(
                "The classical test, which takes the rows as independent, contradicts the new sign for "
                "{terms}.",
                terms=names.listed(contradicted),
            ),
        )
    tested = not any(math.isnan(each.p_value) for each in found)
    return joined(
        changed, _("The classical test neither confirms nor contradicts the new signs.") if tested else None
    )


def _one_sign(found: SignFromShrinkage, names: Names) -> str:
    tested = not math.isnan(found.p_value)
    return _(
        (_CONTRADICTED if found.contradicted else _UNDECIDED) if tested else _EXACT,
        term=names(found.term),
        estimate=brief(found.estimate),
        ols=brief(found.ols_estimate),
        p=p_clause(found.p_value),
    )


@wording
def strongest_pairs_only(found: StrongestPairsOnly, names: Names) -> str:
    if not found.among_terms:
        return _(
            "There are {variables} variables, so only the {shown} strongest correlations with the response "
            "are given.",
            variables=found.variables,
            shown=found.shown,
        )
    return _(
        "There are {variables} variables, so only the {shown} strongest correlations are given: those with "
        "the response, then those among the predictors.",
        variables=found.variables,
        shown=found.shown,
    )


@joint_wording
def sign_against_correlation(found: Sequence[SignAgainstCorrelation], names: Names) -> str:
    if len(found) > 1:
        return _(
            "The coefficients of {terms} have the opposite signs to their own correlations with the "
            "response, which can happen when predictors are correlated with each other.",
            terms=names.listed([each.term for each in found]),
        )
    return _(
        "The coefficient of {term} ({estimate}) has the opposite sign to its own correlation with the "
        "response (r = {r}), which can happen when predictors are correlated with each other.",
        term=names(found[0].term),
        estimate=brief(found[0].estimate),
        r=r_squared(found[0].r, 3),
    )


@wording
def undefined_correlations(found: UndefinedCorrelations, names: Names) -> str:
    pairs = [f"{a} – {b}" for a, b in found.pairs[:MAX_LISTED]]
    return _(
        "These pairs have no correlation, because they share fewer than two rows, or one variable is "
        "constant on the rows they share: {pairs}.",
        pairs=listed(pairs, len(found.pairs)),
    )
