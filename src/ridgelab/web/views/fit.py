"""The study's one fit, what it costs in prediction, and the other estimators."""

from dataclasses import replace
from functools import partial

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.estimators.ols import ols
from ridgelab.findings.choosing_k import KRejected
from ridgelab.findings.study import SignificantButLeftOut
from ridgelab.fitting.fit import Fit
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.fitting.resampling.compare import Comparison, Entry, Validation, entries, lineup
from ridgelab.fitting.tuning.choice import default_rule
from ridgelab.model.formula import INTERCEPT
from ridgelab.model.problem.family import Goodness, LogisticSummary
from ridgelab.report import compare as compare_report
from ridgelab.report import fit as fit_report
from ridgelab.report.charts import Axis, DotPlot, Dots
from ridgelab.report.document import MINUS, Cell, Equation, Figure
from ridgelab.report.estimators.ridge import k_sentence
from ridgelab.report.fit import coefficient, raw_equation
from ridgelab.report.layout import Field, largest, table
from ridgelab.report.look import looking
from ridgelab.report.method_names import method_name
from ridgelab.report.numbers import estimate, k_value, number, r_squared
from ridgelab.report.phrases import paragraph
from ridgelab.report.study.panel import with_effects
from ridgelab.report.wording import bullets, first, page_wording, worded
from ridgelab.study.rivals import prediction_error
from ridgelab.study.study import Study
from ridgelab.web.markup import markup
from ridgelab.web.views.trace import listed_columns
from ridgelab.web.work import Work


@page_wording()
def fit(work: Work) -> object:
    """All that follows k as it moves. It reads no rows, unless a rule does."""
    study, listed = work.study, set(listed_columns(work))
    fitted = study.fit
    k, (goodness_name, goodness) = fitted.ridge_k or 0.0, _goodness(fitted)
    with looking(work.look):
        equations = (block for block in raw_equation(fitted) if isinstance(block, Equation))
        equation = markup(with_effects(study.model, each) for each in equations)
    return {
        "k": k,
        "k_text": _text(k_value(k)),
        "rule": fitted.settings.chosen_by,
        "sentence": _sentence(study),
        "rejected": any(isinstance(note, KRejected) for note in fitted.notes),
        "r_squared": _text(goodness),
        "goodness_name": goodness_name,
        "error_name": _("Held-out AUC") if study.is_yes_no else _("Prediction error"),
        "largest_vif": _text(number(float(np.fmax.reduce(fitted.inflation, initial=np.nan)))),
        "rows": [
            _row(row, row.term in fitted.signs_from_shrinkage) for row in fitted.terms if row.term in listed
        ],
        "equation": equation,
        "findings": markup(bullets(fitted.notes, work.names)),
    }


def _goodness(fitted: Fit) -> tuple[str, Cell]:
    """The name of the measure that suits the fit, and its value."""
    summary: Goodness = fitted.summary
    if isinstance(summary, LogisticSummary):
        return "AUC", r_squared(summary.auc, 3)
    name = "R²" if fitted.summary.within_r_squared is None else _("Within R²")
    return name, r_squared(fitted.summary.explained)


def _sentence(study: Study) -> str:
    if study.fit.ridge_k is not None:
        return k_sentence(study.ridge)
    if study.options.method is None and study.is_yes_no:
        return _("The fit is not shrunk. Choose a k to use ridge.")
    if study.options.method is None:
        return _("There is no severe collinearity, so the fit is by least squares. Choose a k to use ridge.")
    return fit_report.particulars(study.fit).introduction


def _row(row: Coefficient, flipped: bool) -> object:
    sign = "+" if row.estimate > 0 else MINUS if row.estimate < 0 else ""
    cells = [sign, coefficient(row.estimate), estimate(row.standardized), estimate(row.vif)]
    return {"column": row.term, "cells": [_text(cell) for cell in cells], "flipped": flipped}


def _text(cell: Cell) -> str:
    return "" if cell is None else str(cell)


def path(work: Work) -> object:
    """How an estimator other than ridge was tuned: its own figures, or its own tables, or what it changes."""
    own = fit_report.particulars(work.study.fit)
    blocks = [*own.opening, *own.blocks]
    figures = [block for block in blocks if isinstance(block, Figure)]
    moved = Figure("coefficients", _("Standardized coefficients"), partial(_coefficient_chart, work))
    return {"html": markup(figures or blocks or [moved], figures=True)}


def _coefficient_chart(work: Work) -> DotPlot:
    """The fit's largest terms, beside least squares on the same terms."""
    fitted = work.study.fit
    fits = [ols(fitted.model), fitted] if fitted.biased and fitted.model.has_least_squares else [fitted]
    values = [np.array([row.standardized for row in each.terms if row.term != INTERCEPT]) for each in fits]
    drawn = largest(np.abs(values[-1]))
    series = [Dots(method_name(each.estimator), own[drawn]) for each, own in zip(fits, values, strict=True)]
    return DotPlot([work.names.drawn(fitted.design.names[at]) for at in drawn], Axis("Beta"), series, 0.0)


@page_wording()
def tables(work: Work) -> object:
    fitted = work.study.fit
    with looking(work.look):
        return {"html": markup(fit_report.body(fitted))}


def cost(work: Work) -> object:
    """The fit on the screen comes last, after those that it is judged against."""
    study = work.study
    if study.is_yes_no:  # Its section of the report has no rivals.
        auc = _text(r_squared(study.discrimination.held_out_auc, 3))
        return {"html": "", "rmse": auc, "verdict": _significant_but_left_out(work)}
    own, rivals = study.own, [row for row in study.comparison if row is not study.own]
    stages = {False: _("All terms"), True: _("Without {terms}", terms=work.names.listed(study.dropped))}

    def name(row: Entry) -> str:
        text = method_name(row.fit.estimator, None if row.fit.ridge_k is None else row.k)
        return _("Your choice: {fit}", fit=text) if row is own else text

    fields: list[Field[Entry]] = [
        Field(_("Fit"), name),
        Field(_("Terms"), lambda row: stages[row.reduced] if study.dropped else None),
        Field("k", lambda row: None if row.fit.ridge_k is None else k_value(row.fit.ridge_k)),
        Field(_goodness(own.fit)[0], lambda row: _goodness(row.fit)[1]),
        Field(_("Largest VIF"), lambda row: number(row.largest_vif)),
        Field(_("Prediction error"), lambda row: number(row.rmse)),
    ]
    notes = [
        _("The prediction error is the root mean squared error on held-out rows. Lower is better."),
        compare_report.validation_sentence(study.validation),
        _(
            "A rule chooses its k afresh in each fold, and a k that you set stays fixed. So the same k can "
            "show two errors, and yours is optimistic if you chose it by looking at these data."
        ),
    ]
    compared = table(_("Fit, stability and prediction"), [*rivals, own], fields, notes)
    return {"html": markup([compared]), "rmse": str(number(own.rmse) or ""), **_of_the_drop(work)}


def _significant_but_left_out(work: Work) -> str:
    """A yes or a no has no test of the smaller fit, so its report goes by each variable's own."""
    lost = first(work.study.conclusions, SignificantButLeftOut) if work.study.dropped else None
    if lost is None:
        return ""
    return _(
        "The final equation leaves out {terms}, despite a significant effect in the full model.",
        terms=work.names.listed(lost.variables),
    )


def _of_the_drop(work: Work) -> dict[str, object]:
    """What the report says of the smaller fit: its verdict and its error, and then the evidence."""
    study, smaller = work.study, work.study.smaller_model
    if smaller is None:
        return {"verdict": "", "drop": ""}
    rejection = _(
        "The final equation leaves out {terms}, and the data reject that smaller fit.",
        terms=work.names.listed(study.dropped),
    )
    # Without the error of `predict`, which is not the one that the page shows.
    errors = prediction_error(study.entries, replace(study.validation, anchored=False))
    said = worded([smaller, *errors], work.names)
    return {"verdict": rejection if smaller.rejected else "", "drop": markup(paragraph(*said))}


def estimators(work: Work) -> object:
    study = work.study
    gone = [*study.left_out, *(drop.term for drop in study.drops)]
    without = _("Every estimator is fitted without {terms}.", terms=work.names.listed(gone)) if gone else None
    return {"html": markup([*paragraph(without), *compare_report.body(_with_other_estimators(study))])}


def _with_other_estimators(study: Study) -> Comparison:
    """The study's own fits, and each other estimator after the same drops and in the same folds."""
    model, options = study.model, study.options
    if study.is_yes_no:
        own = entries(model, [study.estimator], options.seed, options.anchor)
    else:
        has_drops = bool(study.left_out or study.drops)
        own = tuple(row for row in study.comparison if row is study.own or row.reduced == has_drops)
    left, shown = options.candidates(model), {row.fit.estimator for row in own}
    usual = lineup(left, None, default_rule(left, reading=False), select=False, seed=options.seed)
    others = [each for each in usual if each.name not in shown and each.label != "trace"]
    possible = [each for each in others if left.has_least_squares or not each.needs_least_squares]
    found = entries(
        model, [options.after_drops(each, model) for each in possible], options.seed, options.anchor
    )
    rows = sorted(
        (replace(row, method=row.fit.estimator) for row in (*own, *found)), key=lambda row: row.fit.biased
    )
    left_out = tuple(each for each in others if each not in possible)
    return Comparison(model, tuple(rows), Validation.of(model, options.seed, options.anchor), left_out, {})
