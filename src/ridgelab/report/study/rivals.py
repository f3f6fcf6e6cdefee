"""Robustness: the study's fit among a few rivals, in one table."""

import math
from collections.abc import Mapping
from functools import partial

from ridgelab.common.i18n import N_, _
from ridgelab.fitting.resampling.compare import Entry
from ridgelab.report.charts import Axis, DotPlot, Dots
from ridgelab.report.citations import cite
from ridgelab.report.compare import anchoring_sentence
from ridgelab.report.document import Block, Cell, Column, Figure, Table
from ridgelab.report.layout import MAX_ACROSS, largest
from ridgelab.report.method_names import method_name
from ridgelab.report.model_columns import ModelColumn, models_table
from ridgelab.report.numbers import column_format, k_value, percent, table_figure
from ridgelab.report.phrases import bracketed, paragraph, r_squared_title
from ridgelab.report.study import panel
from ridgelab.report.study.notation import MAX_IN_EQUATION, Notation
from ridgelab.report.study.shape import is_plain_least_squares
from ridgelab.report.study.tables import bounded, goodness, is_unbounded, on_unit_scale, rounded
from ridgelab.study.rivals import CLEARLY_BETTER, distinct_fits
from ridgelab.study.study import Study

_OWN = "†"
_HELD_OUT = N_("RMSE is the root mean squared error in predicting rows that were held out. Lower is better.")
_ERRORS = {
    "rolling": N_("RMSE is the root mean squared error in predicting later periods from earlier ones."),
    "groups": N_("RMSE is the root mean squared error in predicting groups that were held out."),
}


def rivals(study: Study, notation: Notation) -> list[Block]:
    if len(_shown(study)) < 2 or study.unit_effects.pooled:
        return []
    shown = _rivals_table(study, notation)
    lead = _("As a check of robustness, {table} sets the fit beside other estimates.", table=cite(shown))
    return [*paragraph(lead, *_compared(study, notation)), shown]


def of_panel(study: Study, notation: Notation) -> list[Block]:
    """The same table, with columns for random effects and for none."""
    if not study.unit_effects.pooled:
        return []
    shown = _rivals_table(study, notation)
    lead = _("{table} sets the fit beside other estimates.", table=cite(shown))
    turned = study.unit_effects.signs_turned
    pooled = _(
        "Pooled least squares, which also compares one unit with another, gives the opposite sign for "
        "{terms}.",
        terms=notation.terms.listed(turned),
    )
    others = _compared(study, notation) if _shown(study)[1:] else ()
    return [
        *paragraph(*panel.fixed_or_random(study)),
        *paragraph(lead, pooled if turned else None, *others),
        shown,
    ]


def _compared(study: Study, notation: Notation) -> list[str]:
    signs = _("No term changes its sign from one fit to another.")
    if study.unsteady_signs:
        signs = _(
            "The sign depends on the method for {terms}.", terms=notation.terms.listed(study.unsteady_signs)
        )
    prediction = _(
        "None of the others has an error of prediction more than {margin} smaller.",
        margin=percent(1 - CLEARLY_BETTER, 0),
    )
    if best := study.best_rival:
        prediction = _(
            "The smallest error of prediction is that of column ({number}): an RMSE of {rmse}, against {own} "
            "for this fit.",
            number=_shown(study).index(best) + 1,
            rmse=rounded(best.rmse),
            own=rounded(study.own.rmse),
        )
    if study.unit_effects.pooled and not study.unsteady_signs:
        signs = _("No term changes its sign among the fits with fixed effects.")
    return [signs, prediction] if study.own.rmse > 0 else [signs]


def _shown(study: Study) -> list[Entry]:
    """Least squares needs no rivals of its own kind unless the terms are collinear."""
    if is_plain_least_squares(study) and not (study.collinearity and study.collinearity.collinear):
        return [study.own]
    return distinct_fits(study.comparison, kept=(study.own, study.best_rival))


def _name(row: Entry) -> str:
    name, rule = method_name(row.fit.estimator), row.fit.settings.chosen_by
    short = {"gcv": "GCV", "trace": _("trace")}.get(rule or "")
    return bracketed(name, short) if short else name


def _rivals_table(study: Study, notation: Notation) -> Table:
    """With a panel's further columns it has raw coefficients, since standardizing depends on the effects."""
    fits, names, units = _shown(study), study.model.names, study.unit_effects
    factors = {at: term for at, term in study.model.absorbed_terms.items() if term != names[at]}
    ranked = largest(study.own.standardized, MAX_IN_EQUATION + len(factors))
    terms = [at for at in ranked if at not in factors]
    controls = _(
        "The models without the units' fixed effects also control for {terms}.",
        terms=notation.terms.listed([*dict.fromkeys(factors.values())]),
    )
    error = column_format(row.rmse for row in fits)

    def raw(estimates: Mapping[str, float]) -> dict[int, Cell]:
        return {at: table_figure(estimates.get(names[at], math.nan)) for at in terms}

    def column(number: int, row: Entry) -> ModelColumn[int]:
        stage = _("Fewer terms") if row.reduced else _("All terms")
        name = _("Fixed effects") if units.pooled and not fits[1:] else _name(row)
        group = stage if study.dropped else _("Fixed effects") if units.pooled and fits[1:] else ""
        header = Column(f"({number}) {name}{_OWN * (row is study.own)}", group)
        k = row.fit.ridge_k
        foot = {
            "k": k_value(math.inf if k is not None and is_unbounded(row.fit) else k),
            r_squared_title(study.model.absorbed): goodness(row.fit.summary.explained),
            _("Largest VIF"): bounded(row.largest_vif, 1),
            _("RMSE of prediction"): error(row.rmse),
        }
        standardized = {at: on_unit_scale(row.standardized[at]) for at in terms}
        cells = raw(row.fit.coefficients) if units.pooled else standardized
        return ModelColumn(header, cells, foot if fits[1:] else {})

    columns = [column(number, row) for number, row in enumerate(fits, 1)]
    random = units.random and {row.term: row.estimate for row in units.random.terms}
    for name, estimates in ((_("Random effects"), random), (_("Pooled"), units.pooled)):
        if estimates:
            columns.append(ModelColumn(Column(f"({len(columns) + 1}) {name}"), raw(estimates)))
    notes = [
        _("{mark} The fit of this study. The entries are coefficients.", mark=_OWN)
        if units.pooled
        else _("{mark} The fit of this study. The entries are standardized coefficients.", mark=_OWN),
        panel.about_random(study, notation),
        controls if factors and units.pooled else None,
        _(_ERRORS.get(study.validation.scheme, _HELD_OUT)) if fits[1:] else None,
        anchoring_sentence(study.validation),
        _("Only the terms with the largest coefficients are shown.") if len(names) > len(ranked) else None,
    ]
    stubs = {at: notation.term_cell(names[at]) for at in terms}
    return models_table(_("The fit beside other estimates"), stubs, columns, notes)


def rivals_figure(study: Study, notation: Notation) -> Figure:
    if len(study.model.names) > MAX_ACROSS:
        caption = _("The largest standardized coefficients of each fit")
    else:
        caption = _("Standardized coefficients of each fit")
    return Figure("comparison", caption, partial(_chart, study, notation))


def _chart(study: Study, notation: Notation) -> DotPlot:
    """The fits on the terms that are left."""
    rows = [row for row in study.comparison if row.reduced == study.own.reduced]
    shown = largest(study.own.standardized)
    series = [Dots(_name(row), row.standardized[shown]) for row in rows]
    terms = [notation.terms(study.model.names[index]) for index in shown]
    return DotPlot(terms, Axis(_("Standardized coefficient")), series, reference=0)
