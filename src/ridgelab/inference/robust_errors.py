"""The standard errors that referees ask for, of least squares as the formula gives it."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from ridgelab.common.errors import FitError, Option, OptionError, check_choice
from ridgelab.common.i18n import N_
from ridgelab.inference import reading
from ridgelab.inference.basis import Basis, orthogonal_part, orthonormal
from ridgelab.inference.clustering import Clusters, cluster_scores, clusters_of
from ridgelab.inference.sandwich import WaldTest
from ridgelab.model import Model
from ridgelab.model.problem.sums import Piece, RowSum
from ridgelab.numerics.dd import Array

ErrorKind = Literal["hc1", "hc3", "cr1", "cluster", "newey-west"]
ERROR_KINDS: tuple[ErrorKind, ...] = get_args(ErrorKind)


@dataclass(frozen=True, eq=False)
class RobustCovariance:
    kind: ErrorKind
    factor: Array
    """F, where FF′ is the covariance in the original units. The first row is the intercept's, and is 0
    if there is none. So is the row of a term that least squares leaves out."""
    df: Array
    """For each row of `factor`. NaN where there is no test: for a row of zeros, and for a coefficient
    that rests on one row or one group, as its dummy does, since no residual shows that error."""
    f: float
    """The Wald test of all the slopes that have a test, on `df_model` and `df_residual`. It may be NaN."""
    p_value: float
    df_model: int
    df_residual: float
    groups: int | None = None
    lags: int | None = None
    cluster: str | None = None
    lagged_response: tuple[int, ...] = ()
    """With CR1 in a panel, the columns that hold earlier values of the response. Its pass finds them."""

    @property
    def std_errors(self) -> Array:
        lengths: Array = np.hypot.reduce(self.factor, axis=1, initial=0.0)
        return lengths


def robust_covariance(model: Model, kind: str) -> RobustCovariance:
    check_choice("errors", kind, ERROR_KINDS)
    basis = Basis.of(model)
    if kind in ("cr1", "cluster"):
        return (_cr1 if kind == "cr1" else _cr2)(model, basis, _clusters(model))
    if kind == "hc1":
        return _hc1(model, basis)
    if kind == "hc3":
        sums = reading.robust_sum(model).value()
        return _with_fixed_df("hc3", basis, sums.hc3, sums.skipped.T)
    return _newey_west(model, basis)


def newey_west_lags(periods: int) -> int:
    """⌊4·(T/100)^(2/9)⌋, the rule of Newey and West (1994) for Bartlett's weights."""
    return math.floor(4 * math.pow(periods / 100, 2 / 9))


def _root(covariance: Array) -> Array:
    values, vectors = np.linalg.eigh(covariance)
    root: Array = vectors * np.sqrt(np.maximum(values, 0))
    return root


def _each_coefficient(basis: Basis) -> list[Array]:
    """As hypotheses, with the intercept first. That of a term which takes no part is empty."""
    in_fit = np.append(basis.intercept, basis.in_fit)
    return [
        orthonormal(row[:, None][:, : int(used)])
        for row, used in zip(basis.to_coefficients, in_fit, strict=True)
    ]


def _all_slopes(basis: Basis) -> Array:
    return np.eye(basis.size)[:, basis.intercept :]


def _with_fixed_df(
    kind: ErrorKind, basis: Basis, covariance: Array, alone: Array | None = None, df: float | None = None
) -> RobustCovariance:
    """What rests on the directions that are `alone` has no test. `df` is by default that of least squares."""
    df, factor = df or basis.spectrum.df_residual, basis.to_coefficients @ _root(covariance)
    alone = np.zeros((basis.size, 0)) if alone is None else alone
    each = np.array([df if orthogonal_part(one, alone).size else np.nan for one in _each_coefficient(basis)])
    slopes = orthogonal_part(_all_slopes(basis), alone)
    (overall,) = WaldTest(covariance, df).outcomes([slopes], basis.coordinates)
    return RobustCovariance(kind, factor, each, overall.f, overall.p_value, overall.size, df)


def _hc1(model: Model, basis: Basis) -> RobustCovariance:
    """White's covariance times n/(n − k), as Stata's vce(robust). k counts any absorbed effects."""

    def of(piece: Piece) -> Array:
        rows, placed = piece.rows, piece.shared(basis.place)
        roots = 1.0 if rows.counts is None else np.sqrt(rows.counts)
        scores = placed.design * (placed.residuals * rows.case_weights_or_ones / roots)[:, None]
        return scores.T @ scores

    products: Array = RowSum(model, _hc1, of).value()
    return _with_fixed_df("hc1", basis, products * model.n / basis.spectrum.df_residual)


def _clusters(model: Model) -> Clusters:
    if (clusters := clusters_of(model)) is None:
        raise OptionError(
            "errors_need_groups",
            N_("Cluster errors need groups of rows. Name the column that holds them with {option}."),
            option=Option("group"),
        )
    return clusters


def _check_count(count: int, clusters: Clusters) -> None:
    if count < 2:
        raise FitError(
            "one_group",
            N_("Cluster errors need at least two groups, and all the rows used have the same '{group}'."),
            group=clusters.column,
        )


def _cr1(model: Model, basis: Basis, clusters: Clusters) -> RobustCovariance:
    """The clusters' scores times G/(G − 1)·(n − 1)/(n − K), on t(G − 1), as reghdfe and fixest have it.

    K counts the slopes, the constant, and all but one level of each absorbed factor that is not nested in
    the clusters.
    """
    sizes = model.effects.sizes if model.effects else ()
    opening = reading.Opening.of(model) if model.structure.kind == "panel" else None
    scores, nested, picked = cluster_scores(model, clusters, opening.among if opening else None)
    _check_count(count := len(scores), clusters)
    counted = basis.size + sum(size - 1 for size, inside in zip(sizes, nested, strict=True) if not inside)
    k = min(counted, model.n - basis.spectrum.df_residual)  # Factors that overlap have fewer effects.
    covariance = scores.T @ scores * (count / (count - 1) * (model.n - 1) / (model.n - k))
    found = _with_fixed_df("cr1", basis, covariance, df=count - 1)
    if found.df_model < basis.spectrum.rank:  # Too few clusters to test all the slopes.
        found = replace(found, f=np.nan, p_value=np.nan)
    lagged = opening.lagged_response(model, picked) if opening else ()
    return replace(found, groups=count, cluster=clusters.column, lagged_response=lagged)


def _cr2(model: Model, basis: Basis, clusters: Clusters) -> RobustCovariance:
    test = reading.cluster_sum(model, by_period=False).value()
    _check_count(test.groups, clusters)
    hypotheses = [orthogonal_part(each, test.absorbed) for each in _each_coefficient(basis)]
    *each, overall = test.outcomes([*hypotheses, _all_slopes(basis)], basis.coordinates)
    df = np.array([outcome.df for outcome in each])
    factor = basis.to_coefficients @ test.whitener @ _root(test.scores.T @ test.scores)
    joint = overall.f, overall.p_value, overall.size, overall.df
    return RobustCovariance("cluster", factor, df, *joint, groups=test.groups, cluster=clusters.column)


def _newey_west(model: Model, basis: Basis) -> RobustCovariance:
    """Rows are paired by their distance in time, within groups. The factor n/(n − k) is Stata's."""
    places = model.places
    if places is None or places.periods is None:
        raise OptionError(
            "errors_need_time",
            N_(
                "Newey–West errors need rows in time. Name the column that holds the time with {option}, or "
                "use {rows} if the rows are successive periods."
            ),
            option=Option("time"),
            rows=Option("time", "rows"),
        )
    scores, residuals, weights, *_ = reading.placed_sum(model).value()
    passed_through = 1 - weights * np.einsum("ij,ij->i", scores, scores) <= basis.least_remainder
    alone = scores[passed_through].T * np.sqrt(weights[passed_through])
    scores *= (weights * residuals)[:, None]
    lags, times = newey_west_lags(len(np.unique(places.periods))), places.periods - places.periods.min()
    if places.groups is not None:
        times = times + places.groups * (times.max() + lags + 1)
    order = np.argsort(times)
    scores, times = scores[order], times[order]
    smoothed = scores / 2
    for back in range(1, min(lags + 1, len(times))):
        bartlett = np.maximum(1 - (times[back:] - times[:-back]) / (lags + 1), 0)
        smoothed[back:] += bartlett[:, None] * scores[:-back]
    half = scores.T @ smoothed * (model.n / basis.spectrum.df_residual)
    return replace(_with_fixed_df("newey-west", basis, half + half.T, alone), lags=lags)
