"""The statistics that every linear fit has, computed from its estimate.

A biased fit's variances and analysis of variance are those of SPSS's RIDGEREG macro: the error
variance is its own RSS over ν = n − rank − 1. They equal least squares where nothing is shrunk.
"""

from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.fit.tables import AnovaRow, Component, FitSummary
from ridgelab.model.problem import Problem
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import f_upper, t_two_sided
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import ratio
from ridgelab.numerics.summary import reciprocal, whole_if_exact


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
        estimates = np.append(estimate.intercept, estimate.per_term(estimate.slopes))
        if not df or estimate.filters is None:
            return Ratios(estimates, *np.full((3, len(estimates)), np.nan))
        variances = np.append(estimate.intercept_variance, estimate.per_term(estimate.slope_variances))
        errors = np.sqrt(ratio(estimate.rss, df)) * np.sqrt(variances)  # The product could overflow.
        statistics = np.where(errors > 0, estimates * reciprocal(errors, errors > 0), np.nan)
        return Ratios(estimates, errors, statistics, t_two_sided(statistics, df))

    @staticmethod
    def classical(problem: Problem) -> "Ratios":
        """The least-squares tests, for the coefficients that the data can tell apart."""
        if not problem.has_least_squares:
            return Ratios(*np.full((4, len(problem.names) + 1), np.nan))
        exact = Ratios.of(Estimate.ridge(problem.independent, 0.0))
        for relation in problem.spectrum.relations:
            inseparable = np.append(relation.constant, relation.coefficients) != 0
            exact.estimates[inseparable] = exact.p_values[inseparable] = np.nan
        return exact


def covariance_factor(estimate: Estimate) -> Array | None:
    """F, such that FF′ is the covariance of the intercept and slopes, with the shrinkage held fixed."""
    spectrum, scaling = estimate.spectrum, estimate.spectrum.scaling
    if estimate.filters is None or not spectrum.df_residual:
        return None
    spreads = np.sqrt(estimate.rss / spectrum.df_residual) * np.sqrt(estimate.component_variances)
    factor = np.zeros((len(scaling.means) + 1, spectrum.rank + 1))
    np.multiply(spectrum.vectors, spreads, out=factor[1:, 1:])
    factor[1:] *= scaling.inverse_lengths[:, None]
    if scaling.intercept:
        factor[0, 0] = np.sqrt(estimate.rss / spectrum.df_residual / scaling.total_weight)
        factor[0, 1:] = -spectrum.mean_coordinates * spreads
    return factor
