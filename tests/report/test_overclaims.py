"""Studies whose chapter could easily say more than their numbers, and near misses."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from support import AVIATION

import ridgelab as rl
from ridgelab import report
from ridgelab.report.document import AuthorNotes, Paragraph
from ridgelab.report.phrases import Names
from ridgelab.report.wording import sentence


def prose(result):
    return " ".join(each.text for each in report.build(result, "en").blocks if isinstance(each, Paragraph))


def notes(study):
    return next(each for each in report.build(study, "en").blocks if isinstance(each, AuthorNotes)).items


def codes(study):
    return {found.code for found in study.findings}


@pytest.fixture(scope="module")
def aviation():
    return rl.Model(AVIATION, "y ~ . - year")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "give --k trace"),
        ({"k": 0.0001}, "give --k trace"),
        ({"method": "liu"}, "give --method ridge and --k trace"),
        ({"method": "lasso", "penalty": 1e-5}, "give --method ridge and --k trace"),
        ({"k": "trace"}, "try --select"),
    ],
)
def test_collinearity_that_remains_is_said_and_the_author_hears_of_it_first(aviation, options, advice):
    study = rl.analyze(aviation, **options)
    assert "against 1963 for least squares on all the terms. Severe collinearity remains for" in prose(study)
    assert notes(study)[0].startswith("Severe collinearity remains")
    assert advice in notes(study)[0]
    assert advice in " ".join(study.text(lang="en").split())


def test_the_steadier_fit_is_the_one_that_the_advice_gives(aviation):
    study, advised = rl.analyze(aviation), rl.analyze(aviation, k="trace").fit
    (found,) = [each for each in study.findings if each.code == "steadier_fit"]
    assert (found.k, found.vif) == pytest.approx((advised.k, advised.inflation.max()))
    assert found.terms[:2] == ["x2", "x1"]
    assert "More shrinkage was not taken" in prose(study)
    assert "serves prediction" not in " ".join(notes(study))


@pytest.mark.parametrize("options", [{"select": True}, {"k": 0.08}, {"method": "pcr", "components": 2}])
def test_collinearity_that_is_gone_is_not_said_to_remain(aviation, options):
    study = rl.analyze(aviation, **options)
    assert {"vif_of_fit", "collinearity_remains"} & codes(study) == {"vif_of_fit"}


def test_a_vif_that_centring_would_cure_does_not_remain():
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    study = rl.analyze(rl.Model({"y": x + noise, "x": x + 50}, "y ~ x + x^2"), k=1e-6)
    assert study.fit.inflation.min() > 10
    assert "collinearity_remains" not in codes(study)


def test_a_test_of_normality_that_rejects_is_not_said_to_find_nothing():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=3000), rng.gamma(40, size=3000)
    study = rl.analyze(model := rl.Model({"y": x + noise, "x": x}, "y ~ x"))
    assert stats.shapiro(study.fit.residuals).pvalue < 0.001
    assert "non_normal" not in codes(study)
    for text in (prose(study), prose(rl.residuals(model))):
        assert re.search(
            r"residuals show departure from normality \(Shapiro–Wilk p < 0.001\)\. Their skewness \(0\.[23]",
            text,
        )


def test_a_middle_level_has_no_sign_to_reverse():
    """It lies above the baseline, and below the mean of the other two."""
    codes_of_level = np.repeat([0, 1, 2], [40, 80, 120])
    y = np.array([0, 1, 5])[codes_of_level] + np.random.default_rng(0).normal(size=240)
    study = rl.analyze(rl.Model({"y": y, "f": np.array(list("abc"), dtype=object)[codes_of_level]}, "y ~ f"))
    assert study.fit.coefficients["f[b]"] > 0 > np.corrcoef(y, codes_of_level == 1)[0, 1]
    assert study.opposed_signs == ()


@pytest.mark.parametrize(("slope", "found"), [(-0.5, ["a"]), (-0.02, [])])
def test_a_reversed_sign_at_a_low_vif_must_be_significant(slope, found):
    a, own, noise = np.random.default_rng(1).normal(size=(3, 200))
    noise = sm.OLS(noise, np.column_stack([a, own, np.ones(200)])).fit().resid
    study = rl.analyze(rl.Model({"y": slope * a + 2 * (a + own) + noise, "a": a, "b": a + own}, "y ~ a + b"))
    assert study.fit.coefficients["a"] == pytest.approx(slope)
    assert [each.term for each in study.opposed_signs] == found


def test_a_strong_term_that_goes_is_not_called_weak_and_has_its_price():
    common, *own, noise = np.random.default_rng(0).normal(size=(5, 2000))
    x = common[:, None] + 0.05 * np.transpose(own)
    y = x @ [3, 4, -1] + 0.005 * noise
    study = rl.analyze(rl.Model({"y": y, **dict(zip("abc", x.T, strict=True))}, "y ~ ."), select=True)
    t = np.abs(sm.OLS(y, sm.add_constant(x)).fit().tvalues[1:])
    assert t.min() > 100  # So every p is 0, and cannot tell which is the weakest.
    assert study.dropped[0] == "abc"[t.argmin()]
    for text in (prose(study), sentence(study.drops[0], Names(), study.drops[0].suggestion())):
        assert "The classical test is against the drop (p < 0.001)" in text
        assert "R²" in text
        assert "weakest" not in text
    assert any("--keep" in note for note in notes(study))


def test_a_rare_baseline_is_no_severe_collinearity():
    rng = np.random.default_rng(0)
    levels = np.repeat(np.array(list("abc"), dtype=object), [3, 100, 100])
    x, noise = rng.normal(size=(2, 203))
    text = prose(rl.analyze(rl.Model({"y": x + noise, "x": x, "f": levels}, "y ~ x + f")))
    assert "No term shows severe multicollinearity. Single levels of f have VIFs of up to 17" in text
