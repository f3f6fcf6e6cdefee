"""Equations as Office Math, which Word's own editor opens."""

from dataclasses import replace

from ridgelab.report import document as doc
from ridgelab.report import inline
from ridgelab.report.document import Equation, Math
from ridgelab.report.render import maths
from ridgelab.report.render.word.xml import TEXT_WIDTH, Element, element, field, paragraph, runs, text_element

COLUMNS = 68
INDENT = 480


def paragraphs(equation: Equation, number: int) -> list[Element]:
    """A centred line, or several set flush left, with the number at the right of the last."""
    first, *rest = maths.lines(equation, COLUMNS)
    lines = [doc.Row([equation.left, doc.Operator("="), first]), *rest]
    made = []
    for index, line in enumerate(lines):
        last = index == len(rest)
        stop = element("w:tab", val="left", pos=INDENT * (2 if index else 1))
        tabs = element("w:tabs", stop, element("w:tab", val="clear", pos=TEXT_WIDTH // 2)) if rest else None
        label = [_tab(), *runs("("), *field(r"SEQ Equation \* ARABIC", number), *runs(")")] if last else []
        properties = (None if last else element("w:keepNext"), tabs)
        made.append(paragraph("Equation", _tab(), _holding("m:oMath", line), *label, properties=properties))
    return made


def _tab() -> Element:
    return element("w:r", element("w:tab"))


def _holding(tag: str, node: Math) -> Element:
    return element(tag, *_math(node))


def _math(node: Math) -> list[Element]:
    match node:
        case doc.Number(text=text):
            return _math(form) if (form := maths.scientific(node)) else [_symbols(text)]
        case doc.Name(star=True):
            return _math(doc.Power(replace(node, star=False), doc.Name("*")))
        case doc.Name(index=index) if index:
            return [
                element("m:sSub", _holding("m:e", replace(node, index="")), element("m:sub", _words(index)))
            ]
        case doc.Name(text, hat=True):
            accent = element("m:accPr", element("m:chr", val="\u0302"))
            return [element("m:acc", accent, _holding("m:e", doc.Name(text)))]
        case doc.Name(text):
            return [_symbols(text) if inline.is_symbol(node) else _words(text)]
        case doc.Operator(sign):
            return [_symbols(sign)]
        case doc.Row(items):
            spaced = maths.spaced(items)
            return [
                each for gap, item in spaced for each in ([_symbols("\u2009")] if gap else []) + _math(item)
            ]
        case doc.Brackets(inside):
            return [element("m:d", _holding("m:e", inside))]
        case doc.Fraction(top, bottom):
            return [element("m:f", _holding("m:num", top), _holding("m:den", bottom))]
        case doc.Power(base, exponent):
            return [element("m:sSup", _holding("m:e", base), _holding("m:sup", exponent))]
        case doc.Root(inside):
            hidden = element("m:radPr", element("m:degHide", val=1))
            return [element("m:rad", hidden, element("m:deg"), _holding("m:e", inside))]
        case doc.Call(function, argument, bare):
            inside = _holding("m:e", argument if bare else doc.Brackets(argument))
            return [element("m:func", element("m:fName", _words(function)), inside)]


def _symbols(text: str) -> Element:
    font = element("w:rFonts", ascii="Cambria Math", hAnsi="Cambria Math")
    return element("m:r", element("w:rPr", font), text_element("m:t", text))


def _words(text: str) -> Element:
    return element("m:r", element("m:rPr", element("m:nor")), text_element("m:t", text))
