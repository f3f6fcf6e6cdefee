import json

import numpy as np
import pandas as pd
import pytest
from biased import collinear, slopes, unit_columns
from numpy.testing import assert_allclose
from scipy import optimize, stats
from support import AVIATION

import ridgelab as rl
from ridgelab.common import progress
from ridgelab.numerics.criteria import RidgeRisk

from_arrays = rl.Model.from_arrays


@pytest.fixture(scope="module")
def teaching():
    return rl.simulate(k=0.05, replications=1000)


def test_the_teaching_example_is_the_textbook_one(teaching):
    assert_allclose(list(rl.ols(teaching.model).coefficients.values()), [11.292, 11.307, -6.591], atol=5e-4)
    truth = json.loads(json.dumps(teaching.to_dict(), allow_nan=False))["truth"]
    assert truth == {"coefficients": {"x1": 2, "x2": 3}, "sigma": 1}


def test_the_simulated_and_exact_curves_agree(teaching):
    # No squared error is more variable than one χ² with 1 df, whose relative SD is √2.
    margin = 4 * np.sqrt(2 / 1000)
    assert_allclose([p.simulated_mse for p in teaching.curve], [p.mse for p in teaching.curve], rtol=margin)
    assert teaching.curve[0].simulated_mse == pytest.approx(teaching.estimators[0].mse)
    assert teaching.best.mse <= min(point.mse for point in teaching.curve)


def test_linear_estimators_have_their_exact_bias_variance_and_wrong_signs(teaching):
    x = teaching.model.all_rows().x
    centred = x - x.mean(axis=0)
    scatter = centred.T @ centred
    for row, k in zip(teaching.estimators, (0, 0.05), strict=False):
        linear_map = np.linalg.solve(scatter + k * np.diag(scatter.diagonal()), centred.T)
        means, spreads = linear_map @ centred @ [2, 3], np.linalg.norm(linear_map, axis=1)
        for term, mean, spread in zip(row.terms, means, spreads, strict=True):
            assert term.mean == pytest.approx(mean, abs=4 * spread / np.sqrt(1000))
            assert term.variance == pytest.approx(spread**2, rel=4 * np.sqrt(2 / 1000))
            assert term.mse == pytest.approx(term.variance + term.bias**2)
            assert term.wrong_sign_rate == pytest.approx(stats.norm.cdf(-mean / spread), abs=0.06)
        assert row.mse == pytest.approx(row.variance + row.squared_bias)


def test_drawing_the_sufficient_statistics_is_like_drawing_rows():
    x, y = collinear(n=8, p=3)
    weights, true = np.linspace(0.5, 4, 8), np.array([1.0, 0.5, 0.2])
    model = from_arrays(x, y, weights=weights)
    truth, rng = (
        rl.simulate(model, coefficients=true, sigma=2, replications=10).truth,
        np.random.default_rng(1),
    )
    responses = x @ true + 2 * rng.normal(size=(300, 8)) / np.sqrt(weights)
    by_rows = [from_arrays(x, response, weights=weights).spectrum for response in responses]
    direct = [truth.draw(rng)[0].spectrum for _ in range(3000)]
    for statistic in (
        lambda s: s.residual_share,
        lambda s: s.scaling.response_length,
        lambda s: s.coordinates[0],
    ):
        assert stats.ks_2samp([*map(statistic, by_rows)], [*map(statistic, direct)]).pvalue > 0.01


def test_the_exact_curve_and_its_minimum_follow_the_matrix_formula():
    z = unit_columns(collinear()[0])
    r, beta = z.T @ z, np.linspace(-1, 1, 5)
    values, vectors = np.linalg.eigh(r)
    risk = RidgeRisk(values[::-1], beta @ vectors[:, ::-1], 0.04)

    def mse(k):
        inverse = np.linalg.inv(r + k * np.eye(5))
        return 0.04 * np.trace(inverse @ r @ inverse) + ((inverse @ r @ beta - beta) ** 2).sum()

    assert_allclose(risk.mse(np.array([0, 0.01, 3])), [mse(0), mse(0.01), mse(3)])
    least = optimize.minimize_scalar(mse, bounds=(0, 1), options={"xatol": 1e-10})
    assert risk.best_k() == pytest.approx(least.x, rel=1e-5)


def test_the_truth_defaults_to_least_squares_and_no_row_is_read(monkeypatch):
    model = from_arrays(*collinear())
    monkeypatch.delattr(rl.Model, "reduce_parts")
    result, ols = rl.simulate(model, coefficients={"X2": 0}, replications=10), rl.ols(model)
    assert_allclose(result.truth.slopes, slopes(ols) * [1, 0, 1, 1, 1])
    assert result.truth.sigma == pytest.approx(ols.summary.sigma)
    assert np.isnan(result.estimators[0].terms[1].wrong_sign_rate)


def test_the_seed_decides_the_draws_and_units_do_not():
    x, y = collinear()

    def errors(x, y, seed):
        return [row.mse for row in rl.simulate(from_arrays(x, y), replications=10, seed=seed).estimators]

    assert errors(x, y, 1) == errors(x, y, 1) != errors(x, y, 2)
    assert_allclose(errors(x * [1e6, 1, 1e-4, 1, 1] + 7, y * 1e3, 1), errors(x, y, 1), rtol=1e-6)


@pytest.mark.parametrize("options", [{"coefficients": [0, 0]}, {"sigma": 1e-20}, {"sigma": 1e20}])
def test_extreme_truths_still_give_a_report(options, tmp_path):
    result = rl.simulate(replications=10, **options)
    assert np.isfinite([row.mse for row in result.estimators]).all()
    assert result.save(tmp_path / "curve.svg").stat().st_size


def test_progress_is_reported():
    seen = []
    with progress.listening(lambda *report: seen.append(report)):
        rl.simulate(replications=10)
    assert seen[-1] == ("Simulating", 10, 10)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"replications": 10**9}, "too_many_replications"),
        ({"replications": 1}, "out_of_range"),
        ({"seed": -1}, "out_of_range"),
        ({"sigma": 0}, "simulation_needs_error"),
        ({"sigma": 1e300}, "truth_out_of_scale"),
        ({"coefficients": {"x1": 1e308}}, "truth_out_of_scale"),
        ({"coefficients": [1, 2, 3]}, "wrong_number_of_coefficients"),
        ({"coefficients": {"x9": 1}}, "unknown_term"),
        ({"k": "loo"}, "rule_needs_rows"),
        ({"model": from_arrays(*collinear(n=5))}, "needs_least_squares"),
        (
            {"model": from_arrays(collinear()[0][:, [0, 1, 0]], collinear()[1])},
            "simulation_needs_independence",
        ),
    ],
)
def test_refusals(options, code):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.simulate(**options)
    assert caught.value.code == code


def test_a_series_of_coefficients_goes_by_its_labels():
    model, truth = rl.Model(AVIATION, "y ~ x4 + x5"), {"x5": 0.5, "x4": 20.0}
    by_series, by_dict = (
        rl.simulate(model, coefficients=given, replications=10) for given in (pd.Series(truth), truth)
    )
    assert by_series.to_dict() == by_dict.to_dict()
    assert by_series.text() == by_dict.text()
