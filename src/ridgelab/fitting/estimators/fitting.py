"""From a solution, which lies on a spectrum, to a fit, which is plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ridgelab.findings import Finding
from ridgelab.findings.fit import ExactFit, SignFromShrinkage
from ridgelab.findings.inference import FractionalCounts
from ridgelab.fitting.estimators.solution import Solution
from ridgelab.fitting.estimators.statistics import (
    Ratios,
    anova,
    canonical_form,
    covariance_factor,
    fit_summary,
)
from ridgelab.fitting.fit.fit import Fit, S, Tables
from ridgelab.fitting.fit.provenance import Provenance
from ridgelab.fitting.fit.tables import TermColumns
from ridgelab.fitting.prediction.baseline import Baseline
from ridgelab.inference.estimates import tests_among_all
from ridgelab.inference.intervals import series_model
from ridgelab.model import Model
from ridgelab.model.formula import INTERCEPT
from ridgelab.numerics.distributions import t_critical
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.significance import SIGNIFICANCE

T = TypeVar("T", bound=Tables)


def fit_of(
    solution: Solution[S], tables: T, notes: Sequence[Finding], *, biased: bool = True, level: float = 0.95
) -> Fit[S, T]:
    model, estimate = solution.model, solution.estimate
    shrunken = biased and bool(
        estimate.removed.any() or model.spectrum.relations or not model.has_least_squares
    )
    canonical = canonical_form(estimate) if biased and estimate.given is None else None
    if not solution.standard_errors:
        estimate = replace(estimate, filters=None)
    own, absent = Ratios.of(estimate), np.full(len(model.names) + 1, np.nan)
    classical, summary = Ratios.classical(model) if biased else own, fit_summary(estimate)
    # An interval about a shrunken estimate would not cover the true coefficient.
    margins = absent if shrunken else own.std_errors * t_critical(level, summary.df_residual)
    tests = None if model.structure.kind == "independent" else tests_among_all(model)
    columns = TermColumns(
        estimate=own.estimates,
        standardized=np.append(np.nan, estimate.per_term(estimate.standardized)),
        std_error=own.std_errors,
        statistic=own.statistics,
        p_value=classical.p_values,
        p_shrunken=own.p_values if biased else absent,
        conf_low=own.estimates - margins,
        conf_high=own.estimates + margins,
    )
    exact = [] if estimate.residual_share else [ExactFit()]
    return Fit(
        estimator=solution.estimator.name,
        method=solution.estimator.name if biased else "ols",
        settings=solution.settings,
        tables=tables,
        design=model.design,
        data=Provenance.of(model),
        columns=columns,
        vif=None if model.wide and estimate.filters is not None else estimate.per_term(estimate.vif),
        covariance_factor=covariance_factor(estimate) if model.has_least_squares else None,
        summary=replace(summary, test=tests.test if tests else None),
        anova=anova(summary, estimate.spectrum.scaling.response_length**2),
        canonical=canonical,
        shrunken=shrunken,
        level=level,
        notes=(*notes, *exact, *_fractional_counts(model), *_changed_signs(model, own, classical)),
        baseline=baseline_of(model),
        whole=baseline_of(model.whole) if model.dropped else None,
        tests=tests,
        live=model,
    )


def _fractional_counts(model: Model) -> Iterator[Finding]:
    if model.weighting.frequencies and model.n % 1:
        yield FractionalCounts(column=model.weighting.frequencies, rows=model.rows_used, total=model.n)


def _changed_signs(model: Model, own: Ratios, classical: Ratios) -> Iterator[Finding]:
    names = (INTERCEPT, *model.names)
    for index in np.flatnonzero(np.sign(own.estimates) * np.sign(classical.estimates) < 0):
        yield SignFromShrinkage(
            term=names[index],
            estimate=float(own.estimates[index]),
            ols_estimate=float(classical.estimates[index]),
            p_value=float(classical.p_values[index]),
            contradicted=bool(classical.p_values[index] < SIGNIFICANCE or not model.spectrum.residual_share),
        )


def baseline_of(model: Model) -> Baseline:
    return model.remembered(Baseline, lambda: _baseline(model))


def _baseline(model: Model) -> Baseline:
    scaling = model.spectrum.scaling
    if not model.has_least_squares:
        return Baseline(model.design, scaling)
    exact = model.independent
    return Baseline(
        model.design,
        scaling,
        Estimate.ridge(exact, 0.0).slopes,
        exact.vectors / np.sqrt(exact.values),
        float(np.sqrt(exact.variance) * scaling.response_length),
        exact.df_residual,
        model.spectrum.relations,
        series=series_model(model),
    )
