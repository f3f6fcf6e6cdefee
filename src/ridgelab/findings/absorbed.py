"""What absorbing effects makes of the data and of predictions."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import ForReader
from ridgelab.findings.phrases import Sentences, TermNames


class AbsorbedTerms(ForReader):
    """Terms that the absorbed effects explain wholly, as the units' effects do a city's area."""

    terms: TermNames
    by: TermNames
    """The absorbed factors that explain them."""
    absorb: str
    """The value of `absorb` under which they have coefficients."""

    def sentences(self) -> Sentences:
        yield N_("Absorbed by the effects of {by}, and so without a coefficient: {terms}.")
        yield N_("To estimate them, give {option}.")

    @property
    def option(self) -> Option:
        return Option("absorb", self.absorb)
