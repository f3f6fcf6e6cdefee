"""Findings of nonlinear fits and curve families, and of predictions from them."""

from typing import Literal

from ridgelab.findings import Finding

SkipReason = Literal["log", "zero", "response", "upper_bound", "too_few", "range"]


class NotConverged(Finding):
    """No minimum was reached, or a parameter runs off to 0 or infinity."""


class SearchesDisagree(Finding):
    """Only one of the independent searches reached the lowest minimum found."""

    searches: int


class InseparableParameters(Finding):
    parameters: list[str]


class AtBound(Finding):
    parameter: str
    bound: float


class StartAbandoned(Finding):
    """The given values led to no usable minimum, or to a higher one, which the fields then describe."""

    rss: float | None = None
    estimates: dict[str, float] | None = None


class LowerMinimum(Finding):
    """The minimum that the given values lead to was kept, and this one is lower."""

    rss: float
    estimates: dict[str, float]


class CollinearParameters(Finding):
    parameters: list[str]
    condition_index: float


class WorseThanMean(Finding):
    """R² is negative."""


class ParameterLikeColumn(Finding):
    parameter: str
    column: str


class FamilySkipped(Finding):
    family: str
    reason: SkipReason
    rows: list[int]
    """The first few of the `count` rows that rule it out."""
    count: int


class RefitFailed(Finding):
    family: str


class FamilyUsed(Finding):
    """The family behind a prediction."""

    family: str
    transformed: bool


class WaldIntervals(Finding):
    """A prediction's intervals take the model as linear near the estimates."""


class IrregularFit(Finding):
    """A prediction has no intervals, because its fit has no standard errors."""

    converged: bool
