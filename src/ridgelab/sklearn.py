"""The biased estimators as scikit-learn regressors, and the logistic ones as classifiers.

Each standardizes its input itself.
"""

from collections.abc import Sequence
from inspect import signature
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ridgelab.common.errors import DataError
from ridgelab.common.i18n import N_, _
from ridgelab.estimators.latent_root import LOADING_CUTOFF, ROOT_CUTOFF
from ridgelab.estimators.registry import estimator_class
from ridgelab.fitting.fit import Fit
from ridgelab.model import Model
from ridgelab.model.formula.tree import quoted
from ridgelab.model.problem.family import BINOMIAL
from ridgelab.numerics.dd import Array

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import Tags
    from sklearn.utils.multiclass import check_classification_targets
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
    "LogisticClassifier",
    "LogisticElasticNetClassifier",
    "LogisticLassoClassifier",
    "LogisticRidgeClassifier",
    "PCRRegressor",
    "PLSRegressor",
    "RidgeRegressor",
    "SteinRegressor",
    "expected_failed_checks",
]

_FLOATS = [np.float64, np.float32]


class _Linear(BaseEstimator):
    """After `fit`: `coef_` and `intercept_` in the original units, and the whole fit as `result_`."""

    _method: ClassVar[str]
    """The estimator's name in the registry. The parameters are its options."""
    _tuned: ClassVar[str | None] = None
    """The attribute that `fit` gives the number that was used."""

    def _fitted(self, x: Array, y: Array, counts: Array | None, name: object, family: str) -> Fit:
        model = _model(x, y, counts, list(getattr(self, "feature_names_in_", ())), name, family)
        record = estimator_class(self._method)
        options = {name: getattr(self, name) for name in signature(record).parameters if hasattr(self, name)}
        fit: Fit = record(**options).fit(model)
        self.result_: Fit = fit
        if self._tuned:
            setattr(self, self._tuned, self.result_.settings.tuned_value)
        return fit

    def _linear_predictor(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "result_")
        return self.result_.plane.at(validate_data(self, X, dtype=_FLOATS, reset=False))


class _Regressor(RegressorMixin, _Linear):
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Whole-number weights are frequencies, so 2 is the row twice. Others are rescaled to average 1."""
        # The result reads its rows again when asked for residuals, so they must be its own.
        x, response = validate_data(
            self, X, y, dtype=_FLOATS, y_numeric=True, ensure_min_samples=2, copy=True
        )
        fit = self._fitted(
            x, response.copy(), _counts(sample_weight, len(x)), getattr(y, "name", None), "gaussian"
        )
        self.coef_, self.intercept_ = fit.slopes.copy(), fit.intercept
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self._linear_predictor(X)


class _Classifier(ClassifierMixin, _Linear):
    """The event is the second of `classes_`. `coef_` and `intercept_` have scikit-learn's shapes."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Whole-number weights are frequencies, so 2 is the row twice. Others are rescaled to average 1."""
        x, labels = validate_data(self, X, y, dtype=_FLOATS, ensure_min_samples=2, copy=True)
        check_classification_targets(labels)
        self.classes_, events = np.unique(labels, return_inverse=True)
        counts = _counts(sample_weight, len(x))
        counted = counts is not None and counts.shape == events.shape and len(self.classes_) == 2
        if (classes := len(np.unique(events[counts != 0] if counted else events))) != 2:
            template = N_("Only binary classification is supported. The number of classes is {count}.")
            raise DataError("not_binary", template, count=classes)
        fit = self._fitted(x, events.astype(float), counts, getattr(y, "name", None), "binomial")
        self.coef_, self.intercept_ = fit.slopes[None].copy(), np.array([fit.intercept])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The log odds of the event."""
        return self._linear_predictor(X)

    def predict_proba(self, X: ArrayLike) -> Array:
        return BINOMIAL.mean(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        events = self.decision_function(X) > 0
        labels: NDArray[np.generic] = self.classes_[events.astype(int)]
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class _Lasso(_Linear):
    _method, _tuned = "lasso", "penalty_"

    def __init__(self, penalty: float | str = "cv", *, seed: int = 0) -> None:
        self.penalty = penalty
        self.seed = seed


class _ElasticNet(_Linear):
    _method, _tuned = "elastic-net", "penalty_"

    def __init__(self, penalty: float | str = "cv", *, l1_ratio: float = 0.5, seed: int = 0) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.seed = seed


def _counts(sample_weight: ArrayLike | None, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    counts: Array = check_array(
        weights, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if counts.ndim == 1 and not counts.any():
        raise DataError("weights_too_small", N_("Every sample_weight is zero, so no row is left to fit."))
    return counts / counts[counts > 0].mean() if (counts % 1).any() and counts.min() >= 0 else counts


def _model(
    x: Array, y: Array, counts: Array | None, names: list[str], response: object, family: str
) -> Model:
    """With the frame's own names, if it has them."""
    if not names or len(set(names)) < len(names):
        return Model.from_arrays(x, y, frequencies=counts, family=family)
    columns: dict[str, object] = dict(zip(names, x.T, strict=True))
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
        family=family,
        time="none",
        totals="keep",
        missing="none",
    )


def _unused(name: str, taken: dict[str, object]) -> str:
    return _unused(f"{name}_", taken) if name in map(str.strip, taken) else name


class RidgeRegressor(_Regressor):
    """`ridgelab.ridge`. `k` is a number on the correlation scale, or a rule; `k_` is the number used.

    `Ridge(alpha=n * k)` after `StandardScaler` gives the same predictions.
    """

    _method, _tuned = "ridge", "k_"

    def __init__(self, k: float | str = "gcv", *, seed: int = 0) -> None:
        self.k = k
        self.seed = seed


class GeneralizedRidgeRegressor(_Regressor):
    """`ridgelab.generalized_ridge`. `k` is "one_step", "hemmerle", or a number for each component."""

    _method = "generalized-ridge"

    def __init__(self, k: str | Sequence[float] = "one_step") -> None:
        self.k = k


class PCRRegressor(_Regressor):
    """`ridgelab.pcr`. `components` is a number, "cv" or "gcv"; `n_components_` is the number kept."""

    _method, _tuned = "pcr", "n_components_"

    def __init__(self, components: int | str = "cv", *, seed: int = 0) -> None:
        self.components = components
        self.seed = seed


class SteinRegressor(_Regressor):
    """`ridgelab.stein`. `rule` is "james_stein" or "min_mse"."""

    _method = "stein"

    def __init__(self, rule: str = "james_stein") -> None:
        self.rule = rule


class LatentRootRegressor(_Regressor):
    """`ridgelab.latent_root`, with its two cut-offs."""

    _method = "latent-root"

    def __init__(self, root_cutoff: float = ROOT_CUTOFF, loading_cutoff: float = LOADING_CUTOFF) -> None:
        self.root_cutoff = root_cutoff
        self.loading_cutoff = loading_cutoff


class LiuRegressor(_Regressor):
    """`ridgelab.liu`. `d` is a number or a rule; `d_` is the number used."""

    _method, _tuned = "liu", "d_"

    def __init__(self, d: float | str = "dcl") -> None:
        self.d = d


class LassoRegressor(_Regressor, _Lasso):
    """`ridgelab.lasso`. `penalty` is a number, "cv", "1se" or "gcv"; `penalty_` is the number used."""


class ElasticNetRegressor(_Regressor, _ElasticNet):
    """`ridgelab.elastic_net`, with `penalty` and `penalty_` as for `LassoRegressor`."""


class PLSRegressor(_Regressor):
    """`ridgelab.pls`. `components` is a number, "cv", "1se" or "gcv"; `n_components_` is the number kept."""

    _method, _tuned = "pls", "n_components_"

    def __init__(self, components: int | str = "cv", *, seed: int = 0) -> None:
        self.components = components
        self.seed = seed


class LogisticClassifier(_Classifier):
    """`ridgelab.logistic`: maximum likelihood, or Firth's fit where the classes are separated."""

    _method = "logistic"


class LogisticRidgeClassifier(_Classifier):
    """`ridgelab.ridge` for a yes or a no. `k` is a number or a rule; `k_` is the number used.

    `LogisticRegression(C=1 / (n * v * k))` after `StandardScaler` is the same fit, where v = ȳ(1 − ȳ).
    """

    _method, _tuned = "ridge", "k_"

    def __init__(self, k: float | str = "loo", *, seed: int = 0) -> None:
        self.k = k
        self.seed = seed


class LogisticLassoClassifier(_Classifier, _Lasso):
    """`ridgelab.lasso` for a yes or a no, with `penalty` and `penalty_` as for `LassoRegressor`."""


class LogisticElasticNetClassifier(_Classifier, _ElasticNet):
    """`ridgelab.elastic_net` for a yes or a no, with `penalty` and `penalty_` as for `LassoRegressor`."""


def expected_failed_checks(estimator: BaseEstimator) -> dict[str, str]:
    """For scikit-learn's `check_estimator`: the checks that `estimator` refuses, with the reason."""
    if estimator._method in ("ridge", "pcr", "lasso", "elastic-net", "pls"):
        return {}
    reason = "It fits more columns than rows, where there is no solution without a penalty."
    return {"check_sample_weight_equivalence_on_dense_data": reason}
