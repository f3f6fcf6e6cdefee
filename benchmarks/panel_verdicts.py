"""How often a panel's verdicts and Mundlak's test are wrong, and how long a large panel's study takes.

Run: python -m benchmarks panel_verdicts. SAMPLES=2000 in the environment makes it more precise.
"""

import os

import numpy as np

import ridgelab as rl
from benchmarks.measure import print_table
from benchmarks.real_series import real_series
from benchmarks.verdicts import autoregression, panel
from ridgelab.inference.random_effects import mundlak
from ridgelab.inference.verdicts import variable_tests

SAMPLES = int(os.environ.get("SAMPLES", 500))
EFFECTS = {"Pooled": "none", "Units alone": ["region"], "Units and periods": ["region", "year"]}


def model_of(data, absorb):
    return rl.Model(data, "y ~ a + b + c", time="year", group="region", absorb=absorb)


def simulated(present):
    return lambda rng, units: panel(rng, units, present=present)


def staggered(rng, units):
    """`b` is a policy with no effect, which half of the regions take up, each in its own year."""
    starts = np.where(np.arange(units) % 2, rng.integers(2002, 2009, units), 9999)
    data = panel(rng, units)
    return data | {"b": 1.0 * (data["year"] >= np.repeat(starts, 10))}


def real(own, others):
    """Some units of one real panel, with their first predictor. `b` is a series of some unit of another."""

    def draw(rng, units):
        years = min(len(own[0].years), len(others[0].years))
        chosen, lent = (rng.choice(len(each), units, replace=False) for each in (own, others))
        column = rng.integers(others[0].x.shape[1])
        return {
            "region": np.repeat(np.arange(units), years),
            "year": np.tile(own[0].years[:years], units),
            "y": np.concatenate([own[at].y[:years] for at in chosen]),
            "a": np.concatenate([own[at].x[:years, 0] for at in chosen]),
            "c": np.concatenate([own[at].x[:years, 1] for at in chosen]),
            "b": np.concatenate([others[at].x[:years, column] for at in lent]),
        }

    return draw


def false_verdicts(draw, units):
    """The other sets of effects are there for contrast, and have a quarter of the samples."""

    def rate(absorb):
        rng, samples = np.random.default_rng(0), SAMPLES if "year" in absorb else SAMPLES // 4
        rows = (variable_tests(model_of(draw(rng, units), absorb))[1] for _ in range(samples))
        return np.mean([row.significant is True for row in rows])

    return map(rate, EFFECTS.values())


def false_mundlak(units, present):
    """The units' effects are unrelated to the terms, and the errors persist."""
    rng, calls = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        data = panel(rng, units)
        data["y"] = (
            data["a"] + (2 * rng.standard_normal((units, 1)) + autoregression(rng, (units, 10), 0.7)).ravel()
        )
        kept = rng.random(10 * units) < present
        test = mundlak(model_of({name: values[kept] for name, values in data.items()}, ["region", "year"]))
        calls += [test.significant] if test else []
    return f"{np.mean(calls):.1%} of {len(calls)}" if calls else "no test"


def main():
    cases = {"random walks": simulated(1.0), "a fifth missing": simulated(0.8), "staggered policy": staggered}
    if series := list(real_series().values()):
        cases |= {"countries, a state's series": real(*series), "states, a country's": real(*series[::-1])}
    rows = [
        [name, units, *(f"{rate:.1%}" for rate in false_verdicts(draw, units))]
        for name, draw in cases.items()
        for units in (10, 30)
    ]
    print_table("False verdicts on a panel (target: 8% with both effects)", ["Data", "Units", *EFFECTS], rows)
    rows = [[units, false_mundlak(units, 1.0), false_mundlak(units, 0.8)] for units in (15, 18, 30)]
    print_table("Mundlak's test rejects a true null", ["Units", "Balanced", "A fifth missing"], rows)


if __name__ == "__main__":
    main()
