"""The response in its original units: the left side of a formula, solved for what it was made from."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ridgelab.common.errors import FitError
from ridgelab.common.i18n import N_
from ridgelab.model.formula import Design
from ridgelab.model.formula.evaluate import Values, evaluate
from ridgelab.model.formula.functions import Undo, inverse_of
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, children, names_in, to_text
from ridgelab.numerics.dd import Array


@dataclass(frozen=True)
class Response:
    layers: tuple[tuple[Expression, int], ...]
    """What stands around it, from the outside in, each with the place of the argument that holds it."""
    core: Expression
    """What is forecast: y in diff(log(y)), and y / n in log(y / n)."""
    fed_back: str | None
    """Its column, if later periods depend on its earlier values."""

    @staticmethod
    def of(design: Design) -> "Response":
        columns = design.sources[-1]
        fed_back = columns[0] if any(lag.column == columns[0] for lag in design.lags) else None
        node, layers = design.computed(design.left), []
        while (place := _way_in(node, columns[:1] if fed_back else columns)) is not None:
            layers.append((node, place))
            node = children(node)[place]
        if fed_back and node != Name(fed_back):
            raise FitError(
                "response_not_solved",
                N_(
                    "Each forecast needs the earlier values of {column}, which cannot be had from "
                    "{response}. Write the response with log(), sqrt(), diff() and plain arithmetic."
                ),
                column=fed_back,
                response=design.response,
            )
        return Response(tuple(layers), node, fed_back)

    @property
    def name(self) -> str:
        return to_text(self.core, backticks=False)

    @property
    def is_median(self) -> bool:
        """Whether a logarithm or root is undone, which turns a mean into a median."""
        return any(isinstance(node, Call) and node.function not in ("*", "/", "I") for node, _ in self.layers)

    @np.errstate(all="ignore")
    def solved(self, left: Array, values: Values) -> Array:
        """From values of the left side, given the other columns and the lags that it holds."""
        for node, place in self.layers:
            others = [evaluate(part, values) for index, part in enumerate(children(node)) if index != place]
            match node:
                case Sum(_, signs):
                    rest = (sign for index, sign in enumerate(signs) if index != place)
                    left = signs[place] * (left - sum(s * v for s, v in zip(rest, others, strict=True)))
                case Call("*"):
                    left = left / others[0]
                case Call("/"):
                    left = left * others[0]
                case Call() if inverse := _inverse(node):
                    left = inverse[1](left)
        return left


def _inverse(call: Call) -> tuple[Expression, Undo] | None:
    return inverse_of(Call(call.function, (Name(""), *call.arguments[1:])))


def _way_in(node: Expression, unknown: Collection[str]) -> int | None:
    """The one argument that holds the unknown columns, if `node` can be undone without turning back."""
    places = [i for i, part in enumerate(children(node)) if any(name in unknown for name in names_in(part))]
    match node:
        case _ if len(places) != 1:
            return None
        case Sum() | Call("*", (_, _)) | Call("I"):
            return places[0]
        case Call("/") | Call(_, (_,)) | Call(_, (_, Number())) if places == [0]:
            return 0 if node.function == "/" or _inverse(node) else None
    return None
