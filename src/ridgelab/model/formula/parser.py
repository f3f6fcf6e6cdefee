"""Text to expression trees."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, ClassVar

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedInput, v_args
from lark.exceptions import VisitError
from lark.lexer import TerminalDef

from ridgelab.common.errors import FormulaError, LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import as_ascii
from ridgelab.model.formula.functions import ALIASES, FUNCTIONS, MODEL_FUNCTIONS
from ridgelab.model.formula.tree import (
    EVERY_ITEM,
    MEAN,
    NAME,
    SPAN,
    SUM,
    Call,
    Dot,
    Expression,
    Name,
    Number,
    Sum,
    Text,
    check_nesting,
)

MAX_LENGTH = 1_000_000
"""A formula of more characters is refused."""
MAX_SIGNS = 100_000
"""A formula with more operators and brackets is refused."""
_SIGNS = "+-*/^:()<>=!&|,~"
_EXCERPT = 30

_QUOTED = r"""`(?:[^`]|``)*+`|"(?:[^"]|"")*+"|'(?:[^']|'')*+'"""

_GRAMMAR = r"""
formula: sum | expression ("~" | "=") sum
?expression: conjunction | expression OR conjunction -> operation
?conjunction: negation | conjunction AND negation -> operation
?negation: comparison | "!" negation -> negation_
?comparison: sum | sum COMPARE sum -> operation
?sum: product (SIGN product)*
?product: interaction | product TIMES interaction -> operation
?interaction: signed | interaction COLON signed -> operation
?signed: power | SIGN signed -> signed_
?power: atom | atom POWER signed -> operation
?atom: NUMBER -> number | NAME -> name | QUOTED -> quoted | "." -> dot | "(" expression ")"
     | NAME "(" argument ("," argument)* ")" -> call
?argument: expression | NAME "=" expression -> keyword | atom ("~" | _TO) atom -> span
_TO: /\x01+/
OR: /\|\|?/
AND: /&&?/
COMPARE.2: /[<>=!]=|[<>]/
SIGN: /[+-]/
POWER.2: /\^|\*\*/
TIMES: /[*\/]/
COLON: ":"
NUMBER.2: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /\w+/
QUOTED: /`+/
%ignore /\s+/
"""
_QUOTED_IN_TYPED = re.compile(_QUOTED + r"|｀[^｀]*｀|“[^“”]*”|‘[^‘’]*’|＂[^＂]*＂|＇[^＇]*＇")
_TO = re.compile(r"(?<=\s)(?:to|至|到|から)(?=\s+[^\s~=+*/^:<>!&|,)-])", re.IGNORECASE)
_AFTER_A_NAME = re.compile(r"[^\s~=+*/^:<>!&|,(-]\s+\Z")

Span = tuple[int, int]


@cache
def _parser() -> Lark:
    def set_pattern(terminal: TerminalDef) -> None:
        if terminal.name == "NAME":  # Not in the grammar, where Lark would expand its escapes.
            terminal.pattern.value = NAME

    return Lark(
        _GRAMMAR, start=["formula", "expression"], parser="lalr", lexer="basic", edit_terminals=set_pattern
    )


def parse_expression(text: str, names: Iterable[Span] = ()) -> Expression:
    """The tree of `text`. `evaluate.check` tells whether it can be computed."""
    return _parse(text, "expression", names)[0]


def parse_formula(text: str, names: Iterable[Span] = ()) -> tuple[Expression, Expression | None]:
    """The two sides of `y ~ x`; the right is None for `y` alone. Each span in `names` is one name."""
    left, *right = _parse(text, "formula", names)
    return left, right[0] if right else None


def check_text(text: object) -> None:
    """Refuse anything but text of a length that can be parsed."""
    if not isinstance(text, str) or not text.strip():
        raise FormulaError("no_formula", N_('A formula is needed, as text such as "y ~ x1 + x2".'))
    if len(text) > MAX_LENGTH:
        raise LimitError(
            "formula_too_long",
            N_("The formula has {length} characters; the limit is {limit}. Write . for all other columns."),
            length=len(text),
            limit=MAX_LENGTH,
        )


def quoted_spans(text: str) -> list[Span]:
    """Where the names in backticks and the texts in quotation marks are."""
    return [match.span() for match in _QUOTED_IN_TYPED.finditer(text)]


def _parse(text: str, start: str, names: Iterable[Span]) -> list[Expression]:
    check_text(text)
    # The parser sees a stand-in of the same length, so that each token's place gives what was typed.
    shown = list(as_ascii(text).replace("`", '"'))
    for spans, filler in ((names, "_"), (quoted_spans(text), "`")):
        for first, end in spans:
            shown[first:end] = filler * (end - first)
    stand_in = _with_spans_marked("".join(shown))
    if sum(map(stand_in.count, _SIGNS)) > MAX_SIGNS:
        raise LimitError(
            "formula_too_long",
            N_("The formula has more than {limit} operators and brackets. Write . for all other columns."),
            limit=MAX_SIGNS,
        )
    try:
        built = _Builder(text).transform(_parser().parse(stand_in, start=start))
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    except VisitError as error:
        raise error.orig_exc from None
    sides = built if isinstance(built, list) else [built]
    for side in sides:
        check_nesting(side)
    return sides


def _with_spans_marked(text: str) -> str:
    """The word `to` is a name like any other, unless it stands between two."""

    def marked(word: re.Match[str]) -> str:
        between = _AFTER_A_NAME.search(text[max(word.start() - _EXCERPT, 0) : word.start()])
        return "\x01" * len(word[0]) if between else word[0]

    return _TO.sub(marked, text)


@v_args(inline=True)
class ArithmeticBuilder(Transformer_NonRecursive[Token, Expression]):
    """The nodes that formulas and SPSS's expressions build alike."""

    operators: ClassVar[Mapping[str, str]] = {"**": "^", "&&": "&", "||": "|"}
    """The other spellings of operators, in lower case."""

    def operation(self, left: Expression, symbol: str, right: Expression) -> Expression:
        return Call(self.operators.get(symbol.lower(), str(symbol)), (left, right))

    def negation_(self, operand: Expression) -> Expression:
        return Call("!", (operand,))

    def sum(self, *parts: Any) -> Expression:
        return Sum(parts[::2], (1, *(-1 if sign == "-" else 1 for sign in parts[1::2])))

    def signed_(self, sign: Token, operand: Expression) -> Expression:
        return Sum((operand,), (-1,)) if sign == "-" else operand

    def number(self, token: Token) -> Expression:
        if math.isinf(value := float(token)):
            raise FormulaError(
                "number_too_large", N_("The number {text} is too large."), text=token[:_EXCERPT]
            )
        return Number(value)


@v_args(inline=True)
class _Builder(ArithmeticBuilder):
    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self._text = text

    def _typed(self, token: Token) -> str:
        return self._text[token.start_pos : token.end_pos]

    def formula(self, *sides: Expression) -> list[Expression]:
        return list(sides)

    def name(self, token: Token) -> Expression:
        return Name(self._typed(token))

    def quoted(self, token: Token) -> Expression:
        typed = self._typed(token)
        inner = typed[1:-1].replace(typed[-1] * 2, typed[-1])
        return Name(inner) if typed[0] in "`｀" else Text(inner)

    def dot(self) -> Expression:
        return Dot()

    def keyword(self, token: Token, value: Expression) -> Expression:
        return Call("=", (Text(token.lower()), value))

    def span(self, *ends: Expression) -> Expression:
        return Call(SPAN, ends)

    def call(self, token: Token, *arguments: Expression) -> Expression:
        typed = self._typed(token)
        name = as_ascii(typed).lower().removeprefix("np.")
        # C(g) is a factor, as in statsmodels, but c(x) is likelier a parameter that lacks its *.
        name = ALIASES.get(name, name) if typed != "c" else name
        match arguments if name in (MEAN, SUM) else ():
            case (*items, Call("=", (Text("min"), Number() as fewest))):
                arguments = (fewest, *items)
            case (_, *_):
                arguments = (EVERY_ITEM, *arguments)
        return Call(name if name in FUNCTIONS or name in MODEL_FUNCTIONS else typed, arguments)


def _syntax_error(text: str, error: UnexpectedInput) -> FormulaError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return FormulaError(
            "formula_incomplete",
            N_(
                "The formula ends too soon: {excerpt} ◀ A name, a number or a closing bracket is missing "
                "here."
            ),
            excerpt=_excerpt(text, max(0, len(text) - 2 * _EXCERPT), len(text)),
        )
    first = error.pos_in_stream or 0
    end = first + min(len(token or " "), _EXCERPT)
    return FormulaError(
        "formula_syntax",
        N_(
            "The formula cannot have '{token}' at character {position}: {before}▶{token}◀{after} . "
            "Join terms with +, write * to multiply, and put a name that holds blanks or signs between "
            "backticks, as in `rail passengers`."
        ),
        token=text[first:end],
        position=first + 1,
        before=_excerpt(text, max(0, first - _EXCERPT), first),
        after=text[end : end + _EXCERPT] + ("…" if len(text) > end + _EXCERPT else ""),
    )


def _excerpt(text: str, first: int, end: int) -> str:
    return ("…" if first else "") + text[first:end]
