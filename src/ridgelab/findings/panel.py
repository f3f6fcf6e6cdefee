"""Which effects the study of a panel absorbs by default, and why."""

from typing import Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Sentences

Reason = Literal["lagged_response", "between_units", "between_periods", "no_periods", "nothing_within"]
_REASONS = {
    "lagged_response": N_(
        "The units have no fixed effects, because the response's earlier values are among the predictors, "
        "and such effects would then bias every coefficient (Nickell's bias)."
    ),
    "between_units": N_(
        "The units have no fixed effects, because those would absorb what is being studied. So the estimates "
        "compare different units in the same period, and may reflect other lasting differences between them."
    ),
    "between_periods": N_(
        "The rows are pooled, because what is being studied varies only with time, and fixed effects for the "
        "periods would absorb it."
    ),
    "no_periods": N_(
        "The rows are pooled, because no column names periods that the units share. So the estimates may "
        "reflect lasting differences between the units."
    ),
    "nothing_within": N_("The rows are pooled, because fixed effects would leave nothing to estimate."),
}


class AbsorbedByDefault(Finding):
    option = Option("absorb", "none")
    template = N_("The study of a panel has fixed effects by default. To pool the rows, give {option}.")


class EffectsLeftOut(ForReader):
    """The study of a panel does not absorb both its units and its periods, as it usually does."""

    reason: Reason

    def sentences(self) -> Sentences:
        yield _REASONS[self.reason]
