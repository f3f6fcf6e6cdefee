"""An expression of the formula language as typeset mathematics."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ridgelab.model.formula import tree
from ridgelab.model.formula.design import Feature, Part
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.tree import number_text, to_text
from ridgelab.numerics.dd import Array
from ridgelab.report.document import (
    MINUS,
    Brackets,
    Call,
    Fraction,
    Math,
    Name,
    Number,
    Operator,
    Power,
    Root,
    Row,
)
from ridgelab.report.inline import Typeset, plain
from ridgelab.report.numbers import DOUBLE_DIGITS, number

_FEWEST_DIGITS = 4
_CLOSE_ENOUGH = 2e-3
"""How far the printed equation may stray from the fit, as a share of the range of the fitted values."""
_SYMBOLS = {math.pi: "π", math.e: "e"}
_INDEXED = re.compile("([A-Za-zα-ω])([0-9]+)")
_LOGARITHMS = ("ln", "log", "log2", "log10")


@np.errstate(all="ignore")
def digits_needed(node: tree.Expression, estimates: Mapping[str, float], columns: Mapping[str, Array]) -> int:
    """Enough digits for the printed estimates to give the fitted values; 1.000124^t needs many."""
    exact = evaluate(node, {**columns, **estimates})
    tolerance = _CLOSE_ENOUGH * (np.ptp(exact) or np.inf)
    for digits in range(_FEWEST_DIGITS, DOUBLE_DIGITS):
        rounded = {
            name: float(str(number(value, digits=digits)).replace(MINUS, "-"))
            for name, value in estimates.items()
        }
        if np.abs(evaluate(node, {**columns, **rounded}) - exact).max() <= tolerance:
            return digits
    return DOUBLE_DIGITS


def typeset(node: tree.Expression, estimates: Mapping[str, float] | None = None, digits: int = 4) -> Math:
    """`node`, with the `estimates` in place of their names."""
    shown = {
        name: cell for name, value in (estimates or {}).items() if (cell := number(value, digits=digits))
    }
    return _whole(node, shown)


def symbol(text: str) -> Name:
    """A symbol as typed, except that the digits after a lone letter are its subscript: X1 is X₁."""
    indexed = _INDEXED.fullmatch(text := text.strip())
    return Name(indexed[1], index=indexed[2]) if indexed else Name(text)


def term_math(term: Feature | tree.Expression, symbols: Mapping[str, str] | None = None) -> Math:
    """A column of a design, or a response, in a form that can follow a coefficient, such as (ln A)².

    `symbols` are looked up by the name of the whole term, of a level, of a factor or of a column.
    """
    shown = {name: symbol(text) for name, text in (symbols or {}).items()}
    if isinstance(term, Feature) and term.name in shown:
        return shown[term.name]
    first, *others = (_part(part, shown) for part in (term.parts if isinstance(term, Feature) else [term]))
    return Row([first, *(item for other in others for item in (Operator("×"), other))]) if others else first


def term_text(term: Feature | tree.Expression, symbols: Mapping[str, str] | None = None) -> Typeset:
    """`term_math` as text for a sentence or a figure, which a table's cell or header sets as mathematics."""
    return Typeset(term_math(term, symbols))


def fitted(response: Math) -> Math:
    """`response` with a hat: ŷ, or ln Ĉ."""
    match response:
        case Name():
            return replace(response, hat=True)
        case Call(argument=Name() as name):
            return replace(response, argument=fitted(name))
    return Name(plain(response), hat=True)


def standardized(term: Math) -> Math:
    """`term` with the star of a standardized variable: x*, or (ln P)*."""
    if isinstance(term, Name):
        return replace(term, star=True)
    return Power(term if isinstance(term, Brackets) else Brackets(term), Name("*"))


Shown = Mapping[str, Number | Name]
"""What stands for a name: its estimate or its symbol."""


def _part(part: Part, shown: Mapping[str, Name]) -> Math:
    if isinstance(part, Level):
        factor = shown.get(part.factor.name)
        index = ",".join(filter(None, [factor.index if factor else "", part.level]))
        return shown.get(part.name) or (replace(factor, index=index) if factor else Name(part.name))
    body = shown.get(to_text(part, backticks=False)) or _whole(part, shown)
    return Brackets(body) if _runs_into_a_coefficient(body) else body


def _runs_into_a_coefficient(body: Math) -> bool:
    match body:
        case Row([first, *rest]):
            return _runs_into_a_coefficient(first) or Operator("+") in rest or Operator(MINUS) in rest
        case Power(base):
            return _runs_into_a_coefficient(base)
    return isinstance(body, Number | Operator)


def _whole(node: tree.Expression, shown: Shown) -> Math:
    negative, body = _signed(node, shown)
    return Row([Operator(MINUS), _bracketed(node, body)]) if negative else body


def _signed(node: tree.Expression, shown: Shown) -> tuple[bool, Math]:
    """Whether a minus goes in front, and the rest. So `a + b*x` with b < 0 has no "+ −"."""
    match node:
        case tree.Name(name):
            if isinstance(cell := shown.get(name, Name(name)), Name):
                return False, cell
            return cell.value < 0, Number(abs(cell.value), cell.text.removeprefix(MINUS))
        case tree.Number(value):
            size = Name(_SYMBOLS[value]) if value in _SYMBOLS else Number(abs(value), number_text(abs(value)))
            return value < 0, size
        case tree.Call("I", (inside,)):
            return _signed(inside, shown)
        case tree.Sum((inside,), (sign,)):
            negative, body = _signed(inside, shown)
            return negative != (sign < 0), _bracketed(inside, body)
        case tree.Sum(arguments, signs):
            return False, _sum(arguments, signs, shown)
        case tree.Call("*", (left, right)):
            (a_negative, a), (b_negative, b) = _signed(left, shown), _signed(right, shown)
            return a_negative != b_negative, Row([_bracketed(left, a), Operator("·"), _bracketed(right, b)])
        case tree.Call("/", (top, bottom)):
            (a_negative, a), (b_negative, b) = _signed(top, shown), _signed(bottom, shown)
            return a_negative != b_negative, Fraction(a, b)
    return False, _function(node, shown)


def _sum(arguments: tuple[tree.Expression, ...], signs: tuple[int, ...], shown: Shown) -> Math:
    items: list[Math] = []
    for argument, sign in zip(arguments, signs, strict=True):
        negative, body = _signed(argument, shown)
        if (minus := negative != (sign < 0)) or items:
            items.append(Operator(MINUS if minus else "+"))
        items.append(_bracketed(argument, body))
    return Row(items)


def _function(node: tree.Expression, shown: Shown) -> Math:
    assert isinstance(node, tree.Call | tree.Text)
    if isinstance(node, tree.Text):
        return Name(to_text(node))
    if node.function in (tree.MEAN, tree.SUM):
        return Name(to_text(node, backticks=False))
    parts = [_whole(argument, shown) for argument in node.arguments]
    if node.function == "^":
        base = parts[0]
        bare = isinstance(base, Name | Brackets) or (isinstance(base, Number) and "E" not in base.text)
        return Power(base if bare else Brackets(base), parts[1])
    if node.function == "sqrt":
        return Root(parts[0])
    if not node.function.isidentifier():
        return Brackets(Row([*parts[:-1], Name(node.function), parts[-1]]))
    if len(parts) == 1:
        in_symbols = (
            node.function in _LOGARITHMS and isinstance(parts[0], Name) and parts[0] in shown.values()
        )
        return Call("ln" if in_symbols and node.function == "log" else node.function, parts[0], in_symbols)
    items = [item for part in parts for item in (Operator(","), part)][1:]
    return Call(node.function, Row(items))


def _bracketed(node: tree.Expression, body: Math) -> Math:
    while isinstance(node, tree.Call) and node.function == "I":
        node = node.arguments[0]
    return Brackets(body) if isinstance(node, tree.Sum) and len(node.arguments) > 1 else body
