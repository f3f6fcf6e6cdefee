"""What can be found where the response is a yes or a no."""

from collections.abc import Sequence
from typing import Annotated, Self

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.fit import SignFromShrinkage
from ridgelab.findings.phrases import Phrase, Sentences, Styled, TermName, TermNames


class ResponseEvent(ForReader):
    """Which of the response's two values has its probability modelled."""

    response: TermName
    event: str
    other: str
    condition: bool

    def sentences(self) -> Sentences:
        if not self.condition:
            yield N_(
                "The event, whose probability is modelled, is that {response} is '{event}' and not '{other}'."
            )
        elif self.event == "true":
            yield N_("The event, whose probability is modelled, is that {response} holds.")
        else:
            yield N_("The event, whose probability is modelled, is that {response} does not hold.")


class TwoValuedResponse(Finding):
    response: TermName
    template = N_(
        "The response {response} has only two values. Least squares takes them as numbers, so its fitted "
        "values can fall outside them, and its errors have unequal variances. For a yes or a no, use "
        "logistic regression (`logistic`)."
    )


class SeparatedRows(ForReader):
    """Some terms tell the events from the other rows for certain, so the fit is Firth's."""

    complete: bool
    alone: TermNames
    together: TermNames
    shrunken: bool

    def sentences(self) -> Sentences:
        if len(self.alone) == 1:
            yield N_("{alone} by itself separates the events from the other rows.")
        elif self.alone:
            yield N_("Each of {alone} by itself separates the events from the other rows.")
        if self.together:
            yield N_("A combination of {together} separates the events from the other rows.")
        if self.complete:
            yield N_("The separation is complete: every row can be predicted without error.")
        else:
            yield N_("The separation is quasi-complete: some rows can be predicted without error.")
        if self.shrunken:
            yield N_("Maximum likelihood then has no finite estimate, so the tests are those of Firth's fit.")
        else:
            yield N_(
                "Maximum likelihood then has no finite estimate, so the fit is by Firth's penalized "
                "likelihood. The size of a separating effect remains poorly known."
            )


class WaldAfterFirth(ForReader):
    terms: TermNames
    template = N_(
        "With this much data, profiling every term of Firth's fit would take too long. So these have Wald's "
        "tests and intervals: {terms}."
    )


class FewEvents(ForReader):
    """The rarer outcome has fewer than ten observations for each term."""

    count: Annotated[float, "count"]
    terms: int
    per_term: float
    firth: bool

    def sentences(self) -> Sentences:
        yield N_(
            "The rarer outcome occurs {count} times, which is {per_term} for each term, and 10 is the usual "
            "minimum."
        )
        if self.firth:
            yield N_("The estimates are therefore imprecise.")
        else:
            yield N_(
                "Maximum likelihood then tends to exaggerate odds ratios. Firth's method, or fewer terms, "
                "would reduce that bias."
            )


class WeightsAsCounts(ForReader):
    column: str
    rows: int
    total: float
    template = N_(
        "The likelihood counts each row {column} times, so the classical errors and tests take {rows} rows "
        "as {total} observations. They do not hold for sampling weights."
    )


class SignFromPenalty(SignFromShrinkage):
    """A coefficient has the opposite sign to that of the fit with no shrinkage."""

    def sentences(self) -> Sentences:
        yield N_(
            "The sign of {term} comes from shrinkage: its coefficient is {estimate} here but {ols_estimate} "
            "without it ({p_value})."
        )

    def sentences_for_all(self, alike: Sequence[Self]) -> Sentences:
        changed = N_("The signs of {terms} come from shrinkage: without it, each has the opposite sign.")
        yield Phrase(changed, terms=Styled([each.term for each in alike], "term"))


class WidenedProbabilities(Finding):
    template = N_(
        "Shrunken probabilities are biased. To allow for that, each interval is that of the fit with no "
        "shrinkage, widened by the gap between the two."
    )
