"""The error of prediction along a run of fits, as a column and as a chart."""

from collections.abc import Sequence

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.estimators.elastic_net import PathPoint
from ridgelab.fitting.estimators.pls import Explained
from ridgelab.fitting.fit import Fit
from ridgelab.report.charts import Axis, Band, Layer, Line, Mark, Points, XYChart

RULE_NAMES = {
    "cv": N_("cross-validation"),
    "1se": N_("cross-validation with the one-standard-error rule"),
    "gcv": N_("generalized cross-validation"),
}


def error_heading(rule: str | None) -> str:
    return "√GCV" if rule == "gcv" else _("Cross-validated RMSE")


def mixed_rows_note(fit: Fit) -> str | None:
    if fit.data.structure.kind == "independent" or fit.settings.chosen_by == "gcv":
        return None
    return _(
        "The cross-validated RMSE mixes the rows as if they were independent. It is not the error of a "
        "forecast, or of a prediction for a new group."
    )


def error_chart(
    axis: Axis, at: Sequence[float], fits: Sequence[PathPoint | Explained], chosen: float, rule: str | None
) -> XYChart:
    errors = [row.rmse for row in fits]
    layers: list[Layer] = [Line(at, errors), Mark("x", chosen, _("Chosen"))]
    if axis.whole:
        layers.append(Points(at, errors))
    if rule != "gcv":
        low, high = [row.rmse_low for row in fits], [row.rmse_high for row in fits]
        layers.insert(0, Band(at, low, high, _("± one standard error")))
    return XYChart(axis, Axis(error_heading(rule)), layers)
