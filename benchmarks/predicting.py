"""`ridgelab predict` to CSV on a large file and on a third of it, beside polars writing the same columns.

It writes about 3 GB to the temporary folder.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

import ridgelab as rl
from benchmarks.files import ROWS, TERMS
from benchmarks.measure import RIDGELAB, best_times, collinear, print_table, run

POLARS = (
    "import sys, polars as pl;"
    "figures = {f'figure {j}': pl.sum_horizontal(pl.col('^x.*$')) / (j + 0.7) for j in range(5)};"
    "rows = pl.scan_csv(sys.argv[1]).with_row_index(offset=1);"
    "rows.with_columns(**figures, outside=pl.lit('no')).sink_csv(sys.argv[2])"
)


def measure(folder, frame):
    rows, fit, target = folder / "rows.csv", folder / "fit.json", folder / "predictions.csv"
    frame.write_csv(rows, float_precision=6)
    commands = {
        "polars, the same columns": [sys.executable, "-c", POLARS, rows, target],
        "`ridgelab predict -o`, target 1.8": [RIDGELAB, "predict", fit, rows, "-o", target],
    }
    peaks = {}
    jobs = [lambda name=name: peaks.update({name: run(*commands[name])}) for name in commands]
    times = best_times(*jobs, repeats=1)
    for name, seconds in zip(commands, times, strict=True):
        yield f"{len(frame):,}", name, f"{seconds:.1f} s", f"{seconds / times[0]:.2f}", f"{peaks[name]:,.0f}"


def main():
    x, y = collinear(ROWS, TERMS)
    frame = pl.DataFrame({"y": y} | {f"x{j + 1}": x[:, j] for j in range(TERMS)})
    with tempfile.TemporaryDirectory() as name:
        rl.ridge(rl.Model(frame[:10_000], "y ~ .")).save(Path(name, "fit.json"))
        rows = [row for size in (ROWS // 3, ROWS) for row in measure(Path(name), frame[:size])]
    print_table("Predictions for 21 columns", ["Rows", "Job", "Time", "Ratio to polars", "Peak MiB"], rows)
