"""Version 1 of the saved fit is a promise. The fixtures were written once: add to them, and change none."""

import json

import numpy as np
import pytest
from saved_fits import FITS, FIXTURES, ROW, nearly
from support import leaves

import ridgelab as rl
from ridgelab.fitting.saved.files import record_of


def stored(name):
    return json.loads((FIXTURES / f"version-1-{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "fitted"),
    [
        ("ols", 6.9125),
        ("ridge", 0.75326603 + 8.0282139),
        ("pcr", 0.2875 + 10.375),
        ("factor", np.log([4, 8, 12, 15]).mean()),
        ("wide", 5),
    ],
)
def test_known_predictions(name, fitted):
    assert rl.predict(FIXTURES / f"version-1-{name}.json", ROW)[0] == pytest.approx(fitted)


@pytest.mark.parametrize("name", FITS)
def test_a_file_loads_with_every_figure_that_it_was_saved_with(name):
    loaded, record = rl.load(FIXTURES / f"version-1-{name}.json"), stored(name)
    for key in ("written_by", "version", "state"):
        del record[key]
    then, now = dict(leaves(record)), dict(leaves(record_of(loaded)))
    assert {path: now.get(path) for path in then} == nearly(then, 1e-9)
    assert all(loaded.text(lang=lang) for lang in ("en", "zh", "ja"))


@pytest.mark.parametrize("name", FITS)
def test_a_file_predicts_as_a_new_fit_does(name):
    """Version 1 knew nothing of the dropped terms, or of time."""
    fresh = FITS[name]()
    row = {key: value for key, value in ROW.items() if key in (*fresh.predictor.needs, "w")}
    (then,), (now,) = (
        rl.predict(fit, row).to_dict()["rows"] for fit in (FIXTURES / f"version-1-{name}.json", fresh)
    )
    assert then == nearly(now, 1e-6)


@pytest.mark.parametrize("name", [name for name in FITS if name not in ("nonlinear", "curve")])
def test_a_file_is_migrated_to_the_fit_that_is_made_today(name, tmp_path):
    then, now = rl.load(FIXTURES / f"version-1-{name}.json"), FITS[name]()
    assert type(then) is type(now)
    assert then.covariance is now.covariance is None or then.covariance == pytest.approx(
        now.covariance, rel=1e-6
    )
    assert rl.load(then.save(tmp_path / "fit.json")).text() == then.text()


@pytest.mark.parametrize("place", [("terms", 1, "estimate"), ("state", "model", "spectrum", "unexplained")])
def test_an_edited_file_is_refused(place, tmp_path):
    record = holder = stored("ridge")
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] /= 2
    (path := tmp_path / "fit.json").write_text(json.dumps(record), encoding="utf-8")
    with pytest.raises(rl.DataError, match="damaged"):
        rl.load(path)
