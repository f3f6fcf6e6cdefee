"""The rows of the tables that every linear fit has."""

from dataclasses import dataclass

import numpy as np

from ridgelab.model.problem.family import FitSummary as FitSummary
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
