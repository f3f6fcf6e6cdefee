"""The study's one fit, what it costs in prediction, and the other estimators."""

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.findings.choosing_k import KRejected
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.fitting.resampling.compare import Entry, compare
from ridgelab.report import compare as compare_report
from ridgelab.report import fit as fit_report
from ridgelab.report.document import MINUS, Cell, Equation, Figure
from ridgelab.report.estimators.ridge import k_sentence
from ridgelab.report.fit import coefficient, raw_equation
from ridgelab.report.layout import Field, table
from ridgelab.report.look import looking
from ridgelab.report.method_names import method_name
from ridgelab.report.numbers import estimate, k_value, number, r_squared
from ridgelab.report.wording import bullets, page_wording
from ridgelab.study.study import Study
from ridgelab.web.markup import markup
from ridgelab.web.views.trace import listed_columns
from ridgelab.web.work import Work


@page_wording()
def fit(work: Work) -> object:
    """All that follows k as it moves. It reads no rows, unless a rule does."""
    study, listed = work.study, set(listed_columns(work))
    fitted = study.fit
    k = fitted.ridge_k or 0.0
    with looking(work.look):
        equation = markup(block for block in raw_equation(fitted) if isinstance(block, Equation))
    return {
        "k": k,
        "k_text": _text(k_value(k)),
        "rule": fitted.settings.chosen_by,
        "sentence": _sentence(study),
        "rejected": any(isinstance(note, KRejected) for note in fitted.notes),
        "r_squared": _text(r_squared(fitted.summary.r_squared)),
        "largest_vif": _text(number(float(np.fmax.reduce(fitted.inflation, initial=np.nan)))),
        "rows": [
            _row(row, row.term in fitted.signs_from_shrinkage) for row in fitted.terms if row.term in listed
        ],
        "equation": equation,
        "findings": markup(bullets(fitted.notes, work.names)),
    }


def _sentence(study: Study) -> str:
    if study.fit.ridge_k is not None:
        return k_sentence(study.ridge)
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
    """How an estimator other than ridge was tuned: its own figures, or else its own tables."""
    own = fit_report.particulars(work.study.fit)
    blocks = [*own.opening, *own.blocks]
    return {"html": markup([block for block in blocks if isinstance(block, Figure)] or blocks, figures=True)}


@page_wording()
def tables(work: Work) -> object:
    fitted = work.study.fit
    with looking(work.look):
        return {"html": markup(fit_report.body(fitted))}


def cost(work: Work) -> object:
    """The fit on the screen comes last, after those that it is judged against."""
    study = work.study
    own, rivals = study.own, [row for row in study.comparison if row is not study.own]
    stages = {False: _("All terms"), True: _("Without {terms}", terms=work.names.listed(study.dropped))}

    def name(row: Entry) -> str:
        text = method_name(row.fit.estimator, None if row.fit.ridge_k is None else row.k)
        return _("Your choice: {fit}", fit=text) if row is own else text

    fields: list[Field[Entry]] = [
        Field(_("Fit"), name),
        Field(_("Terms"), lambda row: stages[row.reduced] if study.dropped else None),
        Field("k", lambda row: None if row.fit.ridge_k is None else k_value(row.fit.ridge_k)),
        Field("R²", lambda row: r_squared(row.fit.summary.r_squared)),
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
    return {"html": markup([compared]), "rmse": str(number(own.rmse) or "")}


def estimators(work: Work) -> object:
    ridge, anchor = work.study.ridge.settings, work.study.options.anchor
    return {"html": markup(compare_report.body(compare(work.traced, ridge.rule or ridge.k, anchor=anchor)))}
