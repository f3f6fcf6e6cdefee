"""A linear fit as the state in its file, which is simply its fields, and back."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from ridgelab.common.options import checked_level
from ridgelab.estimators.registry import estimator_class
from ridgelab.fitting.fit import Fit, Tables
from ridgelab.fitting.prediction.baseline import Baseline
from ridgelab.fitting.saved.migrations import Record
from ridgelab.fitting.saved.records import decoded, encoded, require
from ridgelab.model.problem.family import GAUSSIAN, family_named
from ridgelab.numerics.dd import Array

# A figure that differs from what the rest of the file implies by more than this share has been edited.
_AGREEMENT = 1e-9


def encoded_fit(fit: Fit) -> object:
    """Of a folder's many files, only the folder is named."""
    origin = fit.data.origin
    named = replace(origin, paths=(Path(origin.name),) if origin.paths else ())
    return encoded(replace(fit, data=replace(fit.data, origin=named)))


def restored_fit(state: Record, tables: Record, path: Path) -> Fit:
    """`tables` is the rest of the file, which must agree with `state`."""
    family = family_named(tables.get("family", GAUSSIAN.name))
    settings, own_tables = get_args(estimator_class(state["estimator"]).__orig_bases__[0])[:2]
    by_likelihood = family != GAUSSIAN and state["estimator"] == "ols"
    kind = Fit[settings, Tables if by_likelihood else own_tables, family.goodness]  # type: ignore[valid-type, misc]
    saved = {name: value for name, value in state.items() if name not in ("family", "live", "loaded_from")}
    fit: Fit = replace(decoded(kind, saved), family=family)
    _check(fit)
    if family == GAUSSIAN:
        _check_gaussian(fit)
    require(fit.method == tables["method"])
    shown = decoded(Array, [row["estimate"] for row in tables["terms"]])
    require(np.array_equal(shown, [row.estimate for row in fit.terms], equal_nan=True))
    return replace(fit, loaded_from=path)


def _check(fit: Fit) -> None:
    terms, scaling = len(fit.design.names), fit.baseline.scaling
    checked_level(fit.level)
    require(all(column.shape == (terms + 1,) for column in vars(fit.columns).values()))
    if fit.tests:
        require(all(column.shape == (terms + 1,) for column in vars(fit.tests.estimates).values()))
    require(fit.vif is not None and fit.vif.shape == (terms,))
    require(fit.covariance_factor is None or len(fit.covariance_factor) == terms + 1)
    require(fit.profile is None or fit.profile.shape == (2, terms + 1))
    require(fit.baseline.design.names == fit.design.names)
    for baseline in filter(None, (fit.baseline, fit.whole)):
        _check_baseline(baseline)
    implied = np.nan_to_num(fit.standardized) * scaling.inverse_lengths * scaling.response_length
    require(np.allclose(fit.slopes, implied, rtol=_AGREEMENT, atol=0))


def _check_gaussian(fit: Fit) -> None:
    """It passes through the means, and its RSS is no less than that of least squares."""
    scaling, summary, standardized = fit.baseline.scaling, fit.summary, np.nan_to_num(fit.standardized)
    parts = np.array([fit.intercept, -scaling.response_mean, *(scaling.means * fit.slopes)])
    offsets = np.linalg.norm(scaling.means * scaling.inverse_lengths) * np.linalg.norm(standardized)
    require(abs(parts.sum()) <= _AGREEMENT * (np.abs(parts).sum() + offsets * scaling.response_length))
    if fit.has_least_squares:  # The intervals rest on this.
        least = fit.baseline.sigma**2 * fit.baseline.df
        require(least <= summary.rss * (1 + _AGREEMENT))
        require(fit.shrunken or least >= summary.rss * (1 - _AGREEMENT))


def _check_baseline(baseline: Baseline) -> None:
    terms, scaling, region = len(baseline.design.names), baseline.scaling, baseline.region
    ends = [] if region is None else [region.low, region.high]
    per_term = [scaling.means, scaling.inverse_lengths, baseline.slopes, *ends]
    per_term += [relation.coefficients for relation in baseline.relations]
    require(all(each.shape == (terms,) and np.isfinite(each).all() for each in per_term if each is not None))
    require(np.isfinite([scaling.response_mean, 0 if region is None else region.reach]).all())
    require(all(0 < size < np.inf for size in (scaling.count, scaling.total_weight, scaling.response_length)))
    require((scaling.inverse_lengths >= 0).all() and scaling.intercept == baseline.design.intercept)
    require(all(0 <= relation.term < terms for relation in baseline.relations))
    if baseline.last_row is not None:
        require(all(name in baseline.last_row.columns for names in baseline.design.sources for name in names))
    require(
        all(len(each.values) == terms + 1 for each in (baseline.effects.factors if baseline.effects else ()))
    )
    root = baseline.inverse_root
    require((root is None) == (baseline.slopes is None))
    if root is not None:
        require(len(root) == terms and (root.ndim == 2 or not terms) and np.isfinite(root).all())
        require(0 <= baseline.sigma < np.inf and baseline.df > 0)
