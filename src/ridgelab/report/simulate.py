"""The estimators on simulated responses, and ridge's exact error along k."""

from collections.abc import Sequence
from functools import partial

from ridgelab.common.i18n import _
from ridgelab.fitting.resampling.simulate import CurvePoint, Performance, Simulation, TermError
from ridgelab.report.charts import Axis, DotPlot, Dots, Layer, Line, Mark, Points, XYChart
from ridgelab.report.document import Block, Document, Figure, Table
from ridgelab.report.layout import MAX_TABLE_TERMS, Field, table
from ridgelab.report.method_names import method_name
from ridgelab.report.numbers import brief, estimate, fixed, k_value, number, percent
from ridgelab.report.page import model_page, own_bullets, page
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.reproduce import reproducing_command

# A page shows every so many points of the curve.
_TABLE_STEP, _MARKER_STEP = 6, 2


def document(result: Simulation) -> Document:
    title, options = _("Simulation"), dict(result.options)
    if not isinstance(options["coefficients"], dict | None):
        options["coefficients"] = dict(zip(result.model.names, result.truth.slopes.tolist(), strict=True))
    if not result.teaching_example:
        return model_page(title, result.model, body(result), "simulate", options)
    example = _(
        "This teaching example has ten rows, and its predictors x1 and x2 correlate at 0.986. Its observed "
        "response is one draw from y = 10 + 2·x1 + 3·x2 + e, where least squares gets the sign of x2 wrong."
    )
    return page(title, [*paragraph(example), *body(result), *reproducing_command("simulate", [], options)])


def body(result: Simulation) -> list[Block]:
    drawn = _(
        "{count} responses were drawn on the same predictors, from the true coefficients below and normal "
        "errors with a standard deviation of {sigma}. Every estimator was tuned again on each.",
        count=result.options["replications"],
        sigma=brief(result.truth.sigma, digits=4),
    )
    return [
        *paragraph(drawn),
        _truth_table(result),
        _performance_table(result),
        *own_bullets(result),
        Figure(
            "mse", _("Variance, squared bias and mean squared error of ridge"), partial(_curve_chart, result)
        ),
        Figure("estimators", _("Mean squared error by estimator"), partial(_performance_chart, result)),
        _curve_table(result),
        _term_table(result),
    ]


def _name(row: Performance) -> str:
    return method_name(row.method, row.k)


def _truth_table(result: Simulation) -> Table:
    names, observed = Names(result.model.labels), result.observed
    fields: list[Field[TermError]] = [
        Field(_("Term"), lambda row: names.cell(row.term)),
        Field(_("True coefficient"), lambda row: estimate(row.true)),
        Field(_("Least squares on the observed response"), lambda row: estimate(observed.get(row.term))),
    ]
    return table(_("True coefficients"), result.estimators[0].terms, fields)


def _performance_table(result: Simulation) -> Table:
    fields: list[Field[Performance]] = [
        Field(_("Estimator"), _name),
        Field(_("Squared bias"), lambda row: number(row.squared_bias, digits=3)),
        Field(_("Variance"), lambda row: number(row.variance, digits=3)),
        Field("MSE", lambda row: number(row.mse, digits=3)),
        Field("SE(MSE)", lambda row: number(row.mse_std_error, digits=2)),
        Field(_("MSE ratio"), lambda row: fixed(row.relative_mse, 3)),
        Field(_("Wrong signs"), lambda row: percent(row.wrong_sign_rate)),
    ]
    notes = [
        _(
            "MSE is the mean squared error, summed over the standardized coefficients, and its ratio is to "
            "that of least squares. SE(MSE) is the error that comes from the number of draws."
        ),
        _("Wrong signs is the share of the responses for which at least one sign is wrong."),
        _("What cross-validation would choose on the data is here chosen by generalized cross-validation."),
    ]
    return table(_("Errors of the estimators"), result.estimators, fields, notes)


def _curve_table(result: Simulation) -> Table:
    exact = _("Exact")
    fields: list[Field[CurvePoint]] = [
        Field("k", lambda row: k_value(row.k)),
        Field(_("Variance"), lambda row: number(row.variance), exact),
        Field(_("Squared bias"), lambda row: number(row.squared_bias), exact),
        Field("MSE", lambda row: number(row.mse), exact),
        Field(_("Simulated MSE"), lambda row: number(row.simulated_mse)),
    ]
    points = sorted({*result.curve[::_TABLE_STEP], result.best}, key=lambda point: point.k)
    return table(_("Errors of ridge at a fixed k"), points, fields)


def _term_table(result: Simulation) -> Table:
    names = Names(result.model.labels)
    by_term = zip(*(row.terms for row in result.estimators), strict=True)
    rows = [pair for errors in by_term for pair in zip(errors, result.estimators, strict=True)]
    fields: list[Field[tuple[TermError, Performance]]] = [
        Field(_("Term"), lambda row: names.cell(row[0].term)),
        Field(_("Estimator"), lambda row: _name(row[1])),
        Field(_("Mean"), lambda row: number(row[0].mean)),
        Field(_("Bias"), lambda row: number(row[0].bias, digits=3)),
        Field(_("Variance"), lambda row: number(row[0].variance, digits=3)),
        Field("MSE", lambda row: number(row[0].mse, digits=3)),
        Field(_("Wrong signs"), lambda row: percent(row[0].wrong_sign_rate)),
    ]
    return table(_("Errors by term, in the original units"), rows, fields, stubs=2, preview=MAX_TABLE_TERMS)


def _curve_chart(result: Simulation) -> XYChart:
    """Up to twice the error of least squares, past which the bias would flatten all the rest."""
    least_squares, best = result.curve[0], result.best
    points: Sequence[CurvePoint] = [point for point in result.curve if point.mse <= 2 * least_squares.mse]
    k, marked = [point.k for point in points], points[::_MARKER_STEP]
    layers: list[Layer] = [
        Line(k, [point.mse for point in points], _("Mean squared error")),
        Line(k, [point.variance for point in points], _("Variance")),
        Line(k, [point.squared_bias for point in points], _("Squared bias")),
        Points([point.k for point in marked], [point.simulated_mse for point in marked]),
        Mark("y", least_squares.mse, _("Least squares")),
    ]
    if best.k <= k[-1]:
        layers.append(Mark("x", best.k, _("Least at k = {k}", k=brief(best.k))))
    title = _("Lines are exact and points are simulated")
    return XYChart(Axis("k", "symlog"), Axis(_("Sum over the coefficients")), layers, title)


def _performance_chart(result: Simulation) -> DotPlot:
    rows = result.estimators
    series = [
        Dots(_("Mean squared error"), [row.mse for row in rows]),
        Dots(_("Variance"), [row.variance for row in rows]),
        Dots(_("Squared bias"), [row.squared_bias for row in rows]),
    ]
    return DotPlot([_name(row) for row in rows], Axis(_("Sum over the coefficients")), series, 0.0)
