"""Least squares at the limit of 5,000 terms, as a multiple of X.T @ X with its eigendecomposition.

Each job runs in a process of its own, whose peak memory includes the data.
"""

import resource
import subprocess
import sys
import time

import numpy as np

import ridgelab as rl
from benchmarks.measure import collinear, print_table

ROWS, TERMS = 10_000, 5_000

CASES = {
    "independent": "3, in 3 GB",
    "correlation 0.99": "3, in 3 GB",
    "one near copy": "none",
    "one exact dependence": "none",
}


def job(case):
    """Prints the seconds on the clock and on the processor, and the peak memory in GB."""
    x, y = collinear(ROWS, TERMS, 0.99 if case == "correlation 0.99" else 0.0)
    if case == "one near copy":
        x[:, -1] = x[:, 0] + 1e-4 * x[:, -1]
    elif case == "one exact dependence":
        x[:, -1] = x[:, 0] + x[:, 1]
    start = np.array([time.perf_counter(), time.process_time()])
    if case == "numpy":
        np.linalg.eigh(x.T @ x)
    else:
        assert len(rl.ols(rl.Model.from_arrays(x, y)).terms) == TERMS + 1
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(*np.array([time.perf_counter(), time.process_time()]) - start, peak / 1e9)


def measure(case):
    command = [sys.executable, "-c", f"from benchmarks.many_terms import job; job({case!r})"]
    return np.array(subprocess.check_output(command).split(), dtype=float)


def main():
    peer = measure("numpy")

    def row(case, target):
        clock, processor, peak = measure(case)
        ratios = f"{clock / peer[0]:.1f}", f"{processor / peer[1]:.1f}"
        return case, target, *ratios, f"{clock:.0f} s", f"{peak:.1f} GB"

    print_table(
        f"ols on {ROWS:,} × {TERMS:,}, as a multiple of X.T @ X with eigh ({peer[0]:.0f} s)",
        ["Columns", "Target", "By the clock", "By processor time", "Our time", "Peak memory"],
        (row(*case) for case in CASES.items()),
    )
