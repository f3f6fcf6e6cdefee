"""The study's one fit."""

import numpy as np

from ridgelab.common.i18n import _
from ridgelab.findings.choosing_k import KRejected
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.report import fit as fit_report
from ridgelab.report.document import MINUS, Cell, Equation, Figure
from ridgelab.report.estimators.ridge import k_sentence
from ridgelab.report.fit_tables import coefficient, raw_equation
from ridgelab.report.look import looking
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
    k = fitted.settings["k"] if fitted.method == "ridge" else 0.0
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
    if study.fit.method == "ridge":
        return k_sentence(study.fit)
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
