"""User-missing text and logical values, as IBM's manual describes them."""

import pandas as pd
import pytest
from scripts import refusal, run, values_after

import ridgelab as rl

DATA = {"g": [1, 2, 3, 0], "d": [1, 0, None, 1], "s": ["A", "b", "DK", ""], "y": [7.0, 1.0, 5.0, 4.0]}


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("s = 'b'", [0, 1, 0, 0]),
        ("s <> 'A'", [0, 1, 1, 1]),
        ("s = 'DK'", [0, 0, 1, 0]),
        ("ANY(s, 'DK', 'A')", [1, 0, 1, 0]),
        ("NOT (s = '')", [1, 1, 1, 0]),
        ("MISSING(s)", [0, 0, 1, 0]),
        ("NMISS(s, d, g)", [0, 1, 2, 0]),
        ("NVALID(s, d)", [2, 2, 0, 2]),
        ("g = 2", [0, None, 0, 0]),
    ],
)
def test_a_user_missing_text_is_valid_but_to_the_functions_of_missing_values(expression, values):
    assert values_after(f"MISSING VALUES s ('DK') g (2).\nCOMPUTE v = {expression}.", DATA) == values


def test_a_user_missing_text_takes_its_branch_and_is_selected():
    declared = "MISSING VALUES s ('DK').\n"
    branches = "DO IF s = 'A'.\nCOMPUTE v = 1.\nELSE.\nCOMPUTE v = 0.\nEND IF."
    assert values_after(declared + branches, DATA) == [1, 0, 0, 0]
    assert values_after(declared + "SELECT IF s <> 'A'.", DATA, "g") == [2, 3, 0]
    assert values_after("COMPUTE v = s = 'DK'.\n" + declared, DATA) == [0, 0, 1, 0]
    assert refusal("COMPUTE v = MISSING(s).\n" + declared, DATA) == ("needs_execute", 2)


def test_a_nonlinear_model_keeps_the_cases_with_a_user_missing_text():
    model = "MODEL PROGRAM p=1 q=1.\nCOMPUTE pred = p + q * (s = 'DK').\nNLR y."
    (fit,) = run(f"MISSING VALUES s ('DK').\n{model}", DATA).results
    assert list(fit.coefficients.values()) == pytest.approx([4, 1])


@pytest.mark.parametrize(
    ("syntax", "line"),
    [
        ("SELECT IF (g = 1 OR 2).", 1),
        ("SELECT IF g.", 1),
        ("SELECT IF d / 2.", 1),
        ("SELECT IF -d.", 1),
        ("IF (g) v = 1.", 1),
        ("COMPUTE v = g AND d.", 1),
        ("COMPUTE v = ~g.", 1),
        ("COMPUTE v = 1 + (d | y).", 1),
        ("DO IF g.\nEND IF.", 1),
        ("DO IF g = 2.\nELSE IF g.\nEND IF.", 2),
        ("REGRESSION /SELECT g = 1 OR 2 /DEP y /ENTER d.", 1),
        ("MODEL PROGRAM p=1.\nCOMPUTE pred = p.\nIF (g = 1 OR 2) pred = 2 * p.\nNLR y.", 4),
        ("MODEL PROGRAM p=1.\nCOMPUTE pred = p.\nIF (g) pred = 2 * p.\nNLR y.", 4),
    ],
)
def test_a_logical_value_is_0_or_1_or_missing(syntax, line):
    assert refusal(syntax, DATA) == ("not_logical", line)


@pytest.mark.parametrize(
    ("syntax", "values"),
    [
        ("IF (d) v = 1.", [1, None, None, 1]),
        ("COMPUTE v = d OR g = 3.", [1, 0, 1, 1]),
        ("COMPUTE v = NOT g = 2.", [1, 0, 1, 1]),
        ("IF (g < 2) v = NOT g.", [0, None, None, 1]),
        ("DO IF g > 1.\nELSE IF g.\nCOMPUTE v = g AND 1.\nEND IF.", [1, None, None, None]),
        ("MISSING VALUES g (2, 3).\nCOMPUTE v = NOT g.", [0, None, None, 1]),
        ("COMPUTE v = g.\nFILTER BY g.", [1, 2, 3]),
    ],
)
def test_other_values_stop_nothing_where_no_condition_meets_them(syntax, values):
    assert values_after(syntax, DATA) == values


def test_the_refusal_shows_the_value_and_how_to_write_the_condition():
    with pytest.raises(rl.FormulaError, match=r"one is 7\..*g = 1 OR g = 2"):
        run("SELECT IF g = 1 OR 7.", DATA)


def test_a_number_that_the_script_leaves_valid_is_data():
    data = {"y": [3, 1, 4, 1, 5, 9, 2, 6, 5, -999, -999], "x": list(range(11))}
    assert run("REGRESSION /DEP y /ENTER x.", data).results[0].summary.n == 11


@pytest.mark.parametrize("in_file", [False, True])
def test_a_row_that_may_be_a_total_stops_only_a_procedure_that_uses_it(tmp_path, in_file):
    data = {"s": ["a", "OECD", "b", "c", "d"], "v": [3, 40, 1, 4, 2], "x": [2, 9, 7, 1, 8]}
    if in_file:
        pd.DataFrame(data).to_csv(data := tmp_path / "d.csv", index=False)
    assert values_after("SELECT IF s <> 'OECD'.", data) == [3, 1, 4, 2]
    assert values_after("SORT CASES BY v (D).\nCOMPUTE f = v < 9.\nFILTER BY f.", data) == [4, 3, 2, 1]
    assert refusal("SELECT IF s <> 'a'.\nCORR v x.", data) == ("doubtful_totals", 2)
