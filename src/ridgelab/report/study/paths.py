"""The chapter's mediation and path table."""

from collections.abc import Iterator

from ridgelab.common.i18n import N_, _
from ridgelab.report import mediation, path_analysis
from ridgelab.report.document import Block
from ridgelab.report.numbers import count
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.study.notation import MAX_ROWS, Notation
from ridgelab.report.study.several import ChapterHeadings
from ridgelab.study.mediation import Mediation
from ridgelab.study.study import Study


def mediations(study: Study, notation: Notation) -> list[Block]:
    blocks, notation = list[Block](), Notation(study, assign=False)
    fewer = N_("The mediation uses the {n} observations that have the mediators too.")
    without = N_("The mediation leaves out {terms}, and takes each effect as constant.")
    for result in study.mediations:
        kept, n = result.given.design.groups, result.model.n
        left_out = [name for name in study.options.candidates(study.model).design.groups if name not in kept]
        blocks += paragraph(
            _(fewer, n=count(n)) if n != study.model.n else None,
            _(without, terms=notation.terms.listed(left_out)) if left_out else None,
        )
        blocks += mediation.body(result, names_in(study, result), ChapterHeadings(study, notation))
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
    terms = {term: ChapterHeadings(study, notation).by_name(last, term) for term in last.design.names}
    return Names({**result.model.labels, **terms, study.model.response: notation.terms(study.model.response)})
