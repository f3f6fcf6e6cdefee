"""Predictions that are many, wide, or of some of the rows."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import ridgelab as rl

_rng = np.random.default_rng(0)
DATA = pd.DataFrame({"a": _rng.uniform(1, 2, 40), "b": _rng.normal(size=40), "year": range(1981, 2021)})
DATA["y"] = np.exp(DATA.a + _rng.normal(0, 0.1, 40))
FIT = rl.ols(rl.Model(DATA, "log(y) ~ a + b"))


def test_a_condition_keeps_the_rows_numbers_and_their_own_columns(tmp_path):
    new = pd.DataFrame({"code": [f"r{n}" for n in range(20_000)], "a": np.linspace(1, 2, 20_000)})
    new.assign(b=np.sin(new.index)).to_csv(path := tmp_path / "new.csv", index=False)
    some, kept = rl.predict(FIT, path, where="b > 0"), np.flatnonzero(np.sin(new.index) > 0)
    assert [row["row"] for row in some.to_dict()["rows"]] == (kept + 1).tolist()
    written = pd.read_csv(some.save(tmp_path / "out.csv", lang="en"))
    assert written["Row"].tolist() == (kept + 1).tolist() and written.code.tolist() == new.code[kept].tolist()
    assert written["Predicted y"].to_numpy() == pytest.approx(np.exp(FIT.predict(path).fitted[kept]))


def test_a_lag_comes_from_a_row_that_the_condition_leaves_out():
    fit, new = rl.ols(rl.Model(DATA, "y ~ lag(a)")), {"year": [2021, 2022, 2023], "a": [1.0, 1.5, 2.0]}
    assert fit.predict(new, where="year = 2023").tolist() == pytest.approx(
        [fit.intercept + 1.5 * fit.slopes[0]]
    )


def test_figures_that_wait_in_a_file_are_the_same(tmp_path, monkeypatch):
    DATA.to_csv(path := tmp_path / "new.csv", index=False)
    held = FIT.predict(path)
    monkeypatch.setattr("ridgelab.fitting.prediction.result.MAX_HELD_BYTES", 100)
    spilt = FIT.predict(path)
    assert spilt.to_dict() == held.to_dict() and copy.deepcopy(spilt.figures[0]).size == 40
    assert np.array_equal(pickle.loads(pickle.dumps(spilt.figures[0])).read(3, 5), held.figures[0].read(3, 5))


def test_original_units_stand_beside_their_year():
    result = FIT.predict({"a": 1.5, "b": 0.0, "year": 2031})
    (line,) = (
        line for line in result.text(lang="en").splitlines() if f"{result.original.fitted[0]:.3f}" in line
    )
    assert "2031" in line


def test_many_terms_print_a_short_table():
    data = pd.DataFrame(_rng.normal(size=(60, 301))).add_prefix("x")
    assert len(rl.ridge(rl.Model(data, "x0 ~ ."), k=1).predict(data[:10]).text().splitlines()) < 40
