"""Unequal error variance: the Breusch–Pagan test, and standard errors that allow for it."""

from dataclasses import dataclass

import numpy as np

from ridgelab.fitting.diagnostics.influence import Influence
from ridgelab.fitting.fit import Fit
from ridgelab.inference.basis import ORTHOGONAL
from ridgelab.inference.sandwich import inflated_squares
from ridgelab.numerics.dd import Array
from ridgelab.numerics.distributions import chi2_upper, t_two_sided

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class BreuschPagan:
    """The squared residuals, regressed on the predictors and a constant."""

    statistic: float = np.nan
    """Koenker's studentized form, n·R²."""
    p_value: float = np.nan
    original: float = np.nan
    """Half the explained sum of squares of e²/mean(e²). Its test needs normal errors."""
    original_p_value: float = np.nan
    df: int | None = None


@dataclass(frozen=True)
class RobustTerm:
    term: str
    estimate: float
    std_error: float
    hc0: float
    """With `hc1` to `hc3`, the standard errors of MacKinnon and White (1985)."""
    hc1: float
    hc2: float
    hc3: float
    statistic: float
    """The estimate over `hc3`."""
    p_value: float


def auxiliary_products(placed: Influence) -> Array:
    """The cross-products of [1, predictors, e²/mean(e²) − 1]. They add across blocks."""
    hat, scaling = placed.hat, placed.hat.estimate.spectrum.scaling
    excess = placed.standardized**2 * (scaling.count / hat.df) - 1
    columns = np.vstack([np.ones(len(excess)), placed.unweighted[:, scaling.intercept :].T, excess])
    if placed.rows.counts is not None:
        columns *= np.sqrt(placed.rows.counts)
    products: Array = columns @ columns.T
    return products


def breusch_pagan(products: Array) -> BreuschPagan:
    n, total = products[0, 0], products[-1, -1]
    lengths = np.sqrt(products.diagonal()[:-1])
    values, vectors = np.linalg.eigh(products[:-1, :-1] / np.outer(lengths, lengths))
    kept = values > _NEGLIGIBLE  # With no intercept, the predictors may hold the constant.
    if not (df := int(kept.sum()) - 1) or total < _NEGLIGIBLE * n:
        return BreuschPagan()
    explained = float(((products[-1, :-1] / lengths @ vectors[:, kept]) ** 2 / values[kept]).sum())
    koenker, original = float(n * explained / total), explained / 2
    return BreuschPagan(koenker, chi2_upper(koenker, df), original, chi2_upper(original, df), df)


def sandwich_sums(placed: Influence) -> Array:
    """The HC0, HC2 and HC3 variances over the usual ones, for each coefficient. They add across blocks.

    A row of leverage 1 is skipped, and a coefficient that rests on it has no HC2 or HC3.
    """
    squares = placed.counts * placed.standardized**2
    inflated = np.array([inflated_squares(squares, placed.one_minus_h, power) for power in range(3)])
    pulls = placed.pulls()
    resting = (np.abs(pulls[np.flatnonzero(np.isnan(placed.one_minus_h))]) > ORTHOGONAL).any(axis=0)
    sums: Array = inflated @ np.square(pulls, out=pulls)
    sums[1:, resting] = np.nan
    return sums


def robust_terms(fit: Fit, sums: Array) -> tuple[RobustTerm, ...]:
    n, df = fit.summary.n, fit.summary.df_residual
    rows = []
    for term, (hc0, hc2, hc3) in zip(fit.terms, np.sqrt(sums).T, strict=True):
        errors = term.std_error * np.array([1, hc0, hc0 * np.sqrt(n / df), hc2, hc3])
        statistic = term.estimate / errors[-1] if hc3 > _NEGLIGIBLE else np.nan
        figures = [term.estimate, *errors, statistic, t_two_sided(statistic, df)]
        rows.append(RobustTerm(term.term, *map(float, figures)))
    return tuple(rows)
