"""Fractional frequencies are sampling weights: the classical tables count them, and no verdict does."""

from pathlib import Path

import numpy as np
import pyreadstat
import pytest
import statsmodels.api as sm
from support import codes

import ridgelab as rl

FILE = Path(__file__).parent / "inputs" / "sampling-weights.sav"
DATA = pyreadstat.read_sav(FILE)[0]
_WEIGHTED = sm.WLS(DATA.y, sm.add_constant(DATA[["a", "b"]]), DATA.w)
CLASSICAL, HC3 = _WEIGHTED.fit(), sm.OLS(_WEIGHTED.wendog, _WEIGHTED.wexog).fit(cov_type="HC3", use_t=True)
EXPECTED = np.maximum(CLASSICAL.pvalues.to_numpy(), HC3.pvalues)[1:]


@pytest.mark.parametrize(
    "make",
    [
        lambda: rl.Model(FILE, "y ~ a + b"),
        lambda: rl.Model(DATA.assign(w=DATA.w / DATA.w.mean()), "y ~ a + b", frequencies="w"),
        lambda: rl.Model.from_arrays(DATA[["a", "b"]], DATA.y, frequencies=DATA.w),
    ],
)
def test_the_verdicts_rest_on_the_rows(make):
    study = rl.analyze(make())
    assert [row.p_value for row in study.effects] == pytest.approx(EXPECTED)
    assert [row.classical_p for row in study.effects] == pytest.approx(CLASSICAL.pvalues.to_numpy()[1:])
    assert study.fit.summary.n == 60 and "sampling_weights" in codes(study)
    assert "On 60 observations" in study.text(lang="en")


def test_the_classical_tables_stay_those_of_spss():
    model = rl.Model(FILE, "y ~ a + b")
    fit, study = rl.ols(model), rl.analyze(model, drop="b")
    assert fit.summary.n == study.ols.summary.n == pytest.approx(DATA.w.sum())
    assert fit.terms[2].p_value < 0.001 and "fractional_counts" in codes(fit)
    assert not study.smaller_model.rejected


def test_stars_and_robust_errors_rest_on_the_rows_too():
    stars = rl.models(FILE, ["y ~ a + b"]).to_dict()["stars"][0]["terms"]
    assert [row["p_value"] for row in stars[1:]] == pytest.approx(EXPECTED)
    robust = rl.ols(rl.Model(FILE, "y ~ a + b"), errors="hc3")
    assert [row.p_value for row in robust.terms] == pytest.approx(HC3.pvalues)


def test_a_study_s_saved_fit_predicts_one_person_without_a_weight(tmp_path):
    saved = rl.analyze(rl.Model(FILE, "y ~ a + b")).fit.save(tmp_path / "fit.json")
    new = rl.predict(saved, {"a": [20.0], "b": [20.0]})
    peer = CLASSICAL.get_prediction([1, 20, 20], weights=DATA.w.mean()).conf_int(obs=True)[0]
    assert [new.pred_low[0], new.pred_high[0]] == pytest.approx(peer)


def test_whole_frequencies_are_still_counts():
    counted = DATA.assign(w=DATA.w.round())
    assert rl.analyze(rl.Model(counted, "y ~ a + b", frequencies="w")).fit.summary.n == counted.w.sum()
