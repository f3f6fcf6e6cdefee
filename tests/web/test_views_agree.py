"""The page has no arithmetic or parsing of its own."""

import json
import re
from html import unescape

import numpy as np
import pytest
from browsing import PLAIN_NAMES, write_table
from support import AVIATION

import ridgelab as rl
from ridgelab.common.errors import DataError
from ridgelab.web.choices import Choices
from ridgelab.web.datasets import DataSet
from ridgelab.web.messages import refusal
from ridgelab.web.views import VIEWS
from ridgelab.web.work import Work

TWO = {"predictors": ["x1", "x2"]}


@pytest.fixture(scope="module")
def aviation():
    return DataSet(AVIATION, "a.csv")


@pytest.fixture(scope="module")
def folded(tmp_path_factory):
    """Too many rows to leave out each, so the seed matters."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 1)) + 0.1 * rng.normal(size=(300, 5))
    rows = np.c_[x[:, :2].sum(axis=1) + rng.normal(size=300), x]
    return DataSet(write_table(tmp_path_factory.mktemp("folded") / "a.csv", PLAIN_NAMES[1:], rows), "a.csv")


def work(data, variables=(), **choices):
    variables = {"response": "y", "predictors": PLAIN_NAMES[2:], **dict(variables)}
    return Work(Choices.parse(json.dumps({"variables": variables, **choices}).encode()), data)


def first_table(html):
    rows = re.findall("(?s)<tr.*?</tr>", re.search("(?s)<tbody.*?</tbody>", html)[0])
    cells = (re.findall(r"(?s)<t[hd]\b[^>]*>(.*?)</t[hd]>", row) for row in rows)
    return [[unescape(re.sub("<.*?>", "", cell)).strip() for cell in row] for row in cells]


@pytest.mark.parametrize(
    ("data", "choices"),
    [
        ("aviation", {"method": "lasso", "select": True}),
        ("aviation", {"method": "pcr", "off": [["x3"]], "tuning": {"pcr": {"components": "2"}}}),
        ("aviation", {"method": "stepwise", "off": [["x3"]]}),
        ("aviation", {"tuning": {"ridge": {"k": "0.08"}}, "signs": [["x2", "+"]], "off": [["x3"]]}),
        ("folded", {"method": "lasso", "tuning": {"lasso": {"seed": "7"}}}),
    ],
)
def test_the_other_estimators_are_compared_with_your_choice_itself(request, data, choices):
    asked = work(request.getfixturevalue(data), **choices)
    cost, compared = VIEWS["cost"](asked), first_table(VIEWS["estimators"](asked)["html"])
    name = first_table(cost["html"])[-1][0].removeprefix("Your choice: ")
    assert [row[-2] for row in compared if row[0] == name] == [cost["rmse"]]
    assert len({row[0] for row in compared}) == len(compared) > 8
    rivals = {row[0]: row[-1] for row in first_table(cost["html"])[:-1]}  # Those after the drops come last.
    assert all(row[-2] == rivals.get(row[0], row[-2]) for row in compared)


def test_a_drop_is_judged_as_the_report_judges_it(aviation):
    for off in (["x3"], ["x4", "x5"]):
        study = rl.analyze(rl.Model(AVIATION, "y ~ . - year"), k=0.08, drop=off)
        cost = VIEWS["cost"](work(aviation, off=[[term] for term in off], tuning={"ridge": {"k": "0.08"}}))
        assert bool(cost["verdict"]) == study.smaller_model.rejected == (len(off) == 2)
        assert f"{study.validation.rmse:.3g}" in cost["drop"]
    assert VIEWS["cost"](work(aviation))["drop"] == ""


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [
        ("情景|时期|x1增长率|x2 growth (%)\nA|1994-2003|5%|3", True),
        ('case|year|"x1\n(%)"|x2\nA|1994|5|3', True),
        ("Table 3\n|1994|1995\nx1|5%|4%\nx2|3%|2%", True),
        ("scenario,from,to,x1,x2\nA,1994,2003,5%,3%", True),
        ("Low|1994|2003|1%|1%\nx1 growth|1994|2003|5%|1%", False),
        ("x1|5%|4%\nx2|3%|2%", False),
        ("Scenario 1\nScenario 2", False),
        ("1,5\n2,5", False),
        ("x1|x2", False),
    ],
)
def test_pasted_text_is_a_whole_table_only_under_names_of_its_own(aviation, text, is_whole):
    cells = VIEWS["pasted"](work(aviation, TWO, scenarios=[[text.replace("|", "\t")]]))
    assert cells == (None if is_whole else [line.split("|") for line in text.split("\n")])


@pytest.mark.parametrize(
    "grid",
    [
        [["year", "x1", "x2"], ["next", "high", "low"], ["1995", "5%", "3%"]],
        [["name", "1994", "1995"], ["", "", "-99"]],
    ],
)
def test_an_error_in_the_grid_asks_nothing_about_reading(aviation, grid):
    with pytest.raises(DataError) as caught:
        VIEWS["forecast"](work(aviation, TWO, scenarios=grid))
    assert refusal(caught.value)["error"]["reading"] == []


@pytest.mark.parametrize("model", ["a + b*(x1 >= 7020)", "a + b*(x1＞＝7020)", "y = a + b*(x1 >= 7020)"])
def test_a_typed_model_may_compare(aviation, model):
    rows = np.loadtxt(AVIATION, delimiter=",", skiprows=1)
    html = VIEWS["nonlinear"](work(aviation, {"predictors": ["x1"]}, curve={"model": model}))["html"]
    assert f"{rows[rows[:, 2] < 7020, 1].mean():.1f}" in html
