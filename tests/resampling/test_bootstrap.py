import json

import numpy as np
import pytest
from biased import collinear, estimates
from numpy.testing import assert_allclose
from support import AVIATION, codes

import ridgelab as rl
from ridgelab.fitting.resampling.resamples import resampled

from_arrays = rl.Model.from_arrays


@pytest.mark.parametrize("k", ["gcv", "trace", "loo", 0.1])
def test_each_draw_is_the_public_fit_on_the_resampled_rows(k):
    x, y = collinear(p=3)
    weights = np.linspace(0.5, 2, 24)
    result, rng = (
        rl.bootstrap(from_arrays(x, y, weights=weights), k, replications=10, seed=3),
        np.random.default_rng(3),
    )
    for index in range(10):
        rows = np.repeat(np.arange(24), rng.multinomial(24, np.full(24, 1 / 24)))
        model = from_arrays(x[rows], y[rows], weights=weights[rows])
        fit = rl.ridge(model, k)
        assert result.k_draws[index] == pytest.approx(fit.k, rel=1e-6)
        assert_allclose(result.draws[index], estimates(fit), rtol=1e-6)
        assert_allclose(result.ols_draws[index], estimates(rl.ols(model)), rtol=1e-6)


def test_the_table_summarizes_the_draws_and_claims_no_confidence(tmp_path):
    result = rl.bootstrap(
        rl.Model(AVIATION, "y ~ x2 + x3 + x4 + x5"), signs={"x2": "+"}, replications=30, level=0.8
    )
    content = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    row, draws = content["terms"][1], result.draws[:, 1]
    assert (content["rule"], row["term"]) == ("trace", "x2")
    assert_allclose([row["low"], row["high"]], np.percentile(draws, [10, 90]))
    assert_allclose([row["std_dev"], row["same_sign_rate"]], [draws.std(ddof=1), np.mean(draws > 0)])
    assert content["k"]["low"] < content["k"]["high"]
    assert "spread_is_not_confidence" in codes(result)
    assert result.save(tmp_path / "spread.html").read_text(encoding="utf-8").count("<svg") == 2


@pytest.mark.parametrize("count", [1, 50])
def test_the_spread_of_least_squares_is_near_its_standard_error(count):
    model = from_arrays(*collinear(n=400, p=2), frequencies=np.full(400, count))
    spreads = [row.ols.std_dev for row in rl.bootstrap(model, 0.1, replications=200).terms]
    assert_allclose(spreads, [term.std_error for term in rl.ols(model).terms], rtol=0.25)


def test_a_term_counts_only_in_the_resamples_where_it_varies():
    x, y = collinear(n=12, p=1)
    result = rl.bootstrap(from_arrays(np.column_stack([x, np.arange(12) == 0]), y), replications=40)
    assert result.terms[1].own.resamples == 40 > result.terms[2].own.resamples > 10
    assert "does not vary" in result.text()


def test_resamples_in_which_nothing_varies_are_counted():
    result = rl.bootstrap(from_arrays([1, 2, 4], [1, 3, 2]), 0.1, replications=100)
    skipped = next(found for found in result.findings if found.code == "resamples_skipped")
    assert 0 < skipped["count"] == np.isnan(result.k_draws).sum() < 30


def test_a_wide_model_needs_k_as_a_number():
    model = from_arrays(*collinear(n=10, p=30))
    with pytest.raises(rl.FitError, match="Give --k as a number"):
        rl.bootstrap(model)
    row = rl.bootstrap(model, 0.5, replications=10).terms[1]
    assert (row.own.resamples, row.ols.resamples) == (10, 0)


def test_the_spread_follows_the_units_however_extreme():
    x, y = collinear()
    plain, scaled = (rl.bootstrap(from_arrays(x / unit, y * unit), replications=10) for unit in (1, 1e100))
    assert scaled.terms[1].own.std_dev == pytest.approx(1e200 * plain.terms[1].own.std_dev, rel=1e-6)


def test_limits():
    with pytest.raises(rl.LimitError, match="replications"):
        rl.bootstrap(from_arrays(*collinear()), replications=100_001)
    with pytest.raises(rl.LimitError, match="in memory"):
        rl.bootstrap(from_arrays(*collinear(n=4, p=300)), 1, replications=100_000)


def test_selection_is_repeated_in_each_resample():
    x, y = collinear(n=20, p=4)
    result, rng = (
        rl.bootstrap(from_arrays(x, y), method="stepwise", replications=10),
        np.random.default_rng(0),
    )
    dropped = np.zeros(4)
    for draw in result.draws:
        rows = np.repeat(np.arange(20), rng.multinomial(20, np.full(20, 1 / 20)))
        fit = rl.stepwise(from_arrays(x[rows], y[rows]))
        slopes = [fit.coefficients.get(f"x{index}", 0) for index in range(1, 5)]
        assert_allclose(draw, [fit.intercept, *slopes], rtol=1e-6)
        dropped += np.equal(slopes, 0)
    assert [row["dropped_share"] for row in result.to_dict()["stability"]] == pytest.approx(dropped / 10)
    assert dropped.any()


def test_an_option_of_another_estimator_names_it():
    with pytest.raises(rl.OptionError, match="--method pcr") as caught:
        rl.bootstrap(from_arrays(*collinear()), components=2)
    assert caught.value.option == "components"


@pytest.mark.parametrize("noise", [1, 1e-6])
def test_many_rows_are_drawn_in_groups_with_the_spread_of_drawing_rows(noise, monkeypatch):
    """That spread is HC0's. The rows are sorted by their errors, which dealing them in turn would hide."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60_000, 1)) + noise * rng.normal(size=(60_000, 2))
    errors = rng.normal(size=len(x)) * (0.2 + x[:, 0] ** 2)
    x, y = x[np.argsort(errors)], (x.sum(axis=1) + errors)[np.argsort(errors)]
    model = from_arrays(x, y, weights=rng.uniform(0.5, 2, len(x)))
    expected = [term.hc0 for term in rl.residuals(model).robust]
    monkeypatch.setattr(rl.Model, "all_rows", None)
    result = rl.bootstrap(model, 0, replications=200)
    assert result.to_dict()["groups"] == 1000
    assert_allclose([row.own.std_dev for row in result.terms], expected, rtol=0.15)
    assert rl.bootstrap(model, "kfold", replications=10).resamples == 10


def correlation_and_mean(problem):
    return problem.summary.correlations()[0, -1], problem.summary.mean.hi[-1]


def test_any_statistic_is_that_of_the_resampled_rows():
    x, y = collinear(p=2)
    draws, rng = resampled(from_arrays(x, y), correlation_and_mean, 20, seed=5), np.random.default_rng(5)
    for draw in draws:
        rows = np.repeat(np.arange(24), rng.multinomial(24, np.full(24, 1 / 24)))
        assert_allclose(draw, [np.corrcoef(x[rows, 0], y[rows])[0, 1], y[rows].mean()], rtol=1e-7)


def test_a_statistic_of_groups_has_the_spread_that_theory_gives():
    x, y = np.random.default_rng(0).normal(size=(2, 60_000))
    draws = resampled(from_arrays(x, y), correlation_and_mean, 200, seed=0)
    assert_allclose(draws.std(axis=0), 60_000**-0.5, rtol=0.15)


def test_a_resample_without_the_statistic_gives_nan():
    model = from_arrays([1, 2, 4, 3], [1, 3, 2, 5])
    draws = resampled(model, lambda problem: problem.rows_used if problem.rows_used > 2 else None, 50, 0)
    assert draws.shape == (50, 1) and 0 < np.isnan(draws).sum() < 25 and np.nanmin(draws) == 3
    with pytest.raises(rl.FitError, match="Only 0 of 10"):
        resampled(from_arrays(*collinear(n=5, p=9)), lambda problem: problem.independent.rank, 10, 0)
