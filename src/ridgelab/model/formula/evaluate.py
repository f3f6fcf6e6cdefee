"""The value of an expression: in doubles, in double-doubles, or with its exact derivatives."""

import difflib
from collections.abc import Container, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.common.errors import FormulaError
from ridgelab.common.i18n import N_
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.functions import (
    ACROSS_ROWS,
    CENTRING,
    FUNCTIONS,
    MODEL_FUNCTIONS,
    SHIFTING,
    TERM_FUNCTIONS,
)
from ridgelab.model.formula.tree import (
    SPAN,
    Call,
    Dot,
    Expression,
    Name,
    Number,
    Sum,
    Text,
    calls_in,
    children,
    names_in,
    to_text,
    too_deep,
    walk,
)
from ridgelab.numerics.dd import DD, Array

MAX_LAG = 10_000
"""`lag` and `diff` refuse to look back more periods."""
MAX_NESTED_ACROSS_ROWS = 6
"""A formula is refused if `lag`, `diff`, `center`, `scale` and `winsor` are nested more levels deep."""

_TERM_SYNTAX = (":", "=", SPAN, *TERM_FUNCTIONS)

Values = Mapping[str, ColumnValues | float]
"""A double, an array of doubles or an array of text for each name."""

Slopes = dict[str, Array | float]
"""The derivative by each parameter that an expression holds."""


def check(node: Expression, text_names: Container[str] = (), *, across_rows: bool = False) -> None:
    """Refuse an expression that `evaluate` could not turn into numbers. `text_names` hold text.

    `across_rows` allows the functions that have to be lowered first.
    """
    if isinstance(node, Text):
        template = N_(
            "{expression} is text, but a number is needed here. Write a column's name without quotation "
            "marks, or between backticks. Text can only be compared with a column of text."
        )
        raise FormulaError("text_as_number", template, expression=to_text(node))
    if _is_text(node, text_names):
        template = N_(
            "{expression} is text, but a number is needed here. "
            'To turn text into 0 and 1, compare it, as in (group == "A").'
        )
        raise FormulaError("text_as_number", template, expression=to_text(node))
    if isinstance(node, Call) and node.function == SPAN:
        template = N_("{expression} can stand only among the items of mean() or sum().")
        raise FormulaError("bad_items", template, expression=to_text(node))
    if isinstance(node, Dot) or (isinstance(node, Call) and node.function in _TERM_SYNTAX):
        template = N_("{expression} can stand only as a term of a linear model, not inside a calculation.")
        raise FormulaError("term_in_expression", template, expression=to_text(node))
    if isinstance(node, Call) and node.function in ACROSS_ROWS:
        _check_across_rows(node, across_rows)
    elif isinstance(node, Call):
        _check_known(node)
        _check_items(node)
        _check_argument_count(node)
        takes_text = node.function in ("==", "!=", "missing")
        if takes_text and all(_is_text(argument, text_names) for argument in node.arguments):
            return
    for child in children(node):
        check(child, text_names, across_rows=across_rows)


def _check_across_rows(call: Call, allowed: bool) -> None:
    if not allowed:
        raise FormulaError(
            "needs_linear_model",
            N_("{expression} needs the other rows, so it can be used only in the formula of a linear model."),
            expression=to_text(call),
        )
    if _depth_across_rows(call) > MAX_NESTED_ACROSS_ROWS:
        raise too_deep(MAX_NESTED_ACROSS_ROWS)
    match call.arguments:
        case (argument, Number(share)) if call.function == "winsor" and names_in(argument):
            if 0 <= share < 0.5 and not any(calls_in(argument, *CENTRING)):
                return
        case (argument,) if call.function != "winsor" and names_in(argument):
            return
        case (argument, Number(periods)) if call.function in SHIFTING and names_in(argument):
            fewest = 1 if call.function == "diff" else 0
            if periods % 1 == 0 and fewest <= periods <= MAX_LAG:
                return
    if call.function in CENTRING:
        template = N_("{expression} needs one column or calculation, as in {name}(x) or {name}(log(x)).")
    elif call.function == "winsor":
        template = N_(
            "{expression} needs a column and the share to pull in at each end, below 0.5, as in "
            "winsor(x, 0.01) for 1%. Any center() or scale() goes outside it."
        )
    else:
        template = N_(
            "{expression} needs a column and, if not 1, a whole number of periods up to {limit}, as in "
            "{name}(x) or {name}(x, 2)."
        )
    raise FormulaError(
        "argument_count", template, expression=to_text(call), name=call.function, limit=MAX_LAG
    )


def _check_items(call: Call) -> None:
    match call:
        case Call("mean" | "sum", (Number(fewest), *items)):
            if len(items) < 2 or any(map(_is_likelier_a_span, items)):
                template = N_(
                    "{expression} needs two or more items of a row, as in {name}(A1, A2) or {name}(A1 to "
                    "A5). Put a difference inside I(). To take away a column's mean, write center(x)."
                )
            elif not (np.isinf(fewest) or (fewest % 1 == 0 and 1 <= fewest <= len(items))):
                template = N_("In {expression}, min must be a whole number, from 1 to the number of items.")
            else:
                return
        case Call("reverse", arguments):
            ends = arguments[1:]
            if len(ends) == 2 and all(map(_is_constant, ends)) and evaluate(Call("<", ends), {}):
                return
            template = N_(
                "{expression} needs an item, then its lowest and its highest possible answer, as in "
                "reverse(A1, 1, 5)."
            )
        case _:
            return
    raise FormulaError("bad_items", template, expression=to_text(call), name=call.function)


def _is_likelier_a_span(item: Expression) -> bool:
    """As A1-A5 is."""
    return (
        isinstance(item, Sum) and item.signs == (1, -1) and all(isinstance(x, Name) for x in item.arguments)
    )


def _is_constant(node: Expression) -> bool:
    return all(isinstance(part, Number | Sum) for part in walk(node))


def _depth_across_rows(node: Expression) -> int:
    own = isinstance(node, Call) and node.function in ACROSS_ROWS
    return own + max(map(_depth_across_rows, children(node)), default=0)


def _is_text(node: Expression, text_names: Container[str]) -> bool:
    return isinstance(node, Text) or (isinstance(node, Name) and node.name in text_names)


def check_functions(root: Expression) -> None:
    """Refuse a call of a function that does not exist."""
    for node in walk(root):
        if isinstance(node, Call):
            _check_known(node)


def _check_known(call: Call) -> None:
    if call.function in FUNCTIONS or call.function in (*_TERM_SYNTAX, *MODEL_FUNCTIONS):
        return
    known = sorted([*filter(str.isidentifier, FUNCTIONS), *MODEL_FUNCTIONS], key=str.lower)
    nearest = difflib.get_close_matches(call.function.lower(), known)
    raise FormulaError(
        "unknown_function",
        N_(
            "There is no function '{name}'. To multiply, write * before the bracket; if the brackets are "
            "part of a column's name, put the name between backticks: `{name}(…)`. The functions, nearest "
            "first, are: {functions}."
        ),
        name=call.function,
        functions=", ".join(dict.fromkeys([*nearest, *known])),
    )


def _check_argument_count(call: Call) -> None:
    function = FUNCTIONS[call.function]
    if not function.fewest <= len(call.arguments) <= function.most:
        raise FormulaError(
            "argument_count",
            N_("{expression} has the wrong number of arguments: {found} where {needed} would do."),
            expression=to_text(call),
            found=len(call.arguments),
            needed=function.fewest,
        )


@np.errstate(all="ignore")
def evaluate(node: Expression, values: Values) -> Any:
    """The value of a checked expression: NaN where it is missing or undefined, a scalar if constant."""
    return _evaluate(node, values, ())[0]


@np.errstate(all="ignore")
def differentiate(node: Expression, values: Values, parameters: Container[str]) -> tuple[Array, Slopes]:
    """The value, and its derivatives by the chain rule. A derivative that is left out is zero."""
    return _evaluate(node, values, parameters)


def _evaluate(node: Expression, values: Values, parameters: Container[str]) -> tuple[Any, Slopes]:
    match node:
        case Name(name):
            return np.asarray(values[name]), {name: 1.0} if name in parameters else {}
        case Number(number):
            return np.float64(number), {}
        case Text(text):
            return np.array(text, dtype=object), {}
        case Sum(arguments, signs):
            total: Any = 0.0
            slopes: Slopes = {}
            for argument, sign in zip(arguments, signs, strict=True):
                value, inner = _evaluate(argument, values, parameters)
                total = total + value if sign > 0 else total - value
                _chain(slopes, sign, inner)
            return total, slopes
    assert isinstance(node, Call)
    function = FUNCTIONS[node.function]
    operands, inners = zip(
        *[_evaluate(argument, values, parameters) for argument in node.arguments], strict=True
    )
    value, slopes = function.compute(*operands), {}
    for i, inner in enumerate(inners):
        if inner and function.slope:
            _chain(slopes, function.slope(i, value, *operands), inner)
    return value, slopes


def _chain(slopes: Slopes, outer: Array | float, inner: Slopes) -> None:
    """Add `outer` times each of the `inner` derivatives to `slopes`."""
    for name, slope in inner.items():
        product = outer * slope
        if np.isnan(product).any():
            # Zero wins over infinity: sqrt(b*x) is flat in b at x = 0, and so is 1/(1 + exp(b*x)) far out.
            product = np.where((outer == 0) | (slope == 0), 0.0, product)
        slopes[name] = slopes[name] + product if name in slopes else product


@np.errstate(all="ignore")
def evaluate_precisely(node: Expression, values: Values) -> Any:
    """As `evaluate`, but a `DD` where the last step is + − × ÷ or a whole power."""
    if isinstance(node, Name | Number | Text | Dot):
        return evaluate(node, values)
    operands = [evaluate_precisely(argument, values) for argument in node.arguments]
    rounded = [operand.hi if isinstance(operand, DD) else operand for operand in operands]
    if isinstance(node, Sum):
        plain = sum(sign * operand for sign, operand in zip(node.signs, rounded, strict=True))
        signed = (DD.of(x) if sign > 0 else -DD.of(x) for sign, x in zip(node.signs, operands, strict=True))
        return _where_finite(reduce(DD.__add__, signed), plain)
    function = FUNCTIONS[node.function]
    plain = function.compute(*rounded)
    precise = function.precise(*map(DD.of, operands)) if function.precise else None
    return plain if precise is None else _where_finite(precise, plain)


@np.errstate(all="ignore")
def multiply_precisely(a: Array | DD, b: Array | DD) -> DD:
    """The product of two outcomes of `evaluate_precisely`."""
    a, b = DD.of(a), DD.of(b)
    return _where_finite(a * b, a.hi * b.hi)


def _where_finite(precise: DD, plain: ArrayLike) -> DD:
    """Double-doubles overflow a little sooner than doubles, and into NaN, which would read as missing."""
    finite = np.isfinite(precise.hi + precise.lo)
    if finite.all():
        return precise
    return DD(np.where(finite, precise.hi, plain), np.where(finite, precise.lo, 0.0))
