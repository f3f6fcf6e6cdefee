"""Figures against k. Where a function takes a `chosen` k, it is marked."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.fitting.estimators.trace import RiskCurves, Trace
from ridgelab.inference.inflation import SEVERE_VIF
from ridgelab.numerics.dd import Array
from ridgelab.report.charts import Axis, Layer, Line, Mark, XYChart
from ridgelab.report.document import Figure
from ridgelab.report.layout import largest, of_largest
from ridgelab.report.numbers import brief, k_value
from ridgelab.report.phrases import Names


def shown_terms(trace: Trace) -> list[int]:
    """The terms whose coefficients get largest anywhere along the trace."""
    return largest(np.abs(trace.standardized).max(axis=0))


def coefficient_figure(
    trace: Trace, name: str, caption: str, chosen: float | None = None, names: Names | None = None
) -> Figure:
    trace = trace.reaching(chosen)
    return Figure(
        name, of_largest(caption, len(trace.model.names)), partial(_coefficients, trace, chosen, names)
    )


def fit_figures(trace: Trace, chosen: float | None = None) -> list[Figure]:
    """What the fit gains and loses along k."""
    trace = trace.reaching(chosen)
    figures = [
        Figure("r_squared", _("R² against k"), partial(_r_squared, trace, chosen)),
        Figure(
            "vif", of_largest(_("VIF against k"), len(trace.model.names)), partial(_inflation, trace, chosen)
        ),
        Figure("error", _("GCV and leave-one-out error against k"), partial(_errors, trace, chosen)),
    ]
    if trace.risk is None:
        return figures
    caption = _(
        "Variance, squared bias and mean squared error of the standardized coefficients, if the "
        "least-squares estimates were the truth"
    )
    return [*figures, Figure("mse", caption, partial(_risk, trace.risk))]


def _against_k(trace: Trace, axis: Axis, layers: Sequence[Layer], chosen: float | None) -> XYChart:
    if chosen is not None and trace.k.min() <= chosen <= trace.k.max():
        layers = [*layers, Mark("x", chosen, f"k = {k_value(chosen)}")]
    across = Axis(_("k (logarithmic scale, from 0)"), "symlog") if trace.automatic else Axis("k")
    return XYChart(across, axis, layers)


def _curves(trace: Trace, values: Array, names: Names | None = None) -> list[Line]:
    names = names or Names(trace.model.labels)
    return [
        Line(trace.smooth.k, values[:, term], names.drawn(trace.model.names[term]))
        for term in shown_terms(trace)
    ]


def _coefficients(trace: Trace, chosen: float | None, names: Names | None) -> XYChart:
    layers: list[Layer] = [Mark("y", 0), *_curves(trace, trace.smooth.standardized, names)]
    return _against_k(trace, Axis(_("Standardized coefficient")), layers, chosen)


def _r_squared(trace: Trace, chosen: float | None) -> XYChart:
    return _against_k(trace, Axis("R²"), [Line(trace.smooth.k, trace.smooth.r_squared)], chosen)


def _inflation(trace: Trace, chosen: float | None) -> XYChart:
    layers: list[Layer] = [
        *_curves(trace, trace.smooth.vif),
        Mark("y", SEVERE_VIF, f"VIF = {brief(SEVERE_VIF)}"),
    ]
    return _against_k(trace, Axis("VIF", "log"), layers, chosen)


def _errors(trace: Trace, chosen: float | None) -> XYChart:
    layers = [Line(trace.k, trace.loo_rmse, _("Leave-one-out")), Line(trace.k, trace.gcv_rmse, "√GCV")]
    return _against_k(trace, Axis(_("Root mean squared error of prediction")), layers, chosen)


def _risk(risk: RiskCurves) -> XYChart:
    layers: list[Layer] = [
        Line(risk.k, risk.mse, _("Mean squared error")),
        Line(risk.k, risk.variance, _("Variance")),
        Line(risk.k, risk.squared_bias, _("Squared bias")),
        Mark("x", risk.best_k, _("Least at k = {k}", k=brief(risk.best_k))),
    ]
    return XYChart(Axis("k"), Axis(_("Sum over the coefficients")), layers)
