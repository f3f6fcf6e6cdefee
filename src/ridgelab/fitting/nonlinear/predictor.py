"""A fitted curve apart from its data, and prediction from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from ridgelab.data import Block, Kind, Wanted
from ridgelab.findings import Finding
from ridgelab.fitting.nonlinear.problem import gradients
from ridgelab.fitting.nonlinear.sample import Sample, kinds_of
from ridgelab.fitting.prediction.predictor import Predicted, Predictor, t_reaches
from ridgelab.model.formula.evaluate import Values, check, evaluate
from ridgelab.model.formula.parser import parse_expression
from ridgelab.model.formula.tree import Expression, Name, names_in, quoted, to_text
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

    def values(self, columns: Values) -> Array:
        return self.to_response(evaluate(self.expression, {**columns, **self.estimates}))

    @np.errstate(all="ignore")
    def linked(self, columns: Values, size: int) -> tuple[Array, Array]:
        """The values of the expression, and their standard errors by the delta method."""
        values = {**columns, **self.estimates}
        fitted, slopes = gradients(self.expression, values, list(self.estimates), (size,))
        if self.root is None:
            return fitted, np.full(size, np.nan)
        varying = self.root.any(axis=1)  # The derivative by a fixed parameter need not exist.
        return fitted, np.hypot.reduce(slopes[:, varying] @ self.root[varying], axis=1, initial=0.0)

    def to_response(self, values: Array) -> Array:
        return values if self.inverse is None else evaluate(self.inverse, {LINKED: values})


@dataclass(frozen=True, eq=False)
class CurveState:
    """What prediction needs, with each expression as text."""

    response: str
    needs: Mapping[str, str]
    variables: Mapping[str, str]
    """What each name of `expression` that is not a parameter stands for, in the columns of `needs`."""
    ranges: Mapping[str, Array]
    """The least and greatest value of each numeric variable."""
    expression: str
    inverse: str | None
    estimates: Mapping[str, float]
    root: Array | None
    sigma: float
    df: float
    weights: str | None
    notes: tuple[Finding, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class CurvePredictor(Predictor):
    curve: FittedCurve
    variables: Mapping[str, Expression]
    ranges: Mapping[str, Array]

    def predict(self, block: Block, weights: Array, level: float) -> Predicted:
        values = {name: evaluate(node, block.values) for name, node in self.variables.items()}
        fitted, errors = self.curve.linked(values, block.size)
        outside = np.zeros(block.size, dtype=bool)
        for name, (low, high) in self.ranges.items():
            outside |= (values[name] < low) | (values[name] > high)
        usable = np.isfinite(self.to_response(fitted))
        reaches = t_reaches(errors, self.curve.sigma, self.curve.df, weights, level)
        own_errors = errors if self.curve.inverse is None else np.full(block.size, np.nan)
        return Predicted(np.where(usable, fitted, np.nan), own_errors, reaches, outside.astype(float))

    def to_response(self, values: Array) -> Array:
        return self.curve.to_response(values)


def state_of(
    sample: Sample, curve: FittedCurve, variables: Mapping[str, Expression], note: Finding
) -> CurveState:
    values = {name: evaluate(node, sample.columns) for name, node in variables.items()}
    return CurveState(
        response=to_text(sample.left),
        needs=kinds_of(sample.source, *variables.values()),
        variables={name: to_text(node) for name, node in variables.items()},
        ranges={name: np.array([x.min(), x.max()]) for name, x in values.items() if x.dtype != object},
        expression=to_text(curve.expression),
        inverse=None if curve.inverse is None else to_text(curve.inverse),
        estimates=curve.estimates,
        root=curve.root,
        sigma=curve.sigma,
        df=curve.df,
        weights=sample.weighting.weights,
        notes=(note,),
    )


def curve_predictor(state: CurveState, inputs: tuple[Path, ...]) -> CurvePredictor:
    """Checks the state as it goes, since it may have come from a file."""
    require(all(kind in get_args(Kind) for kind in state.needs.values()))
    needs: Wanted = state.needs  # type: ignore[assignment]
    texts = {name for name, kind in needs.items() if kind == "text"}
    variables = {
        name: Name(name) if name in texts and text == quoted(name) else _parsed(text, needs, texts)
        for name, text in state.variables.items()
    }
    expression = _parsed(
        state.expression, {**variables, **state.estimates}, texts & set(variables) - set(state.ranges)
    )
    inverse = None if state.inverse is None else _parsed(state.inverse, {LINKED: None}, set())
    require(all(name in variables and ends.shape == (2,) for name, ends in state.ranges.items()))
    require(np.isfinite(list(state.estimates.values())).all() and state.sigma >= 0 and state.df > 0)
    require(state.root is None or (state.root.ndim == 2 and len(state.root) == len(state.estimates)))
    return CurvePredictor(
        left=parse_expression(state.response),
        needs=needs,
        width=len(state.estimates),
        has_intervals=state.root is not None,
        weights=state.weights,
        layouts=(tuple(needs),) if len(needs) == 1 else (),
        inputs=inputs,
        notes=state.notes,
        known={
            node.name: (state.ranges[name][0], state.ranges[name][1])
            for name, node in variables.items()
            if isinstance(node, Name) and name in state.ranges
        },
        curve=FittedCurve(expression, state.estimates, state.root, state.sigma, state.df, inverse),
        variables=variables,
        ranges=state.ranges,
    )


def _parsed(text: str, known: Mapping[str, object], texts: set[str]) -> Expression:
    check(expression := parse_expression(text), texts)
    require(names_in(expression) and all(name in known for name in names_in(expression)))
    return expression


def require(condition: object) -> None:
    if not condition:
        raise ValueError
