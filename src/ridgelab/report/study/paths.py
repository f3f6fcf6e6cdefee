"""The chapter's mediation and path table."""

from collections.abc import Iterator

from ridgelab.common.i18n import _
from ridgelab.report import mediation, path_analysis
from ridgelab.report.document import Block
from ridgelab.report.numbers import count
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.study.several import ChapterHeadings
from ridgelab.study.mediation import Mediation
from ridgelab.study.study import Study


def mediations(study: Study, notation: Notation) -> list[Block]:
    blocks: list[Block] = []
    for result in study.mediations:
        if result.model.n != study.model.n:
            fewer = _(
                "The mediation uses the {n} observations that have the mediators too.",
                n=count(result.model.n),
            )
            blocks += paragraph(fewer)
        blocks += mediation.body(
            result, names_in(study, result), ChapterHeadings(study, Notation(study, assign=False))
        )
    return blocks


def about_mediators(study: Study) -> str | None:
    """For a table that has the mediators beside the model's own variables."""
    if not study.mediations or (n := study.mediations[0].model.n) == study.model.n:
        return None
    return _("A mediator's figures are on the {n} observations of the mediation.", n=count(n))


def paths(study: Study, notation: Notation) -> list[Block]:
    if (result := study.path_analysis) is None:
        return []
    shown = path_analysis.path_table(result, notation.term_cell, notation.term, MAX_ROWS)
    return path_analysis.body(result, shown, Notation(study, assign=False).terms)


def indirect_effects(study: Study, notation: Notation) -> Iterator[str]:
    """For the summary."""
    for result in study.mediations:
        yield from mediation.verdicts(result, names_in(study, result))


def names_in(study: Study, result: Mediation) -> Names:
    """By name and not by symbol, since a mediator need not be among the study's variables."""
    notation, last = Notation(study, assign=False), result.equations.models[-1]
    further = {term: ChapterHeadings(study, notation).term(last, term) for term in last.design.names}
    own = {term: notation.terms(term) for term in (study.model.response, *study.model.names)}
    return Names({**result.model.labels, **further, **own})
