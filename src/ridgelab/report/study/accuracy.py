"""Actual against fitted in original units, the error to expect of a prediction, and the forecasts."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ridgelab.common.i18n import N_, _
from ridgelab.findings.study import PredictionError
from ridgelab.report import forecast
from ridgelab.report.charts import Axis, Layer, Line, Points, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Figure, Table
from ridgelab.report.layout import Field, table
from ridgelab.report.look import current_look, looking
from ridgelab.report.numbers import column_format, percent, table_digits
from ridgelab.report.phrases import bracketed, joined, listed, paragraph
from ridgelab.report.study.estimates import line, outliers
from ridgelab.report.study.notation import Notation, is_year, row_name
from ridgelab.report.study.shape import is_about_prediction
from ridgelab.report.study.tables import rounded
from ridgelab.report.wording import of_kind
from ridgelab.study.accuracy import FittedRow
from ridgelab.study.effect_rows import rows_trend
from ridgelab.study.study import Study

MAX_LISTED_ROWS = 40
"""With more rows than this, the table of actual and fitted values is left to the appendix."""

_PREDICTING = {
    "rolling": N_(
        "When later periods are predicted from earlier ones alone, the root mean squared error (RMSE) of "
        "{response} is {rmse}."
    ),
    "groups": N_(
        "When whole groups are left out and predicted, the root mean squared error (RMSE) of {response} is "
        "{rmse}."
    ),
}
_NEXT_PERIOD = N_(
    "When each period is predicted from the earlier ones, the root mean squared error (RMSE) of {response} "
    "is {rmse}."
)
_ANCHORED = N_(
    "When later periods are forecast from earlier ones alone, starting from the last observed value, the "
    "root mean squared error (RMSE) of {response} is {rmse}. The equation's own values, with no such "
    "correction, have an RMSE of {fitted_rmse}."
)
_HELD_OUT = N_(
    "When observations are left out and predicted, the root mean squared error (RMSE) of {response} is "
    "{rmse}."
)
_RIVAL = N_("The RMSE of least squares on all the terms is {rmse}.")
_ANCHORED_RIVAL = N_("With the correction, least squares on all the terms has an RMSE of {rmse}.")


def title(study: Study) -> str:
    return _("Error of prediction") if study.model.absorbed else _("Fit and prediction")


def accuracy(study: Study, notation: Notation) -> list[Block]:
    result = study.accuracy
    if not (study.fit.summary.rss and is_about_prediction(study)):
        return []
    if study.model.absorbed:  # The fitted values would show little but the effects.
        return [*paragraph(*_prediction(study, notation), _carried(study))]
    tables = [rows_table(study, notation)] if is_listed(study) else []
    drawn = line(study, study.fit, notation) and not _in_time(study)
    figures = [] if drawn else [accuracy_figure(study, notation)]
    blocks: list[Table | Figure] = [*figures, *tables]
    places = [cite(block) for block in blocks]
    shown = (
        _("The actual and fitted values are compared in {places}.", places=listed(places)) if places else None
    )
    largest = _largest(study, result.largest) if study.model.structure.in_time else None
    return [*paragraph(shown, mean_error(study, notation), largest, *_prediction(study, notation)), *blocks]


def _carried(study: Study) -> str | None:
    has_periods = any(each.calendar for each in study.model.levels)
    if not (has_periods and study.validation.scheme == "rolling" and study.own.rmse > 0):
        return None
    return _(
        "The fixed effects were estimated from the earlier periods too, and a later period takes the effect "
        "of the last of those."
    )


def is_listed(study: Study) -> bool:
    """Whether the chapter has the table of rows: they are few, and have years or names."""
    few = len(study.accuracy.rows) <= MAX_LISTED_ROWS
    return few and study.accuracy.named and is_about_prediction(study)


def _in_time(study: Study) -> bool:
    return study.model.structure.kind == "series"


def _time(study: Study) -> str:
    return _("Year") if is_year(study.accuracy.largest.label) else study.model.structure.time or _("Row")


def mean_error(study: Study, notation: Notation) -> str:
    """Relative errors are for amounts over time. On a score or a rating they mean nothing."""
    result = study.accuracy
    if math.isnan(result.mape) or not study.model.structure.in_time:
        return _(
            "The mean absolute error of the fitted values of {response} is {error}.",
            response=notation.response,
            error=rounded(result.mae),
        )
    return _(
        "The fitted values of {response} have a mean absolute relative error of {error}.",
        response=notation.response,
        error=percent(result.mape, 2),
    )


def _largest(study: Study, row: FittedRow) -> str:
    place = row_name(row.row, row.label if study.accuracy.named else None)
    if math.isnan(row.relative_error):
        return _(
            "The largest error is {error}, for {place}. There are no relative errors, because the response "
            "reaches or crosses zero.",
            error=rounded(row.error),
            place=place,
        )
    return _(
        "The largest relative error is {error}, for {place}.",
        error=percent(row.relative_error, 2),
        place=place,
    )


def prediction_error(study: Study, notation: Notation) -> str | None:
    if not study.own.rmse > 0:
        return None
    template = _PREDICTING.get(study.validation.scheme, _HELD_OUT)
    if study.validation.scheme == "rolling" and study.validation.horizon == 1:
        template = _NEXT_PERIOD
    elif study.validation.anchored:
        template = _ANCHORED
    undated = _(
        "The rows trend with their order. If they are successive periods, that is not the error of a "
        "forecast."
    )
    useless = _("That is no better than always predicting the mean.")
    return joined(
        _(
            template,
            response=notation.modelled,
            rmse=rounded(study.own.rmse),
            fitted_rmse=rounded(study.own.fitted_rmse),
        ),
        undated if rows_trend(study.effects) else None,
        useless if study.no_better_than_the_mean else None,
    )


def _prediction(study: Study, notation: Notation) -> Iterator[str | None]:
    for found in of_kind(study.conclusions, PredictionError):
        yield prediction_error(study, notation)
        if not math.isnan(found.ols_rmse):
            rival = _ANCHORED_RIVAL if study.validation.anchored else _RIVAL
            yield _(rival, rmse=rounded(found.ols_rmse))


def rows_table(study: Study, notation: Notation) -> Table:
    result, rows = study.accuracy, study.accuracy.rows
    stub = _time(study) if _in_time(study) else _("Observation")
    show = column_format((value for row in rows for value in (row.actual, row.fitted)), table_digits() + 1)
    fields: list[Field[FittedRow]] = [
        Field(stub, lambda row: row.label),
        Field(_("Actual value"), lambda row: show(row.actual)),
        Field(_("Fitted value"), lambda row: show(row.fitted)),
        Field(_("Error"), lambda row: show(row.error)),
    ]
    if study.model.structure.in_time:
        fields.append(Field(_("Relative error"), lambda row: percent(row.relative_error, 2)))
    notes = [
        _("The error is the fitted value less the actual one."),
        None if result.complete else _("There are many rows, so these are a sample."),
    ]
    return table(
        _("Actual and fitted values of {response}", response=notation.response_axis), rows, fields, notes
    )


def accuracy_figure(study: Study, notation: Notation) -> Figure:
    caption = _("Actual against fitted {response}", response=notation.response)
    if not study.accuracy.complete:
        caption = bracketed(caption, _("a sample of the rows"))
    return Figure("fitted", caption, partial(_over_time if _in_time(study) else _scatter, study, notation))


def _over_time(study: Study, notation: Notation) -> XYChart:
    rows, structure = study.accuracy.rows, study.model.structure
    periods = [row.period for row in rows]
    layers: list[Layer] = [
        Line(periods, [row.actual for row in rows], _("Actual value"), observed=True),
        Line(periods, [row.fitted for row in rows], _("Fitted value")),
    ]
    time = Axis(_time(study), whole=True, names=structure.label)
    return XYChart(time, Axis(notation.response_axis), layers)


def _scatter(study: Study, notation: Notation) -> XYChart:
    result = study.accuracy
    fitted, actual = [row.fitted for row in result.rows], [row.actual for row in result.rows]
    named = outliers(study)
    labels = [named.get(row.row, "") for row in result.rows]
    ends = [min(fitted), max(fitted)]
    layers: list[Layer] = [Line(ends, ends, guide=True), Points(fitted, actual, labels)]
    return XYChart(Axis(_("Fitted value")), Axis(_("Actual value")), layers)


def forecasts(study: Study, notation: Notation) -> list[Block]:
    """The forecasts, under the chapter's symbols."""
    if study.forecast is None:
        return []
    with looking(replace(current_look(), symbols=notation.defined)):
        return forecast.body(study.forecast, distances=False)
