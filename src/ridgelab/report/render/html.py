"""A document as one offline page, or as a fragment for a notebook or another page. Neither has a script."""

import hashlib
import html
import re
from importlib import resources

from ridgelab.common.i18n import _, current_language, language
from ridgelab.report import citations, inline
from ridgelab.report import document as doc
from ridgelab.report.document import Block, Cell, Document, Equation, Figure, Math, Number, Table
from ridgelab.report.render import maths, pages, tables
from ridgelab.report.render.text import continued_label, ems, leads_in, printable, unbroken, width

PRINTED_EMS = 57
"""The width of a printed page in table text. A wider table scrolls on screen and is split on paper."""

FEW_COLUMNS = 8
LONG_TEXT = 24
LONG_TITLE = 14
_THIN_SPACE = '<mspace width="0.17em"></mspace>'
_TAGS = {"en": "en", "zh": "zh-Hans", "ja": "ja"}


def render(document: Document) -> bytes:
    """A whole page, with contents and figures."""
    with language(document.lang):
        contents, body = _contents(document), _body(pages.blocks(document, links=True), "", top=2)
    return f"""<!DOCTYPE html>
<html lang="{_TAGS[document.lang]}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_text(document.title)}</title>
<style>
{_style("page.css")}{_style("report.css")}</style>
</head>
<body>
<h1>{_text(document.title)}</h1>
{contents}
<main class="ridgelab">
{body}
</main>
</body>
</html>
""".encode()


def fragment(document: Document, *, figures: bool = True) -> str:
    """One element, whose style reaches nothing outside it, and whose ids are not another report's."""
    with language(document.lang):
        report, numbered = pages.to_paste(document, links=figures)
        body = _body([each for each in numbered if figures or not isinstance(each[1], Figure)], report, top=3)
    # The last two classes keep a notebook's MathJax from reading users' dollar signs as maths.
    return f"""<div class="ridgelab tex2jax_ignore mathjax_ignore" lang="{_TAGS[document.lang]}">
<style>
{_style("report.css")}</style>
<h2>{_text(document.title)}</h2>
{body}
</div>"""


def _style(name: str) -> str:
    return (resources.files("ridgelab.report.render") / name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    if isinstance(text, inline.Typeset):
        return "".join(map(_stretch, inline.stretches(text.math)))
    return html.escape(printable(text))


def _stretch(stretch: inline.Stretch) -> str:
    tag = "i" if stretch.italic else (stretch.script or "")[:3]
    return f"<{tag}>{_text(stretch.text)}</{tag}>" if tag else _text(stretch.text)


def _id(kind: str, number: int, report: str) -> str:
    return f"{kind}-{report}-{number}" if report else f"{kind}-{number}"


def _prose(text: str) -> str:
    return "".join(
        _text(unbroken(piece)) if isinstance(piece, str) else _link(piece) for piece in citations.pieces(text)
    )


def _link(target: citations.Citation) -> str:
    name = _id(target.kind, target.number, target.report)
    return f'<a class="citation" href="#{name}">{_text(target.label)}</a>'


def _contents(document: Document) -> str:
    links = [
        f'<li class="level-{block.level}"><a href="#section-{number}">{_text(block.text)}</a></li>'
        for number, block in pages.resolved(document)
        if isinstance(block, doc.Heading)
    ]
    return f"<nav><b>{_text(_('Contents'))}</b><ul>{''.join(links)}</ul></nav>" if len(links) > 1 else ""


def _body(numbered: pages.Numbered, report: str, top: int) -> str:
    return "\n".join(_block(block, number, report, top) for number, block in numbered)


def _block(block: Block, number: int, report: str, top: int) -> str:
    match block:
        case doc.Heading(text, level, role):
            tag, page = f"h{top + level - 1}", ' class="new-page"' * (role == "appendix")
            return f'<{tag} id="{_id("section", number, report)}"{page}>{_text(text)}</{tag}>'
        case doc.Paragraph(text):
            return ('<p class="lead">' if leads_in(text) else "<p>") + f"{_prose(text)}</p>"
        case doc.Bullets(items):
            return "<ul>" + "".join(f"<li>{_prose(item)}</li>" for item in items) + "</ul>"
        case doc.References(items):
            return "".join(f'<p class="reference">{_text(item)}</p>' for item in items)
        case doc.AuthorNotes(items):
            title, lead = map(_text, pages.notes_heading())
            notes = f"<h{top}>{title}</h{top}><p>{lead}</p>{_block(doc.Bullets(items), number, report, top)}"
            return f'<aside class="new-page">{notes}</aside>' if items else ""
        case doc.Code(text):
            return "<pre><code>" + "\n".join(map(_text, text.splitlines())) + "</code></pre>"
        case doc.Table():
            return f'<div id="{_id("table", number, report)}">{_table(block, number)}</div>'
        case doc.Equation():
            return _equation(block, number)
        case doc.Figure():
            return _figure(block, number, report)


def _caption(label: str, text: str) -> str:
    return f"<figcaption><b>{_text(label)}</b> {_text(text)}</figcaption>"


def _figure(figure: Figure, number: int, report: str) -> str:
    from ridgelab.report.render import figures

    svg = figures.picture(figure, current_language(), ".svg").decode()
    # Two reports may say the same and differ in a picture, whose parts must then have ids of their own.
    own = f"picture-{hashlib.sha256(svg.encode()).hexdigest()[:10]}-{number}-"
    svg = figures.renumbered(svg[svg.index("<svg ") :], own)
    # Inside a page, the picture's style sheet would apply to everything, and it needs no namespaces.
    svg = re.sub(r'<style.*?</style>|<!--.*?-->| xmlns(:\w+)?="[^"]*"', "", svg, flags=re.DOTALL)
    svg = f'<svg role="img" aria-label="{_text(figure.caption)}"' + re.sub(r"\s+", " ", svg[len("<svg") :])
    caption = _caption(citations.label("figure", number), figure.caption)
    return f'<figure class="chart" id="{_id("figure", number, report)}">{svg}{caption}</figure>'


def _table(table: Table, number: int) -> str:
    parts = tables.split(table, PRINTED_EMS, ems, gap=1.1)
    if len(parts) == 1:
        return _table_figure(table, citations.label("table", number), "")
    labels = [citations.label("table", number), *[continued_label(number)] * (len(parts) - 1)]
    printed = (
        _table_figure(part.table, label, " on-paper") for part, label in zip(parts, labels, strict=True)
    )
    return _table_figure(table, labels[0], " on-screen") + "".join(printed)


def _table_figure(table: Table, label: str, classes: str) -> str:
    classes += " short" * (len(table.rows) <= tables.SHORT_LINES)
    classes += " dense" * (len(table.columns) > FEW_COLUMNS)
    notes = "".join(f'<p class="note">{_prose(note)}</p>' for note in table.notes)
    return (
        f'<figure class="table{classes}">{_caption(label, table.caption)}\n<div class="scroll" tabindex="0">'
        f"<table>\n<thead>{_header(table)}</thead>\n<tbody>\n{_rows(table)}</tbody></table></div>{notes}</figure>"
    )


def _header(table: Table) -> str:
    groups = "".join(
        f'<th colspan="{span.size}" scope="colgroup"><span class="group">{_text(span.title)}</span></th>'
        if span.title
        else f'<td colspan="{span.size}"></td>'
        for span in tables.spans(table)
    )
    titles = "".join(
        f'<th scope="col" class="{"title" if numeric else "text"}">{_title(column.title)}</th>'
        for column, numeric in zip(table.columns, tables.numeric_columns(table), strict=True)
    )
    return f"<tr>{groups}</tr>" * bool(groups) + f"<tr>{titles}</tr>"


def _title(text: str) -> str:
    """A short East Asian header stays on one line. A long one may wrap, or its table would not fit."""
    wraps = width(text) > LONG_TITLE and not text.isascii()
    return f'<span class="wraps">{_text(text)}</span>' if wraps else _text(text)


def _rows(table: Table) -> str:
    sizes = tables.number_sizes(table, ems)
    lines = []
    for place, row in enumerate(table.rows):
        starts_foot = place == tables.foot_start(table)
        kind = ' class="foot"' if starts_foot else ' class="errors"' * tables.holds_errors(row)
        lines.append(f"<tr{kind}>{''.join(map(_cell, row, sizes))}</tr>\n")
    return "".join(lines)


def _cell(cell: Cell, size: tables.NumberSize | None) -> str:
    if isinstance(cell, Number) and size:
        # Padding that makes up for missing decimals lines up the points. A digit is 1ch, or half an em.
        whole, padding = 2 * (size.head + size.tail), 2 * (size.tail - ems(tables.tail(cell)))
        mark = f'<span style="width:{2 * ems(cell.mark):.2f}ch">{_text(cell.mark)}</span>' * bool(cell.mark)
        style = f"min-width:{whole:.2f}ch;padding-right:{padding:.2f}ch"
        return f'<td class="number"><span style="{style}">{_text(cell.text)}{mark}</span></td>'
    text = cell if isinstance(cell, str) else tables.shown(cell)
    kind = "" if size else ' class="text long"' if width(text) > LONG_TEXT else ' class="text"'
    return f"<td{kind}>{_text(text)}</td>"


def _equation(equation: Equation, number: int) -> str:
    # Browsers do not break MathML, so each summand is an element of its own and the line wraps between them.
    first, *rest = maths.summands(equation.right)
    pieces = [_math(doc.Row([equation.left, doc.Operator("="), first]))]
    pieces += [
        f"<mrow><mi></mi>{_math(piece.items[0])}{_math(doc.Row(piece.items[1:]))}</mrow>" for piece in rest
    ]
    line = "<wbr>".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces)
    return f'<div class="equation"><div>{line}</div><span>({number})</span></div>'


def _math(node: Math) -> str:
    match node:
        case doc.Number(text=text):
            return _math(form) if (form := maths.scientific(node)) else f"<mn>{_text(text)}</mn>"
        case doc.Name(text, hat, star, index):
            name = f"<mtext>{_text(text)}</mtext>"
            if inline.is_symbol(node):
                name = f"<mrow><mi>{text[0]}</mi><mn>{text[1:]}</mn></mrow>"
            name = f'<mover accent="true">{name}<mo>^</mo></mover>' if hat else name
            name = f"<msub>{name}<mtext>{_text(index)}</mtext></msub>" if index else name
            return f"<msup>{name}<mo>∗</mo></msup>" if star else name
        case doc.Operator(sign):
            return f"<mo>{_text(sign)}</mo>"
        case doc.Row(items):
            content = "".join(_THIN_SPACE * gap + _math(item) for gap, item in maths.spaced(items))
            return f"<mrow>{content}</mrow>"
        case doc.Brackets(inside):
            content = _math(inside)
            fence = f'<mo stretchy="{"true" if "<mfrac>" in content else "false"}">'
            return f"<mrow>{fence}(</mo>{content}{fence})</mo></mrow>"
        case doc.Fraction(top, bottom):
            return f"<mfrac>{_math(top)}{_math(bottom)}</mfrac>"
        case doc.Power(base, exponent):
            return f"<msup>{_math(base)}{_math(exponent)}</msup>"
        case doc.Root(inside):
            return f"<msqrt>{_math(inside)}</msqrt>"
        case doc.Call(function, argument, bare):
            operand = _THIN_SPACE + _math(argument) if bare else _math(doc.Brackets(argument))
            return f"<mrow><mtext>{_text(function)}</mtext>{operand}</mrow>"
