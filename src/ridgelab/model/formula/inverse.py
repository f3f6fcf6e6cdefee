"""Undoing the logarithm or root around a response, so that predictions can be read in its own units."""

from collections.abc import Callable

import numpy as np

from ridgelab.model.formula.tree import Call, Expression, Number, Sum
from ridgelab.numerics.dd import Array

Undo = Callable[[Array], Array]

_INVERSES: dict[str, Undo] = {
    "log": np.exp,
    "ln": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10.0**values,
    "log1p": np.expm1,
    "sqrt": lambda values: np.square(np.maximum(values, 0)),  # A root below 0 stands for 0.
}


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
