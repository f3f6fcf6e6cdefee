"""A study's effects, shares of R² and accuracy, against algebra and brute force."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import REFERENCE, needs_reference

import ridgelab as rl
from ridgelab.model.feeds import TableFeed
from ridgelab.study.accuracy import SAMPLED_ROWS
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import Study

CARBON = (
    "ln(碳排放量(百万吨)) ~ ln(人口(万人)) + ln(人均GDP(美元)) + ln(人均GDP(美元))^2"
    " + ln(能源强度(千瓦时/美元)) + ln(煤炭占比(%))"
)


def sample(n=60):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(1, 9, (n, 3)), columns=list("abc"))
    frame["z"], frame["g"], frame["m"] = rng.poisson(2, n), rng.choice(list("pqr"), n), rng.integers(0, 2, n)
    signal = 0.1 * frame.a + 0.5 * np.log(frame.b) - 0.03 * (frame.c - 5) ** 2 + 0.3 * (frame.g == "q")
    return frame.assign(y=np.exp(signal + rng.normal(0, 0.1, n)))


DATA = sample()


def lazy(formula, data=DATA, method="ols", time=None, absorb=None, **options):
    return Study.of(
        rl.Model(data, formula, time=time, absorb=absorb), StudyOptions.of(method=method, **options)
    )


def effects(*arguments, **options):
    study = lazy(*arguments, **options)
    return {row.variable: row for row in study.effects}, study.fit.coefficients


@needs_reference
def test_the_carbon_study():
    model = rl.Model(REFERENCE / "data" / "china_carbon.csv", CARBON)
    study = rl.analyze(model, k=0.05)
    gdp = study.effects[1]
    assert (gdp.elasticity, gdp.turning_point_reached) == (pytest.approx(0.655714, abs=1e-6), False)
    assert (round(gdp.classical_f, 3), gdp.df, gdp.df_residual) == (22.627, 2, 21)
    assert study.elasticity_sum == pytest.approx(3.112155 + 0.655714 + 0.073886 + 2.282127, abs=1e-5)
    assert rl.analyze(model, method="ols").effects[1].elasticity == pytest.approx(0.548641, abs=1e-6)
    accuracy = study.to_dict()["accuracy"]
    assert accuracy["mape"] == pytest.approx(0.018744, abs=1e-6)
    assert (accuracy["largest"]["label"], round(accuracy["largest"]["relative_error"], 5)) == (
        "2002",
        0.08298,
    )


@pytest.mark.parametrize(
    "formula",
    [
        "log10(y) ~ a + log2(b)",
        "log(y, 3) ~ scale(a) + log10(b)",
        "ln(y) ~ center(a) + scale(log(b))",
        "log2(y) ~ I(a / 100) + log(b^2 / 7)",
    ],
)
def test_an_effect_does_not_depend_on_how_the_formula_spells_it(formula):
    peer = smf.ols("np.log(y) ~ a + np.log(b)", DATA).fit().params
    rows, _ = effects(formula)
    assert rows["a"].change == pytest.approx(math.expm1(peer["a"]))
    assert rows["b"].elasticity == pytest.approx(peer["np.log(b)"])
    assert math.isnan(rows["a"].elasticity)
    assert rows["a"].constant and rows["b"].constant


def test_one_per_cent_of_a_logged_variable_moves_a_plain_response():
    rows, b = effects("y ~ log10(b)")
    assert (rows["b"].slope, rows["b"].change) == pytest.approx(
        (b["log10(b)"], b["log10(b)"] / math.log(10) / 100)
    )


def test_shifted_logs_give_the_elasticity_at_the_means():
    row, (_, slope) = (study := lazy("log(y + 1) ~ log1p(z)")).effects[0], study.fit.coefficients.values()
    y, z = np.expm1(np.log1p(DATA[["y", "z"]]).mean())
    assert (row.elasticity, row.constant) == (pytest.approx(slope * z / (z + 1) * (y + 1) / y), False)


@pytest.mark.parametrize("terms", ["c + c^2", "poly(c, 2)", "center(c) + center(c)^2", "scale(c) + I(c*c)"])
def test_a_parabola_turns_at_its_vertex(terms):
    _, linear, square = smf.ols("np.log(y) ~ c + I(c**2)", DATA).fit().params
    row = effects(f"log(y) ~ {terms}")[0]["c"]
    assert row.slope == pytest.approx(linear + 2 * square * DATA.c.mean())
    assert row.turning_point == pytest.approx(-linear / (2 * square))
    assert (row.turns[0].kind, row.turning_point_reached) == ("peak", True)


def test_a_turning_point_is_in_original_units_and_may_lie_beyond_the_data():
    x = np.linspace(1, 20, 30)
    for top, reached in [(8, True), (500, False)]:
        row = effects("y ~ log10(x) + log10(x)^2", {"x": x, "y": -(np.log(x / top) ** 2)})[0]["x"]
        assert (row.turning_point, row.turning_point_reached) == (pytest.approx(top), reached)


def test_a_cubic_has_two_turning_points():
    x = np.linspace(-3, 3, 30)
    turns = effects("y ~ poly(x, 3)", {"x": x, "y": x**3 - 3 * x})[0]["x"].turns
    assert [(turn.at, turn.kind) for turn in turns] == [
        (pytest.approx(-1), "peak"),
        (pytest.approx(1), "trough"),
    ]


def test_a_product_has_simple_slopes_even_without_its_lower_terms():
    rows, b = effects("y ~ a + a:b")
    places = DATA.b.mean() + DATA.b.std() * np.arange(-1, 2)
    assert [each.at for each in rows["a"].simple_slopes] == pytest.approx(places)
    assert [each.slope for each in rows["a"].simple_slopes] == pytest.approx(b["a"] + b["a:b"] * places)
    assert rows["b"].slope == pytest.approx(b["a:b"] * DATA.a.mean())


def test_a_factor_in_a_product_is_contrasted_at_the_mean():
    study, peer = lazy("y ~ a * g"), smf.ols("y ~ a * g", DATA).fit()
    a, g = study.effects

    def at(value):
        return peer.predict(pd.DataFrame({"a": value, "g": list("pqr")})).to_numpy()

    assert [(each.level, each.baseline) for each in g.contrasts] == [("q", "p"), ("r", "p")]
    assert [each.difference for each in g.contrasts] == pytest.approx(
        at(DATA.a.mean())[1:] - at(DATA.a.mean())[0]
    )
    assert [each.slope for each in a.simple_slopes] == pytest.approx(at(1) - at(0))
    assert a.slope == pytest.approx((peer.predict(DATA.assign(a=1)) - peer.predict(DATA.assign(a=0))).mean())
    assert [values[0] for _, values in study.profile.lines] == pytest.approx(at(DATA.a.min()))


def test_dummies_conditions_and_steps():
    rows, b = effects("log(y) ~ m + (c > 5) + ifelse(z > 1, z, 0)")
    _, dummy, condition, _ = b.values()
    assert (rows["m"].two_values, rows["m"].change) == ((0, 1), pytest.approx(math.expm1(dummy)))
    assert rows["c"].contrasts[0].difference == pytest.approx(condition)
    assert math.isnan(rows["c"].slope) and math.isnan(rows["z"].slope)


def test_lags_add_up_and_differences_do_not_cancel():
    rows, b = effects("diff(log(y)) ~ diff(log(b)) + a + lag(a) + lag(c, 2)", time="rows")
    assert rows["b"].elasticity == pytest.approx(b["diff(log(b))"])
    assert (rows["a"].slope, rows["a"].lags) == (pytest.approx(b["a"] + b["lag(a)"]), (0, 1))
    assert (rows["c"].slope, rows["c"].lags) == (pytest.approx(b["lag(c, 2)"]), (2,))


def test_zeros_drops_and_aliases_are_told_apart():
    lasso, _ = effects("y ~ a + z", method="lasso", penalty=0.3)
    assert (lasso["z"].status, lasso["z"].slope) == ("zero", 0)
    rows, _ = effects("y ~ a + b + both + c", DATA.assign(both=DATA.a + DATA.b), drop="c")
    assert [row.status for row in rows.values()] == ["fitted", "fitted", "aliased", "dropped"]
    assert rows["c"].significant is not None


def test_shapley_shares_by_brute_force():
    terms = {"a": "a", "b": "b", "a:b": "ab", "g": "g"}

    def explained(variables):
        kept = [term for term, needs in terms.items() if set(needs) <= set(variables)]
        return smf.ols("y ~ " + " + ".join(["1", *kept]), DATA).fit().rsquared

    known = {frozenset(s): explained(s) for size in range(4) for s in itertools.combinations("abg", size)}
    for name, row in effects("y ~ a * b + g")[0].items():
        before = [frozenset(order[: order.index(name)]) for order in itertools.permutations("abg")]
        assert row.share == pytest.approx(np.mean([known[each | {name}] - known[each] for each in before]))


def test_relative_weights_as_johnson_defines_them():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 12)) + rng.normal(size=(80, 1))
    y = x @ rng.normal(size=12) + rng.normal(size=80)
    study = rl.analyze(rl.Model.from_arrays(x, y))
    z, target = ((v - v.mean(axis=0)) / np.linalg.norm(v - v.mean(axis=0), axis=0) for v in (x, y))
    left, _, right = np.linalg.svd(z, full_matrices=False)
    nearest = left @ right
    assert study.share_method == "relative_weights"
    assert [row.share for row in study.effects] == pytest.approx(
        (z.T @ nearest) ** 2 @ (nearest.T @ target) ** 2
    )


def test_counted_rows_are_as_good_as_repeated_ones():
    counted = DATA.assign(times=DATA.z + 1)
    models = (
        rl.Model(counted, "log(y) ~ a * log(b)", frequencies="times"),
        rl.Model(counted.loc[counted.index.repeat(counted.times)], "log(y) ~ a * log(b)", time="none"),
    )
    first, second = (
        [
            study.accuracy.mape,
            *study.described.spread("b"),
            *(each.slope for each in study.effects[0].simple_slopes),
        ]
        for study in (Study.of(model, StudyOptions(method="ols")) for model in models)
    )
    assert first == pytest.approx(second)


@pytest.mark.parametrize("response", ["z", "log(z + 1)", "I(y - 3)"])
def test_a_response_that_reaches_zero_has_no_relative_errors(response):
    study = lazy(f"{response} ~ a")
    accuracy = study.to_dict()["accuracy"]
    assert (accuracy["mape"], accuracy["largest"]["relative_error"]) == (None, None)
    assert abs(accuracy["largest"]["error"]) == max(abs(row["error"]) for row in accuracy["rows"])


def test_many_rows_take_one_pass_and_leave_a_sample(monkeypatch):
    data = sample(30_000)
    study, passes, reduce_parts = lazy("log(y) ~ a + log(b) + g", data), [], TableFeed.reduce_parts
    errors = np.exp(study.fit.fitted) / data.y - 1
    monkeypatch.setattr(
        TableFeed, "reduce_parts", lambda *arguments: passes.append(1) or reduce_parts(*arguments)
    )
    accuracy = study.accuracy
    assert study.described.spread("b")[:4] == pytest.approx(
        data.b.agg(["mean", "std", "min", "max"]).tolist()
    )
    assert len(passes) == 1
    assert (accuracy.mape, accuracy.largest.row) == (
        pytest.approx(errors.abs().mean()),
        errors.abs().argmax() + 1,
    )
    assert (len(accuracy.rows), accuracy.complete) == (pytest.approx(SAMPLED_ROWS, rel=0.1), False)


def test_a_shuffled_series_is_listed_by_year():
    rows = lazy("y ~ a", DATA.assign(year=range(1960, 2020)).sample(frac=1, random_state=0)).accuracy.rows
    assert [row.label for row in rows] == [str(year) for year in range(1960, 2020)]
    assert [row.actual for row in rows] == DATA.y.tolist()
