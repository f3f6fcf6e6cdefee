"""Predictions with absorbed effects, and the errors that validation reports for them."""

from pathlib import Path

import numpy as np
import pytest
from made_up_panels import design, panel, regression, some
from numpy.testing import assert_allclose

import ridgelab as rl
from ridgelab.estimators.ols import LeastSquares
from ridgelab.fitting.resampling import schemes
from ridgelab.fitting.resampling.cross_validation import cross_validate, least_squares_rmse
from ridgelab.fitting.resampling.resamples import resampled
from ridgelab.numerics.estimate import Estimate

TWO_WAY = ["firm", "year"]
NEW = {"firm": [3, 3, "new", 3], "year": [2005, 2008, 2005, 2005], "x1": 0.5, "x2": [1.0, 1.0, 1.0, None]}


def model(data, absorb=TWO_WAY, **keywords):
    return rl.Model(data, "y ~ x1 + x2", absorb=absorb, **keywords)


def flagged(prediction):
    return {each.code: each.rows for each in prediction.findings if hasattr(each, "rows")}


def test_known_levels_predict_as_the_dummies_do():
    data = panel()
    fit = rl.ols(model(data, weights="w"))
    *_, fitted, leverages = regression(data, TWO_WAY, "w")
    found = fit.predict(data)
    assert_allclose(
        [found.fitted, found.std_error], [fitted, fit.summary.sigma * np.sqrt(leverages / data["w"])]
    )


def test_a_later_period_takes_the_last_effect_and_a_new_unit_the_average():
    data = panel(share=1)
    fit = rl.ridge(model(data), 0.1)
    found, every_firm = fit.predict(NEW), fit.predict(NEW | {"firm": range(1, 13), "year": 2005, "x2": 1.0})
    assert_allclose(found.fitted[1:3], [found.fitted[0], every_firm.fitted.mean()])
    assert (flagged(found)["last_effect_carried"], flagged(found)["new_levels"]) == ([2], [3])
    assert found.pred_low[2] < every_firm.fitted.min() and every_firm.fitted.max() < found.pred_high[2]
    assert found.pred_low[1] < found.pred_low[0]
    scenario = {"scenario": ["a"], "firm": [3], "year": [2008], "x1": [0.5], "x2": [1.0]}
    assert_allclose(rl.forecast(fit, scenario).scenarios[0].pred_low, found.pred_low[1])


def test_a_product_carries_its_own_last_effect():
    fit = rl.ols(model(panel(share=1), ["firm", "city:year"]))
    rows = {"firm": [1, 1, 2, 2], "city": ["Oslo", "OSLO", "Lima", "Lima"], "year": [2005, 2007] * 2}
    found = fit.predict(rows | {"x1": 0, "x2": 0}).fitted
    assert_allclose(found[::2], found[1::2])


def test_levels_that_no_rows_link_have_no_intervals():
    data = panel(share=1)
    data["year"] = data["year"] + 6 * (data["firm"] > 6)
    found = rl.ols(model(data)).predict({"firm": [1, 1], "year": [2001, 2008], "x1": 0, "x2": 0})
    assert flagged(found)["unlinked_levels"] == [2] and np.isnan(found.pred_low).tolist() == [False, True]


def test_only_a_fit_saved_with_its_rows_holds_the_effects(tmp_path):
    data = panel()
    fit = rl.ols(model(data | {"firm": np.char.add("Acme ", data["firm"].astype(str))}))
    new = NEW | {"firm": ["Acme 3", "acme 3", "new", "Acme 3"]}
    fit.save(tmp_path / "bare.json")
    fit.save(tmp_path / "whole.json", with_rows=True)
    assert rl.predict(tmp_path / "whole.json", new).to_dict() == fit.predict(new).to_dict()
    assert "acme" not in (tmp_path / "bare.json").read_text(encoding="utf-8").lower()
    with pytest.raises(rl.RidgelabError, match=r"with.rows"):
        rl.predict(tmp_path / "bare.json", new)


def test_a_fit_of_format_3_still_predicts():
    """It is `rl.ols(model(panel(4, 6, share=1)))`, saved with its rows."""
    data, file = panel(4, 6, share=1), Path(__file__).parent / "version-3-absorbed.json"
    assert_allclose(rl.predict(file, data).fitted, regression(data, TWO_WAY)[3])


@pytest.mark.parametrize("held_cells", [schemes._HELD_CELLS, 0])
def test_the_error_of_validation_is_that_of_predicting_later_periods(held_cells, monkeypatch):
    monkeypatch.setattr(schemes, "_HELD_CELLS", held_cells)
    data = panel(8, 5, share=1)
    data = some(data, (data["firm"] < 8) | (data["year"] > 2002))  # One firm comes after the first origin.
    errors = []
    for origin in (2003, 2004):
        before, after = (some(data, rows) for rows in (data["year"] < origin, data["year"] >= origin))
        # Counting each row twice keeps a firm's first row, as a fold does.
        fit = rl.ols(model(before | {"f": before["f"] * 0 + 2}, frequencies="f"))
        errors.extend(after["y"] - fit.predict(after).fitted)
    scheme = schemes.scheme_of(whole := model(data), 0)
    assert scheme.name == "rolling"
    assert_allclose(
        cross_validate(whole, [LeastSquares()], scheme.folds)[0].rmse, np.sqrt(np.mean(np.square(errors)))
    )


def test_leaving_one_out_refits_the_effects():
    data = panel(5, 4, share=1)
    within = model(data, time="none", group="none")
    *_, fitted, leverages = regression(data, TWO_WAY)
    expected = np.sqrt(np.mean(((data["y"] - fitted) / (1 - leverages)) ** 2))
    assert_allclose(cross_validate(within, [LeastSquares()], within.folds())[0].rmse, expected)
    assert_allclose(least_squares_rmse(within, 0), expected)


def test_the_bootstrap_draws_whole_units():
    data = panel(20, 3)
    draws = resampled(model(data), lambda sample: Estimate.ridge(sample.spectrum, 0.0).slopes, 10, 0)
    roots = np.sqrt(np.random.default_rng(0).multinomial(20, np.full(20, 1 / 20))[data["firm"] - 1])
    assert_allclose(
        draws[0],
        np.linalg.lstsq(design(data, TWO_WAY) * roots[:, None], data["y"] * roots, rcond=None)[0][:2],
    )
