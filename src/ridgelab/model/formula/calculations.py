"""The variables of a formula. A calculation on several columns, such as the a/b of log(a/b), is one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ridgelab.model.formula.functions import CENTRING, SHIFTING
from ridgelab.model.formula.tree import Call, Expression, Name, Sum, children, names_in

_RECODING = ("winsor", "reverse")
"""These make another variable even of one column."""
_KEEP_PRODUCTS = ("I", "*", "/", *CENTRING, *SHIFTING)
"""Within these, a*b is still the product of two variables."""


def calculations_in(node: Expression, *, as_term: bool = True) -> Iterator[Expression]:
    """Those that count as variables. What is then done to one, such as a log, is not part of it."""
    if not isinstance(node, Sum | Call):
        return
    function = node.function if isinstance(node, Call) else "+"
    varying = [child for child in children(node) if names_in(child)]
    as_term = as_term and function in _KEEP_PRODUCTS
    is_product = as_term and function == "*"
    if function in _RECODING or (len(varying) > 1 and len(names_in(node)) > 1 and not is_product):
        yield node
        return
    inner = [found for child in varying for found in calculations_in(child, as_term=as_term)]
    is_rescaled = function in ("*", "/") and len(varying) == 1 and inner == varying  # As (a + b)/2 is.
    yield from [node] if is_rescaled else inner


def with_names(node: Expression, names: Mapping[Expression, str]) -> Expression:
    """`node` with these calculations under their names."""
    if not names or not isinstance(node, Sum | Call):
        return node
    inner = node.arguments[0] if isinstance(node, Call) and node.function == "I" else node
    if inner in names:
        return Name(names[inner])
    return replace(node, arguments=tuple(with_names(argument, names) for argument in node.arguments))
