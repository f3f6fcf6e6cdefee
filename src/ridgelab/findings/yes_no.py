"""What a study concludes where the response is a yes or a no."""

from typing import Annotated

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Sentences, TermNames


class OnlyAlone(ForReader):
    variables: TermNames
    template = N_(
        "The effect of {variables} is significant alone, but not with the other variables held fixed."
    )


class OnlyAdjusted(ForReader):
    variables: TermNames
    template = N_("The effect of {variables} is significant only with the other variables held fixed.")


class ReversedByAdjustment(ForReader):
    variables: TermNames
    template = N_(
        "The effect of {variables} is significant both alone and with the other variables held fixed, but in "
        "opposite directions."
    )


class Calibrated(ForReader):
    """The Hosmer–Lemeshow test of the fit's probabilities."""

    df: int
    chi_squared: float
    p_value: Annotated[float, "p"]
    rejected: bool
    reliable: bool
    """Whether the rows are independent and unweighted, and the fit unshrunken, as the test assumes."""

    def sentences(self) -> Sentences:
        if self.rejected:
            yield N_(
                "The Hosmer–Lemeshow test finds that the probabilities do not match the outcomes "
                "(χ²({df}) = {chi_squared}, {p_value})."
            )
        else:
            yield N_(
                "The Hosmer–Lemeshow test finds no mismatch between the probabilities and the outcomes "
                "(χ²({df}) = {chi_squared}, {p_value})."
            )
        if not self.reliable:
            yield N_("It assumes maximum likelihood on independent rows, so here it is only a rough guide.")


class TakenAsYesNo(Finding):
    linear, event = Option("family", "gaussian"), Option("event")
    template = N_(
        "The response has two values, so the study is of a yes or a no. {event} chooses the other value as "
        "the event, and {linear} gives least squares on a response of numbers."
    )


class WeightsAreNotCounts(Finding):
    column: str
    option = Option("frequencies")
    template = N_(
        "The values of {column} are taken as sampling weights, so each row is one observation. If they count "
        "observations, give them as {option}."
    )


class FirthAdvised(Finding):
    option = Option("firth")
    template = N_("The events are few for the terms. For Firth's method, which has less bias, give {option}.")
