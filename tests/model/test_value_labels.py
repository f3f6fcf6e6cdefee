"""Value labels in new rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ridgelab as rl

INPUTS = Path(__file__).parent / "codes"
LABELS = {1: "Coast", 2: "Inland", 3: "Hills"}
MOVED = {1: "Hills", 2: "Coast", 3: "Inland"}


def written(path, codes, labels=None):
    """Rows in which y is about ten times the code."""
    frame = pd.DataFrame({"g": codes, "y": [10.0 * (i % 3 + 1) + (i // 3 - 1) for i in range(len(codes))]})
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    else:
        getattr(pyreadstat, f"write_{path.suffix[1:]}")(frame, str(path), variable_value_labels={"g": labels})
    return path


def live_and_saved(tmp_path, data, formula="y ~ g"):
    fit = rl.ols(rl.Model(data, formula))
    fit.save(tmp_path / "fit.json")
    return fit, rl.load(tmp_path / "fit.json")


def refusal(fit, rows):
    with pytest.raises(rl.DataError) as caught:
        fit.predict(rows)
    return caught.value.code


def test_labels_are_matched_and_not_codes(tmp_path):
    for fit in live_and_saved(tmp_path, INPUTS / "labels-fitted.sav", "y ~ a + g"):
        assert fit.predict(INPUTS / "labels-recoded.sav").fitted[:3] == pytest.approx(
            [23.39, 23.91, 21.06], abs=0.01
        )


@pytest.mark.parametrize("formula", ["y ~ g", "y ~ I(g)"])
@pytest.mark.parametrize(
    ("name", "codes", "labels"),
    [
        ("new.sav", [2, 3, 1], MOVED),
        ("new.dta", [7, 8, 9], {7: "coast", 8: "INLAND", 9: "Hills"}),
        ("new.csv", ["Coast", "Inland", "Hills"], None),
        ("new.csv", [1, 2, 3], None),
    ],
)
def test_each_way_to_give_the_categories(tmp_path, formula, name, codes, labels):
    for fit in live_and_saved(tmp_path, written(tmp_path / "old.sav", [1, 2, 3] * 3, LABELS), formula):
        assert fit.predict(written(tmp_path / name, codes, labels)).fitted == pytest.approx([10, 20, 30])


def test_a_fit_without_labels(tmp_path):
    new = written(tmp_path / "new.sav", [2, 3, 1], MOVED)
    words = written(tmp_path / "words.csv", [*LABELS.values()] * 3)
    for data, formula, expected in (
        (words, "y ~ g", [10, 20, 30]),
        (words, 'y ~ (g == "Coast")', [10, 25, 25]),
        (written(tmp_path / "codes.csv", [1, 2, 3] * 3), "y ~ factor(g)", [20, 30, 10]),
    ):
        for fit in live_and_saved(tmp_path, data, formula):
            assert fit.predict(new).fitted == pytest.approx(expected)


def test_a_comparison_saves_only_its_own_label(tmp_path):
    old = written(tmp_path / "old.sav", [1, 2, 3] * 3, LABELS)
    fit, saved = live_and_saved(tmp_path, old, 'y ~ (g == "Coast")')
    assert "Inland" not in (tmp_path / "fit.json").read_text()
    assert saved.predict(old).fitted[:3] == pytest.approx([10, 25, 25])
    new = written(tmp_path / "new.sav", [2, 3, 1], MOVED)
    assert fit.predict(new).fitted == pytest.approx([10, 25, 25])
    assert refusal(saved, new) == "unseen_label"


@pytest.mark.parametrize(
    ("codes", "labels"),
    [([1], {1: "沿海"}), ([2], {1: "Inland", 3: "Hills"}), ([1, 2], {1: "Coast", 2: "Desert"})],
)
def test_labels_that_cannot_be_told_are_refused(tmp_path, codes, labels):
    for fit in live_and_saved(tmp_path, written(tmp_path / "old.sav", [1, 2, 3] * 3, LABELS)):
        assert refusal(fit, written(tmp_path / "new.sav", codes, labels)) == "unseen_label"


def test_labels_that_are_other_categories_codes(tmp_path):
    old = written(tmp_path / "old.sav", [1, 2, 3] * 3, {1: "2", 2: "4", 3: "6"})
    for fit in live_and_saved(tmp_path, old):
        assert fit.predict(old).fitted[:3] == pytest.approx([10, 20, 30])
        assert fit.predict({"g": ["2 (1)", "4 (2)", "6"]}).fitted == pytest.approx([10, 20, 30])
        assert refusal(fit, {"g": [2]}) == "label_or_code"


def test_a_fit_saved_without_its_labels_goes_by_its_levels(tmp_path):
    live_and_saved(tmp_path, written(tmp_path / "old.sav", [1, 2, 3] * 3, LABELS))
    saved = json.loads(
        (tmp_path / "fit.json").read_text(),
        object_hook=lambda record: {
            key: record[key] for key in record if key not in ("value_labels", "ranges")
        },
    )
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    found = rl.load(tmp_path / "fit.json").predict(written(tmp_path / "new.sav", [2, 3, 1], MOVED)).fitted
    assert np.allclose(found, [10, 20, 30])


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ lag(x)"])
def test_a_panels_units_go_by_their_labels(tmp_path, formula):
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    units = np.repeat([1, 2, 3], 10)
    frame = pd.DataFrame({"g": units, "year": [*range(2000, 2010)] * 3, "x": x, "y": x + 10 * units + noise})
    pyreadstat.write_sav(frame, old := str(tmp_path / "old.sav"), variable_value_labels={"g": LABELS})
    rows = pd.DataFrame({"g": [2, 3, 1], "year": 2010, "x": 0.0})
    pyreadstat.write_sav(rows, new := str(tmp_path / "new.sav"), variable_value_labels={"g": MOVED})
    fit = rl.ols(rl.Model(old, formula, time="year", group="g"))
    assert fit.predict(new).to_dict()["rows"] == fit.predict(rows.assign(g=[1, 2, 3])).to_dict()["rows"]
