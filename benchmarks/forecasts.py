"""What adding the last residual does to five-year forecasts: their error, and their 95% intervals.

On the real series of both files together, the RMSE should be at most 0.87 of that with `anchor="none"`, and
the intervals should cover at least 90%. Each series is fitted by ridge without its last five years, which are
then forecast from the predictors' true values. SAMPLES=50 in the environment makes it quicker.
"""

import os

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table
from benchmarks.real_series import real_series
from benchmarks.verdicts import ERRORS, HORIZON, yearly

SAMPLES, ROWS = int(os.environ.get("SAMPLES", 300)), 22


def trial(data):
    """For the equation's own values and then the anchored path: the RMSE, the coverage and the last width."""
    known, later = (
        {name: cells[part] for name, cells in data.items()} for part in np.s_[:-HORIZON, -HORIZON:]
    )
    fit, truth = rl.ridge(rl.Model(known, "y ~ . - year")), later.pop("y")
    found = []
    for anchor in ("none", "last"):
        (path,) = rl.forecast(fit, later, holds="values", anchor=anchor).scenarios
        covered = (path.pred_low <= truth) & (truth <= path.pred_high)
        error = np.sqrt(np.mean((path.forecast - truth) ** 2))
        found.append([error, covered.mean(), path.pred_high[-1] - path.pred_low[-1]])
    return found


def row(name, trials):
    errors, covered, widths = np.transpose(trials)
    ratio = np.exp(np.mean(np.log(errors[1] / errors[0])))
    coverage = " → ".join(f"{100 * each:.1f}" for each in covered.mean(axis=1))
    return (
        name,
        len(trials),
        f"{ratio:.3f}",
        coverage,
        " → ".join(f"{each:.3g}" for each in np.median(widths, axis=1)),
    )


def main():
    cases = {name: [trial(each.columns()) for each in series] for name, series in real_series().items()}
    if cases:
        cases["both files"] = [each for trials in cases.values() for each in trials]
    for errors in ERRORS:
        rng = np.random.default_rng(0)
        cases[f"simulated, {errors}"] = [trial(yearly(rng, ROWS + HORIZON, errors)) for _ in range(SAMPLES)]
    print_table(
        "Five-year forecasts, from the equation's own values → with the last residual",
        ["Series", "Count", "RMSE ratio, geometric mean", "Covered, %", "Median width in the fifth year"],
        (row(name, trials) for name, trials in cases.items()),
    )
