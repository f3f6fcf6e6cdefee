"""What dropping terms, by the trace or stepwise, can find."""

import math
from typing import Annotated, Literal

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Phrase, PValue, Sentences, Styled, TermName, TermNames
from ridgelab.numerics.significance import SIGNIFICANCE

Reason = Literal["redundant", "tiny", "sinks", "stands_in", "unstable"]
_DROPPED = {
    "redundant": N_("{term} was dropped, because it adds nothing that the other terms do not hold."),
    "tiny": N_(
        "{term} was dropped, because its coefficient is steady and tiny, and the classical test does not "
        "tell it from zero ({p_value})."
    ),
    "sinks": N_(
        "{term} was dropped, because its coefficient sinks to near zero, and the classical test does not "
        "tell it from zero ({p_value})."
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
_SUGGESTED = {
    "redundant": N_("{term} adds nothing that the other terms do not hold."),
    "tiny": N_(
        "{term} has a steady and tiny coefficient, which the classical test does not tell from zero "
        "({p_value})."
    ),
    "sinks": N_(
        "{term} has a coefficient that sinks to near zero, and the classical test does not tell it from zero "
        "({p_value})."
    ),
    "stands_in": N_(
        "{term} is nearly collinear with {partner}, and with both the trace does not settle at any k that "
        "the data allow."
    ),
    "unstable": N_(
        "{term} is one of the terms that keep the trace from settling at any k that the data allow."
    ),
}


class TermDropped(ForReader):
    """Why a term went, and what that did to the R² and the cross-validated RMSE of least squares."""

    term: TermName
    columns: list[str]
    """More than one for a factor."""
    reason: Reason
    partner: Annotated[str | None, "term"]
    """The term that stands in for it."""
    p_value: PValue
    """Of the F test of the whole term, just before it went."""
    significant: bool
    """Whether that test is against the drop."""
    r_squared_before: Annotated[float, "r_squared"]
    r_squared_after: Annotated[float, "r_squared"]
    rmse_before: float
    rmse_after: float

    def sentences(self) -> Sentences:
        yield from self.grounds()
        if self.reason != "redundant":
            yield N_(
                "For least squares, R² went from {r_squared_before} to {r_squared_after}, and the "
                "cross-validated RMSE from {rmse_before} to {rmse_after}."
            )

    def grounds(self) -> Sentences:
        return _DROPPED[self.reason], *self._evidence()

    def suggestion(self) -> Sentences:
        """For a drop that is not yet made."""
        yield _SUGGESTED[self.reason]
        yield from self._evidence()
        if self.reason != "redundant":
            yield N_(
                "Without it, the R² of least squares would go from {r_squared_before} to {r_squared_after}."
            )

    def _evidence(self) -> Sentences:
        """For a term that goes for the sake of the trace. The other reasons hold their own test."""
        if self.reason in ("stands_in", "unstable"):
            if self.significant:
                yield N_("The classical test is against the drop ({p_value}).")
            else:
                yield N_("The classical test has nothing against the drop ({p_value}).")


class NothingDropped(ForReader):
    template = N_("Selection by the trace found no term that it could drop.")


class SelectionNeedsLeastSquares(Finding):
    template = N_(
        "No term was dropped: selection by the trace needs least squares, for which there are too few rows."
    )


class ConditionalOnSelection(ForReader):
    dropped: list[str]
    template = N_(
        "The terms were selected on these same data. The standard errors and tests are conditional on that "
        "selection, and make the fit look surer than it is."
    )


class UnstableSelection(ForReader):
    """With selection repeated in each fold or resample, these terms went in some and stayed in others."""

    terms: list[str]
    shares: list[float]
    times: int
    template = N_(
        "The selection is unstable. When it was repeated on {times} other samples of the rows, these terms "
        "were dropped in only some of them: {terms}."
    )

    def sentences(self) -> Sentences:
        shares = [
            Phrase(N_("{term} ({value})"), term=Styled(term, "term"), value=Styled(share, "whole_percent"))
            for term, share in zip(self.terms, self.shares, strict=True)
        ]
        yield Phrase(self.template, terms=shares)


class SmallerModel(ForReader):
    """How the fit without the `dropped` terms stands to least squares on all of them."""

    dropped: TermNames
    rss_ratio: float
    allowed: float
    """The largest `rss_ratio` within the 95% confidence region of least squares."""
    p_value: PValue
    """Of the classical F test that the dropped terms' coefficients are all zero."""
    test_p: PValue
    """Of the same hypothesis by the verdicts' test. NaN where that cannot be made."""
    rejected: bool
    classical_only: bool
    """The classical figures reject it, but the test that suits rows in time or in groups does not."""
    test_only: bool
    """The reverse: that test rejects it, and the classical figures do not."""

    def sentences(self) -> Sentences:
        yield N_(
            "The final fit, which lacks {dropped}, has {rss_ratio} times the residual sum of squares of "
            "least squares on all the terms, whose 95% confidence region allows {allowed}. The classical F "
            "test of the drop gives {p_value}."
        )
        if self.classical_only or self.test_only:
            yield N_("These figures take the rows as independent with equal variance.")
            if math.isnan(self.test_p):
                yield N_("The test that suits the rows cannot be made, so the drop is not judged.")
            elif self.rejected:
                yield N_("The test that suits the rows rejects the drop ({test_p}).")
            else:
                yield N_("The test that suits the rows does not reject the drop ({test_p}).")
        elif self.rejected:
            if self.p_value >= SIGNIFICANCE:
                yield N_("That test alone does not reject the drop, but the fit lies outside that region.")
            yield N_("So the data reject this smaller fit.")
        else:
            yield N_("So the data do not reject this smaller fit.")


class CannotEnter(Finding):
    """Stepwise selection passed over these terms: they are constant, dependent, or of too low a tolerance."""

    reason: str
    terms: TermNames
    tolerance: float

    def sentences(self) -> Sentences:
        if self.reason == "constant":
            yield N_("Not entered, for having the same value in every row used: {terms}.")
        elif self.reason == "absorbed":
            yield N_("Not entered, for having no variation within the absorbed effects: {terms}.")
        elif self.reason == "dependent":
            yield N_("Not entered, for being an exact combination of terms in the model: {terms}.")
        else:
            yield N_(
                "Not entered, because a tolerance would fall below the limit of {tolerance}: {terms}. "
                "Ridge regression can keep such terms."
            )


class NothingSelected(Finding):
    template = N_("No term met the criterion, so the final model has no predictors.")


class SelectionCycles(Finding):
    step: int
    template = N_("Selection stopped at step {step}, because it had come back to an earlier model.")
