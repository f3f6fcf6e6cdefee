"""The statistics that every linear fit has, computed from its estimate."""

from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.fit.tables import AnovaRow, Component
from ridgelab.model.problem import Problem
from ridgelab.model.problem.family import Family, FitSummary
from ridgelab.model.problem.working import unpenalized
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import t_two_sided
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import ratio
from ridgelab.numerics.summary import reciprocal


def anova(summary: FitSummary, total: float, absorbed: int = 0) -> tuple[AnovaRow, ...]:
    explained = summary.explained * total
    mean_square = ratio(explained, summary.df_model)
    return (
        AnovaRow("regression", explained, summary.df_model, mean_square, summary.f, summary.p_value),
        AnovaRow("residual", summary.rss, summary.df_residual, ratio(summary.rss, summary.df_residual)),
        AnovaRow("total", total, summary.n - absorbed - summary.centred, np.nan),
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
    def of(estimate: Estimate, family: Family) -> "Ratios":
        dispersion, df = family.dispersion(estimate)
        estimates = np.append(estimate.intercept, estimate.per_term(estimate.slopes))
        if not estimate.spectrum.df_residual or estimate.filters is None:
            return Ratios(estimates, *np.full((3, len(estimates)), np.nan))
        variances = np.append(estimate.intercept_variance, estimate.per_term(estimate.slope_variances))
        errors = np.sqrt(dispersion) * np.sqrt(variances)  # The product could overflow.
        statistics = np.where(errors > 0, estimates * reciprocal(errors), np.nan)
        return Ratios(estimates, errors, statistics, t_two_sided(statistics, df))

    @staticmethod
    def classical(problem: Problem) -> "Ratios":
        """The tests of the fit with no penalty, for the coefficients that the data can tell apart."""
        if not problem.has_least_squares:
            return Ratios(*np.full((4, len(problem.names) + 1), np.nan))
        exact = Ratios.of(Estimate.ridge(unpenalized(problem).independent, 0.0), problem.family)
        for relation in problem.spectrum.relations:
            inseparable = np.append(relation.constant, relation.coefficients) != 0
            exact.estimates[inseparable] = exact.p_values[inseparable] = np.nan
        return exact


def covariance_factor(estimate: Estimate, dispersion: float) -> Array | None:
    """F, such that FF′ is the covariance of the intercept and slopes, with the shrinkage held fixed."""
    spectrum, scaling = estimate.spectrum, estimate.spectrum.scaling
    if estimate.filters is None or not spectrum.df_residual:
        return None
    spreads = np.sqrt(dispersion) * np.sqrt(estimate.component_variances)
    factor = np.zeros((len(scaling.means) + 1, spectrum.rank + 1))
    np.multiply(spectrum.vectors, spreads, out=factor[1:, 1:])
    factor[1:] *= scaling.inverse_lengths[:, None]
    if scaling.intercept:
        factor[0, 0] = np.sqrt(dispersion / scaling.total_weight)
        factor[0, 1:] = -spectrum.mean_coordinates * spreads
    return factor
