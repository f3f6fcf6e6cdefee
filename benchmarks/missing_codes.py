"""How often ordinary numbers are taken for a code for missing, how often a code is found, and at what cost.

Each column has whole numbers, at a scale drawn between 3 and 1,000 so that its ends often come near a code.
Run: python -m benchmarks missing_codes. SAMPLES=2000 in the environment makes it quicker.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import ridgelab as rl
from benchmarks.measure import print_table
from ridgelab.data import Column, MemorySource, open_source
from ridgelab.model.missing_codes import CodeSearch

SAMPLES = int(os.environ.get("SAMPLES", 10_000))
SIZES = (5, 12, 50, 500)

ORDINARY = {
    "uniform": lambda rng, n: rng.uniform(size=n),
    "normal": lambda rng, n: rng.normal(size=n) / 3,
    "exponential": lambda rng, n: rng.exponential(size=n) / 3,
    "lognormal, σ = 2": lambda rng, n: rng.lognormal(0, 2, n) / 10,
    "Pareto, α = 1": lambda rng, n: rng.pareto(1, n) / 10,
    "Cauchy": lambda rng, n: rng.standard_cauchy(n) / 10,
}
CODED = {
    "99 among answers of 1 to 5": (99, lambda rng, n: rng.integers(1, 6, n)),
    "999 among ages": (999, lambda rng, n: rng.integers(18, 90, n)),
    "−999 among incomes": (-999, lambda rng, n: rng.lognormal(10, 1, n).round()),
    "−99.99 among returns": (-99.99, lambda rng, n: (6 * rng.standard_t(4, n)).round(2)),
}


def is_stopped(values):
    wanted = {"x": "number"}
    source = MemorySource([Column("x", "number")], {"x": values})
    try:
        CodeSearch.of(wanted).reduce_parts(source, wanted, list, list.__add__)
    except rl.DataError:
        return True
    return False


def share(columns):
    return f"{np.mean([is_stopped(values) for values in columns]):.2%}"


def cpu_seconds(data, as_given):
    source = open_source(data, totals="keep")
    source.as_given = as_given
    start = time.process_time()
    rl.Model(source, "x0 ~ .")
    return time.process_time() - start


def cost(data):
    with_search, without = np.min(
        [[cpu_seconds(data, each) for each in (False, True)] for _ in range(5)], axis=0
    )
    return f"{with_search / without:.2f}"


def main():
    rng = np.random.default_rng(0)
    heads = [f"n = {n}" for n in SIZES]
    rows = [
        [
            name,
            *(
                share((draw(rng, n) * 10 ** rng.uniform(0.5, 3)).round() for _ in range(SAMPLES))
                for n in SIZES
            ),
        ]
        for name, draw in ORDINARY.items()
    ]
    print_table("Ordinary columns that are stopped", ["values", *heads], rows)
    rows = [
        [
            name,
            *(share(np.append(draw(rng, n - 1), float(code)) for _ in range(SAMPLES // 10)) for n in SIZES),
        ]
        for name, (code, draw) in CODED.items()
    ]
    print_table("Columns with one code that are stopped", ["code", *heads], rows)
    frame = pl.DataFrame({f"x{index}": rng.normal(size=1_000_000).round(6) for index in range(10)})
    with tempfile.TemporaryDirectory() as folder:
        frame.write_csv(path := Path(folder, "rows.csv"))
        rows = [["CSV file", cost(path)], ["frame", cost(frame)]]
    print_table("CPU time of a model of 1,000,000 × 10, as a ratio to no search", ["source", "ratio"], rows)
