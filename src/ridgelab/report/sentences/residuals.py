"""Sentences for what the residuals show."""

from ridgelab.common.i18n import N_, _
from ridgelab.findings.residuals import (
    Autocorrelation,
    InfluentialRows,
    LeverageOne,
    NonNormal,
    OutlyingRows,
    UnequalVariance,
)
from ridgelab.report.numbers import brief, p_clause
from ridgelab.report.phrases import MAX_LISTED, Names, listed
from ridgelab.report.sentences.model import rows_named
from ridgelab.report.wording import wording

_POSITIVE = N_(
    "The residuals are positively autocorrelated (Durbin–Watson d = {statistic}, {p}). If the rows are in "
    "time order, the standard errors are probably too small and the tests too ready to reject. Look for a "
    "missing trend or variable, or model the changes from row to row."
)
_NEGATIVE = N_(
    "The residuals are negatively autocorrelated (Durbin–Watson d = {statistic}, {p}). If the rows are in "
    "time order, the standard errors and tests are unreliable."
)
_NOT_NORMAL = {
    "shapiro_wilk": N_(
        "The residuals are not normal (Shapiro–Wilk {p}; skewness {skewness}, excess kurtosis {kurtosis}). "
        "Prediction intervals are then only approximate, and so are the tests in a small sample."
    ),
    "jarque_bera": N_(
        "The residuals are not normal (Jarque–Bera {p}; skewness {skewness}, excess kurtosis {kurtosis}). "
        "Prediction intervals are then only approximate, and so are the tests in a small sample."
    ),
}


def _rows_with_values(found: InfluentialRows | OutlyingRows) -> str:
    pairs = list(zip(found.rows, found.values, strict=True))[:MAX_LISTED]
    named = [_("row {row} ({value})", row=row, value=brief(value)) for row, value in pairs]
    return listed(named, found.count)


@wording
def influential_rows(found: InfluentialRows, names: Names) -> str:
    return _(
        "Cook's distance is above {threshold} in {rows}. Such a row moves the fit a great deal by itself, "
        "so check its values, and whether the conclusions hold without it.",
        threshold=brief(found.threshold),
        rows=_rows_with_values(found),
    )


@wording
def outlying_rows(found: OutlyingRows, names: Names) -> str:
    return _(
        "The externally studentized residual is beyond ±{threshold} in {rows}, which is further than chance "
        "explains in a sample of this size. Check for errors in the data.",
        threshold=brief(found.threshold),
        rows=_rows_with_values(found),
    )


@wording
def leverage_one(found: LeverageOne, names: Names) -> str:
    return _(
        "The leverage is 1 in {rows}. Such a row alone decides part of the fit, so its residual is zero "
        "whatever its response, and it has no measures of influence.",
        rows=rows_named(found.rows, found.count),
    )


@wording
def autocorrelation(found: Autocorrelation, names: Names) -> str:
    return _(
        _POSITIVE if found.autocorrelation > 0 else _NEGATIVE,
        statistic=brief(found.statistic),
        p=p_clause(found.p_value),
    )


@wording
def unequal_variance(found: UnequalVariance, names: Names) -> str:
    return _(
        "The variance of the errors changes with the predictors (Breusch–Pagan χ² = {statistic} on {df} df, "
        "{p}). Report the HC3 standard errors, or weight the rows or transform the response.",
        statistic=brief(found.statistic),
        df=found.df,
        p=p_clause(found.p_value),
    )


@wording
def non_normal(found: NonNormal, names: Names) -> str:
    return _(
        _NOT_NORMAL[found.test],
        p=p_clause(found.p_value),
        skewness=brief(found.skewness, digits=2),
        kurtosis=brief(found.excess_kurtosis, digits=2),
    )
