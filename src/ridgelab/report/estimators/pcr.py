"""Principal components regression, and what each number of components gives."""

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.error_curve import ComponentSettings
from ridgelab.estimators.pcr import Cut, PcrTables
from ridgelab.fitting.fit import Fit
from ridgelab.report.charts import Axis, Line, Mark, Points, XYChart
from ridgelab.report.document import Block, Figure, Table
from ridgelab.report.estimators import Particulars, error_heading
from ridgelab.report.layout import Field, table
from ridgelab.report.numbers import count, number, percent, r_squared
from ridgelab.report.phrases import r_squared_title

NAME = N_("PCR")

_INTRODUCTIONS = {
    None: N_("The number of principal components was set to {kept}, out of {total}."),
    "cv": N_("Cross-validation chose the number of principal components: {kept} out of {total}."),
    "gcv": N_(
        "Generalized cross-validation chose the number of principal components: {kept} out of {total}."
    ),
}


def particulars(fit: Fit[ComponentSettings, PcrTables]) -> Particulars:
    rule = fit.settings.rule
    blocks: list[Block] = [_cuts_table(fit)]
    if rule and len(fit.tables.cuts) > 1:
        caption = _("Error of prediction by the number of components")
        blocks.append(Figure("components", caption, lambda: _error_chart(fit)))
    return Particulars(
        _("Principal components regression"),
        _(_INTRODUCTIONS[rule], kept=fit.settings.components, total=fit.summary.df_model),
        {"components": rule or fit.settings.components, "seed": fit.settings.seed or None},
        _("Components: {count}", count=fit.settings.components),
        blocks,
    )


def _cuts_table(fit: Fit[ComponentSettings, PcrTables]) -> Table:
    fields: list[Field[Cut]] = [
        Field(_("Components"), lambda row: count(row.components)),
        Field(_("Share of the predictors' variance"), lambda row: percent(row.variance_share)),
        Field(r_squared_title(fit.data.described.get("absorbed")), lambda row: r_squared(row.r_squared)),
        Field(error_heading(fit.settings.rule), lambda row: number(row.rmse)),
    ]
    return table(_("The fit by the number of components"), fit.tables.cuts, fields)


def _error_chart(fit: Fit[ComponentSettings, PcrTables]) -> XYChart:
    counts, errors = [cut.components for cut in fit.tables.cuts], [cut.rmse for cut in fit.tables.cuts]
    layers = (Line(counts, errors), Points(counts, errors), Mark("x", fit.settings.components, _("Chosen")))
    return XYChart(Axis(_("Components")), Axis(error_heading(fit.settings.rule)), layers)
