"""Mediation, against refits by NumPy and the values of R."""

import numpy as np
import pytest
from support import REFERENCE, codes, expected, needs_reference

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.fitting.resampling import indirect

ROWS = 240


def table():
    rng = np.random.default_rng(0)
    x, age, first, second, noise = rng.normal(size=(5, ROWS))
    unit, period = np.divmod(np.arange(ROWS), 6)
    x = x + rng.normal(size=40)[unit] + period
    data = {"x": x, "age": age + 40, "m": 0.5 * x + first, "other m": age + second}
    data["y"] = 0.4 * data["m"] + 0.3 * x + noise
    return data | {"w": rng.uniform(0.5, 2, ROWS), "c": rng.integers(1, 4, ROWS)}, unit, period


DATA, UNIT, PERIOD = table()
PANEL = DATA | {"firm": UNIT, "year": 2000 + PERIOD}


def refitted(weights, covariates):
    """a·b for each of the two mediators."""
    mediators, root = np.column_stack([DATA["m"], DATA["other m"]]), np.sqrt(weights)[:, None]
    before = np.column_stack([DATA["x"], np.ones(ROWS), DATA["age"], *covariates])
    a = np.linalg.lstsq(root * before, root * mediators, rcond=None)[0][0]
    return (
        a * np.linalg.lstsq(root * np.hstack([mediators, before]), root[:, 0] * DATA["y"], rcond=None)[0][:2]
    )


def mediated(data=DATA, formula="y ~ x + age", focus="x", mediators=("m", "other m"), times=200, **keywords):
    return rl.mediation(rl.Model(data, formula, **keywords), focus, mediators, replications=times)


@needs_reference
def test_the_personality_scales():
    items = {
        "A": "reverse(A1, 1, 6), A2 to A5",
        "E": "reverse(E1, 1, 6), reverse(E2, 1, 6), E3 to E5",
        "N": "N1 to N5",
    }
    complete = " & ".join(f"!missing({scale}{item})" for scale in "CO" for item in range(1, 6))
    define = {name: f"mean({text})" for name, text in items.items()}
    model = rl.Model(REFERENCE / "data" / "bfi.csv", "N ~ A + gender + age", define=define, where=complete)
    found, known = rl.mediation(model, focus="A", mediators=["E"]), expected("mediation")
    (path,) = found.paths
    assert (found.total, path.a, path.b, found.direct) == pytest.approx(
        [known[key]["Estimate"] for key in ("c", "a", "b", "c_prime")], rel=1e-10
    )
    assert (found.model.n, path.standardized) == pytest.approx((known["n"], known["ab_std"]))
    assert [path.conf_low, path.conf_high] == pytest.approx(known["percentile95"], abs=0.002)


@pytest.mark.parametrize(
    ("data", "keywords", "units", "dummies"),
    [
        (DATA, {"weights": "w"}, np.arange(ROWS), []),
        (DATA, {"frequencies": "c"}, np.arange(ROWS), []),
        (PANEL, {"absorb": "none"}, UNIT, []),
        (PANEL, {"absorb": "firm,year"}, UNIT, [np.eye(40)[UNIT], np.eye(6)[PERIOD]]),
        (PANEL, {"absorb": "firm,year", "weights": "w"}, UNIT, [np.eye(40)[UNIT], np.eye(6)[PERIOD]]),
        (PANEL, {"absorb": "year", "time": "none", "group": "none"}, np.arange(ROWS), [np.eye(6)[PERIOD]]),
    ],
)
def test_each_resample_is_a_refit(data, keywords, units, dummies, monkeypatch):
    batches, drawn = [], indirect._drawn
    monkeypatch.setattr(indirect, "_drawn", lambda *given: batches.extend(drawn(*given)) or batches)
    result = mediated(data, times=12, **keywords)
    weights, counts = (
        DATA[keywords[key]] if key in keywords else np.ones(ROWS) for key in ("weights", "frequencies")
    )
    assert [path.indirect for path in result.paths] == pytest.approx(refitted(weights * counts, dummies))
    assert result.total == pytest.approx(result.direct + result.total_indirect.indirect)
    times = np.concatenate(batches)[:, units]
    assert (times.sum(axis=1) == counts.sum()).all()
    draws = np.array([refitted(weights * each, dummies) for each in times])
    ends = np.quantile(np.column_stack([draws, draws.sum(axis=1)]), [0.025, 0.975], axis=0).T
    found = [(path.conf_low, path.conf_high) for path in (*result.paths, result.total_indirect)]
    assert np.array(found) == pytest.approx(ends, rel=1e-6)


@pytest.mark.parametrize("keywords", [{}, {"frequencies": "c"}])
def test_rows_dealt_into_lots_vary_as_much(keywords, monkeypatch):
    many = {name: np.tile(column, 8) for name, column in DATA.items()}
    exact = mediated(many, times=1000, **keywords).paths[0].std_error
    monkeypatch.setattr(indirect, "MAX_UNITS", 500)
    assert mediated(many, times=1000, **keywords).paths[0].std_error == pytest.approx(exact, rel=0.12)


def test_the_mediators_may_be_in_the_formula_and_every_equation_has_the_same_rows():
    data = DATA | {
        "m": np.where(np.arange(ROWS) % 7, DATA["m"], np.nan),
        "y": np.append(DATA["y"][:-3], [np.nan] * 3),
    }
    added, there = mediated(data), mediated(data, "y ~ x + age + m + `other m`")
    assert added.to_dict()["paths"] == there.to_dict()["paths"]
    assert {fit.summary.n for fit in added.equations.models} == {np.isfinite(data["m"] + data["y"]).sum()}
    assert added.total == pytest.approx(added.direct + added.total_indirect.indirect)


def test_groups_that_nobody_named_are_drawn_whole():
    shifts = np.random.default_rng(1).normal(size=40)[UNIT]
    result = mediated(DATA | {"m": DATA["m"] + 2 * shifts, "school": [f"s{unit}" for unit in UNIT]})
    assert result.group == "school" and "unnamed_groups" in codes(result)


@pytest.mark.parametrize(
    ("data", "keywords", "reason"),
    [(DATA, {"time": "rows"}, "series"), (DATA | {"g": PERIOD}, {"group": "g"}, "few_groups")],
)
def test_dependent_rows_that_cannot_be_resampled_have_no_interval(data, keywords, reason):
    found = mediated(data, **keywords).to_dict()
    assert {"code": "indirect_untested", "reason": reason} in found["findings"]
    assert found["paths"][0]["conf_low"] is None and found["pattern"] is None


def test_a_resample_in_which_the_focus_does_not_vary_is_left_out():
    result = mediated(DATA | {"x": 1.0 * (np.arange(ROWS) < 3)})
    assert "resamples_skipped" in codes(result) and abs(result.paths[0].conf_low) < 10


def test_a_direct_effect_that_is_not_significant_is_not_called_zero():
    result = mediated(DATA | {"y": DATA["y"] - 0.3 * DATA["x"]}, mediators="m")
    assert result.paths[0].significant and result.pattern == "direct_not_established"
    assert "does not show that it is 0" in " ".join(result.text().split())


KINDS = DATA | {
    "yes": 1.0 * (DATA["m"] > 1),
    "kind": np.array(["a", "b", "c"])[UNIT % 3],
    "twice": 2 * DATA["x"],
}


@pytest.mark.parametrize(
    ("formula", "focus", "mediators", "code"),
    [
        ("yes ~ x", "x", "m", "mediation_needs_quantities"),
        ("y ~ x", "x", "yes", "mediation_needs_quantities"),
        ("y ~ x", "x", "kind", "mediation_needs_one_term"),
        ("y ~ kind", "kind", "m", "mediation_needs_one_term"),
        ("y ~ x + x^2", "x", "m", "mediation_needs_one_term"),
        ("y ~ x + m*age", "x", "m", "mediation_needs_one_term"),
        ("y ~ x", "x", "twice", "mediation_not_estimable"),
        ("y ~ x", "x", "x", "mediator_has_two_roles"),
        ("y ~ x", "x", "y", "mediator_has_two_roles"),
        ("y ~ x + age", None, "m", "needs_focus"),
        ("y ~ x", "x", None, "needs_mediators"),
        ("y ~ x - 1", "x", "m", "needs_intercept"),
    ],
)
def test_refusals(formula, focus, mediators, code):
    with pytest.raises(rl.RidgelabError) as caught:
        mediated(KINDS, formula, focus, mediators, time="none")
    assert caught.value.code == code


def test_one_category_may_be_the_focus():
    result = mediated(KINDS, "y ~ kind", "kind[b]", "m", time="none")
    means = {kind: DATA["m"][KINDS["kind"] == kind].mean() for kind in "ab"}
    assert result.paths[0].a == pytest.approx(means["b"] - means["a"])


def test_the_command_and_the_study_agree(tmp_path, capsys):
    file = str(tmp_path / "rows.csv")
    np.savetxt(file, np.column_stack([*DATA.values()]), delimiter=",", header=",".join(DATA), comments="")
    for command in ("mediation", "analyze"):
        assert main([command, file, "y ~ x + age", "--focus", "x", "--mediators", "m"]) == 0
        printed = " ".join(capsys.readouterr().out.split())
        size = mediated(mediators="m").paths[0].indirect
        assert f"The indirect effect of x through m is significant ({size:.3f}," in printed
