from datetime import date
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import contents, noticed, refusal, written

import ridgelab as rl
from ridgelab.data import open_source


def table(folder, cells, separator="\t"):
    return written(
        folder, f"a{separator}y\n" + "".join(f'"{cell}"{separator}{n}\n' for n, cell in enumerate(cells))
    )


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("１２", 12),
        (" 12 ", 12),
        ("\u300012\u00a0", 12),
        ("−3", -3),
        ("－３．５", -3.5),
        ("+.5", 0.5),
        ("1E-3", 0.001),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("1 234,5", 1234.5),
        ("1'234", 1234),
        ("0,125", 0.125),
        ("'12.5", 12.5),
        ("$1,234.50", 1234.5),
        ("-¥12", -12),
        ("1978年", 1978),
        ("TRUE", 1),
        ("false", 0),
        ("-Inf", float("-inf")),
    ],
)
def test_spellings_of_a_number(tmp_path, cell, value):
    assert contents(table(tmp_path, [1, 2, cell]))["a"] == [1, 2, value]


@pytest.mark.parametrize(
    "cell", ["", "-", "—", "n/a", "NA", "NaN", ".", "…", "#DIV/0!", "#N/A", "NULL", "缺失", ".a"]
)
def test_spellings_of_missing(tmp_path, cell):
    assert contents(table(tmp_path, [1, 2, 3, cell, 5]))["a"] == [1, 2, 3, None, 5]


@pytest.mark.parametrize(
    "cell", ["about 4", "10²", "①", "1_0", "1 2", "<0.5", "(4)", "4-", "0x10", "1,2,3", "--4"]
)
def test_a_stray_word_is_named_and_makes_no_factor(tmp_path, cell):
    path = table(tmp_path, [1, 2, 3, cell, 5])
    error = refusal(path)
    assert (error.code, *map(error.details.get, ("row", "line", "column", "text"))) == (
        "not_a_number",
        4,
        5,
        "a",
        cell,
    )
    assert contents(path, {"y": "number"})["y"] == [0, 1, 2, 3, 4]
    assert contents(path, {"a": "text"})["a"] == ["1", "2", "3", cell, "5"]


@pytest.mark.parametrize("cells", [["x", 1], [1, "x"], ["12 kg", "15 kg", "31 kg"]])
def test_spoilt_numbers_are_still_numbers(tmp_path, cells):
    assert refusal(table(tmp_path, cells)).code == "not_a_number"


def test_categories_that_look_like_missing_or_numbers_are_kept(tmp_path):
    assert contents(table(tmp_path, ["+", "-", "None", "low", "NA"]))["a"] == ["+", "-", "None", "low", None]
    assert contents(table(tmp_path, ["1st", "2nd", "3rd"]))["a"] == ["1st", "2nd", "3rd"]
    assert contents(table(tmp_path, ["3.0", "3", "３", "2.50"]), {"a": "text"})["a"] == ["3", "3", "3", "2.5"]


@pytest.mark.parametrize(
    ("cell", "separator"), [("1,234", ","), ("1,234", "\t"), ("1.234", ";"), ("1.234", "\t")]
)
def test_an_unsettled_mark_is_refused(tmp_path, cell, separator):
    path = table(tmp_path, [987, cell], separator)
    assert "--decimal" in str(refusal(path))
    assert {contents(path, decimal=mark)["a"][1] for mark in ".,"} == {1.234, 1234}


def test_a_code_keeps_its_leading_zeros(tmp_path):
    path = table(tmp_path, ["007", "000001", "0"])
    assert contents(path, {"a": "text"})["a"] == ["007", "000001", "0"]
    assert contents(path)["a"] == [7, 1, 0]


def test_another_column_settles_the_mark(tmp_path):
    assert contents(written(tmp_path, 'a,b\n"1,234",0.5\n'))["a"] == [1234]
    assert contents(written(tmp_path, "a;b\n1.234;0,5\n"))["a"] == [1234]
    assert contents(written(tmp_path, "a,b\n1.234,5\n7,6\n"))["a"] == [1.234, 7]


def test_a_slip_does_not_rescale_its_column(tmp_path):
    assert refusal(written(tmp_path, "a\tb\n1,234\t0.5\n2,345\t1.5\n3,45\t2.5\n")).code == "ambiguous_number"


def test_one_word_written_often_makes_no_factor(tmp_path):
    assert refusal(table(tmp_path, ["refused"] * 9 + [1.5, 2, 7, 4, 3.5])).code == "not_a_number"


@pytest.mark.parametrize("cells", [["12%", 13, 14], ["12%", "13%", 14.5]])
def test_percentages_among_plain_numbers_are_refused(tmp_path, cells):
    assert refusal(table(tmp_path, cells)).code == "mixed_percentages"


def test_percentages_are_reported(tmp_path):
    assert contents(table(tmp_path, ["12.3%", "５％", 0.5, 0]))["a"] == [0.123, 0.05, 0.5, 0]
    assert noticed(open_source(table(tmp_path, ["1%", "2%"]))) == {"percentages": {"columns": ["a"]}}


def test_the_users_own_missing_codes(tmp_path):
    assert contents(table(tmp_path, [1, "-999.0", "refused", 2]), missing="-999,refused")["a"] == [
        1,
        None,
        None,
        2,
    ]


@given(st.integers(0, 10**25), st.integers(0, 30), st.sampled_from(["", "%"]))
def test_numbers_are_correctly_rounded(digits, places, suffix):
    whole, fraction = divmod(digits, 10**places)
    text = f"{whole:,}.{fraction:0{places}}{suffix}"
    assert contents({"a": [text]}, decimal=".")["a"] == [
        float(Fraction(digits, 10 ** (places + 2 * len(suffix))))
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "2020-01-05",
        "2020/1/5",
        "2020年1月5日",
        "２０２０．１．５",
        "05.01.2020",
        "5 Jan 2020",
        "January 5, 2020",
        "05jan2020",
        "2020-01-05T08:00:00+08:00",
        "2020-01-05 12:00 AM",
    ],
)
def test_spellings_of_a_date(tmp_path, cell):
    assert contents(table(tmp_path, [cell]))["a"] == [(date(2020, 1, 5) - date(1970, 1, 1)).days]


def test_an_unsettled_date_is_refused_only_if_used(tmp_path):
    path = table(tmp_path, ["01/02/2024", "03/04/2024"])
    assert "--date-order" in str(refusal(path))
    assert contents(path, {"y": "number"}) == {"y": [0, 1]}
    assert contents(path, {"a": "text"}, date_order="mdy")["a"] == ["2024-01-02", "2024-03-04"]
    settled = table(tmp_path, ["01/02/2024", "13/04/2024"])
    assert contents(settled, {"a": "text"})["a"] == ["2024-02-01", "2024-04-13"]


@pytest.mark.parametrize(
    "codes",
    [-999, "-999,-1", [-999], {-999}, np.array([-999, -1]), range(-999, -998), {"a": [-1, -999], "y": 9}],
)
def test_missing_codes_may_come_in_any_collection(tmp_path, codes):
    (path := tmp_path / "coded.csv").write_text("y,a\n1,2\n2,-999\n4,3\n3,5\n7,6\n")
    assert rl.Model(path, "y ~ a", missing=codes).n == 4


def test_a_missing_code_for_one_column_and_codes_that_match_nothing(tmp_path):
    path = written(tmp_path, "age,weight,g\n99,99,x\n30,-9,y\n41,70,z\n")
    missing = "-9,Age=99,g=z,age=70,-999"
    assert contents(path, missing=missing) == {
        "age": [None, 30, 41],
        "weight": [99, None, 70],
        "g": ["x", "y", None],
    }
    assert noticed(rl.describe(path, missing=missing)) == {
        "unused_missing_codes": {"codes": ["age=70", "-999"]}
    }
