"""The path table, and what to read in it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from ridgelab.common.i18n import _
from ridgelab.report.citations import cite
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.layout import MAX_TABLE_TERMS, Field, largest_first, order_note, table
from ridgelab.report.numbers import k_value
from ridgelab.report.page import model_page
from ridgelab.report.phrases import Names, paragraph
from ridgelab.report.study.tables import on_unit_scale
from ridgelab.report.wording import bullets, worded
from ridgelab.study.path_analysis import PathAnalysis, TermPaths

_MOST_ACROSS = 7
"""A page has room for the indirect effects through so many terms. Of more, it shows each term's chief one."""

_MOST_EXPLAINED = 2
"""So many signs are explained in full. The other such terms are only named."""


def document(result: PathAnalysis) -> Document:
    names = Names(result.model.labels)
    shown = path_table(result, names.cell, names.short, MAX_TABLE_TERMS)
    blocks = [*body(result, shown, names), *bullets(result.notes, names)]
    options = {"k": result.rule or result.k or None}
    return model_page(_("Path analysis"), result.model, blocks, "path_analysis", options)


def body(result: PathAnalysis, shown: Table, names: Names) -> list[Block]:
    lead = _(
        "{table} divides each term's correlation with {response} into a direct effect, which is its "
        "standardized coefficient, and indirect effects through the other terms.",
        table=cite(shown),
        response=names(result.model.response),
    )
    caution = _("The division describes the correlations. It tests nothing, and does not show cause.")
    return [*paragraph(lead), shown, *paragraph(*_reading(result, names), caution)]


def _reading(result: PathAnalysis, names: Names) -> Iterator[str]:
    largest = max(result.terms, key=lambda row: abs(row.direct))
    if len(result.terms) > 1 and largest in result.alone and largest.direct:
        yield _(
            "The direct effect that is largest in size is that of {term} ({direct}).",
            term=names(largest.term),
            direct=on_unit_scale(largest.direct),
        )
    reversals = list(result.reversals())
    yield from worded(reversals[:_MOST_EXPLAINED], names)
    if others := [each.term for each in reversals[_MOST_EXPLAINED:]]:
        terms = names.listed(others)
        yield _("Indirect effects likewise outweigh the direct effect of {terms}.", terms=terms)
    yield _(
        "The residual path coefficient, which stands for all that the terms leave unexplained, is {path}.",
        path=on_unit_scale(result.residual_path),
    )


def path_table(
    result: PathAnalysis, stub: Callable[[str], str], header: Callable[[str], str], limit: int
) -> Table:
    """`stub` and `header` name a term at the head of a row and of a column. A page lists `limit` terms."""
    rows, indirect = largest_first(result.terms, lambda row: row.direct, limit), _("Indirect effects")

    def figure(title: str, value: Callable[[TermPaths], float], group: str = "") -> Field[TermPaths]:
        return Field(title, lambda row: on_unit_scale(value(row)), group)

    def through(term: str) -> Field[TermPaths]:
        return figure(f"→ {header(term)}", lambda row: row.indirect.get(term, math.nan), indirect)

    def with_paths(paths: list[Field[TermPaths]], note: str) -> Table:
        fields = [
            Field(_("Term"), lambda row: stub(row.term)),
            figure("r", lambda row: row.r),
            figure(_("Direct effect"), lambda row: row.direct),
            figure(_("In all"), lambda row: row.indirect_total if row.indirect else math.nan, indirect),
            *paths,
            figure(_("Remainder"), lambda row: row.remainder if result.shrunken else math.nan),
            figure(_("Decision coefficient"), lambda row: row.decision),
        ]
        notes = [*_notes(result), note, order_note(rows, result.terms)]
        return table(_("Path coefficients"), rows, fields, notes, preview=limit)

    whole = with_paths([through(row.term) for row in rows], "")
    if len(rows) <= _MOST_ACROSS:
        return whole
    chief: list[Field[TermPaths]] = [
        Field(_("Main path"), lambda row: f"→ {header(row.chief_path() or '')}", indirect),
        figure(_("Its effect"), lambda row: row.indirect[row.chief_path() or ""], indirect),
    ]
    note = _("Of each term's indirect effects, only the one that adds most is shown.")
    return replace(whole, narrower=with_paths(chief, note))


def _notes(result: PathAnalysis) -> Iterator[str]:
    yield _("With p the direct effect, the decision coefficient is 2pr − p².")
    if result.k:
        yield _(
            "The direct effects are ridge's at k = {k}, so a row's effects fall short of r by the remainder "
            "k·p.",
            k=k_value(result.k),
        )
    elif result.shrunken:
        yield _("The direct effects are shrunken, so a row's effects differ from r by the remainder.")
    if len(result.alone) < len(result.terms):
        yield _("Where a variable stands in several terms, no one coefficient is its effect.")
