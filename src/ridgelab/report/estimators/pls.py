"""Partial least squares: what each number of components explains, the loadings, and the VIP."""

from functools import partial

from ridgelab.common.i18n import N_, _
from ridgelab.estimators.error_curve import ComponentSettings
from ridgelab.estimators.pls import Explained, Loading, PlsTables
from ridgelab.fitting.fit import Fit
from ridgelab.report.charts import Axis, DotPlot, Dots
from ridgelab.report.document import Block, Cell, Figure, Table
from ridgelab.report.estimators import RULE_NAMES, Particulars, error_chart, error_heading, mixed_rows_note
from ridgelab.report.layout import (
    MAX_ACROSS,
    Field,
    by_size,
    largest_first,
    of_largest,
    order_note,
    table,
    unabsorbed,
)
from ridgelab.report.numbers import count, fixed, number, percent, r_squared
from ridgelab.report.phrases import Names, joined, r_squared_title

NAME = N_("PLS")

PlsFit = Fit[ComponentSettings, PlsTables]

# How many components the table of loadings has room for, and how many past the chosen ones a page shows.
_MAX_COLUMNS, _MAX_FURTHER = 5, 10


def particulars(fit: PlsFit) -> Particulars:
    settings = fit.settings
    return Particulars(
        _("Partial least squares regression"),
        _introduction(fit),
        {"components": settings.rule or settings.components, "seed": settings.seed or None},
        _("PLS components: {count}", count=settings.components),
        [_explained_table(fit), _loadings_table(fit), *_figures(fit)] if fit.tables.explained else [],
    )


def _introduction(fit: PlsFit) -> str:
    rule, kept, total = fit.settings.rule, fit.settings.components, fit.summary.df_model
    if rule is None:
        origin = _("The number of components was set to {kept}, out of {total}.", kept=kept, total=total)
    else:
        chosen = N_("The number of components, {kept} out of {total}, was chosen by {rule}.")
        origin = _(chosen, kept=kept, total=total, rule=_(RULE_NAMES[rule]))
    return joined(
        origin,
        None if fit.shrunken else _("Nothing is shrunk, so this is the least-squares fit."),
        _(
            "VIP is a term's importance in the components, and is above 1 where that is more than average. "
            "It is not a test, and highly correlated terms get much the same VIP whatever their effects."
        ),
    )


def _explained_table(fit: PlsFit) -> Table:
    fields: list[Field[Explained]] = [
        Field(_("PLS components"), lambda row: count(row.components)),
        Field(_("Share of the predictors' variance"), lambda row: percent(row.variance_share)),
        Field(r_squared_title(fit.data.described.get("absorbed")), lambda row: r_squared(row.r_squared)),
        Field("Q²", lambda row: r_squared(row.q_squared)),
        Field(error_heading(fit.settings.rule), lambda row: number(row.rmse)),
    ]
    note = None if fit.settings.rule == "gcv" else _("Q² is 1 − PRESS/SST, the R² of cross-validation.")
    caption, shown = _("The fit by the number of PLS components"), fit.settings.components + _MAX_FURTHER
    return table(caption, fit.tables.explained, fields, [note, mixed_rows_note(fit)], preview=shown)


def _loadings_table(fit: PlsFit) -> Table:
    names, given = Names(fit.data.labels), unabsorbed(fit.tables.loadings, fit.design, fit.data.findings)
    total, vip = len(given[0].loadings), dict(zip(fit.design.names, fit.tables.vip, strict=True))

    def cell(part: str, component: int, row: Loading) -> Cell:
        return fixed(getattr(row, part)[component], 4)

    fields: list[Field[Loading]] = [Field(_("Term"), lambda row: names.cell(row.term))]
    for part, group in (("loadings", _("Loading on component")), ("weights", _("Weight in component"))):
        fields += [
            Field(str(at + 1), partial(cell, part, at), group) for at in range(min(total, _MAX_COLUMNS))
        ]
    rows = largest_first(given, lambda row: vip[row.term])
    further = _("The JSON output has all {count} components.", count=total) if total > _MAX_COLUMNS else None
    return table(
        _("Loadings and weights of the standardized terms"), rows, fields, [further, order_note(rows, given)]
    )


def _figures(fit: PlsFit) -> list[Block]:
    settings, vip, names = fit.settings, fit.tables.vip, Names(fit.data.labels)
    order = [index for index in by_size(vip) if fit.in_fit[index]]
    caption, shown = of_largest(_("Variable importance in projection (VIP)"), len(order)), order[:MAX_ACROSS]
    terms = [names.drawn(fit.design.names[index]) for index in shown]
    chart = DotPlot(terms, Axis("VIP"), [Dots("VIP", [vip[index] for index in shown])], 1.0)
    importance = Figure("vip", caption, lambda: chart)
    rows = fit.tables.explained[: settings.components + _MAX_FURTHER]
    if len(rows) < 2:
        return [importance]
    axis, counts = Axis(_("PLS components"), whole=True), [row.components for row in rows]
    errors = partial(error_chart, axis, counts, rows, min(settings.components, counts[-1]), settings.rule)
    caption = _("Error of prediction by the number of PLS components")
    return [Figure("components", caption, errors), importance]
