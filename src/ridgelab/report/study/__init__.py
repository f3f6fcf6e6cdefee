"""The whole study as a chapter. The study lists its sections, and a module here words each."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ridgelab.common.i18n import _
from ridgelab.report.document import Block, Document, Heading
from ridgelab.report.look import current_look
from ridgelab.report.page import page
from ridgelab.report.study import (
    accuracy,
    appendix,
    choice,
    data,
    defined,
    diagnosis,
    effects,
    estimates,
    methods,
    notes,
    paths,
    rivals,
    several,
    summary,
    terminal,
)
from ridgelab.report.study.notation import Notation
from ridgelab.report.study.shape import is_plain_least_squares
from ridgelab.report.study.yes_no import fit, odds, prediction
from ridgelab.report.study.yes_no.methods import logistic_methods
from ridgelab.study.study import NOTES, SUMMARY, Study

Wording = Callable[[Study, Notation], Sequence[Block]]


def _diagnosis_title(study: Study) -> str:
    plain = is_plain_least_squares(study)
    return _("Correlations and collinearity") if plain else _("Least squares and collinearity")


WORDINGS: dict[str, tuple[Callable[[Study], str], Wording]] = {
    "defined": (defined.title, defined.defined),
    "data": (lambda study: _("Model and data"), data.data),
    "diagnosis": (_diagnosis_title, diagnosis.diagnosis),
    "choice": (choice.choice_title, choice.choice),
    "estimates": (estimates.fit_title, estimates.estimates),
    "steps": (estimates.steps_title, estimates.steps),
    "effects": (lambda study: _("Effects"), effects.effects),
    "panel": (lambda study: _("Fixed or random effects"), rivals.of_panel),
    "mediation": (lambda study: _("Mediation analysis"), paths.mediations),
    "paths": (lambda study: _("Path analysis"), paths.paths),
    "robustness": (lambda study: _("Robustness"), several.robustness),
    "rivals": (lambda study: _("Other estimates") if study.options.also else _("Robustness"), rivals.rivals),
    "subgroups": (lambda study: _("Heterogeneity"), several.subgroups),
    "accuracy": (accuracy.title, accuracy.accuracy),
    "forecasts": (lambda study: _("Forecasts"), accuracy.forecasts),
    "alone": (lambda study: _("Each variable alone"), odds.alone),
    "logistic": (fit.title, fit.fit),
    "odds_ratios": (lambda study: _("Odds ratios"), odds.odds_ratios),
    "marginal_effects": (lambda study: _("Marginal effects"), odds.marginal_effects),
    "discrimination": (lambda study: _("Discrimination and calibration"), prediction.prediction),
    "logistic_methods": (lambda study: _("Methods"), logistic_methods),
    "methods": (lambda study: _("Methods"), lambda study, notation: methods.methods(study)),
}
"""The title and the body of each numbered section, by its name in `Study.sections`."""


def document(study: Study) -> Document:
    blocks = body(study)
    if current_look().detail == "full":
        blocks += list(appendix.appendix(study, blocks))
    if NOTES in study.sections:
        blocks += notes.last_page(study)
    return replace(page(_title(study), blocks), gallery=appendix.gallery(study), numbered_sections=True)


def terminal_document(study: Study) -> Document:
    if current_look().detail == "full" or SUMMARY not in study.sections:
        return document(study)
    return page(_title(study), terminal.answer(study))


def _title(study: Study) -> str:
    return _("Regression analysis of {response}", response=Notation(study, assign=False).response)


def body(study: Study) -> list[Block]:
    """A section that has nothing to say is left out."""
    notation, blocks = Notation(study), list[Block]()
    for section in study.sections:
        if section is SUMMARY:
            blocks += [Heading(_("Summary"), role="unnumbered"), *summary.summary(study)]
        elif section is not NOTES:
            title, wording = WORDINGS[section.name]
            if content := wording(study, notation):
                blocks += [Heading(title(study)), *content]
    return blocks
