"""Each kind of study on the page, and its study file, with no browser."""

import base64
import json
import re
import shutil
import tomllib
from dataclasses import replace
from html import unescape

import numpy as np
import polars as pl
import pytest
from support import ROOT

import ridgelab as rl
from ridgelab.common.errors import RidgelabError
from ridgelab.common.result import plain
from ridgelab.web.choices import Choices, File
from ridgelab.web.datasets import DataSet
from ridgelab.web.messages import on_the_page
from ridgelab.web.saved import choices_in
from ridgelab.web.views import VIEWS
from ridgelab.web.work import Work

FIXTURES = ROOT / "tests" / "study_file" / "fixtures"
SCENARIOS = [["scenario", "from", "to", "x2", "x3"], ['高 "a"', "1994", "1996", "5%", "2%"]]
SUPPORT = {"name": "支持 <b>", "scoring": "mean", "items": ["S1", "S2", "S3", "S4", "S5"], "reversed": ["S3"]}
NAMED = [
    SUPPORT,
    {"name": "engaged", "scoring": "sum", "items": ["E1", "E2"]},
    {"name": "intent", "calculation": "mean(I1 to I3)"},
    {"name": "unfinished", "scoring": "mean", "items": ["E3"]},
]
COLLINEAR = {"response": "y", "predictors": ["x1", "x2", "x3"]}
STUDIES = {
    "series": (
        "aviation.csv",
        {"response": "y", "predictors": ["x2", "x3"], "logs": ["y", "x2"]},
        {"scenarios": SCENARIOS, "tuning": {"ridge": {"k": "0,05"}}, "look": {"stars": "10%, 5%"}},
    ),
    "lags": (
        "aviation.csv",
        {
            "response": "y",
            "predictors": ["x2", "x3"],
            "lags": [["y", "1"], ["x2", "2"]],
            "differences": ["x3"],
        },
        {"signs": [["x2", "+"]]},
    ),
    "panel": (
        "regions.csv",
        {"response": "output", "predictors": ["capital", "labour", "year"], "categories": ["year"]},
        {},
    ),
    "yes_no": (
        "questionnaire.csv",
        {"response": "sex", "predictors": ["age", "I1", "I2"], "event": "female", "focus": ["I1"]},
        {"off": [["I2"]], "scenarios": SCENARIOS},
    ),
    "scales": (
        "questionnaire.csv",
        {
            "response": "intent",
            "predictors": [SUPPORT["name"], "age", "sex"],
            "named": NAMED,
            "baselines": [["sex", "male"]],
            "focus": [SUPPORT["name"]],
            "mediators": ["engaged"],
            "blocks": [[["age"], ["sex"]], []],
            "by": "sex",
            "also": ["age < 50"],
        },
        {},
    ),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def work(folder, file, variables, choices=()):
    codes = {"missing": "-999"} if file == "questionnaire.csv" else {}
    asked = {"data": {"name": file}, "options": codes, "variables": variables, **dict(choices)}
    return Work(Choices.parse(json.dumps(asked).encode()), DataSet(folder / file, file))


def text_of(view, asked):
    with on_the_page():
        return unescape(re.sub("(?s)<style.*?</style>|<[^>]*>", " ", VIEWS[view](asked)["html"]))


def saved_text(asked):
    return base64.b64decode(VIEWS["study_file"](asked)["base64"]).decode()


def opened(folder, text):
    """As the page opens a study file, and then its data."""
    choices = choices_in(text, "study.toml")
    first = Work(choices, DataSet(folder / choices.data.name, choices.data.name))
    if not choices.written:
        return first
    return Work(Choices.parse(json.dumps(plain(VIEWS["written"](first)["choices"])).encode()), first.data)


def run(folder, text):
    (folder / "study.toml").write_text(re.sub("(?m)^output = .*\n", "", text), "utf-8")
    return rl.run(folder / "study.toml")


def assert_same_study(found, wanted):
    def figures(study):
        slopes = sorted(row.estimate for row in study.fit.terms)
        return [*slopes, *np.sort([row.p_value for row in study.effects])]

    assert figures(found) == pytest.approx(figures(wanted), rel=1e-9, nan_ok=True)
    assert found.options.keywords.keys() == wanted.options.keywords.keys()
    assert (found.model.absorbed, found.model.n) == (wanted.model.absorbed, wanted.model.n)


@pytest.mark.parametrize("kind", STUDIES)
def test_the_saved_file_and_the_python_give_the_pages_study_and_the_file_opens_whole(folder, kind):
    asked = work(folder, *STUDIES[kind])
    text = saved_text(asked)
    assert opened(folder, text).choices == asked.choices
    assert_same_study(run(folder, text), asked.with_forecast)
    assert_same_study(opened(folder, text.split("[page]")[0]).with_forecast, asked.with_forecast)
    exec(VIEWS["code"](asked)["python"].rsplit("\n", 1)[0], names := {})  # noqa: S102
    assert_same_study(names["study"], asked.with_forecast)


@pytest.mark.parametrize("kind", ["panel", "yes_no", "scales"])
def test_every_view_that_stays_on_the_page_answers(folder, kind):
    asked = work(folder, *STUDIES[kind])
    views = ["offers", "terms", "diagnosis", "trace", "rules", "fit", "tables", "cost", "effects"]
    with on_the_page():
        shown = str([VIEWS[view](asked) for view in views])
    assert not re.search(r"--[a-z]{2}", re.sub("(?s)<style.*?</style>|<[^>]*>", "", shown))


def test_what_is_copied_holds_its_scenarios(folder):
    code = VIEWS["code"](work(folder, *STUDIES["series"]))
    assert code.keys() == {"toml", "python"}
    assert tomllib.loads(code["toml"])["scenarios"] == SCENARIOS
    assert repr(SCENARIOS) in code["python"]


def test_a_panels_grid_uses_its_units_and_an_empty_row_stops_nothing(folder):
    grid = [["year", "region", "capital", "roads"], ["2024", "Alder", "900", "1"], [""] * 4]
    asked = work(
        folder, "regions.csv", {"response": "output", "predictors": ["capital"]}, {"scenarios": grid}
    )
    assert VIEWS["blank"](asked)["notes"] == [("roads", "Not used")]
    assert tomllib.loads(VIEWS["code"](asked)["toml"])["scenarios"] == grid


def test_a_yes_or_no_is_logistic_with_its_event_and_its_roc_curve(folder):
    asked = work(folder, *STUDIES["yes_no"])
    offers = VIEWS["offers"](asked)
    assert (offers["events"], offers["two_numbers"]) == (("female", "male"), False)
    assert "logistic" in offers["methods"]
    assert not {"ols", "pls"} & {*offers["methods"]}
    assert "ROC curve" in text_of("effects", asked)
    shown = "".join(text_of(view, asked) for view in ("diagnosis", "effects"))
    assert "Odds ratio" in shown
    assert not re.search("(?<!Nagelkerke )R²|RMSE|east.squares", shown)
    words = [column["name"] for column in VIEWS["columns"](asked)["columns"] if column["two_words"]]
    assert words == ["sex"]


@pytest.mark.parametrize(("off", "warned"), [("stay", True), ("noise", False)])
def test_dropping_a_significant_term_of_a_yes_or_no_is_said_beside_the_switches(folder, off, warned):
    named = [{"name": "noise", "calculation": "sin(7 * age)"}]
    chosen = {"response": "readmitted", "predictors": ["age", "stay", "noise"], "named": named}
    assert (
        off in VIEWS["cost"](work(folder, "readmission.csv", chosen, {"off": [[off]]}))["verdict"]
    ) == warned


def test_the_diagnosis_leads_with_what_the_chapter_says_and_tables_have_their_own_numbers(folder):
    asked = work(folder, *STUDIES["panel"])
    first, more = (VIEWS["diagnosis"](asked)[part] for part in ("html", "more"))
    assert not re.search(r"near dependence|p \(classical\)", first)
    assert "Cluster-robust test" in first
    assert "p (classical)" in more
    numbers = re.findall(r"<b>Table\s(\d+)", VIEWS["effects"](asked)["html"])
    assert numbers == ["1", "2", "3"]
    assert "near dependence" in text_of("diagnosis", work(folder, "aviation.csv", COLLINEAR))


def test_two_numbers_are_logistic_unless_least_squares_is_chosen(folder):
    chosen = {"response": "old", "predictors": ["I1"], "named": [{"name": "old", "calculation": "age > 40"}]}
    assert work(folder, "questionnaire.csv", chosen).study.is_yes_no
    linear = work(folder, "questionnaire.csv", {**chosen, "family": "gaussian"})
    rows = pl.read_csv(folder / "questionnaire.csv").filter(pl.col("age") > 0, pl.col("I1") > 0)
    assert linear.study.fit.slopes == pytest.approx(np.polyfit(rows["I1"], rows["age"] > 40, 1)[:1])
    assert VIEWS["offers"](linear)["two_numbers"]
    assert not run(folder, saved_text(linear)).is_yes_no


@pytest.mark.parametrize(
    ("chosen", "absorbed"),
    [({}, ("region", "year")), ({"absorb": "none"}, ()), ({"absorb": "*", "absorbed": ["year"]}, ("year",))],
)
def test_a_panel_absorbs_its_units_and_periods_unless_others_are_chosen(folder, chosen, absorbed):
    asked = work(folder, "regions.csv", {"response": "output", "predictors": ["capital"], **chosen})
    assert asked.model.absorbed == run(folder, saved_text(asked)).model.absorbed == absorbed
    assert ("Mundlak" in text_of("effects", asked)) == (len(absorbed) == 2)


def test_alpha_follows_the_ticks_before_there_is_a_response(folder):
    rows = pl.read_csv(folder / "questionnaire.csv").select(SUPPORT["items"]).to_numpy().astype(float)
    rows = rows[(rows > 0).all(axis=1)]
    for sign, turned in ((1, []), (-1, ["S3"])):
        items = rows * [1, 1, sign, 1, 1]
        alpha = 5 / 4 * (1 - items.var(axis=0).sum() / items.sum(axis=1).var())
        asked = work(folder, "questionnaire.csv", {"named": [{**SUPPORT, "reversed": turned}]})
        assert f"α of 支持 <b> is {alpha:.3f}" in text_of("scales", asked)
    assert VIEWS["scales"](asked)["scales"][0]["text"] == "mean(S1, S2, reverse(S3, 1, 5), S4, S5)"


def test_each_question_has_its_section_and_a_bad_one_does_not_stop_the_fit(folder):
    file, variables, _choices = STUDIES["scales"]
    shown = text_of("effects", work(folder, file, variables))
    assert all(title in shown for title in ("Hierarchical", "Mediation", "Robustness", "Heterogeneity"))
    asked = work(folder, file, {**variables, "also": ["nothing > 1"]})
    assert VIEWS["fit"](asked)["rows"]
    with pytest.raises(RidgelabError, match="nothing"):
        VIEWS["effects"](asked)


@pytest.mark.parametrize(
    "chosen", [{"variables": {"predictors": ["x1"], "named": NAMED[3:]}}, {"tuning": {"ridge": {"k": "-"}}}]
)
def test_a_half_finished_study_opens_whole_and_does_not_run(folder, chosen):
    asked = work(folder, *STUDIES["series"][:2], {"scenarios": SCENARIOS, **chosen})
    assert "not finished" in VIEWS["study_file"](asked)["note"]
    assert opened(folder, saved_text(asked)).choices == asked.choices
    with pytest.raises(rl.OptionError, match="has no formula"):
        run(folder, saved_text(asked))


def test_an_edited_key_counts_for_more_than_the_saved_choices(folder):
    edited = (
        saved_text(work(folder, *STUDIES["series"])).replace("k = 0.05", "k = 0.2").replace("5%", "7%", 1)
    )
    study = opened(folder, edited).with_forecast
    assert (study.fit.ridge_k, study.options.scenarios[1][3]) == (0.2, "7%")


@pytest.mark.parametrize("take", [opened, run])
def test_a_key_that_is_added_at_the_end_of_a_saved_study_is_not_passed_over(folder, take):
    with pytest.raises(rl.OptionError, match=r"'where' stands below \[page\]"):
        take(folder, saved_text(work(folder, *STUDIES["series"])) + 'where = "year > 1980"\n')


AVIATION, REGIONS = 'data = "aviation.csv"\n', 'data = "regions.csv"\n'


@pytest.mark.parametrize(
    "text",
    [
        AVIATION + 'formula = "y ~ . - year"\nselect = true\nkeep = "x1"\nwhere = "year > 1978"',
        AVIATION + 'formula = "log(y) ~ x3^2 + log(x1)*x2 + x3"\ndrop = ["x3^2"]\nk = 0.1\nbounds = "x2=0:"',
        AVIATION + 'formula = "y ~ poly(center(x1), 2) + I(x2*x3) + x2 + x3"\nmethod = "Lasso"\nseed = 3',
        AVIATION + 'formula = "diff(y) ~ lag(diff(y)) + diff(x1)"\nheader-row = 1\nmissing = ["x1=-9"]',
        REGIONS + 'formula = "output ~ capital + region + factor(year)"\nerrors = "cr1"',
        REGIONS + 'formula = "output ~ capital"\nabsorb = ["region"]\ncluster = "year"',
        REGIONS + """formula = 'output ~ capital*factor(region, "Oak")'\nabsorb = "none"\n""",
    ],
)
def test_a_file_written_by_hand_opens_as_the_study_that_it_runs(folder, text):
    assert_same_study(opened(folder, text).with_forecast, run(folder, text))


def test_a_square_in_the_manner_of_r_is_a_plain_square(folder):
    assert opened(folder, AVIATION + 'formula = "y ~ x1 + I(x1^2)"').typed.formula == "y ~ x1 + x1^2"


def test_the_examples_open_and_the_page_names_the_file_that_it_cannot_reach(folder):
    text = (folder / "questionnaire.toml").read_text()
    assert_same_study(opened(folder, text).with_forecast, run(folder, text))
    assert [each.reversed for each in opened(folder, text).variables.named] == [("S3",), (), ()]
    choices = choices_in((folder / "aviation.toml").read_text(), "")
    assert (
        "aviation-scenarios.csv"
        in VIEWS["written"](Work(choices, DataSet(folder / "aviation.csv", "")))["note"]
    )


@pytest.mark.parametrize(
    ("formula", "named"),
    [
        ("y ~ sqrt(x1) + x2", "sqrt(x1)"),
        ("y/x1 ~ x2", "y/x1"),
        ("y ~ x1 + log(x1)", "x1"),
        ("y ~ x1^3 + x2", "x1^3"),
        ("y ~ x1^2", "x1^2"),
        ("y ~ x1 + x1:x2", "x1:x2"),
        ("y ~ x1 + lag(x1)", "x1"),
        ("y ~ log(x1, 2)", "log(x1, 2)"),
        ("y ~ x1 + factor(year > 1985)", "year > 1985"),
        ("y ~ x1 - 1", "- 1"),
    ],
)
def test_what_the_page_cannot_show_is_named_and_no_other_study_is_shown(folder, formula, named):
    with pytest.raises(rl.OptionError, match=f"no control .*{re.escape(named)}"):
        opened(folder, f'{AVIATION}formula = "{formula}"')


def test_a_study_of_format_1_is_still_pooled_and_by_least_squares(folder):
    variables = {"response": "output", "predictors": ["capital"]}
    text = json.dumps({"ridgelab_study": 1, "data": {"name": "regions.csv"}, "variables": variables})
    assert opened(folder, text).model.absorbed == ()
    assert opened(folder, (FIXTURES / "format-1.json").read_text()).study.fit.ridge_k == 0.08


def test_a_study_of_format_2_opens_and_runs_and_a_later_one_is_refused(folder):
    text = (FIXTURES / "format-2.toml").read_text("utf-8")
    again = opened(folder, text)
    assert (
        replace(again.choices, data=File(name="questionnaire.csv"))
        == work(folder, *STUDIES["scales"]).choices
    )
    assert_same_study(run(folder, text), again.with_forecast)
    with pytest.raises(rl.OptionError, match="this version"):
        choices_in(text.replace("format = 2", "format = 3"), "study.toml")
