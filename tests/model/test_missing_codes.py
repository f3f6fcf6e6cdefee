"""Codes for missing: those that the fit asks about, and those that the user names."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import codes

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.web.choices import Choices
from ridgelab.web.datasets import DataSet
from ridgelab.web.messages import refusal
from ridgelab.web.work import Work

INPUTS = Path(__file__).parent / "codes"
RETURNS, COMMAS = INPUTS / "missing-as-minus-99.csv", INPUTS / "decimal-comma-code.csv"

ANSWERS = [1, 2, 3, 4, 5] * 4
AGES = list(range(18, 80, 3))


def table(x):
    rng = np.random.default_rng(0)
    return {"y": rng.uniform(1, 9, len(x)), "x": np.array(x), "z": rng.normal(size=len(x))}


def question(call, *arguments, **options):
    with pytest.raises(rl.DataError) as caught:
        call(*arguments, **options)
    assert caught.value.code == "possible_missing_code"
    return caught.value


def test_a_code_is_asked_about_and_both_answers_work():
    asked = question(rl.Model, RETURNS, "sector ~ market")
    assert (asked.details["column"], asked.details["value"]) == ("sector", "-99.99")
    assert asked.details["rows"] == list(range(1, 15))
    assert asked.options == ("--missing sector=-99.99", "--missing none")
    slopes = [
        rl.ols(rl.Model(RETURNS, "sector ~ market", missing=answer)).coefficients["market"]
        for answer in ("-99.99", "sector=-99.99", "none", "sector=none")
    ]
    assert slopes[:2] == pytest.approx([0.93657137] * 2) and slopes[2:] == pytest.approx(
        [-0.767] * 2, abs=1e-3
    )


@pytest.mark.parametrize(
    ("others", "held"),
    [
        *((ANSWERS, [code]) for code in (99, 98, 88, 999, 9999, -9, -99, -999, -9999, 99.9, -999.9)),
        *((AGES, [code]) for code in (999, 888, 9998, -9, -99)),
        *((AGES, [code, code]) for code in (-8, 996, -666, -9990, 999990, -999.25, 32766, -32768)),
        ([*range(10)], [-9, -9]),
        ([*range(23)], [98, 99]),
        ([*range(0, 361, 20)], [999]),
        ([*range(0, 500_000, 25_000)], [-999]),
        ([*range(0, 500_000, 25_000)], [9_999_997]),
        ([*range(-60, 80, 7)], [-99.99]),
        ([*ANSWERS, np.nan], [-999, 999]),
    ],
)
def test_codes_far_from_the_other_values(others, held):
    data = table([*others, *held])
    asked = question(rl.Model, data, "y ~ x")
    assert asked.details["rows"][0] > len(others)
    assert rl.Model(data, "y ~ x", missing=asked.options[0].value).n == np.isfinite(others).sum()


@pytest.mark.parametrize(
    "x",
    [
        [120, 250, 380, 450, 640, 999, 999],
        [19, 29, 49, 149, 199, 999, 999],
        [4.99, 9.99, 14.99, 19.99, 99.99],
        [55, 61, 70, 72, 99],
        [*ANSWERS, 9],
        [0, 1, 9] * 3,
        [0, 99] * 4,
        [-9, 2, 8, 15, 24, 30],
        [-1200, -999, 40, 300, 2000],
        [0, 0, 0, 1, 1, 1, 2, 2, 3, 5, 9, 30, 99],
        [*ANSWERS, 1000],
        [*ANSWERS, 990, 990, 99_000, 999_000],
        [-9.99, -2.1, 0.4, 1.3, 2.2],
    ],
)
def test_ordinary_values_are_not_asked_about(x):
    assert rl.Model(table(x), "y ~ x").n == len(x)


@pytest.mark.parametrize(
    ("call", "formula", "options"),
    [
        (rl.Model, "log(x) ~ y", {}),
        (rl.Model, "y ~ z*log(x)", {}),
        (rl.Model, "y ~ z", {"weights": "x"}),
        (rl.Model, "y ~ z", {"frequencies": "x"}),
        (rl.Model, "y ~ lag(x)", {"time": "rows"}),
        (rl.nonlinear, "y ~ a*x^b", {}),
        (rl.curve, "y ~ x", {}),
        (rl.pairwise_correlations, "y ~ x + z", {}),
    ],
)
def test_every_use_of_a_column_is_checked(call, formula, options):
    asked = question(call, table([*ANSWERS, -999, 3]), formula, **options)
    assert asked.options[0] == "--missing x=-999"


def test_a_code_that_does_not_reach_the_fit_is_left_alone():
    data = table([*ANSWERS, 99])
    assert rl.Model(data, "y ~ z").n == rl.Model(data, "y ~ factor(x)").n == 21
    assert rl.Model(data, "y ~ ifelse(x == 99, 0, x)").n == 21
    assert rl.Model(data, "y ~ x", where="x < 9").n == 20


def test_a_lag_from_a_row_that_is_not_chosen():
    data = table([*ANSWERS, -999, 3, 4]) | {"year": np.arange(1990, 2013)}
    assert question(rl.Model, data, "y ~ lag(x)", where="x > 0").details["rows"] == [22]


def test_the_answers_keep_the_codes_already_given_and_name_every_column():
    data = table([*ANSWERS, 99, -1]) | {"w": [999, *ANSWERS, 2], "g": ["none", "some"] * 11}
    asked = question(rl.Model, data, "y ~ x + w + g", missing=-1)
    assert asked.options == ("--missing -1,x=99,w=999", "--missing -1,none")
    assert [rl.Model(data, "y ~ x + w + g", missing=each.value).n for each in asked.options] == [19, 21]


def test_only_the_word_none_keeps_a_code_as_data():
    question(rl.Model, table([*ANSWERS, 99]), "y ~ x", missing="None,z=none")


def test_single_precision():
    data = table(np.array([*ANSWERS, -99.99], np.float32))
    assert rl.Model(data, "y ~ x", missing=question(rl.Model, data, "y ~ x").options[0].value).n == 20


def test_parts_are_judged_together(tmp_path):
    import dask.dataframe as dd

    for x, asks in (([*ANSWERS, 99, 99], True), ([99, 99, *ANSWERS, 70], False)):
        frame = pd.DataFrame(table(x))
        for number, part in enumerate((frame[:20], frame[20:])):
            part.to_csv(tmp_path / f"{number}.csv", index=False)
        for source in (tmp_path, dd.from_pandas(frame, chunksize=20)):
            if asks:
                assert question(rl.Model, source, "y ~ x").details["rows"] == [21, 22]
            else:
                assert rl.Model(source, "y ~ x", totals=None if source is not tmp_path else "keep").n == 23


def test_arrays_scikit_learn_and_spss_syntax_take_numbers_as_given(tmp_path, capsys):
    import dask.array as da

    from ridgelab.sklearn import RidgeRegressor

    frame = pd.DataFrame(table([*ANSWERS, -999]))
    fit = rl.ols(rl.Model.from_arrays(frame[["x"]].to_numpy(), frame["y"]))
    assert (
        fit.summary.n
        == rl.Model.from_arrays(da.from_array(frame[["x"]].to_numpy()), frame["y"].values).n
        == 21
    )
    assert np.isfinite(fit.predict([1, 2, 9999]).fitted).all()
    assert len(RidgeRegressor(k=0.1).fit(frame[["x", "z"]], frame["y"]).predict(frame[["x", "z"]])) == 21
    frame.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "run.sps").write_text(
        "REGRESSION /DEPENDENT y /METHOD=ENTER x /SAVE PRED.\nCURVEFIT y WITH x."
    )
    assert main(["spss", str(tmp_path / "run.sps"), "--data", str(tmp_path / "rows.csv")]) == 0


def test_new_rows_are_judged_beside_the_fitted_ones(tmp_path):
    fit = rl.ols(rl.Model(table(AGES), "y ~ log(x)"))
    fit.save(tmp_path / "fit.json")
    for each in (fit, rl.load(tmp_path / "fit.json"), rl.nonlinear(table(AGES), "y ~ a + b*x")):
        assert question(each.predict, {"x": 999}).details["rows"] == [1]
        assert np.isfinite(each.predict({"x": [3, 4, 99]}).fitted).all()
        assert np.isfinite(each.predict({"x": 999}, missing="none").fitted).all()
        assert np.isnan(each.predict({"x": -999}, missing=-999).fitted).all()
    lagged = rl.ols(rl.Model(table(AGES), "y ~ z + lag(x)", time="rows"))
    assert question(lagged.predict, {"z": [0, 0], "x": [999, 30]}).details["rows"] == [1]
    kept = rl.ols(rl.Model(table([*AGES, 999]), "y ~ x", missing="none"))
    assert np.isfinite(kept.predict({"x": [20, 30, 999]}).fitted).all()


@pytest.mark.parametrize("typed", ["x4=-99,9", "-99,9", "x4=-99.9", -99.9, ["-99,9"], "-999,x4=-99,9,-1"])
def test_a_code_with_a_decimal_comma(typed):
    (left_out,) = (
        each for each in rl.Model(COMMAS, "y ~ x4", missing=typed).findings if hasattr(each, "reason")
    )
    assert left_out.rows == [7]


def test_a_comma_that_may_be_either(tmp_path):
    with pytest.raises(rl.OptionError, match=r"98\.99 for one.*'98, 99'"):
        rl.Model(COMMAS, "y ~ x4", missing="98,99")
    assert rl.Model(COMMAS, "y ~ x4", missing="-99.9, 9").n == 14
    with pytest.raises(rl.OptionError, match="one code or two"):
        rl.Model(table([*AGES, -99.9, 9]), "y ~ x", missing="x=-99,9")
    pd.DataFrame(table([*AGES, 999, 99])).to_csv(tmp_path / "points.csv", index=False)
    assert rl.Model(tmp_path / "points.csv", "y ~ x", missing="999,99").n == len(AGES)


def test_a_code_that_matches_nothing_is_mentioned(tmp_path):
    frame = pd.DataFrame(table([*ANSWERS, -1]))
    frame[:10].to_csv(tmp_path / "1.csv", index=False)
    frame[10:].to_csv(tmp_path / "2.csv", index=False)
    for source in (frame, tmp_path / "2.csv", tmp_path):
        assert "unused_missing_codes" not in codes(rl.Model(source, "y ~ x", missing="-1,none"))
        findings = rl.Model(source, "y ~ x", missing="-1,xx=5,-2").findings
        assert [each.codes for each in findings if each.code == "unused_missing_codes"] == [["xx=5", "-2"]]


def test_eurostats_colon():
    fit = rl.ols(rl.Model(INPUTS / "colon-for-missing.tsv", "`2021` ~ `2019`"))
    assert (fit.summary.n, fit.coefficients["2019"]) == (10, pytest.approx(1.1363578))


def test_the_page_offers_both_answers_and_takes_a_decimal_comma():
    def rows_used(**choices):
        body = json.dumps({"variables": {"response": "y", "predictors": ["x4"]}, **choices})
        return Work(Choices.parse(body.encode()), DataSet(COMMAS, "a.csv")).model.n

    buttons = refusal(question(rows_used))["error"]["remedies"]
    assert [rows_used(options={"missing": each["settings"][0]["value"]}) for each in buttons] == [15, 16]
    assert rows_used(options={"missing": "-99,9"}) == rows_used(missing=[["x4", "−99,9"]]) == 15
