"""Sentences for how scenarios were understood, and what their forecasts can and cannot say."""

from ridgelab.common.i18n import _
from ridgelab.findings.forecast import (
    AdvancedByItself,
    AllowanceForBias,
    ErrorsCarriedForward,
    ForecastAfterDropping,
    ForecastAnchored,
    ForecastOfEquation,
    ForecastOfMedian,
    ForecastUndetermined,
    IntervalsOffCentre,
    IntervalsWithoutSeries,
    ObservedPeriodsSkipped,
    PastTheWhole,
    ScenariosFollowRows,
    SeriesIntervals,
    YearlyRatesSpread,
)
from ridgelab.report.numbers import brief
from ridgelab.report.phrases import Names, joined, listed
from ridgelab.report.wording import wording


@wording
def observed_periods_skipped(found: ObservedPeriodsSkipped, names: Names) -> str:
    return _(
        "The data run to {last}, so what the scenarios say of periods up to then is not used.",
        last=found.last,
    )


@wording
def scenarios_follow_rows(found: ScenariosFollowRows, names: Names) -> str:
    return _(
        "The data have no time column, so {first} is taken to be the period after their last row.",
        first=found.first,
    )


@wording
def past_the_whole(found: PastTheWhole, names: Names) -> str:
    return _(
        "Scenario '{scenario}' takes {variable} past {whole} in {time}. If that is a share, it is then above "
        "100%, so check the scenarios.",
        scenario=found.scenario,
        variable=names(found.variable),
        whole=brief(found.whole),
        time=found.time,
    )


@wording
def yearly_rates_spread(found: YearlyRatesSpread, names: Names) -> str:
    power = f"1/{brief(1 / found.years, 4)}" if found.years < 1 else brief(found.years)
    return _(
        "The rates are yearly: at a rate r, each period multiplies a variable by 1 + r to the power {power}, "
        "with no seasonal pattern.",
        power=power,
    )


@wording
def advanced_by_itself(found: AdvancedByItself, names: Names) -> str:
    return _(
        "These go on with the calendar, as they did in the data: {columns}.",
        columns=names.listed(found.columns),
    )


@wording
def forecast_anchored(found: ForecastAnchored, names: Names) -> str:
    return _(
        "So that the paths start where the data end, each forecast is the equation's value plus the last "
        "period's residual, which is {residual} on the scale of the equation.",
        residual=brief(found.residual, 4),
    )


@wording
def forecast_of_equation(found: ForecastOfEquation, names: Names) -> str:
    return _("The forecasts are the equation's own values, so they need not start where the data end.")


@wording
def forecast_of_median(found: ForecastOfMedian, names: Names) -> str:
    return _(
        "Transformed back to its original units, a forecast estimates the median of {response}.",
        response=names(found.response),
    )


@wording
def series_intervals(found: SeriesIntervals, names: Names) -> str:
    return _(
        "The intervals take each scenario as given. They allow for errors that persist from period to "
        "period, and so widen with the horizon."
    )


@wording
def intervals_without_series(found: IntervalsWithoutSeries, names: Names) -> str:
    return _(
        "The intervals take each scenario as given, and the errors as independent. If errors persist from "
        "period to period, they are too narrow."
    )


@wording
def intervals_off_centre(found: IntervalsOffCentre, names: Names) -> str:
    return _("They are estimated apart from the paths, with no shrinkage, and so are not centred on them.")


@wording
def allowance_for_bias(found: AllowanceForBias, names: Names) -> str:
    return _("They are also widened to allow for the bias of shrinkage.")


@wording
def errors_carried_forward(found: ErrorsCarriedForward, names: Names) -> str:
    return _(
        "Each forecast of {response} builds on the earlier ones, so its interval also carries their errors. "
        "The intervals take each scenario as given.",
        response=names(found.response),
    )


@wording
def forecast_after_dropping(found: ForecastAfterDropping, names: Names) -> str:
    if found.selected:
        reason = _(
            "A scenario without the dropped variables has no intervals, because the terms were selected on "
            "the same data."
        )
    else:
        reason = _(
            "In a scenario without the dropped variables, the intervals take the smaller model as given, "
            "and may be too narrow."
        )
    remedy = _(
        "For intervals that allow for the drop, give {columns} too.", columns=names.listed(found.columns)
    )
    return joined(reason, remedy if found.columns else None)


@wording
def forecast_undetermined(found: ForecastUndetermined, names: Names) -> str:
    return _(
        "The data cannot determine the forecasts of {scenarios}, which break an exact dependence among the "
        "terms "
        "or change a term that was constant. Those values are arbitrary, and have no intervals.",
        scenarios=listed(found.scenarios),
    )
