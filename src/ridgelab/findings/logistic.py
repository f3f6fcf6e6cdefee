"""What can be found where the response is a yes or a no."""

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Sentences, TermName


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
