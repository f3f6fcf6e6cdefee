"""The chapter and its sections, and what the user takes away: reports, the saved fit and the code."""

import base64
from pathlib import PurePath

from ridgelab import report
from ridgelab.common.i18n import _
from ridgelab.common.result import Result
from ridgelab.report import output, residual_figures
from ridgelab.report import residuals as residuals_report
from ridgelab.report.layout import panelled
from ridgelab.report.look import Look, looking
from ridgelab.report.phrases import paragraph
from ridgelab.report.reproduce import code_to_write
from ridgelab.report.study import accuracy as accuracy_section
from ridgelab.report.study import effects as effects_section
from ridgelab.report.study.notation import Notation
from ridgelab.report.wording import page_wording
from ridgelab.study.forecasting.grid import as_csv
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


def report_file(extension: str, work: Work) -> object:
    return download(work, f"report{extension}", work.with_forecast, work.look)


def saved_fit(work: Work, with_rows: bool = False) -> object:
    return download(work, "fit.json", work.study.fit, with_rows=with_rows)


def scenarios_file(work: Work) -> object:
    return _file(work.file_name("scenarios.csv"), as_csv(work.choices.scenarios))


def download(
    work: Work, ending: str, result: Result, look: Look | None = None, with_rows: bool = False
) -> object:
    extension = PurePath(ending).suffix
    content, _beside = output.encode(result, extension, look=look, with_rows=with_rows)
    return _file(work.file_name(ending), content) | {"note": output.disclosure(result, extension, with_rows)}


def _file(name: str, content: bytes) -> dict[str, str]:
    return {"name": name, "base64": base64.b64encode(content).decode()}


def code(work: Work) -> object:
    study = work.with_forecast
    options = study.options.keywords
    if "scenarios" in options:
        options["scenarios"] = work.file_name("scenarios.csv")
    return code_to_write(study.model, "analyze", options, work.file_name("report.docx"), work.look)
