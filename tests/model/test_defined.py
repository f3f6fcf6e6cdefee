"""A defined variable gives what the same column, made beforehand, would give."""

import shlex

import numpy as np
import pandas as pd
import pytest
from saved_fits import FIXTURES
from support import ROOT, column

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.common.units import split_unit

RNG = np.random.default_rng(3)
RAW = pd.DataFrame(
    {f"A{i}": RNG.integers(1, 6, 60).astype(float) for i in range(1, 5)}
    | {"pop": RNG.lognormal(3, 1, 60), "area": RNG.uniform(1, 9, 60), "g": RNG.choice(["N", "S", "W"], 60)}
    | {"y": RNG.normal(size=60)}
)
RAW.loc[5, "A2"] = np.nan
ITEMS = RAW[["A1", "A2", "A3", "A4"]]
REGIONS = ROOT / "examples" / "regions.csv"
SAVED = {"a": np.arange(12.0), "b": np.arange(12.0) ** 2 % 17 + 1}
"""The columns that the fit in version-3-defined.json winsorizes."""


def clipped(values, share):
    return values.clip(*values.quantile([share, 1 - share]))


def slopes(data, formula, **options):
    return rl.ols(rl.Model(data, formula, **options)).slopes


@pytest.mark.parametrize(
    ("text", "made"),
    [
        ("pop / area", RAW["pop"] / RAW.area),
        ("mean(A1 to A4)", ITEMS.mean(axis=1, skipna=False)),
        ("ｍｅａｎ（A1～A4，min＝3）", ITEMS.mean(axis=1)),
        ("sum(A1到A3、A4)", ITEMS.sum(axis=1, skipna=False)),
        ("sum(A1:A4, min=1)", ITEMS.sum(axis=1)),
        ("mean(reverse(A1 to A2, 1, 5), A3)", (12 - RAW.A1 - RAW.A2 + RAW.A3) / 3),
        ("mean(A4 to area)", RAW[["A4", "pop", "area"]].mean(axis=1)),
        ("winsor(ln(pop), 0.05)", clipped(np.log(RAW["pop"]), 0.05)),
        ("scale(winsor(A2, 0.3))", clipped(RAW.A2, 0.3).pipe(lambda x: (x - x.mean()) / x.std())),
        ("g in (N, S) and area > 2", 1.0 * (RAW.g.isin(["N", "S"]) & (RAW.area > 2))),
    ],
)
def test_a_definition_is_its_column(text, made):
    expected = slopes(RAW.assign(v=made), "y ~ v + area")
    assert slopes(RAW, "y ~ v + area", define={"v": text}) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("log(密度) ~ y + factor(big)", {}),
        ("y ~ area", {"weights": "密度", "where": "big == 1"}),
        ("y ~ log(密度)", {"absorb": "big"}),
        ("y ~ lag(密度)", {"time": "rows"}),
    ],
)
def test_it_serves_wherever_a_column_does(formula, options):
    made = RAW.assign(密度=RAW["pop"] / RAW.area, big=1.0 * (RAW["pop"] / RAW.area > 4))
    found = slopes(RAW, formula, define=["big = 密度 > 4", "密度＝pop／area"], **options)
    assert found == pytest.approx(slopes(made, formula, **options), rel=1e-10)


def test_a_lag_in_a_definition_stays_within_its_unit():
    data = pd.read_csv(REGIONS, skiprows=1).dropna().query("region != 'Total'")
    made = data.assign(growth=np.log(data.capital).groupby(data.region).diff())
    found = slopes(REGIONS, "output ~ growth", define="growth = diff(ln(capital))")
    assert found == pytest.approx(slopes(made, "output ~ growth"), rel=1e-10)
    with pytest.raises(rl.RidgelabError, match="in the formula itself"):
        rl.Model(REGIONS, "output ~ before", define="before = lag(output)")


def test_limits_are_those_of_the_sample_and_a_subgroup_keeps_them():
    sample = RAW[RAW.area > 2]
    made = sample.assign(w=clipped(sample["pop"], 0.1))
    model = rl.Model(RAW, "y ~ w", define={"w": "winsor(pop, 0.1)"}, where="area > 2")
    part = model.vary(where="g == 'N'")
    assert rl.ols(model).slopes == pytest.approx(slopes(made, "y ~ w"))
    assert slopes(RAW, "y ~ winsor(pop, 0.1)", where="area > 2") == pytest.approx(slopes(made, "y ~ w"))
    assert rl.ols(part).slopes == pytest.approx(slopes(made[made.g == "N"], "y ~ w"))
    assert slopes(RAW, part.spec) == pytest.approx(rl.ols(part).slopes)


def test_frequencies_count_in_the_limits():
    options = {"formula": "y ~ w", "define": {"w": "winsor(pop, 0.07)"}}
    repeated = RAW.loc[RAW.index.repeat(RAW.A1.astype(int))]
    assert slopes(RAW, frequencies="A1", **options) == pytest.approx(slopes(repeated, **options))


def test_the_parts_of_a_dask_frame_share_their_limits():
    frame = pytest.importorskip("dask.dataframe").from_pandas(RAW, npartitions=3)
    options = {"formula": "y ~ w + A", "define": {"w": "winsor(pop, 0.1)", "A": "mean(A1 to A4)"}}
    assert slopes(frame, **options) == pytest.approx(slopes(RAW, **options))


def test_a_dot_takes_a_variable_in_place_of_its_columns():
    define = {"A": "mean(A1 to A4)", "half": "sum(A1, A2)", "density": "pop/area", "size": "ln(density)"}
    assert set(rl.Model(RAW, "A ~ . - g", define=define).names) == {"y", "size"}
    assert set(rl.Model(RAW, "y ~ . - g - half", define=define | {"z": "2*y"}).names) == {"A", "size"}


@pytest.mark.parametrize(
    ("define", "code"),
    [
        ({"v": "u + 1", "u": "2*v"}, "circular_definitions"),
        ({"area": "ln(area)"}, "name_taken"),
        ({"v": "mean(reverse(A1, 1, 4), A2)"}, "item_out_of_range"),
        ({"v": "reverse(A1, 5, 1)"}, "bad_items"),
        ({"v": "mean(A1-A4)"}, "bad_items"),
        ({"v": "mean(A1-A3, A4)"}, "bad_items"),
        ({"v": "mean(A4 to A1)"}, "bad_items"),
        ({"v": "mean(reverse(A1, 1, 5), A1 to A4)"}, "bad_items"),
        ({"v": "mean(A1 to A4, min=5)"}, "bad_items"),
        ({"v": "mean(A1 to A4, na.rm=TRUE)"}, "bad_items"),
        ({"v": "winsor(pop, 5)"}, "argument_count"),
        ({"v": "mean(A1 to A9)"}, "unknown_column"),
        ({"v": "3"}, "constant_definition"),
        ("v == pop", "bad_definition"),
        (["v = pop", "v = area"], "named_twice"),
    ],
)
def test_a_faulty_definition_is_refused(define, code):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.Model(RAW, "y ~ v", define=define)
    assert caught.value.code == code


def test_only_the_rows_that_are_used_must_be_in_range():
    assert rl.Model(RAW, "y ~ v", define="v = reverse(A1, 1, 4)", where="A1 < 5").n == (RAW.A1 < 5).sum()


def test_a_code_for_missing_is_sought_in_the_items():
    with pytest.raises(rl.RidgelabError, match="In A2, -999"):
        rl.Model(RAW.fillna(-999), "y ~ A", define="A = mean(A1 to A4)")


def test_numbered_items_need_not_stand_together():
    shuffled = RAW[["A3", "A1", "pop", "A4", "A2", "y"]]
    assert slopes(shuffled, "y ~ sum(A1 to A4)") == pytest.approx(slopes(RAW, "y ~ I(A1 + A2 + A3 + A4)"))


def test_a_saved_fit_predicts_from_either_form(tmp_path):
    define = {"Pop": "winsor(pop, 0.1)", "A": "mean(reverse(A1, 1, 5), A2)"}
    fit = rl.ols(rl.Model(RAW, "y ~ Pop + A", define=define))
    fit.save(tmp_path / "fit.json")
    loaded, top = rl.load(tmp_path / "fit.json"), RAW["pop"].quantile(0.9)
    expected = pytest.approx([fit.intercept + fit.slopes @ [top, 4.5]])
    assert loaded.predict({"pop": 2 * top, "A1": 1, "A2": 4}).fitted == expected
    assert loaded.predict({"Pop": top, "A": 4.5}).fitted == expected
    with pytest.raises(rl.RidgelabError, match="outside the range"):
        loaded.predict({"pop": top, "A1": 6, "A2": 4})
    with pytest.raises(rl.RidgelabError, match="A = mean"):
        loaded.predict({"pop": top, "A1": 1})


def test_a_saved_fit_of_format_3_still_predicts():
    loaded = rl.load(FIXTURES / "version-3-defined.json")
    terms = [np.quantile(SAVED["a"], 0.9), (6 - 2 + 4) / 2, np.quantile(SAVED["b"], 0.2)]
    found = loaded.predict({"a": 50, "b": 0, "q1": 2, "q2": 4}).fitted
    assert found == pytest.approx([loaded.intercept + loaded.slopes @ terms])


def test_a_scenario_gives_either_form():
    options = {"where": "region == Oak", "define": "k = capital / labour"}
    fit, span = rl.ols(rl.Model(REGIONS, "ln(output) ~ ln(k)", **options)), {"from": 2000, "to": 2030}
    unnamed = rl.ols(rl.Model(REGIONS, "ln(output) ~ ln(capital / labour)", where=options["where"]))
    raw = {"capital": "5.06%", "labour": "2%"}
    paths = [
        rl.forecast(each, [span | rates]).scenarios[0].forecast
        for each, rates in ((fit, {"k": "3%"}), (fit, raw), (unnamed, raw))
    ]
    assert paths[0] == pytest.approx(paths[1]) and paths[0] == pytest.approx(paths[2])


def test_the_printed_command_gives_the_fit_again(capsys):
    command = ["ols", str(REGIONS), "output ~ k + oak", "--define", "k = winsor(capital/labour, 0.1)"]
    assert main([*command, "--define", 'oak = region == "Oak"']) == 0
    printed = capsys.readouterr().out
    assert main(shlex.split(printed.splitlines()[-1])[1:]) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("right", "variables"),
    [
        ("log(pop/area) + log(pop/area)^2 + area", ["pop/area", "area"]),
        ("I((A1 + A2 + A3)/3) + center(mean(A1 to A4))", ["(A1 + A2 + A3)/3", "mean(A1 to A4)"]),
        ("pop*area + I(A1*A2/10)", ["pop", "area", "A1", "A2"]),
        ("I(pop + pop^2) + log(A1*A2)", ["pop", "A1*A2"]),
    ],
)
def test_a_calculation_is_one_variable_and_a_product_is_not(right, variables):
    held = rl.Model(RAW, f"y ~ {right}").design.variables
    assert list(dict.fromkeys(name for names in held for name in names)) == variables


def test_an_unnamed_calculation_has_the_effect_of_a_named_one():
    formula = "{} ~ center(log({}))*center({})"
    define = {"v": "sum(y, A4)", "density": "pop/area", "A": "mean(A1 to A3)"}
    unnamed = rl.analyze(rl.Model(RAW, formula.format(*define.values())))
    named = rl.analyze(rl.Model(RAW, formula.format(*define), define=define))
    for key in ("slope", "change", "p_value", "test_low", "sd_step"):
        found, expected = (column(each.to_dict()["effects"], key) for each in (unnamed, named))
        assert found == pytest.approx(expected)
    text = unnamed.text(detail="full")
    assert text.startswith("Regression analysis of y and A4 total") and "pop-to-area ratio" in text
    assert "center(" not in text.partition("Methods")[0]


def test_a_name_may_leave_out_its_unit():
    data = {"碳排放量(百万吨)": RAW["pop"], "收入（元）": RAW.area, "收入(万元)": RAW.A1, "指数(对数)": RAW.y}
    assert rl.Model(data, "ln(碳排放量) ~ 收入(元)").response == "ln(碳排放量(百万吨))"
    for name, code in (("收入", "ambiguous_column"), ("指数", "unknown_column")):
        with pytest.raises(rl.RidgelabError) as caught:
            rl.Model(data, f"碳排放量 ~ {name}")
        assert caught.value.code == code


def test_a_bracket_is_a_unit_only_if_it_reads_as_one():
    units = (
        "亿元|%|千瓦时/美元|万吨标准煤|人/km²|kg·hm-2|mmol/L|℃|10^4 t|10億円|人口10万対|billion yuan|$1000|歳"
    )
    others = (
        "平成27年基準|2015|2015年|男|log|1=男|1-5|上年=100|65歳|名目|A|对数|日本|本人|人口|t-1|家庭|total"
    )
    assert [each for each in units.split("|") if split_unit(f"x（{each}）") != ("x", each)] == []
    assert [each for each in others.split("|") if split_unit(f"x（{each}）")[1]] == []


@pytest.mark.parametrize("calculation", ["A2 / zero", "log(zero) + A2", "2 * ratio"])
def test_what_cannot_be_calculated_is_not_called_missing(calculation):
    data = RAW.assign(zero=RAW["area"].mask(RAW.index == 2, 0))
    model = rl.Model(data, "y ~ made", define={"ratio": "A2 / zero", "made": calculation})
    left_out = {each.reason: each.rows for each in model.findings if each.code == "rows_left_out"}
    assert left_out == {"missing": [6], "undefined": [3]}


def test_a_term_may_be_named_without_its_unit():
    data = RAW.rename(columns={"pop": "総人口（人）", "A1": "mass (kg)", "A3": "mass (g)"})
    model = rl.Model(data, "y ~ ln(総人口（人）) + `mass (kg)` + `mass (g)`")
    assert model.drop("ln(総人口)").dropped == model.names[:1]
    with pytest.raises(rl.RidgelabError, match="no term 'mass'"):
        model.drop("mass")
