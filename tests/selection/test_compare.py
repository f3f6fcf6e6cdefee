import json

import numpy as np
import pytest
from biased import collinear, factorial
from numpy.testing import assert_allclose
from support import AVIATION, codes, column

import ridgelab as rl

from_arrays = rl.Model.from_arrays

PUBLIC = [
    rl.ols,
    rl.ridge,
    lambda model: rl.ridge(model, "trace"),
    rl.generalized_ridge,
    rl.pcr,
    rl.stein,
    rl.latent_root,
    rl.liu,
]


def errors(result):
    return [entry.cv_rmse for entry in result.estimators]


def test_every_error_is_that_of_the_public_function_run_without_the_row():
    x, y = collinear(n=12, p=3)
    weights = np.linspace(0.5, 2, 12)
    squares = np.zeros(len(PUBLIC))
    for row in range(12):
        rest = np.arange(12) != row
        model = from_arrays(x[rest], y[rest], weights=weights[rest])
        squares += [weights[row] * (y[row] - fit(model).values_at(x[row])) ** 2 for fit in PUBLIC]
    model = from_arrays(x, y, weights=weights)
    result = rl.compare(model)
    assert_allclose(errors(result), np.sqrt(squares / weights.sum()), rtol=1e-7)
    assert [entry.fit.coefficients for entry in result.estimators] == [
        fit(model).coefficients for fit in PUBLIC
    ]


def test_the_aviation_figures():
    model = rl.Model(AVIATION, "y ~ . - year")
    result = rl.compare(model, k=0.08).to_dict()
    json.dumps(result, allow_nan=False)
    ols, ridge = result["estimators"][:2]
    assert (round(ols["cv_rmse"]), round(ols["largest_vif"], 3)) == (74, 1963.337)
    assert (ols["signs"]["x2"], ridge["signs"]["x2"]) == (-1, 1)
    assert {"code": "signs_disagree", "terms": ["x2"]} in result["findings"]
    assert round(rl.compare(model.drop("x1"), k=0.08).estimators[1].cv_rmse) == 116


def test_the_trace_rule_is_listed_once():
    rows = rl.compare(from_arrays(*collinear(n=12)), k="Trace").to_dict()["estimators"]
    assert column(rows, "method").count("ridge") == 1


def test_many_rows_are_compared_from_summaries_in_seeded_folds(monkeypatch):
    model = from_arrays(*collinear(n=3000))
    monkeypatch.delattr(rl.Model, "all_rows")
    result = rl.compare(model)
    assert (result.folds, result.leaves_one_out) == (10, False)
    assert_allclose(errors(result), 1, atol=0.05)
    assert errors(result) == errors(rl.compare(model)) != errors(rl.compare(model, seed=1))


def test_inner_folds_are_bounded_without_changing_the_outer_ones():
    x, y = collinear(n=35, p=2)
    hat = np.column_stack([np.ones(35), x]) @ np.linalg.pinv(np.column_stack([np.ones(35), x]))
    left_out = (y - hat @ y) / (1 - hat.diagonal())
    assert errors(rl.compare(from_arrays(x, y)))[0] == pytest.approx(np.sqrt(np.mean(left_out**2)))


def test_a_wide_model_keeps_ridge_and_pcr_and_names_the_rest():
    result = rl.compare(from_arrays(*collinear(n=10, p=150)))
    assert [entry.fit.method for entry in result.estimators] == ["ridge", "pcr"]
    assert np.isfinite(errors(result)).all()
    assert "Least squares, Ridge (trace), Generalized ridge" in " ".join(result.text().split())


def test_no_error_is_given_where_a_fold_cannot_be_tuned():
    result = rl.compare(from_arrays(*collinear(n=7)))
    assert [entry.fit.method for entry in result.estimators if np.isfinite(entry.cv_rmse)] == ["ridge", "pcr"]
    assert "not_cross_validated" in codes(result)


def test_an_orthogonal_design_compares_alike_in_any_column_order():
    x, y = factorial(factors=3)
    assert_allclose(errors(rl.compare(from_arrays(x[:, ::-1], y))), errors(rl.compare(from_arrays(x, y))))


def test_dependent_constant_and_lone_columns_are_reported(tmp_path):
    x, y = collinear(n=12, p=2)
    result = rl.compare(from_arrays(np.column_stack([x, x.sum(axis=1), np.ones(12), np.arange(12) == 3]), y))
    ols, ridge = result.to_dict()["estimators"][:2]
    assert (ols["signs"]["x3"], ols["signs"]["x4"], ridge["signs"]["x3"]) == (None, None, 1)
    assert np.isfinite(errors(result)).all()
    assert result.save(tmp_path / "compare.html").read_text(encoding="utf-8").count("<svg") == 2
