"""What the residuals show."""

from typing import Literal

from ridgelab.findings import Finding


class _ExtremeRows(Finding):
    quoting = ("values",)  # A row's residual and influence can give back its values.

    count: int
    rows: list[int]
    values: list[float]
    threshold: float


class InfluentialRows(_ExtremeRows):
    pass


class OutlyingRows(_ExtremeRows):
    pass


class LeverageOne(Finding):
    count: int
    rows: list[int]


class Autocorrelation(Finding):
    statistic: float
    autocorrelation: float
    p_value: float


class UnequalVariance(Finding):
    statistic: float
    df: int | None
    p_value: float


class NonNormal(Finding):
    test: Literal["shapiro_wilk", "jarque_bera"]
    p_value: float
    skewness: float
    excess_kurtosis: float
