"""`ridgelab predict` to a workbook, beside XlsxWriter alone writing the same cells."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.measure import RIDGELAB, best_times, collinear, print_table, run

ROWS, TERMS = 200_000, 20

ALONE = """
import sys, polars as pl, xlsxwriter
with xlsxwriter.Workbook(sys.argv[2], {"constant_memory": True}) as book:
    sheet = book.add_worksheet()
    for row, values in enumerate(pl.read_csv(sys.argv[1]).iter_rows()):
        sheet.write_row(row, 0, values)
"""


def main():
    x, y = collinear(ROWS, TERMS)
    with tempfile.TemporaryDirectory() as folder:
        rows, fit, cells, book = (
            Path(folder) / name for name in ("rows.csv", "fit.json", "cells.csv", "book.xlsx")
        )
        pl.DataFrame({"y": y} | {f"x{j + 1}": x[:, j] for j in range(TERMS)}).write_csv(
            rows, float_precision=6
        )
        run(RIDGELAB, "ols", rows, "y ~ .", "--save", fit)
        run(RIDGELAB, "predict", fit, rows, "-o", cells)
        commands = {
            "XlsxWriter alone": [sys.executable, "-c", ALONE, cells, book],
            "`ridgelab predict -o book.xlsx`": [RIDGELAB, "predict", fit, rows, "-o", book],
        }
        peaks = {}
        jobs = [lambda name=name: peaks.update({name: run(*commands[name])}) for name in commands]
        times = best_times(*jobs, repeats=1)
    lines = [
        (name, f"{seconds:.1f} s", f"{seconds / times[0]:.2f}", f"{peaks[name]:,.0f}", target)
        for name, seconds, target in zip(commands, times, ("", "1.5, in 300 MiB"), strict=True)
    ]
    print_table(f"{ROWS:,} predictions to Excel", ["Job", "Time", "Ratio", "Peak MiB", "Target"], lines)
