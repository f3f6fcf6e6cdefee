"""Responses with two values, from the file to the report, the saved fit and its predictions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
from logits import sample
from saved_fits import nearly
from support import codes, leaves

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.fitting.saved.files import record_of

X, Y = sample(60, 1)
PEER = sm.GLM(Y, sm.add_constant(X), sm.families.Binomial()).fit(tol=1e-13)
SLOPE = PEER.params[1]


def table(event="yes", other="no"):
    return pd.DataFrame({"x": X[:, 0], "y": [event if each else other for each in Y]})


@pytest.mark.parametrize(
    "pair",
    [
        *[(1, 0), (2, 1), (1, -1), (0.3, 0.1), ("B", "A"), ("died", "survived"), ("malignant", "benign")],
        *[
            ("是", "否"),
            ("有", "无"),
            ("恶性", "良性"),
            ("患病", "未患病"),
            ("はい", "いいえ"),
            ("あり", "なし"),
        ],
        ("employed", "not employed"),
    ],
)
def test_the_event_is_the_larger_number_or_the_yes_and_can_be_chosen(pair):
    model = rl.Model(table(*pair), "y ~ x")
    fit, turned = rl.logistic(model), rl.logistic(model.vary(event=pair[1]).vary(where="x < 99"))
    assert model.has_two_values and "response_event" in codes(fit)
    assert (fit.summary.event, turned.summary.event) == tuple(map(str, pair))
    assert (fit.slopes[0], turned.slopes[0]) == pytest.approx((SLOPE, -SLOPE))


def test_booleans_conditions_arrays_and_dropped_terms():
    models = [
        rl.Model(table(False, True), "y ~ x", event=False),
        rl.Model(table(1800, 3000), "y < 2500 ~ x"),
        rl.Model(table(), "y == 'no' ~ x", event="FALSE"),
        rl.Model(table(2, 1).assign(z=np.sin(X)), "y ~ z + x").drop("z"),
        rl.Model.from_arrays(np.append(X, 0), np.append(2 - Y, np.nan), event=1),
    ]
    assert [rl.logistic(model).slopes[0] for model in models] == pytest.approx([SLOPE] * len(models))


def test_a_labelled_code_goes_by_its_label(tmp_path):
    labels, path = {"y": {1: "Yes", 2: "No"}}, tmp_path / "survey.sav"
    pyreadstat.write_sav(table(1, 2), path, variable_value_labels=labels)
    fits = [rl.logistic(rl.Model(path, "y ~ x", event=event)) for event in (None, "no", 2)]
    assert [fit.summary.event for fit in fits] == ["Yes", "No", "No"]
    assert [fit.slopes[0] for fit in fits] == pytest.approx([SLOPE, -SLOPE, -SLOPE])


def test_other_spellings_and_blanks():
    data = pd.concat([table().replace({"y": {"no": "No"}})[:20], table()[20:], table(None, None)])
    assert rl.logistic(rl.Model(data, "y ~ x")).slopes[0] == pytest.approx(SLOPE)


def test_least_squares_fits_two_numbers_with_a_finding():
    fit = rl.ols(rl.Model(table(1, 0), "y ~ x"))
    assert fit.slopes[0] == pytest.approx(np.polyfit(X[:, 0], Y, 1)[0])
    assert codes(fit) == ["two_valued_response"]
    assert not rl.Model.from_arrays(np.append(X, 0), np.append(Y, 0.5)).has_two_values


@pytest.mark.parametrize(
    ("attempt", "code", "words"),
    [
        (lambda: rl.ols(rl.Model(table(), "y ~ x")), "text_response", "`logistic`"),
        (lambda: rl.Model(table(), "y ~ x", family="gaussian"), "text_response", "`logistic`"),
        (lambda: rl.Model(pd.concat([table(), table("maybe")]), "y ~ x"), "text_response", "maybe, no, yes"),
        (lambda: rl.Model(table("yes", "Yes"), "y ~ x"), "constant_response", "does not vary"),
        (lambda: rl.Model(table(), "y ~ x", event="oui"), "unknown_event", "no, yes"),
        (
            lambda: rl.Model(table(1, 0), "y ~ x", event=1, family="gaussian"),
            "event_without_binomial",
            "event",
        ),
        (lambda: rl.logistic(rl.Model(table(1, 0), "x ~ y")), "not_two_values", "condition"),
        (lambda: rl.pls(rl.Model(table(), "y ~ x")), "no_logistic_form", "ridge"),
        (
            lambda: rl.ols(rl.Model(table(), "y ~ x", event="no"), errors="hc3"),
            "option_needs_gaussian",
            "errors",
        ),
        (lambda: rl.bootstrap(rl.Model(table(1, 0), "y ~ x"), method="logistic"), "needs_family", "binomial"),
        (lambda: rl.residuals(rl.Model(table(), "y ~ x")), "needs_gaussian", "residuals"),
        (lambda: rl.simulate(rl.Model(table(), "y ~ x")), "needs_gaussian", "simulate"),
        (lambda: rl.forecast(rl.logistic(rl.Model(table(), "y ~ x")), {}), "needs_gaussian", "forecast"),
    ],
)
def test_refusals(attempt, code, words):
    with pytest.raises(rl.RidgelabError, match=words) as caught:
        attempt()
    assert caught.value.code == code


def test_the_command_saves_a_fit_that_predicts_probabilities(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table().to_csv("rows.csv", index=False)
    assert main(["logistic", "rows.csv", "y ~ x", "--event", "no", "--save", "fit.json"]) == 0
    assert 'ridgelab logistic rows.csv "y ~ x" --event no' in capsys.readouterr().out
    found, peer = rl.predict("fit.json", "rows.csv"), PEER.get_prediction(sm.add_constant(X))
    assert 1 - found.fitted == pytest.approx(peer.predicted_mean)
    assert 1 - np.column_stack([found.conf_high, found.conf_low]) == pytest.approx(peer.conf_int())
    assert "P(y = no)" in found.text() and "prediction interval" not in found.text()


SAVED = {
    "logistic": lambda: rl.logistic(rl.Model(table(), "y ~ x", event="no")),
    "firth": lambda: rl.logistic(rl.Model(table(1, 0), "x + y > 0.5 ~ x + y")),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_fit_saved_in_version_3_opens_whole(name):
    path, fit = Path(__file__).parent / f"version-3-{name}.json", SAVED[name]()
    loaded, record = rl.load(path), json.loads(path.read_text(encoding="utf-8"))
    then, now = (dict(leaves([each["terms"], each["summary"]])) for each in (record, record_of(loaded)))
    assert {key: now.get(key) for key in then} == nearly(then, 1e-12)
    assert loaded.predict(table(1, 0)).conf_low == pytest.approx(fit.predict(table(1, 0)).conf_low)
    assert all(loaded.text(lang=lang) for lang in ("en", "zh", "ja"))
