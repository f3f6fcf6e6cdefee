"""What the fit says of rows that it has not seen."""

from ridgelab.errors import DataError
from ridgelab.i18n import N_
from ridgelab.prediction.result import Prediction
from ridgelab.report import prediction as prediction_report
from ridgelab.web.markup import markup
from ridgelab.web.views.export import download
from ridgelab.web.work import Work


def predictions(work: Work) -> object:
    return {"html": markup(prediction_report.document(_predicted(work)).blocks)}


def predictions_file(work: Work) -> object:
    return download(work, "predictions.xlsx", _predicted(work))


def _predicted(work: Work) -> Prediction:
    """Each row of the file gets its line, and the codes for missing are those of the data."""
    if (new_rows := work.new_rows) is None:
        raise DataError("data_closed", N_("These data are no longer open. Open the file again."))
    study, options = (
        work.study,
        {"totals": "keep", "empty_rows": "keep", "missing": work.choices.options.get("missing")},
    )
    return work.data.results.get((study, new_rows), lambda: study.predict(new_rows.source(options)))
