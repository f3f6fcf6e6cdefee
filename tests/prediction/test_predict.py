"""Prediction: its numbers, the rows that users bring, and the coverage of its intervals."""

import csv
import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from support import AVIATION, REFERENCE, SMALL, column, expected, needs_reference

import ridgelab as rl
from ridgelab.cli import main

BOUNDS = ("conf_low", "conf_high", "pred_low", "pred_high")
LABELLED = {**SMALL, "f": list("pqrpqrpq")}


@pytest.fixture(scope="module")
def fit():
    return rl.ols(rl.Model(SMALL, "y ~ a + b"))


def bounds(prediction):
    return np.transpose([getattr(prediction, name) for name in BOUNDS])


def findings(prediction):
    return {finding.code: finding for finding in prediction.findings}


def written(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "new.csv").write_text(text, encoding=encoding)
    return path


@pytest.mark.parametrize(
    "rows",
    [
        {"b": [0], "a": [10]},
        {"b": 0, "a": 10},
        {"B": np.float64(0), "A": [10], "unused": "text"},
        [{"b": 0, "a": 10}],
        pd.DataFrame({"b": [0], "a": [10]}),
        pd.Series({"b": 0, "a": 10}),
        pl.DataFrame({"b": [0], "a": [10]}),
        np.array([[10, 0]]),
        [[10, 0]],
        [10, 0],
        pd.Series([10, 0]),
        {"a": np.array(10.0), "b": 0},
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_columns_are_matched_by_name_and_arrays_by_position(fit, rows):
    assert fit.predict(rows).tolist() == pytest.approx([6.9125])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_intervals_match_statsmodels(weighted, intercept):
    new = {"a": np.array([2.5, 10, 4, 1]), "b": np.array([3.0, 0, 4, 2]), "w": np.array([0.5, 4, 1, 2])}
    data = {**SMALL, "w": SMALL["b"] / 3}
    model = rl.Model(data, "y ~ a + b" + ("" if intercept else " - 1"), weights="w" if weighted else None)
    ours = rl.ols(model).predict(new, level=0.9)
    old_x, new_x = (
        np.column_stack([np.ones(len(t["a"])), t["a"], t["b"]])[:, int(not intercept) :] for t in (data, new)
    )
    peer = (sm.WLS(data["y"], old_x, data["w"]) if weighted else sm.OLS(data["y"], old_x)).fit()
    theirs = peer.get_prediction(new_x, weights=new["w"] if weighted else None).summary_frame(0.1)
    assert_allclose(np.column_stack([ours.fitted, ours.std_error, bounds(ours)]), theirs, rtol=1e-11)


def check_against_r(fit, path, block):
    ours = fit.predict(path)
    theirs = np.column_stack([block["fit"], block["se_fit"], block["confidence95"], block["prediction95"]])
    assert_allclose(
        np.column_stack([ours.fitted, ours.std_error, bounds(ours)])[:2], theirs, rtol=block["rtol"]
    )


@needs_reference
@pytest.mark.parametrize("name", ["hald", "longley", "bodyfat", "aviation"])
def test_intervals_match_r(name):
    blocks = expected(name)
    path, formula = REFERENCE / blocks["file"], f"{blocks['response']} ~ " + " + ".join(blocks["predictors"])
    check_against_r(rl.ols(rl.Model(path, formula)), path, blocks["intervals_first_2_rows"])


@needs_reference
@pytest.mark.parametrize(("weights", "key"), [(None, "unweighted"), ("Day", "weighted_by_Day")])
def test_intervals_match_r_with_a_factor_and_weights(weights, key):
    path = REFERENCE / "data" / "airquality.csv"
    fit = rl.ols(rl.Model(path, "Ozone ~ Solar_R + Wind + Temp + Month", weights=weights))
    check_against_r(fit, path, expected("airquality")[key]["intervals_first_2_rows"])


def test_counts_predict_as_repeated_rows_and_zero_weights_as_no_rows():
    counts = np.array([3, 1, 2, 1, 4, 0, 0, 0])
    repeated = {name: np.repeat(values, counts) for name, values in SMALL.items()}
    first = rl.ridge(rl.Model({**SMALL, "c": counts}, "y ~ a + b", frequencies="c"), k=0.1).predict(SMALL)
    second = rl.ridge(rl.Model(repeated, "y ~ a + b"), k=0.1).predict(SMALL)
    assert_allclose(bounds(first), bounds(second))
    assert first.outside.tolist() == second.outside.tolist() == [0] * 5 + [1] * 3


def test_intervals_cover_at_their_level_and_ridges_own_errors_would_not():
    data = pd.read_csv(AVIATION)
    x, truth = data[[f"x{index}" for index in range(1, 6)]].to_numpy(), rl.ols(rl.Model(data, "y ~ . - year"))
    mean, random, trials = truth.fitted, np.random.default_rng(0), 150
    methods = {
        "ols": rl.ols,
        "fixed": lambda m: rl.ridge(m, k=0.08),
        "gcv": rl.ridge,
        "pcr": lambda m: rl.pcr(m, 2),
    }
    hits, naive = {name: np.zeros((2, 16)) for name in methods}, np.zeros(16)
    for _ in range(trials):
        y, future = mean + truth.summary.sigma * random.normal(size=(2, 16))
        model = rl.Model.from_arrays(x, y)
        for name, method in methods.items():
            low, high, new_low, new_high = bounds(method(model).predict(x)).T
            hits[name] += [(low < mean) & (mean < high), (new_low < future) & (future < new_high)]
        ridge = rl.ridge(model, k=0.08)
        errors = np.linalg.norm(np.column_stack([np.ones(16), x]) @ ridge.covariance_factor, axis=1)
        naive += np.abs(ridge.fitted - mean) < 2.228 * errors
    assert_allclose(hits["ols"].mean(axis=1) / trials, 0.95, atol=0.025)
    assert all((hits[name] >= hits["ols"]).all() for name in methods)
    assert naive.min() / trials < 0.5


def test_a_shrunken_fit_has_its_own_predictions_and_says_what_its_intervals_are():
    prediction = rl.ridge(rl.Model(SMALL, "y ~ a + b"), k=0.1).predict({"a": 10, "b": 0})
    assert prediction[0] == pytest.approx(0.75326603 + 8.0282139)
    assert (prediction.conf_low + prediction.conf_high) / 2 == pytest.approx(prediction.fitted)
    assert prediction.to_dict()["rows"][0]["std_error"] is None
    assert "widened_intervals" in findings(prediction)


def test_a_row_within_every_range_can_lie_outside_the_data(fit):
    prediction = fit.predict({"a": [4.5, 2, 9, 8], "b": [4.5, 7, 9, 7]})
    assert column(prediction.to_dict()["rows"], "outside") == [False, True, True, False]
    assert findings(prediction)["rows_outside"]["rows"] == [2, 3]
    assert not fit.predict(SMALL).outside.any()


def test_incomplete_and_undefined_rows_keep_their_places():
    fit = rl.ols(rl.Model(LABELLED, "y ~ log(a) + f"))
    prediction = fit.predict({"a": [2, None, -1, 3, np.inf, 1], "f": ["q", "p", "p", None, "p", "p"]})
    assert column(prediction.to_dict()["rows"], "fitted") == [
        pytest.approx(fit.fitted[1]),
        *[None] * 4,
        pytest.approx(fit.fitted[0]),
    ]
    found = findings(prediction)
    assert (found["incomplete_rows"]["rows"], found["incomplete_rows"]["columns"]) == ([2, 4], ["a", "f"])
    assert found["undefined_rows"]["rows"] == [3, 5]
    assert "rows 2 and 4" in prediction.text()


def test_an_unseen_level_is_named_and_never_taken_for_the_baseline():
    with pytest.raises(rl.DataError, match="Row 2 has 'z' in f"):
        rl.ols(rl.Model(LABELLED, "y ~ a + f")).predict({"a": 1, "f": ["p", "z"]})


def test_missing_columns_are_named_unless_they_were_dropped():
    model = rl.Model(SMALL, "y ~ a + b + g")
    with pytest.raises(rl.DataError, match="needs: b, g"):
        rl.ols(model).predict({"a": [1]})
    prediction = rl.ols(model.drop("b", "g")).predict({"a": [4.5]})
    assert prediction[0] == pytest.approx(SMALL["y"].mean())
    assert findings(prediction)["intervals_after_dropping"]["terms"] == ["b", "g"]


@pytest.mark.parametrize("select", [rl.stepwise, lambda model: rl.analyze(model, select=True)])
def test_after_selection_only_rows_with_all_the_columns_get_intervals(select, tmp_path):
    model = rl.Model(AVIATION, "y ~ . - year")
    fit, whole = select(model), rl.ols(model).predict(AVIATION)
    left = pd.read_csv(AVIATION)[list(getattr(fit, "fit", fit).design.names)]
    for each in (fit, fit.save(tmp_path / "fit.json")):
        prediction, judged = rl.predict(each, left), rl.predict(each, AVIATION)
        assert np.isfinite(prediction.fitted).all()
        assert np.isnan([prediction.conf_low, prediction.pred_high, prediction.std_error]).all()
        assert "For intervals, give x" in " ".join(prediction.text(lang="en").split())
        reach = np.maximum(whole.pred_high - judged.fitted, judged.fitted - whole.pred_low)
        assert_allclose([judged.pred_low, judged.pred_high], [judged.fitted - reach, judged.fitted + reach])


def test_after_a_drop_a_row_with_the_dropped_column_is_judged_against_all_the_data():
    model = rl.Model(AVIATION, "y ~ . - year")
    row = pd.read_csv(AVIATION).iloc[[8, 8, 8]].assign(x1=lambda rows: rows.x1 * [1, 1.5, np.nan])
    prediction, whole = rl.ridge(model.drop("x1"), k=0.08).predict(row), rl.ols(model).predict(row)
    assert prediction.outside.tolist() == [0, 1, 0]
    assert prediction.pred_low[1] <= whole.pred_low[1] < whole.pred_high[1] <= prediction.pred_high[1] + 1e-9
    assert findings(prediction)["intervals_after_dropping"]["rows"] == [3]
    junk = rl.ridge(model.drop("x1"), k=0.08).predict(row.assign(x1=["1", "2", "about 3"]))
    assert_allclose(junk.fitted, prediction.fitted)


def test_intervals_for_later_years_widen_and_rows_with_no_time_keep_the_classical_ones(tmp_path):
    frame = pd.read_csv(AVIATION)
    fit, rows = rl.ols(rl.Model(frame, "y ~ x2 + x4")), frame.iloc[[15] * 5].assign(year=range(1994, 1999))
    classical = rl.ols(rl.Model(frame, "y ~ x2 + x4", time="none")).predict(rows)
    assert_allclose(fit.predict(rows.drop(columns="year")).pred_high, classical.pred_high)
    later = fit.predict(rows)
    assert (np.diff(later.pred_high - later.pred_low) > 0).all()
    assert findings(later)["later_periods"]["count"] == 5
    assert rl.predict(fit.save(tmp_path / "fit.json"), rows).to_dict() == later.to_dict()


def test_lags_and_centres_are_remembered(tmp_path):
    frame = pd.read_csv(AVIATION)
    fit = rl.ols(rl.Model(frame[:14], "y ~ center(x2) + lag(x4)"))
    b0, b1, b2 = fit.coefficients.values()
    expected = b0 + b1 * (frame.x2[14:].to_numpy() - frame.x2[1:14].mean()) + b2 * frame.x4[13:15].to_numpy()
    for each in (fit, fit.save(tmp_path / "fit.json")):
        assert_allclose(rl.predict(each, frame[14:]).fitted, expected)


def test_one_column_does_not_stand_for_two_that_differ_in_case():
    fit = rl.ols(rl.Model({"x": SMALL["a"], "X": SMALL["b"], "y": SMALL["y"]}, "y ~ x + X"))
    with pytest.raises(rl.DataError, match="needs: X"):
        fit.predict({"x": [1]})


def test_a_transformed_response_is_said_to_be():
    prediction = rl.ols(rl.Model(SMALL, "1/y ~ a")).predict([4.5])
    assert prediction[0] == pytest.approx(np.mean(1 / SMALL["y"]))
    assert "Predicted 1/y" in prediction.text()
    assert findings(prediction)["transformed_response"]["response"] == "1/y"
    assert prediction.original is prediction.to_dict()["original"] is None


@pytest.mark.parametrize(
    ("left", "name", "forward"),
    [
        ("log(y)", "y", np.log),
        ("lg(y)", "y", np.log10),
        ("log(y, 3)", "y", lambda y: np.log(y) / np.log(3)),
        ("I(ln(1 + y))", "y", np.log1p),
        ("log2(y - 2)", "y", lambda y: np.log2(y - 2)),
        ("log1p(y/b)", "y/b", np.log1p),
        ("sqrt(y)", "y", np.sqrt),
    ],
)
def test_a_logarithm_or_root_is_also_undone(left, name, forward):
    prediction = rl.ols(rl.Model(SMALL, f"{left} ~ a")).predict([4.5, None, 9])
    original = prediction.original
    assert_allclose(forward(original.fitted), prediction.fitted)
    assert_allclose(forward(bounds(original)), bounds(prediction))
    assert np.isnan(original.std_error).all()
    assert prediction.to_dict()["original"] == {"response": name, "rows": original.to_dict()["rows"]}
    assert findings(prediction)["back_transformed"]["original"] == name
    assert f"Predicted {name}" in prediction.text()


def test_an_interval_of_a_root_that_reaches_below_zero_starts_at_zero():
    prediction = rl.ols(rl.Model(SMALL, "sqrt(y) ~ a")).predict([-4])
    assert prediction.pred_low[0] < 0 == prediction.original.pred_low[0] < prediction.original.pred_high[0]


@pytest.mark.parametrize("rows", [pd.Series([1, None, 3], index=[7, 8, 9]), pl.Series([1, None, 3])])
def test_a_series_holds_the_values_of_a_single_predictor(rows):
    fit = rl.ols(rl.Model(SMALL, "y ~ a"))
    assert_array_equal(fit.predict(rows), fit.predict({"a": [1, None, 3]}))


@pytest.mark.parametrize("method", [rl.ols, lambda model: rl.ridge(model, k=0.1)])
def test_rows_that_break_an_exact_dependence_are_flagged_and_have_no_interval(method):
    data = {**SMALL, "s": 0.1 * SMALL["a"] + 0.2 * SMALL["b"] + 7, "c": np.full(8, 0.1)}
    fit = method(rl.Model(data, "y ~ a + b + s + c"))
    prediction = fit.predict({"a": 3, "b": 4, "s": [8.1, 8.2, 8.1], "c": [0.1, 0.1, 0.2]})
    assert findings(prediction)["undetermined_rows"]["rows"] == [2, 3]
    assert np.isnan(prediction.conf_low).tolist() == prediction.outside.tolist() == [0, 1, 1]
    assert prediction[0] == pytest.approx(fit.fitted[2])


def test_a_weighted_fit_needs_each_rows_weight_for_its_prediction_interval():
    fit = rl.ols(rl.Model({**SMALL, "w": SMALL["b"]}, "y ~ a", weights="w"))
    given = fit.predict({"a": 3, "w": [2, 0, None]})
    assert findings(given)["rows_without_weight"]["rows"] == [2, 3]
    assert np.isfinite(given.conf_low).all()
    assert np.isnan(fit.predict({"a": 3}).pred_low[0])
    assert fit.predict([3], weights=2).pred_low[0] == given.pred_low[0]
    assert fit.predict({"a": 3, "v": 2}, weights="v").pred_low[0] == given.pred_low[0]
    with pytest.raises(rl.OptionError, match="each of the 1 new rows"):
        fit.predict([3], weights=[1, 2])


def test_arrays_may_hold_the_dropped_columns_or_not():
    x = np.column_stack([SMALL["a"], SMALL["g"], SMALL["b"]])
    fit = rl.ols(rl.Model.from_arrays(x, SMALL["y"]).drop("x2"))
    assert_allclose(fit.predict(x), fit.fitted)
    assert_allclose(fit.predict(x[:, ::2]), fit.fitted)
    with pytest.raises(rl.DataError, match="x1, x3"):
        fit.predict(np.ones((2, 4)))


def test_a_frame_that_made_an_array_model_predicts_by_position():
    frame = pd.DataFrame({"a": SMALL["a"], "b": SMALL["b"]})
    fit = rl.ols(rl.Model.from_arrays(frame, SMALL["y"]))
    with pytest.raises(rl.DataError, match="x1, x2"):
        fit.predict(frame)
    assert_allclose(fit.predict(frame.to_numpy()), fit.fitted)


def test_an_array_is_refused_where_it_could_hold_columns_or_terms():
    with pytest.raises(rl.DataError, match="named columns: a, b"):
        rl.ols(rl.Model(SMALL, "y ~ log(a) + b")).predict([[1, 2]])


@pytest.mark.parametrize(
    "rows",
    [
        None,
        {},
        [[1, 2], [3]],
        [["one", 2]],
        np.ones((2, 2, 2)),
        {"a": [1, 2], "b": [1]},
        {"a": iter([1, 2]), "b": 1},
    ],
)
def test_what_is_not_a_table_is_refused(fit, rows):
    with pytest.raises(rl.RidgelabError):
        fit.predict(rows)


def test_a_model_is_not_a_fit(fit):
    with pytest.raises(rl.OptionError, match="not Model"):
        rl.predict(fit.model, SMALL)


def test_no_rows_and_no_terms(fit):
    assert fit.predict(np.empty((0, 2))).to_dict()["rows"] == fit.predict([]).to_dict()["rows"] == []
    assert rl.ols(rl.Model(SMALL, "y ~ 1")).predict({"z": [1, 2]}).tolist() == [9.625] * 2


def test_a_prediction_serves_as_its_fitted_values(fit):
    prediction = fit.predict(SMALL)
    assert_allclose(SMALL["y"] - prediction, fit.residuals)
    assert_allclose(2 * prediction - 1, 2 * fit.fitted - 1)
    assert (len(prediction), prediction.shape, list(prediction)) == (8, (8,), prediction[:].tolist())
    assert_array_equal(pd.DataFrame(SMALL).assign(p=prediction)["p"], prediction.fitted)
    np.array(prediction)[0] = 0
    assert prediction[0] == pytest.approx(fit.fitted[0])


def test_a_wide_fit_has_no_intervals_and_flags_only_distant_rows():
    x = np.random.default_rng(0).normal(size=(40, 300))
    fit = rl.ridge(rl.Model.from_arrays(x[:20], x[:20, 0]), k=1)
    prediction = fit.predict(np.vstack([x, 10 * x[-1]]))
    assert_allclose(prediction[:20], fit.fitted)
    assert np.isnan(bounds(prediction)).all()
    assert findings(prediction)["rows_outside"]["rows"] == [41]
    assert "no_intervals" in findings(prediction)


def test_many_blocks_keep_their_order(fit):
    x = np.random.default_rng(0).uniform(1, 8, (200_000, 2))
    x[150_000, 1] = np.nan
    prediction = fit.predict(x)
    assert_allclose(prediction, 0.2875 + x @ [0.6625, 1.4125])
    assert findings(prediction)["incomplete_rows"]["rows"] == [150_001]


def test_a_fit_predicts_after_its_file_is_gone(tmp_path):
    pl.DataFrame(SMALL).write_parquet(path := tmp_path / "data.parquet")
    fit = rl.ols(rl.Model(path, "y ~ a + b"))
    path.unlink()
    prediction = fit.predict([10, 0])
    assert prediction[0] == pytest.approx(6.9125)
    assert "region_unknown" in findings(prediction)


def test_a_file_as_users_save_it(fit, tmp_path):
    text = "预测\n地区;b;a;y\n北京;0;10,0;\n上海;;4,5;\n天津;2;1;\n重庆;3,5;7;\n合计;5,5;22,5;\n"
    prediction = fit.predict(written(tmp_path, text, "gb18030"))
    assert_allclose(prediction, [6.9125, np.nan, 3.775, 9.86875])
    assert "totals_row" in findings(prediction)


@pytest.mark.parametrize(
    "text",
    [
        "b,a\n0,10\n-,-\n2,1\n",
        "a,b\n10,0\nNA,NA\n1,2\n",
        "a,b,c\n10,0,1\n,,2\n1,2,5\n",
        "a,b\n10,0\n,\n1,2\n,\n",
    ],
)
def test_a_row_with_no_values_keeps_its_place(fit, tmp_path, text):
    assert_allclose(fit.predict(written(tmp_path, text)), [6.9125, np.nan, 3.775])


def test_an_empty_row_of_a_sheet_or_of_a_single_column_keeps_its_place(fit, tmp_path):
    pd.DataFrame({"a": [10, None, 1], "b": [0, None, 2]}).to_excel(path := tmp_path / "new.xlsx", index=False)
    assert_allclose(fit.predict(path), [6.9125, np.nan, 3.775])
    line = rl.ols(rl.Model(SMALL, "y ~ a"))
    assert_allclose(line.predict(written(tmp_path, "a\n4.5\n\n4.5\n\n")), [9.625, np.nan, 9.625])


def test_no_scenario_of_a_grid_is_taken_for_a_total(fit, tmp_path):
    for rows in range(1, 9):
        text = "a,b\n" + "".join(f"{100 * step},{200 * step}\n" for step in range(1, rows + 1))
        assert len(fit.predict(written(tmp_path, text))) == rows


def test_empty_lines_are_no_rows_and_are_reported(fit, tmp_path):
    prediction = fit.predict(written(tmp_path, "a,b\n10,0\n10,0\n\n1,2\n\n1,2\n"))
    assert_allclose(prediction, [6.9125, 6.9125, 3.775, 3.775])
    assert findings(prediction)["lines_skipped"].details == {"row": 3, "line": 5}
    assert "lines_skipped" not in findings(fit.predict(written(tmp_path, "a,b\n10,0\n1,2\n\n")))


@pytest.mark.parametrize("last", ["3,", ",", "NA,NA"])
def test_an_incomplete_last_row_is_not_taken_for_a_note(fit, tmp_path, last):
    prediction = fit.predict(written(tmp_path, f"id,a,b\nfirst,10,0\nsecond,1,2\nthird,{last}\n"))
    assert_allclose(prediction, [6.9125, 3.775, np.nan])


def test_the_command_writes_the_new_rows_beside_the_predictions(fit, tmp_path, capsys):
    saved = str(fit.save(tmp_path / "fit.json"))
    new = str(
        written(
            tmp_path, "id,code,name,b,a\n110101199001011234,007,=1+1,0,10\n5,012,<b>,-1.5,\n6,013,x,2,1\n"
        )
    )
    for name in ("out.csv", "out.xlsx"):
        assert main(["predict", saved, new, "-o", str(tmp_path / name), "--json", "--lang", "en"]) == 0
        assert json.loads(capsys.readouterr().out)["rows"][0]["fitted"] == pytest.approx(6.9125)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, second, _ = csv.reader(file)
    assert header[:7] == ["Row", "id", "code", "name", "b", "a", "Predicted y"]
    assert first[:6] == ["1", "110101199001011234", "007", "'=1+1", "0", "10"]
    assert (float(first[6]), first[-1]) == (pytest.approx(6.9125, rel=1e-14), "yes")
    assert second[3:] == ["<b>", "-1.5", *[""] * 7]
    cells = next(openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0].iter_rows(min_row=4))
    assert [(cell.value, cell.data_type) for cell in cells[1:5]] == [
        ("110101199001011234", "s"),
        ("007", "s"),
        ("=1+1", "s"),
        (0, "n"),
    ]


def test_copied_columns_take_the_decimal_mark_of_the_predictions(fit, tmp_path):
    path = written(tmp_path, "a;b;id;size\n1,5;2;007;1.234,5\n2,5;1;008;-0,25\n2;2;009;unsure\n")
    with fit.predict(path).save(tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        copied = [(row["id"], row["size"]) for row in csv.DictReader(file)]
    assert copied == [("007", "1234.5"), ("008", "-0.25"), ("009", "unsure")]


def test_the_command_writes_over_no_input(tmp_path, capsys):
    data = tmp_path / "data.csv"
    data.write_bytes(AVIATION.read_bytes())
    saved = str(tmp_path / "fit.json")
    assert main(["ridge", str(data), "y ~ x1 + x2", "--save", saved]) == 0
    for target in (saved, str(data)):
        assert main(["predict", saved, str(AVIATION), "-o", target, "--lang", "en"]) == 2
        assert "is an input" in capsys.readouterr().err


@pytest.mark.parametrize("rows", [50, 70_000])
def test_long_and_short_files_are_copied_alike(fit, tmp_path, rows):
    random = np.random.default_rng(0)
    frame = pl.DataFrame(
        {"b": random.normal(size=rows), "a": np.arange(rows) % 9, "other": random.normal(size=rows)}
    )
    frame = frame.with_columns(code=pl.col("a").cast(pl.String).str.zfill(3), note=pl.lit('-x, "y"'))
    frame.write_csv(path := tmp_path / "new.csv")
    for data in (path, frame):
        prediction = fit.predict(data)
        back = pl.read_csv(prediction.save(tmp_path / "out.csv"), schema_overrides={"code": pl.String})
        assert back["b", "a", "other", "code"].equals(frame.drop("note"))
        assert set(back["note"]) == {'\'-x, "y"'}
        assert_array_equal(back["Predicted y"], prediction)
