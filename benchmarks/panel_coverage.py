"""How often a panel's intervals cover a row five years after the data.

Run: python -m benchmarks panel_coverage. SAMPLES=50 in the environment makes it quicker.
"""

import os
from dataclasses import replace
from functools import partial

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table
from benchmarks.verdicts import HORIZON, panel, percentages
from ridgelab.fitting.saved.privacy import without_rows

SAMPLES = int(os.environ.get("SAMPLES", 200))


def coverage(formula, groups, years, samples, seed=0, new=0, present=1.0, with_rows=True):
    """Of `predict`'s 95% intervals in the fifth year: for the groups fitted, or for so many `new` ones."""
    rng, covered = np.random.default_rng(seed), []
    for _ in range(samples):
        data = panel(rng, groups + new, years + HORIZON, present)
        known = np.isin(data["region"], [f"r{group}" for group in range(groups)])
        fitted = known & (data["year"] < 2000 + years)
        asked = (known != bool(new)) & (data["year"] == 2000 + years + HORIZON - 1)
        fit = rl.ols(rl.Model({name: values[fitted] for name, values in data.items()}, formula))
        fit = fit if with_rows else replace(without_rows(fit.complete), live=None)
        found = fit.predict({name: values[asked] for name, values in data.items()})
        covered += ((found.pred_low < data["y"][asked]) & (data["y"][asked] < found.pred_high)).tolist()
    return np.mean(covered)


PANELS = {
    "pooled": partial(coverage, "y ~ a + b + c"),
    "group dummies": partial(coverage, "y ~ a + b + c + region"),
    "pooled, a fifth of the rows missing": partial(coverage, "y ~ a + b + c", present=0.8),
    "new groups": partial(coverage, "y ~ a + b + c", new=4),
    "pooled, saved without rows": partial(coverage, "y ~ a + b + c", with_rows=False),
    "the same, a fifth of the rows missing": partial(coverage, "y ~ a + b + c", present=0.8, with_rows=False),
}


def main():
    print_table(
        f"Coverage in % of 95% intervals in the fifth year, {SAMPLES} samples a cell",
        ["Fit", "6 groups, 10 years", "20 groups, 5 years"],
        (
            [name, *(percentages([run(*size, SAMPLES)]) for size in ((6, 10), (20, 5)))]
            for name, run in PANELS.items()
        ),
    )


if __name__ == "__main__":
    main()
