"""The records that every linear fit has: the rows of its tables, and where its data came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ridgelab.common.result import plain
from ridgelab.data import Origin
from ridgelab.findings import Finding
from ridgelab.model import Model, Structure
from ridgelab.model.cases import Weighting
from ridgelab.numerics.dd import Array


@dataclass(frozen=True)
class Coefficient:
    """A row of the table of coefficients. NaN marks a figure that does not apply."""

    term: str
    estimate: float
    standardized: float
    std_error: float
    statistic: float
    """The estimate over its standard error."""
    p_value: float
    """The classical test that the true coefficient is zero. That is the least-squares test, whatever the fit.
    """
    p_shrunken: float
    """The two-sided probability of `statistic` in a biased fit. It is about the shrunken coefficient."""
    mark: str
    """"**" for `p_value` below .01 and "*" below .05, unless the sign is not that of least squares."""
    conf_low: float
    conf_high: float
    vif: float
    tolerance: float
    p_test: float = np.nan
    """For a series or a panel, the p of the test that suits such rows."""
    test_estimate: float = np.nan
    """What `p_test` tested. Without that, in a shrunken fit, it is what `p_value` tested."""
    test_std_error: float = np.nan
    test_low: float = np.nan
    """With `test_high`, its 95% interval."""
    test_high: float = np.nan
    odds_ratio: float = np.nan
    """In a logistic fit, exp(`estimate`). Its interval is from `odds_low` to `odds_high`."""
    odds_low: float = np.nan
    odds_high: float = np.nan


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


@dataclass(frozen=True, eq=False)
class TermColumns:
    """The table of coefficients by columns, each with the intercept first, whether or not there is one."""

    estimate: Array
    standardized: Array
    std_error: Array
    statistic: Array
    p_value: Array
    p_shrunken: Array
    conf_low: Array
    conf_high: Array


@dataclass(frozen=True, eq=False)
class Provenance:
    """What a fit remembers of its data, without any of their rows."""

    formula: str
    """As it was typed."""
    response: str
    origin: Origin
    weighting: Weighting
    n: float
    rows_used: int
    rows_left_out: int
    labels: Mapping[str, str]
    dropped: tuple[str, ...]
    """The columns of the formula's design that were taken out before the estimator saw it."""
    findings: tuple[Finding, ...]
    described: Mapping[str, Any]
    """What results give as `data`."""
    structure: Structure = field(default_factory=Structure)
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """The time, group and condition as the user gave them."""

    @staticmethod
    def of(model: "Model | Provenance") -> "Provenance":
        if isinstance(model, Provenance):
            return model
        # A cluster's address is of no use later, and its client is not data.
        options = tuple(item for item in model.origin.options if item[0] != "scheduler")
        return Provenance(
            model.formula,
            model.response,
            replace(model.origin, options=options),
            model.weighting,
            model.n,
            model.rows_used,
            model.rows_left_out,
            model.labels,
            model.dropped,
            model.findings,
            plain(model),
            model.structure,
            _keywords(model),
        )


def _keywords(model: Model) -> dict[str, str]:
    """Those of the model that its `weighting` does not tell, as it does the weights and most frequencies."""
    weighting = model.weighting
    keywords = replace(model.spec, weights=None, frequencies=None).keywords
    if "event" in keywords and model.design.event:  # As text, however it was given.
        keywords["event"] = model.design.event.level
    in_place_of_the_files = model.spec.frequencies if model.source and model.source.frequencies else None
    if not weighting.by_file and (frequencies := weighting.sampling or in_place_of_the_files):
        keywords["frequencies"] = frequencies
    return keywords
