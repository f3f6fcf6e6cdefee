"""A document as Markdown, with pipe tables and equations between double dollar signs."""

import re

from ridgelab.common.i18n import language
from ridgelab.report import citations
from ridgelab.report import document as doc
from ridgelab.report.document import Block, Document, Table
from ridgelab.report.render import pages, tables
from ridgelab.report.render.latex import formulas
from ridgelab.report.render.linked import FigureFiles
from ridgelab.report.render.text import padded, printable, width

# A < before a space or a digit, as in p < 0.001, opens no tag.
_MARKUP = re.compile(r"[\\`*_\[\]|$~^#&{}@]|<(?![ \d])|^[-+>=:]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def render(document: Document) -> tuple[str, dict[str, bytes]]:
    """The source, and the pictures that it links to."""
    files = FigureFiles(document.lang, ".png")
    with language(document.lang):
        blocks = [_block(block, number, files) for number, block in pages.blocks(document)]
    return "\n\n".join([f"# {_text(document.title)}", *filter(None, blocks)]) + "\n", files.contents


def _text(text: str) -> str:
    escaped = _MARKUP.sub(
        lambda found: "&lt;" if found[0] == "<" else "\\" + found[0], printable(text).strip()
    )
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def _block(block: Block, number: int, files: FigureFiles) -> str:
    match block:
        case doc.Heading(text, level):
            return f"{'#' * (level + 1)} {_text(text)}"
        case doc.Paragraph(text):
            return _text(text)
        case doc.Bullets(items):
            return "\n".join(f"- {_text(item)}" for item in items)
        case doc.References(items):
            return "\n\n".join(map(_text, items))
        case doc.AuthorNotes(items):
            title, lead = map(_text, pages.notes_heading())
            quoted = [f"**{title}**", "", lead, "", *(f"- {_text(item)}" for item in items)]
            return "---\n\n" + "\n".join(f"> {line}".rstrip() for line in quoted) if items else ""
        case doc.Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return "\n".join([fence, *map(printable, text.splitlines()), fence])
        case doc.Equation():
            lines = " \\\\\n".join(formulas.lines(block, str))
            return "\n".join(["$$", r"\begin{aligned}", lines, rf"\end{{aligned}} \tag{{{number}}}", "$$"])
        case doc.Figure(caption=caption):
            label = citations.label("figure", number)
            return f"![{label}]({files.add(block)})\n\n**{label}** {_text(caption)}"
        case doc.Table(caption, notes=notes):
            return "\n\n".join(
                [f"**{citations.label('table', number)}** {_text(caption)}", _grid(block), *map(_text, notes)]
            )


def _grid(table: Table) -> str:
    rows = [tables.flat_titles(table), *([tables.shown(cell) for cell in row] for row in table.rows)]
    rows = [[_text(text) for text in row] for row in rows]
    sizes = [max(4, *map(width, column)) for column in zip(*rows, strict=True)]
    aligns = [">" if numeric else "<" for numeric in tables.numeric_columns(table)]
    rows.insert(1, [f"{':':-{align}{size}}" for size, align in zip(sizes, aligns, strict=True)])
    return "\n".join("| " + " | ".join(map(padded, row, sizes, aligns)) + " |" for row in rows)
