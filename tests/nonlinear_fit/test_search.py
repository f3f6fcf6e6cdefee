"""Models with many local minima. benchmarks/nonlinear_search.py measures the same on many samples."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import curve_fit
from support import codes

import ridgelab as rl
from ridgelab.fitting.nonlinear import solve
from ridgelab.fitting.nonlinear.components import components
from ridgelab.fitting.nonlinear.problem import CurveProblem
from ridgelab.fitting.nonlinear.rounding import fits_rounding
from ridgelab.model.formula.parser import parse_expression

FOUR_PEAKS = Path(__file__).with_name("four-peaks.csv")
X = np.linspace(0, 20, 80)
NOISE = np.random.default_rng(0).normal(size=len(X))


def problem(text, parameters, y=X):
    ends = np.full(len(parameters), np.inf)
    return CurveProblem(parse_expression(text), tuple(parameters), {"x": X}, y, np.ones(len(X)), -ends, ends)


def test_four_peaks():
    formula = "y ~ c + " + " + ".join(f"a{i}*exp(-(x-m{i})^2/(2*s{i}^2))" for i in range(4))
    fit = rl.nonlinear(FOUR_PEAKS, formula)
    assert fit.summary.rss == pytest.approx(0.0437029, rel=1e-6)
    assert (fit.converged, codes(fit)) == (True, [])


def test_a_product_of_waves():
    def beats(x, a, u, p, v, q):
        return a * np.sin(u * x + p) * np.cos(v * x + q)

    truth = 2, 4.1, 1, 2.9, -2
    y = beats(X, *truth) + 0.1 * NOISE
    fit = rl.nonlinear({"x": X, "y": y}, "y ~ a*sin(u*x + p)*cos(v*x + q)")
    assert fit.fitted == pytest.approx(beats(X, *curve_fit(beats, X, y, truth)[0]), abs=1e-5)
    assert fit.converged


def test_a_minimum_that_no_second_search_reaches_has_not_converged(monkeypatch, tmp_path):
    peaks = iter([[5.0], *[[15.0]] * solve.MAX_SEARCHES])
    monkeypatch.setattr(solve, "search", lambda *_, **__: [np.array([1.0, *next(peaks)])])
    y = 5 * np.exp(-((X - 5) ** 2)) + 3 * np.exp(-((X - 15) ** 2))
    fit = rl.nonlinear({"x": X, "y": y}, "y ~ h*exp(-(x - m)^2)")
    assert fit.coefficients == pytest.approx({"h": 5, "m": 5})
    assert (fit.converged, fit.estimated, codes(fit)) == (False, (), ["searches_disagree"])
    loaded = rl.load(fit.save(tmp_path / "fit.json"))
    assert np.isnan(loaded.predict({"x": 5}).conf_low).all()
    assert "Only one of 12 independent searches" in loaded.text()


def test_a_start_is_kept_if_the_lower_minimum_is_no_better_than_noise_would_make_it():
    y = 5 * np.exp(-((X - 5) ** 2)) + 4.99 * np.exp(-((X - 15) ** 2))
    fit = rl.nonlinear({"x": X, "y": y}, "y ~ h*exp(-(x - m)^2)", start={"h": 4, "m": 14.5})
    assert (fit.coefficients["m"], codes(fit)) == (pytest.approx(15), ["lower_minimum"])
    assert fit.findings[0].estimates == pytest.approx({"h": 5, "m": 5})


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("a*exp(-((x - m)/s)^2)", []),
        ("a/(1 + m*x + s*x^2)", []),
        ("a*exp(-((x - m)/s)^2) + b/(1 + ((x - n)/s)^2)", ["m", "n"]),
        ("a*exp(-s*x)*sin(m*x + n)", ["mn", "s"]),
    ],
)
def test_components_have_parameters_of_their_own(text, own):
    names = [name for name in "abmns" if name in text.replace("sin", "")]
    assert sorted("".join(names[i] for i in part.own) for part in components(problem(text, names))) == own


def test_the_guard_against_rounding_agrees_with_the_exact_curve():
    steps = 10.0 ** -np.array([[3], [8], [11], [14], [15], [17]])
    exact = np.exp(np.log1p(steps * X / 20) / steps)
    compound = problem("(1 + d*x/20)^(1/d)", "d", exact[-1] + 0.1 * NOISE)
    errors = np.linalg.norm((1 + steps * X / 20) ** (1 / steps) - exact, axis=1)
    noticeable = errors > 1e-3 * np.linalg.norm(0.1 * NOISE)
    assert fits_rounding(compound, steps).tolist() == noticeable.tolist() == [False] * 3 + [True] * 3
    assert not fits_rounding(problem("1/(1 + exp(b*x))", "b"), np.array([900.0]))
