"""Separation against a linear program, and Firth's fit against its definition and R's logistf."""

from pathlib import Path

import numpy as np
import pytest
from logits import sample
from scipy.optimize import linprog, minimize
from scipy.special import expit, log_expit
from scipy.stats import chi2
from support import codes, expected, needs_reference

import ridgelab as rl
from ridgelab.model.problem import firth, likelihood
from ridgelab.model.problem.separation import separation

SEPARATED = Path(__file__).parent / "separated.csv"


def by_linear_program(x, y):
    """Whether the rows are separated, and whether completely (Konis 2007)."""
    signed = np.column_stack([np.ones(len(y)), x]) * (2 * y - 1)[:, None]
    gain = -linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun
    return gain > 1e-7, linprog(0 * signed[0], -signed, -np.ones(len(y)), bounds=(None, None)).status == 0


def penalized(b, x, y):
    design = np.column_stack([np.ones(len(y)), x])
    eta = design @ b
    information = design.T * (expit(eta) * expit(-eta)) @ design
    return log_expit((2 * y - 1) * eta).sum() + np.linalg.slogdet(information)[1] / 2


def found_in(fit):
    return next((each.details for each in fit.findings if each.code == "separated_rows"), None)


def test_it_is_found_exactly_where_a_linear_program_finds_it():
    kinds = set()
    for seed in range(40):
        x, y = sample(15 + 2 * seed, 3, [0, 0.9, 0.9999][seed % 3], 1 + seed % 5, seed)
        x[:, 0] = x[:, 0] > 1.2 if seed % 2 else x[:, 0].round()
        found = separation(rl.Model.from_arrays(x + 1000 * (seed % 4), y, family="binomial"))
        kinds.add(kind := (bool(found), bool(found and found.complete)))
        assert kind == by_linear_program(x, y)
    assert len(kinds) == 3


def test_the_terms_are_named():
    x, y = sample(200, 4, 0)
    data = dict(zip("abcd", x.T, strict=True), y=y, f=np.where((y == 0) & (x[:, 3] > 1), "base", "later"))
    data["f"][::2] = "other"

    def named(formula):
        found = found_in(rl.logistic(rl.Model(data, formula)))
        return found["alone"], found["together"], found["complete"]

    assert named("a + 0*b > 0.3 ~ b + I(a^3) + c") == (["I(a^3)"], [], True)
    assert named("a + c > 0 ~ a + b + c + d") == ([], ["a", "c"], True)
    assert named("y ~ a + f") == ([], ["f"], False)
    assert named("y ~ a + factor(f, 'later')") == (["f[base]"], [], False)


@pytest.mark.parametrize("gap", [1e-2, 1e-6])
def test_one_pair_out_of_order_is_no_separation(gap):
    x = np.append(np.linspace(-1, 1, 50), [0, gap])
    fit = rl.logistic(rl.Model.from_arrays(x, y := np.append(x[:50] > 0, [1, 0])))
    assert not fit.summary.firth and fit.slopes[0] > 50
    assert (y - fit.fitted) @ x == pytest.approx(0, abs=1e-12)


def test_an_outlier_is_no_separation():
    x, y = sample(100, 1)
    slope = rl.logistic(rl.Model.from_arrays(x, y)).slopes[0]
    fit = rl.logistic(rl.Model.from_arrays(np.append(x, 1e6), np.append(y, slope > 0)))
    assert not fit.summary.firth and fit.slopes[0] == pytest.approx(slope)


@pytest.mark.parametrize("others", [0, 1])
def test_a_rare_dummy_separates_only_if_its_rows_are_all_alike(others):
    x, y = sample(40_000, 2)
    x[:, 1] = np.isin(np.arange(len(y)), [*np.flatnonzero(y)[:40], *np.flatnonzero(y == 0)[:others]])
    found = separation(rl.Model.from_arrays(x, y, family="binomial"))
    assert (found and found.alone) == (None if others else (1,))


@needs_reference
def test_it_agrees_with_logistf():
    fit, wanted = rl.logistic(rl.Model(SEPARATED, "y ~ treated + dose")), expected("firth")
    keys = {"estimate": "coef", "std_error": "se_inverse_fisher", "p_value": "p_plr"}
    for ours, theirs in (keys | {"conf_low": "lo", "conf_high": "hi"}).items():
        assert vars(fit.columns)[ours] == pytest.approx(list(wanted[theirs].values()), rel=1e-7)
    assert fit.summary.chi_squared == pytest.approx(2 * np.subtract(*wanted["penalized_loglik"].values()))


def test_in_a_table_of_counts_firth_adds_a_half_to_each_cell():
    table = {"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [30, 10, 2, 25]}
    fit = rl.logistic(rl.Model(table, "y ~ x", frequencies="n"), firth=True)
    assert fit.terms[1].odds_ratio == pytest.approx(30.5 * 25.5 / (10.5 * 2.5), rel=1e-10)
    assert found_in(fit) is None and "firth=True" in fit.text()


def test_the_profile_falls_by_the_critical_value_at_each_end():
    x, y = sample(20, 2, strength=20)
    fit = rl.logistic(rl.Model.from_arrays(x, y), level=0.9)
    best, row = penalized(fit.columns.estimate, x, y), fit.terms[2]

    def ratio(value):
        start = fit.columns.estimate[:2]
        return 2 * (best + minimize(lambda b: -penalized(np.append(b, value), x, y), start).fun)

    assert found_in(fit)["complete"]
    assert [ratio(row.conf_low), ratio(row.conf_high)] == pytest.approx([chi2.ppf(0.9, 1)] * 2, rel=1e-5)
    assert row.p_value == pytest.approx(chi2.sf(ratio(0), 1), rel=1e-5)


def test_of_several_maxima_the_highest_is_taken():
    x = np.append(np.linspace(-1, 1, 20), 300)[:, None]
    y = (x[:, 0] > 0) * 1.0
    fit = rl.logistic(rl.Model.from_arrays(x, y))
    on_a_grid = max(penalized([0, slope], x, y) for slope in np.geomspace(1e-3, 100, 200))
    assert penalized(fit.columns.estimate, x, y) >= on_a_grid - 1e-9


def with_outliers(outliers, noise=0.0, seed=2):
    random = np.random.default_rng(seed)
    x = random.normal(size=(60, 3))
    x[: len(outliers), 0] = outliers
    return x, (x[:, 0] + noise * random.logistic(size=60) > 0) * 1.0


@pytest.mark.parametrize(("outliers", "noise"), [([1234], 0), ([-123456], 0), ([12345, -321], 0.5)])
def test_an_outlier_that_the_fit_tells_for_certain_moves_no_estimate(outliers, noise):
    x, y = with_outliers(outliers, noise)
    rest = slice(len(outliers), None)
    fit, without = (rl.logistic(rl.Model.from_arrays(x[at], y[at]), firth=True) for at in (..., rest))
    assert fit.slopes == pytest.approx(without.slopes, rel=1e-3)
    assert fit.terms[1].std_error == pytest.approx(without.terms[1].std_error, rel=1e-3)
    assert fit.terms[1].p_value < 0.05


@pytest.mark.parametrize(
    ("outliers", "noise", "firth"),
    [([1234], 1.5, True), ([-123456], 0.5, True), ([1.23e11], 0, False), ([1.23e11, -3.21e8], 0.5, False)],
)
def test_outliers_that_could_hide_an_effect_are_refused(outliers, noise, firth):
    """The last would pass for separation."""
    with pytest.raises(rl.DataError, match=f"'x1' is in outliers such as {outliers[0]:.0f},"):
        rl.logistic(rl.Model.from_arrays(*with_outliers(outliers, noise)), firth=firth)


def test_a_maximum_that_rounding_blurs_is_refused():
    x = np.random.default_rng(2).standard_cauchy((200, 2))
    x = np.column_stack([np.arctan(x[:, 1]), x[:, 0] ** 3])
    with pytest.raises(rl.DataError, match="effect of 'x2' are so close together"):
        rl.logistic(rl.Model.from_arrays(x, x[:, 1] > 0))


def test_the_slope_of_a_rare_level_is_no_outlier():
    x, y = sample(60, 2)
    x[:, 1] = np.pad([0.001, 1, 2, 3], (0, 56))
    assert rl.logistic(rl.Model.from_arrays(x, y), firth=True).terms[2].p_value > 0.05


@pytest.mark.parametrize("n", range(5, 13))
def test_a_small_sample_is_not_refused_for_outliers(n):
    x = np.random.default_rng(n).normal(size=(n, 2))
    assert rl.logistic(rl.Model.from_arrays(x, x[:, 0] > np.median(x[:, 0]))).summary.firth


def test_neither_a_frequent_value_nor_a_distant_origin_is_an_outlier():
    counts = {"y": [0, 1] * 5, "f": [40, 10, 38, 12, 41, 9, 39, 11, 37, 13]}
    doses = rl.Model(counts | {"dose": np.repeat([0, 1, 10, 100, 1000], 2)}, "y ~ dose", frequencies="f")
    years = rl.Model({"y": [0, 1, 1, 0] * 5, "age": np.arange(1000, 1020)}, "y ~ 0 + age")
    assert all(rl.logistic(model, firth=True).terms[-1].p_value > 0.05 for model in (doses, years))


def test_values_that_differ_by_rounding_are_not_refused():
    random = np.random.default_rng(0)
    before, steps = random.integers(500, 900, 80) / 10, random.integers(-3, 4, 80)
    y, changes = steps + random.random(80) > 1.5, (steps / 10, (before + steps / 10).round(1) - before)
    clean, noisy = (rl.logistic(rl.Model.from_arrays(change, y)) for change in changes)
    assert noisy.summary.firth and noisy.slopes == pytest.approx(clean.slopes)


def test_a_shrunken_fit_shows_firths_tests():
    model = rl.Model(SEPARATED, "y ~ treated + dose", family="binomial")
    own, shrunken = rl.logistic(model).terms[1], rl.ridge(model, k=0.1).terms[1]
    assert (shrunken.p_value, shrunken.test_high) == pytest.approx((own.p_value, own.conf_high))


@pytest.mark.parametrize(
    ("limit", "walds"),
    [((firth, "MAX_PROFILE_WORK"), ["dose"]), ((likelihood, "MAX_HELD_CELLS"), ["treated", "dose"])],
)
def test_past_the_limits_wald_stands_in_and_is_named(limit, walds, monkeypatch):
    monkeypatch.setattr(*limit, 0)
    fit = rl.logistic(rl.Model(SEPARATED, "y ~ treated + dose"))
    assert fit.findings[codes(fit).index("wald_after_firth")].terms == ["(Intercept)", *walds]
    assert fit.terms[1].estimate == pytest.approx(3.68505, abs=1e-5) and fit.terms[1].p_value < 0.05
