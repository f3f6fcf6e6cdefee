"""Mathematics on one line: as styled stretches of text, and as plain text with Unicode's scripts."""

import re
from dataclasses import dataclass
from typing import Literal, Self

from ridgelab.report.document import Brackets, Call, Fraction, Math, Name, Number, Operator, Power, Root, Row

_SYMBOL = re.compile(r"[A-Za-zα-ω][0-9]*")
_WHOLE = re.compile("[-−]?[0-9]+")
SCRIPTS = {
    "super": str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻"),
    "sub": str.maketrans("0123456789-−", "₀₁₂₃₄₅₆₇₈₉₋₋"),
}


@dataclass(frozen=True)
class Stretch:
    """Text in one style. `spelled` stands for it, if given, where there are no styles."""

    text: str
    italic: bool = False
    script: Literal["super", "sub"] | None = None
    spelled: str | None = None


class Typeset(str):
    """`math` for a table's cell or header. As a string it is the plain text, for a sentence or a figure."""

    math: Math

    def __new__(cls, math: Math) -> Self:
        text = super().__new__(cls, plain(math))
        text.math = math
        return text

    def __getnewargs__(self) -> tuple[Math]:  # type: ignore[override]
        return (self.math,)


def is_symbol(name: Name) -> bool:
    """Whether `name` is a letter, perhaps with digits, whose letter is set in italics. Words are upright."""
    return _SYMBOL.fullmatch(name.text) is not None


def plain(node: Math) -> str:
    """`node` as plain text, such as (ln X₁)². A power that is not a whole number takes a caret."""
    return "".join(each.spelled or each.text for each in stretches(node))


def stretches(node: Math) -> list[Stretch]:
    match node:
        case Number(text=text) | Operator(text):
            return [Stretch(text)]
        case Name():
            return _name(node)
        case Row([Operator(sign), first, *rest]):
            return [Stretch(sign), *stretches(Row([first, *rest]))]
        case Row(items):
            gaps = (
                [Stretch(" ")] * (index > 0 and item != Operator(",")) for index, item in enumerate(items)
            )
            return [each for gap, item in zip(gaps, items, strict=True) for each in gap + stretches(item)]
        case Brackets(inside):
            return [Stretch("("), *stretches(inside), Stretch(")")]
        case Fraction(top, bottom):
            return [*stretches(_operand(top)), Stretch(" / "), *stretches(_operand(bottom))]
        case Power(base, Name("*")):
            return [*stretches(_operand(base)), Stretch("*")]
        case Power(base, exponent):
            raised = _script(plain(exponent), "super", f"^{plain(_operand(exponent))}")
            return [*stretches(_operand(base)), raised]
        case Root(inside):
            return [Stretch("√"), *stretches(Brackets(inside))]
        case Call(function, argument, bare):
            return [Stretch(function + " " * bare), *stretches(argument if bare else Brackets(argument))]


def _name(name: Name) -> list[Stretch]:
    text = name.text + "\u0302" * (name.hat and len(name.text) == 1)
    letters = [Stretch(text)]
    if is_symbol(name):
        digits = name.text[1:]
        letters = [Stretch(text.removesuffix(digits), italic=True), *[Stretch(digits)] * bool(digits)]
    index = [_script(name.index, "sub", f"[{name.index}]")] if name.index else []
    return [*letters, *index, *[Stretch("*")] * name.star]


def _script(text: str, script: Literal["super", "sub"], otherwise: str) -> Stretch:
    spelled = text.translate(SCRIPTS[script]) if _WHOLE.fullmatch(text) else otherwise
    return Stretch(text, script=script, spelled=spelled)


def _operand(node: Math) -> Math:
    return Brackets(node) if isinstance(node, Row | Fraction | Power) else node
