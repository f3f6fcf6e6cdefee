"""What the diagnosis of collinearity finds, and what a fit does about it."""

from typing import Literal

from ridgelab.findings import Finding


class HighVif(Finding):
    """The terms whose VIF is severe, and stays so after centring."""

    terms: list[str]
    vif: list[float]


class RemovedByCentring(Finding):
    """The terms whose VIF is severe only because powers or products are of uncentred variables."""

    terms: list[str]
    vif: list[float]
    centred_vif: list[float]


class NoCollinearity(Finding):
    largest_vif: float
    factors: list[str] | None = None
    """Those with a level whose VIF is severe, although the factor's generalized VIF is not."""


class NearDependence(Finding):
    terms: list[str]
    proportions: list[float]
    condition_index: float
    strength: Literal["strong", "severe"]


class VifOfFit(Finding):
    """The largest VIF in a study's fit, beside that of least squares on all the terms."""

    vif: float
    """NaN for an estimator that has no VIFs."""
    ols_vif: float


class CollinearityRemains(Finding):
    """The terms whose VIF is still severe in a study's fit, the worst first."""

    terms: list[str]
    vif: list[float]


class SteadierFit(Finding):
    """Ridge by the trace rule, where its largest VIF is lower than that of a study's fit."""

    k: float
    vif: float
    still_severe: bool
    rmse: float
    own_rmse: float
    predicts_better: bool
    terms: list[str]
    """Those whose standardized coefficient it changes: first in sign, and then by how far."""
    before: list[float]
    after: list[float]
