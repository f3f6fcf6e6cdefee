"""The chapter, and those of its sections that the page shows on their own."""

from ridgelab import report
from ridgelab.common.i18n import _
from ridgelab.report import residual_figures
from ridgelab.report import residuals as residuals_report
from ridgelab.report.layout import panelled
from ridgelab.report.look import looking
from ridgelab.report.phrases import paragraph
from ridgelab.report.study import accuracy as accuracy_section
from ridgelab.report.study import effects as effects_section
from ridgelab.report.study.notation import Notation
from ridgelab.report.wording import page_wording
from ridgelab.web.markup import document_markup, markup
from ridgelab.web.work import Work


def effects(work: Work) -> object:
    with looking(work.look):
        blocks = effects_section.effects(work.study, Notation(work.study, assign=False))
        return {"html": markup(blocks, figures=True)}


def accuracy(work: Work) -> object:
    with looking(work.look):
        blocks = accuracy_section.accuracy(work.study, Notation(work.study, assign=False))
        return {"html": markup(blocks, figures=True)}


def residuals(work: Work) -> object:
    checked = work.study.residuals
    blocks = [
        *paragraph(None if checked.fit.biased else _("These are the residuals of the least-squares fit.")),
        *residuals_report.verdict(checked),
        *panelled("residual_plots", residual_figures.figures(checked)),
        *residuals_report.test_tables(checked),
    ]
    return {"html": markup(blocks, figures=True)}


@page_wording()
def chapter(work: Work) -> object:
    return {"html": document_markup(report.build(work.with_forecast, None, work.look))}
