"""The chapter and its sections, and what the user takes away: reports, the saved fit and the code."""

import base64
from collections.abc import Sequence
from pathlib import PurePath, PureWindowsPath

from ridgelab import report
from ridgelab.common.i18n import _
from ridgelab.common.result import Result
from ridgelab.report import output, residual_figures
from ridgelab.report import residuals as residuals_report
from ridgelab.report.document import Block, Heading
from ridgelab.report.layout import panelled
from ridgelab.report.look import Look, looking
from ridgelab.report.phrases import paragraph
from ridgelab.report.reproduce import code_to_write, study_text
from ridgelab.report.study import WORDINGS
from ridgelab.report.study.notation import Notation
from ridgelab.report.wording import page_wording
from ridgelab.study.study import Study
from ridgelab.study_file.keys import keys_of
from ridgelab.study_file.plan import StudyPlan
from ridgelab.study_file.text import table_in
from ridgelab.web.markup import document_markup, markup
from ridgelab.web.saved import keys_to_run, saved
from ridgelab.web.work import Work
from ridgelab.web.written import choices_of

_EFFECTS = ("steps", "effects", "odds_ratios", "marginal_effects", "alone", "panel")
_FURTHER = ("mediation", "robustness", "subgroups", "discrimination")


def effects(work: Work) -> object:
    """They are one piece, so that no two of their tables have the same number."""
    return _sections((*_EFFECTS, *_FURTHER), work.with_questions, work.look)


def accuracy(work: Work) -> object:
    return _sections(["accuracy"], work.study, work.look)


@page_wording()
def _sections(names: Sequence[str], study: Study, look: Look) -> object:
    """Those of the chapter's sections that this kind of study has."""
    own, blocks = {section.name for section in study.sections}, list[Block]()
    with looking(look):
        notation = Notation(study, assign=False)
        for title, wording in (WORDINGS[name] for name in names if name in own):
            if content := wording(study, notation):
                blocks += [Heading(title(study)), *content]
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


def study_file(work: Work) -> object:
    text, note = saved(work)
    return _file(work.file_name("study.toml"), text.encode()) | {"note": note}


def written(work: Work) -> object:
    """A file of scenarios that the study names is for the page to find, among those that came with it."""
    plan = StudyPlan.of(**keys_of(table_in(work.choices.written, ""), ""))
    apart = plan.options.scenarios
    note = _(
        "The study's scenarios are in {file}. To forecast, open that file with “{button}”.",
        file=str(apart),
        button=_("Fill from a file"),
    )
    file = PureWindowsPath(apart).name if isinstance(apart, str) else None
    return {"choices": choices_of(plan, work), "scenarios": file, "note": file and note}


def download(
    work: Work, ending: str, result: Result, look: Look | None = None, with_rows: bool = False
) -> object:
    extension = PurePath(ending).suffix
    content, _beside = output.encode(result, extension, look=look, with_rows=with_rows)
    return _file(work.file_name(ending), content) | {"note": output.disclosure(result, extension, with_rows)}


def _file(name: str, content: bytes) -> dict[str, str]:
    return {"name": name, "base64": base64.b64encode(content).decode()}


def code(work: Work) -> object:
    """A command would read its scenarios from a file, which may be old. So the study file takes its place."""
    options, target = work.with_forecast.keywords, work.file_name("report.docx")
    ways = code_to_write(work.as_chosen, "analyze", options, target, work.look)
    if "scenarios" in options:
        return {"toml": study_text(keys_to_run(work)), "python": ways["python"]}
    return ways
