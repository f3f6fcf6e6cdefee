"""The tables that every linear fit has, computed from its estimate.

A biased fit's variances and analysis of variance are those of SPSS's RIDGEREG macro: the error
variance is its own RSS over ν = n − rank − 1. They equal least squares where nothing is shrunk.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import f_upper, t_two_sided
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.summary import reciprocal, whole_if_exact


@dataclass(frozen=True)
class Term:
    """A row of the table of coefficients. NaN marks a figure that does not apply."""

    term: str
    estimate: float
    standardized: float
    std_error: float
    statistic: float
    """The estimate over its standard error."""
    p_value: float
    """The exact test that the true coefficient is zero. That is the least-squares test, whatever the fit."""
    p_shrunken: float
    """The two-sided probability of `statistic` in a biased fit. It is about the shrunken coefficient."""
    mark: str
    """"**" for `p_value` below .01 and "*" below .05, unless the sign is not that of least squares."""
    conf_low: float
    conf_high: float
    vif: float
    tolerance: float


@dataclass(frozen=True)
class FitSummary:
    n: float
    r: float
    r_squared: float
    adj_r_squared: float
    sigma: float
    rss: float
    f: float
    p_value: float
    df_model: int
    df_residual: float
    effective_df: float
    log_likelihood: float
    aic: float
    """As in R, AIC and BIC count σ² as a parameter. All three are given only where nothing is shrunk."""
    bic: float
    centred: bool
    """False with no intercept, where the sums of squares and R² are taken about zero."""


@dataclass(frozen=True)
class AnovaRow:
    source: str
    sum_of_squares: float
    df: float
    mean_square: float
    f: float = np.nan
    p_value: float = np.nan


@dataclass(frozen=True)
class Component:
    """A row of the canonical form. Coefficients are standardized."""

    eigenvalue: float
    ols_coefficient: float
    shrinkage: float
    """The share of the least-squares coefficient that is kept."""
    coefficient: float


def ratio(top: float, bottom: float) -> float:
    """top/bottom, or NaN where the bottom is 0."""
    return top / bottom if bottom else np.nan


def mark(p_value: float) -> str:
    return "**" if p_value < 0.01 else "*" if p_value < 0.05 else ""


def fit_summary(estimate: Estimate) -> FitSummary:
    spectrum, r_squared = estimate.spectrum, estimate.r_squared
    count, df = spectrum.scaling.count, spectrum.df_residual
    f = ratio(ratio(r_squared, spectrum.rank), ratio(estimate.residual_share, df))
    log_likelihood, parameters = _log_likelihood(estimate), spectrum.rank + spectrum.scaling.intercept + 1
    return FitSummary(
        n=whole_if_exact(count),
        r=np.sqrt(r_squared) if r_squared >= 0 else np.nan,
        r_squared=r_squared,
        adj_r_squared=1 - ratio(estimate.residual_share * (count - spectrum.scaling.intercept), df),
        sigma=np.sqrt(ratio(estimate.rss, df)),
        rss=estimate.rss,
        f=f,
        p_value=float(f_upper(f, spectrum.rank, df)),
        df_model=spectrum.rank,
        df_residual=whole_if_exact(df),
        effective_df=estimate.effective_df,
        log_likelihood=log_likelihood,
        aic=2 * parameters - 2 * log_likelihood,
        bic=np.log(count) * parameters - 2 * log_likelihood,
        centred=spectrum.scaling.intercept,
    )


def _log_likelihood(estimate: Estimate) -> float:
    if estimate.removed.any() or not estimate.rss:
        return np.nan
    scaling = estimate.spectrum.scaling
    return (scaling.log_weights - scaling.count * (np.log(2 * np.pi * estimate.rss / scaling.count) + 1)) / 2


def anova(summary: FitSummary, total: float) -> tuple[AnovaRow, ...]:
    explained = summary.r_squared * total
    mean_square = ratio(explained, summary.df_model)
    return (
        AnovaRow("regression", explained, summary.df_model, mean_square, summary.f, summary.p_value),
        AnovaRow("residual", summary.rss, summary.df_residual, ratio(summary.rss, summary.df_residual)),
        AnovaRow("total", total, summary.n - summary.centred, np.nan),
    )


def canonical_form(estimate: Estimate) -> tuple[Component, ...]:
    spectrum = estimate.spectrum
    filters = np.full(spectrum.rank, np.nan) if estimate.filters is None else estimate.filters
    columns = np.column_stack([spectrum.values, spectrum.coordinates, filters, estimate.coordinates])
    return tuple(Component(*row) for row in columns.tolist())


@dataclass(frozen=True, eq=False)
class Ratios:
    """Coefficients over their standard errors, with the intercept first."""

    estimates: Array
    std_errors: Array
    statistics: Array
    p_values: Array

    @staticmethod
    def of(estimate: Estimate) -> "Ratios":
        df = estimate.spectrum.df_residual
        estimates = np.append(estimate.intercept, per_term(estimate, estimate.slopes))
        variances = np.append(estimate.intercept_variance, per_term(estimate, estimate.slope_variances))
        errors = np.sqrt(ratio(estimate.rss, df)) * np.sqrt(variances)  # The product could overflow.
        statistics = np.where(errors > 0, estimates * reciprocal(errors, errors > 0), np.nan)
        return Ratios(estimates, errors, statistics, t_two_sided(statistics, df))


def per_term(estimate: Estimate, values: Array) -> Array:
    """`values`, with NaN for the terms that take no part in the fit."""
    return np.where(estimate.in_fit, values, np.nan)
