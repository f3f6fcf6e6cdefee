"""What the diagnosis of collinearity finds."""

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


class NearDependence(Finding):
    terms: list[str]
    proportions: list[float]
    condition_index: float
    strength: Literal["strong", "severe"]
