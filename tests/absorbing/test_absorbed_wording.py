"""What is said and shown of a model with absorbed effects is about that model."""

import numpy as np
import polars as pl
import pytest
from made_up_panels import panel, regression
from support import codes

import ridgelab as rl
from ridgelab.model.formula import survey

BOTH = ("firm", "year")
DATA = pl.DataFrame(panel(24, share=1)).with_columns(
    area=pl.col("firm").sqrt(), rate=pl.col("year").sin(), late=(pl.col("year") > 2002) * 1
)


def said(result):
    return " ".join(str(result).split())


def chapter(formula, data=DATA, **options):
    text = rl.analyze(rl.Model(data, formula), **options).text(detail="full")
    return " ".join(text.split()).partition(" Methods ")[0]


def test_a_factor_of_too_many_units_for_dummies_is_absorbed(monkeypatch):
    monkeypatch.setattr(survey, "MAX_LEVELS", 10)
    study = rl.analyze(rl.Model(DATA, "y ~ x1 + x2 + factor(firm) + factor(year)"))
    assert study.fit.slopes == pytest.approx(regression(panel(24, share=1), BOTH)[0])
    for keywords in ({"absorb": "none"}, {"time": "none"}):
        with pytest.raises(rl.RidgelabError, match="--absorb firm"):
            rl.Model(DATA, "y ~ x1 + factor(firm)", **keywords)


def test_a_unit_coded_na_has_its_effect_and_stray_blanks_have_none():
    named = DATA.with_columns(firm="F" + pl.col("firm").cast(str))
    blank = named.with_columns(pl.col("firm").replace("F3", None))
    fit, expected = (rl.ols(rl.Model(each, "y ~ x1", absorb="firm + year")) for each in (blank, named))
    assert fit.predict(blank).fitted == pytest.approx(expected.fitted)
    stray = named.with_columns(city=pl.when(pl.col("firm") != "F3").then("city"))
    assert rl.Model(stray, "y ~ x1", absorb="city,year").rows_left_out == 6


def test_a_saved_fit_works_out_a_defined_level(tmp_path):
    fit = rl.ols(rl.Model(DATA, "y ~ x1", define={"era": "year > 2002"}, absorb="firm,era"))
    fit.save(file := tmp_path / "fit.json", with_rows=True)
    rl.load(file).save(again := tmp_path / "again.json", with_rows=True)
    assert rl.load(again).predict(DATA).fitted == pytest.approx(fit.fitted)


def test_a_new_unit_adds_its_spread_once():
    fit = rl.ols(rl.Model(DATA, "y ~ x1 + x2", absorb=BOTH))
    found = fit.predict(DATA.head(2).with_columns(firm=99))
    of_one, of_mean = found.pred_high - found.fitted, found.conf_high - found.fitted
    assert np.sqrt(of_one**2 - of_mean**2) == pytest.approx(1.98 * fit.summary.sigma, rel=0.01)


def test_two_periods_are_not_validated_on_one():
    study = rl.analyze(rl.Model(panel(40, 2), "y ~ x1 + x2"))
    assert study.validation.scheme != "rolling" and study.own.rmse < 2 * study.fit.summary.sigma


def test_single_reports_give_the_figures_within():
    model = rl.Model(DATA.with_columns(pl.col("x1") + 1e4), "y ~ x1 + x2 + area", absorb=BOTH)
    fit = rl.ols(model)
    assert f"accounts for {fit.summary.within_r_squared:.1%}" in said(fit)
    assert "near_dependence" not in codes(rl.collinearity(model))
    assert "Within standard deviation" in said(rl.correlations(model))
    assert "Within R²" in said(rl.trace(model))
    assert "no variation within the absorbed effects: area" in said(rl.stepwise(model))
    assert f"Overall R² {fit.summary.r_squared:.4f}" in said(rl.models(DATA, ["y ~ x1 + x2"], absorb=BOTH))


def test_an_absorbed_factor_is_named_and_has_no_dummies():
    text = chapter("y ~ x1 + city + x2", focus="x1")
    assert "city fixed effects Yes Yes n" in text and "begins with x1 alone" in text
    assert "city: Oslo" not in text and "city[" not in text and "no effect of its own" not in text


def test_an_absorbed_focus_is_called_so():
    text = chapter("y ~ rate + x1", focus="rate")
    assert "absorb rate, so it has no coefficient" in text and "step by step" not in text
    treated = DATA.with_columns(y=pl.col("y") + 9 * pl.col("industry") * pl.col("late"))
    text = chapter("y ~ industry * late + x1 + x2", treated, focus="industry")
    assert "its terms are significant" in text and "only about the terms that are left" in text


def test_a_refusal_or_a_missing_verdict_gives_its_reason():
    assert "Nickell" in said(rl.analyze(rl.Model(DATA, "y ~ lag(y) + x1", absorb=BOTH)))
    with pytest.raises(rl.RidgelabError, match="--absorb none"):
        rl.analyze(rl.Model(DATA, "y ~ x1"), by="year")
    with pytest.raises(rl.RidgelabError, match="--cluster city"):
        rl.Model(DATA, "y ~ lag(x1)", group="city")


@pytest.mark.parametrize("command", [rl.k_rules, rl.trace, rl.pcr, rl.pls, rl.lasso])
def test_a_column_of_r_squared_says_that_it_is_within(command):
    tables = rl.report.build(command(rl.Model(DATA, "y ~ rate + late", absorb="firm"))).tables
    titles = [each.title for table in tables for each in table.columns]
    assert "Within R²" in titles and "R²" not in titles


@pytest.mark.parametrize(
    "command", [rl.ols, rl.trace, rl.pls, rl.residuals, rl.collinearity, rl.correlations]
)
def test_an_absorbed_factor_has_no_empty_rows(command):
    data = DATA.with_columns(sector=pl.col("firm") % 3)
    text = said(command(rl.Model(data, "y ~ rate + late + factor(sector)", absorb="firm")))
    assert "sector[" not in text and "without a coefficient: sector" in text
