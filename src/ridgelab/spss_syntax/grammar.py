"""What follows a command's name: subcommands, or an expression in the tree that formulas use."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple

from lark import Lark, Token, UnexpectedInput, v_args

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.model.formula.parser import ArithmeticBuilder
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Text, check_nesting

Item = Name | Number | Text | tuple["Item", ...]
"""A word or sign, a number, a quoted text, or the items between brackets."""

_EXCERPT = 30
_END_OF_WORD = r"(?![\w.@#$])"

# SPSS's ** groups from the left, and binds more tightly than a sign.
_GRAMMAR = rf"""
parts: part ("/" part)*
part: (_simple | group)*
group: "(" _simple* ")"
_simple: word | number | text | "," | "="
word: NAME | SYMBOL
number: SIGNED_NUMBER

assignment: NAME "=" expression
conditional: expression assignment
?expression: conjunction | expression OR conjunction -> operation
?conjunction: negation | conjunction AND negation -> operation
?negation: comparison | _NOT negation -> negation_
?comparison: sum | sum (COMPARE | equals) sum -> operation
equals: "="
?sum: product (SIGN product)*
?product: signed | product (TIMES | over) signed -> operation
over: "/"
?signed: power | SIGN signed -> signed_
?power: atom | power POWER exponent -> operation
?exponent: atom | SIGN exponent -> signed_
?atom: NUMBER -> number | NAME -> word | text | "(" expression ")"
     | NAME "(" argument ("," argument)* ")" -> call
?argument: expression | NAME _TO NAME -> span
text: STRING

OR.2: /\||or{_END_OF_WORD}/i
AND.2: /&|and{_END_OF_WORD}/i
_NOT.2: /[~¬](?!=)|not{_END_OF_WORD}/i
COMPARE.2: /<>|[<>~¬]=|[<>]|(eq|ne|lt|le|gt|ge){_END_OF_WORD}/i
_TO.2: /to{_END_OF_WORD}/i
POWER.2: "**"
TIMES: "*"
SIGN: /[+-]/
SYMBOL: /[*+;:<>&|~#-]/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
SIGNED_NUMBER.2: SIGN? NUMBER
NAME: /([A-Za-z@$]|[^\s -~¬])([\w.@#$]|[^\s -~¬])*/
STRING: /'([^'\n]|'')*'|"([^"\n]|"")*"/
%ignore /\s+/
"""


SPAN = " TO "
"""The function that stands for `a TO b` among the arguments of another."""


class Assignment(NamedTuple):
    """What COMPUTE or IF says. Only IF has a test."""

    target: str
    value: Expression
    test: Expression | None = None


@v_args(inline=True)
class _Builder(ArithmeticBuilder):
    operators: ClassVar[Mapping[str, str]] = {
        **{"or": "|", "and": "&", "**": "^", "<>": "!=", "~=": "!=", "¬=": "!="},
        **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
    }

    def parts(self, *parts: tuple[Item, ...]) -> list[tuple[Item, ...]]:
        return [part for part in parts if part]

    def part(self, *items: Item) -> tuple[Item, ...]:
        return items

    group = part

    def word(self, token: Token) -> Name:
        return Name(str(token))

    def text(self, token: Token) -> Text:
        return Text(token[1:-1].replace(token[0] * 2, token[0]))

    def assignment(self, target: Token, value: Expression) -> Assignment:
        return Assignment(str(target), value)

    def conditional(self, test: Expression, assignment: Assignment) -> Assignment:
        return assignment._replace(test=test)

    def equals(self) -> str:
        return "=="

    def over(self) -> str:
        return "/"

    def call(self, name: Token, *arguments: Expression) -> Expression:
        return Call(name.upper(), arguments)

    def span(self, first: Token, last: Token) -> Expression:
        return Call(SPAN, (Name(str(first)), Name(str(last))))


@cache
def _parser() -> Lark:
    starts = ["parts", "expression", "assignment", "conditional"]
    return Lark(_GRAMMAR, start=starts, parser="lalr", transformer=_Builder())


def _parse(text: str, start: str) -> Any:
    try:
        built: Any = _parser().parse(text, start=start)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            template = N_("The command ends too soon. A name, a number or a closing bracket is missing.")
            raise FormulaError("command_incomplete", template) from None
        raise unexpected(" ".join(text[error.pos_in_stream :][:_EXCERPT].split())) from None
    for node in built if isinstance(built, tuple) else [built]:
        check_nesting(node)
    return built


def unexpected(text: str) -> FormulaError:
    return FormulaError(
        "command_syntax",
        N_(
            "The command cannot be read from here on: {text}. Check the spelling, the brackets and the "
            "quotation marks, and that each command ends with a period."
        ),
        text=text,
    )


def parse_parts(text: str) -> list[tuple[Item, ...]]:
    """The items between slashes, without commas and equals signs."""
    parts: list[tuple[Item, ...]] = _parse(text, "parts")
    return parts


def parse_expression(text: str) -> Expression:
    """Functions keep SPSS's names, in capitals."""
    expression: Expression = _parse(text, "expression")
    return expression


def parse_assignment(text: str, *, conditional: bool) -> Assignment:
    assignment: Assignment = _parse(text, "conditional" if conditional else "assignment")
    return assignment
