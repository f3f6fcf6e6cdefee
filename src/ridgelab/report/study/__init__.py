"""The whole study as a chapter. Each section is a function from a study to blocks, in a module of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ridgelab.common.i18n import _
from ridgelab.report.document import AuthorNotes, Block, Document, Heading
from ridgelab.report.look import current_look
from ridgelab.report.page import page
from ridgelab.report.study import (
    accuracy,
    appendix,
    choice,
    data,
    diagnosis,
    effects,
    estimates,
    forecasts,
    methods,
    notes,
    rivals,
    summary,
    terminal,
)
from ridgelab.report.study.notation import Notation
from ridgelab.study.study import Study

Section = tuple[str, Callable[[Study, Notation], Sequence[Block]]]


def document(study: Study) -> Document:
    blocks = body(study)
    if current_look().detail == "full":
        blocks += list(appendix.appendix(study, blocks))
    pages = page(_title(study), [*blocks, AuthorNotes(notes.notes(study))])
    return replace(pages, gallery=appendix.gallery(study), numbered_sections=True)


def terminal_document(study: Study) -> Document:
    return document(study) if current_look().detail == "full" else page(_title(study), terminal.answer(study))


def _title(study: Study) -> str:
    return _("Regression analysis of {response}", response=Notation(study, assign=False).response)


def body(study: Study) -> list[Block]:
    """A section that has nothing to say is left out."""
    notation = Notation(study)
    plain = diagnosis.is_plain_least_squares(study)
    sections: list[Section] = [
        (_("Model and data"), data.data),
        (
            _("Correlations and collinearity") if plain else _("Least squares and collinearity"),
            diagnosis.diagnosis,
        ),
        (choice.choice_title(study), choice.choice),
        (estimates.fit_title(study), estimates.estimates),
        (_("Effects"), effects.effects),
        (_("Robustness"), rivals.rivals),
        (_("Fit and prediction"), accuracy.accuracy),
        (_("Forecasts"), forecasts.forecasts),
    ]
    blocks: list[Block] = [Heading(_("Summary"), role="unnumbered"), *summary.summary(study)]
    for title, section in sections:
        if content := section(study, notation):
            blocks += [Heading(title), *content]
    return [*blocks, Heading(_("Methods")), *methods.methods(study)]
