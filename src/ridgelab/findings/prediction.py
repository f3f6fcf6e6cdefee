"""What a prediction can and cannot say, and what a JSON file gives away of the data."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import RowNumbers, Sentences, TermName, TermNames

_CLASSICAL = N_(
    "For {rows}, the intervals take the errors to be independent, so they may be far too narrow for "
    "a period after the data."
)


class RowsFinding(Finding, abstract=True):
    count: int
    rows: RowNumbers


class IncompleteRows(RowsFinding):
    columns: TermNames
    template = N_("Not predicted, for a missing value in {columns}: {rows}.")


class UndefinedRows(RowsFinding):
    template = N_("Not predicted, because a term is undefined or infinite there: {rows}.")


class RowsOutside(RowsFinding):
    template = N_(
        "Outside the region of the data: {rows}. Either a predictor is beyond its range, or the combination "
        "of values is unlike any that was fitted. Such a prediction is an extrapolation, and its intervals "
        "hold only if the model still does."
    )


class UndeterminedRows(RowsFinding):
    template = N_(
        "The data cannot determine the prediction for {rows}, which breaks an exact dependence among the "
        "terms or changes a term that was constant. The value shown is arbitrary, and has no intervals."
    )


class RowsWithoutWeight(RowsFinding):
    option = Option("weights")
    template = N_(
        "A prediction interval needs the row's own weight, and there is no positive weight for {rows}. "
        "Add the column of weights, or name one with {option}."
    )


class JudgedByAllTerms(RowsFinding):
    template = N_(
        "The dropped columns were given for {rows}. There the intervals, and the region of the data, are "
        "those of least squares on all the terms, so they allow for the drop."
    )


class LaterPeriods(RowsFinding):
    template = N_(
        "Later in time than the data: {rows}. Their intervals come from the series model, and widen with the "
        "horizon."
    )


class NewGroups(RowsFinding):
    template = N_(
        "Not in any group of the data: {rows}. Their intervals come from the series model, and also allow "
        "for the variance between groups."
    )


class FromAverageUnit(RowsFinding):
    option = Option("with_rows")
    template = N_(
        "Later in time than the data: {rows}. The saved fit holds no unit's rows, so their intervals start "
        "from the average unit and allow for the variance between units. For intervals that start from each "
        "unit's own last row, save the fit with {option}."
    )


class UnitsTakenAsKnown(RowsFinding):
    option = Option("with_rows")
    template = N_(
        "The saved fit holds no unit's name, so the intervals for {rows} are those of units and periods that "
        "were observed. For a new unit they may be too narrow. To tell the two apart, save the fit with "
        "{option}."
    )


class RowsWithoutTime(RowsFinding):
    """The data are in time, but these rows give none, so they have the classical intervals."""

    columns: TermNames
    """Empty if the time is the order of the rows."""
    option = Option("time")

    def sentences(self) -> Sentences:
        yield _CLASSICAL
        if self.columns:
            yield N_("They have no time. For intervals that widen with the horizon, give {columns}.")
        else:
            yield N_(
                "The fit's time is the order of its rows, which cannot place a new row. For intervals that "
                "widen with the horizon, add a column of periods and refit with {option}."
            )


class UnreadableTimes(RowsFinding):
    """The time of these rows cannot be read, so they have the classical intervals."""

    columns: TermNames

    def sentences(self) -> Sentences:
        yield _CLASSICAL
        yield N_("Their time in {columns} cannot be read. Write it as in the data.")


class NoSeriesModel(RowsFinding):
    """These rows may be later than the data, but the fit has only the classical intervals."""

    lagged_response: bool

    def sentences(self) -> Sentences:
        if self.lagged_response:
            yield N_(
                "The formula lags its response, so the intervals for {rows} take the earlier response as "
                "known and the errors as independent. They hold for one period ahead only."
            )
        else:
            yield _CLASSICAL
            yield N_(
                "There is no series model, because too few periods are consecutive, the changes are fitted "
                "exactly, or a column holds earlier values of the response."
            )


class UndeterminedChanges(RowsFinding):
    """These later rows change what the differences say nothing of, so they have the classical intervals."""

    def sentences(self) -> Sentences:
        yield _CLASSICAL
        yield N_(
            "The series model cannot determine them, because the terms change there in a way that they never "
            "did from one period to the next."
        )


class UnknownLaggedResponse(RowsFinding):
    response: TermName
    template = N_(
        "Not predicted, because an earlier value of {response} is unknown: {rows}. Give {response} for the "
        "earlier periods in the new rows or, for one series, use forecast, which feeds each prediction into "
        "the next."
    )


class UnknownLags(RowsFinding):
    template = N_(
        "Not predicted, because a lag or a difference needs an earlier period that is unknown: {rows}. "
        "Check their time, and add rows for the periods between."
    )


class LagsNotSaved(RowsFinding):
    option = Option("with_rows")
    template = N_(
        "Not predicted, because a lag or a difference needs an earlier period, and the saved fit holds no "
        "unit's rows: {rows}. Add that period to the new rows, or save the fit with {option}."
    )


class IntervalsAfterDropping(RowsFinding):
    terms: TermNames
    template = N_(
        "For {rows}, the intervals take the smaller model as given, and are too narrow if {terms} has an "
        "effect. Give the dropped columns too for intervals that allow for it."
    )


class NoIntervalsAfterSelection(RowsFinding):
    columns: TermNames
    template = N_(
        "There are no intervals for {rows}, because the terms were selected on the same data, which makes "
        "intervals too narrow."
    )

    def sentences(self) -> Sentences:
        yield self.template
        if self.columns:
            yield N_("For intervals, give {columns} too.")


class TransformedResponse(ForReader):
    response: str
    template = N_("The predictions and intervals are of {response}, and have not been transformed back.")


class BackTransformed(Finding):
    response: str
    original: str
    template = N_(
        "The model predicts {response}. Transformed back, that estimates the median of {original}, which "
        "is usually below its mean."
    )


class WidenedIntervals(Finding):
    template = N_(
        "Shrunken predictions are biased. To allow for that, each interval is that of least squares, widened "
        "until it is symmetric about the shrunken prediction. It covers at least as often as its level says."
    )


class NoIntervals(ForReader):
    template = N_(
        "There are no intervals, because the fit has too few rows to estimate the variance of the errors."
    )


class RegionUnknown(ForReader):
    template = N_(
        "The data behind the fit could not be read again, so rows outside their region are not flagged."
    )


class LinesSkipped(Finding):
    row: int
    line: int | None
    template = N_(
        "From row {row}, which is on line {line}, the rows do not line up with the lines of the file: an "
        "empty line is not a row. Mind that if you paste the predictions beside the data."
    )


class SeriesEndSaved(Finding):
    template = N_(
        "The file holds the end of the series, where forecasts start. The first two rows and the last two "
        "can be worked out from it, and more with lags or in a short series."
    )


class UnitsSaved(Finding):
    template = N_(
        "The file holds each unit's name and last rows, which in a short panel may be all the data. Share it "
        "only as you would share the data."
    )


class UnitsWithheld(Finding):
    option = Option("with_rows")
    template = N_(
        "The file holds no unit's rows. To predict later periods from each unit's own last rows, save the "
        "fit with {option}."
    )


class UnitsInTerms(Finding):
    group: TermName
    template = N_(
        "The formula has {group} among its terms, so the file names each unit, and each unit's means can be "
        "worked out from it. For a unit with only one row, they are that row."
    )


class ConditionSaved(Finding):
    condition: str
    template = N_("The file quotes the condition {condition}, with any names in it.")


class ResponsesListed(Finding):
    template = N_("The file gives the actual and fitted response of individual rows.")
