"""The recipe of docs/architecture.md: a family, its goodness and its wording make a new kind of fit."""

import json
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import xlogy

import ridgelab as rl
from ridgelab.common.errors import FitError
from ridgelab.estimators.ols import LeastSquares
from ridgelab.estimators.ridge import Ridge
from ridgelab.fitting.resampling.cross_validation import cross_validate
from ridgelab.model.problem import likelihood
from ridgelab.model.problem.family import FAMILIES, Family, Goodness
from ridgelab.report.document import Paragraph
from ridgelab.report.estimators import Particulars


@dataclass(frozen=True)
class Deviances(Goodness):
    deviance: float
    null_deviance: float

    @classmethod
    def of(cls, estimate, deviance, null_deviance):
        return cls(deviance, null_deviance)


class Poisson(Family):
    name = "poisson"
    goodness = Deviances

    def mean(self, eta):
        return np.exp(eta)

    def link(self, mean):
        return np.log(mean)

    def loss(self, y, eta):
        return 2 * (xlogy(y, y) - y * eta - y + np.exp(eta))

    def working(self, y, eta):
        return eta + y * np.exp(-eta) - 1, np.exp(eta)


def particulars(fit):
    goodness = Paragraph(f"The deviance is {fit.summary.deviance:.2f}.")
    return Particulars("Poisson regression", "", {}, opening=[goodness])


@pytest.fixture(autouse=True)
def recipe(monkeypatch):
    monkeypatch.setitem(FAMILIES, "poisson", Poisson())
    monkeypatch.setitem(
        sys.modules, "ridgelab.report.estimators.poisson", SimpleNamespace(particulars=particulars)
    )


def counts(n=150):
    """With two collinear terms, and one far from its origin."""
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n, 3))
    x[:, 1] = x[:, 0] + 0.1 * x[:, 1]
    y = rng.poisson(np.exp(1 + x @ [0.8, 0.3, -0.4])).astype(float)
    return x * [1, 1, 50] + [0, 0, 2000], y


def columns(x, **others):
    return dict(zip("abc", x.T, strict=True), **others)


def model_of(x, y, formula="y ~ a + b + c", **options):
    data = columns(x, y=y, f=1 + np.arange(len(y)) % 3)
    return rl.Model(data, formula, family="poisson", time="none", **options)


def glm(x, y, **options):
    return sm.GLM(y, sm.add_constant(x), sm.families.Poisson(), **options).fit(tol=1e-13)


def ridge_by_newton(x, y, k):
    """Minimizes deviance + n·ȳ·k·‖β‖², for terms of SD 1. The covariance holds the penalty fixed."""
    design, b = sm.add_constant(x), glm(x, y).params
    penalty = np.diag(np.append(0, k * y.sum() * x.var(axis=0)))
    for _ in range(30):
        mean = np.exp(design @ b)
        information = design.T * mean @ design
        inverse = np.linalg.inv(information + penalty)
        b = b + inverse @ (design.T @ (y - mean) - penalty @ b)
    return b, inverse @ information @ inverse


@pytest.mark.parametrize("frequencies", [None, "f"])
@pytest.mark.parametrize("estimator", [LeastSquares(), Ridge(0)])
def test_with_no_penalty_it_is_maximum_likelihood(estimator, frequencies):
    x, y = counts()
    fit = estimator.fit(model_of(x, y, frequencies=frequencies))
    peer = glm(x, y, freq_weights=frequencies and 1 + np.arange(len(y)) % 3)
    assert fit.columns.estimate == pytest.approx(peer.params, rel=1e-9)
    assert fit.columns.std_error == pytest.approx(peer.bse, rel=1e-7)
    assert fit.covariance == pytest.approx(peer.cov_params(), rel=1e-7)
    assert fit.columns.p_value == pytest.approx(peer.pvalues, rel=1e-5)
    assert fit.columns.conf_low == pytest.approx(peer.conf_int()[:, 0], rel=1e-7)
    assert (fit.summary.deviance, fit.summary.null_deviance) == pytest.approx(
        (peer.deviance, peer.null_deviance)
    )
    assert fit.residuals == pytest.approx(peer.resid_response, abs=1e-8)
    scatter = np.cov(x.T, aweights=peer.fittedvalues * peer.model.freq_weights)
    assert fit.vif == pytest.approx(np.linalg.inv(scatter).diagonal() * scatter.diagonal())


def test_no_intercept_and_an_exact_dependence():
    x, y = counts()
    through_zero = sm.GLM(y, x, sm.families.Poisson()).fit(tol=1e-13)
    assert rl.ols(model_of(x, y, "y ~ 0 + a + b + c")).slopes == pytest.approx(through_zero.params)
    x[:, 2] = x[:, 0] - x[:, 1]
    assert list(rl.ols(model_of(x, y)).coefficients.values()) == pytest.approx(glm(x[:, :2], y).params)


def test_ridge_minimizes_the_penalized_deviance():
    x, y = counts()
    fit, (b, covariance) = rl.ridge(model_of(x, y), 0.05), ridge_by_newton(x, y, 0.05)
    assert fit.columns.estimate == pytest.approx(b, rel=1e-9)
    assert fit.columns.std_error == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-7)
    assert fit.columns.p_value == pytest.approx(glm(x, y).pvalues, rel=1e-5)
    alpha = np.append(0, np.full(3, 0.05 * y.mean()))
    standardized = sm.add_constant((x - x.mean(axis=0)) / x.std(axis=0))
    peer = sm.GLM(y, standardized, sm.families.Poisson()).fit_regularized(alpha=alpha, L1_wt=0)
    assert fit.standardized == pytest.approx(peer.params[1:], abs=1e-4)


def test_the_lasso_meets_the_conditions_for_a_minimum():
    x, y = counts()
    fit = rl.lasso(model_of(x, y), 0.35)
    gradient = (y - fit.fitted) @ ((x - x.mean(axis=0)) / x.std(axis=0)) / y.sum()
    kept = fit.slopes != 0
    assert 0 < kept.sum() < 3
    assert gradient[kept] == pytest.approx(0.35 * np.sign(fit.slopes[kept]))
    assert (np.abs(gradient[~kept]) < 0.35).all()


def test_a_step_that_overflows_is_halved():
    x, y = counts(2000)
    x[:, 2], y[0] = np.arange(len(y)) == 0, 1e5
    assert rl.ols(model_of(x, y, missing="none")).columns.estimate == pytest.approx(glm(x, y).params)


def test_a_fit_that_does_not_converge_is_refused(monkeypatch):
    monkeypatch.setattr(likelihood, "MAX_STEPS", 2)
    with pytest.raises(FitError, match="did not converge"):
        rl.ols(model_of(*counts()))


@pytest.mark.parametrize("n", [12, 150])
def test_folds_are_scored_by_the_deviance(n):
    x, y = counts(n)
    model, deviance, sums = model_of(x, y), sm.families.Poisson().deviance, np.zeros(2)
    for fold in model.folds():
        held = np.isin(np.arange(n) + 1, fold.held_out.numbers)
        b = ridge_by_newton(x[~held], y[~held], 0.05)[0]
        sums += deviance(y[held], np.exp(b[0] + x[held] @ b[1:])), deviance(y[held], y[~held].mean())
    (found,) = cross_validate(model, [Ridge(0.05)], model.folds())
    assert [found.rmse, found.mean_rmse] == pytest.approx(np.sqrt(sums / n))


def test_it_predicts_means_with_their_intervals():
    x, y = counts()
    model, new = model_of(x, y), np.vstack([x[:3], [2, -2, 2000]])
    found, peer = rl.ols(model).predict(columns(new)), glm(x, y).get_prediction(sm.add_constant(new))
    assert found.fitted == pytest.approx(peer.predicted_mean)
    assert np.column_stack([found.conf_low, found.conf_high]) == pytest.approx(peer.conf_int())
    assert np.isnan(found.pred_low).all()
    assert found.outside.tolist() == [0, 0, 0, 1]
    b = ridge_by_newton(x, y, 0.05)[0]
    assert rl.ridge(model, 0.05).predict(columns(new)).fitted == pytest.approx(np.exp(b[0] + new @ b[1:]))


@pytest.mark.parametrize("estimator", [LeastSquares(), Ridge(0.05)])
def test_it_is_saved_loaded_and_printed_with_its_own_goodness(estimator, tmp_path):
    x, y = counts()
    fit = estimator.fit(model_of(x, y))
    loaded = rl.load(path := fit.save(tmp_path / "fit.json"))
    assert json.loads(path.read_text("utf-8"))["family"] == "poisson"
    assert (loaded.family, loaded.summary) == (Poisson(), fit.summary)
    assert loaded.predict(columns(x)).to_dict() == fit.predict(columns(x)).to_dict()
    assert f"The deviance is {fit.summary.deviance:.2f}." in loaded.text()
    assert "R²" not in loaded.text()
