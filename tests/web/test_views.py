"""What the server derives from the choices, with no browser."""

import json
import re
import runpy
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from support import AVIATION, ROOT

import ridgelab.web
from ridgelab.cli import main
from ridgelab.common.errors import RidgelabError
from ridgelab.common.i18n import LANGUAGES, language
from ridgelab.estimators.registry import estimators_for
from ridgelab.report.document import Column, Table
from ridgelab.study.forecasting.grid import as_csv, as_source
from ridgelab.web import methods, scenarios
from ridgelab.web.choices import Choices, typed_value
from ridgelab.web.datasets import DataSet
from ridgelab.web.markup import markup
from ridgelab.web.messages import on_the_page, refusal
from ridgelab.web.views import VIEWS
from ridgelab.web.words import OPTION_LABELS, page_words
from ridgelab.web.work import Work

PREDICTORS = ["x1", "x2", "x3", "x4", "x5"]
NOT_ON_THE_PAGE = re.compile(
    r"--[a-z]{2}|factor\(\)|\bI\(|of ~|\bformula\b(?! would)|ridgelab [a-z]|\bcommand\b"
)


def work(data, variables=(), **choices):
    variables = {"response": "y", "predictors": PREDICTORS, **dict(variables)}
    return Work(Choices.parse(json.dumps({"variables": variables, **choices}).encode()), data)


def table(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    return DataSet(tmp_path / "a.csv", "a.csv")


def refused(view, asked):
    with pytest.raises(RidgelabError) as caught:
        VIEWS[view](asked)
    return refusal(caught.value)["error"]


@pytest.fixture(scope="module")
def aviation():
    return DataSet(AVIATION, "a.csv")


def test_moving_k_and_switching_terms_need_no_rows(monkeypatch):
    opened = DataSet(AVIATION, "a.csv")
    rows = {"time": "none"}
    VIEWS["fit"](work(opened, rows))
    monkeypatch.setattr(type(opened.source({})), "blocks", None)
    changed = work(opened, rows, tuning={"ridge": {"k": "0.08"}}, off=[["x1"]])
    assert len(VIEWS["trace"](changed)["curves"]) == 4
    assert VIEWS["fit"](changed)["k"] == 0.08


@pytest.mark.parametrize("method", estimators_for("gaussian"))
def test_every_estimator_is_offered_and_names_nothing_that_the_page_lacks(aviation, method):
    assert method in [each["name"] for each in methods.menu()]
    asked = work(aviation, method=method, signs=[["x2", "+"]], off=[["x3"]])
    with on_the_page():
        shown = [VIEWS[view](asked) for view in ("fit", "tables", "cost", "effects")]
    assert asked.study.fit.estimator == method
    assert not NOT_ON_THE_PAGE.search(re.sub("<style.*?</style>|<[^>]*>", "", str(shown)))


def test_every_option_of_an_estimator_has_a_label_and_every_entry_of_its_menu_fits(aviation):
    for method in methods.menu():
        for option in method["options"]:
            assert option["name"] in {"k", "d", *OPTION_LABELS}
            for _text, value in option["entries"]:
                tuning = {method["name"]: {option["name"]: value}}
                assert VIEWS["fit"](work(aviation, method=method["name"], tuning=tuning))["rows"]


def test_curves_and_typed_models_speak_of_no_formula(tmp_path):
    data = table(tmp_path, "y,t\n" + "".join(f"{3**at + at},{2000 + at}\n" for at in range(9)))
    with on_the_page():
        more = VIEWS["families"](work(data, {"predictors": ["t"]}))["more"]
    assert "counting years from 2000" in more
    for model in ("a * x", "2 * t"):
        error = refused("nonlinear", work(data, {"predictors": ["t"]}, curve={"model": model}))
        assert not NOT_ON_THE_PAGE.search(error["message"])


def test_a_term_is_known_by_its_columns_whatever_its_form(aviation):
    forms = {"logs": ["x2"], "squares": ["x2"], "centred": ["x2"], "products": [["x4", "x2"]]}
    asked = work(aviation, forms, off=[["x2", "x2"], ["x2", "x4"]])
    assert asked.study.fit.design.names == ("x1", "center(ln(x2))", "x3", "x4", "x5")


@pytest.mark.parametrize(
    ("name", "written"), [("rail km", "rail km"), ("率(%)", "率(%)"), ("a-b", "`a-b`"), ("2020", "`2020`")]
)
def test_backticks_are_written_only_where_the_meaning_needs_them(tmp_path, name, written):
    data = table(tmp_path, f"y,a,b,{name}\n1,2,3,4\n2,1,5,3\n4,7,1,1\n3,3,2,9\n")
    model = work(data, {"predictors": [name]}).model
    assert (model.formula, model.design.variables) == (f"y ~ {written}", ((name,),))


@pytest.mark.parametrize(
    ("text", "value"),
    [("1.624E−5", 1.624e-5), ("0,08", 0.08), ("０。５", 0.5), ("0,001", 0.001), ("GCV", "gcv")],
)
def test_a_number_is_read_as_it_is_printed_or_typed(text, value):
    assert typed_value("k", "number_or_name", text) == value


def test_bounds_may_be_typed_in_full_width_and_their_names_stay():
    assert typed_value("bounds", "bounds", "エネルギー（万）＝−１：０。５，b=:0") == {
        "エネルギー（万）": (-1, 0.5),
        "b": (-np.inf, 0),
    }


def test_a_panels_scenarios_are_a_click_from_being_read_as_values(tmp_path):
    rows = [
        f"{unit},{2000 + at},{(at * 7 + ord(unit)) % 5},{(at * ord(unit)) % 9}\n"
        for unit in "abcd"
        for at in range(6)
    ]
    data = table(tmp_path, "region,year,y,x\n" + "".join(rows))
    grid = {
        "variables": {"predictors": ["x"]},
        "scenarios": [["case", "from", "to", "region", "x"], ["s", "2006", "2008", "b", "5"]],
    }
    assert VIEWS["blank"](work(data, grid["variables"]))["lacking"] == ("region", "x")
    (remedy,) = refused("forecast", work(data, **grid))["remedies"]
    assert remedy["settings"] == [{"part": "forecast", "name": "holds", "value": "values"}]
    study = work(data, **grid, forecast={"holds": "values"}).with_forecast
    wanted = study.predict({"region": ["b"] * 3, "year": [2006, 2007, 2008], "x": [5] * 3})
    assert study.forecast.scenarios[0].pred_low == pytest.approx(wanted.pred_low)


def test_the_command_leaves_out_the_same_rows_where_a_name_has_a_comma(tmp_path, monkeypatch, capsys):
    data = table(tmp_path, 'y,"age, years"\n1,2\n2,1\n4,7\n3,3\n5,99\n6,8\n')
    asked = work(data, {"predictors": ["age, years"]}, missing=[["age, years", "99"]])
    monkeypatch.chdir(tmp_path)
    assert main([*shlex.split(VIEWS["code"](asked)["command"])[1:], "--json"]) == 0
    slope = json.loads(capsys.readouterr().out)["fit"]["terms"][1]["estimate"]
    assert slope == pytest.approx(np.polyfit([2, 1, 7, 3, 8], [1, 2, 4, 3, 6], 1)[0])


def test_a_comma_that_may_mark_thousands_is_refused(aviation):
    assert "1,000" in refused("fit", work(aviation, tuning={"ridge": {"k": "1,000"}}))["message"]


def test_every_drop_has_its_reason(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 2))
    rows = np.c_[x.sum(axis=1) + rng.normal(size=80), x, x[:, :1] * np.arange(2, 17)]
    names = [f"v{at}" for at in range(17)]
    data = table(tmp_path, "\n".join(",".join(map(str, row)) for row in [["y", *names], *rows]))
    for select in (False, True):
        shown = VIEWS["suggestion"](work(data, {"predictors": names}, select=select))
        assert shown["count"] == shown["html"].count("<li>") == 15
        assert ("was dropped" in shown["html"]) == select


@pytest.mark.parametrize(
    ("text", "ticked"),
    [
        ("case,v,dose\n1,5,1\n2,3,2\n3,9,3\n4,1,4\n", ("v", "dose")),
        ("x,v,Year\n1,5,2001\n1,3,2001\n2,9,2002\n4,1,2002\n", ("x", "v")),
    ],
)
def test_years_and_row_numbers_start_unticked(tmp_path, text, ticked):
    assert VIEWS["columns"](work(table(tmp_path, text)))["first"].predictors == ticked


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_message_names_the_pages_menus_and_its_remedies_can_be_clicked(tmp_path, lang):
    data = table(tmp_path, "y,day\n1,01/02/2020\n2,02/03/2020\n4,03/04/2020\n3,04/05/2020\n")
    with language(lang):
        error, words = refused("terms", work(data, {"predictors": ["day"]})), page_words()
    assert all(words[key] in error["message"] for key in ("date_order", "dmy"))
    assert "--" not in error["message"]
    assert [{"part": "options", "name": "date_order", "value": "dmy"}] in [
        remedy["settings"] for remedy in error["remedies"]
    ]


def test_a_users_text_that_looks_like_a_flag_stays_as_it_is(tmp_path):
    data = table(tmp_path, "y,x\n" + "".join(f"{at % 7},{at % 5}\n" for at in range(20)) + "3,--sheet\n")
    assert "'--sheet'" in refused("terms", work(data, {"predictors": ["x"]}))["message"]


def test_the_file_of_scenarios_runs_nothing_in_a_spreadsheet_and_reads_back_the_same():
    grid = [
        ("scenario", "from", "to", "x1"),
        ("=cmd|a", "1994", "1995", "-4%"),
        ("b", "1994", "1995", "0.5%"),
    ]
    assert b"\n=" not in as_csv(grid)
    assert scenarios.grid_of(as_source(grid)) == grid


def test_a_long_table_advises_no_file_that_the_page_lacks():
    shown = unescape(markup([Table("Long", [Column("a")], [["one"], ["two"], ["three"]], preview=2)]))
    assert "The first 2 of 3 rows.<" in shown
    assert "three<" not in shown


def test_the_scripts_have_the_choices_as_python_declares_them():
    tool = runpy.run_path(str(ROOT / "tools" / "page_choices.py"))
    assert tool["TARGET"].read_text("utf-8") == tool["script"](), "Run: python tools/page_choices.py"


def test_the_page_its_words_and_its_views_agree():
    folder = Path(ridgelab.web.__file__).parent
    page = (folder / "page.html").read_text("utf-8")
    scripts = "".join(path.read_text("utf-8") for path in folder.glob("static/*.js"))
    used = {
        *re.findall(r'data-(?:word|label|placeholder)="(\w+)"', page),
        *re.findall(r'word\("(\w+)"', scripts),
    }
    assert used <= page_words().keys()
    unused = {key for key in page_words().keys() - used if f'"{key}"' not in scripts}
    assert unused <= {"text", "date", *OPTION_LABELS}
    assert {*re.findall(r'data-(?:view|download|error)="(\w+)"', page)} <= VIEWS.keys()
