"""The sections of the study that show one result each."""

import math
from decimal import Decimal

import numpy as np

from ridgelab.estimators.trace import Trace, trace_at
from ridgelab.fit import Fit
from ridgelab.i18n import _
from ridgelab.report import collinearity, correlations, residual_figures, residuals, trace
from ridgelab.report import fit as fit_report
from ridgelab.report.document import Block, Figure
from ridgelab.report.estimators import ols
from ridgelab.report.fit_tables import (
    anova_table,
    coefficient_table,
    equations,
    summary_table,
)
from ridgelab.report.layout import panelled
from ridgelab.report.numbers import brief, r_squared
from ridgelab.report.page import own_findings, what_was_read
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.trace_figures import coefficient_figure, fit_figures
from ridgelab.report.wording import bullets, worded
from ridgelab.study.study import Study

_FEW_TERMS = 8
"""How many terms fit across a page in a table of the trace."""


def data(study: Study) -> list[Block]:
    return [*what_was_read(study.model), *correlations.body(study.correlations)]


def least_squares(study: Study) -> list[Block]:
    if (fit := study.ols) is None:
        return []
    about = worded([*own_findings(fit), *study.opposed_signs], Names(study.model.labels))
    return [
        *paragraph(ols.fit_sentence(fit), _spread_sentence(fit)),
        summary_table(fit, _("Model summary for least squares")),
        anova_table(fit, _("Analysis of variance for least squares")),
        *paragraph(*about),
        coefficient_table(fit, _("Least-squares coefficients")),
        *equations(fit),
        *ols.line_figure(fit),
    ]


def _spread_sentence(fit: Fit) -> str | None:
    if math.isnan(fit.summary.sigma):
        return None
    return _(
        "The adjusted R² is {adjusted}, and the standard error of the estimate is {sigma} in the units of "
        "the response.",
        adjusted=r_squared(fit.summary.adj_r_squared, 3),
        sigma=brief(fit.summary.sigma),
    )


def diagnosis(study: Study) -> list[Block]:
    if study.collinearity is None or len(study.model.names) < 2:
        return []
    return collinearity.diagnosis(study.collinearity, with_vif=False)


def whole_trace(study: Study) -> list[Block]:
    introduction = _(
        "The trace follows each standardized coefficient as k grows from 0. A coefficient that moves quickly "
        "near 0 is poorly determined by the data."
    )
    caption = _("R² and the standardized coefficients along k")
    return [*paragraph(introduction), *_read(study, study.trace, _whole_figure(study), caption)]


def _whole_figure(study: Study) -> Figure:
    chosen = None if study.selected_trace else study.ridge.settings.k
    return coefficient_figure(study.trace, "trace", _("Ridge trace"), chosen)


def selection(study: Study) -> list[Block]:
    if not study.selection:
        return []
    blocks: list[Block] = [*bullets(study.selection, Names(study.model.labels))]
    if (path := study.selected_trace) is None:
        return blocks
    figure = coefficient_figure(
        path, "selected_trace", _("Ridge trace after selection"), study.ridge.settings.k
    )
    caption = _("R² and the standardized coefficients along k, after selection")
    again = paragraph(_("The trace was then drawn again for the terms that are left."))
    return [*blocks, *again, *_read(study, path, figure, caption)]


def _read(study: Study, path: Trace, figure: Figure, caption: str) -> list[Block]:
    """The readings of a trace, its figure and its table. The last trace also shows what k costs."""
    listed = trace.coefficient_table(_tabulated(path, study.ridge), caption, with_vif=True)
    blocks: list[Block] = [*trace.readings(path), figure, listed]
    if path is not (study.selected_trace or study.trace) or study.fit is study.ols:
        return blocks
    trade = _(
        "As k grows, the variance of the coefficients falls, while their bias rises and R² falls. "
        "The figures show that exchange."
    )
    return [*blocks, *paragraph(trade), *fit_figures(path, study.ridge.settings.k)]


def _tabulated(path: Trace, fit: Fit) -> Trace:
    """A k that the user gave was read off even steps, so the table gains those of SPSS and ten around k."""
    if fit.settings.rule or not fit.settings.k or len(path.model.names) > _FEW_TERMS:
        return path
    step = Decimal(f"{fit.settings.k / 4:.0e}")
    even = [*(index / 20 for index in range(21)), *(float(step * index) for index in range(11))]
    return trace_at(path.model, np.unique([*path.k, *even, fit.settings.k]))


def gallery(study: Study) -> list[Figure]:
    """The ridge trace, and the figures that the pages join into panels or may leave out."""
    along_k = fit_figures(study.selected_trace or study.trace, study.ridge.settings.k)
    return [_whole_figure(study), *along_k, *residual_figures.figures(study.residuals)]


def final_fit(study: Study) -> list[Block]:
    return fit_report.body(study.fit)


def checks(study: Study) -> list[Block]:
    checked = study.residuals
    if checked.fit.biased:  # There is no least squares, so nothing can be tested.
        return [*bullets(checked.own_findings, Names(study.model.labels))]
    subject = _("These are the residuals of the least-squares fit.")
    plots = panelled("residual_plots", residual_figures.figures(checked))
    return [*paragraph(subject), *residuals.verdict(checked), *residuals.test_tables(checked), *plots]
