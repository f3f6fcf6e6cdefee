"""The reports of the main study say what the results hold, on ordinary and on awkward models."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from support import AVIATION, SMALL

import ridgelab as rl
from ridgelab import report
from ridgelab.data import Column, MemorySource
from ridgelab.report.charts import Band, Line, Points
from ridgelab.report.document import Equation, Number, Operator


def prose(result):
    return " ".join(result.text().split())


def chart(result, name):
    return next(figure for figure in report.build(result).figures if figure.name == name).chart()


def layers(drawn, kind):
    return [layer for layer in drawn.layers if isinstance(layer, kind)]


def random_model(n, p, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return rl.Model.from_arrays(X, 30 * X[:, -1] + rng.normal(size=n))


@pytest.fixture(scope="module")
def aviation():
    return rl.Model(AVIATION, "y ~ . - year")


def test_only_a_study_says_whether_an_effect_is_significant():
    model = rl.Model(SMALL, "y ~ g")
    assert "significan" not in prose(rl.ols(model))
    assert "no variable has a significant effect" in prose(rl.analyze(model))


def test_near_dependences_are_named(aviation):
    text = prose(rl.collinearity(aviation))
    assert "severe near dependence ties together x1 and x2" in text
    assert "strong near dependence ties together the constant, x3 and x5" in text


def test_rows_left_out_are_named_with_their_reasons(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Survey\ny,a\n3,1\n4,2\n,3\n7,0\n12,5\n11,6\n17,7\n")
    text = prose(rl.ols(rl.Model(path, "y ~ log(a)")))
    assert "Of 7 rows, 5 were used and 2 left out." in text
    assert "missing value in y: row 3 of the data (line 5 of the file)" in text
    assert "log(a) cannot be calculated there: row 4" in text
    assert "line 1 ('Survey')" in text


def test_the_prose_names_the_file_without_its_folder(aviation):
    assert "read from aviation.csv as" in prose(rl.ols(aviation))


def test_labels_are_used():
    source = MemorySource([Column("y", "number", "Sales"), Column("a", "number", "Price")], SMALL)
    fit = rl.ols(rl.Model(source, "y ~ a"))
    assert re.search(r"^Price \(a\) +1\.9405", fit.text(), re.MULTILINE)
    assert chart(fit, "regression").y.label == "Sales"


def test_the_printed_equation_gives_the_fitted_values_where_terms_cancel():
    year = np.arange(2001.0, 2018)
    y = (year - 2009) ** 2 / 7 + np.sin(year)
    fit = rl.ols(rl.Model({"y": y, "year": year}, "y ~ year + year^2"))
    right = next(block for block in report.build(fit).blocks if isinstance(block, Equation)).right
    text = "".join(
        item.sign if isinstance(item, Operator) else item.text if isinstance(item, Number) else " "
        for item in right.items
    )
    printed = [float(each) for each in re.findall(r"[-+]?[\d.]+", text.replace("−", "-"))]
    assert np.polyval(printed[::-1], year) == pytest.approx(fit.fitted, abs=0.01)


@pytest.mark.parametrize("intercept", [True, False])
def test_the_bands_of_a_simple_regression_match_statsmodels(intercept):
    drawn = chart(rl.ols(rl.Model(SMALL, "y ~ a" if intercept else "y ~ a - 1"), level=0.9), "regression")
    design = sm.add_constant if intercept else np.asarray
    mean, new = layers(drawn, Band)
    theirs = sm.OLS(SMALL["y"], design(SMALL["a"])).fit().get_prediction(design(mean.x))
    assert np.c_[mean.low, mean.high] == pytest.approx(theirs.conf_int(alpha=0.1))
    assert np.c_[new.low, new.high] == pytest.approx(theirs.conf_int(obs=True, alpha=0.1))


def test_a_loaded_simple_regression_is_reported_without_its_rows(tmp_path):
    loaded = rl.load(rl.ols(rl.Model(SMALL, "y ~ a")).save(tmp_path / "fit.json"))
    assert "1.9405" in loaded.text()
    assert not report.build(loaded).figures


def test_a_long_table_is_drawn_as_a_sample():
    (points,) = layers(chart(rl.ols(random_model(200_000, 1)), "regression"), Points)
    assert 4000 < len(points.x) < 6000


def test_the_error_curves_start_at_least_squares(aviation):
    path, fit = rl.trace(aviation), rl.ols(aviation)
    rows = aviation.all_rows()
    press = sm.OLS(rows.y, sm.add_constant(rows.x)).fit().get_influence().resid_press
    assert layers(chart(path, "error"), Line)[0].y[0] == pytest.approx(np.sqrt(np.mean(press**2)))
    mse, variance, bias = layers(chart(path, "mse"), Line)
    slopes = fit.terms[1:]
    assert variance.y[0] == pytest.approx(sum((row.standardized / row.statistic) ** 2 for row in slopes))
    assert bias.y[0] == 0
    assert mse.y.min() < mse.y[0]


def test_no_intercept_and_no_terms():
    assert "Uncentred R²" in prose(rl.ols(rl.Model(SMALL, "y ~ a - 1")))
    assert " = 9.625" in prose(rl.ols(rl.Model(SMALL, "y ~ a").drop("a")))


@pytest.mark.parametrize(("rule", "heading"), [("gcv", "√GCV"), ("cv", "Cross-validated RMSE")])
def test_the_error_that_chose_the_components_goes_by_its_own_name(rule, heading):
    fit = rl.pcr(rl.Model(AVIATION, "y ~ . - year"), components=rule)
    assert report.build(fit).tables[-1].columns[-1].title == heading
    assert chart(fit, "components").y.label == heading
