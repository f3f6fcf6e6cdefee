"""Least squares, diagnosis and ridge against R's packages, SPSS and NIST's certified values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import REFERENCE, column, expected, needs_reference

import ridgelab as rl
from ridgelab.fitting.tuning.press import press

pytestmark = needs_reference


@pytest.fixture(scope="module", params=["hald", "longley", "bodyfat", "aviation"])
def case(request):
    values = expected(request.param)
    formula = f"{values['response']} ~ {' + '.join(values['predictors'])}"
    return rl.Model(REFERENCE / values["file"], formula), values


def assert_block(block, **ours):
    for key, value in ours.items():
        assert_allclose(value, block[key], rtol=block["rtol"], err_msg=key)


def test_least_squares(case):
    model, values = case
    fit = rl.ols(model)
    terms, summary = fit.to_dict()["terms"], fit.summary
    assert_block(
        values["ols"],
        coef=column(terms, "estimate"),
        se=column(terms, "std_error"),
        t=column(terms, "statistic"),
        p=column(terms, "p_value"),
        ci95=[[row["conf_low"], row["conf_high"]] for row in terms],
        sigma=summary.sigma,
        rss=summary.rss,
        r2=summary.r_squared,
        adj_r2=summary.adj_r_squared,
        f=summary.f,
        f_p=summary.p_value,
        loglik=summary.log_likelihood,
        aic=summary.aic,
        bic=summary.bic,
        fitted=fit.fitted,
        residuals=fit.residuals,
    )


@pytest.mark.parametrize("centred", [False, True])
def test_collinearity(case, centred):
    model, values = case
    result = rl.collinearity(model, centred=centred)
    assert_block(values["vif"], vif=[row.vif for row in result.terms])
    assert_block(
        values["belsley_centred" if centred else "belsley_uncentred"],
        eigenvalues=result.eigenvalues,
        condition_indices=result.condition_indices,
        proportions=result.proportions,
    )


def test_farrar_glauber(case):
    model, values = case
    tests = rl.collinearity(model).farrar_glauber
    assert_block(
        values["farrar_glauber"],
        det_r=tests.determinant,
        chi2=tests.chi_square,
        chi2_p=tests.p_value,
        f=[row.f for row in tests.terms],
        f_p=[row.p_value for row in tests.terms],
    )
    partial = values["farrar_glauber_partial"]
    upper = np.array(partial["t"], dtype=float)[np.triu_indices(values["p"], 1)]
    assert_allclose([row.statistic for row in tests.partial_correlations], upper, rtol=partial["rtol"])


def test_ridge(case):
    model, values = case
    for block in values["ridge"].values():
        fit, path = rl.ridge(model, block["k"]), rl.trace(model, [block["k"]])
        terms = fit.to_dict()["terms"]
        assert_block(block["MASS"], coef=column(terms, "estimate"), coef_standardized=path.standardized[0])
        assert_block(block["glmnet"], coef=column(terms, "estimate"))
        assert_block(block["ridge_vif"], vif=column(terms[1:], "vif"))
        assert_block(
            block["mgcv"], df_with_intercept=fit.summary.effective_df + 1, rss=fit.summary.rss, gcv=path.gcv
        )
        assert_block(
            block["derived"], r2=fit.summary.r_squared, se_ridge_rss_over_nu=column(terms, "std_error")
        )
        assert_block(block["press_fixed_scaling"], press=press(model, block["k"]))


def test_searches_find_the_global_minimum(case):
    model, values = case
    derived = values["k_rules"]["derived"]
    ours = [rl.ridge(model, rule).k for rule in ("gcv", "loo")]
    assert_allclose(ours, [derived["k_gcv"], derived["k_press"]], rtol=derived["rtol_k_gcv_k_press"])


@pytest.mark.parametrize(("first", "stop", "step"), [(1, 1, 0.05), (2, 0.2, 0.02)])
def test_spss_traces(first, stop, step):
    lines = (REFERENCE / "expected" / f"aviation_trace_x{first}_to_x5.csv").read_text().split()
    model = rl.Model(REFERENCE / "data" / "aviation.csv", "y ~ " + " + ".join(lines[0].split(",")[2:]))
    path = rl.trace(model, start=0, stop=stop, step=step)
    ours = np.column_stack([path.k, path.r_squared, path.standardized])
    for row, line in zip(ours, lines[1:], strict=True):
        for value, printed in zip(row, line.split(","), strict=True):
            assert round(value, len(printed.partition(".")[2])) == float(printed)
