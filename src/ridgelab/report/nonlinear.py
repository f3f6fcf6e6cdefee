"""The report of a nonlinear fit."""

import math

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.collinearity import Dimension
from ridgelab.fitting.nonlinear.fit import NonlinearFit
from ridgelab.fitting.nonlinear.tables import Goodness, Parameter
from ridgelab.report.charts import Axis, Band, Layer, Line, Mark, Panels, Points, XYChart
from ridgelab.report.document import Block, Document, Equation, Figure, Name, Paragraph, Table
from ridgelab.report.expressions import digits_needed, typeset
from ridgelab.report.layout import MAX_ACROSS, Field, table
from ridgelab.report.numbers import brief, count, estimate, fixed, in_percent, number, r_squared
from ridgelab.report.phrases import Names, listed, paragraph
from ridgelab.report.reproduce import unless_usual
from ridgelab.report.sample_page import (
    parameter_fields,
    predictor_axis,
    sample_page,
    with_thinning_note,
)
from ridgelab.report.wording import bullets


def document(fit: NonlinearFit) -> Document:
    model = fit.specification
    options = {
        "start": model.start,
        "bounds": {
            name: tuple(end if math.isfinite(end) else None for end in ends)
            for name, ends in model.bounds.items()
        },
        "fixed": model.fixed,
        "seed": fit.seed or None,
        "level": unless_usual(fit.level),
    }
    return sample_page(_("Nonlinear regression"), fit.sample, body(fit), "nonlinear", options)


def body(fit: NonlinearFit) -> list[Block]:
    model, sample, names = fit.specification, fit.sample, Names(fit.sample.labels)
    digits = digits_needed(model.expression, fit.coefficients, sample.columns)
    fitted: list[Block] = [
        Paragraph(_("The fitted equation is:")),
        Equation(Name(sample.response, hat=True), typeset(model.expression, fit.coefficients, digits)),
    ]
    return [
        Paragraph(_("The model is:")),
        Equation(Name(sample.response), typeset(model.expression)),
        *_introduction(fit, names),
        *bullets([*model.findings, *fit.fit_findings], names),
        _summary_table(fit),
        _parameter_table(fit, digits),
        *(fitted if fit.converged else []),
        *([_correlation_table(fit), _dimension_table(fit)] if 1 < len(fit.estimated) <= MAX_ACROSS else []),
        *_figures(fit, names),
    ]


def _introduction(fit: NonlinearFit, names: Names) -> list[Paragraph]:
    model = fit.specification
    held = listed([f"{name} = {brief(value, 15)}" for name, value in model.fixed.items()])
    return paragraph(
        _("Columns of the data: {columns}.", columns=names.listed(model.variables)),
        _("Parameters, which are all the other names: {parameters}.", parameters=listed(model.parameters)),
        held and _("Held fixed: {values}.", values=held),
        _("Starting values were found by a search (seed {seed}).", seed=fit.seed)
        if fit.solution.searched
        else None,
        _("The fit converged.") if fit.converged else None,
    )


def _summary_table(fit: NonlinearFit) -> Table:
    fields: list[Field[Goodness]] = [
        Field("n", lambda row: count(row.n)),
        Field(_("Residual sum of squares"), lambda row: number(row.rss, digits=6)),
        Field(_("df"), lambda row: count(row.df_residual)),
        Field(_("Standard error of the estimate"), lambda row: estimate(row.sigma)),
        Field("R²", lambda row: r_squared(row.r_squared)),
    ]
    note = _("R² is 1 − the residual sum of squares over the sum of squares about the mean.")
    return table(_("Model summary"), [fit.summary], fields, [note], stubs=0)


def _parameter_table(fit: NonlinearFit, digits: int) -> Table:
    def itself(row: Parameter) -> Parameter:
        return row

    note = _(
        "Standard errors, tests and intervals are approximate: they take the model as linear near the "
        "estimates."
    )
    caption = _("Parameter estimates") if fit.converged else _("Parameter values at the last step")
    fields = parameter_fields(itself, lambda row: digits, fit.level)
    return table(caption, fit.terms, fields, [note] if fit.estimated else [])


def _correlation_table(fit: NonlinearFit) -> Table:
    def column(j: int) -> Field[int]:
        return Field(fit.estimated[j], lambda i: r_squared(1.0 if i == j else fit.correlations[i, j], 3))

    indices = range(len(fit.estimated))
    fields: list[Field[int]] = [Field(_("Parameter"), fit.estimated.__getitem__), *map(column, indices)]
    return table(_("Correlations of the estimates"), indices, fields)


def _dimension_table(fit: NonlinearFit) -> Table:
    def column(name: str) -> Field[tuple[int, Dimension]]:
        return Field(name, lambda row: fixed(row[1].proportions[name], 2), _("Variance proportions"))

    fields: list[Field[tuple[int, Dimension]]] = [
        Field(_("Dimension"), lambda row: count(row[0])),
        Field(_("Eigenvalue"), lambda row: number(row[1].eigenvalue)),
        Field(_("Condition index"), lambda row: estimate(row[1].condition_index)),
        *map(column, fit.estimated),
    ]
    note = _("The Jacobian holds the model's derivatives by the parameters, each scaled to length 1.")
    return table(_("Collinearity of the Jacobian"), list(enumerate(fit.dimensions, 1)), fields, [note])


def _figures(fit: NonlinearFit, names: Names) -> list[Figure]:
    sample, variables = fit.sample, fit.specification.variables
    if len(variables) == 1 and sample.columns[variables[0]].dtype != object:
        caption, chart = _("The data and the fitted curve"), _curve_chart
    else:
        caption, chart = _("Observed against fitted values"), _observed_chart
    return [
        Figure("curve", with_thinning_note(caption, sample), lambda: chart(fit, names)),
        Figure("residuals", with_thinning_note(_("Residuals"), sample), lambda: _residual_charts(fit)),
    ]


def _curve_chart(fit: NonlinearFit, names: Names) -> XYChart:
    sample, (variable,) = fit.sample, fit.specification.variables
    scatter, along = fit.scatter, fit.scatter.along
    fitted, low, high = fit.band({variable: along}, len(along))
    layers: list[Layer] = [Line(along, fitted), Points(scatter.x, scatter.y)]
    if fit.estimated:
        label = _("{level}% confidence band", level=in_percent(fit.level))
        layers.insert(0, Band(along, low, high, label))
    return XYChart(predictor_axis(names.drawn(variable), scatter), Axis(names.drawn(sample.response)), layers)


def _observed_chart(fit: NonlinearFit, names: Names) -> XYChart:
    points = fit.residual_points
    ends = [points.fitted.min(), points.fitted.max()]
    layers: list[Layer] = [Line(ends, ends, guide=True), Points(points.fitted, points.observed)]
    return XYChart(Axis(_("Fitted value")), Axis(names.drawn(fit.sample.response)), layers)


def _residual_charts(fit: NonlinearFit) -> Panels:
    points = fit.residual_points
    axis = Axis(_("Weighted residual") if fit.sample.weighting.weights else _("Residual"))
    ends = points.quantiles[[0, -1]]
    against_fitted: list[Layer] = [Mark("y", 0), Points(points.fitted, points.residuals)]
    against_normal: list[Layer] = [
        Line(ends, ends * fit.summary.sigma, guide=True),
        Points(points.quantiles, points.residuals),
    ]
    return Panels(
        [
            XYChart(Axis(_("Fitted value")), axis, against_fitted, _("Residuals against fitted values")),
            XYChart(Axis(_("Normal quantile")), axis, against_normal, _("Normal Q-Q plot")),
        ]
    )
