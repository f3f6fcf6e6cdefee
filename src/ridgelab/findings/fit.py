"""What any fit, and the correlations before it, can find."""

import math
from collections.abc import Sequence
from typing import Annotated, Self

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Phrase, PValue, Sentences, Styled, TermName


class StrongestPairsOnly(ForReader):
    """There are so many variables that only the strongest correlations are given."""

    variables: int
    shown: int
    among_terms: bool

    def sentences(self) -> Sentences:
        if self.among_terms:
            yield N_(
                "There are {variables} variables, so only the {shown} strongest correlations are given: "
                "those with the response, then those among the predictors."
            )
        else:
            yield N_(
                "There are {variables} variables, so only the {shown} strongest correlations with the "
                "response are given."
            )


class UndefinedCorrelations(Finding):
    pairs: list[list[str]]
    template = N_(
        "These pairs have no correlation, because they share fewer than two rows, or one variable is "
        "constant on the rows they share: {pairs}."
    )

    def sentences(self) -> Sentences:
        yield Phrase(self.template, pairs=[" – ".join(pair) for pair in self.pairs])


class ExactFit(Finding):
    template = N_(
        "The fit is exact: every residual is zero, so there is no error to test against. "
        "Check that the response is not calculated from the predictors."
    )


class SignFromShrinkage(ForReader):
    """A coefficient has the opposite sign to that of least squares."""

    term: TermName
    estimate: float
    ols_estimate: float
    p_value: PValue
    contradicted: bool

    def sentences(self) -> Sentences:
        if math.isnan(self.p_value):
            yield N_(
                "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but "
                "{ols_estimate} by least squares, which fits the data exactly."
            )
        elif self.contradicted:
            yield N_(
                "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but "
                "{ols_estimate} by least squares. The classical test, which takes the rows as independent, "
                "contradicts the new sign ({p_value})."
            )
        else:
            yield N_(
                "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but "
                "{ols_estimate} by least squares. The classical test neither confirms nor contradicts the "
                "new sign ({p_value})."
            )

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        changed = N_("The signs of {terms} come from shrinkage: least squares gives each the opposite sign.")
        yield Phrase(changed, terms=Styled([each.term for each in alike], "term"))
        if contradicted := [each.term for each in alike if each.contradicted]:
            tested = N_(
                "The classical test, which takes the rows as independent, contradicts the new sign for "
                "{terms}."
            )
            yield Phrase(tested, terms=Styled(contradicted, "term"))
        elif not any(math.isnan(each.p_value) for each in alike):
            yield N_("The classical test neither confirms nor contradicts the new signs.")


class SignAgainstCorrelation(ForReader):
    term: TermName
    r: Annotated[float, "correlation"]
    estimate: float
    template = N_(
        "The coefficient of {term} ({estimate}) has the opposite sign to its own correlation with the "
        "response (r = {r}), which can happen when predictors are correlated with each other."
    )

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        several = N_(
            "The coefficients of {terms} have the opposite signs to their own correlations with the "
            "response, which can happen when predictors are correlated with each other."
        )
        yield Phrase(several, terms=Styled([each.term for each in alike], "term"))
