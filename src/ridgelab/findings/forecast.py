"""How a table of scenarios was understood, and what its forecasts can and cannot say."""

from typing import Annotated

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Digits, Phrase, Sentences, Styled, TermName, TermNames


class ObservedPeriodsSkipped(Finding):
    last: str
    template = N_("The data run to {last}, so what the scenarios say of periods up to then is not used.")


class ScenariosFollowRows(Finding):
    first: str
    template = N_("The data have no time column, so {first} is taken to be the period after their last row.")


class PastTheWhole(Finding):
    """The first scenario that takes a variable past what would be 100%, were it a share."""

    scenario: str
    variable: TermName
    time: str
    whole: float
    template = N_(
        "Scenario '{scenario}' takes {variable} past {whole} in {time}. If that is a share, it is then above "
        "100%, so check the scenarios."
    )


class YearlyRatesSpread(ForReader):
    years: float
    """The length of a period."""
    template = N_(
        "The rates are yearly: at a rate r, each period multiplies a variable by 1 + r to the power {power}, "
        "with no seasonal pattern."
    )

    @property
    def power(self) -> Phrase | float:
        if self.years >= 1:
            return self.years
        return Phrase("1/{periods}", periods=Styled(1 / self.years, Digits(4)))


class AdvancedByItself(ForReader):
    columns: TermNames
    template = N_("These go on with the calendar, as they did in the data: {columns}.")


class ForecastAnchored(ForReader):
    residual: Annotated[float, Digits(4)]
    template = N_(
        "So that the paths start where the data end, each forecast is the equation's value plus the last "
        "period's residual, which is {residual} on the scale of the equation."
    )


class ForecastOfEquation(ForReader):
    template = N_("The forecasts are the equation's own values, so they need not start where the data end.")


class ForecastOfMedian(ForReader):
    response: TermName
    template = N_("Transformed back to its original units, a forecast estimates the median of {response}.")


class SeriesIntervals(ForReader):
    template = N_(
        "The intervals take each scenario as given. They allow for errors that persist from period to "
        "period, and so widen with the horizon."
    )


class IntervalsWithoutSeries(ForReader):
    template = N_(
        "The intervals take each scenario as given, and the errors as independent. If errors persist from "
        "period to period, they are too narrow."
    )


class IntervalsOffCentre(ForReader):
    """A forecast's intervals are not centred on its paths."""

    template = N_(
        "They are estimated apart from the paths, with no shrinkage, and so are not centred on them."
    )


class AllowanceForBias(ForReader):
    """A forecast's intervals are widened to allow for the bias of shrinkage."""

    template = N_("They are also widened to allow for the bias of shrinkage.")


class ErrorsCarriedForward(ForReader):
    response: TermName
    template = N_(
        "Each forecast of {response} builds on the earlier ones, so its interval also carries their errors. "
        "The intervals take each scenario as given."
    )


class ForecastAfterDropping(Finding):
    """A scenario lacks the dropped variables, so its intervals cannot allow for the drop."""

    columns: TermNames
    selected: bool

    def sentences(self) -> Sentences:
        if self.selected:
            yield N_(
                "A scenario without the dropped variables has no intervals, because the terms were selected "
                "on the same data."
            )
        else:
            yield N_(
                "In a scenario without the dropped variables, the intervals take the smaller model as given, "
                "and may be too narrow."
            )
        if self.columns:
            yield N_("For intervals that allow for the drop, give {columns} too.")


class ForecastUndetermined(ForReader):
    scenarios: list[str]
    template = N_(
        "The data cannot determine the forecasts of {scenarios}, which break an exact dependence among the "
        "terms or change a term that was constant. Those values are arbitrary, and have no intervals."
    )
