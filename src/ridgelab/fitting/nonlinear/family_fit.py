"""SPSS's eleven curve families, each a straight line or a polynomial after its transforms.

One is fitted as SPSS does, or by least squares on the scale of the response.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ridgelab.common.errors import RidgelabError
from ridgelab.data import Column, MemorySource
from ridgelab.estimators.ols import ols
from ridgelab.findings.curves import FamilySkipped, SkipReason
from ridgelab.fitting.fit.tables import Coefficient
from ridgelab.fitting.nonlinear.fit import fit_sample
from ridgelab.fitting.nonlinear.predictor import FittedCurve
from ridgelab.fitting.nonlinear.problem import column_sizes, gradients
from ridgelab.fitting.nonlinear.sample import Sample
from ridgelab.fitting.nonlinear.specification import Specification
from ridgelab.fitting.nonlinear.tables import CurveGoodness, Parameter, goodness
from ridgelab.model import Model
from ridgelab.model.cases import MAX_NAMED, Weighting
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.parser import parse_expression
from ridgelab.model.formula.tree import Call, Expression, Name, Number, Sum, substitute
from ridgelab.model.problem.family import FitSummary
from ridgelab.numerics.dd import Array


@dataclass(frozen=True)
class CurveFamily:
    """The texts are in the formula language, with the predictor t, the response y and the upper bound u."""

    name: str
    equation: str
    terms: tuple[str, ...]
    """What the transformed response is regressed on, beside a constant."""
    transform: str = "y"
    inverse: str | None = None
    """The response, given its transform z."""
    exponentiated: tuple[str, ...] = ()
    """The parameters that are exp of a coefficient of the regression."""

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(f"b{i}" for i in range(len(self.terms) + 1))


FAMILIES = {
    family.name: family
    for family in (
        CurveFamily("linear", "b0 + b1*t", ("t",)),
        CurveFamily("logarithmic", "b0 + b1*ln(t)", ("ln(t)",)),
        CurveFamily("inverse", "b0 + b1/t", ("1/t",)),
        CurveFamily("quadratic", "b0 + b1*t + b2*t^2", ("t", "t^2")),
        CurveFamily("cubic", "b0 + b1*t + b2*t^2 + b3*t^3", ("t", "t^2", "t^3")),
        CurveFamily("compound", "b0*b1^t", ("t",), "ln(y)", "exp(z)", ("b0", "b1")),
        CurveFamily("power", "b0*t^b1", ("ln(t)",), "ln(y)", "exp(z)", ("b0",)),
        CurveFamily("s", "exp(b0 + b1/t)", ("1/t",), "ln(y)", "exp(z)"),
        CurveFamily("growth", "exp(b0 + b1*t)", ("t",), "ln(y)", "exp(z)"),
        CurveFamily("exponential", "b0*exp(b1*t)", ("t",), "ln(y)", "exp(z)", ("b0",)),
        CurveFamily(
            "logistic", "1/(1/u + b0*b1^t)", ("t",), "ln(1/y - 1/u)", "1/(1/u + exp(z))", ("b0", "b1")
        ),
    )
}


_LARGEST_EXPONENT = 700


@dataclass(frozen=True, eq=False)
class FamilyFit:
    family: str
    equation: Expression
    """In the parameters and the predictor t."""
    terms: tuple[Parameter, ...]
    summary: FitSummary
    """Of the regression after the transforms, which is what SPSS prints."""
    transformed: bool
    """Whether that regression has another response than y."""
    original: CurveGoodness
    """On the scale of the response, where families can be compared."""
    curve: FittedCurve
    """In the predictor t."""
    refitted: bool = False
    rank: int = 0

    @property
    def coefficients(self) -> dict[str, float]:
        return {row.term: row.estimate for row in self.terms}


@dataclass(frozen=True, eq=False)
class Observations:
    """The predictor t and the response y, with the settings that all the families share."""

    sample: Sample
    t: Array
    upper_bound: float | None
    intercept: bool
    level: float

    def expression(self, text: str) -> Expression:
        """`text` with the upper bound put in."""
        if self.upper_bound is None:
            text = text.replace(" - 1/u", "").replace("1/u + ", "")
        return substitute(
            parse_expression(text), lambda n: Number(self.upper_bound or 0) if n == "u" else Name(n)
        )

    def fit(self, family: CurveFamily) -> FamilyFit | FamilySkipped:
        """The family by least squares after its transforms, or the reason why the data rule it out."""
        if reason := self._ruled_out(family):
            return reason
        try:
            line = ols(self._model(family), level=self.level)
        except RidgelabError:
            # The rows were checked, so a power or a logarithm has left the range of doubles.
            return _skipped(family, "range")
        names = family.parameters[not self.intercept :]
        if len(line.coefficients) < len(names):
            return _skipped(family, "too_few" if len(np.unique(self.t)) <= len(family.terms) else "range")
        rows = dict(zip(names, line.terms, strict=True))
        curve = self._curve(family, {name: row.estimate for name, row in rows.items()}, line.summary)
        transformed = family.inverse is not None
        rss = self.sample.sum_of_squares(curve.values({"t": self.t})) if transformed else line.summary.rss
        exponents = [abs(row.estimate) for name, row in rows.items() if name in family.exponentiated]
        if not math.isfinite(rss) or max(exponents, default=0) > _LARGEST_EXPONENT:
            return _skipped(family, "range")
        terms = tuple(_parameter(name, row, name in family.exponentiated) for name, row in rows.items())
        original = goodness(self.sample, rss, len(names))
        return FamilyFit(
            family.name, self._equation(family), terms, line.summary, transformed, original, curve
        )

    def _ruled_out(self, family: CurveFamily) -> FamilySkipped | None:
        bounded = self.upper_bound is not None and family.name == "logistic"
        reasons: dict[str, SkipReason] = {
            "ln(t)": "log",
            "1/t": "zero",
            family.transform: "upper_bound" if bounded else "response",
        }
        for text in (*family.terms, family.transform):
            if len(rows := self.sample.numbers[~np.isfinite(self._computed(text))]):
                return _skipped(family, reasons.get(text, "range"), rows.tolist())
        width = len(family.terms) + self.intercept
        return _skipped(family, "too_few") if self.sample.n <= width or len(self.t) < width else None

    def _computed(self, text: str) -> Array:
        values: Array = evaluate(self.expression(text), {"t": self.t, "y": self.sample.y})
        return values

    @property
    def _columns(self) -> dict[str, Array]:
        return {"t": self.t, "y": self.sample.y, "w": self.sample.weights, "f": self.sample.counts}

    def refit(self, fit: FamilyFit) -> FamilyFit | None:
        """`fit` by least squares on the scale of the response, or None if that has no regular minimum."""
        renamed = replace(self.sample, left=Name("y"), weighting=Weighting("w", "f"), columns=self._columns)
        model = Specification(Name("y"), fit.equation, tuple(fit.coefficients), fit.coefficients, {}, {}, ())
        exact = fit_sample(renamed, model, 0, self.level)
        if not exact.estimated:
            return None
        return replace(fit, terms=exact.terms, original=exact.summary, curve=exact.curve, refitted=True)

    def _equation(self, family: CurveFamily) -> Expression:
        text = family.equation
        return self.expression(text if self.intercept else text.replace("b0 + ", "").replace("b0*", ""))

    def _model(self, family: CurveFamily) -> Model:
        values = {**self._columns, "z": self._computed(family.transform)}
        weighting = self.sample.weighting
        source = MemorySource([Column(name, "number") for name in values], values)
        source.as_given = True
        return Model(
            source,
            f"z ~ {' + '.join(family.terms)}{'' if self.intercept else ' - 1'}",
            weights=weighting.weights and "w",
            frequencies=weighting.frequencies and "f",
            time="none",
        )

    def _curve(self, family: CurveFamily, estimates: dict[str, float], line: FitSummary) -> FittedCurve:
        """The regression as a curve, so that its intervals are made on its own scale and then mapped back."""
        terms = [Number(1.0)] * self.intercept + [self.expression(text) for text in family.terms]
        products = tuple(Call("*", (Name(name), term)) for name, term in zip(estimates, terms, strict=True))
        expression = Sum(products, (1,) * len(products))
        design = gradients(expression, {"t": self.t, **estimates}, list(estimates), self.t.shape)[1]
        design *= np.sqrt(self.sample.case_weights)[:, None]
        sizes = column_sizes(design)
        root = line.sigma * np.linalg.pinv(np.linalg.qr(design / sizes, mode="r"), rcond=0) / sizes[:, None]
        inverse = self.expression(family.inverse) if family.inverse else None
        return FittedCurve(expression, estimates, root, line.sigma, line.df_residual, inverse)


def _skipped(family: CurveFamily, reason: SkipReason, rows: Sequence[int] = ()) -> FamilySkipped:
    return FamilySkipped(family=family.name, reason=reason, rows=list(rows[:MAX_NAMED]), count=len(rows))


@np.errstate(over="ignore")
def _parameter(name: str, row: Coefficient, exponentiated: bool) -> Parameter:
    """The error of exp(c) is by the delta method. Its test and interval are c's, so the test is of b = 1."""
    estimate, error, low, high = row.estimate, row.std_error, row.conf_low, row.conf_high
    if exponentiated:
        estimate, low, high = np.exp([estimate, low, high]).tolist()
        error *= estimate
    return Parameter(name, estimate, row.standardized, error, row.statistic, row.p_value, low, high, row.vif)
