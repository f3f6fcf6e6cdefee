"""Each quick way to refit gives what the plain way gives."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard

import ridgelab as rl
from ridgelab.estimators.elastic_net import ElasticNet, Lasso
from ridgelab.fitting.resampling import factors, resamples
from ridgelab.fitting.selection.dropping import drops_of
from ridgelab.model.problem.samples import SummarySample
from ridgelab.numerics import secular
from ridgelab.numerics.elastic_net import Net
from ridgelab.numerics.estimate import Estimate


def table(n=150):
    random = np.random.default_rng(0)
    a, error, other = random.normal(size=(3, n))
    codes = np.append([0, 11], random.integers(1, 11, n - 2))  # The baseline and the last have one row each.
    exact = a + random.normal(size=12)[codes]
    columns = {"a": a, "b": 1000 + a + other / 10, "near": a + 1e-9 * other, "size": np.sqrt(codes)}
    weights = {"w": random.random(n) + 0.01, "f": random.integers(1, 4, n)}
    labels = {"level": [f"L{code:02}" for code in codes], "once": np.arange(n) == 5}
    columns["twin"] = a + labels["once"]
    return {"y": exact + error, "exact": exact, **columns, **weights, **labels}


@pytest.mark.parametrize(
    ("formula", "keywords", "options", "eliminated"),
    [
        ("y ~ a + level + b", {}, {}, {True}),
        ("y ~ level + size", {}, {}, {True}),
        ("y ~ once + level", {}, {"k": 0}, {True}),
        ("y ~ a + level", {"weights": "w", "frequencies": "f"}, {"k": 0.3}, {True}),
        ("y ~ a + level", {}, {"method": "ols"}, {True, False}),
        ("y ~ a + twin + level", {}, {"k": 0.1}, {True, False}),
        ("y ~ a + near + level", {}, {"k": 0.1}, {False}),
        ("exact ~ a + level", {}, {"k": 0.1}, {False}),
        ("y ~ a + level", {}, {"k": "hkb"}, set()),
    ],
)
def test_eliminating_the_dummies_changes_no_draw(monkeypatch, formula, keywords, options, eliminated):
    model, seen, refitted = rl.Model(table(), formula, **keywords), set(), factors.ManyLevels.refitted
    plain = rl.bootstrap(model, replications=10, **options)

    def watched(self, counts):
        seen.add((values := refitted(self, counts)) is not None)
        return values

    monkeypatch.setattr(factors, "_FEWEST_DUMMIES", 2)
    monkeypatch.setattr(factors.ManyLevels, "refitted", watched)
    quick = rl.bootstrap(model, replications=10, **options)
    assert seen == eliminated
    for name in ("tuning_draws", "draws", "ols_draws"):
        assert_allclose(getattr(quick, name), getattr(plain, name), rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize("method", ["ridge", "ols", "stepwise", "lasso"])
def test_a_resample_without_the_baseline_has_no_contrasts(method):
    random = np.random.default_rng(0)
    codes, (a, error) = np.append([0, 0], random.integers(1, 4, 58)), random.normal(size=(2, 60))
    model = rl.Model({"y": a + 10 * codes + error, "a": a, "g": [f"g{code}" for code in codes]}, "y ~ a + g")
    result = rl.bootstrap(
        model, method=method, replications=20, **{"penalty": 1e-4} if method == "lasso" else {}
    )
    constant, slope, *levels = (row.own for row in result.terms)
    assert slope.resamples == result.resamples == 20
    assert {row.resamples for row in (constant, *levels)} == {result.terms[0].ols.resamples} != {20}
    assert all(row.std_dev < 2 and row.same_sign_rate == 1 for row in levels)


@pytest.mark.parametrize(
    ("formula", "kept"),
    [
        ("y ~ a * g + b", {"b"}),
        ("y ~ g * h + a", {"a"}),
        ("y ~ g + a:g", {"a:g[g1]", "a:g[g2]"}),  # These are slopes, and no differences.
    ],
)
def test_a_resample_without_the_baseline_has_no_slope_at_the_baseline(formula, kept):
    random = np.random.default_rng(0)
    codes, (a, b, y) = np.append([0, 0], random.integers(1, 3, 58)), random.normal(size=(3, 60))
    data = {"y": y, "a": a, "b": b, "g": [f"g{code}" for code in codes], "h": ["p", "q"] * 30}
    result = rl.bootstrap(model := rl.Model(data, formula), 0.1, replications=20)
    without = result.draws[np.isnan(result.draws[:, 0]), 1:]
    assert len(without)
    assert set(np.compress(np.isfinite(without).any(axis=0), model.names)) == kept


@pytest.mark.parametrize(
    ("formula", "keywords", "lost"),
    [
        ("y ~ a + a:g + b", {}, {"a", "a:g[g1]", "a:g[g2]"}),
        ("y ~ a + g", {"absorb": "h"}, {"g[g1]", "g[g2]"}),
        ("y ~ a + one + two", {}, {"one", "two"}),
        ("y ~ a + h * late", {}, {"h[q]", "late", "h[q]:late"}),  # Its first cell has one row.
    ],
)
def test_ridge_has_no_draw_where_least_squares_has_no_baseline(formula, keywords, lost):
    random = np.random.default_rng(0)
    codes, (a, b, y) = np.append([0, 0], random.integers(1, 3, 58)), random.normal(size=(3, 60))
    dummies = {"one": codes == 1, "two": codes == 2, "late": [0, 0, *[1, 1, 1, 0] * 14, 1, 1]}
    labels = {"g": [f"g{code}" for code in codes], "h": ["p", "q"] * 30}
    model = rl.Model({"y": y, "a": a, "b": b, **dummies, **labels}, formula, **keywords)
    result = rl.bootstrap(model, 0.1, replications=30)
    without = np.isnan(result.ols_draws).all(axis=1)
    assert without.any()
    assert (np.isnan(result.draws[:, 1:]) == np.outer(without, np.isin(model.names, [*lost]))).all()


@pytest.mark.parametrize(("copies", "dummies"), [(1, False), (2, False), (3, False), (1, True), (2, True)])
def test_ridge_keeps_the_draws_of_a_resample_with_too_few_distinct_rows(copies, dummies):
    random = np.random.default_rng(0)
    x = random.permuted(np.tile(np.arange(15)[:, None] - 7, 13), axis=0).repeat(copies, axis=0)
    model = rl.Model.from_arrays((x > 0 if dummies else x) * 1.0, random.normal(size=len(x)))
    result = rl.bootstrap(model, 0.1, replications=60)
    assert np.isnan(result.ols_draws).any() and np.isfinite(result.draws).all()


def test_the_limit_of_work_allows_for_eliminated_dummies(monkeypatch):
    monkeypatch.setattr(factors, "_FEWEST_DUMMIES", 2)
    monkeypatch.setattr(resamples, "MAX_WORK", 1e5)
    model = rl.Model(table(), "y ~ a + level")
    assert rl.bootstrap(model, replications=12).resamples == 12
    with pytest.raises(rl.LimitError, match="the limit is 10 replications"):
        rl.bootstrap(model, "hkb", replications=12)


def test_least_squares_has_no_draw_of_terms_that_a_resample_makes_alike():
    a, b, error = np.random.default_rng(0).normal(size=(3, 30))
    model = rl.Model({"y": a + error, "a": a, "b": b, "twin": a + (np.arange(30) == 0)}, "y ~ a + b + twin")
    result = rl.bootstrap(model, method="ols", replications=20)
    alike = np.isnan(result.ols_draws[:, 0])
    assert alike.any()
    assert (np.isnan(result.draws) == np.outer(alike, [False, True, False, True])).all()


def correlated(n=200, p=45, correlation=0.95):
    random = np.random.default_rng(1)
    x = np.sqrt(1 - correlation) * random.normal(size=(n, p)) + random.normal(size=(n, 1))
    return x, x[:, :20] @ random.normal(size=20) + random.normal(size=n)


DESIGNS = {
    "correlated": correlated(),
    "nearly dependent": correlated(correlation=0.99999),
    "all tied": (hadamard(64)[:, 1:46] * 1.0, hadamard(64)[:, [1, 2, 3, 60]].sum(axis=1) * 1.0),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_leaving_out_terms_gives_the_spectrum_of_the_rest(design):
    x, y = DESIGNS[design]
    spectrum = rl.Model.from_arrays(x, y).spectrum
    for term in (44, 7, 0):
        spectrum, x = secular.without_term(spectrum, term), np.delete(x, term, axis=1)
    z = (x - x.mean(axis=0)) / x.std(axis=0) / np.sqrt(len(x))
    solution, (rss,), *_ = np.linalg.lstsq(np.column_stack([np.ones(len(x)), x]), y)
    fit = Estimate.ridge(spectrum, 0.0)
    assert_allclose(spectrum.values, np.linalg.svd(z, compute_uv=False) ** 2, rtol=1e-10)
    assert_allclose([fit.intercept, *fit.slopes, fit.rss], [*solution, rss], rtol=1e-9, atol=1e-11)


def test_selection_drops_the_same_terms_without_new_decompositions(monkeypatch):
    model = rl.Model.from_arrays(*correlated(p=20, correlation=0.99))
    found = []
    for least in (2, 100):
        monkeypatch.setattr(secular, "_LEAST_ORDER", least)
        found.append([drop for drop, _left in drops_of(SummarySample(model.design, model.summary))])
    assert len(found[0]) > 5
    for quick, plain in zip(*found, strict=True):
        assert quick == replace(plain, p_value=pytest.approx(plain.p_value, rel=1e-8))


@pytest.mark.parametrize("design", DESIGNS)
def test_latent_roots_of_many_terms(monkeypatch, design):
    model = rl.Model.from_arrays(*DESIGNS[design])
    quick = rl.latent_root(model)
    monkeypatch.setattr(secular, "_LEAST_ORDER", 100)
    plain = rl.latent_root(model)
    figures = [[(row.root, row.loading, row.dropped) for row in fit.tables.roots] for fit in (quick, plain)]
    assert_allclose(*figures, rtol=1e-9, atol=1e-12)
    assert_allclose(quick.slopes, plain.slopes, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("estimator", [Lasso("gcv"), ElasticNet("gcv")])
def test_a_refit_by_gcv_skips_only_fits_that_cannot_win(estimator):
    model = rl.Model.from_arrays(*correlated())
    whole, refit = estimator.solve(model), estimator.solve(SummarySample(model.design, model.summary))
    net = refit.found[0]
    assert net.path.any(axis=0).sum() < Net(net.spectrum, net.l1_ratio).path.any(axis=0).sum()
    assert refit.settings.penalty == pytest.approx(whole.settings.penalty)
    assert_allclose(refit.slopes, whole.slopes, atol=1e-9)
