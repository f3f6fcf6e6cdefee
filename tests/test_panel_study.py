"""Which effects the study of a panel absorbs, and what its chapter then says."""

import json
import shlex

import numpy as np
import polars as pl
import pytest
from made_up_panels import dummies, panel, regression
from support import codes

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.study.options import StudyOptions
from ridgelab.study.study import Study

BOTH = ("firm", "year")


def firms(units=24, periods=6, **keywords):
    data = panel(units, periods, **keywords)
    rows = pl.DataFrame(data).with_columns(area=pl.col("firm").sqrt(), rate=pl.col("year").sin())
    return rows.with_columns(earlier=pl.col("y").shift().over("firm"), late=(pl.col("year") > 2002) * 1)


def lazy(formula, data=None, absorb=None, **options):
    model = rl.Model(firms(share=1) if data is None else data, formula, absorb=absorb)
    return Study.of(model, StudyOptions.of(**options))


def test_the_fit_is_that_of_the_dummies_and_its_rivals_are_beside_it():
    data = panel(24)
    study = rl.analyze(rl.Model(data, "y ~ x1 + x2"))
    record, text = study.to_dict(), " ".join(study.text(detail="full").split())
    assert study.fit.slopes == pytest.approx(regression(data, BOTH)[0])
    assert [row.test_slope for row in study.effects] == pytest.approx(study.fit.slopes)
    plain = np.linalg.lstsq(np.column_stack([data["x1"], data["x2"], data["f"] * 0 + 1]), data["y"])[0]
    assert list(record["pooled"].values()) == pytest.approx(plain[:2])
    assert record["mundlak"]["p_value"] < 0.05 and record["random_effects"]["units"] == 24
    for said in ("Baseline regression", "within R²", "Random effects", "--absorb none", "μ[i] + λ[t]"):
        assert said in text
    assert "Actual against fitted" not in text
    pooled = rl.analyze(rl.Model(data, "y ~ x1 + x2"), absorb="none")
    assert pooled.fit.slopes == pytest.approx(plain[:2]) and pooled.to_dict()["mundlak"] is None


@pytest.mark.parametrize(
    ("formula", "options", "absorbed", "reason"),
    [
        ("y ~ x1 + area + rate + year", {}, BOTH, None),
        ("y ~ x1 + factor(firm)", {}, BOTH, None),
        ("y ~ x1 + factor(year)", {"drop": "factor(year)"}, BOTH, None),
        ("y ~ x1 + rate", {"focus": "rate"}, BOTH, None),
        ("y ~ industry * late", {"focus": "industry"}, BOTH, None),
        ("y ~ x1 + lag(x1)", {}, BOTH, None),
        ("y ~ lag(y) + x1 + factor(firm)", {}, BOTH, None),
        ("y ~ lag(y) + x1", {}, ("year",), "lagged_response"),
        ("y ~ earlier + x1", {}, ("year",), "lagged_response"),
        ("y ~ area + city", {}, ("year",), "between_units"),
        ("y ~ area + rate", {}, ("year",), "between_units"),
        ("y ~ x1 + area", {"focus": "area"}, ("year",), "between_units"),
        ("y ~ x1 + area", {"drop": "x1"}, ("year",), "between_units"),
        ("area ~ x1", {}, ("year",), "between_units"),
        ("y ~ rate", {}, (), "between_periods"),
        ("y ~ factor(year)", {}, (), "nothing_within"),
    ],
)
def test_what_is_absorbed(formula, options, absorbed, reason):
    study = lazy(formula, **options)
    assert study.model.absorbed == absorbed
    assert [each.reason for each in study.about_effects if each.code == "effects_left_out"] == [
        reason
    ] * bool(reason)


def test_periods_that_no_column_names_leave_the_rows_pooled():
    study = Study.of(rl.Model(firms().drop("year"), "y ~ x1", time="rows", group="firm"), StudyOptions())
    assert not study.model.absorbed and study.about_effects[0].reason == "no_periods"


def test_what_the_user_absorbs_stands_with_its_risk():
    assert "no_period_effects" in codes(lazy("y ~ x1", absorb="firm"))
    assert {row.reason for row in lazy("y ~ lag(y) + x1", absorb=BOTH).effects} == {"nickell_bias"}


@pytest.mark.parametrize(("units", "reason"), [(2, "two_groups"), (3, "few_groups")])
def test_few_units_keep_their_own_test(units, reason):
    assert lazy("y ~ x1 + x2", firms(units, 20, share=1)).effects[0].reason == reason


def test_a_variable_whose_own_term_is_absorbed_has_no_size():
    data = panel(24)
    data["late"] = (data["year"] > 2002) * 1.0
    study = rl.analyze(rl.Model(data, "y ~ industry * late"))
    x = np.column_stack([data["industry"] * data["late"], dummies(data, BOTH)])
    assert [row.sizes for row in study.effects] == [(), ()]
    assert f"industry × late is {np.linalg.lstsq(x, data['y'])[0][0]:#.3g}" in study.text().replace("\n", " ")


def test_each_check_of_robustness_gets_the_effects_that_suit_it():
    table = lazy("y ~ x1", also=["y ~ lag(y) + x1", "year > 2000"]).several.robustness.table
    assert [fit.model.absorbed for fit in table.models] == [BOTH, ("year",), BOTH]


@pytest.mark.parametrize("formula", ["y ~ x1 + factor(firm) + factor(year)", "y ~ ."])
def test_the_command_forms_no_dummies_and_reproduces_itself(formula, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data = firms(2100, 3).select("firm", "year", "x1", "y")
    data.with_columns(firm=pl.format("F{}", "firm")).write_csv("firms.csv")
    assert main(["analyze", "firms.csv", formula, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert [row["term"] for row in record["fit"]["terms"]] == ["(Intercept)", "x1"]
    assert main(["analyze", "firms.csv", formula, "-o", "chapter.md"]) == 0
    lines = (tmp_path / "chapter.md").read_text("utf-8").splitlines()
    (command,) = (line for line in lines if line.startswith("ridgelab analyze"))
    capsys.readouterr()
    assert main([*shlex.split(command)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == record


def test_a_unit_coded_na_keeps_its_rows(tmp_path):
    for code in ("NA", "NB"):
        names = pl.when(pl.col("firm") == 3).then(pl.lit(code)).otherwise(pl.format("F{}", "firm"))
        firms(share=1).select("year", "x1", "y", firm=names).write_csv(tmp_path / f"{code}.csv")
    blank, clean = (lazy("y ~ x1", tmp_path / f"{code}.csv") for code in ("NA", "NB"))
    assert blank.fit.slopes == pytest.approx(clean.fit.slopes) and "unlabelled_unit" in codes(blank)


def test_the_saved_fit_predicts_only_with_its_rows(tmp_path):
    study, path = lazy("y ~ x1"), tmp_path / "fit.json"
    later = {"firm": [1, 2], "year": [2006, 2006], "x1": [0.0, 1.0]}
    study.fit.save(path)
    with pytest.raises(rl.RidgelabError, match="with-rows"):
        rl.load(path).predict(later)
    study.fit.save(path, with_rows=True)
    assert rl.load(path).predict(later).fitted == pytest.approx(study.predict(later).fitted)
