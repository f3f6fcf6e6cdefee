"""Version 3 of the saved fit is a promise. The fixtures were written once: add to them, and change none.

To write those that are absent: PYTHONPATH=tests python tests/prediction/test_version_3.py
"""

import json
from contextlib import chdir

import numpy as np
import pytest
from prediction import test_version_2 as second
from saved_fits import FIXTURES, nearly
from support import leaves

import ridgelab as rl
from ridgelab.fitting.saved.files import VERSION, record_of

UNBALANCED = {name: np.array(values)[:-1] for name, values in second.PANEL.items()}
ROWS = [second.ROW | {"year": year} for year in (2006, 2007, 2024)]


def labelled():
    """A fit records its file's name as it was given."""
    with chdir(FIXTURES.parents[1] / "data" / "statistical"):
        return rl.ols(rl.Model("labelled-category.sav", "y ~ region")).tested.complete


FITS = {
    **second.FITS,
    "panel-with-rows": second.FITS["panel"],
    "unbalanced": lambda: rl.ridge(rl.Model(UNBALANCED, "y ~ a + b"), k=0.1),
    "panel-lags": lambda: rl.ols(rl.Model(second.PANEL, "y ~ b + lag(a)")),
    "panel-lags-with-rows": lambda: rl.ols(rl.Model(second.PANEL, "y ~ b + lag(a)")),
    "labels": labelled,
    "groups": lambda: rl.ols(rl.Model(second.PANEL, "y ~ a + b", time="none", group="region")),
}


def path(name):
    return FIXTURES / f"version-3-{name}.json"


def save(name, target):
    return FITS[name]().save(target, with_rows=name.endswith("with-rows"))


@pytest.mark.parametrize("name", FITS)
def test_a_file_loads_with_every_figure_that_it_was_saved_with(name):
    loaded, record = rl.load(path(name)), json.loads(path(name).read_text(encoding="utf-8"))
    assert record.pop("version") == 3
    del record["written_by"], record["state"]
    then, now = dict(leaves(record)), dict(leaves(record_of(loaded)))
    assert {key: now.get(key) for key in then} == nearly(then, 1e-12)
    assert all(loaded.text(lang=lang) for lang in ("en", "zh", "ja"))


@pytest.mark.parametrize("name", FITS)
def test_a_file_predicts_as_one_saved_today_does(name, tmp_path):
    files = path(name), save(name, tmp_path / "fit.json")
    rows = [{"region": 2}] if name == "labels" else ROWS
    then, now = (dict(leaves(rl.predict(file, rows).to_dict()["rows"])) for file in files)
    assert any(then[row, "fitted"] is not None for row in range(len(rows)))
    assert then == nearly(now, 1e-6)


@pytest.mark.parametrize("name", ["series", "lags"])
def test_a_saved_series_forecasts_as_a_new_fit_does(name):
    rates = {"scenario": ["low"], "from": [2024], "to": [2028], "a": ["2%"], "b": ["1%"]}
    then, now = (rl.forecast(fit, rates).to_dict()["paths"] for fit in (path(name), FITS[name]()))
    assert dict(leaves(then)) == nearly(dict(leaves(now)), 1e-6)


if __name__ == "__main__":
    assert VERSION == 3
    for name in FITS:
        if not path(name).exists():
            save(name, path(name))
