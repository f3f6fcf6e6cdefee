"""A document's blocks made ready for any format: numbered, with citations resolved and tables laid flat."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from string import ascii_uppercase

from ridgelab.i18n import _
from ridgelab.render import tables
from ridgelab.report.citations import Citations
from ridgelab.report.document import (
    AuthorNotes,
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
)


def resolved(document: Document, *, links: bool = False, counters: bool = False) -> list[tuple[int, Block]]:
    """The numbered blocks, with the numbers of sections and of whatever is cited written into their text.

    A format with `links` sets the citations in prose itself. One with `counters` numbers the headings that
    still have the role "section".
    """
    citations, headings = Citations(document.numbered()), _headings(document, counters)
    return [
        (number, next(headings) if isinstance(block, Heading) else _cited(block, citations, links))
        for number, block in document.numbered()
    ]


def blocks(document: Document, *, links: bool = False, counters: bool = False) -> list[tuple[int, Block]]:
    """As `resolved`, for the formats that are read as pages, where a table stops at its `preview`."""
    advise = not any(isinstance(block, AuthorNotes) for block in document.blocks)
    return [
        (number, _previewed(block.narrower or block, advise) if isinstance(block, Table) else block)
        for number, block in resolved(document, links=links, counters=counters)
    ]


def notes_heading() -> tuple[str, str]:
    """The title of the notes to the author, and the sentence that sets them apart."""
    return _("Notes to the author"), _(
        "These notes are not part of the report. Remove them before handing it in."
    )


def _cited(block: Block, citations: Citations, links: bool) -> Block:
    match block:
        case Paragraph(text):
            return Paragraph(citations.resolved(text, links=links))
        case Bullets(items) | AuthorNotes(items):
            return replace(block, items=[citations.resolved(item, links=links) for item in items])
        case Table(caption, notes=notes):
            notes = [citations.resolved(note, links=links) for note in notes]
            return replace(block, caption=citations.resolved(caption), notes=notes)
        case Figure(caption=caption):
            return replace(block, caption=citations.resolved(caption))
    return block


def _headings(document: Document, counters: bool) -> Iterator[Heading]:
    sections = parts = 0
    letters, prefix, in_appendix = iter(ascii_uppercase), "", False
    for heading in (block for block in document.blocks if isinstance(block, Heading)):
        numbered = document.numbered_sections and heading.role == "section"
        if heading.level == 1:
            sections, parts, in_appendix = sections + numbered, 0, heading.role == "appendix"
            prefix = next(letters) if in_appendix else str(sections) * numbered
        parts += numbered and heading.level > 1
        if heading.role == "appendix":
            yield replace(heading, text=f"{_('Appendix {letter}', letter=prefix)}  {heading.text}")
        elif not (numbered and prefix):
            yield replace(heading, role="unnumbered")
        elif counters and not in_appendix:
            yield heading
        else:
            number = prefix if heading.level == 1 else f"{prefix}.{parts}"
            yield Heading(f"{number}  {heading.text}", heading.level, "unnumbered")


def _previewed(table: Table, advise: bool) -> Table:
    """Its `rows` are all the lines to print, and so end with those of its `foot`.

    A document with a page for its author gives its advice there.
    """
    notes = list(table.notes)
    if len(table.rows) > table.preview:
        counts = {"shown": table.preview, "total": len(table.rows)}
        advice = _("The first {shown} of {total} rows. Save as .csv or .xlsx for all of them.", **counts)
        notes.append(advice if advise else _("The first {shown} of {total} rows are shown.", **counts))
    foot = tables.foot_lines(table)
    return replace(
        table, rows=[*tables.lines(islice(table.rows, table.preview)), *foot], foot=foot, notes=notes
    )
