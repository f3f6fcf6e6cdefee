import json
import shlex

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit, lsq_linear
from scipy.stats import t as student
from support import AVIATION, SMALL, codes, column

import ridgelab as rl
from ridgelab.cli import main
from ridgelab.fitting.nonlinear.problem import CurveProblem
from ridgelab.fitting.nonlinear.tables import scatter
from ridgelab.fitting.nonlinear.waves import aliased
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.parser import parse_expression

A, B, Y = SMALL["a"], SMALL["b"], SMALL["y"]
GROWTH = "y ~ p*exp(q*a)"
DECAY = {"x": 100 * A, "y": [3.58, 2.57, 1.84, 1.32, 0.94, 0.68, 0.48, 0.35]}
YEARS = np.arange(1950.0, 2021)


def figures(fit, key):
    return column(fit.to_dict()["terms"], key)


def noisy(expression, x, truth, seed=0):
    mean = evaluate(parse_expression(expression), {"x": x, **truth})
    return mean, mean + 0.02 * np.ptp(mean) * np.random.default_rng(seed).normal(size=len(x))


def test_estimates_solve_the_normal_equations_to_the_last_digits():
    def gradient(p, q):
        rows = [(a, mpmath.exp(q * a), y) for a, y in zip(A.tolist(), Y.tolist(), strict=True)]
        return [sum((y - p * e) * e for _, e, y in rows), sum((y - p * e) * a * e for a, e, y in rows)]

    with mpmath.workdps(40):
        exact = [float(value) for value in mpmath.findroot(gradient, (3.7, 0.19))]
    assert figures(rl.nonlinear(SMALL, GROWTH), "estimate") == pytest.approx(exact, rel=1e-13)


def test_weighted_errors_and_correlations_match_scipy():
    estimates, covariance = curve_fit(
        lambda a, p, q: p * np.exp(q * a), A, Y, (3, 0.2), B**-0.5, xtol=1e-14, ftol=1e-14
    )
    errors = np.sqrt(covariance.diagonal())
    fit = rl.nonlinear(SMALL, GROWTH, weights="b")
    assert figures(fit, "estimate") == pytest.approx(estimates, rel=1e-6)
    assert figures(fit, "std_error") == pytest.approx(errors, rel=1e-5)
    assert fit.to_dict()["correlations"][0]["r"] == pytest.approx(covariance[0, 1] / errors.prod(), rel=1e-5)


def test_a_linear_model_gives_least_squares():
    fit, model = rl.nonlinear(SMALL, "log(y) ~ c + p*a + q*b"), rl.Model(SMALL, "log(y) ~ a + b")
    line = rl.ols(model)
    for key in ("estimate", "std_error", "p_value", "conf_low"):
        assert figures(fit, key) == pytest.approx(figures(line, key), rel=1e-9)
    assert fit.summary.adj_r_squared == pytest.approx(line.summary.adj_r_squared)
    assert [row.condition_index for row in fit.dimensions] == pytest.approx(
        rl.collinearity(model).condition_indices
    )
    new = {"a": [10, 2], "b": [0, 3]}
    np.testing.assert_allclose(fit.predict(new).pred_high, line.predict(new).pred_high)


def test_counts_equal_repeated_rows():
    repeated = {name: np.repeat(values, B.astype(int)) for name, values in SMALL.items()}
    counted, spelled = rl.nonlinear(SMALL, GROWTH, frequencies="b"), rl.nonlinear(repeated, GROWTH)
    assert vars(counted.summary) == pytest.approx(vars(spelled.summary))
    assert figures(counted, "std_error") == pytest.approx(figures(spelled, "std_error"))


@pytest.mark.parametrize(
    ("expression", "x", "truth"),
    [
        ("K/(1 + exp(-r*(x - m)))", YEARS, {"K": 1.4e9, "r": 0.12, "m": 1988}),
        ("K/(1 + exp(a - b*x))", YEARS, {"K": 900, "a": 397, "b": 0.2}),
        ("K/(1 + A*exp(-r*x))", YEARS, {"K": 900, "A": np.exp(198.5), "r": 0.1}),
        ("1/(1/K + a*b^x)", YEARS, {"K": 900, "a": 0.9**-1985 / 900, "b": 0.9}),
        ("a + b*log(x - c)", YEARS, {"a": 3, "c": 1945, "b": 4}),
        ("V*x/(K + x)", np.geomspace(1e-7, 1e-4, 12), {"V": 3e-9, "K": 4e-6}),
        (
            "d + (a - d)/(1 + (x/c)^b)",
            np.r_[0, np.geomspace(1e-10, 1e-5, 15)],
            {"d": 5, "a": 100, "c": 3e-8, "b": 1.3},
        ),
        (
            "c + a*exp(-((x - m)/s)^2)",
            np.linspace(1e6, 1.001e6, 5000),
            {"c": 2, "a": 5, "m": 1e6 + 771, "s": 0.7},
        ),
        ("A*exp(-E/(8.314*x))", np.linspace(290, 350, 12), {"A": 1e13, "E": 8e4}),
        ("a + b*min(x, c)", np.linspace(0, 200, 40), {"a": 3, "b": 0.1, "c": 122}),
        ("a*tanh(b*(x - c))", 1.7e9 + np.linspace(0, 3600, 60), {"a": 2, "b": 0.01, "c": 1.7e9 + 2000}),
        ("u*((s/x)^12 - (s/x)^6)", np.linspace(3.2e-10, 8e-10, 40), {"u": 6e-21, "s": 3.4e-10}),
        ("A*sin(w*x + p)", np.linspace(0, 1000, 10_000), {"A": 3, "w": 2.1, "p": 1}),
        (
            "A*exp(-k*x) + a/(1 + ((x - m)/s)^2)",
            np.arange(4096.0),
            {"A": 1000, "k": 1e-3, "a": 200, "m": 2662, "s": 3},
        ),
    ],
)
def test_the_search_does_at_least_as_well_as_the_truth(expression, x, truth):
    mean, y = noisy(expression, x, truth)
    fit = rl.nonlinear({"x": x, "y": y}, f"y ~ {expression}")
    assert fit.estimated
    assert fit.summary.rss <= np.sum((y - mean) ** 2)


@pytest.mark.parametrize("seed", range(3))
def test_a_wave_is_given_in_its_plainest_form(seed):
    x, truth = np.linspace(0, 10, 120), {"A": 5, "w": 7.3, "p": 1}
    fit = rl.nonlinear({"x": x, "y": noisy("A*sin(w*x + p)", x, truth)[1]}, "y ~ A*sin(w*x + p)", seed=seed)
    assert fit.coefficients == pytest.approx(truth, rel=0.03)


def test_an_alias_is_passed_over_even_if_rounded_times_favour_it():
    x = np.round(np.arange(60) / 12, 3)
    problem = CurveProblem(parse_expression("sin(w*x)"), ("w",), {"x": x}, x, x, np.zeros(1), np.ones(1))
    frequencies = np.array([[7.0], [-7.0], [7 + 24 * np.pi], [37.0], [38.5]])
    assert aliased(problem, frequencies).tolist() == [False, False, True, False, True]


@pytest.mark.parametrize("start", [None, {"p": 0, "q": 1, "k": 3.3}])
def test_a_knot_that_falls_on_a_row_has_converged(start):
    x = np.arange(11.0)
    y = np.abs(x - 4) - 0.5 * (x == 4) + 0.05 * np.cos(5 * x)
    fit = rl.nonlinear({"x": x, "y": y}, "y ~ p + q*abs(x - k)", start=start)
    q, p = np.polyfit(np.abs(x - 4), y, 1)
    assert fit.coefficients == pytest.approx({"p": p, "q": q, "k": 4}, rel=1e-4)
    assert (codes(fit), fit.estimated) == ([], ("p", "q", "k"))


def test_a_curve_shaped_by_rounding_does_not_beat_the_minimum():
    richards, x = "K/(1 + exp(a - b*x))^(1/d)", np.arange(1961.0, 2021)
    y = noisy(richards, x, {"K": 300, "a": 399, "b": 0.2, "d": 0.5}, seed=11)[1]
    fit = rl.nonlinear({"x": x, "y": y}, f"y ~ {richards}")
    assert fit.estimated
    assert 0.01 < fit.coefficients["d"] < 1


def test_the_order_of_the_rows_and_a_second_run_change_nothing():
    fit = rl.nonlinear(SMALL, "y ~ p*exp(q*a) + c")
    assert rl.nonlinear(SMALL, "y ~ p*exp(q*a) + c").to_dict() == fit.to_dict()
    backwards = rl.nonlinear({name: values[::-1] for name, values in SMALL.items()}, "y ~ p*exp(q*a) + c")
    assert backwards.coefficients == pytest.approx(fit.coefficients, rel=1e-10)


@pytest.mark.parametrize("start", [None, {"A": 1, "k": 1}, {"A": 1, "k": -5}, {"k": 0.01}, {"A": 3}])
def test_a_decay_that_sticks_other_optimizers(start):
    fit = rl.nonlinear(DECAY, "y ~ A*exp(-k*x)", start=start)
    assert fit.coefficients == pytest.approx({"A": 4.99842, "k": 0.00333207}, rel=2e-6)
    assert ("start_abandoned" in codes(fit)) == (len(start or ()) == 2)


def test_a_perfect_fit_converges():
    fit = rl.nonlinear({"a": A, "y": 2 * np.exp(0.3 * A)}, "y ~ p*e^(q*a) + c")
    assert fit.coefficients == pytest.approx({"p": 2, "q": 0.3, "c": 0}, rel=1e-12)
    assert (fit.converged, fit.summary.rss, codes(fit)) == (True, 0, ["exact_fit"])


@pytest.mark.parametrize("formula", ["y ~ p*q*a", "y ~ p*exp(q + r*a)", "y ~ p + q + r*a"])
def test_inseparable_parameters_are_named_and_have_no_errors(formula):
    fit = rl.nonlinear(SMALL, formula)
    assert fit.to_dict()["findings"] == [{"code": "inseparable_parameters", "parameters": ["p", "q"]}]
    assert set(figures(fit, "std_error")) == {None}
    assert fit.converged
    assert max(map(abs, fit.coefficients.values())) < 1e6
    assert np.isnan(fit.predict({"a": 3}).conf_low).all()


@pytest.mark.parametrize(
    ("formula", "y", "bounds"),
    [
        ("y ~ p*exp(q*a) + c", 2 + 3 * A, None),
        ("y ~ V*a/(K + a)", A**1.2, {"K": (0, None)}),
        ("y ~ p*exp(-q*a)", 1.0 * (A == 1), None),
    ],
)
def test_a_minimum_at_infinity_is_not_convergence(formula, y, bounds):
    fit = rl.nonlinear({"a": A, "y": y}, formula, bounds=bounds)
    assert "not_converged" in codes(fit)
    assert set(figures(fit, "std_error")) == {None}
    assert "did not converge" in fit.text()


def test_a_start_that_leads_to_a_local_minimum_is_abandoned_unless_bounds_keep_to_it():
    x = np.linspace(0, 20, 80)
    data = {"x": x, "y": 5 * np.exp(-((x - 5) ** 2)) + 3 * np.exp(-((x - 15) ** 2))}
    formula, start = "y ~ h*exp(-(x - m)^2)", {"h": 2, "m": 14.5}
    fit = rl.nonlinear(data, formula, start=start)
    assert fit.coefficients == pytest.approx({"h": 5, "m": 5})
    assert fit.findings[0].estimates == pytest.approx({"h": 3, "m": 15})
    assert "local minimum" in " ".join(fit.text().split())
    kept = rl.nonlinear(data, formula, start=start, bounds={"m": (10, 20)})
    assert kept.coefficients == pytest.approx({"h": 3, "m": 15})
    assert kept.converged


@pytest.mark.parametrize("start", [None, {"p": 1.5, "q": 0.05}])
@pytest.mark.parametrize(("name", "bounds", "end"), [("q", (0, 0.1), 0.1), ("p", (None, 2), 2)])
def test_a_parameter_at_its_bound_acts_as_fixed(name, bounds, end, start):
    bounded = rl.nonlinear(SMALL, GROWTH, bounds={name: bounds}, start=start)
    held = rl.nonlinear(SMALL, GROWTH, fixed={name: end})
    assert bounded.coefficients == pytest.approx(held.coefficients, rel=1e-10)
    assert bounded.to_dict()["findings"] == [{"code": "at_bound", "parameter": name, "bound": end}]
    assert name not in bounded.estimated
    assert (bounded.summary.df_residual, held.summary.df_residual) == (6, 7)


@pytest.mark.parametrize("seed", range(8))
def test_several_bounds_on_linear_parameters_match_scipy(seed):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(12, 3)) + 2 * random.normal(size=(12, 1)), random.normal(size=12)
    data = {"u": X[:, 0], "v": X[:, 1], "w": X[:, 2], "y": y}
    fit = rl.nonlinear(data, "y ~ p*u + q*v + r*w", bounds=dict.fromkeys("pqr", (0, 0.2)))
    assert figures(fit, "estimate") == pytest.approx(lsq_linear(X, y, (0, 0.2), method="bvls").x)
    assert fit.converged


def test_a_bound_that_is_not_reached_changes_nothing():
    bounded = rl.nonlinear(SMALL, GROWTH, bounds={"p": (0, None), "q": (0, 1)})
    assert bounded.coefficients == pytest.approx(rl.nonlinear(SMALL, GROWTH).coefficients, rel=1e-11)


def test_names():
    data = {"Time": A, "y": Y, "k": B, "temperature": B, "group": list("uvuvuvuv")}
    result = rl.nonlinear(data, 'Y ~ (K + d*(group == "u"))*exp(temperatur*time)').to_dict()
    assert (result["parameters"], result["variables"]) == (["K", "d", "temperatur"], ["group", "Time"])
    assert result["findings"][0] == {
        "code": "parameter_like_column",
        "parameter": "temperatur",
        "column": "temperature",
    }


def test_rows_without_a_value_are_left_out_and_named():
    fit = rl.nonlinear({"a": [*A, np.nan, 9], "y": [*Y, 1, 0]}, "log(y) ~ p*a^q")
    assert [(found["reason"], found["rows"]) for found in fit.to_dict()["findings"]] == [
        ("missing", [9]),
        ("undefined", [10]),
    ]
    assert fit.summary.n == 8


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ p*log(g) + q", {}, r"log\(g\) is undefined in row 1, where g = 0"),
        ("y ~ p*sqrt(q - a)", {"start": {"p": 1, "q": 3}}, "row 4, where q = 3, a = 4"),
        ("y ~ p/(1 + (q/g)^r)", {}, "^q/g is undefined in row 1, where g = 0"),
        ("y ~ p*log(q*g)", {}, "undefined in row 1"),
        ("y ~ p*exp(q*z)", {}, "names no column"),
        ("y ~ a*b", {}, "nothing to estimate"),
        ("y ~ p*y", {}, "also among the predictors"),
        ("y", {}, "both sides"),
        ("y ~ a*exp(k*b)", {"start": {"a": 1}}, "'a' is a column"),
        (GROWTH, {"start": {"r": 1}}, "no parameter 'r'"),
        (GROWTH, {"start": [1, 2]}, "a value for each name"),
        (GROWTH, {"start": {"p": np.nan}}, "finite number"),
        (GROWTH, {"bounds": {"p": (2, 1)}}, "lower end"),
        (GROWTH, {"bounds": {"p": (0, 1)}, "start": {"p": 2}}, "outside its bounds"),
        ("y ~ " + " + ".join(f"p{i}*a^{i}" for i in range(8)), {}, "Too few rows"),
        ("y ~ a + " + " + ".join(f"p{i}" for i in range(101)), {}, "at most 100 parameters"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(rl.RidgelabError, match=message):
        rl.nonlinear(SMALL, formula, **options)


def test_intervals_follow_the_delta_method():
    (p, q), covariance = curve_fit(lambda a, p, q: p * np.exp(q * a), A, Y, (3, 0.2), xtol=1e-14, ftol=1e-14)
    fit, gradient = rl.nonlinear(SMALL, GROWTH), np.exp(q * 9) * np.array([1, p * 9])
    variance, new = gradient @ covariance @ gradient, fit.predict({"a": 9}, level=0.9)
    margins = student.ppf(0.95, 6) * np.sqrt([variance, variance + fit.summary.sigma**2])
    assert [new.conf_high[0], new.pred_high[0]] == pytest.approx(p * np.exp(q * 9) + margins, rel=1e-5)


def test_a_saved_fit_predicts_and_prints_without_its_rows(tmp_path):
    fit = rl.nonlinear({**SMALL, "t": list("uvuvuvuv")}, 'y ~ p*a^q + d*(t == "u") + c', fixed={"c": 1})
    loaded = rl.load(fit.save(tmp_path / "fit.json"))
    new = {"t": ["u", "v", "v", "u"], "A": [2, 20, None, -1]}
    rows, (p, q, d, _) = loaded.predict(new).to_dict()["rows"], fit.coefficients.values()
    assert rows == fit.predict(new).to_dict()["rows"]
    assert column(rows, "fitted") == [
        pytest.approx(p * 2**q + d + 1),
        pytest.approx(p * 20**q + 1),
        None,
        None,
    ]
    assert column(rows, "outside") == [False, True, None, None]
    assert loaded.to_dict() == fit.to_dict()
    assert "Parameter estimates" in loaded.text()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("expression", "p*zz"),
        ("expression", "open(a)"),
        ("root", [[1.0]]),
        ("estimates", {"p": 1, "q": 2}),
        ("needs", {}),
        ("df", -1),
    ],
)
def test_an_edited_saved_fit_is_refused(tmp_path, key, value):
    path = rl.nonlinear(SMALL, GROWTH).save(tmp_path / "fit.json")
    record = json.loads(path.read_text(encoding="utf-8"))
    record["state"][key] = value
    path.write_text(json.dumps(record))
    with pytest.raises(rl.DataError, match="damaged"):
        rl.load(path)


def test_the_command_in_a_report_reproduces_it(capsys):
    words = [
        "nonlinear",
        str(AVIATION),
        "y ~ a*x1^b + c",
        "--start",
        "a=0.01,b=1",
        "--bounds",
        "b=0:",
        "--fixed",
        "c=-5",
    ]
    assert main(words) == 0
    report = capsys.readouterr().out
    assert main(shlex.split(report[report.rindex("ridgelab nonlinear") :])[1:]) == 0
    assert capsys.readouterr().out == report
    assert "Parameters, which are all the other names: a, b and c" in " ".join(report.split())


def test_a_position_far_from_zero_converges_and_its_interval_shows_enough_digits():
    x = 9.19e9 + np.linspace(0, 50, 40)
    y = noisy("exp(-((x - m)/8)^2)", x, {"m": 9.19e9 + 20})[1]
    fit = rl.nonlinear({"x": x, "y": y}, "y ~ exp(-((x - m)/8)^2)")
    assert all(f"{end:.3f}" in fit.text() for end in (fit.terms[0].conf_low, fit.terms[0].conf_high))


@pytest.mark.parametrize(
    ("x", "scale"),
    [(YEARS, "linear"), (np.arange(3000.0), "linear"), (np.r_[0, np.geomspace(1e-10, 1e-5, 11)], "log")],
)
def test_a_curve_is_drawn_through_every_row_and_dilutions_on_a_log_axis(x, scale):
    drawn = scatter(x, x)
    assert drawn.logarithmic == (scale == "log")
    assert np.abs(drawn.along[np.searchsorted(drawn.along, x - 1e-12 * x.max())] - x).max() <= 1e-12 * x.max()


_EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "g", "p", "q", "r", "p", "q", "0", "2", "1e200"]),
    lambda inner: st.one_of(
        st.builds("({}{}{})".format, inner, st.sampled_from("++--**/^<"), inner),
        st.builds(
            "{}({})".format, st.sampled_from(["exp", "log", "sqrt", "sin", "abs", "floor", "-"]), inner
        ),
        st.builds("{}({}, {})".format, st.sampled_from(["max", "mod", "log"]), inner, inner),
    ),
    max_leaves=6,
)
_OPTIONS = [{}, {"start": {"p": 1}}, {"start": {"p": 0}, "bounds": {"p": (0, 3)}}, {"fixed": {"p": 0}}]


@settings(max_examples=25)
@given(_EXPRESSIONS, st.sampled_from(["p*{}*a", "a + {}*p", "{} + p^b"]), st.sampled_from(_OPTIONS))
def test_any_expression_gives_a_fit_or_a_refusal(inner, frame, options):
    try:
        fit = rl.nonlinear(SMALL, "y ~ " + frame.format(inner), **options)
    except rl.RidgelabError as error:
        assert error.message()
        return
    assert fit.predict(SMALL).fitted == pytest.approx(fit.fitted)
    assert fit.summary.rss == pytest.approx(np.sum(fit.residuals**2), rel=1e-9, abs=1e-15)
    assert "ridgelab" in fit.text()
