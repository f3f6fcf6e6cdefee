"""The bootstrap of a mediation: its time beside refits by statsmodels, and its false effects."""

import time
import tracemalloc

import numpy as np
import statsmodels.api as sm

import ridgelab as rl
from benchmarks.measure import best_times, print_table

RESAMPLES, SAMPLES = 5000, 400
FORMULA = "y ~ x + age + income"


def table(rows, a=0.5, seed=0, size=1):
    """The rows of a group of `size` share half the variance of each column."""
    rng = np.random.default_rng(seed)
    shared = np.repeat(rng.normal(size=(5, rows // size)), size, axis=1)
    x, age, income, first, second = (shared + rng.normal(size=(5, rows))) / np.sqrt(2)
    m = a * x + first
    return {"x": x, "age": age, "income": income, "m": m, "y": 0.3 * x + 0.4 * m + second}


def ours(data, seed=0, resamples=RESAMPLES, **keywords):
    return rl.mediation(rl.Model(data, FORMULA, **keywords), "x", "m", replications=resamples, seed=seed)


def by_statsmodels(data):
    x = sm.add_constant(np.column_stack([data[name] for name in ("x", "age", "income", "m")]))
    rng, draws = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        rows = rng.integers(len(x), size=len(x))
        drawn = x[rows]
        a = sm.OLS(drawn[:, -1], drawn[:, :-1]).fit().params[1]
        draws.append(a * sm.OLS(data["y"][rows], drawn).fit().params[-1])
    return np.quantile(draws, [0.025, 0.975])


def speed():
    data = table(2000)
    own, peer = best_times(lambda: ours(data), lambda: by_statsmodels(data), repeats=3)
    return [f"{peer:.2f} s", f"{own:.3f} s", f"{peer / own:.0f}", 10]


def at_scale(rows, panel):
    data, keywords = table(rows, size=10 if panel else 1), {}
    if panel:
        data["firm"], data["year"] = np.divmod(np.arange(rows), 10)
        keywords = {"group": "firm", "time": "year", "absorb": "firm,year"}
    start = time.perf_counter()
    ours(data, **keywords)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    ours(data, **keywords)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [
        "a panel, with both effects" if panel else "independent",
        f"{seconds:.1f} s",
        f"{peak / 2**20:.0f} MiB",
    ]


def false_effects(groups, size):
    found = 0
    for seed in range(SAMPLES):
        data = table(groups * size, 0, seed, size) | {"g": np.arange(groups * size) // size}
        keywords = {"group": "g"} if size > 1 else {"time": "none"}
        found += ours(data, seed, 1000, **keywords).paths[0].significant
    return [f"{groups} groups of {size}" if size > 1 else f"{groups} independent", f"{found / SAMPLES:.1%}"]


def main():
    print_table(
        "5,000 resamples of 2,000 rows", ["statsmodels", "ridgelab", "Times faster", "Target"], [speed()]
    )
    print_table(
        "A million rows", ["Rows", "Time", "Peak memory"], (at_scale(10**6, each) for each in (False, True))
    )
    cases = [(100, 1), (10, 20), (20, 20), (30, 20), (50, 20)]
    print_table(
        "Significant with a = 0", ["Rows", "Share of samples"], (false_effects(*case) for case in cases)
    )
