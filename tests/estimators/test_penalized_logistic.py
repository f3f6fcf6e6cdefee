"""Ridge, the lasso and the tools for a yes or a no, against plain Newton fits and other programs."""

import json
import re

import numpy as np
import pytest
import statsmodels.api as sm
from saved_fits import FIXTURES
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from support import REFERENCE, codes, expected, leaves, needs_reference

import ridgelab as rl
from ridgelab import sklearn as ours
from ridgelab.common.errors import RidgelabError
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.resampling.cross_validation import cross_validate
from ridgelab.fitting.resampling.schemes import scheme_of
from ridgelab.model.problem import likelihood


def sample(n=150, p=4, seed=0, noise=0.2):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p))
    x[:, 1] = x[:, 0] + noise * x[:, 1]
    y = (rng.random(n) < expit(x[:, :3] @ [1.0, 0.3, -0.8] - 0.4)).astype(float)
    return x * np.arange(1, p + 1) + 100, y


def model_of(x, y, **columns):
    names = [f"x{j + 1}" for j in range(x.shape[1])]
    data = dict(zip(names, x.T, strict=True), y=y, **columns)
    keywords = {"time": "none"} | {name: name for name in columns}
    return rl.Model(data, "y ~ " + " + ".join(names), family="binomial", missing="none", **keywords)


def newton(x, y, k):
    """The coefficients of the columns [1, z], with η, and the hat values of the penalized fit."""
    z = sm.add_constant((x - x.mean(axis=0)) / x.std(axis=0))
    penalty, b = np.diag([0] + [len(y) * y.var() * k] * x.shape[1]), np.zeros(z.shape[1])
    for _ in range(20):
        p = expit(z @ b)
        inverse = np.linalg.inv(z.T * (p * (1 - p)) @ z + penalty)
        b = b + inverse @ (z.T @ (y - p) - penalty @ b)
    return b, z @ b, p * (1 - p) * (z @ inverse * z).sum(axis=1)


def approximate_loo(x, y, k):
    _b, eta, h = newton(x, y, k)
    p = expit(eta)
    return 2 * log_loss(y, expit(eta - (y - p) / (p * (1 - p)) * h / (1 - h)))


def held_out_log_odds(x, y, k, labels):
    found = np.empty(len(y))
    for label in np.unique(labels):
        held = labels == label
        b = newton(x[~held], y[~held], k)[0]
        found[held] = b[0] + (x[held] - x[~held].mean(axis=0)) / x[~held].std(axis=0) @ b[1:]
    return found


@needs_reference
@pytest.mark.parametrize(("name", "file"), [("birthwt", "birthwt"), ("Pima_tr", "pima")])
def test_ridge_and_the_lasso_agree_with_glmnet(name, file):
    known = expected("logistic")[name]
    model = rl.Model(REFERENCE / "data" / f"{file}.csv", known["formula"], family="binomial")
    ridge, share = rl.ridge(model, 0.1), known["events"] / known["n"]
    assert ridge.columns.estimate == pytest.approx(list(known["ridge"]["coef"].values()), rel=1e-10)
    assert ridge.summary.effective_df + 1 == pytest.approx(known["ridge"]["edf"])
    assert ridge.equivalents.glmnet_lambda == pytest.approx(known["ridge"]["glmnet_lambda"])
    lasso = rl.lasso(model, known["lasso"]["glmnet_lambda"] / (share * (1 - share)))
    assert lasso.columns.estimate == pytest.approx(list(known["lasso"]["coef"].values()), abs=1e-9)


@pytest.mark.parametrize(("n", "p"), [(150, 4), (25, 40)])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_a_fit_meets_the_conditions_for_a_minimum(n, p, ratio):
    x, y = sample(n, p)
    weights, counts = np.linspace(0.5, 2, n), 1.0 + (np.arange(n) % 7 == 0)
    fit, w = (
        rl.elastic_net(model_of(x, y, weights=weights, frequencies=counts), 0.1, l1_ratio=ratio),
        weights * counts,
    )
    share, residuals = np.average(y, weights=w), w * (y - fit.fitted)
    z = StandardScaler().fit_transform(x, sample_weight=w)
    gradient = residuals @ z / (w.sum() * share * (1 - share)) - 0.1 * (1 - ratio) * fit.standardized
    kept = fit.slopes != 0
    assert residuals.sum() == pytest.approx(0, abs=1e-8)
    assert gradient[kept] == pytest.approx(0.1 * ratio * np.sign(fit.slopes[kept]), abs=1e-9)
    assert (np.abs(gradient[~kept]) <= 0.1 * ratio).all()


@pytest.mark.parametrize(("n", "p"), [(150, 4), (3000, 3), (40, 50)])
def test_the_default_k_has_the_least_approximate_leave_one_out_deviance(n, p):
    x, y = sample(n, p, seed=1)
    fit = rl.ridge(model_of(x, y))
    bounds = np.log(fit.k) - 2, np.log(fit.k) + 2
    best = minimize_scalar(
        lambda log_k: approximate_loo(x, y, np.exp(log_k)), bounds=bounds, options={"xatol": 1e-3}
    )
    assert (fit.rule, fit.k) == ("loo", pytest.approx(np.exp(best.x), rel=0.02))
    assert fit.standardized == pytest.approx(newton(x, y, fit.k)[0][1:], rel=1e-9)


def test_the_trace_is_exact_and_its_leave_one_out_is_nearly_so():
    x, y = sample(60)
    trace = rl.trace(model_of(x, y), [0, 0.02, 0.5])
    assert trace.standardized == pytest.approx(np.array([newton(x, y, k)[0][1:] for k in trace.k]), abs=1e-7)
    assert trace.loo_deviance == pytest.approx([approximate_loo(x, y, k) for k in trace.k], rel=1e-4)
    exact = 2 * log_loss(y, expit(held_out_log_odds(x, y, 0.5, np.arange(60))))
    assert trace.loo_deviance[-1] == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("estimator", [rl.ridge, rl.lasso])
def test_frequencies_are_repeated_rows(estimator):
    (x, y), counts = sample(50), 1 + np.arange(50) % 3
    counted = estimator(model_of(x, y, frequencies=counts))
    repeated = estimator(model_of(x.repeat(counts, axis=0), y.repeat(counts)))
    assert counted.slopes == pytest.approx(repeated.slopes, rel=1e-4)


def test_collinearity_and_the_rules_are_at_the_fits_weights():
    x, y = sample(noise=0.1)
    model, peer = model_of(x, y), sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    scatter = np.cov(x.T, aweights=peer.predict() * (1 - peer.predict()))
    vif = np.linalg.inv(scatter).diagonal() * scatter.diagonal()
    assert [row.vif for row in rl.collinearity(model).terms] == pytest.approx(vif)
    beta = peer.params[1:] * x.std(axis=0)
    assert rl.ridge(model, "hkb").k * len(y) * y.var() == pytest.approx(4 / (beta @ beta))
    assert max(rl.ridge(model, "vif").vif) == pytest.approx(10, rel=1e-5)
    bounded = rl.ridge(model, bounds={"x1": (None, limit := 0.9 * rl.ridge(model, "trace").slopes[0])})
    assert limit * (1 - 1e-5) < bounded.slopes[0] <= limit


def test_separated_rows_get_a_finite_fit_and_rules_that_need_a_maximum_are_refused():
    x, _y = sample(40)
    model = model_of(x, (x[:, 2] > 100) * 1.0)
    for fit in (rl.ridge(model), rl.lasso(model)):
        assert 1 < fit.standardized[2] < 15
    assert rl.trace(model, [0, 0.1]).k.tolist() == [0.1]
    rules = {row.rule: row.reason for row in rl.k_rules(model).rules}
    assert (rules["loo"], rules["hkb"], rules["mallows"]) == (
        None,
        "rule_needs_maximum",
        "rule_needs_gaussian",
    )
    with pytest.raises(RidgelabError, match="no finite fit"):
        rl.ridge(model, 0)
    selected = rl.stepwise(model)
    assert (selected.selected, selected.tables.selected, selected.summary.firth) == (True, ("x3",), True)
    assert selected.steps[0].deviance == pytest.approx(0, abs=1e-6)
    spread = rl.bootstrap(model, 0.1, replications=10)
    assert (spread.resamples, spread.separated) == (10, 10)
    assert np.isfinite(spread.ols_draws).all()
    assert "resamples_separated" in codes(spread)


def test_groups_are_held_out_whole_in_tuning_and_in_comparing():
    (x, y), groups = sample(80), np.arange(80) // 10
    model = model_of(x, y, group=groups)

    def deviance(k):
        return 2 * log_loss(y, expit(held_out_log_odds(x, y, k, groups)))

    fit = rl.ridge(model)
    assert fit.rule == "kfold"
    assert deviance(fit.k) < min(deviance(fit.k * 1.1), deviance(fit.k / 1.1))
    entry = rl.compare(model, methods=[Ridge(0.1)]).estimators[1]
    nulls = [np.log(y[groups != g].mean() / (1 - y[groups != g].mean())) for g in groups]
    assert entry.deviance == pytest.approx(deviance(0.1))
    assert entry.auc == pytest.approx(roc_auc_score(y, held_out_log_odds(x, y, 0.1, groups) - nulls))


def test_the_held_out_auc_of_no_terms_is_a_half_and_a_fold_of_one_class_is_scored():
    x, _y = sample(12)
    model = model_of(x, (np.arange(12) == 5) * 1.0)
    (found,) = cross_validate(model, [rl.estimators.elastic_net.Lasso(1e6)], scheme_of(model, 0).folds)
    assert found.scores.auc == 0.5
    assert found.deviance == pytest.approx(-2 * (11 * np.log(10 / 11) + np.log(0.5 / 12)) / 12)


def test_rows_that_are_not_held_give_the_same_fits(monkeypatch):
    x, y = sample(120)

    def figures():
        model = model_of(x, y)
        (found,) = cross_validate(model, [Ridge(0.1)], scheme_of(model, 0).folds)
        return [*rl.ridge(model).slopes, *rl.lasso(model, 0.05).slopes, found.deviance, found.scores.auc]

    held = figures()
    monkeypatch.setattr(likelihood, "MAX_HELD_CELLS", 0)
    assert figures() == pytest.approx(held, rel=1e-6)


@pytest.mark.parametrize("method", ["forward", "backward"])
def test_stepwise_tests_by_the_likelihood_ratio(method):
    x, y = sample(p=5, noise=1)
    fit = rl.stepwise(model_of(x, y), method)

    def deviance(terms):
        design = np.column_stack([np.ones(len(y)), *(x[:, int(term[1:]) - 1] for term in terms)])
        return -2 * sm.Logit(y, design).fit(disp=0).llf

    inside = set()
    for step in fit.steps:
        before, inside = deviance(inside), inside ^ {*step.entered, *step.removed}
        assert (step.deviance, step.chi_squared) == pytest.approx(
            (deviance(inside), abs(before - deviance(inside)))
        )
    assert fit.summary.deviance == pytest.approx(deviance(inside))
    assert len(fit.excluded) == 5 - len(inside) > 0
    for row in fit.excluded:
        assert row.chi_squared == pytest.approx(deviance(inside) - deviance(inside | {row.term}), abs=1e-6)
        assert row.p_value > 0.05


@pytest.mark.parametrize("estimator", [rl.ridge, rl.elastic_net])
def test_the_printed_call_gives_the_same_fit_and_so_does_the_saved_file(estimator, tmp_path):
    (x, y), f = sample(60, noise=1), 1 + np.arange(60) % 3
    fit = estimator(model_of(x, y, frequencies=f), 0.05)
    call = re.search(
        r"LogisticRegression\(.*?sample_weight=f\), y, sample_weight=f\)", " ".join(fit.text().split())
    )[0]
    names = {
        "LogisticRegression": LogisticRegression,
        "StandardScaler": StandardScaler,
        "x": x,
        "y": y,
        "f": f,
    }
    if "l1_ratio" not in call or LogisticRegression().l1_ratio is not None:  # From scikit-learn 1.8.
        assert eval(call, names).coef_[0] == pytest.approx(fit.standardized, abs=1e-6)  # noqa: S307
    loaded = rl.load(fit.save(tmp_path / "fit.json"))
    assert json.dumps(loaded.to_dict()["terms"]) == json.dumps(fit.to_dict()["terms"])
    assert loaded.equivalents == fit.equivalents


@pytest.mark.parametrize("estimator", [rl.ridge, rl.lasso, rl.stepwise])
def test_a_fit_saved_in_version_3_opens(estimator):
    loaded = rl.load(FIXTURES / f"version-3-logistic-{estimator.__name__}.json")
    fit = estimator(model_of(*sample(60, 3)))
    assert loaded.coefficients == pytest.approx(fit.coefficients)
    assert type(loaded.tables) is type(fit.tables)


def test_no_report_speaks_of_least_squares():
    model = model_of(*sample(110, noise=0.05))
    results = [
        tool(model) for tool in (rl.ridge, rl.lasso, rl.trace, rl.k_rules, rl.stepwise, rl.collinearity)
    ]
    results += [rl.compare(model, 0.1, methods="ridge"), rl.bootstrap(model, 0.1, replications=10)]
    for result in results:
        text = " ".join(result.text().split())
        assert not re.findall(r"(?<!Snell )(?<!kerke )R²|RMSE| t | F |east.squares", text)
        assert not {key for path, _value in leaves(result.to_dict()) for key in path} & {"r_squared", "rmse"}


def test_scikit_learns_own_checks_pass():
    check_estimator(ours.LogisticRidgeClassifier(0.01), on_skip=None)


def test_the_classifier_is_scikit_learns_at_the_equivalent_penalty():
    x, y = sample()
    words, fitted = np.array(["no", "yes"])[y.astype(int)], ours.LogisticRidgeClassifier()
    fitted.fit(x, words)
    peer = LogisticRegression(C=1 / (len(y) * y.var() * fitted.k_), solver="newton-cholesky", tol=1e-12)
    z = StandardScaler().fit_transform(x)
    assert fitted.predict_proba(x) == pytest.approx(peer.fit(z, words).predict_proba(z))
    assert fitted.predict(x).tolist() == peer.predict(z).tolist()
