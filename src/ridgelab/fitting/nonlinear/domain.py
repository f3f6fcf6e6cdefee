"""Naming the row, and the part of the model, that cannot be computed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ridgelab.common.errors import FitError, Option
from ridgelab.common.i18n import N_
from ridgelab.fitting.nonlinear.problem import CurveProblem
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.fitting.nonlinear.search import ordinary_points
from ridgelab.fitting.nonlinear.specification import Specification
from ridgelab.model.formula.evaluate import Values, evaluate
from ridgelab.model.formula.tree import Call, Expression, children, names_in, to_text


def check_domain(sample: Sample, model: Specification) -> None:
    """Refuse a part of the model that the data and the given values leave undefined."""
    if place := _place(sample, model.expression, model.start | model.fixed):
        part, details = place
        raise FitError(
            "domain_error",
            N_("{expression} is undefined in row {row}, where {values}. Try other starting values.")
            if any(name in model.start for name in names_in(part))
            else N_(
                "{expression} is undefined in row {row}, where {values}. Change the model, or empty that "
                "cell to leave the row out."
            ),
            **details,
        )


@np.errstate(all="ignore")
def undefined_everywhere(sample: Sample, model: Specification, problem: CurveProblem, seed: int) -> FitError:
    """The error for a search that found no usable point. It names a row that spoils one of the best tried."""
    searched, points = ordinary_points(problem, seed)
    point = points[np.isnan(searched.residuals(points)).sum(axis=1).argmin()]
    values = dict(zip(model.free, point.tolist(), strict=True)) | model.fixed
    if place := _place(sample, model.expression, values):
        template = N_(
            "No values of the parameters were found at which the model can be computed in every row. For "
            "one, {expression} is undefined in row {row}, where {values}. Change the model, or try {option}."
        )
        return FitError("domain_error", template, option=Option("start"), **place[1])
    template = N_(
        "No values of the parameters were found at which the model and its derivatives are finite in every "
        "row. Rescale the data, or give values that suit them with {option}."
    )
    return FitError("nowhere_finite", template, option=Option("start"))


def _place(
    sample: Sample, root: Expression, given: Mapping[str, float]
) -> tuple[Expression, dict[str, object]] | None:
    values: dict[str, Any] = {**sample.columns, **given}
    part = _undefined_part(root, values)
    if part is None:
        return None
    computed = evaluate(part, dict.fromkeys(names_in(part), 1.0) | values)
    row = int(np.isnan(np.broadcast_to(computed, len(sample.y))).argmax())
    cells = {
        name: given[name] if name in given else values[name][row] for name in names_in(part) if name in values
    }
    shown = [
        f"{name} = {cell if isinstance(cell, str) else format(cell, '.10g')}" for name, cell in cells.items()
    ]
    return part, {
        "expression": to_text(part, backticks=False),
        "row": int(sample.numbers[row]),
        "values": shown,
    }


def _divides_by_zero(node: Expression, values: Values) -> bool:
    """As c/x does at x = 0, whatever c is."""
    if not (isinstance(node, Call) and node.function == "/"):
        return False
    divisor = node.arguments[1]
    return all(name in values for name in names_in(divisor)) and not np.all(evaluate(divisor, values))


def _undefined_part(node: Expression, values: Values) -> Expression | None:
    """The innermost part that is NaN in some row, whatever the unknown parameters, overflow aside."""
    known = all(name in values for name in names_in(node))
    if not children(node) or (known and not np.isnan(evaluate(node, values)).any()):
        return None
    if isinstance(node, Call) and node.function == "ifelse":  # A branch may be undefined where not taken.
        return node if known else None
    inner = next(filter(None, (_undefined_part(child, values) for child in children(node))), None)
    if inner or not known:
        return inner or (node if _divides_by_zero(node, values) else None)
    return node if all(np.isfinite(evaluate(child, values)).all() for child in children(node)) else None
