"""The report of a ridge trace, and its figures. Where one takes a `chosen` k, that is marked."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.estimators.trace import RiskCurves, Trace
from ridgelab.findings.reading_trace import Curve
from ridgelab.inference.inflation import SEVERE_VIF
from ridgelab.numerics.dd import Array
from ridgelab.report.charts import Axis, Layer, Line, Mark, XYChart
from ridgelab.report.document import Block, Cell, Document, Figure, Table
from ridgelab.report.estimators.penalized import HELD_OUT_DEVIANCE, LOG_ODDS
from ridgelab.report.layout import MAX_ACROSS, Field, largest, of_largest, table
from ridgelab.report.numbers import brief, estimate, fixed, k_value, number, r_squared
from ridgelab.report.page import model_page, own_findings
from ridgelab.report.phrases import Names, paragraph, r_squared_title
from ridgelab.report.reproduce import Options
from ridgelab.report.wording import bullets

_PREVIEW = 201


def document(trace: Trace) -> Document:
    return model_page(_("Ridge trace"), trace.model, body(trace), "trace", _grid_options(trace))


def body(trace: Trace) -> list[Block]:
    caption = _(
        "{share} and the standardized coefficients along k", share=r_squared_title(trace.model.absorbed)
    )
    if trace.deviance is not None:
        caption = _("The deviance and the standardized coefficients along k")
    return [
        coefficient_table(trace, caption),
        *paragraph(None if trace.deviance is None else _(LOG_ODDS)),
        coefficient_figure(trace, "trace", _("Ridge trace")),
        *readings(trace),
        _inflation_table(trace),
        *fit_figures(trace),
    ]


def readings(trace: Trace) -> list[Block]:
    """What each curve does, after the range of k over which it is read."""
    found = own_findings(trace)
    settled = next((finding.k for finding in found if isinstance(finding, Curve)), 0)
    lead = _("The standardized coefficients have settled by k = {k}. From 0 to there:", k=brief(settled, 2))
    return [*paragraph(lead if settled else None), *bullets(found, Names(trace.model.labels))]


def coefficient_table(trace: Trace, caption: str, *, with_vif: bool = False) -> Table:
    """With the decimals that SPSS's RIDGEREG macro prints, and the largest VIF if asked."""
    fields: list[Field[int]] = [
        Field(r_squared_title(trace.model.absorbed), lambda row: r_squared(trace.r_squared[row], 5)),
        Field(_("Deviance"), lambda row: None if trace.deviance is None else fixed(trace.deviance[row], 3)),
        *_by_term(trace, trace.standardized, lambda value: fixed(value, 6), "Beta"),
        Field(_("Largest VIF"), lambda row: number(np.nanmax(trace.vif[row])) if with_vif else None),
    ]
    return _along_k(trace, caption, fields)


def _inflation_table(trace: Trace) -> Table:
    fields: list[Field[int]] = [
        Field(_("Effective df"), lambda row: fixed(trace.effective_df[row], 3)),
        Field("GCV", lambda row: estimate(trace.gcv[row], 1)),
        *_by_term(trace, trace.vif, lambda value: fixed(value, 3), "VIF"),
    ]
    if trace.deviance is not None:
        return _along_k(trace, _("Effective degrees of freedom and VIF along k"), fields)
    return _along_k(trace, _("Effective degrees of freedom, GCV and VIF along k"), fields)


def _by_term(trace: Trace, values: Array, cell: Callable[[float], Cell], group: str) -> Iterator[Field[int]]:
    def field(term: int) -> Field[int]:
        return Field(trace.model.names[term], lambda row: cell(values[row, term]), group)

    return map(field, _shown_terms(trace))


def _along_k(trace: Trace, caption: str, fields: list[Field[int]]) -> Table:
    note = _(
        "Only the {shown} terms with the largest coefficients are shown, of {total}. The JSON output has "
        "them all.",
        shown=MAX_ACROSS,
        total=len(trace.model.names),
    )
    k: Field[int] = Field("k", lambda row: brief(trace.k[row], digits=10))
    notes = [note] * (len(trace.model.names) > MAX_ACROSS)
    return table(caption, range(len(trace.k)), [k, *fields], notes, preview=_PREVIEW)


def _grid_options(trace: Trace) -> Options:
    if trace.automatic:
        return {}
    k = trace.k.tolist()
    if len(k) > 2:
        step = float(Decimal(repr(k[1])) - Decimal(repr(k[0])))
        if step > 0 and np.allclose(np.diff(k), step, rtol=1e-10, atol=0):
            return {"start": k[0], "stop": k[-1], "step": step}
    return {"k": k}


def _shown_terms(trace: Trace) -> list[int]:
    """The terms whose coefficients get largest anywhere along the trace."""
    shown = largest(np.abs(trace.standardized).max(axis=0))
    return [term for term in shown if term not in trace.model.absorbed_terms]


def coefficient_figure(
    trace: Trace, name: str, caption: str, chosen: float | None = None, names: Names | None = None
) -> Figure:
    return Figure(
        name, of_largest(caption, len(trace.model.names)), partial(_coefficients, trace, chosen, names)
    )


def fit_figures(trace: Trace, chosen: float | None = None) -> list[Figure]:
    """What the fit gains and loses along k."""
    caption = of_largest(_("VIF against k"), len(trace.model.names))
    inflation = Figure("vif", caption, partial(_inflation, trace, chosen))
    if trace.deviance is not None:
        return [
            inflation,
            Figure("error", _("Leave-one-out deviance against k"), partial(_deviance, trace, chosen)),
        ]
    figures = [
        Figure(
            "r_squared",
            _("{share} against k", share=r_squared_title(trace.model.absorbed)),
            partial(_r_squared, trace, chosen),
        ),
        inflation,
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
        for term in _shown_terms(trace)
    ]


def _coefficients(trace: Trace, chosen: float | None, names: Names | None) -> XYChart:
    layers: list[Layer] = [Mark("y", 0), *_curves(trace, trace.smooth.standardized, names)]
    return _against_k(trace, Axis(_("Standardized coefficient")), layers, chosen)


def _r_squared(trace: Trace, chosen: float | None) -> XYChart:
    return _against_k(
        trace,
        Axis(r_squared_title(trace.model.absorbed)),
        [Line(trace.smooth.k, trace.smooth.r_squared)],
        chosen,
    )


def _inflation(trace: Trace, chosen: float | None) -> XYChart:
    layers: list[Layer] = [
        *_curves(trace, trace.smooth.vif),
        Mark("y", SEVERE_VIF, f"VIF = {brief(SEVERE_VIF)}"),
    ]
    return _against_k(trace, Axis("VIF", "log"), layers, chosen)


def _errors(trace: Trace, chosen: float | None) -> XYChart:
    layers = [Line(trace.k, trace.loo_rmse, _("Leave-one-out")), Line(trace.k, trace.gcv_rmse, "√GCV")]
    return _against_k(trace, Axis(_("Root mean squared error of prediction")), layers, chosen)


def _deviance(trace: Trace, chosen: float | None) -> XYChart:
    return _against_k(trace, Axis(_(HELD_OUT_DEVIANCE)), [Line(trace.k, trace.loo_deviance)], chosen)


def _risk(risk: RiskCurves) -> XYChart:
    layers: list[Layer] = [
        Line(risk.k, risk.mse, _("Mean squared error")),
        Line(risk.k, risk.variance, _("Variance")),
        Line(risk.k, risk.squared_bias, _("Squared bias")),
        Mark("x", risk.best_k, _("Least at k = {k}", k=brief(risk.best_k))),
    ]
    return XYChart(Axis("k"), Axis(_("Sum over the coefficients")), layers)
