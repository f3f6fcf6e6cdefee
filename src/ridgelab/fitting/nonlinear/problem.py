"""A nonlinear least-squares problem, as the optimizers see it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.data.source import ColumnValues
from ridgelab.model.formula.evaluate import Values, differentiate, evaluate
from ridgelab.model.formula.tree import Call, Expression, Name, Sum, children
from ridgelab.numerics.dd import Array, Mask


@dataclass(frozen=True, eq=False)
class CurveProblem:
    """Minimize Σ (root_weights · (y − expression))² over the `parameters`, within `lower` and `upper`.

    A point is an array whose last axis runs over the parameters. Many points are computed at once.
    """

    expression: Expression
    parameters: tuple[str, ...]
    columns: Mapping[str, ColumnValues]
    y: Array
    root_weights: Array
    lower: Array
    upper: Array

    def rows(self, chosen: NDArray[np.intp]) -> "CurveProblem":
        columns = {name: values[chosen] for name, values in self.columns.items()}
        return replace(self, columns=columns, y=self.y[chosen], root_weights=self.root_weights[chosen])

    def residuals(self, point: Array) -> Array:
        fitted = evaluate(self.expression, values_at(point, self.parameters, self.columns))
        residuals: Array = (self.y - fitted) * self.root_weights
        return residuals

    def linearized(self, point: Array, wanted: Mask | None = None) -> tuple[Array, Array]:
        """The weighted residuals, and the weighted derivatives by the `wanted` parameters, or by all."""
        names = [name for i, name in enumerate(self.parameters) if wanted is None or wanted[i]]
        values = values_at(point, self.parameters, self.columns)
        fitted, slopes = gradients(self.expression, values, names, (*point.shape[:-1], len(self.y)))
        slopes *= self.root_weights[:, None]
        return (self.y - fitted) * self.root_weights, slopes

    @cached_property
    def linear(self) -> Mask:
        """As many parameters as can be solved for exactly, once the others are given."""
        alone = [name for name in self.parameters if degree(self.expression, {name}) == 1]
        sets = [self._linear_with(first, alone) for first in alone[:_TRIED_FIRST]]
        chosen = max(sets, key=len, default=set())
        return np.array([name in chosen for name in self.parameters])

    def _linear_with(self, first: str, others: Sequence[str]) -> set[str]:
        chosen = {first}
        for name in others:
            if degree(self.expression, chosen | {name}) == 1:
                chosen.add(name)
        return chosen


_TRIED_FIRST = 4


def values_at(point: Array, parameters: Sequence[str], columns: Values) -> Values:
    return {**columns, **{name: point[..., i, None] for i, name in enumerate(parameters)}}


def gradients(
    expression: Expression, values: Values, names: Sequence[str], shape: tuple[int, ...]
) -> tuple[Array, Array]:
    """The values of `expression` in `shape`, and their derivatives by `names` along one more axis."""
    fitted, slopes = differentiate(expression, values, set(names))
    matrix = np.empty((*shape[:-1], len(names), shape[-1]))
    for i, name in enumerate(names):
        matrix[..., i, :] = slopes.get(name, 0.0)
    return np.broadcast_to(fitted, shape), matrix.swapaxes(-1, -2)


def column_sizes(matrix: Array) -> Array:
    """The length of each column, safe from overflow, or 1 for a column of zeros."""
    largest = np.abs(matrix).max(axis=-2)
    largest[largest == 0] = 1.0
    lengths = np.linalg.norm(matrix / largest[..., None, :], axis=-2)
    sizes: Array = largest * np.where(lengths == 0, 1.0, lengths)
    return sizes


def degree(node: Expression, names: Collection[str]) -> int:
    """0 if `node` is free of `names`, 1 if it is affine in them, and 2 otherwise."""
    if isinstance(node, Name):
        return int(node.name in names)
    degrees = [degree(child, names) for child in children(node)]
    match node:
        case Sum() | Call("I"):
            return max(degrees)
        case Call("*"):
            return min(sum(degrees), 2)
        case Call("/") if not degrees[1]:
            return degrees[0]
        case Call("ifelse") if not degrees[0]:
            return max(degrees)
    return 2 if any(degrees) else 0
