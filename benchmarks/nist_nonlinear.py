"""Correct digits on NIST's 27 nonlinear problems, beside SciPy's curve_fit with its default settings."""

import time
import warnings

import nist
import numpy as np
from scipy.optimize import curve_fit

import ridgelab as rl
from ridgelab.model.formula.evaluate import evaluate
from ridgelab.model.formula.parser import parse_formula

HEADER = ("problem", "start 1", "start 2", "errors", "no start", "seconds", "SciPy 1", "SciPy 2", "no start")


def by_scipy(problem, start):
    """The estimates and the RSS, which are NaN if curve_fit gives up. With no start it begins at ones."""
    left, right = parse_formula(problem.formula)
    names, y = list(problem.estimates), evaluate(left, problem.data)

    def model(_, *values):
        return evaluate(right, {**problem.data, "pi": np.pi, **dict(zip(names, values, strict=True))})

    with warnings.catch_warnings(action="ignore"):
        try:
            values = curve_fit(model, None, y, [start.get(name, 1.0) for name in names])[0]
        except RuntimeError:
            values = np.full(len(names), np.nan)
        return dict(zip(names, values, strict=True)), np.sum((y - model(None, *values)) ** 2)


def fewest_digits(values, certified):
    return min(nist.digits(values[name], value, most=11) for name, value in certified.items())


def scores(name):
    problem = nist.load(name)
    fits = [rl.nonlinear(problem.data, problem.formula, start=start) for start in problem.starts]
    began = time.process_time()
    searched = rl.nonlinear(problem.data, problem.formula)
    seconds = time.process_time() - began
    return (
        *(fewest_digits(fit.coefficients, problem.estimates) for fit in fits),
        min(
            fewest_digits({row.term: row.std_error for row in fit.terms}, problem.std_errors) for fit in fits
        ),
        nist.reaches_certified_rss(searched.summary.rss, problem),
        seconds,
        *(fewest_digits(by_scipy(problem, start)[0], problem.estimates) for start in problem.starts),
        bool(nist.reaches_certified_rss(by_scipy(problem, {})[1], problem)),
    )


def main():
    print("".join(f"{title:>10}" for title in HEADER))
    rows = []
    for name in nist.NONLINEAR:
        rows.append(row := scores(name))
        cells = (("yes" if cell else "no") if isinstance(cell, bool) else f"{cell:.1f}" for cell in row)
        print("".join(f"{cell:>10}" for cell in (name, *cells)))
    table = np.array(rows)
    for who, digits, found in (
        ("ridgelab", table[:, :2], table[:, 3]),
        ("curve_fit", table[:, 5:7], table[:, 7]),
    ):
        print(
            f"{who}: 9 digits or more in {np.sum(digits >= 9)} of {digits.size} runs "
            f"(fewest {digits.min():.1f}); certified RSS with no start in {found.sum():.0f} of {len(found)}"
        )
