"""A document as plain text, with no escape codes, so that it reads the same in a terminal and in a file."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

from ridgelab.common.i18n import language
from ridgelab.report import citations
from ridgelab.report import document as doc
from ridgelab.report.document import MINUS, Block, Cell, Document, Equation, Number, Table
from ridgelab.report.render import maths, pages, tables
from ridgelab.report.render.stand_ins import spelled
from ridgelab.report.render.text import padded, printable, width, wrap

PAGE_COLUMNS = 120
"""The width of text that goes to a file or a pipe."""

PROSE_COLUMNS = 100
NARROWEST = 30
GAP = 2


def render(document: Document, columns: int = PAGE_COLUMNS, encoding: str | None = None) -> str:
    """Everything but the figures, in lines of at most `columns`, and in the characters of `encoding`."""
    columns = max(columns, NARROWEST)

    def spell(text: str) -> str:
        return spelled(text, encoding) if encoding else text

    with language(document.lang):
        blocks = [
            _block(_respelled(block, spell) if isinstance(block, Table) else block, number, columns)
            for number, block in pages.blocks(document)
        ]
    blocks.insert(0, _underlined(document.title, "=", columns))
    text = "\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks if block)
    return spell(text.replace(MINUS, "-"))  # Numbers copied from a terminal go into other programs.


def _respelled(table: Table, spell: Callable[[str], str]) -> Table:
    """Stand-ins are longer than what they stand for, so they go in before the columns are measured."""
    return replace(
        table,
        columns=[doc.Column(spell(column.title), spell(column.group)) for column in table.columns],
        rows=[[spell(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows],
    )


def _block(block: Block, number: int, columns: int) -> list[str]:
    prose = min(columns, PROSE_COLUMNS)
    match block:
        case doc.Heading(text, level):
            return _underlined(text, "-" if level == 1 else ".", prose)
        case doc.Paragraph(text):
            return _hanging("", text, prose)
        case doc.Bullets(items):
            return [line for item in items for line in _hanging("- ", item, prose)]
        case doc.References(items):
            return [line for item in items for line in _hanging("", item, prose, "    ")]
        case doc.AuthorNotes(items) if items:
            return [
                *_underlined(pages.notes_heading()[0], "=", prose),
                *_block(doc.Bullets(items), number, columns),
            ]
        case doc.Table():
            return _table(block, number, columns)
        case doc.Equation():
            return _equation(block, prose)
        case doc.Code(text):
            return ["  " + printable(line) for line in text.splitlines()]
        case doc.Figure() | doc.AuthorNotes():
            return []


def _underlined(text: str, rule: str, columns: int) -> list[str]:
    lines = wrap(printable(text), columns)
    return [*lines, rule * max(map(width, lines))]


def _hanging(lead: str, text: str, columns: int, indent: str = "") -> list[str]:
    indent = indent or " " * width(lead)
    first, *rest = wrap(printable(text), columns - len(indent))
    return [lead + first, *(indent + line for line in rest)]


def _equation(equation: Equation, columns: int) -> list[str]:
    lead = f"  {maths.plain(equation.left)} = "
    first, *rest = maths.lines(equation, columns - 2)
    indent = " " * width(lead)
    return [lead + maths.plain(first), *(indent + " ".join(map(maths.plain, row.items)) for row in rest)]


def _table(table: Table, number: int, columns: int) -> list[str]:
    prose = min(columns, PROSE_COLUMNS)
    lines = _hanging(citations.label("table", number) + "  ", table.caption, prose)
    for index, part in enumerate(tables.split(table, columns, width, GAP)):
        lines += [""] * (index > 0) + _grid(part.table, [int(each) for each in part.widths])
    return lines + [line for note in table.notes for line in _hanging("", note, prose)]


def _grid(table: Table, widths: list[int]) -> list[str]:
    aligns = [">" if numeric else "<" for numeric in tables.numeric_columns(table)]
    tails = [int(size.tail) if size else 0 for size in tables.number_sizes(table, width)]
    rule = "-" * (sum(widths) + GAP * (len(widths) - 1))
    lines = [rule]
    if spans := tables.spans(table):
        sizes = [sum(widths[span.start : span.start + span.size]) + GAP * (span.size - 1) for span in spans]
        lines += _line([printable(span.title) for span in spans], sizes, ["^"] * len(spans))
        rules = ["-" * size if span.title else "" for span, size in zip(spans, sizes, strict=True)]
        lines += _line(rules, sizes, ["^"] * len(spans))
    lines += [*_line([printable(column.title) for column in table.columns], widths, aligns), rule]
    for place, row in enumerate(table.rows):
        if place == tables.foot_start(table):
            lines.append(rule)
        lines += _line(list(map(_cell, row, tails)), widths, aligns)
    return [*lines, rule]


def _cell(cell: Cell, longest_tail: int) -> str:
    padding = longest_tail - width(tables.tail(cell)) if isinstance(cell, Number) else 0
    return tables.shown(cell) + " " * padding


def _line(texts: list[str], widths: list[int], aligns: list[str]) -> list[str]:
    wrapped = zip_longest(*map(wrap, texts, widths), fillvalue="")
    return [(" " * GAP).join(map(padded, line, widths, aligns)) for line in wrapped]
