import json

import numpy as np
import pytest
from biased import collinear, factorial
from numpy.testing import assert_allclose
from support import AVIATION, codes, column

import ridgelab as rl
from ridgelab.estimators.registry import ESTIMATORS, estimator_class
from ridgelab.model.problem import Problem

from_arrays = rl.Model.from_arrays

SHRINKING = [getattr(rl, name.replace("-", "_")) for name in ESTIMATORS if estimator_class(name).biased]
PUBLIC = [rl.ols, rl.ridge, lambda model: rl.ridge(model, "trace"), *SHRINKING[1:]]
SELECTING = [lambda model: rl.analyze(model, "trace", select=True).fit, rl.stepwise]
WITHOUT_LEAST_SQUARES = [
    name
    for name in ESTIMATORS
    if estimator_class(name).biased and estimator_class(name)().needs_least_squares is False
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
    monkeypatch.delattr(Problem, "all_rows")
    result = rl.compare(model)
    assert (result.validation.folds, result.validation.leave_one_out) == (10, False)
    assert_allclose(errors(result), 1, atol=0.05)
    assert errors(result) == errors(rl.compare(model)) != errors(rl.compare(model, seed=1))


def test_inner_folds_are_bounded_without_changing_the_outer_ones():
    x, y = collinear(n=35, p=2)
    hat = np.column_stack([np.ones(35), x]) @ np.linalg.pinv(np.column_stack([np.ones(35), x]))
    left_out = (y - hat @ y) / (1 - hat.diagonal())
    assert errors(rl.compare(from_arrays(x, y)))[0] == pytest.approx(np.sqrt(np.mean(left_out**2)))


def test_a_wide_model_keeps_ridge_and_pcr_and_names_the_rest():
    result = rl.compare(from_arrays(*collinear(n=10, p=150)))
    assert [entry.fit.method for entry in result.estimators] == WITHOUT_LEAST_SQUARES
    assert np.isfinite(errors(result)).all()
    assert "Least squares, Ridge (trace), Generalized ridge" in " ".join(result.text().split())


def test_no_error_is_given_where_a_fold_cannot_be_tuned():
    result = rl.compare(from_arrays(*collinear(n=7)))
    judged = [entry.fit.method for entry in result.estimators if np.isfinite(entry.cv_rmse)]
    assert judged == ["ols", *WITHOUT_LEAST_SQUARES]  # Least squares passes through the six rows of a fold.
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


def test_selection_is_repeated_in_each_fold():
    x, y = collinear(n=12, p=4)
    errors = np.zeros((12, 2))
    for row in range(12):
        model = from_arrays(np.delete(x, row, 0), np.delete(y, row))
        new = {f"x{index + 1}": value for index, value in enumerate(x[row])}
        errors[row] = [y[row] - select(model).predict(new)[0] for select in SELECTING]
    result = rl.compare(from_arrays(x, y), methods="ols", select=True)
    assert [entry.method for entry in result.estimators] == ["ols", "select+ridge", "stepwise"]
    assert_allclose(
        [entry.cv_rmse for entry in result.estimators[1:]], np.sqrt((errors**2).mean(axis=0)), rtol=1e-7
    )
