"""How often a forecast's 95% interval covers the fifth year, where the response is lagged or differenced."""

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table

ROWS, AHEAD, SAMPLES = 26, 5, 300
CASES = [
    ("y ~ lag(y) + x", 0.7, 0.0),
    ("y ~ lag(y) + x", 0.7, 0.5),
    ("diff(y) ~ diff(x)", 1.0, 0.0),
    ("diff(y) ~ diff(x)", 1.0, 0.5),
]


def trial(formula, carried, correlation, rng):
    size = ROWS + AHEAD
    x, y, error = 100 + np.cumsum(rng.normal(1, 1, size)), np.full(size, 170.0), 0.0
    for t in range(1, size):
        error = correlation * error + rng.normal()
        y[t] = carried * y[t - 1] + (x[t] - x[t - 1] if carried == 1 else 0.5 * x[t]) + error
    years = np.arange(1990, 1990 + size)
    fit = rl.ols(rl.Model({"year": years[:ROWS], "x": x[:ROWS], "y": y[:ROWS]}, formula))
    last = rl.forecast(fit, {"year": years[ROWS:], "x": x[ROWS:]}).paths[-1]
    return abs(y[-1] - last.fitted), last.pred_high - last.fitted


def main():
    rows = []
    for formula, carried, correlation in CASES:
        rng = np.random.default_rng(0)
        errors, reaches = np.array([trial(formula, carried, correlation, rng) for _ in range(SAMPLES)]).T
        width = np.median(reaches) / np.quantile(errors, 0.95)
        rows.append((f"`{formula}`", correlation, f"{np.mean(errors <= reaches):.1%}", f"{width:.2f}"))
    print_table(
        "Forecasts that feed back", ["Formula", "Errors' ρ", "Covered", "Width over that needed"], rows
    )
