"""Each biased estimator against its definition, worked from the rows, and against other programs."""

import tracemalloc

import mpmath
import numpy as np
import pytest
from biased import (
    canonical,
    collinear,
    equicorrelated,
    estimates,
    factorial,
    reference,
    slopes,
    standardized,
    unit_columns,
)
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import SMALL, codes, needs_reference

import ridgelab as rl

from_arrays = rl.Model.from_arrays
each_reference = pytest.mark.parametrize("name", ["hald", "longley", "bodyfat", "aviation"])


def sklearn_pcr(components):
    return make_pipeline(StandardScaler(), PCA(components, svd_solver="full"), LinearRegression())


def test_generalized_ridge_takes_one_step_or_iterates_to_the_limit():
    x, y = collinear(noise=0.3)
    values, vectors, alpha, variance = canonical(x, y)
    steps = [alpha]
    for _ in range(3000):
        steps.append(alpha * values * steps[-1] ** 2 / (values * steps[-1] ** 2 + variance))
    assert 0 < np.count_nonzero(steps[-1]) < 5
    model = from_arrays(x, y)
    assert_allclose(standardized(rl.generalized_ridge(model)), vectors @ steps[1], rtol=1e-10)
    assert_allclose(rl.generalized_ridge(model).component_k, variance / alpha**2, rtol=1e-9)
    assert_allclose(standardized(rl.generalized_ridge(model, "hemmerle")), vectors @ steps[-1], rtol=1e-9)


def test_generalized_ridge_with_one_k_throughout_is_ridge():
    model = from_arrays(*collinear())
    assert (
        rl.generalized_ridge(model, [0.1] * 5).to_dict()["terms"] == rl.ridge(model, 0.1).to_dict()["terms"]
    )


def test_generalized_ridge_on_an_orthogonal_design_is_ridge_by_hkb():
    model = from_arrays(*factorial())
    fit = rl.generalized_ridge(model)
    assert_allclose(estimates(fit), estimates(rl.ridge(model, "hkb")))
    assert "tied_components" in codes(fit)


def test_a_choice_that_splits_a_tie_is_refused():
    model = from_arrays(*equicorrelated())
    with pytest.raises(rl.OptionError, match="Components 2 to 4"):
        rl.generalized_ridge(model, [0, 0.1, 0.1, 0.2])
    with pytest.raises(rl.FitError, match="Choose from: 1, 4"):
        rl.pcr(model, 2)
    assert [cut.components for cut in rl.pcr(model).cuts] == [1, 4]


def test_pcr_is_in_the_original_units():
    assert_allclose(estimates(rl.pcr(rl.Model(SMALL, "y ~ a + b"), 1)), [0.2875, 1.0375, 1.0375])


@pytest.mark.parametrize(("n", "p"), [(16, 5), (12, 40)])
def test_pcr_and_its_cross_validation_match_scikit_learn(n, p):
    x, y = collinear(n=n, p=p)
    model = from_arrays(x, y)
    chosen = rl.pcr(model)
    for cut in chosen.cuts[:4]:
        pipeline = sklearn_pcr(cut.components).fit(x, y)
        assert_allclose(rl.pcr(model, cut.components).values_at(x + 1), pipeline.predict(x + 1))
        assert cut.r_squared == pytest.approx(pipeline.score(x, y))
        assert cut.variance_share == pytest.approx(pipeline[1].explained_variance_ratio_.sum())
        left_out = cross_val_predict(pipeline, x, y, cv=LeaveOneOut())
        assert cut.rmse == pytest.approx(np.sqrt(np.mean((y - left_out) ** 2)))
    assert chosen.components == min(chosen.cuts, key=lambda cut: cut.rmse).components


def test_pcr_by_gcv_minimizes_the_criterion():
    x, y = collinear(noise=0.3)
    rss = [((y - sklearn_pcr(r).fit(x, y).predict(x)) ** 2).sum() for r in range(1, 6)]
    criterion = len(y) * np.array(rss) / (len(y) - 1 - np.arange(1, 6)) ** 2
    fit = rl.pcr(from_arrays(x, y), "gcv")
    assert_allclose([cut.rmse**2 for cut in fit.cuts], criterion)
    assert fit.components == np.argmin(criterion) + 1


def test_wide_pcr_forms_no_square_matrix_of_the_terms():
    model = from_arrays(*collinear(n=12, p=4000))
    tracemalloc.start()
    terms = rl.pcr(model).terms
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2 * 8 / 4
    assert np.isnan(terms[1].std_error)


def test_stein_factors():
    x, y = collinear(noise=3)
    values, _, alpha, variance = canonical(x, y)
    model, df = from_arrays(x, y), len(y) - 6
    ols = rl.ols(model)
    james_stein = 1 - 3 * df / (5 * (df + 2) * ols.summary.f)
    min_mse = alpha @ alpha / (alpha @ alpha + variance * (1 / values).sum())
    assert_allclose(slopes(rl.stein(model)), james_stein * slopes(ols))
    assert_allclose(slopes(rl.stein(model, "min-mse")), min_mse * slopes(ols))


def test_james_stein_stops_at_zero_and_leaves_two_terms_alone():
    x, y = collinear()
    nothing = rl.stein(from_arrays(x, rl.ols(from_arrays(x, y)).residuals + 0.01 * y))
    assert not slopes(nothing).any()
    assert np.isnan(nothing.terms[1].std_error)
    assert "shrunk_to_zero" in codes(nothing)
    two = rl.stein(from_arrays(x[:, :2], y))
    assert two.coefficients == rl.ols(two.model).coefficients
    assert "stein_too_few_terms" in codes(two)


def test_liu_and_its_standard_errors_follow_the_matrix_formula():
    x, y = collinear()
    z, identity = unit_columns(x), np.eye(5)
    r = z.T @ z
    linear_map = np.linalg.solve(r + identity, (r + 0.4 * identity) @ np.linalg.pinv(z))
    linear_map /= x.std(axis=0)[:, None] * np.sqrt(len(y))
    fit = rl.liu(from_arrays(x, y), 0.4)
    assert_allclose(slopes(fit), linear_map @ y)
    assert_allclose(
        [t.std_error for t in fit.terms[1:]], fit.summary.sigma * np.linalg.norm(linear_map, axis=1)
    )


@pytest.mark.parametrize("rule", ["dcl", "dopt", "dmm", "press"])
def test_each_rule_for_d_is_the_minimum_of_its_criterion(rule):
    x, y = collinear()
    values, _, alpha, variance = canonical(x, y)
    z = np.column_stack([np.ones(len(y)), unit_columns(x)])

    def left_out(row, k):
        rest = np.delete(z, row, axis=0)
        return y[row] - z[row] @ np.linalg.solve(
            rest.T @ rest + np.diag([0, *[k] * 5]), rest.T @ np.delete(y, row)
        )

    def criterion(d):
        kept = (values + d) / (values + 1)
        if rule == "press":
            return sum(((1 - d) * left_out(row, 1) + d * left_out(row, 0)) ** 2 for row in range(len(y)))
        if rule == "dcl":
            return values @ ((1 - kept) * alpha) ** 2 / variance + 2 * kept.sum()
        squares = alpha**2 - (variance / values if rule == "dmm" else 0)
        return (variance * kept**2 / values + (1 - kept) ** 2 * squares).sum()

    square, linear, _ = np.polyfit([-1, 0, 1], [criterion(d) for d in (-1, 0, 1)], 2)
    summary = rl.liu(from_arrays(x, y), rule).to_dict()["summary"]
    assert summary["d_unclipped"] == pytest.approx(-linear / (2 * square))
    assert summary["d"] == np.clip(summary["d_unclipped"], 0, 1)


def test_a_rule_for_d_is_clipped_but_a_given_d_is_not():
    x, y = collinear()
    model = from_arrays(x, x.sum(axis=1) + rl.ols(from_arrays(x, y)).residuals)
    clipped, given = rl.liu(model, "dmm"), rl.liu(model, -30)
    assert (clipped.settings["d"], given.settings["d"]) == (0, -30)
    assert_allclose(estimates(clipped), estimates(rl.ridge(model, 1)))
    assert "d_clipped" in codes(clipped)
    assert "d_outside_range" in codes(given)
    assert "outside the range" in given.text()


@pytest.mark.parametrize("gap", [0.05, 1e-5])
def test_latent_roots_match_fifty_digit_arithmetic(gap):
    x, y = collinear()
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    with mpmath.workdps(50):
        columns = [mpmath.matrix(column.tolist()) for column in (y, *x.T)]
        columns = [column - sum(column) / len(y) for column in columns]
        z = mpmath.matrix([list(column / mpmath.norm(column)) for column in columns])
        roots, vectors = mpmath.eigsy(z * z.T)
        kept = [j for j in range(6) if roots[j] >= 0.05 or abs(vectors[0, j]) >= 0.1]
        sums = sum((vectors[:, j] * vectors[0, j] / roots[j] for j in kept), mpmath.zeros(6, 1))
        exact = [float(-value / sums[0]) for value in sums[1:]]
    fit = rl.latent_root(from_arrays(x, y))
    assert fit.settings["vectors_dropped"] == 6 - len(kept) > 0
    assert_allclose(standardized(fit), exact, rtol=1e-9)
    assert_allclose([row.root for row in fit.roots], [float(root) for root in roots][::-1], rtol=1e-9)
    assert fit.summary.r_squared == pytest.approx(float(1 - 1 / sums[0]), rel=1e-10)


@needs_reference
@each_reference
def test_generalized_ridge_and_stein_match_the_reference(name):
    model, values = reference(name)
    for rule, block in values["generalized_ridge"].items():
        fit = rl.generalized_ridge(model, rule)
        assert_allclose(estimates(fit), block["coef"], rtol=block["rtol"])
        assert_allclose([row.shrinkage for row in fit.canonical], block["shrinkage"], rtol=block["rtol"])
    for rule in ("james_stein", "min_mse"):
        fit, block = rl.stein(model, rule), values["stein"][rule]
        assert_allclose(estimates(fit), block["coef"], rtol=block["rtol"])
        assert fit.settings["factor"] == pytest.approx(values["stein"]["derived"][f"c_{rule}"], rel=1e-9)


@needs_reference
@each_reference
def test_pcr_matches_the_pls_package(name):
    model, values = reference(name)
    block = values["pcr"]
    fits = [rl.pcr(model, count + 1) for count in range(values["p"])]
    assert_allclose([estimates(fit) for fit in fits], block["coef"], rtol=block["rtol"])
    assert_allclose([standardized(fit) for fit in fits], block["coef_standardized"], rtol=block["rtol"])
    assert_allclose([fit.summary.rss for fit in fits], block["rss"], rtol=block["rtol"])


@needs_reference
@each_reference
def test_liu_matches_the_liureg_package(name):
    model, values = reference(name)
    block = values["liu"]["correlation_scale"]
    fit = rl.liu(model, block["fit"]["d"])
    assert_allclose(estimates(fit), block["fit"]["coef"], rtol=block["fit"]["rtol"])
    # liureg divides the RSS by n − tr(2H − H²) where ridgelab divides it by ν.
    kept = np.array([row.shrinkage for row in fit.canonical])
    convention = np.sqrt(fit.summary.df_residual / (model.n - (2 * kept - kept**2).sum()))
    errors = [term.std_error * convention for term in fit.terms[1:]]
    assert_allclose(errors, block["se"]["se"], rtol=block["se"]["rtol"])
    for rule, key in {"dopt": "dopt", "dmm": "dmm", "dcl": "dcl", "press": "d_press"}.items():
        assert rl.liu(model, rule).settings["d_unclipped"] == pytest.approx(block["derived"][key], rel=1e-9)


@needs_reference
@pytest.mark.parametrize(
    ("name", "dropped"), [("webster", 1), ("hald", 1), ("bodyfat", 1), ("longley", 0), ("aviation", 0)]
)
def test_latent_roots_match_the_reference(name, dropped):
    model, values = reference(name)
    block = values["latent_root"]
    by_count = block["coef_by_number_of_smallest_roots_dropped"]
    fit = rl.latent_root(model)
    assert_allclose([row.root for row in fit.roots], block["latent_roots"], rtol=block["rtol"])
    assert_allclose([row.loading for row in fit.roots], block["abs_gamma0"], rtol=block["rtol"])
    assert_allclose(estimates(fit), by_count[dropped], rtol=block["rtol"])
    two = rl.latent_root(model, root_cutoff=block["latent_roots"][-2] * 1.01, loading_cutoff=1)
    assert_allclose(estimates(two), by_count[2], rtol=block["rtol"])
