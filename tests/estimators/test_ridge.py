"""Least squares and ridge against statsmodels, scikit-learn, brute force and identities."""

import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from support import column

import ridgelab as rl
from ridgelab.fitting.tuning.press import press
from ridgelab.numerics.search import best_k

seeds = st.integers(0, 10_000)


def sample(seed, n=30, p=4, signal=1.0):
    rng = np.random.default_rng(seed)
    x = 3 * rng.normal(size=(n, 1)) + rng.normal(size=(n, p)) + 10
    return x, signal * x @ rng.normal(size=p) + rng.normal(size=n), rng.uniform(0.2, 5, n)


@given(seeds, st.booleans(), st.booleans())
def test_least_squares_equals_statsmodels(seed, weighted, intercept):
    x, y, w = sample(seed, p=2)
    data = {"a": x[:, 0], "b": x[:, 1], "y": y, "w": w}
    fit = rl.ols(rl.Model(data, "y ~ a + b" + " - 1" * (not intercept), weights="w" if weighted else None))
    peer = sm.WLS(y, sm.add_constant(x) if intercept else x, w if weighted else 1.0).fit()
    terms, summary = fit.to_dict()["terms"], fit.summary
    for key, wanted in [("estimate", peer.params), ("std_error", peer.bse), ("p_value", peer.pvalues)]:
        assert_allclose(column(terms, key), wanted, rtol=1e-8)
    assert_allclose(
        [summary.r_squared, summary.adj_r_squared, summary.f, summary.log_likelihood, summary.aic],
        [peer.rsquared, peer.rsquared_adj, peer.fvalue, peer.llf, peer.aic + 2],
        rtol=1e-8,
    )


@given(seeds, st.sampled_from([(30, 4), (6, 5), (8, 8), (12, 250)]), st.booleans())
def test_the_stated_alpha_gives_our_fit_in_scikit_learn(seed, shape, weighted):
    x, y, w = sample(seed, *shape)
    w = w if weighted else None
    fit = rl.ridge(rl.Model.from_arrays(x, y, weights=w), 0.08)
    scaled = StandardScaler().fit_transform(x, sample_weight=w)
    peer = Ridge(fit.equivalents.sklearn_alpha).fit(scaled, y, sample_weight=w)
    assert_allclose(fit.fitted, peer.predict(scaled), rtol=1e-9)
    intercept, *slopes = fit.coefficients.values()
    assert_allclose(intercept + x @ slopes, fit.fitted, rtol=1e-9)


@given(seeds)
def test_ridge_at_zero_is_least_squares(seed):
    model = rl.Model.from_arrays(*sample(seed)[:2])
    for ours, exact in zip(rl.ridge(model, 0).terms, rl.ols(model).terms, strict=True):
        assert (ours.estimate, ours.std_error, ours.conf_low) == (
            exact.estimate,
            exact.std_error,
            exact.conf_low,
        )
        assert ours.p_shrunken == ours.p_value == exact.p_value


@pytest.mark.parametrize("shape", [(15, 3), (7, 6), (8, 20)])
def test_press_equals_real_refits(shape):
    x, y, w = sample(1, *shape)
    scaled = StandardScaler().fit_transform(x, sample_weight=w) / np.sqrt(w.sum())
    for k in (1e-4, 0.3):
        total = 0
        for row, kept in enumerate(~np.eye(len(y), dtype=bool)):
            refit = Ridge(k).fit(scaled[kept], y[kept], sample_weight=w[kept])
            total += w[row] * (y[row] - refit.predict(scaled[[row]])[0]) ** 2
        assert press(rl.Model.from_arrays(x, y, weights=w), k) == pytest.approx(total, rel=1e-8)


@given(seeds, st.sampled_from([0, 0.03, 1, 1e4]))
def test_searches_beat_a_fine_grid(seed, signal):
    model = rl.Model.from_arrays(*sample(seed, signal=signal)[:2])
    grid = np.append(0, np.geomspace(1e-14, 1e7, 1000))
    for rule, criterion in [("gcv", lambda k: rl.trace(model, k).gcv), ("loo", lambda k: press(model, k))]:
        assert criterion([rl.ridge(model, rule).k])[0] <= criterion(grid).min() * (1 + 1e-12)


@pytest.mark.parametrize("outlier", [1, 1e3])
def test_leave_one_out_on_many_rows_equals_the_direct_search(outlier):
    x, y, _ = sample(2, 30_000, 10, signal=0.02)
    x[0, 0] *= outlier
    model = rl.Model.from_arrays(x, y)
    direct = best_k(lambda k: press(model, k), model.spectrum.values)
    assert rl.ridge(model, "loo").k == pytest.approx(direct, rel=1e-6)


def test_gcv_finds_zero_and_a_very_large_k():
    x = np.array([-1.0, 1, -1, 1, -1, 1, -1, 1])
    noise = np.array([1.0, 1, -1, -1, 1, 1, -1, -1])
    assert rl.ridge(rl.Model.from_arrays(x, 2 * x)).k == 0
    # With one predictor the minimum is at k = 1/(t² − 1), and here t² = 6·slope².
    assert rl.ridge(rl.Model.from_arrays(x, np.sqrt(1.001 / 6) * x + noise)).k == pytest.approx(
        1000, rel=1e-8
    )
    assert "k_unbounded" in [
        found.code for found in rl.ridge(rl.Model.from_arrays(x, noise + x / 9)).findings
    ]


def test_wide_data_never_form_a_square_of_the_terms():
    x, y, _ = sample(3, 20, 12_000)
    tracemalloc.start()
    model = rl.Model.from_arrays(x, y)
    fit, pairs = rl.ridge(model).to_dict(), rl.correlations(model).pairs
    rl.trace(model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 * 8 / 4
    assert fit["terms"][1]["p_value"] is None
    assert len(pairs) == 100


def test_wide_data_with_repeated_rows_and_few_enough_terms_after_a_drop():
    x, y, _ = sample(4, 6, 8)
    x[5] = x[4]
    model = rl.Model.from_arrays(x, y)
    assert model.spectrum.rank == 4
    assert rl.ridge(model, 0).summary.rss == pytest.approx((y[5] - y[4]) ** 2 / 2)
    narrow = rl.ols(rl.Model.from_arrays(x[:, :2], y))
    assert rl.ols(model.keep([0, 1])).coefficients == pytest.approx(narrow.coefficients)


@pytest.mark.parametrize("shape", [(30, 4), (9, 1100), (520, 510)])
def test_correlations_equal_scipy_and_are_the_strongest(shape):
    x, y, _ = sample(5, *shape)
    columns = {"y": y} | {f"x{j + 1}": x[:, j] for j in range(shape[1])}
    result = rl.correlations(rl.Model.from_arrays(x, y))
    for pair in result.pairs[::7]:
        peer = stats.pearsonr(columns[pair.a], columns[pair.b])
        assert (pair.r, pair.p_value) == pytest.approx((peer.statistic, peer.pvalue), rel=1e-8, abs=1e-300)
    among = sorted(abs(pair.r) for pair in result.pairs if pair.a != "y")
    assert_allclose(among, np.sort(np.abs(np.corrcoef(x.T)[np.triu_indices(shape[1], 1)]))[-len(among) :])
    assert result.descriptives[1].std_dev == pytest.approx(x[:, 0].std(ddof=1))


def test_generalized_vif_equals_the_ratio_of_determinants():
    x, y, _ = sample(6, p=2)
    group = np.array(list("pqr"), dtype=object)[np.argsort(np.argsort(x[:, 0])) // 10]
    r = np.corrcoef([x[:, 0], x[:, 1], group == "q", group == "r"])
    wanted = np.linalg.det(r[:2, :2]) * np.linalg.det(r[2:, 2:]) / np.linalg.det(r)
    (row,) = rl.collinearity(rl.Model({"a": x[:, 0], "b": x[:, 1], "g": group, "y": y}, "y")).groups
    assert (row.term, row.df, row.gvif) == ("g", 2, pytest.approx(wanted))


@pytest.mark.filterwarnings("error")
def test_a_trace_of_zero_alone_is_not_carried_on():
    model = rl.Model({"x": [1, 2, 3, 5], "y": [2, 1, 4, 4]}, "y ~ x")
    assert rl.trace(model, [0]).reaching(0.1).k.tolist() == [0]
