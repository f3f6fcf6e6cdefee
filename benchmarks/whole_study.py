"""The commands that need more than the summary, on a large file beside a bare scan, and on awkward shapes."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.files import ROWS, SCAN, TERMS
from benchmarks.measure import AVIATION, RIDGELAB, best_times, collinear, print_table, run


def table(rows, terms, correlation=0.99):
    x, y = collinear(rows, terms, correlation)
    return pl.DataFrame({"y": y} | {f"x{j + 1}": x[:, j] for j in range(terms)})


def measure(commands, repeats):
    """Each command's time, that as a multiple of the first one's, and its peak memory."""
    peaks = {}

    def job(name):
        peaks[name] = run(*commands[name])

    times = best_times(*(partial(job, name) for name in commands), repeats=repeats)
    for name, seconds in zip(commands, times, strict=True):
        yield name, f"{seconds:.1f} s", f"{seconds / times[0]:.2f}", f"{peaks[name]:,.0f}"


def on_a_large_file(folder):
    csv, tenth, report = folder / "rows.csv", folder / "tenth.csv", ["-o", folder / "report.html"]
    frame = table(ROWS, TERMS)
    frame.write_csv(csv, float_precision=6)
    frame.head(ROWS // 10).write_csv(tenth, float_precision=6)
    analyze = [RIDGELAB, "analyze", csv, "y ~ .", *report]
    return {
        "polars scan": [sys.executable, "-c", SCAN.format("csv"), csv],
        "`analyze -o report.html`": analyze,
        "the same with `--save fit.json`, target 3": [*analyze, "--save", folder / "fit.json"],
        "the same with `--json`": [*analyze, "--json"],
        "the same with `--detail full`": [*analyze, "--detail", "full"],
        "the same with `--select`": [*analyze, "--select"],
        "the same with `--method lasso`": [*analyze, "--method", "lasso"],
        "the same with `--time rows`": [*analyze, "--time", "rows"],
        "`ols --time rows`, with the series test": [RIDGELAB, "ols", csv, "y ~ .", "--time", "rows"],
        "`lasso`": [RIDGELAB, "lasso", csv, "y ~ ."],
        "`bootstrap`": [RIDGELAB, "bootstrap", csv, "y ~ ."],
        "`bootstrap` on a tenth of the rows": [RIDGELAB, "bootstrap", tenth, "y ~ ."],
    }


def on_awkward_shapes(folder):
    levels, rows = np.random.default_rng(0).permutation(1_500) % 300, pl.int_range(pl.len())
    cases = {
        "100 rows × 20 terms, `--select`": (table(100, 20), "y ~ .", "--select"),
        "1,000 rows × 200 terms, `--select`": (table(1_000, 200), "y ~ .", "--select"),
        "1,500 rows, 300 levels": (table(1_500, 2).with_columns(f=levels), "y ~ x1 + x2 + factor(f)"),
        "200 rows × 5,000 terms": (table(200, 5_000), "y ~ ."),
        "a panel of 5,000 firms × 20 years": (
            table(100_000, 8).with_columns(firm=rows // 20, year=2000 + rows % 20),
            "y ~ . - firm - year",
        ),
    }
    report = ["-o", folder / "report.html"]
    commands = {"the aviation file": [RIDGELAB, "analyze", AVIATION, "y ~ . - year", *report]}
    for number, (name, (frame, *arguments)) in enumerate(cases.items()):
        frame.write_csv(path := folder / f"{number}.csv", float_precision=6)
        commands[name] = [RIDGELAB, "analyze", path, *arguments, *report]
    return commands


def main():
    with tempfile.TemporaryDirectory() as folder:
        large = list(measure(on_a_large_file(Path(folder)), 2))
        awkward = list(measure(on_awkward_shapes(Path(folder)), 1))
    print_table(
        f"A CSV of {ROWS:,} rows and {TERMS + 1} columns",
        ["Job", "Time", "Ratio to the scan", "Peak MiB"],
        large,
    )
    print_table("`analyze -o report.html`", ["Data", "Time", "Ratio to the first", "Peak MiB"], awkward)
