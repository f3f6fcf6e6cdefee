"""The functions that look beyond their row, rewritten as arithmetic that `evaluate` can do within it.

`center`, `scale` and `winsor` become constants. `lag` and `diff` move to the names, so that `diff(log(x))` is
the difference between log(x) and the log of a column that holds the x of the period before.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ridgelab.model.formula.functions import AS_LEVEL, CENTRING, SHIFTING
from ridgelab.model.formula.tree import (
    MEAN,
    SUM,
    Call,
    Expression,
    Name,
    Number,
    Sum,
    Text,
    calls_in,
    children,
    to_text,
)


class Centre(NamedTuple):
    mean: float
    deviation: float


Centres = Mapping[Expression, Centre]
"""By the argument of `center` or `scale`."""

Limits = Mapping[Expression, tuple[float, float]]
"""The least and the greatest value that each call of `winsor` gives."""


class Lag(NamedTuple):
    column: str
    periods: int

    @property
    def name(self) -> str:
        periods = (Number(self.periods),) if self.periods > 1 else ()
        return to_text(Call("lag", (Name(self.column), *periods)), backticks=False)

    @property
    def key(self) -> str:
        """Its name among a row's values, which no column can have."""
        return f"\0{self.periods}\0{self.column}" if self.periods else self.column


def _periods(call: Call) -> int:
    return int(last.value) if isinstance(last := call.arguments[-1], Number) else 1


def lags_in(node: Expression, back: int = 0) -> Iterator[Lag]:
    """Each use of a column, with how many periods back it looks, which is 0 for the row's own value."""
    if isinstance(node, Name):
        yield Lag(node.name, back)
    elif isinstance(node, Call) and node.function in SHIFTING:
        if node.function == "diff":
            yield from lags_in(node.arguments[0], back)
        yield from lags_in(node.arguments[0], back + _periods(node))
    else:
        for child in children(node):
            yield from lags_in(child, back)


def centred_in(root: Expression) -> list[Expression]:
    """The arguments of `center` and `scale`."""
    return [call.arguments[0] for call in calls_in(root, *CENTRING)]


def with_constants(
    node: Expression, centres: Centres, limits: Limits, names: Mapping[Expression, str] | None = None
) -> Expression:
    """`node` with arithmetic for `center`, `scale` and `winsor`, and with `names` for those calculations.

    Before their constants are known, it only shows what is missing.
    """
    if not isinstance(node, Sum | Call):
        return node
    if names and node in names:
        return Name(names[node])
    arguments = tuple(with_constants(argument, centres, limits, names) for argument in node.arguments)
    if isinstance(node, Sum):
        return Sum(arguments, node.signs)
    if any(inner not in centres for inner in centred_in(node)):
        if node.function in (MEAN, SUM):  # They know what is missing, and may do without some items.
            return Call(node.function, arguments)
        return Sum(arguments, (1,) * len(arguments))
    if node.function in CENTRING:
        mean, deviation = centres[node.arguments[0]]
        centred = Sum((arguments[0], Number(mean)), (1, -1))
        return centred if node.function == "center" else Call("/", (centred, Number(deviation)))
    if node.function == "winsor":
        low, high = limits[node]
        return Call("min", (Call("max", (arguments[0], Number(low))), Number(high)))
    return Call(node.function, arguments)


def lowered(root: Expression) -> Expression:
    """`root`, which has its constants, as arithmetic within a row."""

    def lower(node: Expression, back: int) -> Expression:
        if isinstance(node, Name):
            return Name(Lag(node.name, back).key) if back else node
        if not isinstance(node, Sum | Call):
            return node
        if isinstance(node, Call) and node.function in SHIFTING:
            earlier = lower(node.arguments[0], back + _periods(node))
            if node.function == "lag":
                return earlier
            return Sum((lower(node.arguments[0], back), earlier), (1, -1))
        arguments = tuple(lower(argument, back) for argument in node.arguments)
        if isinstance(node, Sum):
            return Sum(arguments, node.signs)
        if node.function in ("==", "!=") and all(isinstance(side, Name | Text) for side in arguments):
            return Call(node.function, tuple(Call(AS_LEVEL, (side,)) for side in arguments))
        return Call(node.function, arguments)

    return lower(root, 0)
