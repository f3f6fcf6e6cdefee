"""Which effects are absorbed, and what that makes of the data and of predictions."""

from typing import Literal

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Sentences, TermName, TermNames
from ridgelab.findings.prediction import RowsFinding


class AbsorbedTerms(Finding):
    """Terms that the absorbed effects explain wholly, as the units' effects do a city's area."""

    terms: TermNames
    by: TermNames
    """The absorbed factors that explain them."""
    absorb: str
    """The value of `absorb` under which they have coefficients."""

    def sentences(self) -> Sentences:
        yield N_("Absorbed by the effects of {by}, and so without a coefficient: {terms}.")
        yield N_("To estimate such a term, give {option}.")

    @property
    def option(self) -> Option:
        return Option("absorb", self.absorb)


class EffectsAbsorbed(Finding):
    factors: TermNames
    levels: list[int]
    template = N_(
        "The effects of {factors} are absorbed (levels: {levels}), so the coefficients, correlations and "
        "VIFs are those within them."
    )


class LevelsResampled(Finding):
    factor: TermName
    template = N_("Whole levels of {factor} were drawn, and the absorbed effects were found anew each time.")


class NewLevels(RowsFinding):
    template = N_(
        "With a unit, or another absorbed level, that the data lack: {rows}. The average effect is used for "
        "it, and the intervals allow for how far the effects differ."
    )


class LastEffectCarried(RowsFinding):
    template = N_(
        "In a period whose effect the data lack: {rows}. The effect of the last period before it is used, "
        "and the intervals allow for how the effects have changed over time."
    )


class UnlinkedLevels(RowsFinding):
    template = N_(
        "With absorbed levels that no rows of the data link: {rows}. Their effects cannot be added up, so "
        "the value shown is arbitrary, and has no intervals."
    )


class ScenarioEffects(Finding):
    """The scenarios that have a new level, a later period, or levels that the data never link."""

    new: list[str]
    later: list[str]
    unlinked: list[str]

    def sentences(self) -> Sentences:
        if self.new:
            yield N_("For a level that is not in the data, the average effect is used: {new}.")
        if self.later:
            yield N_("For periods after the data, the effect of the last period is used: {later}.")
        if self.unlinked:
            yield N_("No rows of the data link the levels in {unlinked}, so the values are arbitrary.")


class EffectsSaved(Finding):
    template = N_(
        "The file holds the name and the effect of each absorbed level, from which its means can be worked "
        "out. Share it only as you would share the data."
    )


class EffectsWithheld(Finding):
    option = Option("with_rows")
    template = N_("The file holds no absorbed effects, so it cannot predict. To keep them, give {option}.")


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
