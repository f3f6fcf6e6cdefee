"""Least squares beside ridge."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ridgelab.fit.tables import Term
from ridgelab.formula import INTERCEPT
from ridgelab.i18n import _
from ridgelab.report.charts import Axis, DotPlot, Dots
from ridgelab.report.document import Block, Cell, Figure, Table
from ridgelab.report.fit_tables import coefficient, order_note
from ridgelab.report.layout import MAX_ACROSS, Field, largest, largest_first, table
from ridgelab.report.method_names import method_name
from ridgelab.report.numbers import estimate, k_value, number, r_squared
from ridgelab.report.phrases import Names
from ridgelab.resampling.compare import Entry
from ridgelab.study.study import Study


def comparison(study: Study) -> list[Block]:
    if len(study.comparison) < 2:
        return [_quality_table(study)]
    many = len(study.model.names) > MAX_ACROSS
    caption = (
        _("The largest standardized coefficients of each fit")
        if many
        else _("Standardized coefficients of each fit")
    )
    return [
        _quality_table(study),
        _by_term(study, _("Unstandardized coefficients of each fit"), lambda row: coefficient(row.estimate)),
        _by_term(study, _("Standardized coefficients of each fit"), lambda row: estimate(row.standardized)),
        Figure("comparison", caption, partial(_chart, study)),
    ]


def _name(row: Entry) -> str:
    return method_name(row.method, row.k)


def _stage(study: Study, row: Entry) -> str:
    if not study.dropped:
        return ""
    return _("After selection") if row.reduced else _("All terms")


def _quality_table(study: Study) -> Table:
    fields: list[Field[Entry]] = [
        Field(_("Fit"), _name),
        Field(_("Terms"), lambda row: _stage(study, row) or None),
        Field("k", lambda row: k_value(vars(row.fit.settings).get("k"))),
        Field("R²", lambda row: r_squared(row.fit.summary.r_squared)),
        Field(_("Largest VIF"), lambda row: number(row.largest_vif)),
        Field(_("Cross-validated RMSE"), lambda row: number(row.rmse)),
    ]
    notes = [_("RMSE is the root mean squared error in predicting rows that were held out. Lower is better.")]
    return table(_("Fit, stability and prediction"), study.comparison, fields, notes)


def _by_term(study: Study, caption: str, cell: Callable[[Term], Cell]) -> Table:
    def column(row: Entry) -> Field[Term]:
        own = {term.term: term for term in row.fit.terms}
        return Field(
            _name(row), lambda term: cell(own[term.term]) if term.term in own else None, _stage(study, row)
        )

    names, first = Names(study.model.labels), study.comparison[0].fit.terms
    terms = [term for term in first if term.term != INTERCEPT or cell(term) is not None]
    rows = largest_first(terms, lambda term: math.inf if term.term == INTERCEPT else term.standardized)
    stub: Field[Term] = Field(_("Term"), lambda term: names.cell(term.term))
    return table(caption, rows, [stub, *map(column, study.comparison)], [order_note(rows, terms)])


def _chart(study: Study) -> DotPlot:
    """The fits on the terms that are left."""
    rows = [row for row in study.comparison if row.reduced == bool(study.dropped)]
    shown, names = largest(_standardized(rows[0])), Names(study.model.labels)
    series = [Dots(_name(row), [_standardized(row)[index] for index in shown]) for row in rows]
    terms = [names.drawn(study.model.names[index]) for index in shown]
    return DotPlot(terms, Axis(_("Standardized coefficient")), series, reference=0)


def _standardized(row: Entry) -> Sequence[float]:
    return row.standardized.tolist()
