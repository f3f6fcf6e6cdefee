"""The logistic fit against high precision, statsmodels and R, and what it costs in passes."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from logits import hard_samples, precise_fit, sample
from scipy.special import expit
from sklearn.metrics import roc_auc_score, roc_curve
from support import REFERENCE, codes, column, expected, needs_reference

import ridgelab as rl
from ridgelab.data.pieces import PieceSource
from ridgelab.model.problem import likelihood
from ridgelab.numerics import scores
from ridgelab.numerics.scores import Scores

HARD = hard_samples(80)


def fitted(x, y, **options):
    return rl.logistic(rl.Model.from_arrays(x, y, **options))


@pytest.mark.parametrize("name", HARD)
def test_ten_digits(name):
    fit = fitted(*HARD[name])
    estimates, errors = precise_fit(*HARD[name], fit.columns.estimate)
    assert fit.columns.estimate == pytest.approx(estimates, rel=1e-10, abs=0)
    assert fit.columns.std_error == pytest.approx(errors, rel=1e-10, abs=0)


@needs_reference
@pytest.mark.parametrize(("name", "file"), [("birthwt", "birthwt"), ("Pima_tr", "pima")])
def test_it_agrees_with_r(name, file):
    wanted = expected("logistic")[name]
    fit = rl.logistic(rl.Model(REFERENCE / "data" / f"{file}.csv", wanted["formula"]))
    found = fit.to_dict()
    for ours, theirs in (("estimate", "coef"), ("std_error", "se"), ("p_value", "p_wald")):
        assert column(found["terms"], ours) == pytest.approx(list(wanted[theirs].values()), rel=1e-8)
    for key in ("n", "events", "deviance", "null_deviance", "auc", "cox_snell", "nagelkerke", "mcfadden"):
        assert found["summary"][key] == pytest.approx(wanted[key], rel=1e-10)
    ranked = Scores.of(fit.plane.at(fit.model.all_rows().x), fit.model.all_rows().y)
    assert ranked.auc + 1.959964 * ranked.auc_std_error == pytest.approx(wanted["auc_delong95"][1])


@pytest.mark.parametrize("n", [120, 40_000])
def test_odds_ratios_and_tests(n):
    """So many rows start from a sample of them."""
    x, y = sample(n)
    found, peer = fitted(x, y).to_dict(), sm.Logit(y, sm.add_constant(x)).fit(disp=0, tol=1e-13)
    odds = [column(found["terms"], key) for key in ("odds_ratio", "odds_low", "odds_high")]
    assert odds == pytest.approx(np.exp([peer.params, *peer.conf_int().T]), rel=1e-10)
    assert column(found["terms"], "statistic") == pytest.approx(peer.tvalues, rel=1e-10)
    summary = [found["summary"][key] for key in ("chi_squared", "p_value", "aic", "bic")]
    assert summary == pytest.approx([peer.llr, peer.llr_pvalue, peer.aic, peer.bic])
    assert (found["method"], found["summary"]["family"]) == ("logistic", "binomial")


@pytest.mark.parametrize("firth", [False, True])
def test_frequencies_are_repeated_rows(firth):
    x, y = sample(40)
    counts = 1 + np.arange(40) % 4
    counted = rl.logistic(rl.Model.from_arrays(x, y, frequencies=counts), firth=firth)
    repeated = rl.logistic(rl.Model.from_arrays(x.repeat(counts, 0), y.repeat(counts)), firth=firth)
    assert vars(counted.summary) == pytest.approx(vars(repeated.summary))
    for name in ("estimate", "std_error", "p_value", "conf_low"):
        assert vars(counted.columns)[name] == pytest.approx(vars(repeated.columns)[name])


def test_weights_multiply_the_likelihood_and_bring_the_robust_test():
    (x, y), weights = sample(), np.linspace(100, 300, 120)
    fit = fitted(x, y, weights=weights)
    peer = sm.GLM(y, sm.add_constant(x), sm.families.Binomial(), var_weights=weights).fit(tol=1e-13)
    assert [fit.columns.estimate, fit.columns.std_error] == pytest.approx(np.array([peer.params, peer.bse]))
    assert fit.summary.test == "robust" and "weights_as_counts" in codes(fit)
    scaled = fitted(x, y, weights=weights / 200)
    assert max(row.p_test for row in fit.terms) > 0.05 > max(row.p_value for row in fit.terms)
    assert fit.summary.nagelkerke == pytest.approx(scaled.summary.nagelkerke)


@pytest.mark.parametrize(("events", "warned"), [(29, True), (30, False), (91, True)])
def test_too_few_events_are_pointed_out(events, warned):
    assert ("few_events" in codes(fitted(sample()[0], np.arange(120) < events))) == warned


def test_rows_too_many_to_hold_take_a_pass_for_each_step(monkeypatch, tmp_path):
    x, y = sample(8000)
    frame = pd.DataFrame(x, columns=list("abc")).assign(y=y)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    passes, blocks, steps, error = [], PieceSource.blocks, [], likelihood._error

    def counting(*arguments):
        yield from blocks(*arguments)
        passes.append(1)

    monkeypatch.setattr(PieceSource, "blocks", counting)
    held = rl.logistic(rl.Model(tmp_path / "rows.csv", "y ~ ."))
    assert len(passes) == 2
    monkeypatch.setattr(likelihood, "MAX_HELD_CELLS", 0)
    monkeypatch.setattr(likelihood, "_error", lambda *sizes: steps.append(1) or error(*sizes))
    read = rl.logistic(rl.Model(tmp_path / "rows.csv", "y ~ ."))
    assert len(passes) == 2 + len(steps) + 3  # The summary, the errors and the goodness.
    for fit in (read, rl.logistic(rl.Model(dd.from_pandas(frame, 3), "y ~ ."))):
        assert fit.columns.std_error == pytest.approx(held.columns.std_error, rel=1e-10)
        assert vars(fit.summary) == pytest.approx(vars(held.summary))


def test_the_roc_curve_allows_for_ties_and_weights():
    x, y = sample(200)
    eta, weights = x[:, 0].round(1), 1.0 + np.arange(200) % 3
    found = Scores.of(eta[:50], y[:50], weights[:50]) + Scores.of(eta[50:], y[50:], weights[50:])
    assert found.auc == pytest.approx(roc_auc_score(y, eta, sample_weight=weights))
    curve = roc_curve(y, eta, sample_weight=weights, drop_intermediate=False)[:2]
    assert found.roc() == pytest.approx(np.array(curve))


def test_many_scores_are_pooled_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(scores, "MAX_SCORES", 1000)
    x, y = sample(20_000, 1)
    parts = [Scores.of(x[part::40, 0], y[part::40]) for part in range(40)]
    total = sum(parts[1:], parts[0])
    assert sum(part.shape[1] for part in total.parts) <= 2000
    assert total.auc == pytest.approx(roc_auc_score(y, x[:, 0]), abs=2e-4)


@pytest.mark.parametrize(
    ("ties", "sizes"),
    [
        ([1] * 189, [19] * 9 + [18]),
        ([1] * 104, [10] * 9 + [14]),
        ([1] * 95, [10] * 8 + [15]),
        ([5, 30, 7], [5, 30, 7]),
        ([8, 4, 8, 6, 30, 9, 1, 10, 10, 7, 7], [12, 8, 6, 30, 10, 10, 10, 14]),
    ],
)
def test_hosmer_and_lemeshow_group_by_tenths_and_keep_ties_together(ties, sizes):
    eta = np.linspace(-2, 2, len(ties)).repeat(ties)
    y = (np.random.default_rng(0).random(len(eta)) < expit(eta)) * 1.0
    groups = zip(*(np.split(each, np.cumsum(sizes)[:-1]) for each in (y, expit(eta))), strict=True)
    pearson = sum((o.sum() - p.sum()) ** 2 * (1 / p.sum() + 1 / (1 - p).sum()) for o, p in groups)
    assert Scores.of(eta, y).calibration().sizes.tolist() == sizes
    assert Scores.of(eta, y).hosmer_lemeshow()[:2] == pytest.approx((pearson, len(sizes) - 2))
