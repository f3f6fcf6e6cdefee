import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AVIATION, REFERENCE, SMALL, codes, needs_reference

import ridgelab as rl
from ridgelab.cli import main


def moves(result):
    return [("+" if step.entered else "-") + ",".join(step.entered + step.removed) for step in result.steps]


def sample(seed, n=40):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 5)) + 1.5 * rng.normal(size=(n, 1))
    frame = pd.DataFrame(x, columns=list("abcde")).assign(g=rng.permutation(np.resize(list("pqrs"), n)))
    frame["w"] = rng.uniform(0.5, 2, n)
    frame["y"] = x @ rng.normal(0, 0.5, 5) + (frame.g == "q") * rng.normal() + rng.normal(size=n)
    return frame


def by_refitting(frame, terms, method, criterion):
    """The same rules, with a statsmodels fit for every trial."""

    @cache
    def fit(inside):
        return smf.wls("y ~ " + " + ".join(["1", *sorted(inside)]), frame, weights=frame.w).fit()

    def merit(term, others):
        small, large = fit(frozenset(others)), fit(frozenset([*others, term]))
        if criterion == "p":
            return -large.compare_f_test(small)[1]
        return getattr(small, criterion) - getattr(large, criterion)

    enter, remove = (-0.05, -0.10) if criterion == "p" else (0, 0)
    inside, made = list(terms) if method == "backward" else [], []
    while True:
        kept = {t: merit(t, [u for u in inside if u != t]) for t in inside if method != "forward"}
        if kept and min(kept.values()) < remove:
            inside.remove(worst := min(kept, key=kept.get))
            made.append(f"-{worst}")
            continue
        waiting = {t: merit(t, inside) for t in terms if t not in inside and method != "backward"}
        if not waiting or max(waiting.values()) <= enter:
            return made
        inside.append(best := max(waiting, key=waiting.get))
        made.append(f"+{best}")


@pytest.mark.parametrize("criterion", ["p", "aic", "bic"])
@pytest.mark.parametrize(("method", "seed"), [("forward", 1), ("backward", 2), ("both", 3)])
def test_steps_are_those_of_refitting_with_statsmodels(method, seed, criterion):
    frame = sample(seed)
    result = rl.stepwise(rl.Model(frame, "y ~ .", weights="w"), method, criterion=criterion)
    assert moves(result)[method == "backward" :] == by_refitting(frame, "abcdeg", method, criterion)
    assert (result.steps[-1].aic, result.steps[-1].bic) == pytest.approx(
        (result.summary.aic, result.summary.bic)
    )


@needs_reference
def test_hald_gives_the_textbook_paths():
    model = rl.Model(REFERENCE / "data" / "hald.csv", "y ~ .")
    assert moves(rl.stepwise(model)) == ["+x4", "+x1"]
    assert moves(rl.stepwise(model, "backward"))[1:] == ["-x3", "-x4"]
    loose = rl.stepwise(model, p_enter=0.10, p_remove=0.10)
    assert moves(loose) == ["+x4", "+x1", "+x2", "-x4"]
    assert [step.f_change for step in loose.steps] == pytest.approx([22.80, 108.22, 5.03, 1.86], abs=0.006)
    assert list(loose.coefficients.values()) == pytest.approx([52.5773, 1.4683, 0.6623], abs=1e-4)
    by_aic = rl.stepwise(model, "backward", criterion="aic")
    constant = 13 * (1 + np.log(2 * np.pi)) + 2  # Which R's step() leaves out.
    assert [step.aic - constant for step in by_aic.steps] == pytest.approx([26.94, 24.97], abs=0.005)


def test_an_excluded_term_shows_what_entering_it_would_give():
    model = rl.Model(sample(4), "y ~ . - w")
    result = rl.stepwise(model, p_enter=1e-3)
    assert {row.df for row in result.excluded} == {1, 3}
    for row in result.excluded:
        larger = model.drop(*(other.term for other in result.excluded if other is not row))
        fit = rl.ols(larger, blocks=[result.model.names])
        assert (row.f, row.p_value) == pytest.approx(
            (fit.steps[-1].f_change, fit.steps[-1].p_change), rel=1e-9
        )
        if row.df == 1:
            term, least = fit.terms[-1], min(each.tolerance for each in fit.terms[1:])
            assert (row.beta_in, row.statistic, row.vif, row.partial, row.least_tolerance) == pytest.approx(
                (term.standardized, term.statistic, term.vif, fit.partial_correlations[-1].partial, least)
            )
        else:
            assert row.vif == pytest.approx(rl.collinearity(larger).groups[0].adjusted_gvif ** 2)


def test_vif_elimination_removes_the_largest_each_time():
    model = rl.Model(AVIATION, "y ~ . - year")
    result = rl.stepwise(model, criterion="vif")
    for step in result.steps[1:]:
        worst = max(rl.collinearity(model).terms, key=lambda row: row.vif)
        assert (step.removed, step.vif) == ((worst.term,), pytest.approx(worst.vif))
        model = model.drop(worst.term)
    assert result.steps[1].vif == pytest.approx(1963.337, abs=1e-3)
    assert max(row.vif for row in result.terms[1:]) <= 10


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ b + a"])
def test_of_two_terms_with_one_vif_the_more_useful_stays(formula):
    assert rl.stepwise(rl.Model(SMALL, formula), criterion="vif", max_vif=2).model.names == ("b",)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from(["forward", "backward", "both"]))
def test_units_origin_and_baseline_do_not_change_the_path(seed, method):
    frame = sample(seed)
    moved = frame.assign(a=frame.a * 1e9, b=frame.b + 1e6, y=frame.y * 1e-7, g=frame.g.replace("p", "z"))
    assert moves(rl.stepwise(rl.Model(frame, "y ~ . - w"), method)) == moves(
        rl.stepwise(rl.Model(moved, "y ~ . - w"), method)
    )


def test_steps_keep_their_digits_on_an_ill_conditioned_polynomial():
    x = np.linspace(3, 9, 60)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 60)
    result = rl.stepwise(rl.Model({"x": x, "y": y}, "y ~ poly(x, 10)"), "backward", p_remove=0, tolerance=0)
    assert len(result.steps) > 3
    assert max(row.vif for row in result.step_models[0].terms[1:]) > 1e15
    for step, fit, before in zip(result.steps[1:], result.step_models[1:], result.step_models, strict=False):
        removed = next(row for row in before.terms if row.term == step.removed[0])
        assert step.sigma == pytest.approx(fit.anova[1].mean_square ** 0.5, rel=1e-10)
        assert step.f_change == pytest.approx(removed.statistic**2, rel=1e-7)


def test_tolerance_protects_the_terms_already_in():
    rng = np.random.default_rng(0)
    a, b, e = rng.normal(size=(3, 500))
    # c keeps a tolerance of about .01, but a and b would fall to about .00005.
    data = {"a": a, "b": a + 0.07 * b, "c": b + 0.1 * e, "y": a + e}
    result = rl.stepwise(rl.Model(data, "y ~ ."), keep=["a", "b"])
    (row,) = result.excluded
    assert (row.reason, row.tolerance > 1e-3, row.least_tolerance < 1e-4) == ("tolerance", True, True)
    assert "c" in rl.stepwise(rl.Model(data, "y ~ ."), keep=["a", "b"], tolerance=0).model.names


@pytest.mark.parametrize("criterion", ["p", "aic", "vif"])
def test_constant_and_dependent_terms_never_enter(criterion):
    data = {**SMALL, "k": np.full(8, 0.1), "h": 1 - SMALL["g"]}
    result = rl.stepwise(rl.Model(data, "y ~ ."), "backward", criterion=criterion, keep="g")
    reasons = {row.term: row.reason for row in result.excluded}
    assert (reasons["k"], reasons["h"]) == ("constant", "dependent")
    assert "Not entered" in result.text(lang="en")


@pytest.mark.parametrize("criterion", ["p", "f", "aic"])
@pytest.mark.parametrize("method", ["backward", "both"])
def test_an_exact_fit_keeps_only_its_own_terms(method, criterion):
    model = rl.Model({**SMALL, "y": 0.3 * SMALL["a"] + 0.1 * SMALL["b"]}, "y ~ .")
    result = rl.stepwise(model, method, criterion=criterion)
    assert result.model.names == ("a", "b")
    assert "exact_fit" in codes(result)


def test_an_interaction_needs_its_main_effects():
    frame = sample(5, 200).assign(y=lambda f: f.a * f.b + f.c / 100 + f.w)
    model = rl.Model(frame, "y ~ a*b")
    assert rl.stepwise(model, "backward").model.names == ("a", "b", "a:b")
    assert moves(rl.stepwise(model, "forward", p_enter=1))[-1] == "+a:b"


def test_forward_selection_takes_more_terms_than_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 120))
    model = rl.Model.from_arrays(x, 5 * x[:, 7] - 4 * x[:, 99] + rng.normal(0, 0.1, 30))
    assert rl.stepwise(model, p_enter=1e-4).model.names == ("x8", "x100")
    assert rl.stepwise(model, "forward", criterion="aic").summary.df_residual >= 1
    with pytest.raises(rl.FitError, match="too few"):
        rl.stepwise(model, "backward")


def test_nothing_selected_leaves_the_mean():
    result = rl.stepwise(rl.Model(SMALL, "y ~ g"))
    assert result.coefficients == {"(Intercept)": pytest.approx(9.625)}
    assert codes(result) == ["nothing_selected"]
    assert "no predictors" in result.text(lang="en")


def test_no_intercept_uses_the_uncentred_sums():
    result = rl.stepwise(rl.Model(SMALL, "y ~ . - 1"))
    assert result.steps[-1].adj_r_squared == pytest.approx(result.summary.adj_r_squared)
    assert result.steps[-1].sigma == pytest.approx(result.summary.sigma)


def test_selection_does_not_read_the_rows(monkeypatch):
    model = rl.Model(AVIATION, "y ~ . - year", time="none")
    monkeypatch.setattr(rl.Model, "reduce_parts", None)
    assert "conditional_on_selection" in [row["code"] for row in rl.stepwise(model).to_dict()["findings"]]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"method": "sideways"}, "unknown_choice"),
        ({"criterion": "vif", "method": "forward"}, "vif_is_backward"),
        ({"p_enter": 0.2}, "thresholds_cross"),
        ({"p_enter": 5}, "out_of_range"),
        ({"criterion": "aic", "p_enter": 0.1}, "option_not_for_criterion"),
        ({"keep": ["zz"]}, "unknown_term"),
    ],
)
def test_bad_options_are_refused(options, code):
    with pytest.raises(rl.RidgelabError) as caught:
        rl.stepwise(rl.Model(SMALL, "y ~ ."), **options)
    assert caught.value.code == code


def test_the_saved_fit_predicts(tmp_path, capsys):
    saved = str(tmp_path / "fit.json")
    assert main(["stepwise", str(AVIATION), "y ~ . - year", "--criterion", "vif", "--save", saved]) == 0
    assert "--criterion vif" in capsys.readouterr().out
    assert main(["predict", saved, str(AVIATION), "--json"]) == 0
    fitted = [row["fitted"] for row in json.loads(capsys.readouterr().out)["rows"]]
    assert fitted == pytest.approx(rl.stepwise(rl.Model(AVIATION, "y ~ . - year"), criterion="vif").fitted)


def test_methods_and_criteria_may_be_in_any_letter_case():
    model = rl.Model(AVIATION, "y ~ . - year")
    for method, criterion in (("FORWARD", "BIC"), ("Backward", "VIF")):
        lower = rl.stepwise(model, method=method.lower(), criterion=criterion.lower())
        assert rl.stepwise(model, method=method, criterion=criterion).to_dict() == lower.to_dict()
