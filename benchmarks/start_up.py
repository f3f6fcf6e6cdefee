"""Whole commands on the aviation file, as a multiple of importing statsmodels."""

import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.measure import AVIATION, RIDGELAB, best_times, print_table


def main():
    with tempfile.TemporaryDirectory() as folder:
        study = [AVIATION, "y ~ . - year"]
        cases = {
            "`import statsmodels.api`": ([sys.executable, "-c", "import statsmodels.api"], ""),
            "`ridgelab ridge`": ([RIDGELAB, "ridge", *study], 0.5),
            "`ridgelab analyze -o report.html`": ([RIDGELAB, "analyze", *study, "-o", f"{folder}/r.html"], 3),
            "`ridgelab analyze -o report.docx`": ([RIDGELAB, "analyze", *study, "-o", f"{folder}/r.docx"], 1),
        }
        jobs = [
            partial(subprocess.run, command, check=True, capture_output=True) for command, _ in cases.values()
        ]
        times = best_times(*jobs)
    rows = [
        (name, f"{seconds:.2f} s", f"{seconds / times[0]:.2f}", target)
        for (name, (_, target)), seconds in zip(cases.items(), times, strict=True)
    ]
    print_table("From a cold process", ["Command", "Time", "Ratio", "Target"], rows)
