"""Stein shrinkage: every slope times one factor."""

from dataclasses import replace

import numpy as np

from ridgelab.estimators.fit import Fit
from ridgelab.estimators.shrinkage import check_least_squares, conditional_errors
from ridgelab.findings import Finding
from ridgelab.model import Model
from ridgelab.numerics.estimate import Estimate
from ridgelab.numerics.spectrum import Spectrum
from ridgelab.options import checked_name

RULES = ("james_stein", "min_mse")

# With fewer components than this, no factor improves on least squares everywhere.
_JAMES_STEIN_COMPONENTS = 3


def stein(model: Model, rule: str = "james_stein") -> Fit:
    """The least-squares slopes times a factor c from 0 to 1, with the intercept refitted.

    The `rule` "james_stein" is c = max(0, 1 − (p − 2)·RSS/((ν + 2)·regression SS)), or 1 where p < 3.
    "min_mse" is c = β′β/(β′β + s²Σ1/λ), for the standardized least-squares coefficients β.
    """
    check_least_squares(model)
    rule = checked_name("rule", rule, RULES)
    estimate = stein_estimate(model.spectrum, rule)
    factor = _factor(model.spectrum, rule)[0]
    if rule == "james_stein" and model.spectrum.rank < _JAMES_STEIN_COMPONENTS:
        note = Finding("stein_too_few_terms", terms=model.spectrum.rank, needed=_JAMES_STEIN_COMPONENTS)
    elif factor:
        note = conditional_errors("factor", tuned=True)
    else:
        estimate, note = replace(estimate, filters=None), Finding("shrunk_to_zero")
    return Fit(model, "stein", estimate, {"rule": rule, "factor": factor}, (note,))


def stein_estimate(spectrum: Spectrum, rule: str = "james_stein") -> Estimate:
    kept, removed = _factor(spectrum, rule)
    return Estimate.filtered(spectrum, np.full(spectrum.rank, kept), np.full(spectrum.rank, removed))


def _factor(spectrum: Spectrum, rule: str) -> tuple[float, float]:
    """c and 1 − c, each without cancellation."""
    squares = spectrum.coordinates**2
    if rule == "james_stein":
        removed = max(spectrum.rank - 2, 0) * spectrum.residual_share / (spectrum.df_residual + 2)
        kept = max(float(spectrum.values @ squares) - removed, 0.0)
    else:
        kept, removed = float(squares.sum()), spectrum.variance * float((1 / spectrum.values).sum())
    return (kept / (kept + removed), removed / (kept + removed)) if removed else (1.0, 0.0)
