"""A study with five subgroups beside one without, and how often like subgroups are said to differ."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import ridgelab as rl
from benchmarks.measure import best_times, collinear, print_table
from ridgelab.study.subgroups import subgroups

TERMS, REPLICATIONS = 10, 1000
FORMULA = "y ~ " + " + ".join(f"x{j + 1}" for j in range(TERMS))
REGIONS = np.array(["north", "south", "east", "west", "centre"])


def table(rows, panel):
    x, y = collinear(rows, TERMS, 0.5)
    firms = np.arange(rows) // 20
    keys = {"firm": firms, "year": 2000 + np.arange(rows) % 20} if panel else {}
    region = REGIONS[firms % 5 if panel else np.random.default_rng(1).integers(5, size=rows)]
    return pl.DataFrame(keys | {"region": region, "y": y} | {f"x{j + 1}": x[:, j] for j in range(TERMS)})


def chapter(path, absorb, **options):
    model = rl.Model(path, FORMULA, absorb=absorb, fold_seed=0, gather_groups=True)
    rl.analyze(model, **options).text(detail="full")


def timings(folder):
    for rows, panel in ((2_000, False), (1_000_000, False), (2_000, True), (200_000, True)):
        table(rows, panel).write_csv(path := folder / "rows.csv", float_precision=6)
        study = partial(chapter, path, "firm,year" if panel else None)
        without, divided = best_times(study, partial(study, by="region"), repeats=3)
        kind = "a panel with absorbed effects" if panel else "independent"
        yield f"{rows:,}", kind, f"{without:.2f} s", f"{divided:.2f} s", f"{divided / without:.2f}"


def independent(rng, sizes=(10, 30, 200)):
    """The smallest subgroup has the largest errors."""
    part = np.repeat(np.arange(len(sizes)), sizes)
    x = rng.normal(size=len(part))
    return {"part": part, "x": x, "y": x + rng.normal(size=len(part)) * 4.0 ** (1 - part)}, {"time": "none"}


def panel(rng, units, parts, across):
    """Wandering errors and predictors, and a slope that varies from unit to unit."""
    unit, year = np.repeat(np.arange(units), 12), np.tile(np.arange(2000, 2012), units)
    x, errors = rng.normal(size=(2, units, 12)).cumsum(axis=2).reshape(2, -1)
    part = (year - 2000) * parts // 12 if across else unit % parts
    y = x * rng.normal(1, 0.5, units)[unit] + errors
    data = {"unit": unit, "year": year, "part": part, "x": x, "y": y}
    return data, {"time": "year", "group": "unit", "absorb": "unit,year"}


def series(rng, across):
    """Unrelated random walks, whose errors are three times as large in the second subgroup's periods."""
    part = np.arange(60) % 2 if across else np.arange(60) // 30
    x, y = rng.normal(size=60).cumsum(), (rng.normal(size=60) * (1 + 2 * part)).cumsum()
    return {"year": 1960 + np.arange(60), "part": part, "x": x, "y": y}, {}


DESIGNS = {
    "independent rows: 10, 30 and 200, with unequal variances": independent,
    "a panel of 30 units, in 3 sets of units": partial(panel, units=30, parts=3, across=False),
    "a panel of 45 units, in 9 sets of units": partial(panel, units=45, parts=9, across=False),
    "a panel of 30 units, before and after": partial(panel, units=30, parts=2, across=True),
    "a series of 60 years, before and after": partial(series, across=False),
    "a series of 60 years, odd and even": partial(series, across=True),
}


def false_differences(replications=REPLICATIONS):
    for name, design in DESIGNS.items():
        rng, found = np.random.default_rng(0), 0
        for _ in range(replications):
            data, keywords = design(rng)
            found += subgroups(rl.Model(data, "y ~ x", **keywords), "part", (), None).tests[0].differs
        yield name, f"{found / replications:.1%}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = list(timings(Path(folder)))
    header = ["Rows", "Kind", "Without", "With five subgroups", "Ratio"]
    print_table(f"A study of {TERMS} terms, from a CSV to its text", header, rows)
    print_table("Subgroups with one slope", ["Data", "Said to differ"], list(false_differences()))
