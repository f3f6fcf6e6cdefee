import numpy as np
import pyreadstat
import pytest
from pandas import DataFrame
from scripts import STATISTICAL, estimates, refusal, run, values_after

from ridgelab.findings.files import UserMissing

DATA = {"x": [0, 1, 2, np.nan], "m": [np.nan, 4, 9, np.nan], "s": ["a", "b", None, "a"]}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x * m", [0, 4, 18, None]),
        ("x / m", [0, 0.25, 2 / 9, None]),
        ("1 / x", [None, 1, 0.5, None]),
        ("LN(x) + EXP(1000 * (x - 1))", [None, 1, None, None]),
        ("-x ** 2 + 2 ** 3 ** 2 * 2 ** -6", [1, 0, -3, None]),
        ("x ** 0", [None, 1, 1, None]),
        ("MEAN(x TO m)", [0, 2.5, 5.5, None]),
        ("sum.2(x, m)", [None, 5, 11, None]),
        ("MAX(x, m) + NMISS(x, m)", [1, 4, 9, None]),
        ("VARIANCE(x, m)", [None, 4.5, 24.5, None]),
        ("x = 0 OR m > 5", [1, 0, 1, None]),
        ("x GT 0 and not m eq 4", [0, 0, 1, None]),
        ("x ~= 1 & x <> 2", [1, 0, 0, None]),
        ("s <> 'a '", [0, 1, 1, 0]),
        ("ANY(x, 0, 2) + 2 * RANGE(x, 1, 5)", [1, 2, 3, None]),
        ("MISSING(m) + SYSMIS(x)", [1, 0, 0, 2]),
        ("RND(x - 2.5) + TRUNC(0.3 / 0.1)", [0, 1, 2, None]),
        ("LAG(x) + $CASENUM", [None, 2, 4, 6]),
        ("$SYSMIS", [None] * 4),
        ("（x＋１）×2", [2, 4, 6, None]),
    ],
)
def test_compute_follows_spss(expression, expected):
    assert values_after(f"COMPUTE v = {expression}.", DATA) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("syntax", "expected"),
    [
        ("IF (x > 0) v = m.", [None, 4, 9, None]),
        ("COMPUTE v = 7.\nIF x > 1 v = 0.", [7, 7, 0, 7]),
        ("RECODE x (LO THRU 1 = 5) (1 = 6) (SYSMIS = 0) INTO v.", [5, 5, None, 0]),
        ("RECODE s ('a' = 1) (ELSE = 0) INTO v.", [1, 0, 0, 1]),
        ("RECODE x (2 = SYSMIS) (0 = -1).\nRENAME VARIABLES (x = v).", [-1, 1, None, None]),
        ("MISSING VALUES x (2).\nCOMPUTE v = x + 1.", [1, 2, None, None]),
        ("MISSING VALUES x (1 THRU HI).\nCOMPUTE v = VALUE(x).", [0, 1, 2, None]),
        ("MISSING VALUES x (2).\nRECODE x (MISSING = 8) (ELSE = COPY) INTO v.", [0, 1, 8, 8]),
        (
            "DO IF x = 0.\nCOMPUTE v = 1.\nELSE IF x < 2.\nCOMPUTE v = 2.\nELSE.\nCOMPUTE v = 3.\nEND IF.",
            [1, 2, 3, None],
        ),
        ("COMPUTE v = x.\nSELECT IF (m < 100).", [1, 2]),
        ("COMPUTE v = m.\nFILTER BY x.", [4, 9]),
        ("FILTER BY x.\nCOMPUTE v = x.\nUSE ALL.", [0, 1, 2, None]),
        ("COMPUTE v = x.\nTEMPORARY.\nSELECT IF x = 1.", [1]),
        ("COMPUTE v = x.\nTEMPORARY.\nCOMPUTE v = 0.\nSELECT IF x = 1.\nFREQUENCIES v.", [0, 1, 2, None]),
        ("SORT CASES BY s (D) x.\nCOMPUTE v = x.", [1, None, 0, 2]),
        ("SELECT IF $CASENUM <= 2.\nCOMPUTE v = x.", [0, 1]),
        ("COMPUTE v = LAG(x).\nEXECUTE.\nSELECT IF x > 0.", [0, 1]),
    ],
)
def test_commands_follow_spss(syntax, expected):
    assert values_after(syntax, DATA) == expected


@pytest.mark.parametrize(
    "syntax",
    [
        "COMPUTE v = 0.\nCOMPUTE v = LAG(v) + 1.",
        "COMPUTE v = LAG(x).\nCOMPUTE x = 2 * x.",
        "COMPUTE v = $CASENUM.\nSELECT IF x > 0.",
        "COMPUTE v = x.\nMISSING VALUES x (2).",
    ],
)
def test_what_spss_would_work_out_case_by_case_is_refused(syntax):
    assert refusal(syntax, DATA) == ("needs_execute", 2)


@pytest.mark.parametrize(
    "block",
    [
        "DATA LIST LIST /s (A4) x1 TO x2.\nCOMPUTE t = 1.\nBEGIN DATA\n'a b' 1 2\nc,.,3.\nEND DATA.",
        "data list free / s(a) x1 * x2 (f8.2).\nbegin data.\na 1\n2 c . 3\nend data",
        "DATA LIST LIST (';') /s (A1) x1 x2.\nBEGIN DATA\na;1;2\nc;;3\nEND DATA.",
    ],
)
def test_inline_data(block):
    assert (values_after(block, None, "x1"), values_after(block, None, "x2")) == ([1, None], [2, 3])


@pytest.mark.parametrize(("rows", "code"), [("1 2\n3", "ragged_data"), ("1 2\n3 four", "not_a_number")])
def test_bad_inline_data_is_refused(rows, code):
    assert refusal(f"DATA LIST LIST /a b.\nBEGIN DATA\n{rows}\nEND DATA.", None) == (code, 1)


def test_a_sav_files_missing_codes_can_be_recoded_or_withdrawn(tmp_path):
    path = tmp_path / "codes.sav"
    pyreadstat.write_sav(DataFrame({"v": [1.0, 99, np.nan]}), path, missing_ranges={"v": [99]})
    assert values_after("", path) == [1, None, None]
    assert values_after("RECODE v (99 = 0).", path) == [1, 0, None]
    assert values_after("MISSING VALUES v ().", path) == [1, 99, None]


def test_a_sav_files_weight_holds_until_the_script_turns_it_off():
    result = run("CORR x y.\nWEIGHT OFF.\nCORR x y.", STATISTICAL / "weighted.sav")
    assert [each.pairs[0].n for each in result.results] == [30, 8]
    assert [found.to_dict() for found in result.findings] == [{"code": "saved_with_weight", "column": "w"}]


def test_a_labelled_variable_stays_a_number():
    assert estimates("REG /DEP y /ENTER region.", STATISTICAL / "labelled-category.sav")[
        "region"
    ] == pytest.approx(-0.5)


def test_missing_codes_are_counted_as_the_script_leaves_them():
    (fit,) = run("RECODE x (-8 = 8).\nREG /DEP y /ENTER x.", STATISTICAL / "survey.sav").results
    (found,) = (each for each in fit.findings if isinstance(each, UserMissing))
    assert (found.column, found.codes, found.counts) == ("x", ["99"], [2])


LETTERS = {"s": ["b", "B", "a", "", "x", "c"], "n": [5, 9, None, 2, 5, 1], "f": [1, 1, 1, 0, 1, 1]}


@pytest.mark.parametrize(
    ("syntax", "codes"),
    [
        # PSPP 1.6.2 gives these.
        ("FILTER BY f.\nAUTORECODE n /INTO v.\nFILTER OFF.", [2, 3, None, None, 2, 1]),
        ("AUTORECODE VARIABLES=n /INTO v /DESCENDING /PRINT.", [2, 1, None, 3, 2, 4]),
        ("AUTORECODE n f /INTO v w /GROUP.", [4, 5, None, 3, 4, 2]),
        ("MISSING VALUES n (2).\nAUTORECODE n /INTO w.\nCOMPUTE v = VALUE(w).", [2, 3, None, 4, 2, 1]),
        ("MISSING VALUES n (2).\nAUTORECODE n /INTO v.", [2, 3, None, None, 2, 1]),
        # SPSS's manual puts a before B, where PSPP puts every capital first.
        ("AUTORECODE s /INTO v.", [4, 3, 2, 1, 6, 5]),
        ("AUTORECODE s /INTO v /BLANK=MISSING.", [3, 2, 1, None, 5, 4]),
    ],
)
def test_autorecode(syntax, codes):
    assert values_after(syntax, LETTERS) == codes


def test_digits_in_a_text_variable_are_text(tmp_path):
    pyreadstat.write_sav(DataFrame({"s": ["2", "10", "07"]}), tmp_path / "a.sav")
    assert values_after("AUTORECODE s /INTO v.", tmp_path / "a.sav") == [3, 2, 1]


def test_dates_are_seconds_as_in_spss():
    data = {"d": np.array(["1970-01-01", "1970-01-03"], dtype="datetime64[D]")}
    assert values_after("COMPUTE v = d.", data) == [12219379200, 12219379200 + 2 * 86400]
