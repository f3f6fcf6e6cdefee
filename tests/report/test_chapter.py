"""The chapter that `analyze` writes: its parts and its manners, on ordinary and on awkward models."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from support import AVIATION, REFERENCE, SMALL, needs_reference

import ridgelab as rl
from ridgelab import report
from ridgelab.common.i18n import language
from ridgelab.data import Column, MemorySource
from ridgelab.report import output
from ridgelab.report.charts import Line, Mark
from ridgelab.report.citations import label
from ridgelab.report.document import AuthorNotes, Figure, Heading, Number, Paragraph, Table
from ridgelab.report.layout import MAX_ACROSS
from ridgelab.report.look import Look
from ridgelab.report.render import terminal
from ridgelab.report.render.pages import resolved
from ridgelab.report.render.text import unbroken

FULL = Look(detail="full")


def prose(study, lang="en", look=None):
    """The paragraphs, without the tables, the command and the notes to the author."""
    blocks = [block for _number, block in resolved(report.build(study, lang, look))]
    return " ".join(" ".join(block.text for block in blocks if isinstance(block, Paragraph)).split())


def whole(study, look=None):
    return " ".join(terminal.render(report.build(study, "en", look)).split())


def headings(study):
    return [block.text for block in report.build(study, "en").blocks if isinstance(block, Heading)]


def chart(study, name):
    return report.build(study).named_figures[name].chart()


def curves(drawn):
    return [layer for layer in drawn.layers if isinstance(layer, Line)]


def random_model(n, p):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, p))
    return rl.Model.from_arrays(x, 30 * x[:, -1] + rng.normal(size=n))


@pytest.fixture(scope="module")
def aviation():
    return rl.Model(AVIATION, "y ~ . - year")


@pytest.fixture(scope="module")
def demo(aviation):
    return rl.analyze(aviation, select=True)


@pytest.fixture(scope="module")
def questionnaire():
    rng = np.random.default_rng(0)
    stress, support, noise = rng.normal(3, 1, (3, 120))
    degree = rng.choice(["school", "college", "master"], 120)
    y = 5 - stress + 0.3 * stress * support + (degree == "master") + noise / 2
    data = {"satisfaction": y, "stress": stress, "social support (points)": support, "degree": degree}
    return rl.analyze(rl.Model(data, "satisfaction ~ degree + stress * `social support (points)`"))


def test_the_parts_of_the_demo(demo):
    assert headings(demo) == [
        "Summary",
        "Model and data",
        "Least squares and collinearity",
        "The ridge trace and the choice of k",
        "Ridge regression",
        "Effects",
        "Robustness",
        "Fit and prediction",
        "Methods",
        "References",
    ]
    document = report.build(demo)
    assert (len(document.tables), len(document.figures)) == (8, 4)
    assert isinstance(document.blocks[-2], AuthorNotes)
    assert document.blocks[-1].text.startswith("ridgelab analyze")


@pytest.mark.parametrize("lang", ["en", "zh", "ja"])
@pytest.mark.parametrize("look", [None, FULL])
def test_the_prose_cites_everything_and_names_no_flag(demo, questionnaire, lang, look):
    for study in (demo, questionnaire):
        text = prose(study, lang, look)
        for number, block in report.build(study, lang, look).numbered():
            if isinstance(block, Table | Figure):
                with language(lang):
                    assert re.search(label(type(block).__name__.lower(), number) + r"(?!\d)", text), (
                        block.caption
                    )
        assert not re.search(r"--\w|\bgcv\b|None|\bnan\b", text)


@pytest.mark.parametrize(
    "options", [{}, {"select": True}, {"k": "trace"}, {"k": "hkb"}, {"k": 0.08, "drop": "x1"}]
)
def test_the_prose_names_one_k(aviation, options):
    study = rl.analyze(aviation, **options)
    (named,) = set(re.findall(r"k = ([\d.]*\d(?:E−\d+)?)", prose(study)))
    assert float(named.replace("−", "-")) == pytest.approx(study.fit.k, rel=1e-3)


def test_only_the_verdicts_call_a_variable_significant(demo):
    text = prose(demo)
    assert "a significant effect is found for x1, x2, x4 and x5." in text
    assert "Only the classical test finds an effect of x3." in text
    assert re.search(r"For x2\b[^.]*, the equation's figure lies outside the 95% interval", text)
    assert "leaves out x1, and the data reject that smaller fit" in text
    starred = [
        cell.value
        for table in report.build(demo).tables
        for row in table.rows
        for cell in row
        if isinstance(cell, Number) and "*" in cell.mark
    ]
    assert starred == [row.p_value for row in demo.effects if row.variable != "x3"]


def test_rows_go_by_their_years(demo):
    assert "17.49%, for the year 1989" in prose(demo)
    assert "depends heavily on the year 1988" in whole(demo)


def test_where_least_squares_will_do_there_is_no_trace_but_every_figure_is_offered():
    study = rl.analyze(random_model(60, 1))
    assert headings(study)[1:4] == ["Model and data", "Simple linear regression", "Effects"]
    assert not re.search("[Rr]idge |collinear", prose(study))
    document = report.build(study)
    assert [figure.name for figure in document.figures] == ["regression"]
    assert next(iter(document.named_figures)) == "trace"
    assert {"vif", "mse", "qq", "influence", "correlations", "fitted"} <= set(document.named_figures)


def test_the_figures_of_a_full_study_are_all_offered_by_the_chapter(demo):
    offered = set(output.figure_names(demo))
    assert {
        "selected_trace",
        "r_squared",
        "error",
        "proportions",
        "comparison",
        "residuals",
        "sequence",
    } <= offered
    shown = [figure.name for figure in report.build(demo, look=FULL).figures]
    assert len(shown) == len(set(shown))
    assert set(shown) <= offered


def test_a_questionnaire_is_told_by_its_labels_and_units(questionnaire):
    text, degree = prose(questionnaire), questionnaire.effects[0]
    assert f"from “college” is +{degree.contrasts[0].change:#.3g} for “master”" in text
    assert "a rise of 1 points in social support" in text.lower()
    assert "effect at each value of social support" in text
    assert len(curves(chart(questionnaire, "simple_slopes"))) == 3


def test_variable_labels_name_the_variables():
    columns = [Column("y", "number", "Sales (yen)"), Column("a", "number", "Advertising")]
    study = rl.analyze(rl.Model(MemorySource(columns, {name: SMALL[name] for name in "ya"}), "y ~ a"))
    assert re.search(r"one unit in Advertising goes with a rise of [\d.]+ yen in Sales", prose(study))


@needs_reference
def test_the_carbon_study_in_the_field_s_own_terms():
    formula = "ln(碳排放量(百万吨)) ~ ln(人口(万人)) + poly(ln(人均GDP(美元)), 2)"
    formula += " + ln(能源强度(千瓦时/美元)) + ln(煤炭占比(%))"
    study = rl.analyze(rl.Model(REFERENCE / "data" / "china_carbon.csv", formula), k=0.05)
    for words in ("弹性为 0.656", "不存在拐点", "相对误差为 1.87%", "2002 年"):
        assert words in prose(study, "zh")
    assert "3.112 ln X₁ + 0.3296 ln X₂ + 0.01900 (ln X₂)²" in whole(study)
    assert "3.11 ln P + 0.330 ln A" in whole(study, Look({"人口": "P", "人均GDP（美元）": "A"}, digits=3))


def test_an_assigned_symbol_is_no_other_variable_s_name():
    study = rl.analyze(
        rl.Model(
            {"turnover in all": SMALL["y"], "x1": SMALL["a"], "floor space": SMALL["b"]},
            "`turnover in all` ~ .",
        )
    )
    assert "floor space (X₂)" in whole(study)


def test_the_trace_is_linear_where_that_shows_k_and_the_words_fit_it(aviation):
    study = rl.analyze(aviation, k=0.08)
    drawn = chart(study, "trace")
    assert drawn.x.scale == "linear"
    assert Mark("x", 0.08, "k = 0.08") in drawn.layers
    assert [line.label for line in curves(drawn) if line.y.min() < 0 < line.y.max()] == ["x2"]
    assert "changes sign for x2 (from −2.5" in prose(study)
    assert "levelled off" in prose(study)
    by_gcv = rl.analyze(aviation)
    assert chart(by_gcv, "trace").x.scale == "symlog"
    assert "still moving quickly" in prose(by_gcv)
    assert "levelled off" not in prose(by_gcv)


def test_a_chosen_k_beyond_the_usual_grid_is_marked_too(aviation):
    study = rl.analyze(aviation, k=30)
    for name in ("trace", "r_squared", "vif", "error"):
        drawn = chart(study, name)
        assert Mark("x", 30, "k = 30") in drawn.layers
        assert curves(drawn)[0].x.max() > 30


@pytest.mark.parametrize(
    ("formula", "grid"),
    [("y ~ . - year", {"stop": 1, "step": 0.05}), ("y ~ x2 + x3 + x4 + x5", {"stop": 0.2, "step": 0.02})],
)
def test_a_given_k_brings_the_even_steps_that_it_was_read_from(formula, grid):
    model = rl.Model(AVIATION, formula)
    (even, *_rest), study = report.build(rl.trace(model, **grid)).tables, rl.analyze(model, k=0.08)
    listed = next(each for each in report.build(study, look=FULL).tables if each.caption == even.caption)
    rows = [list(map(str, row[:-1])) for row in listed.rows]
    assert [row for row in even.rows if list(map(str, row)) not in rows] == []


@pytest.mark.parametrize("method", ["ols", "pls", "liu", "stepwise"])
def test_any_method_gets_its_own_section(aviation, method):
    study = rl.analyze(aviation, method=method)
    assert not re.search(r"k = |None", prose(study))
    assert not any("idge" in heading for heading in headings(study))
    assert f"{study.fit.coefficients['x4']:#.4g} x₄" in whole(study)


def test_forecasts_follow_the_fit(aviation):
    study = rl.analyze(aviation, scenarios=AVIATION.with_name("aviation-scenarios.csv"))
    assert headings(study)[-4:-2] == ["Fit and prediction", "Forecasts"]
    assert re.search(r"--scenarios \S*aviation-scenarios.csv", whole(study))
    assert "In scenario" in study.text(lang="en")


def many_levels():
    rng = np.random.default_rng(0)
    a = rng.normal(size=240)
    return rl.Model(
        {"f": [f"L{i % 60}" for i in range(240)], "a": a, "y": a + rng.normal(size=240)}, "y ~ f + a"
    )


@pytest.mark.parametrize("make", [lambda: random_model(400, 50), lambda: random_model(30, 600), many_levels])
def test_many_terms_keep_it_short_and_the_largest_come_first(make):
    study = rl.analyze(model := make())
    document = report.build(study, "en")
    assert len(terminal.render(document).splitlines()) < 260
    coefficients = next(each for each in document.tables if "the estimates" in each.caption)
    assert [row[0] for row in coefficients.rows[:2]] == ["(Constant)", model.names[-1]]
    assert len(coefficients.rows) == len(model.names) + 1
    assert len(curves(chart(study, "trace"))) == MAX_ACROSS
    assert len(study.text().splitlines()) <= 60


@pytest.fixture(scope="module")
def long_names():
    x = np.random.default_rng(0).normal(size=(60, 13))
    data = {f"household indicator number {i} (thousand yuan)": x[:, i] for i in range(12)}
    return rl.analyze(rl.Model(data | {"y": x.sum(axis=1)}, "y ~ ."))


@pytest.mark.parametrize("lang", ["en", "zh", "ja"])
def test_the_terminal_gets_the_answer_on_one_screen(demo, questionnaire, long_names, lang):
    for study in (demo, questionnaire, long_names):
        assert len(terminal.render(report.build(study, lang, terminal=True), 80).splitlines()) <= 60


AWKWARD = SMALL | {
    "h": 1 - SMALL["g"],
    "c": np.full(8, 0.1),
    "line": 2 * SMALL["a"] + 1,
    "f": np.array(list("uvwuvwuv"), dtype=object),
}


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ a + g + h", "h = 1 - g"),
        ("y ~ a + c", "c is 0.1 in every row"),
        ("line ~ a + b", "fits the data exactly"),
        ("y ~ a + f", "the baseline is “u”"),
        ("y ~ poly(a, 7)", "too few for least squares"),
        ("y ~ a", "The correlation of y with a"),
    ],
)
def test_awkward_models_are_explained(formula, said):
    study = rl.analyze(rl.Model(AWKWARD, formula), select=True)
    assert said in whole(study)
    assert not re.search(r"\b(None(?! of)|nan|inf)\b", whole(study, FULL))
    assert all(figure.chart() for figure in report.build(study).named_figures.values())


def test_a_product_is_tested_by_itself_and_its_slopes_are_placed(questionnaire):
    text = prose(questionnaire)
    assert "the slopes differ significantly (p < 0.001)" in text
    assert "not established that the slopes differ" not in text
    assert "at mean − 1 SD = " in text


def test_a_product_without_its_variables_is_no_test_of_moderation():
    a, b, noise = np.random.default_rng(0).normal(3, 1, (3, 60))
    text = prose(rl.analyze(rl.Model({"y": a + b + noise, "a": a, "b": b}, "y ~ a + a:b")))
    assert "do not test whether these slopes differ" in text


@pytest.mark.parametrize("square", ["x^2", "I(x^2)", "I(x*x)", "I((x - 1)^2/100)"])
def test_a_turning_point_of_noise_is_not_established(square):
    x, noise = np.random.default_rng(1).normal(size=(2, 60))
    study = rl.analyze(rl.Model({"y": 10 + noise, "x": x}, f"y ~ I(2*x) + {square}"))
    reference = sm.OLS(10 + noise, np.vander(x, 3))
    p = max(reference.fit(cov_type=kind, use_t=True).pvalues[0] for kind in ("nonrobust", "HC3"))
    assert study.effects[0].bend_p == pytest.approx(p)
    assert "so the turning point is not established." in prose(study)


def test_no_rival_of_a_stepwise_fit_stands_twice(aviation):
    blocks = report.build(rl.analyze(aviation, method="stepwise"), "en").blocks
    rivals = next(b for b in blocks if isinstance(b, Table) and b.caption == "The fit beside other estimates")
    assert [column.group for column in rivals.columns[1:]] == ["All terms"] * 3 + ["Fewer terms"]


def test_the_demo_has_one_measure_of_prediction_and_names_a_tie(demo):
    assert "cross-validated RMSE" not in prose(demo)
    assert "falls to x1 and x4 (25.5% each)" in prose(demo)
    assert " 1963.34 " not in whole(demo)


def test_least_squares_by_choice_still_admits_collinearity(aviation):
    assert prose(rl.analyze(aviation, method="ols")).startswith("There is severe collinearity")


def test_pls_shows_the_vip_that_it_explains(aviation):
    assert re.search(r"Standardized β .* VIP \S*-", whole(rl.analyze(aviation, method="pls", components=2)))


def test_a_forecast_puts_the_unit_with_the_figure():
    x = 100 * np.cumprod(np.random.default_rng(0).normal(1.05, 0.02, 20))
    data = {"year": range(2001, 2021), "CO2 (Mt)": 2 * x + np.cos(x), "GDP (bn)": x}
    study = rl.analyze(
        rl.Model(data, "`CO2 (Mt)` ~ `GDP (bn)`"), scenarios={"period": ["2021-2025"], "GDP": ["5%"]}
    )
    assert re.search(r"CO2 has no peak within the horizon, and reaches [\d.]+ Mt in 2025", prose(study))


def test_advice_on_cut_tables_is_for_the_author():
    chapter, _title, notes = whole(rl.analyze(random_model(60, 25))).partition("Notes to the author")
    assert "rows are shown" in chapter
    assert ".xlsx" not in chapter
    assert ".xlsx" in notes


def test_a_japanese_p_value_is_held_by_narrow_spaces():
    with language("ja"):
        assert unbroken("（p < 0.001）") == "（p\u202f<\u202f0.001）"


def test_undated_rows_that_trend_name_both_tests_and_promise_no_forecast():
    table = np.genfromtxt(AVIATION, delimiter=",", names=True)
    text = prose(
        rl.analyze(rl.Model({name: table[name] for name in table.dtype.names if name != "year"}, "y ~ ."))
    )
    assert "By the robust test and the series test together" in text
    assert "A shared trend can deceive" in text
    assert text.count("not the error of a forecast") == 1


def test_a_lagged_response_is_predicted_one_period_ahead():
    assert "When each period is predicted" in prose(rl.analyze(rl.Model(AVIATION, "y ~ lag(y) + x4")))


def test_the_terminal_says_that_the_p_of_a_coefficient_is_classical():
    text = rl.analyze(rl.Model(AVIATION, "y ~ x2 + x4"), method="ols").text(lang="en")
    assert "The p-values are classical." in text
