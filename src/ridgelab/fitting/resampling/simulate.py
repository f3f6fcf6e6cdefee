"""The estimators on responses drawn from a known truth, where their errors can be measured."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgelab.common import progress
from ridgelab.common.errors import OptionError
from ridgelab.common.i18n import N_
from ridgelab.common.options import checked_integer
from ridgelab.estimators.estimator import Estimator
from ridgelab.estimators.ols import ols
from ridgelab.findings import Finding
from ridgelab.findings.comparing import BestFixedK, LeastSimulatedError, TruthFromLeastSquares
from ridgelab.fitting.resampling.compare import Methods, lineup, method_of, named
from ridgelab.fitting.resampling.resamples import checked_replications
from ridgelab.fitting.resampling.truth import Coefficients, Truth, truth_of
from ridgelab.fitting.tuning.rules import Rule, rule_or_number
from ridgelab.model import Model, ModelResult
from ridgelab.numerics.criteria import RidgeRisk
from ridgelab.numerics.dd import Array

_CURVE_POINTS = 61

# The latent roots cost about this many times p³ multiplications, and the rest less.
_WORK_PER_CUBE = 20


@dataclass(frozen=True)
class TermError:
    """One estimator's error in one slope, in the original units."""

    term: str
    true: float
    mean: float
    bias: float
    variance: float
    mse: float
    wrong_sign_rate: float
    """NaN where the true slope is 0."""


@dataclass(frozen=True)
class Performance:
    """One estimator's errors, summed over the standardized coefficients."""

    method: str
    k: float | str | None
    squared_bias: float
    variance: float
    mse: float
    mse_std_error: float
    """How far `mse` is uncertain because the replications are finite."""
    relative_mse: float
    """Over that of least squares on the same responses."""
    wrong_sign_rate: float
    """The share of responses in which at least one sign is wrong."""
    terms: tuple[TermError, ...]


@dataclass(frozen=True)
class CurvePoint:
    """Ridge at a fixed k: exactly, and over the simulated responses."""

    k: float
    variance: float
    squared_bias: float
    mse: float
    simulated_mse: float


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(ModelResult):
    kind = "simulate"

    truth: Truth
    estimators: tuple[Performance, ...]
    curve: tuple[CurvePoint, ...]
    """From k = 0, which is least squares."""
    best: CurvePoint
    """At the k with the least exact error, which only the truth can reveal."""
    options: Mapping[str, object]
    """The arguments of `simulate`, to repeat it."""
    teaching_example: bool
    observed: Mapping[str, float]
    """Least squares on the observed response."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.model.findings, *self._verdicts())

    def _verdicts(self) -> Iterator[Finding]:
        yield BestFixedK(k=self.best.k, relative_mse=self.best.mse / self.curve[0].mse)
        best = min(self.estimators, key=lambda row: row.mse)
        yield LeastSimulatedError(method=best.method, k=best.k, relative_mse=best.relative_mse)
        if not self.teaching_example and self.options["coefficients"] is None:
            yield TruthFromLeastSquares()

    def content(self) -> dict[str, object]:
        slopes = dict(zip(self.model.names, self.truth.slopes.tolist(), strict=True))
        return {
            "truth": {"coefficients": slopes, "sigma": self.truth.sigma},
            "observed": self.observed,
            "replications": self.options["replications"],
            "seed": self.options["seed"],
            "estimators": self.estimators,
            "curve": self.curve,
            "best": self.best,
        }


def simulate(
    model: Model | None = None,
    *,
    coefficients: Coefficients | None = None,
    sigma: float | None = None,
    k: float | str = "gcv",
    methods: Methods = None,
    select: bool = False,
    replications: int = 1000,
    seed: int = 0,
) -> Simulation:
    """Draw responses on the model's predictors, and tune and fit every estimator on each.

    The true `coefficients` and `sigma` are those of least squares unless given. With no model they are
    the teaching example's: ten rows, slopes of 2 and 3, and σ = 1. The cost does not depend on n.
    `k` is ridge's: a number, or a rule that needs no rows. `replications` responses are drawn from `seed`.
    `methods` and `select` are as in `compare`. What would be cross-validated is chosen by GCV.
    """
    if coefficients is not None and hasattr(coefficients, "items"):  # A pandas Series goes by its labels.
        coefficients = dict(coefficients.items())
    truth = truth_of(model, coefficients, sigma)
    spectrum = truth.model.spectrum
    _check_needs_no_rows(k)
    replications = checked_replications(replications, _WORK_PER_CUBE * spectrum.rank**3)
    seed = checked_integer("seed", seed, 0)
    estimators, random = lineup(model, methods, k, select=select, seed=0), np.random.default_rng(seed)
    tally = _Tally(truth)
    for _ in progress.track(N_("Simulating"), range(replications)):
        drawn, length = truth.draw(random)
        with progress.listening(None):
            solutions = [estimator.solve(drawn) for estimator in estimators]
        standardized = np.array([each.among(drawn, each.estimate.standardized) for each in solutions])
        tally.add(standardized * length, drawn.spectrum.coordinates * length)
    risk = RidgeRisk(spectrum.values, truth.coordinates, truth.noise**2)
    best_k = risk.best_k()
    *curve, best = tally.curve(risk, np.append(_curve_grid(best_k, spectrum.values), best_k))
    options = {
        "coefficients": coefficients,
        "sigma": sigma,
        "k": k,
        "methods": named(methods),
        "select": select,
        "replications": replications,
        "seed": seed,
    }
    rows = tuple(tally.performance(index, each) for index, each in enumerate(estimators))
    return Simulation(
        truth.model, truth, rows, tuple(curve), best, options, model is None, ols(truth.model).coefficients
    )


def _check_needs_no_rows(k: float | str) -> None:
    rule = rule_or_number(k)
    if isinstance(rule, Rule) and rule.needs_rows:
        raise OptionError(
            "rule_needs_rows",
            N_("The rule '{rule}' leaves out rows, and a simulation draws none. Try gcv, which is close."),
            rule=rule.name,
        )


def _curve_grid(best_k: float, values: Array) -> Array:
    """0, then by equal ratios from where the curves leave least squares to well past the minimum."""
    weakest = float(values[-1])
    centre = min(best_k, 10 * float(values[0])) or weakest
    return np.append(0.0, np.geomspace(min(centre, weakest) / 100, centre * 100, _CURVE_POINTS - 1))


class _Moments:
    """A running mean and variance, by Welford's update, so that memory does not grow with the draws."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Array = np.zeros(())
        self._squares: Array = np.zeros(())

    def add(self, values: NDArray[np.float64 | np.bool_]) -> None:
        self.count += 1
        gap = values - self.mean
        self.mean = self.mean + gap / self.count
        self._squares = self._squares + gap * (values - self.mean)

    @property
    def variance(self) -> Array:
        """With divisor `count`, so that variance and squared bias add up to the mean squared error."""
        return self._squares / self.count


class _Tally:
    """The errors so far, with a row for each method. The first method is least squares."""

    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self.errors, self.losses, self.noise = _Moments(), _Moments(), _Moments()
        self.wrong, self.any_wrong = _Moments(), _Moments()

    def add(self, standardized: Array, least_squares: Array) -> None:
        truth = self.truth
        errors, wrong = standardized - truth.standardized, standardized * truth.standardized < 0
        self.errors.add(errors)
        self.losses.add((errors**2).sum(axis=1))
        self.noise.add(least_squares - truth.coordinates)
        self.wrong.add(wrong)
        self.any_wrong.add(np.asarray(wrong.any(axis=1)))

    @np.errstate(over="ignore")  # In extreme units a variance can be past the largest double.
    def performance(self, index: int, estimator: Estimator) -> Performance:
        truth, losses = self.truth, self.losses
        bias, variance = self.errors.mean[index], self.errors.variance[index]
        units = np.where(truth.to_original > 0, truth.to_original, np.nan)
        columns = (
            truth.slopes,
            truth.slopes + bias * units,
            bias * units,
            variance * units**2,
            (variance + bias**2) * units**2,
            np.where(truth.standardized != 0, self.wrong.mean[index], np.nan),
        )
        return Performance(
            method_of(estimator),
            estimator.label,
            squared_bias=float(bias @ bias),
            variance=float(variance.sum()),
            mse=float(losses.mean[index]),
            mse_std_error=float(np.sqrt(losses.variance[index] / (losses.count - 1))),
            relative_mse=float(losses.mean[index] / losses.mean[0]),
            wrong_sign_rate=float(self.any_wrong.mean[index]) if truth.standardized.any() else np.nan,
            terms=tuple(map(TermError, truth.model.names, *(column.tolist() for column in columns))),
        )

    def curve(self, risk: RidgeRisk, k: Array) -> list[CurvePoint]:
        """Ridge's error is f·(α̂ − α) − (1 − f)·α, so two moments of α̂ give its mean square at any k."""
        kept, removed = risk.values / (risk.values + k[:, None]), k[:, None] / (risk.values + k[:, None])
        bias = kept * self.noise.mean - removed * risk.coordinates
        simulated = (kept**2 * self.noise.variance + bias**2).sum(axis=1)
        columns = (k, risk.variance(k), risk.squared_bias(k), risk.mse(k), simulated)
        return list(map(CurvePoint, *(column.tolist() for column in columns)))
