"""The verdicts, against direct versions of their tests, statsmodels and R."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from support import AVIATION, REFERENCE, needs_reference
from textbook import cluster_p, dummies, matrix, panel, series_fits, series_p, taken, walks

import ridgelab as rl
from ridgelab.common.result import plain
from ridgelab.inference import clusters
from ridgelab.inference.estimates import term_tests
from ridgelab.inference.reading import sums_for_tests
from ridgelab.inference.verdicts import variable_tests, verdict_findings
from ridgelab.model.problem.sums import summed
from ridgelab.numerics import rows as row_blocks
from ridgelab.report.phrases import Names
from ridgelab.report.wording import sentence


def judged(data, formula="y ~ a + b + c", **options):
    model = rl.Model(data, formula, **options)
    rows = variable_tests(model)
    json.dumps(plain(rows), allow_nan=False)
    assert all(sentence(finding, Names()) for finding in verdict_findings(model))
    assert all((row.significant is None) == (row.verdict is None) == np.isnan(row.p_value) for row in rows)
    return {row.variable: row for row in rows}


def slopes(data, formula, **options):
    return term_tests(rl.Model(data, formula, **options)).estimates.estimate[1:]


def p_values(*arguments, **options):
    return [row.p_value for row in judged(*arguments, **options).values()]


def found(data, formula="y ~ a + b + c", **options):
    return [finding.code for finding in verdict_findings(rl.Model(data, formula, **options))]


def scattered(n=25, seed=0):
    rng = np.random.default_rng(seed)
    data = {name: rng.standard_normal(n) for name in "abc"}
    return data | {"y": data["a"] + data["b"] * rng.standard_normal(n), "w": rng.integers(1, 4, n) * 1.0}


def test_aviation():
    rows = judged(AVIATION, "y ~ .")
    assert rows.pop("year").reason == "function_of_time"
    expected = [0.04887, 0.02583, 0.34935, 0.00885, 0.00014]
    assert [row.p_value for row in rows.values()] == pytest.approx(expected, abs=5e-6)
    assert [row.verdict for row in rows.values()] == ["holds", "holds", "classical_only", "holds", "holds"]
    assert term_tests(rl.Model(AVIATION, "y ~ . - year")).estimates.p_value[1:] == pytest.approx(
        expected, abs=5e-6
    )


@needs_reference
def test_carbon():
    formula = (
        "ln(碳排放量(百万吨)) ~ ln(人口(万人)) + ln(人均GDP(美元)) + ln(人均GDP(美元))^2"
        " + ln(能源强度(千瓦时/美元)) + ln(煤炭占比(%))"
    )
    rows = judged(REFERENCE / "data" / "china_carbon.csv", formula)
    assert [row.p_value for row in rows.values()] == pytest.approx(
        [0.22574, 4.28e-4, 3.09e-4, 0.03758], rel=1e-3
    )
    gdp = rows["人均GDP(美元)"]
    assert (gdp.classical_f, gdp.df, gdp.df_residual) == pytest.approx((22.627, 2, 21), rel=1e-5)


@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled"])
@pytest.mark.parametrize("block", [1, 2, 7, 1024])
def test_a_weighted_series_with_gaps_in_any_order_and_blocks(order, block, monkeypatch):
    data = taken(walks(30), np.delete(np.arange(30), [4, 7, 9, 20, 21]))
    data["w"] = np.random.default_rng(1).uniform(1, 4, 25)
    direct = np.column_stack([data["a"], data["a"] ** 2, data["b"]]), data["y"], data["year"], data["w"]
    monkeypatch.setattr(row_blocks, "cache_rows", lambda _: block)
    rows = {"oldest first": np.arange(25), "newest first": np.arange(25)[::-1]}.get(
        order, np.argsort(data["w"])
    )
    a, b = judged(taken(data, rows), "y ~ a + a^2 + b", weights="w").values()
    assert (a.p_value, b.p_value) == pytest.approx(
        (series_p([0, 1], *direct), series_p([2], *direct)), rel=1e-8
    )
    posterior, _, estimates, *_ = series_fits(*direct)
    tested = slopes(taken(data, rows), "y ~ a + a^2 + b", weights="w")
    assert tested == pytest.approx((posterior @ estimates)[:3], rel=1e-8)


def test_seasons_get_dummies_where_the_rows_allow():
    data = walks(40)
    del data["year"]
    data["month"] = (np.datetime64("2015-01") + np.arange(40)).astype("datetime64[D]")
    data["season"] = np.arange(40) % 12
    expected = series_p([0], matrix(data, "abc"), data["y"], np.arange(40), seasons=12)
    assert judged(data, time="month")["a"].p_value == pytest.approx(expected, rel=1e-8)
    rows = judged(data, "y ~ a + b + c + factor(season)", time="month")
    assert (rows["a"].p_value, rows["season"].reason) == (
        pytest.approx(expected, rel=1e-8),
        "function_of_time",
    )
    assert found(taken(data, np.arange(15)), time="month") == ["seasons_left_out"]


def test_a_trend_under_another_name_is_a_function_of_time():
    data = walks(20) | {"index": np.arange(20.0)}
    rows = judged(data, "y ~ a + index + index^2", time="year")
    assert (rows["index"].reason, rows["a"].reason) == ("function_of_time", None)


@pytest.mark.parametrize("make", [lambda: walks(25), panel, scattered])
def test_origin_units_and_near_dependence_change_no_p(make):
    data = make()
    data |= {name: np.round(data[name] * 2**10) / 2**10 for name in "abcy"}
    moved = data | {
        "a": data["a"] + 2**13,
        "c": data["b"] + data["c"] / 2**23,
        "y": (data["y"] + 2**30) * 2.0**300,
    }
    formula = "y ~ poly(a, 3) + b + c"
    assert p_values(moved, formula)[::2] == pytest.approx(p_values(data, formula)[::2], rel=1e-5)


@pytest.mark.parametrize("term", ["last", "lag(y)"])
def test_a_lagged_response_gets_the_robust_test(term):
    data = walks(25)
    data["last"] = np.append(np.nan, data["y"][:-1])
    formula = f"y ~ a + {term}"
    row = judged(taken(data, np.arange(25)[::-1]), formula)["a"]
    assert (row.test, row.reason, found(data, formula)) == ("robust", "lagged_response", ["lagged_response"])
    assert row.p_value == pytest.approx(judged(data, "y ~ a + last", time="none")["a"].p_value)
    assert term_tests(rl.Model(data, formula)).test == "robust"
    assert judged(data, f"diff(y) ~ a + {term}")["a"].reason == "lagged_response"


def test_undated_trends_need_both_tests_unless_the_rows_are_named_or_declared():
    dated = walks(30, seed=3)
    data = {name: dated[name] for name in "abcy"}
    robust = p_values(data, time="none")
    assert p_values(data) == pytest.approx(np.maximum(robust, p_values(dated)))
    assert p_values(data) != pytest.approx(robust)
    assert found(data) == ["trending_rows"]
    assert p_values(data | {"province": [f"p{row}x" for row in range(30)]}) == pytest.approx(robust)


def test_a_long_table_sorted_by_its_predictor_is_no_series():
    data = scattered(1000)
    assert found({"x": np.sort(data["a"]), "y": 3 * np.sort(data["a"]) + data["c"]}, "y ~ x") == []


def test_evenly_spaced_doses_keep_their_verdict():
    data = {"dose": np.arange(12.0), "y": np.arange(12.0) + scattered(12)["c"]}
    assert judged(data, "y ~ dose")["dose"].p_value == judged(data, "y ~ dose", time="none")["dose"].p_value
    assert verdict_findings(rl.Model(data, "y ~ dose"))[0].evenly_spaced == ["dose"]


def test_a_table_sorted_by_treatment_is_no_series():
    dose = np.repeat([0.0, 1, 2], 10)
    assert found({"dose": dose, "y": 5 * dose + scattered(30)["c"]}, "y ~ dose") == []


@pytest.mark.parametrize("intercept", [True, False])
def test_robust_is_the_larger_of_the_classical_and_hc3_p(intercept):
    data = scattered()
    x = np.column_stack([data["a"], data["b"], data["b"] ** 2, np.ones(25)])[:, : 3 + intercept]
    peer = sm.WLS(data["y"], x, data["w"])
    fits, tests = (peer.fit(), sm.OLS(peer.wendog, peer.wexog).fit(cov_type="HC3")), np.eye(3 + intercept)
    rows = judged(data, "y ~ a + b + b^2" + " - 1" * (not intercept), weights="w")
    for row, columns in zip(rows.values(), ([0], [1, 2]), strict=True):
        classical, hc3 = (float(fit.f_test(tests[columns]).pvalue) for fit in fits)
        assert (row.classical_p, row.p_value) == pytest.approx((classical, max(classical, hc3)), rel=1e-9)
    tested = slopes(data, "y ~ a + b + b^2" + " - 1" * (not intercept), weights="w")
    assert tested == pytest.approx(fits[0].params[:3])


def test_sums_from_another_pass_spare_the_rows(monkeypatch):
    data = scattered()
    model, expected = rl.Model(data, "y ~ a + b + c"), p_values(data)
    monkeypatch.setattr("ridgelab.model.problem.sums.cache_rows", lambda terms: 4)
    summed(sums_for_tests(model))
    monkeypatch.setattr(rl.Model, "reduce_parts", None)
    assert [row.p_value for row in variable_tests(model)] == pytest.approx(expected)
    assert rl.ols(model).tests is None


def test_a_row_of_leverage_one_is_skipped():
    data = scattered() | {"odd": np.eye(25)[-1]}
    assert p_values(data, "y ~ a + b + odd")[:2] == pytest.approx(
        p_values(taken(data, np.arange(24)), "y ~ a + b")
    )


@pytest.mark.parametrize("options", [{}, {"group": "g"}])
def test_frequencies_are_repeated_rows(options):
    data = scattered(40) | {"g": np.arange(40) % 8}
    repeated = taken(
        data, np.random.default_rng(0).permutation(np.repeat(np.arange(40), data["w"].astype(int)))
    )
    assert p_values(data, frequencies="w", **options) == pytest.approx(
        p_values(repeated, **options), rel=1e-9
    )


@pytest.mark.parametrize(
    ("shape", "tolerance"), [((9, 7, 1.0), 1e-8), ((9, 7, 0.7), 1e-8), ((6, 90, 0.85), 1e-4)]
)
@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_panel_gets_cr2_with_a_dummy_for_each_period(shape, tolerance, fixed, weighted):
    data = panel(*shape)
    data["w"] = np.random.default_rng(2).uniform(1, 1 + weighted, len(data["y"]))
    parts = [data["a"], data["a"] ** 2, data["b"], dummies(data["year"]), dummies(data["g"])][: 4 + fixed]
    roots = np.sqrt(data["w"])
    direct = np.column_stack(parts) * roots[:, None], data["y"] * roots, data["g"]
    rows = judged(data, "y ~ a + a^2 + b" + " + g" * fixed, weights="w", time="year", group="g")
    expected = cluster_p([0, 1], *direct), cluster_p([2], *direct)
    assert (rows["a"].p_value, rows["b"].p_value) == pytest.approx(expected, rel=tolerance)
    tested = slopes(data, "y ~ a + a^2 + b" + " + g" * fixed, weights="w", time="year", group="g")
    assert tested[2] == pytest.approx(np.linalg.lstsq(*direct[:2], rcond=None)[0][2])
    assert not fixed or rows["g"].reason == "defines_groups"


def test_a_panel_agrees_with_clubsandwich():
    # clubSandwich 0.5.8:
    # f <- lm(y ~ a + I(a^2) + b + factor(year)); Wald_test(f, constrain_zero(2:3), vcovCR(f, g, "CR2"))
    a, b = judged(panel(present=0.8), "y ~ a + a^2 + b").values()
    assert (a.p_value, a.test_df, b.p_value, b.test_df) == pytest.approx(
        [0.45421478853, 3.22332104764, 0.77973975809, 4.13592541646], rel=1e-8
    )


def test_among_many_groups_the_short_cut_to_the_degrees_of_freedom_errs_low(monkeypatch):
    data = panel(150, 4, present=0.9)
    data["c"] = np.isin(data["g"], ["r1", "r2", "r3", "r4"]) * 1.0
    exact = [row.test_df for row in judged(data, "y ~ a + a^2 + b + c").values()]
    monkeypatch.setattr(clusters, "_EXACT_ORDER", 0)
    ratios = np.divide([row.test_df for row in judged(data, "y ~ a + a^2 + b + c").values()], exact)
    assert ((ratios > 0.7) & (ratios <= 1)).all()


def test_what_a_panel_cannot_test():
    data = panel()
    data |= {"price": np.sin(data["year"]), "pilot": (data["g"] == "r1") * (data["year"] > 1903) * 1.0}
    rows = judged(data, "y ~ a + price + pilot")
    assert [row.reason for row in rows.values()] == [None, "function_of_time", "rests_on_one_group"]
    assert np.isnan(slopes(data, "y ~ a + price + pilot")).tolist() == [False, True, True]


def test_few_groups_get_the_jackknife():
    data = panel(4, 12)
    x = np.column_stack([matrix(data, "abc"), dummies(data["year"])])
    whole, *others = (
        np.linalg.lstsq(x[data["g"] != out], data["y"][data["g"] != out], rcond=None)[0][0]
        for out in ("", *np.unique(data["g"]))
    )
    row, error = judged(data)["a"], np.sqrt(3 / 4 * np.sum((np.array(others) - whole) ** 2))
    assert (row.test, row.reason, found(data)) == ("cluster", "few_groups", ["few_groups"])
    assert row.p_value == pytest.approx(2 * stats.t.sf(abs(whole) / error, row.test_df))


def test_two_groups_are_a_series_of_differences_or_have_no_verdict():
    data = panel(2, 20)
    ordered = taken(data, np.lexsort((data["year"], data["g"])))
    gaps = np.subtract(*matrix(ordered, "abcy").reshape(2, 20, 4))
    row = judged(data)["a"]
    assert (row.test, row.reason) == ("series", "two_groups")
    assert row.p_value == pytest.approx(series_p([0], gaps[:, :3], gaps[:, 3], np.arange(20)))
    assert judged(data, time="none", group="g")["a"].reason == "too_few_groups"
    assert (
        judged(ordered | {"last": np.roll(ordered["y"], 1)}, "y ~ a + last")["a"].reason == "too_few_groups"
    )


@pytest.mark.parametrize("make", [lambda: walks(25), panel, scattered])
def test_where_no_test_exists(make):
    data = make()
    rows = judged(data | {"d": data["a"] + data["b"], "e": 0 * data["a"]}, "y ~ a + b + d + e")
    assert [row.reason for row in rows.values()] == [None, None, "aliased", "aliased"]
    assert judged(data | {"y": data["a"] - data["b"]})["a"].reason == "exact_fit"
    assert judged(data, "y ~ 1") == {}
    for count, reason in ((3, "no_least_squares"), (4, "no_least_squares"), (5, "too_few_rows")):
        assert judged(taken(data, np.arange(count)))["a"].reason == reason


def test_a_series_that_its_drift_fits_exactly():
    data = walks(20)
    row = judged(data | {"y": data["a"] + 2 * data["year"]})["a"]
    assert (row.reason, np.isnan(row.classical_p)) == ("exact_fit", False)
