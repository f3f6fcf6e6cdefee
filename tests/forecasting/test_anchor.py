"""Forecasts that start where the data end: against residuals by hand, plain refits, and their own prose."""

import json

import numpy as np
import pytest
from openpyxl import load_workbook
from support import AVIATION, ROOT, codes, column

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.fitting.resampling.schemes import HORIZON, MAX_ORIGINS
from ridgelab.report.forecast import paths_table
from ridgelab.report.render.tables import split

FIXTURES = ROOT / "tests/prediction/fixtures"


def series(n=30, noise=0.02):
    rng = np.random.default_rng(0)
    a, b = (start * np.exp(np.cumsum(rng.normal(1 / n, 0.03, n))) for start in (100, 50))
    y = a**0.8 * b**0.4 * np.exp(np.cumsum(rng.normal(0, noise, n)))
    return {"year": np.arange(2021 - n, 2021), "a": a, "b": b, "y": y}


DATA = series()
RATES = [{"scenario": "s", "from": 2021, "to": 2025, "a": "4%", "b": "-2%"}]
PEAKED = {"period": ["2021-2025", "2026-2030"], "a": ["5%", "-5%"], "b": "0%"}


def figures(result, key):
    return np.array(column(result.to_dict()["paths"], key), dtype=float)


@pytest.mark.parametrize(("n", "formula", "dropped", "left"), [
    (30, "log(y) ~ log(a) + log(b)", (), np.log),
    (30, "y ~ a + b + year", ("b",), np.array),
    (30, "sqrt(y) ~ lag(a, 2) + diff(b)", (), np.sqrt),
    (30, "I(y - lag(a)) ~ b", (), np.array),
    (7, "log(y) ~ a + lag(a) + b + lag(b, 2)", (), np.log),  # Too short for the series model.
])  # fmt: skip
def test_the_path_adds_the_last_residual(tmp_path, n, formula, dropped, left):
    backwards = {name: cells[::-1] for name, cells in series(n).items()}
    fit = rl.ridge(rl.Model(backwards, formula).drop(*dropped), k=0.1)
    plain = rl.forecast(fit, RATES, anchor="none")
    assert (figures(plain, "forecast") == figures(plain, "fitted")).all() and plain.last_residual is None
    for each in (fit, fit.save(tmp_path / "fit.json")):
        result = rl.forecast(each, RATES)
        assert figures(result, "fitted") == pytest.approx(figures(plain, "fitted"))
        shift = left(figures(result, "forecast")) - left(figures(result, "fitted"))
        assert [*shift, result.last_residual] == pytest.approx([fit.residuals[0]] * 6)


def test_where_nothing_changes_the_path_stays_at_the_last_value():
    result = rl.forecast(
        rl.ridge(rl.Model(DATA, "log(y) ~ a + b"), k=1), {"period": "2021-2023", "a": ["0%"], "b": "0%"}
    )
    assert figures(result, "forecast") == pytest.approx([DATA["y"][-1]] * 3)
    assert result.peaks[0].time is None


@pytest.mark.parametrize(("formula", "options"), [
    ("y ~ lag(y) + a", {}), ("diff(log(y)) ~ a", {}), ("y ~ a", {"time": "none"}),
])  # fmt: skip
def test_what_needs_or_has_no_last_residual(formula, options):
    study = rl.analyze(rl.Model(DATA, formula, **options), scenarios={"year": [2021, 2022], "a": [300, 310]})
    assert (figures(study.forecast, "forecast") == figures(study.forecast, "fitted")).all()
    assert not study.validation.anchored and study.validation.rmse == study.validation.fitted_rmse


def test_a_study_forecasts_as_its_error_was_measured():
    study = rl.analyze(rl.Model(DATA, "y ~ a + b"), anchor="none")
    assert rl.forecast(study, RATES).last_residual is None
    assert rl.forecast(study, RATES, anchor="last").last_residual == pytest.approx(study.fit.residuals[-1])


def test_a_panel_has_no_one_last_row():
    panel = {name: np.tile(cells, 3) for name, cells in DATA.items()} | {"unit": np.repeat(list("PQR"), 30)}
    fit = rl.ols(rl.Model(panel | {"y": panel["y"] + np.arange(90) % 7}, "y ~ a"))
    result = rl.forecast(fit, {"unit": ["P", "Q"], "year": 2021, "a": 300})
    assert figures(result, "forecast") == pytest.approx(fit.predict({"a": [300, 300]}).fitted)
    assert "forecast_of_equation" in codes(result)


def test_a_series_saved_in_the_second_format_starts_from_its_last_row():
    last = (fit := rl.load(FIXTURES / "version-2-series.json")).baseline.last_row
    row = {name: [course.last] for name, course in last.columns.items()}
    result = rl.forecast(fit, row | {"year": [int(last.period) + 1]}, holds="values")
    assert result.paths[0].forecast == pytest.approx(result.history[1][-1]) != result.paths[0].fitted


@pytest.mark.parametrize("k", [0, 5])
def test_the_interval_holds_that_of_the_series_model_and_the_path(k):
    fit = rl.ridge(rl.Model(DATA, "y ~ a + b"), k=k)
    result, plain = (rl.forecast(fit, [RATES[0] | {"a": "20%"}], anchor=each) for each in ("last", "none"))
    x = np.array([[point.values["a"], point.values["b"]] for point in result.paths])
    valid = fit.baseline.series.intervals(x, np.arange(2021.0, 2026))
    low, path, high = (figures(result, key) for key in ("pred_low", "forecast", "pred_high"))
    half = (valid.pred_high - valid.pred_low) / 2
    assert low == pytest.approx(np.minimum(valid.pred_low, path - half))
    assert high == pytest.approx(np.maximum(valid.pred_high, path + half))
    assert (high - low < figures(plain, "pred_high") - figures(plain, "pred_low")).all()


@pytest.mark.parametrize(("noise", "established"), [(0.002, True), (0.1, False)])
def test_a_peak_that_the_intervals_cannot_tell_is_said_to_be_so(noise, established):
    study = rl.analyze(rl.Model(series(noise=noise), "log(y) ~ log(a) + log(b)"), scenarios=PEAKED)
    (peak,), top = study.forecast.peaks, study.forecast.paths[4]
    assert (peak.time, peak.forecast, peak.fitted) == (2025, top.forecast, top.fitted)
    assert peak.established is established
    (sentence,) = [each for each in " ".join(study.text(lang="en").split()).split(". ") if "peaks in" in each]
    assert ("too wide to tell a peak from none" in sentence) is not established


@pytest.mark.parametrize(("rates", "highest", "established"), [
    (["20%", "0.01%"], "end", False), (["20%", "20%"], "end", True),
    (["-0.01%", "-15%"], "start", False), (["-15%", "-0.01%"], "start", True),
])  # fmt: skip
def test_no_peak_is_established_only_if_none_fits_within_the_intervals(rates, highest, established):
    fit = rl.ols(rl.Model(series(noise=0.002), "log(y) ~ log(a) + log(b)"))
    (peak,) = rl.forecast(fit, PEAKED | {"a": rates}).peaks
    assert (peak.highest, peak.established) == (highest, established)


def test_an_equation_that_has_lost_its_lag_is_anchored():
    model, left = rl.Model(DATA, "y ~ lag(y) + a"), {name: cells[1:] for name, cells in DATA.items()}
    study, plain = rl.analyze(model, method="ols", drop="lag(y)"), rl.ols(rl.Model(left, "y ~ a"))
    assert figures(rl.forecast(study, RATES), "forecast") == pytest.approx(
        figures(rl.forecast(plain, RATES), "forecast")
    )
    a, y = left["a"], left["y"]
    misses = [y[t] - y[t - 1] - np.polyfit(a[:t], y[:t], 1)[0] * (a[t] - a[t - 1]) for t in range(15, 29)]
    assert study.validation.rmse == pytest.approx(np.sqrt(np.mean(np.square(misses))))
    assert study.comparison[0].rmse == study.comparison[0].fitted_rmse
    flat = rl.forecast(rl.lasso(model, penalty=1e3), RATES)
    assert figures(flat, "forecast") == pytest.approx([y[-1]] * 5)


@pytest.mark.parametrize(("name", "called"), [("基准情景", "在“基准情景”下"), ("基准", "在“基准”情景下")])
def test_a_scenario_is_not_called_one_twice(name, called):
    result = rl.forecast(rl.ols(rl.Model(DATA, "y ~ a + b")), [RATES[0] | {"scenario": name}])
    text = "".join(result.text(lang="zh").split())
    assert called in text and "情景”情景" not in text


@pytest.mark.parametrize("n", [21, 12_000])
def test_the_rolling_error_is_that_of_the_path(n):
    rng = np.random.default_rng(1)
    a, errors = rng.normal(size=(2, n)).cumsum(axis=1)
    x, y, misses = np.column_stack([np.ones(n), a]), a + errors, {"last": [], "none": []}
    for origin in np.unique(np.linspace((n + 1) // 2, n - 1, MAX_ORIGINS).round().astype(int)):
        residuals = y - x @ np.linalg.lstsq(x[:origin], y[:origin])[0]
        misses["none"] += [*residuals[origin : origin + HORIZON]]
        misses["last"] += [*residuals[origin : origin + HORIZON] - residuals[origin - 1]]
    expected = {anchor: np.sqrt(np.mean(np.square(each))) for anchor, each in misses.items()}
    data = {"t": np.arange(n), "a": a, "b": rng.normal(size=n), "y": y}
    model = rl.Model(data, "y ~ a + b", time="t")
    for anchor, rmse in expected.items():
        study = rl.analyze(model, method="ols", drop="b", anchor=anchor)
        assert (study.validation.rmse, study.validation.fitted_rmse) == pytest.approx(
            (rmse, expected["none"])
        )
        rival = rl.compare(model, methods="ols", anchor=anchor).estimators[0]
        assert study.comparison[0].rmse == pytest.approx(rival.rmse)


def test_a_page_keeps_a_scenario_with_its_limits():
    scenarios = [RATES[0] | {"scenario": name} for name in "ABCDEFG"]
    shown = paths_table(rl.forecast(rl.ols(rl.Model(DATA, "y ~ a + b")), scenarios)).narrower
    parts = split(shown, 80, len, 2)
    assert len(parts) > 1 and all(len(part.table.columns) % 3 == 1 for part in parts)


def test_the_commands_take_the_anchor_and_repeat_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    scenarios = str(ROOT / "examples" / "aviation-scenarios.csv")
    study = ["analyze", str(AVIATION), "y ~ . - year", "--scenarios", scenarios]
    assert main([*study, "--anchor", "none", "-o", "study.txt", "--save", "fit.json"]) == 0
    assert main(["forecast", "fit.json", scenarios, "--anchor", "none", "-o", "paths.txt"]) == 0
    assert all("--anchor none" in (tmp_path / name).read_text("utf-8") for name in ("study.txt", "paths.txt"))
    assert main([*study, "--anchor", "first"]) != 0 and "last" in capsys.readouterr().err
    assert main([*study, "-o", "study.xlsx", "--json"]) == 0
    paths = json.loads(capsys.readouterr().out)["forecast"]["paths"]
    cells = {cell for sheet in load_workbook("study.xlsx") for row in sheet.values for cell in row}
    numbers = np.array([cell for cell in cells if isinstance(cell, float)])
    assert all(np.isclose(numbers, point["forecast"]).any() for point in paths)
