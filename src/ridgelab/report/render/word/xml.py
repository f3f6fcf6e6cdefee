"""Building WordprocessingML. Children are always given in the order that the schema demands."""

import re
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from ridgelab.common.i18n import current_language
from ridgelab.report import citations, inline
from ridgelab.report.render.text import continued_label, is_wide, printable, unbroken

Element = Any

TWIPS = 20
"""To a point."""

PAGE_WIDTH, PAGE_HEIGHT, MARGIN, END_MARGIN = 11906, 16838, 1418, 1134
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN

_EITHER_FONT = re.compile(
    "([“”‘—―‥…※\\u2160-\\u217f\\u2460-\\u26ff]+|(?<![A-Za-z])’|’(?![ A-Za-z])|(?<![ -~])·(?![ -~]))"
)
"""The marks of Chinese and Japanese that Word sets in the Latin font unless their run has a hint. The hint
would also take Greek letters, ² and ×, so these marks get runs of their own. An apostrophe, the en dash of
Durbin–Watson and the dot of a product stay Latin."""


def element(tag: str, *children: Element | None, **attributes: object) -> Element:
    """An element whose attributes share its prefix. Children that are None are left out."""
    prefix = tag.partition(":")[0]
    made = OxmlElement(tag, {qn(f"{prefix}:{name}"): str(value) for name, value in attributes.items()})
    made.extend(child for child in children if child is not None)
    return made


def text_element(tag: str, text: str) -> Element:
    made = OxmlElement(tag, {qn("xml:space"): "preserve"})
    made.text = printable(text)
    return made


def runs(text: str, *, bold: bool = False) -> list[Element]:
    """`text`, with italics and scripts if it is mathematics."""
    stretches = inline.stretches(text.math) if isinstance(text, inline.Typeset) else [inline.Stretch(text)]
    return [
        _run(
            piece,
            element("w:rFonts", hint="eastAsia") if place % 2 else None,
            element("w:b") if bold else None,
            element("w:i") if each.italic else None,
            element("w:vertAlign", val=f"{each.script}script") if each.script else None,
        )
        for each in stretches
        for place, piece in enumerate(
            _EITHER_FONT.split(each.text) if _is_east_asian(each.text) else [each.text]
        )
        if piece or not each.text
    ]


def _run(text: str, *properties: Element | None) -> Element:
    given = [each for each in properties if each is not None]
    return element("w:r", element("w:rPr", *given) if given else None, text_element("w:t", text))


def _is_east_asian(text: str) -> bool:
    """An English sentence is not made so by a Chinese name in it."""
    if text.isascii() or (current_language() == "en" and re.search("[A-Za-z]", text)):
        return False
    return any(map(is_wide, text))


def prose(text: str) -> list[Element]:
    """Sentences, with each citation as a field that follows its caption when Word renumbers."""
    made = []
    for piece in citations.pieces(text):
        made += runs(unbroken(piece)) if isinstance(piece, str) else _reference(piece)
    return made


def _reference(target: citations.Citation) -> list[Element]:
    return field(f"REF {_bookmark(target)} \\h \\* MERGEFORMAT", target.label)


def _bookmark(target: citations.Citation) -> str:
    """Word hides a name that starts with _Ref and digits, and takes up to 40 characters."""
    return f"_Ref{target.report}{_bookmark_id(target)}"


def _bookmark_id(target: citations.Citation) -> int:
    return 2 * target.number + (target.kind == "figure")


def paragraph(style: str, *content: Element, properties: tuple[Element | None, ...] = ()) -> Element:
    return element("w:p", element("w:pPr", element("w:pStyle", val=style), *properties), *content)


def field(instruction: str, shown: object) -> list[Element]:
    """A field, with the value that Word shows until it next updates fields."""
    begin, separate, end = (element("w:fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
    pieces = [
        begin,
        text_element("w:instrText", f" {instruction} "),
        separate,
        text_element("w:t", str(shown)),
        end,
    ]
    return [element("w:r", piece) for piece in pieces]


def caption(target: citations.Citation, text: str, style: str = "Caption") -> Element:
    """A bookmarked label with its number as a field, which Word renumbers and lists under that label."""
    before, _, after = target.label.partition(str(target.number))
    return paragraph(
        style,
        element("w:bookmarkStart", id=_bookmark_id(target), name=_bookmark(target)),
        *runs(before),
        *field(f"SEQ {before.strip()} \\* ARABIC", target.number),
        *runs(after),
        element("w:bookmarkEnd", id=_bookmark_id(target)),
        *runs(f"  {text}"),
    )


def continued(target: citations.Citation, text: str) -> Element:
    """The caption of a table's further part. It cites the first, so a list of tables has the table once."""
    before, _, after = continued_label(target.number).partition(target.label)
    return paragraph("TableCaption", *runs(before), *_reference(target), *runs(f"{after}  {text}"))
