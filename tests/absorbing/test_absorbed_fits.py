"""A fit with absorbed effects is the regression with their dummies."""

import json

import numpy as np
import pytest
from made_up_panels import design, dummies, panel, regression, some
from numpy.testing import assert_allclose
from support import REFERENCE

import ridgelab as rl
from ridgelab.model import absorbing
from ridgelab.numerics import dummies as solver

TWO_WAY = ["firm", "year"]
FACTORS = [
    ["firm"],
    TWO_WAY,
    ["year", "industry", "firm", "city"],
    ["firm", "year", "industry:year"],
    ["firm", "industry:year", "city:year"],
]


def model(data, absorb=TWO_WAY, formula="y ~ x1 + x2", **keywords):
    return rl.Model(data, formula, absorb=absorb, **keywords)


def found(result, code):
    return [finding for finding in result.findings if finding.code == code]


def check(data, absorb, weights=None, counts=None, **keywords):
    fit = rl.ols(model(data, absorb, weights=weights, frequencies=counts, **keywords))
    slopes, errors, df, fitted, _ = regression(data, absorb, weights, counts)
    assert fit.summary.df_residual == df
    assert_allclose([fit.slopes, fit.columns.std_error[1:]], [slopes, errors], rtol=1e-10)
    assert_allclose([fit.fitted, fit.residuals], [fitted, data["y"] - fitted], atol=1e-10)
    return fit


@pytest.fixture(params=["direct", "iterated"])
def each_solver(request, monkeypatch):
    if request.param == "iterated":
        monkeypatch.setattr(solver, "MAX_DIRECT_LEVELS", 0)


@pytest.mark.usefixtures("each_solver")
@pytest.mark.parametrize("absorb", FACTORS)
def test_nested_redundant_and_weighted(absorb):
    data = panel(24, 5, share=0.95)
    check(data, absorb, "w", "f", time="none", group="none")


@pytest.mark.usefixtures("each_solver")
def test_a_panel_in_two_parts_has_one_effect_fewer():
    data = panel()
    data["year"] = data["year"] + 6 * (data["firm"] > 6)
    assert check(data, TWO_WAY).summary.df_residual == len(data["y"]) - 2 - (12 + 12 - 2)


def test_rows_that_are_not_held_give_the_same(monkeypatch, tmp_path):
    monkeypatch.setattr(absorbing, "MAX_HELD_CELLS", 0)
    data = panel()
    check(data, TWO_WAY, "w")
    lone = {name: np.append(cells, 99 if name == "firm" else cells[0]) for name, cells in data.items()}
    assert_allclose(rl.ols(model(lone)).slopes, regression(data, TWO_WAY)[0])


def test_the_parts_of_a_dask_frame_add_up():
    frames, data = pytest.importorskip("dask.dataframe"), panel()
    fit = rl.ols(model(frames.from_dict(data, npartitions=3), ["firm", "city:year"], weights="w"))
    assert_allclose(fit.slopes, regression(data, ["firm", "city:year"], "w")[0])


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs the values from fixest")
def test_equal_to_fixest():
    theirs = json.loads((REFERENCE / "expected" / "panel_fixest.json").read_text())["EmplUK"]
    fit = rl.ols(model(REFERENCE / "data" / "empluk.csv", formula=f"log(emp) ~ {' + '.join(theirs['coef'])}"))
    summary = fit.to_dict()["summary"]
    assert_allclose(fit.slopes, list(theirs["coef"].values()), rtol=1e-10)
    ours = [summary[name] for name in ("within_r_squared", "r_squared", "adj_r_squared")]
    assert_allclose(ours, [theirs[name] for name in ("wr2", "r2", "ar2")], rtol=1e-10)


def test_far_off_effects_cost_no_digits():
    data = panel()
    data["x1"], data["y"] = np.round(data["x1"] * 64) / 64, np.round(data["y"] * 64) / 64
    moved = data | {
        "x1": data["x1"] + 2.0**24 * (data["firm"] - 6),
        "y": data["y"] + 2.0**24 * data["industry"],
    }
    assert_allclose(rl.ols(model(moved)).slopes, regression(data, TWO_WAY)[0], rtol=1e-8)


@pytest.mark.usefixtures("each_solver")
def test_terms_that_the_effects_explain_are_named():
    data = panel()
    area, price = np.sqrt(data["firm"]) * 1e6, np.log(data["year"])
    data |= {"area": area, "price": price, "age": data["year"] - data["firm"] / 3, "one": data["f"] * 0 + 1}
    fit = rl.ridge(model(data, formula="y ~ area + x1 + price + x2 + age + one"), 0)
    assert list(fit.coefficients) == ["(Intercept)", "x1", "x2"]
    assert_allclose(fit.slopes[[1, 3]], regression(data, TWO_WAY)[0])
    named = [(each.terms, each.absorb) for each in found(fit, "absorbed_terms")]
    assert named == [(["area"], "year"), (["price"], "firm"), (["age"], "none")]
    assert [each.term for each in found(fit, "constant_term")] == ["one"]


@pytest.mark.parametrize(("within", "absorbed"), [(0, True), (2e-5, False)])
def test_what_rounding_to_decimals_leaves_is_no_variation(within, absorbed):
    data = panel()
    age = np.round(np.log(data["year"] - 1990) - data["firm"] / 3 + within * data["x2"], 6)
    assert ("age" not in rl.ols(model(data | {"age": age}, formula="y ~ x1 + age")).coefficients) == absorbed


def test_terms_that_differ_only_by_effects_are_dependent():
    data = panel()
    fit = rl.ols(model(data | {"x3": data["x1"] + 1e3 * np.sqrt(data["firm"])}, formula="y ~ x1 + x2 + x3"))
    assert_allclose(fit.slopes, [*regression(data, TWO_WAY)[0], 0])


def test_rows_alone_at_a_level_are_left_out_repeatedly():
    data = panel(share=1)
    # Firm 13 is alone in 2006. Without that row it has one, which leaves firm 14 alone in 2007, and so on.
    extra = some(data, [0, 1, 2, 3]) | {"firm": [13, 13, 14, 14], "year": [2006, 2007, 2007, 2000]}
    whole = model({name: np.append(extra[name], cells) for name, cells in data.items()})
    assert [(each.reason, each.rows) for each in found(whole, "rows_left_out")] == [("alone", [1, 2, 3, 4])]
    assert (whole.rows_left_out, len(whole.places.group_labels), whole.pooled.n) == (4, 12, 72)
    assert rl.ols(whole).summary.df_residual == regression(data, TWO_WAY)[2]


def test_ridge_shrinks_only_the_slopes_and_gcv_counts_the_effects():
    data, k = panel(), 0.3
    within, x = model(data), design(data, TWO_WAY)
    left = x[:, :2] - x[:, 2:] @ np.linalg.lstsq(x[:, 2:], x[:, :2], rcond=None)[0]
    penalty = np.diag(np.pad(k * (left**2).sum(axis=0), (0, x.shape[1] - 2)))
    hat = x @ np.linalg.pinv(x.T @ x + penalty, rcond=1e-12) @ x.T
    fit, n = rl.ridge(within, k), len(x)
    assert_allclose(fit.fitted, hat @ data["y"])
    assert_allclose(rl.trace(within, [k]).gcv, n * (fit.residuals**2).sum() / (n - hat.trace()) ** 2)
    assert_allclose(rl.ols(within).inflation, 1 / (1 - np.corrcoef(left.T)[0, 1] ** 2))


@pytest.mark.parametrize("strip_cells", [2**18, 30])
def test_influence_and_steps_count_the_effects(strip_cells, monkeypatch):
    monkeypatch.setattr(solver, "_STRIP_CELLS", strip_cells)
    data = panel()
    fit = rl.ols(model(data, weights="w"), blocks=["x1"])
    slopes, errors, _, fitted, leverages = regression(data, TWO_WAY, "w")
    rows = rl.residuals(fit, all_rows=True).rows
    assert_allclose([rows.leverage, rows.fitted], [leverages, fitted])
    assert_allclose([fit.steps[-1].f_change, fit.steps[-1].aic], [(slopes / errors)[1] ** 2, fit.summary.aic])


def test_more_terms_than_rows():
    data, random = panel(5, 4, share=1), np.random.default_rng(1)
    wide = {name: data[name] for name in ("firm", "year", "y")} | {
        f"z{i}": random.normal(size=20) for i in range(30)
    }
    within = model(wide, formula="y ~ .")
    assert (len(within.names), within.spectrum.rank) == (
        30,
        20 - np.linalg.matrix_rank(dummies(data, TWO_WAY)),
    )
    assert_allclose(rl.ridge(within, 1e-12).fitted, data["y"], atol=1e-8)


def test_the_ways_to_name_them():
    data = panel()
    pooled = rl.Model(data, "y ~ x1 + x2")
    assert pooled.vary(absorb=" Firm， industry#year,firm").to_dict()["absorbed"] == ("firm", "industry:year")
    assert model(data).vary(absorb="none").spectrum.df_residual == pooled.spectrum.df_residual
    typed = rl.Model(data, "y ~ x1 + factor(firm) + factor(year) + x2")
    for each in (typed.with_factors_absorbed(), rl.Model(data, typed.formula, absorb_factors=True)):
        assert (each.absorbed, each.names) == (("firm", "year"), ("x1", "x2"))


def test_long_codes_stay_apart(tmp_path):
    data = panel()
    rows = zip(data["firm"] + 10**17, data["y"], data["x1"], data["x2"], strict=True)
    (file := tmp_path / "firms.csv").write_text(
        "firm,y,x1,x2\n" + "\n".join(",".join(map(str, row)) for row in rows)
    )
    assert_allclose(rl.ols(model(file, "firm")).slopes, regression(data, ["firm"])[0])


@pytest.mark.parametrize(
    ("formula", "absorb", "keywords", "code"),
    [
        ("y ~ x1", "frim", {}, "unknown_column"),
        ("y ~ x1", "firm:year", {}, "every_row_alone"),
        ("industry ~ x1", "firm", {}, "response_absorbed"),
        ("I(y > 0) ~ x1", "firm", {"family": "binomial"}, "absorb_needs_least_squares"),
    ],
)
def test_refusals(formula, absorb, keywords, code):
    with pytest.raises(rl.RidgelabError) as error:
        model(panel(), absorb, formula, **keywords)
    assert error.value.code == code
