"""A fitted curve apart from its data: all that is needed to draw it or to predict from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ridgelab.fitting.nonlinear.problem import gradients
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.tree import Expression
from ridgelab.numerics.dd import Array

LINKED = "z"
"""The name that `FittedCurve.inverse` has for the value of the expression."""


@dataclass(frozen=True, eq=False)
class FittedCurve:
    expression: Expression
    estimates: Mapping[str, float]
    root: Array | None
    """L with LL′ the covariance of the estimates, or None if they have none."""
    sigma: float
    df: float
    inverse: Expression | None = None
    """Takes the expression to the response's scale, if the fit was made on another. It is monotone."""

    def values(self, columns: Mapping[str, Any]) -> Array:
        return self.to_response(evaluate(self.expression, {**columns, **self.estimates}))

    @np.errstate(all="ignore")
    def linked(self, columns: Mapping[str, Any], size: int) -> tuple[Array, Array]:
        """The values of the expression, and their standard errors by the delta method."""
        values = {**columns, **self.estimates}
        fitted, slopes = gradients(self.expression, values, list(self.estimates), (size,))
        if self.root is None:
            return fitted, np.full(size, np.nan)
        varying = self.root.any(axis=1)  # The derivative by a fixed parameter need not exist.
        return fitted, np.hypot.reduce(slopes[:, varying] @ self.root[varying], axis=1, initial=0.0)

    def to_response(self, values: Array) -> Array:
        return values if self.inverse is None else evaluate(self.inverse, {LINKED: values})
