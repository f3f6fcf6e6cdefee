"""The report of curve estimation."""

from ridgelab.common.errors import Option
from ridgelab.common.i18n import _
from ridgelab.fitting.nonlinear.curve import Curves
from ridgelab.fitting.nonlinear.family_fit import FAMILIES, FamilyFit
from ridgelab.model.formula.tree import Name as Variable
from ridgelab.model.formula.tree import substitute, to_text
from ridgelab.report.charts import Axis, Layer, Line, Points, XYChart
from ridgelab.report.document import Block, Document, Equation, Figure, Name, Table
from ridgelab.report.expressions import digits_needed, typeset
from ridgelab.report.layout import Field, table
from ridgelab.report.method_names import family_name
from ridgelab.report.nonlinear import (
    ParameterRow,
    parameter_fields,
    predictor_axis,
    sample_page,
    with_thinning_note,
)
from ridgelab.report.numbers import count, estimate, p_value, r_squared
from ridgelab.report.phrases import Names, listed, paragraph
from ridgelab.report.reproduce import unless_usual
from ridgelab.report.wording import bullets


def document(curves: Curves) -> Document:
    points = curves.points
    options = {
        "families": None if len(curves.asked) == len(FAMILIES) else curves.asked,
        "upper_bound": points.upper_bound,
        "refit": curves.refit,
        "level": unless_usual(points.level),
    }
    return sample_page(_("Curve estimation"), curves.sample, body(curves), "curve", options)


def body(curves: Curves) -> list[Block]:
    names = Names(curves.sample.labels)
    opening: list[Block] = [
        *paragraph(_("The predictor t is {predictor}.", predictor=names(curves.variable))),
        *bullets(curves.notes, names),
    ]
    if not curves.fits:
        return [*opening, *paragraph(_("The data rule out every family that was asked for."))]
    caption = with_thinning_note(
        _("The data and the fitted curves, by rank; families of one rank share a curve"), curves.sample
    )
    return [
        *opening,
        _ranking_table(curves),
        *_best(curves),
        *_regression_table(curves),
        _parameter_table(curves),
        Figure("curves", caption, lambda: _chart(curves, names)),
    ]


def _ranking_table(curves: Curves) -> Table:
    fields: list[Field[FamilyFit]] = [
        Field(_("Rank"), lambda fit: count(fit.rank)),
        Field(_("Family"), lambda fit: family_name(fit.family)),
        Field(_("Equation"), lambda fit: to_text(fit.equation)),
        Field("R²", lambda fit: r_squared(fit.original.r_squared)),
        Field(_("Adjusted R²"), lambda fit: r_squared(fit.original.adj_r_squared)),
        Field(_("Standard error of the estimate"), lambda fit: estimate(fit.original.sigma)),
    ]
    note = _(
        "Every figure here is on the scale of the response. The rank is by adjusted R², which allows for "
        "the number of parameters."
    )
    return table(_("The families, best first"), curves.ranking, fields, [note], stubs=3)


def _best(curves: Curves) -> list[Block]:
    best = curves.family()
    equals = [family_name(fit.family) for fit in curves.ranking[1:] if fit.rank == best.rank]
    # A column could be called b0, so the parameters take names that no column can have.
    estimates = {f"\0{name}": value for name, value in best.coefficients.items()}
    equation = substitute(best.equation, lambda n: curves.right if n == "t" else Variable(f"\0{n}"))
    return [
        *paragraph(
            _("The best fit is by this family: {family}.", family=family_name(best.family)),
            _("These fit equally well: {families}.", families=listed(equals)) if equals else None,
            _("The fitted equation is:"),
        ),
        Equation(Name(curves.sample.response, hat=True), typeset(equation, estimates, _digits(curves, best))),
    ]


def _digits(curves: Curves, fit: FamilyFit) -> int:
    return digits_needed(fit.equation, fit.coefficients, {"t": curves.scatter.x})


def _regression_table(curves: Curves) -> list[Table]:
    """SPSS's model summary, which does not describe a family that was fitted again."""
    fits = [fit for fit in curves.fits if not fit.refitted]
    share = "R²" if curves.points.intercept else _("Uncentred R²")
    fields: list[Field[FamilyFit]] = [
        Field(_("Family"), lambda fit: family_name(fit.family)),
        Field(_("Fitted to"), lambda fit: to_text(curves.points.expression(FAMILIES[fit.family].transform))),
        Field(share, lambda fit: r_squared(fit.summary.r_squared)),
        Field("F", lambda fit: estimate(fit.summary.f)),
        Field("df1", lambda fit: count(fit.summary.df_model)),
        Field("df2", lambda fit: count(fit.summary.df_residual)),
        Field("p", lambda fit: p_value(fit.summary.p_value)),
    ]
    note = _(
        "These are the figures that SPSS prints. An R² of a logarithm cannot be compared with an R² of y. "
        "{option} fits every family to y itself.",
        option=Option("refit"),
    )
    notes = [note] if any(fit.transformed for fit in fits) else []
    return [table(_("Model summary"), fits, fields, notes, stubs=2)] if fits else []


def _parameter_table(curves: Curves) -> Table:
    rows: list[ParameterRow] = []
    for fit in curves.fits:
        digits, name = _digits(curves, fit), family_name(fit.family)
        rows += [ParameterRow(term, digits, "" if at else name) for at, term in enumerate(fit.terms)]
    family: Field[ParameterRow] = Field(_("Family"), lambda row: row.family)
    fields = [family, *parameter_fields(curves.points.level)]
    notes = []
    if any(FAMILIES[fit.family].exponentiated and not fit.refitted for fit in curves.fits):
        logged = _(
            "Where a parameter was fitted as its logarithm, so were its interval and its test, which "
            "is therefore of the value 1. That is b0 in the power and exponential families, and both "
            "parameters in the compound and logistic."
        )
        notes.append(logged)
    if refitted := [family_name(fit.family) for fit in curves.fits if fit.refitted]:
        nonlinear = _(
            "Fitted by nonlinear least squares on the scale of the response, and so not as in SPSS: "
            "{families}.",
            families=listed(refitted),
        )
        notes.append(nonlinear)
    return table(_("Parameter estimates"), rows, fields, notes, stubs=2)


def _chart(curves: Curves, names: Names) -> XYChart:
    scatter = curves.scatter
    layers: list[Layer] = [
        Line(scatter.along, values, f"{fit.rank}. {family_name(fit.family)}")
        for fit, values in curves.lines()
    ]
    layers.append(Points(scatter.x, scatter.y))
    axis = predictor_axis(names.drawn(curves.variable), scatter)
    return XYChart(axis, Axis(names.drawn(curves.sample.response)), layers)
