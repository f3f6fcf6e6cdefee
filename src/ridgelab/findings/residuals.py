"""What the residuals show."""

from typing import Annotated, Literal

from ridgelab.common.i18n import N_
from ridgelab.findings import Finding, ForReader
from ridgelab.findings.phrases import Digits, FirstFew, Phrase, PValue, RowNumbers, Sentences


class UnusualRows(Finding, abstract=True):
    count: int
    rows: RowNumbers


class _ExtremeRows(UnusualRows, abstract=True):
    quoting = ("values",)  # A row's residual and influence can give back its values.

    values: list[float]
    threshold: float

    def sentences(self) -> Sentences:
        rows = [
            Phrase(N_("row {row} ({value})"), row=row, value=value)
            for row, value in zip(self.rows, self.values, strict=True)
        ]
        yield Phrase(self.template, rows=FirstFew(rows, self.count))


class InfluentialRows(_ExtremeRows):
    template = N_(
        "Cook's distance is above {threshold} in {rows}. Such a row moves the fit a great deal by itself, "
        "so check its values, and whether the conclusions hold without it."
    )


class OutlyingRows(_ExtremeRows):
    template = N_(
        "The externally studentized residual is beyond ±{threshold} in {rows}, which is further than chance "
        "explains in a sample of this size. Check for errors in the data."
    )


class LeverageOne(UnusualRows):
    template = N_(
        "The leverage is 1 in {rows}. Such a row alone decides part of the fit, so its residual is zero "
        "whatever its response, and it has no measures of influence."
    )


class Autocorrelation(Finding):
    """The Durbin–Watson test finds the residuals autocorrelated."""

    statistic: float
    autocorrelation: float
    p_value: PValue

    def sentences(self) -> Sentences:
        if self.autocorrelation > 0:
            yield N_(
                "The residuals are positively autocorrelated (Durbin–Watson d = {statistic}, {p_value}). If "
                "the rows are in time order, the standard errors are probably too small and the tests too "
                "ready to reject. Look for a missing trend or variable, or model the changes from row to row."
            )
        else:
            yield N_(
                "The residuals are negatively autocorrelated (Durbin–Watson d = {statistic}, {p_value}). If "
                "the rows are in time order, the standard errors and tests are unreliable."
            )


class UnequalVariance(ForReader):
    statistic: float
    df: int | None
    p_value: PValue
    template = N_(
        "The variance of the errors changes with the predictors (Breusch–Pagan χ² = {statistic} on {df} df, "
        "{p_value}). Report the HC3 standard errors, or weight the rows or transform the response."
    )


class NonNormal(ForReader):
    """The residuals are not normal."""

    test: Literal["shapiro_wilk", "jarque_bera"]
    p_value: PValue
    skewness: Annotated[float, Digits(2)]
    excess_kurtosis: Annotated[float, Digits(2)]

    def sentences(self) -> Sentences:
        if self.test == "shapiro_wilk":
            yield N_(
                "The residuals are not normal (Shapiro–Wilk {p_value}; skewness {skewness}, excess kurtosis "
                "{excess_kurtosis}). Prediction intervals are then only approximate, and so are the tests in "
                "a small sample."
            )
        else:
            yield N_(
                "The residuals are not normal (Jarque–Bera {p_value}; skewness {skewness}, excess kurtosis "
                "{excess_kurtosis}). Prediction intervals are then only approximate, and so are the tests in "
                "a small sample."
            )
