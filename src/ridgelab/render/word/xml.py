"""Building WordprocessingML. Children are always given in the order that the schema demands."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from ridgelab.render.text import printable, unbroken
from ridgelab.report import citations, inline

Element = Any

TWIPS = 20
"""To a point."""

PAGE_WIDTH, PAGE_HEIGHT, MARGIN, END_MARGIN = 11906, 16838, 1418, 1134
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN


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


def run(text: str, *properties: Element | None) -> Element:
    given = [each for each in properties if each is not None]
    return element("w:r", element("w:rPr", *given) if given else None, text_element("w:t", text))


def runs(text: str) -> list[Element]:
    """A cell or a header, with italics and scripts if it is mathematics."""
    if not isinstance(text, inline.Typeset):
        return [run(text)]
    return [
        run(
            each.text,
            element("w:i") if each.italic else None,
            element("w:vertAlign", val=f"{each.script}script") if each.script else None,
        )
        for each in inline.stretches(text.math)
    ]


def prose(text: str) -> list[Element]:
    """Sentences, with each citation as a field that follows its caption when Word renumbers."""
    made = []
    for piece in citations.pieces(text):
        if isinstance(piece, str):
            made.append(run(unbroken(piece)))
        else:
            made += field(f"REF _Ref{_bookmark(piece)} \\h \\* MERGEFORMAT", piece.label)
    return made


def _bookmark(target: citations.Citation) -> int:
    """Nine digits, as in the bookmarks that Word makes."""
    return (900_000_000 if target.kind == "table" else 910_000_000) + target.number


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


def caption(kind: str, number: int, text: str, style: str = "Caption") -> Element:
    """A bookmarked label with its number as a field, which Word renumbers and lists under that label."""
    target = citations.Citation(kind, number)
    before, _, after = target.label.partition(str(number))
    mark = _bookmark(target)
    return paragraph(
        style,
        element("w:bookmarkStart", id=mark, name=f"_Ref{mark}"),
        run(before),
        *field(f"SEQ {before.strip()} \\* ARABIC", number),
        run(after),
        element("w:bookmarkEnd", id=mark),
        run(f"  {text}"),
    )
