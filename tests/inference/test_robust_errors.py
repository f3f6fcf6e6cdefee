"""Robust standard errors, against statsmodels and R."""

import numpy as np
import pytest
import statsmodels.api as sm
from textbook import matrix, panel, taken, walks

import ridgelab as rl
from ridgelab.inference.robust_errors import robust_covariance


def agrees(found, peer):
    assert found.factor @ found.factor.T == pytest.approx(peer.cov_params(), rel=1e-9)
    assert found.f == pytest.approx(float(peer.fvalue), rel=1e-9)


def least_squares(data):
    return sm.OLS(data["y"], sm.add_constant(matrix(data, "abc")))


def test_hc3():
    data = walks(20)
    found, peer = (
        robust_covariance(rl.Model(data, "y ~ a + b + c"), "hc3"),
        least_squares(data).fit(cov_type="HC3"),
    )
    agrees(found, peer)
    assert (found.p_value, *found.df) == pytest.approx((peer.f_pvalue, 16, 16, 16, 16))


def test_newey_west_follows_time_and_not_the_rows():
    data = walks(30)
    found = robust_covariance(rl.Model(taken(data, np.argsort(data["b"])), "y ~ a + b + c"), "newey-west")
    assert found.lags == 3
    agrees(found, least_squares(data).fit(cov_type="HAC", cov_kwds={"maxlags": 3, "use_correction": True}))


def test_newey_west_pairs_rows_by_their_distance_within_a_group():
    data = panel(5, 12, present=0.8)
    found, peer = robust_covariance(rl.Model(data, "y ~ a + b + c"), "newey-west"), least_squares(data)
    pulls = np.linalg.pinv(peer.exog) * peer.fit().resid
    kernel = np.maximum(1 - np.abs(data["year"][:, None] - data["year"]) / 3, 0) * (
        data["g"][:, None] == data["g"]
    )
    assert found.factor @ found.factor.T == pytest.approx(pulls @ kernel @ pulls.T * 48 / 44, rel=1e-9)


def test_cluster_errors_agree_with_clubsandwich():
    # clubSandwich 0.5.8:
    # f <- lm(y ~ a + b); V <- vcovCR(f, g, "CR2"); coef_test(f, V); Wald_test(f, constrain_zero(2:3), V)
    found = robust_covariance(rl.Model(panel(present=0.8), "y ~ a + b"), "cluster")
    assert found.std_errors == pytest.approx([0.68178656557, 0.49067367523, 0.34257126200], rel=1e-8)
    assert found.df == pytest.approx([5.4958059694, 5.4411743977, 5.5453762607], rel=1e-8)
    assert (found.f, found.df_residual, found.p_value) == pytest.approx(
        [0.0018112945563, 4.0190996780867, 0.9981911591807], rel=1e-8
    )


@pytest.mark.parametrize("kind", ["hc3", "cluster", "newey-west"])
def test_coefficients_with_no_test(kind):
    data = panel()
    data |= {"twice": 2 * data["a"], "odd": np.eye(63)[0]}
    found = robust_covariance(rl.Model(data, "y ~ a + twice + odd - 1"), kind)
    assert np.isnan(found.df).tolist() == [True, False, True, True]
    assert (found.std_errors == 0).tolist() == [True, False, True, False]
    assert found.df_model == 1
    exact = robust_covariance(rl.Model(data | {"y": data["a"] + 1}, "y ~ a"), kind)
    assert not exact.factor.any() and np.isnan(exact.f)


@pytest.mark.parametrize(
    ("kind", "code"),
    [("cluster", "errors_need_groups"), ("newey-west", "errors_need_time"), ("hc9", "unknown_choice")],
)
def test_errors_that_do_not_apply(kind, code):
    with pytest.raises(rl.OptionError) as caught:
        robust_covariance(rl.Model(walks(20), "y ~ a", time="none"), kind)
    assert caught.value.code == code
