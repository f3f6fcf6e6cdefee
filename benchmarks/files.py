"""`ridgelab ridge` on large files, beside a bare streaming scan and pandas with statsmodels.

It writes about 8 GB to the temporary folder, or 1.2 GB with RIDGELAB_BENCH_COPIES=1.
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.measure import RIDGELAB, best_times, collinear, print_table, run

ROWS, TERMS = 3_000_000, 20
COPIES = int(os.environ.get("RIDGELAB_BENCH_COPIES", 10))

SCAN = "import sys, polars as pl; pl.scan_{}(sys.argv[1]).sum().collect(engine='streaming')"
PANDAS = (
    "import sys, pandas as pd, statsmodels.api as sm; frame = pd.read_csv(sys.argv[1]);"
    "sm.OLS(frame.pop('y'), sm.add_constant(frame)).fit().bse"
)


def write_files(folder):
    x, y = collinear(ROWS, TERMS)
    frame = pl.DataFrame({"y": y} | {f"x{j + 1}": x[:, j] for j in range(TERMS)})
    csv, parquet, longer = folder / "rows.csv", folder / "rows.parquet", folder / "more.csv"
    frame.write_csv(csv, float_precision=6)
    frame.write_parquet(parquet)
    with longer.open("wb") as target:
        for copy in range(COPIES):
            with csv.open("rb") as source:
                if copy:
                    source.readline()
                shutil.copyfileobj(source, target)
    return csv, parquet, longer


def measure(path, rows, repeats, others=()):
    commands = {
        "polars scan": [sys.executable, "-c", SCAN.format(path.suffix[1:]), path],
        "`ridgelab ridge`": [RIDGELAB, "ridge", path, "y ~ ."],
        **dict(others),
    }
    peaks = {}
    jobs = [lambda name=name: peaks.update({name: run(*commands[name])}) for name in commands]
    times = best_times(*jobs, repeats=repeats)
    file = f"{path.suffix[1:]}, {rows:,} rows, {path.stat().st_size / 1e6:,.0f} MB"
    for name, seconds in zip(commands, times, strict=True):
        yield file, name, f"{seconds:.1f} s", f"{seconds / times[0]:.2f}", f"{peaks[name]:,.0f}"


def awkward_files(folder):
    """One clean file, and the same rows in 40 files and with inch marks in a column that is not used."""
    x, y = collinear(200_000, TERMS)
    frame = pl.DataFrame({"y": y} | {f"x{j + 1}": x[:, j] for j in range(TERMS)}).with_columns(
        item=pl.lit("pipe")
    )
    text = frame.write_csv(float_precision=6)
    (folder / "one.csv").write_text(text)
    lines = text.splitlines()
    lines[10_000::20_000] = [line.replace("pipe", '5" pipe') for line in lines[10_000::20_000]]
    (folder / "inches.csv").write_text("\n".join(lines))
    (folder / "parts").mkdir()
    for number, part in enumerate(frame.iter_slices(5_000)):
        part.write_csv(folder / "parts" / f"{number}.csv", float_precision=6)
    paths = {"one file": "one.csv", "40 files": "parts", "ten inch marks": "inches.csv"}
    jobs = [partial(run, RIDGELAB, "ridge", folder / path, "y ~ . - item") for path in paths.values()]
    times = best_times(*jobs, repeats=3)
    return [
        (name, f"{took:.1f} s", f"{took / times[0]:.2f}") for name, took in zip(paths, times, strict=True)
    ]


def main():
    with tempfile.TemporaryDirectory() as folder:
        csv, parquet, longer = write_files(Path(folder))
        others = {"pandas and statsmodels": [sys.executable, "-c", PANDAS, csv]}
        rows = [
            *measure(csv, ROWS, 2, others),
            *measure(parquet, ROWS, 2),
            *measure(longer, ROWS * COPIES, 1),
        ]
        awkward = awkward_files(Path(folder))
    print_table("Files of 21 columns", ["File", "Job", "Time", "Ratio to the scan", "Peak MiB"], rows)
    print_table("`ridgelab ridge` on 200,000 rows", ["Saved as", "Time", "Ratio to one file"], awkward)
