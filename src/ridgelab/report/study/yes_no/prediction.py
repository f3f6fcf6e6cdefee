"""How well the fit tells a yes from a no, and how well its probabilities hold."""

import math

from ridgelab.common.i18n import _
from ridgelab.findings.yes_no import Calibrated
from ridgelab.report.charts import Axis, Line, Points, XYChart
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Figure
from ridgelab.report.layout import panelled
from ridgelab.report.method_names import scheme_name
from ridgelab.report.numbers import r_squared
from ridgelab.report.phrases import paragraph
from ridgelab.report.study.notation import Notation
from ridgelab.report.wording import of_kind, worded
from ridgelab.study.study import Study


def held_out(study: Study) -> str:
    result = study.discrimination
    if math.isnan(result.held_out_auc):
        return _("The events are too few to judge the fit on held-out rows.")
    return _(
        "On held-out rows, by {scheme}, the area under the ROC curve (AUC) is {auc}.",
        scheme=scheme_name(result.scheme),
        auc=r_squared(result.held_out_auc, 3),
    )


def prediction(study: Study, notation: Notation) -> list[Block]:
    result, (figure,) = study.discrimination, panelled("roc_and_calibration", figures(study))
    auc, low, high = (r_squared(each, 3) for each in (result.auc, result.auc_low, result.auc_high))
    shown = (
        auc if low is None else _("{figure} (95% interval {low} to {high})", figure=auc, low=low, high=high)
    )
    return [
        *paragraph(
            _("{figure} shows the ROC curve and the calibration.", figure=cite(figure)),
            held_out(study),
            _("On the rows that were fitted it is {auc}.", auc=shown)
            if result.held_out_roc
            else _("On the rows that were fitted, the area under the ROC curve (AUC) is {auc}.", auc=shown),
            _("Guessing would give 0.5, and a perfect ranking 1."),
            *worded(of_kind(study.conclusions, Calibrated), notation.terms),
        ),
        figure,
    ]


def figures(study: Study) -> list[Figure]:
    result, diagonal = study.discrimination, Line([0, 1], [0, 1], guide=True)
    curves = [Line(*result.roc, _("Fitted rows"))]
    curves += [Line(*result.held_out_roc, _("Held-out rows"))] if result.held_out_roc else []
    roc = XYChart(Axis(_("1 − specificity")), Axis(_("Sensitivity")), [diagonal, *curves])
    sizes, observed, expected = result.calibration
    reach = max((observed / sizes).max(), (expected / sizes).max())
    points = Line([0, reach], [0, reach], guide=True), Points(expected / sizes, observed / sizes)
    calibration = XYChart(Axis(_("Mean fitted probability")), Axis(_("Share with the event")), points)
    return [
        Figure("roc", _("The ROC curve"), lambda: roc),
        Figure("calibration", _("Calibration, in groups by the fitted probability"), lambda: calibration),
    ]
