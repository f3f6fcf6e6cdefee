"""How often the verdicts are wrong, how often they find an effect, and how often later intervals cover.

In each sample `a` has an effect and the other variables have none.
Run: python -m benchmarks verdicts. SAMPLES=200 in the environment makes it quicker.
"""

import os
from functools import partial

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table
from ridgelab.inference.intervals import series_model
from ridgelab.inference.verdicts import variable_tests

SAMPLES = int(os.environ.get("SAMPLES", 2000))
EFFECT, HORIZON = 0.6, 5


def autoregression(rng, shape, rho):
    """Stationary along the last axis, with innovations of variance 1."""
    values = rng.standard_normal(shape)
    values[..., 0] /= np.sqrt(1 - rho**2)
    for time in range(1, values.shape[-1]):
        values[..., time] += rho * values[..., time - 1]
    return values


ERRORS = {
    "independent": lambda rng, n: rng.standard_normal(n),
    "AR(1), 0.7": lambda rng, n: autoregression(rng, n, 0.7),
    "random walk": lambda rng, n: (0.5 + rng.standard_normal(n)).cumsum(),
    "walk, growing steps": lambda rng, n: (np.linspace(0.5, 1.5, n) * rng.standard_normal(n)).cumsum(),
    "smooth walk": lambda rng, n: autoregression(rng, n, 0.6).cumsum(),
    "walk, heavy tails": lambda rng, n: rng.standard_t(3, n).cumsum() / np.sqrt(3),
}


def walks(rng, shape, names="abc"):
    return {name: (0.5 + rng.standard_normal(shape)).cumsum(axis=-1) for name in names}


def yearly(rng, n, errors="random walk", names="abc"):
    data = walks(rng, n, names)
    return data | {"y": EFFECT * data["a"] + ERRORS[errors](rng, n), "year": 1990 + np.arange(n)}


def with_gaps(rng, n):
    kept = np.delete(np.arange(n + 4), [5, 6, 7, 14])
    return {name: values[kept] for name, values in yearly(rng, n + 4).items()}


def undated(rng, n):
    return {name: values for name, values in yearly(rng, n).items() if name != "year"}


def monthly(rng, n):
    data, wave = yearly(rng, n), 4 * rng.standard_normal(12)[np.arange(n) % 12]
    months = np.datetime64("2015-01") + np.arange(n)
    return {name: data[name] + wave for name in "abcy"} | {"month": months.astype("datetime64[D]")}


def lagged(rng, n):
    data, y = walks(rng, n + 1), np.zeros(n + 1)
    for time in range(1, n + 1):
        y[time] = 0.6 * y[time - 1] + EFFECT * data["a"][time] + rng.standard_normal()
    return {name: values[1:] for name, values in data.items()} | {
        "y": y[1:],
        "last": y[:-1],
        "year": 1990 + np.arange(n),
    }


def panel(rng, groups, years=10, present=1.0):
    """Each variable has a level and a walk for each region, and a drifting walk that the regions share."""

    def variable():
        own = 2 * rng.standard_normal((groups, 1)) + rng.standard_normal((groups, years)).cumsum(axis=1)
        return (own + (1 + rng.standard_normal(years)).cumsum()).ravel()

    data = {name: variable() for name in "abcy"}
    data["y"] += EFFECT * data["a"]
    data["year"] = np.tile(2000 + np.arange(years), groups)
    data["region"] = np.repeat([f"r{group}" for group in range(groups)], years)
    kept = rng.random(groups * years) < present
    return {name: values[kept] for name, values in data.items()}


def classes(rng, groups):
    labels = np.repeat(np.arange(groups), rng.integers(3, 20, groups))
    data = {name: rng.standard_normal(groups)[labels] + rng.standard_normal(len(labels)) for name in "abcy"}
    return data | {"y": data["y"] + EFFECT * data["a"], "class": labels}


def independent(rng, n, *, unequal=False, names="abc"):
    data = {name: rng.standard_normal(n) for name in names}
    return data | {"y": EFFECT * data["a"] + rng.standard_normal(n) * (np.abs(data["b"]) if unequal else 1)}


def case(make, *arguments, formula="y ~ a + b + c", options=None, **keywords):
    return lambda rng: rl.Model(make(rng, *arguments, **keywords), formula, **options or {})


FIVE, SQUARED = "y ~ a + b + c + d + e", "y ~ a + b + b^2 + c"
CASES = {
    **{f"series, {n} rows, {errors}": case(yearly, n, errors) for errors in ERRORS for n in (15, 20, 30)},
    "series, 16 rows, five terms": case(yearly, 16, names="abcde", formula=FIVE),
    "series, 15 rows, b and b² jointly": case(yearly, 15, formula=SQUARED),
    "series, 16 rows, six terms, b and b² jointly": case(yearly, 16, names="abcde", formula=FIVE + " + b^2"),
    "series, 30 rows, b and b² jointly": case(yearly, 30, formula=SQUARED),
    "series, 20 rows, two gaps": case(with_gaps, 20),
    "series, 20 rows, year in the formula": case(yearly, 20, formula="y ~ a + b + c + year"),
    "series, 20 rows, no time column": case(undated, 20),
    "series, 48 months, shared seasons": case(monthly, 48),
    "series, 30 rows, lagged response": case(lagged, 30, formula="y ~ a + b + c + last"),
    "panel, 12 regions × 10 years": case(panel, 12),
    "panel, 12 × 10, a fifth missing": case(panel, 12, present=0.8),
    "panel, 12 × 10, regions' dummies": case(panel, 12, formula="y ~ a + b + c + region"),
    "panel, 12 × 10, b and b² jointly": case(panel, 12, formula=SQUARED),
    "panel, 6 × 10": case(panel, 6),
    "panel, 3 × 10": case(panel, 3),
    "panel, 2 × 20": case(panel, 2, 20),
    "groups, 10 of 3 to 19 rows": case(classes, 10, options={"group": "class"}),
    **{f"independent, {n} rows": case(independent, n) for n in (15, 30)},
    **{f"independent, {n} rows, SD ∝ b": case(independent, n, unequal=True) for n in (15, 30)},
    "independent, 30 rows, SD ∝ b, b and b² jointly": case(independent, 30, unequal=True, formula=SQUARED),
}


def rates(draw, samples, seed=0):
    """How often `b` and `a` are called significant: by the classical test, then by the verdict's."""
    rng, calls = np.random.default_rng(seed), []
    for _ in range(samples):
        rows = {row.variable: row for row in variable_tests(draw(rng))}
        calls.append([[rows[name].classical_p < 0.05, rows[name].significant is True] for name in "ba"])
    return np.mean(calls, axis=0).T


def coverage(errors, n, samples, seed=0):
    """Of the 95% intervals for a new observation, in each of the next years."""
    rng, covered = np.random.default_rng(seed), []
    for _ in range(samples):
        data = yearly(rng, n + HORIZON, errors)
        model = rl.Model({name: values[:n] for name, values in data.items()}, "y ~ a + b + c")
        x = np.column_stack([data[name][n:] for name in "abc"])
        ends = series_model(model).intervals(x, model.places.periods[-1] + 1 + np.arange(HORIZON))
        covered.append((ends.pred_low < data["y"][n:]) & (data["y"][n:] < ends.pred_high))
    return np.mean(covered, axis=0)


def percentages(values, separator=" / "):
    return separator.join(f"{100 * value:.1f}" for value in values)


def main():
    print_table(
        f"Size / power in %, {SAMPLES} samples a row",
        ["Rows", "Classical", "Verdict"],
        ([name, *map(percentages, rates(draw, SAMPLES))] for name, draw in CASES.items()),
    )
    covered = partial(coverage, samples=SAMPLES)
    print_table(
        "Coverage in % of 95% intervals, in the first / fifth year",
        ["Errors", "15 rows", "30 rows"],
        ([errors, *(percentages(covered(errors, n)[[0, -1]]) for n in (15, 30))] for errors in ERRORS),
    )


if __name__ == "__main__":
    main()
