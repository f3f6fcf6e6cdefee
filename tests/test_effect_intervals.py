"""Each effect's interval, against the textbooks and statsmodels, and the rule for which figure is quoted."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats
from support import AVIATION, REFERENCE, needs_reference
from test_effects import CARBON, DATA, lazy
from textbook import cluster_p, dummies, matrix, panel, series_fits, walks

import ridgelab as rl
from ridgelab import report
from ridgelab.report.document import Number, Paragraph


def ends(size):
    return size.test_slope, size.test_low, size.test_high


def prose(study):
    return " ".join(block.text for block in report.build(study, "en").blocks if isinstance(block, Paragraph))


@needs_reference
def test_the_carbon_study_s_elasticities():
    path = REFERENCE / "data" / "china_carbon.csv"
    plain = rl.analyze(rl.Model(path, CARBON.replace(" + ln(人均GDP(美元))^2", "")))
    expected = [
        (2.725766, -3.366966, 8.145304),
        (0.936745, 0.572355, 1.287936),
        (0.789355, 0.425531, 1.164451),
        (0.965672, 0.068897, 1.868899),
    ]
    assert np.array([ends(row) for row in plain.effects]) == pytest.approx(np.array(expected), abs=1e-6)
    assert [row.supported for row in plain.effects] == [True, True, False, False]
    assert "0.789" in prose(plain) and "0.186" not in prose(plain)
    curved = rl.analyze(rl.Model(path, CARBON)).effects[1]
    assert ends(curved) == pytest.approx((0.952549, 0.579451, 1.306765), abs=1e-6)


def test_the_aviation_study_quotes_the_test_where_it_rejects_the_equation():
    study = rl.analyze(rl.Model(AVIATION, "y ~ . - year"), select=True)
    x1, x2, _x3, x4, _x5 = study.effects
    assert ends(x2) == pytest.approx((-0.617091, -1.133299, -0.092662), abs=1e-6)
    assert (x2.slope > 0, x2.supported, x4.supported) == (True, False, True)
    assert (x1.status, np.isnan(x1.slope), x1.supported) == ("dropped", True, False)
    text = prose(study)
    assert "By the series test, a rise of one unit in x2 goes with a fall of 0.617 in y (95% interval" in text
    assert "In the equation, a rise of one unit in x4 goes with a rise of 17.8 in y (the data allow" in text
    assert "is not to be read as the effect" in text and "0.0650" not in text


def test_a_series_interval_is_that_of_the_mixture():
    data = walks(24)
    data |= {name: np.exp(data[name] / 9) for name in "aby"}
    study = lazy("log(y) ~ log(a) + log(a)^2 + log(b)", data, method="ridge", k=0.2)
    a, b = np.log(matrix(data, "ab")).T
    weights, _, estimates, inverses, variances, df = series_fits(
        np.column_stack([a, a**2, b]), np.log(data["y"]), data["year"]
    )

    def expected(gradient):
        centres, spreads = estimates @ gradient, np.sqrt(gradient @ inverses @ gradient * variances)

        def beyond(at, share):
            return weights @ stats.t.cdf(at, df, centres, spreads) - share

        return weights @ centres, *(optimize.brentq(beyond, -50, 50, share) for share in (0.025, 0.975))

    assert ends(study.effects[0]) == pytest.approx(expected(np.array([1, 2 * a.mean(), 0, 0])))
    assert ends(study.elasticity_sum_test) == pytest.approx(expected(np.array([1, 2 * a.mean(), 1, 0])))


@pytest.mark.parametrize("absorb", [None, "none"])
def test_a_panel_s_interval_ends_where_the_cluster_test_starts_to_reject(absorb):
    data = panel(present=0.9)
    row = lazy("y ~ a + a^2 + b", data, absorb=absorb).effects[0]
    centred = data["a"] - data["a"].mean()
    x = np.column_stack([centred, centred**2, data["b"], dummies(data["year"])])
    x = x if absorb else np.column_stack([x, dummies(data["g"])])
    for end in (row.test_low, row.test_high):
        assert cluster_p([0], x, data["y"] - end * centred, data["g"]) == pytest.approx(0.05)


def test_contrasts_and_simple_slopes_have_the_wider_of_two_intervals():
    a, g = lazy("y ~ a * g", method="ridge", k=0.3).effects
    mean = DATA.a.mean()

    def expected(gradient):
        model = smf.ols("y ~ a * g", DATA)
        assert model.exog_names == ["Intercept", "g[T.q]", "g[T.r]", "a", "a:g[T.q]", "a:g[T.r]"]
        tests = (fit.t_test(gradient) for fit in (model.fit(), model.fit(cov_type="HC3", use_t=True)))
        widest = max(tests, key=lambda test: test.sd.item())
        return pytest.approx((widest.effect.item(), *widest.conf_int()[0]))

    assert ends(g.contrasts[0]) == expected([0, 1, 0, 0, mean, 0])
    assert ends(a.simple_slopes[2]) == expected([0, 0, 0, 1, 0, 1])
    assert ends(a) == expected([0, 0, 0, 1, (DATA.g == "q").mean(), (DATA.g == "r").mean()])


def test_the_interval_of_a_relative_change_is_that_of_the_slope_carried_over():
    row = lazy("log10(y) ~ m + a").effects[0]
    changes = row.test_change, row.test_change_low, row.test_change_high
    assert changes == pytest.approx(10 ** np.array(ends(row)) - 1)


def test_with_no_test_the_equation_s_figure_stands_alone():
    study = lazy("y ~ a + year", walks(20))
    year = study.to_dict()["effects"][1]
    assert [year[key] for key in ("test_slope", "test_low", "test_high", "supported")] == [None] * 4
    (sentence,) = (each for each in prose(study).split(". ") if "one unit in year" in each)
    assert "In the equation" in sentence and "interval" not in sentence and "allow" not in sentence


def test_a_slope_that_the_periods_hide_has_no_interval_though_its_product_has_a_verdict():
    data = panel(groups=12)
    data |= {"after": (data["year"] > 1903) * 1.0, "treated": (data["g"] > "r4") * 1.0}
    treated, after = lazy("y ~ treated * after", data, absorb="none").effects
    assert treated.supported is not None and after.verdict and after.supported is None


def test_a_turning_point_that_the_test_rejects_is_not_stated():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 3, 400)
    data = pd.DataFrame({"x": x, "y": 3 * x - x**2 + rng.normal(0, 0.1, 400)})
    shrunk, plain = lazy("y ~ x + x^2", data, method="ridge", k=0.1), lazy("y ~ x + x^2", data)
    assert [each.effects[0].turns[0].supported for each in (shrunk, plain)] == [False, True]
    assert "rises to a peak" in prose(plain) and "rises to a peak" not in prose(shrunk)


def test_two_tests_that_reject_from_opposite_sides_establish_nothing():
    rng = np.random.default_rng(1)
    trend, wobble = np.arange(60.0), rng.normal(0, 1, 60)
    data = {"x": trend + wobble, "y": 2 * trend - wobble + rng.normal(0, 0.2, 60)}
    (row,) = lazy("y ~ x", data).effects
    assert (row.reason, row.significant) == ("trending_rows", False) and row.test_low < 0 < row.test_high


@pytest.mark.parametrize("time", [None, "none"])
def test_a_single_fit_gives_each_p_beside_the_estimate_that_it_tested(time):
    fit = rl.ridge(rl.Model(AVIATION, "y ~ . - year", time=time), k=0.08)
    tables = {table.caption: table for table in report.build(fit, "en").tables}
    macro, tested = tables["Coefficients"], next(each for name, each in tables.items() if "tests" in name)
    assert [column.title for column in macro.columns] == ["Term", "B", "SE(B)", "Beta", "B/SE(B)", "VIF"]
    assert not any(isinstance(cell, Number) and cell.mark for row in macro.rows for cell in row)
    shown = {row[0]: [cell.value for cell in row[1:]] for row in tested.rows}
    if time is None:
        assert shown["x2"] == pytest.approx([-0.617091, -1.133299, -0.092662, 0.02583], abs=5e-6)
        return
    peer = smf.ols("y ~ x1 + x2 + x3 + x4 + x5", pd.read_csv(AVIATION)).fit()
    assert np.array(list(shown.values())) == pytest.approx(
        np.column_stack([peer.params, peer.conf_int(), peer.pvalues])
    )


@pytest.mark.parametrize("terms", ["a + c + s + b", "s + c + a + b"])
def test_what_an_exact_dependence_hides_has_no_interval_beside_a_fit_that_keeps_it(terms):
    rows = lazy(f"y ~ {terms}", DATA.assign(s=DATA.a + DATA.c), method="ridge", k=0.1).effects
    assert {row.variable for row in rows if row.supported is not None} == {"b"}


def test_a_joint_p_stands_beside_no_estimate():
    study = lazy("log(y) ~ c + c^2 + a")
    table = next(each for each in report.build(study, "en").tables if each.caption.startswith("Effects"))
    p, effect = ([column.title for column in table.columns].index(title) for title in ("p", "Effect"))
    filled = [(row[0], row[effect] is not None, row[p] is not None) for row in table.rows]
    assert filled == [("c", False, True), ("", True, False), ("a", True, True)]
    assert "does not show that this figure differs from 0" in prose(study)


def test_the_sum_of_elasticities_counts_a_dropped_variable_s_tested_one():
    study = lazy("log(y) ~ log(a) + log(b) + log(c)", drop="log(b)")
    assert study.elasticity_sum_test.test_slope == pytest.approx(sum(row.test_slope for row in study.effects))
    assert study.elasticity_sum == pytest.approx(study.fit.slopes.sum())


def test_a_level_that_acts_on_growth_has_no_elasticity():
    a, b = (study := lazy("diff(log(y)) ~ diff(log(a)) + log(b)", time="rows")).effects
    assert (np.isnan(a.elasticity), np.isnan(b.elasticity), b.on_growth) == (False, True, True)
    assert "on its growth in each period" in prose(study) and np.isnan(study.elasticity_sum)
