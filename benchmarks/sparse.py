"""The lasso and PLS with cross-validation, from arrays to the fit, beside scikit-learn and R's glmnet."""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV

import ridgelab as rl
from benchmarks.measure import best_times, collinear, print_table

GLMNET = """
suppressMessages(library(glmnet))
values <- matrix(readBin(commandArgs(TRUE)[1], "double", 200 * 5001), 200, byrow = TRUE)
x <- values[, -1]
cat(min(replicate(3, system.time(cv.glmnet(x, values[, 1]))[["elapsed"]])))
"""


def row(job, peer, target, ours, theirs):
    return job, peer, target, f"{theirs / ours:.1f}", f"{ours:.2f} s", f"{theirs:.2f} s"


def tall():
    x, y = collinear(200_000, 50)
    lasso, pls, dealt = best_times(
        lambda: rl.lasso(rl.Model.from_arrays(x, y)),
        lambda: rl.pls(rl.Model.from_arrays(x, y)),
        lambda: rl.pls(rl.Model.from_arrays(x, y, fold_seed=0)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peers = best_times(lambda: LassoCV(cv=10).fit(x, y), lambda: PLSRegression(20).fit(x, y), repeats=2)
    yield row("lasso, 200,000 × 50, r = 0.99", "LassoCV", 15, lasso, peers[0])
    yield row("pls, 200,000 × 50, r = 0.99", "one PLSRegression(20)", 8, pls, peers[1])
    yield row("the same, with `fold_seed=0`", "one PLSRegression(20)", 8, dealt, peers[1])


def wide(correlation, effects):
    x, y = collinear(200, 5_000, correlation)
    if effects < 5_000:
        y = x[:, :effects].sum(axis=1) + np.random.default_rng(1).standard_normal(200)
    (ours,) = best_times(lambda: rl.lasso(rl.Model.from_arrays(x, y)), repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([y, x]).tofile(data := Path(folder, "values"))
        (script := Path(folder, "time.R")).write_text(GLMNET)
        theirs = float(subprocess.check_output(["Rscript", script, data]))
    return row(f"lasso, 200 × 5,000, r = {correlation}, {effects:,} effects", "cv.glmnet", 1, ours, theirs)


def has_glmnet():
    command = ["Rscript", "-e", "library(glmnet)"]
    return (
        shutil.which("Rscript") and not subprocess.run(command, capture_output=True, check=False).returncode
    )


def main():
    header = ["Job, with 10 folds", "Peer", "Target", "Times faster", "Our time", "The peer's"]
    print_table("Cross-validated lasso and PLS", header, tall())
    if has_glmnet():
        cases = [(0, 10), (0.5, 10), (0.99, 10), (0.99, 5_000)]
        print_table("More terms than rows", header, (wide(*case) for case in cases))
    else:
        print("\nSkipped the wide data: R with glmnet is not installed.")
