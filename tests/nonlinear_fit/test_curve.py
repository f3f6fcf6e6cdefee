import json

import numpy as np
import pytest
import statsmodels.api as sm
from support import AVIATION, SMALL

import ridgelab as rl
from ridgelab.cli import main

T, Y, U = SMALL["a"], SMALL["y"], 20.0
LOG, LOGIT = np.log(Y), np.log(1 / Y - 1 / U)

# The regression behind each family, which coefficients are logarithms, and the curve.
FAMILIES = {
    "linear": (Y, [T], [], lambda b: b[0] + b[1] * T),
    "logarithmic": (Y, [np.log(T)], [], lambda b: b[0] + b[1] * np.log(T)),
    "inverse": (Y, [1 / T], [], lambda b: b[0] + b[1] / T),
    "quadratic": (Y, [T, T**2], [], lambda b: np.polyval(b[::-1], T)),
    "cubic": (Y, [T, T**2, T**3], [], lambda b: np.polyval(b[::-1], T)),
    "compound": (LOG, [T], [0, 1], lambda b: b[0] * b[1] ** T),
    "power": (LOG, [np.log(T)], [0], lambda b: b[0] * T ** b[1]),
    "s": (LOG, [1 / T], [], lambda b: np.exp(b[0] + b[1] / T)),
    "growth": (LOG, [T], [], lambda b: np.exp(b[0] + b[1] * T)),
    "exponential": (LOG, [T], [0], lambda b: b[0] * np.exp(b[1] * T)),
    "logistic": (LOGIT, [T], [0, 1], lambda b: 1 / (1 / U + b[0] * b[1] ** T)),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_is_its_regression(name):
    response, terms, logarithms, equation = FAMILIES[name]
    line = sm.WLS(response, sm.add_constant(np.column_stack(terms)), weights=SMALL["b"]).fit()
    estimates, errors = line.params.copy(), line.bse.copy()
    estimates[logarithms] = np.exp(estimates[logarithms])
    errors[logarithms] *= estimates[logarithms]
    curves = rl.curve(SMALL, "y ~ a", families=name, upper_bound=U, weights="b")
    (fit,) = curves.fits
    assert [row.estimate for row in fit.terms] == pytest.approx(estimates)
    assert [row.std_error for row in fit.terms] == pytest.approx(errors)
    assert (fit.summary.r_squared, fit.summary.f) == pytest.approx((line.rsquared, line.fvalue))
    assert fit.original.rss == pytest.approx(SMALL["b"] @ (Y - equation(estimates)) ** 2)
    assert curves.predict(SMALL).fitted == pytest.approx(equation(estimates))


def test_the_rank_is_on_the_scale_of_the_response():
    curves = rl.curve(AVIATION, "y ~ x1", families=["logarithmic", "exponential", "growth"])
    logarithmic, growth, exponential = curves.fits
    assert exponential.summary.r_squared > logarithmic.summary.r_squared
    assert (logarithmic.rank, growth.rank, exponential.rank) == (1, 2, 2)


def test_of_exact_fits_the_simplest_is_best():
    ranking = rl.curve({"t": T, "y": 2 + 3 * T}, "y").ranking
    assert [(fit.family, fit.rank) for fit in ranking[:3]] == [("linear", 1), ("quadratic", 2), ("cubic", 3)]


def test_a_refit_is_nonlinear_least_squares():
    plain, refitted = (rl.curve(SMALL, "y ~ a", upper_bound=U, refit=refit) for refit in (False, True))
    for before, after in zip(plain.fits, refitted.fits, strict=True):
        assert (after.original.rss < before.original.rss) == after.refitted == before.transformed
    direct = rl.nonlinear(SMALL, "y ~ b0*a^b1")
    assert refitted.family("power").coefficients == pytest.approx(direct.coefficients, rel=1e-10)


def test_without_an_intercept_b0_is_gone():
    curves = rl.curve(SMALL, "y ~ a", intercept=False)
    assert curves.family("linear").coefficients == pytest.approx({"b1": T @ Y / (T @ T)})
    assert curves.family("compound").coefficients == pytest.approx({"b1": np.exp(T @ LOG / (T @ T))})
    assert curves.to_dict() == rl.curve(SMALL, "y ~ a - 1").to_dict()


@pytest.mark.parametrize(
    ("data", "options", "skipped", "words"),
    [
        ({"t": T - 1, "y": Y}, {}, {"logarithmic", "inverse", "power", "s"}, "0 or less in row 1"),
        (
            {"t": T, "y": Y - 4},
            {},
            {"compound", "power", "s", "growth", "exponential", "logistic"},
            "rows 1 and 2",
        ),
        ({"t": T, "y": Y}, {"upper_bound": 16}, {"logistic"}, "row 7"),
        ({"t": T[:3], "y": Y[:3]}, {}, {"quadratic", "cubic"}, "too few"),
        ({"t": T % 3 + 1, "y": Y}, {}, {"cubic"}, "too few"),
        ({"t": T + 2000, "y": np.exp(T / 2)}, {}, {"compound", "power", "exponential", "logistic"}, "Shift"),
    ],
)
def test_a_family_that_the_data_rule_out_is_skipped_with_the_reason(data, options, skipped, words):
    curves = rl.curve(data, "y ~ t", **options)
    assert {finding.family for finding in curves.findings} == skipped
    assert {fit.family for fit in curves.fits} == set(FAMILIES) - skipped
    assert words in " ".join(curves.text().split())


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ a + b", {}, "exactly one numeric predictor"),
        ("y ~ factor(g)", {}, "exactly one numeric predictor"),
        ("y ~ I(a - a)", {}, "does not vary"),
        ("y ~ a", {"families": ["spline"]}, "cannot be 'spline'"),
        ("y ~ a", {"upper_bound": -1}, "above 0"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(rl.RidgelabError, match=message):
        rl.curve(SMALL, formula, **options)


def test_intervals_are_made_on_the_scale_of_the_fit_and_survive_saving(tmp_path):
    curves = rl.curve(SMALL, "y ~ sqrt(a)", families="logistic", upper_bound=U)
    line = sm.OLS(LOGIT, sm.add_constant(np.sqrt(T))).fit().get_prediction([[1, 3]])
    high, low = 1 / (1 / U + np.exp(line.conf_int(obs=True)[0]))
    for fit in (curves, rl.load(curves.save(tmp_path / "fit.json"))):
        new = fit.predict({"a": 9})
        assert (new.pred_low[0], new.pred_high[0], new.outside[0]) == pytest.approx((low, high, 1))
        assert "Logistic" in new.text()


def test_the_command(capsys):
    assert (
        main(["curve", str(AVIATION), "y ~ x1", "--families", "LINEAR,lgstic", "--no-intercept", "--json"])
        == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert (result["ranking"], len(result["terms"])) == (["linear", "logistic"], 1)
