"""The study of a yes or a no, against statsmodels, identities and published values."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from claims.reading import sentences_of
from scipy.special import expit
from statsmodels.api import families
from support import ROOT, codes

import ridgelab as rl
from ridgelab.common.errors import RidgelabError

PATIENTS = pd.read_csv(ROOT / "examples" / "readmission.csv")
PATIENTS["y"] = (PATIENTS["readmitted"] == "yes").astype(int)


def panel():
    rng, (unit, year) = np.random.default_rng(0), np.divmod(np.arange(120), 6)
    x = rng.normal(size=120) + rng.normal(size=20)[unit]
    y = (rng.random(120) < expit(x + year / 4 - 1)).astype(int)
    return pd.DataFrame({"y": y, "x": x, "firm": unit, "year": 2000 + year})


def test_odds_ratios_and_marginal_effects():
    study = rl.analyze(rl.Model(PATIENTS, "readmitted ~ age + diabetes + home"))
    peer = smf.logit("y ~ age + diabetes + home", PATIENTS).fit(disp=0, tol=1e-12)
    age, _diabetes, home = study.effects
    assert [age.test_low, age.test_high] == pytest.approx(peer.conf_int().loc["age"].tolist())
    assert home.p_value == pytest.approx(peer.wald_test_terms(scalar=True).table["pvalue"]["home"])
    alone = smf.logit("y ~ age", PATIENTS).fit(disp=0)
    assert study.unadjusted[0].slope == pytest.approx(alone.params["age"])
    margins = peer.get_margeff(dummy=True)
    for row, at in zip(study.marginal_effects, (2, 3), strict=False):
        assert row.change == pytest.approx(100 * margins.margeff[at])
        assert [row.test_low, row.test_high] == pytest.approx(margins.conf_int()[at].tolist())
    family, baseline = (peer.predict(PATIENTS.assign(home=level)).mean() for level in ("family", "alone"))
    assert study.marginal_effects[2].slope == pytest.approx(family - baseline)


def test_marginal_effect_through_a_square_and_a_product():
    study = rl.analyze(rl.Model(PATIENTS, "y ~ age*diabetes + age^2"))
    peer = smf.logit("y ~ age*diabetes + I(age**2)", PATIENTS).fit(disp=0)
    up, down = (peer.predict(PATIENTS.assign(age=PATIENTS["age"] + by)).mean() for by in (1e-4, -1e-4))
    assert study.marginal_effects[0].slope == pytest.approx((up - down) / 2e-4)


def test_groups_get_the_cluster_test_of_the_working_rows():
    data = panel()
    eta = smf.logit("y ~ x", data).fit(disp=0, tol=1e-12).fittedvalues
    data["w"] = expit(eta) * expit(-eta)
    data["z"] = eta + (data["y"] - expit(eta)) / data["w"]
    working = rl.ols(rl.Model(data, "z ~ x", weights="w", time="none", group="firm"))
    fit = rl.logistic(rl.Model(data, "y ~ x", time="none", group="firm"))
    assert fit.terms[1].p_test == pytest.approx(working.terms[1].p_test)


def test_a_panel_has_period_dummies_and_a_series_no_verdict():
    study = rl.analyze(rl.Model(panel(), "y ~ x", time="year", group="firm"))
    (row,), peer = study.effects, smf.logit("y ~ x + C(year)", panel()).fit(disp=0)
    assert (row.test, row.test_slope) == ("cluster", pytest.approx(peer.params["x"]))
    assert "2003" not in str(study)
    (row,) = rl.analyze(rl.Model(panel()[:40], "y ~ x", time="rows", group="none")).effects
    assert (row.significant, row.reason) == (None, "yes_no_series")


def test_separation_has_the_penalized_tests_of_the_fit():
    data = {"y": [0, 1, 0, 0, 1, 0, 1, 1, 1, 1], "d": [0] * 6 + [1] * 4}
    study = rl.analyze(rl.Model(data, "y ~ d", time="none"))
    (row,), term = study.effects, study.fit.terms[1]
    assert "separated_rows" in codes(study)
    assert row.slope == pytest.approx(np.log(4.5 / 0.5 * 4.5 / 2.5))  # A half is added to each cell.
    assert [row.p_value, row.test_high] == pytest.approx([term.p_value, term.conf_high])


def test_the_family_can_be_chosen():
    assert (
        "r_squared" in rl.analyze(rl.Model(PATIENTS, "y ~ age", family="gaussian")).fit.to_dict()["summary"]
    )


@pytest.mark.parametrize(
    "options", [{"select": True}, {"method": "pcr"}, {"mediators": ["stay"], "focus": "age"}]
)
def test_what_has_no_logistic_form_is_refused(options):
    with pytest.raises(RidgelabError, match="a yes or a no"):
        rl.analyze(rl.Model(PATIENTS, "y ~ age + diabetes"), **options)


@pytest.mark.parametrize("with_rows", [False, True])
def test_the_study_is_saved_as_json(tmp_path, with_rows):
    study = rl.analyze(rl.Model(PATIENTS, "readmitted ~ age + stay"), k=0.1)
    study.save(tmp_path / "study.json", with_rows=with_rows)
    saved = json.loads((tmp_path / "study.json").read_text(encoding="utf-8"))
    assert saved["marginal_effects"] == study.to_dict()["marginal_effects"]
    study.fit.save(tmp_path / "fit.json")
    assert "y is 1 for the event" in rl.load(tmp_path / "fit.json").text()


@pytest.mark.parametrize("firth", [False, True])
def test_the_unit_of_the_weights_decides_nothing(firth):
    def figures(unit):
        model = rl.Model(PATIENTS.assign(w=unit * PATIENTS["stay"]), "y ~ age + diabetes", weights="w")
        study = rl.analyze(model, firth=firth)
        assert "weights_are_not_counts" in codes(study)
        judged = study.discrimination.held_out_auc, study.logistic.summary.hosmer_lemeshow
        return [*judged, *(each for row in study.effects for each in (row.slope, row.test_low, row.p_value))]

    assert figures(1e-4) == pytest.approx(figures(1e3), rel=1e-5)


def test_the_chapter_calls_the_weights_one_thing():
    study = rl.analyze(rl.Model(PATIENTS, "y ~ age", weights="stay"))
    text = " ".join(sentence for sentence, _in_chapter in sentences_of(study))
    assert "sampling weights" in text and "inverse variances" not in text


def test_weights_of_arrays_are_tested_in_any_unit():
    x, y, w = PATIENTS[["age", "diabetes"]].to_numpy(), PATIENTS["y"], PATIENTS["stay"].to_numpy()
    small, large = (rl.logistic(rl.Model.from_arrays(x, y, weights=unit * w)) for unit in (1e-4, 1))
    assert small.terms[1].p_test == pytest.approx(large.terms[1].p_test)
    peer = smf.glm("y ~ age + diabetes", PATIENTS, var_weights=w, family=families.Binomial()).fit(tol=1e-12)
    assert large.terms[1].std_error == pytest.approx(peer.bse["age"])


def test_the_response_in_other_words_is_no_control():
    study = rl.analyze(rl.Model(PATIENTS, "y ~ age + stay"))
    (suggested,) = (each for each in study.to_dict()["findings"] if each["code"] == "suggested_controls")
    assert "home" in suggested["columns"] and "readmitted" not in suggested["columns"]


def test_a_table_of_models_names_its_events():
    text = " ".join(rl.models(PATIENTS, ["readmitted ~ age", "sex ~ age"]).text().split())
    assert "P(readmitted = yes) and P(sex = male)" in text
    assert "two_valued_response" in codes(rl.models(PATIENTS, ["y ~ age", "y ~ age + stay"]))


def test_the_summary_gives_its_reasons():
    data = PATIENTS.assign(rare=(PATIENTS["y"].cumsum() <= 3) * PATIENTS["y"])
    assert "for certain from rare" in " ".join(str(rl.analyze(rl.Model(data, "y ~ age + rare"))).split())
    assert "(stay > 7)" in str(rl.analyze(rl.Model(PATIENTS, "stay > 7 ~ age")))
    series = rl.analyze(rl.Model(PATIENTS[:40], "y ~ age", time="rows"))
    assert "a shared trend" in " ".join(str(series).split())


@pytest.mark.parametrize(
    ("event", "other"),
    [
        ("1.是", "2.否"),
        ("A、有", "B、无"),
        ("1=Yes", "2=No"),
        ("（1）あり", "（2）なし"),
        ("Y", "N"),
        ("2nd", "1st"),
    ],
)
def test_a_numbered_answer_is_read_by_its_word(event, other):
    model = rl.Model({"y": [event, other] * 4, "x": [3, 1, 4, 1, 5, 9, 2, 6]}, "y ~ x", time="none")
    assert rl.logistic(model).summary.event == event
