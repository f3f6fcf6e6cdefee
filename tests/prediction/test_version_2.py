"""Version 2 of the saved fit is a promise. The fixtures were written once: add to them, and change none."""

import json

import numpy as np
import pytest
import saved_fits as first
from support import leaves

import ridgelab as rl
from ridgelab.saved.files import record_of

_STEPS = np.arange(24)
_A, _B = 10 + _STEPS + np.sin(_STEPS), 5 + _STEPS / 2 + np.cos(3 * _STEPS)
SERIES = {"year": 2000 + _STEPS, "a": _A, "b": _B, "y": 3 + _A + _B + np.sin(_STEPS**2)}
PANEL = {**SERIES, "year": 2000 + _STEPS % 6, "region": [name for name in "pqrs" for _year in range(6)]}
ROW = {**first.ROW, "year": 2024, "region": "q"}

FITS = {
    **first.FITS,
    "lasso": lambda: rl.lasso(first.model(), 0.05),
    "elastic-net": lambda: rl.elastic_net(first.model(), 0.05),
    "pls": lambda: rl.pls(first.model(), 1),
    "blocks": lambda: rl.ols(first.model(), blocks=[["a"]], errors="hc3"),
    "series": lambda: rl.analyze(rl.Model(SERIES, "log(y) ~ log(a) + center(b)"), k=0.1, drop="log(a)").fit,
    "lags": lambda: rl.ols(rl.Model(SERIES, "y ~ lag(a) + diff(b)")),
    "panel": lambda: rl.ols(rl.Model(PANEL, "y ~ a + b + region")),
}


def path(name):
    return first.FIXTURES / f"version-2-{name}.json"


@pytest.mark.parametrize("name", FITS)
def test_a_file_loads_with_every_figure_that_it_was_saved_with(name):
    loaded, record = rl.load(path(name)), json.loads(path(name).read_text(encoding="utf-8"))
    assert record.pop("version") == 2
    del record["written_by"], record["state"]
    then, now = dict(leaves(record)), dict(leaves(record_of(loaded)))
    assert {key: now.get(key) for key in then} == first.nearly(then, 1e-12)
    assert all(loaded.text(lang=lang) for lang in ("en", "zh", "ja"))


@pytest.mark.parametrize("name", FITS)
def test_a_file_predicts_as_a_new_fit_does(name):
    (then,), (now,) = (rl.predict(fit, ROW).to_dict()["rows"] for fit in (path(name), FITS[name]()))
    assert then["fitted"] is not None
    assert then == first.nearly(now, 1e-6)


def test_a_saved_series_forecasts_as_a_new_fit_does():
    rates = {"scenario": ["low"], "from": [2024], "to": [2028], "a": ["2%"], "b": ["1%"]}
    then, now = (rl.forecast(fit, rates).to_dict()["paths"] for fit in (path("series"), FITS["series"]()))
    assert dict(leaves(then)) == first.nearly(dict(leaves(now)), 1e-6)
