"""The lasso, the elastic net and PLS as users call them. Their kernels are tested in tests/numerics."""

import ast
import json
import re

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression
from sklearn.preprocessing import StandardScaler
from support import AVIATION

import ridgelab as rl


@pytest.fixture(scope="module")
def aviation():
    return rl.Model(AVIATION, "y ~ x1 + x2 + x3 + x4 + x5", time="none")


def sample(rows, terms, seed=0):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(rows, terms)) + rng.normal(size=(rows, 1)) + 5) * rng.uniform(0.5, 20, terms)
    return x, x[:, :2] / x[:, :2].std(axis=0) @ [30, -20] + 20 * rng.normal(size=rows)


def codes(fit):
    return {finding.code for finding in fit.findings}


def test_the_elastic_net_agrees_with_glmnet(aviation):
    # coef(glmnet(x, y, alpha = 0.5, lambda = 0.01 * sqrt(mean((y - mean(y))^2)), thresh = 1e-24, maxit =
    # 1e9))
    expected = [435.221134887, 0.0155692585057, 0, -0.00841977327775, 23.803541604, 0.270214417164]
    fit = rl.elastic_net(aviation, penalty=0.01, l1_ratio=0.5)
    assert [term.estimate for term in fit.terms] == pytest.approx(expected, rel=1e-8)
    assert fit.equivalents.glmnet_lambda == pytest.approx(9.3016704649)


def test_pls_agrees_with_r(aviation):
    # plsr(y ~ x1 + x2 + x3 + x4 + x5, scale = TRUE, method = "oscorespls", validation = "LOO")
    fit = rl.pls(aviation, components=2)
    expected = [419.44731938493, 0.03921353879097, 0.05931225625253, -0.00769713184961, 11.73274232627]
    assert [term.estimate for term in fit.terms[:5]] == pytest.approx(expected, rel=1e-11)
    press = np.array([616615.3170863, 225042.3916671, 303567.5331415, 189988.6015544, 88253.94843561])
    assert [row.q_squared for row in fit.explained] == pytest.approx(1 - press / 13843371.75, rel=1e-9)
    assert fit.explained[1].variance_share == pytest.approx(0.7969530383100941 + 0.1877124542929043)
    assert fit.loadings[2].loadings[1] == pytest.approx(-0.95786751679017)
    found = fit.to_dict()
    assert found["summary"]["components"] == 2
    assert np.mean([row["vip"] ** 2 for row in found["terms"][1:]]) == pytest.approx(1)


@pytest.mark.parametrize("estimator", [rl.lasso, rl.elastic_net])
@pytest.mark.parametrize("terms", [5, 40])
def test_the_printed_call_of_scikit_learn_gives_the_same_fit(estimator, terms):
    (x, y), weights = sample(30, terms), np.linspace(0.2, 4, 30)
    fit = estimator(rl.Model.from_arrays(x, y, weights=weights), 0.05)
    name, arguments = re.search(r"(Lasso|ElasticNet)\((alpha=.*?)\)", " ".join(str(fit).split())).groups()
    settings = {key: ast.literal_eval(value) for key, value in re.findall(r"(\w+)=([^,]+)", arguments)}
    scaler = StandardScaler().fit(x, sample_weight=weights)
    peer = getattr(linear_model, name)(**settings).fit(scaler.transform(x), y, sample_weight=weights)
    assert fit.slopes == pytest.approx(peer.coef_ / scaler.scale_, rel=1e-7, abs=0)
    assert fit.fitted == pytest.approx(peer.predict(scaler.transform(x)))


@pytest.mark.parametrize("terms", [4, 30])
def test_cross_validation_refits_without_each_row(terms):
    x, y = sample(14, terms)
    model = rl.Model.from_arrays(x, y)
    least, sparse, pls = rl.lasso(model), rl.lasso(model, "1se"), rl.pls(model)
    best = min(least.path, key=lambda point: point.rmse)
    errors, pls_errors = np.zeros((2, 14))
    for row in range(14):
        rest = np.arange(14) != row
        scaler = StandardScaler().fit(x[rest])
        peer = linear_model.Lasso(best.penalty * y[rest].std(), tol=1e-13, max_iter=10**7)
        peer.fit(scaler.transform(x[rest]), y[rest])
        errors[row] = (y[row] - peer.predict(scaler.transform(x[[row]]))[0]) ** 2
        pls_errors[row] = (y[row] - PLSRegression(2).fit(x[rest], y[rest]).predict(x[[row]])[0]) ** 2
    assert least.penalty == best.penalty
    assert best.rmse**2 == pytest.approx(errors.mean())
    assert best.rmse_high**2 == pytest.approx(errors.mean() + errors.std(ddof=1) / np.sqrt(14))
    assert sparse.penalty == max(point.penalty for point in least.path if point.rmse <= best.rmse_high)
    assert pls.explained[1].rmse ** 2 == pytest.approx(pls_errors.mean())
    assert pls.components == min(pls.explained, key=lambda row: row.rmse).components


@pytest.mark.parametrize("estimator", [rl.lasso, rl.pls])
@pytest.mark.parametrize("rows", [12, 90])
def test_frequencies_are_repeated_rows(estimator, rows):
    (x, y), counts = sample(rows, 4), np.arange(rows) % 3 + 1
    counted = estimator(rl.Model.from_arrays(x, y, frequencies=counts), "1se")
    repeated = estimator(rl.Model.from_arrays(x.repeat(counts, axis=0), y.repeat(counts)), "1se")
    assert counted.slopes == pytest.approx(repeated.slopes)


def test_zeros_are_exact_and_have_no_standard_error(aviation):
    fit = rl.lasso(aviation, penalty=0.01)
    rows = json.loads(json.dumps(fit.to_dict(), allow_nan=False))["terms"]
    assert [row["estimate"] == 0 for row in rows] == [False, True, True, False, False, False]
    assert {row[key] for row in rows for key in ("std_error", "statistic", "p_shrunken", "conf_low")} == {
        None
    }
    assert fit.summary.effective_df == 3
    assert "terms_set_to_zero" in codes(fit)
    assert "sign_from_shrinkage" not in codes(fit)


def test_the_ends_are_ridge_least_squares_and_the_mean(aviation):
    net, ridge = rl.elastic_net(aviation, 0.08, l1_ratio=0), rl.ridge(aviation, 0.08)
    assert net.coefficients == pytest.approx(ridge.coefficients, rel=1e-12)
    assert net.summary.effective_df == pytest.approx(ridge.summary.effective_df)
    for fit in (rl.lasso(aviation, 0), rl.pls(aviation, 5)):
        assert fit.coefficients == pytest.approx(rl.ols(aviation).coefficients, rel=1e-12)
    empty = rl.lasso(aviation, 1)
    assert not empty.slopes.any()
    assert "predicts the mean" in " ".join(str(empty).split())


def test_gcv_counts_the_terms_kept(aviation):
    fit = rl.lasso(aviation, "gcv")
    for point in fit.path[::9]:
        rss = (1 - point.r_squared) * 13843371.75
        assert point.rmse**2 == pytest.approx(16 * rss / (15 - len(point.standardized)) ** 2)


@pytest.mark.parametrize("estimator", [rl.lasso, rl.elastic_net, rl.pls])
@pytest.mark.parametrize("terms", [4, 25])
def test_a_saved_fit_prints_and_predicts_the_same(estimator, terms, tmp_path):
    x, y = sample(15, terms)
    x[:, 2], x[:, 3] = 7, x[:, 0]
    fit = estimator(rl.Model.from_arrays(x, y))
    fit.save(tmp_path / "fit.json")
    loaded = rl.load(tmp_path / "fit.json")
    assert loaded.to_dict() == fit.to_dict()
    assert str(loaded) == str(fit)
    assert loaded.values_at(x) == pytest.approx(fit.fitted)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (rl.lasso, {"penalty": -0.1}, "at least 0"),
        (rl.lasso, {"penalty": float("nan")}, "finite"),
        (rl.lasso, {"penalty": "best"}, "1se"),
        (rl.elastic_net, {"l1_ratio": 1.5}, "at most 1"),
        (rl.pls, {"components": 6}, "at most 5"),
        (rl.pls, {"components": 0}, "at least 1"),
        (rl.pls, {"components": 1.5}, "whole"),
    ],
)
def test_a_bad_option_is_refused(aviation, estimator, options, message):
    with pytest.raises(rl.RidgelabError, match=message):
        estimator(aviation, **options)


@pytest.mark.parametrize(("noise", "whole"), [(3.0, False), (0.0, True)])
def test_a_wide_path_is_cross_validated_to_its_end_only_if_the_error_still_falls(monkeypatch, noise, whole):
    monkeypatch.setattr("ridgelab.estimators.elastic_net._MANY_ROWS", 10)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20, 22))
    model = rl.Model.from_arrays(x, x[:, : 10 if whole else 2].sum(axis=1) * 3 + noise * rng.normal(size=20))
    fit = rl.lasso(model)
    assert len(fit.path[-1].standardized) > 15
    assert np.isfinite(fit.path[-1].rmse) == whole
    monkeypatch.undo()
    assert fit.penalty == rl.lasso(model).penalty
