"""Nonlinear least squares, and its result."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from ridgelab.common.options import checked_integer, checked_level
from ridgelab.data import ReadOptions, open_source
from ridgelab.findings import Finding
from ridgelab.findings.curves import (
    AtBound,
    CollinearParameters,
    InseparableParameters,
    IrregularFit,
    LowerMinimum,
    NotConverged,
    SearchesDisagree,
    StartAbandoned,
    WaldIntervals,
    WorseThanMean,
)
from ridgelab.findings.fit import ExactFit
from ridgelab.fitting.diagnostics.collinearity import LARGE_PROPORTION, Dimension
from ridgelab.fitting.nonlinear.domain import check_domain, undefined_everywhere
from ridgelab.fitting.nonlinear.minimum import Minimum
from ridgelab.fitting.nonlinear.predictor import CurveState, FittedCurve, state_of
from ridgelab.fitting.nonlinear.problem import CurveProblem, column_sizes
from ridgelab.fitting.nonlinear.result import SampleResult
from ridgelab.fitting.nonlinear.sample import Sample, kinds_of, read_sample
from ridgelab.fitting.nonlinear.solve import MAX_SEARCHES, SearchOutcome, solve
from ridgelab.fitting.nonlinear.specification import Bounds, Specification, specify
from ridgelab.fitting.nonlinear.tables import (
    CurveGoodness,
    Parameter,
    ResidualPoints,
    Scatter,
    correlations,
    dimensions,
    goodness,
    residual_points,
    scatter,
)
from ridgelab.model.cases import Weighting
from ridgelab.model.formula.columns import Columns
from ridgelab.model.formula.tree import Name, Number, substitute
from ridgelab.model.where import selected
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_critical, t_two_sided
from ridgelab.numerics.significance import ratio

SEVERE_INDEX = 1000.0
"""Parameters of a curve are always somewhat collinear, so this is ten times a linear model's threshold."""
_ROUNDING = 1e-6


def nonlinear(
    data: object,
    formula: str,
    *,
    start: Mapping[str, float] | None = None,
    weights: str | None = None,
    frequencies: str | None = None,
    where: str | None = None,
    bounds: Bounds | None = None,
    fixed: Mapping[str, float] | None = None,
    seed: int = 0,
    level: float = 0.95,
    **options: Unpack[ReadOptions],
) -> "NonlinearFit":
    """Fit `y ~ expression` by least squares. Names that are not columns are parameters.

    Starting values that `start` does not give are searched for, from `seed`. `bounds` gives a lower and
    an upper end, either of which may be None, and `fixed` holds parameters at known values.
    All three are by name, as in {"b1": 1.5}.
    `level` is that of the confidence intervals. `data`, `weights`, `frequencies`, `where` and `options` are
    as for `Model`.
    """
    seed, level = checked_integer("seed", seed, 0), checked_level(level)
    source = selected(open_source(data, formula, **options), where)
    weighting = Weighting.of(source, weights, frequencies)
    model = specify(formula, Columns(source), start, fixed, bounds)
    wanted = kinds_of(source, model.left, model.expression)
    sample = read_sample(source, model.formula, [model.left], wanted, weighting, len(model.free))
    return fit_sample(sample, model, seed, level)


def fit_sample(sample: Sample, model: Specification, seed: int, level: float) -> "NonlinearFit":
    sample.check_enough(len(model.free))
    sample.check_varies(sample.response, sample.y)
    check_domain(sample, model)
    expression = substitute(
        model.expression, lambda n: Number(model.fixed[n]) if n in model.fixed else Name(n)
    )
    roots = np.sqrt(sample.case_weights)
    unit = float(column_sizes((sample.y * roots)[:, None])[0])
    columns = {name: sample.columns[name] for name in model.variables}
    problem = CurveProblem(expression, model.free, columns, sample.y, roots / unit, *model.limits)
    solution = solve(problem, np.array([model.start.get(name, np.nan) for name in model.free]), seed)
    if solution is None:
        raise undefined_everywhere(sample, model, problem, seed)
    return NonlinearFit(sample, model, solution, unit, seed, level)


@dataclass(frozen=True, eq=False, repr=False)
class NonlinearFit(SampleResult):
    kind = "nonlinear"

    specification: Specification
    solution: SearchOutcome
    unit: float
    """What the weighted residuals were divided by for the optimizers."""
    seed: int
    level: float

    @property
    def _minimum(self) -> Minimum:
        return self.solution.minimum

    @property
    def _regular(self) -> bool:
        return self.converged and self._minimum.regular

    @property
    def converged(self) -> bool:
        """Whether the estimates are at a minimum, and the search gives no reason to expect a lower one."""
        return self.solution.stationary and self.solution.confirmed

    @property
    def state(self) -> CurveState:
        note = IrregularFit(converged=self.converged) if self.curve.root is None else WaldIntervals()
        variables = {name: Name(name) for name in self.specification.variables}
        return state_of(self.sample, self.curve, variables, note)

    @cached_property
    def coefficients(self) -> dict[str, float]:
        """The value of every parameter, fixed ones included."""
        model = self.specification
        values = model.fixed | dict(zip(model.free, self._minimum.point.tolist(), strict=True))
        return {name: values[name] for name in model.parameters}

    @cached_property
    def summary(self) -> CurveGoodness:
        rss = 0.0 if self._minimum.exact else self._minimum.rss * self.unit * self.unit
        return goodness(self.sample, rss, len(self.specification.free))

    @cached_property
    def curve(self) -> FittedCurve:
        model, minimum, df = self.specification, self._minimum, self.summary.df_residual
        scaled_sigma = 0.0 if minimum.exact else np.sqrt(minimum.rss / df)
        root = np.zeros((len(model.parameters), minimum.root.shape[1]))
        root[[name not in model.fixed for name in model.parameters]] = minimum.root * scaled_sigma
        sigma = scaled_sigma * self.unit
        return FittedCurve(model.expression, self.coefficients, root if self._regular else None, sigma, df)

    @cached_property
    def estimated(self) -> tuple[str, ...]:
        """The parameters that have standard errors: none unless the fit is regular, and none that is held."""
        names = zip(self.specification.free, self._minimum.free, strict=True)
        return tuple(name for name, free in names if free and self._regular)

    @cached_property
    def terms(self) -> tuple[Parameter, ...]:
        minimum, root, df = self._minimum, self.curve.root, self.summary.df_residual
        vifs = ((minimum.root[minimum.free] * minimum.sizes[:, None]) ** 2).sum(axis=1)

        def row(index: int, name: str, value: float) -> Parameter:
            if root is None or name not in self.estimated:
                return Parameter(name, value, fixed=name in self.specification.fixed)
            error, vif = float(np.hypot.reduce(np.abs(root[index]))), float(vifs[self.estimated.index(name)])
            t, margin = ratio(value, error), error * t_critical(self.level, df)
            p_value = float(t_two_sided(t, df))
            return Parameter(name, value, np.nan, error, t, p_value, value - margin, value + margin, vif)

        return tuple(row(index, *each) for index, each in enumerate(self.coefficients.items()))

    @cached_property
    def correlations(self) -> Array:
        """Of the estimates of the `estimated` parameters."""
        return correlations(self._minimum) if self.estimated else np.empty((0, 0))

    @cached_property
    def dimensions(self) -> tuple[Dimension, ...]:
        """Belsley's decomposition of the Jacobian."""
        return dimensions(self._minimum, self.estimated) if self.estimated else ()

    @property
    def fitted(self) -> Array:
        """The fitted value of each row used."""
        return self.curve.values(self.sample.columns)

    @property
    def residuals(self) -> Array:
        return self.sample.y - self.fitted

    @cached_property
    def residual_points(self) -> ResidualPoints:
        return residual_points(self.sample, self.fitted)

    @cached_property
    def scatter(self) -> Scatter:
        """The response against the first variable, which must be numeric."""
        return scatter(self.sample.columns[self.specification.variables[0]], self.sample.y)

    @property
    def has_one_predictor(self) -> bool:
        """Whether the model is a curve in one numeric variable, which `scatter` and `drawn_band` need."""
        variables = self.specification.variables
        return len(variables) == 1 and self.sample.columns[variables[0]].dtype != object

    @cached_property
    @np.errstate(invalid="ignore")
    def drawn_band(self) -> tuple[Array, Array, Array]:
        """The curve along the `scatter`, and its pointwise confidence limits."""
        along = self.scatter.along
        fitted, errors = self.curve.linked({self.specification.variables[0]: along}, len(along))
        margins = errors * t_critical(self.level, self.summary.df_residual)
        return fitted, fitted - margins, fitted + margins

    def shown(self, figures: Collection[str]) -> Iterator[object]:
        yield from (self.terms, self.correlations)
        if figures:
            yield from (self.residual_points, self.has_one_predictor and self.drawn_band)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.sample.findings, *self.specification.findings, *self.fit_findings)

    @cached_property
    def fit_findings(self) -> tuple[Finding, ...]:
        """How far the estimates can be trusted."""
        model, minimum, solution = self.specification, self._minimum, self.solution
        found: list[Finding] = []
        if not self.converged:
            found.append(SearchesDisagree(searches=MAX_SEARCHES) if solution.stationary else NotConverged())
        if names := [name for name, tied in zip(model.free, minimum.inseparable, strict=True) if tied]:
            found.append(InseparableParameters(parameters=names))
        found += [
            AtBound(parameter=name, bound=self.coefficients[name])
            for name, free in zip(model.free, minimum.free, strict=True)
            if not free
        ]
        if solution.local:
            found.append(StartAbandoned(**self._described(solution.local)))
        elif solution.abandoned:
            found.append(StartAbandoned())
        if solution.rival:
            found.append(LowerMinimum(**self._described(solution.rival)))
        if minimum.exact and self.converged:
            found.append(ExactFit())
        elif self.summary.r_squared < -_ROUNDING:
            found.append(WorseThanMean())
        if self.dimensions and (weakest := self.dimensions[-1]).condition_index > SEVERE_INDEX:
            names = [name for name, share in weakest.proportions.items() if share > LARGE_PROPORTION]
            found.append(CollinearParameters(parameters=names, condition_index=weakest.condition_index))
        return tuple(found)

    def _described(self, other: Minimum) -> dict[str, Any]:
        estimates = dict(zip(self.specification.free, other.point.tolist(), strict=True))
        return {"rss": other.rss * self.unit * self.unit, "estimates": estimates}

    def content(self) -> dict[str, object]:
        pairs = zip(*np.triu_indices(len(self.estimated), 1), strict=True)
        return {
            "method": "nonlinear",
            "parameters": self.specification.parameters,
            "variables": self.specification.variables,
            "terms": self.terms,
            "summary": {
                **vars(self.summary),
                "f": None,
                "k": None,
                "level": self.level,
                "converged": self.converged,
                "searched": self.solution.searched,
                "seed": self.seed,
            },
            "correlations": [
                {"a": self.estimated[i], "b": self.estimated[j], "r": self.correlations[i, j]}
                for i, j in pairs
            ],
            "dimensions": self.dimensions,
        }
