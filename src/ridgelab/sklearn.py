"""The biased estimators as scikit-learn regressors. Each standardizes its input itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

import ridgelab as rl
from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_, _
from ridgelab.fitting.estimators.latent_root import LOADING_CUTOFF, ROOT_CUTOFF
from ridgelab.fitting.fit import Fit
from ridgelab.model import Model
from ridgelab.model.formula.printing import quoted
from ridgelab.numerics.dd import Array

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        _('ridgelab.sklearn needs scikit-learn 1.6 or later. Run: pip install "ridgelab[sklearn]"')
    ) from error

__all__ = [
    "ElasticNetRegressor",
    "GeneralizedRidgeRegressor",
    "LassoRegressor",
    "LatentRootRegressor",
    "LiuRegressor",
    "PCRRegressor",
    "PLSRegressor",
    "RidgeRegressor",
    "SteinRegressor",
    "expected_failed_checks",
]

_FLOATS = [np.float64, np.float32]


class _Regressor(RegressorMixin, BaseEstimator, ABC):
    """After `fit`: `coef_` and `intercept_` in the original units, and the whole fit as `result_`."""

    @abstractmethod
    def _estimate(self, model: Model) -> Fit: ...

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Whole-number weights are frequencies, so 2 is the row twice. Others are rescaled to average 1."""
        # The result reads its rows again when asked for residuals, so they must be its own.
        x, response = validate_data(
            self, X, y, dtype=_FLOATS, y_numeric=True, ensure_min_samples=2, copy=True
        )
        counts = None if sample_weight is None else _counts(sample_weight, len(x))
        names = list(getattr(self, "feature_names_in_", ()))
        self.result_ = self._estimate(_model(x, response.copy(), counts, names, getattr(y, "name", None)))
        self.coef_ = self.result_.slopes.copy()
        self.intercept_ = self.result_.intercept
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "result_")
        return self.result_.values_at(validate_data(self, X, dtype=_FLOATS, reset=False))


def _counts(sample_weight: ArrayLike, rows: int) -> Array:
    weights = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    counts = check_array(weights, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight")
    if counts.ndim == 1 and not counts.any():
        raise DataError("weights_too_small", N_("Every sample_weight is zero, so no row is left to fit."))
    return counts / counts[counts > 0].mean() if (counts % 1).any() and counts.min() >= 0 else counts


def _model(x: Array, y: Array, counts: Array | None, names: list[str], response: object) -> Model:
    """With the frame's own names, if it has them."""
    if not names or len(set(names)) < len(names):
        return Model.from_arrays(x, y, frequencies=counts)
    columns: dict[str, Any] = dict(zip(names, x.T, strict=True))
    columns[left := _unused(response if isinstance(response, str) and response else "y", columns)] = y
    frequencies = None if counts is None else _unused("sample_weight", columns)
    if frequencies:
        columns[frequencies] = counts
    # A dot would pass over a column that is named like row labels.
    terms = " + ".join(quoted(name.strip()) for name in names)
    return Model(
        columns,
        f"{quoted(left)} ~ {terms}",
        frequencies=frequencies,
        time="none",
        totals="keep",
        missing="none",
    )


def _unused(name: str, taken: dict[str, Any]) -> str:
    return _unused(f"{name}_", taken) if name in map(str.strip, taken) else name


class RidgeRegressor(_Regressor):
    """`ridgelab.ridge`. `k` is a number on the correlation scale, or a rule; `k_` is the number used.

    `Ridge(alpha=n * k)` after `StandardScaler` gives the same predictions.
    """

    def __init__(self, k: float | str = "gcv", *, seed: int = 0) -> None:
        self.k = k
        self.seed = seed

    def _estimate(self, model: Model) -> Fit:
        fit = rl.ridge(model, self.k, seed=self.seed)
        self.k_ = fit.settings.k
        return fit


class GeneralizedRidgeRegressor(_Regressor):
    """`ridgelab.generalized_ridge`. `k` is "one_step", "hemmerle", or a number for each component."""

    def __init__(self, k: str | Sequence[float] = "one_step") -> None:
        self.k = k

    def _estimate(self, model: Model) -> Fit:
        return rl.generalized_ridge(model, self.k)


class PCRRegressor(_Regressor):
    """`ridgelab.pcr`. `components` is a number, "cv" or "gcv"; `n_components_` is the number kept."""

    def __init__(self, components: int | str = "cv", *, seed: int = 0) -> None:
        self.components = components
        self.seed = seed

    def _estimate(self, model: Model) -> Fit:
        fit = rl.pcr(model, self.components, seed=self.seed)
        self.n_components_ = fit.settings.components
        return fit


class SteinRegressor(_Regressor):
    """`ridgelab.stein`. `rule` is "james_stein" or "min_mse"."""

    def __init__(self, rule: str = "james_stein") -> None:
        self.rule = rule

    def _estimate(self, model: Model) -> Fit:
        return rl.stein(model, self.rule)


class LatentRootRegressor(_Regressor):
    """`ridgelab.latent_root`, with its two cut-offs."""

    def __init__(self, root_cutoff: float = ROOT_CUTOFF, loading_cutoff: float = LOADING_CUTOFF) -> None:
        self.root_cutoff = root_cutoff
        self.loading_cutoff = loading_cutoff

    def _estimate(self, model: Model) -> Fit:
        return rl.latent_root(model, root_cutoff=self.root_cutoff, loading_cutoff=self.loading_cutoff)


class LiuRegressor(_Regressor):
    """`ridgelab.liu`. `d` is a number or a rule; `d_` is the number used."""

    def __init__(self, d: float | str = "dcl") -> None:
        self.d = d

    def _estimate(self, model: Model) -> Fit:
        fit = rl.liu(model, self.d)
        self.d_ = fit.settings.d
        return fit


class LassoRegressor(_Regressor):
    """`ridgelab.lasso`. `penalty` is a number, "cv", "1se" or "gcv"; `penalty_` is the number used."""

    def __init__(self, penalty: float | str = "cv", *, seed: int = 0) -> None:
        self.penalty = penalty
        self.seed = seed

    def _estimate(self, model: Model) -> Fit:
        fit = rl.lasso(model, self.penalty, seed=self.seed)
        self.penalty_ = fit.settings.penalty
        return fit


class ElasticNetRegressor(_Regressor):
    """`ridgelab.elastic_net`, with `penalty` and `penalty_` as for `LassoRegressor`."""

    def __init__(self, penalty: float | str = "cv", *, l1_ratio: float = 0.5, seed: int = 0) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.seed = seed

    def _estimate(self, model: Model) -> Fit:
        fit = rl.elastic_net(model, self.penalty, l1_ratio=self.l1_ratio, seed=self.seed)
        self.penalty_ = fit.settings.penalty
        return fit


class PLSRegressor(_Regressor):
    """`ridgelab.pls`. `components` is a number, "cv", "1se" or "gcv"; `n_components_` is the number kept."""

    def __init__(self, components: int | str = "cv", *, seed: int = 0) -> None:
        self.components = components
        self.seed = seed

    def _estimate(self, model: Model) -> Fit:
        fit = rl.pls(model, self.components, seed=self.seed)
        self.n_components_ = fit.settings.components
        return fit


def expected_failed_checks(estimator: BaseEstimator) -> dict[str, str]:
    """For scikit-learn's `check_estimator`: the checks that `estimator` refuses, with the reason."""
    if isinstance(
        estimator, RidgeRegressor | PCRRegressor | LassoRegressor | ElasticNetRegressor | PLSRegressor
    ):
        return {}
    reason = "It fits more columns than rows, where there is no least-squares solution to shrink."
    return {"check_sample_weight_equivalence_on_dense_data": reason}
