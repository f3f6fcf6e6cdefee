"""Whether the error that a study prints, and the intervals that `predict` prints, hold on new rows.

The true error should be from 0.6 to 1.25 times the printed one, and 95% intervals should cover at least 92%.
Run: python -m benchmarks prediction_error. SAMPLES=50 in the environment makes it quicker.
"""

import os
from functools import partial

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table
from benchmarks.verdicts import HORIZON, panel, percentages, yearly

SAMPLES = int(os.environ.get("SAMPLES", 300))
FORMULA = "y ~ a + b + c"


def split(data, known):
    """The rows that are fitted, and the new ones."""
    return [{name: values[rows] for name, values in data.items()} for rows in (known, ~known)]


def next_years(rng, n, errors):
    return split(yearly(rng, n + HORIZON, errors), np.arange(n + HORIZON) < n)


def new_regions(rng, groups, years=10):
    return split(panel(rng, groups + 30, years), np.arange((groups + 30) * years) < groups * years)


def noise(rng, n, terms):
    data = {name: rng.standard_normal(n + 500) for name in ["y", *(f"x{index}" for index in range(terms))]}
    return split(data, np.arange(n + 500) < n)


def case(make, *arguments, formula=FORMULA, **options):
    def draw(rng):
        known, new = make(rng, *arguments)
        return rl.analyze(rl.Model(known, formula), **options), new

    return draw


SERIES = [(errors, n) for errors in ("random walk", "AR(1), 0.7") for n in (15, 20, 30)]
CASES = {
    **{f"series, {n} rows, {errors}": case(next_years, n, errors) for errors, n in SERIES},
    "series, 20 rows, random walk, without a": case(next_years, 20, "random walk", drop="a"),
    "panel, 6 regions × 10 years": case(new_regions, 6),
    "panel, 12 regions × 8 years": case(new_regions, 12, 8),
    "noise, 20 × 8, with selection": case(noise, 20, 8, formula="y ~ .", select=True),
    "noise, 40 × 20, with selection": case(noise, 40, 20, formula="y ~ .", select=True),
}

# Each fit, and the columns that its new rows lack. Only `a` has an effect.
FITS = {
    "least squares": (rl.ols, ""),
    "ridge": (rl.ridge, ""),
    "ridge, k = 0.1": (partial(rl.ridge, k=0.1), ""),
    "least squares without a": (lambda model: rl.ols(model.drop("a")), ""),
    "ridge without a": (lambda model: rl.ridge(model.drop("a")), ""),
    "ridge without a, which the new rows lack": (lambda model: rl.ridge(model.drop("a")), "a"),
}


def error_ratios(draw, samples, seed=0):
    """The true RMSE over the printed one: with the squares of all samples pooled, and in the median one."""
    rng, pairs = np.random.default_rng(seed), []
    for _ in range(samples):
        study, new = draw(rng)
        true = np.sqrt(np.mean((new["y"] - study.predict(new).fitted) ** 2))
        pairs.append([true, study.to_dict()["validation"]["fitted_rmse"]])
    true, printed = np.transpose(pairs)
    return np.linalg.norm(true) / np.linalg.norm(printed), np.median(true / printed)


def coverage(fit, errors, n, samples, seed=0):
    """Of the 95% prediction intervals, in each of the next years. A missing interval does not cover."""
    rng, covered, (fitted, lacking) = np.random.default_rng(seed), [], FITS[fit]
    for _ in range(samples):
        known, new = next_years(rng, n, errors)
        given = {name: values for name, values in new.items() if name not in ("y", lacking)}
        found = fitted(rl.Model(known, FORMULA)).predict(given)
        covered.append((found.pred_low < new["y"]) & (new["y"] < found.pred_high))
    return np.mean(covered, axis=0)


def main():
    print_table(
        f"True RMSE ÷ the study's, {SAMPLES} samples a row",
        ["Rows", "Pooled", "Median"],
        ([name, *(f"{each:.2f}" for each in error_ratios(draw, SAMPLES))] for name, draw in CASES.items()),
    )
    ends = [(errors, n) for errors, n in SERIES if n != 20]
    print_table(
        "Coverage in % of the printed 95% intervals, in the first / fifth year",
        ["Fit", *(f"{errors}, {n} rows" for errors, n in ends)],
        ([fit, *(percentages(coverage(fit, *each, SAMPLES)[[0, -1]]) for each in ends)] for fit in FITS),
    )


if __name__ == "__main__":
    main()
