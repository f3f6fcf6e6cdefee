"""Saved fits: the round trip, what a file must not hold, and files that are not sound."""

import copy
import json
import random

import numpy as np
import pytest
from support import AVIATION, SMALL, leaves

import ridgelab as rl
from ridgelab.fitting.saved.files import VERSION, record_of

ESTIMATORS = {
    "ols": lambda model: rl.ols(model, level=0.9),
    "ridge": lambda model: rl.ridge(model, k=0.08),
    "ridge by rule": rl.ridge,
    "ridge by trace": lambda model: rl.ridge(model, k="trace", signs={model.names[1]: "+"}),
    "generalized ridge": lambda model: rl.generalized_ridge(model, k="hemmerle"),
    "pcr": rl.pcr,
    "stein": rl.stein,
    "latent root": rl.latent_root,
    "liu": rl.liu,
}

AWKWARD = {
    **{name: np.tile(values, 2) + np.arange(16) % 3 for name, values in SMALL.items()},
    "产 地": list("甲乙丙甲") * 4,
    "day": np.datetime64("2020-01-01") + np.arange(16) ** 2,
    "w": np.arange(16) % 4 + 1.0,
    "c": np.full(16, 0.1),
}
AWKWARD["s"] = AWKWARD["a"] + AWKWARD["b"]
AWKWARD["g"][3] = np.nan


def check_round_trip(fit, data, tmp_path):
    loaded = rl.load(fit.save(tmp_path / "fit.json"))
    assert type(loaded) is type(fit)
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.text() == fit.text()
    assert loaded.coefficients == fit.coefficients
    ours, theirs = (each.predict(data).to_dict() for each in (loaded, fit))
    assert ours == theirs
    assert loaded.save(tmp_path / "again.json").read_bytes() == (tmp_path / "fit.json").read_bytes()


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_loaded_fit_is_the_same_fit(name, tmp_path):
    check_round_trip(ESTIMATORS[name](rl.Model(AVIATION, "y ~ . - year").drop("x1")), AVIATION, tmp_path)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_so_it_is_with_every_kind_of_term(name, tmp_path):
    formula = "log(y) ~ a + b + s + c + `产 地` + day + g^2"
    model = rl.Model(AWKWARD, formula, weights="w", frequencies="w")
    check_round_trip(ESTIMATORS[name](model), AWKWARD, tmp_path)


@pytest.mark.parametrize(
    "formula", ["y ~ 1", "y ~ a + factor(w) - 1", "s ~ a + b", "y ~ poly(a, 6)", "y ~ c"]
)
def test_so_it_is_for_unusual_least_squares(formula, tmp_path):
    check_round_trip(rl.ols(rl.Model(AWKWARD, formula)), AWKWARD, tmp_path)


@pytest.mark.parametrize("terms", [11, 12, 500])
@pytest.mark.parametrize("name", ["ridge by rule", "pcr"])
def test_a_wide_fit_holds_no_matrix(terms, name, tmp_path):
    x = np.random.default_rng(0).normal(size=(12, terms))
    fit = ESTIMATORS[name](rl.Model.from_arrays(x, x[:, :3].sum(axis=1) + x[::-1, 0]))
    check_round_trip(fit, x, tmp_path)
    state = record_of(fit)["state"]
    assert (
        state["covariance_factor"]
        is state["baseline"]["inverse_root"]
        is state["baseline"]["region"]["low"]
        is None
    )


def test_a_file_holds_no_value_of_the_data_and_does_not_grow_with_them():
    data = np.random.default_rng(0).normal(50, 5, (3000, 4))
    saved = [
        dict(leaves(record_of(rl.ols(rl.Model.from_arrays(data[:n, 1:], data[:n, 0]))))) for n in (30, 3000)
    ]
    assert len(saved[0]) == len(saved[1])
    assert not {*saved[0].values(), *saved[1].values()} & set(data.flat)


@pytest.mark.parametrize(
    "build",
    [
        rl.stepwise,
        lambda model: rl.stepwise(model.drop("day"), criterion="vif", keep=["a"]),
        lambda model: rl.ols(model, blocks=[["b"], ["产 地", "a"]]),
    ],
)
def test_a_fit_built_in_steps_keeps_them(build, tmp_path):
    fit = build(rl.Model(AWKWARD, "y ~ a + b + s + c + `产 地` + day"))
    assert fit.steps
    check_round_trip(fit, AWKWARD, tmp_path)


def test_a_whole_study_predicts_and_loads_as_its_final_fit(tmp_path):
    study = rl.analyze(rl.Model(AVIATION, "y ~ . - year"), select=True)
    path, wanted = study.save(tmp_path / "study.json"), study.ridge.predict(AVIATION).to_dict()
    assert rl.load(path).text() == study.ridge.text()
    assert rl.predict(path, AVIATION).to_dict() == rl.predict(study, AVIATION).to_dict() == wanted


def test_a_loaded_curve_reports_how_well_each_family_fits(tmp_path):
    curves = rl.curve(SMALL, "y ~ a")
    text = rl.load(curves.save(tmp_path / "fit.json")).text()
    assert all(f"{fit.original.r_squared:.4f}" in text for fit in curves.fits)


def test_a_file_holds_no_row_labels():
    data = {**SMALL, "name": [f"Patient {letter}" for letter in "ABCDEFGH"], "b": [None, *SMALL["b"][1:]]}
    assert "Patient" not in json.dumps(record_of(rl.ridge(rl.Model(data, "y ~ ."))))


def test_a_loaded_fit_writes_reports_and_refuses_what_needs_the_data(tmp_path):
    loaded = rl.load(rl.ols(rl.Model(SMALL, "y ~ a")).save(tmp_path / "fit.json"))
    assert "1.940" in loaded.save(tmp_path / "report.html").read_text(encoding="utf-8")
    for needs_data in (lambda: loaded.fitted, lambda: rl.residuals(loaded), lambda: loaded.model.drop("a")):
        with pytest.raises(rl.FitError, match="does not hold"):
            needs_data()


@pytest.fixture(scope="module")
def record():
    return record_of(rl.ridge(rl.Model(AWKWARD, "y ~ a + b + s + `产 地` + g"), k="trace"))


def refusal(tmp_path, content):
    (path := tmp_path / "fit.json").write_bytes(
        content if isinstance(content, bytes) else json.dumps(content).encode()
    )
    with pytest.raises(rl.RidgelabError) as caught:
        rl.load(path)
    assert "fit.json" in str(caught.value)
    return caught.value.code


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", b"[]", b"{}", b"\x80\x04K\x01.", b"{\xff", b'{"a":' * 100_000], ids=len
)
def test_foreign_files_are_refused(content, tmp_path):
    assert refusal(tmp_path, content) == "not_a_saved_fit"


def test_newer_cut_and_edited_files_are_refused(record, tmp_path):
    assert refusal(tmp_path, {**record, "version": VERSION + 1}) == "newer_fit"
    assert refusal(tmp_path, json.dumps(record).encode()[:-50]) == "damaged_fit"
    for change in ({"version": "1"}, {"kind": "os"}, {"kind": []}, {"method": "__init__"}, {"state": None}):
        assert refusal(tmp_path, {**record, **change}) == "damaged_fit"
    for term in (0, 1):
        edited = copy.deepcopy(record)
        edited["terms"][term]["estimate"] *= 1.001
        assert refusal(tmp_path, edited) == "damaged_fit"
    edited = copy.deepcopy(record)
    edited["state"]["baseline"]["sigma"] *= 2
    assert refusal(tmp_path, edited) == "damaged_fit"


def test_missing_files_and_folders_are_refused(tmp_path):
    for path in (tmp_path / "none.json", tmp_path, "a\0b", 3):
        with pytest.raises(rl.RidgelabError):
            rl.load(path)


def test_an_expression_in_a_file_is_never_run(record, tmp_path):
    edited = copy.deepcopy(record)
    edited["state"]["design"]["columns"][0]["parts"] = [f"open('{tmp_path / 'made'}', 'w')"]
    assert refusal(tmp_path, edited) == "damaged_fit"
    assert not (tmp_path / "made").exists()


def test_a_file_survives_being_rewritten_by_another_program(record, tmp_path):
    whole = json.loads(
        json.dumps(record), parse_float=lambda text: int(v) if (v := float(text)).is_integer() else v
    )
    (path := tmp_path / "fit.json").write_text(json.dumps(whole, sort_keys=True), encoding="utf-8-sig")
    assert rl.load(path).to_dict() == {key: record[key] for key in rl.load(path).to_dict()}


def test_any_one_change_gives_a_usable_fit_or_a_refusal(record, tmp_path):
    chance, path = random.Random(0), tmp_path / "fit.json"
    places = sorted({place[:end] for place, _ in leaves(record) for end in range(1, len(place) + 1)}, key=str)
    places = [place for place in places if place[0] in ("state", "data") and place[-1] not in range(1, 99)]
    values = [None, True, -1, 0, 1e308, 10**400, "text", "\ud800", [], [[1]], {}, {"$float": "nan"}]
    refused = 0
    for *parents, last in places * 2:
        edited = holder = copy.deepcopy(record)
        for key in parents:
            holder = holder[key]
        holder[last] = chance.choice(values)
        path.write_text(json.dumps(edited), encoding="utf-8")
        try:
            json.dumps(rl.predict(path, AWKWARD).to_dict(), allow_nan=False)
        except rl.RidgelabError:
            refused += 1
    assert refused > len(places)
