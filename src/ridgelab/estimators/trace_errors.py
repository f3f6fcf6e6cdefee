"""What shrinkage does to the error of prediction, and to the error of the coefficients, along k."""

from dataclasses import dataclass

import numpy as np

from ridgelab.estimators.trace import Trace
from ridgelab.model import Model
from ridgelab.numerics.dd import Array
from ridgelab.numerics.risk import RidgeRisk
from ridgelab.tuning.press import press

_POINTS = 101
_REACH = 5
"""How far the risk curves run, as a multiple of the k at their minimum."""


@dataclass(frozen=True, eq=False)
class PredictionErrors:
    """Root mean squared errors, in the units of the response."""

    gcv: Array
    leave_one_out: Array


@dataclass(frozen=True, eq=False)
class RiskCurves:
    """Sums over the standardized coefficients."""

    k: Array
    variance: Array
    squared_bias: Array
    mse: Array
    best_k: float


def prediction_errors(trace: Trace) -> PredictionErrors:
    """At each k of `trace`. Reads the rows again."""
    model, total_weight = trace.model, trace.model.spectrum.scaling.total_weight
    return PredictionErrors(
        np.sqrt(trace.gcv * (model.n / total_weight)), np.sqrt(press(model, trace.k) / total_weight)
    )


def has_risk(model: Model) -> bool:
    """Whether least squares gives an estimate of the error variance that is above 0."""
    return model.has_least_squares and model.spectrum.residual_share > 0


def plug_in_risk(model: Model) -> RiskCurves:
    """The exact curves, were the least-squares coefficients and error variance the true ones."""
    spectrum = model.spectrum
    risk = RidgeRisk(spectrum.values, spectrum.coordinates, spectrum.residual_share / spectrum.df_residual)
    best = risk.best_k()
    k = np.linspace(0, _REACH * best, _POINTS)
    return RiskCurves(k, risk.variance(k), risk.squared_bias(k), risk.mse(k), best)
