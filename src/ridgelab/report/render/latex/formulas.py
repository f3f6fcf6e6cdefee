"""Equations in the part of TeX that LaTeX, MathJax and KaTeX share."""

import re
from collections.abc import Callable

from ridgelab.report import document as doc
from ridgelab.report import inline
from ridgelab.report.document import MINUS, Equation, Math
from ridgelab.report.render import maths
from ridgelab.report.render.text import printable

COLUMNS = 72

_OPERATORS = {MINUS: "-", "·": r"\cdot", "×": r"\times"}
# These are set as maths, outside \text, where the three differ over escapes and Markdown would see markup.
_SPECIALS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "<>|[]"},
    "\\": r"{\backslash}",
    "~": r"{\sim}",
    "^": r"\hat{\ }",
    "*": r"{\ast}",
    "`": r"\grave{\ }",
}
_SPECIAL = re.compile(f"([{re.escape(''.join(_SPECIALS))}])")

Escape = Callable[[str], str]
"""Prepares a run of ordinary characters for the inside of \\text."""


def lines(equation: Equation, escape: Escape) -> list[str]:
    """The lines of a display. If there are several, & marks where they align."""
    left = _math(equation.left, escape)
    first, *rest = (_math(line, escape) for line in maths.lines(equation, COLUMNS))
    return [f"{left} {'&' if rest else ''}= {first}", *(rf"&\quad {line}" for line in rest)]


def _math(node: Math, escape: Escape) -> str:
    match node:
        case doc.Number(text=text):
            return _math(form, escape) if (form := maths.scientific(node)) else digits(text)
        case doc.Name(text, hat, star, index):
            name = escape(text) if inline.is_symbol(node) else _upright(text, escape)
            name = rf"\{'hat' if len(text) == 1 else 'widehat'}{{{name}}}" if hat else name
            name = f"{name}_{{{_upright(index, escape)}}}" if index else name
            return rf"{{{name}}}^{{\ast}}" if star else name
        case doc.Operator(sign):
            return _OPERATORS.get(sign, sign)
        case doc.Row(items):
            return " ".join(r"\, " * gap + _math(item, escape) for gap, item in maths.spaced(items))
        case doc.Brackets(inside):
            return rf"\left({_math(inside, escape)}\right)"
        case doc.Fraction(top, bottom):
            return rf"\frac{{{_math(top, escape)}}}{{{_math(bottom, escape)}}}"
        case doc.Power(base, exponent):
            return f"{{{_math(base, escape)}}}^{{{_math(exponent, escape)}}}"
        case doc.Root(inside):
            return rf"\sqrt{{{_math(inside, escape)}}}"
        case doc.Call(function, argument, bare=True):
            return rf"{_upright(function, escape)}\,{_math(argument, escape)}"
        case doc.Call(function, argument):
            return rf"{_upright(function, escape)}\!{_math(doc.Brackets(argument), escape)}"


def digits(text: str) -> str:
    """The text of a `Number` in maths mode."""
    signs = {MINUS: "{-}", "+": "{+}", "<": "{<}", "E": r"\mathrm{E}", "%": r"\%", "∞": r"\infty"}
    signs |= {
        chr(raised): f"{{}}^{{{chr(low)}}}" for low, raised in inline.SCRIPTS["super"].items() if low < 128
    }
    signs["×"] = r"{\times}"
    return "".join(signs.get(character, character) for character in text)


def _upright(text: str, escape: Escape) -> str:
    runs = filter(None, _SPECIAL.split(printable(text)))
    return "".join(_SPECIALS.get(run) or rf"\text{{{escape(run)}}}" for run in runs)
