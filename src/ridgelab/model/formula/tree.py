"""The expression tree that formulas, nonlinear models and SPSS commands share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ridgelab.common.errors import LimitError
from ridgelab.common.i18n import N_

MAX_NESTING = 100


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


def children(node: Expression) -> tuple[Expression, ...]:
    return node.arguments if isinstance(node, Sum | Call) else ()


def walk(root: Expression) -> Iterator[Expression]:
    """Every node, from left to right."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(children(node)))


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
        raise LimitError(
            "formula_too_deep",
            N_("The expression is nested more than {limit} levels deep. Write it more simply."),
            limit=MAX_NESTING,
        )
