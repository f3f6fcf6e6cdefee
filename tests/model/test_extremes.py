"""Exact zeros, extreme units and origins, and very many terms."""

import importlib

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard

import ridgelab as rl
from ridgelab.fitting.diagnostics.collinearity import MAX_PARTIAL_PAIRS
from ridgelab.model.formula import Design


def collinear(n=20, p=4, spread=0.3):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(n, 1)) + spread * rng.normal(size=(n, p))
    return x, x.sum(axis=1) + rng.normal(size=n)


@pytest.mark.parametrize("spread", [0.1, 10])
@pytest.mark.parametrize("n", [12, 50_000])
def test_an_idle_term_of_an_exact_fit_is_zero(n, spread):
    x, _ = collinear(n, spread=spread)
    model = rl.Model.from_arrays(x, 0.2 * x[:, 0] + 0.3 * x[:, 2])
    estimates = list(rl.ols(model).coefficients.values())
    assert_allclose(estimates, [0, 0.2, 0, 0.3, 0], rtol=1e-12, atol=0)
    assert "sign_from_shrinkage" not in {finding.code for finding in rl.ridge(model, 0.1).findings}


def test_a_small_term_of_an_exact_fit_stays():
    x, _ = collinear()
    fit = rl.ols(rl.Model.from_arrays(x, 1e-11 + x[:, 0] + 1e-11 * x[:, 1]))
    assert_allclose(list(fit.coefficients.values()), [1e-11, 1, 1e-11, 0, 0], rtol=1e-4, atol=0)


def test_a_balanced_design_gives_an_absent_effect_as_zero():
    h = hadamard(16) * 1.0
    x = np.column_stack([h[:, 1], h[:, 1] + h[:, 2], h[:, 3] + 3 * h[:, 1]])
    assert list(rl.ols(rl.Model.from_arrays(x, 7 * h[:, 1] + h[:, 9])).coefficients.values()) == [0, 7, 0, 0]


def test_standard_errors_in_units_whose_squares_overflow():
    x, y = collinear()
    usual, extreme = (rl.ols(rl.Model.from_arrays(x / unit, y * unit)).terms[1] for unit in (1, 1e100))
    assert_allclose([extreme.std_error / 1e200, extreme.p_value], [usual.std_error, usual.p_value])


@pytest.mark.parametrize("origins", [[1e9] * 4, [1e9, 0, 1e4, 1e13], [0, 1.7e12, 0, 1.7e12]])
def test_condition_indices_far_from_the_origin(origins):
    x, y = collinear()
    result = rl.collinearity(rl.Model.from_arrays(x + origins, y))
    with mpmath.workdps(80):
        design = mpmath.matrix(np.column_stack([np.ones(len(y)), x + origins]).tolist())
        design *= mpmath.diag([1 / mpmath.norm(design[:, j]) for j in range(5)])
        values, vectors = (np.array(part.tolist(), float) for part in mpmath.eigsy(design.T * design))
    variances = (vectors.T**2 / values)[::-1]
    assert_allclose(result.eigenvalues, values[::-1, 0], rtol=1e-9)
    assert_allclose(result.proportions, variances / variances.sum(axis=0), atol=1e-4)


def test_errors_of_prediction_do_not_depend_on_the_scale_of_the_weights():
    x, y = collinear()
    plain, weighted = (rl.trace(rl.Model.from_arrays(x, y, weights=w)) for w in (None, np.full(20, 9)))
    assert_allclose([weighted.gcv_rmse, weighted.loo_rmse], [plain.gcv_rmse, plain.loo_rmse])


def test_wide_data_list_the_strongest_pairs(monkeypatch):
    x, y = collinear(30, 1200, spread=1)
    model = rl.Model.from_arrays(x, y)
    sizes = np.abs(np.corrcoef(x.T)[np.triu_indices(1200, 1)])
    among = [abs(pair.r) for pair in rl.correlations(model).pairs if pair.a != "y"]
    assert_allclose(among, np.sort(sizes)[::-1][:50], rtol=1e-12)
    monkeypatch.setattr(
        importlib.import_module("ridgelab.fitting.diagnostics.correlations"), "MAX_SEARCHED", 1000
    )
    result = rl.correlations(rl.Model.from_arrays(x, y))
    assert {pair.a for pair in result.pairs} == {"y"}
    assert not result.findings[-1].among_terms


def test_many_terms_list_the_strongest_partial_correlations():
    x, y = collinear(300, 110)
    listed = rl.collinearity(rl.Model.from_arrays(x, y)).farrar_glauber.partial_correlations
    inverse = np.linalg.inv(np.corrcoef(x.T))
    sizes = np.abs(inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal())))
    expected = np.sort(sizes[np.triu_indices(110, 1)])[-MAX_PARTIAL_PAIRS:]
    assert_allclose(sorted(abs(pair.r) for pair in listed), expected, rtol=1e-8)


def test_a_model_of_too_many_terms_is_refused_before_its_columns_are_built(monkeypatch):
    widths, matrix = [], Design.matrix
    monkeypatch.setattr(Design, "matrix", lambda *given: widths.append(len(given[0].names)) or matrix(*given))
    rows = np.arange(6000)
    data = {"y": rows % 7, "g": [f"g{i}" for i in rows % 101], "m": [f"m{i}" for i in rows % 59]}
    with pytest.raises(rl.LimitError, match="too large"):
        rl.Model(data, "y ~ g:m")
    assert max(widths) == 2


def test_drop_takes_names_or_a_list_of_them():
    model = rl.Model.from_arrays(*collinear())
    assert model.drop(["x1", "x3"]).names == model.drop("x1", "x3").names == ("x2", "x4")


def test_a_name_that_ends_in_a_backtick_can_be_dropped():
    x, y = collinear()
    assert rl.Model({"y": y, "a `b`": x[:, 0], "c": x[:, 1]}, "y ~ .").drop("a `b`").names == ("c",)
