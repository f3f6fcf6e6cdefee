"""What the fit says of rows that it has not seen."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import LANGUAGES, N_, _, current_language, language
from ridgelab.fitting.prediction.result import Prediction
from ridgelab.report import forecast as forecast_report
from ridgelab.report import prediction as prediction_report
from ridgelab.report.document import Block
from ridgelab.report.look import looking
from ridgelab.report.phrases import paragraph
from ridgelab.report.wording import bullets
from ridgelab.study.forecasting import headers
from ridgelab.study.forecasting.scenarios import template
from ridgelab.web.markup import markup
from ridgelab.web.scenarios import cells_in, grid_of, is_heading, is_whole_table, variables_in
from ridgelab.web.views.reports import download
from ridgelab.web.work import Work


def blank(work: Work) -> object:
    """What the grid starts as, the columns that it lacks, and what to say of those that need no filling.

    A dropped variable does not move the forecast, but lets its intervals allow for the drop.
    """
    typed, *rows = work.choices.scenarios or [_headings()]
    wanted, needed = template(work.model, typed), set(template(work.traced).variables)
    asked = template(work.model).variables
    is_down_the_side = len(wanted.variables) == len(asked) and any(
        len(variables_in(column, work.model)) >= min(2, len(wanted.variables))
        for column in zip_longest(*rows, fillvalue="")
    )
    naming = _position(typed, headers.SCENARIO)
    if naming is None and typed and not (is_heading(typed[0]) or variables_in(typed[:1], work.model)):
        naming = 0
    taken = {*asked, *work.variables.predictors, work.variables.weights, *work.model.structure.wanted}
    others = {column.name for column in work.source.columns} - taken
    unused = [name for name in typed if name in others and not is_heading(name)]
    return {
        "header": [*_headings(), *typed[3:]] if typed[:3] in map(_headings, LANGUAGES) else typed,
        "lacking": () if is_down_the_side else wanted.variables,
        "naming": None if is_down_the_side else naming,
        "starting": _position(typed, headers.FROM, headers.TIME),
        "notes": [
            *((name, _("Optional")) for name in asked if name not in needed),
            *((name, _("Not used")) for name in unused),
        ],
        "first": [_("Scenario {count}", count=1), *(wanted.span or ("1", "1"))],
    }


def _headings(lang: str | None = None) -> tuple[str, ...]:
    with language(lang or current_language()):
        return _("Scenario"), _("from"), _("to")


def _position(names: Sequence[str], *kinds: re.Pattern[str]) -> int | None:
    return next((names.index(name) for kind in kinds for name in headers.named(kind, names)), None)


def pasted(work: Work) -> object:
    """The cells of the text that stands in place of the scenarios, or None if it is a whole table."""
    text = "".join(cell for row in work.choices.scenarios for cell in row)
    return None if is_whole_table(text, work.model) else cells_in(text)


def grid(work: Work) -> object:
    """Of an uploaded table of scenarios, which stands in place of the data."""
    return grid_of(work.data.source({"totals": "keep", **work.reading}))


def forecast(work: Work) -> object:
    """The figure comes first, under the grid that it follows."""
    try:
        result = work.with_forecast.forecast
    except DataError as error:
        if error.code != "missing_columns":
            raise
        unfilled = N_("Fill in the scenarios for {columns}.")
        raise DataError(error.code, unfilled, columns=error.details["missing"]) from None
    if result is None:
        return {"html": "", "paths": ""}
    with looking(work.look):
        blocks: list[Block] = [
            forecast_report.figure(result),
            *paragraph(*forecast_report.peak_sentences(result)),
            forecast_report.peaks_table(result),
            forecast_report.paths_table(result),
            *paragraph(*forecast_report.extrapolation_sentences(result)),
            *bullets(result.findings, work.names),
        ]
        read = [forecast_report.assumptions_table(result)]
        return {"html": markup(blocks, figures=True), "paths": markup(read)}


def predictions(work: Work) -> object:
    return {"html": markup(prediction_report.document(_predicted(work)).blocks)}


def predictions_file(work: Work) -> object:
    return download(work, "predictions.xlsx", _predicted(work))


def _predicted(work: Work) -> Prediction:
    """Each row of the file gets its line, and the codes for missing are those of the data."""
    if (new_rows := work.new_rows) is None:
        raise DataError("data_closed", N_("These data are no longer open. Open the file again."))
    own = {"totals": "keep", "empty_rows": "keep", **work.choices.new_options}
    own["missing"] = ",".join(options.get("missing", "") for options in (own, work.choices.options))
    study, source = work.study, new_rows.source(work.reading_of(new_rows, own))
    return work.data.results.get((study, source), lambda: study.predict(source))
