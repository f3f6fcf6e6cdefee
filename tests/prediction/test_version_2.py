"""Version 2 of the saved fit is a promise. The fixtures were written once: add to them, and change none."""

import json

import numpy as np
import pytest
import saved_fits as first
from support import codes, leaves

import ridgelab as rl
from ridgelab.fitting.saved.files import record_of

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


def test_a_panel_predicts_from_its_own_rows():
    assert "later_periods" in codes(rl.predict(path("panel"), ROW))


def test_a_file_opens_and_prints_whatever_findings_it_holds(tmp_path):
    """The fixture has one of each kind that a fit of this version can hold."""
    findings = json.loads((first.FIXTURES / "findings-of-version-2.json").read_text(encoding="utf-8"))
    record = json.loads(path("ols").read_text(encoding="utf-8"))
    record["state"]["data"]["findings"] = findings
    (edited := tmp_path / "fit.json").write_text(json.dumps(record), encoding="utf-8")
    loaded = rl.load(edited)
    assert all(
        then.items() <= now.to_dict().items() for then, now in zip(findings, loaded.findings, strict=True)
    )
    again = rl.load(loaded.save(tmp_path / "again.json", with_rows=True))
    assert all(again.text(lang=lang) == loaded.text(lang=lang) for lang in ("en", "zh", "ja"))
    assert codes(rl.load(loaded.save(tmp_path / "again.json"))) == codes(loaded)
