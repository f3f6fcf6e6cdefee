"""Small inputs that other tools get wrong: units, origin, dependence, constants, missing rows, weights."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import AVIATION, SMALL

import ridgelab as rl

A, B, G, Y = (SMALL[name] for name in "abgy")


def model(formula="y ~ a + b", *, weights=None, frequencies=None, **columns):
    return rl.Model(SMALL | columns, formula, weights=weights, frequencies=frequencies)


def values(fit, key):
    return np.array([getattr(term, key) for term in fit.terms])


def finding(result, code):
    (found,) = (found for found in result.findings if found.code == code)
    return found


def test_base_values():
    assert_allclose(values(rl.ols(model()), "estimate"), [0.2875, 0.6625, 1.4125], rtol=1e-14)
    assert_allclose(
        values(rl.ridge(model(), 0.1), "estimate"), [0.75326603, 0.80282139, 1.16867505], rtol=1e-8
    )


@given(st.lists(st.integers(-60, 60), min_size=3, max_size=3), st.integers(0, 9), st.permutations(range(8)))
def test_units_origin_and_order_change_nothing_standardized(exponents, origin, order):
    units = 10.0 ** np.array(exponents)
    scaled = model(a=A * units[0], b=B * units[1], y=Y * units[2])
    moved = model(a=(A + 17 * 10**origin)[order], b=B[order], y=(Y - 10**origin)[order])
    plain = model()
    for fit in (rl.ols, rl.ridge):
        wanted = fit(plain)
        for changed in (fit(scaled), fit(moved)):
            for key in ("standardized", "vif", "p_value", "statistic"):
                assert_allclose(values(changed, key)[1:], values(wanted, key)[1:], rtol=1e-11)
    indices = [rl.collinearity(m).condition_indices for m in (scaled, plain)]
    assert_allclose(*indices, rtol=1e-11)


def test_a_square_in_calendar_years_fits_exactly():
    year = np.arange(2001.0, 2018)
    fit = rl.ols(rl.Model({"t": year, "y": (year - 2009) ** 2}, "y ~ t + t^2"))
    assert (fit.summary.r_squared, fit.summary.rss) == (1, 0)
    assert list(fit.coefficients.values()) == [2009**2, -4018, 1]
    assert fit.to_dict()["terms"][1]["p_value"] is None
    assert finding(fit, "exact_fit")


@pytest.mark.parametrize(
    ("columns", "coefficients", "constant"),
    [
        ({"b": G, "c": 1 - G}, {"b": -1}, 1),
        ({"c": A + B}, {"a": 1, "b": 1}, 0),
        ({"a": A / 10, "b": B / 10, "c": (A + B) / 10}, {"a": 1, "b": 1}, 0),
        ({"a": A / 7 + 1e6, "c": (A / 7 + 1e6) * 1.8 + 32}, {"a": 1.8}, 32),
        ({"a": np.float32(A / 7), "c": np.float32(A / 7) + np.float32(B)}, {"a": 1, "b": 1}, 0),
    ],
)
def test_exact_dependence(columns, coefficients, constant):
    dependent = model("y ~ a + b + c", **columns)
    fit = rl.ols(dependent)
    relation = finding(fit, "exact_dependence")
    assert relation["term"] == "c"
    assert relation["coefficients"] == pytest.approx(coefficients, rel=1e-6)
    assert relation["constant"] == pytest.approx(constant, rel=1e-3)
    row = fit.to_dict()["terms"][3]
    assert (row["estimate"], row["p_value"], fit.summary.df_residual) == (None, None, 5)
    assert_allclose(values(fit, "std_error")[:3], values(rl.ols(dependent.drop("c")), "std_error"))

    shrunk = rl.ridge(dependent, 0.1)
    r = np.corrcoef([(SMALL | columns)[name] for name in "abcy"])
    assert_allclose(
        values(shrunk, "standardized")[1:], np.linalg.solve(r[:3, :3] + 0.1 * np.eye(3), r[3, :3]), 1e-5
    )
    assert shrunk.summary.df_residual == 5
    assert np.isnan(shrunk.terms[3].p_value)


def test_dropping_a_term_frees_the_one_that_depended_on_it():
    assert rl.ols(model("y ~ a + b + c", c=A + B).drop("a")).coefficients["c"] == pytest.approx(0.6625)


def test_dependence_among_many_rows():
    x = np.random.default_rng(0).normal(100, 1, (40_000, 4))
    x[:, 2] = 0.3 * x[:, 0] - x[:, 1]
    fit = rl.ols(rl.Model.from_arrays(x, x[:, 3] + np.sin(x[:, 0])))
    assert finding(fit, "exact_dependence")["coefficients"] == pytest.approx({"x1": 0.3, "x2": -1})


@pytest.mark.parametrize("constant", [np.full(8, 0.1), np.zeros(8), np.where(G, 0.1 + 0.2, 0.3)])
@pytest.mark.parametrize("fit", [rl.ols, lambda m: rl.ridge(m, 0.1)])
def test_a_constant_gets_no_coefficient(constant, fit):
    result = fit(model("y ~ a + c + b", c=constant))
    assert finding(result, "constant_term")["term"] == "c"
    assert result.to_dict()["terms"][2]["estimate"] is None
    assert result.coefficients == pytest.approx(fit(model()).coefficients)


def test_missing_and_undefined_rows_are_named():
    y = np.where(A == 3, np.nan, Y)
    fit = rl.ols(model("y ~ log(a - 1) + b", y=y))
    left_out = {found["reason"]: found["rows"] for found in fit.findings if found.code == "rows_left_out"}
    assert (fit.summary.n, left_out) == (6, {"missing": [3], "undefined": [1]})


def test_drop_keeps_the_rows_and_does_not_read_them(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("y,a,b\n3,1,2\n4,2,\n8,3,4\n7,4,3\n12,5,6\n")
    full = rl.Model(path, "y ~ a + b")
    assert len(rl.ols(full.drop("b")).residuals) == 4
    path.unlink()
    assert rl.ols(full.drop("b")).summary.n == 4


@pytest.mark.parametrize(
    ("options", "w", "error", "df"),
    [
        ({"weights": "w"}, 1.0 * (A < 6), 0.40552, 2),
        ({"frequencies": "w"}, np.full(8, 3), 0.12562, 21),
        ({"weights": "w"}, np.full(8, 3), 0.25745, 5),
    ],
)
def test_weights_and_counts(options, w, error, df):
    fit = rl.ols(model(w=w, **options))
    assert (round(fit.terms[1].std_error, 5), fit.summary.df_residual) == (error, df)


@given(st.lists(st.integers(1, 4), min_size=8, max_size=8), st.sampled_from([0, 0.1, "gcv", "loo"]))
def test_counts_are_repeated_rows(counts, k):
    counted = rl.ridge(model(w=counts, frequencies="w"), k)
    repeated = rl.ridge(rl.Model({name: np.repeat(SMALL[name], counts) for name in "aby"}, "y ~ a + b"), k)
    assert counted.k == pytest.approx(repeated.k, rel=1e-9)
    assert_allclose(values(counted, "std_error"), values(repeated, "std_error"), rtol=1e-10)


def test_no_intercept():
    through_zero = model("y ~ a - 1", y=Y + 100)
    fit = rl.ols(through_zero)
    assert (round(fit.summary.r_squared, 4), fit.summary.centred) == (0.8257, False)
    assert [term.term for term in fit.terms] == ["a"]
    with pytest.raises(rl.FitError, match="intercept"):
        rl.ridge(through_zero)


@pytest.mark.parametrize(
    ("attempt", "code"),
    [
        (lambda: model(y=np.full(8, 0.1)), "constant_response"),
        (lambda: model(a=np.where(G, np.inf, A)), "infinite_value"),
        (lambda: rl.Model.from_arrays(np.where(G, -np.inf, A), Y), "infinite_value"),
        (lambda: model(a=np.where(G, np.nan, A), b=np.where(G, B, np.nan)), "no_complete_rows"),
        (lambda: model(a=A * 1e200), "values_out_of_range"),
        (lambda: model(a=A * 1e-200), "values_out_of_range"),
        (lambda: model(w=A - 3, weights="w"), "negative_weight"),
        (lambda: rl.Model.from_arrays(np.empty((0, 2)), []), "no_rows"),
        (lambda: rl.Model.from_arrays(A[:2], Y[:2]), "too_few_rows"),
        (lambda: rl.ols(rl.Model.from_arrays(np.c_[A, B][:3], Y[:3])), "too_few_rows"),
        (lambda: rl.Model.from_arrays(A, Y[:5]), "length_mismatch"),
        (lambda: rl.Model.from_arrays(A * 1j, Y), "not_numeric"),
        (
            lambda: rl.Model.from_arrays(np.broadcast_to(1.0, (6000, 6000)), np.arange(6000)),
            "model_too_large",
        ),
        (lambda: model().drop("c"), "unknown_term"),
        (lambda: rl.ridge(model(), -0.1), "negative_k"),
        (lambda: rl.ridge(model(), np.nan), "not_a_number"),
        (lambda: rl.ridge(model("y ~ 1")), "no_predictors"),
        (lambda: rl.ols(SMALL), "not_a_model"),
        (lambda: rl.trace(model(), step=1e-300), "too_many_points"),
        (lambda: rl.trace(model(), start=1, stop=0), "bad_grid"),
    ],
)
def test_bad_input_is_refused(attempt, code):
    with pytest.raises(rl.RidgelabError) as caught:
        attempt()
    assert caught.value.code == code
    assert "{" not in str(caught.value)


@pytest.mark.parametrize("shape", [(70_000, 2), (10, 300)])
def test_arrays_with_a_late_missing_value(shape):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=shape), rng.normal(size=shape[0])
    whole = rl.ridge(rl.Model.from_arrays(x[:-1], y[:-1]), 0.1)
    x[-1, 1] = np.nan
    fit = rl.ridge(rl.Model.from_arrays(x, y), 0.1)
    assert finding(fit, "rows_left_out")["rows"] == [shape[0]]
    assert_allclose(fit.residuals, whole.residuals, atol=1e-12)


def test_a_term_is_dropped_as_it_could_be_typed_in_a_formula():
    assert rl.Model(AVIATION, "y ~ ｘ１ + x2").drop("Ｘ１").names == ("x2",)
