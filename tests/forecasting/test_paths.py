"""Paths against compounding by hand, and against `predict`."""

import json

import numpy as np
import pytest
from support import AVIATION, REFERENCE, ROOT, codes, column, needs_reference

import ridgelab as rl

SCENARIOS = ROOT / "examples" / "aviation-scenarios.csv"
YEARS = np.arange(1991, 2021)


def series(seed=0, n=30):
    rng = np.random.default_rng(seed)
    a, b = (start * np.exp(np.cumsum(rng.normal(0.03, 0.03, n))) for start in (100, 50))
    return {"year": YEARS[:n], "a": a, "b": b, "y": a**0.8 * b**0.4 * np.exp(rng.normal(0, 0.02, n))}


DATA = series()
RATES = [{"scenario": "s", "from": 2021, "to": 2025, "a": "4%", "b": "-2%"}]
A, B = DATA["a"][-1] * 1.04 ** np.arange(1, 6), DATA["b"][-1] * 0.98 ** np.arange(1, 6)


def ols(data, formula):
    return rl.ols(rl.Model(data, formula))


def figures(result, key="fitted"):
    return np.array(column(result.to_dict()["paths"], key), dtype=float)


@needs_reference
def test_the_carbon_study():
    formula = (
        "ln(碳排放量(百万吨)) ~ ln(人口(万人)) + ln(人均GDP(美元)) + ln(人均GDP(美元))^2"
        " + ln(能源强度(千瓦时/美元)) + ln(煤炭占比(%))"
    )
    fit = rl.ridge(rl.Model(REFERENCE / "data" / "china_carbon.csv", formula), k=0.05)
    table = {"情景": "低碳", "起始年": [2017, 2026], "终止年": [2025, 2035], "人口(万人)": ["0.3%", "-0.2%"]}
    table |= {"人均GDP(美元)": ["5%", "3.5%"], "能源强度": ["-4%", "-4.5%"], "煤炭占比(%)": ["-1.5%", "-2%"]}
    result = rl.forecast(fit, table)
    assert figures(result)[[0, 8, -1]] == pytest.approx([9954.726, 10423.873, 7620.472], abs=1e-3)
    assert (result.peaks[0].time, result.peaks[0].fitted) == (2025, pytest.approx(10423.873, abs=1e-3))


def test_a_path_is_the_prediction_of_the_compounded_rows_whatever_their_order():
    order = np.random.default_rng(1).permutation(30)
    fit = rl.ridge(
        rl.Model({name: cells[order] for name, cells in DATA.items()}, "log(y) ~ log(a) + log(b) + year"),
        k=0.05,
    )
    result = rl.forecast(fit, RATES, anchor="none")
    rows = fit.predict({"year": range(2021, 2026), "a": A, "b": B}).original
    for key in ("fitted", "pred_low", "pred_high"):
        assert figures(result, key) == pytest.approx(getattr(rows, key), rel=1e-10)
    assert figures(result, "time").tolist() == list(range(2021, 2026))
    assert result.history[1] == pytest.approx(DATA["y"])
    values = rl.forecast(fit, {"year": range(2021, 2026), "a": A, "b": B}, anchor="none")
    assert figures(values, "pred_high") == pytest.approx(rows.pred_high, rel=1e-10)


@pytest.mark.parametrize("formula", ["log(y) ~ log(a) + b + year", "diff(log(y)) ~ lag(log(a), 2) + b"])
def test_a_saved_fit_forecasts_alike_from_its_last_row(tmp_path, formula):
    fit = ols(DATA, formula)
    live, saved = (rl.forecast(each, RATES).to_dict() for each in (fit, fit.save(tmp_path / "fit.json")))
    assert saved["paths"] == live["paths"] and saved["peaks"] == live["peaks"]
    assert saved["history"] == [{"time": 2020, "observed": DATA["y"][-1]}]
    assert repr(float(DATA["y"][10])) not in (tmp_path / "fit.json").read_text()


def test_a_lagged_response_feeds_back():
    fit = ols(DATA, "log(y) ~ lag(log(y)) + log(a) + lag(b, 2)")
    level, expected = np.log(DATA["y"][-1]), []
    for a, b in zip(A, [*DATA["b"][-2:], *B], strict=False):
        expected.append(level := fit.intercept + fit.slopes @ [level, np.log(a), b])
    result = rl.forecast(fit, RATES)
    assert np.log(figures(result)) == pytest.approx(expected, rel=1e-12)
    first = fit.predict({"year": 2021, "a": A[0], "b": B[0]}).original
    assert figures(result, "pred_low")[0] == pytest.approx(first.pred_low[0])


def test_a_differenced_response_is_given_in_levels_with_errors_that_add_up():
    fit = ols(DATA, "diff(log(y)) ~ diff(log(a)) + diff(log(b))")
    result, growth = rl.forecast(fit, RATES), fit.intercept + fit.slopes @ np.log([1.04, 0.98])
    assert result.response == "y"
    assert figures(result) == pytest.approx(DATA["y"][-1] * np.exp(growth * np.arange(1, 6)))
    reaches = np.log(figures(result, "pred_high") / figures(result))
    assert (reaches >= reaches[0] * np.sqrt(np.arange(1, 6)) * (1 - 1e-9)).all()


@pytest.mark.parametrize(("left", "name", "undo"), [
    ("scale(y)", "y", lambda u: u * DATA["y"].std(ddof=1) + DATA["y"].mean()),
    ("log10(y / 100)", "y", lambda u: 100 * 10**u),
    ("log(y / b)", "y / b", np.exp),
])  # fmt: skip
def test_original_units(left, name, undo):
    fit = ols(DATA, f"{left} ~ a")
    result = rl.forecast(fit, RATES)
    assert result.response.replace(" ", "") == name.replace(" ", "")
    assert figures(result) == pytest.approx(undo(fit.predict({"a": A}).fitted))


def test_rates_are_yearly_in_a_quarterly_series_and_seasons_go_on():
    data = series(n=24) | {"year": np.repeat(np.arange(2015, 2021), 4), "quarter": np.tile([1, 2, 3, 4], 6)}
    data["y"] = data["y"] + 30 * (data["quarter"] == 2)
    fit = ols(data, "y ~ a + factor(quarter)")
    result = rl.forecast(fit, [{"period": "2021-2022", "a": "10%"}])
    a = data["a"][-1] * 1.1 ** (np.arange(1, 9) / 4)
    assert figures(result) == pytest.approx(fit.predict({"a": a, "quarter": [1, 2, 3, 4] * 2}).fitted)
    assert [point.time for point in result.paths][::7] == ["2021Q1", "2022Q4"]
    assert result.peaks[0].time is None and "yearly_rates_spread" in codes(result)


def test_a_month_in_the_formula_advances():
    months = np.arange("2018-07", "2021-01", dtype="datetime64[M]").astype("datetime64[D]")
    fit = ols({"date": months, "a": DATA["a"], "y": DATA["y"]}, "y ~ a + date")
    result = rl.forecast(fit, [{"期間": "2021年1月～2021年3月", "a": "0%"}])
    rows = {"date": ["2021-01-01", "2021-02-01", "2021-03-01"], "a": DATA["a"][-1]}
    assert figures(result) == pytest.approx(fit.predict(rows).fitted)


def test_factors_and_dummies_take_values_among_the_rates():
    data = DATA | {"regime": ["old", "new", "new"] * 9 + ["old"] * 3, "policy": (YEARS > 2010) * 1}
    fit = ols(data, "y ~ a + regime + policy")
    result = rl.forecast(fit, [RATES[0] | {"regime": "new", "policy": 0}])
    assert figures(result) == pytest.approx(fit.predict({"a": A, "regime": "new", "policy": 0}).fitted)


def test_a_dropped_variable_is_optional_and_gives_valid_intervals():
    fit = rl.ridge(rl.Model(DATA, "y ~ a + b").drop("b"), k=0.01)
    given, left = (rl.forecast(fit, each, anchor="none") for each in (RATES, [RATES[0] | {"b": None}]))
    whole = fit.predict({"year": range(2021, 2026), "a": A, "b": B})
    assert figures(given) == pytest.approx(figures(left))
    assert figures(given, "pred_low") == pytest.approx(whole.pred_low)
    assert "forecast_after_dropping" in set(codes(left)) - set(codes(given))


@pytest.mark.parametrize(("rates", "time", "highest"), [
    (["3%", "3%"], None, "end"), (["-3%", "-3%"], None, "start"), (["3%", "-1%"], 2021, "within"),
    (["3%", "0%"], None, "end"),
])  # fmt: skip
def test_peaks(rates, time, highest):
    (peak,) = rl.forecast(ols(DATA, "y ~ a"), {"period": ["2021", "2022-2030"], "a": rates}).peaks
    assert (peak.time, peak.highest) == (time, highest)


def test_distance_from_the_data_is_mahalanobis():
    x = np.column_stack([DATA["a"], DATA["b"]])
    centred = np.vstack([x, [A[-1], B[-1]]]) - x.mean(axis=0)
    distances = np.sqrt(np.einsum("ij,jk,ik->i", centred, np.linalg.inv(np.cov(x.T)), centred))
    (found,) = rl.forecast(ols(DATA, "y ~ a + b"), RATES).extrapolation
    assert found.distance == pytest.approx(distances[-1] / distances[:-1].max())
    assert found.beyond_range == ("a",)


def test_rows_in_order_with_no_time_column():
    fit = rl.ols(rl.Model({name: DATA[name] for name in "aby"}, "y ~ a + b", time="rows"))
    dated = rl.forecast(ols(DATA, "y ~ a + b"), RATES)
    assert figures(rl.forecast(fit, RATES), "pred_high") == pytest.approx(figures(dated, "pred_high"))


def test_a_fit_with_no_last_row_takes_only_future_values():
    fit = rl.ols(rl.Model(DATA, "y ~ a + b + year", time="none"))
    rows = {"year": range(2021, 2026), "a": A, "b": B}
    assert figures(rl.forecast(fit, rows), "pred_low") == pytest.approx(fit.predict(rows).pred_low)
    with pytest.raises(rl.FitError, match="last row"):
        rl.forecast(rl.ols(rl.Model(DATA, "y ~ a + b", time="none")), RATES)


def test_the_example_from_a_study_in_every_language():
    result = rl.forecast(rl.analyze(rl.Model(AVIATION, "y ~ . - year")), SCENARIOS)
    assert [peak.time for peak in result.peaks] == [None, None, 1998]
    assert np.isfinite(figures(result, "pred_low")).all()
    json.dumps(result.to_dict(), allow_nan=False)
    assert "peaks in 1998" in result.text(lang="en")
    assert all("peak" not in result.text(lang=lang) for lang in ("zh", "ja"))
