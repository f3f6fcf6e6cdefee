"""Curves that are shaped by rounding, as (1 + 1e-15*x)^1e15 is, and so can lower the RSS by luck."""

import numpy as np

from ridgelab.fitting.nonlinear.problem import CurveProblem, values_at
from ridgelab.model.formula.evaluate import Values, evaluate
from ridgelab.model.formula.functions import FUNCTIONS
from ridgelab.model.formula.tree import Call, Expression, Sum
from ridgelab.numerics.dd import Array, Mask

_TYPICAL = np.finfo(float).eps / 4
"""The relative error of one operation."""
_OF_RESIDUALS = 1e-3
_OF_RESPONSE = 1e-6


@np.errstate(all="ignore")
def fits_rounding(problem: CurveProblem, points: Array) -> Mask:
    """Where the rounding error of the curve is a noticeable part of both the residuals and the response."""
    fitted, errors = _with_error(problem.expression, values_at(points, problem.parameters, problem.columns))
    error, residual, response = (
        np.linalg.norm(values * problem.root_weights, axis=-1)
        for values in (errors, problem.y - fitted, problem.y)
    )
    noticeable: Mask = error > np.maximum(_OF_RESIDUALS * residual, _OF_RESPONSE * response)
    return noticeable


def _with_error(node: Expression, values: Values) -> tuple[Array | float, Array | float]:
    """The value and its error: each operation rounds, and passes on its operands' errors by its slopes."""
    if not isinstance(node, Sum | Call):
        return evaluate(node, values), 0.0
    operands, errors = zip(*(_with_error(argument, values) for argument in node.arguments), strict=True)
    if isinstance(node, Sum):
        value, error = 0.0, sum(errors)
        for count, (sign, operand) in enumerate(zip(node.signs, operands, strict=True)):
            value = value + sign * operand
            error = error + (_TYPICAL * np.abs(value) if count else 0.0)
        return value, error
    function = FUNCTIONS[node.function]
    value = function.compute(*operands)
    if not function.slope:
        return value, 0.0
    passed = (np.abs(function.slope(i, value, *operands)) * error for i, error in enumerate(errors))
    # Zero times infinity is no error: 1/(1 + exp(800)) is 0, and a branch not taken may be undefined.
    return value, _TYPICAL * np.abs(value) + sum(np.where(np.isnan(part), 0.0, part) for part in passed)
