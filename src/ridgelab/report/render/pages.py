"""A document's blocks made ready for any format: numbered, with citations resolved and tables laid flat."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from string import ascii_uppercase

from ridgelab.common.i18n import _
from ridgelab.report.citations import Citations
from ridgelab.report.document import (
    AuthorNotes,
    Block,
    Bullets,
    Cell,
    Document,
    Figure,
    Heading,
    Number,
    Paragraph,
    Table,
)
from ridgelab.report.inline import SCRIPTS
from ridgelab.report.render import tables

Numbered = list[tuple[int, Block]]

_REPORT_DIGITS = 12
_EXPONENT = re.compile(r"(?<=\d)E(−\d+)")


def resolved(
    document: Document, *, links: bool = False, counters: bool = False, report: str = ""
) -> Numbered:
    """The numbered blocks, with the numbers of sections and of whatever is cited written into their text.

    A format with `links` sets the citations in prose itself. One with `counters` numbers the headings that
    still have the role "section".
    """
    citations, headings = Citations(document.numbered(), report), _headings(document, counters)
    return [
        (number, next(headings) if isinstance(block, Heading) else _cited(block, citations, links))
        for number, block in document.numbered()
    ]


def blocks(document: Document, *, links: bool = False) -> Numbered:
    """As `resolved`, for the formats that are read as pages, where a table stops at its `preview`."""
    return resolved(_paged(document), links=links)


def to_paste(document: Document, *, links: bool = True, counters: bool = False) -> tuple[str, Numbered]:
    """As `blocks`, with the digits that go into the name of each bookmark, label or id.

    They follow from all that the pages say, so the same report has the same names, and two that are pasted
    into one thesis do not cite each other's tables.
    """
    paged = _paged(document)
    paged = replace(paged, blocks=[*map(_with_powers, paged.blocks)])
    said = [block.caption if isinstance(block, Figure) else block for _, block in resolved(paged)]
    digest = hashlib.sha256(ascii((document.title, said)).encode()).digest()
    report = str(int.from_bytes(digest))[-_REPORT_DIGITS:]
    return report, resolved(paged, links=links, counters=counters, report=report)


def _with_powers(block: Block) -> Block:
    """A thesis has 4.916×10⁻⁵, where a program's output has 4.916E−5."""

    def raised(text: str) -> str:
        return _EXPONENT.sub(lambda found: "×10" + found[1].translate(SCRIPTS["super"]), text)

    def cell(each: Cell) -> Cell:
        return replace(each, text=raised(each.text)) if isinstance(each, Number) else each

    if isinstance(block, Table):
        rows = [[*map(cell, row)] for row in block.rows]
        return replace(block, caption=raised(block.caption), rows=rows, notes=[*map(raised, block.notes)])
    return Paragraph(raised(block.text)) if isinstance(block, Paragraph) else block


def _paged(document: Document) -> Document:
    advise = not any(isinstance(block, AuthorNotes) for block in document.blocks)
    shown = [
        replace(_previewed(block.narrower or block, advise), key=block.key)
        if isinstance(block, Table)
        else block
        for block in document.blocks
    ]
    return replace(document, blocks=shown)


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
