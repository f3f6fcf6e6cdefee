"""The report of a fit, followed by its rows."""

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.residuals import FitWithRows
from ridgelab.report import fit, residuals
from ridgelab.report.document import Document, Heading
from ridgelab.report.page import model_page


def document(result: FitWithRows) -> Document:
    own = fit.particulars(result.fit)
    blocks = [
        *fit.body(result.fit),
        Heading(_("Predictions and residuals")),
        *residuals.body(result.residuals),
    ]
    command = result.fit.estimator.replace("-", "_")
    return model_page(own.title, result.fit.data, blocks, command, {**own.options, "rows": True})
