"""The rules for k against their definitions, computed with plain matrices, and against other programs."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
from support import AVIATION, REFERENCE, expected, needs_reference

import ridgelab as rl
from ridgelab.fitting.tuning.minimizers import gcv_k
from ridgelab.fitting.tuning.rules import RULES

GRID = np.geomspace(1e-7, 1e3, 400)
FACTORIAL = np.array(list(itertools.product([-1.0, 1.0], repeat=3)))


def data(seed, n=25, p=4, noise=1.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 4 * rng.normal(size=(n, 1))
    return x, x @ rng.normal(size=p) + noise * rng.normal(size=n)


def unit(values):
    centred = values - values.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0)


def all_k(model):
    return {row.rule: row.k for row in rl.k_rules(model).rules}


def notes(fit):
    return {finding.code: finding for finding in fit.findings}


@pytest.mark.parametrize("seed", range(3))
def test_formulas(seed):
    x, y = data(seed)
    (n, p), z, y1 = x.shape, unit(x), unit(y)
    beta, (rss,) = np.linalg.lstsq(z, y1, rcond=None)[:2]
    values, vectors = np.linalg.eigh(z.T @ z)
    s2 = rss / (n - p - 1)
    q, hkb = s2 / (beta @ vectors) ** 2, p * s2 / (beta @ beta)
    formulas = {
        "hk": q.min(),
        "hkb": hkb,
        "mhkb": hkb * (p - 2) / p,
        "dsk": hkb / p,
        "lw": p * s2 / (1 - rss),
        "mlw": (p - 2) * s2 / (1 - rss),
        "kibam": q.mean(),
        "kibgm": stats.gmean(q),
        "kibmed": np.median(q),
        "km2": (q**-0.5).max(),
        "km3": (q**0.5).max(),
        "km4": stats.gmean(q**-0.5),
        "km5": stats.gmean(q**0.5),
        "km6": np.median(q**-0.5),
        "kd": max(0, hkb - 1 / (n * np.linalg.inv(z.T @ z).diagonal().max())),
        "kad4": stats.hmean(2 * q / values[-1]),
    }
    found = all_k(rl.Model.from_arrays(x, y))
    assert {rule: found[rule] for rule in formulas} == pytest.approx(formulas, rel=1e-9)

    def again(k):
        return p * s2 / (np.linalg.solve(z.T @ z + k * np.eye(p), z.T @ y1) ** 2).sum()

    k, tolerance = hkb, 20 * np.mean(1 / values) ** -1.3
    while again(k) / k - 1 > tolerance:
        k = again(k)
    assert found["hkb_iterated"] == pytest.approx(k, rel=1e-9)


def criteria(z, y, k):
    n, p = z.shape
    hat = z @ np.linalg.solve(z.T @ z + k * np.eye(p), z.T)
    rss, df = ((y - hat @ y) ** 2).sum(), np.trace(hat)
    covariance = np.eye(n) + z @ z.T / k
    return {
        "gcv": rss / (n - 1 - df) ** 2,
        "aic": n * np.log(rss) + 2 * df,
        "bic": n * np.log(rss) + np.log(n) * df,
        "mallows": rss * (n - p - 1) / ((y - z @ np.linalg.pinv(z) @ y) ** 2).sum() + 2 * df,
        "reml": (n - 1) * np.log(y @ np.linalg.solve(covariance, y)) + np.linalg.slogdet(covariance)[1],
    }


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([0.3, 3, 100]))
def test_minimizers_beat_a_grid(seed, noise):
    x, y = data(seed, noise=noise)
    model, z, y1 = rl.Model.from_arrays(x, y), unit(x), unit(y)
    on_grid = [criteria(z, y1, k) for k in GRID[::2]]
    for rule in on_grid[0]:
        least = criteria(z, y1, rl.ridge(model, rule).k)[rule]
        assert least <= min(each[rule] for each in on_grid) + 1e-8, rule


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_no_rule_depends_on_units_origin_or_order(seed):
    x, y = data(seed, n=14)
    changed = rl.Model.from_arrays((x * [1e6, -0.01, 1, 3] + [0, 1, 2e3, -5])[::-1, ::-1], 7 - y[::-1] / 1e4)
    assert all_k(changed) == pytest.approx(all_k(rl.Model.from_arrays(x, y)), rel=1e-6)


@needs_reference
@pytest.mark.parametrize("name", ["hald", "longley", "bodyfat", "aviation"])
def test_reference_values(name):
    case = expected(name)
    formula = f"{case['response']} ~ {' + '.join(case['predictors'])}"
    found, blocks = all_k(rl.Model(REFERENCE / "data" / f"{name}.csv", formula)), case["k_rules"]
    keys = {"hk": "HK70", "lw": "LW76", "mlw": "LW"}
    derived = {key.lower(): value for key, value in blocks["derived"].items()}
    formulas = [rule for rule in RULES if keys.get(rule, rule).lower() in derived]
    assert len(formulas) == 16
    for rule in formulas:
        assert found[rule] == pytest.approx(derived[keys.get(rule, rule).lower()], rel=1e-9), rule
    assert (found["gcv"], found["loo"]) == pytest.approx((derived["k_gcv"], derived["k_press"]), rel=1e-4)
    assert (found["mhkb"], found["mlw"]) == pytest.approx((blocks["MASS"]["k_HKB"], blocks["MASS"]["k_LW"]))
    assert found["cule"] == pytest.approx(blocks["cule_de_iorio"]["k"], rel=1e-9)


def test_cule_uses_the_leading_component_where_it_explains_nine_tenths():
    x, y = data(0)
    left, roots, _ = np.linalg.svd(unit(x), full_matrices=False)
    assert roots[0] ** 2 > 0.9 * 4
    explained = (left[:, 0] @ unit(y)) ** 2
    k = (1 - explained) / 24 / (explained / roots[0] ** 2)
    assert rl.ridge(rl.Model.from_arrays(x, y), "cule").k == pytest.approx(k)


@pytest.mark.parametrize(
    ("x", "y", "rule", "code"),
    [
        (*data(0, n=6, p=9), "hkb", "rule_needs_least_squares"),
        (*data(0, n=5, p=4), "trace", "rule_needs_least_squares"),
        (*data(0, noise=0), "aic", "rule_needs_error"),
        (*data(0, p=2), "mhkb", "rule_needs_three_terms"),
        (FACTORIAL, np.arange(8.0) ** 2, "kibgm", "rule_needs_distinct_eigenvalues"),
        (FACTORIAL, FACTORIAL.prod(axis=1), "lw", "rule_needs_nonzero_coefficients"),
    ],
)
def test_a_rule_that_does_not_apply_says_why(x, y, rule, code):
    model = rl.Model.from_arrays(x, y)
    with pytest.raises(rl.FitError, match=rule) as refusal:
        rl.ridge(model, rule)
    assert refusal.value.code == code
    result = rl.k_rules(model)
    rows = {row["rule"]: row for row in result.to_dict()["rules"]}
    assert (rows[rule]["k"], rows[rule]["reason"]) == (None, code)
    assert rows["gcv"]["k"] is not None
    assert "These rules" in result.text()


def test_names_and_numbers_as_typed():
    model = rl.Model.from_arrays(*data(0))
    assert (rl.ridge(model, " HKB").rule, rl.ridge(model, "LW76").rule) == ("hkb", "lw")
    assert (rl.ridge(model, "0.08").k, rl.ridge(model, "8e-2").rule) == (0.08, None)
    for k, code in (
        ("gvc", "unknown_rule"),
        ("-1", "negative_k"),
        ("nan", "not_a_number"),
        ([1], "not_a_number"),
    ):
        with pytest.raises(rl.OptionError) as refusal:
            rl.ridge(model, k)
        assert refusal.value.code == code


def test_no_signal_gives_the_mean_and_says_so():
    fit = rl.ridge(rl.Model.from_arrays(FACTORIAL, FACTORIAL.prod(axis=1) + 0.01 * FACTORIAL[:, 0]))
    assert "k_unbounded" in notes(fit)
    assert np.abs(fit.slopes).max() < 1e-9


def test_the_table_gives_each_fit_and_its_leave_one_out_error():
    x, y = data(1)
    model = rl.Model.from_arrays(x, y)
    rows = rl.k_rules(model).rules
    assert [row.rule for row in rows[:2]] == ["gcv", "trace"]
    assert [row.recommended for row in rows] == sorted((row.recommended for row in rows), reverse=True)
    for row in rows[:8]:
        fit, peer = rl.ridge(model, row.rule), RidgeCV(alphas=[row.k or 1e-12]).fit(unit(x), y)
        assert (row.k, row.r_squared) == (fit.k, fit.summary.r_squared)
        assert row.largest_vif == max(term.vif for term in fit.terms[1:])
        assert row.loo_rmse == pytest.approx(np.sqrt(-peer.best_score_), rel=1e-6)


def test_with_scarce_rows_the_default_predicts_as_well_as_scikit_learn():
    collapsed = 0
    for p, seed in itertools.product([36, 39, 40, 44, 200], range(12)):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(640, p))
        y = x @ rng.normal(size=p) / np.sqrt(p) + rng.normal(size=640)
        model, scaled = rl.Model.from_arrays(x[:40], y[:40]), StandardScaler().fit(x[:40]).transform(x)
        fit = rl.ridge(model)
        peer = RidgeCV(alphas=np.geomspace(1e-3, 1e6, 60)).fit(scaled[:40], y[:40]).predict(scaled[40:])
        assert np.linalg.norm(fit.values_at(x[40:]) - y[40:]) < 1.1 * np.linalg.norm(peer - y[40:])
        assert fit.summary.effective_df <= 38 + 1e-9
        assert ("gcv_raised" in notes(fit)) == (fit.k != gcv_k(model.spectrum))
        collapsed += gcv_k(model.spectrum) < fit.k / 10
    assert collapsed


def test_the_trace_rule_on_the_aviation_data():
    model = rl.Model(AVIATION, "y ~ . - year")
    settled, capped = rl.ridge(model.drop("x1"), "trace"), rl.ridge(model, "trace")
    assert (round(settled.k, 3), round(settled.cap, 2), round(capped.k, 3)) == (0.06, 0.10, 0.003)
    assert "k_capped" not in notes(settled)
    assert notes(capped)["k_capped"]["cap"] == capped.k
    assert "k_rejected" not in notes(capped)
    assert notes(rl.ridge(model, 1.001 * capped.k))["k_rejected"]["cap"] == capped.k
    limit = rl.ols(model).summary.rss * (1 + 5 * stats.f.ppf(0.95, 5, 10) / 10)
    assert limit * (1 - 1e-8) < capped.summary.rss <= limit


@settings(max_examples=25)
@given(st.integers(0, 1000))
def test_the_trace_rule_takes_the_smallest_steady_k(seed):
    model = rl.Model.from_arrays(*data(seed, noise=4))
    fit = rl.ridge(model, "trace")
    if rl.trace(model, [0]).vif.max() <= 10:
        assert fit.k == 0
        return
    grid = np.append(GRID[fit.k * 0.999 > GRID], fit.k)
    path, ahead = rl.trace(model, grid), rl.trace(model, grid + 1e-8)
    speeds = np.abs(ahead.standardized - path.standardized).max(axis=1) / 1e-8
    steady = (speeds <= 1 + 1e-5) & (path.vif.max(axis=1) <= 10 + 1e-9)
    assert not steady[:-1].any()
    assert steady[-1] != ("k_capped" in notes(fit))
    assert rl.trace(model, [rl.ridge(model, "vif").k]).vif.max() == pytest.approx(10)


def test_signs_make_trace_the_default_and_report_the_k_that_delivers_them():
    model = rl.Model(AVIATION, "y ~ x2 + x3 + x4 + x5")
    fit = rl.ridge(model, signs={"x2": "+", "X3": 1})
    assert (fit.rule, fit.k) == ("trace", rl.ridge(model, "trace").k)
    reached, missed = notes(fit)["sign_reachable"], notes(fit)["sign_unreachable"]
    before, after = rl.trace(model, reached["k"] * np.array([0.999999, 1.000001])).standardized[:, 0]
    assert before < 0 < after
    assert (reached["term"], reached["met"], missed["term"], missed["k"]) == ("x2", True, "x3", None)
    assert "No k from 0 to 1 delivers that" in " ".join(fit.text().split())
    assert not notes(rl.ridge(model, 0, signs={"x2": "+"}))["sign_reachable"]["met"]


def test_bounds_raise_k_only_as_far_as_the_cap_allows():
    model = rl.Model(AVIATION, "y ~ x2 + x3 + x4 + x5")
    assert rl.ridge(model, bounds={"x4": (None, 17.2)}).coefficients["x4"] == pytest.approx(17.2)
    too_small = rl.ridge(model, bounds={"x4": (0, 15)})
    assert too_small.k == rl.ridge(model, "trace").k
    assert notes(too_small)["bound_reachable"]["beyond_cap"]
    assert "bound_unreachable" in notes(rl.ridge(model, bounds={"x4": (100, np.inf)}))


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"signs": {"x2": "up"}}, "bad_sign"),
        ({"signs": "x2=+"}, "not_a_mapping"),
        ({"signs": {"x9": "+"}}, "unknown_term"),
        ({"bounds": {"x2": (1, 0)}}, "bad_bounds"),
        ({"bounds": {"x2": 1}}, "bad_bounds"),
        ({"bounds": {"x2": (None, None)}}, "bad_bounds"),
        ({"seed": -1}, "out_of_range"),
    ],
)
def test_bad_options_are_refused(options, code):
    with pytest.raises(rl.RidgelabError) as refusal:
        rl.ridge(rl.Model.from_arrays(*data(0)), **options)
    assert refusal.value.code == code
