"""The expression tree that formulas, nonlinear models and SPSS commands share, and its text."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_
from ridgelab.data.cells import as_ascii

MAX_NESTING = 100
"""An expression that is nested more levels deep is refused."""

_LETTER = r"[^\s\x00-\x40\x5b-\x5e\x60\x7b-\x7f]"
NAME = rf"{_LETTER}(?:{_LETTER}|[0-9.])*"
"""Any script, marks and signs included: all but blanks and ASCII punctuation, and no digit or dot first."""
_NAME = re.compile(NAME)

MEAN, SUM = "mean", "sum"
"""Of a row's items. The first argument is the fewest that must be present, which is typed last, as min=."""
SPAN = "to"
"""`A1 to A5`, until the columns between them are known."""
NUMBERED = re.compile(r"(.*?)([0-9]{1,9})(\D*)")
"""The name of an item such as A1: what stands before its number, the number, and what follows."""

_SUM, _SIGN, _ATOM = 5, 8, 10
_BINDING = {"=": 0, "|": 1, "&": 2, "!": 3, "*": 6, "/": 6, ":": 7, "^": 9}
_BINDING |= dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 4)


@dataclass(frozen=True, slots=True)
class Number:
    value: float


@dataclass(frozen=True, slots=True)
class Text:
    value: str


@dataclass(frozen=True, slots=True)
class Name:
    """A column or a parameter."""

    name: str


@dataclass(frozen=True, slots=True)
class Dot:
    """All the other columns."""


@dataclass(frozen=True, slots=True)
class Sum:
    """Each argument times its sign, 1 or −1, added up. It is flat so that a long sum is not deep."""

    arguments: tuple["Expression", ...]
    signs: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Call:
    """A function or an operator, such as `log`, `*` or `<=`, applied to its arguments."""

    function: str
    arguments: tuple["Expression", ...]


Expression = Number | Text | Name | Dot | Sum | Call

EVERY_ITEM = Number(math.inf)
"""What a mean or a sum needs, unless it is given min=."""


def children(node: Expression) -> tuple[Expression, ...]:
    return node.arguments if isinstance(node, Sum | Call) else ()


def walk(root: Expression) -> Iterator[Expression]:
    """Every node, from left to right."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(children(node)))


def calls_in(root: Expression, *functions: str) -> Iterator[Call]:
    """Every call of any of these functions, from left to right."""
    return (node for node in walk(root) if isinstance(node, Call) and node.function in functions)


def names_in(root: Expression) -> tuple[str, ...]:
    """The names that occur, in order, each once."""
    if isinstance(root, Name):
        return (root.name,)
    return tuple(dict.fromkeys(node.name for node in walk(root) if isinstance(node, Name)))


def rebuilt(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """`node` with each of its nodes put through `change`, the innermost first."""
    if isinstance(node, Sum | Call):
        node = replace(node, arguments=tuple(rebuilt(argument, change) for argument in node.arguments))
    return change(node)


def substitute(node: Expression, replacement: Callable[[str], Expression]) -> Expression:
    """`node` with `replacement(name)` in place of each name."""
    return rebuilt(node, lambda part: replacement(part.name) if isinstance(part, Name) else part)


def check_nesting(root: Expression) -> None:
    """Refuse a tree too deep for the recursive functions that work on trees."""
    layer = [root]
    for _ in range(MAX_NESTING):
        layer = [child for node in layer for child in children(node)]
    if layer:
        raise too_deep(MAX_NESTING)


def too_deep(limit: int) -> LimitError:
    template = N_("The expression is nested more than {limit} levels deep. Write it more simply.")
    return LimitError("formula_too_deep", template, limit=limit)


def is_plain(name: str) -> bool:
    """Whether `name` needs no backticks."""
    return _NAME.fullmatch(as_ascii(name)) is not None


def quoted(name: str) -> str:
    """`name` as a formula must spell it."""
    return name if is_plain(name) else "`" + name.replace("`", "``") + "`"


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def to_text(node: Expression, *, backticks: bool = True) -> str:
    """With `backticks`, parsing the text gives `node` again."""
    return _printed(node, 0, backticks)


def operand_text(node: Expression, *, backticks: bool = True) -> str:
    """As `to_text`, in brackets unless it can stand beside any operator but a power."""
    return _printed(node, _SIGN + 1, backticks)


def _printed(node: Expression, needed: int, backticks: bool) -> str:
    text, binding = _bare(node, backticks)
    return text if binding >= needed else f"({text})"


def _bare(node: Expression, backticks: bool) -> tuple[str, int]:
    """The text, and how tightly it holds together."""
    match node:
        case Name(name):
            return quoted(name) if backticks else name, _ATOM
        case Number(value):
            text = "pi" if value == math.pi and not backticks else number_text(value)
            return text, _SIGN if value < 0 else _ATOM
        case Text(text):
            return '"' + text.replace('"', '""') + '"', _ATOM
        case Sum((argument,), (sign,)):
            return ("-" if sign < 0 else "+") + _printed(argument, _SIGN, backticks), _SIGN
        case Sum(arguments, signs):
            parts = [
                (" - " if sign < 0 else " + ") + _printed(argument, _SUM + 1, backticks)
                for argument, sign in zip(arguments, signs, strict=True)
            ]
            return ("-" if signs[0] < 0 else "") + "".join(parts)[3:], _SUM
        case Call(function, arguments) if function in _BINDING:
            return _operation(function, arguments, backticks), _BINDING[function]
        case Call("to", ends):
            return " to ".join(_printed(end, _ATOM, backticks) for end in ends), _ATOM
        case Call("mean" | "sum" as function, (Number() as fewest, *items)):
            listed = [_printed(x, 0, backticks) for x in (items if backticks else in_spans(items))]
            listed += [f"min={number_text(fewest.value)}"] * (fewest != EVERY_ITEM)
            return f"{function}({', '.join(listed)})", _ATOM
        case Call(function, arguments):
            return f"{function}({', '.join([_printed(x, 0, backticks) for x in arguments])})", _ATOM
    return ".", _ATOM


def in_spans(items: Sequence[Expression]) -> Iterator[Expression]:
    """Three or more items that are numbered in a row, as `A1 to A3`."""

    def run_of(place: int) -> object:
        item = items[place]
        found = isinstance(item, Name) and NUMBERED.fullmatch(item.name)
        return (found[1], int(found[2]) - place, found[3]) if found else place

    for _, places in groupby(range(len(items)), run_of):
        run = [items[place] for place in places]
        yield from [Call(SPAN, (run[0], run[-1]))] if len(run) > 2 else run


def _operation(symbol: str, operands: tuple[Expression, ...], backticks: bool) -> str:
    binding = _BINDING[symbol]
    match symbol, operands:
        case "!", (operand,):
            return "!" + _printed(operand, binding, backticks)
        case "=", (Text(keyword), value):
            return f"{keyword}={_printed(value, 0, backticks)}"
        case "^", (base, exponent):
            return f"{_printed(base, _ATOM, backticks)}^{_printed(exponent, _SIGN, backticks)}"
    left = _printed(operands[0], binding + (binding == _BINDING["<"]), backticks)
    right = _printed(operands[1], binding + 1, backticks)
    return f"{left} {symbol} {right}" if binding < _SUM else f"{left}{symbol}{right}"
