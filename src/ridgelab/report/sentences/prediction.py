"""Sentences for what a prediction can and cannot say."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import _
from ridgelab.findings.prediction import (
    BackTransformed,
    FromAverageUnit,
    IncompleteRows,
    IntervalsAfterDropping,
    JudgedByAllTerms,
    LagsNotSaved,
    LaterPeriods,
    LinesSkipped,
    NewGroups,
    NoIntervals,
    NoIntervalsAfterSelection,
    NoSeriesModel,
    RegionUnknown,
    RowsFinding,
    RowsOutside,
    RowsWithoutTime,
    RowsWithoutWeight,
    TransformedResponse,
    UndefinedRows,
    UndeterminedChanges,
    UndeterminedRows,
    UnitsTakenAsKnown,
    UnknownLaggedResponse,
    UnknownLags,
    UnreadableTimes,
    WidenedIntervals,
)
from ridgelab.report.phrases import Names, joined
from ridgelab.report.sentences.model import rows_named
from ridgelab.report.wording import wording


def _rows(found: RowsFinding) -> str:
    return rows_named(found.rows, found.count)


@wording
def incomplete_rows(found: IncompleteRows, names: Names) -> str:
    return _(
        "Not predicted, for a missing value in {columns}: {rows}.",
        columns=names.listed(found.columns),
        rows=_rows(found),
    )


@wording
def undefined_rows(found: UndefinedRows, names: Names) -> str:
    return _("Not predicted, because a term is undefined or infinite there: {rows}.", rows=_rows(found))


@wording
def rows_outside(found: RowsOutside, names: Names) -> str:
    return _(
        "Outside the region of the data: {rows}. Either a predictor is beyond its range, or the combination "
        "of values is unlike any that was fitted. Such a prediction is an extrapolation, and its intervals "
        "hold only if the model still does.",
        rows=_rows(found),
    )


@wording
def undetermined_rows(found: UndeterminedRows, names: Names) -> str:
    return _(
        "The data cannot determine the prediction for {rows}, which breaks an exact dependence among the "
        "terms or changes a term that was constant. The value shown is arbitrary, and has no intervals.",
        rows=_rows(found),
    )


@wording
def rows_without_weight(found: RowsWithoutWeight, names: Names) -> str:
    return _(
        "A prediction interval needs the row's own weight, and there is no positive weight for {rows}. "
        "Add the column of weights, or name one with {option}.",
        option=Option("weights"),
        rows=_rows(found),
    )


@wording
def transformed_response(found: TransformedResponse, names: Names) -> str:
    return _(
        "The predictions and intervals are of {response}, and have not been transformed back.",
        response=found.response,
    )


@wording
def back_transformed(found: BackTransformed, names: Names) -> str:
    return _(
        "The model predicts {response}. Transformed back, that estimates the median of {original}, which "
        "is usually below its mean.",
        response=found.response,
        original=found.original,
    )


@wording
def widened_intervals(found: WidenedIntervals, names: Names) -> str:
    return _(
        "Shrunken predictions are biased. To allow for that, each interval is that of least squares, widened "
        "until it is symmetric about the shrunken prediction. It covers at least as often as its level says."
    )


@wording
def judged_by_all_terms(found: JudgedByAllTerms, names: Names) -> str:
    return _(
        "The dropped columns were given for {rows}. There the intervals, and the region of the data, are "
        "those of least squares on all the terms, so they allow for the drop.",
        rows=_rows(found),
    )


@wording
def later_periods(found: LaterPeriods, names: Names) -> str:
    return _(
        "Later in time than the data: {rows}. Their intervals come from the series model, and widen with the "
        "horizon.",
        rows=_rows(found),
    )


@wording
def new_groups(found: NewGroups, names: Names) -> str:
    return _(
        "Not in any group of the data: {rows}. Their intervals come from the series model, and also allow "
        "for the variance between groups.",
        rows=_rows(found),
    )


@wording
def from_average_unit(found: FromAverageUnit, names: Names) -> str:
    return _(
        "Later in time than the data: {rows}. The saved fit holds no unit's rows, so their intervals start "
        "from the average unit and allow for the variance between units. For intervals that start from each "
        "unit's own last row, save the fit with {option}.",
        rows=_rows(found),
        option=Option("with_rows"),
    )


@wording
def units_taken_as_known(found: UnitsTakenAsKnown, names: Names) -> str:
    return _(
        "The saved fit holds no unit's name, so the intervals for {rows} are those of units and periods that "
        "were observed. For a new unit they may be too narrow. To tell the two apart, save the fit with "
        "{option}.",
        rows=_rows(found),
        option=Option("with_rows"),
    )


def _classical(found: RowsFinding, reason: str) -> str:
    return joined(
        _(
            "For {rows}, the intervals take the errors to be independent, so they may be far too narrow for "
            "a period after the data.",
            rows=_rows(found),
        ),
        reason,
    )


@wording
def rows_without_time(found: RowsWithoutTime, names: Names) -> str:
    if not found.columns:
        reason = _(
            "The fit's time is the order of its rows, which cannot place a new row. For intervals that "
            "widen with the horizon, add a column of periods and refit with {option}.",
            option=Option("time"),
        )
    else:
        reason = _(
            "They have no time. For intervals that widen with the horizon, give {columns}.",
            columns=names.listed(found.columns),
        )
    return _classical(found, reason)


@wording
def unreadable_times(found: UnreadableTimes, names: Names) -> str:
    reason = _(
        "Their time in {columns} cannot be read. Write it as in the data.",
        columns=names.listed(found.columns),
    )
    return _classical(found, reason)


@wording
def no_series_model(found: NoSeriesModel, names: Names) -> str:
    if found.lagged_response:
        return _(
            "The formula lags its response, so the intervals for {rows} take the earlier response as known "
            "and the errors as independent. They hold for one period ahead only.",
            rows=_rows(found),
        )
    reason = _(
        "There is no series model, because too few periods are consecutive, the changes are fitted exactly, "
        "or a column holds earlier values of the response."
    )
    return _classical(found, reason)


@wording
def undetermined_changes(found: UndeterminedChanges, names: Names) -> str:
    reason = _(
        "The series model cannot determine them, because the terms change there in a way that they never "
        "did from one period to the next."
    )
    return _classical(found, reason)


@wording
def unknown_lagged_response(found: UnknownLaggedResponse, names: Names) -> str:
    return _(
        "Not predicted, because an earlier value of {response} is unknown: {rows}. Give {response} for the "
        "earlier periods in the new rows or, for one series, use forecast, which feeds each prediction into "
        "the next.",
        response=names.listed([found.response]),
        rows=_rows(found),
    )


@wording
def unknown_lags(found: UnknownLags, names: Names) -> str:
    return _(
        "Not predicted, because a lag or a difference needs an earlier period that is unknown: {rows}. "
        "Check their time, and add rows for the periods between.",
        rows=_rows(found),
    )


@wording
def lags_not_saved(found: LagsNotSaved, names: Names) -> str:
    return _(
        "Not predicted, because a lag or a difference needs an earlier period, and the saved fit holds no "
        "unit's rows: {rows}. Add that period to the new rows, or save the fit with {option}.",
        rows=_rows(found),
        option=Option("with_rows"),
    )


@wording
def intervals_after_dropping(found: IntervalsAfterDropping, names: Names) -> str:
    return _(
        "For {rows}, the intervals take the smaller model as given, and are too narrow if {terms} has an "
        "effect. "
        "Give the dropped columns too for intervals that allow for it.",
        rows=_rows(found),
        terms=names.listed(found.terms),
    )


@wording
def no_intervals_after_selection(found: NoIntervalsAfterSelection, names: Names) -> str:
    reason = _(
        "There are no intervals for {rows}, because the terms were selected on the same data, which makes "
        "intervals too narrow.",
        rows=_rows(found),
    )
    remedy = _("For intervals, give {columns} too.", columns=names.listed(found.columns))
    return joined(reason, remedy if found.columns else None)


@wording
def no_intervals(found: NoIntervals, names: Names) -> str:
    return _(
        "There are no intervals, because the fit has too few rows to estimate the variance of the errors."
    )


@wording
def region_unknown(found: RegionUnknown, names: Names) -> str:
    return _("The data behind the fit could not be read again, so rows outside their region are not flagged.")


@wording
def lines_skipped(found: LinesSkipped, names: Names) -> str:
    return _(
        "From row {row}, which is on line {line}, the rows do not line up with the lines of the file: an "
        "empty line is not a row. Mind that if you paste the predictions beside the data.",
        row=found.row,
        line=found.line,
    )
