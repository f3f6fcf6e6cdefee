"""Newton's method on rows enough for its cheap steps, against statsmodels and plain Newton fits."""

import numpy as np
import pytest
import statsmodels.api as sm
from logits import sample
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.metrics import log_loss

import ridgelab as rl
from ridgelab.estimators.ridge import Ridge
from ridgelab.model.problem.likelihood import Likelihood
from ridgelab.model.problem.separation import separation


def model_of(x, y):
    return rl.Model.from_arrays(x, y, family="binomial")


def plain_ridge(x, y, k):
    """The standardized slopes, and the mean deviance by approximate leave-one-out."""
    z = sm.add_constant((x - x.mean(axis=0)) / x.std(axis=0))
    penalty, b = np.diag([0] + [len(y) * y.var() * k] * x.shape[1]), np.zeros(z.shape[1])
    for _ in range(8):
        w = (p := expit(z @ b)) * (1 - p)
        inverse = np.linalg.inv(z.T * w @ z + penalty)
        b = b + inverse @ (z.T @ (y - p) - penalty @ b)
    h = w * (z @ inverse * z).sum(axis=1)
    return b[1:], 2 * log_loss(y, expit(z @ b - (y - p) / w * h / (1 - h)))


def best_k_near(x, y, k):
    bounds, options = np.log([k / 2, 2 * k]), {"xatol": 1e-4}
    found = minimize_scalar(lambda at: plain_ridge(x, y, np.exp(at))[1], bounds=bounds, options=options)
    return np.exp(found.x)


def test_a_fit_with_few_sums_of_the_information_has_all_its_digits(monkeypatch):
    x, y = sample(3000, 45, strength=0.15)
    sums, expanded = [], Likelihood.expanded
    monkeypatch.setattr(Likelihood, "expanded", lambda *a, **k: sums.append(1) or expanded(*a, **k))
    found, peer = rl.logistic(model_of(x, y)).columns, sm.Logit(y, sm.add_constant(x)).fit(tol=1e-13, disp=0)
    assert [found.estimate, found.std_error] == pytest.approx(np.array([peer.params, peer.bse]), rel=1e-9)
    assert len(sums) <= 3


@pytest.mark.parametrize("n", [31_000, 40_000])
@pytest.mark.parametrize("outcomes", [[1], [1, 1, 1], [1, 1, 0]])
def test_cheap_steps_miss_no_separation_by_a_rare_dummy(n, outcomes):
    """The larger table starts from a sample, which has none of the dummy's rows."""
    x, y = sample(n)
    x[:, 2], rows = 0, slice(1, 1 + len(outcomes))
    x[rows, 2], y[rows] = 1, outcomes
    found = separation(model_of(x, y))
    assert (found and found.alone) == ((2,) if all(outcomes) else None)


def test_firths_search_passes_through_points_where_the_information_is_singular():
    x = np.random.default_rng(2).standard_cauchy((200, 2))
    x[:, 1] = np.arctan(x[:, 1])
    fit = rl.logistic(model_of(x, y := x[:, 0] > 0))
    assert ((fit.intercept + x @ fit.slopes > 0) == y).mean() > 0.9


def test_ridge_is_exact_where_terms_depend_exactly_on_others():
    x, y = sample(3000, 45, strength=0.15)
    x[:, 3] = x[:, 0] - 2 * x[:, 1]
    slopes = rl.ridge(model_of(x, y), 0.01).slopes * x.std(axis=0)
    assert slopes == pytest.approx(plain_ridge(x, y, 0.01)[0], rel=1e-9)


def test_k_is_where_its_criterion_is_least_though_near_fits_hardly_differ():
    x, y = sample(5000, 3, correlation=0.2, seed=2)
    k = rl.ridge(model_of(x, y)).settings.k
    assert k == pytest.approx(best_k_near(x, y, k), rel=0.02)


def test_k_is_the_best_of_all_where_a_few_heavy_rows_make_its_criterion_jagged():
    x, y = sample(150, 3, correlation=0.99, seed=6)
    weights = np.exp(3 * np.random.default_rng(106).normal(size=150))
    model = rl.Model.from_arrays(x, y, weights=weights, family="binomial")
    grid = [rl.ridge(model).settings.k, *np.geomspace(1e-6, 100, 17)]
    losses = dict(zip((trace := rl.trace(model, grid)).k, trace.loo_deviance, strict=True))
    assert losses[grid[0]] < 1.001 * min(losses.values())


def test_a_costly_fold_finds_the_k_of_its_own_rows():
    x, y = sample(5000, 50, strength=0.15)
    training = next(iter(model_of(x, y).folds())).training
    k = Ridge().solution(training).settings.k
    x, y = training.rows.x, training.rows.y
    below, at, above = (plain_ridge(x, y, k * ratio)[1] for ratio in (0.99, 1, 1.01))
    assert below > at < above


@pytest.mark.parametrize("estimator", [rl.lasso, rl.elastic_net])
def test_a_path_starts_with_no_term(estimator):
    first, second, *_ = estimator(model_of(*sample(6000, 12, 0.8, 0.4))).to_dict()["path"]
    assert not first["standardized"] and second["standardized"]
