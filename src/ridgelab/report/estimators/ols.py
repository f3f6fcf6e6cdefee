"""Least squares, and the plot of a simple regression."""

import math
from functools import partial

from ridgelab.common.i18n import N_, _, current_language
from ridgelab.estimators.ols import LeastSquaresTables, RobustErrors
from ridgelab.fitting.fit import Fit, Settings
from ridgelab.numerics.rows import MAX_POINTS
from ridgelab.report.charts import Axis, Band, Layer, Line, Points, XYChart
from ridgelab.report.document import Block, Figure
from ridgelab.report.estimators import Particulars
from ridgelab.report.numbers import brief, count, in_percent, p_clause, percent
from ridgelab.report.phrases import Names, joined
from ridgelab.report.reproduce import unless_usual
from ridgelab.report.steps import blocks_tables, partial_correlations_tables

NAME = N_("Least squares")

_ERRORS = {
    "hc1": N_("The coefficients have HC1 standard errors, which allow for unequal variance as Stata's do."),
    "hc3": N_("The coefficients have HC3 standard errors, which allow for unequal variance."),
    "cr1": N_(
        "The coefficients have CR1 standard errors, clustered in {groups} groups, as reghdfe and fixest "
        "give them."
    ),
    "cluster": N_(
        "The coefficients have CR2 standard errors, clustered in {groups} groups, with Satterthwaite's "
        "degrees of freedom."
    ),
    "newey-west": N_("The coefficients have Newey–West standard errors, with lags up to {lags}."),
}


def particulars(fit: Fit[Settings, LeastSquaresTables]) -> Particulars:
    title = _("Simple linear regression") if fit.is_simple else _("Least-squares regression")
    errors = fit.tables.errors
    options = {
        "level": unless_usual(fit.level),
        "blocks": [step.entered for step in fit.tables.steps],
        "errors": errors and errors.kind,
    }
    blocks: list[Block] = [*line_figure(fit), *blocks_tables(fit), *partial_correlations_tables(fit)]
    introduction = joined(fit_sentence(fit), _robust_test(errors) if errors else None)
    note = _errors_sentence(errors, Names(fit.data.labels)) if errors else None
    return Particulars(title, introduction, options, blocks=blocks, errors=note)


def _f_test(f: float, df_model: float, df_residual: float, p_value: float) -> str:
    ratio = f"F({count(df_model)}, {count(df_residual)}) = {brief(f, 4)}"
    return ("，" if current_language() == "zh" else ", ").join([ratio, p_clause(p_value)])


def _errors_sentence(errors: RobustErrors, names: Names) -> str:
    kind = _(_ERRORS[errors.kind], groups=errors.groups, lags=errors.lags)
    return joined(kind, errors.cluster and _("The groups are by {column}.", column=names(errors.cluster)))


def _robust_test(errors: RobustErrors) -> str | None:
    if math.isnan(errors.p_value):
        return None
    test = _f_test(errors.f, errors.df_model, errors.df_residual, errors.p_value)
    return _("By the robust standard errors, the test of all the slopes gives {test}.", test=test)


def fit_sentence(fit: Fit) -> str | None:
    """How much is accounted for, and the F test."""
    summary = fit.summary
    if math.isnan(summary.p_value):
        return None
    test = _f_test(summary.f, summary.df_model, summary.df_residual, summary.p_value)
    template = (
        N_("Least squares accounts for {share} of the variance of {response} ({test}).")
        if summary.centred
        else N_("Least squares accounts for {share} of the sum of squares of {response} about zero ({test}).")
    )
    if summary.within_r_squared is not None:
        template = N_(
            "Within the effects, least squares accounts for {share} of the variance of {response} ({test})."
        )
    response = Names(fit.data.labels)(fit.design.response)
    return _(template, share=percent(summary.explained), response=response, test=test)


def line_figure(fit: Fit) -> list[Figure]:
    if not (fit.is_simple and fit.live):
        return []
    if fit.data.rows_used > MAX_POINTS:
        caption = _("The fitted line, with a random sample of the rows")
    else:
        caption = _("The data and the fitted line")
    return [Figure("regression", caption, partial(_line_chart, fit))]


def _line_chart(fit: Fit) -> XYChart:
    line, names, level = fit.line, Names(fit.data.labels), in_percent(fit.level)
    margins = [
        (line.mean_margin, _("{level}% confidence band", level=level)),
        (line.prediction_margin, _("{level}% prediction band", level=level)),
    ]
    layers: list[Layer] = [
        Band(line.x, line.fitted - margin, line.fitted + margin, label)
        for margin, label in margins
        if margin is not None
    ]
    layers += [Line(line.x, line.fitted), Points(line.points[:, 0], line.points[:, 1])]
    return XYChart(Axis(names.drawn(fit.design.names[0])), Axis(names.drawn(fit.design.response)), layers)
