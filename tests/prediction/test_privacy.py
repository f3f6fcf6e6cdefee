"""What can be got out of a saved fit or a JSON report, by someone who has nothing else."""

import base64
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from saved_fits import FIXTURES
from support import codes, leaves

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.estimators.registry import estimators_for
from ridgelab.fitting.saved.files import record_of
from ridgelab.web.choices import Choices, Variables
from ridgelab.web.datasets import DataSet
from ridgelab.web.views import VIEWS
from ridgelab.web.work import Work

TWO_WAVES = Path(__file__).with_name("two-waves.csv")
PATIENTS = pd.read_csv(TWO_WAVES)
COLUMNS = ["a", "b", "y"]
FORMULA = "y ~ a + b"


def visits(units=8, waves=6):
    rng = np.random.default_rng(0)
    a, b, errors = (30 + 3 * rng.normal(size=(3, units, 1)) + rng.normal(size=(3, units, waves))).reshape(
        3, -1
    )
    unit, wave = np.divmod(np.arange(units * waves), waves)
    names = [f"Patient {chr(65 + each)}" for each in unit]
    return pd.DataFrame({"patient": names, "year": 2001 + wave, "a": a, "b": b, "y": a + errors})


VISITS = visits()


def shown(record, data):
    """The names and the values of `data` that stand in `record`."""
    found = [part for path, value in leaves(record) for part in (*path, value)]
    text = "\n".join(part for part in found if isinstance(part, str) and not part.endswith((".csv", ".xlsx")))
    numbers = {part for part in found if isinstance(part, float)}
    cells = set(data[COLUMNS].to_numpy().flat)
    return {name for name in data.patient if name in text} | {
        cell for cell in cells if cell in numbers or f"{cell:.3f}" in text
    }


def from_independent(series, values):
    """The changes in the period, the terms and the response that have these independent columns."""
    changes = values[..., :-1] @ np.linalg.pinv(series["whitener"])
    response = changes @ series["first_fit"] + series["scale"] * values[..., -1]
    return np.concatenate([changes, response[..., None]], axis=-1)


def summed_changes(series):
    """Of the terms and the response: their products with the period's change, which is always 1."""
    products = np.array(series["products"][0])
    return from_independent(series, from_independent(series, products).T)[0, 1:]


def totals(baseline):
    scaling = baseline["scaling"]
    return scaling["count"] * np.array([*scaling["means"], scaling["response_mean"]])


def test_with_rows_gives_away_both_waves_and_the_default_neither():
    fit = rl.ols(rl.Model(TWO_WAVES, FORMULA))
    series = record_of(fit, with_rows=True)["state"]["baseline"]["series"]
    last, names = series["panel"]["last"], list(series["panel"]["names"])
    second = np.column_stack([last["terms"], last["responses"]])
    first = second - from_independent(series, np.array(last["steps"]))[:, 1:]
    rows = PATIENTS.set_index(["wave", "patient"])[COLUMNS]
    assert first == pytest.approx(rows.loc[1].loc[names].to_numpy())
    assert second == pytest.approx(rows.loc[2].loc[names].to_numpy())
    assert not shown(record_of(fit), PATIENTS)


@pytest.mark.parametrize("formula", [FORMULA, "y ~ a + lag(b) + lag(y)", "diff(y) ~ a"])
@pytest.mark.parametrize("rows", [slice(None), slice(-1)])
def test_a_file_does_not_grow_with_the_units(formula, rows):
    states = (record_of(rl.ols(rl.Model(visits(units)[rows], formula)))["state"] for units in (12, 24))
    sizes = {sum("findings" not in path for path, _ in leaves(state)) for state in states}
    assert len(sizes) == 1


def test_a_patient_who_dropped_out_is_not_found_by_subtraction():
    """With T the sum of all rows, L of the last and D of the changes, that row is 2L − D − T."""

    def dropout(with_rows):
        baseline = record_of(rl.ols(rl.Model(PATIENTS[:-1], FORMULA)), with_rows)["state"]["baseline"]
        series = baseline["series"]
        ends = 40 * np.array(series["last_terms"])
        return 2 * ends - summed_changes(series)[:2] - totals(baseline)[:2], series

    row = PATIENTS.iloc[-2][["a", "b"]].to_numpy(float)
    assert dropout(with_rows=True)[0] == pytest.approx(row)
    guess, series = dropout(with_rows=False)
    assert guess == pytest.approx(PATIENTS[:-1][["a", "b"]].mean().to_numpy())
    assert np.shape(series["products"]) == (3, 2, 2)
    assert series["products"][0][0][0] == pytest.approx(39)


@pytest.mark.parametrize(
    ("data", "formula", "options"),
    [
        (VISITS.assign(treated=1.0 * (VISITS.index >= 45)), "y ~ a + treated", {}),
        (VISITS.assign(w=1.0 + (VISITS.index == 7)), FORMULA, {"weights": "w"}),
        (VISITS.drop(index=20), "y ~ a + factor(year) + patient", {}),
        (VISITS[1:], "y ~ poly(a, 4) + year + I(1e9 * b) + I(2 * a) - 1", {}),
    ],
)
def test_where_a_few_rows_stand_apart_no_sums_of_the_terms_changes_are_saved(data, formula, options):
    fit = rl.ols(rl.Model(data, formula, **options))
    full, saved = (record_of(fit, asked)["state"]["baseline"]["series"] for asked in (True, False))
    shocks = full["panel"]["shocks"]
    squares = [shocks["weight"] * shocks["groups"] * shocks["periods"], full["products"][0][-1][-1]]
    assert np.diag(saved["products"][0]) == pytest.approx(squares)


def test_a_series_gives_away_its_first_two_rows_and_its_last_two():
    data = visits(1, 20).drop(columns="patient")
    series = record_of(rl.ols(rl.Model(data, FORMULA)))["state"]["baseline"]["series"]
    last = np.array([*series["last_terms"], series["last_response"]])
    step, (squares, _, inner) = np.array(series["last_step"]), np.array(series["products"])
    first_step = from_independent(series, from_independent(series, squares - inner - np.outer(step, step)).T)
    first = last - summed_changes(series)
    found = [first, first + first_step[0, 1:], last - from_independent(series, step)[1:], last]
    assert found == pytest.approx(data.iloc[[0, 1, -2, -1]][COLUMNS].to_numpy())


@pytest.mark.parametrize("name", estimators_for("gaussian"))
def test_no_estimator_saves_a_row(name):
    model = rl.Model(VISITS, "y ~ a + b + lag(a)").drop("b")
    assert not shown(record_of(getattr(rl, name.replace("-", "_"))(model)), VISITS)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (VISITS, {}),
        (VISITS, {"time": "none", "group": "patient"}),
        (VISITS, {"time": "none"}),
        (VISITS, {"group": "none"}),
        (VISITS, {"time": "rows", "group": "patient"}),
        (visits(12).drop(columns="year").sample(frac=1, random_state=0), {}),
        (VISITS, {"where": "year == 2003"}),
        (VISITS.assign(patient=[f"Patient {each:02}" for each in range(48)]).drop(columns="year"), {}),
    ],
    ids=["panel", "groups", "no time", "no group", "row order", "unnamed groups", "one year", "named rows"],
)
def test_a_study_holds_no_row_and_no_name(data, options):
    data = data.assign(y=data.y + 40 * (data.index == 14))
    study = rl.analyze(rl.Model(data, FORMULA, **options))
    record = record_of(study)
    assert not shown(record, data)
    assert not shown(study.to_dict(), data)
    assert [found["values"] for found in record["findings"] if found["code"] == "outlying_rows"] == [[]]
    assert len(record_of(study, with_rows=True)["accuracy"]["rows"]) == study.model.rows_used


def test_lags_keep_nothing_of_the_units_that_a_condition_leaves_out(tmp_path):
    labels = dict(enumerate(VISITS.patient.unique()))
    coded = VISITS.assign(patient=VISITS.index // 6)
    pyreadstat.write_sav(coded, path := tmp_path / "a.sav", variable_value_labels={"patient": labels})
    for where in (None, "year == 2003"):
        assert not shown(record_of(rl.ols(rl.Model(path, "y ~ lag(a)", where=where))), VISITS)
    one = rl.ols(rl.Model(path, "y ~ lag(a)", where="patient == 2"))
    assert not shown(record_of(one), VISITS.query("patient != 'Patient C'"))
    new = {"year": 2007}
    assert rl.predict(one.save(tmp_path / "fit.json"), new)[0] == one.predict(new)[0]


def test_findings_quote_no_row_except_where_rows_are_the_purpose(tmp_path):
    book = openpyxl.Workbook()
    for row in [list(VISITS), *VISITS.round(3).to_numpy().tolist(), [], ["Note: Patient B moved away"]]:
        book.active.append(row)
    book.active.row_dimensions[5].hidden = True
    book.save(path := tmp_path / "a.xlsx")
    model = rl.Model(path, FORMULA, leave_out=[20, "Patient H"])
    fit = rl.ols(model)
    assert {"hidden_rows", "named_rows", "note_rows"} <= set(codes(fit))
    others = [rl.models([fit, fit]), rl.trace(model)]
    assert "Patient" not in json.dumps(record_of(rl.curve(path, "y ~ a", families=["linear"])))
    assert not any(shown(record_of(each), VISITS.round(3)) for each in (fit, *others))
    assert "Patient A" in fit.text()
    assert "Patient" not in rl.load(fit.save(tmp_path / "fit.json")).text()
    assert rl.load(fit.save(tmp_path / "fit.json", with_rows=True)).text() == fit.text()
    assert all(shown(each.to_dict(), VISITS) for each in (rl.residuals(fit), fit.predict(path)))


@pytest.mark.parametrize("data", [VISITS, VISITS[:-1]], ids=["balanced", "unbalanced"])
def test_without_rows_later_periods_start_from_the_average_unit(data, tmp_path):
    fit = rl.ridge(rl.Model(data, FORMULA), k=0.1)
    path = fit.save(tmp_path / "fit.json")
    new = {"a": 30, "b": 30, "patient": ["Patient A", "Patient A", "new"], "year": [2003, 2008, 2008]}
    own, loaded = fit.predict(new), rl.predict(path, new)
    rows = {found.code: found.details.get("rows") for found in loaded.findings}
    assert (rows["units_taken_as_known"], rows["from_average_unit"]) == ([1], [2, 3])
    assert all("--with-rows" in loaded.text(lang=lang) for lang in ("en", "zh", "ja"))
    assert loaded.fitted.tolist() == own.fitted.tolist()
    assert loaded.pred_low[0] == own.pred_low[0]
    margins, expected = loaded.pred_high - loaded.fitted, own.pred_high[2] - own.fitted[2]
    assert margins[1] == margins[2] == pytest.approx(expected, rel=1e-12 if data is VISITS else 0.05)
    assert rl.load(path).save(tmp_path / "again.json", with_rows=True).read_bytes() == path.read_bytes()


def test_without_rows_lags_come_from_the_new_rows_or_are_refused(tmp_path):
    fit = rl.ols(rl.Model(VISITS, "y ~ b + lag(a)"))
    path, later = fit.save(tmp_path / "fit.json"), {"patient": "Patient A", "year": 2007, "b": 30}
    with pytest.raises(rl.DataError, match="--with-rows"):
        rl.predict(path, later)
    found = rl.predict(path, later | {"year": [2006, 2007], "a": [VISITS.a[5], 0]})
    assert found[1] == fit.predict(later)[0]
    assert [each.rows for each in found.findings if each.code == "lags_not_saved"] == [[1]]
    assert rl.predict(fit.save(path, with_rows=True), later)[0] == fit.predict(later)[0]


def test_an_old_file_saved_again_loses_its_rows_unless_asked():
    old = rl.load(FIXTURES / "version-2-panel.json")
    kept, lost = (record_of(old, asked)["state"]["baseline"]["series"]["panel"] for asked in (True, False))
    assert [len(panel["last"]["responses"]) for panel in (kept, lost)] == [4, 0]


@pytest.mark.parametrize("command", ["ols", "analyze"])
def test_the_command_says_what_each_file_holds(command, tmp_path, capsys):
    paths = [tmp_path / name for name in ("report.json", "fit.json")]
    words = [command, str(TWO_WAVES), FORMULA, "--json", "-o", str(paths[0]), "--save", str(paths[1])]
    words += ["--absorb", "none"]
    for flags, sentence in [([], "holds no unit's rows"), (["--with-rows"], "holds each unit's name")]:
        assert main([*words, *flags]) == 0
        out, err = capsys.readouterr()
        assert err.count(sentence) == 2
        assert [bool(shown(json.loads(path.read_bytes()), PATIENTS)) for path in paths] == [bool(flags)] * 2
        assert bool(shown(json.loads(out), PATIENTS)) == (bool(flags) and command == "analyze")
    assert main([command, str(TWO_WAVES), FORMULA, "--with-rows", "-o", str(tmp_path / "a.docx")]) != 0
    assert "ends in .json" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("data", "formula", "where", "sentence"),
    [
        (VISITS[:6], FORMULA, None, "end of the series"),
        (VISITS, "y ~ a + patient", None, "names each unit"),
        (VISITS, FORMULA, "patient != 'Patient B'", "quotes the condition"),
        (VISITS[COLUMNS], FORMULA, None, ""),
    ],
)
def test_python_says_it_too(data, formula, where, sentence, tmp_path, caplog):
    rl.ols(rl.Model(data, formula, where=where)).save(tmp_path / "fit.json")
    assert sentence in caplog.text
    assert bool(caplog.text) == bool(sentence)


@pytest.mark.parametrize("view", ["json", "saved_fit", "saved_fit_with_rows"])
def test_the_page_says_it_too(view):
    choices = Choices(variables=Variables(response="y", predictors=("a", "b")))
    file, asked = VIEWS[view](Work(choices, DataSet(TWO_WAVES, "a.csv"))), view.endswith("with_rows")
    assert bool(shown(json.loads(base64.b64decode(file["base64"])), PATIENTS)) == asked
    assert ("each unit's name" in file["note"]) == asked


def test_a_series_edited_after_fitting_is_not_saved_without_its_end(tmp_path):
    visits(1, 20).to_parquet(path := tmp_path / "series.parquet")
    fit = rl.ols(rl.Model(path, FORMULA))
    visits(1, 21).to_parquet(path)
    assert np.isfinite(fit.predict({"a": 30, "b": 30})[0])
    with pytest.raises(rl.DataError) as caught:
        fit.save(tmp_path / "fit.json")
    assert (caught.value.code, list(tmp_path.iterdir())) == ("file_changed", [path])
