"""How each variable, a column or a calculation, enters the formula: in logs, as categories, or with lags."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ridgelab.model.formula import Design
from ridgelab.model.formula.design import Part
from ridgelab.model.formula.factors import Level
from ridgelab.model.formula.functions import FUNCTIONS
from ridgelab.model.formula.lowering import Lag, lags_in
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, children, names_in, walk
from ridgelab.numerics.dd import Array

_BASES = {"log": math.e, "ln": math.e, "log1p": math.e, "log2": 2.0, "log10": 10.0}
_CONDITIONS = ("==", "!=", "<", "<=", ">", ">=", "&", "|", "!", "missing")
_KEEP_RATIOS = ("*", "/", "^", "I", "sqrt", "lag")
"""Inside a logarithm, these leave a variable acting by its ratios."""


class Logarithm(NamedTuple):
    """Of a value plus `shift`."""

    base: float
    shift: float = 0.0

    def undone(self, values: float | Array) -> float | Array:
        undone: float | Array = np.power(self.base, values) - self.shift
        return undone


@dataclass(frozen=True)
class Variable:
    name: str
    expression: Expression
    """Its column, or its calculation."""
    columns: tuple[int, ...]
    """Those of the design that hold it."""
    uses: tuple[Lag, ...]
    """The periods in which it acts as a number, the latest first."""
    logarithm: Logarithm | None
    """The one that it always stands in, if any. Its mean and its slope are taken on that scale."""
    differenced: bool
    indicators: tuple[Part, ...]
    """The levels and conditions that it is behind."""
    irregular: bool
    """Whether it is inside a calculation with steps, such as `ifelse`, so that it has no one slope."""

    def raw(self, use: Lag) -> Expression:
        return Call("lag", (self.expression, Number(use.periods))) if use.periods else self.expression

    def measured(self, use: Lag) -> Expression:
        """Its values on the scale on which it acts."""
        if self.logarithm is None:
            return self.raw(use)
        base, shift = self.logarithm
        logged = Call("log", (Sum((self.raw(use), Number(shift)), (1, 1)), Number(base)))
        # A ratio of two negative numbers has a logarithm, and its row must not be lost here.
        return Call("ifelse", (Call("missing", (logged,)), Number(0.0), logged))

    def remeasured(self, value: float) -> float:
        """From the original units to the scale on which it acts."""
        return (
            value if self.logarithm is None else math.log(value + self.logarithm.shift, self.logarithm.base)
        )

    def unmeasured(self, values: float | Array) -> float | Array:
        return values if self.logarithm is None else self.logarithm.undone(values)


def is_indicator(part: Part) -> bool:
    if isinstance(part, Call) and part.function == "I":
        return is_indicator(part.arguments[0])
    return isinstance(part, Level) or (isinstance(part, Call) and part.function in _CONDITIONS)


def is_smooth(part: Part, design: Design) -> bool:
    """Whether it has a slope in each of its variables."""
    return not is_indicator(part) and not any(
        isinstance(node, Call) and node.function in FUNCTIONS and FUNCTIONS[node.function].slope is None
        for node in walk(design.named(part))
    )


def variables_of(design: Design) -> dict[str, Variable]:
    """In the order of the formula."""
    columns: dict[str, list[int]] = defaultdict(list)
    parts: dict[str, dict[Part, None]] = defaultdict(dict)
    for index, feature in enumerate(design.features):
        for name in design.variables[index]:
            columns[name].append(index)
        for part in feature.parts:
            for name in names_in(design.named(part)):
                parts[name][part] = None
    return {name: _variable(design, name, tuple(held), list(parts[name])) for name, held in columns.items()}


def _variable(design: Design, name: str, columns: tuple[int, ...], parts: list[Part]) -> Variable:
    smooth = [design.named(part) for part in parts if is_smooth(part, design)]
    logs = [log for part in smooth for other, log in _logarithms(part, None) if other == name]
    alike = len({log and log.shift for log in logs}) == 1
    nodes = (node for part in smooth for node in walk(part) if isinstance(node, Call))
    return Variable(
        name,
        next((each for each, called in design.calculations.items() if called == name), Name(name)),
        columns,
        uses=tuple(sorted({use for part in smooth for use in lags_in(part) if use.column == name})),
        logarithm=logs[0] if alike else None,
        differenced=any(node.function == "diff" and name in names_in(node) for node in nodes),
        indicators=tuple(filter(is_indicator, parts)),
        irregular=any(not is_smooth(part, design) and not is_indicator(part) for part in parts),
    )


def logarithm_in(node: Expression) -> tuple[Expression, Logarithm] | None:
    """What a logarithm is taken of, such as x in log10(x + 1), and which logarithm that is."""
    match node:
        case Call("log", (inner, Number(base))) if base > 1:
            shift = 0.0
        case Call(function, (inner,)) if function in _BASES:
            base, shift = _BASES[function], float(function == "log1p")
        case _:
            return None
    match inner:
        case Sum((shifted, Number(by)), (1, sign)) | Sum((Number(by), shifted), (sign, 1)):
            return shifted, Logarithm(base, shift + sign * by)
    return inner, Logarithm(base, shift)


def _logarithms(node: Expression, around: Logarithm | None) -> Iterator[tuple[str, Logarithm | None]]:
    """Each use of a variable, with the logarithm that it acts through."""
    if isinstance(node, Name):
        yield node.name, around
    elif found := logarithm_in(node):
        inner, log = found
        lagged = isinstance(inner, Call) and inner.function == "lag" and isinstance(inner.arguments[0], Name)
        yield from _logarithms(inner, log if not log.shift or lagged or isinstance(inner, Name) else None)
    else:
        kept = around if isinstance(node, Call) and node.function in _KEEP_RATIOS else None
        for child in children(node):
            yield from _logarithms(child, kept)


def response_logarithm(left: Expression) -> tuple[Expression, Logarithm] | None:
    """As `logarithm_in`, also for a centred or differenced logarithm, which moves by as much."""
    if isinstance(left, Call) and left.function in ("I", "center", "diff"):
        found = response_logarithm(left.arguments[0])
        return found if found and (left.function == "I" or not found[1].shift) else None
    return logarithm_in(left)
