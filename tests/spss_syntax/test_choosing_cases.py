"""SPLIT FILE, and REGRESSION's /SELECT and /MISSING PAIRWISE."""

import numpy as np
import pandas as pd
import pytest
from scripts import estimates, refusal, run, values_after
from support import SMALL

import ridgelab as rl

FRAME = pd.DataFrame(SMALL)
SPLIT = "SORT CASES BY g.\nSPLIT FILE SEPARATE BY g.\n"
FIT = "REGRESSION /DEPENDENT y /METHOD=ENTER a"


def line(frame):
    return np.polyfit(frame.a, frame.y, 1)


def test_each_group_gets_its_own_result():
    result = run(f"{SPLIT}{FIT}.\nSPLIT FILE OFF.\n{FIT}.")
    slopes = [line(frame)[0] for frame in (FRAME[FRAME.g == 0], FRAME[FRAME.g == 1], FRAME)]
    assert [fit.coefficients["a"] for fit in result.results] == pytest.approx(slopes)
    assert [each.get("group") for each in result.to_dict()["results"]] == [{"g": "0"}, {"g": "1"}, None]
    assert "REGRESSION (line 3): g = 1" in result.text(lang="en")


@pytest.mark.parametrize(
    "command",
    [
        "CORRELATIONS y a.",
        "RIDGEREG DEP=y /ENTER a b /K=.1.",
        "CURVEFIT y.",
        "MODEL PROGRAM p=1.\nCOMPUTE pred = a ** p.\nNLR y.",
    ],
)
def test_a_group_is_analysed_as_if_it_had_been_selected(command):
    second = run(SPLIT + command).results[1]
    assert second.text(lang="en") == run(f"SELECT IF g = 1.\n{command}").results[0].text(lang="en")


def test_saved_variables_and_z_scores_are_within_groups():
    groups = [frame for _, frame in FRAME.groupby("g")]
    residuals = np.concatenate([each.y - np.polyval(line(each), each.a) for each in groups])
    saved = values_after(f"{SPLIT}{FIT} /SAVE RESID.\nSPLIT FILE OFF.", SMALL, "RES_1")
    assert saved == pytest.approx(residuals)
    scores = np.concatenate([(each.a - each.a.mean()) / each.a.std() for each in groups])
    assert values_after(f"{SPLIT}DESCRIPTIVES a /SAVE.\nSPLIT FILE OFF.", SMALL, "Za") == pytest.approx(
        scores
    )


def test_a_group_that_is_too_small_does_not_stop_the_others():
    result = run(f"IF (a = 8) g = $SYSMIS.\n{SPLIT}{FIT}.")
    assert [fit.summary.n for fit in result.results] == [4, 3]
    assert [found.to_dict() for found in result.findings] == [
        {"code": "group_not_analysed", "line": 4, "group": {"g": "."}}
    ]
    assert "Too few rows" in result.text(lang="en")
    assert refusal(f"SPLIT FILE BY a.\n{FIT}.") == ("too_few_rows", 2)


def test_a_split_needs_sorted_cases_and_may_be_temporary():
    assert refusal(f"SPLIT FILE BY g.\n{FIT}.") == ("split_not_sorted", 2)
    result = run(f"SORT CASES BY g.\nTEMPORARY.\nSPLIT FILE BY g.\n{FIT}.\n{FIT}.")
    assert [each.cases for each in result.procedures] == [4, 4, 8]


@pytest.mark.parametrize(
    ("test", "query"), [("g EQ 1", "g == 1"), ("g = 1", "g == 1"), ("b >= 3", "b >= 3"), ("b ~= 3", "b != 3")]
)
def test_select_fits_some_cases_and_predicts_all(test, query):
    syntax, chosen = (
        f"REGRESSION /SELECT={test} /DEPENDENT y /ENTER a /SAVE PRED(v) COOK.",
        FRAME.query(query),
    )
    result = run(syntax)
    assert result.procedures[0].cases == len(chosen)
    assert [found.command for found in result.findings] == ["REGRESSION /SAVE COOK"]
    assert values_after(syntax, SMALL) == pytest.approx(np.polyval(line(chosen), FRAME.a))


def with_gaps():
    rng = np.random.default_rng(5)
    frame = pd.DataFrame(
        rng.normal(size=(40, 3)) @ [[1, 0.5, 1], [0, 1, 1], [0, 0, 1]] + 10, columns=list("aby")
    )
    return frame.mask(rng.random(frame.shape) < 0.15).assign(w=rng.integers(1, 4, 40))


@pytest.mark.parametrize("weighted", [False, True])
def test_pairwise_regression_solves_the_pairwise_correlations(weighted):
    data = with_gaps()
    syntax = "WEIGHT BY w.\n" * weighted + "REG /MISSING PAIRWISE /DESCRIPTIVES /STAT ALL /DEP y /ENTER a b."
    frame = (data.loc[data.index.repeat(data.w)] if weighted else data)[list("aby")]
    r, scale, present = frame.corr().to_numpy(), frame.y.std() / frame[["a", "b"]].std(), frame.notna() * 1
    n, beta = (present.T @ present).min(axis=None), np.linalg.solve(r[:2, :2], r[:2, 2])
    errors = np.sqrt((1 - beta @ r[:2, 2]) / (n - 3) * np.linalg.inv(r[:2, :2]).diagonal()) * scale
    result = run(syntax, data)
    constant, *slopes = result.results[0].terms
    assert result.results[0].summary.n == n
    assert [term.estimate for term in slopes] == pytest.approx(list(beta * scale), rel=1e-10)
    assert [term.std_error for term in slopes] == pytest.approx(list(errors), rel=1e-10)
    assert constant.estimate == pytest.approx(frame.y.mean() - frame[["a", "b"]].mean() @ (beta * scale))
    assert "$N" not in result.text(lang="en") + str(result.to_dict())


def test_pairwise_regression_predicts_but_has_no_rows_to_diagnose():
    data, syntax = with_gaps(), "REG /MISSING PAIRWISE /DEP y /ENTER a /RESIDUALS DURBIN /SAVE PRED(v)."
    result = run(syntax, data)
    assert [found.command for found in result.findings] == ["REGRESSION /RESIDUALS"]
    constant, slope = result.results[0].coefficients.values()
    assert np.array(values_after(syntax, data), float) == pytest.approx(
        constant + slope * data.a.to_numpy(), nan_ok=True
    )
    with pytest.raises(rl.RidgelabError):
        rl.residuals(result.results[0])


def test_pairwise_is_listwise_on_complete_data():
    assert estimates("REG /MISSING PAIRWISE /ORIGIN /DEP y /ENTER a b.") == estimates(
        "REG /ORIGIN /DEP y /ENTER a b."
    )


def test_correlations_that_no_data_could_have_are_refused():
    up, gap = [1.0, 2, 3, 4, 5], [None] * 5
    data = {"y": up + up + gap, "a": up + gap + up, "b": gap + up + up[::-1]}
    assert refusal("REG /MISSING PAIRWISE /DEP y /ENTER a b.", data) == ("inconsistent_correlations", 1)
