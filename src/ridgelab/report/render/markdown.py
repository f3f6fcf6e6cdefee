"""A document as Markdown, with pipe tables and equations between double dollar signs."""

import re

from ridgelab.common.i18n import language
from ridgelab.report import citations
from ridgelab.report.document import (
    AuthorNotes,
    Block,
    Bullets,
    Code,
    Document,
    Equation,
    Figure,
    Heading,
    PageBreak,
    Paragraph,
    References,
    Table,
)
from ridgelab.report.render import pages, tables
from ridgelab.report.render.latex import formulas
from ridgelab.report.render.linked import FigureFiles
from ridgelab.report.render.text import printable, width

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
        case Heading(text, level):
            return f"{'#' * (level + 1)} {_text(text)}"
        case Paragraph(text):
            return _text(text)
        case Bullets(items):
            return "\n".join(f"- {_text(item)}" for item in items)
        case References(items):
            return "\n\n".join(map(_text, items))
        case PageBreak():
            return "---"
        case AuthorNotes(items):
            title, lead = map(_text, pages.notes_heading())
            quoted = [f"**{title}**", "", lead, "", *(f"- {_text(item)}" for item in items)]
            return "---\n\n" + "\n".join(f"> {line}".rstrip() for line in quoted) if items else ""
        case Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return "\n".join([fence, *map(printable, text.splitlines()), fence])
        case Equation():
            lines = " \\\\\n".join(formulas.lines(block, str))
            return "\n".join(["$$", r"\begin{aligned}", lines, rf"\end{{aligned}} \tag{{{number}}}", "$$"])
        case Figure(caption=caption):
            label = citations.label("figure", number)
            return f"![{label}]({files.add(block)})\n\n**{label}** {_text(caption)}"
        case Table(caption, notes=notes):
            return "\n\n".join(
                [f"**{citations.label('table', number)}** {_text(caption)}", _grid(block), *map(_text, notes)]
            )


def _grid(table: Table) -> str:
    rows = [tables.flat_titles(table), *([tables.shown(cell) for cell in row] for row in table.rows)]
    rows = [[_text(text) for text in row] for row in rows]
    sizes = [max(4, *map(width, column)) for column in zip(*rows, strict=True)]
    numeric = tables.numeric_columns(table)
    rows.insert(1, list(map(_rule, sizes, numeric)))
    return "\n".join("| " + " | ".join(map(_padded, row, sizes, numeric)) + " |" for row in rows)


def _rule(size: int, right: bool) -> str:
    return ":".rjust(size, "-") if right else ":".ljust(size, "-")


def _padded(text: str, size: int, right: bool) -> str:
    padding = " " * (size - width(text))
    return padding + text if right else text + padding
