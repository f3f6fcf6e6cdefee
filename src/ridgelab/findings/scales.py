"""What a scale's items say about it."""

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Sentences, TermName, TermNames


class ItemsAgainstScale(Finding):
    """Items that fall as the rest of their scale rises."""

    scale: TermName
    items: TermNames
    example: str
    """How to write the first of them."""
    reversed: bool
    """Whether that one is reversed already."""

    @property
    def statement(self) -> str:
        if len(self.items) == 1:
            return N_("In {scale}, the item {items} runs against the others.")
        return N_("In {scale}, the items {items} run against the others.")

    def sentences(self) -> Sentences:
        yield self.statement
        if self.reversed:
            yield N_("If the data hold a reversed item already, do not reverse it again: write {example}.")
        else:
            yield N_(
                "If an item is worded the other way, reverse it between its lowest and highest possible "
                "answers, as in {example}. Until then the scale's score is not to be trusted."
            )


class ItemsBeyondRange(Finding):
    scale: TermName
    items: TermNames
    low: float
    high: float
    template = N_(
        "In {scale}, an item is reversed between {low} and {high}, but these have answers outside that "
        "range: {items}. Check them for slips, and for codes for missing."
    )


class SharedItems(ForReader):
    response: TermName
    variable: TermName
    items: TermNames
    template = N_(
        "Both {response} and {variable} are made from {items}, so they are related by construction, and the "
        "effect of one on the other is not evidence."
    )


class LowReliability(ForReader):
    scales: TermNames
    threshold: float
    template = N_(
        "For {scales}, α is below the customary {threshold}, so results that rest on it call for caution."
    )
