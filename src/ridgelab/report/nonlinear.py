"""The report of a nonlinear fit, and what that of curve estimation shares with it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ridgelab.common.i18n import _
from ridgelab.fitting.diagnostics.collinearity import Dimension
from ridgelab.fitting.nonlinear.fit import NonlinearFit
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.fitting.nonlinear.tables import CurveGoodness, Parameter, Scatter
from ridgelab.numerics.rows import MAX_POINTS
from ridgelab.report.charts import Axis, Band, Layer, Line, Mark, Panels, Points, XYChart
from ridgelab.report.document import Block, Cell, Document, Equation, Figure, Name, Paragraph, Table
from ridgelab.report.expressions import digits_needed, typeset
from ridgelab.report.layout import MAX_ACROSS, Field, table
from ridgelab.report.numbers import (
    DOUBLE_DIGITS,
    brief,
    count,
    estimate,
    fixed,
    in_percent,
    number,
    p_value,
    r_squared,
)
from ridgelab.report.page import page, rows_sentence, source_sentence, weighting_sentence
from ridgelab.report.phrases import Names, confidence_title, listed, paragraph
from ridgelab.report.reproduce import Options, reproducing_on_data, unless_usual, weighting_options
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
    fields: list[Field[CurveGoodness]] = [
        Field("n", lambda row: count(row.n)),
        Field(_("Residual sum of squares"), lambda row: number(row.rss, digits=6)),
        Field(_("df"), lambda row: count(row.df_residual)),
        Field(_("Standard error of the estimate"), lambda row: estimate(row.sigma)),
        Field("R²", lambda row: r_squared(row.r_squared)),
    ]
    note = _("R² is 1 − the residual sum of squares over the sum of squares about the mean.")
    return table(_("Model summary"), [fit.summary], fields, [note], stubs=0)


def _parameter_table(fit: NonlinearFit, digits: int) -> Table:
    note = _(
        "Standard errors, tests and intervals are approximate: they take the model as linear near the "
        "estimates."
    )
    caption = _("Parameter estimates") if fit.converged else _("Parameter values at the last step")
    rows = [ParameterRow(term, digits) for term in fit.terms]
    return table(caption, rows, parameter_fields(fit.level), [note] if fit.estimated else [])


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
    sample = fit.sample
    if fit.has_one_predictor:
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
    fitted, low, high = fit.drawn_band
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


class ParameterRow(NamedTuple):
    parameter: Parameter
    digits: int = 0
    """What its estimate needs for the printed equation to give the fitted values."""
    family: str = ""


def sample_page(
    title: str, sample: Sample, body: Iterable[Block], function: str, options: Options
) -> Document:
    """What was read, then `body`, then how to repeat `ridgelab.<function>(data, formula, **options)`."""
    options = {**weighting_options(sample.weighting, sample.source), **options}
    closing = reproducing_on_data(sample.source.origin, function, sample.formula, options)
    return page(title, [*sample_read(sample), *body, *closing])


def sample_read(sample: Sample) -> list[Block]:
    """The source, the rows used, and every finding about them."""
    names, weighting = Names(sample.labels), sample.weighting
    opening = paragraph(
        source_sentence(sample.source.origin),
        _("The response is {response}.", response=names(sample.response)),
        rows_sentence(len(sample.numbers), sample.omitted.count),
        weighting_sentence(weighting.weights, weighting.frequencies, sample.n),
    )
    return [*opening, *bullets(sample.findings, names)]


def parameter_fields(level: float) -> list[Field[ParameterRow]]:
    def shown(value: float, row: ParameterRow, digits: int) -> Cell:
        return number(value, digits=max(digits, _telling_digits(row.parameter)))

    interval = confidence_title(level)
    return [
        Field(_("Parameter"), lambda row: row.parameter.term),
        Field(_("Estimate"), lambda row: shown(row.parameter.estimate, row, max(row.digits, 6))),
        Field(_("Standard error"), lambda row: number(row.parameter.std_error)),
        Field("t", lambda row: estimate(row.parameter.statistic)),
        Field("p", lambda row: p_value(row.parameter.p_value)),
        Field(_("Lower"), lambda row: shown(row.parameter.conf_low, row, 4), interval),
        Field(_("Upper"), lambda row: shown(row.parameter.conf_high, row, 4), interval),
    ]


def _telling_digits(row: Parameter) -> int:
    """Enough to reach the second digit of the standard error, which a year or a peak's position needs."""
    if not (row.estimate and 0 < row.std_error < math.inf):
        return 0
    places = math.floor(math.log10(abs(row.estimate))) - math.floor(math.log10(row.std_error))
    return min(places + 2, DOUBLE_DIGITS)


def with_thinning_note(caption: str, sample: Sample) -> str:
    if len(sample.numbers) <= MAX_POINTS:
        return caption
    return _("{caption} ({count} rows drawn at random)", caption=caption, count=MAX_POINTS)


def predictor_axis(label: str, scatter: Scatter) -> Axis:
    return Axis(label, "log" if scatter.logarithmic else "linear")
