"""How often a variable is called significant where the response is a yes or a no.

In each sample `a` has an effect. The number `b`, the dummy `d` and the factor `f` have none, and all are
correlated with `a`.
Run: python -m benchmarks yes_no_verdicts. SAMPLES=200 in the environment makes it quicker.
"""

import os
from functools import partial

import numpy as np
from scipy.special import expit

import ridgelab as rl
from benchmarks.measure import print_table
from ridgelab.inference.verdicts import variable_tests
from ridgelab.model.problem.separation import is_separated
from ridgelab.study.yes_no.periods import with_period_dummies

SAMPLES = int(os.environ.get("SAMPLES", 2000))
FORMULA, EFFECT = "y ~ a + b + c + d + factor(f)", 1.0

# The search for rows of totals and for codes of missing values would take longer than the fit.
AS_GIVEN = {"totals": "keep", "missing": "none"}


def table(rng, draw, errors=0.0, level=0.0):
    """`draw` gives a column of variance 1, and `errors` is what the rows' log odds share."""
    common = draw()
    a, b, c, d, f = ((common + draw()) / np.sqrt(2) for _ in range(5))
    y = rng.random(a.shape) < expit(level + EFFECT * a - 0.5 * c + errors)
    levels = np.searchsorted([-0.4, 0.5], f)
    return {"y": y.astype(float), "a": a, "b": b, "c": c, "d": (d > 0.7).astype(float), "f": levels}


def independent(rng, n, level=0.0):
    return table(rng, lambda: rng.standard_normal(n), level=level), {"time": "none"}


def grouped(rng, sizes, shared=0.5, level=0.0):
    """The groups have this share of each predictor's variance, and log odds of their own with SD 1."""
    groups = np.repeat(np.arange(len(sizes)), sizes)

    def of_groups():
        return rng.standard_normal(len(sizes))[groups]

    def draw():
        return np.sqrt(shared) * of_groups() + np.sqrt(1 - shared) * rng.standard_normal(len(groups))

    return table(rng, draw, of_groups(), level) | {"g": groups}, {"time": "none", "group": "g"}


def panel(rng, units, years):
    """The predictors and the log odds share a trend, and each unit has a level of its own."""
    unit, year = np.divmod(np.arange(units * years), years)
    trend = np.linspace(-1, 1, years)[year]

    def draw():
        return (rng.standard_normal(units)[unit] + rng.standard_normal(len(unit)) + 1.7 * trend) / np.sqrt(3)

    data = table(rng, draw, rng.standard_normal(units)[unit] + trend)
    return data | {"g": unit, "year": 2000 + year}, {"time": "year", "group": "g"}


DESIGNS = {
    "60 rows": partial(independent, n=60),
    "60 rows, a fifth of them events": partial(independent, n=60, level=-1.6),
    "120 rows": partial(independent, n=120),
    "400 rows": partial(independent, n=400),
    "400 rows, 4% of them events": partial(independent, n=400, level=-3.5),
    "20 groups of 5": partial(grouped, sizes=[5] * 20),
    "20 groups of 20": partial(grouped, sizes=[20] * 20),
    "20 groups of 20, a tenth events": partial(grouped, sizes=[20] * 20, level=-2.8),
    "20 groups of 3 to 60": partial(grouped, sizes=np.arange(1, 21) * 3),
    "20 groups of 20, predictors of the groups": partial(grouped, sizes=[20] * 20, shared=1.0),
    "a panel of 20 units in 8 years": partial(panel, units=20, years=8),
}


def rates(design):
    rng, found = np.random.default_rng(0), []
    while len(found) < SAMPLES:
        data, keywords = design(rng)
        if len(set(data["f"])) > 1 and data["y"].any():
            model = with_period_dummies(rl.Model(data, FORMULA, family="binomial", **AS_GIVEN, **keywords))
            significant = {row.variable: bool(row.significant) for row in variable_tests(model)}
            found.append([is_separated(model), *(significant[name] for name in "bdfa")])
    return [f"{rate:.1%}" for rate in np.mean(found, axis=0)]


def main():
    print_table(
        "A yes or a no: variables called significant",
        ["Rows", "Separated", "A number, falsely", "A dummy, falsely", "A factor, falsely", "A true effect"],
        ([name, *rates(design)] for name, design in DESIGNS.items()),
    )
