"""LOGISTIC REGRESSION, against statsmodels on dummies that are made by hand."""

import numpy as np
import pytest
import statsmodels.api as sm

import ridgelab as rl
from ridgelab.common.errors import RidgelabError

RNG = np.random.default_rng(3)
A, G = RNG.normal(size=120), RNG.choice([2.0, 5.0, 10.0], 120)
Y = (RNG.logistic(size=120) < A + (G == 5)) * 1.0
DATA = {"y": Y + 1, "a": A, "g": G, "s": np.where(G == 2, "p", np.where(G == 5, "q", "r"))}


def run(rest, data=DATA):
    return rl.spss(f"TITLE 'x'.\nLOGISTIC REGRESSION {rest}.", data=data)


def logit(*columns, rows=slice(None)):
    return sm.Logit(Y[rows], sm.add_constant(np.column_stack(columns) * 1.0)[rows]).fit(disp=0)


@pytest.mark.parametrize(
    ("rest", "columns"),
    [
        ("VARIABLES y /METHOD=ENTER a g", (A, G)),
        ("y WITH a g /CATEGORICAL g", (A, G == 2, G == 5)),
        ("VAR=y /ENTER a s", (A, G == 2, G == 5)),
        ("VARIABLES y /METHOD=ENTER a g /CONTRAST (g)=Indicator", (A, G == 2, G == 5)),
        ("VARIABLES y /METHOD=ENTER a g /CONTRAST (g)=Indicator(1)", (A, G == 5, G == 10)),
        ("VARIABLES y /METHOD=ENTER a g /CONTRAST (g)=Indicator(2)", (A, G == 2, G == 10)),
        ("VARIABLES y /METHOD=ENTER a g a*g /CATEGORICAL=g", (A, G == 2, G == 5, A * (G == 2), A * (G == 5))),
    ],
)
def test_the_event_and_the_reference_are_the_last_values(rest, columns):
    assert run(rest).results[0].columns.estimate == pytest.approx(logit(*columns).params)


def test_blocks_are_tested_in_turn_on_the_same_cases():
    data, rows = DATA | {"g": np.where(np.arange(120) < 9, np.nan, G)}, slice(9, None)
    result = run(
        "VARIABLES y /METHOD=ENTER a /METHOD=ENTER g /CONTRAST (g)=Indicator /PRINT=GOODFIT CI(90) CORR"
        " /CRITERIA=PIN(0.05) POUT(0.10) ITERATE(20) CUT(0.6)",
        data,
    )
    fit, first, both = result.results[0], logit(A, rows=rows), logit(A, G == 2, G == 5, rows=rows)
    assert [step.chi_squared for step in fit.steps] == pytest.approx([first.llr, both.llr - first.llr])
    assert [term.estimate for term in fit.step_terms[0]] == pytest.approx(first.params)
    assert fit.columns.conf_low == pytest.approx(both.conf_int(0.1)[:, 0])
    (joint,) = result.procedures[0].outcomes[0].joint_tests
    assert joint.chi_squared == pytest.approx(both.wald_test(np.eye(4)[2:], scalar=True).statistic)
    counts = result.procedures[0].outcomes[0].classification
    assert [list(counts.others), list(counts.events)] == both.pred_table(0.6).tolist()
    assert [found.command for found in result.findings] == ["TITLE", "LOGISTIC REGRESSION /PRINT CORR"]
    assert "Stepwise" not in result.text()


def test_the_reference_is_the_last_category_of_the_cases_that_are_used():
    data = DATA | {"a": np.where(G == 10, np.nan, A)}
    fit = run("VARIABLES y WITH a g /METHOD=ENTER g /CATEGORICAL g", data).results[0]
    assert fit.columns.estimate == pytest.approx(logit(G == 2, rows=G != 10).params)


@pytest.mark.parametrize(
    "rest",
    [
        "/METHOD=FSTEP(LR) a",
        "/METHOD=ENTER g /CONTRAST (g)=Deviation",
        "/METHOD=ENTER g /CONTRAST (g)=Indicator(5)",
        "/METHOD=ENTER g /CATEGORICAL g /ORIGIN",
        "/METHOD=ENTER a /SELECT=g EQ 2",
        "/METHOD=ENTER a /SAVE=PRED",
        "/METHOD=ENTER a /MISSING=INCLUDE",
    ],
)
def test_the_rest_is_refused_with_its_line(rest):
    with pytest.raises(RidgelabError) as refused:
        run(f"VARIABLES y {rest}")
    assert (refused.value.code, refused.value.details["line"]) == ("unsupported_syntax", 2)
