"""A condition on rows: an expression of the formula language, in the spellings that people bring to it."""

import re
from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import as_ascii
from ridgelab.data.dates import first_days
from ridgelab.data.moments import read_moments
from ridgelab.data.source import Wanted
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.comparisons import MIRRORED, SoughtTexts, span_of, within
from ridgelab.model.formula.evaluate import check, check_functions, evaluate
from ridgelab.model.formula.lowering import lowered
from ridgelab.model.formula.parser import check_text, parse_expression, quoted_spans
from ridgelab.model.formula.periods import Cells
from ridgelab.model.formula.terms import resolved
from ridgelab.model.formula.tree import (
    Call,
    Expression,
    Name,
    Number,
    Sum,
    Text,
    calls_in,
    names_in,
    quoted,
    rebuilt,
    to_text,
)
from ridgelab.numerics.dd import Array

_DAYS = "\0"
"""Before the name of a column of text, its times as days."""
_HELD = re.compile("\ue000([0-9]+)\ue001")
_OPERAND = r"(-?[^\s<>=!&|(),]+(?:\([^()]*\))?)"
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), meaning)
    for pattern, meaning in (
        (r"[≥≧⩾]|=>", ">="),
        (r"[≤≦⩽]|=<", "<="),
        (r"≠|<>|[~^]=", "!="),
        (r"(?<![<>=!])=(?!=)", "=="),
        (rf"\sbetween\s+{_OPERAND}\s+and\s+{_OPERAND}", r" == between(\1, \2)"),
        (r"\snot\s+in\s*(?:c?\(|\[)", " != among("),
        (r"(?:\sin|%in%)\s*(?:c?\(|\[)", " == among("),
        (r"\]", ")"),
        (r"(?<=\d) ?(?:~|\.\.|:|to|至|到) ?(?=\d)", "-"),  # A range, which is refused in one spelling.
        (r"(?<![a-z_.])and(?![\w.])(?<![^\s\d)\ue001]and)|(?<=[\s\d)\ue001])(?:并且|而且|且|かつ)", " & "),
        (r"(?<![a-z_.])or(?![\w.])(?<![^\s\d)\ue001]or)|(?<=[\s\d)\ue001])(?:或者|或|または)", " | "),
        (r"(?<![\w.])not(?![\w.])", " !"),
        (rf"([<>]=?)\s*{_OPERAND}\s*(?=[<>])", r"\1 \2 & \2 "),
    )
]
_BARE_TIME = re.compile(
    r"(?<![\w.])(?:(?:19|20)\d\d(?:([-/.])\d\d?\1\d\d?(?:[ t]\d\d?:\d\d(?::\d\d)?)?|[-/]\d\d?|\.10|[qm]\d\d?"
    r"|年度?(?:\d\d?月(?:\d\d?日)?)?)|\d\d?\.\d\d?\.(?:19|20)\d\d)(?![\d.])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Condition:
    text: str
    """As it was typed."""
    expression: Expression
    wanted: Wanted

    def sought(self) -> SoughtTexts:
        return SoughtTexts.of([self.expression])

    def on(self, cells: Cells) -> Array:
        """Not 0 where it holds, and NaN where it rests on a missing value."""
        values = dict(cells)
        for name in names_in(self.expression):
            if name.startswith(_DAYS):
                years, days = read_moments(cells[name.removeprefix(_DAYS)])
                values[name] = np.where(np.isnan(days), first_days(years), days)
        holds: Array = evaluate(self.expression, values)
        return holds


def condition_tree(text: str, columns: Columns) -> Expression:
    """`text` in the formula language, with its names as they were typed."""
    check_text(text)
    return rebuilt(parse_expression(_respelled(text, columns)), lambda node: _spelled_out(node, columns))


def parse_condition(text: str, columns: Columns) -> Condition:
    parsed = condition_tree(text, columns)
    check_functions(parsed)
    expression = rebuilt(resolved(parsed, columns), lambda node: _ordered_in_time(node, columns))
    check(expression, columns.text_names)
    joined = calls_in(expression, "&", "|")
    for part in (expression, *(argument for node in joined for argument in node.arguments)):
        if not names_in(part):
            raise FormulaError(
                "constant_condition",
                N_(
                    "{expression} names no column, so it says nothing about a row. Write each comparison in "
                    "full, as in year == 2019 or year == 2020."
                ),
                expression=to_text(part),
            )
    names = (name.removeprefix(_DAYS) for name in names_in(expression))
    return Condition(text, lowered(expression), {name: columns.exact[name].kind for name in names})


def _respelled(text: str, columns: Columns) -> str:
    """`text` in the signs of the formula language. Names and quoted text are held aside meanwhile."""
    text = re.sub("[「『]([^「」『』]*)[」』]", r'"\1"', text)
    spans = [(first, end, text[first:end]) for first, end in quoted_spans(text)]
    spans += [(first, end, quoted(name)) for first, end, name in columns.spelled_out(text)[0]]
    held: list[str] = []

    def hold(piece: str) -> str:
        held.append(piece)
        return f"\ue000{len(held) - 1}\ue001"

    pieces, done = [], 0
    for first, end, piece in sorted(spans):
        pieces += [text[done:first], hold(piece)]
        done = end
    text = as_ascii("".join([*pieces, text[done:]])).replace("\ue000", " \ue000")
    text = _BARE_TIME.sub(lambda time: hold(f'"{time[0]}"'), text)
    for pattern, meaning in _SPELLINGS:
        text = pattern.sub(meaning, " ".join(text.split()))
    return _HELD.sub(lambda place: "".join(held[int(place[1]) :][:1]), text)


def _spelled_out(node: Expression, columns: Columns) -> Expression:
    """A list or a range as comparisons, and a word that is no column as the text that it must be."""
    match node:
        case Call("==" | "!=" as symbol, (left, Call("among", values))):
            tests = tuple(_spelled_out(Call("==", (left, value)), columns) for value in values)
            return Call(">" if symbol == "==" else "==", (Sum(tests, (1,) * len(tests)), Number(0.0)))
        case Call("==", (left, Call("between", (low, high)))):
            return Call("&", (Call(">=", (left, low)), Call("<=", (left, high))))
        case Call(symbol, (Name(name) as left, Name(word))) if symbol in MIRRORED:
            if columns.matches(word):
                return node
            column = columns.find(name)
            if column.kind != "number" or column.value_labels or span_of(Text(word)):
                return Call(symbol, (left, Text(word)))
            if word.lower() in ("true", "false"):
                return Call(symbol, (left, Number(float(word.lower() == "true"))))
    return node


def _ordered_in_time(node: Expression, columns: Columns) -> Expression:
    """Text has an order where it is a time, as 2021Q1 is."""
    symbol: str
    match node:
        case Call("<" | "<=" | ">" | ">=" as symbol, (Number() | Text() as value, Name(name))):
            symbol = MIRRORED[symbol]
        case Call("<" | "<=" | ">" | ">=" as symbol, (Name(name), Number() | Text() as value)):
            pass
        case _:
            return node
    span = span_of(value) if name in columns.text_names else None
    return within(Name(_DAYS + name), symbol, *span) if span else node
