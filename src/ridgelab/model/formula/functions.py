"""The functions and operators of the language. To add one, add a row to `FUNCTIONS`.

A value is NaN where an argument is missing or the function is undefined. True is 1 and false is 0.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ridgelab.data.cells import level_key
from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.tree import MEAN as MEAN
from ridgelab.model.formula.tree import SUM as SUM
from ridgelab.model.formula.tree import Call, Expression, Number, Sum
from ridgelab.numerics.dd import DD, Array, Mask

ANY_NUMBER = 1_000_000
AS_LEVEL = "(level)"
"""Text without what makes no difference between categories. It cannot be typed."""
_MAX_PRECISE_POWER = 100

Undo = Callable[[Array], Array]

_INVERSES: dict[str, Undo] = {
    "log": np.exp,
    "ln": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.square(np.maximum(values, 0)),  # A root below 0 stands for 0.
}


@dataclass(frozen=True, slots=True)
class Function:
    compute: Callable[..., Any]
    slope: Callable[..., Array | float] | None = None
    """`slope(i, value, *arguments)` is the derivative by argument i. None means flat between its steps."""
    fewest: int = 1
    most: int = 1
    precise: Callable[..., DD | None] | None = None
    """The same on double-doubles. It returns None for arguments that it has no better answer for."""


def _smooth(compute: Callable[[Array], Array], slope: Callable[[Array, Array], Array]) -> Function:
    """A function of one argument, whose derivative is `slope(x, value)`."""
    return Function(compute, lambda _, value, x: slope(x, value))


def _logarithm(compute: Callable[[Array], Array], base: float) -> Function:
    return _smooth(lambda x: np.where(x > 0, compute(x), np.nan), lambda x, _: 1 / (x * np.log(base)))


def _log(x: Array, base: Array | None = None) -> Array:
    natural = np.where(x > 0, np.log(x), np.nan)
    return natural if base is None else _divide(natural, _log(base))


def _log_slope(i: int, value: Array, x: Array, base: Array | float = np.e) -> Array:
    return (-value / base if i else 1 / x) / np.log(base)


def _divide(a: Array, b: Array) -> Array:
    return a / b if np.all(b) else np.where(b == 0, np.nan, a / b)


def _power(a: Array, b: Array) -> Array:
    if np.ndim(b) == 0 and b > 0:
        return a**b
    return np.where(np.isnan(a) | np.isnan(b) | ((a == 0) & (b < 0)), np.nan, a**b)


def _power_slope(i: int, value: Array, a: Array, b: Array) -> Array:
    if i:
        return np.where(value == 0, 0.0, value * np.log(a))
    return np.where(b == 0, 0.0, b * a ** (b - 1))


def _precise_power(a: DD, b: DD) -> DD | None:
    whole = np.ndim(b.hi) == 0 and 0 < abs(b.hi) <= _MAX_PRECISE_POWER and b.hi % 1 == 0
    return a ** int(b.hi) if whole else None


UNDEFINED = np.uint64(0x7FF8_0000_0000_0001).view(np.float64)
"""A defined variable's value where its makings are present, but cannot be calculated with. It is a NaN like
any other, told apart only by its bits, as R tells NA from NaN."""


def is_missing(values: ArrayLike) -> Mask:
    """Where the values of a block are missing."""
    values = np.asarray(values)
    missing: Mask = values == np.array(None) if values.dtype == object else np.isnan(values)
    return missing


def is_absent(values: ArrayLike) -> Mask:
    """Where they are missing for want of data, and not `UNDEFINED`."""
    values = np.asarray(values)
    absent = is_missing(values)
    if values.dtype == np.float64:
        absent &= values.view(np.uint64) != UNDEFINED.view(np.uint64)
    return absent


def _as_levels(values: ColumnValues) -> ColumnValues:
    if values.dtype != object:
        return values
    keys = {text: text and level_key(text) for text in set(values.flat)}
    return np.array([keys[text] for text in values.flat], dtype=object).reshape(values.shape)


def _comparison(compare: Callable[[Array, Array], Array]) -> Function:
    return Function(lambda a, b: np.where(is_missing(a) | is_missing(b), np.nan, compare(a, b)), None, 2, 2)


def _not(a: Array) -> Array:
    return np.where(np.isnan(a), np.nan, a == 0)


def _and(a: Array, b: Array) -> Array:
    """False if either is false, even where the other is missing."""
    return np.where((a == 0) | (b == 0), 0.0, np.where(np.isnan(a) | np.isnan(b), np.nan, 1.0))


def _extreme(pick: Callable[[Array, Array], Array]) -> Function:
    def slope(i: int, value: Array, *arguments: Array) -> Array:
        is_first = reduce(np.logical_and, (x != value for x in arguments[:i]), arguments[i] == value)
        return np.where(is_first, 1.0, 0.0)

    return Function(lambda *arguments: reduce(pick, arguments), slope, 2, ANY_NUMBER)


def of_valid(statistic: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """`statistic(values, count)` across a row's items, which is missing if fewer than `least` are valid.

    An infinite `least` asks for them all.
    """

    def compute(least: float, *items: Array) -> Array:
        values = np.array(np.broadcast_arrays(*items))
        count = np.isfinite(values).sum(axis=0)
        needed = len(items) if np.isinf(least) else max(least, 1)
        return np.where(count >= needed, statistic(values, count), np.nan)

    return compute


def _sum_slope(i: int, _: Array, least: float, *items: Array) -> Array | float:
    return 1.0 * np.isfinite(items[i - 1]) if i else 0.0


def _mean_slope(i: int, value: Array, least: float, *items: Array) -> Array | float:
    return _sum_slope(i, value, least, *items) / sum(map(np.isfinite, items))


def _round(x: Array) -> Array:
    """Halves go away from zero, as in a spreadsheet."""
    whole = np.trunc(x)
    return whole + np.where(np.abs(x - whole) >= 0.5, np.sign(x), 0.0)


FUNCTIONS: dict[str, Function] = {
    "*": Function(np.multiply, lambda i, _, a, b: a if i else b, 2, 2, operator.mul),
    "/": Function(_divide, lambda i, value, _, b: (-value if i else 1) / b, 2, 2, operator.truediv),
    "^": Function(_power, _power_slope, 2, 2, _precise_power),
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "&": Function(_and, None, 2, 2),
    "|": Function(lambda a, b: _not(_and(_not(a), _not(b))), None, 2, 2),
    "!": Function(_not),
    AS_LEVEL: Function(_as_levels),
    "I": Function(lambda x: x, lambda *_: 1.0, precise=lambda x: x),
    "exp": _smooth(np.exp, lambda _, value: value),
    "expm1": _smooth(np.expm1, lambda x, _: np.exp(x)),
    "log": Function(_log, _log_slope, 1, 2),
    "ln": _logarithm(np.log, np.e),
    "log2": _logarithm(np.log2, 2),
    "log10": _logarithm(np.log10, 10),
    "log1p": _smooth(lambda x: np.where(x > -1, np.log1p(x), np.nan), lambda x, _: 1 / (1 + x)),
    "sqrt": _smooth(np.sqrt, lambda _, value: 0.5 / value),
    "abs": _smooth(np.abs, lambda x, _: np.sign(x)),
    "sin": _smooth(np.sin, lambda x, _: np.cos(x)),
    "cos": _smooth(np.cos, lambda x, _: -np.sin(x)),
    "tan": _smooth(np.tan, lambda _, value: 1 + value**2),
    "arcsin": _smooth(np.arcsin, lambda x, _: 1 / np.sqrt(1 - x**2)),
    "arccos": _smooth(np.arccos, lambda x, _: -1 / np.sqrt(1 - x**2)),
    "arctan": _smooth(np.arctan, lambda x, _: 1 / (1 + x**2)),
    "sinh": _smooth(np.sinh, lambda x, _: np.cosh(x)),
    "cosh": _smooth(np.cosh, lambda x, _: np.sinh(x)),
    "tanh": _smooth(np.tanh, lambda x, _: 1 / np.cosh(x) ** 2),
    "sign": Function(np.sign),
    "floor": Function(np.floor),
    "ceil": Function(np.ceil),
    "trunc": Function(np.trunc),
    "round": Function(_round),
    "mod": Function(np.fmod, lambda i, _, a, b: -np.trunc(a / b) if i else 1.0, 2, 2),
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    SUM: Function(of_valid(lambda values, _: np.nansum(values, axis=0)), _sum_slope, 2, ANY_NUMBER),
    MEAN: Function(
        of_valid(lambda values, count: np.nansum(values, axis=0) / count), _mean_slope, 2, ANY_NUMBER
    ),
    "reverse": Function(lambda x, low, high: low + high - x, lambda i, *_: 1.0 if i else -1.0, 3, 3),
    "missing": Function(lambda x: 1.0 * is_missing(x)),
    "ifelse": Function(
        lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no)),
        lambda i, _, test, *branches: (0.0, 1.0 * (test != 0), 1.0 * (test == 0))[i],
        3,
        3,
    ),
}

ALIASES = {
    "i": "I",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "lg": "log10",
    "lg10": "log10",
    "ceiling": "ceil",
    "average": MEAN,
    "winsorize": "winsor",
    "pmin": "min",
    "pmax": "max",
    "is.na": "missing",
    "centre": "center",
    "standardize": "scale",
    "c": "factor",
    "as.factor": "factor",
}
"""Other spellings, in lower case."""

CONSTANTS = {"pi": np.pi, "π": np.pi}

TERM_FUNCTIONS = ("factor", "level", "poly")
"""These make terms of a linear model, and have no value."""

CENTRING = ("center", "scale")
SHIFTING = ("lag", "diff")
ACROSS_ROWS = (*CENTRING, *SHIFTING, "winsor")
"""These need other rows. `lowering` turns them into the functions above."""

MODEL_FUNCTIONS = (*ACROSS_ROWS, *TERM_FUNCTIONS)


def inverse_of(left: Expression) -> tuple[Expression, Undo] | None:
    """What is inside a logarithm or root, such as y in log(y + 1), and the function that gives it back.

    The function never decreases, so it takes an interval to an interval.
    """
    match left:
        case Call("I", (inner,)):
            return inverse_of(inner)
        case Call("log", (inner, Number(base))) if base > 1:
            return _unshifted(inner, lambda values: base**values)
        case Call(function, (inner,)) if function in _INVERSES:
            return _unshifted(inner, _INVERSES[function])
    return None


def _unshifted(node: Expression, undo: Undo) -> tuple[Expression, Undo]:
    match node:
        case Sum((inner, Number(shift)), (1, sign)) | Sum((Number(shift), inner), (sign, 1)):
            return inner, lambda values: undo(values) - sign * shift
    return node, undo
