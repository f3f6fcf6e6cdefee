"""Logistic ridge and the lasso, tuned, beside scikit-learn, glum and glmnet.

Each peer tunes as it does by default, on standardized columns, but by the deviance. It is timed once, and is
stopped when it is far behind.
"""

import multiprocessing
import shutil
import subprocess
import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import scale

import ridgelab as rl
from benchmarks.measure import best_times, collinear, print_table

ROWS, COLUMNS, TARGET = 200_000, 50, 10

PATIENCE = 30
"""Seconds after which a peer is stopped. It then counts as having taken just so long."""

GLMNET = """
a <- commandArgs(TRUE); z <- matrix(readBin(a[1], "double", {rows} * ({columns} + 1)), {rows})
cat(system.time(glmnet::cv.glmnet(z[, -1], z[, 1], family = "binomial", alpha = as.numeric(a[2])))[3])
"""


def data():
    x, rng = scale(collinear(ROWS, COLUMNS, 0.9)[0]), np.random.default_rng(1)
    log_odds = x @ (rng.standard_normal(COLUMNS) * (np.arange(COLUMNS) % 2))
    return x, (rng.random(ROWS) < expit(1.5 * log_odds / log_odds.std() - 0.5)).astype(float)


def fit_time(peer, x, y):
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        peer.fit(x, y)
    return time.perf_counter() - start


def timed(peer, x, y):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(fit_time, (peer, x[:200, :2], y[:200]))  # Its imports are not timed.
        try:
            return pool.apply_async(fit_time, (peer, x, y)).get(PATIENCE)
        except multiprocessing.TimeoutError:
            return PATIENCE


def scikit_learn(x, y, l1_ratio):
    """With the faster of its solvers."""
    solvers = ["saga"] if l1_ratio else ["lbfgs", "newton-cholesky"]
    peers = (LogisticRegressionCV(l1_ratios=(l1_ratio,), solver=s, scoring="neg_log_loss") for s in solvers)
    return min(timed(peer, x, y) for peer in peers)


def glum(x, y, l1_ratio):
    if not find_spec("glum"):
        return np.nan
    from glum import GeneralizedLinearRegressorCV

    return timed(GeneralizedLinearRegressorCV(family="binomial", l1_ratio=l1_ratio), x, y)


def glmnet(x, y, l1_ratio):
    if not shutil.which("Rscript"):
        return np.nan
    with tempfile.TemporaryDirectory() as folder:
        np.vstack([y, x.T]).tofile(path := Path(folder) / "rows")
        command = ["Rscript", "-e", GLMNET.format(rows=ROWS, columns=COLUMNS), path, str(l1_ratio)]
        try:
            return float(subprocess.run(command, capture_output=True, timeout=PATIENCE).stdout or "nan")
        except subprocess.TimeoutExpired:
            return PATIENCE


def measure(x, y, estimator, l1_ratio):
    theirs = [peer(x, y, l1_ratio) for peer in (scikit_learn, glum, glmnet)]
    (ours,) = best_times(lambda: estimator(rl.Model.from_arrays(x, y, family="binomial")), repeats=3)
    shown = [
        "absent" if np.isnan(t) else f"over {PATIENCE} s" if t >= PATIENCE else f"{t:.1f} s" for t in theirs
    ]
    return estimator.__name__, *shown, f"{ours:.2f} s", f"{np.nanmin(theirs) / ours:.1f}", TARGET


def main():
    x, y = data()
    header = ["Fit", "LogisticRegressionCV", "glum", "cv.glmnet", "Our time", "Times faster", "Target"]
    cases = (rl.ridge, 0), (rl.lasso, 1)
    print_table(
        f"Penalized logistic fits, tuned, {ROWS:,} × {COLUMNS}", header, (measure(x, y, *c) for c in cases)
    )
